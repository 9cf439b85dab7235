//! Tells what a file is from its content.

use std::borrow::Cow;

use memchr::memmem;

use super::{clang, foreign, gcov_text, pages};

/// How much of a file [`sniff`] needs.
pub const HEAD_BYTES: usize = 32 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Lcov,
    Table,
    Html,
    Xml,
    /// JSON that may be a report; its keys can come in any order, so only the whole text tells.
    Json,
    Raw(Raw),
    /// Something like a report that covsite does not read, with advice on what to give it.
    Unread(&'static str),
    /// A coverage report for sure, in a format that covsite does not read. Some tools write one beside their tracefile.
    Foreign {
        advice: &'static str,
        comes_with_lcov: bool,
    },
    Other,
}

/// What, besides its content, says that a file is a report.
#[derive(Clone, Copy, PartialEq)]
pub enum Vouched {
    Content,
    Name,
    /// The user named this very file.
    User,
}

/// What a build folder holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Raw {
    Notes,
    Counters,
    GcovText,
    Profile,
    MergedProfile,
    /// Any program, library or object, instrumented or not.
    Program,
}

impl Raw {
    /// The compiler or the linker chooses these names, so a file with one is raw data even if it is empty or damaged.
    pub fn by_extension(extension: &str) -> Option<Self> {
        match extension {
            "gcno" => Some(Self::Notes),
            "gcda" => Some(Self::Counters),
            "profraw" => Some(Self::Profile),
            "profdata" => Some(Self::MergedProfile),
            "o" | "obj" | "a" | "lib" | "rlib" | "so" | "dylib" | "dll" | "exe" => Some(Self::Program),
            _ => None,
        }
    }

    fn by_content(head: &[u8]) -> Option<Self> {
        let kind = match head {
            [b'o', b'n', b'c', b'g', ..] | [b'g', b'c', b'n', b'o', ..] => Self::Notes,
            [b'a', b'd', b'c', b'g', ..] | [b'g', b'c', b'd', b'a', ..] => Self::Counters,
            _ if clang::is_raw_profile(head) => Self::Profile,
            [0xff, b'l', b'p', b'r', b'o', b'f', b'i', 0x81, ..] => Self::MergedProfile,
            [0x7f, b'E', b'L', b'F', ..] | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [b'M', b'Z', ..] => Self::Program,
            // Java classes share this magic number, but have their version where a universal program has a small count.
            [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, ..=40, ..] => Self::Program,
            [b'!', b'<', b'a', b'r', b'c', b'h', b'>', b'\n', ..] | [b'B', b'C', 0xc0, 0xde, ..] => Self::Program,
            _ => return None,
        };
        head.contains(&0).then_some(kind)
    }
}

const DOUBTFUL_TABLE: &str = "this may be a function table; if so, name the file as an input, or head its columns \
                              `Function Name` and `Hit count`";

/// Decodes a file's start as UTF-8. That is enough to tell formats apart, since they differ in ASCII text.
pub fn head_text(head: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(head).0
}

/// Where the report starts, after any lines that a tool printed before it.
pub fn report_start(text: &str, trust: Vouched) -> usize {
    // Unless the name or the user vouches for the file, a report that starts far down is probably only quoted.
    let most_lines = if trust == Vouched::Content { 20 } else { usize::MAX };
    let is_quoting =
        |line: &str| line.starts_with("```") || line.ends_with(['"', '\'', '`', '\\', '(']) || line.contains("<<");
    let (mut start, mut skipped, mut is_quoted) = (0, 0, false);
    for line in text.split_inclusive(['\n', '\r']) {
        let opens_report = match line.trim() {
            _ if opens_tracefile(line) => skipped == 0 || !is_quoted && has_records(&text[start..]),
            _ if skipped == 0 && starts_as_json(line) => true,
            _ => trust != Vouched::Content && opens_document(line),
        };
        if opens_report {
            return start;
        }
        let is_remark = line.trim().is_empty() || line.trim_start().starts_with('#');
        is_quoted |= !is_remark && trust != Vouched::User && is_quoting(line.trim());
        (start, skipped) = (start + line.len(), skipped + usize::from(!is_remark));
        if skipped >= most_lines {
            break;
        }
    }
    0
}

fn opens_tracefile(line: &str) -> bool {
    ["SF:", "KF:", "TN:"].iter().any(|tag| line.trim_start().starts_with(tag))
}

fn has_records(text: &str) -> bool {
    let is_record = |line: &str| ["DA:", "FN", "BRDA:", "end_of_record"].iter().any(|tag| line.starts_with(tag));
    text.split(['\n', '\r']).take(100).any(|line| is_record(line.trim_start()))
}

fn opens_document(line: &str) -> bool {
    let openings = ["{\"", "<?xml", "<!DOCTYPE", "<html", "<coverage"];
    openings.iter().any(|opening| line.starts_with(opening)) || line.trim_end() == "{"
}

/// A tool's message may start with a bracket too, as in `[INFO] merging`.
fn starts_as_json(line: &str) -> bool {
    let is_json = || serde_json::from_str::<serde::de::IgnoredAny>(line).map_or_else(|error| error.is_eof(), |_| true);
    line.trim_start().starts_with('{') || line.trim_start().starts_with('[') && is_json()
}

pub fn sniff(head: &[u8], trust: Vouched) -> Kind {
    if let Some(raw) = Raw::by_content(head) {
        return Kind::Raw(raw);
    }
    let (head, named) = (head_text(head), trust == Vouched::User);
    let start = head[report_start(&head, trust)..].trim_start();
    if opens_tracefile(start) {
        return Kind::Lcov;
    }
    if let Some((advice, comes_with_lcov)) =
        foreign::recognise(start, start.starts_with('<').then(|| first_element(start)).flatten())
    {
        return Kind::Foreign { advice, comes_with_lcov };
    }
    let has = |part: &str| memmem::find(head.as_bytes(), part.as_bytes()).is_some();
    if start.starts_with('{') {
        if has("\"gcovr/summary_format_version\"") {
            return Kind::Unread("this is gcovr's summary, which has only totals; run gcovr with --json instead");
        }
        let keys = ["\"files\"", "\"data\"", "\"gcc_version\"", "\"gcovr/format_version\""];
        return if keys.into_iter().any(has) { Kind::Json } else { Kind::Other };
    }
    if start.starts_with('<') {
        return match first_element(start) {
            Some("coverage") => Kind::Xml,
            _ if has("headerCovTableHead") || has("Function Name") && has("Hit count") => Kind::Html,
            _ => Kind::Other,
        };
    }
    if gcov_text::is_gcov_text(start) {
        Kind::Raw(Raw::GcovText)
    } else if !has("\0") && pages::is_table(&head, named) {
        Kind::Table
    } else if !has("\0") && (has("::") || has("()")) && pages::is_table(&head, true) {
        Kind::Unread(DOUBTFUL_TABLE)
    } else {
        Kind::Other
    }
}

pub fn first_element(markup: &str) -> Option<&str> {
    let mut reader = quick_xml::Reader::from_str(markup);
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event().ok()? {
            quick_xml::events::Event::Start(tag) | quick_xml::events::Event::Empty(tag) => {
                return markup.get(start + 1..start + 1 + tag.name().0.len());
            }
            quick_xml::events::Event::Eof => return None,
            _ => {}
        }
    }
}
