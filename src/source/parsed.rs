//! A source's text with its structure, in a form that can be kept from one stage to the next.

use std::sync::{Arc, Mutex};

use super::Source;
use super::structure::Structure;
use crate::support::threads::locked;

type StructureIfAny<'t> = Option<Structure<'t>>;

self_cell::self_cell!(
    pub struct ParsedSource {
        owner: String,
        #[covariant]
        dependent: StructureIfAny,
    }
);

impl ParsedSource {
    /// `None` for another language than C or C++.
    pub fn structure(&self) -> Option<&Structure<'_>> {
        self.borrow_dependent().as_ref()
    }
}

/// Up to five stages need a source's structure. Parsing it only once saves a tenth of the time on the benchmark `clang`.
#[derive(Default)]
pub struct ParseCache {
    /// Whether to keep the parse. If not, each stage parses the source again.
    pub is_on: bool,
    kept: Mutex<Option<Arc<ParsedSource>>>,
}

impl ParseCache {
    /// `None` if the text cannot be read.
    pub fn get(&self, source: &Source, file_name: &str) -> Option<Arc<ParsedSource>> {
        let parsed = self.take(source, file_name)?;
        *locked(&self.kept) = self.is_on.then(|| Arc::clone(&parsed));
        Some(parsed)
    }

    /// Like [`Self::get`], but empties the cache. The last stage calls this to free the memory.
    pub fn take(&self, source: &Source, file_name: &str) -> Option<Arc<ParsedSource>> {
        let kept = locked(&self.kept).take();
        kept.or_else(|| {
            let text = source.text().ok()??.into_owned();
            Some(Arc::new(ParsedSource::new(text, |text| Structure::of(file_name, text))))
        })
    }
}
