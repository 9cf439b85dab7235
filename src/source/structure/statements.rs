//! Cuts tokens into statements. A compiler may put a statement's branches on any of its lines.
//!
//! This is no parser. What it cannot tell apart stays one statement, which only ever makes its users keep more.

use std::ops::{Range, RangeInclusive};

use super::Structure;
use super::tokens::Tokens;
use crate::source::lexer::code::Kind as TokenKind;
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

#[derive(Debug)]
pub struct Statement {
    pub kind: Kind,
    /// In [`Structure::tokens`](super::Structure::tokens).
    pub tokens: Range<usize>,
    pub lines: RangeInclusive<u32>,
    /// The `Control` that leads straight to it; for a label and what follows it, the `switch`.
    pub governor: Option<usize>,
    /// Whether it is a declaration right inside a class.
    pub is_member: bool,
    /// Whether a lambda with statements of its own lies within its brackets.
    pub holds_block: bool,
}

/// All statements of a source, including its declarations.
pub struct Statements<'t> {
    pub structure: &'t Structure<'t>,
    pub all: Vec<Statement>,
}

impl<'t> Statements<'t> {
    pub fn of(structure: &'t Structure<'t>) -> Self {
        Self { all: cut(structure.tokens(), 0..structure.tokens().len()), structure }
    }

    /// The places of the statements that reach over `line`.
    pub fn on_line(&self, line: u32) -> Range<usize> {
        let first = self.all.partition_point(|statement| *statement.lines.end() < line);
        first..first + self.all[first..].partition_point(|statement| *statement.lines.start() <= line)
    }

    /// The tokens of the statement `at`; empty past the last statement.
    pub fn tokens(&self, at: usize) -> Tokens<'_> {
        self.structure.tokens().slice(self.all.get(at).map_or(0..0, |statement| statement.tokens.clone()))
    }

    /// Its first word or sign.
    pub fn lead(&self, at: usize) -> &str {
        self.tokens(at).text(0)
    }

    pub fn is_directive(&self, line: u32) -> bool {
        self.structure.has_directive_in(line..=line)
    }
}

/// The statements of the tokens in `range`.
pub fn cut(tokens: Tokens<'_>, range: Range<usize>) -> Vec<Statement> {
    let mut all: Vec<Statement> = Vec::new();
    // The governor of each open block, and whether it is a class.
    let mut blocks: Vec<(Option<usize>, bool)> = Vec::new();
    for (kind, own, holds_block) in boundaries(tokens.slice(range.clone())) {
        let own = range.start + own.start..range.start + own.end;
        let governor = match (kind, all.last()) {
            (Kind::Closing, _) => blocks.pop().and(None),
            (Kind::Label, _) => blocks.last().and_then(|(governor, _)| *governor),
            (_, Some(Statement { kind: Kind::Control, .. })) => Some(all.len() - 1),
            (_, Some(Statement { kind: Kind::Opening | Kind::Label, governor, .. })) => *governor,
            _ => None,
        };
        let is_member = kind == Kind::Simple && blocks.last().is_some_and(|(_, is_class)| *is_class);
        blocks.extend((kind == Kind::Opening).then(|| (governor, opens_class(tokens.slice(own.clone())))));
        let last = &tokens.all[own.end - 1];
        let more_lines = if last.kind == TokenKind::Text { newlines(tokens.text(own.end - 1).as_bytes()) } else { 0 };
        let lines = tokens.all[own.start].line..=last.line + more_lines as u32;
        all.push(Statement { kind, tokens: own, lines, governor, is_member, holds_block });
    }
    all
}

/// Whether the block is a class. A function template has the word `class` too, but its head ends with parameters.
fn opens_class(opening: Tokens<'_>) -> bool {
    !matches!(opening.text_before(opening.len() - 1), ")" | "const" | "noexcept" | "override")
        && opening.texts().any(|word| matches!(word, "class" | "struct" | "union"))
}

