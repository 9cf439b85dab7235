//! Gives what lies in a macro a place in the function's own text.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Kind, OWN_FILE, Region};
use crate::model::{Place, Point, Span};

/// The deepest nesting of macros that [`Uses::path`] tells apart.
const DEEPEST: usize = 64;

/// The macros that one function uses, by their file numbers.
#[derive(Default)]
pub struct Uses {
    uses: HashMap<u32, Use>,
    /// The span for a file number that no expansion leads to, which older rustc writes.
    fallback: Span,
}

struct Use {
    /// Where it is in the file that uses it.
    parent: u32,
    start: Point,
    place: Place,
}

impl Uses {
    pub fn new(regions: &[Region]) -> Self {
        let mut all = Self { fallback: regions.first().map(|first| first.span).unwrap_or_default(), ..Self::default() };
        // Regions are sorted by file, so a macro's use comes before the uses inside it.
        for &Region { file: parent, span, kind } in regions {
            if let Kind::Expansion(file) = kind {
                all.uses.insert(file, Use { parent, start: span.start, place: all.place(parent, span) });
            }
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

/// Gives distinct keys to a function's records that have the same place, so that each counts separately.
pub fn keep_apart<T>(records: &mut [T], place: impl Fn(&mut T) -> &mut Place) {
    if records.len() < 2 {
        return;
    }
    let mut places: Vec<(Place, usize)> = records.iter_mut().map(|record| *place(record)).zip(0..).collect();
    places.sort_unstable();
    for alike in places.chunk_by(|a, b| a.0 == b.0) {
        for ((same, at), repeat) in alike.iter().zip(0..) {
            place(&mut records[*at]).key = same.key.wrapping_add(repeat);
        }
    }
}
