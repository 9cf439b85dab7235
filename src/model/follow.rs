//! Follows records whose lines have moved.

use foldhash::HashMap;

use super::merge::Record;
use super::{Count, FileCoverage, Hits, Label, Place, Span, Symbol, TestVector};

/// Where the lines of a file are after an edit.
#[derive(Clone, Default)]
pub struct MovedLines {
    /// For each line from the first: where it is now, or `None` if it was changed or deleted.
    pub now_at: Vec<Option<u32>>,
    /// The lines that had no code, sorted. Nothing is lost with one of them.
    pub blank: Vec<u32>,
}

impl MovedLines {
    pub fn follow(&self, line: u32) -> Option<u32> {
        *self.now_at.get(line.checked_sub(1)? as usize)?
    }

    /// Where `line` is now. A line that is gone, or past the end, lands just below the last surviving line before it.
    fn nearest(&self, line: u32) -> u32 {
        let before = &self.now_at[..self.now_at.len().min(line.saturating_sub(1) as usize)];
        self.follow(line).unwrap_or_else(|| before.iter().rev().flatten().next().map_or(1, |before| before + 1))
    }

    fn shift(&self, span: &mut Span) {
        (span.start.line, span.end.line) = (self.nearest(span.start.line), self.nearest(span.end.line));
    }

    fn shift_place(&self, place: &mut Place) {
        self.shift(&mut place.span);
    }
}

impl FileCoverage {
    /// Renumbers the records of a file in which only comments and empty lines have changed.
    pub fn move_lines(&mut self, moved: &MovedLines) {
        let keep = |line: &mut u32| moved.follow(*line).map(|now| *line = now).is_some();
        self.lines.retain_mut(|line| keep(&mut line.number));
        self.macro_lines.retain_mut(keep);
        for symbol in &mut self.symbols {
            let [start, end] = [symbol.start(), symbol.end()].map(|line| line.map(|line| moved.nearest(line)));
            symbol.place(start, end);
        }
        for branch in &mut self.branches {
            branch.line = moved.nearest(branch.line);
            if let Some(Label::Side(side)) = branch.label.as_deref_mut() {
                moved.shift_place(&mut side.place);
            }
        }
        for condition in &mut self.conditions {
            condition.line = moved.nearest(condition.line);
            if let Some(site) = &mut condition.site {
                moved.shift(&mut site.decision);
                site.place.iter_mut().for_each(|place| moved.shift_place(place));
            }
        }
        self.regions.iter_mut().for_each(|region| moved.shift_place(&mut region.place));
        self.vectors.iter_mut().for_each(|vector| moved.shift(&mut vector.decision));
        for instance in &mut self.instances {
            instance.start.line = moved.nearest(instance.start.line);
            instance.lines.retain_mut(|(line, _)| keep(line));
            instance.branches.iter_mut().for_each(|(side, _)| moved.shift_place(&mut side.place));
        }
        for range in &mut self.skipped {
            (range.first, range.last) = (moved.nearest(range.first), moved.nearest(range.last));
        }
    }
}

/// Where a base's record is in a later base.
#[derive(Clone, Copy)]
enum Successor {
    At(u32),
    /// It is gone, and held no code.
    Needless,
    Unknown,
}

/// Maps the records of one file in a base to those in the base of a later build.
pub struct Renumbering {
    lines: Vec<Successor>,
    symbols: Vec<Successor>,
    branches: Vec<Successor>,
    conditions: Vec<Successor>,
    regions: Vec<Successor>,
    instances: Vec<Successor>,
    decisions: HashMap<Span, Span>,
}

impl Renumbering {
    /// `new` must be normalised. `moved` is `None` if the source has not changed.
    pub fn new(old: &FileCoverage, new: &FileCoverage, moved: Option<&MovedLines>) -> Self {
        let follow = |line: u32| moved.map_or(Some(line), |moved| moved.follow(line));
        let mut lines = by_line(&old.lines, &new.lines, |line| line.number, moved);
        for (line, successor) in old.lines.iter().zip(&mut lines) {
            let is_blank = moved.is_some_and(|moved| moved.blank.binary_search(&line.number).is_ok());
            if is_blank && matches!(successor, Successor::Unknown) {
                *successor = Successor::Needless;
            }
        }
        let symbols = of_symbols(&old.symbols, &new.symbols, follow);
        let renamed: HashMap<_, _> = (old.symbols.iter().zip(&symbols))
            .filter_map(|(symbol, successor)| Some((&symbol.raw, &new.symbols[successor.place()?].raw)))
            .collect();
        let by_symbol: HashMap<_, usize> =
            new.instances.iter().zip(0..).map(|(one, at)| ((one.start.line, &one.symbol), at)).collect();
        let instances = old.instances.iter().map(|one| {
            let at = follow(one.start.line).zip(renamed.get(&one.symbol).copied()).and_then(|key| by_symbol.get(&key));
            let fits = |at: &&usize| {
                let now = &new.instances[**at];
                now.lines.len() == one.lines.len() && now.branches.len() == one.branches.len()
            };
            Successor::of(at.filter(fits).copied())
        });
        let conditions = by_line(&old.conditions, &new.conditions, |condition| condition.line, moved);
        let decisions = (old.conditions.iter().zip(&conditions))
            .filter_map(|(one, successor)| one.decision().zip(new.conditions[successor.place()?].decision()));
        Self {
            lines,
            branches: by_line(&old.branches, &new.branches, |branch| branch.line, moved),
            regions: by_line(&old.regions, &new.regions, |region| region.place.line(), moved),
            instances: instances.collect(),
            decisions: decisions.collect(),
            symbols,
            conditions,
        }
    }

