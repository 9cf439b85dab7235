//! Builds the view record of each kind of page, and has it written.

pub mod changes;
pub mod file;
mod file_functions;
pub mod lists;
pub mod next;
pub mod overview;
pub mod owners;
pub mod reports;
pub mod scope;
pub mod tests;
pub mod trees;
pub mod uncounted;
