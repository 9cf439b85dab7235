//! The flags that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use covsite::{Options, Percent, Toolchain};

pub const DEFAULT_SITE: &str = "coverage-site";

/// What the commands that read reports share.
#[derive(Args)]
pub struct Common {
    /// Build folders, folders of reports, report files, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The settings file [default: covsite.toml in an input folder, or .covsite.toml here or above]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<usize>,
    #[command(flatten)]
    pub reporting: ReportingArgs,

    /// Read the folders' raw data, and skip their reports
    #[arg(long, help_heading = "Build folders")]
    raw: bool,
    #[command(flatten)]
    toolchain: ToolchainArgs,

    /// Where sources are; a path from another machine is found by its trailing components
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Sources")]
    source_root: Vec<PathBuf>,
    /// Publish no source code
    #[arg(long, help_heading = "Sources")]
    no_source: bool,
    /// Take this folder off the front of recorded paths, before merging
    #[arg(long, value_name = "DIR", help_heading = "Sources")]
    strip_prefix: Vec<String>,
    /// Change recorded paths, before merging; $1 is a group
    #[arg(long, value_name = "REGEX=TEXT", help_heading = "Sources")]
    rewrite_path: Vec<String>,
    /// The sources' encoding, such as shift_jis [default: guessed for each file]
    #[arg(long, value_name = "LABEL", help_heading = "Sources")]
    source_encoding: Option<String>,

    /// Count only source files that match
    #[arg(long, value_name = "GLOB", help_heading = "Filters")]
    include: Vec<String>,
    /// Leave out source files that match
    #[arg(long, value_name = "GLOB", help_heading = "Filters")]
    exclude: Vec<String>,
    /// Leave out functions whose demangled name matches, with their lines
    #[arg(long, value_name = "REGEX", help_heading = "Filters")]
    exclude_function: Vec<String>,
    /// Count no test code and no third-party code
    #[arg(long, help_heading = "Filters")]
    product_only: bool,
    /// Count compiler, SDK and /usr/include headers
    #[arg(long, help_heading = "Filters")]
    keep_system_headers: bool,
    /// Leave out branches that only an exception takes
    #[arg(long, help_heading = "Filters")]
    no_exception_branches: bool,
    /// Leave out lines and branches that the programmer did not write
    #[arg(long, help_heading = "Filters")]
    denoise: bool,
    /// Leave out source lines whose text matches
    #[arg(long, value_name = "REGEX", help_heading = "Filters")]
    exclude_lines: Vec<String>,
    /// Leave out the branches of source lines whose text matches
    #[arg(long, value_name = "REGEX", help_heading = "Filters")]
    exclude_branches: Vec<String>,
    /// Honour LCOV_EXCL_* and GCOVR_EXCL_* markers in the sources
    #[arg(long, help_heading = "Filters")]
    exclusion_markers: bool,
    /// Leave out all branch data
    #[arg(long, help_heading = "Filters")]
    no_branches: bool,
    /// Leave out all function data
    #[arg(long, help_heading = "Filters")]
    no_functions: bool,
    /// Do not track which test runs each line
    #[arg(long, help_heading = "Filters")]
    no_tests: bool,

    /// A unified diff that ends at the measured code, or - for standard input
    #[arg(long, value_name = "FILE", help_heading = "Changes")]
    diff: Option<PathBuf>,
    /// Ask git for the diff, from where HEAD left REF to the work tree
    #[arg(long, value_name = "REF", conflicts_with = "diff", help_heading = "Changes")]
    since: Option<String>,
    /// Ask git for the author and age of each line
    #[arg(long, help_heading = "Changes")]
    blame: bool,
    /// An earlier run's reports
    #[arg(long, value_name = "INPUT", help_heading = "Changes")]
    baseline: Vec<PathBuf>,
    /// Add this run to a history file, and draw its trend
    #[arg(long, value_name = "FILE", help_heading = "Changes")]
    history: Option<PathBuf>,
    /// This run's name in the history [default: the commit]
    #[arg(long, visible_alias = "commit", value_name = "TEXT", requires = "history", help_heading = "Changes")]
    label: Option<String>,
    /// This run's date in the history [default: SOURCE_DATE_EPOCH, or now]
    #[arg(long, value_name = "DATE", requires = "history", help_heading = "Changes")]
    date: Option<String>,

