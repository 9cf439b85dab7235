//! Names that are not mangled: C, text that is already demangled, and other languages' dotted names.

use bumpalo::Bump;

use super::clones::{CLONES, PIECES, is_piece};
use super::name::{Evidence, MAX_SCOPES, NameView, Part, Role};
use super::segments::is_word_char;
use super::{cxx, msvc, rust};

const MAX_TEXT_BYTES: usize = 64 * 1024;

/// llvm-cov puts `file.cpp:` or `file.cpp;` before a name with internal linkage.
pub fn without_file_prefix(raw: &str) -> &str {
    if raw.starts_with("_Z") {
        return raw;
    }
    let is_separator = |&(at, _): &(usize, &str)| {
        let (file, name) = (&raw[..at], &raw[at + 1..]);
        let has_extension = file.rsplit_once('.').is_some_and(|(_, extension)| {
            (1..=4).contains(&extension.len()) && extension.chars().all(|c| c.is_ascii_alphanumeric() || c == '+')
        });
        let is_name = name.starts_with(|c: char| c != ':' && c != ' ' && !c.is_ascii_digit());
        (has_extension && !file.contains(['(', '[']) || file == "<unknown>") && is_name
    };
    // The first colon may belong to a drive letter.
    raw.match_indices([':', ';']).take(2).find(is_separator).map_or(raw, |(at, _)| &raw[at + 1..])
}

pub fn is_generated(name: &str) -> bool {
    const STARTS: [&str; 10] = [
        "_GLOBAL__sub_",
        "_GLOBAL__I_",
        "_GLOBAL__D_",
        "__static_initialization_and_destruction_",
        "__cxx_global_",
        "__tls_init",
        "__tcf_",
        "__clang_call_terminate",
        "global constructors keyed to",
        "<unknown function",
    ];
    name.starts_with(['_', 'g', '<']) && STARTS.iter().any(|start| name.starts_with(start))
}

pub fn parse<'a>(text: &'a str, arena: &'a Bump) -> Option<NameView<'a>> {
    if text.len() > MAX_TEXT_BYTES || is_generated(text) {
        None
    } else if text.starts_with("-[") || text.starts_with("+[") {
        let (class, selector) = text[2..].strip_suffix(']')?.split_once(' ')?;
        let scope = arena.alloc([Part { name: class, evidence: Evidence::Class }]);
        Some(NameView { scope, name: selector, ..NameView::verbatim(text) })
    } else if msvc::is_demangled(text) && !text.contains('.') {
        msvc::parse_text(text, arena)
    } else if rust::is_demangled(text) {
        rust::parse_text(text, arena)
    } else if text.contains("::") || text.contains(" [clone .") || text.contains('(') && !is_dotted(text) {
        cxx::parse(text, arena)
    } else {
        dotted(text, arena)
    }
}

/// Whether a dot comes before any parameters, as in `pkg.Class.method(int)`.
fn is_dotted(text: &str) -> bool {
    text.split('(').next().is_some_and(|name| name.contains('.') && !name.contains(' '))
}

fn dotted<'a>(text: &'a str, arena: &'a Bump) -> Option<NameView<'a>> {
    let path = text.split('(').next().filter(|path| !path.contains([' ', '/']))?;
    let mut parts: Vec<&str> = path.split('.').filter(|part| *part != "<locals>").collect();
    let mut name = NameView::verbatim(text);
    // `Task.resume` is a method, so a word counts as a clone suffix only before a number, or if no method is named so.
    let numbered = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_suffix = |at: usize| {
        let known = CLONES.contains(&parts[at]) || PIECES.contains(&parts[at]);
        numbered(parts[at])
            || known
                && (parts.get(at + 1).is_some_and(|next| numbered(next)) || ["cold", "localalias"].contains(&parts[at]))
    };
    if let Some(first) = (1..parts.len()).find(|&at| is_suffix(at)) {
        name.role = if parts[first..].iter().any(|suffix| is_piece(suffix)) { Role::Piece } else { Role::Body };
        parts.truncate(first);
        name.instance = Some(parts[0]).filter(|function| !function.is_empty());
    }
    let own = parts.pop().filter(|own| own.starts_with(|c| is_word_char(c) || c == '<'))?;
    if parts.len() > MAX_SCOPES || parts.iter().any(|part| part.is_empty()) {
        return None;
    }
    let scope = arena.alloc_slice_fill_iter(parts.into_iter().map(|name| Part { name, evidence: Evidence::None }));
    if let Some(owner) = scope.last_mut().filter(|_| ["__init__", "<init>", "constructor"].contains(&own)) {
        owner.evidence = Evidence::Class;
    }
    name.parameters = text.rfind(')').filter(|&close| close > path.len()).map(|close| &text[path.len() + 1..close]);
    Some(NameView { scope, name: own, ..name })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_name_is_a_prefix() {
        for raw in ["a.cpp:f", "dir/a.c;f", r"C:\dir\a.c++:f", "<unknown>:f"] {
            assert_eq!(without_file_prefix(raw), "f", "{raw}");
        }
        for raw in ["n::f", "a.b::f", "a.js:12", "-[A.b c:d:]"] {
            assert_eq!(without_file_prefix(raw), raw);
        }
    }

    #[test]
    fn a_clone_suffix_is_told_from_a_method() {
        let arena = Bump::new();
        let parsed = |text| dotted(text, &arena).map(|name| (name.name, name.role));
        assert_eq!(parsed("Task.resume"), Some(("resume", Role::Body)));
        assert_eq!(parsed("f.isra.0"), Some(("f", Role::Body)));
        assert_eq!(parsed("f.isra.0.cold"), Some(("f", Role::Piece)));
    }
}
