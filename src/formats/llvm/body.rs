//! One instantiation's regions and branches, at their places.

use super::document::{Fields, Function, McdcRecord, branch, region};
use super::macros::{OWN_FILE, Uses, keep_apart};
use crate::formats::Reading;
use crate::model::{Count, Place, Region, Side, Span, innermost};

pub struct Body<'e> {
    pub regions: &'e [Fields],
    pub filenames: &'e [String],
    pub records: &'e [McdcRecord],
    pub uses: Uses,
    /// All of its own code. The first region is only a constructor's first initialiser, or a Rust function's signature.
    pub extent: Option<Span>,
    /// In the report's order.
    pub jumps: Vec<Jump>,
}

/// A condition with its two sides, the true one first.
pub struct Jump {
    pub place: Place,
    /// Where it is written: in the function, or in a macro's definition.
    pub file: u32,
    pub span: Span,
    pub counts: [Count; 2],
    /// The side that cannot be taken.
    pub constant_side: Option<usize>,
    /// The index of the MC/DC record that it is a condition of.
    pub decision: Option<usize>,
}

impl<'e> Body<'e> {
    pub fn of(function: &'e Function, reading: &mut Reading<'_>) -> Self {
        Self::new(&function.regions, &function.branches, &function.filenames, &function.mcdc_records, reading)
    }

    pub fn new(
        regions: &'e [Fields],
        branches: &[Fields],
        filenames: &'e [String],
        records: &'e [McdcRecord],
        reading: &mut Reading<'_>,
    ) -> Self {
        let uses = Uses::new(regions);
        let decisions = Decisions::new(records);
        let jump = |fields: &Fields| {
            let (file, span) = (fields.small(branch::FILE), fields.span());
            let place = uses.place(file, span);
            let is_condition = fields.small(branch::KIND) == branch::OF_DECISION;
            let counts = [branch::TRUE, branch::FALSE].map(|side| fields.number(side).count(reading));
            let decision = is_condition.then(|| decisions.around(place.span)).flatten();
            Jump { place, file, span, counts, constant_side: None, decision }
        };
        let mut jumps: Vec<Jump> = branches.iter().map(jump).collect();
        keep_apart(&mut jumps, |jump| &mut jump.place);
        let code = regions.iter().filter(|region| region.small(region::FILE) == OWN_FILE && is_code(region));
        let extent = code.map(Fields::span).reduce(|a, b| Span { start: a.start.min(b.start), end: a.end.max(b.end) });
        Self { regions, filenames, records, uses, extent, jumps }
    }

    pub fn own_regions(&self) -> impl Iterator<Item = &'e Fields> {
        self.regions.iter().filter(|region| region.small(region::FILE) == OWN_FILE)
    }

    /// The regions that llvm-cov counts.
    pub fn counted_regions(&self, reading: &mut Reading<'_>) -> Vec<Region> {
        let region = |fields: &Fields| Region {
            place: self.uses.place(fields.small(region::FILE), fields.span()),
            count: fields.number(region::COUNT).count(reading),
        };
        let code = self.regions.iter().filter(|region| region.small(region::KIND) == region::CODE);
        let mut regions: Vec<Region> = code.map(region).collect();
        keep_apart(&mut regions, |region| &mut region.place);
        regions
    }
}

/// Whether the region is code, or the use of a macro.
pub fn is_code(region: &Fields) -> bool {
    !matches!(region.small(region::KIND), region::SKIPPED | region::GAP)
}

impl Jump {
    /// Those that can be taken.
    pub fn sides(&self) -> impl Iterator<Item = (Side, Count)> {
        let possible = (0..2).filter(|side| Some(*side) != self.constant_side);
        possible.map(|side| (Side { place: self.place, is_false: side == 1 }, self.counts[side]))
    }
}

/// The text of a function's decisions, cut into pieces that each belong to one.
pub struct Decisions(Vec<(Span, usize)>);

impl Decisions {
    pub fn new(records: &[McdcRecord]) -> Self {
        Self(innermost(records.iter().map(McdcRecord::span).zip(0..).collect()))
    }

    pub fn around(&self, span: Span) -> Option<usize> {
        let (piece, index) = self.0.get(self.0.partition_point(|(piece, _)| piece.end <= span.start))?;
        piece.holds(span.start).then_some(*index)
    }
}
