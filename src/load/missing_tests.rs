//! Gives each MC/DC condition that was never shown the test that would show it. That takes the source's `&&` and `||`.

use crate::index::File;
use crate::model::{Condition, FileCoverage, MissingTest, Span};
use crate::source::structure::decisions::Decision;

pub fn add(file: &mut File) {
    let is_wanted = |condition: &Condition| condition.site.is_some() && !condition.count.ran();
    if !file.data.conditions.iter().any(is_wanted) {
        return;
    }
    let Some(decisions) = file.parsed_as_measured().and_then(|parsed| Some(parsed.structure()?.decisions())) else {
        return;
    };
    let mut written: Vec<&Decision> = decisions.all().collect();
    written.sort_by_key(|decision| decision.conditions[0].span.end);

    let FileCoverage { conditions, vectors, .. } = &mut file.data;
    for recorded in conditions.chunk_by_mut(|a, b| (a.decision(), a.group) == (b.decision(), b.group)) {
        let Some((span, decision)) =
            recorded[0].decision().and_then(|span| Some((span, find(span, recorded, &written)?)))
        else {
            continue;
        };
        let next: Vec<_> = decision.conditions.iter().map(|condition| condition.next).collect();
        let from_here = &vectors[vectors.partition_point(|vector| vector.decision < span)..];
        let ran = &from_here[..from_here.partition_point(|vector| vector.decision == span)];
        for condition in recorded.iter_mut().filter(|condition| !condition.count.ran()) {
            let missing = MissingTest::new(&next, condition.index as usize, condition.sense, ran);
            condition.site.iter_mut().for_each(|site| site.missing.clone_from(&missing));
        }
    }
}

/// The decision in the source that has just the `recorded` conditions. A macro may hold more, and a constant is not
/// recorded.
fn find<'d>(span: Span, recorded: &[Condition], written: &[&'d Decision]) -> Option<&'d Decision> {
    let size = recorded[0].group as usize;
    let is_same = |decision: &&&Decision| {
        let is_in_place = |condition: &Condition| {
            let (own, place) = (decision.conditions.get(condition.index as usize), condition.site.as_ref()?.place);
            Some(own?.span.holds(place?.span.start))
        };
        decision.conditions.len() == size
            && decision.conditions[size - 1].span.start < span.end
            && recorded.iter().all(|condition| is_in_place(condition) == Some(true))
    };
    let from_here = &written[written.partition_point(|decision| decision.conditions[0].span.end <= span.start)..];
    let within = from_here.iter().take_while(|decision| decision.conditions[0].span.end <= span.end);
    let is_whole = recorded.chunk_by(|a, b| a.index == b.index).count() == size;
    within.filter(|_| is_whole).find(is_same).copied()
}
