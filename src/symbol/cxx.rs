//! Finds the scope, name and role of a C++ declaration, in the spellings of GCC, LLVM and MSVC.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::name::{ANONYMOUS, Evidence, NameView, Part, Role};
use super::segments::{self, Segment, closing, is_word_char, split_list};
use super::{clones, readable};

const PREFIXES: [(&str, Role); 9] = [
    ("non-virtual thunk to ", Role::Thunk),
    ("virtual thunk to ", Role::Thunk),
    ("covariant return thunk to ", Role::Thunk),
    ("transaction clone for ", Role::Body),
    ("non-transaction clone for ", Role::Body),
    ("TLS init function for ", Role::Generated),
    ("TLS wrapper function for ", Role::Generated),
    ("thread-local initialization routine for ", Role::Generated),
    ("thread-local wrapper routine for ", Role::Generated),
];

/// Demangled text, cut into segments.
pub struct Declaration<'a> {
    pub full: &'a str,
    pub segments: Vec<Segment>,
    /// A function may have the name of its namespace. Only a mangled name tells it from a constructor.
    pub may_be_constructor: bool,
}

pub fn parse<'a>(full: &'a str, arena: &'a Bump) -> Option<NameView<'a>> {
    let prefix = PREFIXES.iter().find(|(prefix, _)| full.starts_with(prefix));
    let segments = segments::split(full, prefix.map_or(0, |(prefix, _)| prefix.len()))?;
    Declaration { full, segments, may_be_constructor: true }.into_name(arena)
}

