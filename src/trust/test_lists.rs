//! Reads the names of a build's tests from CMake's and Meson's files. Unlike a runner's own listing, it starts nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

/// A command that CMake writes, and its first argument: in brackets, in quotes, or bare.
static COMMAND: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?m)^\s*(add_test|subdirs|include)\(\s*(?:\[=+\[(.*?)\]=+\]|"([^"\n]*)"|([^\s()]+))"#).ok()
});

pub fn declared_tests(build: &Path) -> BTreeSet<String> {
    let Ok(json) = std::fs::read(build.join("meson-info/intro-tests.json")) else { return of_ctest(build) };
    let tests: Vec<serde_json::Value> = serde_json::from_slice(&json).unwrap_or_default();
    tests.iter().filter_map(|test| Some(test["name"].as_str()?.into())).collect()
}

fn of_ctest(build: &Path) -> BTreeSet<String> {
    let (mut names, mut seen) = (BTreeSet::new(), BTreeSet::<PathBuf>::new());
    let mut waiting = vec![build.join("CTestTestfile.cmake")];
    while let Some(file) = waiting.pop() {
        let Some(file) = dunce::canonicalize(file).ok().filter(|file| file.is_file() && seen.insert(file.clone()))
        else {
            continue;
        };
        let text = crate::source::read_text(&file).unwrap_or_default();
        for command in COMMAND.iter().flat_map(|pattern| pattern.captures_iter(&text)) {
            let argument = command.iter().skip(2).flatten().next().map_or("", |argument| argument.as_str());
            let folder = file.parent().unwrap_or(build);
            match &command[1] {
                // Skip the stand-in test that `gtest_discover_tests` declares for a program that is not built.
                "add_test" => names.extend((!argument.contains("_NOT_BUILT")).then(|| argument.into())),
                "subdirs" => waiting.push(folder.join(argument).join("CTestTestfile.cmake")),
                _ => waiting.push(folder.join(argument)),
            }
        }
    }
    names
}
