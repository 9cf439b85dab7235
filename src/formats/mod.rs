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

pub use format::Format;
pub use reading::{Findings, Origin, Page, Reading, Sink, Unreadable};
pub use sniff::{HEAD_BYTES, Kind, Raw, Vouched, first_element, head_text, sniff};
pub use stored_doubt::StoredDoubt;

use crate::support::limits;
use crate::support::text::Grouped;

/// Reads a report that is held whole. If it is no report after all, the reading is left with no format.
pub fn read_document(kind: Kind, text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    let Some((format, read)) = Format::of(kind, text) else { return Ok(()) };
    reading.format = Some(format);
    if matches!(kind, Kind::Table | Kind::Html)
        && memchr::memchr3_iter(b'\n', b'\r', b'<', text.as_bytes()).count() > limits::PAGE_PARTS
    {
        let limit = Grouped(limits::PAGE_PARTS as u64);
        return Err(Unreadable::new(
            None,
            format!("it is past the limit of {limit} lines and tags in a page; give the tracefile instead"),
        ));
    }
    read(text, reading)
}
