//! The order of a sorted table. `assets/js/table-rows.js` has the same rules, for the pages after the first.

use std::cmp::Ordering;

use crate::site::view::table::Value;

/// Between equal rates, the larger thing is the further from the middle: 0/90 before 0/2, and 2/2 before 90/90.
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

/// The places of the first `count` rows, rising and then falling. Rows with no key come last, and equal ones keep
/// their order, in both.
pub fn ends<Key>(
    mut rows: Vec<(Option<Key>, usize)>,
    count: usize,
    compare: impl Fn(&Key, &Key) -> Ordering,
) -> [Vec<usize>; 2] {
    [false, true].map(|falls| {
        let order = |a: &(Option<Key>, usize), b: &(Option<Key>, usize)| {
            let by_key = match (&a.0, &b.0) {
                (Some(a), Some(b)) if falls => compare(b, a),
                (Some(a), Some(b)) => compare(a, b),
                (a, b) => a.is_none().cmp(&b.is_none()),
            };
            by_key.then(a.1.cmp(&b.1))
        };
        let count = count.min(rows.len());
        if count < rows.len() {
            rows.select_nth_unstable_by(count, order);
        }
        rows[..count].sort_unstable_by(order);
        rows[..count].iter().map(|(_, at)| *at).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::{Value, compare, ends, text_key};

    #[test]
    fn large_things_go_to_the_ends_and_dashes_last() {
        let rates = [Some((2, 2)), None, Some((0, 2)), Some((90, 90)), Some((0, 90)), Some((2, 2))];
        let rows =
            rates.into_iter().map(|rate| rate.map(|(hit, total)| Value::Fraction(hit, total))).zip(0..).collect();
        assert_eq!(ends(rows, 6, compare), [[4, 2, 0, 5, 3, 1], [3, 0, 5, 2, 4, 1]]);
    }

    #[test]
    fn numbers_in_names_sort_by_value() {
        assert!(["a", "F2.c", "f10.c", "fa"].map(text_key).is_sorted());
    }
}
