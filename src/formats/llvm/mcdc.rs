//! An export lists a decision's conditions only by number. This finds the text of each, and whether it is constant.

use super::document::McdcRecord;
use super::function::{DecisionSpans, Listed};
use crate::formats::regions::{Decision, DecisionCondition, Jump, Kind};
use crate::model::{Point, Span, TestVector};

/// A branch or a region inside a decision.
struct Part<'b> {
    start: Vec<Point>,
    end: Vec<Point>,
    file: u32,
    jump: Option<&'b Jump>,
}

pub fn decisions(function: &Listed<'_>) -> Vec<Decision> {
    let Listed { body, records, .. } = function;
    if records.is_empty() {
        return Vec::new();
    }
    let part = |file, span: Span, jump| Part {
        start: body.uses.path(file, span.start),
        end: body.uses.path(file, span.end),
        file,
        jump,
    };
    let mut parts: Vec<Vec<Part<'_>>> = records.iter().map(|_| Vec::new()).collect();
    for (jump, at) in function.jumps().filter_map(|(jump, record)| Some((jump, record?))) {
        parts[at].push(part(jump.file, jump.span, Some(jump)));
    }
    let spans = DecisionSpans::new(records);
    for region in body.regions.iter().filter(|region| region.kind == Kind::Code) {
        if let Some(at) = spans.around(body.uses.place(region.file, region.span).span) {
            parts[at].push(part(region.file, region.span, None));
        }
    }
    records.iter().zip(parts).map(|(record, parts)| decision(record, conditions(record.shown(), parts))).collect()
}

/// A decision from an export without functions. Nothing shows which conditions are constant, so all count.
pub fn bare_decision(record: &McdcRecord) -> Decision {
    let condition = |shown| DecisionCondition { varies: true, shown, place: None };
    decision(record, record.shown().into_iter().map(condition).collect())
}

fn decision(record: &McdcRecord, conditions: Vec<DecisionCondition>) -> Decision {
    let span = record.span();
    let vectors = record.vectors().map(|(values, result)| TestVector { decision: span, values, result });
    Decision { span, conditions, vectors: vectors.collect() }
}

fn conditions(shown: Vec<bool>, parts: Vec<Part<'_>>) -> Vec<DecisionCondition> {
    let (jumps, regions): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.jump.is_some());
    let varying = jumps.iter().filter_map(|part| part.jump).filter(|jump| jump.constant_side.is_none()).count();
    let conditions = numbered(jumps, regions, shown.len());
    if conditions.len() == shown.len() {
        let condition = |(part, shown): (Part<'_>, bool)| DecisionCondition {
            varies: part.jump.is_some_and(|jump| shown || jump.constant_side.is_none()),
            shown,
            place: part.jump.map(|jump| jump.place),
        };
        return conditions.into_iter().zip(shown).map(condition).collect();
    }
    // Only the number of constant conditions is known, so pick them among those whose effect no test showed.
    let mut constant = shown.len().saturating_sub(varying);
    let condition = |shown: bool| {
        let is_constant = (!shown || varying == 0) && constant > 0;
        constant -= usize::from(is_constant);
        DecisionCondition { varies: !is_constant, shown, place: None }
    };
    shown.into_iter().map(condition).collect()
}

/// llvm-cov numbers the first condition first, and the rest file by file, so those in macros come last.
fn numbered<'b>(mut conditions: Vec<Part<'b>>, regions: Vec<Part<'b>>, listed: usize) -> Vec<Part<'b>> {
    if !conditions.is_empty() && conditions.len() < listed {
        conditions = with_constants(conditions, regions);
    }
    conditions.sort_by(|a, b| a.start.cmp(&b.start));
    if let Some((_, rest)) = conditions.split_first_mut() {
        rest.sort_by_key(|part| part.file);
    }
    conditions
}

/// Adds the constant conditions, which have no branch before LLVM 20: the innermost regions outside other conditions.
fn with_constants<'b>(mut parts: Vec<Part<'b>>, regions: Vec<Part<'b>>) -> Vec<Part<'b>> {
    parts.extend(regions);
    // Outer parts come first, and a branch before the region with its text.
    parts.sort_by(|a, b| (&a.start, &b.end).cmp(&(&b.start, &a.end)));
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
