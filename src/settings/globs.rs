//! Chooses source files by glob.

use globset::{GlobBuilder, GlobMatcher};

use crate::model::{SourcePath, trailing_runs};
use crate::support::error::{Error, Result};

/// Where a pattern without a slash matches.
#[derive(Clone, Copy, PartialEq)]
pub enum BareName {
    /// For filters: `test` is every folder of that name.
    AnyDepth,
    /// For components: `src` is not also `vendor/z/src`.
    FromStart,
}

/// For each file, given as its name in the project and its recorded path, whether any pattern matches.
///
/// `*` crosses `/`, as in lcov, and a pattern that matches a folder matches all below it. It matches
/// from the start of the name or of the recorded path; only if that finds nothing may it start further in.
pub fn select(patterns: &[String], files: &[(&str, &SourcePath)], bare_name: BareName) -> Result<Vec<bool>> {
    let mut selected = vec![false; files.len()];
    for pattern in patterns {
        let slashed = pattern.replace('\\', "/");
        let plain = slashed.trim_start_matches("./").trim_end_matches('/');
        let (itself, below) = (compile(plain, pattern)?, compile(&format!("{plain}/**"), pattern)?);
        let matches = |path: &str| itself.is_match(path) || below.is_match(path);
        let from_start = |(name, path): &(&str, &SourcePath)| {
            if plain.contains('/') || bare_name == BareName::FromStart {
                matches(name) || matches(path.as_str())
            } else {
                trailing_runs(name).any(matches)
            }
        };
        let mut found: Vec<bool> = files.iter().map(from_start).collect();
        if !found.contains(&true) {
            found = files
                .iter()
                .map(|(_, path)| trailing_runs(path.as_str()).any(matches) || matches(&format!("/{path}")))
                .collect();
        }
        selected.iter_mut().zip(found).for_each(|(selected, found)| *selected |= found);
    }
    Ok(selected)
}

fn compile(glob: &str, as_given: &str) -> Result<GlobMatcher> {
    let glob = GlobBuilder::new(glob).backslash_escape(false).build();
    Ok(glob.map_err(|error| Error::new(format!("`{as_given}` is not a glob: {}", error.kind())))?.compile_matcher())
}
