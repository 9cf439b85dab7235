//! All functions of a build. Each is decoded once, however many programs and objects hold it.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::bytes::PackedText;
use super::collector::Encoded;
use super::counts::Counters;
use super::mapping::Mapping;
use super::names::{self, name_hash};
use crate::formats::regions::OWN_FILE;
use crate::model::SourcePath;

/// An index into the [`Catalog`]. Function and file ids depend on thread timing, so they must not affect the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub(super) u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(super) u32);

/// The key of a function's counters in a profile. Different functions can share one, such as two programs' `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProfileKey {
    /// The hash of the function's name, and LLVM's structural hash of its body.
    pub name: u64,
    pub structure: u64,
}

/// One form of a function. A macro or a flag can give a function several, and each of them counts.
pub struct Function {
    pub identity: ProfileKey,
    /// Its own file, and then the file that defines each macro that it uses.
    pub(super) files: Box<[FileId]>,
    pub(super) mapping: Mapping,
    /// How many lines its regions reach over, in all its files.
    pub lines_spanned: usize,
}

impl Function {
    pub fn own_file(&self) -> FileId {
        self.files[OWN_FILE as usize]
    }

    /// The files that it has regions in, each once.
    pub fn distinct_files(&self) -> Vec<FileId> {
        let mut files = self.files.to_vec();
        files.sort_unstable();
        files.dedup();
        files
    }

    /// Whether the compiler saw the function but made no code for it, as for an inline function that nothing calls.
    pub fn is_placeholder(&self) -> bool {
        self.identity.structure == 0 && self.mapping.formulas.counters == 0
    }

    /// Whether there are as many `counters` as its regions need.
    pub fn accepts(&self, counters: &Counters) -> bool {
        counters.values.len() >= self.mapping.formulas.counters as usize
    }
}

fn lines_spanned(mapping: &Mapping) -> usize {
    let in_one_file = mapping.regions.chunk_by(|a, b| a.file == b.file);
    let lines = in_one_file.filter_map(|regions| {
        Some(regions.iter().map(|region| region.span.end.line).max()? - regions.first()?.span.start.line)
    });
    lines.map(|lines| lines as usize).sum()
}

pub struct Catalog {
    paths: Vec<SourcePath>,
    /// `None` for a function whose mapping is damaged, or whose name is missing.
    functions: Vec<Option<Function>>,
    by_identity: HashMap<ProfileKey, Vec<FunctionId>>,
    /// Function names by hash. The name is empty for a function with counters but no mapping, as in a system header.
    names: HashMap<u64, Box<str>>,
}

impl Catalog {
    pub(super) fn new(paths: Vec<SourcePath>, encoded: Vec<Encoded>, name_blocks: &[PackedText<'_>]) -> Self {
        let mapped: HashSet<u64> = encoded.iter().map(|function| function.identity.name).collect();
        let names_in = |block: &PackedText<'_>| {
            let text = block.unpack().unwrap_or_default();
            let entry = |name: &[u8]| match name_hash(name) {
                hash if mapped.contains(&hash) => (hash, String::from_utf8_lossy(name).into()),
                hash => (hash, Box::default()),
            };
            text.split(|&byte| byte == names::SEPARATOR).map(entry).collect::<Vec<_>>()
        };
        let names: HashMap<u64, Box<str>> = name_blocks.par_iter().flat_map_iter(names_in).collect();
        let decode = |Encoded { identity, files, bytes }| {
            let mapping = Mapping::decode(&bytes, files.len() as u32)?;
            let is_whole = !files.is_empty() && names.contains_key(&identity.name);
            is_whole.then(|| Function { identity, files, lines_spanned: lines_spanned(&mapping), mapping })
        };
        let functions: Vec<Option<Function>> = encoded.into_par_iter().map(decode).collect();
        let mut by_identity: HashMap<ProfileKey, Vec<FunctionId>> = HashMap::default();
        for (function, id) in functions.iter().zip((0..).map(FunctionId)) {
            if let Some(function) = function.as_ref().filter(|function| !function.is_placeholder()) {
                by_identity.entry(function.identity).or_default().push(id);
            }
        }
        Self { paths, functions, by_identity, names }
    }

    pub fn path(&self, file: FileId) -> &SourcePath {
        &self.paths[file.0 as usize]
    }

    /// `None` if it is damaged.
    pub fn function(&self, id: FunctionId) -> Option<&Function> {
        self.functions[id.0 as usize].as_ref()
    }

    /// The functions that a profile's record with this identity may be about.
    pub fn with_identity(&self, identity: ProfileKey) -> &[FunctionId] {
        self.by_identity.get(&identity).map_or(&[], Vec::as_slice)
    }

    /// Whether some program or object has a function with this hash of its name.
    pub fn has_name(&self, hash: u64) -> bool {
        self.names.contains_key(&hash)
    }

    /// Whether a function with this name hash has a coverage mapping, and not only counters.
    pub fn has_mapping_for(&self, hash: u64) -> bool {
        self.names.get(&hash).is_some_and(|name| !name.is_empty())
    }

    /// A static function's name starts with that of its translation unit.
    pub fn is_static(&self, id: FunctionId) -> bool {
        let name = self.function(id).and_then(|function| self.names.get(&function.identity.name));
        name.is_some_and(|name| name.contains([':', ';']))
    }

    /// The name as llvm-cov gives it: without a static function's file prefix, if that is the whole path of its file.
    pub(super) fn name(&self, function: &Function) -> &str {
        let name = self.names.get(&function.identity.name).map_or("", |name| name);
        let without_path = name.strip_prefix(self.path(function.own_file()).as_str());
        without_path.and_then(|rest| rest.strip_prefix([':', ';'])).unwrap_or(name)
    }
}
