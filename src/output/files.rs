//! Small file operations that the folder and its manifest share.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

pub fn already_holds(path: &Path, content: &[u8]) -> bool {
    let same_size =
        path.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == content.len() as u64);
    same_size && fs::read(path).is_ok_and(|existing| existing == content)
}

pub fn remove_if_there(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// The permissions of a regular file. Its replacement gets them, so that a site that was made private stays so.
pub fn permissions_of(path: &Path) -> Option<fs::Permissions> {
    Some(path.symlink_metadata().ok().filter(fs::Metadata::is_file)?.permissions())
}

/// Fails if the file exists.
pub fn write_new(path: &Path, content: &[u8], permissions: Option<fs::Permissions>) -> io::Result<()> {
    let mut file = fs::File::create_new(path)?;
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    file.write_all(content)
}
