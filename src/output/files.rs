//! Small file operations that the folder and its manifest share.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

pub fn already_holds(path: &Path, content: &[u8]) -> bool {
    let same_size =
        path.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == content.len() as u64);
    same_size && fs::read(path).is_ok_and(|existing| existing == content)
}

pub fn remove_if_there(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
