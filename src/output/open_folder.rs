//! A folder of the site, held open so that the system need not walk its path for each of thousands of files.

use std::fs::File;
use std::io;
use std::path::Path;

#[cfg(unix)]
use rustix::fs::{Mode, OFlags};

#[cfg(unix)]
pub struct Folder(File);

#[cfg(unix)]
impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::open(path).map(Self)
    }

    /// As [`File::create_new`].
    pub fn create_new(&self, name: &str) -> io::Result<File> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&self.0, name, flags, Mode::from_raw_mode(0o666))?.into())
    }
}

#[cfg(not(unix))]
pub struct Folder(std::path::PathBuf);

#[cfg(not(unix))]
impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(path.into()))
    }

    pub fn create_new(&self, name: &str) -> io::Result<File> {
        File::create_new(self.0.join(name))
    }
}
