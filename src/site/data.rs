//! Data for `loadData` in `assets/js/core.js`. Each is a file of its own, so no markup can end it early.

use serde::Serialize;

use super::Site;
use crate::error::{Error, Result};
use crate::masks;

impl Site<'_> {
    pub fn write_data(&self, path: &str, data: &impl Serialize) -> Result<()> {
        let mut json = Vec::with_capacity(1 << 16);
        serde_json::to_writer(&mut json, data).map_err(|error| Error::new(format!("cannot write {path}: {error}")))?;
        self.write_script(path, &json)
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

    fn write_script(&self, path: &str, json: &[u8]) -> Result<()> {
        self.writer.write(path, &[b"covsiteData(\"", path.as_bytes(), b"\",", json, b");\n"])
    }
}
