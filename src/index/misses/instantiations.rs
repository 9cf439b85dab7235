//! Tells the instantiations of a function apart, and finds the lines of those that never ran.

use foldhash::HashMap;

use crate::index::{File, Function, Member, State};
use crate::support::sentence::Sentence;
use crate::support::text::{is_in_word, shorten};
use crate::symbol::{Role, readable};

const NAME_BYTES: usize = 160;

/// The functions with an instantiation that never ran, for reports without per-instantiation lines, such as gcc's.
#[derive(Default)]
pub struct PartlyRun {
    /// The lines that ran in another instantiation, in order, each with its function's index in `functions`.
    lines: Vec<(u32, usize)>,
    functions: Vec<(usize, Sentence)>,
}

impl PartlyRun {
    pub fn new(file: &File) -> Self {
        let mut found = Self::default();
        let is_partial = |function: &&Function| function.state == State::Partly && !function.end_is_estimated();
        let partial = file.functions.iter().filter(is_partial).filter(|_| file.data.instances.is_empty());
        let mut waiting = partial.filter_map(|function| Some((function.span()?, function))).peekable();
        let mut open = Vec::new();
        for line in file.data.lines.iter().filter(|line| line.count.ran()).map(|line| line.number) {
            while let Some((span, function)) = waiting.next_if(|(span, _)| *span.start() <= line) {
                open.push((*span.end(), found.functions.len()));
                found.functions.push(describe(file, function));
            }
            while open.pop_if(|(end, _)| *end < line).is_some() {}
            match open.last() {
                Some(&(_, function)) => found.lines.push((line, function)),
                None if waiting.peek().is_none() => break,
                None => {}
            }
        }
        found
    }

    /// How many instantiations the line's function has, and which of them never ran.
    #[inline]
    pub fn on(&self, line: u32) -> Option<&(usize, Sentence)> {
        let at = self.lines.binary_search_by_key(&line, |(own, _)| *own).ok()?;
        Some(&self.functions[self.lines[at].1])
    }
}

/// Counts the instantiations, and names just one that never ran, since hundreds of names would be costly to format.
fn describe(file: &File, function: &Function) -> (usize, Sentence) {
    let bodies = file.members(function).iter().filter(|member| member.role == Role::Body);
    let (idle, ran): (Vec<&Member>, Vec<&Member>) = bodies.partition(|member| member.is_gap);
    let pair: Vec<String> = idle.first().into_iter().chain(ran.first()).map(|one| readable_name(file, one)).collect();
    let name = pair.first().and_then(|_| differences(&pair).next()).unwrap_or_default();
    (idle.len() + ran.len(), never_ran_in(&name, idle.len()))
}

/// `first` is one of `count` instantiations.
pub fn never_ran_in(first: &str, count: usize) -> Sentence {
    let sentence = Sentence::new().words("never ran in ").code(first);
    if count > 1 { sentence.words(format!(" and {} more", count - 1)) } else { sentence }
}

/// A display name for each symbol, by index. Plain functions get one too, since those from one macro share their text.
pub fn names(file: &File) -> HashMap<usize, String> {
    let named =
        |function| file.members(function).iter().map(|member| member.symbol as usize).zip(names_of(file, function));
    file.functions.iter().flat_map(named).collect()
}

/// A name for each of the function's symbols, without the long prefix and suffix that instantiations share.
fn names_of(file: &File, function: &Function) -> Vec<String> {
    match file.members(function) {
        [] | [_] => vec![shorten(&(file.qualified_name(function) + file.signature_of(function)), NAME_BYTES).into()],
        members => differences(&members.iter().map(|member| readable_name(file, member)).collect::<Vec<_>>()).collect(),
    }
}

fn readable_name(file: &File, member: &Member) -> String {
    let mut name = String::new();
    readable::write_types(file.demangled(member).as_deref().unwrap_or(file.symbol(member).name()), &[], &mut name);
    name
}

fn differences(names: &[String]) -> impl Iterator<Item = String> {
    /// How much of the shared prefix and suffix is kept, for context.
    const CONTEXT_BYTES: usize = 24;
    let first = names[0].as_bytes();
    let shared = |length: &dyn Fn(&[u8]) -> usize| {
        names.iter().map(|name| length(name.as_bytes())).min().unwrap_or(0).saturating_sub(CONTEXT_BYTES)
    };
    let head = shared(&|name| name.iter().zip(first).take_while(|(a, b)| a == b).count());
    let tail =
        shared(&|name| name[head..].iter().rev().zip(first[head..].iter().rev()).take_while(|(a, b)| a == b).count());
    // Cuts fall on punctuation, which is ASCII.
    let is_cut = |byte: &u8| byte.is_ascii() && !is_in_word(*byte);
    let head = first[..head].iter().rposition(is_cut).map_or(0, |at| at + 1);
    let tail = first[first.len() - tail..].iter().position(is_cut).map_or(0, |at| tail - at);
    let dots = |cut: usize| if cut > 0 { "…" } else { "" };
    names
        .iter()
        .map(move |name| format!("{}{}{}", dots(head), shorten(&name[head..name.len() - tail], NAME_BYTES), dots(tail)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn instantiations_are_named_by_what_differs() {
        let names = |form: &str| {
            super::differences(&["int", "é"].map(|argument| form.replace('T', argument))).collect::<Vec<_>>()
        };
        assert_eq!(names("Box<T>::get()"), ["Box<int>::get()", "Box<é>::get()"]);
        assert_eq!(
            names("outer::inner::a_long_name_of_a_class<T>::get(std::string const&, unsigned long, bool)")[0],
            "…:a_long_name_of_a_class<int>::get(std::string const…"
        );
        assert_eq!(names("the_same_name_that_is_rather_long(int, long, bool, char)").len(), 2);
    }
}
