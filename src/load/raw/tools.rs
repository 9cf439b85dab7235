//! Finds and runs the toolchain's programs.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use foldhash::HashMap;

use crate::settings::options::Toolchain;
use crate::support::text::{decode, shorten};
use crate::support::threads::locked;

/// Debian keeps each version's tools in a folder of its own.
const VERSIONED_FOLDERS: &str = "/usr/lib/llvm-";

pub struct Tools {
    pub toolchain: Toolchain,
    /// The input folders, with links resolved. Whoever made them need not be trusted.
    untrusted: Vec<PathBuf>,
    found: Mutex<HashMap<&'static str, Vec<Tool>>>,
}

#[derive(Clone)]
pub struct Tool {
    pub path: PathBuf,
    /// The first two numbers that `--version` prints.
    pub version: Option<(u32, u32)>,
}

impl Tools {
    pub fn new(toolchain: &Toolchain, inputs: &[PathBuf]) -> Self {
        let untrusted = inputs.iter().filter_map(|input| dunce::canonicalize(input).ok()).collect();
        Self { toolchain: toolchain.clone(), untrusted, found: Mutex::default() }
    }

    /// Every `name` and `name-N` on `PATH`, in its order, and then LLVM's tools of Debian, rustup and Xcode. For LLVM's
    /// tools, `--llvm-path` replaces all that.
    pub fn all(&self, name: &'static str) -> Vec<Tool> {
        locked(&self.found).entry(name).or_insert_with(|| self.search(name)).clone()
    }

    fn search(&self, name: &str) -> Vec<Tool> {
        let is_llvm = name != "gcov";
        let mut paths: Vec<PathBuf> = match self.toolchain.llvm_path.as_ref().filter(|_| is_llvm) {
            Some(folder) => versions_in(&std::path::absolute(folder).unwrap_or_default(), name),
            None => {
                let on_path: Vec<PathBuf> =
                    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
                let has_system = is_llvm && on_path.iter().any(|folder| folder == Path::new("/usr/bin"));
                let versioned =
                    (11..40).filter(|_| has_system).map(|major| format!("{VERSIONED_FOLDERS}{major}/bin").into());
                let bundled = if is_llvm { bundled_folders(name) } else { Vec::new() };
                let folders = on_path.into_iter().chain(versioned).chain(bundled).filter(|folder| folder.is_absolute());
                folders.flat_map(|folder| versions_in(&folder, name)).filter(|path| self.trusts(path)).collect()
            }
        };
        let mut seen = foldhash::HashSet::default();
        paths.retain(|path| seen.insert(dunce::canonicalize(path).unwrap_or_default()));
        paths.into_iter().map(Tool::new).collect()
    }

    /// Whether a tool is safe to run: neither it nor its folder is in the inputs, where links could lead anywhere.
    fn trusts(&self, path: &Path) -> bool {
        [path, path.parent().unwrap_or(path)].into_iter().all(|path| {
            dunce::canonicalize(path).is_ok_and(|real| !self.untrusted.iter().any(|input| real.starts_with(input)))
        })
    }
}

/// Where rustup's `llvm-tools` and Xcode keep a tool. Neither puts it on `PATH`.
fn bundled_folders(name: &str) -> Vec<PathBuf> {
    let inside = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let rustup =
        std::env::var_os("RUSTUP_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".rustup")));
    let toolchains = rustup.into_iter().flat_map(|home| inside(home.join("toolchains")));
    let mut folders: Vec<PathBuf> = toolchains
        .flat_map(|toolchain| inside(toolchain.join("lib/rustlib")))
        .map(|target| target.join("bin"))
        .collect();
    folders.sort();
    if cfg!(target_os = "macos") {
        let found = run(Command::new("/usr/bin/xcrun").args(["--find", name])).ok();
        folders.extend(found.and_then(|said| Some(Path::new(decode(&said.out).trim()).parent()?.into())));
    }
    folders
}

fn versions_in(folder: &Path, name: &str) -> Vec<PathBuf> {
    let is_version = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_wanted = |entry: &std::fs::DirEntry| {
        let file = entry.file_name();
        let rest = file.to_str().and_then(|file| file.strip_suffix(EXE_SUFFIX)?.strip_prefix(name));
        rest.is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(is_version))
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.filter(is_wanted).map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

impl Tool {
    pub fn new(path: PathBuf) -> Self {
        let said = run(Command::new(&path).arg("--version"));
        Self { version: said.ok().and_then(|said| version_in(&decode(&said.out))), path }
    }

    /// The tool's file name, for messages, which must show no path of this machine.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }
}

/// In `gcov (Debian 12.2.0-14) 12.2.0`, the brackets are the vendor's and may hold any number.
pub fn version_in(text: &str) -> Option<(u32, u32)> {
    let outside: String = text.split(['(', ')']).step_by(2).collect();
    outside.split_whitespace().find_map(|word| {
        let mut numbers = word.split('.').map(|number| number.parse().ok());
        numbers.next()?.zip(numbers.next()?)
    })
}

pub struct ToolOutput {
    pub out: Vec<u8>,
    pub err: String,
}

/// The error is what the tool said, on one line.
pub fn run(command: &mut Command) -> Result<ToolOutput, String> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let output = command.env("LC_ALL", "C").stdin(Stdio::null()).output();
    let output = output.map_err(|error| format!("{name} cannot be started: {error}"))?;
    let err = decode(&output.stderr).into_owned();
    if output.status.success() {
        return Ok(ToolOutput { out: output.stdout, err });
    }
    Err(format!("{name} failed: {}", shorten(&err.split_whitespace().collect::<Vec<_>>().join(" "), 300)))
}

#[cfg(test)]
mod tests {
    use super::version_in;

    #[test]
    fn a_vendors_number_is_not_the_version() {
        let said = [
            "gcov (crosstool-NG 1.24.0) 8.5.0",
            "Debian LLVM version 19.1.7\n  Optimized",
            "LLVM (x):\n LLVM version 14.0.6",
            "?",
        ];
        assert_eq!(said.map(version_in), [Some((8, 5)), Some((19, 1)), Some((14, 0)), None]);
    }
}
