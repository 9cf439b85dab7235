//! Long lists of numbers as text, which a browser reads faster than an array in a script.

use serde::Serialize;

/// Each number is stored as twice its distance from the one before, minus one if it is lower. That is written five bits
/// to a character, lowest first, counting from `#` for the last character and from `]` for the others.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_of_up_to_15_takes_one_character() {
        let text = |numbers: &[usize]| Numbers::from_iter(numbers.iter().copied()).text;
        assert_eq!(text(&[0, 1, 0, 15]), "#%$A");
        assert_eq!(text(&[16]), "]$");
    }

    #[test]
    fn no_character_needs_an_escape() {
        let numbers: Numbers = (0..2000).map(|at| at * at).chain([u32::MAX as usize, 0]).collect();
        assert_eq!(serde_json::to_string(&numbers).unwrap().len(), numbers.text.len() + 2);
    }
}
