//! The Itanium mangling of GCC and clang, through cpp_demangle, with repairs where that prints wrongly.

use cpp_demangle::DemangleOptions;
use memchr::memmem;

use super::cxx::Declaration;
use super::name::{ELIDED, Evidence, Name, Role};
use super::printer::print;
use super::segments::{closing, split_list};
use super::simplify;

pub fn parse(mangled: &str) -> Option<Name> {
    let mut name = match demangle(mangled) {
        Some(declaration) => declaration.into_name()?,
        None => recover(mangled)?,
    };
    add_mangled_facts(mangled, &mut name);
    Some(name)
}

/// The scope and name of a symbol that cpp_demangle cannot read, mostly C++20.
fn recover(mangled: &str) -> Option<Name> {
    let (text, _) = print(&simplify::outline(mangled)?, DemangleOptions::new())?;
    let twice = format!("{0}, {0}", simplify::PLACEHOLDER);
    let text = text.replace(&twice, ELIDED).replace(simplify::PLACEHOLDER, ELIDED);
    Some(Name { instance: 0..0, ..Declaration::new(text, &[])?.into_name()? })
}

fn demangle(mangled: &str) -> Option<Declaration> {
    let declaration = declare(mangled, DemangleOptions::new())?;
    let last = declaration.segments.last()?;
    let name = declaration.name_of(last);
    let owner = declaration.segments.len().checked_sub(2).map(|at| declaration.name_of(&declaration.segments[at]));

    let repaired = if mangled.starts_with("_ZZ") && declaration.full[last.qualifiers.end..].starts_with('(') {
        // A lambda in a default argument prints as the function that has the argument.
        declare(&simplify::without_default_argument(mangled)?, DemangleOptions::new())?
    } else if last.parameters.is_none() && owner.is_some_and(|owner| owner.starts_with("{lambda")) {
        unleak_lambda(mangled)?
    } else if last.arguments.is_some()
        && (owner == Some(name) || mangled.contains("CI"))
        && let Some(fixed) = simplify::with_return_type(mangled)
    {
        // A template constructor's first parameter is taken for a return type.
        declare(&fixed, DemangleOptions::new())?
    } else if last.arguments.is_some() && owner == Some(name) {
        elide_parameters(declaration, |_| true)?
    } else if let (Some(suffix), true) =
        (owner.and_then(|owner| owner.strip_prefix("operator")), name == "operator \"\"")
    {
        let garbled = format!("operator{suffix}::operator \"\"");
        Declaration::new(declaration.full.replacen(&garbled, &format!("operator\"\" {suffix}"), 1), &[])?
    } else if name.starts_with("operator ") && declaration.full[last.qualifiers.end..].starts_with(['&', '*']) {
        // The parameters land inside the type that a conversion returns.
        let (text, _) = print(mangled, DemangleOptions::new().no_params())?;
        Declaration::new(format!("{text}(){}", if mangled.starts_with("_ZNK") { " const" } else { "" }), &[])?
    } else {
        declaration
    };

    // `const&` is printed only on the last element of a pack, or alone if the pack is empty.
    let decorates = |at: usize| matches!(mangled.as_bytes().get(at + 2), Some(b'R' | b'O' | b'P' | b'K'));
    if repaired.full.contains('<') && memmem::find_iter(mangled.as_bytes(), b"Dp").any(decorates) {
        let maybe_empty = mangled.contains("JE");
        return elide_parameters(repaired, |list| maybe_empty && !list.is_empty() || split_list(list).nth(1).is_some());
    }
    Some(repaired)
}

/// The parameters of a lambda's member can land inside the lambda's name. Printed without them, that
/// name is right, and it has the same parameters.
fn unleak_lambda(mangled: &str) -> Option<Declaration> {
    let (text, _) = print(mangled, DemangleOptions::new().no_params())?;
    let bare = Declaration::new(text, &[])?;
    let [.., closure, member] = &bare.segments[..] else { return None };
    let written = bare.name_of(closure).strip_prefix("{lambda")?;
    let written = written.get(..=closing(written)?)?;
    let parameters = if bare.name_of(member).contains('{') { "(…)" } else { written };
    let end = member.arguments.as_ref().map_or(member.name.end, |_| bare.full.rfind('>').map_or(0, |at| at + 1));
    Declaration::new(format!("{}{parameters}{}", &bare.full[..end], &bare.full[end..]), &[])
}

fn elide_parameters(mut declaration: Declaration, is_doubtful: impl Fn(&str) -> bool) -> Option<Declaration> {
    let mut full = std::mem::take(&mut declaration.full);
    for list in declaration.segments.iter().rev().filter_map(|segment| segment.parameters.clone()) {
        if is_doubtful(&full[list.clone()]) {
            full.replace_range(list, ELIDED);
        }
    }
    Declaration::new(full, &[])
}

/// What the mangled name shows and the printed one does not.
fn add_mangled_facts(mangled: &str, name: &mut Name) {
    if name.name.starts_with('~') && name.role == Role::Body && simplify::is_deleting_destructor(mangled) {
        name.role = Role::DeletingDestructor;
    }
    let is_local = mangled.starts_with("_ZZ");
    if let Some(outermost) = name.scope.first_mut().filter(|_| is_local && name.context == (0..0)) {
        // An `extern "C"` function has no parameters to show that it is one.
        outermost.evidence = Evidence::Function;
    }
    let Some(owner) = name.scope.last_mut() else { return };
    if name.name.starts_with('{') && mangled.contains("MUl") {
        owner.evidence = Evidence::Function;
    } else if owner.name == name.name
        && owner.evidence == Evidence::Class
        && !is_local
        && !simplify::is_constructor(mangled)
    {
        // A function may have the name of its namespace.
        owner.evidence = Evidence::None;
    } else if owner.evidence <= Evidence::Class
        && (mangled.contains("CI1") || mangled.contains("CI2"))
        && simplify::is_constructor(mangled)
    {
        // An inheriting constructor prints with its base's name.
        name.name.clone_from(&owner.name);
        owner.evidence = Evidence::Class;
    } else if owner.evidence == Evidence::None && simplify::has_internal_linkage(mangled, &owner.name, &name.name) {
        owner.evidence = Evidence::Namespace;
    }
}

fn declare(mangled: &str, options: DemangleOptions) -> Option<Declaration> {
    let (text, lists) = print(mangled, options)?;
    Declaration::new(text, &lists)
}
