//! How two records of the same thing add up, and so two lists of them.

use std::cmp::Ordering;

use super::{Branch, Checksum, Condition, Line, LineRange, Region, SourceHash, Symbol, TestId, TestVector};

pub trait Record {
    /// A cheap prefix of the sort key, which decides most comparisons.
    fn rank(&self) -> u64;
    /// Records that compare equal measure the same thing.
    fn order(&self, other: &Self) -> Ordering;
    fn add(&mut self, other: &Self);
    fn ran(&self) -> bool;
    fn credit(&mut self, _test: TestId) {}
}

impl Record for Line {
    fn rank(&self) -> u64 {
        self.number.into()
    }

    #[inline]
    fn order(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.is_placeholder &= other.is_placeholder;
        self.tests.add_all(&other.tests);
    }

    fn ran(&self) -> bool {
        self.count.ran()
    }

    fn credit(&mut self, test: TestId) {
        self.tests.insert(test);
    }
}

impl Record for Branch {
    fn rank(&self) -> u64 {
        u64::from(self.line) << 32 | u64::from(self.block)
    }

    #[inline(always)]
    fn order(&self, other: &Self) -> Ordering {
        #[inline(never)]
        fn by_label(a: &Branch, b: &Branch) -> Ordering {
            a.label.cmp(&b.label)
        }
        let by_name = || {
            if self.label.is_some() || other.label.is_some() {
                by_label(self, other)
            } else {
                self.index.cmp(&other.index)
            }
        };
        self.rank().cmp(&other.rank()).then_with(by_name)
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        self.index = self.index.min(other.index);
        self.taken += other.taken;
        self.evaluated |= other.evaluated;
        self.exception |= other.exception;
        self.falls_through |= other.falls_through;
        self.naming |= other.naming;
    }

    fn ran(&self) -> bool {
        self.taken.ran()
    }
}

impl Record for Condition {
    fn rank(&self) -> u64 {
        self.line.into()
    }

    #[inline]
    fn order(&self, other: &Self) -> Ordering {
        let key = |one: &Self| (one.line, one.decision(), one.group, one.index, !one.sense);
        key(self).cmp(&key(other))
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.naming |= other.naming;
        if other.text > self.text {
            self.text.clone_from(&other.text);
        }
        if let (Some(site), Some(other)) = (&mut self.site, &other.site) {
            site.place = site.place.max(other.place);
        }
    }

    fn ran(&self) -> bool {
        self.count.ran()
    }
}

impl Record for TestVector {
    fn rank(&self) -> u64 {
        self.decision.start.line.into()
    }

    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn add(&mut self, _: &Self) {}

    fn ran(&self) -> bool {
        true
    }
}

impl Record for Region {
    fn rank(&self) -> u64 {
        self.place.line().into()
    }

    fn order(&self, other: &Self) -> Ordering {
        self.place.cmp(&other.place)
    }

    fn add(&mut self, other: &Self) {
        self.count += other.count;
    }

    fn ran(&self) -> bool {
        self.count.ran()
    }
}

/// A line's number alone.
impl Record for u32 {
    fn rank(&self) -> u64 {
        (*self).into()
    }

    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn add(&mut self, _: &Self) {}

    fn ran(&self) -> bool {
        false
    }
}

impl Record for Symbol {
    fn rank(&self) -> u64 {
        self.raw.hash
    }

    #[inline]
    fn order(&self, other: &Self) -> Ordering {
        (&self.raw, self.start).cmp(&(&other.raw, other.start))
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        self.calls += other.calls;
        self.tests.add_all(&other.tests);
        // The lowest start wins, with the highest end that was given for it.
        if self.start == other.start {
            self.end = self.end.max(other.end);
        } else if self.start.is_none() || other.start.is_some_and(|start| Some(start) < self.start) {
            (self.start, self.end) = (other.start, other.end);
        }
    }

    fn ran(&self) -> bool {
        self.calls.ran()
    }

    fn credit(&mut self, test: TestId) {
        self.tests.insert(test);
    }
}

impl Record for Checksum {
    fn rank(&self) -> u64 {
        self.line.into()
    }

    fn order(&self, other: &Self) -> Ordering {
        (self.line, self.md5).cmp(&(other.line, other.md5))
    }

    fn add(&mut self, _: &Self) {}

    fn ran(&self) -> bool {
        false
    }
}

impl Record for SourceHash {
    fn rank(&self) -> u64 {
        self.0
    }

    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn add(&mut self, _: &Self) {}

    fn ran(&self) -> bool {
        false
    }
}

impl Record for LineRange {
    fn rank(&self) -> u64 {
        self.first.into()
    }

    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn add(&mut self, _: &Self) {}

    fn ran(&self) -> bool {
        false
    }
}

/// Sorts `records` and adds up repeats.
pub fn normalise<R: Record>(records: &mut Vec<R>) {
    if records.is_sorted_by(|a, b| a.order(b).is_lt()) {
        return;
    }
    // Reports list lines in a few sorted runs, one for each instantiation, and this sort makes use of runs.
    records.sort_by(R::order);
    records.dedup_by(|repeat, first| {
        let same = first.order(repeat).is_eq();
        if same {
            first.add(repeat);
        }
        same
    });
}

/// Adds the records of `new` that `sorted` already has in place, and leaves only the others in `new`.
pub fn add_known<R: Record>(sorted: &mut [R], new: &mut Vec<R>, test: Option<TestId>) {
    let credit = |record: &mut R, ran: bool| {
        if let Some(test) = test.filter(|_| ran) {
            record.credit(test)
        }
    };
    if !sorted.is_empty() {
        let (mut unknown, mut at) = (0, 0);
        while let Some(first) = new.get(at) {
            let Some(place) = find(sorted, first) else {
                new.swap(unknown, at);
                (unknown, at) = (unknown + 1, at + 1);
                continue;
            };
            // The next records are usually adjacent in `sorted` too, which saves a search for each.
            for (known, record) in sorted[place..].iter_mut().zip(&new[at..]) {
                if known.order(record).is_ne() {
                    break;
                }
                known.add(record);
                credit(known, record.ran());
                at += 1;
            }
        }
        new.truncate(unknown);
    }
    new.iter_mut().for_each(|record| credit(record, record.ran()));
}

/// Moves in records that `sorted` lacks.
pub fn absorb<R: Record>(sorted: &mut Vec<R>, new: &mut Vec<R>) {
    let interleaves = !sorted.is_empty() && !new.is_empty();
    normalise(new);
    if !interleaves {
        sorted.reserve_exact(new.len());
        return sorted.append(new);
    }
    let mut old = std::mem::replace(sorted, Vec::with_capacity(sorted.len() + new.len())).into_iter();
    for record in new.drain(..) {
        let before = old.as_slice().iter().take_while(|known| known.order(&record).is_lt()).count();
        sorted.extend(old.by_ref().take(before));
        sorted.push(record);
    }
    sorted.extend(old);
}

fn find<R: Record>(sorted: &[R], record: &R) -> Option<usize> {
    let first = sorted.partition_point(|known| known.rank() < record.rank());
    match sorted.get(first)?.order(record) {
        Ordering::Equal => Some(first),
        Ordering::Less => sorted.binary_search_by(|known| known.order(record)).ok(),
        Ordering::Greater => None,
    }
}
