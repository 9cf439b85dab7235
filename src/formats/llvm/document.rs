//! The JSON as llvm-cov writes it.

use serde::Deserialize;
use serde_json::Value;

use crate::formats::json::Number;
use crate::model::Span;

#[derive(Deserialize)]
pub struct Document<Export> {
    pub data: Vec<Export>,
}

#[derive(Deserialize)]
pub struct Export {
    pub files: Vec<File>,
    #[serde(default)]
    pub functions: Vec<Function>,
}

#[derive(Deserialize)]
pub struct File {
    pub filename: String,
    pub segments: Option<Vec<Fields>>,
    #[serde(default)]
    pub summary: Summary,
    #[serde(default)]
    pub mcdc_records: Vec<McdcRecord>,
}

/// The fields that replace the functions after `-skip-functions`. They repeat a function's regions for each macro in
/// it, so they are only parsed when there are no functions.
#[derive(Deserialize)]
pub struct BareExport {
    pub files: Vec<BareFile>,
}

#[derive(Deserialize)]
pub struct BareFile {
    #[serde(default)]
    pub branches: Vec<Fields>,
    #[serde(default)]
    pub expansions: Vec<Expansion>,
}

#[derive(Deserialize)]
pub struct Expansion {
    pub target_regions: Vec<Fields>,
    #[serde(default)]
    pub branches: Vec<Fields>,
    pub filenames: Vec<String>,
}

#[derive(Default, Deserialize)]
pub struct Summary {
    pub functions: Option<Stated>,
    pub instantiations: Option<Stated>,
    pub branches: Option<Stated>,
    pub mcdc: Option<Stated>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Stated {
    pub count: usize,
}

#[derive(Deserialize)]
pub struct Function {
    pub name: String,
    pub count: Number,
    pub regions: Vec<Fields>,
    #[serde(default)]
    pub branches: Vec<Fields>,
    #[serde(default)]
    pub mcdc_records: Vec<McdcRecord>,
    /// Its own file, and then that of each use of a macro.
    pub filenames: Vec<String>,
}

/// A segment, a region or a branch: a list of numbers, known by position.
#[derive(Deserialize)]
pub struct Fields(Vec<Number>);

impl Fields {
    pub fn number(&self, index: usize) -> Number {
        self.0.get(index).copied().unwrap_or_default()
    }

    pub fn small(&self, index: usize) -> u32 {
        self.number(index).position().unwrap_or(0)
    }

    pub fn span(&self) -> Span {
        [0, 1, 2, 3].map(|index| self.small(index)).into()
    }
}

/// Fields were added over time. The span is always first; the first list has the conditions, and the second the vectors.
#[derive(Deserialize)]
pub struct McdcRecord(Vec<Value>);

impl McdcRecord {
    pub fn span(&self) -> Span {
        [0, 1, 2, 3].map(|index| self.0.get(index).and_then(Value::as_f64).map_or(0, |number| number as u32)).into()
    }

    /// Whether each condition was shown to decide the result.
    pub fn shown(&self) -> Vec<bool> {
        self.list(0).iter().map(|shown| shown == true).collect()
    }

    /// The values and the result of each evaluation.
    pub fn vectors(&self) -> impl Iterator<Item = (Box<[Option<bool>]>, bool)> {
        self.list(1).iter().filter(|vector| vector["executed"] == true).filter_map(|vector| {
            Some((vector["conditions"].as_array()?.iter().map(Value::as_bool).collect(), vector["result"].as_bool()?))
        })
    }

    fn list(&self, index: usize) -> &[Value] {
        self.0.iter().filter_map(Value::as_array).nth(index).map_or(&[], Vec::as_slice)
    }
}

pub mod segment {
    pub const COUNT: usize = 2;
    pub const HAS_COUNT: usize = 3;
    pub const STARTS_REGION: usize = 4;
    pub const IS_GAP: usize = 5;
}

pub mod region {
    pub const COUNT: usize = 4;
    pub const FILE: usize = 5;
    pub const EXPANDED_FILE: usize = 6;
    pub const KIND: usize = 7;

    pub const CODE: u32 = 0;
    pub const EXPANSION: u32 = 1;
    pub const SKIPPED: u32 = 2;
}

pub mod branch {
    pub const TRUE: usize = 4;
    pub const FALSE: usize = 5;
    pub const FILE: usize = 6;
    pub const KIND: usize = 8;

    pub const OF_DECISION: u32 = 6;
}
