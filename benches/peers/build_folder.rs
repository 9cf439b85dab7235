//! A real build folder after a test run: googletest and twelve of its test programs, from gcc or from clang.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use rayon::prelude::*;

use crate::contender::Contender;
use crate::workload::googletest_sources;
use crate::{BINARY, Fallible};

/// A large project's objects repeat its headers, as these copies of gcc's notes and counters do.
const COPIES: [usize; 2] = [5, 50];
/// The first is in no program.
const LIBRARY: [&str; 4] =
    ["googletest/src/gtest_main", "googletest/src/gtest-all", "googlemock/src/gmock-all", "googlemock/src/gmock_main"];
const TESTS: [&str; 12] = [
    "googletest/test/googletest-filepath-test",
    "googletest/test/googletest-message-test",
    "googletest/test/googletest-options-test",
    "googletest/test/googletest-printers-test",
    "googletest/test/googletest-test-part-test",
    "googletest/test/gtest_skip_test",
    "googlemock/test/gmock-cardinalities_test",
    "googlemock/test/gmock-function-mocker_test",
    "googlemock/test/gmock-internal-utils_test",
    "googlemock/test/gmock-nice-strict_test",
    "googlemock/test/gmock-more-actions_test",
    "googlemock/test/gmock-port_test",
];

/// None if the compiler or googletest's sources are missing. A build that is in `folder` already is used again.
///
/// `CLANGXX` names another clang, such as `clang++-19`. LLVM's tools then have that ending too.
pub fn contenders(compiler: &str, folder: &Path, runs: usize, has_peers: bool) -> Fallible<Vec<Contender>> {
    let clang = std::env::var("CLANGXX").unwrap_or_else(|_| "clang++".into());
    let (driver, flags): (_, &[&str]) = match compiler {
        "gcc" => ("g++", &["--coverage"]),
        _ => (clang.as_str(), &["-fprofile-instr-generate", "-fcoverage-mapping"]),
    };
    if !googletest_sources().is_dir() || Command::new(driver).arg("--version").output().is_err() {
        println!("{compiler}: left out; it needs {driver} and googletest's sources");
        return Ok(Vec::new());
    }
    fs::create_dir_all(folder)?;
    let folder = dunce::canonicalize(folder)?;
    if !folder.join("build").is_dir() {
        compile_and_test(&folder, driver, flags)?;
    }
    let contender = |name: &str, command: &[&str], runs| Contender::new(name, &folder, command, runs);
    let mut all = vec![contender("covsite", &[BINARY.as_str(), "build", "build", "-o"], runs)];
    if compiler == "gcc" {
        repeat(&folder.join("build/1"), &folder.join("build"), 2..=COPIES[0])?;
        repeat(&folder.join("build/1"), &folder.join("larger"), 1..=COPIES[1])?;
        all.push(contender("covsite, 10×", &[BINARY.as_str(), "build", "larger", "-o"], runs).reading("larger"));
        let grcov = contender("grcov", &["grcov", "build", "-s", "src", "-t", "html", "--branch", "-o"], runs.min(3));
        all.extend((has_peers && grcov.is_installed()).then_some(grcov));
    } else {
        link_copies(&folder.join("build/1"), &folder.join("larger"))?;
        all.push(contender("covsite, 10×", &[BINARY.as_str(), "build", "larger", "-o"], runs).reading("larger"));
        let version = driver.strip_prefix("clang++").unwrap_or_default();
        let objects = TESTS.map(|test| format!("build/1/{}", name(test))).join(" -object ");
        let script = format!(
            "mkdir \"$0\" && llvm-profdata{version} merge build/1/*.profraw -o \"$0/all\" && \
             llvm-cov{version} show -format=html -output-dir \"$0\" -instr-profile \"$0/all\" {objects}"
        );
        all.extend(has_peers.then(|| contender("llvm-cov", &["sh", "-c", &script], runs)));
    }
    Ok(all)
}

fn name(source: &str) -> &str {
    source.rsplit('/').next().unwrap_or(source)
}

fn compile_and_test(folder: &Path, driver: &str, flags: &[&str]) -> Fallible<()> {
    let (sources, objects) = (folder.join("src"), folder.join("build/1"));
    for entry in walkdir::WalkDir::new(googletest_sources()) {
        let entry = entry?;
        let copy = sources.join(entry.relative_path());
        if entry.file_type().is_dir() { fs::create_dir_all(copy)? } else { fs::copy(entry.path(), copy).map(drop)? }
    }
    fs::create_dir_all(&objects)?;
    let drive = |arguments: &[String]| {
        let status = Command::new(driver).args(flags).args(arguments).current_dir(&objects).status();
        if status.is_ok_and(|status| status.success()) { Ok(()) } else { Err(format!("{driver} {arguments:?} failed")) }
    };
    let includes = ["googletest", "googletest/include", "googlemock", "googlemock/include"];
    let includes = includes.map(|include| format!("-I{}", sources.join(include).display()));
    LIBRARY.par_iter().chain(&TESTS).try_for_each(|source| {
        let own =
            ["-std=c++17", "-O0", "-w", "-c", &format!("{}.cc", sources.join(source).display())].map(String::from);
        drive(&[&includes[..], &own].concat())
    })?;
    for test in TESTS.map(name) {
        let linked = LIBRARY[1..].iter().copied().map(name).chain([test]).map(|object| format!("{object}.o"));
        drive(&linked.chain(["-pthread", "-o", test].map(String::from)).collect::<Vec<_>>())?;
        let mut command = Command::new(objects.join(test));
        command.env("LLVM_PROFILE_FILE", format!("{test}.profraw")).current_dir(&objects);
        command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    }
    Ok(())
}

fn repeat(objects: &Path, into: &Path, copies: std::ops::RangeInclusive<usize>) -> Fallible<()> {
    for copy in copies.map(|copy| into.join(copy.to_string())).filter(|copy| !copy.exists()) {
        fs::create_dir_all(&copy)?;
        for entry in objects.read_dir()? {
            let entry = entry?;
            if entry.path().extension().is_some_and(|extension| extension == "gcno" || extension == "gcda") {
                fs::copy(entry.path(), copy.join(entry.file_name()))?;
            }
        }
    }
    Ok(())
}

/// Ten copies of each program, object and profile. They are hard links, since only their number matters.
fn link_copies(build: &Path, into: &Path) -> Fallible<()> {
    for copy in (1..=10).map(|copy| into.join(copy.to_string())).filter(|copy| !copy.exists()) {
        fs::create_dir_all(&copy)?;
        for entry in build.read_dir()? {
            let entry = entry?;
            fs::hard_link(entry.path(), copy.join(entry.file_name()))?;
        }
    }
    Ok(())
}
