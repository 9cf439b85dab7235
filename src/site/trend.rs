//! Coverage over the runs of a history.

use askama::Template;

use crate::change::Run;
use crate::model::{Metric, Totals};
use crate::support::text::shorten;

const MOST_RUNS: usize = 60;
const METRICS: [Metric; 3] = [Metric::Lines, Metric::Functions, Metric::Branches];

/// Coordinates are in percent, so that the picture fits any width and its text keeps its size.
#[derive(Template)]
#[template(path = "trend.html", whitespace = "suppress")]
pub struct Trend {
    series: Vec<Series>,
    /// Each grid line's height and label.
    grid: Vec<(String, String)>,
    first: String,
    last: String,
}

struct Series {
    metric: Metric,
    points: Vec<Point>,
    latest: String,
}

struct Point {
    x: String,
    y: String,
    tooltip: String,
}

impl Trend {
    /// `totals` picks the figures of a run, if it has them.
    pub fn new(runs: &[Run], totals: impl Fn(&Run) -> Option<Totals>) -> Option<Self> {
        let runs: Vec<(&Run, Totals)> = runs.iter().filter_map(|run| Some((run, totals(run)?))).collect();
        let runs = &runs[runs.len().saturating_sub(MOST_RUNS)..];
        let percents =
            || runs.iter().flat_map(|(_, totals)| METRICS.iter().filter_map(|&metric| totals.get(metric).percent()));
        let (least, most) = (percents().reduce(f64::min)?, percents().reduce(f64::max)?);
        let step = [1.0, 2.0, 5.0, 10.0].into_iter().find(|step| (most - least) / step <= 4.0).unwrap_or(25.0);
        let bottom = ((least / step).floor() * step).min(100.0 - step);
        let top = ((most / step).ceil() * step).max(bottom + step);
        let height = |percent: f64| format!("{:.1}", 94.0 - 88.0 * (percent - bottom) / (top - bottom));

        let name =
            |run: &Run| format!("{} · {}", shorten(&run.label, 24), run.date.split('T').next().unwrap_or_default());
        let series = METRICS.into_iter().filter_map(|metric| {
            let measured = || {
                runs.iter()
                    .enumerate()
                    .filter_map(move |(at, (run, totals))| Some((at, run, totals.get(metric).measured()?)))
            };
            let points = measured().map(|(at, run, ratio)| Point {
                x: format!("{:.2}", if runs.len() > 1 { 100.0 * at as f64 / (runs.len() - 1) as f64 } else { 100.0 }),
                y: height(ratio.percent().unwrap_or_default()),
                tooltip: format!("{}: {} of {} ({ratio})", name(run), ratio.rate(), metric.key()),
            });
            Some(Series { metric, points: points.collect(), latest: measured().next_back()?.2.rate() })
        });
        let levels = (0..=((top - bottom) / step).round() as u32).map(|level| bottom + step * f64::from(level));
        let grid = levels.map(|percent| (height(percent), format!("{percent}%"))).collect();
        let first = if runs.len() > 1 { name(runs[0].0) } else { String::new() };
        Some(Self { series: series.collect(), grid, first, last: name(runs.last()?.0) })
    }
}
