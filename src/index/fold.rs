//! Folds a file's symbols into the functions that the programmer wrote.

use std::num::NonZeroU32;

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::function::{DemangledNames, Function, Home, Measures, Member, State, Texts};
use super::parsed::{HomeKey, Parsed};
use super::{lambdas, overloads, signature};
use crate::model::{Count, Symbol, TestSet};
use crate::symbol::{Evidence, NameParser, Part, Role};

#[derive(Default)]
pub struct Folded {
    pub functions: Vec<Function>,
    pub homes: Vec<Home>,
    /// The symbols of the functions, in the functions' order.
    pub members: Vec<Member>,
    pub generated: Vec<Member>,
    pub(super) texts: Texts,
    pub(super) demangled: DemangledNames,
    pub types: String,
}

/// A function before it has its place among the others.
struct Draft<'a> {
    line: Option<u32>,
    is_local: bool,
    name: &'a str,
    signature: &'a str,
    members: &'a [&'a Parsed<'a>],
}

/// Files are folded in parallel; only one this large is worth splitting further.
const SYMBOLS_PER_TASK: usize = 4096;

pub fn fold(symbols: &[Symbol]) -> Folded {
    let tasks = symbols.par_chunks(SYMBOLS_PER_TASK);
    let mut arenas: Vec<Bump> = std::iter::repeat_with(Bump::new).take(tasks.len()).collect();
    let mut parsed: Vec<Vec<Parsed<'_>>> = tasks.zip(&mut arenas).enumerate().map(parse).collect();
    lambdas::align(parsed.iter_mut().flatten());
    let mut order = by_family(parsed.iter().flatten());
    let written = order.partition_point(|parsed| parsed.name.role != Role::Generated);
    let (written, generated) = order.split_at_mut(written);

    let signatures = Bump::new();
    let mut drafts = drafts(written, &signatures);
    drafts.sort_unstable_by(|a, b| {
        let place =
            |draft: &Draft<'_>| draft.line.map_or(u64::MAX, |line| u64::from(line) << 1 | u64::from(draft.is_local));
        place(a)
            .cmp(&place(b))
            .then_with(|| name_order(a).cmp(name_order(b)))
            .then_with(|| (a.signature, a.members[0].index).cmp(&(b.signature, b.members[0].index)))
    });

    let mut folded = Folded {
        functions: Vec::with_capacity(drafts.len()),
        members: Vec::with_capacity(symbols.len() - generated.len()),
        texts: Texts::with_capacity(drafts.iter().map(|draft| draft.name.len() + draft.signature.len()).sum()),
        demangled: DemangledNames::new(parsed.iter().flatten().map(|parsed| parsed.demangled().unwrap_or_default())),
        ..Folded::default()
    };
    let (mut homes, mut instances) = (HashMap::default(), Instances::default());
    for draft in &drafts {
        let function = function(draft, folded.home(draft, &mut homes), &mut instances, &mut folded);
        folded.functions.push(function);
    }
    folded.generated = generated.iter().map(|parsed| member(parsed, false)).collect();
    let types: HashSet<&str> =
        drafts.iter().flat_map(|draft| signature::mentioned_types(&draft.members[0].name)).collect();
    folded.types = types.into_iter().flat_map(|name| [name, "\n"]).collect();
    folded
}

fn parse<'a>((task, (symbols, arena)): (usize, (&'a [Symbol], &'a mut Bump))) -> Vec<Parsed<'a>> {
    let mut parser = NameParser::new(arena);
    let parse = |(symbol, index): (&'a Symbol, usize)| Parsed::new(index as u32, symbol, parser.parse(symbol.name()));
    symbols.iter().zip(task * SYMBOLS_PER_TASK..).map(parse).collect()
}

/// Sorts symbols by scope and name, with generated ones last. Bodies with a line lead, so that wrappers can find them.
fn by_family<'a>(all: impl Iterator<Item = &'a Parsed<'a>>) -> Vec<&'a Parsed<'a>> {
    let key = |Parsed { name, family, symbol, .. }: &Parsed<'_>| {
        let within = (name.role as u64) << 33 | symbol.start().map_or(1 << 32, u64::from);
        u128::from(name.role == Role::Generated) << 127 | u128::from(*family) << 40 | u128::from(within)
    };
    let mut keyed: Vec<_> = all.map(|parsed| (key(parsed), parsed)).collect();
    keyed.sort_unstable_by_key(|(key, _)| *key);
    for alike in keyed.chunk_by_mut(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
        alike.sort_unstable_by_key(|(_, parsed)| parsed.symbol.name());
    }
    // Two families with one hash must not mix. The sort is stable, so each keeps its order.
    for alike in keyed.chunk_by_mut(|a, b| a.0 >> 40 == b.0 >> 40) {
        if alike[1..].iter().any(|other| other.1.family_order(alike[0].1).is_ne()) {
            alike.sort_by(|a, b| a.1.family_order(b.1));
        }
    }
    keyed.into_iter().map(|(_, parsed)| parsed).collect()
}

fn drafts<'a>(written: &'a mut [&'a Parsed<'a>], signatures: &'a Bump) -> Vec<Draft<'a>> {
    let (mut drafts, mut lengths, mut text) = (Vec::with_capacity(written.len()), Vec::new(), String::new());
    for family in written.chunk_by_mut(|a, b| a.family_order(b).is_eq()) {
        overloads::separate(family, &mut lengths);
        let mut rest = &*family;
        for &length in &lengths {
            let members;
            (members, rest) = rest.split_at(length);
            let leading = &members[..bodies(members).max(1)];
            let first = &leading[0].name;
            let names_agree = leading[1..].iter().all(|parsed| parsed.name.name == first.name);
            text.clear();
            signature::write(leading, &mut text);
            drafts.push(Draft {
                line: members.iter().find_map(|parsed| parsed.symbol.start()),
                is_local: first.scope.iter().any(|part| part.evidence == Evidence::Function),
                name: if names_agree { first.name } else { first.shared_name() },
                signature: signatures.alloc_str(&text),
                members,
            });
        }
    }
    drafts
}

