//! covsite reads coverage reports and writes a static site that groups them by class and by file.
//!
//! ```
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let reports = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-reports");
//! # let folder = tempfile::tempdir()?;
//! let coverage = covsite::load(&covsite::Options::new([reports]))?;
//! assert!(coverage.totals().lines.hit > 0);
//!
//! let site = coverage.build_site(folder.path())?;
//! assert!(site.index.is_file());
//! # Ok(())
//! # }
//! ```
//!
//! The library never prints. `docs/architecture.md` maps the modules.

mod analysis;
mod change;
mod coverage;
mod export;
mod formats;
#[cfg(fuzzing)]
pub mod fuzz;
mod gates;
mod identity;
mod index;
mod load;
mod model;
mod output;
mod run;
mod settings;
mod site;
mod source;
mod support;
mod symbol;
mod terminal;
mod trust;
mod vcs;
mod ways;

pub use analysis::Selection;
pub use coverage::{Coverage, SummaryFormat, load};
pub use export::{ExportFormat, Exported};
pub use gates::{Gate, Verdict};
pub use model::{Diagnostic, Percent, Ratio, TestOutcome, Totals};
pub use run::{BuildOptions, Run, RunOptions, TestRun, build_for_coverage, run};
pub use settings::options::{Gates, Options, Toolchain};
pub use site::BuiltSite;
pub use support::error::{Error, ErrorKind};
pub use support::stages::{Observer, Progress};
pub use terminal::{Grouping, Screen};
pub use trust::Doubt;
