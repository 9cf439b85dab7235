//! Tells product code from tests, examples, other people's code and what the build made.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::checkout::Checkout;
use super::log::Classification;
use crate::index::File;
use crate::model::{CodeCategory, SourcePath};
use crate::settings::globs::{BareName, Choice};
use crate::settings::keys::CodePatterns;
use crate::source::{self, Source};
use crate::support::error::Result;

const TEST_FOLDERS: &str = "test tests testing testsuite unittest unittests unit_test unit_tests unit-tests \
    __tests__ t qa mocks bench benchmark benchmarks benches fuzz fuzzers fuzzing";
const TEST_WORDS: &str = "test tests unittest unittests testutil testutils testhelper testhelpers bench benchmark \
    fuzzer";
const EXAMPLE_FOLDERS: &str = "example examples samples demos";
const THIRD_PARTY_FOLDERS: &str = "third_party third-party thirdparty 3rdparty 3rd_party 3rd-party vendor vendored external \
    externals extern deps _deps subprojects node_modules site-packages vcpkg_installed .conan \
    .conan2 .cargo";
/// Test frameworks are other people's code, unless the project is one of them itself.
const FRAMEWORK_FOLDERS: &str = "googletest googlemock gtest gmock catch2 doctest";
const FRAMEWORK_FILES: &str = "doctest.h catch.hpp catch_amalgamated.hpp catch_amalgamated.cpp gtest.h gtest-all.cc \
    gmock.h gmock-gtest-all.cc acutest.h greatest.h utest.h minunit.h munit.c munit.h \
    fakeit.hpp trompeloeil.hpp lest.hpp";

/// A file's category, the rule that chose it, and the length of the path prefix that the rule matched.
#[derive(Clone)]
struct Guess {
    category: CodeCategory,
    rule: String,
    bytes: usize,
}

impl Guess {
    fn new(category: CodeCategory, rule: impl Into<String>, bytes: usize) -> Option<Self> {
        Some(Self { category, rule: rule.into(), bytes })
    }
}

/// Sets each file's category. The guesses are dropped if they would leave no product code.
pub fn assign(files: &mut [File], checkout: &Checkout<'_>, patterns: &CodePatterns) -> Result<Vec<Classification>> {
    let set = by_patterns(files.iter().map(|file| (file.name.as_str(), &file.path)).collect(), patterns)?;
    let (has_home, generated) = (files.iter().any(|file| file.in_project.is_some()), checkout.generated(files));
    let judge = |(knows_frameworks, knows_generated): (bool, bool)| -> Vec<Option<Guess>> {
        let guess = |file: &File, is_generated: bool| match (&file.in_project, &file.source) {
            _ if file.path.is_system_header() => Guess::new(CodeCategory::ThirdParty, "a system header", usize::MAX),
            (None, Source::Disk(_)) if has_home => {
                Guess::new(CodeCategory::ThirdParty, "outside the work tree", usize::MAX)
            }
            _ => by_name(file.place(), knows_frameworks).or_else(|| test_program(file)).or_else(|| {
                // A grammar is not generated code, even in a build folder, since its actions are written by hand.
                let is_generated = is_generated && knows_generated && !source::is_grammar(file.file_name());
                Guess::new(CodeCategory::Generated, "ignored by git, or in a build folder", usize::MAX)
                    .filter(|_| is_generated)
            }),
        };
        let of = |((file, set), is_generated): ((&File, &Option<CodeCategory>), &bool)| match set {
            Some(category) => Guess::new(*category, "covsite.toml", usize::MAX),
            None => guess(file, *is_generated),
        };
        files.par_iter().zip(&set).zip(&generated).map(of).collect()
    };
    let has_product = |guesses: &Vec<Option<Guess>>| {
        guesses.iter().any(|guess| guess.as_ref().is_none_or(|guess| guess.category == CodeCategory::Product))
    };
    let knowledge = [(true, true), (true, false), (false, true), (false, false)];
    let guesses = knowledge.into_iter().map(judge).find(has_product).unwrap_or_default();

    let mut all: BTreeMap<(CodeCategory, String), Classification> = BTreeMap::new();
    for (file, Guess { category, rule, bytes }) in
        files.iter_mut().zip(guesses).filter_map(|(file, guess)| Some((file, guess?)))
    {
        file.category = category;
        let new = || Classification { category, rule: rule.clone(), files: Vec::new(), places: Default::default() };
        let classification = all.entry((category, rule.clone())).or_insert_with(new);
        classification.files.push(file.name.clone());
        classification.places.insert(file.place().get(..bytes).unwrap_or(file.place()).into());
    }
    Ok(all.into_values().collect())
}

