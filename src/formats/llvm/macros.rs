//! Gives what lies in a macro a place in the function's own text.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::document::{Fields, Function, branch, region};
use crate::model::{Place, Point, Span};
use crate::support::sort::TinySort;

/// The number of a function's own file. Each use of a macro has another.
pub const OWN_FILE: u32 = 0;
/// Deeper macros are not told apart by [`Uses::path`].
const DEEPEST: usize = 64;

/// The macros that one function uses, by their file numbers.
#[derive(Default)]
pub struct Uses {
    uses: HashMap<u32, Use>,
    /// Stands for the use of a file that nothing leads to, as older rustc writes them.
    fallback: Span,
}

struct Use {
    /// Where it is in the file that uses it.
    parent: u32,
    start: Point,
    place: Place,
}

impl Uses {
    pub fn new(regions: &[Fields]) -> Self {
        let mut all = Self { fallback: regions.first().map(Fields::span).unwrap_or_default(), ..Self::default() };
        // Regions are sorted by file, so a macro's use comes before the uses inside it.
        for expansion in regions.iter().filter(|region| region.small(region::KIND) == region::EXPANSION) {
            let (parent, span) = (expansion.small(region::FILE), expansion.span());
            let used = Use { parent, start: span.start, place: all.place(parent, span) };
            all.uses.insert(expansion.small(region::EXPANDED_FILE), used);
        }
        all
    }

    /// File numbers differ between instantiations, so only spans go into a place.
    pub fn place(&self, file: u32, span: Span) -> Place {
        if file == OWN_FILE {
            return Place { span, ..Place::default() };
        }
        let outer = self.uses.get(&file).map_or(Place { span: self.fallback, ..Place::default() }, |used| used.place);
        let bytes = <[u32; 4]>::from(span).map(u32::to_le_bytes);
        Place {
            span: outer.span,
            in_definition: if outer.is_in_macro() { outer.in_definition } else { span.start },
            key: xxh3_64_with_seed(bytes.as_flattened(), outer.key.into()) as u32,
        }
    }

    /// The uses that lead to `point`, outermost first, and then the point. Paths compare as the expanded text reads.
    pub fn path(&self, file: u32, point: Point) -> Vec<Point> {
        let used = |file| self.uses.get(&file).filter(|_| file != OWN_FILE);
        let outwards = std::iter::successors(used(file), |inner| used(inner.parent)).take(DEEPEST);
        let mut path: Vec<Point> = std::iter::once(point).chain(outwards.map(|used| used.start)).collect();
        path.reverse();
        path
    }
}

/// The conditions in each file's macros, and whether any use took their true and their false side.
#[derive(Default)]
pub struct Definitions<'e>(HashMap<&'e str, HashMap<Span, [bool; 2]>>);

impl<'e> Definitions<'e> {
    pub fn new(functions: &'e [Function]) -> Self {
        let mut all = Self::default();
        for function in functions {
            for fields in function.branches.iter().filter(|fields| fields.small(branch::FILE) != OWN_FILE) {
                let Some(file) = function.filenames.get(fields.small(branch::FILE) as usize) else { continue };
                let taken = all.0.entry(file).or_default().entry(fields.span()).or_default();
                taken[0] |= fields.number(branch::TRUE).0 > 0;
                taken[1] |= fields.number(branch::FALSE).0 > 0;
            }
        }
        all
    }

    pub fn taken(&self, file: &str, span: Span) -> [bool; 2] {
        self.0.get(file).and_then(|spans| spans.get(&span)).copied().unwrap_or_default()
    }

    pub fn lines(&self, file: &str) -> Vec<u32> {
        self.0.get(file).into_iter().flat_map(HashMap::keys).map(|span| span.start.line).collect()
    }
}

/// Records of one function with the same text count one by one, so they get keys.
pub fn keep_apart<T>(records: &mut [T], place: impl Fn(&mut T) -> &mut Place) {
    let mut places: Vec<(Place, usize)> = records.iter_mut().map(|record| *place(record)).zip(0..).collect();
    places.tiny_sort();
    for alike in places.chunk_by(|a, b| a.0 == b.0) {
        for ((same, at), repeat) in alike.iter().zip(0..) {
            place(&mut records[*at]).key = same.key.wrapping_add(repeat);
        }
    }
}
