//! What a caller can ask for.

use std::path::PathBuf;

use serde::Deserialize;

use crate::model::Percent;
use crate::support::stages::Observer;

/// The least coverage that passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Gates {
    /// Of all lines.
    pub lines: Option<Percent>,
    /// Of all functions.
    pub functions: Option<Percent>,
    /// Of all branches.
    pub branches: Option<Percent>,
    /// Of all regions.
    pub regions: Option<Percent>,
    /// Of the lines that the diff adds or changes.
    pub patch: Option<Percent>,
}

/// Tools and programs that covsite would not find by itself. No settings file can name them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Toolchain {
    /// The gcov for notes that covsite does not read by itself.
    pub gcov_tool: Option<PathBuf>,
    /// The folder with `llvm-profdata` and `llvm-cov`.
    pub llvm_path: Option<PathBuf>,
    /// Instrumented programs and libraries outside the inputs.
    pub objects: Vec<PathBuf>,
}

/// What to read and how. Start from [`Options::new`]; what is left unset comes from `covsite.toml`.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Folders to walk and files to read; `-` is standard input.
    pub inputs: Vec<PathBuf>,
    /// Files and folders that the walk passes over.
    pub ignore: Vec<PathBuf>,
    /// Read the folders' raw data, and skip their reports.
    pub raw: bool,
    /// For reading raw data.
    pub toolchain: Toolchain,
    /// The settings file, if it is not `covsite.toml` in an input folder, or the project's `.covsite.toml`.
    pub config: Option<PathBuf>,
    /// To see all that a report holds, whatever `.covsite.toml` filters.
    pub(crate) ignores_project_settings: bool,
    /// More folders that hold sources.
    pub source_roots: Vec<PathBuf>,
    /// Publish no source text.
    pub no_source: bool,
    /// Folders to take off the front of recorded paths, before merging.
    pub strip_prefixes: Vec<String>,
    /// Rules of the form `REGEX=TEXT` that change recorded paths, in this order, before merging.
    pub rewrite_paths: Vec<String>,
    /// Folders to take off the front of the names that the site shows. Which file a path means stays the same.
    pub name_prefixes: Vec<String>,
    /// The sources' encoding, by its WHATWG label; by default it is guessed for each file.
    pub source_encoding: Option<String>,
    /// If any are given, only source files that match one of these globs count.
    pub include: Vec<String>,
    /// Source files that match one of these globs do not count.
    pub exclude: Vec<String>,
    /// Functions whose demangled name matches one of these regular expressions do not count.
    pub exclude_functions: Vec<String>,
    /// The same, but these also match mangled names.
    pub exclude_symbols: Vec<String>,
    /// Count no test code and no third-party code.
    pub product_only: bool,
    /// Count compiler, SDK and `/usr/include` headers.
    pub keep_system_headers: bool,
    /// Leave out branches that only an exception takes.
    pub no_exception_branches: bool,
    /// Leave out lines and branches that the programmer did not write.
    pub denoise: bool,
    /// Only the branches that [`Options::denoise`] leaves out.
    pub denoise_branches: bool,
    /// Only the closing braces that [`Options::denoise`] leaves out.
    pub denoise_braces: bool,
    /// Source lines that match one of these regular expressions do not count.
    pub exclude_lines: Vec<String>,
    /// The branches of source lines that match one of these regular expressions do not count.
    pub exclude_branches: Vec<String>,
    /// Honour `LCOV_EXCL_*` and `GCOVR_EXCL_*` markers in the sources.
    pub exclusion_markers: bool,
    /// Leave out all branch data.
    pub no_branches: bool,
    /// Leave out all function data.
    pub no_functions: bool,
    /// Do not track which test runs each line.
    pub no_tests: bool,
    /// A unified diff whose new side is the code that was measured.
    pub diff: Option<PathBuf>,
    /// In place of `diff`: git's, from where `HEAD` left this commit to the work tree, new files included.
    pub since: Option<String>,
    /// The commit that the reports were made at, for `Coverage::tests` to pick the tests
    /// that later changes may affect.
    pub affected_since: Option<String>,
    /// Ask git who last changed each line, and when.
    pub blame: bool,
    /// The reports of an earlier run.
    pub baseline: Vec<PathBuf>,
    /// A history file to add this run to.
    pub history: Option<PathBuf>,
    /// This run's name in the history; by default, the commit.
    pub label: Option<String>,
    /// This run's date in the history; by default, `SOURCE_DATE_EPOCH` or the present.
    pub date: Option<String>,
    /// The project's gates.
    pub fail_under: Gates,
    /// A gate that fails if anything ran in the baseline and no longer does.
    pub fail_on_lost: bool,
    /// A gate that fails if no report measures a changed source.
    pub fail_on_unmeasured: bool,
    /// The site's title.
    pub title: Option<String>,
    /// A link to a line in the repository, with `{path}` and `{line}`.
    pub source_url: Option<String>,
    /// Coverage from here up is shown as high.
    pub high: Option<Percent>,
    /// Coverage from here up to `high` is shown as medium.
    pub medium: Option<Percent>,
    /// Columns for a tab in source text.
    pub tab_width: Option<u8>,
    /// Threads to use; by default, one for each core.
    pub threads: Option<usize>,
    /// Called as the work goes on.
    pub on_progress: Option<Observer>,
}

impl Options {
    /// Options that read `inputs` with every default.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { inputs: inputs.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}
