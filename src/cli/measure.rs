//! `covsite measure`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, Args, ValueHint};
use covsite::{BuildOptions, Error};

use super::args::{Common, SiteArgs};
use super::run::{amount, report};
use super::terminal::Terminal;
use super::{FAILED, Fallible, signals};

pub const EXAMPLES: &str = "\
Examples:
  covsite measure --open
  covsite measure --preset dev --since main --fail-under-patch 80
  CC=clang CXX=clang++ covsite measure -- -DBUILD_TESTING=ON
  covsite measure --test-arg=-LE --test-arg=slow";

#[derive(Args)]
#[command(mut_arg("inputs", source_folder))]
pub struct MeasureArgs {
    /// The folder to build in; it is emptied when the configuration changes
    #[arg(long, value_name = "DIR", default_value = "covsite-build", value_hint = ValueHint::DirPath)]
    build_dir: PathBuf,
    /// The folder for the reports
    #[arg(long, value_name = "DIR", default_value = "reports", value_hint = ValueHint::DirPath)]
    reports: PathBuf,
    /// A configure preset of CMake's
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Also build this target
    #[arg(long = "target", value_name = "NAME")]
    targets: Vec<String>,
    /// An argument for ctest or meson test
    #[arg(long = "test-arg", value_name = "ARG", allow_hyphen_values = true)]
    test_arguments: Vec<OsString>,
    /// Measure each test program whole, and not case by case
    #[arg(long)]
    no_cases: bool,
    /// Also run the tests that no change affects
    #[arg(long)]
    all_tests: bool,
    /// As for `covsite run`; here it is the default
    #[arg(long, hide = true, overrides_with = "no_cases")]
    cases: bool,
    /// As for `covsite run`; here it is the default
    #[arg(long, hide = true, overrides_with = "all_tests")]
    changed: bool,
    #[command(flatten)]
    site: SiteArgs,
    #[command(flatten)]
    common: Common,
    /// Arguments for cmake or meson setup. They last until others are given
    #[arg(last = true, index = 2, value_name = "CONFIGURE_ARGS", help_heading = None)]
    arguments: Vec<OsString>,
}

/// The project takes the place of the other commands' inputs.
fn source_folder(inputs: Arg) -> Arg {
    let help = "The folder with CMakeLists.txt or meson.build [default: this one]";
    inputs.required(false).action(clap::ArgAction::Set).num_args(1).index(1).value_name("SOURCE_DIR").help(help)
}

/// Returns the exit status. The site is written even if a test fails.
pub fn perform(mut args: MeasureArgs) -> Fallible<u8> {
    keep_out_of_build(&args)?;
    let source = args.common.options.inputs.pop();
    let is_good = measure(&args, source.clone().unwrap_or_default())?;
    let Common { mut options, reporting } = args.common;
    options.inputs = vec![args.reports];
    if let Some(source) = source {
        let mut settings = ["covsite.toml", ".covsite.toml"].into_iter().map(|name| source.join(name));
        options.config = options.config.or_else(|| settings.find(|file| file.is_file()));
        options.source_roots.push(source);
    }
    let status = super::run(&args.site.into_task(), options, reporting)?;
    Ok(if is_good { status } else { FAILED })
}

fn keep_out_of_build(args: &MeasureArgs) -> Result<(), String> {
    let (options, whole) = (&args.common.options, |path| std::path::absolute(path).unwrap_or_default());
    let mut kept =
        [&args.reports].into_iter().chain(&args.site.output).chain(&options.history).chain(&options.baseline);
    kept.find(|path| whole(*path).starts_with(whole(&args.build_dir))).map_or(Ok(()), |path| {
        Err(format!(
            "{} is in the build folder, which is emptied when the configuration changes; keep it elsewhere",
            path.display()
        ))
    })
}

/// Builds the project and runs its tests. Returns whether all went well.
fn measure(args: &MeasureArgs, source: PathBuf) -> Result<bool, Error> {
    let Common { options, reporting } = &args.common;
    let terminal = Terminal::new(reporting.quiet);
    let mut build = BuildOptions::default();
    build.source = source;
    build.build = Some(args.build_dir.clone());
    build.preset.clone_from(&args.preset);
    build.targets.clone_from(&args.targets);
    build.arguments.clone_from(&args.arguments);
    build.threads = options.threads;
    build.on_progress = terminal.observer().or_else(|| terminal.stage_lines());
    let measured = signals::held_back(|stop| {
        build.stop = stop;
        let measured = covsite::build_for_coverage(&build).and_then(|mut tests| {
            tests.reports.clone_from(&args.reports);
            tests.arguments.extend_from_slice(&args.test_arguments);
            tests.cases = !args.no_cases;
            tests.changed = !args.all_tests;
            tests.keep_system_headers = options.keep_system_headers;
            tests.toolchain.clone_from(&options.toolchain);
            covsite::run(&tests)
        });
        terminal.end_progress();
        measured
    })?;
    let is_good = report(&measured, reporting.strict, &terminal);
    terminal.unless_quiet("measured:", &amount(&measured));
    Ok(is_good)
}
