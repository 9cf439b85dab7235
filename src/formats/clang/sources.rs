//! The functions that count, arranged by source file, and the records that a run gives each file.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::formulas::Values;
use super::layout::Layout;
use super::{Catalog, Counts, FileId, Function, FunctionId};
use crate::formats::Reading;
use crate::formats::regions::{self, CONSTANT_SIDES, OWN_FILE, Region, UnlikeInstantiations};
use crate::model::{Code, FileCoverage, Span};
use crate::support::limits;
use crate::support::text::{Grouped, shorten};

pub struct Sources {
    files: HashMap<FileId, SourceFile>,
}

#[derive(Default)]
struct SourceFile {
    /// The functions that are defined here, and those that use a macro from here. They are sorted.
    functions: Vec<FunctionId>,
    /// Built on first use, so that a file which is filtered out costs nothing.
    outline: OnceLock<Outline>,
}

/// What depends only on a file's mappings, and so is the same for every run.
struct Outline {
    layout: Layout,
    unlike: UnlikeInstantiations,
    /// The lines in macros' definitions that have conditions.
    macro_lines: Vec<u32>,
}

impl Sources {
    /// Each pair says that the function's regions in the file count. A pair may come more than once.
    pub fn new(catalog: &Catalog, counted: impl Iterator<Item = (FunctionId, FileId)>) -> Self {
        let mut files: HashMap<FileId, SourceFile> = HashMap::default();
        counted.for_each(|(function, file)| files.entry(file).or_default().functions.push(function));
        for SourceFile { functions, .. } in files.values_mut() {
            functions.sort_unstable();
            functions.dedup();
            // Drop a placeholder when the function was also compiled, since it spans the whole text, even comments.
            let key = |function: &Function| (function.identity.name, function.own_file());
            let compiled = each(catalog, functions).filter(|(_, function)| !function.is_placeholder());
            let compiled: HashSet<_> = compiled.map(|(_, function)| key(function)).collect();
            let counts = |function: &Function| !function.is_placeholder() || !compiled.contains(&key(function));
            functions.retain(|&id| catalog.function(id).is_some_and(counts));
        }
        Self { files }
    }

    /// Gives `reading` the records of all functions or, with `only_what_ran`, only of those in `counts`.
    pub fn read(&self, catalog: &Catalog, counts: &Counts, only_what_ran: bool, reading: &mut Reading<'_>) {
        let mut values = HashMap::default();
        let mut ran_by_file: HashMap<FileId, Vec<FunctionId>> = HashMap::default();
        for (&id, counters) in &counts.0 {
            let Some(function) = catalog.function(id) else { continue };
            values.insert(id, function.mapping.formulas.evaluate(&counters.values));
            let counts_in =
                |file: &FileId| self.files.get(file).is_some_and(|file| file.functions.binary_search(&id).is_ok());
            function
                .distinct_files()
                .into_iter()
                .filter(counts_in)
                .for_each(|file| ran_by_file.entry(file).or_default().push(id));
        }
        let files: Vec<FileId> =
            if only_what_ran { ran_by_file.keys().copied().collect() } else { self.files.keys().copied().collect() };
        let run = Run { catalog, counts, values, only_what_ran };
        let read_file = |file: &FileId| {
            let (mut part, path) = (reading.part(), catalog.path(*file));
            if part.wants(path) {
                let ran = ran_by_file.get(file).map_or(&[][..], Vec::as_slice);
                let mut data = run.records(*file, &self.files[file], ran, &mut part);
                part.measurement(path.clone(), &mut data, None);
            }
            part.findings
        };
        let findings: Vec<_> = files.par_iter().with_max_len(1).map(read_file).collect();
        findings.into_iter().for_each(|part| reading.findings.join(part));
    }
}

fn each<'c>(catalog: &'c Catalog, ids: &[FunctionId]) -> impl Iterator<Item = (FunctionId, &'c Function)> + Clone {
    ids.iter().filter_map(|&id| Some((id, catalog.function(id)?)))
}

/// The function's regions that lie in the file, each with its index.
fn regions_in(function: &Function, file: FileId) -> impl Iterator<Item = (usize, &Region)> + Clone {
    function.mapping.regions.iter().enumerate().filter(move |(_, region)| function.files[region.file as usize] == file)
}

