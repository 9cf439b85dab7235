//! Long lists of numbers as text, which a browser reads faster than an array in a script.

use serde::Serialize;

/// Each number is its distance from the one before, doubled, and less one if it is lower. That is written five
/// bits to a character, lowest first, counting from `#` for its last character and from `]` for the others.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Numbers {
    text: String,
    #[serde(skip)]
    last: usize,
}

impl Numbers {
    pub fn push(&mut self, number: usize) {
        let distance = number.abs_diff(self.last) as u64;
        let mut bits = 2 * distance - u64::from(number < self.last);
        self.last = number;
        while bits >= 32 {
            self.text.push(char::from(b']' + (bits % 32) as u8));
            bits /= 32;
        }
        self.text.push(char::from(b'#' + bits as u8));
    }
}

impl FromIterator<usize> for Numbers {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Self {
        let mut all = Self::default();
        numbers.into_iter().for_each(|number| all.push(number));
        all
    }
}
