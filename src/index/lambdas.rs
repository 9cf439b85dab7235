//! g++ and clang number the lambdas of a file differently, so one lambda can come under two names.

use super::parsed::Parsed;
use crate::symbol::{NameView, is_lambda};

/// Renames clang's `$_N` lambdas as g++ does. Where a line has equally many of each kind, they are paired in order.
pub fn align<'a, 'p>(all: impl Iterator<Item = &'p mut Parsed<'a>>)
where
    'a: 'p,
{
    let is_of_clang = |parsed: &Parsed<'_>| parsed.name.full.contains("::$_");
    let mut lambdas: Vec<_> =
        all.filter(|parsed| parsed.symbol.start().is_some() && is_lambda(parsed.name.name)).collect();
    if !lambdas.iter().any(|parsed| is_of_clang(parsed)) {
        return;
    }
    let order = |name: &NameView<'a>| (name.scope.len(), name.name.len(), name.name);
    lambdas.sort_by_key(|parsed| (parsed.symbol.start(), order(&parsed.name)));
    for on_line in lambdas.chunk_by_mut(|a, b| a.symbol.start() == b.symbol.start()) {
        let [of_gcc, of_clang] = [false, true].map(|wanted| {
            let mut names: Vec<_> =
                on_line.iter().filter(|parsed| is_of_clang(parsed) == wanted).map(|parsed| parsed.name).collect();
            names.dedup_by_key(|name| order(name));
            names
        });
        for parsed in on_line.iter_mut().filter(|parsed| of_gcc.len() == of_clang.len() && is_of_clang(parsed)) {
            let in_gcc = of_gcc[of_clang.partition_point(|name| order(name) < order(&parsed.name))];
            if in_gcc.scope.len() == parsed.name.scope.len() {
                let mut name = parsed.name;
                (name.name, name.scope, name.context) = (in_gcc.name, in_gcc.scope, in_gcc.context);
                **parsed = Parsed::new(parsed.index, parsed.symbol, name);
            }
        }
    }
}
