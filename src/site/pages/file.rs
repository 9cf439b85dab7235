//! The page of a source file: its lines, and its functions by class.

use askama::Template;

use super::file_functions;
use crate::index::File;
use crate::model::{Code, Diagnostic, TestId, TestSet};
use crate::site::html::{Link, Text};
use crate::site::listing::{self, Listing, TestSets};
use crate::site::page::{Alert, Frame, INSERT};
use crate::site::table::Table;
use crate::site::url::{self, Anchor};
use crate::site::{Site, code, fit};
use crate::source::Source;
use crate::support::error::{Error, Result};
use crate::support::stages::locked;
use crate::support::text::Grouped;

/// A set of more tests than this names only its first few; a script lists the rest.
const MOST_NAMED_TESTS: usize = 10;

#[derive(Template)]
#[template(path = "file.html", whitespace = "suppress")]
struct FilePage<'a> {
    frame: Frame<'a>,
    functions: Option<Table>,
    listing: Option<Listing>,
    /// Why the lines have no text.
    without_text: Option<&'static str>,
    has_changes: bool,
    tab_width: u8,
    /// With `{line}` still in it, and for the whole file.
    line_url: Option<String>,
    file_url: Option<String>,
    test_sets: Vec<TestSetLine<'a>>,
}

struct TestSetLine<'a> {
    /// The lowest number of its tests. From there on, `bits` has six tests to a character.
    lowest: TestId,
    bits: String,
    names: Text<'a>,
}

pub fn write(site: &Site<'_>, at: usize) -> Result<()> {
    let (analysis, file, page) = (site.analysis, &site.project.files[at], site.page(site.urls.files[at].as_str()));
    let options = &analysis.settings.options;
    let patched = analysis.patch.as_ref().and_then(|patch| patch.files.get(&at));
    let before = analysis.comparison.as_ref().and_then(|comparison| Some(comparison.files[at].as_ref()?.before));
    let mut frame = Frame {
        crumbs: page.folder_crumbs(file.folder),
        cards: page.cards(&file.totals, before, false),
        facts: facts(file),
        ..page.frame(url::FILES, "file", file.file_name())
    };
    frame.cards.extend(patched.and_then(|patched| patched.lines.measured()).map(|lines| page.card("Patch", lines)));

    let mut sets = site.project.has_tests().then(TestSets::default);
    let has_lines = !file.data.lines.is_empty() || !file.data.branches.is_empty();
    let text = if has_lines && !options.no_source { file.source.text() } else { Ok(None) };
    let text = text
        .inspect_err(|error| warn(site, file, &mut frame, Code::UnreadSource, &format!("cannot be shown: {error}")))
        .ok()
        .flatten();
    let ends = code::line_ends(text.as_deref().unwrap_or_default());
    if let Some(how) = text
        .as_deref()
        .filter(|_| matches!(file.source, Source::Disk(_)))
        .and_then(|text| fit::misfit(file, text, &ends))
    {
        warn(
            site,
            file,
            &mut frame,
            Code::StaleSource,
            &format!("no longer fits its report: {how}; use the revision that was measured"),
        );
    }
    let changed = patched.map_or(&[][..], |patched| &patched.changed);
    let list = || listing::Writer::list(file, (text.as_deref().unwrap_or_default(), &ends), changed, sets.as_mut());
    let listing = has_lines.then(list).transpose().map_err(|_| Error::new(format!("cannot render {}", file.name)))?;
    let functions = file_functions::table(page, at, sets.as_mut());
    if listing.is_some() && functions.is_some() {
        let tab = |id, name: String| Link::new(page.href(page.url, Anchor::Named(id)), name);
        frame.tabs = vec![
            tab("source", "Source".into()),
            tab("functions", format!("Functions ({})", Grouped(file.totals.functions.total))),
        ];
    }

    let line_url = options.source_url.as_ref().map(|template| template.replace("{path}", &repository_path(file)));
    let view = FilePage {
        without_text: text.is_none().then_some(if options.no_source {
            "This site was built without source code."
        } else {
            "The source was not found, so only the measured lines are listed. Build with --source-root to show it."
        }),
        has_changes: !changed.is_empty(),
        tab_width: options.tab_width.unwrap_or(8).clamp(1, 8),
        file_url: line_url.as_ref().map(|url| url.split('#').next().unwrap_or(url).replace("{line}", "1")),
        line_url,
        test_sets: sets
            .iter()
            .flat_map(|sets| &sets.sets)
            .map(|set| test_set_line(set, &site.project.tests.names))
            .collect(),
        frame,
        functions,
        listing,
    };
    let inserts =
        view.listing.iter().map(|listing| &listing.html).chain(view.functions.iter().map(|table| &table.rows));
    site.render(page.url, &view, inserts)
}

fn facts(file: &File) -> Vec<String> {
    let Some(page) = &file.data.page else { return Vec::new() };
    let origin = if file.data.lines.is_empty() {
        "From a function table, which has no source or line counts"
    } else {
        "From a genhtml site"
    };
    std::iter::once(origin.into()).chain(page.test.clone()).chain(page.date.clone()).collect()
}

/// Says on the page and in the log what is wrong with the source.
fn warn(site: &Site<'_>, file: &File, frame: &mut Frame<'_>, code: Code, fault: &str) {
    frame.alerts.push(Alert { text: format!("This source {fault}."), link: None });
    locked(&site.source_warnings).push(Diagnostic::new(code, &file.name, None, format!("this source {fault}")));
}

fn repository_path(file: &File) -> String {
    let path = if let Source::Disk(located) = &file.source { &located.in_project } else { &file.name };
    let encoded = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).into()
        } else {
            format!("%{byte:02X}")
        }
    };
    path.trim_start_matches('/').bytes().map(encoded).collect()
}

fn test_set_line<'a>(set: &TestSet, tests: &[String]) -> TestSetLine<'a> {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    let mut sixes: Vec<u8> = Vec::new();
    let lowest = set.iter().next().unwrap_or_default();
    for test in set.iter().map(|test| (test - lowest) as usize) {
        sixes.resize(test / 6 + 1, 0);
        sixes[test / 6] |= 1 << (test % 6);
    }
    let named = if set.len() > MOST_NAMED_TESTS { 3 } else { set.len() };
    let mut names = set.iter().take(named).map(|test| tests[test as usize].as_str()).collect::<Vec<_>>().join(", ");
    if set.len() > named {
        names += &format!(" and {} more", Grouped((set.len() - named) as u64));
    }
    TestSetLine {
        lowest,
        bits: sixes.into_iter().map(|six| char::from(DIGITS[usize::from(six)])).collect(),
        names: names.into(),
    }
}
