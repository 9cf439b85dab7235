//! What it takes to compare a file with a later version of itself. It holds none of the text, so reports can keep it.

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::fit;
use crate::model::MovedLines;
use crate::source::structure::Structure;
use crate::source::{self, lexer};
use crate::support::text::{decode, unix_line_ends};

/// Stands for a line that holds no code.
const BLANK: u32 = 0;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    /// The hash of the whole text, as [`fit::hash`] gives it.
    pub hash: u64,
    /// `None` unless the file is source code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Box<CodeLines>>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CodeLines {
    /// A hash of each line. C and C++ lose their comments and indentation first.
    lines: Vec<u32>,
    /// Whether it is C or C++. Only those have the fields below.
    pub is_c_family: bool,
    /// The lines that the preprocessor reads, sorted.
    directives: Vec<u32>,
    /// The lines that say `constexpr` or `consteval`, sorted.
    constant: Vec<u32>,
    /// The first and the last line of each function's body, in order.
    pub bodies: Vec<(u32, u32)>,
    /// Whether it defines a variable that other files can read.
    pub shares_data: bool,
    /// A hash of the code outside functions, and of the functions that may run at compile time.
    pub declarations: u64,
    /// A hash of the columns in which the code stands.
    pub columns: u64,
}

/// A changed line of the old file, or the two adjacent lines between which code was inserted.
pub struct Edit {
    pub from: u32,
    pub to: u32,
    pub is_directive: bool,
}

impl Fingerprint {
    pub fn of(file_name: &str, bytes: &[u8]) -> Self {
        let is_source = source::is_named_as_code(file_name) || lexer::is_c_family(file_name, "");
        let code = is_source.then(|| Box::new(CodeLines::of(file_name, &unix_line_ends(&decode(bytes)))));
        Self { hash: fit::hash(bytes).0, code }
    }
}

fn hash_line(line: &str) -> u32 {
    (xxh3_64(line.as_bytes()) as u32).max(BLANK + 1)
}

fn numbers(flags: impl Iterator<Item = bool>) -> Vec<u32> {
    flags.zip(1..).filter(|(is_set, _)| *is_set).map(|(_, line)| line).collect()
}

impl CodeLines {
    fn of(file_name: &str, text: &str) -> Self {
        let Some(structure) = Structure::of(file_name, text).filter(|_| lexer::is_c_family(file_name, "")) else {
            return Self { lines: text.lines().map(hash_line).collect(), ..Self::default() };
        };
        let (mut lines, mut constant, mut columns) = (vec![BLANK; text.split('\n').count()], Vec::new(), Xxh3::new());
        for piece in structure.pieces() {
            if let Some(line) = lines.get_mut(piece.line as usize - 1) {
                let seed = u64::from(*line) << 1 | u64::from(piece.is_joined);
                *line = (xxh3_64_with_seed(piece.text.as_bytes(), seed) as u32).max(BLANK + 1);
            }
            constant.extend(matches!(piece.text, "constexpr" | "consteval").then_some(piece.line));
            columns.update(&(piece.column as u32).to_le_bytes());
        }
        constant.sort();
        let directives: Vec<u32> = structure.directive_lines().collect();
        let mut declared = lines.clone();
        for function in &structure.functions {
            if !function.specifiers.is_constexpr && !function.specifiers.is_consteval {
                // A macro without its `;` passes for the start of the next function, and may define a variable.
                let has_macro = function.specifiers.has_macro;
                let own =
                    if has_macro { function.line } else { function.first_line }.max(1)..=*function.body_lines.end();
                for line in own.filter(|line| directives.binary_search(line).is_err()) {
                    declared.get_mut(line as usize - 1).into_iter().for_each(|hash| *hash = BLANK);
                }
            }
        }
        let declared: Vec<u8> = declared.into_iter().filter(|hash| *hash != BLANK).flat_map(u32::to_le_bytes).collect();
        Self {
            is_c_family: true,
            directives,
            constant,
            bodies: structure.functions.iter().map(|function| function.body_lines.clone().into_inner()).collect(),
            shares_data: structure.shares_data(),
            declarations: xxh3_64(&declared),
            columns: columns.digest(),
            lines,
        }
    }

