//! Notices when a source file is no longer the one that was measured.

use super::colour::Coloured;
use crate::index::{File, Function};

/// Enough functions to notice that code has moved.
const SAMPLES: usize = 12;
/// clang starts a function at its brace, which a long list of parameters puts well below its name.
const NAME_ABOVE_LINES: u32 = 12;

/// How `source` contradicts the report, if it does.
pub fn misfit(file: &File, source: &Coloured) -> Option<String> {
    let (last, length, text) = (file.data.lines.last()?.number, source.len() as u32, source.text());
    if last > length {
        return Some(format!("the report has line {last}, but the file ends at line {length}"));
    }
    let lines = |first: u32, last: u32| {
        source.bytes_of(first).zip(source.bytes_of(last)).map_or("", |(first, last)| &text[first.start..last.end])
    };

    let start = |function: &Function| function.line().filter(|line| (2..=length).contains(line));
    let placed = file.functions.iter().filter_map(|function| Some((function, start(function)?)));
    let (mut judged, mut moved, mut example) = (0, 0, None);
    for (function, line) in placed.step_by(file.functions.len().div_ceil(SAMPLES).max(1)) {
        let (own_line, name) = (lines(line, line).trim_start(), file.name_of(function).trim_start_matches('~'));
        let is_no_code = own_line.is_empty() || own_line.starts_with("//");
        // Macros and the compiler make functions whose names the text does not have.
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_near = own_line.contains(name)
            || lines(line.saturating_sub(NAME_ABOVE_LINES).max(1), line.saturating_add(2).min(length)).contains(name);
        if is_no_code || is_plain && !is_near && !starts_with_macro(own_line) && text.contains(&format!("{name}(")) {
            moved += 1;
            example = example.or(Some((file.name_of(function), line)));
        }
        judged += 1;
    }
    let (name, line) = example.filter(|_| moved * 3 > judged)?;
    Some(format!("the report puts `{name}` on line {line}, where the file has something else"))
}

fn starts_with_macro(line: &str) -> bool {
    let word = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
    line.starts_with('#') || word.len() > 2 && !word.contains(char::is_lowercase)
}
