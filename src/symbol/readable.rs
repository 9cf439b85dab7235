//! Types as a programmer would write them.

use super::name::{ANONYMOUS, ELIDED, Part};
use super::segments::{closing, split_list};

/// Lists of template arguments inside this many others are collapsed.
const MAX_DEPTH: usize = 2;
/// A list of template arguments that is longer than this many bytes is collapsed too.
pub const LONGEST_ARGUMENTS: usize = 60;
const INLINE_NAMESPACES: [&str; 6] = ["__cxx11", "__1", "__2", "__ndk1", "__Cr", "_V2"];
const DEFAULT_ARGUMENTS: [&str; 7] =
    ["allocator<", "char_traits<", "default_delete<", "less<", "hash<", "equal_to<", "deque<"];

pub fn is_inline_namespace(name: &str) -> bool {
    name.starts_with('_') && INLINE_NAMESPACES.contains(&name)
}

/// Appends `text`, a type or a list of types, as it would be written inside `scope`.
pub fn write_types(text: &str, scope: &[Part<&str>], out: &mut String) {
    write(text, scope, 0, out);
}

fn write(mut text: &str, scope: &[Part<&str>], depth: usize, out: &mut String) {
    while !text.is_empty() {
        let start = out.len();
        let length = qualified_name_length(text);
        if length == 0 {
            text = after_tag(text).unwrap_or_else(|| {
                out.push_str(&text[..1]);
                &text[1..]
            });
            continue;
        }
        write_name(&text[..length], scope, out);
        text = &text[length..];
        while let Some(rest) = after_tag(text) {
            text = rest;
        }
        if text.starts_with('<') {
            let Some(end) = closing(text) else { return out.push_str(text) };
            write_arguments(&text[1..end], start, scope, depth, out);
            text = &text[end + 1..];
        }
    }
}

/// What follows the ABI tag that `text` starts with.
fn after_tag(text: &str) -> Option<&str> {
    Some(text.strip_prefix("[abi:")?.split_once(']')?.1)
}

/// The length of the name that `text` starts with, up to any template arguments.
pub fn qualified_name_length(text: &str) -> usize {
    let ends_name = |byte: u8| !matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b':' | b'$' | 0x80..);
    let mut length = 0;
    loop {
        length += text[length..].bytes().position(ends_name).unwrap_or(text.len() - length);
        if !text[length..].starts_with(ANONYMOUS) {
            return length;
        }
        length += ANONYMOUS.len();
    }
}

/// Drops the scopes that a reader inside `scope` would not write.
fn write_name(mut name: &str, scope: &[Part<&str>], out: &mut String) {
    let is_std = name.starts_with("std::");
    for part in scope.iter().filter(|_| !is_std) {
        match name.strip_prefix(part.name).and_then(|rest| rest.strip_prefix("::")) {
            Some(rest) => name = rest,
            None => break,
        }
    }
    while let Some(colon) = name.bytes().position(|byte| byte == b':').filter(|&at| name[at..].starts_with("::")) {
        let (outer, rest) = name.split_at(colon + 2);
        if !is_inline_namespace(&outer[..colon]) && &outer[..colon] != ANONYMOUS {
            out.push_str(outer);
        }
        name = rest;
    }
    out.push_str(name);
}

/// Appends `<arguments>` to the template whose name is `out[name_start..]`.
fn write_arguments(list: &str, name_start: usize, scope: &[Part<&str>], depth: usize, out: &mut String) {
    let standard = out[name_start..].strip_prefix("std::");
    let has_defaults = standard.is_some_and(|name| !["pair", "tuple", "variant"].contains(&name));
    if let Some(plain) = standard.and_then(|name| name.strip_prefix("basic_")).map(str::len) {
        let width = match split_list(list).next() {
            Some("char") => Some(""),
            Some("wchar_t") => Some("w"),
            Some("char16_t") => Some("u16"),
            Some("char32_t") => Some("u32"),
            _ => None,
        };
        if let Some(width) = width.filter(|_| split_list(list).skip(1).all(is_default)) {
            return out.replace_range(name_start + "std::".len()..out.len() - plain, width);
        }
    }
    out.push('<');
    let start = out.len();
    if depth < MAX_DEPTH {
        let mut arguments: Vec<&str> = split_list(list).collect();
        while has_defaults && arguments.len() > 1 && arguments.pop_if(|last| is_default(last)).is_some() {}
        for argument in arguments {
            if out.len() - start > LONGEST_ARGUMENTS {
                break;
            }
            out.push_str(if out.len() > start { ", " } else { "" });
            write(argument, scope, depth + 1, out);
        }
    }
    if depth >= MAX_DEPTH || out.len() - start > LONGEST_ARGUMENTS {
        out.truncate(start);
        out.push_str(ELIDED);
    }
    out.push('>');
}

fn is_default(argument: &str) -> bool {
    argument.strip_prefix("std::").is_some_and(|name| {
        let name = name.split_once("::").filter(|(outer, _)| is_inline_namespace(outer)).map_or(name, |(_, name)| name);
        DEFAULT_ARGUMENTS.iter().any(|start| name.starts_with(start)) && !name.ends_with("<void>")
    })
}

/// `text` without its template arguments and ABI tags.
pub fn without_arguments(mut text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    while let Some(open) = text.find(['<', '[']) {
        let drops = text[open..].starts_with('<') || text[open..].starts_with("[abi:");
        let Some(length) = closing(&text[open..]) else { break };
        out.push_str(&text[..if drops { open } else { open + length + 1 }]);
        text = &text[open + length + 1..];
    }
    out + text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symbol::name::Evidence;

    #[test]
    fn only_the_readers_own_scopes_are_dropped() {
        let scope = ["n", "Box"].map(|name| Part { name, evidence: Evidence::None });
        let mut out = String::new();
        write_types("n::Box::Lid*, n::Boxes, m::n::Box, std::__1::vector<n::Box>", &scope, &mut out);
        assert_eq!(out, "Lid*, Boxes, m::n::Box, std::vector<Box>");
    }

    #[test]
    fn arguments_and_tags_go_but_array_bounds_stay() {
        assert_eq!(without_arguments("A<B<int> >::C[abi:x] (&) [3]"), "A::C (&) [3]");
        assert_eq!(without_arguments("A<int"), "A<int");
    }
}
