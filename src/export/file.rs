//! Writes an export to a file, which may be one of the inputs.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::analysis::Analysis;
use crate::change::{Basis, Comparison};
use crate::index::{self, Project};
use crate::model::Metric;
use crate::settings::options::Options;
use crate::source::{self, Source};
use crate::support::files::{replace_file, replace_file_if};
use crate::trust;

/// Replaces the file atomically. A source is never replaced, and an input only by an export that has all its data.
pub fn write<T>(path: &Path, analysis: &Analysis, write: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
    let options = &analysis.settings.options;
    let real = |path: &Path| dunce::canonicalize(path).ok();
    let Some(target) = real(path).filter(|target| target.metadata().is_ok_and(|held| held.is_file() && held.len() > 0))
    else {
        return replace_file(path, write);
    };
    if is_source(&target, &analysis.project) {
        return Err(io::Error::other("it is a source file; write to another file"));
    }
    let refusal = |reason: &str| {
        io::Error::other(format!("it is an input, and {reason}; write to another file, or delete it first"))
    };
    if options
        .diff
        .iter()
        .chain(&options.history)
        .chain(&analysis.settings.file)
        .any(|other| real(other).as_ref() == Some(&target))
    {
        return Err(refusal("no report"));
    }
    // A link in an input folder may lead anywhere.
    let leads_there = |input: &PathBuf| {
        let mut links = WalkDir::new(input).into_iter().flatten().filter(walkdir::DirEntry::path_is_symlink);
        let holds = |path: &Path| real(path).is_some_and(|real| target.starts_with(real));
        holds(input) || links.any(|link| holds(link.path()))
    };
    if !options.inputs.iter().chain(&options.baseline).any(leads_there) {
        return replace_file(path, write);
    }
    let read = |report: &Path| {
        let mut plain = Options::new([report]);
        (plain.keep_system_headers, plain.source_roots) = (true, options.source_roots.clone());
        (plain.ignores_project_settings, plain.as_recorded) = (true, true);
        Analysis::new(&plain)
    };
    let held = match read(&target) {
        Ok(held) if !held.log.faults().any(trust::is_unread_data) => held,
        Err(_) if !crate::load::may_be_report(&target) => return replace_file(path, write),
        _ => return Err(refusal("not all of it could be read")),
    };
    replace_file_if(path, write, |draft| match read(draft) {
        Ok(new) if holds_all_of(&new.project, &held.project) => Ok(()),
        _ => Err(refusal("the export would hold less than it does")),
    })
}

fn is_source(target: &Path, project: &Project) -> bool {
    let is_measured = |file: &index::File| matches!(&file.source, Source::Disk(located) if located.file == target);
    let is_named_so = source::is_named_as_code(&target.file_name().unwrap_or_default().to_string_lossy());
    project.files.iter().any(is_measured) || is_named_so && !crate::load::may_be_report(target)
}

fn holds_all_of(new: &Project, old: &Project) -> bool {
    let comparison = Comparison::new(old, new, None, Basis::Number, None);
    let keeps_totals = comparison.changes().all(|(at, change)| {
        change.lost.functions.is_empty()
            && Metric::ALL.into_iter().all(|metric| {
                let (before, now) = (change.before.get(metric), new.files[at].totals.get(metric));
                now.hit >= before.hit && now.total >= before.total
            })
    });
    let keeps_tests = !old.has_tests() || new.tests.names.len() >= old.tests.names.len();
    let is_lost = !comparison.gone.is_empty() || comparison.lost_lines() + comparison.lost_branches() > 0;
    !is_lost && keeps_totals && keeps_tests
}
