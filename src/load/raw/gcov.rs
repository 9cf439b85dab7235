//! Runs gcov, or `llvm-cov gcov`, on notes that covsite cannot read by itself.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::tools::{self, Tool, Tools};
use crate::formats::gcc::Producer;
use crate::formats::{self, Format, Kind, Raw, Reading, Unreadable};
use crate::load::discover::Input;
use crate::load::outcome::ReadResult;
use crate::support::text::{decode, shorten};

/// Words in gcov's error output that mean failure. gcov carries on after these, and some versions exit with 0.
const COMPLAINTS: [&str; 7] = ["corrupted", "mismatch", "unsolvable", "prefer", "Invalid", "unexpected", "not a gcov"];

pub fn read(
    producer: Producer,
    notes: &[u8],
    counters: &[(&Input, Vec<u8>)],
    tools: &Tools,
    reading: &mut Reading<'_>,
    outcomes: &mut Vec<ReadResult>,
) -> Result<(), Unreadable> {
    let tool = choose(producer, tools)?;
    outcomes.push(ReadResult::Note(match producer {
        Producer::Gcc { major, .. } => {
            format!("{} reads the notes of gcc {major}, whose layout covsite does not know", tool.name())
        }
        Producer::Clang => format!("`{} gcov` reads the notes of clang --coverage", tool.name()),
    }));
    let mut has_counts = false;
    for (input, bytes) in counters {
        match convert(&tool, producer, notes, Some(bytes)) {
            Ok(converted) => {
                converted.iter().try_for_each(|(kind, text)| formats::read_document(*kind, text, reading))?;
                has_counts = true;
            }
            Err(fault) => outcomes.push(ReadResult::unreadable(
                &input.label,
                Unreadable::new(None, format!("{fault}; they are not counted, so delete them and run the tests again")),
            )),
        }
    }
    if !has_counts {
        let converted = convert(&tool, producer, notes, None);
        let converted =
            converted.map_err(|fault| Unreadable::new(None, format!("{fault}; compile its source again")))?;
        converted.iter().try_for_each(|(kind, text)| formats::read_document(*kind, text, reading))?;
    }
    reading.format = Some(Format::GccNotes);
    Ok(())
}

fn choose(producer: Producer, tools: &Tools) -> Result<Tool, Unreadable> {
    if let Some(named) = &tools.toolchain.gcov_tool {
        // The tool runs in another folder. A bare name is looked up on PATH.
        let path =
            if named.components().count() > 1 { std::path::absolute(named).unwrap_or_default() } else { named.clone() };
        return Ok(Tool { path, version: None });
    }
    let (found, advice) = match producer {
        Producer::Gcc { major, minor } => {
            let fits = |(tool_major, tool_minor)| tool_major == major && (major > 4 || tool_minor == minor);
            let advice = format!(
                "gcc {major}.{minor}, and no gcov of that version is on PATH; install it, or name it with --gcov-tool"
            );
            (tools.all("gcov").into_iter().find(|tool| tool.version.is_some_and(fits)), advice)
        }
        Producer::Clang => (
            tools.all("llvm-cov").into_iter().max_by_key(|tool| tool.version),
            "clang --coverage, and no llvm-cov is on PATH; install LLVM, or name its folder with --llvm-path".into(),
        ),
    };
    found.ok_or_else(|| Unreadable::new(None, format!("these notes are from {advice}")))
}

/// Works on copies in an empty folder, since gcov wants the two files side by side, and writes where it runs.
fn convert(
    tool: &Tool,
    producer: Producer,
    notes: &[u8],
    counters: Option<&Vec<u8>>,
) -> Result<Vec<(Kind, String)>, String> {
    let scratch = tempfile::tempdir().and_then(|scratch| {
        fs::write(scratch.path().join("object.gcno"), notes)?;
        counters.map_or(Ok(()), |bytes| fs::write(scratch.path().join("object.gcda"), bytes)).map(|()| scratch)
    });
    let scratch = scratch.map_err(|error| format!("it cannot be copied to a temporary folder: {error}"))?;
    // Neither the JSON nor the intermediate format needs the sources.
    let (flags, is_json): (&[&str], _) = match producer {
        Producer::Clang if tool.name().contains("llvm-cov") => (&["gcov", "-b", "-i"], false),
        Producer::Gcc { major: 14.., .. } => (&["-b", "--conditions", "--json-format", "--stdout"], true),
        Producer::Gcc { major: 9.., .. } => (&["-b", "--json-format", "--stdout"], true),
        Producer::Gcc { major: 5.., .. } | Producer::Gcc { major: 4, minor: 9.. } | Producer::Clang => {
            (&["-b", "-i"], false)
        }
        Producer::Gcc { .. } => (&["-b", "-c", "-p"], false),
    };
    let said = tools::run(Command::new(&tool.path).args(flags).arg("object.gcda").current_dir(scratch.path()))?;
    if let Some(complaint) = said.err.lines().find(|line| COMPLAINTS.iter().any(|word| line.contains(word))) {
        return Err(format!("{} says `{}`", tool.name(), shorten(complaint, 120)));
    }
    if is_json {
        return Ok(vec![(Kind::Json, decode(&said.out).into_owned())]);
    }
    written_text(scratch.path()).map_err(|error| format!("what {} wrote cannot be read: {error}", tool.name()))
}

fn written_text(folder: &Path) -> std::io::Result<Vec<(Kind, String)>> {
    let paths = folder.read_dir()?.map(|entry| entry.map(|entry| entry.path())).collect::<Result<Vec<_>, _>>()?;
    let texts = paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "gcov"));
    texts.map(|path| Ok((Kind::Raw(Raw::GcovText), decode(&fs::read(path)?).into()))).collect()
}
