//! Gathers the mappings of a build's files, from many threads, and keeps one copy of each.

use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::bytes::{Cursor, PackedText};
use super::names::{self, name_hash};
use super::sections::{Correlation, Sections};
use super::{Catalog, Fault, FileId, FunctionId, ProfileKey};
use crate::model::SourcePath;
use crate::support::threads::{locked, unlocked};

/// The stored mapping versions that can be read. LLVM 13 to 17 write 5, and later versions 6, which adds MC/DC.
const VERSIONS: std::ops::RangeInclusive<u32> = 5..=6;
const FILE_LIST_HEADER_BYTES: usize = 16;
const FUNCTION_HEADER_BYTES: usize = 28;

/// A program, a library or an object.
pub struct Binary {
    /// False for an object, which cannot run.
    pub is_linked: bool,
    pub is_for_gpu: bool,
    /// Empty if it has none.
    pub build_id: Vec<u8>,
    /// The hash of its function names, which its raw profiles repeat.
    pub names_hash: u64,
    /// The total size of the function records in its raw profiles, if it is known.
    pub record_bytes: Option<u64>,
    pub correlation: Option<Correlation>,
    /// In the order in which they were linked.
    pub units: Vec<Unit>,
    /// The size of its mappings.
    pub mapping_bytes: usize,
}

/// What was compiled from one source file.
pub struct Unit {
    /// The hash of its list of files, which an object and the programs that link it agree on.
    pub hash: u64,
    /// The files that it has code or macros from.
    pub files: Arc<[FileId]>,
    /// A linker keeps one mapping for each name, so in a program a unit lacks those that an earlier unit has.
    pub functions: Vec<FunctionId>,
}

/// A function whose regions are not decoded yet.
pub(super) struct Encoded {
    pub identity: ProfileKey,
    pub files: Box<[FileId]>,
    pub bytes: Box<[u8]>,
}

#[derive(Default)]
pub struct Collector {
    files: Mutex<Files>,
    functions: Mutex<Functions>,
    name_blocks: Mutex<(HashSet<u64>, Vec<PackedText<'static>>)>,
}

#[derive(Default)]
struct Files {
    paths: Vec<SourcePath>,
    ids: HashMap<SourcePath, FileId>,
    /// Each decoded file list with LLVM's hash of it, keyed by a faster hash of the encoded bytes.
    lists: HashMap<u64, (u64, Arc<[FileId]>)>,
}

#[derive(Default)]
struct Functions {
    encoded: Vec<Encoded>,
    /// By identity, and by a hash of the files and the regions.
    ids: HashMap<(ProfileKey, u64), FunctionId>,
}

/// One binary's record of a function.
struct FunctionRecord<'b> {
    identity: ProfileKey,
    unit: usize,
    /// The range of its files in the list that all records of one binary share.
    files: std::ops::Range<usize>,
    regions: &'b [u8],
    content_hash: u64,
}

impl Collector {
    pub fn add(&self, sections: Sections<'_>) -> Result<Binary, Fault> {
        let mut units = Vec::new();
        for section in &sections.file_lists {
            self.add_units(Cursor::new(section, sections.endian), &mut units)?;
        }
        self.add_functions(&sections, &mut units).ok_or(Fault::Damaged)?;
        for section in &sections.names {
            for block in names::blocks(section).ok_or(Fault::Damaged)? {
                let hash = xxh3_64(&block.bytes);
                let (known, blocks) = &mut *locked(&self.name_blocks);
                blocks.extend(known.insert(hash).then(|| block.into_owned()));
            }
        }
        Ok(Binary {
            is_linked: sections.is_linked,
            is_for_gpu: sections.is_for_gpu,
            build_id: sections.build_id,
            names_hash: names::section_hash(sections.names.first().copied().unwrap_or_default()),
            record_bytes: sections.record_bytes,
            correlation: sections.correlation,
            units,
            mapping_bytes: sections.functions.iter().map(|section| section.len()).sum(),
        })
    }

