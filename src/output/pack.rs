//! Compresses a site's pages and data, and sorts them into chunks for `assets/js/pack.js`.
//!
//! A *unit* is one gzip stream: a line that lists its files with their lengths, and then those files. A large file is
//! a unit by itself, and small pages share one with their neighbours, where they compress five times as well. A *chunk*
//! has the units whose first path hashes to it, and says where to find every other path that does.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use base64::Engine;
use flate2::Compression;
use flate2::write::GzEncoder;
use foldhash::HashMap;
use serde::Serialize;

use super::sink::Output;
use crate::support::error::{Error, Result};
use crate::support::threads::{locked, unlocked};

/// The size of gzip's window. A larger file gains little from being compressed with others.
const LARGE_BYTES: usize = 32 * 1024;
const PAGES_PER_UNIT: usize = 256;
const CHUNK_BYTES: u64 = 192 * 1024;

pub struct Pack {
    /// Past this many bytes, packing stops with this message.
    limit: Option<(u64, String)>,
    neighbours: Mutex<Neighbours>,
    spool: Mutex<Spool>,
    plain: Mutex<Plain>,
}

/// Groups pages in the order that they were announced, so that the output does not depend on thread timing.
#[derive(Default)]
struct Neighbours {
    group_of: HashMap<String, usize>,
    /// For each group, how many pages are yet to come, and the small pages that have arrived.
    groups: Vec<(usize, Vec<SmallPage>)>,
}

/// Its path and its content.
type SmallPage = (String, Vec<u8>);

/// Keeps the units in a temporary file, so that memory use does not grow with the site.
struct Spool {
    file: File,
    bytes: u64,
    units: Vec<Unit>,
}

struct Unit {
    first_path: String,
    hashes: Vec<u32>,
    start: u64,
    length: usize,
}

/// What is not packed, because the loader or other programs need it as it is.
#[derive(Default)]
pub struct Plain {
    pub files: BTreeMap<String, Vec<u8>>,
    pub history: Option<(PathBuf, Vec<u8>)>,
}

#[derive(Default, Serialize)]
pub struct Chunk {
    /// In base64.
    units: Vec<String>,
    /// Maps a path's hash to the chunk and unit of each path with that hash.
    places: BTreeMap<u32, Vec<(usize, usize)>>,
}

/// FNV-1a, chosen because the loader's JavaScript needs only two lines for it.
fn hash(path: &str) -> u32 {
    path.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

fn failed(error: io::Error) -> Error {
    Error::output(format!("cannot pack the site in {}: {error}", std::env::temp_dir().display()))
}

impl Pack {
    pub fn new(limit: Option<(u64, String)>) -> Result<Self> {
        let spool = Mutex::new(Spool { file: tempfile::tempfile().map_err(failed)?, bytes: 0, units: Vec::new() });
        Ok(Self { limit, spool, neighbours: Mutex::default(), plain: Mutex::default() })
    }

    fn add_unit(&self, mut files: Vec<(String, Vec<u8>)>) -> Result<()> {
        files.sort_by(|a, b| a.0.cmp(&b.0));
        let Some((first_path, _)) = files.first() else { return Ok(()) };
        let compress = || {
            let listing: Vec<_> = files.iter().map(|(path, content)| (path, content.len())).collect();
            let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
            writeln!(gzip, "{}", serde_json::to_string(&listing)?)?;
            files.iter().try_for_each(|(_, content)| gzip.write_all(content))?;
            gzip.finish()
        };
        let (packed, mut spool) = (compress().map_err(failed)?, locked(&self.spool));
        spool.file.write_all(&packed).map_err(failed)?;
        let hashes = files.iter().map(|(path, _)| hash(path)).collect();
        let unit = Unit { first_path: first_path.clone(), hashes, start: spool.bytes, length: packed.len() };
        spool.bytes += unit.length as u64;
        spool.units.push(unit);
        match &self.limit {
            Some((limit, message)) if spool.bytes / 3 * 4 > *limit => Err(Error::output(message)),
            _ => Ok(()),
        }
    }

    /// Hands each chunk to `take`, in order.
    pub fn finish(self, mut take: impl FnMut(Chunk) -> Result<()>) -> Result<Plain> {
        let Spool { mut file, bytes, mut units } = unlocked(self.spool);
        units.sort_by(|a, b| a.first_path.cmp(&b.first_path));
        let mut chunks: Vec<(Chunk, Vec<&Unit>)> = (0..=bytes / CHUNK_BYTES).map(|_| Default::default()).collect();
        let count = chunks.len();
        for unit in &units {
            let own = hash(&unit.first_path) as usize % count;
            let place = (own, chunks[own].1.len());
            chunks[own].1.push(unit);
            unit.hashes
                .iter()
                .for_each(|&hash| chunks[hash as usize % count].0.places.entry(hash).or_default().push(place));
        }
        for (mut chunk, units) in chunks {
            for unit in units {
                let mut packed = vec![0; unit.length];
                file.seek(SeekFrom::Start(unit.start)).and_then(|_| file.read_exact(&mut packed)).map_err(failed)?;
                chunk.units.push(base64::prelude::BASE64_STANDARD.encode(packed));
            }
            take(chunk)?;
        }
        Ok(unlocked(self.plain))
    }
}

impl Output for Pack {
    fn announce(&self, paths: &mut dyn Iterator<Item = &str>) -> Result<()> {
        let Neighbours { group_of, groups } = &mut *locked(&self.neighbours);
        for (at, path) in paths.enumerate() {
            groups.extend(at.is_multiple_of(PAGES_PER_UNIT).then(Default::default));
            let last = groups.len() - 1;
            groups[last].0 += 1;
            group_of.insert(path.into(), last);
        }
        Ok(())
    }

    fn write(&self, path: &str, content: Vec<u8>) -> Result<()> {
        if !path.ends_with(".html") {
            locked(&self.plain).files.insert(path.into(), content);
            return Ok(());
        }
        let (mut alone, mut together) = (vec![(path.to_owned(), content)], Vec::new());
        let mut neighbours = locked(&self.neighbours);
        if let Some(group) = neighbours.group_of.remove(path) {
            let (awaited, pages) = &mut neighbours.groups[group];
            pages.extend(alone.pop_if(|(_, content)| content.len() < LARGE_BYTES));
            *awaited -= 1;
            if *awaited == 0 {
                together = std::mem::take(pages);
            }
        }
        drop(neighbours);
        self.add_unit(alone).and_then(|()| self.add_unit(together))
    }

    fn write_data(&self, path: &str, json: &[u8]) -> Result<()> {
        self.add_unit(vec![(path.into(), json.into())])
    }

    fn publish_history(&self, original: &Path, content: Vec<u8>) -> Result<()> {
        locked(&self.plain).history = Some((original.into(), content));
        Ok(())
    }
}
