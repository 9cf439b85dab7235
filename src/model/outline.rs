//! Tells whether two measurements can be of one file.

use super::FileCoverage;

/// The lines and the symbols of a measurement, without their counts.
#[derive(Debug, Default)]
pub struct Outline {
    lines: Vec<u32>,
    /// The hashes of their names: only the share that two outlines have in common matters.
    symbols: Vec<u64>,
    is_mangled: bool,
}

impl Outline {
    pub fn of(data: &FileCoverage) -> Self {
        let mut outline = Self::default();
        outline.add(data);
        outline
    }

    pub fn add(&mut self, data: &FileCoverage) {
        fn extend<T: Ord>(sorted: &mut Vec<T>, more: impl Iterator<Item = T>) {
            // A sample says as much, and one report may have thousands of sections for a file.
            const ENOUGH: usize = 4096;
            if sorted.len() < ENOUGH {
                sorted.extend(more);
                sorted.sort();
                sorted.dedup();
            }
        }
        extend(&mut self.lines, data.lines.iter().map(|line| line.number));
        extend(&mut self.symbols, data.symbols.iter().map(|symbol| symbol.raw.hash));
        self.is_mangled |= data.symbols.iter().any(|symbol| symbol.name().starts_with("_Z"));
    }

    /// Whether they share at least half of the smaller one's lines, and of its symbols.
    pub fn resembles(&self, other: &Self) -> bool {
        let is_half = |shared: usize, a: usize, b: usize| shared * 2 >= a.min(b);
        is_half(shared(&self.lines, &other.lines), self.lines.len(), other.lines.len())
            && self.shared_symbols(other).is_none_or(|shared| is_half(shared, self.symbols.len(), other.symbols.len()))
    }

    /// Whether they also share half of the larger one's lines.
    pub fn closely_resembles(&self, other: &Self) -> bool {
        self.resembles(other)
            && (self.lines.is_empty()
                || other.lines.is_empty()
                || 2 * shared(&self.lines, &other.lines) >= self.lines.len().max(other.lines.len()))
    }

    /// How many symbols the two share. `None` if one has no symbols, or only one has mangled names.
    pub fn shared_symbols(&self, other: &Self) -> Option<usize> {
        let comparable = !self.symbols.is_empty() && !other.symbols.is_empty() && self.is_mangled == other.is_mangled;
        comparable.then(|| shared(&self.symbols, &other.symbols))
    }
}

fn shared<T: Ord>(a: &[T], b: &[T]) -> usize {
    a.iter().filter(|item| b.binary_search(item).is_ok()).count()
}
