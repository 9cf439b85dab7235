//! What a line that ran still lacks. The pages, `show`, the editor's list, the annotations and the Markdown all take
//! their words from here.

mod instantiations;
mod outcome;
mod quotes;

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::File;
use crate::model::{Branch, Condition, Decision, Instantiations, Ratio, UncoveredText};
use crate::support::sentence::Sentence;
use crate::support::text::counted;
use instantiations::PartlyRun;
pub use outcome::Outcome;
pub use quotes::holds_code;
use quotes::{Quotes, on_one_line};

/// Words what each line of a file misses. Built once for the file, and queried for each line.
pub struct Misses<'a> {
    file: &'a File,
    quotes: Quotes<'a>,
    uncovered: UncoveredText<'a>,
    pub instantiations: Instantiations<'a>,
    partly_run: PartlyRun,
    /// The display name of each symbol, by its index.
    names: OnceCell<HashMap<usize, String>>,
    /// Whether to say how many numbered branches are missed. A listing has that in its margin.
    pub counts_branches: bool,
}

impl<'a> Misses<'a> {
    /// `text` is empty if the source is missing or withheld. Then, as for a stale one, misses are only counted.
    pub fn new(file: &'a File, text: &'a str) -> Self {
        Self {
            file,
            quotes: Quotes::new(if file.source.is_stale() { "" } else { text }),
            uncovered: file.data.uncovered_text(),
            instantiations: file.data.instantiations(),
            partly_run: PartlyRun::new(file),
            names: OnceCell::new(),
            counts_branches: true,
        }
    }

    /// The misses on the sorted `lines`. The source is only read if `may_quote` is set.
    pub fn of(file: &File, lines: &[u32], may_quote: bool) -> Vec<(u32, Sentence)> {
        let has_places = !file.data.regions.is_empty() || file.data.branches.iter().any(|one| one.side().is_some());
        let text = (may_quote && has_places).then(|| file.source.measured_text()).flatten();
        Misses::new(file, text.as_deref().unwrap_or_default()).on_lines(lines)
    }

    /// The lines in `span` that have any record, in order.
    pub fn measured_lines(file: &File, span: &RangeInclusive<u32>) -> Vec<u32> {
        let mut lines: Vec<u32> = file.data.lines_in(span).iter().map(|line| line.number).collect();
        lines.extend(file.data.branches_in(span).iter().map(|branch| branch.line));
        lines.extend(file.data.conditions_in(span).iter().map(|condition| condition.line));
        lines.sort();
        lines.dedup();
        lines
    }

    /// The misses on the sorted `lines`. An instantiation that skips several lines in a row is only named at the first.
    pub fn on_lines(&self, lines: &[u32]) -> Vec<(u32, Sentence)> {
        let (mut all, mut skipped_above) = (Vec::new(), None);
        for &line in lines {
            all.extend(self.on(line).into_iter().map(|miss| (line, miss)));
            if self.file.data.line(line).is_some_and(|line| line.count.ran()) {
                let skipped = self.skipping_instantiations(line);
                all.extend(skipped.clone().filter(|_| skipped != skipped_above).map(|miss| (line, miss)));
                skipped_above = skipped;
            }
        }
        all
    }

    fn on(&self, line: u32) -> Vec<Sentence> {
        let data = &self.file.data;
        let (branches, conditions) = (data.branches_in(&(line..=line)), data.conditions_in(&(line..=line)));
        let ran = data.line(line).map_or_else(|| is_any_reached(branches), |line| line.count.ran());
        let (mut all, mut unnamed) = (Vec::new(), 0);
        // Also report a `case` whose line never ran, since its label says what to test.
        for branch in branches.iter().filter(|branch| !branch.taken.ran() && (ran || branch.evaluated)) {
            match self.outcome(branch) {
                Some(outcome) if branch.evaluated => all.push(outcome.never_taken()),
                Some(outcome) => all.push(outcome.never_reached()),
                None => unnamed += 1,
            }
        }
        all.dedup();
        if !ran {
            return all;
        }
        let total = counted(branches.len(), "branch");
        if unnamed > 0 && self.counts_branches {
            all.push(Sentence::new().words(format!("{unnamed} of {total} never taken")));
        }
        if branches.iter().all(|branch| branch.taken.ran()) {
            all.extend(self.uncovered_code(line).next().map(|code| match code {
                Some(code) => Sentence::new().code(on_one_line(code)).words(" never ran"),
                None => Sentence::new().words("a part of this line never ran"),
            }));
        }
        // MC/DC says no more of a lone condition than its branches do.
        if branches.iter().any(|one| !one.taken.ran())
            && conditions.iter().all(|one| one.group == 1 && one.site.is_some())
        {
            return all;
        }
        let (shown, before) = (Ratio::count(conditions.iter().map(|one| one.count.ran())), all.len());
        for decision in data.decisions_on(line) {
            all.extend(decision.conditions.iter().filter_map(|condition| {
                let (name, test) = (self.condition(condition)?, self.missing_test(&decision, condition)?);
                let value = if decision.has_senses() { format!(" as {}", condition.sense) } else { String::new() };
                let start = Sentence::new().words("MC/DC: ").code(name).words(format!("{value} was never shown; "));
                Some(Sentence([start.0, test.0].concat()))
            }));
        }
        let (unnamed, total) = (shown.missed() - (all.len() - before) as u64, counted(shown.total, "outcome"));
        all.extend((unnamed > 0).then(|| Sentence::new().words(format!("MC/DC: {unnamed} of {total} never shown"))));
        all
    }

