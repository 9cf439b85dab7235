//! The whole project, indexed.

use std::ops::Range;

use super::components::{self, Component};
use super::file::File;
use super::folders::{self, Folder};
use super::function::{Function, FunctionId, ROOT};
use super::scopes::{self, Scope};
use crate::model::{CodeCategory, Tests, Totals};
use crate::settings::config::ComponentSettings;
use crate::support::error::Result;

/// Files, folders, scopes and components refer to each other by their places in these lists.
pub struct Project {
    pub files: Vec<File>,
    pub folders: Vec<Folder>,
    pub scopes: Vec<Scope>,
    pub components: Vec<Component>,
    pub tests: Tests,
    pub totals: Totals,
    /// The same without test and third-party code.
    pub product: Totals,
}

impl Project {
    /// `files` must be sorted by name.
    pub fn new(mut files: Vec<File>, tests: Tests, components: &[ComponentSettings]) -> Result<Self> {
        let folders = folders::build(&mut files);
        let scopes = scopes::build(&mut files);
        let components = components::build(components, &files, &folders)?;
        let product = files.iter().filter(|file| file.category == CodeCategory::Product).map(|file| &file.totals).sum();
        Ok(Self { totals: folders[ROOT].totals, product, files, folders, scopes, components, tests })
    }

    pub fn function(&self, id: FunctionId) -> (&File, &Function) {
        let file = &self.files[id.file as usize];
        (file, &file.functions[id.index as usize])
    }

    pub fn functions_of(&self, file: usize) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.files[file].functions.len() as u32).map(move |index| FunctionId { file: file as u32, index })
    }

    /// The scopes that no earlier file has a function in. Every scope but the global one is in one such range.
    pub fn scopes_first_in(&self, file: usize) -> Range<usize> {
        let start = |file: usize| 1 + self.scopes[1..].partition_point(|scope| scope.first_file < file);
        start(file)..start(file + 1)
    }

    pub fn is_all_product(&self) -> bool {
        self.product == self.totals
    }

    /// With a single test, saying which one runs a line says nothing.
    pub fn has_tests(&self) -> bool {
        self.tests.names.len() > 1
    }
}
