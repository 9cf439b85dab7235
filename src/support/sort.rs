//! Stable sorts for lists that are short or seldom sorted.
//!
//! The standard library's are faster, but each use of one compiles to thousands of instructions.

use std::cmp::Ordering;

pub trait TinySort<T> {
    fn tiny_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn tiny_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.tiny_sort_by(|a, b| key(a).cmp(&key(b)));
    }

    fn tiny_sort(&mut self)
    where
        T: Ord,
    {
        self.tiny_sort_by(T::cmp);
    }
}

impl<T> TinySort<T> for [T] {
    fn tiny_sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        if !self.is_sorted_by(|a, b| compare(a, b).is_le()) {
            tiny_sort::stable::sort_by(self, compare);
        }
    }
}
