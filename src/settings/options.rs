//! What a caller can ask for. Each option is declared here, once.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use serde::Deserialize;

use super::declare::{declare_options, fill};
use super::keys::{CodePatterns, ComponentEntry, Thresholds};
use crate::model::{Metric, Percent};
use crate::support::stages::Observer;

const BUILD_FOLDERS: &str = "Build folders";
const SOURCES: &str = "Sources";
const COUNTING: &str = "What counts";
const FILTERS: &str = "Filters";
const CHANGES: &str = "Changes";
const GATES: &str = "Gates";
const APPEARANCE: &str = "Appearance";
const OVERRULING: &str = "To overrule covsite.toml";

declare_options! {
    /// What to read and how. Start from [`Options::new`]; what is left unset comes from `covsite.toml`.

    switches {
        /// Leave out the compiler's noise in every kind of report, and not only in what covsite measures itself.
        #[arg(help_heading = COUNTING)]
        denoise,
        /// Keep the lines and branches that the programmer did not write.
        #[arg(help_heading = COUNTING)]
        no_denoise;

        /// Give the figures of gcov, lcov and llvm-cov: --all-code --no-unused --no-exclusion-markers --no-denoise.
        #[arg(help_heading = COUNTING)]
        as_recorded,
        /// Count by covsite's own defaults.
        #[arg(help_heading = OVERRULING)]
        no_as_recorded;

        /// Read the folders' raw data, and skip their reports.
        #[arg(help_heading = BUILD_FOLDERS)]
        raw,
        /// Read a folder's reports, unless its raw data is newer.
        #[arg(help_heading = OVERRULING)]
        no_raw;

        /// Publish no source code.
        #[arg(help_heading = SOURCES)]
        no_source,
        /// Publish source code.
        #[arg(help_heading = OVERRULING)]
        with_source;

        /// Count only product code.
        #[arg(help_heading = OVERRULING)]
        product_only,
        /// Also count tests, examples, third-party and generated code.
        #[arg(help_heading = COUNTING)]
        all_code;

        /// Count unused functions, and changed code that is not built, as missed.
        #[arg(help_heading = OVERRULING)]
        unused,
        /// Count no unused functions, and no changed code that is not built.
        #[arg(help_heading = COUNTING)]
        no_unused;

        /// Follow exclusion markers.
        #[arg(help_heading = OVERRULING)]
        exclusion_markers,
        /// Ignore `LCOV_EXCL_*` and `GCOVR_EXCL_*` markers in the sources.
        #[arg(help_heading = COUNTING)]
        no_exclusion_markers;

        /// Count compiler, SDK and /usr/include headers.
        #[arg(help_heading = COUNTING)]
        keep_system_headers,
        /// Leave out system headers.
        #[arg(help_heading = OVERRULING)]
        no_system_headers;

        /// Leave out branches that only an exception takes.
        #[arg(help_heading = FILTERS)]
        no_exception_branches,
        /// Keep exception branches that are no noise.
        #[arg(help_heading = OVERRULING)]
        with_exception_branches;

        /// Leave out all branch data.
        #[arg(help_heading = FILTERS)]
        no_branches,
        /// Keep branch data.
        #[arg(help_heading = OVERRULING)]
        with_branches;

        /// Leave out all function data.
        #[arg(help_heading = FILTERS)]
        no_functions,
        /// Keep function data.
        #[arg(help_heading = OVERRULING)]
        with_functions;

        /// Do not track which test runs each line.
        #[arg(help_heading = FILTERS)]
        no_tests,
        /// Track which test runs each line.
        #[arg(help_heading = OVERRULING)]
        with_tests;

        /// Fail if a line, function or branch ran in the baseline and no longer does.
        #[arg(help_heading = GATES)]
        fail_on_lost,
        /// Do not fail on lost coverage.
        #[arg(help_heading = OVERRULING)]
        no_fail_on_lost;

        /// Fail if no report measures a source that the diff changes.
        #[arg(help_heading = GATES)]
        fail_on_unmeasured,
        /// Do not fail on unmeasured sources.
        #[arg(help_heading = OVERRULING)]
        no_fail_on_unmeasured;
    }

    values {
        /// Take this folder off the front of recorded paths, before merging.
        #[arg(long = "strip-prefix", value_name = "DIR", help_heading = SOURCES)]
        strip_prefixes: Vec<String>,
        /// Change recorded paths, before merging; $1 is a group.
        #[arg(long = "rewrite-path", value_name = "REGEX=TEXT", help_heading = SOURCES)]
        rewrite_paths: Vec<String>,
        /// The sources' encoding, such as shift_jis [default: guessed for each file]
        #[arg(long, value_name = "LABEL", help_heading = SOURCES)]
        source_encoding: Option<String>,
        /// Count only source files that match.
        #[arg(long, value_name = "GLOB", help_heading = FILTERS)]
        include: Vec<String>,
        /// Leave out source files that match.
        #[arg(long, value_name = "GLOB", help_heading = FILTERS)]
        exclude: Vec<String>,
        /// Leave out functions whose demangled name matches, with their lines.
        #[arg(long = "exclude-function", value_name = "REGEX", help_heading = FILTERS)]
        exclude_functions: Vec<String>,
        /// Leave out source lines whose text matches.
        #[arg(long, value_name = "REGEX", help_heading = FILTERS)]
        exclude_lines: Vec<String>,
        /// Leave out the branches of source lines whose text matches.
        #[arg(long, value_name = "REGEX", help_heading = FILTERS)]
        exclude_branches: Vec<String>,
        /// Fail if line coverage is more than POINTS below the baseline's.
        #[arg(long, value_name = "POINTS", help_heading = GATES)]
        fail_on_drop: Option<Percent>,
        /// The title of the site and the Markdown summary.
        #[arg(long, value_name = "TEXT", help_heading = APPEARANCE)]
        title: Option<String>,
        /// Link lines to a repository: `https://github.com/OWNER/REPO/blob/main/{path}#L{line}`.
        #[arg(long, value_name = "URL", help_heading = APPEARANCE)]
        source_url: Option<String>,
        /// Columns for a tab, 1 to 8 [default: 8]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8), help_heading = APPEARANCE)]
        tab_width: Option<u8>,
    }

    flags {
        /// Build folders, folders of reports, report files, or - for standard input.
        #[arg(required = true, value_name = "INPUT")]
        pub inputs: Vec<PathBuf>,
        /// The settings file [default: covsite.toml in an input folder, here or above]
        #[arg(long, value_name = "FILE")]
        pub config: Option<PathBuf>,
        /// Threads [default: one for each core]
        #[arg(short = 'j', long = "jobs", value_name = "N")]
        pub threads: Option<usize>,
        /// For reading raw data.
        #[command(flatten)]
        pub toolchain: Toolchain,
        /// Where sources are; a path from another machine is found by its trailing components.
        #[arg(long = "source-root", value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = SOURCES)]
        pub source_roots: Vec<PathBuf>,
        /// A unified diff that ends at the measured code, or - for standard input.
        #[arg(long, value_name = "FILE", help_heading = CHANGES)]
        pub diff: Option<PathBuf>,
        /// Ask git for the diff, from where HEAD left REF to the work tree.
        #[arg(long, value_name = "REF", conflicts_with = "diff", help_heading = CHANGES)]
        pub since: Option<String>,
        /// Ask git for the author and age of each line.
        #[arg(long, help_heading = CHANGES)]
        pub blame: bool,
        /// An earlier run's reports.
        #[arg(long, value_name = "INPUT", help_heading = CHANGES)]
        pub baseline: Vec<PathBuf>,
        /// Add this run to a history file, and draw its trend.
        #[arg(long, value_name = "FILE", help_heading = CHANGES)]
        pub history: Option<PathBuf>,
        /// This run's name in the history [default: the commit]
        #[arg(long, visible_alias = "commit", value_name = "TEXT", requires = "history", help_heading = CHANGES)]
        pub label: Option<String>,
        /// This run's date in the history [default: SOURCE_DATE_EPOCH, or now]
        #[arg(long, value_name = "DATE", requires = "history", help_heading = CHANGES)]
        pub date: Option<String>,
        /// The project's gates.
        #[command(flatten)]
        pub fail_under: Gates,
        /// Show coverage from N percent as high [default: 90]
        #[arg(long, value_name = "N", help_heading = APPEARANCE)]
        pub high: Option<Percent>,
        /// Show coverage from N percent as medium [default: 75]
        #[arg(long, value_name = "N", help_heading = APPEARANCE)]
        pub medium: Option<Percent>,

        /// Files and folders that the walk passes over.
        #[arg(skip)]
        pub ignore: Vec<PathBuf>,
        /// To see all that a report holds, whatever the project's settings filter.
        #[arg(skip)]
        pub(crate) ignores_project_settings: bool,
        /// Folders to take off the front of the names that the site shows. Which file a path means stays the same.
        #[arg(skip)]
        pub name_prefixes: Vec<String>,
        /// Like [`Options::exclude_functions`], but these also match mangled names.
        #[arg(skip)]
        pub exclude_symbols: Vec<String>,
        /// Only the branches that [`Options::denoise`] leaves out.
        #[arg(skip)]
        pub denoise_branches: bool,
        /// Only the closing braces that [`Options::denoise`] leaves out.
        #[arg(skip)]
        pub denoise_braces: bool,
        /// The commit that the reports were made at, for `Coverage::tests` to pick the tests that later changes may affect.
        #[arg(skip)]
        pub affected_since: Option<String>,
        /// Called as the work goes on.
        #[arg(skip)]
        pub on_progress: Option<Observer>,
    }

    keys {
        schema: Option<u32>,
        source_roots: Vec<PathBuf>,
        code: CodePatterns,
        thresholds: Thresholds,
        fail_under: Gates,
        component: Vec<ComponentEntry>,
    }
}

