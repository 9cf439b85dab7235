//! Notices a source that was edited after it was measured. There a real decision's branches land on a plain line.

use memchr::memmem;

use crate::model::FileCoverage;
use crate::source::left_out::by_line;
use crate::source::statements::Statements;
use crate::support::text::is_in_word;

/// A longer stretch holds about any name, and searching it for each function would be slow.
const SEARCHED_BYTES: usize = 4096;

/// A function, as the report places it.
pub struct Placed<'f> {
    pub name: &'f str,
    pub start: u32,
    pub end: Option<u32>,
}

/// The first line found whose text cannot be what was measured.
pub fn moved_line<'f>(
    data: &FileCoverage,
    code: &Statements<'_>,
    mut functions: impl Iterator<Item = Placed<'f>>,
) -> Option<u32> {
    let text_on = |line: u32| {
        let statements = &code.all[code.on_line(line)];
        Some(&code.bare.code[statements.first()?.span.start..statements.last()?.span.end])
    };
    // Macros and the compiler make functions whose names and braces the text does not have.
    let may_hold = |line: u32, signs: &[&str]| {
        // llvm-cov puts such a function in the macro's definition.
        code.bare.definitions.binary_search(&line).is_ok()
            || text_on(line).is_some_and(|text| {
                let is_macro = |word: &[u8]| {
                    word.len() > 2 && word[0].is_ascii_uppercase() && !word.iter().any(u8::is_ascii_lowercase)
                };
                text.len() > SEARCHED_BYTES
                    || signs.iter().any(|sign| memmem::find(text, sign.as_bytes()).is_some())
                    || text.split(|&byte| !is_in_word(byte)).any(is_macro)
            })
    };
    // Other tools give a function's last measured line for its end.
    let has_exact_ends = data.branches.iter().any(|branch| branch.falls_through);
    let of_function = functions.find_map(|Placed { name, start, end }| {
        let name = name.trim_start_matches('~');
        let name = if name.bytes().all(is_in_word) { name } else { "" };
        let end = end.filter(|&end| has_exact_ends && end > start && !may_hold(end, &["}", "]"]));
        if may_hold(start, &[name, "using"]) { end } else { Some(start) }
    });
    let mut with_branches = by_line(&data.branches).map(|on_line| on_line[0].line);
    of_function.or_else(|| with_branches.find(|&line| text_on(line).is_none() && !code.is_directive(line)))
}
