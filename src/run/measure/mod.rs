//! Configures and builds a checkout for coverage, in a build folder of covsite's own.

mod cmake;
mod configuration;
mod meson;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::options::RunOptions;
use super::{counters, folder, process};
use crate::support::error::{Error, Result};
use crate::support::stages::{Observer, Progress};
use configuration::Configuration;

const DEFAULT_FOLDER: &str = "covsite-build";
/// Marks a build folder as covsite's, and holds what it was last configured with.
const STAMP: &str = "covsite-configured.json";
/// How many lines of a failed tool's output are shown.
const MOST_LINES: usize = 200;

const GCC_FLAGS: &str = "--coverage -O0 -fprofile-update=atomic";
const CLANG_FLAGS: &str = "-fprofile-instr-generate -fcoverage-mapping -O0 -fprofile-update=atomic";

/// The flags for the versions of a compiler from `since` on.
struct Flags {
    /// As CMake names it.
    compiler: &'static str,
    since: u32,
    compile: &'static str,
    link: &'static str,
}

/// A decision that is too large for MC/DC only gets a warning, which must not stop the build.
const FLAGS: [Flags; 6] = [
    Flags { compiler: "GNU", since: 0, compile: GCC_FLAGS, link: "--coverage" },
    Flags { compiler: "GNU", since: 14, compile: "-fcondition-coverage -Wno-coverage-too-many-conditions", link: "" },
    Flags { compiler: "Clang", since: 0, compile: CLANG_FLAGS, link: "-fprofile-instr-generate" },
    Flags { compiler: "Clang", since: 18, compile: "-fcoverage-mcdc -Wno-error", link: "" },
    Flags { compiler: "AppleClang", since: 0, compile: CLANG_FLAGS, link: "-fprofile-instr-generate" },
    Flags { compiler: "AppleClang", since: 17, compile: "-fcoverage-mcdc -Wno-error", link: "" },
];

/// What [`build_for_coverage`] builds.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The folder with `CMakeLists.txt` or `meson.build`.
    pub source: PathBuf,
    /// By default, `covsite-build` in the working folder.
    pub build: Option<PathBuf>,
    /// A configure preset of CMake's.
    pub preset: Option<String>,
    /// For `cmake` or `meson setup`. Without any, a folder keeps those that it was configured with.
    pub arguments: Vec<OsString>,
    /// What to build besides the default targets.
    pub targets: Vec<String>,
    /// Compilers to run at once.
    pub threads: Option<usize>,
    /// Called as the work goes on.
    pub on_progress: Option<Observer>,
    /// Setting this stops the build.
    pub stop: Arc<AtomicBool>,
}

/// Configures and builds a CMake or Meson project. Returns the options that measure its cases where they have changed.
pub fn build_for_coverage(options: &BuildOptions) -> Result<RunOptions> {
    let source = Some(options.source.as_path()).filter(|source| *source != Path::new("")).unwrap_or(Path::new("."));
    let source = dunce::canonicalize(source).map_err(|error| Error::io("read", source, error))?;
    let folder = options.build.clone().unwrap_or_else(|| DEFAULT_FOLDER.into());
    let is_cmake = match (source.join("CMakeLists.txt").is_file(), source.join("meson.build").is_file()) {
        (false, false) => return Err(other_build_system(&source)),
        (true, true) => !folder.join("meson-info").is_dir(),
        (is_cmake, _) => is_cmake,
    };
    if options.preset.is_some() && !is_cmake {
        return Err(Error::options("--preset is CMake's, and this is a Meson project; give its options after `--`"));
    }
    let scratch = super::scratch_folder()?;
    let tools = Tools { scratch: scratch.path(), stop: &options.stop, on_progress: options.on_progress.as_ref() };
    let build = own_folder(&folder)?;
    let before: Option<Configuration> =
        std::fs::read(build.join(STAMP)).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let configuration = Configuration::new(options, is_cmake, &source, &build, before.as_ref());
    let project = Project { options, configuration: &configuration, source: &source, build: &build, tools };
    if before.as_ref() != Some(&configuration) {
        // Start from an empty folder, since the build system's cache would keep the old options and compiler.
        project.clear().map_err(|error| Error::io("clear", project.build, error))?;
        if is_cmake { cmake::configure(&project) } else { meson::configure(&project) }?;
        project.write(STAMP, &serde_json::to_string(&configuration).unwrap_or_default())?;
    }
    let mut run = if is_cmake { cmake::build(&project) } else { meson::build(&project) }?;
    (run.build, run.cases, run.changed, run.threads) = (folder, true, true, options.threads);
    (run.on_progress, run.stop) = (options.on_progress.clone(), Arc::clone(&options.stop));
    Ok(run)
}

