//! Lists a build's CTest tests. CTest also runs each, so that all its properties apply.

use std::path::Path;
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value;

use crate::support::error::{Error, Result};
use crate::support::text::decode;

/// A test with one of these may clash with another, or need it to have run.
const ORDERING: [&str; 7] = [
    "RUN_SERIAL",
    "RESOURCE_LOCK",
    "RESOURCE_GROUPS",
    "DEPENDS",
    "FIXTURES_SETUP",
    "FIXTURES_REQUIRED",
    "FIXTURES_CLEANUP",
];

#[derive(Deserialize)]
struct Listing {
    tests: Vec<Test>,
}

#[derive(Deserialize)]
pub struct Test {
    pub name: String,
    #[serde(default)]
    properties: Vec<Property>,
    /// Its place in CTest's list, from 1.
    #[serde(skip)]
    number: usize,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Value,
}

impl Test {
    fn property(&self, name: &str) -> Option<&Value> {
        self.properties
            .iter()
            .find(|property| property.name == name)
            .map(|property| &property.value)
            .filter(|value| **value != false)
    }

    fn depends_on(&self) -> impl Iterator<Item = &str> {
        self.property("DEPENDS").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn command(&self, build: &Path) -> Command {
        let mut command = ctest(build);
        command.args(["--output-on-failure", "--no-tests=error", "-I", &format!("{0},{0}", self.number)]);
        command
    }
}

fn ctest(build: &Path) -> Command {
    let mut command = Command::new("ctest");
    command.current_dir(build).stdin(Stdio::null());
    command
}

/// The tests that can run at once, and then those that must run one by one, in their order.
pub fn list(build: &Path) -> Result<(Vec<Test>, Vec<Test>)> {
    let said = ctest(build).arg("--show-only=json-v1").output();
    let said = said.map_err(|error| Error::tool(format!("cannot start ctest: {error}; install CMake")))?;
    let listing = serde_json::from_slice::<Listing>(&said.stdout).ok().filter(|listing| !listing.tests.is_empty());
    let mut tests = listing.map(|listing| listing.tests).ok_or_else(|| {
        let (build, said) = (build.display(), decode(&said.stderr));
        Error::tool(format!(
            "ctest lists no tests in {build}; give the folder that CMake configured with enable_testing()\n{said}"
        ))
    })?;
    tests.iter_mut().zip(1..).for_each(|(test, number)| test.number = number);
    tests.retain(|test| test.property("DISABLED").is_none());
    // Tests in different folders may share a name, and would share a report.
    let mut seen = foldhash::HashSet::default();
    tests
        .iter_mut()
        .filter(|test| !seen.insert(test.name.clone()))
        .for_each(|test| test.name += &format!(" #{}", test.number));

    let (mut waiting, together): (Vec<_>, _) =
        tests.into_iter().partition(|test| ORDERING.iter().any(|name| test.property(name).is_some()));
    let mut alone = Vec::new();
    while !waiting.is_empty() {
        let names: foldhash::HashSet<String> = waiting.iter().map(|test| test.name.clone()).collect();
        let before = alone.len();
        alone.extend(waiting.extract_if(.., |test| !test.depends_on().any(|name| names.contains(name))));
        if alone.len() == before {
            alone.append(&mut waiting);
        }
    }
    Ok((together, alone))
}