    /// Maps each function name's hash to the files that define it, in the binaries added so far.
    pub fn files_by_function_name(&self) -> HashMap<u64, Vec<SourcePath>> {
        let (files, mut by_name) = (locked(&self.files), HashMap::<_, Vec<_>>::default());
        for function in &locked(&self.functions).encoded {
            let own_file = function.files.first().map(|file| files.paths[file.0 as usize].clone());
            by_name.entry(function.identity.name).or_default().extend(own_file);
        }
        by_name
    }

    pub fn finish(self) -> Catalog {
        Catalog::new(unlocked(self.files).paths, unlocked(self.functions).encoded, &unlocked(self.name_blocks).1)
    }

    fn add_units(&self, mut cursor: Cursor<'_>, units: &mut Vec<Unit>) -> Result<(), Fault> {
        // Only padding can be all zeros.
        while cursor.rest.iter().any(|&byte| byte != 0) {
            let [_, Some(length), _, Some(version)] = [(); 4].map(|()| cursor.u32()) else {
                return Err(Fault::Damaged);
            };
            if !VERSIONS.contains(&version) {
                return Err(if length == 0 { Fault::Damaged } else { Fault::UnknownVersion });
            }
            let list = cursor.take(length.into()).ok_or(Fault::Damaged)?;
            cursor.skip_padding(FILE_LIST_HEADER_BYTES + list.len());
            let (hash, files) = self.file_list(list).ok_or(Fault::Damaged)?;
            units.push(Unit { hash, files, functions: Vec::new() });
        }
        Ok(())
    }

    fn file_list(&self, encoded: &[u8]) -> Option<(u64, Arc<[FileId]>)> {
        let key = xxh3_64(encoded);
        if let Some(known) = locked(&self.files).lists.get(&key) {
            return Some(known.clone());
        }
        let (hash, listed) = (name_hash(encoded), names::source_files(encoded)?);
        let Files { paths, ids, lists } = &mut *locked(&self.files);
        let id = |path: SourcePath| {
            *ids.entry(path).or_insert_with_key(|path| {
                paths.push(path.clone());
                FileId(paths.len() as u32 - 1)
            })
        };
        Some(lists.entry(key).or_insert((hash, listed.into_iter().map(id).collect())).clone())
    }

    fn add_functions(&self, sections: &Sections<'_>, units: &mut [Unit]) -> Option<()> {
        let by_hash: HashMap<u64, usize> = units.iter().enumerate().rev().map(|(at, unit)| (unit.hash, at)).collect();
        let (mut records, mut all_files) = (Vec::new(), Vec::new());
        for section in &sections.functions {
            let mut cursor = Cursor::new(section, sections.endian);
            while let Some(padding) = cursor.rest.chunks(8).position(|word| word.iter().any(|&byte| byte != 0)) {
                cursor.take(8 * padding as u64)?;
                let (name, length, structure, unit) = (cursor.u64()?, cursor.u32()?, cursor.u64()?, cursor.u64()?);
                let mut mapping = Cursor::little_endian(cursor.take(length.into())?);
                cursor.skip_padding(FUNCTION_HEADER_BYTES + mapping.rest.len());
                let (unit, first_file, mut files_hash) = (*by_hash.get(&unit)?, all_files.len(), 0);
                // Units number their files differently, so hash the build-wide ids: equal code then has an equal hash.
                for _ in 0..mapping.length()? {
                    let file = *units[unit].files.get((mapping.number()? as usize).checked_sub(1)?)?;
                    files_hash = xxh3_64_with_seed(&file.0.to_le_bytes(), files_hash);
                    all_files.push(file);
                }
                records.push(FunctionRecord {
                    identity: ProfileKey { name, structure },
                    unit,
                    files: first_file..all_files.len(),
                    regions: mapping.rest,
                    content_hash: xxh3_64_with_seed(mapping.rest, files_hash),
                });
            }
        }
        let Functions { encoded, ids } = &mut *locked(&self.functions);
        for FunctionRecord { identity, unit, files, regions, content_hash } in records {
            units[unit].functions.push(*ids.entry((identity, content_hash)).or_insert_with(|| {
                encoded.push(Encoded { identity, files: all_files[files].into(), bytes: regions.into() });
                FunctionId(encoded.len() as u32 - 1)
            }));
        }
        Some(())
    }
}
