//! Reads the folders that `covsite run` writes. A report only counts while no change can have affected its test.

mod base;
pub mod dependents;
pub mod files;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

pub use base::{Base, records};
use files::{Content, ReportBody, ReportHead, State};

use super::Age;
use super::discover::Input;
use super::outcome::{ReadResult, StoredRun};
use crate::formats::{Format, Origin, Reading, Sink};
use crate::model::{Code, Diagnostic, FaultScope, FileCoverage, SourceHash, SourcePath, TestOutcome, TestResult};
use crate::source::Roots;
use crate::support::files::{FileDate, folder_of};
use crate::support::stages::Stages;
use crate::support::text::{counted, shorten, some_of};
use crate::trust::impact::Impact;

const REMEDY: &str = "run those tests again, as `covsite measure` and `covsite run --changed` do";

/// A base, with the reports among the inputs that rest on it.
struct Group<'a> {
    input: Input,
    is_listed: bool,
    reports: Vec<(&'a Input, ReportHead)>,
}

pub fn read(inputs: &[&Input], roots: &Roots, age: Age, sink: &dyn Sink, stages: &Stages) -> Vec<ReadResult> {
    let head = |input: &&Input| files::read_head(input.file()).map_or_else(|| Ok(files::read(input.file())?.0), Ok);
    let heads: Vec<Result<Content, String>> = inputs.par_iter().map(head).collect();
    let (mut outcomes, mut groups) = (Vec::new(), BTreeMap::<Option<PathBuf>, Group<'_>>::new());
    for (&input, head) in inputs.iter().zip(heads) {
        let new = |input: Input| Group { input, is_listed: false, reports: Vec::new() };
        match head {
            Err(fault) => outcomes.push(ReadResult::error(Code::Unreadable, &input.label, fault)),
            Ok(Content::State) => {}
            Ok(Content::Base) => {
                groups.entry(input.path.clone()).or_insert_with(|| new(input.clone())).is_listed = true
            }
            Ok(Content::Report(head)) => match input.beside(&head.base).filter(|_| !head.base.contains(['/', '\\'])) {
                Some(base) => groups.entry(base.path.clone()).or_insert_with(|| new(base)).reports.push((input, *head)),
                None => {
                    let base = shorten(&head.base, 60);
                    let message = format!(
                        "this report is not counted: {base} is not beside it; run its test again, or delete it"
                    );
                    outcomes.push(ReadResult::warning(Code::StaleCounters, &input.label, message));
                    outcomes.push(ReadResult::Test(TestResult { measured: false, stale: true, ..result(&head) }));
                }
            },
        }
    }
    for group in groups.into_values() {
        match Base::read(group.input.file()) {
            Ok(base) => outcomes.extend(group.read(&base, roots, age, sink, stages)),
            Err(fault) => {
                let tests = counted(group.reports.len(), "test");
                let message = format!("{fault}; without this base, nothing of its build or of its {tests} is counted");
                outcomes.push(ReadResult::error(Code::Unreadable, &group.input.label, message));
                let lost = group.reports.iter().map(|(_, head)| TestResult { measured: false, ..result(head) });
                outcomes.extend(lost.map(ReadResult::Test));
            }
        }
    }
    outcomes
}

fn result(head: &ReportHead) -> TestResult {
    let &ReportHead { outcome, measured, seconds, stale, .. } = head;
    TestResult { name: head.name.clone(), outcome, measured, seconds, stale }
}

fn body_of(input: &Input) -> Result<ReportBody<'static>, String> {
    files::parse(&files::read(input.file())?.1)
}

/// Where the project that `state` describes is now, if it is here.
pub fn project_of<'a>(state: &'a State, roots: &'a Roots) -> Option<&'a Path> {
    let recorded = Some(state.top.as_path()).filter(|top| roots.allows(top) && top.is_dir());
    let top = if state.snapshot.commit.is_some() { roots.work_tree.as_deref().or(recorded) } else { recorded };
    top.filter(|_| !state.places.is_empty())
}

