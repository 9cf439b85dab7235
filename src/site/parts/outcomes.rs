//! What a line's popup says: its branches, its MC/DC and its instantiations.

use crate::index::File;
use crate::index::misses::Misses;
use crate::model::{self, Branch, InstanceLine, Ratio};
use crate::site::colour::Coloured;
use crate::site::escape::Text;
use crate::site::view::figure::Number;
use crate::site::view::listing::{Condition, Decision, Instance, Outcome, Outcomes, Phrase};
use crate::source::left_out::{LeftOut, What};
use crate::support::sentence::Sentence;

pub struct Explainer<'a> {
    file: &'a File,
    source: &'a Coloured,
    pub misses: Misses<'a>,
    /// The previous line's count for each instantiation. A line that repeats them does not list them again.
    counts_above: Vec<(usize, u64)>,
}

impl<'a> Explainer<'a> {
    pub fn new(file: &'a File, source: &'a Coloured) -> Self {
        Self { file, source, misses: Misses::new(file, source.text()), counts_above: Vec::new() }
    }

    /// `None` if there is nothing to say. Lines must come in order.
    pub fn outcomes(
        &mut self,
        line: u32,
        branches: &'a [Branch],
        conditions: &'a [model::Condition],
        left_out: &[LeftOut],
    ) -> Option<Outcomes<'a>> {
        let partly_run = self.misses.partly_run(line).map(|(count, idle)| (*count, phrases(idle.clone())));
        let is_bare = branches.is_empty() && conditions.is_empty() && partly_run.is_none();
        if is_bare && left_out.is_empty() && self.file.data.instances.is_empty() {
            return None;
        }
        let dropped = |left_out: &LeftOut| match left_out.what {
            What::Branches(count) => Some((count, left_out.reason.describe())),
            What::Line => None,
        };
        let left_out = if left_out.is_empty() { Vec::new() } else { left_out.iter().filter_map(dropped).collect() };
        let instances = if self.file.data.instances.is_empty() { Vec::new() } else { self.instances(line, branches) };
        if is_bare && left_out.is_empty() && instances.is_empty() {
            return None;
        }
        let taken = Ratio::count(branches.iter().map(|branch| branch.taken.ran()));
        let listed = if branches.iter().any(Branch::is_reached) { branches } else { &[] };
        Some(Outcomes {
            summary: taken
                .measured()
                .unwrap_or_else(|| Ratio::count(conditions.iter().map(|condition| condition.count.ran()))),
            branches: listed.iter().map(|branch| self.outcome(branch)).collect(),
            decisions: if conditions.is_empty() { Vec::new() } else { self.decisions(line, conditions) },
            instances,
            partly_run,
            left_out,
        })
    }

    /// A report's label for a branch or condition. It may quote the source, so it is only shown if the source is.
    fn recorded(&self, text: &'a str) -> Text<'a> {
        if self.source.text().is_empty() || text.parse::<u32>().is_ok() { Text::default() } else { text.into() }
    }

    fn outcome(&self, branch: &'a Branch) -> Outcome<'a> {
        let taken = branch.is_reached().then_some(Number(branch.taken.0));
        let named = self.misses.outcome(branch);
        let (is_named, is_missed) = (named.is_some(), branch.evaluated && !branch.taken.ran());
        let recorded = || branch.text().map(|text| self.recorded(text)).filter(|text| !text.is_empty());
        Outcome {
            label: match named {
                Some(named) => phrases(if is_missed { named.never_taken() } else { named.name() }),
                None => recorded().map(|text| Phrase { text, is_code: true }).into_iter().collect(),
            },
            is_whole: is_named && is_missed,
            sense: branch.side().filter(|_| !is_named).map(|side| !side.is_false),
            is_exception: branch.exception,
            falls_through: branch.falls_through,
            taken,
        }
    }

    fn decisions(&self, line: u32, conditions: &'a [model::Condition]) -> Vec<Decision<'a>> {
        let has_senses = conditions.iter().any(|condition| !condition.sense);
        let condition = |condition: &'a model::Condition, missing_test: Option<Sentence>| Condition {
            number: u64::from(condition.index) + 1,
            text: self.misses.condition(condition).map_or_else(|| self.recorded(&condition.text), Into::into),
            sense: has_senses.then_some(condition.sense),
            was_shown: condition.count.ran(),
            missing_test: missing_test.map(phrases).unwrap_or_default(),
        };
        let unplaced: Vec<_> =
            conditions.iter().filter(|one| one.site.is_none()).map(|one| condition(one, None)).collect();
        let placed = self.file.data.decisions_on(line).take_while(|_| unplaced.len() < conditions.len());
        let mut all: Vec<_> = placed
            .map(|decision| Decision {
                conditions: decision
                    .conditions
                    .iter()
                    .map(|one| condition(one, self.misses.missing_test(&decision, one)))
                    .collect(),
                vectors: decision.vectors,
            })
            .collect();
        all.extend((!unplaced.is_empty()).then_some(Decision { conditions: unplaced, vectors: &[] }));
        all
    }

    fn instances(&mut self, line: u32, branches: &[Branch]) -> Vec<Instance> {
        let on_line = self.misses.instantiations.on(line);
        if !on_line.iter().any(|instance| instance.count.ran()) {
            return Vec::new();
        }
        let counts: Vec<_> = on_line.iter().map(|instance| (instance.symbol, instance.count.0)).collect();
        if std::mem::replace(&mut self.counts_above, counts) == self.counts_above
            && branches.is_empty()
            && !self.misses.instantiations.has_gap(line)
        {
            return Vec::new();
        }
        let instance = |instance: &InstanceLine<'_>| Instance {
            name: self.misses.name_of(instance.symbol).to_owned().into(),
            count: Number(instance.count.0),
            taken: branches
                .iter()
                .take_while(|_| instance.count.ran())
                .map(|branch| Some(Number(instance.taken(branch)?.0)))
                .collect(),
        };
        let mut instances: Vec<_> = on_line.iter().map(instance).collect();
        instances.sort_by(|a, b| (a.count.0 > 0, &a.name.0).cmp(&(b.count.0 > 0, &b.name.0)));
        // Some functions that a macro defines have no counts of their own, so the remainder gets an unnamed row.
        let listed = on_line.iter().map(|instance| instance.count.0).fold(0, u64::saturating_add);
        let rest = self.file.data.line(line).map_or(0, |line| line.count.0.saturating_sub(listed));
        instances.extend((rest > 0).then(|| Instance {
            name: Text::default(),
            count: Number(rest),
            taken: Vec::new(),
        }));
        instances
    }
}

fn phrases<'a>(sentence: Sentence) -> Vec<Phrase<'a>> {
    sentence.0.into_iter().map(|phrase| Phrase { text: Text(phrase.text), is_code: phrase.is_code }).collect()
}
