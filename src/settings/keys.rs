//! Finds and reads `covsite.toml`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::options::{Gates, Keys, Options};
use crate::model::Percent;
use crate::source;
use crate::support::error::{Error, Result};
use crate::support::text::line_at;

pub const FILE_NAME: &str = "covsite.toml";
pub const HIDDEN_FILE_NAME: &str = ".covsite.toml";
const SCHEMA: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Thresholds {
    pub high: Option<Percent>,
    pub medium: Option<Percent>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ComponentEntry {
    pub name: String,
    pub paths: Vec<String>,
    pub notes: Option<PathBuf>,
    #[serde(default)]
    pub fail_under: Gates,
}

/// Globs that overrule the usual names of code that is not product. The first list that matches a file wins.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CodePatterns {
    pub product: Vec<String>,
    pub test: Vec<String>,
    pub example: Vec<String>,
    pub third_party: Vec<String>,
    pub generated: Vec<String>,
}

/// The file that the caller names, or else one in an input folder, or else the nearest one from the working folder up
/// to the top of the work tree.
pub(super) fn find(options: &Options, work_tree: Option<&Path>, remarks: &mut Vec<String>) -> Result<Option<PathBuf>> {
    if options.config.is_some() {
        return Ok(options.config.clone());
    }
    let mut in_inputs: Vec<PathBuf> =
        options.inputs.iter().filter_map(|input| in_folder(input).transpose()).collect::<Result<_>>()?;
    in_inputs.sort();
    in_inputs.dedup();
    if let [used, _, ..] = &in_inputs[..] {
        let used = used.display();
        remarks.push(format!("several inputs have a {FILE_NAME}; {used} is used, and --config names another"));
    }
    if !in_inputs.is_empty() || options.ignores_project_settings {
        return Ok(in_inputs.into_iter().next());
    }
    let current = dunce::canonicalize(".").unwrap_or_default();
    let mut folders = current.ancestors().take_while(|folder| folder.starts_with(work_tree.unwrap_or(&current)));
    let found = folders.find_map(|folder| in_folder(folder).transpose()).transpose()?;
    let mut beside = options.inputs.iter().filter(|input| input.is_file()).map(|input| input.with_file_name(FILE_NAME));
    if let Some(unread) = beside.find(|path| found.is_none() && path.is_file()) {
        remarks
            .push(format!("{} is not in an input folder, so it is not read; name it with --config", unread.display()));
    }
    Ok(found)
}

fn in_folder(folder: &Path) -> Result<Option<PathBuf>> {
    match [FILE_NAME, HIDDEN_FILE_NAME].map(|name| Some(folder.join(name)).filter(|path| path.is_file())) {
        [Some(_), Some(_)] => {
            Err(Error::options(format!("{} has both {FILE_NAME} and {HIDDEN_FILE_NAME}; keep one", folder.display())))
        }
        [plain, hidden] => Ok(plain.or(hidden)),
    }
}

pub(super) fn parse(path: &Path) -> Result<Keys> {
    let text = source::read_text(path).map_err(|error| Error::io("read", path, error))?;
    let schema = text.parse::<toml::Table>().ok().and_then(|table| table.get("schema")?.as_integer());
    let file: std::result::Result<Keys, _> = toml::from_str(&text);
    if let Some(schema) = schema.filter(|&schema| schema != i64::from(SCHEMA)) {
        return Err(Error::options(format!(
            "{} has schema {schema}, and this covsite reads {SCHEMA}; upgrade covsite",
            path.display()
        )));
    }
    file.map_err(|error| {
        let line = error.span().map_or(1, |span| line_at(&text, span.start));
        Error::options(format!("{}:{line}: {}", path.display(), with_suggestion(error.message())))
    })
}

/// Turns serde's message for an unknown key, which quotes it and then every known key, into a suggestion.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(unknown) = quoted.next().filter(|_| message.starts_with("unknown field")) else {
        return message.trim().into();
    };
    let known: Vec<&str> = quoted.collect();
    let likeness = |key: &str| strsim::jaro_winkler(unknown, key);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|key| likeness(key) > 0.7) {
        Some(key) => format!("unknown key `{unknown}`; did you mean `{key}`?"),
        None => format!("unknown key `{unknown}`; the keys here are {}", known.join(", ")),
    }
}
