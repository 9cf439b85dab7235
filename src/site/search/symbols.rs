//! Mangled names are too long to list, so the search finds them by a hash.

use crate::index::{File, Member};

/// What the search keeps of a file while its page is made.
pub struct Symbols {
    /// The hash of each mangled name.
    pub(super) hashes: Vec<u32>,
    /// How many lines its source has; 0 if that is not known.
    pub(super) length: usize,
}

impl Symbols {
    pub fn of(file: &File, length: Option<usize>) -> Self {
        let mut hashes = Vec::with_capacity(file.data.symbols.len());
        mangled(file).for_each(|(_, member)| hashes.push(hash(file.symbol(member).name())));
        Self { hashes, length: length.unwrap_or(0) }
    }
}

/// The file's mangled symbols, each with its function's index, in the order of `Symbols::hashes`.
pub fn mangled(file: &File) -> impl Iterator<Item = (usize, &Member)> {
    file.functions.iter().enumerate().flat_map(move |(number, function)| {
        file.members(function).iter().filter(|member| member.is_mangled).map(move |member| (number, member))
    })
}

/// The hash that `symbolHash` in `assets/js/search-symbols.js` also computes, four bytes at a time.
fn hash(raw: &str) -> u32 {
    let (words, rest) = bare(raw).as_bytes().as_chunks();
    let words = words.iter().map(|word| u32::from_le_bytes(*word)).chain(rest.iter().map(|&byte| byte.into()));
    words.fold(0u32, |hash, word| (hash ^ word).wrapping_mul(0x9e37_79b1).rotate_left(13))
}

/// The name without what differs between tools: llvm-cov's file prefix, Mach-O's underscore and a clone's suffix.
fn bare(raw: &str) -> &str {
    let name = if raw.starts_with("_Z") { raw } else { raw.rsplit([':', ';']).next().unwrap_or(raw) };
    let name = if name.starts_with("__") { &name[1..] } else { name };
    &name[..memchr::memchr(b'.', name.as_bytes()).unwrap_or(name.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tools_spelling_has_one_hash() {
        for raw in ["__Z1fv", "_Z1fv.cold", "_Z1fv.isra.0", "a.cpp:_Z1fv", r"C:\a.cpp;__Z1fv.part.1"] {
            assert_eq!(hash(raw), hash("_Z1fv"), "{raw}");
        }
        assert_ne!(hash("_Z1fi"), hash("_Z1fv"));
    }
}
