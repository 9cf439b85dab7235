//! `llvm-cov export` as JSON.
//!
//! Lines and symbols come out as in the LCOV export of the same run. A region, a branch or a decision is a place in
//! the source, where its instantiations add up. What a macro holds has a place at each use.

mod body;
mod constants;
mod document;
mod guess;
mod known;
mod lines;
mod macros;
mod mcdc;
#[cfg(test)]
mod tests;

use foldhash::HashMap;

use super::json::for_each_document;
use super::{Reading, Unreadable};
use crate::model::{Branch, FileCoverage, Instance, Symbol};
use body::{Body, Jump};
use document::{BareExport, BareFile, Document, Export, File, Function, branch};
pub use known::{ConstantSide, Known, name_hash};
use macros::{Definitions, OWN_FILE};
use mcdc::Mcdc;

pub fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    read_knowing(text, None, reading)
}

/// `known` is from the programs that the export is of.
pub fn read_knowing(text: &str, known: Option<&Known>, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    let (mut bare_exports, mut at) = (None, 0);
    for_each_document(text, reading, |document: Document<Export>, reading| {
        for export in &document.data {
            let mut bare = None;
            if export.functions.is_empty() {
                bare = bare_exports
                    .get_or_insert_with(|| read_bare(text, reading))
                    .as_ref()
                    .ok()
                    .and_then(|all| all.get(at));
            }
            at += 1;
            let definitions = Definitions::new(&export.functions);
            Reader { known, definitions, report_bytes: text.len() }.export(export, bare, reading)?;
        }
        Ok(())
    })?;
    bare_exports.transpose().map(drop)
}

fn read_bare(text: &str, reading: &Reading<'_>) -> Result<Vec<BareExport>, Unreadable> {
    let mut exports = Vec::new();
    for_each_document(text, &mut reading.part(), |document: Document<BareExport>, _| {
        exports.extend(document.data);
        Ok(())
    })?;
    Ok(exports)
}

struct Reader<'e> {
    known: Option<&'e Known>,
    definitions: Definitions<'e>,
    report_bytes: usize,
}

impl Reader<'_> {
    fn export(&self, export: &Export, bare: Option<&BareExport>, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
        let mut by_file: HashMap<&str, Vec<&Function>> = HashMap::default();
        for function in &export.functions {
            by_file.entry(function.filenames.first().map_or("", String::as_str)).or_default().push(function);
        }
        let test = reading.test(None);
        for (at, file) in export.files.iter().enumerate() {
            let Some(segments) = &file.segments else {
                return Err(Unreadable::new(None, "it holds only totals; run `llvm-cov export` without -summary-only"));
            };
            let Some(path) = reading.path("", &file.filename, None) else { continue };
            let lines = lines::of_file(segments, self.report_bytes, reading)?;
            let macro_lines = self.definitions.lines(&file.filename);
            let mut data = FileCoverage { lines, macro_lines, ..FileCoverage::default() };
            match bare.and_then(|bare| bare.files.get(at)) {
                Some(bare) => self.add_bare(file, bare, &mut data, reading),
                None => {
                    let functions = by_file.remove(file.filename.as_str()).unwrap_or_default();
                    self.add_functions(file, &functions, &mut data, reading)?;
                }
            }
            reading.measurement(path, &mut data, test);
        }
        Ok(())
    }

    fn add_functions(
        &self,
        file: &File,
        functions: &[&Function],
        data: &mut FileCoverage,
        reading: &mut Reading<'_>,
    ) -> Result<(), Unreadable> {
        let mut bodies: Vec<Body<'_>> = functions.iter().map(|function| Body::of(function, reading)).collect();
        if self.known.is_none() {
            guess::mark_constants(&mut bodies, &file.summary, &self.definitions, reading);
        }
        self.known.inspect(|known| lines::mark_presumed(data, functions, &bodies, known));
        let mut mcdc = Mcdc::default();
        for (function, mut body) in functions.iter().zip(bodies) {
            self.known.inspect(|known| constants::mark_known(function, &mut body, &known.constants, reading));
            let extent = body.extent;
            let (start, end) = (extent.map(|span| span.start.line), extent.map(|span| span.end.line));
            let symbol = Symbol::new(&function.name, start, end, function.count.count(reading));
            if let Some(extent) = extent.filter(|_| may_share_its_text(&function.name, &file.filename)) {
                let lines = lines::of_body(&body, self.report_bytes, reading)?;
                let branches = body.jumps.iter().flat_map(Jump::sides).collect();
                data.instances.push(Instance::new(extent.start, symbol.raw.clone(), lines, branches));
            }
            data.symbols.push(symbol);
            data.regions.extend(body.counted_regions(reading));
            add_branches(&body, data);
            mcdc.add_body(&body);
        }
        mcdc.finish(data, reading);
        Ok(())
    }

    /// After `-skip-functions`, the file lists its own branches, and each use of a macro those in it.
    fn add_bare(&self, file: &File, bare: &BareFile, data: &mut FileCoverage, reading: &mut Reading<'_>) {
        let mut bodies = Vec::new();
        // One body each, since the same place may follow from another instantiation.
        for own in bare.branches.chunks(1).filter(|own| own[0].small(branch::FILE) == OWN_FILE) {
            bodies.push(Body::new(&[], own, &[], &[], reading));
        }
        for used in &bare.expansions {
            bodies.push(Body::new(&used.target_regions, &used.branches, &used.filenames, &[], reading));
        }
        // Instantiations cannot be told apart here, so with any the summary shows nothing.
        if file.summary.functions.is_some() && file.summary.functions == file.summary.instantiations {
            // Each piece is to count by itself, as a function does.
            bodies.iter_mut().for_each(|body| body.extent = body.jumps.first().map(|jump| jump.place.span));
            guess::mark_constants(&mut bodies, &file.summary, &self.definitions, reading);
        }
        bodies.iter().for_each(|body| add_branches(body, data));
        let mut mcdc = Mcdc::default();
        file.mcdc_records.iter().for_each(|record| mcdc.add_bare(record));
        mcdc.finish(data, reading);
    }
}

fn add_branches(body: &Body<'_>, data: &mut FileCoverage) {
    for jump in &body.jumps {
        let evaluated = jump.counts.iter().any(|count| count.ran());
        data.branches.extend(jump.sides().map(|(side, taken)| Branch::at(side, taken, evaluated)));
    }
}

/// Whether other symbols may have the same source, here or in another report: if the function may be generic, or is a
/// header's static one. Only the name decides, or a symbol would lack the counts of the reports where it is alone.
fn may_share_its_text(name: &str, path: &str) -> bool {
    let (unit, name) = name.rsplit_once(':').map_or((None, name), |(unit, name)| (Some(unit), name));
    let is_generic = match name.strip_prefix("_Z") {
        // `I` opens template arguments, and Rust's older names end in a hash.
        Some(rest) => rest.contains('I') || rest.len() > 20 && rest.as_bytes()[rest.len() - 20..].starts_with(b"17h"),
        None => name.starts_with("_R") || name.contains("?$"),
    };
    is_generic || unit.is_some_and(|unit| !path.ends_with(unit))
}
