//! One function of an export, in the form that [`regions`](crate::formats::regions) takes.

use super::document::{Fields, McdcRecord, branch, region};
use crate::formats::Reading;
use crate::formats::regions::{Body, BranchRegion, Jump, Kind, Region};
use crate::model::{Span, innermost};

pub struct Listed<'e> {
    pub body: Body<'e>,
    pub filenames: &'e [String],
    pub records: &'e [McdcRecord],
    /// For each of the body's jumps, the index of the record that it is a condition of.
    record_of_jump: Vec<Option<usize>>,
}

pub fn regions(all: &[Fields]) -> Vec<Region> {
    let region = |fields: &Fields| {
        let kind = match fields.small(region::KIND) {
            region::EXPANSION => Kind::Expansion(fields.small(region::EXPANDED_FILE)),
            region::SKIPPED => Kind::Skipped,
            region::CODE => Kind::Code,
            _ => Kind::Gap,
        };
        Region { file: fields.small(region::FILE), span: fields.span(), kind }
    };
    all.iter().map(region).collect()
}

impl<'e> Listed<'e> {
    /// `regions` are made from `fields`, which have their counts.
    pub fn new(
        (regions, fields): (&'e [Region], &[Fields]),
        branches: &[Fields],
        filenames: &'e [String],
        records: &'e [McdcRecord],
        reading: &mut Reading<'_>,
    ) -> Self {
        let counts = fields.iter().map(|fields| fields.number(region::COUNT).count(reading)).collect();
        let branch_region = |fields: &Fields| BranchRegion {
            file: fields.small(branch::FILE),
            span: fields.span(),
            counts: [branch::TRUE, branch::FALSE].map(|side| fields.number(side).count(reading)),
            constant_side: None,
        };
        let body = Body::new(regions, counts, branches.iter().map(branch_region));
        let decisions = DecisionSpans::new(records);
        let record = |(fields, jump): (&Fields, &Jump)| {
            decisions.around(jump.place.span).filter(|_| fields.small(branch::KIND) == branch::OF_DECISION)
        };
        let record_of_jump = branches.iter().zip(&body.jumps).map(record).collect();
        Self { body, filenames, records, record_of_jump }
    }

    /// The function's branches, each with the index of its MC/DC record if it is a condition of one.
    pub fn jumps(&self) -> impl Iterator<Item = (&Jump, Option<usize>)> {
        self.body.jumps.iter().zip(self.record_of_jump.iter().copied())
    }
}

/// The text of a function's decisions, cut into pieces that each belong to one.
pub struct DecisionSpans(Vec<(Span, usize)>);

impl DecisionSpans {
    pub fn new(records: &[McdcRecord]) -> Self {
        Self(innermost(records.iter().map(McdcRecord::span).zip(0..).collect()))
    }

    pub fn around(&self, span: Span) -> Option<usize> {
        let (piece, index) = self.0.get(self.0.partition_point(|(piece, _)| piece.end <= span.start))?;
        piece.holds(span.start).then_some(*index)
    }
}
