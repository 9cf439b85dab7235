//! A module for each kind of page.

pub mod changes;
pub mod file;
mod file_functions;
pub mod lists;
pub mod next;
pub mod overview;
pub mod reports;
pub mod scope;
pub mod tests;