impl Outline {
    fn new(catalog: &Catalog, file: FileId, functions: &[FunctionId]) -> Self {
        let all = each(catalog, functions).map(|(_, function)| function);
        let regions = all.clone().flat_map(|function| regions_in(function, file)).map(|(_, region)| region);
        let compiled = all.clone().filter(|function| function.own_file() == file && !function.is_placeholder());
        let macros = regions.clone().filter(|region| region.file != OWN_FILE).map(|region| region.span);
        let mut macro_lines: Vec<u32> = Vec::new();
        for function in all.clone() {
            let in_macros = function.mapping.branches.iter().filter(|branch| branch.file != OWN_FILE);
            let here = in_macros.filter(|branch| function.files[branch.file as usize] == file);
            macro_lines.extend(here.map(|branch| branch.span.start.line));
        }
        macro_lines.sort_unstable();
        macro_lines.dedup();
        let unlike = UnlikeInstantiations::find(compiled.map(|function| &function.mapping.regions[..]), macros);
        Self { layout: Layout::new(regions), unlike, macro_lines }
    }
}

struct Run<'a> {
    catalog: &'a Catalog,
    counts: &'a Counts,
    values: HashMap<FunctionId, Values>,
    only_what_ran: bool,
}

impl<'a> Run<'a> {
    /// `ran` are the file's functions that have counts.
    fn records(&self, id: FileId, file: &SourceFile, ran: &[FunctionId], reading: &mut Reading<'_>) -> FileCoverage {
        let outline = file.outline.get_or_init(|| Outline::new(self.catalog, id, &file.functions));
        let counted = each(self.catalog, ran).flat_map(|(function_id, function)| {
            let (terms, values) = (&function.mapping.terms, &self.values[&function_id]);
            regions_in(function, id).map(|(index, region)| (region, values.count(terms[index])))
        });
        let lines = outline.layout.lines(counted);
        let mut data = FileCoverage { lines, macro_lines: outline.macro_lines.clone(), ..FileCoverage::default() };

        let listed = each(self.catalog, if self.only_what_ran { ran } else { &file.functions });
        let defined = listed.filter(|(_, function)| function.own_file() == id);
        let functions = defined.clone().map(|(id, function)| self.counted_function(id, function, reading)).collect();
        regions::add_functions(self.catalog.path(id).as_str(), functions, &outline.unlike, &mut data, reading);
        if self.only_what_ran {
            data.lines.retain(|line| line.count.ran());
        } else {
            mark_placeholder_lines(defined.map(|(_, function)| function), &mut data);
        }
        data
    }

    fn counted_function(
        &self,
        id: FunctionId,
        function: &'a Function,
        reading: &mut Reading<'_>,
    ) -> regions::Function<'a> {
        let name = self.catalog.name(function);
        let body = function.mapping.body(self.values.get(&id).unwrap_or(&Values::default()));
        reading.leave_uncounted(CONSTANT_SIDES, body.jumps.iter().filter(|jump| jump.constant_side.is_some()).count());
        let decisions = function.mapping.decisions.iter().filter_map(|decision| {
            decision.evaluate(&body, self.counts.0.get(&id)).or_else(|| {
                reading.warn(Code::MalformedRecord, None, || {
                    let (name, limit) = (shorten(name, 60), Grouped(limits::TEST_VECTOR_VALUES as u64));
                    format!("the test vectors of a decision in {name} pass the limit of {limit} values, so none of them counts; split the decision")
                });
                decision.evaluate(&body, None)
            })
        });
        let decisions = decisions.collect();
        regions::Function { name, calls: body.counts.first().copied().unwrap_or_default(), body, decisions }
    }
}

/// Marks the lines that only clang's placeholders have. Another report may show that some of them hold no code.
fn mark_placeholder_lines<'a>(functions: impl Iterator<Item = &'a Function>, data: &mut FileCoverage) {
    let extents = functions.filter_map(|function| {
        let regions = &function.mapping.regions;
        Some((function.is_placeholder() && regions.len() == 1, regions::extent(regions)?))
    });
    let (placeholders, code): (Vec<(bool, Span)>, Vec<_>) = extents.partition(|(is_placeholder, _)| *is_placeholder);
    for (is_placeholder, extent) in placeholders.iter().chain(code.iter().take_while(|_| !placeholders.is_empty())) {
        for line in data.lines_in_mut(&(extent.start.line..=extent.end.line)) {
            line.is_placeholder = *is_placeholder && !line.count.ran();
        }
    }
}
