//! Syntax colours, worked out at build time so that they need no script.

use std::ops::Range;

use logos::{Lexer, Logos};

/// A kind of token that has a colour.
#[derive(Clone, Copy, PartialEq)]
pub enum Colour {
    Comment,
    Keyword,
    Text,
    Number,
    Directive,
}

impl Colour {
    /// One-letter elements: a class on each token would make a site a fifth larger.
    #[inline]
    pub fn tags(self) -> (&'static str, &'static str) {
        match self {
            Self::Comment => ("<i>", "</i>"),
            Self::Keyword | Self::Directive => ("<b>", "</b>"),
            Self::Text => ("<q>", "</q>"),
            Self::Number => ("<u>", "</u>"),
        }
    }
}

#[derive(Logos, Clone, Copy)]
#[logos(skip r"[^A-Za-z0-9_/\x22'#]+")]
#[logos(skip r"[A-Za-z_][A-Za-z0-9_]*")]
enum CFamily {
    #[token("//", line_comment)]
    #[token("/*", |lexer| through(lexer, "*/"))]
    Comment,
    #[regex(
        "alignas|alignof|asm|auto|bool|break|case|catch|char|char8_t|char16_t|char32_t|class|co_await|co_return|co_yield",
        priority = 9
    )]
    #[regex(
        "concept|const|const_cast|consteval|constexpr|constinit|continue|decltype|default|delete|do|double|dynamic_cast",
        priority = 9
    )]
    #[regex(
        "else|enum|explicit|export|extern|false|final|float|for|friend|goto|if|inline|int|long|mutable|namespace|new",
        priority = 9
    )]
    #[regex(
        "noexcept|nullptr|operator|override|private|protected|public|register|reinterpret_cast|requires|restrict|return",
        priority = 9
    )]
    #[regex(
        "short|signed|sizeof|static|static_assert|static_cast|struct|switch|template|this|thread_local|throw|true|try",
        priority = 9
    )]
    #[regex(
        "typedef|typeid|typename|union|unsigned|using|virtual|void|volatile|wchar_t|while|_Atomic|_Bool|_Generic",
        priority = 9
    )]
    // OpenCL
    #[regex(
        "__kernel|__global|__local|__constant|__private|__read_only|__write_only|uchar|ushort|uint|ulong",
        priority = 9
    )]
    #[regex("(char|uchar|short|ushort|int|uint|long|ulong|half|float|double)(2|3|4|8|16)", priority = 9)]
    Keyword,
    #[token("\"", |lexer| quoted(lexer, b'"', false))]
    #[token("'", |lexer| quoted(lexer, b'\'', false))]
    #[regex(r#"(u8|[uUL])?R""#, raw_cxx)]
    Text,
    #[regex(r"[0-9]([0-9A-Za-z_.]|'[0-9A-Za-z])*")]
    Number,
    #[regex(r"#[ \t]*[a-z]+")]
    Directive,
}

#[derive(Logos, Clone, Copy)]
#[logos(skip r"[^A-Za-z0-9_/\x22'#]+")]
#[logos(skip r"[A-Za-z_][A-Za-z0-9_]*")]
enum Rust {
    #[token("//", line_comment)]
    #[token("/*", nested_comment)]
    Comment,
    #[regex(
        "as|async|await|break|const|continue|crate|dyn|else|enum|extern|false|fn|for|if|impl|in|let|loop|match|mod|move",
        priority = 9
    )]
    #[regex("mut|pub|ref|return|self|Self|static|struct|super|trait|true|type|unsafe|use|where|while", priority = 9)]
    #[regex("bool|char|str|f32|f64|[iu](8|16|32|64|128|size)", priority = 9)]
    Keyword,
    #[token("\"", |lexer| quoted(lexer, b'"', true))]
    #[regex(r"'([^'\\\n]|\\[^\n][^'\n ]{0,8})'")]
    #[regex(r##"[bc]?r#*""##, raw_rust)]
    Text,
    #[regex(r"[0-9]([0-9A-Za-z_]|\.[0-9])*")]
    Number,
    #[regex(r"#!?\[[a-z_:]+")]
    #[regex(r"[a-z_][a-z0-9_]*!", |lexer| !lexer.remainder().starts_with('='))]
    Directive,
}

fn line_comment<'s, T: Logos<'s, Source = str>>(lexer: &mut Lexer<'s, T>) {
    let rest = lexer.remainder();
    lexer.bump(memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len()));
}

fn through<'s, T: Logos<'s, Source = str>>(lexer: &mut Lexer<'s, T>, end: &str) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(end).map_or(rest.len(), |at| at + end.len()));
}

/// In C a quote that is never closed, as in `#error don't`, ends with its line.
fn quoted<'s, T: Logos<'s, Source = str>>(lexer: &mut Lexer<'s, T>, quote: u8, spans_lines: bool) {
    let rest = lexer.remainder().as_bytes();
    let mut at = 0;
    while let Some(next) = rest.get(at..).and_then(|rest| memchr::memchr3(quote, b'\\', b'\n', rest)) {
        at += next;
        match rest[at] {
            b'\\' => at += 2,
            b'\n' if spans_lines => at += 1,
            end => return lexer.bump(at + usize::from(end == quote)),
        }
    }
    lexer.bump(rest.len());
}

fn raw_cxx(lexer: &mut Lexer<'_, CFamily>) {
    match lexer.remainder().bytes().take(17).position(|byte| byte == b'(') {
        Some(length) => through(lexer, &format!("){}\"", &lexer.remainder()[..length])),
        None => quoted(lexer, b'"', false),
    }
}

fn raw_rust(lexer: &mut Lexer<'_, Rust>) {
    through(lexer, &format!("\"{}", "#".repeat(lexer.slice().matches('#').count())));
}

fn nested_comment(lexer: &mut Lexer<'_, Rust>) {
    let (rest, mut at, mut depth) = (lexer.remainder().as_bytes(), 0, 1);
    while depth > 0 && at < rest.len() {
        (at, depth) = match rest[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    lexer.bump(at);
}

const C_FAMILY: [&str; 24] = [
    "c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tcc", "tpp", "def", "cl",
    "cu", "cuh", "m", "mm", "cppm", "ixx", "ino",
];

/// The coloured tokens of `text`, in order; none for a language that is not known by `file_name`.
pub fn tokens(file_name: &str, text: &str) -> Vec<(Range<usize>, Colour)> {
    const COLOURS: [Colour; 5] = [Colour::Comment, Colour::Keyword, Colour::Text, Colour::Number, Colour::Directive];
    let mut tokens = Vec::with_capacity(text.len() / 32);
    match file_name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).as_deref() {
        Some("rs") => tokens.extend(
            Rust::lexer(text).spanned().filter_map(|(token, span)| Some((span, COLOURS[token.ok()? as usize]))),
        ),
        // The standard library's headers have no extension.
        extension if extension.map_or(text.contains("#include"), |extension| C_FAMILY.contains(&extension)) => {
            tokens.extend(
                CFamily::lexer(text).spanned().filter_map(|(token, span)| Some((span, COLOURS[token.ok()? as usize]))),
            );
        }
        _ => {}
    }
    // `const unsigned int` needs one element, not three.
    tokens.dedup_by(|(next, colour), (joined, first_colour)| {
        let joins = colour == first_colour && next.start == joined.end + 1 && text.as_bytes()[joined.end] == b' ';
        joined.end = if joins { next.end } else { joined.end };
        joins
    });
    tokens
}