    /// Renumbers the hits for the later base. `None` if the test reached a record that has no successor.
    pub fn apply(&self, hits: &Hits) -> Option<Hits> {
        let follow = |hits: &[(u32, Count)], successors: &[Successor]| {
            let mut followed = Vec::with_capacity(hits.len());
            for &(at, count) in hits {
                match successors.get(at as usize)? {
                    Successor::At(now) => followed.push((*now, count)),
                    Successor::Unknown if count.ran() => return None,
                    Successor::Unknown | Successor::Needless => {}
                }
            }
            Some(followed)
        };
        let instance = |(at, counts): &(u32, Vec<Count>)| {
            Some((self.instances.get(*at as usize)?.place()? as u32, counts.clone()))
        };
        let mut followed = Hits {
            lines: follow(&hits.lines, &self.lines)?,
            symbols: follow(&hits.symbols, &self.symbols)?,
            branches: follow(&hits.branches, &self.branches)?,
            conditions: follow(&hits.conditions, &self.conditions)?,
            regions: follow(&hits.regions, &self.regions)?,
            instances: hits.instances.iter().map(instance).collect::<Option<_>>()?,
        };
        followed.normalise();
        Some(followed)
    }

    pub fn vector(&self, vector: &TestVector) -> Option<TestVector> {
        Some(TestVector { decision: *self.decisions.get(&vector.decision)?, ..vector.clone() })
    }
}

impl Successor {
    fn of(place: Option<usize>) -> Self {
        place.map_or(Self::Unknown, |at| Self::At(at as u32))
    }

    fn place(self) -> Option<usize> {
        if let Self::At(at) = self { Some(at as usize) } else { None }
    }
}

/// A line that has as many records as before has the same ones, in the same order, even if their columns differ.
/// Otherwise, as after a new instantiation, a record must be there exactly.
fn by_line<R: Record>(old: &[R], new: &[R], line: impl Fn(&R) -> u32, moved: Option<&MovedLines>) -> Vec<Successor> {
    let exact = |record: &R| Successor::of(new.binary_search_by(|known| known.order(record)).ok());
    let Some(moved) = moved else { return old.iter().map(exact).collect() };
    let mut successors = Vec::with_capacity(old.len());
    for before in old.chunk_by(|a, b| line(a) == line(b)) {
        let now_at = moved.follow(line(&before[0]));
        let first = new.partition_point(|record| Some(line(record)) < now_at);
        let count = new[first..].partition_point(|record| Some(line(record)) == now_at);
        let has_stayed = now_at == Some(line(&before[0]));
        successors.extend(before.iter().zip(first..).map(|(record, at)| match count == before.len() {
            true => Successor::At(at as u32),
            false if has_stayed => exact(record),
            false => Successor::Unknown,
        }));
    }
    successors
}

/// Some names hold a line number or a counter, as those of lambdas and of Catch2's cases do. Such a function is still
/// known if it is the only one on its line, before and after.
fn of_symbols(old: &[Symbol], new: &[Symbol], follow: impl Fn(u32) -> Option<u32>) -> Vec<Successor> {
    fn sole_by_line(symbols: &[Symbol]) -> HashMap<Option<u32>, Option<usize>> {
        let mut sole = HashMap::default();
        for (at, symbol) in symbols.iter().enumerate() {
            sole.entry(symbol.start()).and_modify(|known| *known = None).or_insert(Some(at));
        }
        sole
    }
    let by_name: HashMap<_, usize> = new.iter().zip(0..).map(|(one, at)| ((&one.raw, one.start()), at)).collect();
    let (sole_before, sole_now) = (sole_by_line(old), sole_by_line(new));
    let find = |symbol: &Symbol| {
        let start = match symbol.start() {
            Some(line) => Some(follow(line)?),
            None => None,
        };
        by_name.get(&(&symbol.raw, start)).copied().or_else(|| sole_before[&symbol.start()].and(*sole_now.get(&start)?))
    };
    old.iter().map(|symbol| Successor::of(find(symbol))).collect()
}
