//! The nodes of all files, and the calls between them.

use foldhash::HashSet;

use super::record::{Body, Node, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    /// Whether the name could mean another function.
    pub is_guess: bool,
    /// The line of the call, in the file of `from`.
    pub line: u32,
}

/// A place that names a function which never ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallSite {
    pub callee: NodeId,
    pub never_ran: bool,
    pub file: u32,
    pub body: Option<u32>,
    pub line: u32,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub bodies: Vec<Body>,
    /// By file and line record, as in [`Scan::owners`](super::record::Scan::owners).
    pub owners: Vec<Vec<Option<NodeId>>>,
    /// By file, the numbers of its first node and its first body.
    pub starts: Vec<(NodeId, u32)>,
    /// Sorted, and one for each calling function.
    sites: Vec<CallSite>,
    /// Sorted, and one for each pair of nodes.
    edges: Vec<Edge>,
    /// By node, where its edges start.
    first_edges: Vec<u32>,
}

impl Graph {
    pub fn connect(&mut self, mut edges: Vec<Edge>, mut sites: Vec<CallSite>) {
        edges.sort_unstable();
        edges.dedup_by_key(|edge| (edge.from, edge.to));
        sites.sort_unstable();
        sites.dedup_by_key(|site| (site.callee, site.file, site.body));
        let first = |node: NodeId| edges.partition_point(|edge| edge.from < node) as u32;
        self.first_edges = (0..=self.nodes.len() as NodeId).map(first).collect();
        (self.edges, self.sites) = (edges, sites);
    }

    pub fn ids(&self) -> std::ops::Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    pub fn edges_from(&self, node: NodeId) -> &[Edge] {
        &self.edges[self.first_edges[node as usize] as usize..self.first_edges[node as usize + 1] as usize]
    }

    /// All nodes that `starts` lead to, including `starts` themselves.
    pub fn reached_from(&self, starts: impl Iterator<Item = NodeId>) -> HashSet<NodeId> {
        let (mut reached, mut waiting) = (HashSet::default(), Vec::from_iter(starts));
        while let Some(node) = waiting.pop() {
            if reached.insert(node) {
                waiting.extend(self.edges_from(node).iter().map(|edge| edge.to));
            }
        }
        reached
    }

    /// The places that call `callee`, with those that ran first.
    pub fn sites_of(&self, callee: NodeId) -> &[CallSite] {
        let from = &self.sites[self.sites.partition_point(|site| site.callee < callee)..];
        &from[..from.partition_point(|site| site.callee == callee)]
    }
}
