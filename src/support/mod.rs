//! What every layer needs. Nothing here knows about coverage.

pub mod cache;
pub mod error;
pub mod files;
pub mod limits;
pub mod masks;
pub mod sentence;
pub mod stages;
pub mod text;
pub mod threads;
