//! What it takes to tell whether an edit changes a source's code, and how far that reaches.

use super::Structure;
use super::tokens::{Tokens, contains_ignoring_case};
use crate::source::lexer::code::is_keyword;

/// A token, or the part of one that is on one line.
pub struct Piece<'t> {
    pub text: &'t str,
    pub line: u32,
    /// In bytes, from 0.
    pub column: usize,
    /// Whether nothing stands between it and the token before it, which tells `a++ +b` from `a+ ++b`.
    pub is_joined: bool,
}

impl Structure<'_> {
    /// All but the comments: first the code in order, and then the directives without their `#`.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let line_starts: Vec<usize> = memchr::memchr_iter(b'\n', self.source.as_bytes()).map(|end| end + 1).collect();
        let lists = [self.tokens(), Tokens { source: self.source, all: &self.lexed.in_directives }];
        let places = lists.into_iter().flat_map(|tokens| (0..tokens.len()).map(move |at| (tokens, at)));
        places.flat_map(move |(tokens, at)| {
            let (token, is_joined) = (tokens.all[at], tokens.touches_previous(at));
            let line_start = line_starts.get((token.line as usize).wrapping_sub(2)).copied().unwrap_or(0);
            let column = (token.start as usize).saturating_sub(line_start);
            tokens.text(at).split('\n').zip(token.line..).map(move |(text, line)| Piece {
                text,
                line,
                column: if line == token.line { column } else { 0 },
                is_joined,
            })
        })
    }

    /// The lines that the preprocessor reads, in order.
    pub fn directive_lines(&self) -> impl Iterator<Item = u32> {
        self.lexed.directives.iter().flat_map(|directive| directive.lines.clone())
    }

    /// Whether it defines a variable that another file can read without running any code of this one.
    pub fn shares_data(&self) -> bool {
        let (tokens, mut functions) = (self.tokens(), self.functions.iter().peekable());
        let (mut start, mut at) = (0, 0);
        while at < tokens.len() {
            if let Some(function) = functions.next_if(|function| function.body.start <= at) {
                // A method's body was already skipped with its class, whose declaration has not ended yet.
                if function.body.end > at {
                    (start, at) = (function.body.end, function.body.end);
                }
                continue;
            }
            let head = tokens.slice(start..at);
            match tokens.text(at) {
                "(" if head.len() == 1 && may_define_variable(head.text(0), tokens.text(tokens.after_group(at))) => {
                    return true;
                }
                "{" if opens_namespace(head) => start = at + 1,
                "{" => at = tokens.after_group(at) - 1,
                ";" if is_shared_variable(head) => return true,
                ";" | "}" => start = at + 1,
                _ => {}
            }
            at += 1;
        }
        false
    }
}

fn opens_namespace(head: Tokens<'_>) -> bool {
    let mut last_words = head.texts().rev().take_while(|text| *text != "}");
    last_words.any(|text| text == "namespace") || head.text_before(head.len()).starts_with('"')
}

/// Whether a macro call followed by `next` may define a shared variable. One that registers a test does not.
fn may_define_variable(name: &str, next: &str) -> bool {
    let registers = ["test", "bench"].iter().any(|part| contains_ignoring_case(name, part));
    !(registers || next == "{" || name.starts_with('_') || is_keyword(name))
}

fn is_shared_variable(declaration: Tokens<'_>) -> bool {
    let has = |sign| declaration.outermost().any(|at| declaration.is_sign(at, sign));
    let last = declaration.text_before(declaration.len());
    match declaration.text(0) {
        "" | "static" | "using" | "typedef" | "namespace" | "static_assert" => false,
        _ if has(b'=') => !matches!(last, "default" | "delete"),
        "extern" => false,
        "struct" | "class" | "enum" | "union" => last != "}" && declaration.len() > 2,
        _ => !has(b'('),
    }
}

#[cfg(test)]
mod tests {
    use super::Structure;

    #[test]
    fn variables_that_other_files_can_read_are_found() {
        let shares = |text: &str| Structure::of("a.cpp", text).unwrap().shares_data();
        let shared = [
            "int limit = 5;",
            "namespace a { const char *Name::text = \"}\"; }",
            "int f() { return 1; }\nint table[] = {1, 2};",
            "struct ops all;",
            "SETTING(limit, 1)\nint f() { return 1; }",
            "extern \"C\" { int count; }",
            "void (*hooks[])(int) = {f};",
            "struct S { int f() { return 1; } } one;",
        ];
        let private = [
            "static int limit = 5;\n#define A \\\n int b = 1;\n// int c = 2;",
            "int f(int a) { int b = a; return b; }\nint g(void);\nTEST(A, B) { int c = 1; }",
            "INSTANTIATE_TEST_SUITE_P(A, B, c);\nstatic_assert(1);\nSCENARIO(\"a\") { f(); }",
            "struct S { int a = 1; };\nusing T = S;\nS::~S() = default;\nextern int other;\nclass Later;",
            "struct S { S(); int f() { return a; } int a; };\nS::S() : a{1} { int b = 2; }",
        ];
        assert_eq!((shared.map(shares), private.map(shares)), ([true; 8], [false; 5]));
    }
}
