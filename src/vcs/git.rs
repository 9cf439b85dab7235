//! Runs git as a program.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::error::{Error, Result};
use crate::support::text::decode;

/// What git prints in `folder`, or else its complaint.
pub fn output(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    command.current_dir(folder).args(["--no-pager", "--literal-pathspecs"]).args(arguments).stdin(Stdio::null());
    // A hook sets the last three for its own folder, and the first outranks any flag.
    for variable in ["GIT_DIFF_OPTS", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    let output = command.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::new("git is not on PATH; install it"),
        _ => Error::new(format!("cannot run git: {error}")),
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let words: Vec<&str> = complaint.split_whitespace().collect();
    Err(Error::new(format!("git failed: {}", words.join(" "))))
}

/// The same as text, without the final line end.
pub fn text(folder: &Path, arguments: &[&str]) -> Result<String> {
    output(folder, arguments).map(|bytes| String::from_utf8_lossy(&bytes).trim_end().into())
}

/// The paths that a command with `-z` prints.
pub fn paths(folder: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    let bytes = output(folder, arguments)?;
    Ok(bytes.split(|&byte| byte == 0).filter(|path| !path.is_empty()).map(|path| decode(path).into()).collect())
}
