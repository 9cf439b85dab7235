//! The tree of namespaces and classes, across files.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashMapExt, HashSet};
use rayon::prelude::*;

use super::file::File;
use super::function::State;
use super::{FunctionId, ROOT};
use crate::model::{CodeCategory, Metric, Ratio, Totals};
use crate::symbol::{ANONYMOUS, Evidence, Part};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A mangled name does not say what a scope is, and nothing else showed it.
    #[default]
    Unknown,
    Namespace,
    Class,
}

impl Kind {
    /// What pages call it.
    pub fn label(self) -> &'static str {
        if self == Self::Unknown { "scope" } else { self.key() }
    }

    pub fn key(self) -> &'static str {
        ["unknown", "namespace", "class"][self as usize]
    }
}

#[derive(Default)]
pub struct Scope {
    /// Qualified; empty for the global scope.
    pub name: String,
    /// Where its own name starts in `name`. A local class's own name includes its function.
    own_name: usize,
    pub kind: Kind,
    pub parent: usize,
    /// Product code first, and then by name.
    pub children: Vec<usize>,
    /// Its own functions, by file and line.
    pub functions: Vec<FunctionId>,
    /// The first file that names it.
    pub(super) first_file: usize,
    /// What each file adds to the totals.
    pub files: Vec<(usize, Totals)>,
    /// The totals include nested scopes. A line counts once, however many functions share it.
    pub totals: Totals,
    pub is_estimated: bool,
    /// The first of its files' categories in [`CodeCategory`]'s order, so any product code makes it product.
    pub category: CodeCategory,
    /// The source file that it is private to, if another one has a scope of the same name.
    pub unit: Option<usize>,
}

impl Scope {
    pub fn own_name(&self) -> &str {
        &self.name[self.own_name..]
    }

    /// The scopes around it, with the final `::`.
    pub fn qualifier(&self) -> &str {
        &self.name[..self.own_name]
    }

    /// A scope of unknown kind is taken for a namespace if it holds others, and otherwise for a class.
    pub fn acts_as_namespace(&self) -> bool {
        self.kind == Kind::Namespace || self.kind == Kind::Unknown && !self.children.is_empty()
    }

    /// The one rule for what pages count, list and rank as a class.
    pub fn acts_as_class(&self) -> bool {
        !self.acts_as_namespace()
    }

    /// How many of its files have functions of it, but no lines.
    pub fn files_without_lines(&self) -> usize {
        self.files.iter().filter(|(_, share)| share.lines.total == 0 && share.functions.total > 0).count()
    }

    /// Its headline metric. That is functions if some of its files have no lines, which would give a partial figure.
    pub fn leading(&self) -> (Metric, Ratio) {
        if self.files_without_lines() > 0 { (Metric::Functions, self.totals.functions) } else { self.totals.leading() }
    }

    pub fn is_uncovered_class(&self) -> bool {
        self.kind == Kind::Class && self.totals.functions.hit == 0
    }
}

/// A parent always comes before its children, and the scopes are in the order of their first files.
pub fn build(files: &mut [File]) -> Vec<Scope> {
    let types: Vec<_> = files.iter_mut().map(|file| std::mem::take(&mut file.types)).collect();
    let (mut scopes, types) =
        rayon::join(|| tree(files), || types.iter().flat_map(|types| types.split('\n')).collect::<HashSet<&str>>());
    let shares = files.par_iter().map(|file| shares(file, &scopes)).collect::<Vec<_>>();
    for (at, (file, shares)) in files.iter().zip(shares).enumerate() {
        for (function, index) in file.functions.iter().zip(0..) {
            scopes[file.home(function).scope].functions.push(FunctionId { file: at as u32, index });
        }
        for (scope, totals, is_estimated) in shares {
            let known = (!scopes[scope].files.is_empty()).then_some(scopes[scope].category);
            scopes[scope].category = known.map_or(file.category, |known| known.min(file.category));
            // Reserve just one entry at first, since most scopes are in one file.
            let files = &mut scopes[scope].files;
            files.reserve_exact(usize::from(files.is_empty()));
            files.push((at, totals));
            scopes[scope].totals += &totals;
            scopes[scope].is_estimated |= is_estimated;
        }
    }
    infer_kinds(&mut scopes, &types);
    let mut children = vec![Vec::new(); scopes.len()];
    (1..scopes.len()).for_each(|scope| children[scopes[scope].parent].push(scope));
    children.par_iter_mut().filter(|children| children.len() > 1).for_each(|children| {
        children.sort_unstable_by_key(|&scope| (scopes[scope].category, scopes[scope].own_name(), scopes[scope].unit));
    });
    scopes.iter_mut().zip(children).for_each(|(scope, children)| scope.children = children);
    scopes
}

