//! The flags that several commands share.

use clap::Args;
use covsite::Options;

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
