//! The kinds of report. To add one, give it a variant and a row in [`Format::registration`].

use memchr::memmem;
use strum::{EnumIter, IntoEnumIterator};

use super::sniff::{HEAD_BYTES, Kind, Raw};
use super::{Reading, Unreadable, cobertura, gcov, gcov_text, lcov, llvm, native, pages};

/// Where a JSON document has the keys of two formats, the earlier one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum Format {
    Lcov,
    Genhtml,
    FunctionTable,
    Native,
    GcovrJson,
    GcovJson,
    LlvmJson,
    Cobertura,
    GcovText,
    GccNotes,
    LlvmProfile,
}

pub type Reader = fn(&str, &mut Reading<'_>) -> Result<(), Unreadable>;

enum Shape {
    /// A text format that is recognised by how the document starts.
    Text(Kind, Reader),
    Json(fn(Keys<'_>) -> bool, Reader),
    /// Several binary files, which `load::raw` pairs.
    BuildFolder,
}

impl Format {
    fn registration(self) -> (&'static str, Shape) {
        use Shape::{BuildFolder, Json, Text};
        match self {
            Self::Lcov => ("LCOV tracefile", Text(Kind::Lcov, |text, reading| lcov::read(text.as_bytes(), reading))),
            Self::Genhtml => ("genhtml page", Text(Kind::Html, read_genhtml)),
            Self::FunctionTable => ("Function table", Text(Kind::Table, pages::read_text)),
            Self::Native => ("covsite JSON", Json(is_native, native::read)),
            Self::GcovrJson => ("gcovr JSON", Json(is_gcovr, gcov::read)),
            Self::GcovJson => ("gcov JSON", Json(is_gcov, gcov::read)),
            Self::LlvmJson => ("llvm-cov JSON", Json(is_llvm, llvm::read)),
            Self::Cobertura => ("Cobertura XML", Text(Kind::Xml, cobertura::read)),
            Self::GcovText => ("gcov text", Text(Kind::Raw(Raw::GcovText), gcov_text::read)),
            Self::GccNotes => ("Notes and counters", BuildFolder),
            Self::LlvmProfile => ("Programs and profiles", BuildFolder),
        }
    }

    pub fn title(self) -> &'static str {
        self.registration().0
    }

    /// The format of a document, and its reader.
    pub(super) fn of(kind: Kind, text: &str) -> Option<(Self, Reader)> {
        let head = &text.as_bytes()[..text.len().min(HEAD_BYTES)];
        [head, text.as_bytes()].into_iter().find_map(|part| {
            Self::iter().find_map(|format| match format.registration().1 {
                Shape::Text(own, read) => (own == kind).then_some((format, read)),
                Shape::Json(has_keys, read) => (kind == Kind::Json && has_keys(Keys(part))).then_some((format, read)),
                Shape::BuildFolder => None,
            })
        })
    }

    /// What covsite looks for, for messages.
    pub fn all_in_words() -> String {
        let documents = Self::iter().filter(|format| !matches!(format.registration().1, Shape::BuildFolder));
        let titles: Vec<&str> = documents.map(Self::title).collect();
        format!("a build folder from gcc or clang, or any of these, plain or gzipped: {}", titles.join(", "))
    }
}

/// Clears the format if the page turns out not to be genhtml's, so that it does not count as a report.
fn read_genhtml(text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    reading.format = pages::read_html(text, reading).then_some(Format::Genhtml);
    Ok(())
}

/// JSON text whose keys are found by searching, not parsing, so that a truncated report is still recognised.
#[derive(Clone, Copy)]
struct Keys<'a>(&'a [u8]);

impl Keys<'_> {
    fn has_string(self, string: &str) -> bool {
        memmem::find(self.0, format!("\"{string}\"").as_bytes()).is_some()
    }

    /// A colon must follow, since a function may have any of these names.
    fn has(self, key: &str) -> bool {
        let quoted = format!("\"{key}\"");
        memmem::find_iter(self.0, &quoted).any(|at| self.0[at + quoted.len()..].trim_ascii_start().starts_with(b":"))
    }
}

fn is_native(keys: Keys<'_>) -> bool {
    keys.has("schema") && keys.has("totals") && (keys.has("path") || keys.has("scopes")) && !keys.has("lost_lines")
}

fn is_gcovr(keys: Keys<'_>) -> bool {
    keys.has_string("gcovr/format_version") || keys.has_string("gcovr/md5")
}

fn is_gcov(keys: Keys<'_>) -> bool {
    keys.has("gcc_version") && keys.has("files") || keys.has("line_number") && keys.has("unexecuted_block")
}

fn is_llvm(keys: Keys<'_>) -> bool {
    keys.has_string("llvm.coverage.json.export") || keys.has("segments") && keys.has("filename")
}
