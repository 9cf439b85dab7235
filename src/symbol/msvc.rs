//! Microsoft's mangling.

use bumpalo::Bump;
use msvc_demangler::DemangleFlags;

use super::cxx;
use super::name::{ANONYMOUS, Evidence, NameView, Role};

/// The compiler replaces longer names with a hash.
const MAX_MANGLED_BYTES: usize = 4096;
/// The demangler has no output limit, and each back-reference can copy all that came before it.
const WORST_CASE_BYTES: f64 = 64.0 * 1024.0 * 1024.0;

pub fn parse<'a>(mangled: &'a str, arena: &'a Bump) -> Option<NameView<'a>> {
    // These are static initialisers, exit handlers, and the funclets that unwind and catch exceptions.
    if ["??__E", "??__F", "?dtor$", "?catch$"].iter().any(|start| mangled.starts_with(start)) {
        return Some(NameView { role: Role::Generated, ..NameView::verbatim(mangled) });
    }
    if mangled.len() > MAX_MANGLED_BYTES || !mangled.is_ascii() || worst_case_bytes(mangled) > WORST_CASE_BYTES {
        return None;
    }
    let flags = DemangleFlags::llvm() | DemangleFlags::NO_MS_KEYWORDS | DemangleFlags::NO_CLASS_TYPE;
    // The demangler rejects a deduced return type, so that is rewritten as a struct. Return types are not printed.
    let readable = mangled.replace("?A?", "?AU");
    let text = msvc_demangler::demangle(&readable, flags | DemangleFlags::NO_FUNCTION_RETURNS).ok()?;
    // The demangler puts a literal operator's scope after the quotes, so move it in front.
    let literal = text.split_once("operator \"\"").and_then(|(_, rest)| {
        let own = rest[..rest.find('(')?].rfind("::").map_or(0, |at| at + "::".len());
        Some(format!("{}operator\"\" {}", &rest[..own], &rest[own..]))
    });
    let mut name = parse_text(literal.as_ref().unwrap_or(&text), arena)?;
    // The demangler misnames a template constructor, so name it after its class.
    if let Some(owner) = name.scope.last().filter(|_| mangled.starts_with("??$?0")) {
        name.name = owner.name;
    }
    Some(name)
}

/// Estimates the largest demangled size. Back-references are digits and only reach within their own template, so each
/// template multiplies the size by a factor that grows with its number of digits.
fn worst_case_bytes(mangled: &str) -> f64 {
    let digits = |part: &str| part.bytes().filter(u8::is_ascii_digit).count();
    let references = mangled.split("?$").map(|part| part.split_once('@').map_or(0, |(_, arguments)| digits(arguments)));
    references.fold(mangled.len() as f64, |bytes, references| bytes * (1.0 + references as f64).sqrt())
}

pub fn is_demangled(text: &str) -> bool {
    ["public: ", "private: ", "protected: ", "[thunk]:"].iter().any(|start| text.starts_with(start))
        || text.contains('`')
}

/// Brings MSVC's spelling to the one that the C++ splitter reads.
pub fn parse_text<'a>(text: &str, arena: &'a Bump) -> Option<NameView<'a>> {
    let is_thunk = text.starts_with("[thunk]:");
    let deleting = [
        "`scalar deleting destructor'",
        "`vector deleting destructor'",
        "`scalar deleting dtor'",
        "`vector deleting dtor'",
        "`vbase destructor'",
        "`vbase dtor'",
    ];
    let is_deleting = deleting.iter().any(|name| text.contains(name));
    let is_member = ["public: ", "private: ", "protected: "].iter().any(|access| text.contains(access));
    let mut text = deleting.iter().fold(text.to_owned(), |text, name| text.replace(name, "~"));
    for (theirs, ours) in [("`anonymous namespace'", ANONYMOUS), ("`anonymous-namespace'", ANONYMOUS), ("(void)", "()")]
    {
        text = text.replace(theirs, ours);
    }
    for noise in [
        "[thunk]:",
        "public: ",
        "private: ",
        "protected: ",
        "virtual ",
        "static ",
        " __ptr64",
        "__cdecl ",
        "__thiscall ",
    ] {
        text = text.replace(noise, "");
    }
    // Quoted numbers are block scopes, and quoted offsets belong to thunks.
    let is_noise = |quoted: &str| {
        quoted.bytes().all(|byte| byte.is_ascii_digit())
            || quoted.starts_with("adjustor")
            || quoted.starts_with("vtordisp")
    };
    let pieces = text.split('`').map(|piece| match piece.split_once('\'') {
        Some((quoted, rest)) if is_noise(quoted) => rest.trim_start_matches("::").trim_start(),
        _ => piece,
    });
    let mut name = cxx::parse(arena.alloc_str(pieces.collect::<String>().replace('\'', "").trim()), arena)?;
    let scope = arena.alloc_slice_copy(name.scope);
    if let Some(owner) = scope.last_mut().filter(|_| is_member && !name.name.starts_with('{')) {
        owner.evidence = owner.evidence.max(Evidence::Class);
    }
    name.scope = scope;
    if is_deleting && name.name == "~" {
        (name.name, name.role) = (arena.alloc_str(&format!("~{}", name.scope.last()?.name)), Role::DeletingDestructor);
    }
    if is_thunk {
        name.role = Role::Thunk;
    }
    Some(name)
}
