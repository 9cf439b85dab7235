//! Gives gcc's branches the places and senses of the conditions in the source.
//!
//! The notes know only lines. But without optimisation gcc lays out a statement's tests in the order of evaluation, so
//! they can be paired with its conditions, and the arcs between them must then have the shape of its `&&` and `||`.
//! Whatever does not fit exactly keeps its numbers.

mod layout;
mod matching;
mod senses;

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashSet;

use super::counters::Tally;
use super::flow::Flow;
use super::graph::Graph;
use super::notes::{Function, Sources};
use crate::model::{
    Branch, Condition, ConditionSite, Count, FileCoverage, Naming, Place, Point, Side, SourcePath, Span,
};
use crate::source::structure::decisions::{Body, Decision, Decisions, Group, Role};
use layout::Layout;
use matching::Match;

/// Looks up the decisions in a source file; `None` if the source is missing.
pub type DecisionsOf<'a> = &'a dyn Fn(&SourcePath) -> Option<Arc<Decisions>>;

/// Names the branches of one object.
pub struct Namer<'a> {
    paths: &'a Sources<'a>,
    decisions_of: DecisionsOf<'a>,
    sources: Vec<Source>,
    /// How many functions end in a `return` that looks unoptimised, and how many in one that looks optimised.
    plain_returns: usize,
    optimised_returns: usize,
}

#[derive(Default)]
struct Source {
    decisions: OnceCell<Option<Arc<Decisions>>>,
    branches: Vec<Branch>,
    conditions: Vec<Condition>,
    /// The lines of tests that match no condition.
    unexplained: Vec<u32>,
}

impl<'a> Namer<'a> {
    pub fn new(paths: &'a Sources<'a>, decisions_of: DecisionsOf<'a>) -> Self {
        let sources = (0..paths.len()).map(|_| Source::default()).collect();
        Self { paths, decisions_of, sources, plain_returns: 0, optimised_returns: 0 }
    }

    fn decisions(&self, source: usize) -> Option<Arc<Decisions>> {
        self.sources[source].decisions.get_or_init(|| (self.decisions_of)(self.paths.path(source)?)).clone()
    }

    pub fn add(&mut self, function: &Function<'_>, graph: &Graph, flow: &Flow, tally: &Tally) {
        let decisions = self.decisions(function.source);
        let end = Point { line: *function.lines.end(), column: function.end_column };
        let body = decisions.as_deref().and_then(|decisions| Some((decisions, decisions.body_ending_at(end)?)));
        match body.and_then(|(_, body)| layout::is_optimised(graph, function.source, body.last_return?)) {
            Some(true) => self.optimised_returns += 1,
            Some(false) => self.plain_returns += 1,
            None => {}
        }
        if !graph.arcs.iter().any(|arc| arc.is_branch && !arc.is_exception) {
            return;
        }
        let layout = Layout::new(graph, function.source);
        let mut is_explained = vec![false; graph.blocks.len()];
        if let Some((decisions, body)) = body {
            self.sources[function.source].name(decisions, body, &layout, flow, tally, &mut is_explained);
        }
        for stretch in graph.stretches.iter().filter(|one| !is_explained[one.block] && layout.is_test(one.block)) {
            self.sources[stretch.source].unexplained.extend(graph.lines[stretch.lines.clone()].last());
        }
    }

    /// Adds the named records to those of each source, and marks the numbered ones that they stand for.
    pub fn finish(mut self, files: &mut [FileCoverage]) {
        // Name nothing in optimised code: tests are copied and merged, so a match may have only part of the counts.
        if 2 * self.optimised_returns > self.plain_returns {
            return;
        }
        for (at, data) in files.iter_mut().enumerate().filter(|(_, data)| !data.branches.is_empty()) {
            if let Some(decisions) = self.decisions(at) {
                std::mem::take(&mut self.sources[at]).finish(&decisions, data);
            }
        }
    }
}

