//! What the search shows of each scope, component, folder, file and function.

use serde::{Serialize, Serializer};

use super::qualifiers::{Qualifiers, split_local};
use crate::index::{FunctionId, Project, ROOT, State};
use crate::model::{Metric, Ratio, Totals};
use crate::site::url::{Anchor, Url, Urls};
use crate::site::view::figure::Thresholds;
use crate::support::text::shorten;

/// About what a result's row has room for, with a second line.
const LONGEST_SIGNATURE: usize = 120;
/// Overloads get a longer limit, since they may differ only in their last parameter.
const LONGEST_OVERLOAD: usize = 400;

/// What is indexed.
pub struct Subject<'a> {
    pub project: &'a Project,
    pub urls: &'a Urls,
    pub thresholds: Thresholds,
    pub qualifiers: &'a Qualifiers,
}

/// Something to find, by its place in the project.
#[derive(Clone, Copy)]
pub enum Entry {
    Folder(u32),
    Component(u32),
    Scope(u32),
    File(u32),
    Function(FunctionId),
}

#[derive(Clone, Copy, Serialize)]
enum Figure {
    #[serde(rename = "n")]
    NeverRan,
    #[serde(rename = "p")]
    PartlyRan,
    #[serde(rename = "r")]
    Ran,
    #[serde(rename = "u")]
    Unmeasured,
    #[serde(untagged)]
    /// In tenths of a percent, and its CSS class.
    Rate(u16, &'static str),
    #[serde(untagged)]
    /// A rate with a marker: `~` for estimated lines, or the metric's name if it is not lines.
    Marked(u16, &'static str, &'static str),
}

/// Numbers all the entries. Folders come first, and each file is followed by its functions.
pub struct Entries {
    /// The entries of folders, components and scopes, which come before those of the files.
    others: Vec<Entry>,
    /// The number of each file's entry, and then the count of all.
    file_starts: Vec<usize>,
}

impl Entries {
    pub fn new(Project { folders, components, scopes, files, .. }: &Project) -> Self {
        let mut others: Vec<Entry> = (0..folders.len() as u32).map(Entry::Folder).collect();
        others.extend((0..components.len() as u32).map(Entry::Component));
        others.extend((1..scopes.len() as u32).map(Entry::Scope));
        let mut file_starts = vec![others.len()];
        files.iter().for_each(|file| file_starts.push(file_starts[file_starts.len() - 1] + 1 + file.functions.len()));
        Self { others, file_starts }
    }

    pub fn len(&self) -> usize {
        self.file_starts[self.file_starts.len() - 1]
    }

    pub fn of_files(&self) -> &[usize] {
        &self.file_starts[..self.file_starts.len() - 1]
    }

    /// In the order of their numbers.
    pub fn iter(&self) -> impl Iterator<Item = Entry> + Clone {
        let of_files = self
            .file_starts
            .windows(2)
            .zip(0..)
            .flat_map(|(starts, file)| (0..starts[1] - starts[0]).map(move |place| Entry::in_file(file, place)));
        self.others.iter().copied().chain(of_files)
    }

    pub fn get(&self, number: usize) -> Entry {
        let Some(file) = self.file_starts.partition_point(|&start| start <= number).checked_sub(1) else {
            return self.others[number];
        };
        Entry::in_file(file as u32, number - self.file_starts[file])
    }
}

impl Entry {
    fn in_file(file: u32, place: usize) -> Self {
        (place as u32).checked_sub(1).map_or(Self::File(file), |index| Self::Function(FunctionId { file, index }))
    }
}

impl<'a> Subject<'a> {
    /// Its name, and the number of its qualifier.
    pub fn name(&self, entry: Entry) -> (&'a str, usize) {
        let Self { project, qualifiers, .. } = *self;
        match entry {
            Entry::Folder(at) => {
                let folder = &project.folders[at as usize];
                (&folder.name, if at as usize == ROOT { ROOT } else { qualifiers.of_folder(folder.parent) })
            }
            Entry::Component(at) => (&project.components[at as usize].name, ROOT),
            Entry::Scope(at) => {
                (split_local(project.scopes[at as usize].own_name()).1, qualifiers.of_scope(at as usize))
            }
            Entry::File(at) => (project.files[at as usize].file_name(), qualifiers.of_file(at as usize)),
            Entry::Function(id) => {
                let (file, function) = project.function(id);
                (file.name_of(function), qualifiers.of_home(id.file as usize, function.home()))
            }
        }
    }

    /// The entry's file, if it lies in exactly one.
    pub fn file(&self, entry: Entry) -> Option<usize> {
        match entry {
            Entry::Folder(_) | Entry::Component(_) => None,
            Entry::Scope(at) => match self.project.scopes[at as usize].files[..] {
                [(file, _)] => Some(file),
                _ => None,
            },
            Entry::File(file) | Entry::Function(FunctionId { file, .. }) => Some(file as usize),
        }
    }

    fn rated(&self, (metric, ratio): (Metric, Ratio), is_estimated: bool) -> Option<Figure> {
        let figure = self.thresholds.judge(ratio)?;
        let (tenths, class) = (figure.rate.0 as u16, figure.bar.level.class());
        Some(match metric {
            Metric::Lines if is_estimated => Figure::Marked(tenths, class, "~"),
            Metric::Lines => Figure::Rate(tenths, class),
            _ => Figure::Marked(tenths, class, metric.key()),
        })
    }
}

/// An entry in its shard: figure, link and signature, and then the kind of all but a function.
pub struct Row<'a> {
    pub subject: &'a Subject<'a>,
    pub entry: Entry,
    /// Whether another entry has its name and qualifier.
    pub is_overloaded: bool,
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Subject { project, urls, .. } = *self.subject;
        let (totals, url, kind): (&Totals, Option<&Url>, &str) = match self.entry {
            Entry::Folder(at) => (&project.folders[at as usize].totals, urls.folders.get(at as usize), "folder"),
            Entry::Component(at) => {
                (&project.components[at as usize].totals, urls.components.get(at as usize), "component")
            }
            Entry::Scope(at) => {
                let scope = &project.scopes[at as usize];
                (&scope.totals, urls.scopes.get(at as usize), scope.kind.label())
            }
            Entry::File(at) => (&project.files[at as usize].totals, None, "file"),
            Entry::Function(id) => {
                let (file, function) = project.function(id);
                let figure = match function.state {
                    State::NeverRan => Figure::NeverRan,
                    State::Partly => Figure::PartlyRan,
                    State::Ran => self
                        .subject
                        .rated((Metric::Lines, function.lines()), function.end_is_estimated())
                        .unwrap_or(Figure::Ran),
                };
                let link = Anchor::of_function(function, id.index);
                let longest = if self.is_overloaded { LONGEST_OVERLOAD } else { LONGEST_SIGNATURE };
                return (figure, link, shorten(file.signature_of(function), longest)).serialize(out);
            }
        };
        let scope = if let Entry::Scope(at) = self.entry { Some(&project.scopes[at as usize]) } else { None };
        let (leading, is_estimated) =
            scope.map_or((totals.leading(), false), |scope| (scope.leading(), scope.is_estimated));
        let figure = self.subject.rated(leading, is_estimated).unwrap_or(Figure::Unmeasured);
        (figure, url.map_or("", Url::as_str), "", kind).serialize(out)
    }
}
