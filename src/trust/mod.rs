//! Decides what can be trusted. No other module does.
//!
//! Readers and comparisons only report faults, each with the figures that it may have changed. [`Doubts`] keeps those
//! that may hide a gap, and gates, the history, badges, test selection and pages ask it about what they rely on.
//! The other files here find out whether data is still about the code that is there.

pub mod build_plan;
mod doubt;
pub mod edits;
pub mod fingerprint;
pub mod fit;
pub mod impact;
pub mod moved;
pub mod renames;
pub mod snapshot;
pub mod sources;
pub mod test_lists;

pub use doubt::{Doubt, Doubts, Reliance, cannot_be_judged, is_unread_data};
