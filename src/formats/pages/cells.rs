//! Names and counts as browsers, spreadsheets and Markdown write them.

use std::sync::LazyLock;

use regex::Regex;

/// A whole number: plain, in exponent form or with grouped digits, perhaps with decimals that are all zero.
pub const COUNT: &str = concat!(
    r"-?(?:[0-9](?:[.,][0-9]+)?[eE]\+?[0-9]+",
    r"|[0-9]{1,3}(?:(?:[,.'’_ \u{a0}\u{202f}\u{2009}][0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3})(?:[.,]00?)?",
    r"|[0-9]+(?:[.,]0+)?)",
);

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are fixed and valid")
}

/// A count cell as a number that Rust can parse; `None` if it is no count.
pub fn plain_number(cell: &str) -> Option<String> {
    static WHOLE_CELL: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{COUNT}$")));
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || "\"'`*=".contains(c));
    if !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(cell.into());
    }
    if !cell.starts_with(|c: char| c.is_ascii_digit() || c == '-') || !WHOLE_CELL.is_match(cell) {
        return None;
    }
    if cell.contains(['e', 'E']) {
        return Some(cell.replace(',', "."));
    }
    // Counts are whole, so three digits after a mark are a group; anything else there is decimals.
    let whole = match cell.rsplit_once(['.', ',']) {
        Some((whole, decimals)) if decimals.len() != 3 && decimals.bytes().all(|byte| byte == b'0') => whole,
        _ => cell,
    };
    Some(whole.chars().filter(|c| c.is_ascii_digit() || *c == '-').collect())
}

/// A name cell without the quotes or Markdown around it.
pub fn plain_name(cell: &str) -> String {
    let mut name = cell.trim();
    let unwrap = |name: &'_ str, mark: &str| Some(name.strip_prefix(mark)?.strip_suffix(mark)?.len());
    while let Some((mark, length)) = ["**", "`", "\""].iter().find_map(|mark| Some((mark, unwrap(name, mark)?))) {
        name = name[mark.len()..][..length].trim();
    }
    if let Some((text, _)) =
        name.strip_prefix('[').filter(|_| name.ends_with(')')).and_then(|link| link.rsplit_once("]("))
    {
        name = text.trim_matches('`');
    }
    // Most names have nothing to unescape. 0xa0 is the last byte of a no-break space.
    if memchr::memchr3(b'\\', b';', 0xa0, name.as_bytes()).is_none() {
        return name.into();
    }
    let unescaped = "_*|<>[]~`&#"
        .chars()
        .fold(name.replace('\u{a0}', " "), |name, c| name.replace(&format!("\\{c}"), &c.to_string()));
    unescaped.replace("&lt;", "<").replace("&gt;", ">").replace("&#124;", "|").replace("&amp;", "&")
}

/// Whether a name could only be a C++ function's.
pub fn looks_like_code(name: &str) -> bool {
    name.starts_with("_Z")
        || name.starts_with("__Z")
        || name.contains("::")
        || name.contains('(') && !name.contains(" (")
}
