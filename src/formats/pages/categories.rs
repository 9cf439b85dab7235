//! genhtml 2 files each line, branch and function under three letters that compare it with a baseline.

/// The categories of code that the current run measures. With navigation but no baseline, only the last two occur.
const CURRENT: [&str; 10] = ["UNC", "LBC", "UIC", "UBC", "GBC", "GIC", "GNC", "CBC", "HIT", "MIS"];
/// Excluded or deleted since the baseline.
const GONE: [&str; 4] = ["EUB", "ECB", "DUB", "DCB"];

pub fn is_category(word: &str) -> bool {
    CURRENT.contains(&word) || is_gone(word)
}

pub fn is_gone(word: &str) -> bool {
    GONE.contains(&word)
}

/// Whether `count` is the baseline's, which genhtml shows in brackets for code that no longer runs.
pub fn is_past_count(count: &str) -> bool {
    count.starts_with('(') && count.ends_with(')')
}
