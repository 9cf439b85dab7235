//! Decides which function each name means.
//!
//! There are no types to go by, only scopes, nearby declarations and the number of arguments. A name that could as
//! well mean a function that ran leads nowhere, so that no way in promises lines that it cannot reach.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::graph::{CallSite, Edge, Graph};
use super::record::{Body, Need, Node, NodeId, Origin, Reference, Scan, Word};
use crate::index::Project;
use crate::source::structure::Form;

/// Of the functions that share a name, only this many are looked at: those whose files are nearest.
const MOST_NAMESAKES: usize = 16;
/// A call that fits more overloads than this leads to none.
const MOST_OVERLOADS: usize = 3;
/// On an object of unknown type, these are more likely the standard library's than the project's.
const COMMON_METHODS: &str = "append assign at back begin c_str clear close compare count data emplace emplace_back empty \
    end erase find first flush front get insert length load lock open pop pop_back push push_back read release reserve \
    reset resize size store str substr swap top unlock value wait what write";

/// What shows that a function is not dead.
#[derive(Default)]
pub struct References {
    /// The names that are used where it is not certain which function they mean.
    pub names: HashSet<Word>,
    pub nodes: HashSet<NodeId>,
    /// The names on lines that ran, and in tables.
    pub by_live_code: HashSet<Word>,
}

pub fn link(project: &Project, scans: &[Scan]) -> (Graph, References) {
    let mut graph = join(scans);
    let (classes, mut edges) = link_classes(&mut graph, scans);
    let linker = Linker::new(project, &graph, scans, classes);
    let found: Vec<Found> =
        scans.par_iter().enumerate().map(|(file, scan)| linker.link_file(file as u32, scan)).collect();
    let (mut sites, mut references) = (Vec::new(), References::default());
    for found in found {
        edges.extend(found.edges);
        sites.extend(found.sites);
        references.names.extend(found.references.names);
        references.nodes.extend(found.references.nodes);
        references.by_live_code.extend(found.references.by_live_code);
    }
    graph.connect(edges, sites);
    (graph, references)
}

/// Joins the nodes and bodies of all files into one graph, and renumbers them.
fn join(scans: &[Scan]) -> Graph {
    let mut graph = Graph::default();
    for scan in scans {
        let (nodes, bodies) = (graph.nodes.len() as NodeId, graph.bodies.len() as u32);
        graph.starts.push((nodes, bodies));
        graph
            .nodes
            .extend(scan.nodes.iter().map(|node| Node { body: node.body.map(|at| at + bodies), ..node.clone() }));
        graph
            .bodies
            .extend(scan.bodies.iter().map(|body| Body { node: body.node.map(|at| at + nodes), ..body.clone() }));
        graph.owners.push(scan.owners.iter().map(|owner| owner.map(|at| at + nodes)).collect());
    }
    graph
}

/// A class's name, with its file if it is private to one.
type Class = (Word, Option<u32>);

fn class_of(body: &Body) -> Class {
    (body.owner, body.is_internal.then_some(body.file))
}

/// A virtual call does not name the override's class. So if no member of a class ran, its overrides and destructor are
/// linked to the code that constructs it.
fn link_classes(graph: &mut Graph, scans: &[Scan]) -> (HashMap<Class, NodeId>, Vec<Edge>) {
    let declared = scans.iter().flat_map(|scan| &scan.declared).filter(|declared| declared.may_override);
    let overrides: HashSet<(Word, Word)> = declared.map(|declared| (declared.class, declared.name)).collect();
    let members = || graph.bodies.iter().filter(|body| body.is_member);
    let used: HashSet<Class> = members().filter(|body| body.node.is_none()).map(class_of).collect();
    let (mut classes, mut edges) = (HashMap::default(), Vec::new());
    for body in members().filter(|body| !used.contains(&class_of(body)) && !body.is_constructor()) {
        let Some(to) = body.node.filter(|_| body.is_destructor || overrides.contains(&(body.owner, body.name))) else {
            continue;
        };
        let from = *classes.entry(class_of(body)).or_insert_with(|| {
            graph.nodes.push(Node { is_link: true, ..Node::new(body.file, 0, Need::Unknown, None) });
            graph.nodes.len() as NodeId - 1
        });
        edges.push(Edge { from, to, is_guess: !body.is_destructor, line: 0 });
    }
    (classes, edges)
}

#[derive(Default)]
struct Found {
    edges: Vec<Edge>,
    sites: Vec<CallSite>,
    references: References,
}

