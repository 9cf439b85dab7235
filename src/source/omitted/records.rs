//! Where a file's records lie, whatever kinds its reports have.

use std::ops::{Range, RangeInclusive};

use crate::model::{FileCoverage, Symbol};
use crate::source::structure::Function;

pub struct Records<'d> {
    data: &'d FileCoverage,
    /// The symbols that have a line, in the order of their lines.
    placed: Vec<(u32, &'d Symbol)>,
    has_cxx_symbols: bool,
}

impl<'d> Records<'d> {
    /// `None` if there are records, but they do not say where they are.
    pub fn of(data: &'d FileCoverage) -> Option<Self> {
        let mut placed: Vec<_> = data.symbols.iter().filter_map(|symbol| Some((symbol.start()?, symbol))).collect();
        placed.sort_by_key(|(line, _)| *line);
        let is_cxx = |symbol: &Symbol| symbol.name().starts_with("_Z") || symbol.name().contains("::");
        let has_places = !data.lines.is_empty() || placed.len() == data.symbols.len() && !placed.is_empty();
        (has_places || data.is_empty()).then(|| Self { data, placed, has_cxx_symbols: data.symbols.iter().any(is_cxx) })
    }

    pub fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    pub fn has_cxx_symbols(&self) -> bool {
        self.has_cxx_symbols
    }

    pub fn has_line(&self, line: u32) -> bool {
        self.data.line(line).is_some()
    }

    pub fn has_line_in(&self, lines: &Range<u32>) -> bool {
        !self.data.lines_in(&(lines.start..=lines.end.saturating_sub(1))).is_empty()
    }

    /// The lines that are known to have been compiled, and those on which a symbol starts.
    pub fn compiled_lines(&self) -> impl Iterator<Item = u32> {
        let lines = self.data.lines.iter().filter(|line| !line.is_placeholder).map(|line| line.number);
        lines.chain(self.placed.iter().map(|(line, _)| *line))
    }

    pub fn symbols_in(&self, lines: &RangeInclusive<u32>) -> impl Iterator<Item = &'d Symbol> {
        let rest = &self.placed[self.placed.partition_point(|(line, _)| line < lines.start())..];
        rest.iter().take_while(|(line, _)| line <= lines.end()).map(|(_, symbol)| *symbol)
    }

    /// Whether any record lies in `function`.
    pub fn measures(&self, function: &Function) -> bool {
        // Tools differ in which line of the head a symbol starts on. That only matters where no lines tell.
        let start = if self.data.lines.is_empty() { function.first_line } else { function.line };
        let lines = start..=*function.body_lines.end();
        !self.data.lines_in(&lines).is_empty() || self.symbols_in(&lines).next().is_some()
    }

    /// Whether the lambda with these `inner` lines, in a statement that starts on line `from`, was not emitted. It may
    /// still have line counts, since clang gives it those of the code around it.
    pub fn lacks_lambda(&self, from: u32, inner: RangeInclusive<u32>) -> bool {
        let (lines, regions) = (self.data.lines_in(&inner), &self.data.regions);
        let later = &regions[regions.partition_point(|region| region.place.line() < from)..];
        let mut within = later.iter().take_while(|region| region.place.line() <= *inner.end());
        let has_borrowed_counts = !regions.is_empty()
            && !self.placed.is_empty()
            && lines.iter().any(|line| line.count.ran())
            && !within.any(|region| region.place.is_in_macro() || inner.contains(&region.place.line()));
        self.symbols_in(&(from..=*inner.end())).next().is_none() && (lines.is_empty() || has_borrowed_counts)
    }

    pub fn ran(&self, function: &Function) -> bool {
        self.data.lines_in(&function.lines()).iter().any(|line| line.count.ran())
    }

    pub fn has_compiled_lines(&self, function: &Function) -> bool {
        self.data.lines_in(&function.lines()).iter().any(|line| !line.is_placeholder)
    }

    /// Whether `function` would have a record if a compiler had read it. Only clang has regions, and it also records
    /// what it does not emit, except for templates.
    pub fn would_have(&self, function: &Function) -> bool {
        let specifiers = function.specifiers;
        let is_exempt =
            specifiers.is_template || specifiers.has_macro || specifiers.is_consteval || specifiers.is_gpu_only();
        specifiers.is_always_emitted() || !self.data.regions.is_empty() && !is_exempt
    }
}
