//! Folds a file's symbols into the functions that the programmer wrote.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use rayon::prelude::*;

use super::file::{Function, Home, Member, State};
use super::overloads;
use crate::model::{Count, Ratio, Symbol};
use crate::symbol::{ELIDED, Evidence, Name, Role, readable, split_list};

pub struct Folded {
    pub functions: Vec<Function>,
    pub homes: Vec<Home>,
    pub generated: Vec<Member>,
    pub types: Vec<u64>,
}

/// A symbol with its parsed name.
pub struct Parsed<'s> {
    pub index: u32,
    pub symbol: &'s Symbol,
    pub name: Name,
    /// Equal for symbols in the same scope; `family` also takes in the name.
    home: u64,
    family: u64,
}

/// Files are folded in parallel; only one this large is worth splitting further.
const SYMBOLS_PER_TASK: usize = 2048;

pub fn fold(symbols: &[Symbol]) -> Folded {
    let mut parsed: Vec<Parsed<'_>> =
        symbols.par_iter().with_min_len(SYMBOLS_PER_TASK).enumerate().map(parse).collect();
    let mut order: Vec<&mut Parsed<'_>> = parsed.iter_mut().collect();
    // Bodies with a line come first, so that wrappers and the rest find them.
    order.sort_unstable_by(|a, b| {
        let key = |p: &Parsed<'_>| {
            (p.name.role == Role::Generated, p.family, p.name.role, p.symbol.start.is_none(), p.symbol.start)
        };
        key(a).cmp(&key(b)).then_with(|| a.symbol.name().cmp(b.symbol.name()))
    });
    let written = order.partition_point(|parsed| parsed.name.role != Role::Generated);
    let (written, generated) = order.split_at_mut(written);

    let generated = generated.iter_mut().map(|parsed| member(parsed, false)).collect();
    let mut folded = Folded { functions: Vec::new(), homes: Vec::new(), generated, types: Vec::new() };
    let mut home_indexes: HashMap<u64, usize> = HashMap::default();
    for family in written.chunk_by_mut(|a, b| a.family == b.family) {
        let home = *home_indexes.entry(family[0].home).or_insert_with(|| {
            folded.homes.push(Home { parts: family[0].name.scope.clone(), scope: 0 });
            folded.homes.len() - 1
        });
        for parsed in family.iter() {
            let parts = folded.homes[home].parts.iter_mut().zip(&parsed.name.scope);
            parts.for_each(|(known, part)| known.evidence = known.evidence.max(part.evidence));
        }
        let mut rest = family;
        for length in overloads::separate(rest) {
            let (members, after) = rest.split_at_mut(length);
            rest = after;
            folded.types.extend(mentioned_types(&members[0].name));
            folded.functions.push(function(members, home));
        }
    }
    folded.types.sort_unstable();
    folded.types.dedup();
    let homes = &folded.homes;
    folded.functions.sort_unstable_by(|a, b| {
        let place = |f: &Function| (f.line.is_none(), f.line, f.line.is_some() && homes[f.home].is_local());
        let by_name = || name_order(a, homes).cmp(name_order(b, homes));
        place(a)
            .cmp(&place(b))
            .then_with(by_name)
            .then_with(|| (&a.signature, a.members[0].symbol).cmp(&(&b.signature, b.members[0].symbol)))
    });
    folded.functions.shrink_to_fit();
    folded
}

/// A sort key that puts a lambda after its function, and `{lambda#2}` before `{lambda#10}`.
fn name_order<'f>(function: &'f Function, homes: &'f [Home]) -> impl Iterator<Item = (usize, &'f str)> {
    let names = homes[function.home].parts.iter().map(|part| part.name.as_str()).chain([&*function.name]);
    names.map(|name| (if name.starts_with('{') { name.len() } else { 0 }, name))
}

fn parse((index, symbol): (usize, &Symbol)) -> Parsed<'_> {
    let name = Name::parse(symbol.name());
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    name.scope.iter().for_each(|part| (&part.name, part.evidence == Evidence::Function).hash(&mut hasher));
    let home = hasher.finish();
    name.shared_name().hash(&mut hasher);
    Parsed { index: index as u32, symbol, name, home, family: hasher.finish() }
}

fn member(parsed: &mut Parsed<'_>, is_gap: bool) -> Member {
    let full = std::mem::take(&mut parsed.name.full);
    let demangled = (full != parsed.symbol.name()).then(|| full.into_boxed_str());
    Member { symbol: parsed.index, role: parsed.name.role, is_gap, demangled }
}

