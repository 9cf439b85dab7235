//! Small files wait here, to be written many at a time.
//!
//! A folder takes one new file at a time, so threads that each make small pages in it mostly wait for each
//! other. In batches, one thread writes while the others go on rendering.

use std::sync::Mutex;

use crate::support::error::Result;
use crate::support::threads::locked;

pub const SMALL_BYTES: usize = 16 * 1024;
const BATCH: usize = 64;
/// Another thread only joins in when those that write are this many files behind for each of them.
const LAG: usize = 256;

#[derive(Default)]
pub struct Backlog(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    files: Vec<(String, Vec<u8>)>,
    writers: usize,
}

impl Backlog {
    /// May `write` this file and others, and then returns the first failure among them.
    pub fn add(&self, path: &str, content: Vec<u8>, write: impl Fn(&str, &[u8]) -> Result<()>) -> Result<()> {
        let mut waiting = locked(&self.0);
        waiting.files.push((path.into(), content));
        let is_due = waiting.files.len() >= BATCH + LAG * waiting.writers;
        drop(waiting);
        if is_due { self.flush(write) } else { Ok(()) }
    }

    pub fn flush(&self, write: impl Fn(&str, &[u8]) -> Result<()>) -> Result<()> {
        let mut waiting = locked(&self.0);
        let files = std::mem::take(&mut waiting.files);
        waiting.writers += 1;
        drop(waiting);
        let written = files.iter().try_for_each(|(path, content)| write(path, content));
        locked(&self.0).writers -= 1;
        written
    }
}
