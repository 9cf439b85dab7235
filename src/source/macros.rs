//! Which of a project's macros some code expands, also through other macros. It goes by names alone.

use std::collections::BTreeMap;
use std::ops::{Bound, RangeInclusive};

use foldhash::HashSet;

use super::structure::{Structure, Tokens};

pub struct Definition {
    pub name: String,
    pub lines: RangeInclusive<u32>,
    /// The names in its replacement.
    words: Vec<String>,
}

/// The source's macro definitions in order, from all arms of its `#if`s.
pub fn definitions(structure: &Structure<'_>) -> Vec<Definition> {
    let definition = |(lines, tokens): (RangeInclusive<u32>, Tokens<'_>)| {
        let mut words = words(tokens);
        words.next().filter(|&word| word == "define")?;
        Some(Definition { name: words.next()?.into(), lines, words: words.map(Into::into).collect() })
    };
    structure.directives().filter_map(definition).collect()
}

/// Whether any of the sorted `lines` may be part of a directive. This spares most files the parser.
pub fn may_have_directive_on(text: &str, lines: &[u32]) -> bool {
    let mut is_continued = false;
    text.lines().zip(1..).any(|(line, number)| {
        let continues = std::mem::replace(&mut is_continued, line.trim_ascii_end().ends_with('\\'));
        (continues || line.trim_ascii_start().starts_with('#')) && lines.binary_search(&number).is_ok()
    })
}

fn words(tokens: Tokens<'_>) -> impl Iterator<Item = &str> {
    (0..tokens.len()).filter(move |&at| tokens.is_word(at)).map(move |at| tokens.text(at))
}

/// Each macro, with the names in all its definitions.
pub struct Macros(BTreeMap<String, Vec<String>>);

impl Macros {
    pub fn new(definitions: Vec<Definition>) -> Self {
        let mut all = BTreeMap::<String, Vec<String>>::new();
        for Definition { name, words, .. } in definitions {
            all.entry(name).or_default().extend(words);
        }
        Self(all)
    }

    /// The macros that a source names outside its directives. `#if 0` is skipped, since it often holds examples of use.
    pub fn named_in(&self, structure: &Structure<'_>) -> Vec<&str> {
        let (tokens, mut distinct, mut from) = (structure.tokens(), HashSet::default(), 0);
        let disabled = structure.arms().iter().filter(|arm| arm.is_disabled).map(|arm| arm.tokens.clone());
        for skipped in disabled.chain(std::iter::once(tokens.len()..tokens.len())) {
            distinct.extend(words(tokens.slice(from..skipped.start)));
            from = from.max(skipped.end);
        }
        distinct.into_iter().filter_map(|word| Some(self.0.get_key_value(word)?.0.as_str())).collect()
    }

    /// The `named` macros, and all that they expand in turn.
    pub fn expanded_by<'m>(&'m self, mut named: Vec<&'m str>) -> HashSet<&'m str> {
        let mut seen = HashSet::default();
        while let Some(word) = named.pop() {
            if !seen.insert(word) {
                continue;
            }
            match self.0.get(word) {
                Some(words) => named.extend(words.iter().map(String::as_str)),
                // `##` may add a number, as when a macro picks `CALL_2` by how many arguments it has.
                None if word.len() > 1 && word.ends_with('_') => {
                    let later = self.0.range::<str, _>((Bound::Included(word), Bound::Unbounded));
                    let is_numbered =
                        |name: &&str| name.strip_prefix(word).is_some_and(|rest| rest.starts_with(char::is_numeric));
                    named.extend(later.map(|(name, _)| name.as_str()).take_while(is_numbered));
                }
                None => {}
            }
        }
        seen.retain(|word| self.0.contains_key(*word));
        seen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expansion_is_followed_through_circles_and_pasted_names() {
        let text = "#define A B \\\n A\n#define B JOIN(CALL_, 2)\n#define CALL_2 f\n#define CALL_X f\n#define C D\n#define D 1\n";
        let macros = Macros::new(definitions(&Structure::of("a.h", text).unwrap()));
        let user = Structure::of("a.c", "#if 0\nC\n#elif C\nint a = A; // D\n#endif\n").unwrap();
        let mut expanded = Vec::from_iter(macros.expanded_by(macros.named_in(&user)));
        expanded.sort_unstable();
        assert_eq!(expanded, ["A", "B", "CALL_2"]);
    }
}