/// Which of some files that no report has are product code. `product` names the product code that the reports do have.
pub fn are_product<'n>(
    files: Vec<(&str, &SourcePath)>,
    mut product: impl Iterator<Item = &'n str>,
    patterns: &CodePatterns,
) -> Result<Vec<bool>> {
    let knows_frameworks = product.all(|name| by_name(name, true).is_some() == by_name(name, false).is_some());
    let set = by_patterns(files.clone(), patterns)?;
    let is_product = |((name, _), set): (&(&str, _), Option<CodeCategory>)| {
        set.map_or_else(|| by_name(name, knows_frameworks).is_none(), |category| category == CodeCategory::Product)
    };
    Ok(files.par_iter().zip(set).map(is_product).collect())
}

/// A name such as `xmltest.cpp` or `hit-test.c` only shows a test together with a `main`.
fn test_program(file: &File) -> Option<Guess> {
    let defines = |name: &str| file.data.symbols.iter().any(|symbol| symbol.name() == name);
    if defines("LLVMFuzzerTestOneInput") {
        return Guess::new(CodeCategory::Test, "a fuzzer", usize::MAX);
    }
    let stem = file.file_name().rsplit_once('.')?.0.to_ascii_lowercase();
    let start = stem.trim_end_matches('s').strip_suffix("test")?.rsplit(['_', '-']).next()?;
    let is_word = ["at", "back", "con", "de", "fas", "grea", "la", "mem", "pro", "shor", "speed"].contains(&start);
    Guess::new(CodeCategory::Test, "a program named like a test", usize::MAX).filter(|_| !is_word && defines("main"))
}

fn by_patterns(files: Vec<(&str, &SourcePath)>, patterns: &CodePatterns) -> Result<Vec<Option<CodeCategory>>> {
    let mut set = vec![None; files.len()];
    let lists = [
        (CodeCategory::Product, &patterns.product),
        (CodeCategory::Test, &patterns.test),
        (CodeCategory::Example, &patterns.example),
        (CodeCategory::ThirdParty, &patterns.third_party),
        (CodeCategory::Generated, &patterns.generated),
    ];
    let choice = std::cell::LazyCell::new(|| Choice::new(files));
    for (category, patterns) in lists.into_iter().filter(|(_, patterns)| !patterns.is_empty()) {
        choice.select(patterns, BareName::AnyDepth)?.into_iter().for_each(|at| set[at] = set[at].or(Some(category)));
    }
    Ok(set)
}

