//! Shares work out over rayon's threads.
//!
//! All of it goes through one parallel loop and one join, so that rayon's generic code is compiled once.

use std::sync::Mutex;

use rayon::prelude::*;

use super::error::Result;
use super::threads::{locked, unlocked};

/// Items differ in cost, so no thread takes more than this share of its part at once.
const TASKS_PER_THREAD: usize = 256;

/// Runs `work` for each number below `count`, and stops soon after a failure.
pub fn try_each(count: usize, work: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
    let longest = count.div_ceil(TASKS_PER_THREAD * rayon::current_num_threads());
    (0..count).into_par_iter().with_max_len(longest).try_for_each(work)
}

/// The results are in the order of the items.
pub fn try_map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut slots = Vec::new();
    for item in items {
        slots.push(Mutex::new(Slot::Waiting(item)));
    }
    try_each(slots.len(), &|at| {
        let slot = &mut *locked(&slots[at]);
        if let Slot::Waiting(item) = std::mem::replace(slot, Slot::Taken) {
            *slot = Slot::Done(work(item)?);
        }
        Ok(())
    })?;
    let mut results = Vec::with_capacity(slots.len());
    for slot in slots {
        if let Slot::Done(result) = unlocked(slot) {
            results.push(result);
        }
    }
    Ok(results)
}

/// The same for work that cannot fail.
pub fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    try_map(items, |item| Ok(work(item))).unwrap_or_default()
}

enum Slot<T, R> {
    Waiting(T),
    Taken,
    Done(R),
}

/// This thread starts on `first`.
pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    let (mut first, mut second, mut a, mut b) = (Some(first), Some(second), None, None);
    both(&mut || a = first.take().map(|work| work()), &mut || b = second.take().map(|work| work()));
    a.zip(b).expect("a join runs both")
}

fn both(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::{map, try_map};
    use crate::support::error::Error;

    #[test]
    fn results_keep_the_order_of_their_items() {
        assert_eq!(map(0..5000, |number| 2 * number), (0..10_000).step_by(2).collect::<Vec<_>>());
    }

    #[test]
    fn a_failure_stops_the_rest() {
        let started = AtomicUsize::new(0);
        let fail = |_| {
            started.fetch_add(1, Ordering::Relaxed);
            Err::<(), _>(Error::new("no room"))
        };
        assert_eq!(try_map(0..100_000, fail).unwrap_err().to_string(), "no room");
        assert!(started.into_inner() <= rayon::current_num_threads());
    }
}
