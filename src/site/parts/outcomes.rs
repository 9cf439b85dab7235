//! What a line's popup says: its branches, its MC/DC and its instantiations.

use foldhash::HashMap;

use super::source::quote;
use crate::index::File;
use crate::model::{self, Branch, InstanceLine, Instantiations, Ratio};
use crate::site::colour::Coloured;
use crate::site::escape::Text;
use crate::site::view::figure::Number;
use crate::site::view::listing::{Condition, Decision, Instance, Outcome, Outcomes};
use crate::source::left_out::{LeftOut, What};
use crate::support::text::{is_in_word, shorten};
use crate::symbol::readable;

const NAME_BYTES: usize = 160;

pub struct Explainer<'a> {
    file: &'a File,
    source: &'a Coloured,
    pub instantiations: Instantiations<'a>,
    /// By symbol, for those that are instantiations.
    names: HashMap<usize, String>,
    /// Those of the line before. A line that repeats them does not list them again.
    counts_above: Vec<(usize, u64)>,
}

impl<'a> Explainer<'a> {
    pub fn new(file: &'a File, source: &'a Coloured) -> Self {
        let names = if file.data.instances.is_empty() { HashMap::default() } else { instance_names(file) };
        Self { file, source, instantiations: file.data.instantiations(), names, counts_above: Vec::new() }
    }

    /// `None` if there is nothing to say. Lines must come in order.
    pub fn outcomes(
        &mut self,
        line: u32,
        branches: &'a [Branch],
        conditions: &'a [model::Condition],
        left_out: &[LeftOut],
    ) -> Option<Outcomes<'a>> {
        if branches.is_empty() && conditions.is_empty() && left_out.is_empty() && self.names.is_empty() {
            return None;
        }
        let dropped = |left_out: &LeftOut| match left_out.what {
            What::Branches(count) => Some((count, left_out.reason.describe())),
            What::Line => None,
        };
        let left_out = if left_out.is_empty() { Vec::new() } else { left_out.iter().filter_map(dropped).collect() };
        let instances = if self.file.data.instances.is_empty() { Vec::new() } else { self.instances(line, branches) };
        if branches.is_empty() && conditions.is_empty() && left_out.is_empty() && instances.is_empty() {
            return None;
        }
        let taken = Ratio::count(branches.iter().map(|branch| branch.taken.ran()));
        let listed = if branches.iter().any(is_reached) { branches } else { &[] };
        Some(Outcomes {
            summary: taken
                .measured()
                .unwrap_or_else(|| Ratio::count(conditions.iter().map(|condition| condition.count.ran()))),
            branches: listed.iter().map(|branch| self.outcome(branch)).collect(),
            decisions: if conditions.is_empty() { Vec::new() } else { self.decisions(line, conditions) },
            instances,
            left_out,
        })
    }

    /// A report's own text can quote the source too, so it only shows with it.
    fn recorded(&self, text: &'a str) -> Text<'a> {
        if self.source.text().is_empty() || text.parse::<u32>().is_ok() { Text::default() } else { text.into() }
    }

    fn outcome(&self, branch: &'a Branch) -> Outcome<'a> {
        let quote = branch.side().and_then(|side| quote(self.source, &side.place.span)).map(Into::into);
        Outcome {
            label: quote.or_else(|| Some(self.recorded(branch.text()?))).unwrap_or_default(),
            sense: branch.side().map(|side| !side.is_false),
            is_in_macro: branch.side().is_some_and(|side| side.place.is_in_macro()),
            is_exception: branch.exception,
            falls_through: branch.falls_through,
            taken: is_reached(branch).then_some(Number(branch.taken.0)),
        }
    }

    fn decisions(&self, line: u32, conditions: &'a [model::Condition]) -> Vec<Decision<'a>> {
        let has_senses = conditions.iter().any(|condition| !condition.sense);
        let condition = |condition: &'a model::Condition| {
            let quote = condition.site.as_ref().and_then(|site| quote(self.source, &site.place?.span));
            Condition {
                number: u64::from(condition.index) + 1,
                text: quote.map_or_else(|| self.recorded(&condition.text), Into::into),
                sense: has_senses.then_some(condition.sense),
                was_shown: condition.count.ran(),
            }
        };
        let unplaced: Vec<_> = conditions.iter().filter(|condition| condition.site.is_none()).map(condition).collect();
        let placed = self.file.data.decisions_on(line).take_while(|_| unplaced.len() < conditions.len());
        let mut all: Vec<_> = placed
            .map(|decision| Decision {
                conditions: decision.conditions.iter().map(condition).collect(),
                vectors: decision.vectors,
            })
            .collect();
        all.extend((!unplaced.is_empty()).then_some(Decision { conditions: unplaced, vectors: &[] }));
        all
    }

    fn instances(&mut self, line: u32, branches: &[Branch]) -> Vec<Instance> {
        let on_line = self.instantiations.on(line);
        if !on_line.iter().any(|instance| instance.count.ran()) {
            return Vec::new();
        }
        let counts: Vec<_> = on_line.iter().map(|instance| (instance.symbol, instance.count.0)).collect();
        if std::mem::replace(&mut self.counts_above, counts) == self.counts_above
            && branches.is_empty()
            && !self.instantiations.has_gap(line)
        {
            return Vec::new();
        }
        let instance = |instance: &InstanceLine<'_>| Instance {
            name: self.names.get(&instance.symbol).cloned().unwrap_or_default().into(),
            count: Number(instance.count.0),
            taken: branches
                .iter()
                .take_while(|_| instance.count.ran())
                .map(|branch| Some(Number(instance.taken(branch)?.0)))
                .collect(),
        };
        let mut instances: Vec<_> = on_line.iter().map(instance).collect();
        instances.sort_by(|a, b| (a.count.0 > 0, &a.name.0).cmp(&(b.count.0 > 0, &b.name.0)));
        instances
    }
}

fn is_reached(branch: &Branch) -> bool {
    branch.evaluated || branch.taken.ran()
}

/// Each function's instantiations, without the long start and end that their names share.
fn instance_names(file: &File) -> HashMap<usize, String> {
    let mut names = HashMap::default();
    for function in file.functions.iter().filter(|function| file.members(function).len() > 1) {
        let readable = |member| {
            let mut name = String::new();
            readable::write_types(
                file.demangled(member).as_deref().unwrap_or(file.symbol(member).name()),
                &[],
                &mut name,
            );
            name
        };
        let whole: Vec<String> = file.members(function).iter().map(readable).collect();
        names.extend(file.members(function).iter().map(|member| member.symbol as usize).zip(differences(&whole)));
    }
    names
}

fn differences(names: &[String]) -> impl Iterator<Item = String> {
    /// So much of what they share stays, for context.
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
