//! The metrics, and a ratio for each.

use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Ratio;

/// One of the things that covsite counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Lines,
    Functions,
    Symbols,
    Branches,
    Mcdc,
}

impl Metric {
    pub const ALL: [Self; 5] = [Self::Lines, Self::Functions, Self::Symbols, Self::Branches, Self::Mcdc];

    pub fn title(self) -> &'static str {
        ["Lines", "Functions", "Symbols", "Branches", "MC/DC"][self as usize]
    }

    /// The name in JSON, CSV and file names.
    pub fn key(self) -> &'static str {
        ["lines", "functions", "symbols", "branches", "mcdc"][self as usize]
    }

    pub fn noun(self) -> &'static str {
        ["line", "function", "symbol", "branch", "MC/DC outcome"][self as usize]
    }
}

/// Every metric of a file, a scope or a project. One that no report measured is 0/0, and `null` in JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Totals {
    /// Instrumented lines.
    #[serde(with = "null_if_unmeasured")]
    pub lines: Ratio,
    /// Functions as the programmer wrote them.
    #[serde(with = "null_if_unmeasured")]
    pub functions: Ratio,
    /// Distinct raw names: what lcov counts as functions.
    #[serde(with = "null_if_unmeasured")]
    pub symbols: Ratio,
    /// Branch outcomes.
    #[serde(with = "null_if_unmeasured")]
    pub branches: Ratio,
    /// MC/DC outcomes.
    #[serde(with = "null_if_unmeasured")]
    pub mcdc: Ratio,
}

impl Totals {
    pub(crate) fn get(&self, metric: Metric) -> Ratio {
        [self.lines, self.functions, self.symbols, self.branches, self.mcdc][metric as usize]
    }

    /// The metrics that have anything to count.
    pub(crate) fn measured(&self) -> impl Iterator<Item = (Metric, Ratio)> + '_ {
        Metric::ALL.into_iter().filter_map(|metric| Some((metric, self.get(metric).measured()?)))
    }

    /// The metric that stands for the whole: lines where there are any.
    pub(crate) fn leading(&self) -> (Metric, Ratio) {
        self.measured().next().unwrap_or((Metric::Lines, Ratio::default()))
    }
}

impl AddAssign<&Totals> for Totals {
    fn add_assign(&mut self, other: &Totals) {
        self.lines += other.lines;
        self.functions += other.functions;
        self.symbols += other.symbols;
        self.branches += other.branches;
        self.mcdc += other.mcdc;
    }
}

impl<'a> Sum<&'a Totals> for Totals {
    fn sum<I: Iterator<Item = &'a Totals>>(all: I) -> Self {
        let mut sum = Self::default();
        all.for_each(|totals| sum += totals);
        sum
    }
}

mod null_if_unmeasured {
    use super::{Deserialize, Deserializer, Ratio, Serialize, Serializer};

    pub fn serialize<S: Serializer>(ratio: &Ratio, out: S) -> Result<S::Ok, S::Error> {
        ratio.measured().serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Ratio, D::Error> {
        match Option::<Ratio>::deserialize(input)?.unwrap_or_default() {
            ratio if ratio.hit <= ratio.total => Ok(ratio),
            ratio => Err(serde::de::Error::custom(format!("{ratio} has more hits than its total"))),
        }
    }
}
