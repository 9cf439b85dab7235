//! The threads of one run, and their locks.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::error::{Error, ErrorKind, Result};

/// The demanglers recurse deeply, most of all in a debug build.
const STACK_BYTES: usize = 32 << 20;
const MOST_THREADS: usize = 512;

/// A thread pool, by default with one thread for each core.
pub fn pool(threads: Option<usize>) -> Result<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0).min(MOST_THREADS)).stack_size(STACK_BYTES);
    builder.build().map_err(|error| {
        Error::new(ErrorKind::Io, format!("cannot start threads: {error}; try fewer with -j")).caused_by(error)
    })
}

/// Locks the mutex and ignores poisoning, since the panic that caused it is already ending the run.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn unlocked<T>(mutex: Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner)
}
