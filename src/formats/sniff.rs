//! Tells what a file is from its content.

use memchr::memmem;

use super::{Format, pages};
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
    /// One step short of a report, with the advice that takes that step.
    Raw(&'static str),
    Other,
}

const GCOV_DATA: &str = "this is gcov's raw data; convert it with `lcov --capture --directory BUILD_DIR -o coverage.info` \
                         or `gcov --json-format --branch-probabilities FILE.gcda`";
const GCOV_TEXT: &str = "this is gcov's annotated source; run `gcov --json-format --branch-probabilities` instead";
const LLVM_RAW: &str = "this is a raw LLVM profile; convert it with `llvm-profdata merge -sparse *.profraw -o all.profdata`, \
                        then `llvm-cov export PROGRAM -instr-profile=all.profdata > coverage.json`";
const LLVM_INDEXED: &str = "this is an indexed LLVM profile; convert it with \
                            `llvm-cov export PROGRAM -instr-profile=FILE.profdata > coverage.json`";

const DOUBTFUL_TABLE: &str = "this may be a function table; if so, name the file as an input, or head its columns \
                              `Function Name` and `Hit count`";

/// A file that the user `named` gets the benefit of the doubt; one found in a folder does not.
pub fn sniff(head: &[u8], named: bool) -> Kind {
    match head {
        [b'a', b'd', b'c', b'g', ..] | [b'o', b'n', b'c', b'g', ..] if head.contains(&0) => {
            return Kind::Raw(GCOV_DATA);
        }
        [b'g', b'c', b'd', b'a', ..] | [b'g', b'c', b'n', b'o', ..] if head.contains(&0) => {
            return Kind::Raw(GCOV_DATA);
        }
        [0x81, b'r' | b'R', b'f', b'o', b'r', b'p', b'l', 0xff, ..] => return Kind::Raw(LLVM_RAW),
        [0xff, b'l', b'p', b'r', b'o', b'f', b'i', 0x81, ..] => return Kind::Raw(LLVM_INDEXED),
        _ => {}
    }
    let head = text::decode(head);
    let start = head.trim_start();
    let has = |part: &str| memmem::find(head.as_bytes(), part.as_bytes()).is_some();
    if start.starts_with('{') {
        if has("\"gcovr/summary_format_version\"") {
            return Kind::Raw("this is gcovr's summary, which has only totals; run gcovr with --json instead");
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
    if is_lcov(&head, named) {
        Kind::Lcov
    } else if start.starts_with("-:    0:Source:") {
        Kind::Raw(GCOV_TEXT)
    } else if !has("\0") && pages::is_table(&head, named) {
        Kind::Table
    } else if !has("\0") && (has("::") || has("()")) && pages::is_table(&head, true) {
        Kind::Raw(DOUBTFUL_TABLE)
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
        if has("schema") && has("totals") && (has("path") || has("scopes")) && !has("lost_lines") {
            Some(Format::Native)
        } else if has("gcovr/format_version") || has("gcovr/md5") {
            Some(Format::GcovrJson)
        } else if has("gcc_version") && has("files") || has("line_number") && has("unexecuted_block") {
            Some(Format::GcovJson)
        } else if has("llvm.coverage.json.export") || has("segments") && has("filename") && has("expansions") {
            Some(Format::LlvmJson)
        } else {
            None
        }
    })
}
