//! The metrics, and a ratio for each.

use std::borrow::Borrow;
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
    Regions,
}

impl Metric {
    /// In the order that outputs show them. As many as [`Totals`] has fields, or it does not compile.
    pub const ALL: [Self; size_of::<Totals>() / size_of::<Ratio>()] =
        [Self::Lines, Self::Functions, Self::Symbols, Self::Branches, Self::Mcdc, Self::Regions];

    /// Its key, title and noun.
    fn names(self) -> [&'static str; 3] {
        match self {
            Self::Lines => ["lines", "Lines", "line"],
            Self::Functions => ["functions", "Functions", "function"],
            Self::Symbols => ["symbols", "Symbols", "symbol"],
            Self::Branches => ["branches", "Branches", "branch"],
            Self::Mcdc => ["mcdc", "MC/DC", "MC/DC outcome"],
            Self::Regions => ["regions", "Regions", "region"],
        }
    }

    /// The name in JSON, CSV and file names.
    pub fn key(self) -> &'static str {
        self.names()[0]
    }

    pub fn title(self) -> &'static str {
        self.names()[1]
    }

    pub fn noun(self) -> &'static str {
        self.names()[2]
    }

    /// Whether its records lie on lines, so that a function has those of its text.
    pub fn is_by_line(self) -> bool {
        match self {
            Self::Lines | Self::Branches | Self::Mcdc | Self::Regions => true,
            Self::Functions | Self::Symbols => false,
        }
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
    /// llvm-cov's stretches of code with one count.
    #[serde(with = "null_if_unmeasured")]
    pub regions: Ratio,
}

impl Totals {
    pub(crate) fn get(&self, metric: Metric) -> Ratio {
        *{ *self }.get_mut(metric)
    }

    pub(crate) fn get_mut(&mut self, metric: Metric) -> &mut Ratio {
        match metric {
            Metric::Lines => &mut self.lines,
            Metric::Functions => &mut self.functions,
            Metric::Symbols => &mut self.symbols,
            Metric::Branches => &mut self.branches,
            Metric::Mcdc => &mut self.mcdc,
            Metric::Regions => &mut self.regions,
        }
    }

    pub(crate) fn from_fn(ratio: impl Fn(Metric) -> Ratio) -> Self {
        let mut totals = Self::default();
        Metric::ALL.into_iter().for_each(|metric| *totals.get_mut(metric) = ratio(metric));
        totals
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
        Metric::ALL.into_iter().for_each(|metric| *self.get_mut(metric) += other.get(metric));
    }
}

impl<T: Borrow<Totals>> Sum<T> for Totals {
    fn sum<I: Iterator<Item = T>>(all: I) -> Self {
        let mut sum = Self::default();
        all.for_each(|totals| sum += totals.borrow());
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