fn tree(files: &mut [File]) -> Vec<Scope> {
    let homes = files.iter().map(|file| file.homes.len()).sum::<usize>();
    let mut scopes = Vec::with_capacity(homes + 1);
    scopes.push(Scope { kind: Kind::Namespace, ..Scope::default() });
    let shared_names = names_in_several_units(files);
    // By name: the scopes that all files share, and those that are private to the present one.
    let mut shared: HashMap<String, usize> = HashMap::with_capacity(homes);
    let mut name = String::new();
    for (at, file) in files.iter_mut().enumerate() {
        let (is_unit, mut own) = (is_translation_unit(file), HashMap::new());
        for home in &mut file.homes {
            let private = private_name(&home.parts).filter(|(name, _)| is_unit && shared_names.contains(name));
            name.clear();
            let mut scope = ROOT;
            for (depth, part) in home.split().0.iter().enumerate() {
                name.extend([if depth > 0 { "::" } else { "" }, &part.name]);
                if part.evidence == Evidence::Function {
                    continue;
                }
                let unit = private.as_ref().filter(|(_, parts)| depth + 1 >= *parts).map(|_| at);
                let known = if unit.is_some() { &mut own } else { &mut shared };
                scope = known.get(&name).copied().unwrap_or_else(|| {
                    known.insert(name.clone(), scopes.len());
                    let own_name = if scope == ROOT { 0 } else { scopes[scope].name.len() + "::".len() };
                    scopes.push(Scope {
                        name: name.clone(),
                        own_name,
                        parent: scope,
                        first_file: at,
                        unit,
                        ..Scope::default()
                    });
                    scopes.len() - 1
                });
                let is_local = scopes[scope].own_name().len() > part.name.len();
                scopes[scope].kind = scopes[scope].kind.max(match part.evidence {
                    Evidence::Class => Kind::Class,
                    Evidence::Namespace => Kind::Namespace,
                    _ if is_local => Kind::Class,
                    _ => Kind::Unknown,
                });
            }
            home.scope = scope;
        }
    }
    scopes
}

fn is_translation_unit(file: &File) -> bool {
    [".cpp", ".cc", ".cxx", ".C", ".c++", ".mm", ".cu"].iter().any(|end| file.name.ends_with(end))
}

/// The outermost scope inside an anonymous namespace, and how many parts name it.
fn private_name(parts: &[Part]) -> Option<(String, usize)> {
    let length = parts.iter().position(|part| part.name == ANONYMOUS)? + 2;
    Some((parts.get(..length)?.iter().flat_map(|part| [&part.name, "::"]).collect(), length))
}

/// The names that several source files define in anonymous namespaces. Each is a different class in each file.
fn names_in_several_units(files: &[File]) -> HashSet<String> {
    let names = files
        .par_iter()
        .filter(|file| is_translation_unit(file))
        .map(|file| {
            file.homes.iter().filter_map(|home| Some(private_name(&home.parts)?.0)).collect::<HashSet<String>>()
        })
        .collect::<Vec<_>>();
    let mut seen = HashSet::default();
    names.iter().flatten().filter(|name| !seen.insert(name.as_str())).cloned().collect()
}

/// What `file` adds to each scope that it has a function in.
fn shares(file: &File, scopes: &[Scope]) -> Vec<(usize, Totals, bool)> {
    let mut memberships = Vec::with_capacity(file.functions.len() * 3);
    for (index, function) in file.functions.iter().enumerate() {
        let outwards = std::iter::successors(Some(file.home(function).scope), |&scope| {
            (scope != ROOT).then(|| scopes[scope].parent)
        });
        memberships.extend(outwards.map(|scope| (scope as u32, index as u32)));
    }
    memberships.sort_unstable_by_key(|&(scope, index)| u64::from(scope) << 32 | u64::from(index));
    // A function is in several scopes, and mostly adds all of its text to each.
    let has_more = !file.data.conditions.is_empty() || !file.data.regions.is_empty();
    let own = file.functions.iter().map(|function| {
        function.span().map(|span| (if has_more { file.data.totals_in(&span) } else { function.totals() }, span))
    });
    let own: Vec<_> = own.collect();
    let share = |members: &[(u32, u32)]| {
        let places = members.iter().map(|&(_, index)| index as usize);
        let (functions, is_shadowed) =
            (places.clone().map(|at| &file.functions[at]), |&at: &usize| file.functions[at].is_shadowed());
        let mut totals = on_lines(file, places.clone().flat_map(|at| &own[at]));
        if places.clone().any(|at| is_shadowed(&at)) {
            let credited = on_lines(file, places.filter(|at| !is_shadowed(at)).flat_map(|at| &own[at]));
            totals = Totals::from_fn(|metric| Ratio::new(credited.get(metric).hit, totals.get(metric).total));
        }
        totals.functions = Ratio::count(functions.clone().map(|function| function.state != State::NeverRan));
        totals.symbols = Ratio::count(functions.clone().flat_map(|f| file.members(f)).map(|member| member.ran));
        (members[0].0 as usize, totals, functions.clone().any(|function| function.end_is_estimated()))
    };
    memberships.chunk_by(|a, b| a.0 == b.0).map(share).collect()
}

/// Sums the functions' totals and counts shared lines once. They are in source order, so overlap is easy to skip.
fn on_lines<'f>(file: &File, functions: impl Iterator<Item = &'f (Totals, RangeInclusive<u32>)>) -> Totals {
    let (mut totals, mut counted_to) = (Totals::default(), 0);
    for (whole, span) in functions {
        if *span.start() > counted_to {
            totals += whole;
        } else if *span.end() > counted_to {
            totals += &file.data.totals_in(&(counted_to + 1..=*span.end()));
        }
        counted_to = counted_to.max(*span.end());
    }
    totals
}

/// A type is a class, and so is all that is inside one. Only a namespace can hold a namespace.
fn infer_kinds(scopes: &mut [Scope], types: &HashSet<&str>) {
    for at in 1..scopes.len() {
        let is_type = scopes[at].kind == Kind::Unknown && types.contains(&*scopes[at].name);
        if is_type || scopes[scopes[at].parent].kind == Kind::Class {
            scopes[at].kind = Kind::Class;
        }
    }
    for at in (1..scopes.len()).rev() {
        let parent = scopes[at].parent;
        if scopes[at].kind == Kind::Namespace {
            scopes[parent].kind = Kind::Namespace;
        }
    }
}