fn by_name(path: &str, knows_frameworks: bool) -> Option<Guess> {
    let is_in = |words: &str, word: &str| words.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    let file = path.rsplit('/').next().unwrap_or_default();
    // Each folder's name, and where it ends.
    let folders: Vec<(&str, usize)> =
        path.match_indices('/').map(|(end, _)| (path[..end].rsplit('/').next().unwrap_or_default(), end + 1)).collect();
    // An absolute path starts outside the project, so only its last two folders say anything about the file.
    let is_placed = !path.starts_with('/') && !path.contains(":/");
    let own_folders = &folders[if is_placed { 0 } else { folders.len().saturating_sub(2) }..];
    let in_folder = |folders: &[(&str, usize)], is_sign: &dyn Fn(&str) -> bool, category| {
        // Java's packages are often named `com.example`, and a library's headers lie in a folder of its own name.
        let is_package = |end: usize| {
            ["com/example/", "org/example/", "include/benchmark/"].iter().any(|package| path[..end].ends_with(package))
        };
        let (name, end) = folders.iter().find(|(name, end)| is_sign(name) && !is_package(*end))?;
        Guess::new(category, format!("a folder named {name}"), *end)
    };
    // Such as `integration_tests`, `Lib.Tests` and `test-utils`.
    let is_test_folder = |name: &str| {
        let (first, rest) = name.split_once(['_', '-', '.']).unwrap_or_default();
        is_in(TEST_FOLDERS, name)
            || is_placed && is_in("tests", rest.rsplit(['_', '-', '.']).next().unwrap_or_default())
            || is_in("test", first) && is_in("util utils helpers support suite", rest)
    };
    let named = |is_so: bool, category, rule: &str| is_so.then(|| Guess::new(category, rule, path.len()))?;

    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let mut words = stem.trim_end_matches('_').split(['_', '.']);
    let first = stem.split(['_', '.', '-']).next().unwrap_or_default();
    let is_test = is_in("test unittest", first)
        || stem.starts_with("tst_")
        || stem.strip_prefix("Test").is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || words.next_back().is_some_and(|last| is_in(TEST_WORDS, last))
        || [".spec", "Test", "Tests", "_test_helper", "_test_util", "_test_utils"]
            .iter()
            .any(|end| stem.ends_with(end));
    let is_generated = stem.ends_with(".pb")
        || stem.ends_with(".tab")
        || stem == "lex.yy"
        || file.ends_with(".moc")
        || ["moc_", "qrc_"].iter().any(|start| stem.starts_with(start));
    in_folder(&folders, &|name| is_in(THIRD_PARTY_FOLDERS, name), CodeCategory::ThirdParty)
        .or_else(|| {
            in_folder(&folders, &|name| is_in(FRAMEWORK_FOLDERS, name), CodeCategory::ThirdParty)
                .filter(|_| knows_frameworks)
        })
        .or_else(|| {
            named(knows_frameworks && is_in(FRAMEWORK_FILES, file), CodeCategory::ThirdParty, "a test framework")
        })
        .or_else(|| in_folder(own_folders, &is_test_folder, CodeCategory::Test))
        .or_else(|| in_folder(own_folders, &|name| is_in(EXAMPLE_FOLDERS, name), CodeCategory::Example))
        .or_else(|| named(is_test, CodeCategory::Test, "a file named like a test"))
        .or_else(|| named(is_in("example examples", first), CodeCategory::Example, "a file named like an example"))
        .or_else(|| named(is_generated, CodeCategory::Generated, "a file named like a generator's output"))
}

#[cfg(test)]
mod tests {
    use crate::model::CodeCategory::{Example, Generated, Product, Test, ThirdParty};

    #[test]
    fn names_show_a_category_only_as_whole_words() {
        let cases = [
            (
                Product,
                "db/contest.cc latest/a.cc src/gtest-death-test.cc attestation.h /home/test/app/src/db/a.c lib/Protest.cpp src/com/example/A.java parser.y include/benchmark/a.h check_disk.c hit-test.c tst.c fuzz_impl.c Testament.cpp",
            ),
            (
                Test,
                "db/table_test.cc test_io.py unittests/ADT/A.cpp sc/qa/unit/a.cxx ParserTest.cpp a.spec.ts util/testutil.h /ci/app/tests/a.c test-parser.c TestParser.c tst_a.cpp t/a.c Lib.Tests/a.cpp test_utils/a.c",
            ),
            (
                ThirdParty,
                "third_party/zlib/test/a.c build/_deps/fmt-src/a.cc /ci/app/vendor/z/src/a.c lib/googletest/src/gtest.cc doctest.h",
            ),
            (Example, "examples/a.c lib/samples/b.cc example.c"),
            (Generated, "api.pb.cc parser.tab.c lex.yy.c ui/moc_window.cpp"),
        ];
        for (category, path) in
            cases.into_iter().flat_map(|(category, paths)| paths.split(' ').map(move |path| (category, path)))
        {
            assert_eq!(super::by_name(path, true).map_or(Product, |guess| guess.category), category, "{path}");
        }
    }
}
