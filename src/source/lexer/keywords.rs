//! A language's keywords.

use foldhash::HashSet;

use crate::support::masks::window;

pub const LONGEST_KEYWORD: usize = 16;

pub struct Keywords {
    /// Each word as one number, which is quick to hash.
    words: HashSet<u128>,
    /// For each first byte, a bit for each keyword length. This alone rejects most names.
    lengths: [u32; 256],
}

impl Keywords {
    pub fn new<W: AsRef<str>>(words: impl Iterator<Item = W>) -> Self {
        let mut keywords = Self { words: HashSet::default(), lengths: [0; 256] };
        for word in words {
            let bytes = window(word.as_ref().as_bytes(), 0);
            keywords.lengths[usize::from(bytes[0])] |= 1 << word.as_ref().len().min(LONGEST_KEYWORD);
            keywords.words.insert(u128::from_le_bytes(bytes));
        }
        keywords
    }

    /// Whether the `length` bytes of `text` from `at` are a keyword.
    #[inline]
    pub fn holds(&self, text: &[u8], at: usize, length: usize) -> bool {
        let word = || u128::from_le_bytes(window(text, at)) & u128::MAX >> (8 * (LONGEST_KEYWORD - length));
        length <= LONGEST_KEYWORD
            && self.lengths[usize::from(text[at])] >> length & 1 == 1
            && self.words.contains(&word())
    }
}