    /// Exit with 3 if less than N percent of lines ran
    #[arg(long, value_name = "N", help_heading = "Gates")]
    fail_under_lines: Option<Percent>,
    /// The same for functions
    #[arg(long, value_name = "N", help_heading = "Gates")]
    fail_under_functions: Option<Percent>,
    /// The same for branches
    #[arg(long, value_name = "N", help_heading = "Gates")]
    fail_under_branches: Option<Percent>,
    /// The same for llvm-cov's regions
    #[arg(long, value_name = "N", help_heading = "Gates")]
    fail_under_regions: Option<Percent>,
    /// The same for the lines that the diff adds or changes
    #[arg(long, value_name = "N", help_heading = "Gates")]
    fail_under_patch: Option<Percent>,
    /// Exit with 3 if a line, function or branch ran in the baseline and no longer does
    #[arg(long, help_heading = "Gates")]
    fail_on_lost: bool,
    /// Exit with 3 if no report measures a source that the diff changes
    #[arg(long, help_heading = "Gates")]
    fail_on_unmeasured: bool,

    /// The title of the site and the Markdown summary
    #[arg(long, value_name = "TEXT", help_heading = "Appearance")]
    title: Option<String>,
    /// Link lines to a repository: https://github.com/OWNER/REPO/blob/main/{path}#L{line}
    #[arg(long, value_name = "URL", help_heading = "Appearance")]
    source_url: Option<String>,
    /// Show coverage from N percent as high [default: 90]
    #[arg(long, value_name = "N", help_heading = "Appearance")]
    high: Option<Percent>,
    /// Show coverage from N percent as medium [default: 75]
    #[arg(long, value_name = "N", help_heading = "Appearance")]
    medium: Option<Percent>,
    /// Columns for a tab, 1 to 8 [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8), help_heading = "Appearance")]
    tab_width: Option<u8>,
}

#[derive(Args)]
pub struct ToolchainArgs {
    /// The gcov for a gcc older than 9 or newer than 16
    #[arg(long, value_name = "PATH", help_heading = "Build folders")]
    gcov_tool: Option<PathBuf>,
    /// The folder with llvm-profdata and llvm-cov
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Build folders")]
    llvm_path: Option<PathBuf>,
    /// A program or library from clang that is outside the inputs
    #[arg(long, value_name = "FILE", help_heading = "Build folders")]
    object: Vec<PathBuf>,
}

impl From<ToolchainArgs> for Toolchain {
    fn from(args: ToolchainArgs) -> Self {
        let mut toolchain = Self::default();
        (toolchain.gcov_tool, toolchain.llvm_path, toolchain.objects) = (args.gcov_tool, args.llvm_path, args.object);
        toolchain
    }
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

impl Common {
    pub fn into_options(self) -> Options {
        let mut options = Options::new(self.inputs);
        options.config = self.config;
        options.raw = self.raw;
        options.toolchain = self.toolchain.into();
        options.threads = self.jobs;
        options.source_roots = self.source_root;
        options.no_source = self.no_source;
        options.strip_prefixes = self.strip_prefix;
        options.rewrite_paths = self.rewrite_path;
        options.source_encoding = self.source_encoding;
        options.include = self.include;
        options.exclude = self.exclude;
        options.exclude_functions = self.exclude_function;
        options.product_only = self.product_only;
        options.keep_system_headers = self.keep_system_headers;
        options.no_exception_branches = self.no_exception_branches;
        options.denoise = self.denoise;
        options.exclude_lines = self.exclude_lines;
        options.exclude_branches = self.exclude_branches;
        options.exclusion_markers = self.exclusion_markers;
        options.no_branches = self.no_branches;
        options.no_functions = self.no_functions;
        options.no_tests = self.no_tests;
        options.diff = self.diff;
        options.since = self.since;
        options.blame = self.blame;
        options.fail_on_lost = self.fail_on_lost;
        options.fail_on_unmeasured = self.fail_on_unmeasured;
        options.baseline = self.baseline;
        options.history = self.history;
        options.label = self.label;
        options.date = self.date;
        options.fail_under.lines = self.fail_under_lines;
        options.fail_under.functions = self.fail_under_functions;
        options.fail_under.branches = self.fail_under_branches;
        options.fail_under.regions = self.fail_under_regions;
        options.fail_under.patch = self.fail_under_patch;
        options.title = self.title;
        options.source_url = self.source_url;
        options.high = self.high;
        options.medium = self.medium;
        options.tab_width = self.tab_width;
        options
    }
}
