//! The distinct sets of tests on one file's page.

use foldhash::HashMap;

use crate::change::runs;
use crate::index::File;
use crate::model::TestSet;
use crate::site::url::Anchor;
use crate::site::view::listing;

/// Sets list their tests' names, smallest set first, up to this many bytes. Larger sets list only the tests' numbers.
const NAMED_BYTES: usize = 40_000;

#[derive(Default)]
pub struct TestSets<'a> {
    sets: Vec<&'a TestSet>,
    numbers: HashMap<&'a TestSet, u32>,
}

impl<'a> TestSets<'a> {
    pub fn of(file: &'a File) -> Self {
        let mut found = Self::default();
        let of_lines = file.data.lines.chunk_by(|a, b| a.tests == b.tests).map(|alike| &alike[0].tests);
        for set in of_lines.chain(file.functions.iter().map(|function| function.tests())).filter(|set| !set.is_empty())
        {
            found.numbers.entry(set).or_insert_with(|| {
                found.sets.push(set);
                found.sets.len() as u32 - 1
            });
        }
        found
    }

    pub fn anchor(&self, set: &TestSet) -> Option<Anchor> {
        (!self.sets.is_empty()).then(|| self.numbers.get(set).copied().map(Anchor::Tests))?
    }

    pub fn views<'n>(&self, names: &'n [String]) -> Vec<listing::TestSet<'n>> {
        let names_of = |set: &'a TestSet| set.iter().map(|test| names[test as usize].as_str());
        let mut sizes: Vec<usize> = self.sets.iter().map(|set| set.len()).collect();
        sizes.sort();
        let typical_bytes = self.sets.first().and_then(|set| names_of(set).next()).map_or(0, str::len) + 2;
        let mut spent = 0;
        let too_many = sizes.into_iter().find(|size| {
            spent += size * typical_bytes;
            spent > NAMED_BYTES && *size > 3
        });
        let view = |set: &&'a TestSet| {
            let is_named = too_many.is_none_or(|too_many| set.len() < too_many);
            listing::TestSet {
                numbers: numbers(set),
                names: names_of(set).take_while(|_| is_named).map(Into::into).collect(),
            }
        };
        self.sets.iter().map(view).collect()
    }
}

/// The numbers of its tests, from 1, as `3,5-9`.
pub fn numbers(set: &TestSet) -> String {
    let numbers: Vec<u32> = set.iter().map(|test| test + 1).collect();
    let ranges = runs(&numbers).map(|run| match (run.start(), run.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    });
    ranges.collect::<Vec<_>>().join(",")
}
