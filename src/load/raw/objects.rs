//! Pairs gcc's counters with their notes, and reads each object.

use std::io::{self, Read};
use std::sync::OnceLock;

use foldhash::HashMap;

use super::tools::Tools;
use super::unit::Unit;
use super::{Extent, Freshness, RawFile, gcov};
use crate::formats::gcc::{self, Counters, DecisionsOf, Fault, Header};
use crate::formats::{Raw, Reading, Sink, Unreadable};
use crate::load::discover::Input;
use crate::load::outcome::ReadResult;
use crate::model::{Code, SourcePath, trailing_runs};
use crate::support::limits;
use crate::support::stages::Stages;

/// Enough for a header with the longest path in it.
const HEADER_BYTES: u64 = 2 * limits::PATH_BYTES as u64;

pub struct Objects {
    notes: Vec<Input>,
    by_label: HashMap<String, usize>,
    /// Only made if some counters are not beside their notes, since it reads the header of every file of notes.
    by_ending: OnceLock<HashMap<Ending, usize>>,
}

/// A stamp, or `None` for any, and the last components of an object's path.
type Ending = (Option<u32>, String);

/// Adds the `.gcda` beside each `.gcno` that the user named, and the reverse.
pub fn add_partners(files: &mut Vec<RawFile>) {
    let known: foldhash::HashSet<_> = files.iter().map(|file| file.input.path.clone()).collect();
    let partner = |file: &RawFile| {
        let (kind, extension) = match file.kind {
            Raw::Notes => (Raw::Counters, "gcda"),
            Raw::Counters => (Raw::Notes, "gcno"),
            _ => return None,
        };
        let input = file.input.beside(file.input.file().with_extension(extension).file_name()?.to_str()?)?;
        (!known.contains(&input.path)).then_some(RawFile { kind, input })
    };
    let partners: Vec<RawFile> = files.iter().filter(|file| file.input.folder.is_none()).filter_map(partner).collect();
    files.extend(partners);
}

pub fn is_known_notes(file: &RawFile) -> bool {
    file.kind == Raw::Notes && Header::of_notes(&head(&file.input)).is_ok_and(|header| header.is_known())
}

/// The start of the file. Errors are ignored, since the full read reports them.
fn head(input: &Input) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = std::fs::File::open(input.file()).and_then(|file| file.take(HEADER_BYTES).read_to_end(&mut bytes));
    bytes
}

/// The object's path, and each of its endings down to its name. `-fprofile-dir` puts the whole path into the name of
/// the counters, with `#` for `/`.
fn endings(input: &Input) -> Vec<String> {
    let path = input.file().with_extension("").to_string_lossy().replace(['\\', '#'], "/");
    trailing_runs(&path).map(Into::into).collect()
}

