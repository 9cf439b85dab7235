//! What a statement's text says of where its branches can come from.

use foldhash::HashSet;

use crate::source::lexer::code::is_keyword;
use crate::source::structure::{Kind, Statements, Tokens};

/// Assertion macros that are known to stop the program. An unknown `ASSERT` may return an error instead.
const ASSERTIONS: &str = "assert BOOST_ASSERT BOOST_ASSERT_MSG Q_ASSERT Q_ASSERT_X g_assert";
/// Before a name, these do not make it a declaration.
const BEFORE_EXPRESSIONS: &str = "return throw delete not compl xor bitand bitor sizeof";

/// What a statement holds. A line with several statements takes the variant that comes last in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// The end of a block, where destructors run.
    Brace,
    /// No decision, though an optimiser may have inlined branches from the functions that it calls.
    Straight,
    /// Something for which the compiler writes a test of its own.
    Guarded,
    Assertion,
    /// A decision, or what may be a macro that holds one.
    Decision,
}

/// Classifies the statement `at`. `macros` are those that the file defines. Any other name that is called may be a
/// macro too, unless `is_function` knows it.
pub fn content(
    code: &Statements<'_>,
    at: usize,
    macros: &HashSet<&str>,
    is_function: &dyn Fn(&str) -> bool,
) -> Content {
    let (statement, tokens) = (&code.all[at], code.tokens(at));
    let is_one_call = || tokens.is_sign(1, b'(') && tokens.after_group(1) + 1 == tokens.len() && !statement.holds_block;
    if is_among(ASSERTIONS, tokens.text(0)) && is_one_call() {
        return Content::Assertion;
    }
    // clang puts the decision of a `do` loop on its closing brace.
    if tokens.text(0) == "}" {
        return if code.lead(at + 1) == "while" { Content::Decision } else { Content::Brace };
    }
    // gcov gives a jump to the last line of its block, which for a constructor's may be a member's initialiser.
    if statement.is_member {
        return Content::Decision;
    }
    let outermost: Vec<usize> = if statement.kind == Kind::Opening { tokens.outermost().collect() } else { Vec::new() };
    let initialises = |at: usize| matches!(tokens.text_before(at), ":" | ",") && outermost.binary_search(&at).is_ok();
    let mut is_guarded = false;
    for (at, this) in tokens.texts().enumerate() {
        let may_be_macro = || {
            let before = tokens.text_before(at);
            let is_declared = tokens.is_word(at.wrapping_sub(1)) && !is_among(BEFORE_EXPRESSIONS, before);
            let is_known = || is_function(this) && !matches!(this, "min" | "max");
            let is_called = tokens.is_sign(at + 1, b'(')
                && !is_declared
                && !initialises(at)
                && !matches!(before, "." | "->" | "::");
            macros.contains(this) || is_capitals(this) || is_called && !is_known() || tokens.len() == 2
        };
        if is_decision(this) || tokens.is_word(at) && !is_keyword(this) && may_be_macro() {
            return Content::Decision;
        }
        is_guarded |= is_guard(tokens, at, statement.kind);
    }
    if is_guarded { Content::Guarded } else { Content::Straight }
}

/// Whether the token may make a branch or be the target of one. It errs towards yes, as for `&&` in a reference.
fn is_decision(text: &str) -> bool {
    matches!(text, "if" | "for" | "while" | "do" | "switch" | "case" | "default" | "catch" | "goto")
        || matches!(text, "?" | "&&" | "||" | "and" | "or")
}

/// Whether the compiler makes branches for this token even where nothing throws. It makes and destroys the elements of
/// an array, and of a list in braces, in a loop.
fn is_guard(tokens: Tokens<'_>, at: usize, kind: Kind) -> bool {
    match tokens.text(at) {
        "new" | "delete" | "dynamic_cast" | "typeid" | "co_await" | "co_yield" | "co_return" => true,
        // A pointer to a member may lead to a virtual function.
        "*" => matches!(tokens.text_before(at), "->" | "."),
        // A constructor or a destructor loops over any member that is an array.
        ":" if kind == Kind::Opening => tokens.text_before(at) == ")",
        "~" if kind == Kind::Opening => tokens.is_sign(at + 2, b'(') && tokens.is_sign(at + 3, b')'),
        // In a statement that opens a block, the tokens below belong to a function's head, and make no branches.
        _ if kind != Kind::Simple => false,
        "static" | "thread_local" => true,
        "{" => !tokens.is_sign(at + 1, b'}'),
        "[" => {
            let is_type = |at: usize| tokens.is_word(at) && !is_among(BEFORE_EXPRESSIONS, tokens.text(at));
            at >= 2 && tokens.is_word(at - 1) && is_type(at - 2)
        }
        _ => false,
    }
}

pub fn is_among(words: &str, text: &str) -> bool {
    words.split(' ').any(|word| word == text)
}

fn is_capitals(name: &str) -> bool {
    name.len() > 1 && name != "NULL" && name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::Content::{self, *};
    use super::*;

    fn check(expected: Content, texts: &[&str]) {
        for text in texts {
            let structure = crate::source::structure::Structure::of("a.cpp", text).unwrap();
            let code = Statements::of(&structure);
            let macros = code.structure.macros().iter().map(|one| one.name).collect();
            assert_eq!(content(&code, 0, &macros, &|name| is_among("known max", name)), expected, "{text}");
        }
    }

    #[test]
    fn comments_and_literals_hold_no_decision() {
        check(
            Straight,
            &["s += \"if (a) ?\" /* while */ + '?';", "s = R\"(a\n|| b)\";", "p = NULL + 0xFFUL;", "return (a);"],
        );
        check(
            Guarded,
            &[
                "static T* t = known();",
                "delete p; // if any",
                "Names all = {\"a\", \"b\"};",
                "Name all[2];",
                "(p->*m)();",
            ],
        );
        check(Guarded, &["A::A() : p(new T), q(1) { a; }", "co_await a.b();"]);
        check(Guarded, &["known(int a) : b(a) { c; }", "~known() { c; }"]);
        check(Brace, &["} /* while */ a;"]);
    }

    #[test]
    fn a_call_is_known_by_its_form_or_its_name() {
        check(Straight, &["a.b(c);", "a->b();", "std::max(a, b);", "Name n(a);", "return known(a);", "make<int>(a);"]);
    }

    #[test]
    fn whatever_may_be_a_macro_may_decide() {
        check(Decision, &["CHECK(a);", "a = LIMIT;", "unknown(a);", "return unknown(a);", "a = max(b, c);", "bail;"]);
        check(
            Decision,
            &["#define known(a) a\nknown(b);", "# define limit 1\na = limit;", "} while (a);", "a = b\n? c\n: d;"],
        );
    }

    #[test]
    fn an_assertion_is_a_whole_statement() {
        check(Assertion, &["assert(a && (b || c));", "assert(a,\n \"why\");"]);
        check(Decision, &["assert(a), b ? c : d;", "assert(all([] { return a ? b : c; }));", "ASSERT(a);"]);
    }
}
