//! What one test ran in one file. Records are given by their indexes in a base that has them all at zero.
//!
//! Thousands of tests share the names, lines and columns of one build. Without those, a test takes a few kilobytes.

use serde::{Deserialize, Serialize};

use super::merge::{Record, normalise};
use super::{Count, FileCoverage, Instance, Line};

/// Each list has a record's place in the base, and its count.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hits {
    /// A count of zero says that a placeholder's line does hold code.
    #[serde(with = "steps", skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<(u32, Count)>,
    #[serde(with = "steps", skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<(u32, Count)>,
    /// A count of zero says that the jump was reached.
    #[serde(with = "steps", skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<(u32, Count)>,
    #[serde(with = "steps", skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<(u32, Count)>,
    #[serde(with = "steps", skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<(u32, Count)>,
    /// Each instantiation's index, with the counts of all its lines and then of all its branches.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub instances: Vec<(u32, Vec<Count>)>,
}

impl Hits {
    /// Moves the hits on records that `base` has out of `data`, and leaves only the records that the base lacks.
    pub fn take(&mut self, data: &mut FileCoverage, base: &FileCoverage) {
        take(&mut data.lines, &base.lines, &mut self.lines, |line, known| {
            (line.ran() || known.is_placeholder && !line.is_placeholder).then_some(line.count)
        });
        take(&mut data.symbols, &base.symbols, &mut self.symbols, |symbol, _| symbol.ran().then_some(symbol.calls));
        take(&mut data.branches, &base.branches, &mut self.branches, |branch, _| {
            (branch.evaluated || branch.ran()).then_some(branch.taken)
        });
        take(&mut data.conditions, &base.conditions, &mut self.conditions, |one, _| one.ran().then_some(one.count));
        take(&mut data.regions, &base.regions, &mut self.regions, |region, _| region.ran().then_some(region.count));
        data.instances.retain(|instance| {
            let at = base.instances.binary_search_by(|known| known.order(instance)).ok();
            let Some(at) = at.filter(|&at| has_same_records(instance, &base.instances[at])) else { return true };
            let counts = instance.lines.iter().map(|line| line.1).chain(instance.branches.iter().map(|side| side.1));
            self.instances.extend(instance.ran().then(|| (at as u32, counts.collect())));
            false
        });
        data.remove_idle_in(base);
    }

    /// Sorts the lists, and adds up repeats.
    pub fn normalise(&mut self) {
        [&mut self.lines, &mut self.symbols, &mut self.branches, &mut self.conditions, &mut self.regions]
            .into_iter()
            .for_each(normalise);
        self.instances.sort_by_key(|(at, _)| *at);
    }

    /// Adds the records to `data`. `None` if the hits are not of this base.
    pub fn restore(&self, base: &FileCoverage, data: &mut FileCoverage) -> Option<()> {
        restore(&self.lines, &base.lines, &mut data.lines, |line, count| *line = Line::new(line.number, count))?;
        restore(&self.symbols, &base.symbols, &mut data.symbols, |symbol, calls| symbol.calls = calls)?;
        restore(&self.branches, &base.branches, &mut data.branches, |branch, taken| {
            (branch.taken, branch.evaluated) = (taken, true);
        })?;
        restore(&self.conditions, &base.conditions, &mut data.conditions, |one, count| one.count = count)?;
        restore(&self.regions, &base.regions, &mut data.regions, |region, count| region.count = count)?;
        for (at, counts) in &self.instances {
            let mut instance = base.instances.get(*at as usize)?.clone();
            let (of_lines, of_branches) = counts.split_at_checked(instance.lines.len())?;
            (of_branches.len() == instance.branches.len()).then_some(())?;
            instance.lines.iter_mut().zip(of_lines).for_each(|(line, count)| line.1 = *count);
            instance.branches.iter_mut().zip(of_branches).for_each(|(side, count)| side.1 = *count);
            data.instances.push(instance);
        }
        Some(())
    }

    /// The lines that ran, and those on which a function that ran starts.
    pub fn reached_lines<'a>(&'a self, base: &'a FileCoverage) -> impl Iterator<Item = u32> + 'a {
        let ran = |list: &'a [(u32, Count)]| list.iter().filter(|hit| hit.1.ran()).map(|hit| hit.0 as usize);
        let starts = ran(&self.symbols).filter_map(|at| base.symbols.get(at)?.start());
        ran(&self.lines).filter_map(|at| Some(base.lines.get(at)?.number)).chain(starts)
    }
}

fn has_same_records(a: &Instance, b: &Instance) -> bool {
    a.lines.iter().map(|line| line.0).eq(b.lines.iter().map(|line| line.0))
        && a.branches.iter().map(|side| side.0).eq(b.branches.iter().map(|side| side.0))
}

/// Moves the records that `base` has into `hits`. `count` gets a record and its match in the base, and returns the
/// count to keep, if any.
fn take<R: Record>(
    records: &mut Vec<R>,
    base: &[R],
    hits: &mut Vec<(u32, Count)>,
    count: impl Fn(&R, &R) -> Option<Count>,
) {
    let mut next = 0;
    records.retain(|record| {
        // Most records follow the one before in the base too.
        let is_next = base.get(next).is_some_and(|known| known.order(record).is_eq());
        let found = if is_next { Ok(next) } else { base.binary_search_by(|known| known.order(record)) };
        let Ok(at) = found else { return true };
        hits.extend(count(record, &base[at]).map(|count| (at as u32, count)));
        next = at + 1;
        false
    });
}

fn restore<R: Clone>(hits: &[(u32, Count)], base: &[R], out: &mut Vec<R>, set: impl Fn(&mut R, Count)) -> Option<()> {
    out.reserve(hits.len());
    for &(at, count) in hits {
        let mut record = base.get(at as usize)?.clone();
        set(&mut record, count);
        out.push(record);
    }
    Some(())
}

/// A sorted list is stored flat, with each place as the step from the one before, which packs far better.
mod steps {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Count;

    pub fn serialize<S: Serializer>(hits: &[(u32, Count)], out: S) -> Result<S::Ok, S::Error> {
        let mut last = 0;
        out.collect_seq(hits.iter().flat_map(|&(at, count)| [(at - std::mem::replace(&mut last, at)).into(), count.0]))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<(u32, Count)>, D::Error> {
        let mut last = 0_u32;
        let hit = |pair: &[u64]| {
            last = last.checked_add(pair[0].try_into().ok()?)?;
            Some((last, Count(*pair.get(1)?)))
        };
        let hits: Option<_> = Vec::<u64>::deserialize(input)?.chunks(2).map(hit).collect();
        hits.ok_or_else(|| D::Error::custom("expected pairs of a step and a count"))
    }
}
