//! Splits the programs of googletest, Catch2 and doctest into their cases.
//!
//! A program is only asked for its cases if its file shows one of these, so that no other gets a flag that it does not know.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use memchr::memmem;
use quick_xml::XmlVersion;
use quick_xml::events::Event;
use rayon::prelude::*;

use super::counters;
use super::process::Process;
use super::runner::{Test, number_namesakes};
use crate::support::text::decode;

/// A program that takes longer to list its cases is probably running them.
const LONGEST_LISTING: Duration = Duration::from_secs(60);
/// googletest exits with 0 after a case that skipped itself, and prints this.
pub const SKIPPED_BY_GOOGLETEST: &str = "[  SKIPPED ] 1 test";
/// Catch2 prints this after a skipped case. It exits with 4, but before version 3.7 so do four failures.
pub const SKIPPED_BY_CATCH2: &str = "test cases: 1 | 1 skipped";

#[derive(Clone, Copy, PartialEq)]
pub enum Framework {
    Googletest,
    /// Version 2.
    OldCatch2,
    Catch2,
    Doctest,
}

/// Strings that identify a framework in a program: a flag's name, or a symbol if it is linked as a shared library.
const SIGNS: [(Framework, &str); 6] = [
    (Framework::Googletest, "--gtest_list_tests"),
    (Framework::Googletest, "_ZN7testing8internal23MakeAndRegisterTestInfo"),
    (Framework::Doctest, "dt-list-test-cases"),
    (Framework::OldCatch2, "--list-test-names-only"),
    (Framework::Catch2, "--list-listeners"),
    (Framework::Catch2, "_ZN5Catch7AutoReg"),
];

struct Case {
    name: String,
    /// The arguments that run just this case.
    choice: Vec<String>,
    is_disabled: bool,
}

/// Inspects the tests' programs and, if `splits` is set, replaces each test with its cases. Also returns notes.
pub fn prepare(mut tests: Vec<Test>, splits: bool, scratch: &Path, stop: &AtomicBool) -> (Vec<Test>, Vec<String>) {
    let mut uses = HashMap::<OsString, usize>::default();
    tests
        .iter()
        .filter_map(|test| test.words.first())
        .for_each(|program| *uses.entry(program.clone()).or_default() += 1);
    let inspect = |program: &OsString| {
        let bytes = std::fs::read(program).unwrap_or_default();
        // Only search binaries, since a script may mention a flag without being a test program.
        let is_program = splits && bytes.iter().take(1024).any(|&byte| byte == 0);
        let sign = SIGNS.iter().find(|(_, sign)| is_program && memmem::find(&bytes, sign.as_bytes()).is_some());
        (program.clone(), (sign.map(|(framework, _)| *framework), counters::has_continuous_mode(&bytes)))
    };
    let programs: std::collections::HashMap<_, _> = uses.keys().par_bridge().map(inspect).collect();
    let of_program = |test: &Test| test.words.first().map(|program| programs[program]).unwrap_or_default();
    tests
        .iter_mut()
        .for_each(|test| test.is_continuous = of_program(test).1 || counters::asks_for_continuous_mode(test));

    let split = |test: Test| {
        let framework = of_program(&test).0.filter(|framework| framework.can_split(&test, uses[&test.words[0]] > 1));
        match framework.map(|framework| (framework, framework.list(&test, scratch, stop))) {
            Some((framework, Some(cases))) if !cases.is_empty() => (into_tests(&test, framework, cases), None),
            Some((_, None)) => {
                let note =
                    format!("{} does not list cases that can be run one by one, and is measured whole", test.name);
                (vec![test], Some(note))
            }
            _ => (vec![test], None),
        }
    };
    let (tests, notes): (Vec<Vec<Test>>, Vec<_>) = tests.into_par_iter().map(split).unzip();
    let mut tests: Vec<Test> = tests.into_iter().flatten().collect();
    let mut counts = HashMap::<String, usize>::default();
    tests.iter().for_each(|test| *counts.entry(test.name.clone()).or_default() += 1);
    for test in tests.iter_mut().filter(|test| test.framework.is_some() && counts[&test.name] > 1) {
        test.name = format!("{}/{}", test.origin.test, test.name);
    }
    (tests, notes.into_iter().flatten().collect())
}

