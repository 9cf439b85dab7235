//! Numbers as pages show them.

use std::fmt::{self, Write};

use crate::model::{Percent, Ratio};
use crate::site::escape::printed_as_it_is;
use crate::support::text::Grouped;

/// Bars have this many steps, each a CSS class, because inline styles are not allowed.
pub const BAR_STEPS: u64 = 20;

printed_as_it_is!(Number, Bar, Rate, Fraction, Change);

/// `19,331`
#[derive(Clone, Copy)]
pub struct Number(pub u64);

impl Number {
    #[inline]
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        Grouped(self.0).write(out)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    Low,
    Medium,
    High,
    /// For bars that pass no judgement.
    Neutral,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Low, Self::Medium, Self::High, Self::Neutral];

    pub fn class(self) -> &'static str {
        ["lo", "mid", "hi", "use"][self as usize]
    }
}

/// The CSS class for a bar's colour and length, such as `hi19`.
#[derive(Clone, Copy)]
pub struct Bar {
    pub level: Level,
    pub steps: u64,
}

impl Bar {
    #[inline(always)]
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        out.write_str(self.level.class())?;
        Grouped(self.steps).write(out)
    }
}

/// `74.2%`, from tenths of a percent.
#[derive(Clone, Copy)]
pub struct Rate(pub u64);

impl Rate {
    #[inline]
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        out.write_str(itoa::Buffer::new().format(self.0 / 10))?;
        out.write_str(&".0%.1%.2%.3%.4%.5%.6%.7%.8%.9%"[3 * (self.0 % 10) as usize..][..3])
    }
}

/// `1,643/2,215`. A long one may break after its slash, and nowhere else.
#[derive(Clone, Copy)]
pub struct Fraction(pub Ratio);

impl Fraction {
    #[inline(always)]
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        Grouped(self.0.hit).write(out)?;
        if self.0.total < 10_000 { out.write_char('/') } else { out.write_str("/<wbr>") }?;
        Grouped(self.0.total).write(out)
    }
}

/// `+1.2`, from tenths of a percentage point.
#[derive(Clone, Copy)]
pub struct Change(pub i64);

impl Change {
    pub fn between(before: Ratio, now: Ratio) -> Option<Self> {
        Some(Self(now.in_steps(1000)? as i64 - before.in_steps(1000)? as i64))
    }

    pub fn direction(self) -> &'static str {
        ["down", "same", "up"][(self.0.signum() + 1) as usize]
    }

    #[inline]
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        let (sign, tenths) = (["−", "±", "+"][(self.0.signum() + 1) as usize], self.0.unsigned_abs());
        write!(out, "{sign}{}.{}", tenths / 10, tenths % 10)
    }
}

/// A ratio with its rate and its coloured bar.
#[derive(Clone, Copy)]
pub struct Figure {
    pub fraction: Fraction,
    pub rate: Rate,
    pub bar: Bar,
    pub is_estimated: bool,
}

/// Where medium and high coverage start.
#[derive(Clone, Copy)]
pub struct Thresholds {
    pub medium: Percent,
    pub high: Percent,
}

impl Thresholds {
    pub fn level(self, ratio: Ratio) -> Level {
        match ratio {
            ratio if ratio.reaches(self.high) => Level::High,
            ratio if ratio.reaches(self.medium) => Level::Medium,
            _ => Level::Low,
        }
    }

    /// `None` for 0/0. The rate agrees with the colour: it is not rounded up to a threshold.
    pub fn judge(self, ratio: Ratio) -> Option<Figure> {
        let (level, rounded) = (self.level(ratio), ratio.in_steps(1000)?);
        let flatters = rounded > 1 && self.level(Ratio::new(rounded, 1000)) as u8 > level as u8;
        let bar = Bar { level, steps: ratio.in_steps(BAR_STEPS)? };
        Some(Figure { fraction: Fraction(ratio), rate: Rate(rounded - u64::from(flatters)), bar, is_estimated: false })
    }
}

#[cfg(test)]
mod tests {
    use super::{Level, Percent, Ratio, Thresholds};

    #[test]
    fn a_rate_agrees_with_its_colour() {
        let thresholds = Thresholds { medium: Percent::whole(75), high: Percent::whole(90) };
        let judge =
            |hit| thresholds.judge(Ratio::new(hit, 10_000)).map(|figure| (figure.rate.to_string(), figure.bar.level));
        let expected = [("89.9%", Level::Medium), ("90.0%", Level::High), ("74.9%", Level::Low), ("0.1%", Level::Low)];
        assert_eq!([8_999, 9_000, 7_496, 1].map(judge), expected.map(|(rate, level)| Some((rate.into(), level))));
    }
}
