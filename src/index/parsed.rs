//! A symbol with its parsed name.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};

use crate::model::Symbol;
use crate::symbol::{Evidence, NameView};

pub struct Parsed<'a> {
    pub index: u32,
    pub symbol: &'a Symbol,
    pub name: NameView<'a>,
    /// A hash of the scope, and one that also takes in the name. They only speed up comparing those.
    home: u64,
    pub family: u64,
}

impl<'a> Parsed<'a> {
    pub fn new(index: u32, symbol: &'a Symbol, name: NameView<'a>) -> Self {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        scope(&name).for_each(|part| part.hash(&mut hasher));
        let home = hasher.finish();
        name.shared_name().hash(&mut hasher);
        Self { index, symbol, name, home, family: hasher.finish() }
    }

    /// The demangled name, or `None` if it equals the raw one.
    pub fn demangled(&self) -> Option<&'a str> {
        Some(self.name.full).filter(|full| *full != self.symbol.name())
    }

    /// Equal for symbols of one scope and name.
    pub fn family_order(&self, other: &Self) -> Ordering {
        let in_full = || {
            self.name
                .shared_name()
                .cmp(other.name.shared_name())
                .then_with(|| scope(&self.name).cmp(scope(&other.name)))
        };
        self.family.cmp(&other.family).then_with(in_full)
    }
}

fn scope<'a>(name: &NameView<'a>) -> impl Iterator<Item = (&'a str, bool)> + use<'a> {
    name.scope.iter().map(|part| (part.name, part.evidence == Evidence::Function))
}

/// A symbol as a key that stands for its scope.
pub struct HomeKey<'a>(pub &'a Parsed<'a>);

impl Hash for HomeKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.home.hash(state);
    }
}

impl PartialEq for HomeKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        scope(&self.0.name).eq(scope(&other.0.name))
    }
}

impl Eq for HomeKey<'_> {}
