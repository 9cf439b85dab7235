//! Numbers the tests as reports name them.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::model::{FileCoverage, ReportTests, TestId, TestSet, Tests, common_folder};

#[derive(Default)]
pub struct TestNames {
    /// By name; for a test that is named after its report, by the report's path in the project.
    ids: HashMap<(String, bool), TestId>,
    /// The common folder of the reports that tests are named after.
    folder: Option<String>,
}

impl TestNames {
    pub fn id(&mut self, name: &str, reports_folder: Option<&str>) -> TestId {
        if let Some(own) = reports_folder {
            self.folder = Some(common_folder(self.folder.as_deref().into_iter().chain([own])).into());
        }
        let next = self.ids.len() as TestId;
        *self.ids.entry(([reports_folder.unwrap_or_default(), name].concat(), reports_folder.is_some())).or_insert(next)
    }

    /// Renumbers the tests by name, since the order in which threads met them must not show in the output.
    pub fn finish<'d>(self, files: impl ParallelIterator<Item = &'d mut FileCoverage>) -> Tests {
        let folder = self.folder.unwrap_or_default();
        let mut by_name: BTreeMap<&str, (Vec<TestId>, bool)> = BTreeMap::new();
        for ((name, is_of_report), id) in &self.ids {
            let test = by_name.entry(name.strip_prefix(&folder).filter(|_| *is_of_report).unwrap_or(name)).or_default();
            test.0.push(*id);
            test.1 |= is_of_report;
        }
        let mut renumbered = vec![0; self.ids.len()];
        by_name
            .values()
            .zip(0..)
            .for_each(|((ids, _), new)| ids.iter().for_each(|&old| renumbered[old as usize] = new));
        if !renumbered.iter().copied().eq(0..renumbered.len() as TestId) {
            files.for_each(|data| {
                let (mut last_old, mut last_new) = (TestSet::default(), TestSet::default());
                for set in data.test_sets_mut().filter(|set| !set.is_empty()) {
                    if *set != last_old {
                        last_new = set.iter().map(|old| renumbered[old as usize]).collect();
                        last_old.clone_from(set);
                    }
                    set.clone_from(&last_new);
                }
            });
        }
        let of_reports: Vec<TestId> = by_name.values().zip(0..).filter(|(test, _)| test.1).map(|(_, id)| id).collect();
        let names = by_name.into_keys().map(Into::into).collect();
        let of_reports = (!of_reports.is_empty()).then_some(ReportTests { folder, tests: of_reports });
        Tests { names, of_reports, results: Vec::new() }
    }
}
