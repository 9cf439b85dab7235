//! genhtml's pages: as HTML, and function tables as people save them.

mod categories;
mod cells;
mod header;
mod html;
mod layout;
mod listing;
mod rows;
mod text;

pub use html::read as read_html;
pub use text::{is_table, read as read_text};
