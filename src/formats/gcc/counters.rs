//! A counter file, and the sums of several for one function.

use foldhash::HashMap;

use super::notes::Function;
use super::words::{FUNCTION, Header, Words, damaged};
use crate::formats::Unreadable;

const ARC_COUNTERS: u32 = 0x01a1_0000;
const CONDITION_COUNTERS: u32 = 0x01b1_0000;
const SUMMARY: u32 = 0xa100_0000;
const COUNTER_BYTES: usize = 8;

/// This many zeros suggest a crash, which zeroes whole disk blocks, rather than an overwritten file's leftovers.
const ZEROED_BYTES: usize = 64;

pub struct Counters<'b> {
    by_ident: HashMap<u32, OfFunction<'b>>,
    /// The number of function records, including empty ones for functions that the linker took from another object.
    functions: usize,
    /// Whether the records end in a way that may mean truncation, but may also be harmless.
    has_doubtful_end: bool,
}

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
        Self::parse_records(Header::of_counters(bytes)?.records).ok_or_else(|| damaged("a record is incomplete"))
    }

    /// As in gcov, the records end at a zero word or at the end of the file. libgcov does not shorten a file that it
    /// overwrites, so anything may follow the zero.
    fn parse_records(mut records: Words<'b>) -> Option<Self> {
        let mut counted: Vec<(u32, OfFunction<'b>)> = Vec::new();
        let (mut functions, mut is_from_libgcov) = (0, false);
        while !records.is_empty() && { records }.word()? != 0 {
            let mut record = records.record()?;
            let list = List { length: record.length / COUNTER_BYTES, values: record.body };
            functions += usize::from(record.tag == FUNCTION);
            match record.tag {
                FUNCTION if !record.body.is_empty() => {
                    let (ident, checksums) = (record.body.word()?, [record.body.word()?, record.body.word()?]);
                    counted.push((ident, OfFunction { checksums, ..OfFunction::default() }));
                }
                ARC_COUNTERS => counted.last_mut()?.1.arcs = list,
                CONDITION_COUNTERS => counted.last_mut()?.1.conditions = list,
                SUMMARY => is_from_libgcov = true,
                _ => {}
            }
        }
        // libgcov always writes a summary and the zero word. The Linux kernel writes neither.
        let is_cut = records.is_empty() && (is_from_libgcov || functions == 0);
        let has_doubtful_end = is_cut || records.leading_zeros() >= ZEROED_BYTES;
        Some(Self { by_ident: counted.into_iter().collect(), functions, has_doubtful_end })
    }

    /// Fails unless each function here matches one in the notes. The optimiser may drop functions, so missing ones only
    /// prove truncation if the file also has a doubtful end.
    pub(super) fn check(&self, functions: &[Function<'_>]) -> Result<(), Unreadable> {
        if self.has_doubtful_end && self.functions < functions.len() {
            return Err(damaged("it ends before the last function of its notes"));
        }
        let fits = |function: &&Function<'_>| {
            self.by_ident.get(&function.ident).is_some_and(|own| {
                own.checksums == function.checksums
                    && own.arcs.length == function.counted_arcs
                    && own.conditions.length == 2 * function.decisions
            })
        };
        if functions.iter().filter(fits).count() < self.by_ident.len() {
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
        for own in files.iter().filter_map(|file| file.by_ident.get(&function.ident)) {
            let arcs = self.arcs.iter_mut().zip(values(own.arcs.values));
            arcs.for_each(|(sum, value)| *sum = sum.saturating_add(value as i64));
            self.conditions.iter_mut().zip(values(own.conditions.values)).for_each(|(bits, value)| *bits |= value);
        }
    }
}
