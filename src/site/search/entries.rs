//! What the search shows of each scope, component, folder, file and function.

use serde::{Serialize, Serializer};

use super::qualifiers::{Qualifiers, split_local};
use super::symbols;
use crate::index::{Project, ROOT, State};
use crate::model::{Ratio, Totals};
use crate::site::url::{Anchor, Url, Urls};
use crate::site::view::figure::Thresholds;
use crate::support::text::shorten;

const LONGEST_SIGNATURE: usize = 28;
/// Overloads may differ only in their last parameter.
const LONGEST_OVERLOAD: usize = 400;

/// What is indexed.
pub struct Subject<'a> {
    pub project: &'a Project,
    pub urls: &'a Urls,
    pub thresholds: Thresholds,
}

/// The entries of one file, or those that are in no file.
#[derive(Default)]
pub struct Batch<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    /// The hash of each mangled name, and its function's place in `entries`.
    pub(super) symbols: Vec<(u32, u32)>,
}

pub struct Entry<'a> {
    pub name: &'a str,
    pub qualifier: u32,
    /// The one file that it is in.
    pub file: Option<u32>,
    target: Target<'a>,
    figure: Figure,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Page { kind: &'static str, url: &'a Url },
    File,
    Function { anchor: Anchor, signature: &'a str },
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
}

impl<'a> Batch<'a> {
    /// Folders come first, so a folder's number is its place here.
    pub(super) fn of_groups(subject: &Subject<'a>, qualifiers: &Qualifiers) -> Self {
        let Subject { project, urls, .. } = *subject;
        let folders = project.folders.iter().zip(&urls.folders).enumerate().map(|(at, (folder, url))| {
            let qualifier = if at == ROOT { ROOT } else { qualifiers.of_folder(folder.parent) };
            Entry::of_page(subject, &folder.name, qualifier, Target::Page { kind: "folder", url }, &folder.totals)
        });
        let components = project.components.iter().zip(&urls.components).map(|(component, url)| {
            Entry::of_page(subject, &component.name, ROOT, Target::Page { kind: "component", url }, &component.totals)
        });
        let scopes = project.scopes.iter().zip(&urls.scopes).enumerate().skip(1).map(|(at, (scope, url))| {
            let (name, target) = (split_local(scope.own_name()).1, Target::Page { kind: scope.kind.label(), url });
            Entry {
                file: if let [(file, _)] = scope.files[..] { Some(file as u32) } else { None },
                ..Entry::of_page(subject, name, qualifiers.of_scope(at), target, &scope.totals)
            }
        });
        Self { entries: folders.chain(components).chain(scopes).collect(), symbols: Vec::new() }
    }

    /// The file's own entry comes first.
    pub fn of_file(subject: &Subject<'a>, qualifiers: &Qualifiers, at: usize) -> Self {
        let file = &subject.project.files[at];
        let mut entries = Vec::with_capacity(file.functions.len() + 1);
        let mut symbols = Vec::with_capacity(file.data.symbols.len());
        let own = Entry::of_page(subject, file.file_name(), qualifiers.of_file(at), Target::File, &file.totals);
        entries.push(Entry { file: Some(at as u32), ..own });
        for (function, index) in file.functions.iter().zip(0..) {
            let figure = match function.state {
                State::NeverRan => Figure::NeverRan,
                State::Partly => Figure::PartlyRan,
                State::Ran => rated(subject, function.lines).unwrap_or(Figure::Ran),
            };
            let (anchor, signature) = (Anchor::of_function(function, index), file.signature_of(function));
            entries.push(Entry {
                name: file.name_of(function),
                qualifier: qualifiers.of_home(at, function.home) as u32,
                file: Some(at as u32),
                target: Target::Function { anchor, signature },
                figure,
            });
            let mangled = function.members.iter().filter(|member| file.demangled(member).is_some());
            symbols.extend(mangled.map(|member| (symbols::hash(file.symbol(member).name()), index + 1)));
        }
        Self { entries, symbols }
    }
}

impl<'a> Entry<'a> {
    fn of_page(subject: &Subject<'_>, name: &'a str, qualifier: usize, target: Target<'a>, totals: &Totals) -> Self {
        let figure = rated(subject, totals.leading().1).unwrap_or(Figure::Unmeasured);
        Self { name, qualifier: qualifier as u32, file: None, target, figure }
    }
}

fn rated(subject: &Subject<'_>, ratio: Ratio) -> Option<Figure> {
    subject.thresholds.judge(ratio).map(|figure| Figure::Rate(figure.rate.0 as u16, figure.bar.level.class()))
}

/// An entry in its shard: figure, link and signature, and then the kind of all but a function.
pub struct Row<'e> {
    pub entry: &'e Entry<'e>,
    /// Whether another entry has its name and qualifier.
    pub is_overloaded: bool,
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Entry { figure, target, .. } = *self.entry;
        match target {
            Target::Page { kind, url } => (figure, url.as_str(), "", kind).serialize(out),
            Target::File => (figure, "", "", "file").serialize(out),
            Target::Function { anchor, signature } => {
                let link = anchor.to_string();
                let longest = if self.is_overloaded { LONGEST_OVERLOAD } else { LONGEST_SIGNATURE };
                (figure, link, shorten(signature, longest)).serialize(out)
            }
        }
    }
}
