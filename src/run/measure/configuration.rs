//! What a build folder is configured with. If any of it changes, the folder starts anew.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::BuildOptions;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Configuration {
    /// covsite's version, since its flags may change.
    version: String,
    is_cmake: bool,
    source: OsString,
    build: OsString,
    pub preset: Option<String>,
    /// A hash of the files that define the preset. CMake does not look at them again.
    preset_files: Option<u64>,
    pub arguments: Vec<OsString>,
    /// The values of `CC` and `CXX`.
    pub compilers: BTreeMap<String, String>,
}

impl Configuration {
    /// Keeps the arguments and the compilers from `before`, unless new ones are given.
    pub fn new(options: &BuildOptions, is_cmake: bool, source: &Path, build: &Path, before: Option<&Self>) -> Self {
        let before = before.filter(|before| before.is_cmake == is_cmake);
        let (preset, arguments) = match before.filter(|_| options.preset.is_none() && options.arguments.is_empty()) {
            Some(before) => (before.preset.clone(), before.arguments.clone()),
            None => (options.preset.clone(), options.arguments.clone()),
        };
        let variable = |name: &str| Some((name.to_owned(), std::env::var(name).ok()?));
        let given = Some(BTreeMap::from_iter(["CC", "CXX"].into_iter().filter_map(variable)));
        let compilers = given.filter(|given| !given.is_empty()).or_else(|| Some(before?.compilers.clone()));
        let read = |name| std::fs::read(source.join(name)).unwrap_or_default();
        let hash_of_presets = || xxh3_64(&["CMakePresets.json", "CMakeUserPresets.json"].map(read).concat());
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            is_cmake,
            source: source.into(),
            build: build.into(),
            preset_files: preset.is_some().then(hash_of_presets),
            preset,
            arguments,
            compilers: compilers.unwrap_or_default(),
        }
    }
}
