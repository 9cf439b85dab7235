//! What a branch with a place means, in the source's own terms.

use super::quotes::Quotes;
use crate::model::Side;
use crate::support::sentence::Sentence;

pub struct Outcome {
    kind: Kind,
    quote: String,
    value: bool,
}

#[derive(Clone, Copy)]
enum Kind {
    Condition,
    /// The quote is the use of the macro.
    InMacro,
    /// A `case` or a `default`. Up to version 19, clang also counts the jumps that pass it.
    Label,
    /// The value of a `switch` that has no `default`. True stands for the jump past all cases.
    Switch,
    /// The test for another element in `for (x : all)`.
    RangeLoop,
}

impl Outcome {
    /// `None` if the source has no such place.
    pub fn of(side: &Side, quotes: &Quotes<'_>) -> Option<Self> {
        let quote = quotes.of(&side.place)?;
        let first_word = quote.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let kind = match first_word {
            _ if side.place.is_in_macro() => Kind::InMacro,
            "case" | "default" => Kind::Label,
            _ if quote == ":" => Kind::RangeLoop,
            _ if quotes.is_switched_on(&side.place.span) => Kind::Switch,
            _ => Kind::Condition,
        };
        Some(Self { kind, quote, value: !side.is_false })
    }

    /// The outcome's name, to be shown before its count.
    pub fn name(self) -> Sentence {
        let (start, value) = (Sentence::new(), if self.value { " true" } else { " false" });
        match (self.kind, self.value) {
            (Kind::Condition, _) => start.code(self.quote).words(value),
            (Kind::InMacro, _) => start.words("in ").code(self.quote).words(value),
            (Kind::Label, true) => start.code(self.quote),
            (Kind::Label, false) => start.words("not ").code(self.quote),
            (Kind::Switch, true) => start.words("the default"),
            (Kind::Switch, false) => start.words("any case"),
            (Kind::RangeLoop, true) => start.words("the loop's body"),
            (Kind::RangeLoop, false) => start.words("the loop's end"),
        }
    }

    /// Says that it was never taken, although its test was reached.
    pub fn never_taken(self) -> Sentence {
        let (start, never) = (Sentence::new(), if self.value { " was never true" } else { " was never false" });
        match (self.kind, self.value) {
            (Kind::Condition, _) => start.code(self.quote).words(never),
            (Kind::InMacro, _) => start.words("a condition in ").code(self.quote).words(never),
            (Kind::Label, true) => start.code(self.quote).words(" was never taken"),
            (Kind::Label, false) => start.words("nothing but ").code(self.quote).words(" was taken"),
            (Kind::Switch, true) => {
                start.words("the default was never taken: ").code(self.quote).words(" always had a case")
            }
            (Kind::Switch, false) => start.words("no case was ever taken for ").code(self.quote),
            (Kind::RangeLoop, true) => start.words("the loop never had an element"),
            (Kind::RangeLoop, false) => start.words("the loop never ran to its end"),
        }
    }

    /// Says that the condition was never reached, which covers both of its outcomes.
    pub fn never_reached(self) -> Sentence {
        match self.kind {
            Kind::InMacro => Sentence::new().words("a condition in ").code(self.quote),
            Kind::RangeLoop => Sentence::new().words("the loop"),
            Kind::Condition | Kind::Label | Kind::Switch => Sentence::new().code(self.quote),
        }
        .words(" was never reached")
    }
}
