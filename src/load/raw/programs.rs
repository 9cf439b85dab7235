//! The programs, libraries and objects that clang instrumented. They are only read, never started.

use std::fs::File;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use object::{Object, ObjectKind, ObjectSection, ReadCache, ReadRef};

use super::mappings::{self, Definition};
use super::tools::version_in;
use crate::formats::llvm::{ConstantSide, name_hash};
use crate::load::discover::Input;
use crate::load::outcome::Outcome;
use crate::model::{Code, Point};
use crate::support::parallel;
use crate::support::sort::TinySort;
use crate::support::text::decode;

/// Each by its name in ELF and Mach-O, and the start of its name in COFF.
const MAPPING: [&str; 2] = ["__llvm_covmap", ".lcovmap"];
const FUNCTION_MAPPINGS: [&str; 2] = ["__llvm_covfun", ".lcovfun"];
const PROFILE_RECORDS: [&str; 2] = ["__llvm_prf_data", ".lprfd"];
const NAMES: [&str; 2] = ["__llvm_prf_names", ".lprfn"];

pub struct Program {
    pub input: Input,
    /// A record for each function, which starts with the hashes of its name and its shape. A raw profile repeats them.
    pub records: Vec<u8>,
    pub build_id: Vec<u8>,
    pub clang_version: Option<u32>,
    pub constant_sides: Vec<ConstantSide>,
    /// One for each name.
    pub definitions: Vec<Definition>,
    /// Those that another program has with other code, as a macro or a flag can make them.
    pub variants: Vec<Definition>,
    is_linked: bool,
    /// A hash for each source file that was compiled into it.
    units: Vec<u64>,
}

impl Program {
    /// Those that can be read. They are large and seldom needed, so they are not kept.
    pub fn function_names(&self) -> Vec<String> {
        let Ok(bytes) = File::open(self.input.file()).map(ReadCache::new) else { return Vec::new() };
        let Ok(file) = object::File::parse(&bytes) else { return Vec::new() };
        sections(&file, NAMES).filter_map(|section| section.data().ok()).flat_map(mappings::names).collect()
    }
}

#[derive(Default)]
pub struct Programs {
    pub linked: Vec<Program>,
    /// Objects with code that is in no program. No test can run them, and they must not vanish for that.
    pub unlinked: Vec<Program>,
}

impl Programs {
    pub fn inspect(mut inputs: Vec<Input>, outcomes: &mut Vec<Outcome>) -> Self {
        inputs.tiny_sort_by(|a, b| a.path.cmp(&b.path));
        inputs.dedup_by(|a, b| a.path == b.path);
        let inspected = parallel::map(&inputs, inspect);
        let mut all = Vec::new();
        for (input, program) in inputs.iter().zip(inspected) {
            let is_named = input.folder.is_none();
            match program {
                Ok(Some(program)) => all.push(program),
                Ok(None) if is_named => outcomes.push(Outcome::error(
                    Code::Unreadable,
                    &input.label,
                    "this has no coverage mapping; compile it with clang -fprofile-instr-generate -fcoverage-mapping",
                )),
                Err(fault) if is_named => outcomes.push(Outcome::error(Code::Unreadable, &input.label, fault)),
                Err(_) if mentions_mapping(input) => outcomes.push(Outcome::error(
                    Code::Unreadable,
                    &input.label,
                    "this instrumented program is damaged or cut short, and is not counted; link it again",
                )),
                _ => {}
            }
        }
        find_variants(&mut all);
        let (linked, mut unlinked): (Vec<_>, Vec<_>) = all.into_iter().partition(|program| program.is_linked);
        let in_programs: HashSet<u64> = linked.iter().flat_map(|program| &program.units).copied().collect();
        // A linker keeps one mapping of each name, even of static functions in two files of one name.
        let variant = |definition: &Definition| (definition.name, definition.text);
        let kept: HashSet<_> = linked.iter().flat_map(|program| &program.variants).map(variant).collect();
        unlinked.retain(|object| {
            object.units.iter().any(|unit| !in_programs.contains(unit))
                || object.variants.iter().any(|definition| !kept.contains(&variant(definition)))
        });
        Self { linked, unlinked }
    }