impl Options {
    /// Options that read `inputs` with every default.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { inputs: inputs.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Turns off each default that has not been turned on by name.
    pub(super) fn apply_as_recorded(&mut self) {
        if self.as_recorded {
            self.all_code = !self.product_only;
            self.no_unused = !self.unused;
            self.no_exclusion_markers = !self.exclusion_markers;
            self.no_denoise = !self.denoise;
        }
    }
}

/// The least coverage that passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Args)]
#[serde(deny_unknown_fields)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Gates {
    /// Fail, with exit status 3, if less than N percent of lines ran.
    #[arg(long = "fail-under-lines", value_name = "N", help_heading = GATES)]
    pub lines: Option<Percent>,
    /// The same for functions.
    #[arg(long = "fail-under-functions", value_name = "N", help_heading = GATES)]
    pub functions: Option<Percent>,
    /// The same for branches.
    #[arg(long = "fail-under-branches", value_name = "N", help_heading = GATES)]
    pub branches: Option<Percent>,
    /// The same for MC/DC.
    #[arg(long = "fail-under-mcdc", value_name = "N", help_heading = GATES)]
    pub mcdc: Option<Percent>,
    /// The same for llvm-cov's regions.
    #[arg(long = "fail-under-regions", value_name = "N", help_heading = GATES)]
    pub regions: Option<Percent>,
    /// The same for the lines of any one file.
    #[arg(long = "fail-under-file-lines", value_name = "N", help_heading = GATES)]
    pub file_lines: Option<Percent>,
    /// The same for the lines that the diff adds or changes.
    #[arg(long = "fail-under-patch", value_name = "N", help_heading = GATES)]
    pub patch: Option<Percent>,
    /// The same for the branches on those lines.
    #[arg(long = "fail-under-patch-branches", value_name = "N", help_heading = GATES)]
    pub patch_branches: Option<Percent>,
}

