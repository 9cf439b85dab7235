//! Runs cpp_demangle within limits.

use std::fmt;
use std::ops::Range;

use cpp_demangle::{DemangleNodeType, DemangleOptions, DemangleWrite, ParseOptions, Symbol};

/// Reads every symbol of LLVM. Parse time can grow exponentially with this.
const DEPTH: u32 = 128;
/// Real names print in under 41 KB, but a short one can be made to print in hundreds of MB.
const PRINTED_BYTES: usize = 64 * 1024;
const MANGLED_BYTES: usize = 16 * 1024;

/// The demangled text, and where its outermost template argument lists are.
pub fn print(mangled: &str, options: DemangleOptions) -> Option<(String, Vec<Range<usize>>)> {
    if mangled.len() > MANGLED_BYTES {
        return None;
    }
    let symbol = Symbol::new_with_options(mangled.as_bytes(), &ParseOptions::default().recursion_limit(DEPTH)).ok()?;
    let mut printer = Printer { text: String::with_capacity(mangled.len() * 2), ..Printer::default() };
    symbol.structured_demangle(&mut printer, &options.no_return_type().recursion_limit(2 * DEPTH)).ok()?;
    Some((printer.text, printer.lists))
}

#[derive(Default)]
struct Printer {
    text: String,
    lists: Vec<Range<usize>>,
    /// Nodes open since the outermost argument list began.
    depth_in_list: usize,
}

impl DemangleWrite for Printer {
    fn push_demangle_node(&mut self, node: DemangleNodeType) {
        if self.depth_in_list > 0 {
            self.depth_in_list += 1;
        } else if node == DemangleNodeType::TemplateArgs {
            self.depth_in_list = 1;
            self.lists.push(self.text.len()..self.text.len());
        }
    }

    fn pop_demangle_node(&mut self) {
        if let (1, Some(list)) = (self.depth_in_list, self.lists.last_mut()) {
            list.end = self.text.len();
        }
        self.depth_in_list = self.depth_in_list.saturating_sub(1);
    }

    fn write_string(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        if self.text.len() > PRINTED_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}
