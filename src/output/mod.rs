//! Where the files of a site go.

mod files;
mod folder;
mod manifest;
mod pack;
mod sink;

pub use folder::{SiteFolder, is_site};
pub use pack::Pack;
pub use sink::{Output, Written};
