//! Hit counts over totals, and the rules for showing and judging them.

use std::fmt;
use std::ops::AddAssign;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};

use crate::support::text::Grouped;

/// How many items ran, out of how many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ratio {
    /// Items that ran.
    pub hit: u64,
    /// All items; 0 when nothing was measured.
    pub total: u64,
}

impl Ratio {
    pub(crate) fn new(hit: u64, total: u64) -> Self {
        Self { hit, total }
    }

    /// Counts one item for each element, hit where it is true.
    pub(crate) fn count(hits: impl IntoIterator<Item = bool>) -> Self {
        hits.into_iter().fold(Self::default(), |sum, hit| Self::new(sum.hit + u64::from(hit), sum.total + 1))
    }

    /// The share that ran, from 0 to 100, or `None` for 0/0.
    pub fn percent(self) -> Option<f64> {
        self.measured().map(|_| 100.0 * self.hit as f64 / self.total as f64)
    }

    pub(crate) fn measured(self) -> Option<Self> {
        (self.total > 0).then_some(self)
    }

    pub(crate) fn missed(self) -> u64 {
        self.total.saturating_sub(self.hit)
    }

    /// The share in `steps` equal steps, rounded to an end of the scale only when it is exactly there.
    pub(crate) fn in_steps(self, steps: u64) -> Option<u64> {
        self.measured()?;
        Some(match self.hit {
            0 => 0,
            hit if hit >= self.total => steps,
            hit => ((hit as f64 * steps as f64 / self.total as f64 + 0.5) as u64).clamp(1, steps - 1),
        })
    }

    /// `74.2%`, or a dash for 0/0.
    pub(crate) fn rate(self) -> String {
        self.in_steps(1000).map_or("–".into(), |tenths| format!("{}.{}%", tenths / 10, tenths % 10))
    }

    /// The rate with as many decimals as it takes to show that it is under `least`.
    pub(crate) fn rate_under(self, least: Percent) -> String {
        if self.in_steps(1000).is_none_or(|tenths| tenths * (Percent::ONE / 10) < least.units) {
            return self.rate();
        }
        let exact = (u128::from(self.hit) * u128::from(100 * Percent::ONE) / u128::from(self.total)) as u64;
        let cut = |decimals: u32| exact - exact % (Percent::ONE / 10u64.pow(decimals));
        let units = (2..=Percent::DECIMALS as u32).map(cut).find(|&units| units > 0).unwrap_or(0);
        Percent { units }.to_string()
    }

    /// The change of the shown rate since `before`, in percentage points: `+1.2`, `−0.3` or `±0.0`.
    pub(crate) fn change_since(self, before: Self) -> Option<String> {
        let (now, before) = (self.in_steps(1000)?, before.in_steps(1000)?);
        let sign = ["−", "±", "+"][(now.cmp(&before) as i8 + 1) as usize];
        let tenths = now.abs_diff(before);
        Some(format!("{sign}{}.{}", tenths / 10, tenths % 10))
    }

    /// Whether the exact ratio is at least `least`.
    pub(crate) fn reaches(self, least: Percent) -> bool {
        u128::from(self.hit) * u128::from(100 * Percent::ONE) >= u128::from(self.total) * u128::from(least.units)
    }

    /// Whether the exact ratio is more than `points` below `other`.
    pub(crate) fn is_below(self, other: Self, points: Percent) -> bool {
        let product = |a: u64, b: u64| u128::from(a) * u128::from(b);
        let drop = product(other.hit, self.total).saturating_sub(product(self.hit, other.total));
        let allowed = product(self.total, other.total).checked_mul(points.units.into());
        drop > 0
            && drop.checked_mul((100 * Percent::ONE).into()).zip(allowed).is_none_or(|(drop, allowed)| drop > allowed)
    }

    /// How many more items must run to reach `least`, judged on the exact ratio.
    pub(crate) fn short_of(self, least: Percent) -> u64 {
        let needed = (u128::from(self.total) * u128::from(least.units)).div_ceil(u128::from(100 * Percent::ONE));
        (needed as u64).saturating_sub(self.hit)
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", Grouped(self.hit), Grouped(self.total))
    }
}

impl AddAssign for Ratio {
    fn add_assign(&mut self, other: Self) {
        *self = Self::new(self.hit.saturating_add(other.hit), self.total.saturating_add(other.total));
    }
}

/// A percentage from 0 to 100, held as an exact decimal. Parse it from text: `"87.5".parse()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Percent {
    units: u64,
}

impl Percent {
    const DECIMALS: usize = 16;
    const ONE: u64 = 10u64.pow(Self::DECIMALS as u32);

    pub(crate) const fn whole(percent: u64) -> Self {
        Self { units: percent * Self::ONE }
    }
}

impl FromStr for Percent {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.trim().trim_end_matches('%');
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let well_formed = number.contains(|c: char| c.is_ascii_digit()) && fraction.len() <= Self::DECIMALS;
        match format!("{whole}{fraction:0<width$}", width = Self::DECIMALS).parse() {
            Ok(units) if well_formed && units <= 100 * Self::ONE => Ok(Self { units }),
            _ => Err(crate::Error::options(format!("`{text}` is not a percentage; give a number from 0 to 100"))),
        }
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exact = format!("{}.{:0width$}", self.units / Self::ONE, self.units % Self::ONE, width = Self::DECIMALS);
        write!(out, "{}%", exact.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl<'de> Deserialize<'de> for Percent {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        // A float prints as the shortest decimal that reads back the same, which is what the user wrote.
        f64::deserialize(input)?.to_string().parse().map_err(serde::de::Error::custom)
    }
}
