//! Finds the changed sources that are no longer what was measured. Their line numbers would borrow other lines' hits.

use std::time::SystemTime;

use crate::change::Patch;
use crate::index::{File, Project};
use crate::load::Log;
use crate::model::{Code, Diagnostic};
use crate::settings::config::Settings;
use crate::source::{Located, Source};
use crate::vcs::Repository;

/// By their places in the project, sorted.
pub fn files(patch: &Patch, project: &Project, settings: &Settings, log: &mut Log) -> Vec<usize> {
    let changed = || patch.files.keys().map(|&at| (at, &project.files[at]));
    let built = log.time_of_build();
    let mut edited: Vec<_> = changed().filter(|(_, file)| built.is_some_and(|built| is_newer(file, built))).collect();
    if !edited.is_empty() {
        // A checkout renews a file's time too, as in a CI job that gets the build from another.
        let uncommitted = uncommitted(settings).unwrap_or_default();
        edited.retain(|(_, file)| file.in_project.as_ref().is_some_and(|path| uncommitted.contains(path)));
    }
    log.warnings.extend(edited.iter().map(|(_, file)| {
        let message = "this source was edited after the build; build it, and run the tests again";
        Diagnostic::new(Code::StaleSource, &file.name, None, message.into())
    }));
    let is_outdated = |(at, file): &(usize, &File)| {
        matches!(file.source, Source::Disk(Located { changed_line: Some(_), .. }))
            || edited.binary_search_by_key(at, |(at, _)| *at).is_ok()
    };
    changed().filter(is_outdated).map(|(at, _)| at).collect()
}

fn is_newer(file: &File, time: SystemTime) -> bool {
    let Source::Disk(located) = &file.source else { return false };
    located.file.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|saved| saved > time)
}

fn uncommitted(settings: &Settings) -> Option<foldhash::HashSet<String>> {
    let repository = Repository::at(settings.roots.work_tree.as_deref()).ok()?;
    Some(repository.modified().ok()?.into_iter().chain(repository.untracked().ok()?).collect())
}
