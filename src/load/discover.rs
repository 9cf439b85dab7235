//! Walks the inputs and lists the files that may be reports.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use walkdir::WalkDir;

use super::damage::Name;
use super::log::Log;
use crate::formats::Origin;
use crate::model::{Code, Diagnostic, common_folder};
use crate::output;
use crate::settings::{config, keys};
use crate::source::slashed;
use crate::support::error::{Error, Result};
use crate::support::files::DRAFT_PREFIX;
use crate::support::text::counted;

#[derive(Clone, Default)]
pub struct Input {
    /// With links resolved; `None` is standard input.
    pub path: Option<PathBuf>,
    /// Its path below the folder that all inputs share, so that a site shows nothing of this machine.
    pub label: String,
    /// The folder that the label starts in, by its path in the project, or else by its name.
    pub label_start: Arc<str>,
    /// Its path below its own input folder.
    pub own_path: String,
    /// Which input folder it was found in; `None` if the user named this very file.
    pub folder: Option<usize>,
}

impl Input {
    pub fn named(path: &Path) -> Self {
        Self { path: Some(real(path)), label: name_of(path), own_path: name_of(path), ..Self::default() }
    }

    pub fn is_named(&self) -> bool {
        self.folder.is_none()
    }

    /// Empty for standard input.
    pub fn file(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new(""))
    }

    pub fn modified(&self) -> Option<SystemTime> {
        self.path.as_ref()?.metadata().ok()?.modified().ok()
    }

    /// The file of this name in the same folder, if there is one.
    pub fn beside(&self, name: &str) -> Option<Self> {
        let path = Some(self.path.as_ref()?.with_file_name(name)).filter(|path| path.is_file())?;
        let label = format!("{}{name}", self.label.trim_end_matches(|c| c != '/'));
        Some(Self { label, label_start: Arc::clone(&self.label_start), ..Self::named(&path) })
    }

    pub fn origin(&self) -> Origin<'_> {
        Origin {
            label: &self.label,
            label_start: &self.label_start,
            own_path: &self.own_path,
            folder: self.file().parent(),
            is_test: true,
            date: None,
        }
    }
}

const STANDARD_INPUT: &str = "stdin";

/// The files under `inputs`, each once, sorted by label.
pub fn walk(inputs: &[PathBuf], ignore: &[PathBuf], project: Option<&Path>, log: &mut Log) -> Result<Vec<Input>> {
    let mut found = Vec::new();
    let mut tops = Vec::new();
    for input in inputs {
        if input == Path::new("-") {
            found.push(Input { label: STANDARD_INPUT.into(), own_path: STANDARD_INPUT.into(), ..Input::default() });
            continue;
        }
        match input.metadata().and_then(|metadata| Ok((std::path::absolute(input)?, metadata.is_dir()))) {
            // A shell's `<(command)` is a link to a pipe, which has no real path.
            Ok((absolute, is_folder)) => tops.push((if is_folder { real(input) } else { absolute }, is_folder)),
            Err(error) if inputs.len() == 1 => return Err(Error::io("read", input, error)),
            Err(error) => log.errors.push(Diagnostic::new(Code::Unreadable, &name_of(input), None, error.to_string())),
        }
    }
    let spelled: Vec<String> =
        tops.iter().map(|(top, is_folder)| slashed(top) + if *is_folder { "/" } else { "" }).collect();
    let shared = common_folder(spelled.iter().map(String::as_str));
    let label = |path: &Path| {
        slashed(path).get(shared.len()..).filter(|label| !label.is_empty()).map_or_else(|| name_of(path), Into::into)
    };
    let in_project = project.and_then(|project| Some(slashed(real(Path::new(shared)).strip_prefix(project).ok()?)));
    let label_start = in_project.or_else(|| Some(Path::new(shared).file_name()?.to_string_lossy().into()));
    let label_start: Arc<str> =
        label_start.filter(|start| !start.is_empty()).map(|start| start + "/").unwrap_or_default().into();
    let ignored: Vec<PathBuf> = ignore.iter().map(|path| real(path)).collect();

    for (at, (top, is_folder)) in tops.iter().enumerate() {
        if !is_folder {
            found.push(Input { label: label(top), label_start: Arc::clone(&label_start), ..Input::named(top) });
            continue;
        }
        // Links to folders are followed once each, so that neither a loop nor a web of them multiplies the walk.
        let mut linked = foldhash::HashSet::default();
        for path in ignored.iter().filter(|path| path.starts_with(top) && *path != top && path.exists()) {
            log.notes.push(format!("{} is named by another option, so it is not read as an input", label(path)));
        }
        let mut enters = |entry: &walkdir::DirEntry| {
            let is_folder = entry.file_type().is_dir();
            let is_own = [".git", ".hg", ".svn", keys::FILE_NAME, config::NOTES_NAME]
                .iter()
                .any(|name| entry.file_name() == *name);
            entry.depth() == 0
                || !(is_own
                    || entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes())
                    || ignored.iter().any(|path| path == entry.path())
                    || is_folder && output::is_site(entry.path())
                    || is_folder
                        && entry.path_is_symlink()
                        && (real(entry.path()).starts_with(top) || !linked.insert(real(entry.path()))))
        };
        for entry in WalkDir::new(top).follow_links(true).sort_by_file_name().into_iter().filter_entry(&mut enters) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    let path = if entry.path_is_symlink() { real(entry.path()) } else { entry.path().into() };
                    found.push(Input {
                        path: Some(path),
                        label: label(entry.path()),
                        label_start: Arc::clone(&label_start),
                        own_path: slashed(entry.relative_path()),
                        folder: Some(at),
                    });
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(top);
                    let cause = error.io_error().map_or_else(String::new, ToString::to_string);
                    let is_dangling = path.is_symlink() && !path.exists();
                    if is_dangling && Name::of(&label(path)) == Name::Usual {
                        let message = "the link leads nowhere; make its report again, or delete it";
                        log.warnings.push(Diagnostic::new(Code::EmptyReport, &label(path), None, message.into()));
                    } else if error.loop_ancestor().is_some() || is_dangling {
                        log.notes.push(format!("skipped {}: the link loops or leads nowhere", label(path)));
                    } else {
                        log.errors.push(Diagnostic::new(Code::Unreadable, &label(path), None, cause));
                    }
                }
            }
        }
    }

    let given = found.len();
    found.sort_by(|a, b| (&a.path, !a.is_named(), &a.label).cmp(&(&b.path, !b.is_named(), &b.label)));
    found.dedup_by(|a, b| a.path == b.path);
    if given > found.len() {
        log.notes.push(format!(
            "the inputs lead to the same file {} more; each is read once",
            counted(given - found.len(), "time")
        ));
    }
    found.sort_by(|a, b| a.label.cmp(&b.label));
    Ok(found)
}

fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.into())
}

fn name_of(path: &Path) -> String {
    path.file_name().map_or_else(|| slashed(path), |name| name.to_string_lossy().into())
}
