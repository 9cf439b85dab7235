//! The project's C and C++ sources that no report has: headers that were included, and code that is not built.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::checkout::Checkout;
use super::{Log, categories};
use crate::index::{File, UnbuiltCode};
use crate::model::{SourcePath, ends_with_components, folders_of};
use crate::settings::config::Settings;
use crate::settings::globs;
use crate::source::left_out::{LeftOut, Reason, What};
use crate::source::omitted::{self, Included};
use crate::source::{Source, lexer};
use crate::support::error::Result;
use crate::support::files::FileDate;

/// A folder with more sources than this, none of them built, is listed as one. Its files are not read.
const MOST_FILES_APART: usize = 20;
/// The average bytes of C or C++ for each executable line, to estimate the lines of sources that are not read.
const BYTES_PER_LINE: u64 = 120;

pub struct Unrecorded<'c> {
    checkout: &'c Checkout<'c>,
    /// For each source of the checkout.
    states: Vec<State>,
    /// The folders with a measured file somewhere below them, each with its final slash.
    built_folders: HashSet<String>,
    /// By a header's place in the checkout, the oldest date of the code that ran and includes it.
    includers: HashMap<usize, FileDate>,
    /// The headers that some include names by more than their file names, or that lie where a compiler surely looks.
    surely_included: HashSet<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// It has records, was found to be included, or is in another language.
    Known,
    /// It would count if it had records.
    Counted,
    /// It would not count, but may include a header that would.
    Uncounted,
}

impl<'c> Unrecorded<'c> {
    /// `files` are the measured ones that count.
    pub fn new(checkout: &'c Checkout<'c>, files: &[File], log: &Log, settings: &Settings) -> Result<Self> {
        let is_c = |name: &str| lexer::is_c_family(name, "");
        let has_c = files.iter().any(|file| is_c(file.file_name()) && matches!(file.source, Source::Disk(_)));
        let names = log.recorded.iter().map(|(name, _)| name).chain(files.iter().map(|file| &file.name));
        let recorded: HashSet<&str> = names.map(String::as_str).collect();
        let paths: HashSet<&SourcePath> = log.recorded.iter().map(|(_, path)| path).collect();
        let unrecorded = checkout
            .sources
            .iter()
            .enumerate()
            .filter(|(_, source)| has_c && is_c(&source.name) && !recorded.contains(&*source.name));
        let unrecorded = unrecorded.filter_map(|(at, _)| Some((at, checkout.recorded_path(at)?)));
        let unrecorded: Vec<(usize, SourcePath)> = unrecorded.filter(|(_, path)| !paths.contains(path)).collect();

        let named: Vec<(&str, &SourcePath)> =
            unrecorded.iter().map(|(at, path)| (&*checkout.sources[*at].name, path)).collect();
        let passes = globs::pass_filters(&named, &log.recorded, &settings.options)?;
        let product = files.iter().filter(|file| file.category == Default::default()).map(File::place);
        let is_product = categories::are_product(named, product, &settings.code)?;
        let mut states = vec![State::Known; checkout.sources.len()];
        for (((at, _), passes), is_product) in unrecorded.iter().zip(passes).zip(is_product) {
            states[*at] = if passes && is_product { State::Counted } else { State::Uncounted };
        }
        let built_folders = files.iter().flat_map(|file| folders_of(&file.name)).map(Into::into).collect();
        let (includers, surely_included) = Default::default();
        Ok(Self { checkout, states, built_folders, includers, surely_included })
    }

    /// Whether any header is left that would count.
    pub fn has_headers(&self) -> bool {
        self.left().any(|at| self.checkout.recorded_path(at).is_some_and(|path| path.is_header()))
    }

    fn left(&self) -> impl Iterator<Item = usize> {
        (0..self.states.len()).filter(|&at| self.states[at] == State::Counted)
    }

