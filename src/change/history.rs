//! A small file of past totals, for trends.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::index::Project;
use crate::model::Totals;
use crate::settings::options::Options;
use crate::source::read_text;
use crate::support::error::{Error, Result};
use crate::support::files::replace_file;

const SCHEMA: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub label: String,
    /// UTC, as `2026-03-01T12:00:00Z`.
    pub date: String,
    pub totals: Totals,
    #[serde(default)]
    pub components: BTreeMap<String, Totals>,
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
    path: PathBuf,
    /// Oldest first.
    pub runs: Vec<Run>,
}

impl History {
    /// A file that does not exist yet is an empty history. A damaged one is an error, so it is never overwritten.
    pub fn read(path: &Path) -> Result<Self> {
        let text = match read_text(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Self { path: path.into(), runs: Vec::new() });
            }
            text => text.map_err(|error| Error::io("read", path, error))?,
        };
        let damaged = |error: serde_json::Error| {
            let (path, line) = (path.display(), error.line());
            Error::new(format!(
                "{path}:{line}: this is no covsite history, or it is damaged ({error}); it is left as it is, so restore or remove it"
            ))
        };
        let Version { schema } = serde_json::from_str(&text).map_err(damaged)?;
        if schema != SCHEMA {
            return Err(Error::new(format!(
                "{} has schema {schema}, and this covsite reads {SCHEMA}; upgrade covsite",
                path.display()
            )));
        }
        let Stored { runs } = serde_json::from_str(&text).map_err(damaged)?;
        Ok(Self { path: path.into(), runs })
    }

    /// Adds the present run, in place of any with its label.
    pub fn add(&mut self, project: &Project, options: &Options) -> Result<()> {
        let date = date(options.date.as_deref())?.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let label = options.label.clone().or_else(commit).unwrap_or_else(|| date.clone());
        let components =
            project.components.iter().map(|component| (component.name.clone(), component.totals)).collect();
        let run = Run { label, date, totals: project.totals, components, other: serde_json::Map::new() };
        match self.runs.iter_mut().find(|earlier| earlier.label == run.label) {
            Some(earlier) => *earlier = run,
            None => self.runs.push(run),
        }
        self.runs.sort_by(|a, b| a.date.cmp(&b.date));
        Ok(())
    }

    /// A run to a line, so that the file diffs well.
    pub fn to_json(&self) -> String {
        let runs: Vec<String> = self.runs.iter().filter_map(|run| serde_json::to_string(run).ok()).collect();
        format!("{{\"schema\":{SCHEMA},\"runs\":[\n{}\n]}}\n", runs.join(",\n"))
    }

    /// Replaces the file in one step.
    pub fn save(&self) -> Result<()> {
        replace_file(&self.path, |file| file.write_all(self.to_json().as_bytes()))
            .map_err(|error| Error::io("write", &self.path, error))
    }
}

fn date(given: Option<&str>) -> Result<Timestamp> {
    if let Some(text) = given {
        let in_utc = || TimeZone::UTC.to_timestamp(text.parse()?);
        let advice =
            |_| Error::new(format!("`{text}` is not a date; give one like 2026-03-01 or 2026-03-01T12:00:00Z"));
        return text.parse().or_else(|_| in_utc()).map_err(advice);
    }
    let Some(epoch) = variable("SOURCE_DATE_EPOCH") else { return Ok(Timestamp::now()) };
    let time = epoch.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
    time.ok_or_else(|| Error::new(format!("SOURCE_DATE_EPOCH is `{epoch}`; set it to seconds since 1970, or unset it")))
}

fn commit() -> Option<String> {
    let from_git = || {
        let output = Command::new("git").args(["rev-parse", "--verify", "--quiet", "HEAD"]).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let commit = from_git().or_else(|| ["GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT"].into_iter().find_map(variable))?;
    Some(commit.trim().chars().take(10).collect())
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
