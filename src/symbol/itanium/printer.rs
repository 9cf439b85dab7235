//! Runs cpp_demangle within limits, and gives its text LLVM's spelling.

use std::cell::RefCell;
use std::fmt;

use cpp_demangle::{DemangleNodeType, DemangleOptions, DemangleWrite, ParseOptions, Symbol};
use foldhash::HashMap;

use crate::symbol::name::ELIDED;

/// An identifier that prints as [`ELIDED`], and a type of that name.
pub const PLACEHOLDER: &str = "3$$$";
pub const UNKNOWN: &str = "N3$$$E";
/// A template that prints as its arguments alone, without name or brackets.
pub const GROUP: &str = "3$$_";

/// Enough for every symbol of LLVM. cpp_demangle's parse time can grow exponentially with this.
const MAX_DEPTH: u32 = 128;
/// Real names print in under 41 KB, but a short one can be made to print in hundreds of MB.
pub const MAX_PRINTED_BYTES: usize = 64 * 1024;
/// Each thread starts its cache afresh when it holds this much.
const MAX_CACHED_BYTES: usize = 4 * 1024 * 1024;

const INTEGER_SUFFIXES: [(&str, &str); 5] = [
    ("(unsigned int)", "u"),
    ("(unsigned long)", "ul"),
    ("(long)", "l"),
    ("(unsigned long long)", "ull"),
    ("(long long)", "ll"),
];

#[derive(Default)]
struct Cache {
    printed: HashMap<Box<str>, Box<str>>,
    bytes: usize,
}

thread_local! {
    /// Most types occur in many symbols. Printing each once saves a third of the instructions of building the site of
    /// googletest's own tests.
    static CACHE: RefCell<Cache> = RefCell::default();
}

/// Appends mangled types or template arguments, with commas between them.
pub fn write_types(mangled: &str, out: &mut String) -> Option<()> {
    CACHE.with_borrow_mut(|cache| {
        if let Some(text) = cache.printed.get(mangled) {
            out.push_str(text);
            return Some(());
        }
        let text =
            (mangled.len() <= 2 * MAX_PRINTED_BYTES).then(|| print(&["_Z", GROUP, "I", mangled, "E"].concat()))??;
        if cache.bytes > MAX_CACHED_BYTES {
            *cache = Cache::default();
        }
        cache.bytes += mangled.len() + text.len();
        out.push_str(&text);
        cache.printed.insert(mangled.into(), text.into());
        Some(())
    })
}

pub fn print(mangled: &str) -> Option<String> {
    let limit = ParseOptions::default().recursion_limit(MAX_DEPTH);
    let symbol = Symbol::new_with_options(mangled.as_bytes(), &limit).ok()?;
    let mut printer = Printer { text: String::with_capacity(2 * mangled.len()), ..Printer::default() };
    let options = DemangleOptions::new().no_return_type().recursion_limit(2 * MAX_DEPTH);
    symbol.structured_demangle(&mut printer, &options).ok()?;
    Some(printer.text)
}

#[derive(Default)]
struct Printer {
    text: String,
    /// For each open node, whether it is the argument list of a [`GROUP`].
    open: Vec<bool>,
    /// Whether the next text is an angle bracket of a group, which is left out.
    skips_bracket: bool,
    /// Whether the next argument list belongs to a group.
    starts_group: bool,
}

impl Printer {
    /// Turns `(unsigned int)` and `16` into `16u`.
    fn write_number(&mut self, digits: &str) {
        let unsigned = self.text.strip_suffix('-').unwrap_or(&self.text);
        let found = INTEGER_SUFFIXES.into_iter().find(|(cast, _)| unsigned.ends_with(cast));
        let (cast, suffix) = found.unwrap_or_default();
        self.text.replace_range(unsigned.len() - cast.len()..unsigned.len(), "");
        self.text.extend([digits, suffix]);
    }
}

impl DemangleWrite for Printer {
    fn push_demangle_node(&mut self, node: DemangleNodeType) {
        self.open.push(node == DemangleNodeType::TemplateArgs && std::mem::take(&mut self.starts_group));
    }

    fn pop_demangle_node(&mut self) {
        if self.open.pop() == Some(true) {
            self.text.truncate(self.text.trim_end().len());
            self.skips_bracket = true;
        }
    }

    fn write_string(&mut self, piece: &str) -> fmt::Result {
        let skips_bracket = std::mem::take(&mut self.skips_bracket);
        match piece.as_bytes() {
            b"<" | b">" if skips_bracket => {}
            [b'$', ..] if piece == &GROUP[1..] => (self.starts_group, self.skips_bracket) = (true, true),
            [b'$', ..] if piece == &PLACEHOLDER[1..] => self.text.push_str(ELIDED),
            [b'0'..=b'9', ..] => self.write_number(piece),
            _ => self.text.push_str(piece),
        }
        if self.text.len() > MAX_PRINTED_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}
