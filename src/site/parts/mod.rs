//! Builds the view records that several pages share.

pub mod comparison;
pub mod frame;
pub mod functions;
pub mod hunks;
pub mod lines;
pub mod listing;
pub mod long_table;
mod order;
mod outcomes;
mod paging;
pub mod rankings;
pub mod source;
mod squarify;
pub mod table;
pub mod test_sets;
pub mod totals;
pub mod treemap;
pub mod trend;
pub mod ways;
