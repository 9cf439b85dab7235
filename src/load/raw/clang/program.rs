//! A build's programs, and which of the build's functions each of them holds.

use std::path::Path;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use crate::formats::clang::{Binary, Catalog, FileId, FunctionId, ProfileKey};
use crate::load::discover::Input;

/// A program, a library or an object. An archive has one for each member, and a universal file for each processor.
pub struct Program {
    /// Its place in [`Programs::all`].
    pub index: usize,
    pub input: Input,
    /// Its name in messages.
    pub label: String,
    pub binary: Binary,
    /// The functions of all its translation units, sorted.
    pub functions: Vec<FunctionId>,
    /// See [`Programs::dropped_by_linker`].
    dropped: OnceLock<HashMap<ProfileKey, Vec<FunctionId>>>,
}

impl Program {
    pub fn new(input: &Input, label: String, binary: Binary) -> Self {
        let mut functions: Vec<FunctionId> = binary.units.iter().flat_map(|unit| &unit.functions).copied().collect();
        functions.sort_unstable();
        functions.dedup();
        Self { index: 0, input: input.clone(), label, binary, functions, dropped: OnceLock::new() }
    }

    /// Its own function with this identity.
    pub fn function(&self, catalog: &Catalog, identity: ProfileKey) -> Option<FunctionId> {
        catalog.with_identity(identity).iter().copied().find(|id| self.functions.binary_search(id).is_ok())
    }

    /// How many of its units have code from each file.
    pub fn units_by_file(&self) -> HashMap<FileId, usize> {
        let mut units = HashMap::default();
        self.binary.units.iter().flat_map(|unit| &*unit.files).for_each(|file| *units.entry(*file).or_default() += 1);
        units
    }

    /// Whether one of its sources was edited after the profile was written, and it was then built again.
    ///
    /// The program's own date proves nothing: a copy or a download dates files in any order.
    pub fn was_rebuilt_after(&self, profile: &Input, catalog: &Catalog) -> bool {
        let (Some(written), Some(built)) = (profile.modified(), self.input.modified()) else { return false };
        let was_edited = |file: FileId| {
            let path = Some(Path::new(catalog.path(file).as_str())).filter(|path| path.is_absolute());
            let edited = path.and_then(|path| path.metadata().ok()?.modified().ok());
            edited.is_some_and(|edited| written < edited && edited <= built)
        };
        written < built && self.units_by_file().into_keys().any(was_edited)
    }
}

pub struct Programs {
    pub all: Vec<Program>,
    /// The indexes of the linked ones, by their build IDs and by the hashes of their function names.
    by_build_id: HashMap<Vec<u8>, Vec<usize>>,
    by_names: HashMap<u64, Vec<usize>>,
    /// The indexes of the objects and of their units, by the hashes of those units.
    object_units: HashMap<u64, Vec<(usize, usize)>>,
}

impl Programs {
    pub fn new(mut all: Vec<Program>) -> Self {
        all.iter_mut().enumerate().for_each(|(at, program)| program.index = at);
        let (by_build_id, by_names, object_units) = Default::default();
        let mut programs = Self { all, by_build_id, by_names, object_units };
        for (at, Program { binary, .. }) in programs.all.iter().enumerate() {
            if binary.is_linked {
                programs.by_build_id.entry(binary.build_id.clone()).or_default().push(at);
                programs.by_names.entry(binary.names_hash).or_default().push(at);
            } else {
                for (index, unit) in binary.units.iter().enumerate() {
                    programs.object_units.entry(unit.hash).or_default().push((at, index));
                }
            }
        }
        programs
    }

    pub fn linked(&self) -> impl Iterator<Item = &Program> {
        self.all.iter().filter(|program| program.binary.is_linked)
    }

    pub fn with_build_id(&self, id: &[u8]) -> impl Iterator<Item = &Program> {
        self.by_build_id.get(id).filter(|_| !id.is_empty()).into_iter().flatten().map(|&at| &self.all[at])
    }

    pub fn with_names(&self, hash: u64) -> impl Iterator<Item = &Program> {
        self.by_names.get(&hash).into_iter().flatten().map(|&at| &self.all[at])
    }

    /// By identity, the functions that the program's objects have and the program lacks, in link order.
    ///
    /// A linker keeps one mapping of each name, even of static functions in two files that are both called `util.c`.
    /// It keeps the counters of both.
    pub fn dropped_by_linker<'p>(
        &self,
        program: &'p Program,
        catalog: &Catalog,
    ) -> &'p HashMap<ProfileKey, Vec<FunctionId>> {
        let find = || {
            let (mut dropped, mut seen) = (HashMap::<_, Vec<_>>::default(), HashSet::default());
            let objects = program.binary.units.iter().filter_map(|unit| self.object_units.get(&unit.hash)).flatten();
            for &id in objects.flat_map(|&(at, index)| &self.all[at].binary.units[index].functions) {
                let function = catalog.function(id).filter(|function| !function.is_placeholder());
                if let Some(function) =
                    function.filter(|_| program.functions.binary_search(&id).is_err() && seen.insert(id))
                {
                    dropped.entry(function.identity).or_default().push(id);
                }
            }
            dropped
        };
        program.dropped.get_or_init(find)
    }
}
