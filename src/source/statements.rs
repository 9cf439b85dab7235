//! Cuts C or C++ into statements. A compiler may put a statement's branches on any of its lines.
//!
//! This is no parser. What it cannot tell apart stays one statement, which only ever makes its users keep more.

use std::ops::{Range, RangeInclusive};

use super::bare::Bare;
use crate::support::text::newlines;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Up to a `;`.
    Simple,
    /// Up to a block's `{`.
    Opening,
    /// `if (…)`, another such head, or `else`, which governs the next statement.
    Control,
    /// `case …:` or `default:`.
    Label,
    /// A block's `}`.
    Closing,
}

pub struct Statement {
    pub kind: Kind,
    pub span: Range<usize>,
    pub lines: RangeInclusive<u32>,
    /// The `Control` that leads straight to it; for a label and what follows it, the `switch`.
    pub governor: Option<usize>,
    /// Whether it is a declaration right inside a class.
    pub is_member: bool,
}

pub struct Statements<'t> {
    pub bare: Bare<'t>,
    pub all: Vec<Statement>,
}

impl<'t> Statements<'t> {
    /// `None` for another language.
    pub fn of(file_name: &str, text: &'t str) -> Option<Self> {
        let bare = Bare::of(file_name, text)?;
        let mut all: Vec<Statement> = Vec::new();
        // The governor of each open block, and whether it is a class.
        let mut blocks: Vec<(Option<usize>, bool)> = Vec::new();
        let (mut line, mut counted) = (1, 0);
        let mut line_at = |at: usize| {
            line += newlines(&bare.code[counted..at]) as u32;
            counted = at;
            line
        };
        for (kind, span) in cut(&bare) {
            let governor = match (kind, all.last()) {
                (Kind::Closing, _) => blocks.pop().and(None),
                (Kind::Label, _) => blocks.last().and_then(|(governor, _)| *governor),
                (_, Some(Statement { kind: Kind::Control, .. })) => Some(all.len() - 1),
                (_, Some(Statement { kind: Kind::Opening | Kind::Label, governor, .. })) => *governor,
                _ => None,
            };
            let is_member = kind == Kind::Simple && blocks.last().is_some_and(|(_, is_class)| *is_class);
            blocks.extend((kind == Kind::Opening).then(|| (governor, opens_class(&bare, span.clone()))));
            all.push(Statement { kind, lines: line_at(span.start)..=line_at(span.end), span, governor, is_member });
        }
        Some(Self { bare, all })
    }

    /// The places of the statements that reach over `line`.
    pub fn on_line(&self, line: u32) -> Range<usize> {
        let first = self.all.partition_point(|statement| *statement.lines.end() < line);
        first..first + self.all[first..].partition_point(|statement| *statement.lines.start() <= line)
    }

    pub fn pieces(&self, at: usize) -> impl Iterator<Item = (usize, &[u8])> {
        self.bare.pieces(self.all[at].span.clone())
    }

    /// Its first word or sign; nothing past the last statement.
    pub fn lead(&self, at: usize) -> &[u8] {
        self.all.get(at).and_then(|_| self.pieces(at).next()).map_or(&[], |(_, piece)| piece)
    }

    pub fn is_directive(&self, line: u32) -> bool {
        self.bare.directives.binary_search(&line).is_ok()
    }
}

/// A function template has the word `class` too, but ends with its parameters.
fn opens_class(bare: &Bare<'_>, opening: Range<usize>) -> bool {
    let pieces: Vec<&[u8]> = bare.pieces(opening).map(|(_, piece)| piece).collect();
    pieces.iter().any(|piece| matches!(*piece, b"class" | b"struct" | b"union"))
        && !matches!(pieces[..], [.., b")" | b"const" | b"noexcept" | b"override", _])
}

fn cut(bare: &Bare<'_>) -> Vec<(Kind, Range<usize>)> {
    let (mut cuts, mut first, mut depth) = (Vec::new(), None, 0usize);
    for (at, piece) in bare.pieces(0..bare.code.len()) {
        let (start, lead) = *first.get_or_insert((at, piece));
        match piece {
            b"(" | b"[" => depth += 1,
            b")" | b"]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let kind = match (lead, piece) {
            _ if depth > 0 => continue,
            (_, b";") => Kind::Simple,
            (_, b"{") => Kind::Opening,
            (_, b"}") => Kind::Closing,
            (b"if" | b"for" | b"while" | b"switch", b")") | (b"else", _) => Kind::Control,
            (b"case" | b"default", b":") => Kind::Label,
            _ => continue,
        };
        cuts.push((kind, start..at + piece.len()));
        first = None;
    }
    cuts.extend(first.map(|(start, _)| (Kind::Simple, start..bare.code.len())));
    cuts
}

#[cfg(test)]
mod tests {
    use super::Statements;

    fn cut(text: &str) -> String {
        let code = Statements::of("a.cpp", text).unwrap();
        code.all.iter().map(|statement| &text[statement.span.clone()]).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn heads_labels_and_blocks_are_statements_of_their_own() {
        assert_eq!(cut("void f() { if (a) b; else for (;;) c; }"), "void f() {|if (a)|b;|else|for (;;)|c;|}");
        assert_eq!(cut("switch (a) { case A::b: c; default: d; }"), "switch (a)|{|case A::b:|c;|default:|d;|}");
    }

    #[test]
    fn braces_in_an_expression_do_not_end_it() {
        for text in [
            "V v = {a, {b}};",
            "f([] { a; b; });",
            "x = [] { a; }();",
            "f(\";\", '}' /* ; */);",
            "a\n#define B ;\\\n;\n;",
        ] {
            assert_eq!(cut(text), text);
        }
    }
}