impl Objects {
    pub fn new(notes: Vec<Input>) -> Self {
        let by_label = notes.iter().enumerate().map(|(at, input)| (input.label.clone(), at)).collect();
        Self { notes, by_label, by_ending: OnceLock::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.notes.is_empty()
    }

    /// The notes beside the counters. Counters that were sent elsewhere go by their name, their path and their stamp.
    fn notes_of(&self, counters: &Input) -> Option<usize> {
        let beside = counters.label.strip_suffix(".gcda").and_then(|start| self.by_label.get(&format!("{start}.gcno")));
        if beside.is_some() {
            return beside.copied();
        }
        let by_ending = self.by_ending.get_or_init(|| self.index_endings());
        let stamp = Header::of_counters(&head(counters)).map(|header| header.stamp).ok();
        let longest = |stamp| endings(counters).into_iter().find_map(|ending| by_ending.get(&(stamp, ending)));
        longest(stamp).or_else(|| longest(None)).copied()
    }

    fn index_endings(&self) -> HashMap<Ending, usize> {
        let mut by_ending = HashMap::default();
        for (at, notes) in self.notes.iter().enumerate() {
            let stamp = Header::of_notes(&head(notes)).map(|header| header.stamp).ok();
            for ending in endings(notes) {
                by_ending.entry((stamp, ending.clone())).or_insert(at);
                by_ending.entry((None, ending)).or_insert(at);
            }
        }
        by_ending
    }

    pub fn read(
        &self,
        counters: &[&Input],
        extent: Extent,
        tools: &Tools,
        freshness: &Freshness<'_>,
        sink: &dyn Sink,
        stages: &Stages,
    ) -> Vec<ReadResult> {
        let mut outcomes = Vec::new();
        let mut objects: Vec<(&Input, Vec<&Input>)> = self.notes.iter().map(|notes| (notes, Vec::new())).collect();
        for &counters in counters {
            match self.notes_of(counters) {
                Some(at) => objects[at].1.push(counters),
                None => outcomes.push(ReadResult::warning(
                    Code::UnmatchedCounters,
                    &counters.label,
                    "these counters have no notes (.gcno), so their object is not counted; give the folder where it was compiled too",
                )),
            }
        }
        objects.retain(|(_, counters)| extent == Extent::Whole || !counters.is_empty());
        if !objects.is_empty() {
            let units: Vec<_> =
                objects.iter().map(|(notes, _)| Unit { origin: notes.origin(), file: notes.file() }).collect();
            let read = |at: usize, sink: &dyn Sink| {
                let decisions_of = |path: &SourcePath| freshness.decisions_of(path, &units[at]);
                read_object(objects[at].0, &objects[at].1, tools, &decisions_of, sink)
            };
            outcomes.extend(freshness.read(&units, &read, sink, stages));
            outcomes.extend(accumulation_note(&objects));
        }
        outcomes
    }
}

/// A note if some counters predate the last compile. They may still hold the hits of tests that have since changed.
fn accumulation_note(objects: &[(&Input, Vec<&Input>)]) -> Option<ReadResult> {
    let last_compile = objects.iter().filter_map(|(notes, _)| notes.modified()).max()?;
    let counters = objects.iter().flat_map(|(_, counters)| counters).filter_map(|input| input.file().metadata().ok());
    let spans_it = |counters: std::fs::Metadata| {
        Some(counters.created().ok()? < last_compile && last_compile < counters.modified().ok()?)
    };
    let note = "the counters also hold runs from before the last compile; `covsite run` measures from zero";
    counters.filter_map(spans_it).any(|spans_it| spans_it).then(|| ReadResult::Note(note.into()))
}

fn read_object(
    notes: &Input,
    counters: &[&Input],
    tools: &Tools,
    decisions_of: DecisionsOf<'_>,
    sink: &dyn Sink,
) -> Vec<ReadResult> {
    let advised = |fault: Unreadable, advice: &str| Unreadable::new(None, format!("{}; {advice}", fault.message));
    let bad_notes = |fault| advised(fault, "compile its source again");
    let bad_counters = |input: &Input, fault| {
        ReadResult::unreadable(
            &input.label,
            advised(fault, "they are not counted, so delete them and run the tests again"),
        )
    };
    let bytes = match contents(notes) {
        Ok(bytes) => bytes,
        Err(fault) => return vec![ReadResult::unreadable(&notes.label, fault)],
    };
    let header = match Header::of_notes(&bytes) {
        Ok(header) => header,
        Err(fault) => return vec![ReadResult::unreadable(&notes.label, bad_notes(fault))],
    };
    let mut outcomes = Vec::new();
    let mut fresh: Vec<(&Input, Vec<u8>)> = Vec::new();
    for &input in counters {
        match contents(input).and_then(|bytes| Ok((Header::of_counters(&bytes)?.stamp, bytes))) {
            Ok((stamp, bytes)) if stamp == header.stamp => fresh.push((input, bytes)),
            Ok(_) => outcomes.push(ReadResult::warning(
                Code::StaleCounters,
                &input.label,
                format!(
                    "these counters are from another compile than {}, and are not counted; link and run the tests again",
                    notes.label
                ),
            )),
            Err(fault) => outcomes.push(bad_counters(input, fault)),
        }
    }

    let mut reading = Reading::new(sink, notes.origin());
    if !header.is_known() {
        let result = gcov::read(header.producer, &bytes, &fresh, tools, &mut reading, &mut outcomes);
        outcomes.extend(ReadResult::of(&notes.label, reading, result));
        return outcomes;
    }
    let (mut owners, mut parsed) = (Vec::new(), Vec::new());
    for (input, bytes) in &fresh {
        match Counters::parse(bytes) {
            Ok(counters) => (owners.push(*input), parsed.push(counters)).0,
            Err(fault) => outcomes.push(bad_counters(input, fault)),
        }
    }
    let mut result = Ok(());
    for fault in gcc::read(&bytes, &parsed, decisions_of, &mut reading) {
        match fault {
            Fault::Notes(fault) => result = Err(bad_notes(fault)),
            Fault::Counters(at, fault) => outcomes.push(bad_counters(owners[at], fault)),
        }
    }
    outcomes.extend(ReadResult::of(&notes.label, reading, result));
    outcomes
}

pub fn contents(input: &Input) -> Result<Vec<u8>, Unreadable> {
    let read = || match input.file().metadata()?.len() {
        size if size > limits::RAW_BYTES => {
            Err(io::Error::other(format!("it is past the size limit of {}", limits::in_mib(limits::RAW_BYTES))))
        }
        _ => std::fs::read(input.file()),
    };
    read().map_err(|error| Unreadable::new(None, error.to_string()))
}
