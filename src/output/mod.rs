//! Where the files of a site go.

mod backlog;
mod files;
mod folder;
mod manifest;
mod open_folder;
mod sink;

pub use folder::{SiteFolder, is_site};
pub use sink::Output;
