//! Objects from `-flto`, which are LLVM's bitcode. Their mappings only become sections once they are compiled.

use std::fs::{self, File};
use std::process::Command;

use foldhash::HashMap;
use memchr::memmem;
use object::ReadCache;
use rayon::prelude::*;

use super::inspect::{inspect, label};
use super::program::Program;
use crate::formats::clang::{Collector, Image, for_each_image, name_hash};
use crate::load::discover::Input;
use crate::load::outcome::ReadResult;
use crate::load::raw::tools::{self, Tools};
use crate::model::{Code, SourcePath};

/// Each mapping is a symbol that is named so, followed by the hash of its function's name in hexadecimal.
const MAPPING_SYMBOL: &[u8] = b"__covrec_";

pub fn is_instrumented(bitcode: &[u8]) -> bool {
    memmem::rfind(bitcode, MAPPING_SYMBOL).is_some()
}

/// Compiles the bitcode in `inputs` that has functions which no program has, so that they count at zero.
pub fn compile_unlinked(
    inputs: &[&Input],
    collector: &Collector,
    tools: &Tools,
    outcomes: &mut Vec<ReadResult>,
) -> Vec<Program> {
    if inputs.is_empty() {
        return Vec::new();
    }
    let known = collector.files_by_function_name();
    let compile_all = |input: &&Input| {
        let mut compiled = Vec::new();
        let Ok(file) = File::open(input.file()).map(ReadCache::new) else { return compiled };
        for_each_image(&file, &mut |member, image| match image {
            Image::Bitcode(bitcode) if !is_linked(bitcode, &known) => {
                let programs = compile(bitcode, tools).and_then(|object| {
                    let programs = inspect(input, &object[..], collector).programs;
                    Some(programs).filter(|programs| !programs.is_empty()).ok_or("its mappings cannot be read".into())
                });
                compiled.push((label(input, member), programs));
            }
            _ => {}
        });
        compiled
    };
    let mut programs = Vec::new();
    for (label, compiled) in inputs.par_iter().flat_map_iter(compile_all).collect::<Vec<_>>() {
        match compiled {
            Ok(compiled) => {
                programs.extend(compiled);
                outcomes.push(ReadResult::Note(
                    "llc compiles the LLVM bitcode that no program links, so that it counts".into(),
                ));
            }
            Err(fault) => {
                let message = format!(
                    "this is LLVM bitcode, as from -flto, with code that no program links. That code is not counted, since {fault}; \
                     install the llc of its compiler, name that one's folder with --llvm-path, or compile without -flto"
                );
                outcomes.push(ReadResult::warning(Code::UnreadFormat, &label, message));
            }
        }
    }
    programs
}

/// Whether all its functions are known. Bitcode has the names of its symbols and of its source as plain text.
fn is_linked(bitcode: &[u8], known: &HashMap<u64, Vec<SourcePath>>) -> bool {
    let main = name_hash(b"main");
    memmem::find_iter(bitcode, MAPPING_SYMBOL).all(|at| {
        let rest = &bitcode[at + MAPPING_SYMBOL.len()..];
        // Symbol names have no terminator, so try each length: the next name may start with hexadecimal digits.
        (1..=rest.len().min(16)).rev().any(|digits| {
            let name = str::from_utf8(&rest[..digits]).ok().and_then(|digits| u64::from_str_radix(digits, 16).ok());
            let is_named = |path: &SourcePath| memmem::rfind(bitcode, path.file_name().as_bytes()).is_some();
            name.and_then(|name| known.get(&name)).is_some_and(|files| name != Some(main) || files.iter().any(is_named))
        })
    })
}

/// Compiles bitcode to an object. Uses the newest `llc`, since that also reads older bitcode.
fn compile(bitcode: &[u8], tools: &Tools) -> Result<Vec<u8>, String> {
    let unwritable = |error| format!("the temporary folder cannot be written to ({error})");
    let scratch = tempfile::tempdir().map_err(unwritable)?;
    let file = scratch.path().join("object.bc");
    fs::write(&file, bitcode).map_err(unwritable)?;
    let newest = tools.all("llc").into_iter().max_by_key(|llc| llc.version).ok_or("no llc was found")?;
    Ok(tools::run(Command::new(newest.path).args(["-O0", "-filetype=obj", "-o", "-"]).arg(file))?.out)
}
