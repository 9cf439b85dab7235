//! Finds the changed sources that are no longer what was measured. Their line numbers would borrow other lines' hits.

use std::cell::LazyCell;
use std::time::SystemTime;

use crate::change::Patch;
use crate::index::{File, Project};
use crate::load::Log;
use crate::model::{Code, Diagnostic};
use crate::settings::config::Settings;
use crate::source::{Located, Source};
use crate::vcs::Repository;

pub fn mark(patch: &mut Patch, project: &Project, settings: &Settings, log: &mut Log) {
    let built = log.time_of_build();
    let uncommitted = LazyCell::new(|| uncommitted(settings).unwrap_or_default());
    for (&at, patched) in &mut patch.files {
        let file = &project.files[at];
        // A checkout renews a file's time too, as in a CI job that gets the build from another.
        let is_edited = built.is_some_and(|built| is_newer(file, built))
            && file.in_project.as_ref().is_some_and(|path| uncommitted.contains(path));
        if is_edited {
            let message = "this source was edited after the build; build it, and run the tests again";
            log.warnings.push(Diagnostic::new(Code::StaleSource, &file.name, None, message.into()));
        }
        patched.is_outdated = is_edited || matches!(file.source, Source::Disk(Located { changed_line: Some(_), .. }));
    }
}

fn is_newer(file: &File, time: SystemTime) -> bool {
    let Source::Disk(located) = &file.source else { return false };
    located.file.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|saved| saved > time)
}

fn uncommitted(settings: &Settings) -> Option<foldhash::HashSet<String>> {
    let repository = Repository::at(settings.roots.work_tree.as_deref()).ok()?;
    Some(repository.modified().ok()?.into_iter().chain(repository.untracked().ok()?).collect())
}
