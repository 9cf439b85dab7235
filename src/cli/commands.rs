//! The commands.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum, ValueHint};
use covsite::{ExportFormat, SummaryFormat};

use super::args::{Common, DEFAULT_SITE};
use super::genhtml::GenhtmlArgs;
use super::run::RunArgs;

const EXAMPLES: &str = "\
Examples:
  covsite build build/ --open
  covsite run build/ --ctest && covsite build reports
  covsite build coverage.info -o public --diff change.diff --fail-under-patch 80
  covsite summary ./reports --baseline main.info --format markdown
  covsite export shards/ --format lcov -o merged.info

Exit status: 0 done, 1 error, 2 wrong usage, 3 a gate failed.";

const BUILD_EXAMPLES: &str = "\
Examples:
  covsite build build/ --open
  covsite build coverage.info --source-root ~/src/llvm --exclude 'third_party/**'
  git diff main... | covsite build ./reports --diff - --baseline main.info";

const SUMMARY_EXAMPLES: &str = "\
Examples:
  covsite summary ./reports --fail-under-lines 80
  covsite summary ./reports --diff change.diff --format markdown >> \"$GITHUB_STEP_SUMMARY\"";

const EXPORT_EXAMPLES: &str = "\
Examples:
  covsite export shards/ --format json -o merged.json
  llvm-cov export ./tests -instr-profile=all.profdata | covsite export - --format cobertura";

const RUN_EXAMPLES: &str = "\
Examples:
  covsite run build/ --name unit -- build/unit_tests --gtest_filter='Parser.*'
  covsite run build/ --ctest && covsite build reports";

/// A static HTML coverage explorer that groups functions by demangled class and by file.
#[derive(Parser)]
#[command(name = "covsite", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a browsable site
    #[command(after_help = BUILD_EXAMPLES)]
    Build {
        /// The site's folder
        #[arg(short, long, value_name = "DIR", default_value = DEFAULT_SITE, value_hint = ValueHint::DirPath)]
        output: PathBuf,
        /// Open the site in a browser
        #[arg(long)]
        open: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Print the totals
    #[command(after_help = SUMMARY_EXAMPLES)]
    Summary {
        /// The form of the totals
        #[arg(long, value_enum, default_value_t = Summary::Text)]
        format: Summary,
        #[command(flatten)]
        common: Common,
    },
    /// Write the merged data in another format
    #[command(after_help = EXPORT_EXAMPLES)]
    Export {
        /// The format to write
        #[arg(long, value_enum)]
        format: Export,
        /// The file to write, in place of standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// Measure a command, or each CTest test, from zero
    #[command(after_help = RUN_EXAMPLES)]
    Run(RunArgs),
    /// Write a site from an existing genhtml command line
    #[command(
        after_help = "Example:\n  covsite genhtml coverage.info --branch-coverage --title 'My project' -o public"
    )]
    Genhtml(Box<GenhtmlArgs>),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  covsite completions bash > ~/.local/share/bash-completion/completions/covsite")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write one for every command
    #[command(after_help = "Examples:\n  covsite man | man -l -\n  covsite man -o ~/.local/share/man/man1")]
    Man {
        /// The folder for all the pages
        #[arg(short, long, value_name = "DIR")]
        output: Option<PathBuf>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Summary {
    Text,
    Markdown,
    Json,
}

impl From<Summary> for SummaryFormat {
    fn from(format: Summary) -> Self {
        match format {
            Summary::Text => Self::Text,
            Summary::Markdown => Self::Markdown,
            Summary::Json => Self::Json,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Export {
    Json,
    Lcov,
    Lcov1,
    Cobertura,
    Csv,
}

impl From<Export> for ExportFormat {
    fn from(format: Export) -> Self {
        match format {
            Export::Json => Self::Json,
            Export::Lcov => Self::Lcov,
            Export::Lcov1 => Self::Lcov1,
            Export::Cobertura => Self::Cobertura,
            Export::Csv => Self::Csv,
        }
    }
}
