//! `covsite run`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use covsite::{Error, Run, RunOptions, TestOutcome, Toolchain};

use super::signals;
use super::terminal::{ERROR, Terminal, WARNING};

pub const EXAMPLES: &str = "\
Examples:
  covsite run build/ --ctest --cases && covsite build reports
  covsite run build/ --meson --changed -- --suite unit
  covsite run build/ --cases -- build/unit_tests
  covsite run . --name check -- make check";

#[derive(Args)]
pub struct RunArgs {
    /// The folder that the code was compiled in
    #[arg(value_name = "BUILD_DIR", value_hint = ValueHint::DirPath)]
    build: PathBuf,
    /// The folder for the reports
    #[arg(short, long, value_name = "DIR", default_value = "reports", value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// The test's name; its earlier report is replaced [default: the program's name]
    #[arg(long, conflicts_with_all = ["ctest", "meson"])]
    name: Option<String>,
    /// Measure each CTest test on its own
    #[arg(long)]
    ctest: bool,
    /// Measure each Meson test on its own
    #[arg(long, conflicts_with = "ctest")]
    meson: bool,
    /// Measure each case of a googletest, Catch2 or doctest program as a test
    #[arg(long)]
    cases: bool,
    /// Only the tests that are new, that did not pass, or that a change may affect
    #[arg(long)]
    changed: bool,
    /// Tests to run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<usize>,
    /// Also store compiler, SDK and /usr/include headers
    #[arg(long)]
    keep_system_headers: bool,
    /// Exit with 1 if there is any warning
    #[arg(long)]
    strict: bool,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    toolchain: Toolchain,
    /// The command to measure, or more arguments for ctest or meson test
    #[arg(last = true, required_unless_present_any = ["ctest", "meson"], value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

/// Returns whether all went well.
pub fn run(args: RunArgs) -> Result<bool, Error> {
    let terminal = Terminal::new(args.quiet);
    let mut options = match (args.ctest, args.meson) {
        (true, _) => RunOptions::ctest(args.build),
        (_, true) => RunOptions::meson(args.build),
        _ => RunOptions::command(args.build, &args.command),
    };
    options.arguments = args.command;
    options.cases = args.cases;
    options.changed = args.changed;
    options.reports = args.output;
    options.name = args.name;
    options.threads = args.jobs;
    options.keep_system_headers = args.keep_system_headers;
    options.toolchain = args.toolchain;
    options.on_progress = terminal.observer();
    let run = signals::held_back(|stop| {
        options.stop = stop;
        let run = covsite::run(&options);
        terminal.end_progress();
        run
    })?;
    let is_good = report(&run, args.strict, &terminal);
    let folder = options.reports.display();
    terminal.unless_quiet("measured:", &format!("{}; `covsite build {folder}` makes the site", amount(&run)));
    Ok(is_good)
}

/// Prints what went wrong, and returns whether all went well.
pub fn report(run: &Run, is_strict: bool, terminal: &Terminal) -> bool {
    let failed: Vec<_> = run.tests.iter().filter(|test| !test.passed).collect();
    let output = failed.iter().flat_map(|test| test.output.lines());
    output.for_each(|line| terminal.say(anstyle::Style::new(), " ", &line.replace('\t', "    ")));
    run.notes.iter().for_each(|note| terminal.note(note));
    terminal.faults(WARNING, "warning:", &run.warnings);
    terminal.faults(ERROR, "error:", &run.errors);
    for test in &failed {
        let fate = match (test.outcome, &test.report) {
            (TestOutcome::NotRun, _) => "did not run; its program may not be built, or its fixture failed",
            (_, Some(_)) => "failed; its report is kept",
            (_, None) => "failed; it left no counters",
        };
        terminal.error(&format!("the test {} {fate}", test.name));
    }
    failed.is_empty() && run.errors.is_empty() && (!is_strict || run.warnings.is_empty())
}

/// How many tests were measured, in words.
pub fn amount(run: &Run) -> String {
    let stored = run.tests.iter().filter(|test| test.report.is_some()).count();
    let tests = if stored == 1 { "test" } else { "tests" };
    match run.unchanged {
        0 => format!("{stored} {tests}"),
        unchanged => format!("{stored} {tests}, and kept {unchanged} that no change affects"),
    }
}
