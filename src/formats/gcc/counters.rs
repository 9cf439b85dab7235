//! A counter file, and the sums of several for one function.

use foldhash::HashMap;

use super::notes::Function;
use super::words::{FUNCTION, Header, Words, damaged};
use crate::formats::Unreadable;

const ARC_COUNTERS: u32 = 0x01a1_0000;
const CONDITION_COUNTERS: u32 = 0x01b1_0000;
const COUNTER_BYTES: usize = 8;

pub struct Counters<'b>(HashMap<u32, OfFunction<'b>>);

#[derive(Default)]
struct OfFunction<'b> {
    checksums: [u32; 2],
    arcs: List<'b>,
    conditions: List<'b>,
}

#[derive(Default)]
struct List<'b> {
    length: usize,
    /// Empty if they are all zero.
    values: Words<'b>,
}

impl<'b> Counters<'b> {
    pub fn parse(bytes: &'b [u8]) -> Result<Self, Unreadable> {
        Self::parse_records(Header::of_counters(bytes)?.records).ok_or_else(|| damaged("it has no proper end"))
    }

    fn parse_records(mut records: Words<'b>) -> Option<Self> {
        let mut functions: Vec<(u32, OfFunction<'b>)> = Vec::new();
        // The last word is a zero, which tells a whole file from one cut between two records.
        while records.len() > 4 {
            let mut record = records.record()?;
            let list = List { length: record.length / COUNTER_BYTES, values: record.body };
            match record.tag {
                // An empty one stands for a function that the linker took from another object.
                FUNCTION if record.body.is_empty() => {}
                FUNCTION => {
                    let (ident, checksums) = (record.body.word()?, [record.body.word()?, record.body.word()?]);
                    functions.push((ident, OfFunction { checksums, ..OfFunction::default() }));
                }
                ARC_COUNTERS => functions.last_mut()?.1.arcs = list,
                CONDITION_COUNTERS => functions.last_mut()?.1.conditions = list,
                0 => return None,
                _ => {}
            }
        }
        (records.word()? == 0).then(|| Self(functions.into_iter().collect()))
    }

    /// Fails unless each function here is one of the notes', with the same shape.
    pub(super) fn check(&self, functions: &[Function<'_>]) -> Result<(), Unreadable> {
        let fits = |function: &&Function<'_>| {
            self.0.get(&function.ident).is_some_and(|own| {
                own.checksums == function.checksums
                    && own.arcs.length == function.counted_arcs
                    && own.conditions.length == 2 * function.decisions
            })
        };
        if functions.iter().filter(fits).count() < self.0.len() {
            return Err(Unreadable::new(
                None,
                "its functions are not those of its notes, so one of the two is damaged",
            ));
        }
        Ok(())
    }
}

/// One function's counters, over all the files that have it.
#[derive(Default)]
pub struct Tally {
    /// Signed, as in gcov: counters that threads raced for can leave other arcs below zero.
    pub arcs: Vec<i64>,
    /// For each decision, the conditions shown true and then those shown false, a bit each.
    pub conditions: Vec<u64>,
}

impl Tally {
    pub fn gather(&mut self, function: &Function<'_>, files: &[&Counters<'_>]) {
        self.arcs.clear();
        self.arcs.resize(function.counted_arcs, 0);
        self.conditions.clear();
        self.conditions.resize(2 * function.decisions, 0);
        let values = |mut words| std::iter::from_fn(move || Words::counter(&mut words));
        for own in files.iter().filter_map(|file| file.0.get(&function.ident)) {
            let arcs = self.arcs.iter_mut().zip(values(own.arcs.values));
            arcs.for_each(|(sum, value)| *sum = sum.saturating_add(value as i64));
            self.conditions.iter_mut().zip(values(own.conditions.values)).for_each(|(bits, value)| *bits |= value);
        }
    }
}
