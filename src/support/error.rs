//! The error that ends a run.

use std::path::Path;
use std::{fmt, io};

/// Why a run could not go on. The message names the file and, where there is one, the remedy.
#[derive(Debug)]
pub struct Error {
    message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }

    /// A failed file operation; `action` is a verb such as "write".
    pub(crate) fn io(action: &str, path: &Path, cause: io::Error) -> Self {
        Self::new(format!("cannot {action} {}: {cause}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
