//! Messages and the progress bar, on standard error.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use covsite::{Diagnostic, Observer, Screen};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A run shorter than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);
/// Of each kind of fault, this many are printed and the rest are counted.
const SHOWN_OF_A_KIND: usize = 5;

pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const NOTE: Style = AnsiColor::Cyan.on_default().bold();

/// What standard output can show.
pub fn screen() -> Screen {
    let mut screen = Screen::default();
    screen.width = terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0.into());
    screen.colour = anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
    screen
}

pub struct Terminal {
    quiet: bool,
    bar: ProgressBar,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{msg:>10} [{bar:32}] {human_pos}/{human_len} {elapsed}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self { quiet, bar: ProgressBar::hidden().with_style(style.progress_chars("=> ")) }
    }

    pub fn observer(&self) -> Option<Observer> {
        let (bar, timer) = (self.bar.clone(), Once::new());
        let show = move |progress: covsite::Progress| {
            // One step can be long, as when LLVM's tools run, so the bar comes and moves by the clock.
            timer.call_once(|| {
                let bar = bar.clone();
                let _ = std::thread::Builder::new().spawn(move || {
                    std::thread::sleep(PATIENCE);
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(PATIENCE / 2);
                });
            });
            if progress.done == 0 {
                bar.set_length(progress.total);
                bar.set_message(progress.stage);
            }
            bar.set_position(progress.done);
        };
        (!self.quiet && !ProgressDrawTarget::stderr().is_hidden()).then(|| Arc::new(show) as Observer)
    }

    /// For a log, which has no bar: a line as each of the long stages starts.
    pub fn stage_lines(&self) -> Option<Observer> {
        let seen = Mutex::new(BTreeSet::new());
        let show = move |progress: covsite::Progress| {
            let doing = match progress.stage {
                "configure" => "configuring".into(),
                "build" => "building".into(),
                "tests" if progress.total > 0 => format!("running the tests ({})", progress.total),
                _ => return,
            };
            if seen.lock().is_ok_and(|mut seen| seen.insert(progress.stage)) {
                Terminal::new(false).unless_quiet("step:", &doing);
            }
        };
        (!self.quiet).then(|| Arc::new(show) as Observer)
    }

    pub fn end_progress(&self) {
        self.bar.finish_and_clear();
    }

    /// One line, with `label` in colour where the terminal and `NO_COLOR` allow.
    pub fn say(&self, style: Style, label: &str, message: &str) {
        self.end_progress();
        // Messages quote reports, which must not steer the terminal.
        let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let _ = writeln!(anstream::stderr(), "{style}{label}{style:#} {}", message.replace(steers, "\u{fffd}"));
    }

    pub fn error(&self, message: &str) {
        for (at, line) in message.lines().enumerate() {
            self.say(ERROR, if at == 0 { "error:" } else { "      " }, &line.replace('\t', "    "));
        }
    }

    pub fn note(&self, message: &str) {
        self.unless_quiet("note:", message);
    }

    pub fn unless_quiet(&self, label: &str, message: &str) {
        if !self.quiet {
            self.say(NOTE, label, message);
        }
    }

    pub fn faults(&self, style: Style, label: &str, faults: &[Diagnostic]) {
        let mut by_code: BTreeMap<&str, usize> = BTreeMap::new();
        // Each unreadable report is missing data, so more of those are named.
        let shown = if style == ERROR { 10 * SHOWN_OF_A_KIND } else { SHOWN_OF_A_KIND };
        for fault in faults {
            let seen = by_code.entry(fault.code).or_default();
            *seen += 1;
            if *seen <= shown {
                self.say(style, label, &fault.to_string());
            }
        }
        for (code, seen) in by_code.into_iter().filter(|(_, seen)| *seen > shown) {
            self.say(
                style,
                label,
                &format!("and {} more like that; the site's Reports page lists them [{code}]", seen - shown),
            );
        }
    }
}
