//! Gives the records of a file that the build made to the source that it stands for.

use foldhash::HashMap;

use super::checkout::Checkout;
use crate::index::File;
use crate::model::{SourcePath, Sum};
use crate::source::{self, Source};
use crate::support::files::have_same_content;

/// Merges copied headers into their originals, and likewise grammars that a parser's `#line` names without a folder.
/// Returns the original's path for each file that was merged.
pub fn join(files: &mut Vec<File>, checkout: &Checkout<'_>) -> HashMap<SourcePath, SourcePath> {
    let original = |(file, is_generated): (&File, bool)| {
        let is_it = |at: &&usize| match &file.source {
            Source::Disk(copy) => is_generated && have_same_content(&copy.file, &checkout.on_disk(**at)),
            Source::Missing => source::is_grammar(file.file_name()) && (is_generated || file.folder_path().is_empty()),
            _ => false,
        };
        let mut found = checkout.with_file_name(file.file_name()).iter().filter(is_it);
        checkout.open(*found.next().filter(|_| found.next().is_none())?)
    };
    let originals: Vec<Option<File>> = files.iter().zip(checkout.generated(files)).map(original).collect();
    let mut copies = Vec::new();
    for (file, original) in std::mem::take(files).into_iter().zip(originals) {
        match original {
            Some(original) => copies.push((file, original)),
            None => files.push(file),
        }
    }
    let mut places: HashMap<String, usize> =
        files.iter().filter(|_| !copies.is_empty()).enumerate().map(|(at, file)| (file.name.clone(), at)).collect();
    let add = |(mut copy, original): (File, File)| {
        let at = *places.entry(original.name.clone()).or_insert(files.len());
        files.extend((at == files.len()).then_some(original));
        let mut sum = Sum::from(std::mem::take(&mut files[at].data));
        sum.add(&mut copy.data, None);
        files[at].data = sum.finish();
        files[at].is_measured_by_covsite |= copy.is_measured_by_covsite;
        if let Source::Disk(located) = &mut files[at].source {
            located.is_stale |= copy.source.is_stale();
        }
        (copy.path, files[at].path.clone())
    };
    copies.into_iter().map(add).collect()
}
