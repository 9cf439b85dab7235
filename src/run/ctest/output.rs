//! Reads results from CTest's output as tests end. Its result files come too late: all counters would pile up on disk.

use std::collections::BTreeSet;
use std::path::Path;

use super::script::NAME_START;
use crate::model::TestOutcome;
use crate::run::runner::Outputs;
use crate::source::read_text;

/// Enough to show why CTest itself failed.
const MOST_OTHER_LINES: usize = 20;

#[derive(Default)]
pub struct Results {
    tests: usize,
    /// A result whose time is still to come. CTest quotes patterns before it, which may span lines.
    open: Option<(usize, TestOutcome)>,
    pub has_any: bool,
    pub failed: BTreeSet<usize>,
    pub other_lines: Vec<String>,
}

impl Results {
    pub fn new(tests: usize) -> Self {
        Self { tests, ..Self::default() }
    }

    /// A result looks like `2/7 Test #3: covsite-2 ......***Failed    0.01 sec`.
    pub fn read(&mut self, line: &str) -> Option<(usize, TestOutcome, Option<f64>)> {
        self.open = self.open.or_else(|| outcome(line).filter(|(test, _)| *test < self.tests));
        let Some((test, outcome)) = self.open else {
            self.other_lines.extend((self.other_lines.len() < MOST_OTHER_LINES).then(|| line.into()));
            return None;
        };
        let seconds: f64 = line
            .strip_suffix(" sec")?
            .rsplit(|c: char| !c.is_ascii_digit() && c != '.')
            .next()?
            .parse()
            .unwrap_or_default();
        (self.open, self.has_any) = (None, true);
        self.failed.extend((outcome == TestOutcome::Failed).then_some(test));
        let has_run = outcome != TestOutcome::NotRun && !line.contains("(Disabled)");
        Some((test, outcome, has_run.then_some(seconds)))
    }
}

fn outcome(line: &str) -> Option<(usize, TestOutcome)> {
    let (before, rest) = line.split_once(NAME_START).filter(|(before, _)| before.contains("Test "))?;
    let (test, rest) = rest.split_once(' ').filter(|_| before.contains('#'))?;
    let outcome = match rest.trim_start_matches(['.', ' ', '*']) {
        words if words.starts_with("Passed") => TestOutcome::Passed,
        words if words.starts_with("Skipped") || words.starts_with("Not Run (Disabled)") => TestOutcome::Skipped,
        words if words.starts_with("Not Run") => TestOutcome::NotRun,
        _ => TestOutcome::Failed,
    };
    Some((test.parse().ok()?, outcome))
}

/// The output of each failed test, from the log that CTest left in `folder`.
pub fn of_failures(folder: &Path, failed: &BTreeSet<usize>) -> Outputs {
    let log = (!failed.is_empty()).then(|| read_text(&folder.join("Testing/Temporary/LastTest.log")));
    let log = log.and_then(Result::ok).unwrap_or_default();
    let output = |entry: &str| {
        let test = entry.lines().next()?.trim().parse().ok().filter(|test| failed.contains(test))?;
        let (_, after_rule) = entry.split_once("\nOutput:")?.1.trim_start().split_once('\n')?;
        Some((test, after_rule.rsplit_once("<end of output>")?.0.into()))
    };
    log.split(&format!(" Testing: {NAME_START}")).filter_map(output).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_result_is_read() {
        let printed = "    Start 1: covsite-0\n1/5 Test #1: covsite-0 ....   Passed    1.50 sec\n\
            2/5 Test #2: covsite-1 ....***Not Run (Disabled)   0.00 sec\n3/5 Test #3: covsite-2 ....***Not Run   0.00 sec\n\
            4/5 Test #4: covsite-3 ....***Failed  Required regular expression not found. Regex=[a\n]  0.25 sec\n\
            5/5 Test #5: covsite-4 ....***Timeout1500.01 sec\n\t  4 - covsite-3 (Failed)\nTotal Test time (real) =   0.01 sec";
        let mut results = Results::new(5);
        let read: Vec<_> =
            printed.lines().filter_map(|line| results.read(line)).map(|(_, how, time)| (how, time)).collect();
        use TestOutcome::*;
        assert_eq!(
            read,
            [(Passed, Some(1.5)), (Skipped, None), (NotRun, None), (Failed, Some(0.25)), (Failed, Some(1500.01))]
        );
    }
}
