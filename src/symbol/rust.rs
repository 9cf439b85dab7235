//! Rust's two manglings, and the paths that they print as.

use std::fmt::Write;

use super::name::{Evidence, Name, Part, Role};
use super::readable;
use super::segments::closing;

const MOST_PARTS: usize = 64;

/// The older mangling is a subset of C++'s; its hash tells it apart.
pub fn parse_legacy(mangled: &str) -> Option<Name> {
    let digits = mangled.bytes().rev().take_while(u8::is_ascii_hexdigit).count();
    let name = mangled[..mangled.len() - digits].strip_suffix(".llvm.").unwrap_or(mangled).as_bytes();
    (name.len() > 20 && name.ends_with(b"E") && name[name.len() - 20..].starts_with(b"17h"))
        .then(|| parse_mangled(mangled))?
}

pub fn parse_mangled(mangled: &str) -> Option<Name> {
    let mut text = String::new();
    write!(text, "{:#}", rustc_demangle::try_demangle(mangled).ok()?).ok()?;
    parse_text(text)
}

pub fn is_demangled(text: &str) -> bool {
    text.starts_with('<') && text.contains(">::") && !text.ends_with(')')
        || text.contains("::<") && !text.contains("::<lambda")
        || text.contains("{closure")
}

pub fn parse_text(full: String) -> Option<Name> {
    let mut name = Name::default();
    let mut at = 0;
    while at < full.len() && name.scope.len() < MOST_PARTS {
        let rest = &full[at..];
        let length = if rest.starts_with(['<', '{']) { closing(rest)? + 1 } else { plain_length(rest) };
        let part = &rest[..length];
        if let Some(inside) = part.strip_prefix('<').and_then(|part| part.strip_suffix('>')) {
            if at > 0 && !inside.starts_with("impl ") {
                name.arguments.push(at + 1..at + length - 1);
            } else {
                add_type(inside, at + 1, &mut name);
            }
        } else if part.starts_with("{shim") || part.contains(".shim}") {
            name.role = Role::Thunk;
        } else if part.starts_with('{') {
            if let Some(enclosing) = name.scope.last_mut() {
                enclosing.evidence = Evidence::Function;
            }
            name.scope.push(Part::new(part.replace("{{closure}}", "{closure}"), Evidence::Function));
        } else {
            add_path(&readable::without_arguments(part), &mut name.scope);
        }
        at += length + if rest[length..].starts_with("::") { 2 } else { 0 };
    }
    name.name = name.scope.pop().filter(|_| at >= full.len())?.name;
    // The compiler's record for a generic function that a crate does not use is no instantiation.
    if full.contains("<_") && name.role == Role::Body {
        name.role = Role::Piece;
    }
    (name.instance, name.full) = (0..full.len(), full);
    Some(name)
}

/// Up to the next `::` that is not inside generic arguments, as in `drop_in_place<a::B>`.
fn plain_length(text: &str) -> usize {
    let end = text.find("::").unwrap_or(text.len());
    text[..end].find('<').and_then(|open| Some(open + closing(&text[open..])? + 1)).unwrap_or(end)
}

/// `Type`, `Type as Trait`, `impl Type` or `impl Trait for Type`, which starts at `offset` in the whole name.
fn add_type(inside: &str, offset: usize, name: &mut Name) {
    let mut own_type =
        inside.strip_prefix("impl ").map_or(inside, |rest| rest.rsplit_once(" for ").map_or(rest, |(_, own)| own));
    if let Some((own, _)) = own_type.rsplit_once(" as ").filter(|_| !inside.starts_with("impl ")) {
        name.qualifiers = offset + own.len()..offset + inside.len();
        own_type = own;
    }
    if own_type.contains('<') {
        name.arguments.push(offset..offset + inside.len());
    }
    let path = readable::without_arguments(
        own_type.trim_start_matches('&').trim_start_matches("mut ").trim_start_matches("dyn "),
    );
    name.scope.clear();
    if path.starts_with(['(', '[', '*']) {
        name.scope.push(Part::new(path, Evidence::Class));
    } else {
        add_path(&path, &mut name.scope);
    }
    if let Some(own) = name.scope.last_mut() {
        own.evidence = Evidence::Class;
    }
}

/// The compiler warns about a type in lower case and a module in upper case.
fn add_path(path: &str, scope: &mut Vec<Part>) {
    let evidence =
        |part: &str| if part.starts_with(char::is_uppercase) { Evidence::Class } else { Evidence::Namespace };
    scope.extend(
        path.split("::").take(MOST_PARTS).filter(|part| !part.is_empty()).map(|part| Part::new(part, evidence(part))),
    );
}
