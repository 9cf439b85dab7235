//! Takes over the reports that version 1 of the folder has of this build.
//!
//! Each was an export that named its base, and that counted for just as long as the base stayed the same.

use std::io::Read;
use std::path::PathBuf;

use flate2::read::GzDecoder;
use xxhash_rust::xxh3::xxh3_64;

use super::{Current, Folder, Stored};
use crate::formats::native::schema::{Document, FileEntry};
use crate::formats::{Origin, Sink};
use crate::load::stored::files::{self, ReportHead, TestOrigin};
use crate::load::{self, stored};
use crate::model::FileCoverage;
use crate::run::command;
use crate::support::error::Result;
use crate::support::files::FileDate;
use crate::trust::edits::Edits;

/// A report names its base within this many bytes.
const HEAD_BYTES: u64 = 1024;

type Export = Document<'static, Vec<FileEntry<'static>>>;

/// `names` are the files that are not of the present version.
pub fn convert(folder: &Folder, names: &[String], current: &Current<'_>) -> Result<Vec<Stored>> {
    let id = format!("{:08x}", xxh3_64(current.build.as_os_str().as_encoded_bytes()) as u32);
    let start_of_bases = format!("base-{id}-");
    let read = |name: &str| files::parse::<Export>(&load::whole_text(&folder.path.join(name)).ok()?).ok();
    let bases = names.iter().filter(|name| name.starts_with(&start_of_bases));
    let bases: Vec<(&String, bool)> =
        bases.filter_map(|name| Some((name, has_same_records(read(name)?, current)))).collect();
    let names_a_base = |name: &&String| {
        let (mut head, file) = (Vec::new(), std::fs::File::open(folder.path.join(name)));
        let _ = file.and_then(|file| GzDecoder::new(file).take(HEAD_BYTES).read_to_end(&mut head));
        String::from_utf8_lossy(&head).contains(&format!("\"base\":\"{start_of_bases}"))
    };
    // Version 1 has no source hashes, so only dates and git can show an edit that moved no line.
    let sources = current.state.places.values().take_while(|_| !bases.is_empty());
    let sources: Vec<(PathBuf, FileDate)> = sources
        .map(|path| current.state.top.join(path))
        .filter_map(|file| Some((file.clone(), FileDate::of(&file)?)))
        .collect();
    let (edits, has_git) = (Edits::default(), current.state.snapshot.commit.is_some());
    let is_edited_since = |measured: FileDate| {
        let mut newer = sources.iter().filter(|(_, saved)| saved.time > measured.time);
        newer.any(|(file, saved)| !has_git || edits.has_changed(file, saved.time, measured, |_| true))
    };
    let mut converted = Vec::new();
    for (file, export) in names.iter().filter(names_a_base).filter_map(|name| Some((name, read(name)?))) {
        let Some(name) = export.tests.first().cloned() else { continue };
        let runner = if file.starts_with(&format!("ctest-{id}-")) { "ctest" } else { command::NAME };
        let is_current = bases.iter().any(|(base, is_same)| *is_same && export.base.as_deref() == Some(base))
            && !FileDate::of(&folder.path.join(file)).is_none_or(is_edited_since);
        let recorder = current.files.recorder();
        // Version 1 has only numbered branches. Keep them apart from the base, or its named ones would stay at zero.
        let mut numbered = Vec::new();
        for (path, mut data) in export.files.into_iter().filter_map(stored::records) {
            let (branches, conditions) = (std::mem::take(&mut data.branches), std::mem::take(&mut data.conditions));
            if data.regions.is_empty() && !(branches.is_empty() && conditions.is_empty()) {
                numbered.push((path.clone(), FileCoverage { branches, conditions, ..FileCoverage::default() }));
            } else {
                (data.branches, data.conditions) = (branches, conditions);
            }
            recorder.measurement(&Origin::default(), path, &mut data, None);
        }
        let mut data =
            Some(recorder.finish()).filter(|data| is_current && data.rest.iter().all(|(_, rest)| rest.is_empty()));
        data.iter_mut().for_each(|data| data.rest.append(&mut numbered));
        let origin = TestOrigin { runner: runner.into(), test: name.clone(), case: None };
        let head =
            ReportHead { name, origin, measured: data.is_some(), stale: data.is_none(), ..ReportHead::default() };
        let file = folder.store_as(Some(file.clone()), head.clone(), data.unwrap_or_default(), export.doubts)?;
        converted.push(Stored { file, head });
    }
    bases.iter().try_for_each(|(base, _)| folder.remove(base)).map(|()| converted)
}

fn has_same_records(base: Export, current: &Current<'_>) -> bool {
    base.files.into_iter().map(stored::records).all(|file| {
        let now = file.as_ref().and_then(|(path, _)| Some(&current.files.files[current.files.place_of(path)?].1));
        file.zip(now).is_some_and(|((_, old), now)| {
            old.lines.iter().map(|line| line.number).eq(now.lines.iter().map(|line| line.number))
        })
    })
}
