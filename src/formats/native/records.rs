//! Branches, MC/DC outcomes and instantiations in the export.

use std::borrow::Cow;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::model::{
    Branch, Condition, ConditionSite, Count, Instance, Label, Naming, Place, Point, RawName, Side, Span, numbered,
};

#[derive(Serialize, Deserialize)]
pub struct BranchEntry<'a> {
    line: u32,
    block: u32,
    index: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<Box<Place>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sense: Option<bool>,
    taken: Option<Count>,
    #[serde(default, skip_serializing_if = "Not::not")]
    exception: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    fallthrough: bool,
    #[serde(default, skip_serializing_if = "Naming::is_plain")]
    naming: Naming,
}

impl<'a> BranchEntry<'a> {
    pub fn list(branches: &'a [Branch]) -> Vec<Self> {
        let entry = |(block, index, branch): (u32, u32, &'a Branch)| Self {
            line: branch.line,
            block,
            index,
            label: branch.text().map(Cow::from),
            place: branch.side().map(|side| Box::new(side.place)),
            sense: branch.side().map(|side| !side.is_false),
            taken: (branch.evaluated || branch.taken.ran()).then_some(branch.taken),
            exception: branch.exception,
            fallthrough: branch.falls_through,
            naming: branch.naming,
        };
        numbered(branches).map(entry).collect()
    }
}

impl From<BranchEntry<'_>> for Branch {
    fn from(entry: BranchEntry<'_>) -> Self {
        let BranchEntry { line, block, index, label, place, sense, taken, exception, fallthrough, naming } = entry;
        let (taken, evaluated) = (taken.unwrap_or_default(), taken.is_some());
        if let Some((place, sense)) = place.zip(sense) {
            return Self { naming, ..Self::at(Side { place: *place, is_false: !sense }, taken, evaluated) };
        }
        let label = label.map(|label| Box::new(Label::Text(label.into())));
        Self { line, block, index, label, taken, evaluated, exception, falls_through: fallthrough, naming }
    }
}

#[derive(Serialize, Deserialize)]
pub struct ConditionEntry<'a> {
    line: u32,
    group: u32,
    index: u32,
    sense: bool,
    count: Count,
    #[serde(default)]
    text: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<Place>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    needs: Option<&'a [Option<bool>]>,
    #[serde(default, skip_serializing_if = "Naming::is_plain")]
    naming: Naming,
}

impl<'a> From<&'a Condition> for ConditionEntry<'a> {
    fn from(condition: &'a Condition) -> Self {
        let &Condition { line, group, index, sense, count, ref text, ref site, naming } = condition;
        let (decision, place) = (condition.decision(), site.as_ref().and_then(|site| site.place));
        let needs = condition.missing_test().map(|test| &*test.values);
        Self { line, group, index, sense, count, text: Cow::from(&**text), decision, place, needs, naming }
    }
}

impl From<ConditionEntry<'_>> for Condition {
    fn from(entry: ConditionEntry<'_>) -> Self {
        let ConditionEntry { line, group, index, sense, count, text, decision, place, naming, .. } = entry;
        let site = decision.map(|decision| Box::new(ConditionSite::new(decision, place)));
        Self { line, group, index, sense, count, text: text.into(), site, naming }
    }
}

#[derive(Serialize, Deserialize)]
pub struct InstanceEntry<'a> {
    start: (u32, u32),
    symbol: Cow<'a, str>,
    lines: Cow<'a, [(u32, Count)]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    branches: Vec<(Place, bool, Count)>,
}

impl<'a> From<&'a Instance> for InstanceEntry<'a> {
    fn from(Instance { start, symbol, lines, branches }: &'a Instance) -> Self {
        Self {
            start: (start.line, start.column),
            symbol: symbol.as_str().into(),
            lines: lines.into(),
            branches: branches.iter().map(|(side, taken)| (side.place, !side.is_false, *taken)).collect(),
        }
    }
}

impl From<InstanceEntry<'_>> for Instance {
    fn from(InstanceEntry { start: (line, column), symbol, lines, branches }: InstanceEntry<'_>) -> Self {
        let branches = branches.into_iter().map(|(place, sense, taken)| (Side { place, is_false: !sense }, taken));
        Self::new(Point { line, column }, RawName::new(&symbol), lines.into_owned(), branches.collect())
    }
}
