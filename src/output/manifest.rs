//! The list of the files that covsite wrote into a site.
//!
//! It is text: a version line, then a path on each line. A build appends a path before it makes that file,
//! so the list is whole at any moment that the build may be killed.

use std::fs::{self, File, OpenOptions};
use std::io::ErrorKind;
use std::path::Path;

use crate::support::error::{Error, Result};

pub const NAME: &str = "covsite-manifest.txt";
pub const DRAFT_NAME: &str = "covsite-manifest.tmp";
const HEADER: &str = "covsite site manifest 1";

/// The listed paths; `None` if the folder has no manifest.
pub fn read(site: &Path) -> Result<Option<Vec<String>>> {
    let path = site.join(NAME);
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(|error| Error::io("read", &path, error))?,
    };
    let text = String::from_utf8_lossy(&bytes);
    // A last line with no end was being written when the disk filled.
    let mut lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(str::trim_end);
    if lines.next() != Some(HEADER) {
        let path = path.display();
        return Err(Error::output(format!(
            "{path}:1: this manifest is damaged or from a newer covsite; upgrade, or empty the folder"
        )));
    }
    Ok(Some(lines.filter(|line| is_site_file(line)).map(Into::into).collect()))
}

/// A manifest may have been edited, so it is only believed about names that covsite could have made.
fn is_site_file(path: &str) -> bool {
    let is_plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
    };
    path.split('/').all(is_plain) && [".html", ".js", ".css", ".svg", ".json"].iter().any(|end| path.ends_with(end))
}

/// Makes the manifest list just `paths`, in one step, and opens it for appending.
pub fn replace<'p>(site: &Path, paths: impl Iterator<Item = &'p str>) -> Result<File> {
    let mut paths: Vec<&str> = paths.collect();
    paths.sort_unstable();
    let text: String = std::iter::once(HEADER).chain(paths).flat_map(|line| [line, "\n"]).collect();
    let (path, draft) = (site.join(NAME), site.join(DRAFT_NAME));
    let write = || {
        super::files::remove_if_there(&draft)?;
        if !super::files::already_holds(&path, text.as_bytes()) {
            super::files::write_new(&draft, text.as_bytes(), super::files::permissions_of(&path))?;
            fs::rename(&draft, &path)?;
        }
        OpenOptions::new().append(true).open(&path)
    };
    write().map_err(|error| Error::io("write", &path, error))
}
