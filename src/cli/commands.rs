//! The commands.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
use covsite::{ExportFormat, Grouping, SummaryFormat};

use super::args::{Common, SiteArgs};
use super::genhtml::GenhtmlArgs;
use super::measure::{self, MeasureArgs};
use super::next::{self, NextArgs};
use super::run::{self, RunArgs};

const EXAMPLES: &str = "\
Examples:
  covsite measure --open
  covsite build build/ --open
  covsite run build/ --ctest && covsite build reports
  covsite build coverage.info -o public --since main --fail-under-patch 80
  covsite summary ./reports --baseline main.info --format markdown
  covsite export shards/ --format lcov -o merged.info

Exit status: 0 done, 1 error, 2 wrong usage, 3 a gate failed.";

const BUILD_EXAMPLES: &str = "\
Examples:
  covsite build build/ --open
  covsite build coverage.info --source-root ~/src/llvm --exclude 'third_party/**'
  covsite build ./reports --since main --baseline main.json";

const SUMMARY_EXAMPLES: &str = "\
Examples:
  covsite summary ./reports --fail-under-lines 80
  covsite summary build/ --by class
  covsite summary build/ --since main --format lines
  covsite summary ./reports --since origin/main --format markdown >> \"$GITHUB_STEP_SUMMARY\"";

const SHOW_EXAMPLES: &str = "\
Examples:
  covsite show build/ --at src/parser.cpp
  covsite show build/ --at Parser::parse --since main

Marks: ! never ran, ~ a branch or an instantiation never ran, + the diff changes this line.";

const TESTS_EXAMPLES: &str = "\
Examples:
  covsite tests reports --affected-since main
  covsite tests reports --minimal";

const EXPORT_EXAMPLES: &str = "\
Examples:
  covsite export shards/ --format json -o merged.json
  llvm-cov export ./tests -instr-profile=all.profdata | covsite export - --format cobertura";

/// A static HTML coverage explorer that groups functions by demangled class and by file.
#[derive(Parser)]
#[command(name = "covsite", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build a CMake or Meson checkout, measure each test, and write the site
    #[command(after_help = measure::EXAMPLES)]
    Measure(Box<MeasureArgs>),
    /// Write a browsable site
    #[command(after_help = BUILD_EXAMPLES)]
    Build {
        #[command(flatten)]
        site: SiteArgs,
        #[command(flatten)]
        common: Common,
    },
    /// Print the totals
    #[command(after_help = SUMMARY_EXAMPLES)]
    Summary {
        /// The form of the totals
        #[arg(long, value_enum, default_value_t = Summary::Text)]
        format: Summary,
        /// Also list these, the worst first, with the lines that never ran
        #[arg(long, value_enum)]
        by: Option<By>,
        #[command(flatten)]
        common: Common,
    },
    /// Print a file, class or function with its counts
    #[command(after_help = SHOW_EXAMPLES)]
    Show {
        /// A path, PATH:LINE, or the name of a class or function
        #[arg(long, value_name = "PATH|NAME")]
        at: String,
        /// Print every line, and not only those around the gaps
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Print what to test next: the ways in to what never ran
    #[command(after_help = next::EXAMPLES)]
    Next {
        #[command(flatten)]
        args: NextArgs,
        #[command(flatten)]
        common: Common,
    },
    /// Print the names of tests, one on a line
    #[command(after_help = TESTS_EXAMPLES)]
    Tests {
        /// Only those that the changes since REF may affect
        #[arg(long, value_name = "REF")]
        affected_since: Option<String>,
        /// Only a few that reach every line and branch that all of them do
        #[arg(long)]
        minimal: bool,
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
    /// Measure a command, or each test of CTest or Meson, from zero
    #[command(after_help = run::EXAMPLES)]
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
    Github,
    Lines,
}

impl From<Summary> for SummaryFormat {
    fn from(format: Summary) -> Self {
        match format {
            Summary::Text => Self::Text,
            Summary::Markdown => Self::Markdown,
            Summary::Json => Self::Json,
            Summary::Github => Self::Github,
            Summary::Lines => Self::Lines,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum By {
    File,
    Class,
    Function,
}

impl From<By> for Grouping {
    fn from(by: By) -> Self {
        match by {
            By::File => Self::File,
            By::Class => Self::Class,
            By::Function => Self::Function,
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
