//! Data for `loadData` in `assets/js/core.js`. Each is a file of its own, so no markup can end it early.

use rayon::prelude::*;
use serde::Serialize;

use super::Site;
use crate::support::error::{Error, Result};
use crate::support::masks;

/// Some hosts refuse a file of 25 MB.
const PART_BYTES: usize = 2_000_000;

impl Site<'_> {
    pub fn write_data(&self, path: &str, data: &impl Serialize) -> Result<()> {
        let mut json = Vec::with_capacity(1 << 16);
        serde_json::to_writer(&mut json, data).map_err(|error| Error::new(format!("cannot write {path}: {error}")))?;
        self.write_script(path, &json)
    }

    /// Writes a list of `length` texts to `{stem}-1.js` and as many more scripts as it needs, and returns how many.
    pub fn write_parts<'t>(&self, stem: &str, length: usize, text: impl Fn(usize) -> &'t [u8] + Sync) -> Result<usize> {
        let (mut bounds, mut bytes) = (vec![0], 0);
        for at in 0..length {
            bytes += text(at).len();
            if bytes >= PART_BYTES || at + 1 == length {
                bounds.push(at + 1);
                bytes = 0;
            }
        }
        let write =
            |part: usize| self.write_texts(&format!("{stem}-{part}.js"), (bounds[part - 1]..bounds[part]).map(&text));
        (1..bounds.len()).into_par_iter().try_for_each(write).map(|()| bounds.len() - 1)
    }

    /// A list of strings, which must be UTF-8. It looks for what to escape 16 bytes at a time, and serde one at a time.
    pub fn write_texts<'t>(&self, path: &str, texts: impl Iterator<Item = &'t [u8]> + Clone) -> Result<()> {
        let mut json = Vec::with_capacity(texts.clone().map(|text| text.len() + 16).sum());
        json.push(b'[');
        for mut text in texts {
            json.push(b'"');
            while let Some(at) = masks::position(text, |byte| (byte == b'"') | (byte == b'\\') | (byte < b' ')) {
                json.extend_from_slice(&text[..at]);
                match text[at] {
                    sign @ b' '.. => json.extend([b'\\', sign]),
                    code => json.extend(format!("\\u{code:04x}").bytes()),
                }
                text = &text[at + 1..];
            }
            json.extend_from_slice(text);
            json.extend(b"\",");
        }
        json.pop_if(|last| *last == b',');
        json.push(b']');
        self.write_script(path, &json)
    }

    pub fn write_script(&self, path: &str, json: &[u8]) -> Result<()> {
        self.writer.write(path, &[b"covsiteData(\"", path.as_bytes(), b"\",", json, b");\n"])
    }
}
