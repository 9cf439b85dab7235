//! The keywords, comments and literals of each language that has colours.

use std::sync::LazyLock;

use memchr::{memchr3, memmem};

use super::keywords::Keywords;
use super::token::{Colour, Token};
use crate::support::text::is_in_word;

const C_FAMILY_EXTENSIONS: [&str; 32] = [
    "c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tcc", "tpp", "def", "cl",
    "cu", "cuh", "m", "mm", "cppm", "ixx", "ino", "ccm", "cxxm", "c++m", "mpp", "hip", "txx", "cp", "hp",
];
const C_FAMILY_KEYWORDS: &str = "\
    alignas alignof asm auto bool break case catch char char8_t char16_t char32_t class co_await co_return co_yield \
    concept const const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast \
    else enum explicit export extern false final float for friend goto if inline int long mutable namespace new \
    noexcept nullptr operator override private protected public register reinterpret_cast requires restrict return \
    short signed sizeof static static_assert static_cast struct switch template this thread_local throw true try \
    typedef typeid typename union unsigned using virtual void volatile wchar_t while _Atomic _Bool _Generic \
    __kernel __global __local __constant __private __read_only __write_only uchar ushort uint ulong";
/// Each also comes with a width, as in `float4`.
const OPENCL_VECTORS: &str = "char uchar short ushort int uint long ulong half float double";
const RUST_KEYWORDS: &str = "\
    as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move \
    mut pub ref return self Self static struct super trait true type unsafe use where while \
    bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

/// Whether a word that starts with `byte` can be a keyword or a number. `Self` is the only one with a capital.
#[inline]
pub fn may_start_token(byte: u8) -> bool {
    (byte.wrapping_sub(b'A') >= 26) | (byte == b'S')
}

#[derive(Clone, Copy)]
pub enum Language {
    /// C, C++, OpenCL and their kin.
    CFamily,
    Rust,
}

impl Language {
    pub fn of(file_name: &str, text: &str) -> Option<Self> {
        match file_name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).as_deref() {
            Some("rs") => Some(Self::Rust),
            Some(extension) => C_FAMILY_EXTENSIONS.contains(&extension).then_some(Self::CFamily),
            // The standard library's headers have no extension.
            None => text.contains("#include").then_some(Self::CFamily),
        }
    }

    pub fn keywords(self) -> &'static Keywords {
        static C_FAMILY: LazyLock<Keywords> = LazyLock::new(|| {
            let vectors = OPENCL_VECTORS.split(' ').flat_map(|name| [2, 3, 4, 8, 16].map(|n| format!("{name}{n}")));
            Keywords::new(C_FAMILY_KEYWORDS.split(' ').map(String::from).chain(vectors))
        });
        static RUST: LazyLock<Keywords> = LazyLock::new(|| Keywords::new(RUST_KEYWORDS.split(' ')));
        match self {
            Self::CFamily => &C_FAMILY,
            Self::Rust => &RUST,
        }
    }

    /// The token that the digit or sign at `at` belongs to. It may start earlier, but not before `plain_from`.
    pub fn token(self, text: &str, plain_from: usize, at: usize) -> Option<Token> {
        let rest = &text.as_bytes()[at..];
        let word_before = || {
            let before = &text.as_bytes()[plain_from..at];
            &before[before.len() - before.iter().rev().take_while(|&&byte| is_in_word(byte)).count()..]
        };
        let from_here = |length: usize, colour| Some((at..at + length, colour));
        let from_word = |length: usize, colour| Some((at - word_before().len()..at + length, colour));
        match (self, rest) {
            (_, [b'/', b'/', ..]) => from_here(memchr::memchr(b'\n', rest).unwrap_or(rest.len()), Colour::Comment),
            (_, [b'0'..=b'9', ..]) => from_here(self.number(rest), Colour::Number),
            (Self::CFamily, [b'/', b'*', ..]) => from_here(through(rest, 2, b"*/"), Colour::Comment),
            (Self::CFamily, [b'"', ..]) if matches!(word_before(), b"R" | b"u8R" | b"uR" | b"UR" | b"LR") => {
                from_word(raw_cxx(rest), Colour::Text)
            }
            (Self::CFamily, [b'"' | b'\'', ..]) => from_here(quoted(rest, false), Colour::Text),
            (Self::CFamily, [b'#', ..]) => {
                let name = run(rest, 1, |byte| byte == b' ' || byte == b'\t');
                from_here(nonempty_run(rest, name, |byte| byte.is_ascii_lowercase())?, Colour::Keyword)
            }
            (Self::Rust, [b'/', b'*', ..]) => from_here(nested_comment(rest), Colour::Comment),
            (Self::Rust, [b'"' | b'#', ..]) if matches!(word_before(), b"r" | b"br" | b"cr") => {
                from_word(raw_rust(rest)?, Colour::Text)
            }
            (Self::Rust, [b'"', ..]) => from_here(quoted(rest, true), Colour::Text),
            (Self::Rust, _) if rest.starts_with(b"'static") && run(rest, 1, is_in_word) == 7 => {
                from_here(7, Colour::Keyword)
            }
            (Self::Rust, [b'\'', ..]) => from_here(character(&text[at..])?, Colour::Text),
            (Self::Rust, [b'#', b'[', ..] | [b'#', b'!', b'[', ..]) => {
                let in_path = |byte: u8| byte.is_ascii_lowercase() || byte == b'_' || byte == b':';
                from_here(nonempty_run(rest, run(rest, 1, |byte| byte == b'!') + 1, in_path)?, Colour::Keyword)
            }
            (Self::Rust, [b'!', after @ ..]) if !word_before().is_empty() && !after.starts_with(b"=") => {
                from_word(1, Colour::Keyword)
            }
            _ => None,
        }
    }

    fn number(self, text: &[u8]) -> usize {
        let mut length = 0;
        loop {
            length = run(text, length, is_in_word);
            match (self, &text[length..]) {
                (Self::CFamily, [b'.', ..]) | (Self::Rust, [b'.', b'0'..=b'9', ..]) => length += 1,
                (Self::CFamily, [b'\'', digit, ..]) if digit.is_ascii_alphanumeric() => length += 1,
                _ => return length,
            }
        }
    }
}

