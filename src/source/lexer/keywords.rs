//! A set of keywords that answers with one multiplication and one comparison.

use crate::support::masks::window;

pub const LONGEST_KEYWORD: usize = 16;
const SLOT_BITS: u32 = 12;

/// Each word is one number, and has a slot to itself.
pub struct Keywords {
    multiplier: u64,
    /// Places in `words`.
    slots: Box<[u8; 1 << SLOT_BITS]>,
    words: Box<[u128; 256]>,
}

impl Keywords {
    /// Takes up to 256 distinct words.
    pub fn new<W: AsRef<str>>(words: impl Iterator<Item = W>) -> Self {
        let words: Vec<u128> = words.map(|word| u128::from_le_bytes(window(word.as_ref().as_bytes(), 0))).collect();
        let mut set = Self { multiplier: 1, slots: Box::new([0; _]), words: Box::new([u128::MAX; _]) };
        set.words[..words.len()].copy_from_slice(&words);
        // With so many more slots than words, a few dozen tries find a multiplier that gives each word its own.
        while !words.iter().all(|&word| set.has(word)) {
            set.multiplier = set.multiplier.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            words.iter().zip(0..=u8::MAX).for_each(|(&word, place)| set.slots[set.slot(word)] = place);
        }
        set
    }

    /// Whether the first `length` bytes of `text` are a keyword. `length` is at most 64.
    #[inline]
    pub fn holds(&self, text: &[u8; LONGEST_KEYWORD], length: usize) -> bool {
        static FIRST_BYTES: [u128; 65] = {
            let (mut masks, mut length) = ([0; 65], 1);
            while length <= LONGEST_KEYWORD {
                masks[length] = u128::MAX >> (8 * (LONGEST_KEYWORD - length));
                length += 1;
            }
            masks
        };
        self.has(u128::from_le_bytes(*text) & FIRST_BYTES[length])
    }

    #[inline]
    fn has(&self, word: u128) -> bool {
        self.words[usize::from(self.slots[self.slot(word)])] == word
    }

    #[inline]
    fn slot(&self, word: u128) -> usize {
        let folded = word as u64 ^ ((word >> 64) as u64).rotate_left(1);
        (folded.wrapping_mul(self.multiplier) >> (64 - SLOT_BITS)) as usize
    }
}
