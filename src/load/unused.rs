//! Counts what compilers leave out: unused functions as missed, and arms that none took as not built.

use foldhash::HashSet;
use rayon::prelude::*;

use super::unrecorded::Unrecorded;
use super::{Age, Log};
use crate::index::{File, Uncounted};
use crate::model::{Code, Diagnostic, FaultScope, UnusedFunction};
use crate::source::Source;
use crate::source::left_out::{LeftOut, Reason, What};
use crate::source::omitted::{BuildFacts, Omitted};
use crate::support::files::FileDate;
use crate::trust::edits::Edits;

/// What it takes to tell whether a header without records is as it was when the others were measured.
pub struct Headers<'a> {
    pub age: Age,
    /// The commit that the reports name.
    pub commit: Option<String>,
    pub edits: &'a Edits,
    /// The paths in a diff, with their endings.
    pub changed: &'a HashSet<&'a str>,
}

impl Headers<'_> {
    fn is_edited(&self, header: &File) -> bool {
        let (Source::Disk(located), Some(measured)) = (&header.source, header.measured) else { return false };
        if let Some(commit) = &self.commit {
            let is_newer = FileDate::of(&located.file).is_some_and(|saved| saved.time > measured.time);
            return is_newer && self.edits.differs_from(&located.file, commit);
        }
        FileDate::of(&located.file)
            .is_some_and(|saved| self.edits.has_changed(&located.file, saved.time, measured, |_| true))
    }

    /// Warns of an edited header. If the diff changes it, the whole run is in doubt, since its includers depend on it.
    fn doubt(&self, header: &File) -> Diagnostic {
        let message = "this header was edited after the build; build it, and run the tests again";
        let scope = if self.changed.contains(&*header.name) { FaultScope::Run } else { FaultScope::file(&header.path) };
        Diagnostic::new(Code::StaleSource, &header.name, None, message.into()).within(scope)
    }
}

/// Also adds to `files` the headers that were included and have no record, and the sources that are not built.
pub fn add(
    files: &mut Vec<File>,
    uncounted: &mut Uncounted,
    mut unrecorded: Unrecorded<'_>,
    headers: &Headers<'_>,
    log: &mut Log,
) {
    if headers.age == Age::Earlier {
        // A baseline must not get the unused functions that a header has gained since.
        return count(files, &uncounted.files, &mut unrecorded, |header| headers.is_edited(header));
    }
    let recorded = files.len();
    count(files, &uncounted.files, &mut unrecorded, |_| false);
    let edited =
        files[recorded..].iter().filter(|header| unrecorded.is_surely_included(header) && headers.is_edited(header));
    log.warnings.extend(edited.map(|header| headers.doubt(header)));
    let (sources, unbuilt) = unrecorded.not_built(|name| headers.changed.contains(name));
    files.extend(sources);
    uncounted.unbuilt = unbuilt;
}