impl Gates {
    pub(crate) fn of(&self, metric: Metric) -> Option<Percent> {
        match metric {
            Metric::Lines => self.lines,
            Metric::Functions => self.functions,
            Metric::Branches => self.branches,
            Metric::Mcdc => self.mcdc,
            Metric::Regions => self.regions,
            Metric::Symbols => None,
        }
    }

    /// These gates, and those of `other` where these are unset.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            lines: self.lines.or(other.lines),
            functions: self.functions.or(other.functions),
            branches: self.branches.or(other.branches),
            mcdc: self.mcdc.or(other.mcdc),
            regions: self.regions.or(other.regions),
            file_lines: self.file_lines.or(other.file_lines),
            patch: self.patch.or(other.patch),
            patch_branches: self.patch_branches.or(other.patch_branches),
        }
    }
}

/// Tools and programs that covsite would not find by itself. No settings file can name them.
#[derive(Clone, Debug, Default, Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Toolchain {
    /// The gcov for a gcc older than 9 or newer than 16.
    #[arg(long, value_name = "PATH", help_heading = BUILD_FOLDERS)]
    pub gcov_tool: Option<PathBuf>,
    /// The folder with llvm-profdata and llvm-cov, for data that covsite does not read by itself.
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = BUILD_FOLDERS)]
    pub llvm_path: Option<PathBuf>,
    /// A program or library from clang that is outside the inputs.
    #[arg(long = "object", value_name = "FILE", help_heading = BUILD_FOLDERS)]
    pub objects: Vec<PathBuf>,
}
