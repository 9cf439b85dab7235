//! The folder of reports, as one build's run changes it. It replaces and deletes only files whose content shows that
//! covsite wrote them.

mod refresh;
mod version_1;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use flate2::Compression;
use flate2::write::GzEncoder;
use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::command;
use super::records::{self, BaseFiles, TestData};
use crate::formats::StoredDoubt;
use crate::formats::native::schema::Document;
use crate::load::stored::Base;
use crate::load::stored::files::{self, Content, ENDING, ReportBody, ReportHead, State, TestOrigin};
use crate::model::Totals;
use crate::source::slashed;
use crate::support::error::{Error, Result};
use crate::support::files::DRAFT_PREFIX;
use crate::support::threads::locked;

const LONGEST_NAME: usize = 100;

/// A test's report, with the name of its file.
pub struct Stored {
    pub file: String,
    pub head: ReportHead,
}

/// The build that is being measured.
pub struct Current<'a> {
    pub build: &'a Path,
    pub files: &'a BaseFiles,
    pub doubts: Vec<StoredDoubt>,
    pub state: State,
}

pub struct Folder {
    path: PathBuf,
    /// Tells this build from others that have reports here.
    id: String,
    base: String,
    pub state: State,
    /// The reports of this build.
    pub reports: HashMap<TestOrigin, Stored>,
    /// The reports of other builds.
    pub others: Vec<Stored>,
    /// The new reports, to be added to [`State::reports`] at the end of the run.
    added: Mutex<BTreeMap<String, (TestOrigin, String)>>,
    /// Held while changing shared files, so that runs that use the same folder take turns.
    lock: Option<File>,
}

/// Creates a folder that git ignores. One that already has files gets no `.gitignore`, since they may be the user's.
pub fn make_ignored(path: &Path) -> Result<PathBuf> {
    let is_new = path.read_dir().map_or(true, |mut entries| entries.next().is_none());
    let ignore = || if is_new { fs::write(path.join(".gitignore"), "*\n") } else { Ok(()) };
    let made = fs::create_dir_all(path).and_then(|()| ignore()).and_then(|()| dunce::canonicalize(path));
    made.map_err(|error| Error::io("write to", path, error))
}

/// Locks the folder if possible. Some file systems have no locks, and Windows cannot open a folder.
fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

