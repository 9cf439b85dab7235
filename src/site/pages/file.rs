//! The page of a source file: its lines, and its functions by class.

use super::file_functions;
use crate::change::blame::Origin;
use crate::change::{Comparison, FileChange};
use crate::index::File;
use crate::model::{Code, CodeCategory, Diagnostic};
use crate::site::colour::Coloured;
use crate::site::context::Site;
use crate::site::parts::frame::{card, cards, folder_crumbs, frame_of};
use crate::site::parts::listing::{Remarks, listing};
use crate::site::parts::source::coloured;
use crate::site::parts::test_sets::TestSets;
use crate::site::url::{self, Anchor};
use crate::site::view::frame::{Alert, Frame, Link};
use crate::site::view::listing::Shift;
use crate::site::view::pages::{self, SourceText};
use crate::site::view::table::Table;
use crate::source::Source;
use crate::support::error::Result;
use crate::support::text::{Grouped, counted, some_of};
use crate::support::threads::locked;

/// A generous estimate of a page's size without its lines and rows, for the buffer.
const FRAME_BYTES: usize = 8192;

/// Returns how many lines the source has, if it is shown.
pub fn write(site: &Site<'_>, at: usize) -> Result<Option<usize>> {
    let (analysis, file, page) = (site.analysis, site.project.any_file(at), site.page(site.urls.files[at].as_str()));
    let options = &analysis.settings.options;
    let patched = analysis.patch.as_ref().and_then(|patch| patch.get(at));
    let change = analysis.comparison.as_ref().and_then(|comparison| comparison.files.get(at)?.as_ref());
    let counts = at < site.project.files.len();
    let mut frame = Frame {
        cards: cards(page, &file.totals, change.map(|change| change.before), false),
        facts: facts(file, counts),
        ..match counts {
            true => Frame {
                crumbs: folder_crumbs(page, file.folder),
                ..frame_of(page, url::FILES, "file", file.file_name(), [at])
            },
            false => frame_of(page, url::UNCOUNTED, "file", file.name.as_str(), [at]),
        }
    };
    frame.cards.extend(patched.and_then(|patched| card(page, "Patch", patched.lines)));

    let has_lines = !file.data.lines.is_empty() || !file.data.branches.is_empty() || !file.left_out.is_empty();
    let code = (has_lines && !options.no_source).then(|| readable_code(site, file, &mut frame)).flatten();
    let text = match &code {
        Some(_) => SourceText::Shown,
        None if options.no_source => SourceText::Withheld,
        None if matches!(file.source, Source::NotCode) => SourceText::NotCode,
        None => SourceText::Missing,
    };
    let (code, tests) =
        (code.unwrap_or_default(), if site.project.has_tests() { TestSets::of(file) } else { TestSets::default() });

    let runs = analysis.blame.iter().flat_map(|blame| {
        blame.files.get(at).into_iter().flatten().map(|(run, origin)| (run, &blame.origins[*origin]))
    });
    let remarks = Remarks {
        origins: runs.map(|(run, origin)| (run.clone(), origin_label(origin))).collect(),
        earlier_tests: analysis.comparison.iter().zip(change).flat_map(earlier_tests).collect(),
    };
    let lost = change.map_or_else(Vec::new, |change| sorted_union(&change.lost.lines, &change.lost.branches));
    let shifts = [
        (Shift::Changed, patched.map_or(&[][..], |patched| &patched.changed)),
        (Shift::Lost, &lost[..]),
        (Shift::Gained, change.map_or(&[][..], |change| &change.gained.lines)),
    ];
    let functions = if counts { file_functions::table(page, at, &tests)? } else { None };
    if has_lines && functions.is_some() {
        let tab = |id, name: String| Link::new(page.href(page.url, Anchor::Named(id)), name);
        frame.tabs = vec![
            tab("source", "Source".into()),
            tab("functions", format!("Functions ({})", Grouped(file.totals.functions.total))),
        ];
    }
    let line_url = options.source_url.as_ref().map(|template| template.replace("{path}", &repository_path(file)));
    let table_bytes = functions.as_ref().map_or(0, Table::bytes);
    let view = pages::File {
        frame,
        listing: has_lines.then(|| listing(file, &code, shifts, &tests, &remarks)).transpose()?,
        text,
        tab_width: options.tab_width.unwrap_or(8).clamp(1, 8),
        file_url: line_url.as_ref().map(|url| url.split('#').next().unwrap_or(url).replace("{line}", "1")),
        line_url,
        functions,
        test_sets: tests.views(&site.project.tests.names),
        test_script: &site.test_script,
    };
    let lines = view.listing.iter().flat_map(|listing| &listing.blocks).map(|block| block.lines.as_str().len());
    site.render(page.url, &view, FRAME_BYTES + table_bytes + lines.sum::<usize>())?;
    Ok(view.listing.filter(|_| view.text == SourceText::Shown).map(|listing| listing.length))
}

