//! Named parts of the project: those of `covsite.toml`, or else the top-level folders.

use std::cell::LazyCell;

use super::file::File;
use super::folders::Folder;
use super::function::ROOT;
use crate::model::{CodeCategory, Totals};
use crate::settings::config::ComponentSettings;
use crate::settings::globs::{BareName, Choice};
use crate::settings::options::Gates;
use crate::support::error::Result;

/// Holds the files that no other component does, so that every file is in one.
const REST: &str = "Other files";

pub struct Component {
    pub name: String,
    /// Sorted. A file may be in several components.
    pub files: Vec<usize>,
    pub totals: Totals,
    /// The first of its files' categories in [`CodeCategory`]'s order, so any product code makes it product.
    pub category: CodeCategory,
    /// Markdown.
    pub notes: Option<String>,
    pub fail_under: Gates,
}

pub fn build(settings: &[ComponentSettings], files: &[File], folders: &[Folder]) -> Result<Vec<Component>> {
    let component = |name: &str, members: Vec<usize>| {
        let totals = members.iter().map(|&file| &files[file].totals).sum();
        let category = members.iter().map(|&file| files[file].category).min().unwrap_or_default();
        Component { category, name: name.into(), files: members, totals, notes: None, fail_under: Gates::default() }
    };
    let mut components = Vec::new();
    let choice = LazyCell::new(|| Choice::new(files.iter().map(|file| (file.name.as_str(), &file.path)).collect()));
    for ComponentSettings { name, paths, notes, fail_under } in settings {
        let members = choice.select(paths, BareName::FromStart)?;
        components.push(Component { notes: notes.clone(), fail_under: *fail_under, ..component(name, members) });
    }
    if settings.is_empty() {
        let top_level = folders[ROOT].folders.iter().map(|&folder| &folders[folder]);
        components.extend(top_level.map(|folder| component(&folder.name, folder.all_files.clone().collect())));
        components.sort_by_key(|component| component.category);
    }
    let mut is_placed = vec![false; files.len()];
    components.iter().flat_map(|component| &component.files).for_each(|&file| is_placed[file] = true);
    if !components.is_empty() && is_placed.contains(&false) {
        let mut name = REST.to_owned();
        while components.iter().any(|component| component.name == name) {
            name.push('*');
        }
        components.push(component(&name, (0..files.len()).filter(|&file| !is_placed[file]).collect()));
    }
    Ok(components)
}