    /// Whether the function that starts at `line` is `constexpr` or `consteval`. The keyword may be on the line before.
    pub fn is_constexpr(&self, line: u32) -> bool {
        [line, line.saturating_sub(1)].iter().any(|line| self.constant.binary_search(line).is_ok())
    }

    /// The numbers and the hashes of the lines that hold code.
    fn code(&self) -> (Vec<u32>, Vec<u32>) {
        (1..).zip(&self.lines).filter(|(_, hash)| **hash != BLANK).unzip()
    }

    /// The edits to code, in order and ignoring comments, and where the unchanged lines moved.
    pub fn compare(&self, new: &Self) -> (Vec<Edit>, MovedLines) {
        let ((old_lines, old_hashes), (new_lines, new_hashes)) = (self.code(), new.code());
        let (mut edits, mut now_at) = (Vec::new(), vec![None; self.lines.len()]);
        for operation in similar::capture_diff_slices(Algorithm::Myers, &old_hashes, &new_hashes) {
            let (before, after) = (&old_lines[operation.old_range()], &new_lines[operation.new_range()]);
            if let DiffOp::Equal { .. } = operation {
                before.iter().zip(after).for_each(|(old, new)| now_at[*old as usize - 1] = Some(*new));
                continue;
            }
            let has_directive = |lines: &[u32], of: &Self| lines.iter().any(|l| of.directives.binary_search(l).is_ok());
            let is_directive = has_directive(before, self) || has_directive(after, new);
            edits.extend(before.iter().map(|&line| Edit { from: line, to: line, is_directive }));
            // One new line takes the place of what was removed. Any more may belong to what follows.
            if after.len() > before.len().min(1) {
                let from = old_lines[..operation.old_range().end].last().copied().unwrap_or(0);
                edits.push(Edit { from, to: from + 1, is_directive });
            }
        }
        // A comment or an empty line keeps its distance from the code above it, while there is room.
        let mut above = Some(0);
        for (hash, now) in self.lines.iter().zip(&mut now_at) {
            if *hash == BLANK {
                *now = above.filter(|&line: &u32| new.lines.get(line as usize) == Some(&BLANK)).map(|line| line + 1);
            }
            above = *now;
        }
        (edits, MovedLines { now_at, blank: numbers(self.lines.iter().map(|hash| *hash == BLANK)) })
    }
}

#[cfg(test)]
mod tests {
    use super::CodeLines;

    #[test]
    fn a_macro_before_a_function_is_among_the_declarations() {
        let of = |value| CodeLines::of("a.c", &format!("SETTING(limit, {value})\nint f(void) {{\n}}\n"));
        assert!(of(1).shares_data && of(1).declarations != of(2).declarations);
    }

    #[test]
    fn comments_are_no_edits_and_the_lines_below_are_followed() {
        let of = |text| CodeLines::of("a.c", text);
        let old = of("int f(void) {\n  // One.\n  return 1;\n}\n");
        let (edits, moved) = old.compare(&of("// A\n\nint f(void) {\n  return 1; // One.\n}\n"));
        assert!(edits.is_empty());
        assert_eq!([1, 2, 3, 4].map(|line| moved.follow(line)), [Some(3), None, Some(4), Some(5)]);

        let (edits, moved) = old.compare(&of("int f(void) {\n  // One.\n  return 2;\n}\nint g;\n"));
        assert_eq!(edits.iter().map(|edit| (edit.from, edit.to)).collect::<Vec<_>>(), [(3, 3), (4, 5)]);
        assert_eq!([2, 3].map(|line| moved.follow(line)), [Some(2), None]);
    }
}
