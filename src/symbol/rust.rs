//! Rust's two manglings, and the paths that they print as.

use std::fmt::Write;

use bumpalo::Bump;

use super::name::{Evidence, MAX_SCOPES, NameView, Part, Role};
use super::readable;
use super::segments::closing;

/// The older mangling is a subset of C++'s, and only the hash at its end tells it apart.
pub fn parse_legacy<'a>(mangled: &str, arena: &'a Bump) -> Option<NameView<'a>> {
    let digits = mangled.bytes().rev().take_while(u8::is_ascii_hexdigit).count();
    let name = mangled[..mangled.len() - digits].strip_suffix(".llvm.").unwrap_or(mangled).as_bytes();
    (name.len() > 20 && name.ends_with(b"E") && name[name.len() - 20..].starts_with(b"17h"))
        .then(|| parse_mangled(mangled, arena))?
}

pub fn parse_mangled<'a>(mangled: &str, arena: &'a Bump) -> Option<NameView<'a>> {
    let mut text = String::new();
    write!(text, "{:#}", rustc_demangle::try_demangle(mangled).ok()?).ok()?;
    parse_text(arena.alloc_str(&text), arena)
}

pub fn is_demangled(text: &str) -> bool {
    text.starts_with('<') && text.contains(">::") && !text.ends_with(')')
        || text.contains("::<") && !text.contains("::<lambda")
        || text.contains("{closure")
}

pub fn parse_text<'a>(full: &'a str, arena: &'a Bump) -> Option<NameView<'a>> {
    let mut name = NameView::verbatim(full);
    let (mut scope, mut argument_lists) = (Vec::<Part<&str>>::new(), Vec::new());
    let mut at = 0;
    while at < full.len() && scope.len() < MAX_SCOPES {
        let rest = &full[at..];
        let length = if rest.starts_with(['<', '{']) { closing(rest)? + 1 } else { plain_length(rest) };
        let part = &rest[..length];
        if let Some(inside) = part.strip_prefix('<').and_then(|part| part.strip_suffix('>')) {
            if at > 0 && !inside.starts_with("impl ") {
                argument_lists.push(inside);
            } else {
                let (own_type, as_trait) = split_impl(inside);
                name.qualifiers = as_trait.unwrap_or(name.qualifiers);
                argument_lists.extend(own_type.contains('<').then_some(inside));
                scope = type_scope(own_type, arena);
            }
        } else if part.starts_with("{shim") || part.contains(".shim}") {
            name.role = Role::Thunk;
        } else if part.starts_with('{') {
            if let Some(enclosing) = scope.last_mut() {
                enclosing.evidence = Evidence::Function;
            }
            let label = arena.alloc_str(&part.replace("{{closure}}", "{closure}"));
            scope.push(Part { name: label, evidence: Evidence::Function });
        } else {
            scope.extend(path_scope(arena.alloc_str(&readable::without_arguments(part))));
        }
        at += length + if rest[length..].starts_with("::") { 2 } else { 0 };
    }
    name.name = scope.pop().filter(|_| at >= full.len())?.name;
    // An unused generic function is recorded with `_` for its arguments, and must not count as an instantiation.
    if full.contains("<_") && name.role == Role::Body {
        name.role = Role::Piece;
    }
    Some(NameView {
        scope: arena.alloc_slice_copy(&scope),
        argument_lists: arena.alloc_slice_copy(&argument_lists),
        ..name
    })
}

/// The length up to the next `::` that is not inside generic arguments, as in `drop_in_place<a::B>`.
fn plain_length(text: &str) -> usize {
    let end = text.find("::").unwrap_or(text.len());
    text[..end].find('<').and_then(|open| Some(open + closing(&text[open..])? + 1)).unwrap_or(end)
}

/// Finds the type, and any ` as Trait`, in `Type`, `Type as Trait`, `impl Type` or `impl Trait for Type`.
fn split_impl(text: &str) -> (&str, Option<&str>) {
    match text.strip_prefix("impl ") {
        Some(rest) => (rest.rsplit_once(" for ").map_or(rest, |(_, own)| own), None),
        None => text.rfind(" as ").map_or((text, None), |at| (&text[..at], Some(&text[at..]))),
    }
}

fn type_scope<'a>(own_type: &str, arena: &'a Bump) -> Vec<Part<&'a str>> {
    let named = own_type.trim_start_matches('&').trim_start_matches("mut ").trim_start_matches("dyn ");
    let path = &*arena.alloc_str(&readable::without_arguments(named));
    if path.starts_with(['(', '[', '*']) {
        return vec![Part { name: path, evidence: Evidence::Class }];
    }
    let mut scope: Vec<_> = path_scope(path).collect();
    if let Some(own) = scope.last_mut() {
        own.evidence = Evidence::Class;
    }
    scope
}

/// Case tells a type from a module, because the compiler warns about any other spelling.
fn path_scope(path: &str) -> impl Iterator<Item = Part<&str>> {
    let evidence =
        |name: &str| if name.starts_with(char::is_uppercase) { Evidence::Class } else { Evidence::Namespace };
    let names = path.split("::").take(MAX_SCOPES).filter(|name| !name.is_empty());
    names.map(move |name| Part { name, evidence: evidence(name) })
}
