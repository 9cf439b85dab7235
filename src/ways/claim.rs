//! Gives each node to one way in. The way that reaches the most lines takes all that it reaches, and so on with the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dead::Standings;
use super::graph::Graph;
use super::record::NodeId;

/// Comparing the ways exactly takes quadratic time at worst. After this many passes over the graph, they are taken in
/// the order of their estimates.
const MOST_PASSES: usize = 16;

/// A node that a test can get to, with all that lies behind it.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub start: NodeId,
    pub lines: u64,
    pub functions: u64,
    /// Whether some call behind it is a guess, or some function's lines are estimated.
    pub is_estimated: bool,
}

/// A function in the tree behind a way in.
pub struct Behind {
    pub node: NodeId,
    /// 0 if the way in calls it.
    pub depth: usize,
    /// Its missed lines, including those of the functions that it leads to.
    pub lines: u64,
    pub is_guess: bool,
}

#[derive(Clone, Copy, Default)]
struct Claim {
    is_taken: bool,
    is_guess: bool,
    parent: Option<NodeId>,
    /// The node's missed lines, including those of the nodes below it.
    lines: u64,
}

pub struct Claims(Vec<Claim>);

/// The live ways and the dead ones, each with the largest first.
pub fn claim(graph: &Graph, standings: &Standings) -> (Vec<Way>, Vec<Way>, Claims) {
    let mut claimer = Claimer {
        graph,
        claims: vec![Claim::default(); graph.nodes.len()],
        seen: vec![0; graph.nodes.len()],
        searches: 0,
        budget: MOST_PASSES * (graph.nodes.len() + graph.edges().len()) + 100_000,
        estimates: estimates(graph),
    };
    let is_called = called(graph);
    let is_dead = |node: NodeId| standings.dead.contains(&node);
    let mut live = claimer.round(|node| !is_called[node as usize] && !is_dead(node));
    // Functions that only dead code calls are dead too, so first claim those that other code also needs.
    live.extend(claimer.round(|node| standings.needed.contains(&node)));
    let mut dead = claimer.round(is_dead);
    // The remaining functions are only called from within a cycle.
    live.extend(claimer.round(|_| true));
    for ways in [&mut live, &mut dead] {
        ways.retain(|way| way.lines + way.functions > 0);
        ways.sort_by_key(|way| {
            (
                Reverse((way.lines, way.functions)),
                graph.nodes[way.start as usize].file,
                graph.nodes[way.start as usize].line,
                way.start,
            )
        });
    }
    (live, dead, Claims(claimer.claims))
}

/// For each node, whether another leads to it. A macro or a class that nothing uses leads nowhere.
fn called(graph: &Graph) -> Vec<bool> {
    let mut is_called = vec![false; graph.nodes.len()];
    let mut waiting: Vec<NodeId> = graph.ids().filter(|&node| !graph.nodes[node as usize].is_link).collect();
    while let Some(node) = waiting.pop() {
        for edge in graph.edges_from(node) {
            if !std::mem::replace(&mut is_called[edge.to as usize], true) && graph.nodes[edge.to as usize].is_link {
                waiting.push(edge.to);
            }
        }
    }
    is_called
}

/// For each node, the lines that it reaches, with a function counted once for each path to it.
fn estimates(graph: &Graph) -> Vec<u64> {
    let (mut sums, mut is_entered) = (vec![0u64; graph.nodes.len()], vec![false; graph.nodes.len()]);
    let mut waiting: Vec<(NodeId, bool)> = graph.ids().rev().map(|node| (node, false)).collect();
    while let Some((node, is_left)) = waiting.pop() {
        let next = graph.edges_from(node).iter().map(|edge| edge.to);
        if is_left {
            sums[node as usize] =
                next.fold(graph.nodes[node as usize].lines.into(), |sum, to| sums[to as usize].saturating_add(sum));
        } else if !std::mem::replace(&mut is_entered[node as usize], true) {
            waiting.push((node, true));
            waiting.extend(next.map(|to| (to, false)));
        }
    }
    sums
}

