//! What a statement's text says of where its branches can come from.

use crate::source::statements::{Kind, Statements};

/// Each may be a decision, or the target of one. `&&` may also be a reference.
const DECISIONS: &str = "if for while do switch case default catch goto ? && || and or co_await co_yield co_return";
/// For these the compiler makes branches even where nothing throws.
const GUARDED: &str = "new delete static thread_local dynamic_cast typeid";
/// These stop the program. An `ASSERT` of unknown origin may just as well return an error.
const ASSERTIONS: &str = "assert BOOST_ASSERT BOOST_ASSERT_MSG Q_ASSERT Q_ASSERT_X g_assert";
/// Before a name, these do not make it a declaration.
const BEFORE_EXPRESSIONS: &str = "return throw delete not compl xor bitand bitor sizeof";

/// A line with several statements is judged by the last of these that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// The end of a block, where destructors run.
    Brace,
    /// No decision, though an optimiser may have moved here those of what it calls.
    Straight,
    /// Something for which the compiler writes a test of its own.
    Guarded,
    Assertion,
    /// A decision, or what may be a macro that holds one.
    Decision,
}

/// Of the statement `at`. Only the names that `is_function` knows are surely no macros.
pub fn content(code: &Statements<'_>, at: usize, is_function: &dyn Fn(&[u8]) -> bool) -> Content {
    let pieces: Vec<(usize, &[u8])> = code.pieces(at).collect();
    let piece = |at: usize| pieces.get(at).map_or(&[][..], |(_, piece)| piece);
    if is_among(ASSERTIONS, piece(0)) && is_one_call(pieces.iter().map(|(_, piece)| *piece)) {
        return Content::Assertion;
    }
    // clang puts the decision of a `do` loop on its closing brace.
    if piece(0) == b"}" {
        return if code.lead(at + 1) == b"while" { Content::Decision } else { Content::Brace };
    }
    // gcov gives a jump to the last line of its block, which for a constructor's may be a member's initialiser.
    if code.all[at].is_member {
        return Content::Decision;
    }
    let mut is_guarded = false;
    for (at, &(offset, this)) in pieces.iter().enumerate() {
        let (before, after) = (piece(at.wrapping_sub(1)), piece(at + 1));
        let is_name = is_word(this) && !code.bare.is_keyword_at(offset);
        let may_be_macro = || {
            let is_declared = is_word(before) && !is_among(BEFORE_EXPRESSIONS, before);
            let is_known = || is_function(this) && !is_among("min max", this);
            let is_called = after == b"(" && !is_declared && !is_among(". -> ::", before);
            code.bare.macros.contains(this) || is_capitals(this) || is_called && !is_known() || pieces.len() == 2
        };
        if is_among(DECISIONS, this) || is_name && may_be_macro() {
            return Content::Decision;
        }
        is_guarded |= is_among(GUARDED, this);
    }
    if is_guarded && code.all[at].kind == Kind::Simple { Content::Guarded } else { Content::Straight }
}

pub fn is_among(words: &str, piece: &[u8]) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|word| word == piece)
}

fn is_word(piece: &[u8]) -> bool {
    piece.first().is_some_and(|&byte| byte.is_ascii_alphabetic() || byte == b'_')
}

fn is_capitals(name: &[u8]) -> bool {
    name.len() > 1 && name != b"NULL" && !name.iter().any(u8::is_ascii_lowercase)
}

/// `name(…);`, with no lambda's statements inside.
fn is_one_call<'p>(pieces: impl Iterator<Item = &'p [u8]>) -> bool {
    let (mut depth, mut outside) = (0, 0);
    for piece in pieces {
        match piece {
            b"(" => depth += 1,
            b")" => depth -= 1,
            b"{" => return false,
            _ => outside += usize::from(depth == 0),
        }
    }
    outside == 2
}

#[cfg(test)]
mod tests {
    use super::Content::{self, *};
    use super::*;

    fn check(expected: Content, texts: &[&str]) {
        for text in texts {
            let code = Statements::of("a.cpp", text).unwrap();
            assert_eq!(content(&code, 0, &|name| is_among("known max", name)), expected, "{text}");
        }
    }

    #[test]
    fn comments_and_literals_hold_no_decision() {
        check(
            Straight,
            &["s += \"if (a) ?\" /* while */ + '?';", "s = R\"(a\n|| b)\";", "p = NULL + 0xFFUL;", "return (a);"],
        );
        check(Guarded, &["static T* t = known();", "delete p; // if any"]);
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