    /// `None` for a numbered branch, and where there is no source.
    pub fn outcome(&self, branch: &Branch) -> Option<Outcome> {
        Outcome::of(branch.side()?, &self.quotes)
    }

    pub fn condition(&self, condition: &Condition) -> Option<String> {
        self.quotes.of(condition.site.as_ref()?.place.as_ref()?)
    }

    /// The values that would show the condition, and the test that they differ from.
    pub fn missing_test(&self, decision: &Decision<'_>, condition: &Condition) -> Option<Sentence> {
        let with_values = |mut sentence: Sentence, values: &[Option<bool>]| {
            let given = values.iter().zip(0..).filter_map(|(value, index)| Some(((*value)?, index)));
            for (at, (value, index)) in given.enumerate() {
                let name = self.condition(decision.conditions.iter().find(|other| other.index == index)?)?;
                sentence = if at > 0 { sentence.words(", ") } else { sentence };
                sentence = sentence.code(name).words(if value { " true" } else { " false" });
            }
            Some(sentence)
        };
        let test = condition.missing_test()?;
        let own = with_values(Sentence::new().words("test "), &test.values)?;
        let both = with_values(own.words("; it differs from "), &test.partner)?;
        Some(match (test.partner_ran, decision.vectors.is_empty()) {
            (true, _) => both.words(", which ran"),
            (false, false) => both.words(", which is missing too"),
            (false, true) => both,
        })
    }

    /// The parts of the line that never ran, each with its text if that is known.
    fn uncovered_code(&self, line: u32) -> impl Iterator<Item = Option<&'a str>> {
        let parts = self.uncovered.on(line).map(move |columns| self.quotes.on_line(line, columns));
        parts.filter(|text| text.is_none_or(holds_code))
    }

    /// Whether the line, which has these `branches` and `conditions`, misses a branch, an MC/DC outcome or a region.
    #[inline]
    pub fn has_own(&self, line: u32, branches: &[Branch], conditions: &[Condition]) -> bool {
        let is_reached = || self.file.data.line(line).is_some() || branches.is_empty() || is_any_reached(branches);
        let has_outcome = branches.iter().any(|one| !one.taken.ran()) || conditions.iter().any(|one| !one.count.ran());
        has_outcome && is_reached() || !self.file.data.regions.is_empty() && self.uncovered_code(line).next().is_some()
    }

    /// Whether one instantiation ran the line, and another did not.
    #[inline]
    pub fn is_skipped(&self, line: u32) -> bool {
        self.instantiations.has_gap(line) || self.partly_run.on(line).is_some()
    }

    pub fn is_partial(&self, line: u32) -> bool {
        let data = &self.file.data;
        self.has_own(line, data.branches_in(&(line..=line)), data.conditions_in(&(line..=line)))
            || self.is_skipped(line)
    }

    fn skipping_instantiations(&self, line: u32) -> Option<Sentence> {
        if !self.instantiations.has_gap(line) {
            return self.partly_run(line).map(|(_, sentence)| sentence.clone());
        }
        let idle = self.instantiations.on(line).iter().filter(|one| !one.count.ran());
        Some(instantiations::never_ran_in(idle.clone().map(|one| self.name_of(one.symbol)).min()?, idle.count()))
    }

    /// Where the report has only the calls of each instantiation: how many there are, and which never ran.
    pub fn partly_run(&self, line: u32) -> Option<&(usize, Sentence)> {
        self.partly_run.on(line)
    }

    /// The display name of a symbol that shares its source text with others.
    pub fn name_of(&self, symbol: usize) -> &str {
        let names = self.names.get_or_init(|| instantiations::names(self.file));
        names.get(&symbol).map_or_else(|| self.file.data.symbols[symbol].name(), String::as_str)
    }
}

fn is_any_reached(branches: &[Branch]) -> bool {
    branches.iter().any(Branch::is_reached)
}
