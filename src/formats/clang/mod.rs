//! clang's and rustc's source-based coverage, read without LLVM's tools.
//!
//! The compiler gives each function a *mapping*: the regions of its source, each with a formula over the function's
//! counters. Mappings lie in programs, libraries and objects. A run writes the counters to a raw profile, and
//! `llvm-profdata` merges such profiles into an indexed one. LLVM's "Code Coverage Mapping Format" and
//! "Instrumentation Profile Format" describe these files.
//!
//! A build is read in three steps:
//!
//! 1. [`for_each_image`] finds the sections with mappings in a file, and a [`Collector`] gathers them into a
//!    [`Catalog`], which has each function once, however many programs hold it.
//! 2. [`Sources`] arranges the functions that count by source file.
//! 3. [`Sources::read`] turns [`Counts`] into the model's records. Only this step is repeated for each test.
//!
//! Which program wrote a profile, and so which functions its counters belong to, is for the caller to decide.

mod bytes;
mod catalog;
mod collector;
mod containers;
mod counts;
mod decision_graph;
mod decisions;
mod formulas;
mod indexed_profile;
mod layout;
mod mapping;
mod names;
mod raw_profile;
mod sections;
mod sources;

pub use catalog::{Catalog, FileId, Function, FunctionId, ProfileKey};
pub use collector::{Binary, Collector};
pub use containers::{Image, for_each_image};
pub use counts::{Counters, Counts};
pub use indexed_profile::IndexedProfile;
pub use names::name_hash;
pub use raw_profile::{RawProfile, Record, is_raw_profile};
pub use sources::Sources;

/// Why a file of clang's cannot be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// It is cut short or damaged.
    Damaged,
    /// It is from an LLVM whose format covsite does not know.
    UnknownVersion,
}