    /// The file that `from` includes, the first time that it is asked for, and whether it counts.
    pub fn take_included(&mut self, from: &File, included: &Included) -> Option<(File, bool)> {
        let (at, is_sure) = self.resolve(from, included)?;
        self.surely_included.extend(is_sure.then_some(at));
        // Only includers that ran date the header, since an edit cannot outdate hits that do not exist.
        let has_run = from.data.is_empty() || from.data.lines.iter().any(|line| line.count.ran());
        if let Some(date) = from.measured.filter(|_| has_run) {
            self.includers.entry(at).and_modify(|known| *known = date.min(*known)).or_insert(date);
        }
        let state = std::mem::replace(&mut self.states[at], State::Known);
        let mut header = (state != State::Known).then(|| self.checkout.open(at))??;
        header.measured = self.includers.get(&at).copied();
        Some((header, state == State::Counted))
    }

    pub fn oldest_includer(&self, header: &File) -> Option<FileDate> {
        self.includers.get(&self.checkout.find(&header.name)?).copied()
    }

    /// False if the include may mean another file of its name, such as a `config.h` that the build generates.
    pub fn is_surely_included(&self, header: &File) -> bool {
        self.checkout.find(&header.name).is_some_and(|at| self.surely_included.contains(&at))
    }

    /// Finds the file that an `#include` means, and whether that is certain. The compiler's search path is not known,
    /// so a name that matches several files gives none.
    fn resolve(&self, from: &File, Included { spelling, is_angled }: &Included) -> Option<(usize, bool)> {
        let spelled = SourcePath::new(spelling)?;
        let alike = Some(self.checkout.with_file_name(spelled.file_name())).filter(|alike| !alike.is_empty())?;
        let beside = SourcePath::new(&format!("{}{spelled}", from.folder_path())).filter(|_| !is_angled);
        beside.and_then(|path| Some((self.checkout.find(path.as_str())?, true))).or_else(|| {
            let name = |at: usize| self.checkout.sources[at].name.as_str();
            let mut matches =
                alike.iter().copied().filter(|&at| ends_with_components(name(at), spelled.without_parents()));
            let only = matches.next().filter(|_| matches.next().is_none())?;
            // `<string.h>` is the system's, although a folder for another platform may have one too.
            let folder = name(only).strip_suffix(spelled.file_name())?;
            let is_searched = folder.is_empty() || folder.ends_with("include/") || self.built_folders.contains(folder);
            let is_sure = !spelled.folder().is_empty() || is_searched;
            (!is_angled || is_sure).then_some((only, is_sure))
        })
    }

    /// Lists the remaining sources as not built. One that `changed` picks always gets its lines, for the patch.
    pub fn not_built(self, changed: impl Fn(&str) -> bool) -> (Vec<File>, Vec<UnbuiltCode>) {
        let (checkout, mut apart) = (self.checkout, Vec::new());
        let mut by_folder: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for at in self.left() {
            let name = &checkout.sources[at].name;
            match folders_of(name).find(|folder| !self.built_folders.contains(*folder)) {
                Some(folder) if !changed(name) => by_folder.entry(folder).or_default().push(at),
                _ => apart.push(at),
            }
        }
        let mut without_page = Vec::new();
        for (folder, sources) in by_folder {
            if sources.len() <= MOST_FILES_APART {
                apart.extend(sources);
                continue;
            }
            let bytes: u64 =
                sources.par_iter().filter_map(|&at| Some(checkout.on_disk(at).metadata().ok()?.len())).sum();
            without_page.push(UnbuiltCode {
                path: folder.into(),
                files: sources.len(),
                lines: bytes.div_ceil(BYTES_PER_LINE),
            });
        }
        let read = |at: usize| {
            let mut file = checkout.open(at)?;
            let lines = omitted::code_lines(file.parsed_as_measured()?.structure()?);
            file.left_out =
                lines.into_iter().map(|line| LeftOut { line, what: What::Line, reason: Reason::NotBuilt }).collect();
            (!file.left_out.is_empty()).then_some((file, checkout.sources[at].is_shared))
        };
        let read: Vec<(File, bool)> = apart.into_par_iter().filter_map(read).collect();
        let (shown, private): (Vec<_>, Vec<_>) =
            read.into_iter().partition(|(file, is_shared)| *is_shared || changed(&file.name));
        without_page.extend(private.into_iter().map(|(file, _)| UnbuiltCode {
            lines: file.lines_not_built(),
            path: file.name,
            files: 1,
        }));
        without_page.sort_by(|a, b| a.path.cmp(&b.path));
        (shown.into_iter().map(|(file, _)| file).collect(), without_page)
    }
}