/// Refuses a folder that holds anything but an earlier build of covsite's, since it may be cleared.
fn own_folder(folder: &Path) -> Result<PathBuf> {
    if !folder.join(STAMP).is_file() && folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        let folder = folder.display();
        return Err(Error::output(format!(
            "{folder} is not a build folder that covsite made; name another with --build-dir, or use `covsite run {folder}`"
        )));
    }
    folder::make_ignored(folder)
}

fn other_build_system(source: &Path) -> Error {
    let has = |names: &[&str]| names.iter().any(|name| source.join(name).is_file());
    let recipe = match has(&["configure", "configure.ac"]) {
        true => "./configure CFLAGS=\"$FLAGS\" CXXFLAGS=\"$FLAGS\"\n  covsite run . -- make check",
        false => "make CFLAGS=\"$FLAGS\" CXXFLAGS=\"$FLAGS\" LDFLAGS=\"$FLAGS\"\n  covsite run . -- make test",
    };
    Error::options(format!(
        "{} has no CMakeLists.txt or meson.build. With another build system, compile and link with these flags:\n  \
         FLAGS='{GCC_FLAGS}'  # gcc\n  FLAGS='{CLANG_FLAGS}'  # clang\nand measure its tests, for example:\n  \
         {recipe}\n  covsite build reports",
        source.display()
    ))
}

struct Project<'a> {
    options: &'a BuildOptions,
    configuration: &'a Configuration,
    /// Both have their links resolved.
    source: &'a Path,
    build: &'a Path,
    tools: Tools<'a>,
}

impl Project<'_> {
    /// Empties the build folder. An empty stamp stays, so that the folder is still known as covsite's if a step fails.
    fn clear(&self) -> std::io::Result<()> {
        std::fs::write(self.build.join(STAMP), "")?;
        for entry in self.build.read_dir()? {
            match entry? {
                entry if entry.file_name() == STAMP || entry.file_name() == ".gitignore" => {}
                entry if entry.file_type()?.is_dir() => std::fs::remove_dir_all(entry.path())?,
                entry => std::fs::remove_file(entry.path())?,
            }
        }
        Ok(())
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        std::fs::write(self.build.join(name), text).map_err(|error| Error::io("write to", self.build, error))
    }
}

/// Runs a build system's programs.
pub struct Tools<'a> {
    pub scratch: &'a Path,
    pub stop: &'a AtomicBool,
    pub on_progress: Option<&'a Observer>,
}

impl Tools<'_> {
    /// Runs one step of the build. If it fails, the error quotes its output.
    pub fn run(&self, stage: &'static str, mut command: Command) -> Result<()> {
        // Discard counters, since a build may run instrumented generators and the programs of `gtest_discover_tests`.
        counters::discard(&mut command, self.scratch).env("NINJA_STATUS", "[%f/%t] ");
        let show = |done, total| self.on_progress.iter().for_each(|observer| observer(Progress { stage, done, total }));
        let (mut lines, mut known_total, mut has_error) = (VecDeque::new(), 1, false);
        show(0, known_total);
        let status = process::read_lines(command, self.stop, |line| match steps(line) {
            Some((done, total)) => {
                if std::mem::replace(&mut known_total, total) != total {
                    show(0, total);
                }
                show(done, total);
            }
            // The first error says most, so the lines are kept from a little before it.
            None => {
                if !has_error && ["error:", "ERROR:", "CMake Error", "FAILED:"].iter().any(|sign| line.contains(sign)) {
                    has_error = true;
                    // Ninja names the step that failed before all that it printed.
                    lines.drain(..lines.len().saturating_sub(if line.contains("FAILED:") { 0 } else { 20 }));
                }
                lines.push_back(line.to_owned());
                if lines.len() > MOST_LINES {
                    drop(if has_error { lines.pop_back() } else { lines.pop_front() });
                }
            }
        })?;
        match status {
            Some(status) if status.success() => Ok(()),
            Some(_) => Err(Error::tool(format!("the {stage} step failed:\n{}", Vec::from(lines).join("\n")))),
            None => Err(Error::tool(format!("the {stage} step was stopped"))),
        }
    }
}

/// Ninja starts a line with `[3/20]`, and CMake's makefiles with `[ 15%]`.
fn steps(line: &str) -> Option<(u64, u64)> {
    let inside = line.strip_prefix('[')?.split_once(']')?.0.trim();
    let (done, total) = inside.split_once('/').or_else(|| Some((inside.strip_suffix('%')?, "100")))?;
    done.parse().ok().zip(total.parse().ok())
}
