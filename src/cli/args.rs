//! The flags that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use covsite::{Coverage, Options};

use super::{SiteWriter, Task};

pub const DEFAULT_SITE: &str = "coverage-site";

/// What the commands that read reports share.
#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    pub reporting: ReportingArgs,
    #[command(flatten)]
    pub options: Options,
}

/// How a run talks and ends.
#[derive(Args, Clone, Copy, Default)]
pub struct ReportingArgs {
    /// Exit with 1 if there is any warning
    #[arg(long)]
    pub strict: bool,
    /// Print only warnings, errors and the data asked for
    #[arg(short, long)]
    pub quiet: bool,
    /// Print the time of each stage
    #[arg(long)]
    pub timings: bool,
}

/// Where a site goes, and in which form.
#[derive(Args)]
pub struct SiteArgs {
    /// The site's folder, or its single file [default: coverage-site, or coverage.html]
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub output: Option<PathBuf>,
    /// Compress the site into a few files that load on demand
    #[arg(long)]
    packed: bool,
    /// Write the whole site as one HTML file
    #[arg(long, conflicts_with = "packed")]
    single_file: bool,
    /// Open the site in a browser
    #[arg(long)]
    open: bool,
}

impl SiteArgs {
    pub(super) fn into_task(self) -> Task {
        let (write, default): (SiteWriter, _) = match (self.packed, self.single_file) {
            (_, true) => (Coverage::build_single_file, "coverage.html"),
            (true, _) => (Coverage::build_packed_site, DEFAULT_SITE),
            _ => (Coverage::build_site, DEFAULT_SITE),
        };
        Task::Build { target: self.output.unwrap_or_else(|| default.into()), write, open: self.open }
    }
}
