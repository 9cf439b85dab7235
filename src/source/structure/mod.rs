//! The structure of a C or C++ source: its `#if` arms, includes, scopes, functions, statements and decisions.
//!
//! It is found from the tokens alone, in linear time and without recursion. No macro is expanded and no header is
//! read, so all arms of an `#if` are seen. Where that leaves a doubt, [`Function::is_sure`] is false.

mod balance;
mod bodies;
pub mod decisions;
mod declarations;
mod directives;
mod edits;
mod function;
mod head;
mod lines;
mod names;
mod optional_blocks;
mod outside;
mod statements;
#[cfg(test)]
pub mod tests;
mod tokens;
mod uses;

use std::ops::{Range, RangeInclusive};

pub use directives::{Arm, Include, Macro, Test};
pub use function::{Function, Scope};
pub use names::ScopeName;
pub use outside::Declaration;
pub use statements::{Kind, Statement, Statements};
pub use tokens::Tokens;
pub use uses::{Form, Use};

use super::lexer;
use super::lexer::code::{self, Lexed, Token};
use declarations::Declarations;
use directives::Directives;

pub struct Structure<'t> {
    /// In the order of their openings.
    pub scopes: Vec<Scope>,
    /// In order. They do not overlap.
    pub functions: Vec<Function>,
    directives: Directives<'t>,
    source: &'t str,
    lexed: Lexed,
    is_c: bool,
}

impl<'t> Structure<'t> {
    /// `None` for another language.
    pub fn of(file_name: &str, source: &'t str) -> Option<Self> {
        if !lexer::is_c_family(file_name, source) || source.len() >= u32::MAX as usize {
            return None;
        }
        let is_opencl = file_name.ends_with(".cl");
        let is_c = is_opencl || file_name.ends_with(".c");
        let lexed = code::lex(source);
        let directives = Directives::of(source, &lexed);
        let balanced = balance::balanced(&lexed.code, &directives.arms);
        let mut found = declarations::read(Tokens { source, all: &balanced }, is_c);
        if balanced.len() < lexed.code.len() {
            renumber(&mut found, &balanced, &lexed.code);
        }
        for function in &mut found.functions {
            let end = *function.body_lines.end();
            let mut outward = std::iter::successors(directives.arm_at(*function.body_lines.start()), |&at| {
                directives.arms[at].parent
            });
            function.arm = outward.find(|&at| directives.arms[at].lines.contains(&end));
            function.is_sure &= !found.is_unbalanced && directives.unsure_from.is_none_or(|line| end < line);
            function.specifiers.is_device |= is_opencl;
        }
        Some(Self { scopes: found.scopes, functions: found.functions, directives, source, lexed, is_c })
    }

    /// All that is neither a comment nor part of a directive.
    pub fn tokens(&self) -> Tokens<'_> {
        Tokens { source: self.source, all: &self.lexed.code }
    }

    /// In the order of their directives, so an arm comes after its parent and its earlier siblings.
    pub fn arms(&self) -> &[Arm] {
        &self.directives.arms
    }

    /// The innermost arm that holds `line`.
    pub fn arm_at(&self, line: u32) -> Option<usize> {
        self.directives.arm_at(line)
    }

    /// What follows the arm's `#if`, `#ifdef` or the like.
    pub fn condition_of(&self, arm: &Arm) -> Tokens<'_> {
        Tokens { source: self.source, all: &self.lexed.in_directives[arm.condition.clone()] }
    }

    /// The includes that name a file directly, and not through a macro.
    pub fn includes(&self) -> &[Include<'t>] {
        &self.directives.includes
    }

    pub fn macros(&self) -> &[Macro<'t>] {
        &self.directives.macros
    }

    /// The lines of each directive, and the tokens after its `#`.
    pub fn directives(&self) -> impl Iterator<Item = (RangeInclusive<u32>, Tokens<'_>)> {
        let all = Tokens { source: self.source, all: &self.lexed.in_directives };
        self.lexed
            .directives
            .iter()
            .map(move |directive| (directive.lines.clone(), all.slice(directive.tokens.clone())))
    }

    /// The first line from which records cannot be matched with the text, as after a `#line`.
    pub fn unsure_from(&self) -> Option<u32> {
        self.directives.unsure_from
    }

    /// Whether the preprocessor reads any of the `lines`.
    pub fn has_directive_in(&self, lines: RangeInclusive<u32>) -> bool {
        let all = &self.lexed.directives;
        let next = all.get(all.partition_point(|directive| directive.lines.end() < lines.start()));
        next.is_some_and(|directive| directive.lines.start() <= lines.end())
    }

    /// The statements of the function's body, from all `#if` arms. Each `governor` is an index into this list.
    pub fn statements_of(&self, function: &Function) -> Vec<Statement> {
        statements::cut(self.tokens(), function.body.clone())
    }
}

/// Turns places among the `balanced` tokens into places among `all`.
fn renumber(found: &mut Declarations, balanced: &[Token], all: &[Token]) {
    let place = |at: usize| balanced.get(at).map_or(all.len(), |token| all.partition_point(|t| t.start < token.start));
    let renumber = |range: &mut Range<usize>| {
        let start = place(range.start);
        *range = start..if range.start < range.end { place(range.end - 1) + 1 } else { start };
    };
    for scope in &mut found.scopes {
        scope.template.iter_mut().chain([&mut scope.name]).for_each(renumber);
    }
    for function in &mut found.functions {
        [&mut function.name, &mut function.parameters, &mut function.body].into_iter().for_each(renumber);
        function.own_name = place(function.own_name);
    }
}
