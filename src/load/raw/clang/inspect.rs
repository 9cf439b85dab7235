//! Opens the files that may be instrumented, and says which of them are damaged.

use std::fs::File;

use memchr::memmem;
use object::{ReadCache, ReadRef};
use rayon::prelude::*;

use super::bitcode;
use super::program::Program;
use crate::formats::Raw;
use crate::formats::clang::{Catalog, Collector, Fault, Image, for_each_image};
use crate::load::discover::Input;
use crate::load::outcome::ReadResult;
use crate::load::raw::objects::contents;
use crate::load::raw::tools::Tools;
use crate::model::Code;
use crate::support::limits;
use crate::support::text::Grouped;

const NO_MAPPING: &str =
    "this has no coverage mapping; compile it with clang -fprofile-instr-generate -fcoverage-mapping";
const PACKED_GPU_CODE: &str =
    "its code for GPUs is compressed, and is not measured; compile it without --offload-compress";
/// Bounds the lines that a program's mappings may span. A real mapping takes dozens of bytes, and more if it is long.
const LINES_PER_MAPPING_BYTE: usize = 8;

pub struct Inspected {
    pub catalog: Catalog,
    pub programs: Vec<Program>,
    pub of_unknown_version: Vec<Input>,
}

/// What one file holds. The lists of names are of the file itself, or of its members.
#[derive(Default)]
pub struct Found {
    pub programs: Vec<Program>,
    /// The names with damaged mappings, and those too damaged to tell whether they had mappings.
    with_damaged_mappings: Vec<String>,
    damaged: Vec<String>,
    has_unknown_version: bool,
    has_bitcode: bool,
    has_packed_gpu_code: bool,
}

pub fn inspect_all(
    mut inputs: Vec<Input>,
    has_profiles: bool,
    tools: &Tools,
    outcomes: &mut Vec<ReadResult>,
) -> Inspected {
    inputs.sort_by(|a, b| a.path.cmp(&b.path));
    inputs.dedup_by(|a, b| a.path == b.path);
    let collector = Collector::default();
    let open = |input: &Input| File::open(input.file()).map(|file| inspect(input, &ReadCache::new(file), &collector));
    let all: Vec<std::io::Result<Found>> = inputs.par_iter().with_max_len(1).map(open).collect();
    let is_of_clang = has_profiles || all.iter().flatten().any(|found| !found.programs.is_empty());

    let (mut programs, mut of_unknown_version, mut with_bitcode) = (Vec::new(), Vec::new(), Vec::new());
    for (input, found) in inputs.iter().zip(all) {
        match found {
            Ok(found) => {
                outcomes.extend(found.faults(input, is_of_clang));
                programs.extend(found.programs);
                of_unknown_version.extend(found.has_unknown_version.then(|| input.clone()));
                with_bitcode.extend(found.has_bitcode.then_some(input));
            }
            Err(error) => outcomes.push(ReadResult::error(Code::Unreadable, &input.label, error.to_string())),
        }
    }
    programs.extend(bitcode::compile_unlinked(&with_bitcode, &collector, tools, outcomes));
    let catalog = collector.finish();
    Inspected { programs: keep_readable(programs, &catalog, outcomes), catalog, of_unknown_version }
}

pub fn inspect<'b>(input: &Input, file: impl ReadRef<'b>, collector: &Collector) -> Found {
    let mut found = Found::default();
    for_each_image(file, &mut |member, image| match image {
        Image::Instrumented(sections) => match collector.add(sections) {
            Ok(binary) => found.programs.push(Program::new(input, label(input, member), binary)),
            Err(Fault::Damaged) => found.with_damaged_mappings.push(label(input, member)),
            Err(Fault::UnknownVersion) => found.has_unknown_version = true,
        },
        Image::Bitcode(bytes) => found.has_bitcode |= bitcode::is_instrumented(bytes),
        Image::PackedDeviceCode => found.has_packed_gpu_code = true,
        Image::Damaged => found.damaged.push(label(input, member)),
    });
    found
}

