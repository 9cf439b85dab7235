//! The threads of one run.

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::error::{Error, Result};

/// The demanglers recurse deeply, most of all in a debug build.
const STACK_BYTES: usize = 32 << 20;
const MOST_THREADS: usize = 512;

/// By default, one for each core.
pub fn pool(threads: Option<usize>) -> Result<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0).min(MOST_THREADS)).stack_size(STACK_BYTES);
    builder.build().map_err(|error| Error::new(format!("cannot start threads: {error}; try fewer with -j")))
}
