//! Lets the disk fetch files that will be read soon, while the threads work on earlier ones.

use std::path::Path;

/// How many files ahead to ask for.
pub const DISTANCE: usize = 8;
/// The system reads ahead by itself in a file that is longer.
pub const MOST_BYTES: u64 = 4 << 20;

/// Asks for the first `bytes` of a regular file. Any fault is left for the real read to report.
#[cfg(target_os = "linux")]
pub fn request(path: &Path, bytes: u64) {
    use rustix::fs::{Advice, fadvise};

    if let Ok(file) = std::fs::File::open(path) {
        let _ = fadvise(file, 0, std::num::NonZero::new(bytes), Advice::WillNeed);
    }
}

#[cfg(not(target_os = "linux"))]
pub fn request(_: &Path, _: u64) {}
