//! Demangled C++, in the spellings of GCC, LLVM, MSVC and cpp_demangle.

use std::ops::Range;

use super::name::{ANONYMOUS, Evidence, Name, Part, Role};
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
pub struct Declaration {
    pub full: String,
    pub segments: Vec<Segment>,
    role: Role,
    /// A function may have the name of its namespace; only a mangled name tells it from a constructor.
    pub may_be_constructor: bool,
}

impl Declaration {
    /// `known` are the template argument lists, if the demangler marked them.
    pub fn new(full: String, known: &[Range<usize>]) -> Option<Self> {
        let (prefix, role) =
            PREFIXES.into_iter().find(|(prefix, _)| full.starts_with(prefix)).unwrap_or(("", Role::Body));
        let segments = segments::split(&full, prefix.len(), known)?;
        Some(Self { full, segments, role, may_be_constructor: true })
    }

    pub fn name_of(&self, segment: &Segment) -> &str {
        &self.full[segment.name.clone()]
    }

    pub fn into_name(self) -> Option<Name> {
        let mut name = Name { role: self.role, ..Name::default() };
        name.scope.reserve_exact(self.segments.len());
        let mut rest = &self.segments[..];
        let mut instance_end = 0;
        while let Some((segment, after)) = rest.split_first() {
            let member = after.first();
            let lambda = member.and_then(|member| lambda(self.name_of(segment), self.name_of(member)));
            // A closure type and its member are together one function: the lambda.
            let function = member.filter(|_| lambda.is_some()).unwrap_or(segment);
            rest = &after[usize::from(lambda.is_some())..];
            name.context = name.parameters.take().unwrap_or(name.context);
            name.arguments.extend(function.arguments.clone());
            name.own_arguments = function.arguments.clone().filter(|_| lambda.is_none());
            (name.parameters, name.qualifiers) = (function.parameters.clone(), function.qualifiers.clone());
            instance_end = function.qualifiers.end.max(function.name.end);
            let part = if let Some(label) = lambda {
                let text = self.name_of(segment);
                let open = text.find('(').filter(|_| !text.starts_with('$'));
                let written = open.and_then(|open| Some(open + 1..open + closing(&text[open..])?));
                let start = segment.name.start;
                name.parameters = written.map(|range| start + range.start..start + range.end).or(name.parameters);
                name.qualifiers = 0..0;
                if self.name_of(function) != "operator()" && rest.is_empty() {
                    name.role = Role::LambdaHelper;
                }
                Part::new(label, Evidence::Function)
            } else {
                self.part(segment, name.scope.is_empty())
            };
            if !part.name.starts_with("{default arg") {
                name.scope.push(part);
            }
        }
        name.name = name.scope.pop()?.name;
        name.instance = self.segments.first()?.name.start..instance_end;
        let suffixes = &self.full[instance_end..];
        if !suffixes.is_empty() && suffixes.split("[clone .").skip(1).any(clones::is_piece) && name.role == Role::Body {
            name.role = Role::Piece;
        }
        name.full = self.full;
        name.is_conversion = is_conversion(&name.name);
        let evidence = evidence_of_owner(&name, self.may_be_constructor);
        if let Some(owner) = name.scope.last_mut() {
            owner.evidence = owner.evidence.max(evidence);
        }
        Some(name)
    }

    fn part(&self, segment: &Segment, is_first: bool) -> Part {
        let text = self.name_of(segment);
        let evidence = match text {
            _ if segment.parameters.is_some() => Evidence::Function,
            _ if segment.arguments.is_some() || text.starts_with(['\'', '$']) || text.starts_with("{unnamed") => {
                Evidence::Class
            }
            "main" if is_first => Evidence::Function,
            "std" if is_first => Evidence::Namespace,
            ANONYMOUS | "{anonymous}" => return Part::new(ANONYMOUS, Evidence::Namespace),
            _ => Evidence::None,
        };
        if is_conversion(text) {
            let mut written = String::new();
            readable::write_types(text, &[], &mut written);
            return Part::new(readable::without_arguments(&written), evidence);
        }
        Part::new(text, evidence)
    }
}

pub fn parse(text: String) -> Option<Name> {
    Declaration::new(text, &[])?.into_name()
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
        // clang names every unnamed type so; only a call operator shows that this one is a closure.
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

/// What only a member, or only a free function, can be.
fn evidence_of_owner(name: &Name, may_be_constructor: bool) -> Evidence {
    let owner = name.scope.last().map_or("", |owner| &owner.name);
    let sign = name.name.strip_prefix("operator").filter(|sign| !sign.starts_with(is_word_char) && !sign.is_empty());
    let operands = || name.parameters.clone().map(|parameters| split_list(&name.full[parameters]).count());
    let qualifiers = &name.full[name.qualifiers.clone()];
    let is_constructor = may_be_constructor && name.name == owner;
    match sign {
        _ if name.role == Role::Generated => Evidence::None,
        _ if name.name.starts_with('~') || is_constructor || name.role == Role::Thunk || name.is_conversion => {
            Evidence::Class
        }
        _ if qualifiers.contains(['c', 'v', '&']) && qualifiers != " noexcept" => Evidence::Class,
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
