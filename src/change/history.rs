//! A small file of past totals, for trends.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::index::Project;
use crate::model::Totals;
use crate::settings::options::Options;
use crate::support::error::{Error, Result};
use crate::support::files::{folder_of, link_target, replace_file};
use crate::support::text::decode;

const SCHEMA: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub label: String,
    /// UTC, as `2026-03-01T12:00:00Z`.
    pub date: String,
    pub totals: Totals,
    #[serde(default)]
    pub components: BTreeMap<String, Totals>,
    /// How its figures differ from those that were recorded: the defaults that were on, and the filters.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counted: Vec<String>,
    /// Fields of later versions are kept as they are.
    #[serde(flatten)]
    other: serde_json::Map<String, serde_json::Value>,
}

#[derive(Deserialize)]
struct Version {
    schema: u32,
}

#[derive(Deserialize)]
struct Stored {
    runs: Vec<Run>,
}

pub struct History {
    pub path: PathBuf,
    /// Oldest first.
    pub runs: Vec<Run>,
    /// The label of the present run, once it is among them.
    added: Option<String>,
}

impl History {
    /// A file that does not exist yet is an empty history. A damaged one is an error, so it is never overwritten.
    /// There is no limit on its size: covsite wrote it, and must not come to refuse it.
    pub fn read(path: &Path) -> Result<Self> {
        let history = |runs| Self { path: path.into(), runs, added: None };
        if path.metadata().is_ok_and(|held| !held.is_file()) {
            return Err(Error::input(format!("{} is no plain file, so it cannot keep a history", path.display())));
        }
        let text = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(history(Vec::new())),
            bytes => decode(&bytes.map_err(|error| Error::io("read", path, error))?).into_owned(),
        };
        let damaged = |error: serde_json::Error| {
            let (path, line) = (path.display(), error.line());
            Error::input(format!(
                "{path}:{line}: this is no covsite history, or it is damaged ({error}); it is left as it is, so restore or remove it"
            ))
        };
        let Version { schema } = serde_json::from_str(&text).map_err(damaged)?;
        if schema != SCHEMA {
            return Err(Error::input(format!(
                "{} has schema {schema}, and this covsite reads {SCHEMA}; upgrade covsite",
                path.display()
            )));
        }
        let Stored { runs } = serde_json::from_str(&text).map_err(damaged)?;
        Ok(history(runs))
    }

    /// Adds the present run, in place of any with its label. Returns a note if there was one.
    pub fn add(
        &mut self,
        project: &Project,
        options: &Options,
        commit: impl FnOnce() -> Option<String>,
    ) -> Result<Option<String>> {
        let text = |time: Timestamp| time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let given = given_date(options.date.as_deref())?.map(text);
        let now = given.clone().unwrap_or_else(|| text(Timestamp::now()));
        let label = options.label.clone().or_else(commit).unwrap_or_else(|| now.clone());
        let earlier = self.runs.iter().find(|earlier| earlier.label == label).map(|earlier| earlier.date.clone());
        let note = earlier.as_ref().map(|date| format!("this run replaces the history's `{label}` of {date}"));
        let components =
            project.components.iter().map(|component| (component.name.clone(), component.totals)).collect();
        // An old commit that is measured again stays where it was in the trend.
        let date = given.or(earlier).unwrap_or(now);
        self.insert(Run {
            label,
            date,
            totals: project.totals,
            components,
            counted: counted(options),
            other: serde_json::Map::new(),
        });
        Ok(note)
    }

    fn insert(&mut self, run: Run) {
        self.added = Some(run.label.clone());
        match self.runs.iter_mut().find(|earlier| earlier.label == run.label) {
            Some(earlier) => *earlier = run,
            None => self.runs.push(run),
        }
        self.runs.sort_by(|a, b| a.date.cmp(&b.date));
    }

    /// Writes one run per line, so that the file diffs well.
    pub fn to_json(&self) -> String {
        let runs: Vec<String> = self.runs.iter().filter_map(|run| serde_json::to_string(run).ok()).collect();
        format!("{{\"schema\":{SCHEMA},\"runs\":[\n{}\n]}}\n", runs.join(",\n"))
    }

    /// Adds the present run to the file as it is by now, in one step. Builds that share it take turns.
    pub fn save(&self) -> Result<()> {
        let Some(run) = self.runs.iter().find(|run| Some(&run.label) == self.added.as_ref()) else { return Ok(()) };
        let unwritable = |error| Error::io("write", &self.path, error);
        let real = link_target(&self.path);
        std::fs::create_dir_all(folder_of(&real)).map_err(unwritable)?;
        // The file itself is replaced, so it cannot hold the lock. Only Unix can lock a folder.
        let lock_path = if cfg!(unix) { folder_of(&real).into() } else { real.with_extension("lock") };
        let lock =
            std::fs::File::open(&lock_path).or_else(|_| std::fs::File::create(&lock_path)).map_err(unwritable)?;
        // Some network file systems have no locks; a build there is still right if it is alone.
        let _ = lock.lock();
        let mut latest = Self::read(&self.path)?;
        latest.insert(run.clone());
        replace_file(&real, |file| file.write_all(latest.to_json().as_bytes())).map_err(unwritable)
    }
}

/// The options that change how figures are counted, as flags. Runs from covsite's first release store none, and counted
/// as `--as-recorded` does unless they had filters.
fn counted(options: &Options) -> Vec<String> {
    let switches = [
        (!options.all_code, "--product-only"),
        (!options.no_unused, "--unused"),
        (!options.no_exclusion_markers, "--exclusion-markers"),
        (options.denoise, "--denoise"),
        (!options.denoise && !options.no_denoise, "--denoise for build folders"),
        (options.keep_system_headers, "--keep-system-headers"),
        (options.no_exception_branches, "--no-exception-branches"),
    ];
    let lists = [
        ("--include", &options.include),
        ("--exclude", &options.exclude),
        ("--exclude-function", &options.exclude_functions),
        ("--exclude-lines", &options.exclude_lines),
        ("--exclude-branches", &options.exclude_branches),
    ];
    let filters =
        lists.into_iter().flat_map(|(flag, patterns)| patterns.iter().map(move |one| format!("{flag} {one}")));
    let mut all: Vec<String> =
        switches.into_iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| flag.into()).chain(filters).collect();
    all.sort();
    all
}

fn given_date(option: Option<&str>) -> Result<Option<Timestamp>> {
    if let Some(text) = option {
        let in_utc = || TimeZone::UTC.to_timestamp(text.parse()?);
        let advice =
            |_| Error::options(format!("`{text}` is not a date; give one like 2026-03-01 or 2026-03-01T12:00:00Z"));
        return text.parse().or_else(|_| in_utc()).map(Some).map_err(advice);
    }
    let Some(epoch) = std::env::var("SOURCE_DATE_EPOCH").ok().filter(|epoch| !epoch.is_empty()) else {
        return Ok(None);
    };
    let time = epoch.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
    let advice =
        || Error::options(format!("SOURCE_DATE_EPOCH is `{epoch}`; set it to seconds since 1970, or unset it"));
    time.map(Some).ok_or_else(advice)
}
