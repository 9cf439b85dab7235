//! `llvm-cov export` as JSON. Lines and symbols come out as in the LCOV export of the same run.

mod document;
mod function;
mod guess;
mod macros;
mod mcdc;
#[cfg(test)]
mod tests;

use foldhash::HashMap;

use super::json::for_each_document;
use super::regions::{self, OWN_FILE, Region, Segment, UnlikeInstantiations};
use super::{Reading, Unreadable};
use crate::model::{FileCoverage, Line};
use document::{BareExport, BareFile, Document, Export, Fields, File, Function, branch, segment};
use function::Listed;
use macros::Definitions;

pub fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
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
            Reader { definitions, report_bytes: text.len() }.export(export, bare, reading)?;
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
            let lines = self.lines(segments, reading)?;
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

    fn lines(&self, listed: &[Fields], reading: &mut Reading<'_>) -> Result<Vec<Line>, Unreadable> {
        let mut segments: Vec<Segment> = Vec::with_capacity(listed.len());
        for fields in listed {
            let Some(line) = reading.line_number(fields.number(0).0, None) else { continue };
            if let Some(before) = segments.last().filter(|before| before.count.is_some()) {
                reading.imply(line.saturating_sub(before.line) as usize, self.report_bytes)?;
            }
            let [has_count, starts_region, is_gap] =
                [segment::HAS_COUNT, segment::STARTS_REGION, segment::IS_GAP].map(|index| fields.small(index) != 0);
            let count = has_count.then(|| fields.number(segment::COUNT).count(reading));
            segments.push(Segment { line, count, starts_region, is_gap });
        }
        Ok(regions::lines_of_file(&segments))
    }

    fn add_functions(
        &self,
        file: &File,
        functions: &[&Function],
        data: &mut FileCoverage,
        reading: &mut Reading<'_>,
    ) -> Result<(), Unreadable> {
        let all_regions: Vec<Vec<Region>> = functions.iter().map(|one| function::regions(&one.regions)).collect();
        let mut listed = Vec::new();
        for (&Function { regions: fields, branches, filenames, mcdc_records, .. }, regions) in
            functions.iter().zip(&all_regions)
        {
            reading.imply(regions::lines_spanned(regions), self.report_bytes)?;
            listed.push(Listed::new((regions, fields), branches, filenames, mcdc_records, reading));
        }
        guess::mark_constants(&mut listed, &file.summary, &self.definitions, reading);

        // A placeholder for a function that was not compiled has one region, which never ran.
        let compiled =
            listed.iter().map(|one| &one.body).filter(|body| !matches!(body.counts[..], [only] if !only.ran()));
        let macros = listed.iter().flat_map(|one| {
            let is_here =
                |number: u32| number != OWN_FILE && one.filenames.get(number as usize) == Some(&file.filename);
            one.body.regions.iter().filter(move |region| is_here(region.file)).map(|region| region.span)
        });
        let unlike = UnlikeInstantiations::find(compiled.map(|body| body.regions), macros);
        let counted = functions.iter().zip(listed).map(|(function, listed)| regions::Function {
            name: &function.name,
            calls: function.count.count(reading),
            decisions: mcdc::decisions(&listed),
            body: listed.body,
        });
        regions::add_functions(&file.filename, counted.collect(), &unlike, data, reading);
        Ok(())
    }

    /// After `-skip-functions`, the file lists its own branches, and each use of a macro those in it.
    fn add_bare(&self, file: &File, bare: &BareFile, data: &mut FileCoverage, reading: &mut Reading<'_>) {
        let macros: Vec<_> = bare.expansions.iter().map(|used| function::regions(&used.target_regions)).collect();
        let mut pieces = Vec::new();
        // Make each branch a piece of its own, since another instantiation may repeat its place.
        for own in bare.branches.chunks(1).filter(|own| own[0].small(branch::FILE) == OWN_FILE) {
            pieces.push(Listed::new((&[], &[]), own, &[], &[], reading));
        }
        for (used, regions) in bare.expansions.iter().zip(&macros) {
            pieces.push(Listed::new((regions, &used.target_regions), &used.branches, &used.filenames, &[], reading));
        }
        // Instantiations cannot be told apart here, so the summary only reveals constants if no function has several.
        if file.summary.functions.is_some() && file.summary.functions == file.summary.instantiations {
            // `mark_constants` groups by where a function starts, so give each piece its own extent.
            for Listed { body, .. } in &mut pieces {
                body.extent = body.jumps.first().map(|jump| jump.place.span);
            }
            guess::mark_constants(&mut pieces, &file.summary, &self.definitions, reading);
        }
        pieces.iter().for_each(|piece| regions::add_branches(&piece.body, data));
        regions::add_decisions(file.mcdc_records.iter().map(mcdc::bare_decision).collect(), data, reading);
    }
}
