//! The tree of folders. A folder that holds only one other is joined with it.

use std::ops::Range;

use super::file::File;
use super::function::ROOT;
use crate::model::{CodeCategory, Totals, common_folder};

pub struct Folder {
    /// With its final slash; empty for a root that has no name.
    pub path: String,
    /// The part of the path below its parent, without the final slash.
    pub name: String,
    pub parent: usize,
    pub folders: Vec<usize>,
    /// The files directly in it.
    pub files: Vec<usize>,
    /// Every file below it; they are together because files are sorted by name.
    pub all_files: Range<usize>,
    pub totals: Totals,
    /// The first of its files' categories in [`CodeCategory`]'s order, so any product code makes it product.
    pub category: CodeCategory,
}

pub fn build(files: &mut [File]) -> Vec<Folder> {
    let mut folders = vec![folder(files, 0..files.len(), 0, ROOT)];
    let mut at = ROOT;
    while let Some(Folder { path, all_files, .. }) = folders.get(at) {
        let (depth, Range { start: mut file, end }) = (path.len(), all_files.clone());
        while file < end {
            let name = &files[file].name;
            // The slash that starts an absolute path belongs to its first folder.
            let slash = name.bytes().enumerate().skip(depth.max(1)).find(|(_, byte)| *byte == b'/');
            if let Some((slash, _)) = slash {
                let inside = files[file..end].partition_point(|other| other.name.starts_with(&name[..=slash]));
                folders.push(folder(files, file..file + inside, depth, at));
                let child = folders.len() - 1;
                folders[at].folders.push(child);
                file += inside;
            } else {
                folders[at].files.push(file);
                files[file].folder = at;
                file += 1;
            }
        }
        at += 1;
    }
    folders
}

fn folder(files: &[File], all_files: Range<usize>, parent_length: usize, parent: usize) -> Folder {
    let inside = &files[all_files.clone()];
    let path = common_folder(inside.first().into_iter().chain(inside.last()).map(|file| file.name.as_str()));
    let path = if path == "/" { "" } else { path };
    let name = path[parent_length.min(path.len())..].trim_end_matches('/').into();
    let totals = inside.iter().map(|file| &file.totals).sum();
    let category = inside.iter().map(|file| file.category).min().unwrap_or_default();
    Folder { category, path: path.into(), name, parent, folders: Vec::new(), files: Vec::new(), all_files, totals }
}
