//! Which tests reached a line or a function.

/// A test's place in the project's list of tests.
pub type TestId = u32;

/// A set of tests, one bit each. The first 64 need no allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TestSet {
    first: u64,
    #[expect(clippy::box_collection, reason = "a thin pointer keeps every line record small")]
    rest: Option<Box<Vec<u64>>>,
}

impl TestSet {
    pub fn insert(&mut self, test: TestId) {
        self.add_word(test as usize / 64, 1 << (test % 64));
    }

    pub fn add_all(&mut self, other: &Self) {
        self.first |= other.first;
        for (index, &word) in other.rest().iter().enumerate().rev() {
            self.add_word(index + 1, word);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.first == 0 && self.rest.is_none()
    }

    pub fn len(&self) -> usize {
        self.words().map(|word| word.count_ones() as usize).sum()
    }

    /// The members, in rising order.
    pub fn iter(&self) -> impl Iterator<Item = TestId> + '_ {
        self.words().zip(0..).flat_map(|(word, index)| {
            let without_lowest = |bits: &u64| Some(bits & (bits - 1)).filter(|rest| *rest != 0);
            std::iter::successors(Some(word).filter(|word| *word != 0), without_lowest)
                .map(move |bits| index * 64 + bits.trailing_zeros())
        })
    }

    fn rest(&self) -> &[u64] {
        self.rest.as_deref().map_or(&[], Vec::as_slice)
    }

    fn words(&self) -> impl Iterator<Item = u64> + '_ {
        std::iter::once(self.first).chain(self.rest().iter().copied())
    }

    fn add_word(&mut self, index: usize, word: u64) {
        let Some(index) = index.checked_sub(1) else {
            self.first |= word;
            return;
        };
        let rest = self.rest.get_or_insert_default();
        if rest.len() <= index {
            rest.reserve_exact(index + 1 - rest.len());
            rest.resize(index + 1, 0);
        }
        rest[index] |= word;
    }
}

impl FromIterator<TestId> for TestSet {
    fn from_iter<I: IntoIterator<Item = TestId>>(tests: I) -> Self {
        let mut set = Self::default();
        tests.into_iter().for_each(|test| set.insert(test));
        set
    }
}
