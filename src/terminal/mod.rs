//! Tables and listings for a terminal.

mod listing;
mod screen;
mod subject;
mod table;

pub use listing::show;
pub use screen::Screen;
pub use subject::find;
pub use table::{Grouping, table};
