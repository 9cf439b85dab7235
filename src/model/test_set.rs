//! Which tests reached a line or a function.

/// A test's place in the project's list of tests.
pub type TestId = u32;

/// A set of tests, one bit each. The tests of one part of a project have numbers near each other, and such
/// a set needs no allocation however many tests the project has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TestSet(Bits);

/// Each set has one form, so that equal sets compare equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Bits {
    /// All members fit in one word, whose first bit stands for `lowest`.
    Near {
        lowest: TestId,
        word: u64,
    },
    Spread(Box<Words>),
}

/// The words that have a member, each with the test that its first bit stands for, a multiple of 64.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Words(Vec<(TestId, u64)>);

impl Default for TestSet {
    fn default() -> Self {
        Self::EMPTY.clone()
    }
}

impl TestSet {
    pub const EMPTY: &Self = &Self(Bits::Near { lowest: 0, word: 0 });

    #[inline]
    pub fn insert(&mut self, test: TestId) {
        self.add_near(test, 1);
    }

    #[inline]
    pub fn add_all(&mut self, other: &Self) {
        match &other.0 {
            Bits::Near { word: 0, .. } => {}
            Bits::Near { lowest, word } => self.add_near(*lowest, *word),
            Bits::Spread(_) => self.add_spread(other.words()),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.0, Bits::Near { word: 0, .. })
    }

    pub fn len(&self) -> usize {
        self.words().map(|(_, word)| word.count_ones() as usize).sum()
    }

    /// The members, in rising order.
    pub fn iter(&self) -> impl Iterator<Item = TestId> + '_ {
        self.words().flat_map(|(first, word)| {
            let without_lowest = |bits: &u64| Some(bits & (bits - 1)).filter(|rest| *rest != 0);
            std::iter::successors(Some(word).filter(|word| *word != 0), without_lowest)
                .map(move |bits| first + bits.trailing_zeros())
        })
    }

    /// The set's words, each with the test that its first bit stands for.
    fn words(&self) -> impl Iterator<Item = (TestId, u64)> + '_ {
        let (near, spread) = match &self.0 {
            Bits::Near { lowest, word } => (Some((*lowest, *word)), &[][..]),
            Bits::Spread(spread) => (None, &spread.0[..]),
        };
        near.into_iter().chain(spread.iter().copied())
    }

    /// Adds the tests in `bits`, whose lowest bit stands for `first` and must be set.
    #[inline]
    fn add_near(&mut self, first: TestId, bits: u64) {
        match &mut self.0 {
            Bits::Near { word: 0, .. } => self.0 = Bits::Near { lowest: first, word: bits },
            Bits::Near { lowest, word } if *lowest <= first && first - *lowest <= bits.leading_zeros() => {
                *word |= bits << (first - *lowest);
            }
            Bits::Near { lowest, word } if first < *lowest && *lowest - first <= word.leading_zeros() => {
                self.0 = Bits::Near { lowest: first, word: bits | *word << (*lowest - first) };
            }
            _ => self.add_spread(std::iter::once((first, bits))),
        }
    }

    fn add_spread(&mut self, more: impl Iterator<Item = (TestId, u64)>) {
        if let Bits::Near { lowest, word } = self.0 {
            let mut words = Words::default();
            words.add(lowest, word);
            self.0 = Bits::Spread(Box::new(words));
        }
        if let Bits::Spread(words) = &mut self.0 {
            more.for_each(|(first, bits)| words.add(first, bits));
        }
    }
}

impl Words {
    fn add(&mut self, first: TestId, bits: u64) {
        let (start, both) = (first - first % 64, u128::from(bits) << (first % 64));
        for (start, word) in [(start, both as u64), (start.wrapping_add(64), (both >> 64) as u64)] {
            match self.0.binary_search_by_key(&start, |(start, _)| *start) {
                _ if word == 0 => {}
                Ok(at) => self.0[at].1 |= word,
                Err(at) => self.0.insert(at, (start, word)),
            }
        }
    }
}

impl FromIterator<TestId> for TestSet {
    fn from_iter<I: IntoIterator<Item = TestId>>(tests: I) -> Self {
        let mut set = Self::default();
        tests.into_iter().for_each(|test| set.insert(test));
        set
    }
}