fn function(members: &mut [&mut Parsed<'_>], home: usize) -> Function {
    let bodies = members.iter().take_while(|parsed| parsed.name.role == Role::Body).count();
    let instances = instances(members);
    let ran =
        |parsed: &Parsed<'_>| instances.get(instance(parsed)).map_or(parsed.symbol.calls, |calls| calls.any).ran();

    // A wrapper's calls are among those of what it wraps. They only tell when that was inlined away.
    let mut calls = Count(0);
    instances.values().for_each(|instance| calls += instance.of_bodies);
    let calls = if members.len() > 1 && calls.ran() {
        calls
    } else {
        members.iter().map(|parsed| parsed.symbol.calls).max().unwrap_or_default()
    };
    let some_body_ran = members[..bodies].iter().any(|parsed| ran(parsed));
    let gaps: Vec<bool> =
        members.iter().enumerate().map(|(at, parsed)| at < bodies && some_body_ran && !ran(parsed)).collect();
    let state = match (calls.ran(), gaps.contains(&true)) {
        (false, _) => State::NeverRan,
        (true, true) => State::Partly,
        (true, false) => State::Ran,
    };

    let leading = &members[..bodies.max(1)];
    let first = &leading[0];
    let names_agree = leading.iter().all(|parsed| parsed.name.name == first.name.name);
    let name = if names_agree { &first.name.name } else { first.name.shared_name() }.into();
    let line = members.iter().find_map(|parsed| parsed.symbol.start);
    // A coroutine's own symbol ends where it starts; its body is in a piece.
    let end = members.iter().filter(|parsed| parsed.symbol.start == line).filter_map(|parsed| parsed.symbol.end).max();
    let signature = signature(leading).into();
    drop(instances);
    let members = members.iter_mut().zip(gaps).map(|(parsed, is_gap)| member(parsed, is_gap)).collect();
    let (lines, branches) = (Ratio::default(), Ratio::default());
    Function { home, name, signature, line, end, end_is_estimated: false, calls, state, members, lines, branches }
}

#[derive(Default)]
struct InstanceCalls {
    of_bodies: Count,
    /// Of its busiest symbol, wrappers included.
    any: Count,
}

fn instance<'p>(parsed: &'p Parsed<'_>) -> &'p str {
    parsed.name.instance().unwrap_or(parsed.symbol.name())
}

/// The calls of each instantiation; empty for a function with one symbol, which most are.
fn instances<'p>(members: &'p [&mut Parsed<'_>]) -> HashMap<&'p str, InstanceCalls> {
    let mut instances: HashMap<&str, InstanceCalls> = HashMap::default();
    for parsed in members.iter().filter(|_| members.len() > 1) {
        let (calls, sum) = (parsed.symbol.calls, instances.entry(instance(parsed)).or_default());
        sum.any = sum.any.max(calls);
        // Demangled, a deleting destructor looks like the one that it calls.
        if parsed.name.name.starts_with('~') && parsed.name.full == parsed.symbol.name() {
            sum.of_bodies = sum.of_bodies.max(calls);
        } else if parsed.name.role == Role::Body {
            sum.of_bodies += calls;
        }
    }
    instances
}

/// What the instantiations have in common; the rest is elided.
fn signature(members: &[&mut Parsed<'_>]) -> String {
    let (first, others) = (&members[0].name, &members[1..]);
    let mut out = String::new();
    let write_list = |list: for<'n> fn(&'n Name) -> Option<&'n str>, out: &mut String| {
        let text = list(first).unwrap_or_default();
        if others.iter().all(|other| list(&other.name) == Some(text)) {
            return readable::write_types(text, &first.scope, out);
        }
        let mut items: Vec<Option<&str>> = split_list(text).map(Some).collect();
        for other in others {
            let mut theirs = split_list(list(&other.name).unwrap_or_default());
            items.iter_mut().for_each(|item| *item = theirs.next().filter(|theirs| Some(*theirs) == *item));
            if theirs.next().is_some() {
                items.push(None);
            }
        }
        items.dedup_by(|a, b| a.is_none() && b.is_none());
        for (at, item) in items.into_iter().enumerate() {
            out.push_str(if at > 0 { ", " } else { "" });
            readable::write_types(item.unwrap_or(ELIDED), &first.scope, out);
        }
    };
    if first.own_arguments().is_some() {
        out.push('<');
        write_list(Name::own_arguments, &mut out);
        if out.len() > readable::LONGEST_ARGUMENTS {
            out.replace_range(1.., ELIDED);
        }
        out.push('>');
    }
    if first.parameters().is_some() {
        out.push('(');
        write_list(Name::parameters, &mut out);
        out.push(')');
    }
    readable::write_types(first.qualifiers(), &[], &mut out);
    out
}

fn mentioned_types(name: &Name) -> impl Iterator<Item = u64> {
    name.parameters().into_iter().chain(name.argument_lists()).flat_map(split_list).map(|text| {
        let skipped = text.find("namespace)").map_or(0, |at| at + "namespace)".len());
        let length = text.as_bytes()[skipped..].iter().position(|byte| b" <*&(".contains(byte));
        type_hash(&text[..length.map_or(text.len(), |length| skipped + length)])
    })
}

pub fn type_hash(qualified_name: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(qualified_name.as_bytes())
}
