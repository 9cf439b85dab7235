//! `covsite genhtml`: the flags of genhtml 1.x and 2.x, as covsite's options.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use covsite::{Options, Percent};

use super::args::DEFAULT_SITE;

/// Flags that ask for what covsite always does, each with whether it takes a value.
const ALWAYS_ON: [(&str, Option<char>, bool); 14] = [
    ("legend", None, false),
    ("show-details", Some('s'), false),
    ("sort", None, false),
    ("sort-tables", None, false),
    ("highlight", None, false),
    ("keep-going", None, false),
    ("hierarchical", None, false),
    ("show-navigation", None, false),
    ("show-proportion", None, false),
    ("mcdc-coverage", None, false),
    ("synthesize-missing", None, false),
    ("no-checksum", None, false),
    ("dark-mode", None, false),
    ("ignore-errors", None, true),
];

/// Flags that covsite accepts with a warning, so that a script goes on working.
const UNSUPPORTED: [(&str, Option<char>, bool); 38] = [
    ("frames", Some('f'), false),
    ("css-file", Some('c'), true),
    ("description-file", Some('d'), true),
    ("keep-descriptions", Some('k'), false),
    ("verbose", Some('v'), false),
    ("html-prolog", None, true),
    ("html-epilog", None, true),
    ("html-extension", None, true),
    ("html-gzip", None, false),
    ("footer", None, true),
    ("precision", None, true),
    ("missed", None, false),
    ("no-sort", None, false),
    ("no-prefix", None, false),
    ("no-demangle-cpp", None, false),
    ("flat", None, false),
    ("substitute", None, true),
    ("omit-lines", None, true),
    ("checksum", None, false),
    ("simplified-colors", None, false),
    ("suppress-aliases", None, false),
    ("merge-aliases", None, false),
    ("forget-test-names", None, false),
    ("baseline-title", None, true),
    ("baseline-date", None, true),
    ("current-date", None, true),
    ("date-bins", None, true),
    ("annotate-script", None, true),
    ("criteria-script", None, true),
    ("version-script", None, true),
    ("resolve-script", None, true),
    ("select-script", None, true),
    ("build-directory", None, true),
    ("elide-path-mismatch", None, false),
    ("memory", None, true),
    ("tempdir", None, true),
    ("preserve", None, false),
    ("save", None, false),
];

#[derive(Args)]
#[command(version, infer_long_args = true, args_override_self = true)]
pub struct GenhtmlArgs {
    /// Tracefiles, or any other input of covsite's
    #[arg(required = true, value_name = "TRACEFILE")]
    inputs: Vec<PathBuf>,
    /// The site's folder
    #[arg(short = 'o', long, value_name = "DIR", default_value = DEFAULT_SITE)]
    pub output_directory: PathBuf,
    /// The site's title
    #[arg(short, long, allow_hyphen_values = true)]
    title: Option<String>,
    /// The same, if there is no --title
    #[arg(long, value_name = "TITLE", allow_hyphen_values = true)]
    header_title: Option<String>,
    /// Take this folder off the front of the names shown
    #[arg(short, long, value_delimiter = ',')]
    prefix: Vec<String>,
    /// Print only warnings and errors
    #[arg(short, long, action = ArgAction::Count)]
    pub quiet: u8,
    /// Show branches (the default)
    #[arg(long, overrides_with = "no_branch_coverage")]
    branch_coverage: bool,
    /// Leave out branches
    #[arg(long)]
    no_branch_coverage: bool,
    /// Show functions (the default)
    #[arg(long, overrides_with = "no_function_coverage")]
    function_coverage: bool,
    /// Leave out functions
    #[arg(long)]
    no_function_coverage: bool,
    /// Publish no source code
    #[arg(long)]
    no_sourceview: bool,
    /// Always on
    #[arg(long, num_args = 0..=1, require_equals = true, value_name = "TOOL")]
    demangle_cpp: Option<Vec<String>>,
    /// Columns for a tab
    #[arg(long, value_name = "N")]
    num_spaces: Option<u8>,
    /// An lcovrc setting: the limits, tab width, and branch, function and exception switches apply
    #[arg(long, value_name = "KEY=VALUE")]
    rc: Vec<String>,
    /// An lcovrc file
    #[arg(long, value_name = "FILE")]
    config_file: Vec<PathBuf>,
    /// Where sources are
    #[arg(long, value_name = "DIR")]
    source_directory: Vec<PathBuf>,
    /// Count only source files that match
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Leave out source files that match
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Leave out functions that match
    #[arg(long, value_name = "REGEX")]
    erase_functions: Vec<String>,
    /// Leave out noise: brace, branch, exception
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    filter: Vec<String>,
    /// The same as --filter brace,branch
    #[arg(long)]
    denoise: bool,
    /// An earlier run's tracefile
    #[arg(short, long, value_name = "FILE")]
    baseline_file: Vec<PathBuf>,
    /// A unified diff
    #[arg(long, value_name = "FILE")]
    diff_file: Option<PathBuf>,
    /// Exit with 3 if less than N percent of lines ran
    #[arg(long, value_name = "N")]
    fail_under_lines: Option<Percent>,
    /// The same for branches
    #[arg(long, value_name = "N")]
    fail_under_branches: Option<Percent>,
    /// Threads
    #[arg(short = 'j', long, value_name = "N", num_args = 0..=1, default_missing_value = "0")]
    parallel: Option<usize>,
    #[command(flatten)]
    others: OtherFlags,
}

