//! The code that is listed, but not counted in the totals.

use rayon::prelude::*;

use super::File;
use crate::model::{CodeCategory, Totals};

#[derive(Default)]
pub struct Uncounted {
    /// The files that have a page but do not count, sorted by name: those that are not product code, and product
    /// sources that are not built or are wholly excluded. They have no functions.
    pub files: Vec<File>,
    /// The code that is not built and has no page, sorted by path.
    pub unbuilt: Vec<UnbuiltCode>,
}

/// A whole folder of which nothing is built, or a source that git does not track.
pub struct UnbuiltCode {
    /// A folder's path ends with a slash.
    pub path: String,
    pub files: usize,
    /// For a folder, this is estimated from the sizes of its files.
    pub lines: u64,
}

impl Uncounted {
    /// Tests, examples, third-party and generated code, each with its place in the list.
    pub fn other_code(&self) -> impl Iterator<Item = (usize, &File)> {
        self.files.iter().enumerate().filter(|(_, file)| file.category != CodeCategory::Product)
    }

    pub fn totals(&self) -> Totals {
        self.files.par_iter().map(|file| file.with_functions().totals).sum()
    }
}