fn into_tests(whole: &Test, framework: Framework, mut cases: Vec<Case>) -> Vec<Test> {
    number_namesakes(cases.iter_mut().map(|case| &mut case.name));
    let test = |Case { name, choice, is_disabled }| {
        let mut test = Test { framework: Some(framework), is_disabled, ..whole.clone() };
        test.words.extend(choice.into_iter().map(OsString::from));
        (test.origin.case, test.name) = (Some(name.clone()), name);
        test
    };
    cases.into_iter().map(test).collect()
}

impl Framework {
    /// `is_shared` says that other tests have the same program, as after `catch_discover_tests`.
    fn can_split(self, test: &Test, is_shared: bool) -> bool {
        let mut arguments = test.words[1..].iter().map(|word| word.to_string_lossy());
        let is_one_case = match self {
            Self::Googletest => arguments.any(|word| {
                word.strip_prefix("--gtest_filter=").is_some_and(|filter| !filter.contains(['*', '?', ':', '-']))
            }),
            Self::Doctest => is_shared && arguments.any(|word| word.starts_with("--test-case=")),
            // After a comma, a further name would only narrow the last of the alternatives.
            _ => arguments.any(|word| word.contains(',') || is_shared && !word.starts_with(['-', '[', '~'])),
        };
        test.is_divisible && !test.is_disabled && !is_one_case
    }

    fn list(self, test: &Test, scratch: &Path, stop: &AtomicBool) -> Option<Vec<Case>> {
        let flags: &[&str] = match self {
            Self::Googletest => &["--gtest_list_tests"],
            Self::OldCatch2 => &["--list-test-names-only"],
            Self::Catch2 => &["--list-tests", "--reporter", "xml"],
            Self::Doctest => &["--dt-list-test-cases", "--dt-reporters=xml"],
        };
        let said = tempfile::NamedTempFile::new_in(scratch).ok()?;
        let mut command = Command::new(&test.words[0]);
        command.args(&test.words[1..]).args(flags).envs(test.environment.iter().cloned());
        command.current_dir(test.folder.clone().unwrap_or_else(|| PathBuf::from(".")));
        counters::discard(&mut command, scratch).stdin(Stdio::null()).stderr(Stdio::null()).stdout(said.reopen().ok()?);
        let status = Process::start(&mut command, true).ok()?.finish(stop, Some(LONGEST_LISTING), || ())?;
        // Version 2 of Catch2 exits with the number of cases.
        (status.success() || self == Self::OldCatch2 && status.code().is_some()).then_some(())?;
        let bytes = std::fs::read(said.path()).ok()?;
        let text = decode(&bytes);
        let case = |name: String, choice| Case { name, choice, is_disabled: false };
        let of_catch2 = |names: Vec<String>| {
            // Catch2 ignores case, and may pass when a name matches nothing.
            let distinct: HashSet<String> = names.iter().map(|name| name.to_ascii_lowercase()).collect();
            let has_patterns = std::str::from_utf8(&bytes).is_ok()
                && distinct.len() == names.len()
                && !distinct.iter().any(|name| name.starts_with("exclude:"));
            has_patterns.then(|| names.iter().map(|name| case(name.clone(), vec![catch2_pattern(name)])).collect())
        };
        Some(match self {
            // The program ran its tests instead of listing them, so its `main` does not pass the arguments on.
            Self::Googletest if text.contains("[ RUN      ]") => return None,
            Self::Googletest => {
                let runs_all = test.words.iter().any(|word| word == "--gtest_also_run_disabled_tests");
                let is_disabled =
                    |name: &str| !runs_all && name.split(['.', '/']).any(|part| part.starts_with("DISABLED_"));
                let choice = |name: &str| vec![format!("--gtest_filter={}", name.replace([':', '-', '*'], "?"))];
                let names = googletest_names(&text).into_iter();
                names.map(|name| Case { choice: choice(&name), is_disabled: is_disabled(&name), name }).collect()
            }
            Self::OldCatch2 => {
                let unquoted = |line: &'_ str| Some(format!("#{}", line.strip_prefix("\"#")?.strip_suffix('"')?));
                let names: Vec<String> =
                    text.lines().map(|line| unquoted(line).unwrap_or_else(|| line.into())).collect();
                // Check the count against the exit code, which stops at 255, since stray output would pass for cases.
                (status.code() == Some(names.len().min(255) as i32)).then_some(())?;
                of_catch2(names)?
            }
            Self::Catch2 => of_catch2(xml_names(&text)?)?,
            // doctest's filters cannot express every name, so choose each case by its number.
            Self::Doctest => {
                let choice = |number: usize| vec![format!("--dt-first={number}"), format!("--dt-last={number}")];
                xml_names(&text)?.into_iter().zip(1..).map(|(name, number)| case(name, choice(number))).collect()
            }
        })
    }
}

