//! The page of a source file: its functions by class, and its lines.

use askama::Template;
use foldhash::{HashMap, HashSet};

use crate::error::{Error, Result};
use crate::index::{File, Function, FunctionId, Member, ROOT, State};
use crate::model::{Code, Diagnostic, TestSet};
use crate::site::html::{Link, Number, Text};
use crate::site::listing::{self, Listing, TestSets};
use crate::site::page::{Alert, Frame, Page};
use crate::site::rows::{FunctionLayout, count_cell};
use crate::site::table::{Cell, Column, Row, SymbolLine, Table};
use crate::site::url::{self, Anchor};
use crate::site::{Site, code, fit};
use crate::source::Source;
use crate::stages::locked;
use crate::symbol::is_lambda;
use crate::text::{Grouped, counted};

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
    /// Six tests to a character.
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
    let functions = functions(page, at, sets.as_mut())?;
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
        test_sets: sets.iter().flat_map(|sets| &sets.sets).map(|set| test_set_line(set, &site.project.tests)).collect(),
        frame,
        functions,
        listing,
    };
    let expected = view.listing.as_ref().map_or(0, |listing| listing.html.len())
        + view.functions.as_ref().map_or(0, |table| table.rows.len());
    site.render(page.url, &view, expected + expected / 16)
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
    for test in set.iter().map(|test| test as usize) {
        sixes.resize(test / 6 + 1, 0);
        sixes[test / 6] |= 1 << (test % 6);
    }
    let named = if set.len() > MOST_NAMED_TESTS { 3 } else { set.len() };
    let mut names = set.iter().take(named).map(|test| tests[test as usize].as_str()).collect::<Vec<_>>().join(", ");
    if set.len() > named {
        names += &format!(" and {} more", Grouped((set.len() - named) as u64));
    }
    TestSetLine {
        bits: sixes.into_iter().map(|six| char::from(DIGITS[usize::from(six)])).collect(),
        names: names.into(),
    }
}

/// A scope and, for lambdas of a function that is elsewhere, that function's name.
type GroupKey<'f> = (usize, Option<&'f str>);

/// Grouped by scope, in the order of the source. Lambdas whose function is not in this file get a group of their own.
fn functions(page: Page<'_>, at: usize, mut sets: Option<&mut TestSets>) -> Result<Option<Table>> {
    let file = &page.site.project.files[at];
    if file.data.symbols.is_empty() {
        return Ok(None);
    }
    let has_locals = file.homes.iter().any(|home| !home.split().1.is_empty());
    let present: HashSet<(usize, &str)> =
        file.functions.iter().filter(|_| has_locals).map(|f| (file.home(f).scope, &*f.name)).collect();
    let mut groups: Vec<(GroupKey<'_>, Vec<FunctionId>)> = Vec::new();
    let mut places: HashMap<GroupKey<'_>, usize> = HashMap::default();
    for (id, function) in page.site.project.functions_of(at).zip(&file.functions) {
        let home = file.home(function);
        let key = (
            home.scope,
            home.split()
                .1
                .first()
                .map(|outer| outer.name.as_str())
                .filter(|outer| !present.contains(&(home.scope, outer))),
        );
        let place = *places.entry(key).or_insert_with(|| {
            groups.push((key, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(id);
    }

    let layout = FunctionLayout::of(file.functions.iter());
    let mut columns = layout.columns("Function");
    let has_tests = sets.is_some() && file.data.symbols.iter().any(|symbol| !symbol.tests.is_empty());
    columns.extend(has_tests.then_some(Column::number("Tests")));
    let mut rows = Vec::with_capacity(file.functions.len() + groups.len() + 1);
    for ((scope, outer), ids) in &groups {
        let functions = || ids.iter().map(|id| &file.functions[id.index as usize]);
        rows.push(group_heading(page, *scope, *outer, functions(), &columns));
        for (id, function) in ids.iter().zip(functions()) {
            let mut row = Row {
                anchor: Some(Anchor::Function(id.index)),
                symbols: symbols(file, &function.members),
                ..page.function_row(layout, *id)
            };
            row.href = row.href.filter(|_| function.span().is_some());
            if let Some(sets) = sets.as_mut().filter(|_| has_tests) {
                let tests = file.tests_of(function);
                let mut link = || {
                    Cell::Link(Link::new(
                        page.href(page.url, sets.anchor(&tests)),
                        Grouped(tests.len() as u64).to_string(),
                    ))
                };
                row.cells.push(if tests.is_empty() { count_cell(0) } else { link() });
            }
            rows.push(row);
        }
    }
    if !file.generated.is_empty() {
        let suffix = "static initialisers and the like count as symbols only".into();
        rows.push(Row { symbols: symbols(file, &file.generated), ..Row::group("Generated", None, suffix, &columns) });
    }
    Table::whole(columns, rows).map(Some)
}

fn group_heading<'a>(
    page: Page<'a>,
    scope: usize,
    outer: Option<&str>,
    functions: impl Iterator<Item = &'a Function> + Clone,
    columns: &[Column],
) -> Row<'a> {
    let (ran, all) =
        (functions.clone().filter(|function| function.state != State::NeverRan).count(), functions.clone().count());
    let href = Some(page.href(page.site.urls.scopes[scope].as_str(), Anchor::Top));
    let qualifier = if scope == ROOT { String::new() } else { format!("{}::", page.scope_name(scope).0) };
    let row = match outer {
        Some(outer) => {
            let noun = if functions.into_iter().all(|function| is_lambda(&function.name)) {
                "lambda"
            } else {
                "local function"
            };
            Row::group(format!("{} of {qualifier}{outer}", counted(all, noun)), None, format!("{ran} ran"), columns)
        }
        None => Row::group(page.scope_name(scope), href, format!("{ran} of {all} ran"), columns),
    };
    Row { group_qualifier: Some(qualifier).filter(|qualifier| !qualifier.is_empty()), ..row }
}

/// Nothing for a C function, whose one symbol is its name.
fn symbols<'a>(file: &'a File, members: &'a [Member]) -> Vec<SymbolLine<'a>> {
    if let [only] = members
        && only.demangled.is_none()
        && only.role != crate::symbol::Role::Generated
        && !file.symbol(only).name().contains([':', '.', '('])
    {
        return Vec::new();
    }
    let mut above = None;
    let line = |member: &'a Member| {
        let demangled = member.demangled.as_deref();
        let symbol = file.symbol(member);
        SymbolLine {
            demangled: demangled
                .filter(|_| std::mem::replace(&mut above, demangled) != demangled)
                .unwrap_or_default()
                .into(),
            raw: symbol.name().into(),
            calls: (members.len() > 1 || member.role == crate::symbol::Role::Generated)
                .then_some(Number(symbol.calls.0)),
            remark: if member.is_gap { "never ran" } else { member.role.label() },
        }
    };
    members.iter().map(line).collect()
}
