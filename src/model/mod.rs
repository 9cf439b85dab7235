//! Coverage data, whatever format it came in.
//!
//! Merging obeys three laws, which make a result independent of report order and thread count:
//! it is commutative, it is associative, and counts saturate at 2^64-1.

mod branch_tests;
mod category;
mod decision;
mod diagnostic;
mod file;
mod follow;
mod from_source;
mod hits;
mod instance;
mod instantiations;
mod merge;
mod missing_test;
mod naming;
mod outline;
mod path;
mod place;
mod ratio;
mod reconcile;
mod records;
mod sum;
mod test_list;
mod test_set;
mod totals;
mod uncovered;

pub use branch_tests::BranchTests;
pub use category::CodeCategory;
pub use decision::{Decision, Next, independent_conditions};
pub use diagnostic::{Code, Diagnostic, FaultScope, Warnings};
pub use file::{FileCoverage, PageFacts, Unreconciled};
pub use follow::{MovedLines, Renumbering};
pub use from_source::{MarkedLine, UnusedFunction};
pub use hits::Hits;
pub use instance::Instance;
pub use instantiations::{InstanceLine, Instantiations};
pub use missing_test::MissingTest;
pub use naming::Naming;
pub use outline::Outline;
pub use path::{SourcePath, common_folder, ends_with_components, folders_of, trailing_runs};
pub use place::{Place, Point, Span, innermost};
pub use ratio::{Percent, Ratio};
pub use records::{
    Branch, Checksum, Condition, ConditionSite, Count, Label, Line, LineRange, RawName, Region, Side, SourceHash,
    Symbol, TestVector, numbered,
};
pub use sum::Sum;
pub use test_list::{ReportTests, TestOutcome, TestResult, Tests};
pub use test_set::{TestId, TestSet};
pub use totals::{Metric, Totals};
pub use uncovered::UncoveredText;
