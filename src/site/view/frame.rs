//! What every page has around its content.

use super::figure::{Change, Figure};
use crate::model::Metric;
use crate::site::escape::Text;
use crate::site::url::Href;

#[derive(Clone)]
pub struct Frame<'a> {
    /// The way up to the top of the site.
    pub root: &'static str,
    pub site_title: Text<'a>,
    pub navigation: Vec<Link<'a>>,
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

#[derive(Clone)]
pub struct Card {
    pub title: &'static str,
    pub figure: Figure,
    pub change: Option<Change>,
}

impl Card {
    /// Whether this is a symbols card that equals the functions card, as in C, where each function has one symbol.
    pub fn repeats_functions(&self, cards: &[Self]) -> bool {
        let is_alike = |other: &Self| {
            other.title == Metric::Functions.title() && other.figure.fraction.0 == self.figure.fraction.0
        };
        self.title == Metric::Symbols.title() && cards.iter().any(is_alike)
    }

    pub fn has_estimates(cards: &[Self]) -> bool {
        cards.iter().any(|card| card.figure.is_estimated)
    }
}

#[derive(Clone)]
pub struct Alert<'a> {
    pub text: String,
    pub link: Option<Link<'a>>,
}

#[derive(Clone)]
pub struct Link<'a> {
    pub href: Href<'a>,
    pub text: Text<'a>,
    pub is_current: bool,
}

impl<'a> Link<'a> {
    pub fn new(href: Href<'a>, text: impl Into<Text<'a>>) -> Self {
        Self { href, text: text.into(), is_current: false }
    }
}
