//! Ties faults to the source files that they are about, once it is known which file each recorded path means.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::entry::Entry;
use super::log::Log;
use crate::identity::Speller;
use crate::model::{Code, FaultScope, SourcePath};
use crate::source::Source;

/// Gives each fault the paths of the `entries` that it touches, and marks their sources if it says that they are stale.
/// `spelled` has every path of the reports, also those that a filter has left out since.
pub fn attach(log: &mut Log, entries: &mut [Entry], spelled: &HashSet<SourcePath>, speller: &Speller<'_>) {
    let mut by_spelling: HashMap<SourcePath, Vec<usize>> = HashMap::default();
    for (at, entry) in entries.iter().enumerate() {
        entry.spelled.iter().for_each(|path| by_spelling.entry(path.clone()).or_default().push(at));
    }
    for fault in log.warnings.iter_mut().chain(&mut log.errors) {
        let FaultScope::Files(recorded) = &fault.scope else { continue };
        let spell =
            |path: &SourcePath| if spelled.contains(path) { path.clone() } else { speller.spelling_of(path).path };
        let paths: Vec<SourcePath> = recorded.iter().map(spell).collect();
        let mut touched = BTreeSet::new();
        for &at in paths.iter().filter_map(|path| by_spelling.get(path)).flatten() {
            touched.insert(entries[at].id.path.clone());
            if let Source::Disk(located) = &mut entries[at].source {
                located.is_stale |= fault.kind == Code::StaleSource;
            }
        }
        // A file that lost all its records has no figures of its own that could carry the doubt.
        let is_lost = paths.iter().any(|path| !spelled.contains(path) && !path.is_system_header());
        fault.scope = if is_lost { FaultScope::Run } else { FaultScope::Files(touched) };
    }
}