impl Folder {
    /// Stores the build's base, and carries the earlier reports over to it. Also returns notes.
    pub fn open(path: &Path, mut current: Current<'_>) -> Result<(Self, Vec<String>)> {
        let path = make_ignored(path)?;
        let lock = lock(&path);
        current.state.build = relative(current.build, &path);
        let id = format!("{:08x}", xxh3_64(current.state.build.as_bytes()) as u32);
        let entries = records::entries(&current.files.files);
        let document = Document { doubts: current.doubts.clone(), ..Document::new(Totals::default(), &[], entries) };
        let json = files::to_json(Content::Base, &document);
        let base = format!("base-{id}-{:016x}{ENDING}", xxh3_64(&json));

        let entries = path.read_dir().map_err(|error| Error::io("read", &path, error))?.flatten();
        let names =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| name.ends_with(ENDING));
        let mut names: Vec<String> = names.collect();
        names.sort();
        let found: Vec<_> = names.into_par_iter().map(|name| (files::read_head(&path.join(&name)), name)).collect();
        let (state, reports, others) = (current.state.clone(), HashMap::default(), Vec::new());
        let mut folder = Self { path, id, base, state, reports, others, added: Mutex::default(), lock };
        if Base::read(&folder.path.join(&folder.base)).is_err() {
            folder.replace(&folder.base, &json)?;
            folder.write_state()?;
        }
        let notes = refresh::refresh(&mut folder, found, &current)?;
        Ok((folder, notes))
    }

    /// Records which tests are about to run, and lets other runs go on.
    pub fn begin(&mut self, tests: impl Iterator<Item = (TestOrigin, String)>) -> Result<()> {
        self.state.pending.extend(tests);
        self.state.reports = self.reports.values().filter_map(|report| expected(&report.file, &report.head)).collect();
        self.write_state().map(|()| self.lock = None)
    }

    /// Applies `change` to the stored state. That is read again first, since another run may have changed it.
    pub fn end(mut self, change: impl FnOnce(&mut State)) -> Result<()> {
        self.lock = lock(&self.path);
        self.state = Base::read_state(&self.path.join(&self.base)).unwrap_or(self.state);
        self.state.reports.append(&mut locked(&self.added));
        change(&mut self.state);
        self.write_state()
    }

    fn write_state(&self) -> Result<()> {
        self.replace(&files::state_name(&self.base), &files::to_json(Content::State, &self.state))
    }

    /// Writes a test's report, in place of its earlier one. Returns the file's name.
    pub fn store(&self, head: ReportHead, data: TestData, doubts: Vec<StoredDoubt>) -> Result<String> {
        let earlier = self.reports.get(&head.origin).map(|stored| stored.file.clone());
        self.store_as(earlier, head, data, doubts)
    }

    fn store_as(
        &self,
        file: Option<String>,
        head: ReportHead,
        data: TestData,
        doubts: Vec<StoredDoubt>,
    ) -> Result<String> {
        let head = ReportHead { base: self.base.clone(), has_doubts: !doubts.is_empty(), ..head };
        let stem = match head.origin.runner.as_str() {
            command::NAME => file_stem(&head.name),
            runner => format!("{runner}-{}-{}", self.id, file_stem(&head.name)),
        };
        let body = ReportBody { hits: data.hits, files: records::entries(&data.rest), doubts };
        let json = files::to_json(Content::Report(head.clone().into()), &body);
        if let Some(file) = file {
            return self.replace(&file, &json).map(|()| file);
        }
        let (mut draft, mut name) = (self.draft(&json)?, format!("{stem}{ENDING}"));
        for number in 2.. {
            match draft.persist_noclobber(self.path.join(&name)) {
                Ok(_) => break,
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.file,
                Err(fault) => return Err(Error::io("write", &self.path.join(name), fault.error)),
            }
            name = format!("{stem}.{number}{ENDING}");
        }
        locked(&self.added).extend(expected(&name, &head));
        Ok(name)
    }

    /// Gives a report a new head, and keeps its coverage.
    pub fn amend(&self, stored: &Stored, head: ReportHead) -> Result<()> {
        let file = self.path.join(&stored.file);
        let (_, body) = files::read(&file).map_err(|fault| Error::input(format!("{}: {fault}", file.display())))?;
        self.replace(&stored.file, &[&files::head_json(Content::Report(head.into())), body.as_bytes()].concat())
    }

    pub fn path_of(&self, file: &str) -> PathBuf {
        self.path.join(file)
    }

    pub fn remove(&self, file: &str) -> Result<()> {
        match fs::remove_file(self.path.join(file)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Error::io("delete", &self.path.join(file), error))
            }
            _ => Ok(()),
        }
    }

    /// Writes a temporary gzip file. Syncing would take longer than most tests, and gzip detects a truncated file.
    fn draft(&self, json: &[u8]) -> Result<tempfile::NamedTempFile> {
        let write = || {
            let mut packer = GzEncoder::new(Vec::new(), Compression::new(2));
            packer.write_all(json)?;
            // Create it with the usual permissions, since a temporary file would be private to its owner.
            let mut draft =
                tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(&self.path, |path| File::create_new(path))?;
            draft.write_all(&packer.finish()?).map(|()| draft)
        };
        write().map_err(|error| Error::io("write to", &self.path, error))
    }

    fn replace(&self, file: &str, json: &[u8]) -> Result<()> {
        let path = self.path.join(file);
        self.draft(json)?.persist(&path).map(drop).map_err(|fault| Error::io("write", &path, fault.error))
    }
}

/// The report's entry for [`State::reports`]. A plain command gets none, since deleting its report is how to drop it.
fn expected(file: &str, head: &ReportHead) -> Option<(String, (TestOrigin, String))> {
    (head.origin.runner != command::NAME).then(|| (file.into(), (head.origin.clone(), head.name.clone())))
}

/// The path from `from` to `path`, which stays right when a project moves. Both must have their links resolved.
pub fn relative(path: &Path, from: &Path) -> String {
    let shared = path.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).filter(|_| shared > 0).map(|_| std::path::Component::ParentDir);
    slashed(&up.chain(path.components().skip(shared)).collect::<PathBuf>())
}

impl Stored {
    /// False for a copy that the user made.
    fn has_own_file_name(&self) -> bool {
        let stem = self.file.trim_end_matches(ENDING);
        let without_number = stem.rsplit_once('.').filter(|(_, end)| end.len() < 8 && end.parse::<u32>().is_ok());
        let (stem, own) = (without_number.map_or(stem, |(stem, _)| stem), file_stem(&self.head.name));
        let runner = &self.head.origin.runner;
        stem == own || runner != command::NAME && stem.starts_with(runner) && stem.ends_with(&own)
    }
}

/// A file name for a test: its own name if that is safe on every file system, or else a simplified one with a hash.
fn file_stem(test: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || "_-".contains(c) { c.to_ascii_lowercase() } else { '_' };
    let stem: String = test.chars().take(LONGEST_NAME).map(plain).collect();
    let is_reserved = stem.is_empty() || stem.starts_with("base-");
    if stem == test && !is_reserved { stem } else { format!("{stem}.{:016x}", xxh3_64(test.as_bytes())) }
}
