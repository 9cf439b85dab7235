//! Finds the project's sources that no report measures: headers without code, other platforms' files, and tests that
//! were built without coverage. They declare functions and refer to them all the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use walkdir::WalkDir;

use crate::source::{Located, slashed};

/// Limits on the walk, so that a small report of a huge tree stays quick. Each is a base number of entries or sources,
/// and an allowance for each measured file.
const MOST_ENTRIES: (usize, usize) = (10_000, 20);
const MOST_SOURCES: (usize, usize) = (1_000, 2);

const HEADERS: &[&str] =
    &["h", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tpp", "tcc", "inc", "def", "cuh", "in", "ixx", "cppm"];
const SOURCES: &[&str] = &["c", "cc", "cpp", "cxx", "c++", "m", "mm", "cu", "hip", "y", "yy", "l", "ll", "s", "asm"];

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|known| known.eq_ignore_ascii_case(own)))
}

pub fn is_header(name: &str) -> bool {
    has_extension(name, HEADERS)
}

/// The unmeasured sources, each with its path in the project; `None` if there are too many to read.
pub fn unmeasured(measured: &[&Located]) -> Option<Vec<(PathBuf, String)>> {
    let limit = |(least, for_each): (usize, usize)| least + for_each * measured.len();
    let known: HashSet<&Path> = measured.iter().map(|located| located.file.as_path()).collect();
    let root_of = |located: &'_ Located| {
        let root = located.file.ancestors().nth(located.in_project.split('/').count());
        root.filter(|_| located.file.ends_with(&located.in_project)).map(Path::to_path_buf)
    };
    let roots: BTreeSet<PathBuf> = measured.iter().filter_map(|located| root_of(located)).collect();
    let (mut found, mut entries) = (Vec::new(), 0);
    for root in roots.iter().filter(|root| !root.ancestors().skip(1).any(|outer| roots.contains(outer))) {
        let is_entered = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_type().is_dir() || !is_hidden_or_made(entry.path())
        };
        for entry in WalkDir::new(root).into_iter().filter_entry(is_entered).flatten() {
            let name = entry.file_name().to_string_lossy();
            let is_source = entry.file_type().is_file() && (is_header(&name) || has_extension(&name, SOURCES));
            if is_source && !known.contains(entry.path()) {
                let place = slashed(entry.path().strip_prefix(root).ok()?);
                found.push((entry.path().into(), place));
            }
            entries += 1;
            if entries > limit(MOST_ENTRIES) || found.len() > limit(MOST_SOURCES) {
                return None;
            }
        }
    }
    Some(found)
}

/// Build folders and sites are large, and hold no source of the project.
fn is_hidden_or_made(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        || ["CMakeCache.txt", "meson-info", "covsite-manifest.txt"].iter().any(|mark| folder.join(mark).exists())
}
