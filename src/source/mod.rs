//! Source text: where it is, whether it may be read, and what its comments exclude.
//!
//! Sites get published and a report can name any path, so text is only read from inside a root, after
//! links are resolved.

mod locate;
pub mod markers;
mod roots;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use locate::{Located, locate};
pub use roots::{Roots, slashed};

use crate::support::error::{Error, Result};
use crate::support::{limits, text};

#[derive(Debug, Default)]
pub enum Source {
    #[default]
    Missing,
    Disk(Located),
    /// From a genhtml page.
    Embedded(String),
}

impl Source {
    /// The text, with `\n` or `\r\n` line ends. It is read anew each time, so that it takes no memory.
    pub fn text(&self) -> io::Result<Option<Cow<'_, str>>> {
        let text = match self {
            Self::Missing => return Ok(None),
            Self::Embedded(text) => return Ok(Some(text.into())),
            Self::Disk(located) => read_text(&located.file)?,
        };
        Ok(Some(if text.contains('\n') { text } else { text.replace('\r', "\n") }.into()))
    }
}

/// Reads a file of at most [`limits::SOURCE_BYTES`].
pub fn read_text(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = Vec::with_capacity(size.min(limits::SOURCE_BYTES) as usize + 1);
    if size > limits::SOURCE_BYTES
        || file.take(limits::SOURCE_BYTES + 1).read_to_end(&mut bytes)? as u64 > limits::SOURCE_BYTES
    {
        return Err(io::Error::other(format!("it is past the size limit of {}", limits::in_mib(limits::SOURCE_BYTES))));
    }
    Ok(text::decode_owned(bytes))
}

/// Reads Markdown that will be published, which must be inside `folder`.
pub fn read_note(folder: &Path, name: &Path) -> Result<String> {
    let path = folder.join(name);
    let unreadable = |error| Error::io("read", &path, error);
    let (folder, real) =
        (dunce::canonicalize(folder).map_err(unreadable)?, dunce::canonicalize(&path).map_err(unreadable)?);
    if !roots::holds(&folder, &real) || !real.is_file() {
        return Err(Error::new(format!(
            "{} is not a file inside {}; move the notes there",
            path.display(),
            folder.display()
        )));
    }
    read_text(&real).map_err(unreadable)
}
