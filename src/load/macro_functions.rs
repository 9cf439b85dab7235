//! Sets aside the functions that a product's macro writes into tests.
//!
//! clang places such a function at the macro's definition, where gcc places it at the use. So each `TEST(…)` would add a
//! few functions that ran to the product that defines `TEST`.

use rayon::prelude::*;

use super::categories;
use super::checkout::Checkout;
use super::log::{Log, Removal};
use crate::index::File;
use crate::model::{CodeCategory, SourcePath, Symbol};
use crate::settings::keys::CodePatterns;
use crate::source::lexer::is_c_family;
use crate::source::macros::{self, Definition, Macros};
use crate::source::structure::Structure;
use crate::support::error::Result;
use crate::support::text::counted;

/// `other` is the measured code that does not count. A macro that the product expands too keeps all its functions, since
/// no record tells them apart.
pub fn set_aside(
    product: &mut [File],
    other: &[File],
    checkout: &Checkout<'_>,
    patterns: &CodePatterns,
    log: &mut Log,
) -> Result<()> {
    let users: Vec<&File> =
        other.iter().filter(|file| matches!(file.category, CodeCategory::Test | CodeCategory::Example)).collect();
    if users.is_empty() {
        return Ok(());
    }
    let mut writers: Vec<Vec<Definition>> = product.par_iter().map(macros_with_functions).collect();
    if writers.iter().all(Vec::is_empty) {
        return Ok(());
    }

    let definitions = product.par_iter().chain(users.par_iter().copied());
    let macros = Macros::new(definitions.flat_map_iter(|file| in_source(file, macros::definitions)).collect());
    let named_in = |file: &File| in_source(file, |structure| macros.named_in(structure));
    let by_users = macros.expanded_by(users.par_iter().copied().flat_map_iter(named_in).collect());
    writers.iter_mut().for_each(|writers| writers.retain(|writer| by_users.contains(&*writer.name)));
    if writers.iter().all(Vec::is_empty) {
        return Ok(());
    }

    // A source that only expands macros has no record of its own.
    let unmeasured = unmeasured_product(product, checkout, patterns)?;
    let by_product = macros.expanded_by(product.par_iter().chain(&unmeasured).flat_map_iter(named_in).collect());
    let mut count = 0;
    for (file, mut writers) in product.iter_mut().zip(writers) {
        writers.retain(|writer| !by_product.contains(&*writer.name));
        count += file.data.symbols.extract_if(.., |symbol| writer_of(symbol, &writers).is_some()).count();
    }
    log.removals.extend((count > 0).then(|| Removal {
        filter: "the default, as macros write them into tests; --all-code counts them".into(),
        amount: counted(count, "symbol"),
    }));
    Ok(())
}

fn in_source<T>(file: &File, find: impl Fn(&Structure<'_>) -> Vec<T>) -> Vec<T> {
    file.parsed().and_then(|parsed| Some(find(parsed.structure()?))).unwrap_or_default()
}

/// The file's macro definitions in which some function starts, in source order.
fn macros_with_functions(file: &File) -> Vec<Definition> {
    let mut starts: Vec<u32> = file.data.symbols.iter().filter_map(Symbol::start).collect();
    starts.sort_unstable();
    if starts.is_empty()
        || !file.source.measured_text().is_some_and(|text| macros::may_have_directive_on(&text, &starts))
    {
        return Vec::new();
    }
    let mut definitions = in_source(file, macros::definitions);
    definitions.retain(|Definition { lines, .. }| {
        starts.get(starts.partition_point(|start| start < lines.start())).is_some_and(|start| lines.contains(start))
    });
    definitions
}

fn writer_of<'d>(symbol: &Symbol, writers: &'d [Definition]) -> Option<&'d Definition> {
    let start = symbol.start()?;
    writers.get(writers.partition_point(|writer| *writer.lines.end() < start)).filter(|w| w.lines.contains(&start))
}

fn unmeasured_product(product: &[File], checkout: &Checkout<'_>, patterns: &CodePatterns) -> Result<Vec<File>> {
    let measured: foldhash::HashSet<&str> = product.iter().map(|file| file.name.as_str()).collect();
    let name = |at: usize| checkout.sources[at].name.as_str();
    let unmeasured =
        (0..checkout.sources.len()).filter(|&at| !measured.contains(name(at)) && is_c_family(name(at), ""));
    let paths: Vec<(usize, SourcePath)> = unmeasured.filter_map(|at| Some((at, checkout.recorded_path(at)?))).collect();
    let named = paths.iter().map(|(at, path)| (name(*at), path)).collect();
    let is_product = categories::are_product(named, product.iter().map(File::place), patterns)?;
    Ok(paths.par_iter().zip(is_product).filter(|(_, is)| *is).filter_map(|((at, _), _)| checkout.open(*at)).collect())
}
