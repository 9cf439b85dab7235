//! The ways in to what never ran: which functions lie behind each untaken branch, and behind each function that no
//! measured code calls.
//!
//! Calls are told from the names in the sources, so this works for every kind of report. `scan` divides each file's
//! missed lines among nodes, `link` joins the nodes by the names that they use, `dead` finds the functions that nothing
//! names, and `claim` gives each node to one way in.

mod claim;
mod dead;
mod graph;
mod guards;
mod link;
mod nesting;
mod record;
mod rest;
mod route;
mod scan;
mod tests_near;
mod words;

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::index::{File, FunctionId, Project};
use crate::model::CodeCategory;
use crate::symbol::ANONYMOUS;
pub use claim::{Behind, Way};
use graph::Graph;
use record::{Body, Scan};
pub use record::{Need, Node, NodeId};
use scan::Wanted;

pub struct Ways {
    /// The largest first. With `dead`, they hold each missed line of product code once.
    pub live: Vec<Way>,
    /// The functions that nothing refers to, each with what only such functions lead to.
    pub dead: Vec<Way>,
    /// Whether any source was read. If not, the ways are only functions, each with its own lines.
    pub has_sources: bool,
    /// Each member's specialisation. It is noted here so that class pages need not read the sources again.
    pub specialisations: BTreeMap<FunctionId, String>,
    graph: Graph,
    claims: claim::Claims,
    steps: route::Steps,
}

impl Ways {
    pub fn new(project: &Project) -> Self {
        let is_product = |file: &File| file.category == CodeCategory::Product;
        let wanted = Wanted::new(project.files.iter().filter(|file| is_product(file)));
        let scan = |(at, file)| if is_product(file) { scan::scan(file, at as u32, &wanted) } else { Scan::default() };
        let scans: Vec<Scan> = project.files.par_iter().enumerate().map(scan).collect();
        let (graph, references) = link::link(project, &scans);
        let standings = dead::judge(project, &scans, &references, &graph);
        let (live, dead, claims) = claim::claim(&graph, &standings);
        let steps = route::Steps::new(&graph, &live, &dead);
        let has_sources = scans.iter().any(|scan| scan.is_read);
        let of_file = |(scan, file): (Scan, u32)| {
            scan.specialisations.into_iter().map(move |(index, name)| (FunctionId { file, index }, name))
        };
        let specialisations = scans.into_iter().zip(0..).flat_map(of_file).collect();
        Self { live, dead, has_sources, specialisations, graph, claims, steps }
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.graph.nodes[id as usize]
    }

    fn body(&self, id: NodeId) -> Option<&Body> {
        Some(&self.graph.bodies[self.node(id).body? as usize])
    }

    /// The measured function that the node is, or lies in.
    pub fn function(&self, id: NodeId) -> Option<FunctionId> {
        Some(FunctionId { file: self.node(id).file, index: self.body(id)?.measured? })
    }

    /// The qualified name of the node's function; empty for lines outside any.
    pub fn name(&self, project: &Project, id: NodeId) -> String {
        self.body(id).map(|body| body.title(project)).unwrap_or_default()
    }

    /// The qualified name without `(anonymous namespace)`, which tells a reader nothing.
    pub fn plain_name(&self, project: &Project, id: NodeId) -> String {
        let name = self.name(project, id);
        if name.contains('(') { name.replace(&format!("{ANONYMOUS}::"), "") } else { name }
    }

    /// The function's name with only its class, if it has one.
    pub fn short_name(&self, project: &Project, id: NodeId) -> String {
        self.body(id).map(|body| body.short_title(project)).unwrap_or_default()
    }

    /// The functions behind `way`, each before those that it leads to, and the larger first.
    pub fn behind(&self, way: &Way) -> impl Iterator<Item = Behind> {
        self.claims.behind(&self.graph, way.start)
    }
}
