//! Source text: where it is, whether it may be read, and what its comments exclude.
//!
//! Sites get published and a report can name any path, so text is only read from inside a root, after
//! links are resolved.

mod code;
pub mod left_out;
pub mod lexer;
pub mod macros;
pub mod markers;
pub mod noise;
pub mod omitted;
pub mod parsed;
mod roots;
pub mod structure;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

pub use code::{is_grammar, is_named_as_code, looks_like_code};
pub use roots::{Roots, slashed};

use crate::support::error::{Error, Result};
use crate::support::{limits, text};

#[derive(Clone, Debug)]
pub enum Source {
    Missing,
    /// On disk, but not to be read: it may hold secrets.
    NotCode,
    Disk(Located),
    /// From a genhtml page.
    Embedded(String),
}

#[derive(Clone, Debug)]
pub struct Located {
    /// Inside a root, with links resolved.
    pub file: PathBuf,
    /// Its path in the work tree, or else below the root that it was found in.
    pub in_project: String,
    /// If the user named one.
    pub encoding: Option<&'static Encoding>,
    /// Whether it is known not to be the text that was measured.
    pub is_stale: bool,
}

impl Source {
    pub fn is_stale(&self) -> bool {
        matches!(self, Self::Disk(Located { is_stale: true, .. }))
    }

    /// The text, if it is there and is what was measured.
    pub fn measured_text(&self) -> Option<Cow<'_, str>> {
        if self.is_stale() { None } else { self.text().ok()? }
    }

    /// The text, with `\n` for every line end that a compiler counts. It is read anew each time, so that it takes no memory.
    pub fn text(&self) -> io::Result<Option<Cow<'_, str>>> {
        let text = match self {
            Self::Missing | Self::NotCode => return Ok(None),
            Self::Embedded(text) => return Ok(Some(text.into())),
            Self::Disk(Located { file, encoding: None, .. }) => read_text(file)?,
            Self::Disk(Located { file, encoding: Some(encoding), .. }) => encoding.decode(&read_bytes(file)?).0.into(),
        };
        Ok(Some(
            if memchr::memchr(b'\r', text.as_bytes()).is_some() { text::unix_line_ends(&text).into() } else { text }
                .into(),
        ))
    }
}

pub fn read_text(path: &Path) -> io::Result<String> {
    read_bytes(path).map(|bytes| text::decode(&bytes).into())
}

/// Reads a file of at most [`limits::SOURCE_BYTES`].
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = Vec::with_capacity(size.min(limits::SOURCE_BYTES) as usize + 1);
    if size > limits::SOURCE_BYTES
        || file.take(limits::SOURCE_BYTES + 1).read_to_end(&mut bytes)? as u64 > limits::SOURCE_BYTES
    {
        return Err(io::Error::other(format!("it is past the size limit of {}", limits::in_mib(limits::SOURCE_BYTES))));
    }
    Ok(bytes)
}

/// Reads Markdown that will be published, which must be inside `folder`.
pub fn read_note(folder: &Path, name: &Path) -> Result<String> {
    let path = folder.join(name);
    let unreadable = |error| Error::io("read", &path, error);
    let (folder, real) =
        (dunce::canonicalize(folder).map_err(unreadable)?, dunce::canonicalize(&path).map_err(unreadable)?);
    if !roots::holds(&folder, &real) || !real.is_file() {
        return Err(Error::input(format!(
            "{} is not a file inside {}; move the notes there",
            path.display(),
            folder.display()
        )));
    }
    read_text(&real).map_err(unreadable)
}
