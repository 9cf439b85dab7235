//! Tells product code from tests and from other people's code, by the usual names of files and folders.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::entry::Entry;
use super::log::{Classification, Log};
use crate::model::{CodeCategory, SourcePath};
use crate::settings::globs::{BareName, Choice};
use crate::settings::keys::CodePatterns;
use crate::source::Source;
use crate::support::error::Result;

const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "testing",
    "testsuite",
    "unittest",
    "unittests",
    "unit_test",
    "unit_tests",
    "unit-tests",
    "__tests__",
    "qa",
    "benchmarks",
    "benches",
    "fuzz",
    "fuzzers",
];
const TEST_WORDS: &[&str] = &[
    "test",
    "tests",
    "unittest",
    "unittests",
    "testutil",
    "testutils",
    "testhelper",
    "testhelpers",
    "bench",
    "benchmark",
    "fuzzer",
];
const THIRD_PARTY_FOLDERS: &[&str] = &[
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "3rd_party",
    "3rd-party",
    "vendor",
    "vendored",
    "external",
    "externals",
    "extern",
    "_deps",
    "subprojects",
    "node_modules",
    "site-packages",
    "vcpkg_installed",
    ".conan",
    ".conan2",
    ".cargo",
];
/// Other people's code, unless the project is one of these itself.
const LIBRARY_FOLDERS: &[&str] = &["googletest", "googlemock", "gtest", "gmock", "catch2", "doctest"];

type Classified = Option<(CodeCategory, String)>;

pub fn assign(entries: &mut [Entry], patterns: &CodePatterns, log: &mut Log) -> Result<()> {
    let mut set: Vec<Classified> = vec![None; entries.len()];
    let CodePatterns { product, test, third_party, .. } = patterns;
    for (category, patterns) in
        [(CodeCategory::ThirdParty, third_party), (CodeCategory::Test, test), (CodeCategory::Product, product)]
    {
        if !patterns.is_empty() {
            let choice = Choice::new(entries.iter().map(|entry| (entry.id.name.as_str(), &entry.id.path)).collect());
            choice
                .select(patterns, BareName::AnyDepth)?
                .into_iter()
                .for_each(|at| set[at] = Some((category, "covsite.toml".into())));
        }
    }
    let has_home = entries.iter().any(|entry| entry.id.in_project.is_some());
    let judge = |knows_libraries: bool| -> Vec<Classified> {
        let of = |Entry { id, source, .. }: &Entry| match (&id.in_project, source) {
            _ if id.path.is_system_header() => Some((CodeCategory::ThirdParty, "a system header".into())),
            (None, Source::Disk(_)) if has_home => Some((CodeCategory::ThirdParty, "outside the work tree".into())),
            (place, _) => by_name(place.as_deref().unwrap_or(&id.name), knows_libraries),
        };
        entries.par_iter().zip(&set).map(|(entry, set)| set.clone().or_else(|| of(entry))).collect()
    };
    let has_product = |classified: &Vec<Classified>| {
        classified.iter().any(|found| found.as_ref().is_none_or(|(category, _)| *category == CodeCategory::Product))
    };
    let classified = [true, false].into_iter().map(judge).find(has_product).unwrap_or_default();

    let mut classed: BTreeMap<(CodeCategory, String), Vec<String>> = BTreeMap::new();
    for (entry, found) in entries.iter_mut().zip(classified).filter_map(|(entry, found)| Some((entry, found?))) {
        entry.category = found.0;
        classed.entry(found).or_default().push(entry.id.name.clone());
    }
    log.classifications.extend(classed.into_iter().map(|((category, rule), files)| Classification {
        category,
        rule,
        files,
    }));
    Ok(())
}

/// Keeps the product code among `names`, which no report has. `product` names the product code that they do have.
pub fn keep_product<'n>(
    names: &mut Vec<String>,
    mut product: impl Iterator<Item = &'n str>,
    patterns: &CodePatterns,
) -> Result<()> {
    let paths: Vec<SourcePath> = names.iter().filter_map(|name| SourcePath::new(name)).collect();
    let choice = Choice::new(paths.iter().map(|path| (path.as_str(), path)).collect());
    let own = choice.select(&patterns.product, BareName::AnyDepth)?;
    let other = choice.select(&[&patterns.test[..], &patterns.third_party].concat(), BareName::AnyDepth)?;
    let knows_libraries = product.all(|name| by_name(name, true) == by_name(name, false));
    let is_product = |(at, path): &(usize, &SourcePath)| {
        own.binary_search(at).is_ok()
            || other.binary_search(at).is_err() && by_name(path.as_str(), knows_libraries).is_none()
    };
    *names = paths.iter().enumerate().filter(is_product).map(|(_, path)| path.to_string()).collect();
    Ok(())
}

fn by_name(path: &str, knows_libraries: bool) -> Classified {
    let is_in = |words: &[&str], word: &str| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let folders = || folders.split('/');
    // The start of a path from another machine is no part of the project.
    let is_placed = !path.starts_with('/') && !path.contains(":/");
    let own_folders = || folders().rev().take(if is_placed { usize::MAX } else { 2 });
    let folder = |category, name: &str| (category, format!("a folder named {name}"));
    let foreign =
        folders().find(|name| is_in(THIRD_PARTY_FOLDERS, name) || knows_libraries && is_in(LIBRARY_FOLDERS, name));

    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let mut words = stem.trim_end_matches('_').split(['_', '.']);
    let is_named = words.clone().next().is_some_and(|first| is_in(&["test", "unittest"], first))
        || words.next_back().is_some_and(|last| is_in(TEST_WORDS, last))
        || [".spec", "Test", "Tests", "_test_helper", "_test_util", "_test_utils"]
            .iter()
            .any(|end| stem.ends_with(end));
    (foreign.map(|name| folder(CodeCategory::ThirdParty, name)))
        .or_else(|| own_folders().find(|name| is_in(TEST_FOLDERS, name)).map(|name| folder(CodeCategory::Test, name)))
        .or_else(|| is_named.then(|| (CodeCategory::Test, "a file named like a test".into())))
}

#[cfg(test)]
mod tests {
    use crate::model::CodeCategory::{Product, Test, ThirdParty};

    #[test]
    fn names_show_a_category_only_as_whole_words() {
        let cases = [
            (
                Product,
                "db/contest.cc latest/a.cc src/gtest-death-test.cc attestation.h /home/test/app/src/db/a.c lib/Protest.cpp",
            ),
            (
                Test,
                "db/table_test.cc test_io.py unittests/ADT/A.cpp sc/qa/unit/a.cxx ParserTest.cpp a.spec.ts util/testutil.h /ci/app/tests/a.c",
            ),
            (
                ThirdParty,
                "third_party/zlib/test/a.c build/_deps/fmt-src/a.cc /ci/app/vendor/z/src/a.c lib/googletest/src/gtest.cc",
            ),
        ];
        for (category, path) in
            cases.into_iter().flat_map(|(category, paths)| paths.split(' ').map(move |path| (category, path)))
        {
            assert_eq!(super::by_name(path, true).unwrap_or_default().0, category, "{path}");
        }
    }
}
