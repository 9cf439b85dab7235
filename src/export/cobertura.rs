//! Cobertura XML, with a package for each folder and a class for each file.

use std::io::{self, Write};
use std::path::Path;

use foldhash::HashMap;
use quick_xml::Writer;
use quick_xml::events::{BytesComment, BytesDecl, BytesText, Event};

use super::Out;
use crate::formats::StoredDoubt;
use crate::index::{File, Function, Project};
use crate::model::{Line, Ratio, Totals, common_folder};
use crate::source::slashed;
use crate::support::text::printable;

/// Jenkins reads anything larger as 0.
const MOST_HITS: u64 = i32::MAX as u64;

type Xml<'w, 'o> = Writer<&'w mut Out<'o>>;

/// File names are relative to the repository where possible, since GitLab and Jenkins look for them there.
pub fn write(project: &Project, work_tree: Option<&Path>, doubts: &[StoredDoubt], out: &mut Out<'_>) -> io::Result<()> {
    let work_tree = work_tree.filter(|_| project.files.iter().any(|file| file.in_project.is_some())).map(slashed);
    let shares_root = work_tree.is_none() && project.files.iter().all(|file| file.path.as_str().starts_with('/'));
    let root = if shares_root { common_folder(project.files.iter().map(|file| file.path.as_str())) } else { "" };
    // Only what is listed below counts here: the format cannot hold totals without their lines.
    let listed: Vec<Totals> = project.files.iter().map(listed_totals).collect();
    let totals: Totals = listed.iter().sum();

    let mut xml = Writer::new_with_indent(&mut *out, ' ', 1);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let counts = [
        ("lines-covered", totals.lines.hit),
        ("lines-valid", totals.lines.total),
        ("branches-covered", totals.branches.hit),
        ("branches-valid", totals.branches.total),
        ("timestamp", 0),
    ];
    let mut attributes = with_rates([("version", concat!("covsite ", env!("CARGO_PKG_VERSION")))], &totals);
    attributes.extend(counts.map(|(name, count)| (name, count.to_string())));
    element(&mut xml, "coverage", &attributes, |xml| {
        for doubt in doubts {
            let text = printable(&doubt.to_comment()).into_owned();
            xml.write_event(Event::Comment(BytesComment::new(&text).map_err(|_| io::ErrorKind::InvalidData)?))?;
        }
        element(xml, "sources", &[], |xml| {
            let source = printable(work_tree.as_deref().unwrap_or(if root.is_empty() { "." } else { root }));
            xml.create_element("source").write_text_content(BytesText::new(&source)).map(drop)
        })?;
        element(xml, "packages", &[], |xml| {
            project.folders.iter().filter(|folder| !folder.files.is_empty()).try_for_each(|folder| {
                let totals = folder.files.iter().map(|&file| &listed[file]).sum();
                let name = folder.path.trim_matches('/').replace('/', ".");
                element(xml, "package", &with_rates([("name", &name)], &totals), |xml| {
                    element(xml, "classes", &[], |xml| {
                        folder.files.iter().try_for_each(|&at| class(xml, &project.files[at], root, &listed[at]))
                    })
                })
            })
        })
    })?;
    writeln!(out)
}

fn listed_totals(file: &File) -> Totals {
    let of_lines: Vec<Totals> =
        file.data.lines.iter().map(|line| file.data.totals_in(&(line.number..=line.number))).collect();
    of_lines.iter().sum()
}

fn class(xml: &mut Xml<'_, '_>, file: &File, root: &str, totals: &Totals) -> io::Result<()> {
    let path = file.in_project.as_deref().unwrap_or(&file.path.as_str()[root.len()..]);
    let attributes = with_rates([("name", &file.name), ("filename", path)], totals);
    element(xml, "class", &attributes, |xml| {
        let mut seen = HashMap::default();
        element(xml, "methods", &[], |xml| {
            file.functions.iter().try_for_each(|function| method(xml, file, function, &mut seen))
        })?;
        lines(xml, file, &file.data.lines, true)
    })
}

/// `seen` counts the class's methods by name and signature.
fn method(xml: &mut Xml<'_, '_>, file: &File, function: &Function, seen: &mut HashMap<String, u32>) -> io::Result<()> {
    // The format tells whether a method ran only through its lines.
    let Some(span) = function.span() else { return Ok(()) };
    let totals = function.totals();
    let (name, mut signature) = (file.qualified_name(function), file.signature_of(function).to_owned());
    // Jenkins fails on two methods with one name and signature, such as a template and its specialisation.
    loop {
        let times = seen.entry(printable(&format!("{name}{signature}")).into()).or_default();
        *times += 1;
        if *times == 1 {
            break;
        }
        signature = format!("{signature} #{times}");
    }
    let attributes = with_rates([("name", &name), ("signature", &signature)], &totals);
    element(xml, "method", &attributes, |xml| lines(xml, file, file.data.lines_in(&span), !function.is_shadowed()))
}

fn lines(xml: &mut Xml<'_, '_>, file: &File, lines: &[Line], with_hits: bool) -> io::Result<()> {
    element(xml, "lines", &[], |xml| {
        lines.iter().try_for_each(|line| {
            let branches = file.data.totals_in(&(line.number..=line.number)).branches;
            let (hits, branches) =
                if with_hits { (line.count.0, branches) } else { (0, Ratio::new(0, branches.total)) };
            let (number, hits) = (line.number.to_string(), hits.min(MOST_HITS).to_string());
            let stated =
                branches.in_steps(100).map(|percent| format!("{percent}% ({}/{})", branches.hit, branches.total));
            let is_branch = if stated.is_some() { "true" } else { "false" };
            let tag = xml.create_element("line").with_attributes([
                ("number", &*number),
                ("hits", &*hits),
                ("branch", is_branch),
            ]);
            tag.with_attributes(stated.as_deref().map(|stated| ("condition-coverage", stated))).write_empty().map(drop)
        })
    })
}

fn with_rates<const N: usize>(named: [(&'static str, &str); N], totals: &Totals) -> Vec<(&'static str, String)> {
    // The format has no way to say "nothing to measure", and its own tool writes 1 then.
    let rate = |ratio: Ratio| (ratio.in_steps(10_000).unwrap_or(10_000) as f64 / 10_000.0).to_string();
    let rates = [("line-rate", rate(totals.lines)), ("branch-rate", rate(totals.branches)), ("complexity", "0".into())];
    named.into_iter().map(|(name, text)| (name, printable(text).into())).chain(rates).collect()
}

fn element<'w, 'o>(
    xml: &mut Xml<'w, 'o>,
    name: &str,
    attributes: &[(&str, String)],
    content: impl FnOnce(&mut Xml<'w, 'o>) -> io::Result<()>,
) -> io::Result<()> {
    let attributes = attributes.iter().map(|(name, value)| (*name, value.as_str()));
    xml.create_element(name).with_attributes(attributes).write_inner_content(content).map(drop)
}