struct Claimer<'a> {
    graph: &'a Graph,
    claims: Vec<Claim>,
    /// The last search that came to each node.
    seen: Vec<u32>,
    searches: u32,
    budget: usize,
    estimates: Vec<u64>,
}

impl Claimer<'_> {
    fn round(&mut self, may_start: impl Fn(NodeId) -> bool) -> Vec<Way> {
        let (graph, mut ways, mut reached) = (self.graph, Vec::new(), Vec::new());
        let is_open = |&node: &NodeId| !self.claims[node as usize].is_taken && !graph.nodes[node as usize].is_link;
        let starts = graph.ids().filter(is_open).filter(|&node| may_start(node));
        let mut queue: BinaryHeap<_> = starts.map(|node| (self.estimates[node as usize], Reverse(node))).collect();
        while let Some((_, Reverse(start))) = queue.pop() {
            if self.claims[start as usize].is_taken {
                continue;
            }
            self.search(start, &mut reached);
            let lines = reached.iter().map(|&node| u64::from(graph.nodes[node as usize].lines)).sum();
            if self.budget > 0 && queue.peek().is_some_and(|(next, _)| *next > lines) {
                queue.push((lines, Reverse(start)));
            } else {
                ways.push(self.take(&reached));
            }
        }
        ways
    }

    /// Finds the free nodes that `start` leads to, each after its caller.
    fn search(&mut self, start: NodeId, reached: &mut Vec<NodeId>) {
        self.searches += 1;
        (self.seen[start as usize], self.claims[start as usize]) = (self.searches, Claim::default());
        reached.clear();
        reached.push(start);
        let mut next = 0;
        while let Some(&node) = reached.get(next) {
            let edges = self.graph.edges_from(node);
            for (edge, to) in edges.iter().map(|edge| (edge, edge.to as usize)) {
                if !self.claims[to].is_taken && std::mem::replace(&mut self.seen[to], self.searches) != self.searches {
                    self.claims[to] = Claim { is_guess: edge.is_guess, parent: Some(node), ..Claim::default() };
                    reached.push(edge.to);
                }
            }
            (self.budget, next) = (self.budget.saturating_sub(edges.len() + 1), next + 1);
        }
    }

    fn take(&mut self, reached: &[NodeId]) -> Way {
        let mut way = Way { start: reached[0], lines: 0, functions: 0, is_estimated: false };
        for &at in reached.iter().rev() {
            let (node, claim) = (&self.graph.nodes[at as usize], &mut self.claims[at as usize]);
            (claim.is_taken, claim.lines) = (true, claim.lines + u64::from(node.lines));
            way.lines += u64::from(node.lines);
            way.functions += u64::from(node.functions);
            way.is_estimated |= node.is_estimated || claim.is_guess && claim.lines > 0;
            if let Claim { parent: Some(parent), lines, .. } = *claim {
                self.claims[parent as usize].lines += lines;
            }
        }
        way
    }
}

impl Claims {
    pub fn behind(&self, graph: &Graph, start: NodeId) -> impl Iterator<Item = Behind> {
        let mut waiting = vec![(start, 0, false)];
        std::iter::from_fn(move || {
            loop {
                let (node, depth, is_guess) = waiting.pop()?;
                let is_shown = node != start && graph.nodes[node as usize].need.is_call();
                let children = graph.edges_from(node).iter().map(|edge| edge.to);
                let mut children: Vec<NodeId> =
                    children.filter(|&to| self.0[to as usize].parent == Some(node)).collect();
                children.sort_by_key(|&child| (self.0[child as usize].lines, Reverse(child)));
                let entry = |child: NodeId| {
                    (child, depth + usize::from(is_shown), self.0[child as usize].is_guess || is_guess && !is_shown)
                };
                waiting.extend(children.into_iter().map(entry));
                if is_shown {
                    return Some(Behind { node, depth, lines: self.0[node as usize].lines, is_guess });
                }
            }
        })
    }
}