/// How many of the members are bodies, which come first.
fn bodies(members: &[&Parsed<'_>]) -> usize {
    members.iter().take_while(|parsed| parsed.name.role == Role::Body).count()
}

/// A sort key that puts a lambda after its function, and `{lambda#2}` before `{lambda#10}`.
fn name_order<'a>(draft: &Draft<'a>) -> impl Iterator<Item = (usize, &'a str)> {
    let names = draft.members[0].name.scope.iter().map(|part| part.name).chain([draft.name]);
    names.map(|name| (if name.starts_with('{') { name.len() } else { 0 }, name))
}

impl Folded {
    /// Finds or adds the function's home, with what its symbols show about it.
    fn home<'a>(&mut self, draft: &Draft<'a>, known: &mut HashMap<HomeKey<'a>, usize>) -> usize {
        let first = draft.members[0];
        let at = *known.entry(HomeKey(first)).or_insert_with(|| {
            let parts = first.name.scope.iter().map(|part| Part { name: part.name.into(), evidence: part.evidence });
            self.homes.push(Home::new(parts.collect()));
            self.homes.len() - 1
        });
        for parsed in draft.members {
            let parts = self.homes[at].parts.iter_mut().zip(parsed.name.scope);
            parts.for_each(|(known, part)| known.evidence = known.evidence.max(part.evidence));
        }
        at
    }
}

fn member(parsed: &Parsed<'_>, is_gap: bool) -> Member {
    let is_mangled = parsed.demangled().is_some();
    Member { symbol: parsed.index, role: parsed.name.role, ran: parsed.symbol.calls.ran(), is_gap, is_mangled }
}

fn function<'a>(draft: &Draft<'a>, home: usize, instances: &mut Instances<'a>, folded: &mut Folded) -> Function {
    let (line, members, bodies) = (draft.line, draft.members, bodies(draft.members));
    instances.count(members);
    // Count only the bodies' calls, which include the wrappers'. Fall back on the wrappers if the body was inlined.
    let mut calls = Count(0);
    instances.calls.iter().for_each(|instance| calls += instance.of_bodies);
    if !calls.ran() {
        calls = members.iter().map(|parsed| parsed.symbol.calls).max().unwrap_or_default();
    }
    let ran = |at: usize| instances.calls[instances.of_member[at]].any.ran();
    let some_body_ran = (0..bodies).any(ran);
    let is_gap = |at: usize| at < bodies && some_body_ran && !ran(at);
    let state = match (calls.ran(), (0..bodies).any(is_gap)) {
        (false, _) => State::NeverRan,
        (true, true) => State::Partly,
        (true, false) => State::Ran,
    };

    // Take the furthest end, since a coroutine's own symbol ends where it starts, and its body is in another symbol.
    let end =
        members.iter().filter(|parsed| parsed.symbol.start() == line).filter_map(|parsed| parsed.symbol.end()).max();
    let mut tests = TestSet::default();
    members.iter().for_each(|parsed| tests.add_all(&parsed.symbol.tests));
    let is_measured = end.is_some() || !tests.is_empty();
    let (first, (name, signature_bytes)) = (folded.members.len() as u32, folded.texts.add(draft.name, draft.signature));
    folded.members.extend(members.iter().enumerate().map(|(at, parsed)| member(parsed, is_gap(at))));
    Function {
        home: home as u32,
        name,
        signature_bytes,
        line: line.and_then(NonZeroU32::new),
        calls,
        state,
        members: first..folded.members.len() as u32,
        measures: is_measured.then(|| Box::new(Measures { end, tests, ..Measures::default() })),
    }
}

/// The instantiations of one function at a time.
#[derive(Default)]
struct Instances<'a> {
    calls: Vec<InstanceCalls>,
    of_member: Vec<usize>,
    by_name: HashMap<&'a str, usize>,
}

#[derive(Default)]
struct InstanceCalls {
    of_bodies: Count,
    /// The highest call count of any of its symbols, wrappers included.
    any: Count,
}

impl<'a> Instances<'a> {
    fn count(&mut self, members: &[&Parsed<'a>]) {
        self.calls.clear();
        self.of_member.clear();
        if !self.by_name.is_empty() {
            self.by_name.clear();
            // Shrink the map, since clearing takes time in proportion to its capacity.
            self.by_name.shrink_to(256);
        }
        for parsed in members {
            let (name, calls, new) = (&parsed.name, parsed.symbol.calls, self.calls.len());
            let instance = name.instance.unwrap_or(parsed.symbol.name());
            let at = if members.len() == 1 { new } else { *self.by_name.entry(instance).or_insert(new) };
            self.calls.extend((at == new).then(InstanceCalls::default));
            self.of_member.push(at);
            let sum = &mut self.calls[at];
            sum.any = sum.any.max(calls);
            // Take the maximum, since a deleting destructor demangles to the same name as the one that it calls.
            if name.name.starts_with('~') && parsed.demangled().is_none() {
                sum.of_bodies = sum.of_bodies.max(calls);
            } else if name.role == Role::Body {
                sum.of_bodies += calls;
            }
        }
    }
}
