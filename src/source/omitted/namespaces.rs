//! Learns from measured functions which namespaces a macro such as `FMT_BEGIN_NAMESPACE` stands for, so that an unused
//! function joins the class of its measured neighbours.

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};

use super::records::Records;
use crate::source::structure::{Function, ScopeName, Structure};
use crate::symbol::NameParser;

/// How many functions of a scope are tried. A symbol on a function's line may be that of a lambda or a macro.
const ATTEMPTS: usize = 8;

/// Maps the scopes as written, joined with `::` up to the last macro, to the namespaces that the compiler saw.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Namespaces(HashMap<String, Vec<String>>);

impl Namespaces {
    pub fn of(structure: &Structure<'_>, records: &Records<'_>) -> Self {
        let mut found = Self::default();
        if !structure.has_namespace_macros() {
            return found;
        }
        let (arena, mut attempts, mut done) = (Bump::new(), HashMap::default(), HashSet::default());
        let mut parser = NameParser::new(&arena);
        for function in structure.functions.iter().filter(|function| function.is_sure) {
            let Some(symbol) = records.symbols_in(&(function.line..=*function.body_lines.start())).next() else {
                continue;
            };
            let tried: &mut usize = attempts.entry(function.scope).or_default();
            *tried += 1;
            if *tried > ATTEMPTS || done.contains(&function.scope) {
                continue;
            }
            let written = structure.scope_names(function);
            let (with_macros, plain) = split(&written);
            let name = parser.parse(symbol.name());
            let Some(length) = name.scope.len().checked_sub(plain.len()) else { continue };
            let agrees = name.name.trim_start_matches('~') == structure.identifier_of(function)
                && plain.iter().zip(&name.scope[length..]).all(|(a, b)| a.text.split('<').next() == Some(b.name));
            if agrees && !with_macros.is_empty() {
                found.add(joined(with_macros), name.scope[..length].iter().map(|part| part.name.into()).collect());
                done.insert(function.scope);
            }
        }
        found
    }

    /// Where files disagree, the order in which they are merged must not matter.
    fn add(&mut self, written: String, real: Vec<String>) {
        match self.0.get(&written) {
            Some(known) if *known <= real => {}
            _ => _ = self.0.insert(written, real),
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(written, real)| self.add(written, real));
    }

    /// The function's name, and whether all macros among its scopes are known. `elsewhere` comes second to `self`.
    pub fn name_of(&self, structure: &Structure<'_>, function: &Function, elsewhere: &Self) -> (String, bool) {
        let written = structure.scope_names(function);
        let (with_macros, plain) = split(&written);
        let key = joined(with_macros);
        let Some(real) = self.0.get(&key).or_else(|| elsewhere.0.get(&key)) else {
            return (structure.name_of(function), with_macros.is_empty());
        };
        let scopes = real.iter().chain(plain.iter().map(|scope| &scope.text));
        (scopes.flat_map(|scope| [scope, "::"]).chain([&*structure.own_name(function)]).collect(), true)
    }
}

/// Splits the scopes after the last macro.
fn split(scopes: &[ScopeName]) -> (&[ScopeName], &[ScopeName]) {
    scopes.split_at(scopes.iter().rposition(|scope| scope.is_macro).map_or(0, |at| at + 1))
}

fn joined(scopes: &[ScopeName]) -> String {
    scopes.iter().map(|scope| &*scope.text).collect::<Vec<_>>().join("::")
}
