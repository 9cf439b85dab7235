//! A change that affects a test also affects those that rely on its work, as on a fixture's setup.

use foldhash::{HashMap, HashSet};

use super::files::ReportHead;

/// The indexes of the tests that rely on an affected test, directly or not. `is_affected` is only asked about the tests
/// that some other relies on.
pub fn of(heads: &[&ReportHead], is_affected: impl Fn(usize) -> bool) -> HashSet<usize> {
    let mut followers: HashMap<&str, Vec<usize>> = HashMap::default();
    for (at, head) in heads.iter().enumerate() {
        head.after.iter().for_each(|earlier| followers.entry(earlier).or_default().push(at));
    }
    let is_needed = |at: usize| followers.contains_key(&*heads[at].origin.test);
    let mut waiting: Vec<usize> = (0..heads.len()).filter(|&at| is_needed(at) && is_affected(at)).collect();
    let mut found = HashSet::default();
    while let Some(at) = waiting.pop() {
        let own = followers.remove(&*heads[at].origin.test).unwrap_or_default();
        waiting.extend(own.into_iter().filter(|&follower| found.insert(follower)));
    }
    found
}
