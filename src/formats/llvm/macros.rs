//! What an export shows of the conditions in the definitions of macros.

use foldhash::HashMap;

use super::document::{Function, branch};
use crate::formats::regions::OWN_FILE;
use crate::model::Span;

/// The conditions in each file's macros, and whether any use took their true and their false side.
#[derive(Default)]
pub struct Definitions<'e>(HashMap<&'e str, HashMap<Span, [bool; 2]>>);

impl<'e> Definitions<'e> {
    pub fn new(functions: &'e [Function]) -> Self {
        let mut all = Self::default();
        for function in functions {
            for fields in function.branches.iter().filter(|fields| fields.small(branch::FILE) != OWN_FILE) {
                let Some(file) = function.filenames.get(fields.small(branch::FILE) as usize) else { continue };
                let taken = all.0.entry(file).or_default().entry(fields.span()).or_default();
                taken[0] |= fields.number(branch::TRUE).0 > 0;
                taken[1] |= fields.number(branch::FALSE).0 > 0;
            }
        }
        all
    }

    pub fn taken(&self, file: &str, span: Span) -> [bool; 2] {
        self.0.get(file).and_then(|spans| spans.get(&span)).copied().unwrap_or_default()
    }

    pub fn lines(&self, file: &str) -> Vec<u32> {
        self.0.get(file).into_iter().flat_map(HashMap::keys).map(|span| span.start.line).collect()
    }
}
