//! View records: plain data that the templates show. Nothing here knows how it is built, or where it goes.

pub mod changes;
pub mod charts;
pub mod figure;
pub mod frame;
pub mod listing;
pub mod pages;
pub mod review;
pub mod shell;
pub mod table;
pub mod ways;