/// Where the bytes that `belong`, from `start` on, end.
fn run(text: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start + text[start..].iter().take_while(|&&byte| belongs(byte)).count()
}

fn nonempty_run(text: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> Option<usize> {
    Some(run(text, start, belongs)).filter(|&end| end > start)
}

/// Just past the first `end` from `start` on, or else the end of the text.
fn through(text: &[u8], start: usize, end: &[u8]) -> usize {
    memmem::find(&text[start..], end).map_or(text.len(), |at| start + at + end.len())
}

/// The length of the quoted literal that starts `text`. In C an unclosed one, as in `#error don't`, ends with its line.
fn quoted(text: &[u8], spans_lines: bool) -> usize {
    let (quote, mut at) = (text[0], 1);
    while let Some(next) = text.get(at..).and_then(|rest| memchr3(quote, b'\\', b'\n', rest)) {
        at += next;
        match text[at] {
            b'\\' => at += 2,
            b'\n' if spans_lines => at += 1,
            end => return at + usize::from(end == quote),
        }
    }
    text.len()
}

fn raw_cxx(text: &[u8]) -> usize {
    match text.iter().take(18).position(|&byte| byte == b'(') {
        Some(open) => through(text, open, &[b")", &text[1..open], b"\""].concat()),
        None => quoted(text, false),
    }
}

/// The length of a Rust raw string, or `None` for a raw identifier such as `r#type`.
fn raw_rust(text: &[u8]) -> Option<usize> {
    let hashes = run(text, 0, |byte| byte == b'#');
    (text.get(hashes) == Some(&b'"')).then(|| through(text, hashes + 1, &[b"\"", &text[..hashes]].concat()))
}

/// The length of a Rust character literal, or `None` for a lifetime.
fn character(text: &str) -> Option<usize> {
    let mut inside = text.char_indices().skip(1).take_while(|(_, c)| *c != '\n');
    let (end, last) = match inside.next()?.1 {
        '\'' => return None,
        '\\' => inside.skip(1).take(9).find(|(_, c)| matches!(c, '\'' | ' '))?,
        _ => inside.next()?,
    };
    (last == '\'').then_some(end + 1)
}

fn nested_comment(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        (at, depth) = match text[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}
