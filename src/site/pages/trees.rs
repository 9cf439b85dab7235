//! The trees of folders and of scopes: as pages, and as data for the sidebar.

use super::lists::{FILE_TABS, class_tabs};
use crate::index::ROOT;
use crate::model::{CodeCategory, Metric, Ratio, Totals};
use crate::site::context::{Page, Site};
use crate::site::parts::frame::{tabs, top_frame};
use crate::site::url;
use crate::site::view::charts::{Tree, TreeItem};
use crate::site::view::frame::Frame;
use crate::site::view::pages::TreePage;
use crate::support::error::Result;

/// A tree page stops at the depth that would exceed this many nodes. The pages that it links to go on from there.
const MOST_NODES: usize = 2000;
/// Levels are open while no more nodes than this show.
const MOST_OPEN: usize = 150;
const MOST_DEPTH: usize = 40;

struct Node<'a> {
    parent: usize,
    name: &'a str,
    url: &'a str,
    totals: &'a Totals,
    /// The figure that is shown.
    leading: (Metric, Ratio),
    is_estimated: bool,
    category: CodeCategory,
    /// Whether it is a folder or a namespace. Tree pages show only those; the sidebar also has files and classes.
    is_container: bool,
}

pub fn write(site: &Site<'_>) -> Result<()> {
    let (project, urls) = (site.project, &site.urls);
    let folders = project.folders.iter().enumerate().map(|(at, folder)| Node {
        parent: folder.parent,
        name: site.folder_name(at),
        url: urls.folders[at].as_str(),
        totals: &folder.totals,
        leading: folder.totals.leading(),
        is_estimated: false,
        category: folder.category,
        is_container: true,
    });
    let files = project.files.iter().zip(&urls.files).map(|(file, url)| Node {
        parent: file.folder,
        name: file.file_name(),
        url: url.as_str(),
        totals: &file.totals,
        leading: file.totals.leading(),
        is_estimated: false,
        category: file.category,
        is_container: false,
    });
    let scopes = project.scopes.iter().enumerate().map(|(at, scope)| Node {
        parent: scope.parent,
        name: if at == ROOT { "Global scope" } else { scope.own_name() },
        url: urls.scopes[at].as_str(),
        totals: &scope.totals,
        leading: scope.leading(),
        is_estimated: scope.is_estimated,
        category: scope.category,
        is_container: scope.acts_as_namespace(),
    });
    let write = |stem: &str, nodes: Vec<Node<'_>>, url, (within, heading), tab_list: Vec<_>| {
        let page = site.page(url);
        let frame = Frame { tabs: tabs(page, tab_list), ..top_frame(page, within, heading) };
        page.write(&TreePage { frame, tree: tree(page, &nodes) })?;
        write_sidebar(site, stem, &nodes)
    };
    let files =
        write("tree/files", folders.chain(files).collect(), url::FOLDERS, (url::FILES, "Files"), FILE_TABS.into())?;
    let scopes =
        write("tree/scopes", scopes.collect(), url::NAMESPACES, (url::CLASSES, "Classes"), class_tabs(project))?;
    // This index has a fixed name, so that pages need not hold the hashed names and change with each build.
    site.output
        .write_data("tree/index.js", serde_json::json!({ "files": files, "scopes": scopes }).to_string().as_bytes())
}

/// Writes the sidebar's data, whose fields `assets/js/sidebar.js` describes. Returns the script's path.
fn write_sidebar(site: &Site<'_>, stem: &str, nodes: &[Node<'_>]) -> Result<String> {
    let whole = nodes[ROOT].totals.leading().0;
    let entry = |node: &Node<'_>| {
        let (metric, ratio) = node.leading;
        let figure = site.figure(ratio, false).map(|figure| (figure.rate.0, figure.bar.level.class()));
        let remarks = u8::from(metric != whole)
            | u8::from(node.is_estimated && metric.is_by_line()) << 1
            | u8::from(node.category != CodeCategory::Product) << 2;
        (figure.map(|figure| figure.0), figure.map_or("", |figure| figure.1), remarks)
    };
    let entries = nodes
        .iter()
        .map(|node| (node, entry(node)))
        .map(|(node, (tenths, level, remarks))| (node.parent, node.name, node.url, tenths, level, remarks));
    site.write_stamped(stem, &(whole.key(), entries.collect::<Vec<_>>()))
}

fn tree<'a>(page: Page<'a>, nodes: &[Node<'a>]) -> Tree<'a> {
    let whole = nodes[ROOT].totals.leading().0;
    let mut children: Vec<Vec<usize>> = vec![Vec::new(); nodes.len()];
    for (at, node) in nodes.iter().enumerate().skip(1).filter(|(_, node)| node.is_container) {
        children[node.parent].push(at);
    }
    children.iter_mut().for_each(|children| children.sort_by_key(|&child| (nodes[child].category, nodes[child].name)));
    let (mut level, mut count, mut depth, mut open_depth) = (vec![ROOT], 1, 0, 1);
    while !level.is_empty() && depth < MOST_DEPTH {
        level = level.iter().flat_map(|&node| &children[node]).copied().collect();
        count += level.len();
        if count > MOST_NODES {
            break;
        }
        depth += 1;
        open_depth = if count <= MOST_OPEN { depth } else { open_depth };
    }

    let mut items: Vec<TreeItem<'a>> = Vec::new();
    let mut pending = vec![(ROOT, 0)];
    while let Some((at, level)) = pending.pop() {
        let (node, has_children) = (&nodes[at], level < depth && !children[at].is_empty());
        pending.extend(children[at].iter().rev().filter(|_| has_children).map(|&child| (child, level + 1)));
        let closes = level.saturating_sub(pending.last().map_or(0, |(_, next)| *next));
        let (metric, ratio) = node.leading;
        items.push(TreeItem {
            link: page.link(node.url, node.name),
            figure: page.site.figure(ratio, node.is_estimated && metric.is_by_line()),
            other_metric: (metric != whole).then_some(metric),
            has_children,
            is_open: level < open_depth,
            closes,
        });
    }
    Tree { metric: whole, items }
}