    pub fn is_empty(&self) -> bool {
        self.linked.is_empty() && self.unlinked.is_empty()
    }
}

/// What variants have in common. Most programs have a `main` of their own, so that one must also start at one place.
pub fn kin_of(definition: &Definition) -> (u64, Option<Point>) {
    static MAIN: LazyLock<u64> = LazyLock::new(|| name_hash("main"));
    (definition.name, (definition.name == *MAIN).then_some(definition.start))
}

fn find_variants(programs: &mut [Program]) {
    fn code(program: &Program) -> impl Iterator<Item = &Definition> {
        program.definitions.iter().filter(|definition| !definition.is_placeholder)
    }
    let mut texts = HashMap::default();
    let differs =
        |definition: &&Definition| *texts.entry(kin_of(definition)).or_insert(definition.text) != definition.text;
    let varied: HashSet<_> = programs.iter().flat_map(code).filter(differs).map(kin_of).collect();
    for program in programs {
        program.variants = code(program).filter(|definition| varied.contains(&kin_of(definition))).copied().collect();
    }
}

fn sections<'b, 'f, R: ReadRef<'b>>(
    file: &'f object::File<'b, R>,
    names: [&'static str; 2],
) -> impl Iterator<Item = object::Section<'b, 'f, R>> {
    file.sections()
        .filter(move |section| section.name().is_ok_and(|name| names.iter().any(|start| name.starts_with(start))))
}

fn inspect(input: &Input) -> Result<Option<Program>, String> {
    parse(input, &ReadCache::new(File::open(input.file()).map_err(|error| error.to_string())?))
}

pub fn parse<'b>(input: &Input, bytes: impl ReadRef<'b>) -> Result<Option<Program>, String> {
    let damaged = |error: object::Error| format!("this is no program, or it is damaged ({error}); link it again");
    let file = object::File::parse(bytes).map_err(damaged)?;
    let sections = |names| sections(&file, names);
    let first = |names| sections(names).next().map_or(Ok(&[][..]), |section| section.data()).map_err(damaged);
    let is_linked = file.kind() != ObjectKind::Relocatable;
    // Separate debug information has the sections of its program, but nothing in the loaded ones.
    let is_debug_copy = sections(PROFILE_RECORDS).next().is_some_and(|section| section.file_range().is_none());
    if sections(MAPPING).next().is_none() || is_debug_copy {
        return Ok(None);
    }
    let comment = file.section_by_name(".comment").and_then(|section| section.data().ok()).map(decode);
    // An object has a section for each function.
    let of_functions = sections(FUNCTION_MAPPINGS).filter_map(|section| section.data().ok());
    let (definitions, constant_sides): (Vec<_>, Vec<_>) = of_functions.flat_map(mappings::functions).unzip();
    let mut definitions: Vec<Definition> = definitions.into_iter().flatten().collect();
    definitions.tiny_sort_by_key(|definition| (definition.name, definition.is_placeholder));
    definitions.dedup_by_key(|definition| definition.name);
    Ok(Some(Program {
        constant_sides: constant_sides.concat(),
        definitions,
        variants: Vec::new(),
        input: input.clone(),
        records: if is_linked { first(PROFILE_RECORDS)?.into() } else { Vec::new() },
        build_id: file.build_id().ok().flatten().unwrap_or_default().into(),
        clang_version: comment.and_then(|text| Some(version_in(text.split_once("clang version")?.1)?.0)),
        is_linked,
        units: mappings::units(first(FUNCTION_MAPPINGS)?),
    }))
}

/// A cut program has lost its table of sections, but still has the names that the profiling code uses.
fn mentions_mapping(input: &Input) -> bool {
    super::objects::contents(input).is_ok_and(|bytes| memchr::memmem::find(&bytes, b"LLVM_PROFILE_FILE").is_some())
}
