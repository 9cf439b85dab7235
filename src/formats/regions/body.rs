//! One instantiation's regions and branches, with their counts and places.

use super::macros::{Uses, keep_apart};
use super::{Kind, OWN_FILE, Region, extent};
use crate::model::{self, Count, Place, Side, Span};

pub struct Body<'a> {
    pub regions: &'a [Region],
    /// One for each region.
    pub counts: Vec<Count>,
    pub uses: Uses,
    pub extent: Option<Span>,
    /// In the order of the branches that they were made from.
    pub jumps: Vec<Jump>,
}

/// A condition as the compiler recorded it.
#[derive(Clone, Copy)]
pub struct BranchRegion {
    pub file: u32,
    pub span: Span,
    /// How often it was true, and how often false.
    pub counts: [Count; 2],
    /// The index in `counts` of the side that cannot be taken.
    pub constant_side: Option<usize>,
}

/// A [`BranchRegion`] with its place in the function's own text.
pub struct Jump {
    pub place: Place,
    /// Where it is written: in the function, or in a macro's definition.
    pub file: u32,
    pub span: Span,
    pub counts: [Count; 2],
    pub constant_side: Option<usize>,
}

impl<'a> Body<'a> {
    pub fn new(regions: &'a [Region], counts: Vec<Count>, branches: impl Iterator<Item = BranchRegion>) -> Self {
        let uses = Uses::new(regions);
        let jump = |BranchRegion { file, span, counts, constant_side }| Jump {
            place: uses.place(file, span),
            file,
            span,
            counts,
            constant_side,
        };
        let mut jumps: Vec<Jump> = branches.map(jump).collect();
        keep_apart(&mut jumps, |jump| &mut jump.place);
        Self { regions, counts, uses, extent: extent(regions), jumps }
    }

    pub fn counted_regions(&self) -> impl Iterator<Item = (&'a Region, Count)> + Clone {
        self.regions.iter().zip(self.counts.iter().copied())
    }

    /// The regions in the function's own text, outside macros.
    pub fn own_regions(&self) -> impl Iterator<Item = (&'a Region, Count)> + Clone {
        self.counted_regions().filter(|(region, _)| region.file == OWN_FILE)
    }

    /// Appends the regions that llvm-cov has in its total of regions.
    pub(super) fn add_regions(&self, all: &mut Vec<model::Region>) {
        let first = all.len();
        let code = self.counted_regions().filter(|(region, _)| region.kind == Kind::Code);
        all.extend(
            code.map(|(region, count)| model::Region { place: self.uses.place(region.file, region.span), count }),
        );
        keep_apart(&mut all[first..], |region| &mut region.place);
    }
}

impl Jump {
    /// The sides that can be taken, with their counts.
    pub fn sides(&self) -> impl Iterator<Item = (Side, Count)> {
        let possible = (0..2).filter(|side| Some(*side) != self.constant_side);
        possible.map(|side| (Side { place: self.place, is_false: side == 1 }, self.counts[side]))
    }
}
