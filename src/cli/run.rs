//! `covsite run`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use covsite::{Error, RunOptions, Toolchain};

use super::terminal::{ERROR, Terminal, WARNING};

#[derive(Args)]
pub struct RunArgs {
    /// The folder that the code was compiled in
    #[arg(value_name = "BUILD_DIR", value_hint = ValueHint::DirPath)]
    build: PathBuf,
    /// The folder for the reports
    #[arg(short, long, value_name = "DIR", default_value = "reports", value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// The test's name; its earlier report is replaced [default: the program's name]
    #[arg(long, conflicts_with = "ctest")]
    name: Option<String>,
    /// Measure each CTest test on its own
    #[arg(long, conflicts_with = "command")]
    ctest: bool,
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
    /// The command to measure
    #[arg(last = true, required_unless_present = "ctest", value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

/// Returns whether all went well.
pub fn run(args: RunArgs) -> Result<bool, Error> {
    let terminal = Terminal::new(args.quiet);
    let mut options =
        if args.ctest { RunOptions::ctest(args.build) } else { RunOptions::command(args.build, args.command) };
    options.reports = args.output;
    options.name = args.name;
    options.threads = args.jobs;
    options.keep_system_headers = args.keep_system_headers;
    options.toolchain = args.toolchain;
    options.on_progress = terminal.observer();
    let run = covsite::run(&options).inspect_err(|_| terminal.end_progress())?;

    let failed: Vec<_> = run.tests.iter().filter(|test| !test.passed).collect();
    failed.iter().flat_map(|test| test.output.lines()).for_each(|line| terminal.say(anstyle::Style::new(), " ", line));
    run.notes.iter().for_each(|note| terminal.note(note));
    terminal.faults(WARNING, "warning:", &run.warnings);
    terminal.faults(ERROR, "error:", &run.errors);
    for test in &failed {
        let report = if test.report.is_some() { "its report is kept" } else { "it left no counters" };
        terminal.error(&format!("the test {} failed; {report}", test.name));
    }
    let (stored, folder) = (run.tests.iter().filter(|test| test.report.is_some()).count(), options.reports.display());
    let tests = if stored == 1 { "test" } else { "tests" };
    terminal.unless_quiet("measured:", &format!("{stored} {tests}; `covsite build {folder}` makes the site"));
    Ok(failed.is_empty() && run.errors.is_empty() && (!args.strict || run.warnings.is_empty()))
}
