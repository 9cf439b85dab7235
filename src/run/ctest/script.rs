//! Writes the files that have CTest run each test with its own place for counters.

use std::fmt::Write;
use std::io;
use std::path::Path;

use foldhash::HashMap;
use serde_json::Value;

use super::{Declared, Property};
use crate::run::cases::{Framework, SKIPPED_BY_CATCH2, SKIPPED_BY_GOOGLETEST};
use crate::run::counters;
use crate::run::runner::{Launch, Test};
use crate::source::{read_text, slashed};

/// Tests are named by this prefix and their index, so that no real name can be mistaken for a part of CTest's output.
pub const NAME_START: &str = "covsite-";

pub fn write(
    folder: &Path,
    build: &Path,
    tests: &[Test],
    declared: &[Declared],
    cases_take_turns: bool,
    launch: &Launch<'_>,
) -> io::Result<()> {
    let mut by_name: HashMap<&str, Vec<String>> = HashMap::default();
    for (at, test) in tests.iter().enumerate() {
        by_name.entry(&declared[test.listed].name).or_default().push(format!("{NAME_START}{at}"));
    }
    let mut script = lines_with(&build.join("CTestTestfile.cmake"), "set(CTEST_RESOURCE_SPEC_FILE");
    for (at, test) in tests.iter().enumerate() {
        let (declared, counters) = (&declared[test.listed], launch.counters_of(at));
        let mut words = counters::redirected_words(test, &counters);
        words.extend(words.is_empty().then(|| folder.join("missing-program").into()));
        let words: Vec<String> = words.iter().map(|word| quoted(&word.to_string_lossy())).collect();
        let _ = write!(
            script,
            "add_test({NAME_START}{at} {})\nset_tests_properties({NAME_START}{at} PROPERTIES",
            words.join(" ")
        );

        let mut properties: std::collections::BTreeMap<&str, Vec<String>> =
            declared.properties.iter().map(|property| (property.name.as_str(), values(property))).collect();
        let is_own = |entry: &String| !counters::is_redirection(entry.split('=').next().unwrap_or_default());
        properties.entry("ENVIRONMENT_MODIFICATION").and_modify(|changes| changes.retain(is_own));
        let earlier = declared.list("DEPENDS").filter_map(|name| by_name.get(name)).flatten();
        properties.insert("DEPENDS", earlier.cloned().collect());
        let mut add = |name, value: String| properties.entry(name).or_default().push(value);
        for (name, value) in counters::variables(&counters, test.is_continuous) {
            add("ENVIRONMENT", format!("{name}={}", value.replace(';', "\\;")));
        }
        match test.framework {
            _ if test.is_disabled && declared.property("DISABLED").is_none() => add("DISABLED", "ON".into()),
            Some(Framework::Googletest) => {
                add("SKIP_REGULAR_EXPRESSION", SKIPPED_BY_GOOGLETEST.replace(['[', ']'], "."))
            }
            Some(Framework::Catch2) => add("SKIP_REGULAR_EXPRESSION", SKIPPED_BY_CATCH2.replace('|', ".")),
            _ => {}
        }
        // Run one program's cases in turn, as the program itself did, since they may share files.
        if test.framework.is_some() && cases_take_turns {
            add("RESOURCE_LOCK", format!("{NAME_START}cases-{}", test.listed));
        }
        for (name, values) in properties.iter().filter(|(_, values)| !values.is_empty()) {
            let _ = write!(script, " {} {}", quoted(name), quoted(&values.join(";")));
        }
        script += ")\n";
    }
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("CTestTestfile.cmake"), script)?;
    std::fs::write(folder.join("DartConfiguration.tcl"), lines_with(&build.join("DartConfiguration.tcl"), "TimeOut:"))?;
    let custom = quoted(&slashed(&build.join("CTestCustom.cmake")));
    std::fs::write(folder.join("CTestCustom.cmake"), format!("include({custom} OPTIONAL)\n"))
}

fn lines_with(file: &Path, start: &str) -> String {
    read_text(file)
        .unwrap_or_default()
        .lines()
        .filter(|line| line.starts_with(start))
        .flat_map(|line| [line, "\n"])
        .collect()
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$").replace('\r', "\\r"))
}

/// The items of the property, as CMake spells them.
fn values(Property { name, value }: &Property) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let item = |item: Value| match name.as_str() {
        "MEASUREMENT" => format!("{}={}", text(&item["measurement"]), text(&item["value"])),
        "RESOURCE_GROUPS" => {
            let need = |need: &Value| format!("{}:{}", text(&need[".type"]), need["slots"]);
            items(&item["requirements"]).iter().map(need).collect::<Vec<_>>().join(",")
        }
        _ => text(&item).replace(';', "\\;"),
    };
    match value {
        Value::Array(_) => items(value).into_iter().map(item).collect(),
        Value::Object(_) => {
            [text(&value["timeout"])].into_iter().chain(items(&value["regex"]).into_iter().map(item)).collect()
        }
        _ => vec![text(value)],
    }
}
