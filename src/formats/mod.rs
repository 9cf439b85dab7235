//! A reader for each kind of report.
//!
//! Readers hand what they find to a [`Reading`], file by file, so that nothing needs a whole report's
//! data at once. They keep what is usable and warn about the rest; only a report that cannot be
//! understood at all is [`Unreadable`].

pub mod clang;
mod cobertura;
mod foreign;
mod format;
pub mod gcc;
mod gcov;
mod gcov_text;
mod json;
pub mod lcov;
pub mod llvm;
pub mod native;
mod pages;
mod reading;
mod regions;
mod sniff;
mod stored_doubt;

pub use format::{Format, KNOWN};
pub use reading::{Findings, Origin, Page, Reading, Sink, Unreadable};
pub use sniff::{HEAD_BYTES, Kind, Raw, Vouched, first_element, head_text, sniff};
pub use stored_doubt::StoredDoubt;

use crate::support::limits;
use crate::support::text::Grouped;

/// Reads a report that is held whole. If it is no report after all, the reading is left with no format.
pub fn read_document(kind: Kind, text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    reading.format = match kind {
        Kind::Lcov => Some(Format::Lcov),
        Kind::Table => Some(Format::FunctionTable),
        Kind::Html => Some(Format::Genhtml),
        Kind::Xml => Some(Format::Cobertura),
        Kind::Json => sniff::json_format(text),
        Kind::Raw(Raw::GcovText) => Some(Format::GcovText),
        Kind::Raw(_) | Kind::Unread(_) | Kind::Foreign { .. } | Kind::Other => None,
    };
    if matches!(kind, Kind::Table | Kind::Html)
        && memchr::memchr3_iter(b'\n', b'\r', b'<', text.as_bytes()).count() > limits::PAGE_PARTS
    {
        let limit = Grouped(limits::PAGE_PARTS as u64);
        return Err(Unreadable::new(
            None,
            format!("it is past the limit of {limit} lines and tags in a page; give the tracefile instead"),
        ));
    }
    match reading.format {
        Some(Format::Lcov) => lcov::read(text.as_bytes(), reading),
        Some(Format::FunctionTable) => pages::read_text(text, reading),
        Some(Format::Genhtml) => {
            reading.format = pages::read_html(text, reading).then_some(Format::Genhtml);
            Ok(())
        }
        Some(Format::Cobertura) => cobertura::read(text, reading),
        Some(Format::LlvmJson) => llvm::read(text, reading),
        Some(Format::GcovJson | Format::GcovrJson) => gcov::read(text, reading),
        Some(Format::Native) => native::read(text, reading),
        Some(Format::GcovText) => gcov_text::read(text, reading),
        Some(Format::GccNotes | Format::LlvmProfile) | None => Ok(()),
    }
}