/// A member of an archive is named as linkers name it.
pub fn label(input: &Input, member: Option<&str>) -> String {
    member.map_or_else(|| input.label.clone(), |member| format!("{}({member})", input.label))
}

impl Found {
    /// Reports damage, since the file's code may now count nowhere. A gcc build needs no warning, as its notes have it.
    fn faults(&self, input: &Input, is_of_clang: bool) -> Vec<ReadResult> {
        let mut faults: Vec<ReadResult> =
            self.with_damaged_mappings.iter().map(|label| damaged_mappings(label)).collect();
        if let Some(label) = self.damaged.first() {
            let message =
                "this is empty, cut short or damaged, so its code may be missing; build it again, or delete it";
            if input.is_named() || mentions_coverage(input) {
                faults.push(ReadResult::error(Code::Unreadable, label, message));
            } else if is_of_clang {
                faults.push(ReadResult::warning(Code::DamagedReport, label, message));
            }
        }
        let has_any = !self.programs.is_empty() || self.has_unknown_version || self.has_bitcode;
        if input.is_named() && !has_any && faults.is_empty() {
            faults.push(ReadResult::error(Code::Unreadable, &input.label, NO_MAPPING));
        }
        faults.extend(self.has_packed_gpu_code.then(|| ReadResult::Skipped(PACKED_GPU_CODE, input.label.clone())));
        faults
    }
}

fn damaged_mappings(label: &str) -> ReadResult {
    let message = "its coverage mappings are damaged or lack their names, so some of its code is not counted; \
                   build it again, without -profile-correlate=debug-info";
    ReadResult::error(Code::Unreadable, label, message)
}

/// Whether the file has the names that profiling code uses. A truncated file may keep them without its section table.
fn mentions_coverage(input: &Input) -> bool {
    let mentions = |bytes: Vec<u8>| {
        ["LLVM_PROFILE_FILE", "__covrec_"].iter().any(|name| memmem::find(&bytes, name.as_bytes()).is_some())
    };
    contents(input).is_ok_and(mentions)
}

/// Reports programs with functions that cannot be decoded, and drops those whose mappings span implausibly many lines.
pub fn keep_readable(programs: Vec<Program>, catalog: &Catalog, outcomes: &mut Vec<ReadResult>) -> Vec<Program> {
    let is_readable = |program: &Program| {
        let functions = program.functions.iter().map(|&id| catalog.function(id));
        let lines: usize = functions.clone().flatten().map(|function| function.lines_spanned).sum();
        if lines > limits::IMPLIED_RECORDS + LINES_PER_MAPPING_BYTE * program.binary.mapping_bytes {
            let limit = Grouped(limits::IMPLIED_RECORDS as u64);
            let message = format!("its ranges pass the limit of {limit} implied records; build it again");
            outcomes.push(ReadResult::error(Code::Unreadable, &program.label, message));
            return false;
        }
        outcomes.extend(functions.clone().any(|function| function.is_none()).then(|| damaged_mappings(&program.label)));
        true
    };
    programs.into_iter().filter(is_readable).collect()
}

/// `Some` for a program of which a failed link left nothing, or only zeros. `head` is the start of the file.
pub fn emptied_program(input: &Input, head: &[u8]) -> Option<Raw> {
    #[cfg(unix)]
    let may_run = |file: std::fs::Metadata| std::os::unix::fs::MetadataExt::mode(&file) & 0o100 != 0;
    #[cfg(not(unix))]
    let may_run = |_| false;
    // Some file systems mark every file as one that may run, so a report must not pass for a program.
    let is_emptied = head.iter().all(|&byte| byte == 0) && input.file().extension().is_none() && !input.is_named();
    (is_emptied && input.file().metadata().is_ok_and(may_run)).then_some(Raw::Program)
}
