//! Tells overloads from instantiations, among symbols with one scope and name.
//!
//! A start line decides where there is one. Without it, two symbols are one function if their
//! parameters differ only where template arguments went in.

use foldhash::HashMap;

use super::parsed::Parsed;
use crate::symbol::{NameView, Role, readable, split_list};

/// Comparing signatures is quadratic, so it is done against this many functions and symbols at most.
const MOST_COMPARED: usize = 64;

type Signature<'n> = (&'n str, Option<&'n str>, &'n str, &'n str);

fn signature<'n>(name: &NameView<'n>) -> Signature<'n> {
    (name.name, name.parameters, name.qualifiers, name.context)
}

/// Reorders `family` so that each function's symbols are together, and sets `lengths` to how many each has.
/// Bodies with a line must come first, in the order of their lines.
pub fn separate(family: &mut [&Parsed<'_>], lengths: &mut Vec<usize>) {
    lengths.clear();
    if family.len() == 1 || lines_decide(family) {
        return lengths.extend(family.chunk_by(|a, b| a.symbol.start() == b.symbol.start()).map(<[_]>::len));
    }
    let mut functions: Vec<Vec<&Parsed<'_>>> = Vec::new();
    let mut by_place: HashMap<(u32, Option<Signature<'_>>), usize> = HashMap::default();
    let mut by_line: HashMap<u32, usize> = HashMap::default();
    let mut by_instance: HashMap<&str, usize> = HashMap::default();
    for parsed in family.iter() {
        let (name, new) = (&parsed.name, functions.len());
        let at = match parsed.symbol.start() {
            Some(line) if name.role == Role::Body => *by_place.entry((line, overload(name))).or_insert(new),
            line => {
                let same_instance = name.instance.and_then(|instance| by_instance.get(instance));
                let alike = || functions.iter().take(MOST_COMPARED).position(|members| belongs(name, members));
                same_instance.or_else(|| by_line.get(&line?)).copied().or_else(alike).unwrap_or(new)
            }
        };
        if at == new {
            functions.push(Vec::new());
        }
        functions[at].push(parsed);
        parsed.symbol.start().map(|line| by_line.entry(line).or_insert(at));
        name.instance.map(|instance| by_instance.entry(instance).or_insert(at));
    }
    lengths.extend(functions.iter().map(Vec::len));
    family.iter_mut().zip(functions.into_iter().flatten()).for_each(|(place, parsed)| *place = parsed);
}

/// What tells functions on one line apart. A macro can put plain overloads there, but a template is known by its line.
fn overload<'n>(name: &NameView<'n>) -> Option<Signature<'n>> {
    (!name.is_template()).then(|| signature(name))
}

/// Whether each start line is one function and its symbols are together already, as in nearly every family.
fn lines_decide(family: &[&Parsed<'_>]) -> bool {
    let (first, last) = (family[0], family[family.len() - 1]);
    let fits = |pair: &[&Parsed<'_>]| match (pair[1].name.role, pair[0].symbol.start() == pair[1].symbol.start()) {
        (Role::Body, true) => overload(&pair[0].name) == overload(&pair[1].name),
        (Role::Body, false) => pair[1].symbol.start().is_some() && last.name.role == Role::Body,
        (_, on_same_line) => on_same_line,
    };
    first.symbol.start().is_some() && family.windows(2).all(fits)
}

fn belongs(name: &NameView<'_>, members: &[&Parsed<'_>]) -> bool {
    let first = &members[0].name;
    // GCC gives the pieces of a coroutine its frame in place of its parameters.
    if signature(first) == signature(name)
        || name.role == Role::Piece && name.parameters.is_some_and(|list| list.contains(".Frame"))
    {
        return true;
    }
    // MSVC's deleting destructor takes a flag, but still belongs to the class's only destructor.
    if name.name.starts_with('~')
        && name.role != Role::Body
        && first.context == name.context
        && name.parameters != Some("")
    {
        return true;
    }
    if name.role == Role::LambdaHelper && !name.full.contains("{lambda(") {
        return first.context == name.context;
    }
    // Bodies with the same template arguments and different parameters can only be overloads.
    let same_arguments = |member: &&Parsed<'_>| member.name.argument_lists == name.argument_lists;
    let is_overload = name.role == Role::Body && members.iter().take(MOST_COMPARED).any(same_arguments);
    let matches =
        |list: for<'n> fn(&NameView<'n>) -> &'n str| same_when_blanked((list(first), first), (list(name), name));
    first.is_template()
        && name.is_template()
        && !is_overload
        && first.qualifiers == name.qualifiers
        && matches(|name| name.parameters.unwrap_or_default())
        && matches(|name| name.context)
}

fn same_when_blanked(a: (&str, &NameView<'_>), b: (&str, &NameView<'_>)) -> bool {
    let (a, b) = (blanked(a), blanked(b));
    let pair_matches = |(a, b): (&Parameter, &Parameter)| {
        a.outline == b.outline || a.is_dependent && b.is_dependent && a.is_bare == b.is_bare
    };
    // A parameter pack can make one list longer.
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

fn blanked((list, name): (&str, &NameView<'_>)) -> Vec<Parameter> {
    fn core(text: &str) -> &str {
        text.trim_end_matches('&').trim_end_matches(" const")
    }
    let arguments: Vec<&str> =
        name.argument_lists.iter().copied().flat_map(split_list).take(MOST_COMPARED).map(core).collect();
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
