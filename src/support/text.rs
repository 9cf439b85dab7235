//! Small text conversions that every layer needs.

use std::borrow::Cow;
use std::fmt;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// Bytes as text, in the encoding that a browser would take them for.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // The detector is a hundred times as slow as the decoder, so it starts at the first word that is not UTF-8.
    let start = bytes[..Encoding::utf8_valid_up_to(bytes)].iter().rposition(|byte| *byte <= b'"').unwrap_or(0);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..], true);
    // A few symbols, such as © or µ, fit many encodings. Passing a French domain makes the Western one win such ties.
    detector.guess(Some(b"fr"), Utf8Detection::Allow).decode(bytes).0
}

/// The lines as a compiler counts them: each ends with `\n`, `\r\n` or a lone `\r`.
pub fn lines_with_any_end(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes
        .split(|&byte| byte == b'\n')
        .flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\r'))
}

/// Text with every line end as `\n`, for line-based formats.
pub fn unix_line_ends(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// Text that cannot steer a terminal or break a line: control codes become U+FFFD.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}

/// At most `limit` bytes of `text`, with an ellipsis where it was cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let end = (0..=limit).rev().find(|&end| text.is_char_boundary(end)).unwrap_or(0);
    [&text[..end], "…"].concat().into()
}

/// How many `\n` there are in `bytes`.
pub fn newlines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// Whether `byte` is an ASCII letter, a digit or `_`. It has no jump, so it suits [`mask`](crate::support::masks::mask).
#[inline]
pub fn is_in_word(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

/// Whether `bytes` start with a UTF-16 byte order mark.
pub fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// The 1-based line that holds byte `offset`.
pub fn line_at(text: &str, offset: usize) -> u64 {
    newlines(&text.as_bytes()[..offset.min(text.len())]) + 1
}

/// A number with its digits grouped: `19,331,078,621`.
#[derive(Clone, Copy, Debug)]
pub struct Grouped(pub u64);

impl Grouped {
    pub fn write(self, out: &mut dyn fmt::Write) -> fmt::Result {
        let mut digits = itoa::Buffer::new();
        let digits = digits.format(self.0);
        let first = (digits.len() - 1) % 3 + 1;
        out.write_str(&digits[..first])?;
        (first..digits.len())
            .step_by(3)
            .try_for_each(|at| out.write_char(',').and_then(|()| out.write_str(&digits[at..at + 3])))
    }
}

impl fmt::Display for Grouped {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out)
    }
}

/// `1 file`, `2 files`, `2 branches`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") || noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", Grouped(count))
}

/// As [`counted`], but `None` for none.
pub fn counted_if_any(count: u64, noun: &str) -> Option<String> {
    (count > 0).then(|| counted(count, noun))
}

/// The first few of `names`, for a message: `a, b, c and 4 more`.
pub fn some_of<T: AsRef<str>>(names: &[T]) -> String {
    const SHOWN: usize = 3;
    let shown: Vec<&str> = names.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), Grouped(more as u64)),
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    #[test]
    fn legacy_encodings_are_recognised() {
        let western = [
            "SF:/src/café.c",
            "SF:/home/müller/größe.c",
            "// © 2020, 5 µs at 20 °C\n",
            "// año\n",
            "/* voilà, déjà vu */",
            "// Søren Åberg\n",
            "// naïve\n",
            "FN:1,grüße",
            "// 1 £\n",
            "// ± 2 ½\n",
            "// São João\n",
            "// più\n",
        ];
        let others = [
            (SHIFT_JIS, "// 在庫を数える。商品の数を返す関数です。\n"),
            (GBK, "// 计算库存，返回商品的数量。\n"),
            (WINDOWS_1251, "// Возвращает число товаров\n"),
        ];
        let all = western.map(|text| (WINDOWS_1252, text)).into_iter().chain(others);
        let misread: Vec<_> = all
            .map(|(encoding, text)| (text, super::decode(&encoding.encode(text).0).into_owned()))
            .filter(|(text, read)| text != read)
            .collect();
        assert_eq!(misread, []);
    }
}
