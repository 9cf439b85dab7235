//! Starts programs, and stops them with all that they started.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::support::error::{Error, Result};

const LOOK_EVERY: Duration = Duration::from_millis(50);
/// How long a program may take to clear up before it is killed.
const GRACE: Duration = Duration::from_secs(3);

pub fn is_set(stop: &AtomicBool) -> bool {
    stop.load(Ordering::Relaxed)
}

pub fn cannot_start(command: &Command, error: io::Error) -> Error {
    let remedy = if error.kind() == io::ErrorKind::NotFound { "; check that it is there, and on PATH" } else { "" };
    Error::tool(format!("cannot start {}: {error}{remedy}", command.get_program().to_string_lossy()))
}

pub struct Process {
    child: Child,
    has_own_group: bool,
}

impl Process {
    /// A group of its own lets covsite stop the program's children too, but keeps it from reading the terminal.
    pub fn start(command: &mut Command, has_own_group: bool) -> Result<Self> {
        #[cfg(unix)]
        if has_own_group {
            std::os::unix::process::CommandExt::process_group(command, 0);
        }
        let child = command.spawn().map_err(|error| cannot_start(command, error))?;
        Ok(Self { child, has_own_group })
    }

    /// Does `work`, and then waits for the end. The program is stopped once `stop` is set or `limit` has passed, and
    /// then has no status.
    pub fn finish(mut self, stop: &AtomicBool, limit: Option<Duration>, work: impl FnOnce()) -> Option<ExitStatus> {
        let (id, has_own_group, started) = (self.child.id(), self.has_own_group, Instant::now());
        let (is_running, watched) = mpsc::channel::<()>();
        std::thread::scope(|threads| {
            let watcher = threads.spawn(move || {
                let is_due = || is_set(stop) || limit.is_some_and(|limit| started.elapsed() > limit);
                while !is_due() {
                    if watched.recv_timeout(LOOK_EVERY) != Err(RecvTimeoutError::Timeout) {
                        return false;
                    }
                }
                terminate(id, has_own_group, false);
                // A group may have members left when its leader has ended.
                if watched.recv_timeout(GRACE) == Err(RecvTimeoutError::Timeout) || has_own_group {
                    terminate(id, has_own_group, true);
                }
                true
            });
            work();
            let status = self.child.wait().ok();
            drop(is_running);
            status.filter(|_| !watcher.join().unwrap_or(true) && !is_set(stop))
        })
    }
}

/// Runs a tool, and hands on each line of its output and its errors. `None` if it was stopped.
pub fn read_lines(mut command: Command, stop: &AtomicBool, mut each: impl FnMut(&str)) -> Result<Option<ExitStatus>> {
    let pipe = io::pipe().and_then(|(reader, writer)| Ok((reader, writer.try_clone()?, writer)));
    let (reader, out, errors) = pipe.map_err(|error| cannot_start(&command, error))?;
    let process = Process::start(command.stdin(Stdio::null()).stdout(out).stderr(errors), true)?;
    // Drop the command's copies of the pipe's write end, or the reader would never reach the end.
    drop(command);
    Ok(process.finish(stop, None, || {
        for line in BufReader::new(reader).split(b'\n').map_while(io::Result::ok) {
            each(String::from_utf8_lossy(&line).trim_end_matches('\r'));
        }
    }))
}

#[cfg(unix)]
fn terminate(id: u32, has_own_group: bool, by_force: bool) {
    use rustix::process::{Pid, Signal, kill_process, kill_process_group};

    let (Some(id), signal) = (Pid::from_raw(id as i32), if by_force { Signal::KILL } else { Signal::TERM }) else {
        return;
    };
    // Ignore errors, since the process may have ended by itself.
    let _ = if has_own_group { kill_process_group(id, signal) } else { kill_process(id, signal) };
}

#[cfg(not(unix))]
fn terminate(id: u32, _has_own_group: bool, _by_force: bool) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
}
