//! Tells overloads from instantiations, among symbols with one scope and name.
//!
//! A start line decides where there is one. Without it, two symbols are one function if their
//! parameters differ only where template arguments went in.

use foldhash::HashMap;

use super::fold::Parsed;
use crate::symbol::{Name, Role, readable, split_list};

/// Comparing signatures is quadratic, so it is done against this many functions and symbols at most.
const MOST_COMPARED: usize = 64;

type Signature<'n> = (&'n str, Option<&'n str>, &'n str, &'n str);

fn signature(name: &Name) -> Signature<'_> {
    (&name.name, name.parameters(), name.qualifiers(), name.context())
}

/// Reorders `family` so that each function's symbols are together, and returns how many each has.
/// Bodies with a line must come first.
pub fn separate(family: &mut [&mut Parsed<'_>]) -> Vec<usize> {
    if family.len() == 1 {
        return vec![1];
    }
    let mut functions: Vec<Vec<&Parsed<'_>>> = Vec::new();
    // A macro can put plain overloads on one line, so only templates are known by their line alone.
    let mut by_place: HashMap<(u32, Option<Signature<'_>>), usize> = HashMap::default();
    let mut by_line: HashMap<u32, usize> = HashMap::default();
    let mut by_instance: HashMap<&str, usize> = HashMap::default();
    let mut function_of: HashMap<u32, usize> = HashMap::default();
    for parsed in family.iter() {
        let (name, new) = (&parsed.name, functions.len());
        let at = match parsed.symbol.start {
            Some(line) if name.role == Role::Body => {
                *by_place.entry((line, (!name.is_template()).then(|| signature(name)))).or_insert(new)
            }
            line => {
                let same_instance = name.instance().and_then(|instance| by_instance.get(instance));
                let alike = || functions.iter().take(MOST_COMPARED).position(|members| belongs(name, members));
                same_instance.or_else(|| by_line.get(&line?)).copied().or_else(alike).unwrap_or(new)
            }
        };
        if at == new {
            functions.push(Vec::new());
        }
        functions[at].push(parsed);
        function_of.insert(parsed.index, at);
        parsed.symbol.start.map(|line| by_line.entry(line).or_insert(at));
        name.instance().map(|instance| by_instance.entry(instance).or_insert(at));
    }
    let lengths = functions.iter().map(Vec::len).collect();
    drop((functions, by_place, by_instance));
    family.sort_by_key(|parsed| function_of[&parsed.index]);
    lengths
}

fn belongs(name: &Name, members: &[&Parsed<'_>]) -> bool {
    let first = &members[0].name;
    // GCC gives the pieces of a coroutine its frame in place of its parameters.
    if signature(first) == signature(name)
        || name.role == Role::Piece && name.parameters().is_some_and(|list| list.contains(".Frame"))
    {
        return true;
    }
    // MSVC's takes a flag, but a class has only one destructor.
    if name.name.starts_with('~')
        && name.role != Role::Body
        && first.context() == name.context()
        && name.parameters() != Some("")
    {
        return true;
    }
    if name.role == Role::LambdaHelper && !name.full.contains("{lambda(") {
        return first.context() == name.context();
    }
    // With the same arguments, other parameters can only mean another overload.
    let same_arguments = |member: &&Parsed<'_>| member.name.argument_lists().eq(name.argument_lists());
    let is_overload = name.role == Role::Body && members.iter().take(MOST_COMPARED).any(same_arguments);
    let matches = |list: fn(&Name) -> &str| same_when_blanked((list(first), first), (list(name), name));
    first.is_template()
        && name.is_template()
        && !is_overload
        && first.qualifiers() == name.qualifiers()
        && matches(|name| name.parameters().unwrap_or_default())
        && matches(Name::context)
}

fn same_when_blanked(a: (&str, &Name), b: (&str, &Name)) -> bool {
    let (a, b) = (blanked(a), blanked(b));
    let pair_matches = |(a, b): (&Parameter, &Parameter)| {
        a.outline == b.outline || a.is_dependent && b.is_dependent && a.is_bare == b.is_bare
    };
    // A pack makes one list longer.
    let extra = if a.len() < b.len() { &b[a.len()..] } else { &a[b.len()..] };
    a.iter().zip(&b).all(pair_matches) && extra.iter().all(|parameter| parameter.is_dependent)
}

struct Parameter {
    /// The type without template arguments.
    outline: String,
    /// Whether it mentions a template argument, and whether it is just one, perhaps by reference.
    is_dependent: bool,
    is_bare: bool,
}

fn blanked((list, name): (&str, &Name)) -> Vec<Parameter> {
    fn core(text: &str) -> &str {
        text.trim_end_matches('&').trim_end_matches(" const")
    }
    let arguments: Vec<&str> = name.argument_lists().flat_map(split_list).take(MOST_COMPARED).map(core).collect();
    let mentions = |text: &str, argument: &str| {
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        text.match_indices(argument)
            .any(|(at, _)| !text[..at].ends_with(in_word) && !text[at + argument.len()..].starts_with(in_word))
    };
    let parameter = |text| Parameter {
        outline: readable::without_arguments(text),
        is_dependent: arguments.iter().any(|argument| mentions(text, argument)),
        is_bare: arguments.contains(&core(text)),
    };
    split_list(list).take(MOST_COMPARED).map(parameter).collect()
}
