//! Chooses source files by glob.

use foldhash::HashMap;
use globset::{GlobBuilder, GlobMatcher};

use super::options::Options;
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

/// Files, each as its name in the project and its recorded path, that many patterns can choose from.
pub struct Choice<'a> {
    files: Vec<(&'a str, &'a SourcePath)>,
    /// The files by each component of their paths, so that a pattern with a literal component is only tried on those.
    by_component: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Choice<'a> {
    pub fn new(files: Vec<(&'a str, &'a SourcePath)>) -> Self {
        let mut by_component: HashMap<&str, Vec<usize>> = HashMap::default();
        for (at, (name, path)) in files.iter().enumerate() {
            for component in name.split('/').chain(path.as_str().split('/')) {
                let having = by_component.entry(component).or_default();
                having.extend((having.last() != Some(&at)).then_some(at));
            }
        }
        Self { files, by_component }
    }

    /// The places of the files that any pattern matches, in order.
    ///
    /// `*` crosses `/`, as in lcov, and a pattern that matches a folder matches all below it. It matches
    /// from the start of the name or of the recorded path; only if that finds nothing may it start further in.
    pub fn select(&self, patterns: &[String], bare_name: BareName) -> Result<Vec<usize>> {
        let mut selected = Vec::new();
        for pattern in patterns {
            let slashed = pattern.replace('\\', "/");
            let plain = slashed.trim_start_matches("./").trim_end_matches('/');
            let (itself, below) = (compile(plain, pattern)?, compile(&format!("{plain}/**"), pattern)?);
            let matches = |path: &str| itself.is_match(path) || below.is_match(path);
            let from_start = |at: &&usize| match self.files[**at] {
                (name, path) if plain.contains('/') || bare_name == BareName::FromStart => {
                    matches(name) || matches(path.as_str())
                }
                (name, _) => trailing_runs(name).any(matches),
            };
            let further_in = |at: &&usize| {
                let path = self.files[**at].1;
                trailing_runs(path.as_str()).any(matches) || matches(&format!("/{path}"))
            };
            let (candidates, before) = (self.candidates(plain), selected.len());
            selected.extend(candidates.iter().filter(from_start));
            if selected.len() == before {
                selected.extend(candidates.iter().filter(further_in));
            }
        }
        selected.sort();
        selected.dedup();
        Ok(selected)
    }

    fn candidates(&self, pattern: &str) -> Vec<usize> {
        // Brackets and braces may hold slashes of their own.
        let components = pattern.split('/').take_while(|component| !component.contains(['[', '{']));
        let spelled_out = components.filter(|component| !component.is_empty() && !component.contains(['*', '?']));
        let having = spelled_out.map(|component| self.by_component.get(component).map_or(&[][..], Vec::as_slice));
        having.min_by_key(|files| files.len()).map_or_else(|| (0..self.files.len()).collect(), Into::into)
    }
}

/// Which of some files that no report has would pass `--include` and `--exclude`, beside the `recorded` ones.
pub fn pass_filters(
    files: &[(&str, &SourcePath)],
    recorded: &[(String, SourcePath)],
    options: &Options,
) -> Result<Vec<bool>> {
    if options.include.is_empty() && options.exclude.is_empty() {
        return Ok(vec![true; files.len()]);
    }
    // Include the recorded files, since a glob only matches further into paths if no file matches from the start.
    let recorded = recorded.iter().map(|(name, path)| (name.as_str(), path));
    let choice = Choice::new(files.iter().copied().chain(recorded).collect());
    let included = choice.select(&options.include, BareName::AnyDepth)?;
    let excluded = choice.select(&options.exclude, BareName::AnyDepth)?;
    let counts = |at| {
        (options.include.is_empty() || included.binary_search(&at).is_ok()) && excluded.binary_search(&at).is_err()
    };
    Ok((0..files.len()).map(counts).collect())
}

fn compile(glob: &str, as_given: &str) -> Result<GlobMatcher> {
    let glob = GlobBuilder::new(glob).backslash_escape(false).build();
    Ok(glob.map_err(|error| Error::options(format!("`{as_given}` is not a glob: {}", error.kind())))?.compile_matcher())
}