impl Source {
    fn name(
        &mut self,
        decisions: &Decisions,
        body: &Body,
        layout: &Layout<'_>,
        flow: &Flow,
        tally: &Tally,
        is_explained: &mut [bool],
    ) {
        for group in body.groups.clone().map(|at| decisions.group(at)).filter(|group| group.is_clear) {
            let tests = layout.tests_on(&group.lines);
            let Some(matches) = matching::of(group, &layout.without_handlers(&tests), layout) else { continue };
            let conditions: Option<Vec<_>> = matches.iter().map(|one| conditions(one, layout.graph, tally)).collect();
            let Some(conditions) = conditions else { continue };
            self.conditions.extend(conditions.into_iter().flatten());
            for &(side, arc) in matches.iter().flat_map(|one| &one.arcs) {
                let taken = Count(flow.arcs[arc].try_into().unwrap_or(0));
                let evaluated = flow.blocks[layout.graph.arcs[arc].from] > 0;
                self.branches.push(Branch { naming: Naming::MATCHED, ..Branch::at(side, taken, evaluated) });
            }
            tests.into_iter().for_each(|block| is_explained[block] = true);
        }
    }

    fn finish(mut self, decisions: &Decisions, data: &mut FileCoverage) {
        // An unexplained test disputes every group that shares a line with it, directly or through other groups, since
        // a line's numbered branches are kept or replaced together.
        let (mut lines, mut groups) = (HashSet::default(), HashSet::default());
        while let Some(line) = self.unexplained.pop() {
            if !lines.insert(line) {
                continue;
            }
            for group in decisions.groups_on(line).filter(|&at| groups.insert(at)).map(|at| decisions.group(at)) {
                self.unexplained.extend(&group.lines);
                let disputed = |side| Branch { naming: Naming::DISPUTED, ..Branch::at(side, Count(0), false) };
                self.branches.extend(sides_of(group).into_iter().map(disputed));
            }
        }
        let naming = |line: u32| match decisions.groups_on(line).next() {
            None => Naming::PLAIN,
            Some(_) if lines.contains(&line) => Naming::DISPUTED,
            Some(_) => Naming::MATCHED,
        };
        data.branches.iter_mut().for_each(|branch| branch.naming = naming(branch.line));
        data.conditions.iter_mut().for_each(|condition| condition.naming = naming(condition.line));
        data.branches.append(&mut self.branches);
        data.conditions.append(&mut self.conditions);
    }
}

fn side(span: Span, value: bool) -> Side {
    Side { place: Place { span, ..Place::default() }, is_false: !value }
}

fn sides_of(group: &Group) -> Vec<Side> {
    let of = |decision: &Decision| -> Vec<Side> {
        match &decision.role {
            Role::Switch { cases } => {
                cases.iter().map(|case| case.span).chain([decision.span]).map(|span| side(span, true)).collect()
            }
            _ => decision.conditions.iter().flat_map(|one| [true, false].map(|value| side(one.span, value))).collect(),
        }
    };
    group.decisions().flat_map(of).collect()
}

/// The MC/DC outcomes of a decision, if gcc measured them. `None` if gcc grouped the conditions differently.
fn conditions(found: &Match<'_>, graph: &Graph, tally: &Tally) -> Option<Vec<Condition>> {
    let Match { decision, arcs } = found;
    let mut recorded = arcs.iter().map(|&(_, arc)| graph.blocks[graph.arcs[arc].from].decision);
    if matches!(decision.role, Role::Switch { .. }) || recorded.clone().all(|recorded| recorded.is_none()) {
        return Some(Vec::new());
    }
    let (counter, size) = recorded.next()?.filter(|(_, size)| *size as usize == decision.conditions.len())?;
    let outcome = |(&(side, arc), at): (&(Side, usize), u32)| {
        let shown = tally.conditions.get(2 * counter + usize::from(!graph.arcs[arc].is_first)).copied().unwrap_or(0);
        Condition {
            site: Some(Box::new(ConditionSite::new(decision.span, Some(side.place)))),
            naming: Naming::MATCHED,
            ..Condition::new(decision.span.start.line, size, at / 2, !side.is_false, Count(shown >> (at / 2) & 1))
        }
    };
    Some(arcs.iter().zip(0..).map(outcome).collect())
}
