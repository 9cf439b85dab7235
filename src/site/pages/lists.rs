//! The flat lists of all files and all classes, and the page of a folder.

use rayon::prelude::*;

use crate::index::{Kind, ROOT};
use crate::model::{Ratio, Totals};
use crate::site::Site;
use crate::site::page::Frame;
use crate::site::row::Row;
use crate::site::url::{self, Anchor};
use crate::support::error::Result;
use crate::support::text::counted;

pub const FILE_TABS: [(&str, &str); 2] = [(url::FILES, "All files"), (url::FOLDERS, "Folder tree")];
pub const CLASS_TABS: [(&str, &str); 2] = [(url::CLASSES, "All classes"), (url::NAMESPACES, "Namespace tree")];

pub fn files(site: &Site<'_>) -> Result<()> {
    let (project, page) = (site.project, site.page(url::FILES));
    let frame = Frame {
        tabs: page.tabs(&FILE_TABS),
        facts: vec![counted(project.files.len(), "file")],
        ..page.frame(url::FILES, "", "Files")
    };
    let layout = page.totals_layout(&project.totals);
    let rows = (0..project.files.len()).map(|at| page.file_row(&layout, at, 0));
    page.write(&frame, page.table(&frame, ("all", ""), layout.columns("File"), rows)?.as_slice())
}

pub fn classes(site: &Site<'_>) -> Result<()> {
    let (project, page) = (site.project, site.page(url::CLASSES));
    let is_listed = |at: &usize| {
        project.scopes[*at].kind == Kind::Class
            || project.scopes[*at].kind == Kind::Unknown && !project.scopes[*at].functions.is_empty()
    };
    let mut listed: Vec<usize> = (1..project.scopes.len()).filter(is_listed).collect();
    listed.par_sort_by_key(|&at| &project.scopes[at].name);
    let unknown = listed.iter().filter(|&&at| project.scopes[at].kind == Kind::Unknown).count();
    let mut facts = vec![counted(listed.len() - unknown, "class")];
    facts.extend((unknown > 0).then(|| format!("{} that may be a class or a namespace", counted(unknown, "scope"))));
    let frame = Frame { tabs: page.tabs(&CLASS_TABS), facts, ..page.frame(url::CLASSES, "", "Classes") };

    let layout = page.totals_layout(&project.scopes[ROOT].totals);
    let free = project.scopes.iter().filter(|scope| scope.kind == Kind::Namespace).flat_map(|scope| &scope.functions);
    let functions = Ratio::count(free.map(|id| project.function(*id).1.calls.ran()));
    let no_class = functions.measured().map(|functions| Row {
        name: "(no class)".into(),
        href: Some(page.href(url::NAMESPACES, Anchor::Top)),
        place: "functions of namespaces".into(),
        ..page.totals_row(
            &layout,
            &Totals { functions, ..Totals::default() },
            Some(Totals { functions, ..Totals::default() }),
            false,
        )
    });
    let rows = listed.into_iter().map(|at| page.scope_row(&layout, at, true)).chain(no_class);
    page.write(&frame, page.table(&frame, ("all", ""), layout.columns("Class"), rows)?.as_slice())
}

pub fn folder(site: &Site<'_>, at: usize) -> Result<()> {
    let (folder, page) = (&site.project.folders[at], site.page(site.urls.folders[at].as_str()));
    let frame = Frame {
        crumbs: if at == ROOT { Vec::new() } else { page.folder_crumbs(folder.parent) },
        facts: vec![counted(folder.all_files.len(), "file")],
        cards: page.cards(
            &folder.totals,
            site.analysis.comparison.as_ref().and_then(|comparison| comparison.folders[at]),
            false,
        ),
        ..page.frame(url::FILES, "folder", site.folder_name(at))
    };
    let layout = page.totals_layout(&folder.totals);
    let folders = folder.folders.iter().map(|&inner| page.folder_row(&layout, inner));
    let rows = folders.chain(folder.files.iter().map(|&file| page.file_row(&layout, file, folder.path.len())));
    page.write(&frame, page.table(&frame, ("all", ""), layout.columns("Name"), rows)?.as_slice())
}