/// A suite has a line that ends in a dot, and its cases are indented below it. A comment may follow either.
fn googletest_names(listing: &str) -> Vec<String> {
    let (mut names, mut suite) = (Vec::new(), None);
    for line in listing.lines().map(|line| line.split("  # ").next().unwrap_or(line).trim_end()) {
        match line.strip_prefix("  ") {
            Some(case) => names.extend(suite.map(|suite| format!("{suite}{case}"))),
            None => suite = Some(line).filter(|line| line.ends_with('.')),
        }
    }
    names
}

fn catch2_pattern(name: &str) -> String {
    let escaped = |(at, c): (usize, char)| {
        let is_special = "\\,[]\"~".contains(c) || at == 0 && !c.is_alphanumeric();
        is_special.then_some('\\').into_iter().chain([c])
    };
    // A star at either end is a wildcard even if it is escaped. Beside a second one, it stands for itself.
    let [before, after] = [name.starts_with('*'), name.ends_with('*')].map(|is_star| is_star.then_some('*'));
    before.into_iter().chain(name.chars()).chain(after).enumerate().flat_map(escaped).collect()
}

/// doctest has `<TestCase name="…">`, and Catch2 has `<TestCase><Name>…</Name>`.
fn xml_names(listing: &str) -> Option<Vec<String>> {
    let xml = &listing[listing.find("<?xml")?..];
    let (mut reader, mut names) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) if tag.name().0 == "TestCase" => {
                names.push(match tag.try_get_attribute("name").ok()? {
                    Some(name) => name.normalized_value(XmlVersion::Implicit1_0).ok()?.into(),
                    None => "(unnamed)".into(),
                });
            }
            Event::Start(tag) if tag.name().0 == "Name" => {
                let inside = reader.read_to_end(tag.name()).ok()?;
                *names.last_mut()? =
                    quick_xml::escape::unescape(xml.get(inside.start as usize..inside.end as usize)?).ok()?.into();
            }
            Event::Eof => return Some(names),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn listings_are_read_past_comments_and_other_output() {
        let listing =
            "Running main() from a.cc\n  indented\nA.\n  b\nOf/T/0.  # TypeParam = int\n  c/1  # GetParam() = 2\n";
        assert_eq!(super::googletest_names(listing), ["A.b", "Of/T/0.c/1"]);
        let xml =
            "Hello\n<?xml version=\"1.0\"?><MatchingTests><TestCase><Name>a &lt; b</Name></TestCase></MatchingTests>";
        assert_eq!(super::xml_names(xml).unwrap(), ["a < b"]);
        let xml = "<?xml version=\"1.0\"?><doctest><TestCase line=\"1\"/><TestCase name=\"a\"/></doctest>";
        assert_eq!(super::xml_names(xml).unwrap(), ["(unnamed)", "a"]);
    }
}
