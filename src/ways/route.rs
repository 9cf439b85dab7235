//! How to get to one function, or to the lines that a patch missed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use super::graph::Graph;
use super::{NodeId, Way, Ways};
use crate::change::Patch;
use crate::index::{FunctionId, Project};

/// Of a longer path, only the last calls are named.
const MOST_CALLS: usize = 6;

/// The shortest path to a node from code that ran, or else from a function that no measured code calls.
pub struct Route {
    pub start: NodeId,
    /// The functions between `start` and the node.
    pub through: Vec<NodeId>,
    /// How many functions are left out before `through`.
    pub skipped: usize,
    pub is_dead: bool,
}

pub struct Caller {
    /// Empty for a table or a macro.
    pub name: String,
    pub file: usize,
    pub line: u32,
    pub ran: bool,
}

/// Changed lines that never ran, all of one node.
pub struct PatchWay {
    pub node: NodeId,
    pub lines: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Step {
    start: NodeId,
    /// The function before it, unless that is the start.
    previous: Option<NodeId>,
    /// How many functions lie between the start and it.
    between: u32,
    is_dead: bool,
}

pub struct Steps(Vec<Option<Step>>);

impl Steps {
    pub fn new(graph: &Graph, live: &[Way], dead: &[Way]) -> Self {
        let mut steps: Vec<Option<Step>> = vec![None; graph.nodes.len()];
        let is_call = |node: NodeId| graph.nodes[node as usize].need.is_call();
        let (calls, branches): (Vec<_>, Vec<_>) = live.iter().map(|way| way.start).partition(|&start| is_call(start));
        for (starts, is_dead) in [(branches, false), (calls, false), (dead.iter().map(|way| way.start).collect(), true)]
        {
            let mut waiting: VecDeque<_> =
                starts.into_iter().filter(|&start| steps[start as usize].is_none()).collect();
            for &start in &waiting {
                steps[start as usize] = Some(Step { start, previous: None, between: 0, is_dead });
            }
            while let Some((node, step)) = waiting.pop_front().and_then(|node| Some((node, steps[node as usize]?))) {
                let is_named = node != step.start && is_call(node);
                let next =
                    if is_named { Step { previous: Some(node), between: step.between + 1, ..step } } else { step };
                for edge in graph.edges_from(node) {
                    if steps[edge.to as usize].is_none() {
                        steps[edge.to as usize] = Some(next);
                        waiting.push_back(edge.to);
                    }
                }
            }
        }
        Self(steps)
    }
}

impl Ways {
    pub fn route(&self, node: NodeId) -> Route {
        let step = |node: NodeId| self.steps.0[node as usize];
        let Step { start, previous, between, is_dead } =
            step(node).unwrap_or(Step { start: node, previous: None, between: 0, is_dead: false });
        let mut through: Vec<_> =
            std::iter::successors(previous, |&node| step(node)?.previous).take(MOST_CALLS).collect();
        through.reverse();
        Route { start, skipped: between as usize - through.len(), through, is_dead }
    }

    /// The callers of a node, with those whose line ran first.
    pub fn callers<'a>(&'a self, project: &'a Project, node: NodeId) -> impl ExactSizeIterator<Item = Caller> + 'a {
        self.graph.sites_of(node).iter().map(|site| Caller {
            name: site.body.map(|body| self.graph.bodies[body as usize].short_title(project)).unwrap_or_default(),
            file: site.file as usize,
            line: site.line,
            ran: !site.never_ran,
        })
    }

    /// The node of a function that never ran, if its source was read.
    pub fn node_of(&self, project: &Project, id: FunctionId) -> Option<NodeId> {
        let node = self.owner(project, id.file as usize, project.function(id).1.line()?)?;
        (self.function(node) == Some(id)
            && self.node(node).need.is_call()
            && self.body(node)?.name != super::record::Word::NONE)
            .then_some(node)
    }

    fn owner(&self, project: &Project, file: usize, line: u32) -> Option<NodeId> {
        let record = project.files[file].data.lines.binary_search_by_key(&line, |line| line.number).ok()?;
        *self.graph.owners[file].get(record)?
    }

    /// The patch's missed lines by the node that they are in, the most first.
    pub fn of_patch(&self, project: &Project, patch: &Patch) -> Vec<PatchWay> {
        let mut by_node: BTreeMap<NodeId, Vec<u32>> = BTreeMap::new();
        for (&file, patched) in &patch.files {
            for (node, line) in patched.missed.iter().filter_map(|&line| Some((self.owner(project, file, line)?, line)))
            {
                by_node.entry(node).or_default().push(line);
            }
        }
        let mut ways: Vec<_> = by_node.into_iter().map(|(node, lines)| PatchWay { node, lines }).collect();
        ways.sort_by_key(|way| Reverse(way.lines.len()));
        ways
    }
}