struct Linker<'a> {
    project: &'a Project,
    graph: &'a Graph,
    /// Functions by name and owner, in file order. The owner `Word::NONE` lists all functions of that name.
    named: HashMap<(Word, Word), Vec<&'a Body>>,
    /// By name: the last definition, and whether there is another.
    macros: HashMap<Word, (NodeId, bool)>,
    /// Field types by class and name. The class `Word::NONE` has the type of all fields of that name, if they agree.
    fields: HashMap<(Word, Word), Word>,
    classes: HashMap<Class, NodeId>,
    common_methods: HashSet<Word>,
}

impl<'a> Linker<'a> {
    fn new(project: &'a Project, graph: &'a Graph, scans: &[Scan], classes: HashMap<Class, NodeId>) -> Self {
        let bodies = || graph.bodies.iter().filter(|body| !body.is_destructor && body.name != Word::NONE);
        let missed: HashSet<Word> = bodies().filter(|body| body.node.is_some()).map(|body| body.name).collect();
        let mut named: HashMap<_, Vec<_>> = HashMap::default();
        for body in bodies().filter(|body| missed.contains(&body.name)) {
            named.entry((body.name, Word::NONE)).or_default().push(body);
            if body.owner != Word::NONE {
                named.entry((body.name, body.owner)).or_default().push(body);
            }
        }
        let mut fields = HashMap::default();
        for &[class, name, of] in scans.iter().flat_map(|scan| &scan.fields) {
            for class in [class, Word::NONE] {
                fields
                    .entry((class, name))
                    .and_modify(|known| *known = if *known == of { of } else { Word::NONE })
                    .or_insert(of);
            }
        }
        let mut macros = HashMap::default();
        for (scan, (first, _)) in scans.iter().zip(&graph.starts) {
            for &(name, node) in &scan.macros {
                macros.insert(name, (first + node, macros.contains_key(&name)));
            }
        }
        Self {
            project,
            graph,
            named,
            macros,
            fields,
            classes,
            common_methods: COMMON_METHODS.split(' ').map(Word::of).collect(),
        }
    }

    fn link_file(&self, file: u32, scan: &Scan) -> Found {
        let ((first_node, first_body), mut found) = (self.graph.starts[file as usize], Found::default());
        let jump = |&(from, to, line)| Edge { from: first_node + from, to: first_node + to, is_guess: false, line };
        found.edges.extend(scan.jumps.iter().map(jump));
        let own_macros: HashMap<Word, NodeId> =
            scan.macros.iter().map(|&(name, node)| (name, first_node + node)).collect();
        for reference in &scan.references {
            let (body, Reference { name, line, origin, form, .. }) =
                (reference.body.map(|at| at + first_body), *reference);
            let caller = body.map(|at| &self.graph.bodies[at as usize]);
            if let (Origin::Node(from), Form::Call | Form::Object) = (origin, form) {
                let class = [Some(file), None].into_iter().find_map(|file| self.classes.get(&(name, file)));
                let own_macro = own_macros.get(&name).map(|&node| (node, false));
                let links =
                    own_macro.or(self.macros.get(&name).copied()).into_iter().chain(class.map(|&node| (node, false)));
                found.edges.extend(links.map(|(to, is_guess)| Edge { from: first_node + from, to, is_guess, line }));
            }
            let Some(namesakes) = self.named.get(&(name, Word::NONE)) else { continue };
            let (callees, is_sure) = self.resolve(reference, namesakes, file, caller);
            let is_own = |callee: &Body| caller.is_some_and(|caller| std::ptr::eq(caller, callee));
            if matches!(callees[..], [callee] if is_sure && (callee.is_internal || is_own(callee))) {
                found.references.nodes.extend(callees[0].node.filter(|_| !is_own(callees[0])));
            } else {
                found.references.names.insert(name);
            }
            if matches!(
                (origin, form),
                (Origin::Ran, Form::MemberCall | Form::Value) | (Origin::Unmeasured, Form::Value)
            ) {
                found.references.by_live_code.insert(name);
            }
            if callees.len() > MOST_OVERLOADS || callees.iter().any(|callee| callee.node.is_none()) {
                continue;
            }
            let is_guess = !is_sure || callees.len() > 1;
            for to in callees.iter().filter(|callee| !is_own(callee)).filter_map(|callee| callee.node) {
                match origin {
                    Origin::Guarded(_) | Origin::Ran if is_guess && form != Form::MemberCall => continue,
                    Origin::Node(from) | Origin::Guarded(from) => {
                        found.edges.push(Edge { from: first_node + from, to, is_guess, line })
                    }
                    Origin::Ran | Origin::Unmeasured => {}
                }
                let never_ran = !matches!(origin, Origin::Ran | Origin::Guarded(_));
                found.sites.push(CallSite { callee: to, never_ran, file, body, line });
            }
        }
        found
    }

