//! A profile that makes llvm-cov prefer a function's code to a placeholder for it.
//!
//! A program has a placeholder for each inline function that it sees but does not use. Among several programs,
//! llvm-cov keeps a function's first record, and a placeholder then hides the counts and branches of the code. It only
//! passes one over if the profile has that name with another shape (LLVM's issue 160248).

use std::fmt::Write;

use foldhash::{HashMap, HashSet};

use super::mappings::Definition;
use super::programs::Program;
use crate::formats::llvm::name_hash;

/// LLVM only compares shapes that agree in bit 60, and a placeholder's shape is 0.
const DECOY_SHAPE: u64 = (1 << 60) - 1;

/// In LLVM's text format. It is never empty. Where no other profile will have the code's records, it has them `at_zero`.
pub fn profile(programs: &[&Program], at_zero: bool) -> String {
    let mut text = String::new();
    add_record(&mut text, "no function", &Definition::default());
    let mut hidden = hidden(programs);
    for program in programs {
        if !program.definitions.iter().any(|definition| hidden.contains_key(&definition.name)) {
            continue;
        }
        for name in program.function_names() {
            let Some(code) = hidden.remove(&name_hash(&name)) else { continue };
            add_record(&mut text, &name, &Definition { shape: DECOY_SHAPE, ..Definition::default() });
            if at_zero {
                add_record(&mut text, &name, code);
            }
        }
    }
    text
}

/// By name, the code that comes after a placeholder. Code of shape 0 has no branches, and LLVM prefers it if it ran.
fn hidden<'p>(programs: &[&'p Program]) -> HashMap<u64, &'p Definition> {
    let (mut placeholders, mut hidden) = (HashSet::default(), HashMap::default());
    for definition in programs.iter().flat_map(|program| &program.definitions) {
        if definition.is_placeholder {
            placeholders.insert(definition.name);
        } else if definition.shape != 0 && placeholders.contains(&definition.name) {
            hidden.entry(definition.name).or_insert(definition);
        }
    }
    hidden
}

fn add_record(text: &mut String, name: &str, &Definition { shape, counters, bitmap_bytes, .. }: &Definition) {
    let (counters, zeros) = (counters.max(1), |count: u32| "0\n".repeat(count as usize));
    let _ = write!(text, "{name}\n{shape}\n{counters}\n{}", zeros(counters));
    if bitmap_bytes > 0 {
        let _ = write!(text, "${bitmap_bytes}\n{}", zeros(bitmap_bytes));
    }
    text.push('\n');
}