impl<'a> Declaration<'a> {
    pub fn into_name(self, arena: &'a Bump) -> Option<NameView<'a>> {
        let (full, start) = (self.full, self.segments.first()?.name.start);
        let prefix = PREFIXES.iter().find(|(prefix, _)| full[..start].starts_with(prefix));
        let mut name = NameView { full, role: prefix.map_or(Role::Body, |(_, role)| *role), ..NameView::default() };
        let mut scope = ArenaVec::with_capacity_in(self.segments.len(), arena);
        let mut argument_lists = ArenaVec::new_in(arena);
        let (mut rest, mut end) = (&self.segments[..], start);
        while let Some((segment, after)) = rest.split_first() {
            let text = &full[segment.name.clone()];
            let lambda = after.first().and_then(|member| lambda(text, &full[member.name.clone()]));
            // A closure type and its member are together one function: the lambda.
            let function = if lambda.is_some() { &after[0] } else { segment };
            rest = &after[usize::from(lambda.is_some())..];
            name.context = name.parameters.unwrap_or(name.context);
            name.own_arguments = function.arguments.clone().map(|list| &full[list]);
            name.parameters = function.parameters.clone().map(|list| &full[list]);
            name.qualifiers = &full[function.qualifiers.clone()];
            if let Some(list) = name.own_arguments {
                argument_lists.push(list);
            }
            end = function.qualifiers.end.max(function.name.end);
            if let Some(label) = lambda {
                // The closure type has the parameters as written, with `auto` where its member has the deduced type.
                let open = text.find('(').filter(|_| !text.starts_with('$'));
                let written = open.and_then(|open| Some(&text[open + 1..open + closing(&text[open..])?]));
                (name.parameters, name.own_arguments, name.qualifiers) = (written.or(name.parameters), None, "");
                if &full[function.name.clone()] != "operator()" && rest.is_empty() {
                    name.role = Role::LambdaHelper;
                }
                scope.push(Part { name: &*arena.alloc_str(&label), evidence: Evidence::Function });
            } else if !text.starts_with("{default arg") {
                scope.push(part(text, segment, scope.is_empty(), arena));
            }
        }
        name.name = scope.pop()?.name;
        name.instance = Some(&full[start..end]);
        name.is_conversion = is_conversion(name.name);
        if name.role == Role::Body && end < full.len() && full[end..].split("[clone .").skip(1).any(clones::is_piece) {
            name.role = Role::Piece;
        }
        if let Some(owner) = scope.last_mut() {
            let is_constructor = self.may_be_constructor && name.name == owner.name;
            owner.evidence = owner.evidence.max(evidence_of_owner(&name, is_constructor));
        }
        Some(NameView { scope: scope.into_bump_slice(), argument_lists: argument_lists.into_bump_slice(), ..name })
    }
}

fn part<'a>(text: &'a str, segment: &Segment, is_outermost: bool, arena: &'a Bump) -> Part<&'a str> {
    let evidence = match text {
        _ if segment.parameters.is_some() => Evidence::Function,
        _ if segment.arguments.is_some() || text.starts_with(['\'', '$']) || text.starts_with("{unnamed") => {
            Evidence::Class
        }
        "main" if is_outermost => Evidence::Function,
        "std" if is_outermost => Evidence::Namespace,
        ANONYMOUS | "{anonymous}" => return Part { name: ANONYMOUS, evidence: Evidence::Namespace },
        _ => Evidence::None,
    };
    let mut part = Part { name: text, evidence: evidence.max(segment.evidence) };
    if is_conversion(text) {
        let mut written = String::new();
        readable::write_types(text, &[], &mut written);
        part.name = arena.alloc_str(&readable::without_arguments(&written));
    }
    part
}

/// `{lambda#2}`, if `class` is a closure type and `member` one of the functions that closures have.
fn lambda(class: &str, member: &str) -> Option<String> {
    if !class.starts_with(['{', '\'', '$', '<']) {
        return None;
    }
    let from_zero = |digits: &str, first: u64| Some(digits.parse::<u64>().ok()?.saturating_add(first).to_string());
    let number = if class.starts_with("{lambda") {
        class.rsplit_once('#')?.1.trim_end_matches('}').to_owned()
    } else if let Some(rest) = class.strip_prefix("'lambda") {
        from_zero(rest.split('\'').next()?, 2).unwrap_or_else(|| "1".into())
    } else if let Some(rest) = class.strip_prefix("<lambda") {
        rest.strip_prefix('_').map_or("1", |id| id.trim_end_matches(['>', '_'])).to_owned()
    } else {
        // clang calls every unnamed type `$_N`, so only the member shows whether this one is a closure.
        let is_operator = member.strip_prefix("operator").is_some_and(|sign| !sign.starts_with(is_word_char));
        let of_closure = is_operator || member == "__invoke" || member.trim_start_matches('~') == class;
        from_zero(class.strip_prefix("$_").filter(|_| of_closure)?, 1)?
    };
    Some(format!("{{lambda#{number}}}"))
}

fn is_conversion(name: &str) -> bool {
    name.strip_prefix("operator ").is_some_and(|rest| {
        let word = rest.split(|c| !is_word_char(c)).next().unwrap_or_default();
        !["new", "delete", "co_await"].contains(&word) && !rest.starts_with('"')
    })
}

/// Whether the function can only be a member of a class, or only a free function in a namespace.
fn evidence_of_owner(name: &NameView<'_>, is_constructor: bool) -> Evidence {
    let sign = name.name.strip_prefix("operator").filter(|sign| !sign.starts_with(is_word_char) && !sign.is_empty());
    let operands = || name.parameters.map(|parameters| split_list(parameters).count());
    match sign {
        _ if name.role == Role::Generated => Evidence::None,
        _ if name.name.starts_with('~') || is_constructor || name.role == Role::Thunk || name.is_conversion => {
            Evidence::Class
        }
        _ if name.qualifiers.contains(['c', 'v', '&']) && name.qualifiers != " noexcept" => Evidence::Class,
        Some("=" | "()" | "[]" | "->" | " new" | " delete" | " new[]" | " delete[]") => Evidence::Class,
        Some(sign) if sign.contains('"') => Evidence::Namespace,
        Some(_) if operands() == Some(0) => Evidence::Class,
        Some(_) if operands() == Some(2) => Evidence::Namespace,
        _ => Evidence::None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compilers_closures_are_numbered_from_one() {
        for class in ["{lambda(int)#2}", "'lambda0'(int)", "<lambda_2>", "$_1"] {
            assert_eq!(lambda(class, "operator()").as_deref(), Some("{lambda#2}"), "{class}");
        }
        assert_eq!(lambda("'lambda'()", "operator()").as_deref(), Some("{lambda#1}"));
    }

    #[test]
    fn an_unnamed_class_with_a_plain_member_is_no_closure() {
        assert_eq!(lambda("$_0", "operators"), None);
        assert_eq!(lambda("Box", "operator()"), None);
    }
}