fn sorted_union(a: &[u32], b: &[u32]) -> Vec<u32> {
    let mut both = [a, b].concat();
    both.sort_unstable();
    both.dedup();
    both
}

fn earlier_tests<'c>(
    (comparison, change): (&'c Comparison, &'c FileChange),
) -> impl Iterator<Item = (u32, String)> + 'c {
    let (lines, tests) = (&change.lost.lines, &change.earlier_tests);
    // Blank lines and comments may lie within a run.
    let starts = (0..lines.len()).filter(|&at| at == 0 || tests[at] != tests[at - 1] || lines[at] - lines[at - 1] > 3);
    starts.map(|at| (lines[at], some_of(&comparison.tests.names(&tests[at])))).filter(|(_, names)| !names.is_empty())
}

fn origin_label(origin: &Origin) -> String {
    match origin {
        Origin::Commit(commit) => format!("{} · {} · {}", commit.author, commit.time.strftime("%Y-%m-%d"), commit.id),
        other => other.owner().into(),
    }
}

fn facts(file: &File, counts: bool) -> Vec<String> {
    let mut facts = Vec::new();
    if !counts {
        facts.push(format!("Not counted: {}", file.standing()));
    } else if file.category != CodeCategory::Product {
        facts.push(format!("Taken for {} code", file.category.key()));
    }
    let unused = file.functions.iter().filter(|function| file.is_unused(function)).count() as u64;
    let amounts = [
        (unused, "unused function", "counted as missed"),
        (file.lines_excluded(&(0..=u32::MAX)), "line", "excluded"),
        (file.lines_not_built(), "line", "not built"),
    ];
    facts.extend(
        amounts
            .iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, noun, fate)| format!("{} {fate}", counted(*count, noun))),
    );
    if let Some(page) = &file.data.page {
        let origin = if file.data.lines.is_empty() {
            "From a function table, which has no source or line counts"
        } else {
            "From a genhtml site"
        };
        facts.extend(std::iter::once(origin.into()).chain(page.test.clone()).chain(page.date.clone()));
    }
    facts
}

/// The coloured source, if there is one. A source that cannot be read gets an alert on the page, and a warning.
fn readable_code(site: &Site<'_>, file: &File, frame: &mut Frame<'_>) -> Option<Coloured> {
    let warn = |error: &std::io::Error| {
        frame.alerts.push(Alert { text: format!("This source cannot be shown: {error}."), link: None });
        let message = format!("this source cannot be shown: {error}");
        locked(&site.source_warnings).push(Diagnostic::new(Code::UnreadSource, &file.name, None, message));
    };
    Some(coloured(file, file.source.text().inspect_err(warn).ok()??.into()))
}

fn repository_path(file: &File) -> String {
    let found = if let Source::Disk(located) = &file.source { Some(&located.in_project) } else { None };
    url::encoded(file.in_project.as_ref().or(found).unwrap_or(&file.name).trim_start_matches('/'))
}
