//! The order of a sorted table. `assets/js/table-rows.js` has the same rules, for the pages after the first.

use std::cmp::Ordering;

use crate::site::view::table::Value;

/// Between equal rates, the larger total sorts nearer the extreme: 0/90 before 0/2, and 2/2 before 90/90.
pub fn compare(a: &Value, b: &Value) -> Ordering {
    match (*a, *b) {
        (Value::Fraction(a_hit, a_total), Value::Fraction(b_hit, b_total)) => {
            let by_size = if a_hit < a_total.div_ceil(2) { b_total.cmp(&a_total) } else { a_total.cmp(&b_total) };
            (u128::from(a_hit) * u128::from(b_total)).cmp(&(u128::from(b_hit) * u128::from(a_total))).then(by_size)
        }
        (Value::Whole(a), Value::Whole(b)) => a.cmp(&b),
        // A column has values of one kind.
        _ => Ordering::Equal,
    }
}

/// Sorts without case, and `f2` before `f10`: each run of digits gets its length in front.
pub fn text_key(text: &str) -> String {
    let lower = text.to_lowercase();
    let mut key = Vec::with_capacity(lower.len() + 4);
    for run in lower.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        key.extend(run[0].is_ascii_digit().then(|| b'0' + run.len().min(16) as u8));
        key.extend_from_slice(run);
    }
    String::from_utf8(key).unwrap_or_default()
}

/// The indexes of the first `count` rows in ascending order, and in descending order. In both, rows with no key come
/// last, and equal rows keep their order.
pub fn ends<Key: Clone>(
    rows: impl Iterator<Item = (Option<Key>, usize)>,
    count: usize,
    compare: impl Fn(&Key, &Key) -> Ordering,
) -> [Vec<usize>; 2] {
    let mut ends: [Vec<(Option<Key>, usize)>; 2] = Default::default();
    for (key, at) in rows {
        for (first, falls) in ends.iter_mut().zip([false, true]) {
            let is_before = |(other, _): &(Option<Key>, usize)| match (&key, other) {
                (Some(key), Some(other)) if falls => compare(other, key).is_lt(),
                (Some(key), Some(other)) => compare(key, other).is_lt(),
                (key, _) => key.is_some(),
            };
            if first.len() < count || first.last().is_some_and(is_before) {
                first.insert(first.partition_point(|other| !is_before(other)), (key.clone(), at));
                first.truncate(count);
            }
        }
    }
    ends.map(|first| first.into_iter().map(|(_, at)| at).collect())
}

#[cfg(test)]
mod tests {
    use super::{Value, compare, ends, text_key};

    #[test]
    fn large_things_go_to_the_ends_and_dashes_last() {
        let rates = [Some((2, 2)), None, Some((0, 2)), Some((90, 90)), Some((0, 90)), Some((2, 2))];
        let rows = || rates.into_iter().map(|rate| rate.map(|(hit, total)| Value::Fraction(hit, total))).zip(0..);
        assert_eq!(ends(rows(), 6, compare), [[4, 2, 0, 5, 3, 1], [3, 0, 5, 2, 4, 1]]);
        assert_eq!(ends(rows(), 2, compare), [[4, 2], [3, 0]]);
    }

    #[test]
    fn numbers_in_names_sort_by_value() {
        assert!(["a", "F2.c", "f10.c", "fa"].map(text_key).is_sorted());
    }
}
