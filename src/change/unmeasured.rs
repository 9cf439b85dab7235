//! Which of the changed files that no report measures should have been measured.

use std::path::Path;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::edit::FileDiff;
use crate::index::Project;
use crate::model::SourcePath;
use crate::settings::config::Settings;
use crate::settings::globs;
use crate::source::structure::Structure;
use crate::source::{self, lexer, slashed};
use crate::support::error::Result;
use crate::support::text::decode;

/// The sources among `changes`, sorted: those in a measured language that hold code, and that no filter leaves out.
///
/// `recorded` has the name and path of every file in the reports, before the filters.
pub fn sources(
    changes: &[&FileDiff],
    project: &Project,
    recorded: &[(String, SourcePath)],
    settings: &Settings,
) -> Result<Vec<String>> {
    let languages: HashSet<String> = project.files.iter().filter_map(|file| language(file.file_name())).collect();
    let counted: HashSet<&SourcePath> = project.files.iter().map(|file| &file.path).collect();
    let filtered: HashSet<&str> =
        recorded.iter().filter(|(_, path)| !counted.contains(path)).map(|(name, _)| name.as_str()).collect();
    let top = settings.roots.project().unwrap_or(Path::new("."));
    let is_source = |change: &FileDiff, path: &SourcePath| {
        language(path.file_name()).is_some_and(|language| language == "c" || languages.contains(&language))
            && !filtered.contains(path.as_str())
            && !top.join(path.as_str()).is_symlink()
            && (!may_only_declare(path) || has_bodies(change, path, top, settings))
    };
    let paths = changes.iter().filter_map(|change| change.new.as_ref().filter(|path| is_source(change, path)));
    let whole = |path: &SourcePath| SourcePath::below(&slashed(top), path.as_str()).unwrap_or_else(|| path.clone());
    let sources: Vec<(String, SourcePath)> = paths.map(|path| (path.to_string(), whole(path))).collect();
    if sources.is_empty() {
        return Ok(Vec::new());
    }

    let named: Vec<(&str, &SourcePath)> = sources.iter().map(|(name, path)| (name.as_str(), path)).collect();
    let passes = globs::pass_filters(&named, recorded, &settings.options)?;
    let mut names: Vec<String> =
        sources.into_iter().zip(passes).filter(|(_, passes)| *passes).map(|((name, _), _)| name).collect();
    names.sort();
    Ok(names)
}

/// Its extension, but `c` for all of C's family.
fn language(file_name: &str) -> Option<String> {
    let extension = file_name.rsplit_once('.')?.1.to_ascii_lowercase();
    Some(if lexer::is_c_family(file_name, "") { "c".into() } else { extension })
}

fn may_only_declare(path: &SourcePath) -> bool {
    path.is_header() || ["lib.rs", "mod.rs"].contains(&path.file_name())
}

/// Whether the file has function bodies, without which no report can measure it. An unreadable one is assumed to.
fn has_bodies(change: &FileDiff, path: &SourcePath, top: &Path, settings: &Settings) -> bool {
    static BODY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"[)\]]([^;{}=]|[=!<>]=)*\{").ok());
    let text = match change.old {
        None => Some(decode(&change.new_side().map(|(_, line)| line).collect::<Vec<_>>().join(&b'\n')).into_owned()),
        Some(_) => dunce::canonicalize(top.join(path.as_str()))
            .ok()
            .filter(|file| settings.roots.allows(file))
            .and_then(|file| source::read_text(&file).ok()),
    };
    let code = text.map(|text| match Structure::of(path.file_name(), &text) {
        Some(structure) => structure.tokens().texts().filter(|token| !token.ends_with(['"', '\''])).collect::<String>(),
        None => text.lines().filter_map(|line| line.split("//").next()).collect(),
    });
    code.zip(BODY.as_ref()).is_none_or(|(code, body)| body.is_match(&code))
}
