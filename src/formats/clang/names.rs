//! The names of functions and of source files. Mappings refer to both by a hash.

use xxhash_rust::xxh3::xxh3_64;

use super::bytes::{Cursor, PackedText};
use crate::model::SourcePath;
use crate::support::limits;

/// The byte between two function names.
pub const SEPARATOR: u8 = 1;

/// LLVM's hash of a function name or a file list: the first half of its MD5.
pub fn name_hash(name: &[u8]) -> u64 {
    u64::from_le_bytes(md5::compute(name).first_chunk().copied().unwrap_or_default())
}

/// A section of function names has a block for each translation unit. Zeros may pad the blocks.
pub fn blocks(section: &[u8]) -> Option<Vec<PackedText<'_>>> {
    let (mut cursor, mut blocks) = (Cursor::little_endian(section), Vec::new());
    while let Some(padding) = cursor.rest.iter().position(|&byte| byte != 0) {
        cursor.take(padding as u64)?;
        blocks.push(cursor.packed_text()?);
    }
    Some(blocks)
}

/// A hash that matches a raw profile to its program, whose names section it copies. The zeros that mark the section's
/// ends on Windows are left out, since the copy lacks them.
pub fn section_hash(section: &[u8]) -> u64 {
    let start = section.iter().position(|&byte| byte != 0).unwrap_or(0);
    let end = section.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    xxh3_64(&section[start..end])
}

/// A translation unit's list of files. The first entry is the folder that it was compiled in, which is no source.
pub fn source_files(encoded: &[u8]) -> Option<Vec<SourcePath>> {
    let mut cursor = Cursor::little_endian(encoded);
    let (count, packed) = (cursor.number()?, cursor.packed_text()?);
    let text = packed.unpack()?;
    let mut cursor = Cursor::little_endian(&text);
    let mut next_name = || {
        let length = cursor.length().filter(|&length| length <= limits::PATH_BYTES)?;
        cursor.take(length as u64).map(String::from_utf8_lossy)
    };
    let folder = next_name()?;
    (1..count).map(|_| SourcePath::below(&folder, &next_name()?)).collect()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::ZlibEncoder;

    #[test]
    fn blocks_may_be_packed_plain_and_padded_but_not_cut() {
        let mut packer = ZlibEncoder::new(Vec::new(), Default::default());
        packer.write_all(b"f\x01main").unwrap();
        let packed = packer.finish().unwrap();
        let section = [&[0, 6, packed.len() as u8][..], &packed, &[0, 0, 1, 0, b'g', 0]].concat();
        let texts: Vec<_> = super::blocks(&section).unwrap().iter().map(|one| one.unpack().unwrap().to_vec()).collect();
        assert_eq!(texts, [&b"f\x01main"[..], b"g"]);
        assert!(super::blocks(&section[..section.len() - 2]).is_none());
    }
}
