//! Decides what each input folder is, a folder of reports or a build folder, and reads it as that.

use std::time::SystemTime;

use foldhash::HashSet;

use super::discover::Input;
use super::input;
use super::outcome::Outcome;
use super::raw::{Build, Extent, RawFile, is_known_notes};
use crate::formats::{Raw, Sink};
use crate::settings::options::Options;
use crate::support::parallel;
use crate::support::sort::TinySort;
use crate::support::stages::Stages;

const BESIDE_REPORTS: &str = "this is raw data in a folder that has reports; --raw reads it in their place";
const BESIDE_NOTES: &str = "this is gcov's text, and the notes and counters beside it are read in its place";

pub fn read(found: &[Input], options: &Options, sink: &dyn Sink, stages: &Stages) -> Vec<Outcome> {
    let read = |input: &Input| input::read(input, options.raw, sink);
    let by_input = stages.map("read", found, read);
    let each =
        || found.iter().zip(&by_input).flat_map(|(input, outcomes)| outcomes.iter().map(move |one| (input, one)));
    let with_reports: HashSet<usize> = each()
        .filter(|(_, outcome)| matches!(outcome, Outcome::Read(_)))
        .filter_map(|(input, _)| input.folder)
        .collect();
    let raw = each().filter_map(|(input, outcome)| match outcome {
        Outcome::Raw(kind) => Some(RawFile { kind: *kind, input: input.clone() }),
        _ => None,
    });
    let (mut raw, unused): (Vec<_>, Vec<_>) =
        raw.partition(|file| file.input.folder.is_none_or(|folder| !with_reports.contains(&folder)));
    let (programs, unused): (Vec<_>, Vec<_>) = unused.into_iter().partition(|file| file.kind == Raw::Program);
    if raw.iter().any(|file| matches!(file.kind, Raw::Profile | Raw::MergedProfile)) {
        raw.extend(programs);
    }
    let (texts, outranked) = take_gcov_texts(&mut raw);
    let later: Vec<Input> = missing_bases(each(), found).chain(texts).collect();

    let written = (options.diff.is_some() || options.since.is_some()).then(|| last_written(each())).flatten();

    let builds: HashSet<_> =
        raw.iter().filter(|file| file.kind != Raw::Program).map(|file| file.input.folder).collect();
    let by_input = by_input.into_iter().zip(found).map(|(mut outcomes, input)| {
        outcomes.retain(|outcome| !(matches!(outcome, Outcome::Suspicion(_)) && builds.contains(&input.folder)));
        outcomes
    });
    let mut outcomes: Vec<Outcome> = by_input.chain(parallel::map(&later, read)).flatten().collect();
    outcomes.extend(written.map(Outcome::Written));
    outcomes.extend(unused.into_iter().map(|file| Outcome::Skipped(BESIDE_REPORTS, file.input.label)));
    outcomes.extend(outranked.into_iter().map(|input| Outcome::Skipped(BESIDE_NOTES, input.label)));
    if !raw.is_empty() {
        let (build, data) = Build::new(raw, &options.toolchain, &options.inputs, &mut outcomes);
        outcomes.extend(build.read(&data, Extent::Whole, sink, stages));
    }
    outcomes
}

/// Tests can run again without a build, so what they leave does not count. A base of `covsite run` has the build's date.
fn last_written<'a>(read: impl Iterator<Item = (&'a Input, &'a Outcome)>) -> Option<SystemTime> {
    let written = |(input, outcome): (&Input, &Outcome)| match outcome {
        Outcome::Read(report) if !report.bases.is_empty() => {
            report.bases.iter().filter_map(|base| input.beside(base)?.modified()).max()
        }
        Outcome::Read(_) | Outcome::Raw(Raw::Notes | Raw::Program) => input.modified(),
        _ => None,
    };
    read.filter_map(written).max()
}

/// gcov's text is made from the notes beside it, so only one of the two may count: the notes, if covsite can read them.
fn take_gcov_texts(raw: &mut Vec<RawFile>) -> (Vec<Input>, Vec<Input>) {
    let texts: Vec<Input> = raw.extract_if(.., |file| file.kind == Raw::GcovText).map(|file| file.input).collect();
    let mut with_text: HashSet<_> = texts.iter().map(|text| text.folder).collect();
    with_text.retain(|&folder| !raw.iter().any(|file| file.input.folder == folder && is_known_notes(file)));
    raw.retain(|file| !(matches!(file.kind, Raw::Notes | Raw::Counters) && with_text.contains(&file.input.folder)));
    let (used, outranked): (Vec<_>, _) = texts.into_iter().partition(|text| with_text.contains(&text.folder));
    (used.into_iter().map(|text| Input { folder: None, ..text }).collect(), outranked)
}

/// A test's report from `covsite run` is only whole with its base, even if it was named alone.
fn missing_bases<'a>(
    outcomes: impl Iterator<Item = (&'a Input, &'a Outcome)>,
    found: &[Input],
) -> impl Iterator<Item = Input> {
    let mut bases: Vec<Input> = Vec::new();
    for (input, outcome) in outcomes {
        if let Outcome::Read(report) = outcome {
            bases.extend(report.bases.iter().filter_map(|name| input.beside(name)));
        }
    }
    bases.tiny_sort_by(|a, b| a.path.cmp(&b.path));
    bases.dedup_by(|a, b| a.path == b.path);
    bases.into_iter().filter(|base| !found.iter().any(|input| input.path == base.path))
}