/// The flags of the two tables above.
struct OtherFlags {
    unsupported: Vec<&'static str>,
}

impl Args for OtherFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        let flag = |&(name, short, takes_value): &(&'static str, Option<char>, bool)| {
            Arg::new(name).long(name).short(short).action(if takes_value {
                ArgAction::Append
            } else {
                ArgAction::Count
            })
        };
        command
            .args(ALWAYS_ON.iter().map(|entry| flag(entry).help("Always on")))
            .args(UNSUPPORTED.iter().map(|entry| flag(entry).hide(true)))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for OtherFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |name: &&str| matches.value_source(name) == Some(clap::parser::ValueSource::CommandLine);
        Ok(Self { unsupported: UNSUPPORTED.iter().map(|(name, ..)| *name).filter(given).collect() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// The long flags of genhtml 1.x. Scripts rely on abbreviations that are unique among these.
const FLAGS_OF_1X: &str = "output-directory header-title footer title description-file keep-descriptions css-file baseline-file \
    prefix num-spaces no-prefix no-sourceview show-details frames highlight legend quiet help version html-prolog html-epilog \
    html-extension html-gzip function-coverage no-function-coverage branch-coverage no-branch-coverage sort no-sort \
    demangle-cpp ignore-errors config-file rc precision missed dark-mode";

/// Rewrites what Perl's option parser takes and clap does not: `-legend` with one dash, `--nosort`, those
/// abbreviations, a `--parallel` with no number, and a `--demangle-cpp` with its tool.
pub fn respell(arguments: &mut [OsString]) {
    for at in 0..arguments.len() {
        let before = at.checked_sub(1).and_then(|before| arguments[before].to_str()).unwrap_or_default();
        if ["-t", "--title", "--header-title"].contains(&before) {
            continue;
        } else if before == "--demangle-cpp"
            && arguments[at]
                .to_string_lossy()
                .trim_end_matches(|c: char| c == '-' || c.is_ascii_digit())
                .ends_with("filt")
        {
            arguments[at] = "--demangle-cpp".into();
        }
        let next = arguments.get(at + 1).and_then(|next| next.to_str());
        let is_number = next.is_some_and(|next| next.parse::<usize>().is_ok());
        let Some(flag) =
            arguments[at].to_str().filter(|text| text.starts_with('-')).map(|text| text.trim_start_matches('-'))
        else {
            continue;
        };
        let (name, value) = flag.split_at(flag.find('=').unwrap_or(flag.len()));
        let fits = |known: &&str| name.len() > 1 && (known.starts_with(name) || known.replacen("no-", "no", 1) == name);
        arguments[at] = match FLAGS_OF_1X.split_whitespace().filter(fits).collect::<Vec<_>>()[..] {
            _ if ["j", "parallel"].contains(&name) && value.is_empty() && !is_number => "--parallel=0".into(),
            [known] => format!("--{known}{value}").into(),
            _ => continue,
        };
    }
}

impl GenhtmlArgs {
    /// The options, and a warning for each thing that is not supported.
    pub fn into_options(self) -> Result<(Options, Vec<String>), String> {
        let mut options = Options::new(self.inputs.into_iter().flat_map(expanded));
        let mut warnings: Vec<String> =
            self.others.unsupported.iter().map(|flag| format!("--{flag} is not supported and has no effect")).collect();
        let mut settings = Vec::new();
        for path in &self.config_file {
            let text = std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
            let text = String::from_utf8_lossy(&text);
            settings.extend(
                text.lines()
                    .filter_map(|line| line.split('#').next())
                    .filter(|line| !line.trim().is_empty())
                    .map(String::from),
            );
        }
        let mut unsupported = Vec::new();
        settings.extend(self.rc);
        // The later one wins, and `genhtml_*` outranks the rest.
        settings.sort_by_key(|setting| setting.trim_start().starts_with("genhtml_"));
        for setting in &settings {
            let (key, value) =
                setting.split_once('=').ok_or_else(|| format!("the lcovrc setting `{setting}` is not KEY=VALUE"))?;
            let applied = apply(key.trim(), value.trim(), &mut options)
                .map_err(|error| format!("in the lcovrc setting `{setting}`: {error}"))?;
            unsupported.extend((!applied).then(|| key.trim()));
        }
        if !unsupported.is_empty() {
            warnings.push(format!(
                "these lcovrc settings are not supported and have no effect: {}",
                unsupported.join(", ")
            ));
        }
        for kind in &self.filter {
            match kind.trim() {
                "brace" => options.denoise_braces = true,
                "branch" => options.denoise_branches = true,
                "exception" => options.no_exception_branches = true,
                other => warnings.push(format!("--filter {other} is not supported and has no effect")),
            }
        }
        (options.as_recorded, options.denoise) = (true, self.denoise);
        options.title = self.title.or(self.header_title);
        options.name_prefixes = self.prefix;
        options.no_branches = self.no_branch_coverage || options.no_branches && !self.branch_coverage;
        options.no_functions = self.no_function_coverage || options.no_functions && !self.function_coverage;
        options.no_source |= self.no_sourceview;
        options.tab_width = self.num_spaces.or(options.tab_width);
        options.source_roots = self.source_directory;
        options.include = self.include.iter().map(|pattern| anywhere(pattern)).collect();
        options.exclude = self.exclude.iter().map(|pattern| anywhere(pattern)).collect();
        options.exclude_symbols = self.erase_functions;
        options.baseline = self.baseline_file;
        options.diff = self.diff_file;
        options.fail_under.lines = self.fail_under_lines;
        options.fail_under.branches = self.fail_under_branches;
        options.threads = self.parallel;
        Ok((options, warnings))
    }
}

/// genhtml expands a pattern that the shell did not.
fn expanded(input: PathBuf) -> Vec<PathBuf> {
    let pattern = input.to_str().filter(|_| !input.exists()).and_then(|pattern| glob::glob(pattern).ok());
    let matches: Vec<PathBuf> = pattern.into_iter().flatten().flatten().collect();
    if matches.is_empty() { vec![input] } else { matches }
}

/// genhtml's patterns match any part of a path, and only `*` and `?` are special in them.
fn anywhere(pattern: &str) -> String {
    let literal = |c: char| if "[]{}".contains(c) { format!("[{c}]") } else { c.into() };
    format!("*{}*", pattern.trim_matches('*').chars().map(literal).collect::<String>())
}

/// Returns whether the setting is one that covsite knows.
fn apply(key: &str, value: &str, options: &mut Options) -> Result<bool, Box<dyn std::error::Error>> {
    match key.trim_start_matches("genhtml_").trim_start_matches("lcov_") {
        "hi_limit" => options.high = Some(value.parse()?),
        "med_limit" => options.medium = Some(value.parse()?),
        "num_spaces" => options.tab_width = Some(value.parse()?),
        "branch_coverage" => options.no_branches = value == "0",
        "function_coverage" => options.no_functions = value == "0",
        "no_exception_branch" => options.no_exception_branches = value != "0",
        "no_source" => options.no_source = value != "0",
        "legend" | "demangle_cpp" | "sort" | "highlight" | "show_details" | "ignore_errors" | "mcdc_coverage" => {}
        // Settings for capturing mean nothing to genhtml either.
        other => return Ok(other.starts_with("geninfo_")),
    }
    Ok(true)
}