    /// The functions that fit best, and whether their scope is certain.
    fn resolve(
        &self,
        reference: &Reference,
        namesakes: &[&'a Body],
        file: u32,
        caller: Option<&Body>,
    ) -> (Vec<&'a Body>, bool) {
        let Reference { name, scope, object, form, .. } = *reference;
        let own_scope = caller.map_or(Word::NONE, |caller| caller.owner);
        let field = |class| self.fields.get(&(class, object)).copied().filter(|_| object != Word::NONE);
        let scope = field(own_scope).or_else(|| field(Word::NONE)).unwrap_or(scope);
        let fitting = |bodies: &[&'a Body], fits: &dyn Fn(&Body) -> bool| self.fitting(bodies, fits, reference, file);
        let in_scope = |owner: Word| {
            let bodies = self.named.get(&(name, owner)).filter(|_| owner != Word::NONE)?;
            fitting(bodies, &|body| form != Form::Value || !body.is_constructor())
        };
        // A method on an object of unknown type is only taken if no other class has one of its name.
        let sole_method = || {
            let methods = || namesakes.iter().filter(|body| body.is_member);
            let owner = namesakes.iter().take(MOST_NAMESAKES).find(|body| body.is_member)?.owner;
            let is_sole = self.named.get(&(name, owner))?.len() == namesakes.len()
                || namesakes.len() <= MOST_NAMESAKES && methods().all(|body| body.owner == owner);
            (is_sole && !self.common_methods.contains(&name)).then(|| in_scope(owner))?
        };
        let free = || fitting(namesakes, &|body| !body.is_member);
        let (sure, guess): (_, &dyn Fn() -> Option<Vec<&'a Body>>) = match form {
            _ if scope == Word::of("std") => (None, &|| None),
            Form::Other => (None, &|| None),
            Form::Object => (in_scope(name), &|| None),
            Form::MemberCall => (in_scope(if scope == Word::of("this") { own_scope } else { scope }), &sole_method),
            Form::Call if scope != Word::NONE => {
                (in_scope(scope).or_else(|| in_scope(name)), &|| free().or_else(sole_method))
            }
            Form::Call => (in_scope(own_scope).or_else(|| in_scope(name)).or_else(free), &|| {
                sole_method().filter(|_| own_scope != Word::NONE)
            }),
            Form::Value if scope != Word::NONE => (in_scope(scope), &|| None),
            Form::Value => (free(), &|| None),
        };
        sure.map_or_else(|| (guess().unwrap_or_default(), false), |bodies| (bodies, true))
    }

    /// The overloads that best fit the arguments, among those visible from `file`. Ties go to the nearest paths.
    fn fitting(
        &self,
        bodies: &[&'a Body],
        fits: &dyn Fn(&Body) -> bool,
        reference: &Reference,
        file: u32,
    ) -> Option<Vec<&'a Body>> {
        let middle = bodies.partition_point(|body| body.file < file);
        let near = bodies[middle.saturating_sub(MOST_NAMESAKES / 2)..].iter().take(MOST_NAMESAKES).copied();
        let is_visible = |body: &Body| !body.is_internal || body.file == file || reference.form == Form::MemberCall;
        // A declaration may give default values, so a call can have fewer arguments than the definition has parameters.
        let spare = |body: &Body| {
            body.parameters.zip(reference.arguments).map_or(Some(0), |(has, given)| has.checked_sub(given))
        };
        // The folders that two paths share, and one more for the very same file.
        let path = |file: u32| self.project.files[file as usize].name.bytes();
        let likeness = |body: &Body| {
            let shared = path(file).zip(path(body.file)).take_while(|(a, b)| a == b);
            shared.filter(|(byte, _)| *byte == b'/').count() + usize::from(body.file == file)
        };
        let score = |body: &Body| Some((std::cmp::Reverse(spare(body)?), likeness(body)));
        let scored: Vec<_> =
            near.filter(|body| fits(body) && is_visible(body)).filter_map(|body| Some((score(body)?, body))).collect();
        let best = scored.iter().map(|(score, _)| *score).max()?;
        Some(scored.into_iter().filter(|(score, _)| *score == best).map(|(_, body)| body).collect())
    }
}
