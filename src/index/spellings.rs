//! One report may give a symbol's mangled name, and another its demangled one.

use foldhash::HashMap;

use super::fold::Folded;
use super::function::Member;
use crate::model::Symbol;

/// The name without the parts that demanglers disagree on: spaces, ABI tags, and a template's return type.
fn compact(name: &str) -> String {
    let mut depth = 0_isize;
    let head = &name[..name.find("operator").unwrap_or(name.len())];
    let outer = head.char_indices().filter(|&(_, c)| {
        depth += isize::from("<[{".contains(c)) - isize::from(">]}".contains(c));
        depth == 0
    });
    let start = outer.take_while(|&(_, c)| c != '(').filter(|&(_, c)| c == ' ').last().map_or(0, |(at, _)| at);
    let mut parts = name[start..].split("[abi:");
    let first = parts.next().into_iter();
    first
        .chain(parts.map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)))
        .flat_map(|part| part.split(' '))
        .collect()
}

/// Pairs each demangled symbol with the mangled symbol of the same function, if there is one.
pub fn find(folded: &Folded, symbols: &[Symbol]) -> Vec<(usize, usize)> {
    let is_mangled = |member: &&Member| member.is_mangled;
    let mut pairs = Vec::new();
    for members in
        folded.functions.iter().map(|function| function.members(&folded.members)).chain([&folded.generated[..]])
    {
        let (mangled, plain) = (members.iter().filter(is_mangled), members.iter().filter(|member| !is_mangled(member)));
        if mangled.clone().next().is_none() || plain.clone().next().is_none() {
            continue;
        }
        // Variants of a destructor demangle alike. Insert in reverse so that the body, which comes first, wins.
        let by_text: HashMap<String, &Member> =
            mangled.clone().rev().map(|member| (compact(folded.demangled.of(member)), member)).collect();
        // Demanglers differ in their spelling, but a function with one instance leaves no doubt.
        let is_single =
            by_text.len() == 1 && plain.clone().count() == 1 && !std::ptr::eq(members, &folded.generated[..]);
        for member in plain {
            let same = by_text
                .get(&compact(symbols[member.symbol as usize].name()))
                .copied()
                .or(mangled.clone().next().filter(|_| is_single));
            pairs.extend(same.map(|same| (member.symbol as usize, same.symbol as usize)));
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::compact;

    #[test]
    fn demanglers_agree_once_their_habits_are_gone() {
        assert_eq!(compact("std::pair<int, int> a::f[abi:cxx11]<int>(int const&)"), compact("a::f<int>(int const &)"));
        assert_eq!(compact("bool A::operator< <int>(int)"), compact("A::operator<<int>(int)"));
        assert_ne!(compact("void f<int>(int)"), compact("void f<long>(long)"));
    }
}
