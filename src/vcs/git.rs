//! Runs git as a program.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::error::{Error, Result};

/// What git prints in `folder`, or else its complaint.
pub fn output(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    run(&mut command(folder, arguments))
}

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    // Turn off the settings that let git assume that a file is unchanged without looking at it.
    let settings = ["core.fsmonitor=false", "core.ignoreStat=false", "core.splitIndex=false"];
    command.current_dir(folder).args(["--no-pager", "--literal-pathspecs"]);
    command.args(settings.iter().flat_map(|setting| ["-c", setting])).args(arguments).stdin(Stdio::null());
    // `GIT_DIFF_OPTS` overrides flags, and inside a git hook the other three point to the hook's repository.
    for variable in ["GIT_DIFF_OPTS", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command
}

pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::tool("git is not on PATH; install it").caused_by(error),
        _ => Error::tool(format!("cannot run git: {error}")).caused_by(error),
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let words: Vec<&str> = complaint.split_whitespace().collect();
    Err(Error::tool(format!("git failed: {}", words.join(" "))))
}

/// Like [`output`], but as text without trailing white space.
pub fn text(folder: &Path, arguments: &[&str]) -> Result<String> {
    output(folder, arguments).map(|bytes| String::from_utf8_lossy(&bytes).trim_end().into())
}

/// The entries that a command with `-z` printed.
pub fn entries(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|entry| !entry.is_empty())
}

/// The paths that a command with `-z` prints.
pub fn paths(folder: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    Ok(entries(&output(folder, arguments)?).map(|path| String::from_utf8_lossy(path).into()).collect())
}
