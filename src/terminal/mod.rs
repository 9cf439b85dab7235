//! Tables and listings for a terminal.

mod listing;
mod next;
mod screen;
mod subject;
mod table;

pub use listing::show;
pub use next::{next, routes};
pub use screen::Screen;
pub use subject::find;
pub use table::{Grouping, table};
