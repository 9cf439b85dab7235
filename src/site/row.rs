//! A row of a table, and its markup.
//!
//! A site has millions of rows, and a template would take a call through a pointer for every piece of one.

use std::fmt::{self, Write};

use super::html::{Bar, Fraction, Link, Number, Rate, Text};
use super::markup::Markup;
use super::url::{Anchor, Href};
use crate::support::text::WriteNumber;

pub enum Cell<'a> {
    Dash,
    Rate {
        bar: Bar,
        rate: Rate,
        fraction: Fraction,
        is_estimated: bool,
    },
    Fraction {
        bar: Bar,
        fraction: Fraction,
        is_estimated: bool,
    },
    Number(Number),
    /// A number that leads to a place on this page.
    LinkedNumber(Anchor, Number),
    Calls(Bar, Number),
    /// In percentage points, with its CSS class.
    Change(&'static str, String),
    Text(Text<'a>),
    Links(Vec<Link<'a>>),
}

/// A symbol of a function.
pub struct SymbolLine<'a> {
    /// Left out where the line above has the same.
    pub demangled: Text<'a>,
    pub raw: Text<'a>,
    /// Left out for a function's only symbol.
    pub calls: Option<Number>,
    pub remark: &'static str,
}

/// Static text in it is written as it is; all else is escaped.
#[derive(Default)]
pub struct Row<'a> {
    pub anchor: Option<Anchor>,
    /// `g` heads a group, and `f` is fully covered. For functions: `r` ran, `p` partly ran and `n` never ran.
    pub class: &'static str,
    /// The scope that a script names beside a group's rows when sorting breaks it up; empty if that is `name`.
    pub group_scope: Option<Text<'a>>,
    /// How many columns a group's heading spans; 0 for other rows.
    pub span: usize,
    pub qualifier: Text<'a>,
    pub name: Text<'a>,
    pub href: Option<Href<'a>>,
    pub suffix: Text<'a>,
    pub tag: &'static str,
    pub place: Text<'a>,
    pub symbols: Vec<SymbolLine<'a>>,
    /// A function's symbols are listed once, on its file's page. On other pages, this is its row there.
    pub listed_as: Option<u32>,
    pub cells: Vec<Cell<'a>>,
}

impl<'a> Row<'a> {
    pub fn group(name: impl Into<Text<'a>>, href: Option<Href<'a>>, suffix: String, span: usize) -> Self {
        Self { class: "g", span, name: name.into(), href, suffix: suffix.into(), ..Self::default() }
    }

    pub fn write(&self, out: &mut Markup) -> fmt::Result {
        self.write_start(out)?;
        enclose("<span>", &self.qualifier, "</span>", out)?;
        match self.href {
            Some(href) => write_link(href, &self.name, out)?,
            None => enclose("<b>", &self.name, "</b>", out)?,
        }
        enclose("<i>", &self.suffix, "</i>", out)?;
        if !self.tag.is_empty() {
            out.push(" <em>");
            out.push(self.tag);
            out.push("</em>");
        }
        enclose(" <u>", &self.place, "</u>", out)?;
        if !self.symbols.is_empty() {
            write_symbols(&self.symbols, out)?;
        }
        self.cells.iter().try_for_each(|cell| cell.write(out))
    }

    fn write_start(&self, out: &mut Markup) -> fmt::Result {
        out.push("<tr");
        if let Some(anchor) = self.anchor {
            out.push(" id=");
            anchor.write(out)?;
        }
        match self.class.len() {
            0 => {}
            1 => {
                out.push(" class=");
                out.push(self.class);
            }
            _ => [" class=\"", self.class, "\""].into_iter().for_each(|part| out.push(part)),
        }
        if let Some(index) = self.listed_as {
            out.push(" data-f=");
            out.write_number(index.into())?;
        }
        match &self.group_scope {
            None => {}
            Some(scope) if scope.is_empty() => out.push(" data-q"),
            Some(scope) => {
                for (at, piece) in scope.0.split('"').enumerate() {
                    out.push(if at == 0 { " data-q=\"" } else { "&quot;" });
                    Text::from(piece).write(out)?;
                }
                out.push("\"");
            }
        }
        if self.span == 0 {
            return out.write_str("><td>");
        }
        out.push("><th colspan=");
        out.write_number(self.span as u64)?;
        out.write_char('>')
    }
}

impl Cell<'_> {
    fn write(&self, out: &mut Markup) -> fmt::Result {
        match self {
            Self::Dash => out.write_str("<td>–"),
            Self::Rate { bar, rate, fraction, is_estimated } => {
                start_bar(*bar, *is_estimated, out)?;
                rate.write(out)?;
                out.push(" <i>");
                fraction.write(out)?;
                out.write_str("</i>")
            }
            Self::Fraction { bar, fraction, is_estimated } => {
                start_bar(*bar, *is_estimated, out)?;
                fraction.write(out)
            }
            Self::Number(number) => {
                out.push("<td>");
                number.write(out)
            }
            Self::LinkedNumber(anchor, number) => {
                out.push("<td><a href=#");
                anchor.write(out)?;
                out.push(">");
                number.write(out)?;
                out.write_str("</a>")
            }
            Self::Calls(bar, number) => {
                start_bar(*bar, false, out)?;
                number.write(out)
            }
            Self::Change(class, change) => {
                ["<td class=", class, ">"].into_iter().for_each(|part| out.push(part));
                Text::from(change.as_str()).write(out)
            }
            Self::Text(text) => {
                out.push("<td class=text>");
                text.write(out)
            }
            Self::Links(links) => {
                out.push("<td class=text>");
                links.iter().enumerate().try_for_each(|(at, link)| {
                    out.push(if at > 0 { ", " } else { "" });
                    write_link(link.href, &link.text, out)
                })
            }
        }
    }
}

fn start_bar(bar: Bar, is_estimated: bool, out: &mut Markup) -> fmt::Result {
    out.push("<td class=");
    bar.write(out)?;
    if is_estimated { out.write_str(">~") } else { out.write_char('>') }
}

fn write_symbols(symbols: &[SymbolLine<'_>], out: &mut Markup) -> fmt::Result {
    if symbols.len() == 1 {
        out.push("<details><summary>symbol</summary>");
    } else {
        out.push("<details><summary>");
        out.write_number(symbols.len() as u64)?;
        out.push(" symbols</summary>");
    }
    for symbol in symbols {
        out.push("<p>");
        symbol.demangled.write(out)?;
        enclose("<q>", &symbol.raw, "</q>", out)?;
        if let Some(calls) = symbol.calls {
            out.push("<u>");
            calls.write(out)?;
            out.push("×");
            if !symbol.remark.is_empty() {
                [" ", symbol.remark].into_iter().for_each(|part| out.push(part));
            }
            out.push("</u>");
        }
    }
    out.write_str("</details>")
}

fn write_link(href: Href<'_>, text: &Text<'_>, out: &mut Markup) -> fmt::Result {
    out.push("<a href=");
    href.write(out)?;
    out.push(">");
    text.write(out)?;
    out.write_str("</a>")
}

/// Nothing if there is no text.
#[inline(always)]
fn enclose(open: &str, text: &Text<'_>, close: &str, out: &mut Markup) -> fmt::Result {
    if text.is_empty() {
        return Ok(());
    }
    out.push(open);
    text.write(out)?;
    out.write_str(close)
}