impl Group<'_> {
    fn read(&self, base: &Base, roots: &Roots, age: Age, sink: &dyn Sink, stages: &Stages) -> Vec<ReadResult> {
        let (file, mut outcomes) = (self.input.file(), Vec::new());
        let state = Base::read_state(file);
        let impact = state.as_ref().filter(|_| age == Age::Current).and_then(|state| {
            let impact = base.impact(state, project_of(state, roots)?, file.parent()?);
            let note =
                |error| format!("only the measured sources are checked for changes since the tests ran: {error}");
            impact.map_err(|error| outcomes.push(ReadResult::Note(note(error)))).ok()
        });
        let base_name = file.file_name().unwrap_or_default().to_string_lossy().into();
        let judge = Judge { base, base_name, impact: impact.unwrap_or_default(), sink };
        outcomes.extend(judge.read_base(&self.input));
        let heads: Vec<&ReportHead> = self.reports.iter().map(|(_, head)| head).collect();
        let followers = dependents::of(&heads, |at| {
            let (input, head) = &self.reports[at];
            head.stale || body_of(input).is_ok_and(|body| judge.is_affected(head, &body))
        });
        let reports: Vec<_> = self.reports.iter().enumerate().collect();
        let by_report =
            stages.map("tests", &reports, |(at, (input, head))| judge.read_report(input, head, followers.contains(at)));
        let (mut results, read): (Vec<TestResult>, Vec<_>) = by_report.into_iter().unzip();
        outcomes.extend(read.into_iter().flatten());

        // These are faults of the folder, and a base's name would tell its user nothing.
        let label = self.input.label.rsplit_once('/').map_or("the reports", |(folder, _)| folder);
        let warning = |code, message| {
            ReadResult::Warning(Diagnostic::new(code, label, None, message).within(FaultScope::UnmeasuredTests))
        };
        let stale: Vec<&str> = results.iter().filter(|test| test.stale).map(|test| test.name.as_str()).collect();
        if !stale.is_empty() {
            let (tests, names, edited) = (counted(stale.len(), "test"), some_of(&stale), judge.impact.edited_files());
            let cause = if edited.is_empty() { String::new() } else { format!(" to {}", some_of(edited)) };
            let message =
                format!("a change{cause} may affect {tests}, whose coverage is not counted: {names}; {REMEDY}");
            outcomes.push(warning(Code::StaleCounters, message));
        }
        match state {
            Some(state) => {
                let pending: Vec<&String> =
                    state.pending.iter().map(|(_, name)| name).filter(|_| self.is_listed).collect();
                if !pending.is_empty() {
                    let (tests, names) = (counted(pending.len(), "test"), some_of(&pending));
                    let message = format!("a run stopped before {tests}, or the reports are lost: {names}; {REMEDY}");
                    outcomes.push(warning(Code::IncompleteRun, message));
                }
                outcomes.extend(pending_results(&pending, &mut results));
                let (folder, heads) = (folder_of(file).into(), heads.into_iter().cloned().collect());
                outcomes.push(ReadResult::Run(Box::new(StoredRun { folder, state, heads })));
            }
            None => {
                let message = "its state is missing or damaged, so nothing says whether its run ended; measure again";
                outcomes.push(ReadResult::warning(Code::IncompleteRun, label, message));
            }
        }
        outcomes.extend(results.into_iter().map(ReadResult::Test));
        outcomes
    }
}

/// Marks pending tests as not run, unless they failed earlier. Returns results for those that have none yet.
fn pending_results(pending: &[&String], results: &mut [TestResult]) -> Vec<ReadResult> {
    let mut left: HashSet<&String> = pending.iter().copied().collect();
    for result in results.iter_mut().filter(|result| left.remove(&result.name)) {
        result.outcome = result.outcome.max(Some(TestOutcome::NotRun));
    }
    let not_run =
        |name: &String| TestResult { name: name.clone(), outcome: Some(TestOutcome::NotRun), ..Default::default() };
    left.into_iter().map(not_run).map(ReadResult::Test).collect()
}

