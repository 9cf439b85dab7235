//! The ways in, as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::Out;
use crate::analysis::Analysis;
use crate::formats::native::schema::SCHEMA;
use crate::index::Project;
use crate::trust::Doubt;
use crate::ways::{Need, NodeId, Way, Ways};

#[derive(Serialize)]
struct Next<'a> {
    schema: u32,
    gaps: Vec<Gap<'a>>,
    unreferenced: Vec<Gap<'a>>,
    patch: Option<Vec<Missed<'a>>>,
    doubts: &'a [Doubt],
}

#[derive(Serialize)]
struct Place<'a> {
    name: Option<String>,
    path: &'a str,
    line: Option<u32>,
}

#[derive(Serialize)]
struct Start<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    kind: &'static str,
    text: Option<&'a str>,
    needs: Option<bool>,
}

#[derive(Serialize)]
struct Gap<'a> {
    #[serde(flatten)]
    start: Start<'a>,
    lines: u64,
    functions: u64,
    estimated: bool,
    tests: Vec<&'a str>,
    behind: Vec<Callee<'a>>,
}

#[derive(Serialize)]
struct Callee<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    depth: usize,
    lines: u64,
}

#[derive(Serialize)]
struct Missed<'a> {
    path: &'a str,
    lines: Vec<u32>,
    start: Start<'a>,
    through: Vec<Place<'a>>,
}

pub fn json(analysis: &Analysis, ways: &Ways, out: &mut Out<'_>) -> io::Result<()> {
    let project = &analysis.project;
    let start = |id: NodeId| {
        let need = &ways.node(id).need;
        let text = need.quote().filter(|_| !analysis.settings.options.no_source);
        let needs = if let Need::Value(_, value) = need { Some(*value) } else { None };
        Start { place: place(project, ways, id), kind: kind(need), text, needs }
    };
    let gap = |way: &Way| Gap {
        start: start(way.start),
        lines: way.lines,
        functions: way.functions,
        estimated: way.is_estimated,
        tests: ways
            .nearest_tests(project, way.start)
            .into_iter()
            .map(|test| &*project.tests.names[test as usize])
            .collect(),
        behind: ways
            .behind(way)
            .map(|callee| Callee { place: place(project, ways, callee.node), depth: callee.depth, lines: callee.lines })
            .collect(),
    };
    let missed = analysis.patch.as_ref().map(|patch| ways.of_patch(project, patch)).map(|found| {
        let missed = found.into_iter().map(|way| {
            let route = ways.route(way.node);
            let through = route.through.iter().map(|&node| place(project, ways, node)).collect();
            Missed { path: place(project, ways, way.node).path, lines: way.lines, start: start(route.start), through }
        });
        missed.collect()
    });
    let next = Next {
        schema: SCHEMA,
        gaps: ways.live.iter().map(gap).collect(),
        unreferenced: ways.dead.iter().map(gap).collect(),
        patch: missed,
        doubts: analysis.doubts.all(),
    };
    serde_json::to_writer(&mut *out, &next)?;
    writeln!(out)
}

fn place<'a>(project: &'a Project, ways: &Ways, id: NodeId) -> Place<'a> {
    let node = ways.node(id);
    Place {
        name: Some(ways.name(project, id)).filter(|name| !name.is_empty()),
        path: project.files[node.file as usize].place(),
        line: Some(node.line).filter(|&line| line > 0),
    }
}

fn kind(need: &Need) -> &'static str {
    match need {
        Need::Value(..) => "condition",
        Need::Label(_) => "label",
        Need::Body(_) => "body",
        Need::Past(_) => "past",
        Need::Call => "call",
        Need::Callback => "callback",
        Need::Unknown => "unknown",
    }
}
