//! Decides what each input folder is, a folder of reports or a build folder, and reads it as that.

use std::time::SystemTime;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::discover::Input;
use super::outcome::ReadResult;
use super::raw::{Build, Extent, Freshness, RawFile, is_known_notes};
use super::{Age, input, stored};
use crate::formats::{Raw, Sink};
use crate::settings::config::Settings;
use crate::support::stages::Stages;

const ONLY_RAW: &str = "this is a report, and --raw reads only raw data";
const OLDER_THAN_RAW: &str = "the tests have run since, so their counters are read in its place";
const BESIDE_REPORTS: &str = "this is raw data in a folder that has newer reports; --raw reads it in their place";
const BESIDE_NOTES: &str = "this is gcov's text, and the notes and counters beside it are read in its place";

pub fn read(
    found: &[Input],
    settings: &Settings,
    age: Age,
    freshness: &Freshness<'_>,
    sink: &dyn Sink,
    stages: &Stages,
) -> Vec<ReadResult> {
    let options = &settings.options;
    let read = |input: &Input| input::read(input, options.raw.then_some(ONLY_RAW), sink);
    let last_runs = last_runs(found);
    let is_old = |input: &Input| {
        last_runs.get(&input.folder).is_some_and(|run| input.modified().is_some_and(|time| time < *run))
    };
    let mut by_input = stages.map("read", found, |input| match is_old(input) && !options.raw {
        true => input::read(input, Some(OLDER_THAN_RAW), sink),
        false => read(input),
    });
    // Read an old report after all if its folder also has a newer one, or has no notes or programs for the counters.
    let folders_with = |is_it: fn(&ReadResult) -> bool| -> HashSet<Option<usize>> {
        found
            .iter()
            .zip(&by_input)
            .filter(|(_, outcomes)| outcomes.iter().any(is_it))
            .map(|(input, _)| input.folder)
            .collect()
    };
    let with_new_report = folders_with(|outcome| matches!(outcome, ReadResult::Read(_) | ReadResult::Stored));
    let with_build = folders_with(|outcome| matches!(outcome, ReadResult::Raw(Raw::Notes | Raw::Program)));
    found.par_iter().zip(&mut by_input).for_each(|(input, outcomes)| {
        let is_wanted = with_new_report.contains(&input.folder) || !with_build.contains(&input.folder);
        if is_wanted && matches!(outcomes[..], [ReadResult::Skipped(OLDER_THAN_RAW, _)]) {
            *outcomes = read(input);
        }
    });
    let each =
        || found.iter().zip(&by_input).flat_map(|(input, outcomes)| outcomes.iter().map(move |one| (input, one)));
    let with_reports: HashSet<usize> = each()
        .filter(|(_, outcome)| matches!(outcome, ReadResult::Read(_) | ReadResult::Stored))
        .filter_map(|(input, _)| input.folder)
        .collect();
    let raw = each().filter_map(|(input, outcome)| match outcome {
        ReadResult::Raw(kind) => Some(RawFile { kind: *kind, input: input.clone() }),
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
    let of_runs: Vec<&Input> =
        each().filter(|(_, one)| matches!(one, ReadResult::Stored)).map(|(input, _)| input).collect();
    let of_runs = stored::read(&of_runs, &settings.roots, age, sink, stages);

    let builds: HashSet<_> =
        raw.iter().filter(|file| file.kind != Raw::Program).map(|file| file.input.folder).collect();
    let by_input = by_input.into_iter().zip(found).map(|(mut outcomes, input)| {
        outcomes.retain(|outcome| !(matches!(outcome, ReadResult::Suspicion(_)) && builds.contains(&input.folder)));
        outcomes
    });
    let mut outcomes: Vec<ReadResult> =
        by_input.chain(later.par_iter().map(read).collect::<Vec<_>>()).flatten().collect();
    outcomes.extend(of_runs);
    outcomes.extend(unused.into_iter().map(|file| ReadResult::Skipped(BESIDE_REPORTS, file.input.label)));
    outcomes.extend(outranked.into_iter().map(|input| ReadResult::Skipped(BESIDE_NOTES, input.label)));
    if !raw.is_empty() {
        let (build, data) = Build::new(raw, &options.toolchain, &options.inputs, &mut outcomes);
        outcomes.extend(build.read(&data, Extent::Whole, freshness, sink, stages));
    }
    outcomes
}

/// For each input folder, when a test last wrote counters or a profile into it.
fn last_runs(found: &[Input]) -> HashMap<Option<usize>, SystemTime> {
    let is_from_test = |input: &&Input| matches!(input::by_name(input), Some(Raw::Counters | Raw::Profile));
    let mut last_runs = HashMap::default();
    for input in found.iter().filter(|input| !input.is_named()).filter(is_from_test) {
        let last = last_runs.entry(input.folder).or_insert(SystemTime::UNIX_EPOCH);
        *last = input.modified().map_or(*last, |time| time.max(*last));
    }
    last_runs
}

/// gcov's text repeats the notes beside it, so only one may count: the notes, if covsite can read them. Returns the
/// texts to read, and those to skip.
fn take_gcov_texts(raw: &mut Vec<RawFile>) -> (Vec<Input>, Vec<Input>) {
    let texts: Vec<Input> = raw.extract_if(.., |file| file.kind == Raw::GcovText).map(|file| file.input).collect();
    let mut with_text: HashSet<_> = texts.iter().map(|text| text.folder).collect();
    with_text.retain(|&folder| !raw.iter().any(|file| file.input.folder == folder && is_known_notes(file)));
    raw.retain(|file| !(matches!(file.kind, Raw::Notes | Raw::Counters) && with_text.contains(&file.input.folder)));
    let (used, outranked): (Vec<_>, _) = texts.into_iter().partition(|text| with_text.contains(&text.folder));
    (used.into_iter().map(|text| Input { folder: None, ..text }).collect(), outranked)
}

/// The bases that version 1 reports of `covsite run` need, and that are not among the inputs.
fn missing_bases<'a>(
    outcomes: impl Iterator<Item = (&'a Input, &'a ReadResult)>,
    found: &[Input],
) -> impl Iterator<Item = Input> {
    let mut bases: Vec<Input> = Vec::new();
    for (input, outcome) in outcomes {
        if let ReadResult::Read(report) = outcome {
            bases.extend(report.bases.iter().filter_map(|name| input.beside(name)));
        }
    }
    bases.sort_by(|a, b| a.path.cmp(&b.path));
    bases.dedup_by(|a, b| a.path == b.path);
    bases.into_iter().filter(|base| !found.iter().any(|input| input.path == base.path))
}
