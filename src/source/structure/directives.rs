//! What the preprocessor reads: the arms of each `#if`, the includes and the macros.

use std::ops::{Range, RangeInclusive};

use super::tokens::Tokens;
use crate::source::lexer::code::{Directive, Kind, Lexed};

/// What an arm asks of its condition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test {
    /// `#if` or `#elif`.
    If,
    /// `#ifdef` or `#elifdef`.
    Defined,
    /// `#ifndef` or `#elifndef`.
    NotDefined,
    Else,
}

/// The text from an `#if`, `#elif` or `#else` to the next directive of its group.
#[derive(Debug)]
pub struct Arm {
    /// The lines between the two directives. There may be none.
    pub lines: Range<u32>,
    /// Its code, in [`Structure::tokens`](super::Structure::tokens).
    pub tokens: Range<usize>,
    pub test: Test,
    /// The arm that its group lies in.
    pub parent: Option<usize>,
    /// The first arm of its group, which stands for the group.
    pub group: usize,
    /// The arm before it in its group.
    pub previous: Option<usize>,
    pub is_include_guard: bool,
    /// Whether it is `#if 0`.
    pub is_disabled: bool,
    /// Whether an `#error` stands right in it, so that no build that succeeded took it.
    pub has_error: bool,
    pub(super) condition: Range<usize>,
}

#[derive(Debug, PartialEq)]
pub struct Include<'t> {
    /// Without its quotes or angle brackets.
    pub spelling: &'t str,
    pub is_angled: bool,
    pub line: u32,
    pub arm: Option<usize>,
}

/// A `#define` or an `#undef`.
#[derive(Debug)]
pub struct Macro<'t> {
    pub name: &'t str,
    pub lines: RangeInclusive<u32>,
    pub arm: Option<usize>,
    pub is_undef: bool,
    /// The text of its replacement, if that is a single token.
    pub value: Option<&'t str>,
}

/// Each list is in the order of the source.
#[derive(Default)]
pub struct Directives<'t> {
    pub arms: Vec<Arm>,
    pub includes: Vec<Include<'t>>,
    pub macros: Vec<Macro<'t>>,
    /// The first line from which records cannot be matched with the text: that of a `#line`, or of a directive whose
    /// group does not open or close.
    pub unsure_from: Option<u32>,
    /// Each line at which the innermost arm changes, with the new arm.
    changes: Vec<(u32, Option<usize>)>,
}

impl<'t> Directives<'t> {
    pub fn of(source: &'t str, lexed: &Lexed) -> Self {
        let (mut found, mut open) = (Self::default(), None);
        for directive in &lexed.directives {
            let tokens = Tokens { source, all: &lexed.in_directives[directive.tokens.clone()] };
            let text = |at: usize| tokens.all.get(at).map(|token| &source[token.span()]);
            let line = *directive.lines.start();
            match tokens.text(0) {
                "if" | "ifdef" | "ifndef" => open = Some(found.open_arm(directive, tokens, open, None)),
                "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                    let Some(closed) = open else {
                        found.doubt(1);
                        continue;
                    };
                    let arm: &mut Arm = &mut found.arms[closed];
                    (arm.lines.end, arm.tokens.end, open) = (line, directive.position, arm.parent);
                    found.changes.push((line, open));
                    if tokens.text(0) != "endif" {
                        open = Some(found.open_arm(directive, tokens, open, Some(closed)));
                    }
                }
                "include" | "include_next" | "import" => {
                    let rest = tokens.all.get(1).zip(tokens.all.last());
                    let rest = rest.map_or("", |(first, last)| &source[first.start as usize..last.end as usize]);
                    let is_angled = rest.starts_with('<');
                    let name = rest.strip_prefix(['<', '"']).and_then(|rest| rest.split_once(['>', '"']));
                    found.includes.extend(name.map(|(spelling, _)| Include { spelling, is_angled, line, arm: open }));
                }
                word @ ("define" | "undef") => found.macros.extend(text(1).map(|name| Macro {
                    name,
                    lines: directive.lines.clone(),
                    arm: open,
                    is_undef: word == "undef",
                    value: text(2).filter(|_| tokens.len() == 3),
                })),
                "error" => open.into_iter().for_each(|arm| found.arms[arm].has_error = true),
                word if word == "line" || tokens.kind(0) == Some(Kind::Number) => found.doubt(line),
                _ => {}
            }
        }
        while let Some(arm) = open {
            found.arms[arm].tokens.end = lexed.code.len();
            found.doubt(found.arms[arm].lines.start);
            open = found.arms[arm].parent;
        }
        found.mark_include_guards(source, lexed);
        found
    }

    /// The innermost arm that holds `line`.
    pub fn arm_at(&self, line: u32) -> Option<usize> {
        self.changes[..self.changes.partition_point(|(from, _)| *from <= line)].last()?.1
    }

    fn doubt(&mut self, line: u32) {
        self.unsure_from = Some(self.unsure_from.map_or(line, |known| known.min(line)));
    }

    fn open_arm(
        &mut self,
        directive: &Directive,
        tokens: Tokens<'_>,
        parent: Option<usize>,
        previous: Option<usize>,
    ) -> usize {
        let test = match tokens.text(0) {
            "ifdef" | "elifdef" => Test::Defined,
            "ifndef" | "elifndef" => Test::NotDefined,
            "else" => Test::Else,
            _ => Test::If,
        };
        let (at, first_line) = (self.arms.len(), directive.lines.end() + 1);
        self.arms.push(Arm {
            lines: first_line..u32::MAX,
            tokens: directive.position..directive.position,
            test,
            parent,
            group: previous.map_or(at, |previous| self.arms[previous].group),
            previous,
            is_include_guard: false,
            is_disabled: test == Test::If && tokens.len() == 2 && matches!(tokens.text(1), "0" | "false"),
            has_error: false,
            condition: directive.tokens.start + 1..directive.tokens.end,
        });
        self.changes.push((first_line, Some(at)));
        at
    }

    /// Marks the arms that are include guards. A fallback definition also defines the macro that it tests, but it
    /// neither holds all of the file's code nor is named after a header.
    fn mark_include_guards(&mut self, source: &str, lexed: &Lexed) {
        for definition in self.macros.iter().filter(|definition| !definition.is_undef) {
            let Some(arm) = definition.arm.map(|arm| &mut self.arms[arm]) else { continue };
            let condition = Tokens { source, all: &lexed.in_directives[arm.condition.clone()] };
            let tested = match (arm.test, [0, 1, 2].map(|at| condition.text(at)), condition.len()) {
                (Test::NotDefined, [name, ..], _) | (Test::If, ["!", "defined", name], 3) => name,
                (Test::If, ["!", "defined", "("], 5) => condition.text(3),
                _ => continue,
            };
            if tested == definition.name && arm.previous.is_none() {
                let holds_all_code = arm.tokens == (0..lexed.code.len()) && !lexed.code.is_empty();
                let is_named_so = |part| matches!(part, "H" | "HH" | "HPP" | "HXX" | "INCLUDED" | "INCLUDE" | "GUARD");
                arm.is_include_guard =
                    holds_all_code || tested.split('_').any(is_named_so) && !tested.contains("HAVE_");
            }
        }
    }
}
