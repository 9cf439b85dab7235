//! gcc's branches come twice: numbered as in gcov, and named as in the source. Only one of the two may count.
//!
//! A name is only right if every instantiation and every report agrees with it, so the choice follows the merge.

use std::ops::BitOrAssign;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{Branch, BranchTests, Condition, FileCoverage, Place};

/// Flags for whether the reports could match a branch or an MC/DC outcome to the source. Merging takes their union.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Naming(u8);

impl Naming {
    /// The report has the record in this one form.
    pub const PLAIN: Self = Self(1);
    /// The flow graph matches the source. A named record stands for the numbered ones of its statement.
    pub const MATCHED: Self = Self(2);
    /// Some flow graph does not match the source here.
    pub const DISPUTED: Self = Self(4);

    pub fn is_plain(&self) -> bool {
        *self == Self::PLAIN
    }

    fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Default for Naming {
    fn default() -> Self {
        Self::PLAIN
    }
}

impl BitOrAssign for Naming {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FileCoverage {
    /// Drops the named records, and keeps the numbered ones that gcov has. The records need not be sorted.
    pub fn forget_names(&mut self) {
        let is_name = |branch: &Branch| branch.side().is_some() && !branch.naming.has(Naming::PLAIN);
        let lines: HashSet<u32> = self.branches.iter().filter(|one| is_name(one)).map(|one| one.line).collect();
        self.branch_tests.retain(|tests| !(tests.is_named() && lines.contains(&tests.line())));
        self.branches.retain(|branch| !is_name(branch));
        self.conditions.retain(|condition| condition.site.is_none() || condition.naming.has(Naming::PLAIN));
        self.make_plain();
    }

    /// Keeps the named records where all reports agree on them, and the numbered ones elsewhere. Returns each line that
    /// had more numbered branches than named ones, with the difference.
    pub fn choose_names(&mut self) -> Vec<(u32, usize)> {
        if self.branches.iter().all(|branch| branch.naming.is_plain()) {
            self.make_plain();
            return Vec::new();
        }
        // A report with only numbered branches, such as a tracefile, adds no hits to the named ones, so drop those.
        let is_mixed = |one: &Branch| one.side().is_none() && one.naming.has(Naming::PLAIN) && !one.naming.is_plain();
        if self.branches.iter().any(is_mixed) {
            self.forget_names();
            return Vec::new();
        }
        let is_disputed = |one: &&Branch| one.naming.has(Naming::DISPUTED) && !one.naming.has(Naming::PLAIN);
        let disputed: HashSet<Place> =
            self.branches.iter().filter(is_disputed).filter_map(|one| Some(one.side()?.place)).collect();
        let (mut kept, mut tests, mut surplus, mut numbered_lines) =
            (Vec::new(), Vec::new(), Vec::new(), HashSet::default());
        for on_line in self.branches.chunk_by(|a, b| a.line == b.line) {
            let (mut named, mut numbered): (Vec<_>, Vec<_>) = on_line.iter().partition(|one| one.side().is_some());
            named.retain(|one| !is_disputed(one));
            if numbered.iter().all(|one| one.naming == Naming::MATCHED) {
                surplus.push((on_line[0].line, numbered.drain(..).count(), named.len()));
            } else {
                numbered_lines.insert(on_line[0].line);
            }
            let is_beside = named.iter().any(|one| !one.naming.has(Naming::PLAIN));
            for branch in named.into_iter().chain(numbered) {
                let block = if is_beside && branch.side().is_none() { Branch::BESIDE_NAMED } else { branch.block };
                let moved = Branch { block, ..branch.clone() };
                tests.extend(self.tests_of_branch(branch).map(|own| BranchTests::new(&moved, own.clone())));
                kept.push(moved);
            }
        }
        self.conditions.retain(|condition: &Condition| match condition.site.as_ref().and_then(|site| site.place) {
            _ if condition.naming.has(Naming::PLAIN) => true,
            Some(place) => !disputed.contains(&place),
            None => numbered_lines.contains(&condition.line),
        });
        (self.branches, self.branch_tests) = (kept, tests);
        self.make_plain();
        self.normalise();
        surplus_by_line(&surplus)
    }

    fn make_plain(&mut self) {
        self.branches.iter_mut().for_each(|branch| branch.naming = Naming::PLAIN);
        self.conditions.iter_mut().for_each(|condition| condition.naming = Naming::PLAIN);
    }
}

/// How many more numbered branches than named ones each line has. A named branch may lie below its numbered one, as a
/// `case` does, so a line's spare named branches offset the nearest lines above.
fn surplus_by_line(counts: &[(u32, usize, usize)]) -> Vec<(u32, usize)> {
    let (mut surplus, mut spare) = (Vec::new(), 0);
    for &(line, numbered, named) in counts.iter().rev() {
        spare += named;
        surplus.extend((numbered > spare).then(|| (line, numbered - spare)));
        spare = spare.saturating_sub(numbered);
    }
    surplus.reverse();
    surplus
}
