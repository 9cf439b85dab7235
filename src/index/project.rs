//! The whole project, indexed.

use std::ops::Range;

use super::components::{self, Component};
use super::file::File;
use super::folders::{self, Folder};
use super::function::{Function, FunctionId, ROOT};
use super::scopes::{self, Scope};
use super::uncounted::Uncounted;
use crate::model::{CodeCategory, Tests, Totals};
use crate::settings::config::ComponentSettings;
use crate::source::left_out::Reason;
use crate::support::error::Result;

/// Files, folders, scopes and components refer to each other by their places in these lists.
pub struct Project {
    pub files: Vec<File>,
    pub folders: Vec<Folder>,
    pub scopes: Vec<Scope>,
    pub components: Vec<Component>,
    pub tests: Tests,
    pub totals: Totals,
    /// The totals of the product code, which differ from `totals` only under `--all-code`.
    pub product: Totals,
    pub uncounted: Uncounted,
}

impl Project {
    /// `files` must be sorted by name.
    pub fn new(mut files: Vec<File>, tests: Tests, components: &[ComponentSettings]) -> Result<Self> {
        let folders = folders::build(&mut files);
        let scopes = scopes::build(&mut files);
        let components = components::build(components, &files, &folders)?;
        let product = files.iter().filter(|file| file.category == CodeCategory::Product).map(|file| &file.totals).sum();
        Ok(Self {
            totals: folders[ROOT].totals,
            product,
            files,
            folders,
            scopes,
            components,
            tests,
            uncounted: Uncounted::default(),
        })
    }

    /// Every file that has a page: those that count, and then the others.
    pub fn all_files(&self) -> impl Iterator<Item = &File> + Clone {
        self.files.iter().chain(&self.uncounted.files)
    }

    /// By its place in [`Project::all_files`].
    pub fn any_file(&self, at: usize) -> &File {
        self.files.get(at).unwrap_or_else(|| &self.uncounted.files[at - self.files.len()])
    }

    pub fn has_uncounted_code(&self) -> bool {
        let Uncounted { files, unbuilt } = &self.uncounted;
        let has_some = |file: &File| !file.exclusions.is_empty() || file.left_out.iter().any(|one| one.is_uncompiled());
        !files.is_empty() || !unbuilt.is_empty() || self.files.iter().any(has_some)
    }

    pub fn unused_functions(&self) -> u64 {
        let files = self.files.iter().filter(|file| !file.data.unused.is_empty());
        files.map(|file| file.functions.iter().filter(|function| file.is_unused(function)).count() as u64).sum()
    }

    pub fn lines_excluded(&self) -> u64 {
        self.all_files().map(|file| file.lines_excluded(&(0..=u32::MAX))).sum()
    }

    pub fn lines_not_built(&self) -> u64 {
        let without_page = self.uncounted.unbuilt.iter().map(|code| code.lines);
        self.all_files().map(File::lines_not_built).chain(without_page).sum()
    }

    /// How many lines have no record for an unknown reason: they may be unused or not built.
    pub fn lines_unrecorded(&self) -> u64 {
        self.all_files().map(|file| file.count_left_out(Reason::Unrecorded)).sum()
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

    /// Whether there are several tests. With a single one, showing which test runs a line is pointless.
    pub fn has_tests(&self) -> bool {
        self.tests.names.len() > 1
    }

    pub fn has_tests_to_list(&self) -> bool {
        self.has_tests() || self.tests.results.iter().any(|test| test.trouble().is_some())
    }
}
