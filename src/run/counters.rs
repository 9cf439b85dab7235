//! Sends a program's counters to a folder of its own, so that tests can run side by side and the build's are left alone.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use memchr::memmem;
use regex::{Captures, Regex};

use super::runner::Test;

pub const PROFILE_FILE: &str = "LLVM_PROFILE_FILE";
const CONTINUOUS: &str = "%c";

static ASSIGNMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"\b(LLVM_PROFILE_FILE|GCOV_PREFIX|GCOV_PREFIX_STRIP)=("[^"]*"|'[^']*'|[^\s;&|"']*)"#).ok()
});

pub fn variables(folder: &Path, is_continuous: bool) -> [(&'static str, String); 3] {
    let profile = format!("%m-%p{}.profraw", if is_continuous { CONTINUOUS } else { "" });
    [
        ("GCOV_PREFIX", folder.to_string_lossy().into()),
        // libgcov 11 and 12 abort on a prefix for a relative path, as from `-fprofile-dir=.`. Once its first part is
        // stripped, it starts with a slash.
        ("GCOV_PREFIX_STRIP", "1".into()),
        (PROFILE_FILE, folder.join(profile).to_string_lossy().into()),
    ]
}

/// Sends the counters to a scratch folder, for a run that is not a test, such as one that only lists cases.
pub fn discard<'c>(command: &'c mut Command, scratch: &Path) -> &'c mut Command {
    command.envs(variables(&scratch.join("discarded"), false))
}

pub fn is_redirection(variable: &str) -> bool {
    variable == PROFILE_FILE || variable.starts_with("GCOV_PREFIX")
}

/// The test's command line, with any counter variables that it sets through `env` or `sh -c` pointed at `folder`.
pub fn redirected_words(test: &Test, folder: &Path) -> Vec<OsString> {
    let variables = variables(folder, test.is_continuous);
    let assignment = |name: &str, quote: &str| {
        let value = variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value)?;
        Some(format!("{name}={quote}{value}{quote}"))
    };
    let in_script = |found: &Captures<'_>| assignment(&found[1], "'").unwrap_or_default();
    let redirect = |word: &OsString, is_script: bool| match (word.to_str()?, is_script) {
        (script, true) => Some(ASSIGNMENT.as_ref()?.replace_all(script, in_script).into()),
        (word, false) => assignment(word.split_once('=')?.0, ""),
    };
    let after_flag = [false].into_iter().chain(test.words.iter().map(|word| word == "-c" || word == "-ec"));
    let words = test.words.iter().zip(after_flag);
    words.map(|(word, is_script)| redirect(word, is_script).map_or_else(|| word.clone(), Into::into)).collect()
}

/// Whether the test, or else the caller, names a profile with `%c`.
pub fn asks_for_continuous_mode(test: &Test) -> bool {
    let own = test.environment.iter().rfind(|(name, _)| name == PROFILE_FILE).map(|(_, value)| value.clone());
    let in_words = |word: &str| word.split_once(PROFILE_FILE).is_some_and(|(_, rest)| rest.contains(CONTINUOUS));
    own.or_else(|| std::env::var(PROFILE_FILE).ok()).is_some_and(|file| file.contains(CONTINUOUS))
        || test.words.iter().filter_map(|word| word.to_str()).any(in_words)
}

/// Whether the program was compiled with a profile's name that has `%c`, as `-fprofile-continuous` does.
pub fn has_continuous_mode(program: &[u8]) -> bool {
    memmem::find_iter(program, b".profraw\0").any(|end| {
        let start = memchr::memrchr(0, &program[..end]).map_or(0, |zero| zero + 1);
        memmem::find(&program[start..end], CONTINUOUS.as_bytes()).is_some()
    })
}
