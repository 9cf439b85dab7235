//! The suffixes that compilers append to copies and pieces of a function.

pub const CLONES: [&str; 9] =
    ["isra", "constprop", "lto_priv", "localalias", "llvm", "__uniq", "clone", "specialized", "simdclone"];
pub const PIECES: [&str; 8] = ["part", "cold", "actor", "destroy", "resume", "cleanup", "_omp_fn", "omp_outlined"];

/// Whether a clone suffix, from just after its dot, marks a piece.
pub fn is_piece(suffix: &str) -> bool {
    PIECES.contains(&suffix.split(['.', ']']).next().unwrap_or_default())
}