/// `other` is the measured code that does not count, and `is_stale` picks the headers whose text is of no use.
fn count(files: &mut Vec<File>, other: &[File], unrecorded: &mut Unrecorded<'_>, is_stale: impl Fn(&File) -> bool) {
    let has_lines = files.iter().any(|file| !file.data.lines.is_empty());
    let has_symbols = files.iter().any(|file| !file.data.symbols.is_empty());
    let stored: Vec<_> = files.iter_mut().map(|file| std::mem::take(&mut file.data.unused)).collect();

    let mut facts = BuildFacts::default();
    let mut found: Vec<Option<Omitted>> = files.par_iter().map(|file| examine(file, &facts)).collect();
    found.iter_mut().flatten().for_each(|omitted| facts.merge(std::mem::take(&mut omitted.facts)));
    let again =
        found.par_iter_mut().zip(&*files).filter(|(found, _)| found.as_ref().is_some_and(|one| one.needs_facts));
    again.for_each(|(found, file)| *found = examine(file, &facts));

    let mut headers = included(files.iter().zip(&found), unrecorded, &facts);
    // Also follow the includes of uncounted code, since a header-only library may be included by its tests alone.
    if unrecorded.has_headers() {
        let of_other: Vec<Option<Omitted>> = other.par_iter().map(|file| examine(file, &facts)).collect();
        headers.extend(included(other.iter().zip(&of_other), unrecorded, &facts));
    }
    for (mut header, mut omitted) in headers {
        header.measured = unrecorded.oldest_includer(&header);
        if let (true, Source::Disk(located)) = (is_stale(&header), &mut header.source) {
            (located.is_stale, omitted) = (true, None);
        }
        files.push(header);
        found.push(omitted);
    }
    let stored: Vec<_> = stored.into_iter().chain(std::iter::repeat_with(Vec::new)).take(files.len()).collect();
    files.par_iter_mut().zip(found).zip(stored).for_each(|((file, found), stored)| {
        let is_empty = file.data.is_empty();
        let metrics = if is_empty {
            (has_lines, has_symbols)
        } else {
            (!file.data.lines.is_empty(), !file.data.symbols.is_empty())
        };
        apply(file, found, stored);
        if !file.data.unused.is_empty() {
            file.data.count_unused(metrics);
        }
    });
}

/// `None` for another language, and for a source that is missing or is not what was measured.
fn examine(file: &File, facts: &BuildFacts) -> Option<Omitted> {
    let parsed = file.parsed_as_measured()?;
    let skipped: Vec<_> = file.data.skipped.iter().map(|range| range.first..=range.last).collect();
    Some(Omitted::of(parsed.structure()?, &file.data, &skipped, facts))
}

/// The headers without records that count, which the `includers` lead to, also through others.
fn included<'f>(
    includers: impl Iterator<Item = (&'f File, &'f Option<Omitted>)>,
    unrecorded: &mut Unrecorded<'_>,
    facts: &BuildFacts,
) -> Vec<(File, Option<Omitted>)> {
    let mut follow = |file: &File, omitted: &Option<Omitted>| -> Vec<(File, bool)> {
        // Follow a stale source's includes too. Edits seldom change them, and a baseline needs their unused functions.
        let of_stale = || {
            let parsed = file.source.is_stale().then(|| file.parsed())??;
            Some(Omitted::of(parsed.structure()?, &Default::default(), &[], facts))
        };
        let of_stale = if omitted.is_none() { of_stale() } else { None };
        let includes = omitted.iter().chain(&of_stale).flat_map(|omitted| &omitted.includes);
        includes.filter_map(|included| unrecorded.take_included(file, included)).collect()
    };
    let mut next: Vec<(File, bool)> = includers.flat_map(|(file, omitted)| follow(file, omitted)).collect();
    let mut headers = Vec::new();
    while !next.is_empty() {
        let examined: Vec<Option<Omitted>> = next.par_iter().map(|(header, _)| examine(header, facts)).collect();
        for ((header, counts), omitted) in std::mem::take(&mut next).into_iter().zip(examined) {
            next.extend(follow(&header, &omitted));
            headers.extend(counts.then_some((header, omitted)));
        }
    }
    headers
}

/// Sets the file's unused functions and unbuilt lines. Without the source, it keeps the unused functions that an export
/// has `stored`, unless another report has since measured them.
fn apply(file: &mut File, found: Option<Omitted>, mut stored: Vec<UnusedFunction>) {
    let Some(Omitted { unused, not_built, undecided, .. }) = found else {
        stored.retain(|function| file.data.lines_in(&(function.start..=function.end)).is_empty());
        file.data.unused = stored;
        return;
    };
    file.data.unused = unused;
    for (lines, reason) in [(not_built, Reason::NotBuilt), (undecided, Reason::Unrecorded)] {
        file.left_out.extend(lines.into_iter().map(|line| LeftOut { line, what: What::Line, reason }));
    }
    file.left_out.sort();
}
