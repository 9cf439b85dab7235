//! What the programs tell of their functions, and an export does not.

use foldhash::HashSet;

use super::document::Function;
use crate::model::Span;

pub struct Known {
    pub constants: HashSet<ConstantSide>,
    /// By [`name_hash`], the functions that some program only saw, and has no code for.
    pub placeholders: HashSet<u64>,
}

/// A side whose counter is always zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ConstantSide {
    /// The [`name_hash`] of its function.
    pub function: u64,
    pub file: u32,
    pub span: Span,
    pub is_false: bool,
}

impl Known {
    pub fn is_placeholder(&self, function: &Function) -> bool {
        let is_bare = function.regions.len() == 1 && function.count.0 == 0;
        is_bare && name_hashes(function).iter().any(|name| self.placeholders.contains(name))
    }
}

/// What LLVM knows a function by.
pub fn name_hash(name: &str) -> u64 {
    u64::from_le_bytes(md5::compute(name).first_chunk().copied().unwrap_or_default())
}

/// llvm-cov takes the file's name off the front of a static function's, where it is spelled the same.
pub fn name_hashes(function: &Function) -> [u64; 2] {
    let prefixed = format!("{}:{}", function.filenames.first().map_or("", String::as_str), function.name);
    [name_hash(&function.name), name_hash(&prefixed)]
}
