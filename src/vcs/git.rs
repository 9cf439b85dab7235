//! Runs git as a program.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::error::{Error, Result};

/// What git prints in `folder`, or else the first line of its complaint.
pub fn output(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    command.current_dir(folder).args(["--no-pager", "--literal-pathspecs"]).args(arguments).stdin(Stdio::null());
    let output = command.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::new("git is not on PATH; install it"),
        _ => Error::new(format!("cannot run git: {error}")),
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(Error::new(format!("git failed: {}", complaint.lines().next().unwrap_or("it gave no reason"))))
}

/// The same as text, without the final line end.
pub fn text(folder: &Path, arguments: &[&str]) -> Result<String> {
    output(folder, arguments).map(|bytes| String::from_utf8_lossy(&bytes).trim_end().into())
}
