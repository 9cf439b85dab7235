//! What the JSON readers share.

use std::fmt;

use serde::de::{Deserialize, DeserializeOwned, Deserializer, Visitor};

use super::{Reading, Unreadable};
use crate::model::Count;
use crate::support::text::line_at;

/// Calls `each` for every document in `text`: gcov writes one a line, and `cat` joins others. A tool's messages may
/// lie between them.
pub fn for_each_document<T: DeserializeOwned>(
    text: &str,
    reading: &mut Reading<'_>,
    mut each: impl FnMut(T, &mut Reading<'_>) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let line = || line_at(text, text.len() - rest.len());
        let length = if rest.starts_with('{') {
            let mut documents = serde_json::Deserializer::from_str(rest).into_iter();
            let Some(document) = documents.next() else { break };
            each(document.map_err(|error| unreadable(&error, line()))?, reading)?;
            documents.byte_offset()
        } else {
            let stray = rest.split('\n').next().unwrap_or(rest);
            reading.stray_text(stray, line);
            stray.len()
        };
        rest = rest[length..].trim_start();
    }
    Ok(())
}

fn unreadable(error: &serde_json::Error, first_line: u64) -> Unreadable {
    let fault = if error.is_eof() { "the JSON is cut short" } else { "the JSON is not as its format requires" };
    Unreadable::new(
        (error.line() > 0).then(|| first_line + error.line() as u64 - 1),
        format!("{fault} ({error}); make it again"),
    )
}

/// A number as tools write counts: it may be negative, fractional or past 64 bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Number(pub i128);

impl Number {
    pub fn count(self, reading: &mut Reading<'_>) -> Count {
        match u64::try_from(self.0) {
            Ok(count) => reading.plausible(count, None),
            Err(_) => reading.count(&self.0.to_string(), None),
        }
    }

    pub fn position(self) -> Option<u32> {
        self.0.try_into().ok()
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(NumberVisitor)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = Number;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number")
    }

    fn visit_u64<E>(self, number: u64) -> Result<Number, E> {
        Ok(Number(number.into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Number, E> {
        Ok(Number(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Number, E> {
        Ok(Number(number.ceil() as i128))
    }

    // LLVM writes the flags of a segment as booleans, and once wrote them as 0 and 1.
    fn visit_bool<E>(self, flag: bool) -> Result<Number, E> {
        Ok(Number(flag.into()))
    }
}
