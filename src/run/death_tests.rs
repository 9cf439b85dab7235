//! Finds the tests that expect a crash. The child that aborts leaves no counters, so nothing says what it ran.

use std::sync::LazyLock;

use foldhash::HashMap;
use rayon::prelude::*;
use regex::Regex;

use super::records::{BaseFiles, TestData};
use super::runner::Test;
use crate::load::raw::Freshness;
use crate::source::read_text;

/// Matches googletest's death assertions.
static ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:EXPECT|ASSERT)_(?:DEBUG_)?(?:DEATH|EXIT)[A-Z_]* *\(").expect("the pattern is valid")
});

pub struct DeathTests {
    /// By a file's place in the base, the lines that have such an assertion.
    lines: HashMap<u32, Vec<u32>>,
}

impl DeathTests {
    pub fn find(base: &BaseFiles, freshness: &Freshness<'_>) -> Self {
        let in_file = |at: usize| {
            let text =
                read_text(&freshness.file_of(&base.files[at].0)?).ok().filter(|text| ASSERTION.is_match(text))?;
            let lines = text.lines().zip(1..).filter(|(text, _)| ASSERTION.is_match(text));
            Some((at as u32, lines.map(|(_, line)| line).collect()))
        };
        let found: Vec<_> = (0..base.files.len()).into_par_iter().filter_map(in_file).collect();
        Self { lines: found.into_iter().collect() }
    }

    /// Whether the test reached a death assertion. Where test code is not measured, googletest's naming rule tells.
    pub fn has(&self, test: &Test, data: &TestData, base: &BaseFiles) -> bool {
        test.name.contains("DeathTest")
            || data.hits.iter().any(|(at, hits)| {
                let mut reached = hits.reached_lines(&base.files[*at as usize].1);
                self.lines.get(at).is_some_and(|lines| reached.any(|line| lines.binary_search(&line).is_ok()))
            })
    }
}
