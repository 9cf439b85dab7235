//! The settings that come from the caller's options and `covsite.toml` together.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::keys::{self, CodePatterns, ComponentEntry, FILE_NAME};
use super::options::{Gates, Keys, Options};
use crate::model::Percent;
use crate::source::{self, Roots};
use crate::support::error::{Error, Result};

pub const NOTES_NAME: &str = "README.md";

pub struct ComponentSettings {
    pub name: String,
    pub paths: Vec<String>,
    /// Markdown.
    pub notes: Option<String>,
    pub fail_under: Gates,
}

pub struct Settings {
    /// The caller's options, with the file's values where they had none.
    pub options: Options,
    /// The settings file that was read.
    pub file: Option<PathBuf>,
    pub components: Vec<ComponentSettings>,
    pub code: CodePatterns,
    /// Markdown for the overview.
    pub notes: Option<String>,
    pub roots: Roots,
    pub source_encoding: Option<&'static Encoding>,
    pub remarks: Vec<String>,
}

impl Settings {
    pub fn resolve(given: &Options) -> Result<Self> {
        let mut remarks = Vec::new();
        let mut roots = Roots::new(&given.source_roots, &given.inputs)?;
        let found = keys::find(given, roots.work_tree.as_deref(), &mut remarks)?;
        let mut file = found.as_deref().map(keys::parse).transpose()?.unwrap_or_default();
        drop_gates_without_input(&mut file, given);
        let options = layered(given, &file);

        let path = found.as_deref().unwrap_or(Path::new(FILE_NAME));
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let in_file = |message: String| Error::options(format!("{}: {message}", path.display()));

        for root in file.source_roots.iter().filter(|_| options.source_roots.is_empty()) {
            roots.add_inside(&folder.join(root)).map_err(|error| in_file(error.to_string()))?;
        }
        let mut components: Vec<ComponentSettings> = Vec::new();
        for ComponentEntry { name, paths, notes, fail_under } in file.component {
            if components.iter().any(|earlier| earlier.name == name) {
                return Err(in_file(format!("two components are named `{name}`; rename one")));
            }
            let notes = notes
                .map(|notes| source::read_note(folder, &notes))
                .transpose()
                .map_err(|error| in_file(error.to_string()))?;
            components.push(ComponentSettings { name, paths, notes, fail_under });
        }
        let readme = options.inputs.iter().map(|input| input.join(NOTES_NAME)).filter(|path| path.is_file()).min();
        let notes = readme.and_then(|readme| {
            let read = source::read_note(readme.parent()?, Path::new(NOTES_NAME));
            read.map_err(|error| remarks.push(format!("{error}; the overview has no notes"))).ok()
        });

        validate(&options)?;
        let source_encoding = options.source_encoding.as_deref().map(encoding).transpose()?;
        Ok(Self { file: found.clone(), options, components, code: file.code, notes, roots, source_encoding, remarks })
    }

    pub fn title(&self) -> &str {
        self.options.title.as_deref().unwrap_or("Coverage")
    }

    /// Where medium and high coverage start. The defaults are genhtml's.
    pub fn thresholds(&self) -> (Percent, Percent) {
        let high =
            self.options.high.unwrap_or(Percent::whole(90).max(self.options.medium.unwrap_or(Percent::whole(0))));
        (self.options.medium.unwrap_or(Percent::whole(75).min(high)), high)
    }
}

/// Merges the options with the file's keys. Flags win over keys, and within each, a switch wins over `as_recorded`.
fn layered(given: &Options, file: &Keys) -> Options {
    let mut options = given.clone();
    // Select tests from all recorded code, since a change to a test or to an excluded line affects tests too.
    options.as_recorded |= options.affected_since.is_some();
    options.apply_as_recorded();
    options.fill_from(file);
    options.apply_as_recorded();
    options.high = options.high.or(file.thresholds.high);
    options.medium = options.medium.or(file.thresholds.medium);
    options.fail_under = options.fail_under.or(file.fail_under);
    options
}

/// A gate in the file that needs a diff or a baseline only applies to runs with one, so that one file serves every branch.
fn drop_gates_without_input(file: &mut Keys, given: &Options) {
    if given.diff.is_none() && given.since.is_none() {
        file.fail_on_unmeasured = None;
        for gates in file.component.iter_mut().map(|entry| &mut entry.fail_under).chain([&mut file.fail_under]) {
            (gates.patch, gates.patch_branches) = (None, None);
        }
    }
    if given.baseline.is_empty() {
        (file.fail_on_lost, file.fail_on_drop) = (None, None);
    }
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    let unknown = || {
        Error::options(format!(
            "`{label}` is no encoding; give a WHATWG label, such as shift_jis, gbk, euc-kr or windows-1252"
        ))
    };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)
}

fn validate(options: &Options) -> Result<()> {
    if let Some((medium, high)) = options.medium.zip(options.high).filter(|(medium, high)| medium > high) {
        return Err(Error::options(format!(
            "the medium threshold, {medium}, is above the high one, {high}; swap them"
        )));
    }
    let is_web_link =
        |url: &&String| (url.starts_with("https://") || url.starts_with("http://")) && url.contains("{path}");
    match options.source_url.as_ref().filter(|url| !is_web_link(url)) {
        Some(url) => Err(Error::options(format!(
            "the source URL `{url}` must start with https:// or http:// and hold {{path}}, as in https://github.com/OWNER/REPO/blob/main/{{path}}#L{{line}}"
        ))),
        None => Ok(()),
    }
}
