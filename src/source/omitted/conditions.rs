//! What the arms that a compiler took or skipped show of the conditions of other arms.

use foldhash::HashMap;

use crate::source::lexer::code::Kind;
use crate::source::structure::{Arm, Structure, Test, Tokens};

/// A longer condition is left undecided, which bounds both the recursion and the cost.
const MOST_TOKENS: usize = 200;

/// The value of conditions and their parts, by their text. It is `None` for one that was seen both true and false.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values(HashMap<String, Option<bool>>);

impl Values {
    pub fn add(&mut self, text: String, value: Option<bool>) {
        let known = self.0.entry(text).or_insert(value);
        *known = known.filter(|_| *known == value);
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(text, value)| self.add(text, value));
    }

    pub fn get(&self, text: &str) -> Option<Option<bool>> {
        self.0.get(text).copied()
    }
}

pub enum Condition<'s> {
    Constant(bool),
    Defined(&'s str),
    /// The value of a macro.
    Value(&'s str),
    Not(Box<Self>),
    /// `&&` if the operands must all be true, or else `||`. It has its text too, since a true `a || b` shows nothing
    /// of `a`.
    Joined {
        needs_all: bool,
        operands: Vec<Self>,
        text: String,
    },
    /// Anything else, such as a comparison.
    Other(String),
}

impl<'s> Condition<'s> {
    /// `None` for one that is too long.
    pub fn of(structure: &'s Structure<'_>, arm: &Arm) -> Option<Self> {
        let tokens = structure.condition_of(arm);
        Some(match arm.test {
            Test::If if tokens.len() > MOST_TOKENS => return None,
            Test::If => Self::parse(tokens),
            Test::Defined => Self::Defined(tokens.text(0)),
            Test::NotDefined => Self::Not(Self::Defined(tokens.text(0)).into()),
            Test::Else => Self::Constant(true),
        })
    }

    fn parse(tokens: Tokens<'s>) -> Self {
        let text = || tokens.texts().collect::<Vec<_>>().join(" ");
        let next = |&at: &usize| Some(if tokens.is_sign(at, b'(') { tokens.after_group(at) } else { at + 1 });
        let outermost: Vec<usize> = std::iter::successors(Some(0), next).take_while(|&at| at < tokens.len()).collect();
        let has = |sign: &str| outermost.iter().any(|&at| tokens.text(at) == sign);
        if let Some(sign) = ["||", "&&"].into_iter().find(|sign| has(sign) && !has("?")) {
            let ends = outermost.iter().copied().filter(|&at| tokens.text(at) == sign).chain([tokens.len()]);
            let operands = ends.scan(0, |start, end| Some(tokens.slice(std::mem::replace(start, end + 1)..end)));
            return Self::Joined {
                needs_all: sign == "&&",
                operands: operands.map(Self::parse).collect(),
                text: text(),
            };
        }
        let is_one_operand = outermost
            .iter()
            .all(|&at| matches!(tokens.kind(at), Some(Kind::Word | Kind::Number | Kind::Sign(b'!' | b'('))));
        match ([0, 1, 2].map(|at| tokens.text(at)), tokens.len()) {
            (["!", ..], length) if is_one_operand => Self::Not(Self::parse(tokens.slice(1..length)).into()),
            (["(", ..], length) if outermost.len() == 1 => Self::parse(tokens.slice(1..length - 1)),
            (["defined", name, _], 2) | (["defined", "(", name], 4) => Self::Defined(name),
            ([word, ..], 1) => truth_of(word).map_or(Self::Value(word), Self::Constant),
            _ => Self::Other(text()),
        }
    }

    /// Adds to `values` what can be inferred if the condition is `value`.
    pub fn learn(&self, value: bool, values: &mut Values) {
        match self {
            Self::Constant(_) => {}
            Self::Defined(name) | Self::Value(name) => {
                let is_of_value = matches!(self, Self::Value(_));
                // A macro that is true is defined, and one that is not defined is false.
                if is_of_value || !value {
                    values.add((*name).into(), Some(value));
                }
                if !is_of_value || value {
                    values.add(format!("defined {name}"), Some(value));
                }
            }
            Self::Not(operand) => operand.learn(!value, values),
            Self::Joined { needs_all, operands, .. } if *needs_all == value => {
                operands.iter().for_each(|operand| operand.learn(value, values));
            }
            Self::Joined { text, .. } | Self::Other(text) => values.add(text.clone(), Some(value)),
        }
    }

    /// `known` gives the value of a text as [`Values`] spells it.
    pub fn evaluate(&self, known: &impl Fn(&str) -> Option<bool>) -> Option<bool> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Defined(name) => known(&format!("defined {name}")),
            Self::Value(name) => known(name),
            Self::Not(operand) => operand.evaluate(known).map(|value| !value),
            Self::Joined { needs_all, operands, text } => {
                let values: Vec<Option<bool>> = operands.iter().map(|operand| operand.evaluate(known)).collect();
                match (values.contains(&Some(!needs_all)), values.contains(&None)) {
                    (true, _) => Some(!needs_all),
                    (false, true) => known(text),
                    (false, false) => Some(*needs_all),
                }
            }
            Self::Other(text) => known(text),
        }
    }
}

/// The truth of a decimal number, `true` or `false`.
pub fn truth_of(token: &str) -> Option<bool> {
    token.parse::<u64>().map(|number| number != 0).ok().or_else(|| token.parse().ok())
}
