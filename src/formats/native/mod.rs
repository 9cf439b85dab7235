//! covsite's own JSON. One schema serves reading and writing; `docs/formats.md` describes it.

mod read;
mod records;
pub mod schema;

pub use read::{Nowhere, coverage, read};
