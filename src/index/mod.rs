//! The merged data, arranged to answer questions: by function, scope, folder, component and test.

mod components;
mod extent;
mod file;
mod fold;
mod folders;
mod overloads;
pub mod rankings;
pub mod reach;
mod scopes;
mod signature;

use std::ops::Range;

pub use components::Component;
pub use file::{File, Function, Member, State};
pub use folders::Folder;
pub use scopes::{Kind, Scope};

use crate::model::Totals;
use crate::settings::config::ComponentSettings;
use crate::support::error::Result;

/// The top of the folder tree, and of the scope tree.
pub const ROOT: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionId {
    pub file: u32,
    pub index: u32,
}

/// Files, folders, scopes and components refer to each other by their places in these lists.
pub struct Project {
    pub files: Vec<File>,
    pub folders: Vec<Folder>,
    pub scopes: Vec<Scope>,
    pub components: Vec<Component>,
    pub tests: Vec<String>,
    pub totals: Totals,
}

impl Project {
    /// `files` must be sorted by name.
    pub fn new(mut files: Vec<File>, tests: Vec<String>, components: &[ComponentSettings]) -> Result<Self> {
        let folders = folders::build(&mut files);
        let scopes = scopes::build(&mut files);
        let components = components::build(components, &files, &folders)?;
        Ok(Self { totals: folders[ROOT].totals, files, folders, scopes, components, tests })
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

    /// With a single test, saying which one runs a line says nothing.
    pub fn has_tests(&self) -> bool {
        self.tests.len() > 1
    }
}
