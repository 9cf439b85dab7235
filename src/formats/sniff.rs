//! Tells what a file is from its content.

use memchr::memmem;

use super::{Format, gcov_text, pages};
use crate::support::text;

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
    Other,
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
    /// The compiler chooses these names, so a file with one is raw data even if it is empty or damaged.
    pub fn by_extension(extension: &str) -> Option<Self> {
        match extension {
            "gcno" => Some(Self::Notes),
            "gcda" => Some(Self::Counters),
            "profraw" => Some(Self::Profile),
            "profdata" => Some(Self::MergedProfile),
            _ => None,
        }
    }

    fn by_content(head: &[u8]) -> Option<Self> {
        let kind = match head {
            [b'o', b'n', b'c', b'g', ..] | [b'g', b'c', b'n', b'o', ..] => Self::Notes,
            [b'a', b'd', b'c', b'g', ..] | [b'g', b'c', b'd', b'a', ..] => Self::Counters,
            _ if head.first_chunk().is_some_and(|magic| RAW_PROFILE_MAGIC.contains(magic)) => Self::Profile,
            [0xff, b'l', b'p', b'r', b'o', b'f', b'i', 0x81, ..] => Self::MergedProfile,
            [0x7f, b'E', b'L', b'F', ..] | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [b'M', b'Z', ..] => Self::Program,
            _ => return None,
        };
        head.contains(&0).then_some(kind)
    }
}

/// Of 64-bit and of 32-bit programs.
pub const RAW_PROFILE_MAGIC: [[u8; 8]; 2] = [*b"\x81rforpl\xff", *b"\x81Rforpl\xff"];

const DOUBTFUL_TABLE: &str = "this may be a function table; if so, name the file as an input, or head its columns \
                              `Function Name` and `Hit count`";

/// A file that the user `named` gets the benefit of the doubt; one found in a folder does not.
pub fn sniff(head: &[u8], named: bool) -> Kind {
    if let Some(raw) = Raw::by_content(head) {
        return Kind::Raw(raw);
    }
    let head = text::decode(head);
    let start = head.trim_start();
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
            Some("coverage") if !has("<project") => Kind::Xml,
            _ if has("headerCovTableHead") || has("Function Name") && has("Hit count") => Kind::Html,
            _ => Kind::Other,
        };
    }
    if gcov_text::is_gcov_text(start) {
        Kind::Raw(Raw::GcovText)
    } else if is_lcov(&head, named) {
        Kind::Lcov
    } else if !has("\0") && pages::is_table(&head, named) {
        Kind::Table
    } else if !has("\0") && (has("::") || has("()")) && pages::is_table(&head, true) {
        Kind::Unread(DOUBTFUL_TABLE)
    } else {
        Kind::Other
    }
}

/// A tracefile starts with its records, though a tool's chatter may come first.
fn is_lcov(head: &str, named: bool) -> bool {
    let lines = head.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let opens = |line: &str| ["SF:", "KF:", "TN:"].iter().any(|tag| line.starts_with(tag));
    let chatter = lines.clone().take(if named { usize::MAX } else { 20 }).position(opens);
    // Prose and code that quote a tracefile have a fence or a quote before it.
    let quotes =
        |line: &str| line.starts_with("```") || line.ends_with(['"', '\'', '`', '\\', '(']) || line.contains("<<");
    match chatter {
        Some(0) => true,
        Some(count) => {
            (named || !lines.clone().take(count).any(quotes)) && lines.clone().any(|line| line == "end_of_record")
        }
        None => false,
    }
}

fn first_element(markup: &str) -> Option<&str> {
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

/// Goes by keys rather than by parsing, so that a report that was cut short is still known for one.
pub fn json_format(text: &str) -> Option<Format> {
    let head = &text.as_bytes()[..text.len().min(HEAD_BYTES)];
    [head, text.as_bytes()].into_iter().find_map(|part| {
        let has = |key: &str| memmem::find(part, format!("\"{key}\"").as_bytes()).is_some();
        // As a key: a function may have any of these names.
        let has_key = |key: &str| {
            let quoted = format!("\"{key}\"");
            memmem::find_iter(part, &quoted).any(|at| part[at + quoted.len()..].trim_ascii_start().starts_with(b":"))
        };
        if has_key("schema") && has_key("totals") && (has_key("path") || has_key("scopes")) && !has_key("lost_lines") {
            Some(Format::Native)
        } else if has("gcovr/format_version") || has("gcovr/md5") {
            Some(Format::GcovrJson)
        } else if has_key("gcc_version") && has_key("files") || has_key("line_number") && has_key("unexecuted_block") {
            Some(Format::GcovJson)
        } else if has("llvm.coverage.json.export") || has_key("segments") && has_key("filename") {
            Some(Format::LlvmJson)
        } else {
            None
        }
    })
}
