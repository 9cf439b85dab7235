//! Flags, messages and exit codes. This is the only code that prints.

mod args;
mod commands;
mod genhtml;
mod measure;
mod next;
mod run;
mod signals;
mod terminal;

use std::error::Error;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::{CommandFactory, Parser};
use covsite::{
    BuiltSite, Coverage, Diagnostic, ExportFormat, Exported, Gate, Gates, Grouping, Options, SummaryFormat, Verdict,
};

use args::ReportingArgs;
use commands::{Cli, Command, Summary};
use terminal::{ERROR, Terminal, WARNING};

const FAILED: u8 = 1;
const GATE_FAILED: u8 = 3;

type Fallible<T> = Result<T, Box<dyn Error>>;

type SiteWriter = fn(&Coverage, PathBuf) -> Result<BuiltSite, covsite::Error>;

enum Task {
    Build { target: PathBuf, write: SiteWriter, open: bool },
    Summary(SummaryFormat),
    Table(Grouping),
    Show { at: String, all: bool },
    Next(next::NextArgs),
    Tests { minimal: bool },
    Export(ExportFormat, Option<PathBuf>),
}

pub fn main() -> ExitCode {
    // Unhandled, a limit on the size of files would end the process with no message, and leave a draft behind.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if let [_, command, rest @ ..] = &mut arguments[..]
        && command == "genhtml"
    {
        genhtml::respell(rest);
    }
    ExitCode::from(dispatch(Cli::parse_from(arguments).command).unwrap_or_else(|error| {
        Terminal::new(true).error(&error.to_string());
        FAILED
    }))
}

fn dispatch(command: Command) -> Fallible<u8> {
    let (task, common) = match command {
        Command::Measure(args) => return measure::perform(*args),
        Command::Build { site, common } => (site.into_task(), common),
        Command::Summary { format, by: None, common } => (Task::Summary(format.into()), common),
        Command::Summary { format: Summary::Text, by: Some(by), common } => (Task::Table(by.into()), common),
        Command::Summary { .. } => conflict("--by prints text; `covsite export` has the same as JSON or CSV"),
        Command::Show { at, all, common } => (Task::Show { at, all }, common),
        Command::Next { args, common } => (Task::Next(args), common),
        Command::Tests { affected_since, minimal, common } => {
            let (reporting, mut options) = (common.reporting, common.options);
            options.affected_since = affected_since;
            return run(&Task::Tests { minimal }, options, reporting);
        }
        Command::Export { format, output, common } => {
            (Task::Export(format.into(), output.filter(|path| path != Path::new("-"))), common)
        }
        Command::Run(args) => return Ok(if run::run(args)? { 0 } else { FAILED }),
        Command::Genhtml(args) => {
            let task = Task::Build { target: args.output_directory.clone(), write: Coverage::build_site, open: false };
            let reporting = ReportingArgs { quiet: args.quiet > 0, ..ReportingArgs::default() };
            let (options, warnings) = args.into_options()?;
            warnings.iter().for_each(|warning| Terminal::new(true).say(WARNING, "warning:", warning));
            return run(&task, options, reporting);
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "covsite", &mut script);
            return print(|out| out.write_all(&script)).map(|()| 0);
        }
        Command::Man { output: None } => {
            return print(|out| clap_mangen::Man::new(Cli::command()).render(out)).map(|()| 0);
        }
        Command::Man { output: Some(folder) } => {
            let written =
                std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
            return Ok(written
                .map(|()| 0)
                .map_err(|error| format!("cannot write to {}: {error}", folder.display()))?);
        }
    };
    let reporting = common.reporting;
    run(&task, common.options, reporting)
}

fn conflict(message: &str) -> ! {
    Cli::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit()
}

fn run(task: &Task, mut options: Options, reporting: ReportingArgs) -> Fallible<u8> {
    let (terminal, started) = (Terminal::new(reporting.quiet), Instant::now());
    let from_stdin = |paths: &[PathBuf]| paths.iter().any(|path| path == Path::new("-"));
    if [&options.inputs[..], &options.baseline, options.diff.as_slice()]
        .into_iter()
        .filter(|paths| from_stdin(paths))
        .count()
        > 1
    {
        conflict("only one of INPUT, --baseline and --diff can be standard input");
    }
    options.on_progress = terminal.observer();
    if let Task::Export(_, Some(file)) = task {
        // Its earlier version may be in an input folder, and would be counted again.
        options.ignore.push(file.clone());
    }
    let coverage = covsite::load(&options).inspect_err(|_| terminal.end_progress())?;
    let outcome =
        perform(task, &coverage, &terminal).and_then(|outcome| Ok(coverage.save_history().map(|()| outcome)?));
    let nothing = TaskResult::default();
    let TaskResult { notes, warnings, index } = outcome.as_ref().unwrap_or(&nothing);

    coverage.notes().iter().chain(notes).for_each(|note| terminal.note(note));
    let warnings = [coverage.warnings(), warnings].concat();
    terminal.faults(WARNING, "warning:", &warnings);
    terminal.faults(ERROR, "error:", coverage.errors());
    if let Some(index) = index {
        if !reporting.quiet {
            print(|out| {
                coverage
                    .write_summary(SummaryFormat::Text, &mut *out)
                    .and_then(|()| writeln!(out, "Open {}", index.display()))
            })?;
        }
        if let (Task::Build { open: true, .. }, Ok(index)) = (task, std::path::absolute(index))
            && open::that_detached(index).is_err()
        {
            terminal.note("cannot start a browser; open the page yourself");
        }
    }
    if reporting.timings {
        for (stage, time) in coverage.timings().into_iter().chain([("total", started.elapsed())]) {
            terminal.say(
                anstyle::Style::new(),
                "time:",
                &format!("{stage:<10}{:>9.1} ms", time.as_secs_f64() * 1000.0),
            );
        }
    }
    // These are for looking, and the gates in a project's settings must not fail a script that asks for names.
    let is_looking = matches!(task, Task::Show { .. } | Task::Next(_) | Task::Tests { .. }) && !asks_for_gate(&options);
    let gates = if is_looking { &[] } else { coverage.gates() };
    let status = judge(&coverage, gates, reporting.strict.then_some(warnings.len()), &terminal);
    // The process is ending; freeing millions of small records first would only take time.
    std::mem::forget(coverage);
    outcome.map(|_| status)
}

