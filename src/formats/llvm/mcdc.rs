//! MC/DC as in `llvm-cov report`: one outcome for each condition that varies, of each decision in a function's own text.

use std::collections::BTreeMap;

use super::body::{Body, Decisions, Jump};
use super::document::{McdcRecord, region};
use crate::formats::Reading;
use crate::model::{Condition, ConditionSite, Count, FileCoverage, Place, Point, Span, TestVector};
use crate::support::sort::TinySort;

/// The decisions of one file, by their span and their number of conditions.
#[derive(Default)]
pub struct Mcdc {
    decisions: BTreeMap<(Span, usize), Vec<Outcome>>,
    vectors: Vec<TestVector>,
}

#[derive(Clone, Copy, Default)]
struct Outcome {
    varies: bool,
    shown: bool,
    place: Option<Place>,
}

/// A branch or a region inside a decision.
struct Part<'b> {
    start: Vec<Point>,
    end: Vec<Point>,
    file: u32,
    jump: Option<&'b Jump>,
}

impl Mcdc {
    pub fn add_body(&mut self, body: &Body<'_>) {
        if body.records.is_empty() {
            return;
        }
        let part = |file, span: Span, jump| Part {
            start: body.uses.path(file, span.start),
            end: body.uses.path(file, span.end),
            file,
            jump,
        };
        let mut parts: Vec<Vec<Part<'_>>> = body.records.iter().map(|_| Vec::new()).collect();
        for (at, jump) in body.jumps.iter().filter_map(|jump| Some((jump.decision?, jump))) {
            parts[at].push(part(jump.file, jump.span, Some(jump)));
        }
        let decisions = Decisions::new(body.records);
        for fields in body.regions.iter().filter(|region| region.small(region::KIND) == region::CODE) {
            let (file, span) = (fields.small(region::FILE), fields.span());
            if let Some(at) = decisions.around(body.uses.place(file, span).span) {
                parts[at].push(part(file, span, None));
            }
        }
        for (record, parts) in body.records.iter().zip(parts) {
            self.add(record, outcomes(record.shown(), parts));
        }
    }

    /// Without functions, nothing tells the constant conditions from the others, so all count.
    pub fn add_bare(&mut self, record: &McdcRecord) {
        self.add(
            record,
            record.shown().into_iter().map(|shown| Outcome { varies: true, shown, place: None }).collect(),
        );
    }

    fn add(&mut self, record: &McdcRecord, outcomes: Vec<Outcome>) {
        let (decision, size) = (record.span(), outcomes.len());
        if outcomes.iter().any(|outcome| outcome.varies) {
            self.vectors.extend(record.vectors().map(|(values, result)| TestVector { decision, values, result }));
        }
        let known = self.decisions.entry((decision, size)).or_insert_with(|| vec![Outcome::default(); size]);
        for (known, new) in known.iter_mut().zip(outcomes).filter(|(_, new)| new.varies) {
            *known = Outcome { varies: true, shown: known.shown || new.shown, place: known.place.max(new.place) };
        }
    }

    pub fn finish(self, data: &mut FileCoverage, reading: &mut Reading<'_>) {
        for ((decision, size), outcomes) in self.decisions {
            let uncounted = outcomes.iter().filter(|outcome| !outcome.varies).count();
            reading.leave_uncounted("of constant or macro conditions, as in llvm-cov's own MC/DC total", uncounted);
            let condition = |(Outcome { shown, place, .. }, index)| Condition {
                text: format!("in the decision at column {}", decision.start.column).into(),
                site: Some(Box::new(ConditionSite { decision, place })),
                ..Condition::new(decision.start.line, size as u32, index, true, Count(u64::from(shown)))
            };
            data.conditions.extend(outcomes.into_iter().zip(0..).filter(|(outcome, _)| outcome.varies).map(condition));
        }
        data.vectors = self.vectors;
    }
}

fn outcomes(shown: Vec<bool>, parts: Vec<Part<'_>>) -> Vec<Outcome> {
    let (jumps, regions): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.jump.is_some());
    let varying = jumps.iter().filter_map(|part| part.jump).filter(|jump| jump.constant_side.is_none()).count();
    let conditions = numbered(jumps, regions, shown.len());
    if conditions.len() == shown.len() {
        let outcome = |(part, shown): (Part<'_>, bool)| Outcome {
            varies: part.jump.is_some_and(|jump| shown || jump.constant_side.is_none()),
            shown,
            place: part.jump.map(|jump| jump.place),
        };
        return conditions.into_iter().zip(shown).map(outcome).collect();
    }
    // Only the number of constant conditions is known, and that no test can show their effect.
    let mut constant = shown.len().saturating_sub(varying);
    let outcome = |shown: bool| {
        let is_constant = (!shown || varying == 0) && constant > 0;
        constant -= usize::from(is_constant);
        Outcome { varies: !is_constant, shown, place: None }
    };
    shown.into_iter().map(outcome).collect()
}

/// llvm-cov numbers the first condition first, and the rest file by file, so those in macros come last.
fn numbered<'b>(mut conditions: Vec<Part<'b>>, regions: Vec<Part<'b>>, listed: usize) -> Vec<Part<'b>> {
    if !conditions.is_empty() && conditions.len() < listed {
        conditions = with_constants(conditions, regions);
    }
    conditions.tiny_sort_by(|a, b| a.start.cmp(&b.start));
    if let Some((_, rest)) = conditions.split_first_mut() {
        rest.tiny_sort_by_key(|part| part.file);
    }
    conditions
}

/// Before version 20, a constant condition has no branch. It is an innermost region that lies in no other condition.
fn with_constants<'b>(mut parts: Vec<Part<'b>>, regions: Vec<Part<'b>>) -> Vec<Part<'b>> {
    parts.extend(regions);
    // Outer parts come first, and a branch before the region with its text.
    parts.tiny_sort_by(|a, b| (&a.start, &b.end).cmp(&(&b.start, &a.end)));
    let mut conditions: Vec<Part<'b>> = Vec::new();
    for part in parts {
        match conditions.last_mut().filter(|last| part.start < last.end) {
            Some(last) if last.jump.is_none() => *last = part,
            Some(_) if part.jump.is_none() => {}
            _ => conditions.push(part),
        }
    }
    conditions
}
