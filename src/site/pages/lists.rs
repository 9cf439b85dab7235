//! The flat lists of all files and all classes, and the page of a folder.

use crate::index::{Kind, Project, ROOT, Scope};
use crate::model::{CodeCategory, Ratio, Totals};
use crate::site::context::{Page, Site};
use crate::site::parts::frame::{cards, folder_crumbs, frame_of, tabs, top_frame};
use crate::site::parts::long_table::paged;
use crate::site::parts::table::{code_names, names};
use crate::site::parts::totals::{self, Item};
use crate::site::url;
use crate::site::view::frame::Frame;
use crate::site::view::pages::List;
use crate::site::view::table::Heading;
use crate::support::error::Result;
use crate::support::text::{Grouped, counted};

pub const FILE_TABS: [(&str, &str); 2] = [(url::FILES, "All files"), (url::FOLDERS, "Folder tree")];

pub fn class_tabs(project: &Project) -> Vec<(&'static str, &'static str)> {
    let lists = match project.is_all_product() {
        true => &[(url::CLASSES, "All classes")][..],
        false => &[(url::CLASSES, "Product"), (url::OTHER_CLASSES, "Test and third-party")],
    };
    [lists, &[(url::NAMESPACES, "Namespace tree")]].concat()
}

fn write<'a>(page: Page<'a>, frame: &Frame<'a>, first: Heading, items: impl Iterator<Item = Item<'a>>) -> Result<()> {
    page.write(&List { frame, table: paged(page, frame, ("all", ""), &totals::plan(page, first, items))? })
}

pub fn files(site: &Site<'_>) -> Result<()> {
    let (files, page) = (site.project.files.len(), site.page(url::FILES));
    let frame = Frame {
        tabs: tabs(page, FILE_TABS),
        facts: vec![counted(files, "file")],
        ..top_frame(page, url::FILES, "Files")
    };
    write(page, &frame, names("file", "File"), (0..files).map(|at| Item::File(at, 0)))
}

pub fn classes(site: &Site<'_>) -> Result<()> {
    class_list(site.page(url::CLASSES), true)?;
    if site.project.is_all_product() { Ok(()) } else { class_list(site.page(url::OTHER_CLASSES), false) }
}

fn class_list(page: Page<'_>, of_product: bool) -> Result<()> {
    let (project, scopes) = (page.site.project, &page.site.project.scopes);
    let belongs = |category: CodeCategory| (category == CodeCategory::Product) == of_product;
    let mut listed: Vec<usize> =
        (1..scopes.len()).filter(|&at| scopes[at].acts_as_class() && belongs(scopes[at].category)).collect();
    listed.sort_by_key(|&at| &scopes[at].name);
    let mut facts = vec![counted(listed.len(), "class")];
    let unsure = listed.iter().filter(|&&at| scopes[at].kind == Kind::Unknown).count();
    facts.extend(
        (unsure > 0).then(|| format!("for {} of them, the names do not rule out a namespace", Grouped(unsure as u64))),
    );
    let frame = Frame { tabs: tabs(page, class_tabs(project)), facts, ..top_frame(page, url::CLASSES, "Classes") };

    let free = scopes.iter().filter(|scope| Scope::acts_as_namespace(scope)).flat_map(|scope| &scope.functions);
    let free = free.map(|id| project.function(*id)).filter(|(file, _)| belongs(file.category));
    let no_class =
        Totals { functions: Ratio::count(free.map(|(_, function)| function.calls.ran())), ..Totals::default() };
    let last = no_class.functions.measured().map(|_| Item::NoClass(&no_class));
    write(page, &frame, code_names("class", "Class"), listed.into_iter().map(|at| Item::Scope(at, true)).chain(last))
}

pub fn folder(site: &Site<'_>, at: usize) -> Result<()> {
    let (folder, page) = (&site.project.folders[at], site.page(site.urls.folders[at].as_str()));
    let before = site.analysis.comparison.as_ref().and_then(|comparison| comparison.folders[at]);
    let frame = Frame {
        crumbs: if at == ROOT { Vec::new() } else { folder_crumbs(page, folder.parent) },
        facts: vec![counted(folder.all_files.len(), "file")],
        cards: cards(page, &folder.totals, before, false),
        ..frame_of(page, url::FILES, "folder", site.folder_name(at), site.project.folders[at].all_files.clone())
    };
    let files = folder.files.iter().map(|&file| Item::File(file, folder.path.len()));
    write(page, &frame, names("name", "Name"), folder.folders.iter().copied().map(Item::Folder).chain(files))
}