fn asks_for_gate(options: &Options) -> bool {
    options.fail_under != Gates::default()
        || options.fail_on_lost
        || options.fail_on_unmeasured
        || options.fail_on_drop.is_some()
}

/// What a task adds to the messages of loading.
#[derive(Default)]
struct TaskResult {
    notes: Vec<String>,
    warnings: Vec<Diagnostic>,
    index: Option<PathBuf>,
}

fn perform(task: &Task, coverage: &Coverage, terminal: &Terminal) -> Fallible<TaskResult> {
    if let Task::Build { target, write, .. } = task {
        let site = write(coverage, target.clone()).inspect(|_| terminal.end_progress())?;
        return Ok(TaskResult { notes: site.notes, warnings: site.warnings, index: Some(site.index) });
    }
    terminal.end_progress();
    if let Task::Summary(SummaryFormat::Lines) = task {
        // An editor takes each line of the output for a place in a source.
        coverage.test_troubles().iter().for_each(|sentence| terminal.say(WARNING, "tests:", sentence));
    }
    let exported = match task {
        Task::Export(format, Some(path)) => coverage.export_to_file(*format, path)?,
        Task::Export(format, None) => print(|out| coverage.write_export(*format, out))?,
        Task::Summary(format) => print(|out| coverage.write_summary(*format, out).map(|()| Exported::default()))?,
        Task::Table(by) => print(|out| {
            coverage.write_table(*by, terminal::screen(), &mut *out)?;
            writeln!(out)?;
            coverage.write_summary(SummaryFormat::Text, out).map(|()| Exported::default())
        })?,
        Task::Show { at, all } => {
            let listing = coverage.listing(at, *all, terminal::screen())?;
            print(|out| out.write_all(listing.as_bytes()).map(|()| Exported::default()))?
        }
        Task::Next(args) => print(|out| args.write(coverage, out).map(|()| Exported::default()))?,
        Task::Tests { minimal } => {
            let tests = coverage.tests(*minimal)?;
            let one_line = |name: &String| name.replace(char::is_control, "\u{fffd}");
            print(|out| tests.names.iter().try_for_each(|name| writeln!(out, "{}", one_line(name))))?;
            return Ok(TaskResult { notes: tests.notes, ..TaskResult::default() });
        }
        Task::Build { .. } => Exported::default(),
    };
    Ok(TaskResult { notes: exported.notes, warnings: exported.warnings, index: None })
}

/// Reports the gates and returns the exit status. An error outranks a failed gate.
fn judge(coverage: &Coverage, gates: &[Gate], strict_warnings: Option<usize>, terminal: &Terminal) -> u8 {
    let mut has_error = !coverage.errors().is_empty();
    let mut gate_failed = false;
    for gate in gates {
        match gate.verdict() {
            Verdict::Passed => terminal.unless_quiet("gate passed:", &gate.to_string()),
            Verdict::Failed => terminal.say(ERROR, "gate failed:", &gate.to_string()),
            _ => terminal.say(ERROR, "error:", &gate.to_string()),
        }
        gate_failed |= gate.verdict() == Verdict::Failed;
        has_error |= gate.verdict() == Verdict::Unmeasured;
    }
    if strict_warnings.is_some_and(|count| count > 0) {
        terminal.error("there were warnings, and --strict makes them fail the run");
        has_error = true;
    }
    if has_error {
        FAILED
    } else if gate_failed {
        GATE_FAILED
    } else {
        0
    }
}

/// Writes to standard output. A reader that stops early, such as `head`, is no error.
fn print<T: Default>(write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Fallible<T> {
    match write(&mut io::stdout().lock()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(T::default()),
        result => Ok(result.map_err(|error| format!("cannot write to standard output: {error}"))?),
    }
}
