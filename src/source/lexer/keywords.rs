//! A language's keywords.

use foldhash::HashSet;

use crate::support::masks::window;

pub const LONGEST_KEYWORD: usize = 16;

/// Each word as one number, which is quick to hash.
pub struct Keywords(HashSet<u128>);

impl Keywords {
    pub fn new<W: AsRef<str>>(words: impl Iterator<Item = W>) -> Self {
        Self(words.map(|word| u128::from_le_bytes(window(word.as_ref().as_bytes(), 0))).collect())
    }

    /// Whether the first `length` bytes of `text` are a keyword.
    #[inline]
    pub fn holds(&self, text: &[u8; LONGEST_KEYWORD], length: usize) -> bool {
        (2..=LONGEST_KEYWORD).contains(&length)
            && self.0.contains(&(u128::from_le_bytes(*text) & u128::MAX >> (8 * (LONGEST_KEYWORD - length))))
    }
}
