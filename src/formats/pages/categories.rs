//! genhtml 2 files each line, branch and function under three letters that compare it with a baseline.

/// What the current run measures. With navigation but no baseline there are only the last two.
const CURRENT: [&str; 10] = ["UNC", "LBC", "UIC", "UBC", "GBC", "GIC", "GNC", "CBC", "HIT", "MIS"];
/// Excluded or deleted since the baseline.
const GONE: [&str; 4] = ["EUB", "ECB", "DUB", "DCB"];

pub fn is_category(word: &str) -> bool {
    CURRENT.contains(&word) || is_gone(word)
}

pub fn is_gone(word: &str) -> bool {
    GONE.contains(&word)
}

/// What no longer runs shows the baseline's count, in brackets.
pub fn is_past_count(count: &str) -> bool {
    count.starts_with('(') && count.ends_with(')')
}
