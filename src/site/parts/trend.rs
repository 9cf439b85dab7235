//! Coverage over the runs of a history.

use crate::change::Run;
use crate::model::{Metric, Totals};
use crate::site::context::Site;
use crate::site::view::charts::{Series, Trend, TrendBreak, TrendRun};

const MOST_RUNS: usize = 60;

/// `totals` picks the figures of a run, if it has them.
pub fn trend(site: &Site<'_>, totals: impl Fn(&Run) -> Option<Totals>) -> Option<Trend> {
    let runs: Vec<(&Run, Totals)> =
        site.analysis.history.as_ref()?.runs.iter().filter_map(|run| Some((run, totals(run)?))).collect();
    let runs = &runs[runs.len().saturating_sub(MOST_RUNS)..];
    let is_drawn =
        |metric: &Metric| *metric != Metric::Symbols && runs.iter().any(|(_, totals)| totals.get(*metric).total > 0);
    let metrics: Vec<Metric> = Metric::ALL.into_iter().filter(is_drawn).collect();

    let percents =
        || runs.iter().flat_map(|(_, totals)| metrics.iter().filter_map(|&metric| totals.get(metric).percent()));
    let (least, most) = (percents().reduce(f64::min)?, percents().reduce(f64::max)?);
    let step = [1.0, 2.0, 5.0, 10.0].into_iter().find(|step| (most - least) / step <= 4.0).unwrap_or(25.0);
    let bottom = ((least / step).floor() * step).min(100.0 - step);
    let top = ((most / step).ceil() * step).max(bottom + step);
    let height = |percent: f64| format!("{:.1}", 94.0 - 88.0 * (percent - bottom) / (top - bottom));
    // Each run has a column of the picture, and its points are in the middle of that.
    let across = |at: usize| format!("{:.2}", 100.0 * (at as f64 + 0.5) / runs.len() as f64);

    let series = |&metric: &Metric| {
        let ratios = || runs.iter().map(|(_, totals)| totals.get(metric));
        let numbered: Vec<_> = runs.iter().enumerate().collect();
        let point =
            |(at, (_, totals)): &(usize, &(&Run, Totals))| Some((across(*at), height(totals.get(metric).percent()?)));
        let alike = numbered.chunk_by(|(_, (a, _)), (_, (b, _))| a.counted == b.counted);
        Series {
            metric,
            strokes: alike.map(|runs| runs.iter().filter_map(point).collect()).collect(),
            latest: ratios().next_back().unwrap_or_default().rate(),
        }
    };
    let run = |(run, totals): &(&Run, Totals)| TrendRun {
        label: run.label.clone(),
        day: run.date.split('T').next().unwrap_or_default().into(),
        figures: metrics.iter().map(|&metric| site.figure(totals.get(metric), false)).collect(),
    };
    let levels = (0..=((top - bottom) / step).round() as u32).map(|level| bottom + step * f64::from(level));
    let grid = levels.map(|percent| (height(percent), format!("{percent}%"))).collect();
    let breaks = runs.windows(2).filter(|pair| pair[0].0.counted != pair[1].0.counted).map(|pair| {
        let only_in = |a: &Run, b: &Run| a.counted.iter().filter(|flag| !b.counted.contains(flag)).cloned().collect();
        let (before, after) = (pair[0].0, pair[1].0);
        TrendBreak { label: after.label.clone(), added: only_in(after, before), removed: only_in(before, after) }
    });
    Some(Trend {
        breaks: breaks.collect(),
        series: metrics.iter().map(series).collect(),
        runs: runs.iter().map(run).collect(),
        grid,
    })
}
