//! Compares the instantiations of a function, line by line.

use super::{Branch, Count, FileCoverage, Instance};

/// The lines of the functions that have several instantiations. Made once for a file, and asked for each line.
pub struct Instantiations<'a> {
    lines: Vec<InstanceLine<'a>>,
}

/// One line in one instantiation.
pub struct InstanceLine<'a> {
    /// The instantiation's index in [`FileCoverage::symbols`].
    pub symbol: usize,
    pub count: Count,
    line: u32,
    instance: &'a Instance,
}

impl FileCoverage {
    pub fn instantiations(&self) -> Instantiations<'_> {
        let mut lines = Vec::new();
        for function in self.instances.chunk_by(|a, b| a.start == b.start).filter(|function| function.len() > 1) {
            let named: Vec<_> = function.iter().filter_map(|one| Some((self.symbol_of(one)?, one))).collect();
            // The copies of a static function differ only in the name of their unit, which comes before a colon.
            let name =
                |at: usize| self.symbols[at].name().rsplit_once(':').map_or(self.symbols[at].name(), |(_, own)| own);
            let are_copies = named.iter().all(|(symbol, _)| name(*symbol) == name(named[0].0));
            for &(symbol, instance) in named.iter().filter(|_| !are_copies) {
                lines.extend(instance.lines.iter().map(|&(line, count)| InstanceLine {
                    symbol,
                    count,
                    line,
                    instance,
                }));
            }
        }
        lines.sort_by_key(|one| one.line);
        Instantiations { lines }
    }

    /// The index of the instantiation's symbol, or `None` if a filter removed it.
    fn symbol_of(&self, instance: &Instance) -> Option<usize> {
        let first = self.symbols.partition_point(|symbol| symbol.raw < instance.symbol);
        let namesakes = self.symbols[first..].iter().take_while(|symbol| symbol.raw == instance.symbol);
        let started = namesakes.take_while(|symbol| symbol.start() <= Some(instance.start.line)).count();
        Some(first + started.checked_sub(1)?)
    }
}

impl<'a> Instantiations<'a> {
    /// Each instantiation that has code on the line. A function's come before those of a lambda in it.
    pub fn on(&self, line: u32) -> &[InstanceLine<'a>] {
        let from_here = &self.lines[self.lines.partition_point(|one| one.line < line)..];
        &from_here[..from_here.partition_point(|one| one.line == line)]
    }

    /// Whether one instantiation never ran the line, although another of the same function did.
    pub fn has_gap(&self, line: u32) -> bool {
        let mut functions = self.on(line).chunk_by(|a, b| a.instance.start == b.instance.start);
        functions.any(|all| all.iter().any(|one| one.count.ran() != all[0].count.ran()))
    }
}

impl InstanceLine<'_> {
    /// How often this instantiation took the branch; `None` if it does not have it.
    pub fn taken(&self, branch: &Branch) -> Option<Count> {
        let (wanted, branches) = (branch.side()?, &self.instance.branches);
        Some(branches[branches.binary_search_by(|(side, _)| side.cmp(wanted)).ok()?].1)
    }
}
