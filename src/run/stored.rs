//! The folder of reports. The whole build is stored once, at zero, as a base; a test's report has what it adds.
//!
//! A base is named after its content, so a report that was made before the code changed no longer finds its own.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use xxhash_rust::xxh3::xxh3_64;

use super::records::{Files, Records};
use crate::formats::StoredDoubt;
use crate::formats::native::schema::{Document, FileEntry, SymbolEntry};
use crate::model::{Sum, Totals};
use crate::support::error::{Error, Result};
use crate::support::files::replace_file;
use crate::support::text::some_of;

const ENDING: &str = ".json.gz";
const LONGEST_NAME: usize = 100;
/// A report names its base within this many bytes.
const HEAD_BYTES: u64 = 1024;

pub struct Folder {
    path: PathBuf,
    /// How the names of this build folder's bases start, and the name of the present one.
    bases: String,
    base: String,
    /// How the names of its CTest reports start, if that is what is run.
    ctest: Option<String>,
}

impl Folder {
    pub fn open(path: &Path, build: &Path, is_ctest: bool, base: &Records, doubts: Vec<StoredDoubt>) -> Result<Self> {
        let build = dunce::canonicalize(build).map_err(|error| Error::io("read", build, error))?;
        let build = xxh3_64(build.as_os_str().as_encoded_bytes()) as u32;
        let json = to_json(&base.files(), &[], None, doubts);
        let bases = format!("base-{build:08x}-");
        let base = format!("{bases}{:016x}{ENDING}", xxh3_64(&json));
        let folder = Self { path: path.into(), bases, base, ctest: is_ctest.then(|| format!("ctest-{build:08x}-")) };
        write(&path.join(&folder.base), &json)?;
        folder.remove(|name| name.starts_with(&folder.bases) && name != folder.base)?;
        Ok(folder)
    }

    /// Writes the test's report, or removes it if there is nothing to write.
    pub fn replace(&self, test: &str, files: Option<Files>, doubts: Vec<StoredDoubt>) -> Result<Option<PathBuf>> {
        let name = format!("{}{}{ENDING}", self.ctest.as_deref().unwrap_or_default(), file_stem(test));
        let Some(mut files) = files else { return self.remove(|other| other == name).map(|()| None) };
        for data in files.values_mut() {
            let mut credited = Sum::default();
            credited.add(data, Some(0));
            *data = credited.finish();
        }
        let path = self.path.join(name);
        write(&path, &to_json(&files, &[test.into()], Some(&self.base), doubts)).map(|()| Some(path))
    }

    /// Removes the reports of CTest tests that are gone.
    pub fn keep_only<'p>(&self, reports: impl Iterator<Item = &'p Path>) -> Result<()> {
        let kept: foldhash::HashSet<&Path> = reports.collect();
        self.remove(|name| {
            self.ctest.as_ref().is_some_and(|start| name.starts_with(start)) && !kept.contains(&*self.path.join(name))
        })
    }

    /// A note on the reports that were made from this build folder before its code changed.
    pub fn outdated(&self) -> Option<String> {
        let is_outdated = |name: &String| {
            let mut head = String::new();
            let _ = fs::File::open(self.path.join(name))
                .map(|file| GzDecoder::new(file).take(HEAD_BYTES).read_to_string(&mut head));
            head.contains(&self.bases) && !head.contains(&self.base)
        };
        let outdated: Vec<String> = self.names().into_iter().filter(is_outdated).collect();
        (!outdated.is_empty()).then(|| {
            format!("the code has changed since {}, which will not count; run those tests again", some_of(&outdated))
        })
    }

    fn names(&self) -> Vec<String> {
        let entries = self.path.read_dir().into_iter().flatten().flatten();
        let mut names: Vec<String> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| name.ends_with(ENDING))
            .collect();
        names.sort();
        names
    }

    fn remove(&self, unwanted: impl Fn(&str) -> bool) -> Result<()> {
        self.names().iter().filter(|name| unwanted(name)).map(|name| self.path.join(name)).try_for_each(|path| {
            match fs::remove_file(&path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::io("delete", &path, error)),
                _ => Ok(()),
            }
        })
    }
}

/// The name itself where every file system keeps it apart from others, and otherwise with a hash of it.
fn file_stem(test: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || "_-".contains(c) { c.to_ascii_lowercase() } else { '_' };
    let stem: String = test.chars().take(LONGEST_NAME).map(plain).collect();
    let is_reserved = stem.is_empty() || stem.starts_with("base-") || stem.starts_with("ctest-");
    if stem == test && !is_reserved { stem } else { format!("{stem}.{:016x}", xxh3_64(test.as_bytes())) }
}

fn to_json(files: &Files, tests: &[String], base: Option<&str>, doubts: Vec<StoredDoubt>) -> Vec<u8> {
    let entries = files.iter().map(|(path, data)| FileEntry {
        other_symbols: data.symbols.iter().map(|symbol| SymbolEntry::new(symbol, None)).collect(),
        ..FileEntry::new(path.as_str(), Totals::default(), data)
    });
    let document = Document {
        base: base.map(Into::into),
        doubts,
        ..Document::new(Totals::default(), tests, entries.collect::<Vec<_>>())
    };
    // Plain records with text keys always serialise.
    serde_json::to_vec(&document).unwrap_or_default()
}

fn write(path: &Path, json: &[u8]) -> Result<()> {
    let pack = |file: &mut fs::File| {
        let mut packer = GzEncoder::new(file, Compression::default());
        packer.write_all(json).and_then(|()| packer.try_finish())
    };
    replace_file(path, pack).map_err(|error| Error::io("write", path, error))
}
