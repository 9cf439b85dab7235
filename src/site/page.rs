//! The frame that every page shares, and the sections that fill most of them.

use askama::Template;
use memchr::memmem;

use super::Site;
use super::html::{BAR_STEPS, Bar, Fraction, Link, Rate, Text};
use super::markup::Markup;
use super::table::Table;
use super::treemap::Treemap;
use super::trees::Tree;
use super::trend::Trend;
use super::url::{self, Anchor, Href};
use crate::index::{FunctionId, ROOT};
use crate::model::{Metric, Ratio, Totals};
use crate::support::error::{Error, Result};

/// Stands for rows or lines, which go to the file without being copied into their page. Text from reports cannot imitate it, since its `<` is always escaped.
pub const INSERT: &str = "<insert>";

/// The page that is being made. Links are relative, so they all come from here.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub site: &'a Site<'a>,
    pub url: &'a str,
}

#[derive(Clone)]
pub struct Frame<'a> {
    pub root: &'static str,
    pub site_title: &'a str,
    /// HTML.
    pub header: &'a str,
    /// What the page is about, such as `class`; scripts choose the sidebar by it.
    pub kind: &'static str,
    pub crumbs: Vec<Link<'a>>,
    pub separator: &'static str,
    pub heading: Text<'a>,
    /// For the browser's tab, where the crumbs do not show.
    pub title: Text<'a>,
    pub facts: Vec<String>,
    /// The files that a class is in.
    pub sources: Vec<Link<'a>>,
    pub cards: Vec<Card>,
    pub alerts: Vec<Alert<'a>>,
    pub tabs: Vec<Link<'a>>,
}

impl Frame<'_> {
    pub fn has_estimates(&self) -> bool {
        self.cards.iter().any(|card| card.is_estimated)
    }
}

#[derive(Clone)]
pub struct Card {
    pub title: &'static str,
    pub bar: Bar,
    pub rate: Rate,
    pub fraction: Fraction,
    pub is_estimated: bool,
    pub change: Option<String>,
}

#[derive(Clone)]
pub struct Alert<'a> {
    pub text: String,
    pub link: Option<Link<'a>>,
}

pub struct Section<'a> {
    pub id: &'static str,
    pub title: String,
    pub lead: String,
    pub more: Option<Link<'a>>,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    /// The lead says it all.
    Nothing,
    Table(Table),
    Treemap(Treemap<'a>),
    Trend(Trend),
    Tree(Tree<'a>),
    Links(Vec<Link<'a>>),
    List(Vec<String>),
    /// Safe HTML.
    Notes(String),
}

impl<'a> Section<'a> {
    pub fn new(id: &'static str, title: impl Into<String>, content: Content<'a>) -> Self {
        Self { id, title: title.into(), lead: String::new(), more: None, content }
    }

    pub fn with_lead(self, lead: impl Into<String>) -> Self {
        Self { lead: lead.into(), ..self }
    }
}

#[derive(Template)]
#[template(path = "sections.html", whitespace = "suppress")]
struct Sections<'p, 'a> {
    frame: &'p Frame<'a>,
    sections: &'p [Section<'a>],
}

impl<'a> Page<'a> {
    pub fn href(self, page: &'a str, anchor: Anchor) -> Href<'a> {
        Href::new(self.url, page, anchor)
    }

    pub fn link(self, page: &'a str, text: impl Into<Text<'a>>) -> Link<'a> {
        Link::new(self.href(page, Anchor::Top), text)
    }

    pub fn file_href(self, file: usize, anchor: Anchor) -> Href<'a> {
        self.href(self.site.urls.files[file].as_str(), anchor)
    }

    pub fn function_href(self, id: FunctionId) -> Href<'a> {
        self.file_href(id.file as usize, Anchor::of_function(self.site.project.function(id).1, id.index))
    }

    /// Tabs that lead to other pages.
    pub fn tabs(self, tabs: &[(&'a str, &'a str)]) -> Vec<Link<'a>> {
        tabs.iter().map(|&(page, text)| Link { is_current: page == self.url, ..self.link(page, text) }).collect()
    }

    /// `within` is the page of the top navigation that this one belongs to.
    pub fn frame(self, within: &str, kind: &'static str, heading: impl Into<Text<'a>>) -> Frame<'a> {
        let heading = heading.into();
        Frame {
            root: url::root_of(self.url),
            site_title: self.site.analysis.settings.title(),
            header: self.site.headers.get(self.url, within),
            kind,
            crumbs: Vec::new(),
            separator: "/",
            title: heading.clone(),
            heading,
            facts: Vec::new(),
            sources: Vec::new(),
            cards: Vec::new(),
            alerts: Vec::new(),
            tabs: Vec::new(),
        }
    }

    /// The way down to `folder`, and `folder` itself.
    pub fn folder_crumbs(self, folder: usize) -> Vec<Link<'a>> {
        let folders = &self.site.project.folders;
        let upwards = std::iter::successors(Some(folder), |&at| (at != ROOT).then(|| folders[at].parent));
        let mut crumbs: Vec<_> =
            upwards.map(|at| self.link(self.site.urls.folders[at].as_str(), self.site.folder_name(at))).collect();
        crumbs.reverse();
        crumbs
    }

    pub fn card(self, title: &'static str, ratio: Ratio) -> Card {
        Card {
            title,
            bar: self.site.bar(ratio),
            rate: Rate(ratio),
            fraction: Fraction(ratio),
            is_estimated: false,
            change: None,
        }
    }

    /// One for each metric that was measured.
    pub fn cards(self, totals: &Totals, before: Option<Totals>, is_estimated: bool) -> Vec<Card> {
        let card = |(metric, ratio): (Metric, Ratio)| Card {
            is_estimated: is_estimated && metric.is_by_line(),
            change: before.and_then(|before| ratio.change_since(before.get(metric))),
            ..self.card(metric.title(), ratio)
        };
        totals.measured().map(card).collect()
    }

    pub fn write(self, frame: &Frame<'a>, sections: &[Section<'a>]) -> Result<()> {
        let tables = sections.iter().filter_map(|section| match &section.content {
            Content::Table(table) => Some(&table.rows),
            _ => None,
        });
        self.site.render(self.url, &Sections { frame, sections }, tables)
    }
}

impl<'a> Site<'a> {
    pub fn page(&'a self, url: &'a str) -> Page<'a> {
        Page { site: self, url }
    }

    /// Writes a page, with each of `inserts` where its template has an [`INSERT`].
    pub fn render<'m>(
        &self,
        path: &str,
        view: &impl Template,
        inserts: impl IntoIterator<Item = &'m Markup>,
    ) -> Result<()> {
        let (mut text, mut parts) = (String::with_capacity(4096), Vec::with_capacity(8));
        view.render_into(&mut text).map_err(|error| Error::new(format!("cannot render {path}: {error}")))?;
        let mut rest = text.as_bytes();
        for insert in inserts {
            let at = memmem::find(rest, INSERT.as_bytes());
            let at = at.ok_or_else(|| Error::new(format!("cannot render {path}: its template lacks a part")))?;
            parts.extend([&rest[..at], insert.as_bytes()]);
            rest = &rest[at + INSERT.len()..];
        }
        parts.push(rest);
        self.writer.write(path, &parts)
    }

    pub fn bar(&self, ratio: Ratio) -> Bar {
        Bar { level: self.level(ratio), steps: ratio.in_steps(BAR_STEPS).unwrap_or(0) }
    }

    pub fn folder_name(&self, folder: usize) -> &'a str {
        Some(self.project.folders[folder].name.as_str()).filter(|name| !name.is_empty()).unwrap_or("All files")
    }
}