/// For each token, whether it is a brace within an expression: one of a pair with no `;` between them where no block
/// must start, or of a lambda that is called at once.
fn expression_braces(tokens: Tokens<'_>) -> Vec<bool> {
    let (mut marks, mut open, mut last_semicolon) = (vec![false; tokens.len()], Vec::new(), 0);
    // For each open parenthesis, whether it follows a keyword; and the end of the last such head.
    let (mut heads, mut head_end) = (Vec::new(), None);
    for (at, token) in tokens.all.iter().enumerate() {
        match token.kind {
            TokenKind::Sign(b'(') => {
                heads.push(matches!(tokens.text_before(at), "if" | "constexpr" | "for" | "while" | "switch" | "catch"))
            }
            TokenKind::Sign(b')') => head_end = heads.pop().filter(|is_head| *is_head).map(|_| at + 1),
            TokenKind::Sign(b'{') => {
                open.push(at);
                if head_end == Some(at) || matches!(tokens.text_before(at), "else" | "do" | "try") {
                    last_semicolon = at + 1;
                }
            }
            TokenKind::Sign(b';') => last_semicolon = at,
            TokenKind::Sign(b'}') => {
                let is_called = tokens.is_sign(at + 1, b'(') && tokens.touches_previous(at + 1);
                if let Some(start) = open.pop().filter(|&start| is_called || last_semicolon <= start) {
                    (marks[start], marks[at]) = (true, true);
                }
            }
            _ => {}
        }
    }
    marks
}

/// The kind and the tokens of each statement, and whether it holds a block.
fn boundaries(tokens: Tokens<'_>) -> Vec<(Kind, Range<usize>, bool)> {
    let in_expression = expression_braces(tokens);
    let (mut found, mut start, mut depth, mut holds_block) = (Vec::new(), 0, 0usize, false);
    let mut lead = tokens.text(0);
    for (at, token) in tokens.all.iter().enumerate() {
        // What comes before such a keyword is a label, an attribute, a `do` or a macro.
        let is_head = || matches!(tokens.text(at), "if" | "for" | "while" | "switch" | "case");
        if depth == 0 && at > start && token.kind == TokenKind::Word && is_head() {
            found.push((Kind::Simple, start..at, std::mem::take(&mut holds_block)));
            (start, lead) = (at, tokens.text(at));
        }
        let sign = match token.kind {
            TokenKind::Sign(b'{') if in_expression[at] => b'[',
            TokenKind::Sign(b'}') if in_expression[at] => b']',
            TokenKind::Sign(sign) => sign,
            _ => 0,
        };
        match sign {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            b'{' => holds_block |= depth > 0,
            _ => {}
        }
        let kind = match (sign, lead) {
            _ if depth > 0 => continue,
            (b';', _) => Kind::Simple,
            (b'{', _) => Kind::Opening,
            (b'}', _) => Kind::Closing,
            (b')', "if" | "for" | "while" | "switch") | (_, "else") => Kind::Control,
            (b':', "case" | "default") => Kind::Label,
            _ => continue,
        };
        found.push((kind, start..at + 1, std::mem::take(&mut holds_block)));
        (start, lead) = (at + 1, tokens.text(at + 1));
    }
    found.extend((start < tokens.len()).then(|| (Kind::Simple, start..tokens.len(), holds_block)));
    found
}

#[cfg(test)]
mod tests {
    use super::{Statements, Structure};

    fn cut(text: &str) -> String {
        let structure = Structure::of("a.cpp", text).unwrap();
        let code = Statements::of(&structure);
        let of = |at: usize| {
            let tokens = code.tokens(at).all;
            &text[tokens[0].span().start..tokens[tokens.len() - 1].span().end]
        };
        (0..code.all.len()).map(of).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn heads_labels_and_blocks_are_statements_of_their_own() {
        assert_eq!(cut("void f() { if (a) b; else for (;;) c; }"), "void f() {|if (a)|b;|else|for (;;)|c;|}");
        assert_eq!(cut("switch (a) { case A::b: c; default: d; }"), "switch (a)|{|case A::b:|c;|default:|d;|}");
        assert_eq!(cut("if (a) {} else { M() } out: while (b);"), "if (a)|{|}|else|{|M() }|out:|while (b)|;");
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
