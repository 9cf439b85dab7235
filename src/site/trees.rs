//! The trees of folders and of scopes: as pages, and as data for the sidebar.

use askama::Template;

use super::Site;
use super::html::{Bar, Fraction, Link, Rate};
use super::page::{Content, Section};
use super::pages::lists::{CLASS_TABS, FILE_TABS};
use super::url;
use crate::index::ROOT;
use crate::model::Ratio;
use crate::support::error::Result;

/// A tree page stops at the depth that would pass this; the pages that it links to go on from there.
const MOST_NODES: usize = 2000;
/// Levels are open while no more nodes than this show.
const MOST_OPEN: usize = 150;
const MOST_DEPTH: usize = 40;

struct Node<'a> {
    parent: usize,
    name: &'a str,
    url: &'a str,
    ratio: Ratio,
    /// Files and classes are only in the sidebar; their lists have the other pages.
    is_container: bool,
}

#[derive(Template)]
#[template(path = "tree.html", whitespace = "suppress")]
pub struct Tree<'a> {
    items: Vec<Item<'a>>,
}

struct Item<'a> {
    link: Link<'a>,
    bar: Bar,
    rate: Rate,
    fraction: Fraction,
    has_children: bool,
    is_open: bool,
    /// How many branches end after it.
    closes: usize,
}

pub fn write(site: &Site<'_>) -> Result<()> {
    let (project, urls) = (site.project, &site.urls);
    let folders = project.folders.iter().enumerate().map(|(at, folder)| Node {
        parent: folder.parent,
        name: site.folder_name(at),
        url: urls.folders[at].as_str(),
        ratio: folder.totals.leading().1,
        is_container: true,
    });
    let files = project.files.iter().zip(&urls.files).map(|(file, url)| Node {
        parent: file.folder,
        name: file.file_name(),
        url: url.as_str(),
        ratio: file.totals.leading().1,
        is_container: false,
    });
    let scopes = project.scopes.iter().enumerate().map(|(at, scope)| Node {
        parent: scope.parent,
        name: if at == ROOT { "Global scope" } else { scope.own_name() },
        url: urls.scopes[at].as_str(),
        ratio: scope.totals.leading().1,
        is_container: scope.acts_as_namespace(),
    });
    let trees = [
        ("tree/files.js", folders.chain(files).collect::<Vec<_>>(), url::FOLDERS, url::FILES, "Files", FILE_TABS),
        ("tree/scopes.js", scopes.collect(), url::NAMESPACES, url::CLASSES, "Classes", CLASS_TABS),
    ];
    for (script, nodes, url, within, heading, tabs) in trees {
        let data = nodes
            .iter()
            .map(|node| (node.parent, node.name, node.url, node.ratio.in_steps(100), site.level(node.ratio).class()));
        site.write_data(script, &data.collect::<Vec<_>>())?;
        let page = site.page(url);
        let frame = super::page::Frame { tabs: page.tabs(&tabs), ..page.frame(within, "", heading) };
        page.write(&frame, &[Section::new("tree", "", Content::Tree(tree(site, url, &nodes)))])?;
    }
    Ok(())
}

fn tree<'a>(site: &'a Site<'a>, url: &'a str, nodes: &[Node<'a>]) -> Tree<'a> {
    let mut children: Vec<Vec<usize>> = vec![Vec::new(); nodes.len()];
    for (at, node) in nodes.iter().enumerate().skip(1).filter(|(_, node)| node.is_container) {
        children[node.parent].push(at);
    }
    children.iter_mut().for_each(|children| children.sort_by_key(|&child| nodes[child].name));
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

    let mut items: Vec<Item<'a>> = Vec::new();
    let mut pending = vec![(ROOT, 0)];
    while let Some((at, level)) = pending.pop() {
        let (node, has_children) = (&nodes[at], level < depth && !children[at].is_empty());
        pending.extend(children[at].iter().rev().filter(|_| has_children).map(|&child| (child, level + 1)));
        let closes = level.saturating_sub(pending.last().map_or(0, |(_, next)| *next));
        let (link, ratio) = (site.page(url).link(node.url, node.name), node.ratio);
        items.push(Item {
            link,
            bar: site.bar(ratio),
            rate: Rate(ratio),
            fraction: Fraction(ratio),
            has_children,
            is_open: level < open_depth,
            closes,
        });
    }
    Tree { items }
}