struct Judge<'a> {
    base: &'a Base,
    base_name: String,
    impact: Impact,
    sink: &'a dyn Sink,
}

impl<'a> Judge<'a> {
    fn reading(&self, input: &'a Input) -> Reading<'a> {
        let mut reading = Reading::new(self.sink, Origin { date: FileDate::of(input.file()), ..input.origin() });
        reading.format = Some(Format::Native);
        reading.findings.commits.push(None);
        reading.findings.bases.push(self.base_name.clone());
        reading
    }

    /// Renumbers the records of a file in which lines have only moved.
    fn follow(&self, at: usize, data: &mut FileCoverage) {
        if let Some((file, hash)) = self.impact.files.get(&at).and_then(|file| Some((file, file.only_moved_to?))) {
            data.move_lines(&file.moved);
            data.source_hashes.fill(SourceHash(hash));
        }
    }

    fn read_base(&self, input: &'a Input) -> Vec<ReadResult> {
        let mut reading = self.reading(input);
        self.base.doubts.iter().for_each(|doubt| reading.inherit(doubt.clone()));
        for (at, (path, data)) in self.base.files.iter().enumerate() {
            let mut data = data.clone();
            self.follow(at, &mut data);
            reading.measurement(path.clone(), &mut data, None);
        }
        ReadResult::of(&input.label, reading, Ok(()))
    }

    fn is_affected(&self, head: &ReportHead, body: &ReportBody<'_>) -> bool {
        head.measured
            && (self.base.is_affected(body, &self.impact) || head.is_partial && self.impact.has_source_edits())
    }

    /// `follows_affected` says that it relies on a test that a change may affect.
    fn read_report(
        &self,
        input: &'a Input,
        head: &ReportHead,
        follows_affected: bool,
    ) -> (TestResult, Vec<ReadResult>) {
        let unmeasured = TestResult { measured: false, ..result(head) };
        let failure = |fault: String| vec![ReadResult::error(Code::Unreadable, &input.label, fault)];
        let mut body = match body_of(input) {
            Ok(body) => body,
            Err(fault) => return (unmeasured, failure(fault)),
        };
        if head.measured && follows_affected || self.is_affected(head, &body) {
            return (TestResult { stale: true, ..unmeasured }, Vec::new());
        }
        let mut reading = self.reading(input);
        std::mem::take(&mut body.doubts).into_iter().for_each(|doubt| reading.inherit(doubt));
        let Some(files) = self.restore(body) else {
            return (unmeasured, failure("it does not fit its base; delete it, and measure again".into()));
        };
        let test = head.measured.then(|| reading.test(Some(&head.name))).flatten();
        files.into_iter().for_each(|(path, mut data)| reading.measurement(path, &mut data, test));
        let counts = head.measured || head.has_doubts;
        (result(head), if counts { ReadResult::of(&input.label, reading, Ok(())) } else { Vec::new() })
    }

    fn restore(&self, body: ReportBody<'_>) -> Option<Vec<(SourcePath, FileCoverage)>> {
        let mut all = Vec::new();
        for (at, hits) in &body.hits {
            let ((path, base), mut data) = (self.base.files.get(*at as usize)?, FileCoverage::default());
            hits.restore(base, &mut data)?;
            self.follow(*at as usize, &mut data);
            all.push((path.clone(), data));
        }
        let changed: HashMap<&SourcePath, usize> =
            self.impact.files.keys().map(|&at| (&self.base.files[at].0, at)).collect();
        for entry in body.files {
            let (path, mut data) = records(entry)?;
            changed.get(&path).into_iter().for_each(|&at| self.follow(at, &mut data));
            all.push((path, data));
        }
        Some(all)
    }
}
