//! A report counts for just as long as no change can affect its test.

use crate::git::PRELUDE;
use crate::support::*;

const LIBRARY: &str = "int f(int x) {\n  if (x > 0)\n    return 1;\n  return 0;\n}\nint g(int x) {\n  return x;\n}\n";
const PROJECT: &str = "cmake_minimum_required(VERSION 3.20)|project(demo C)|enable_testing()|add_library(lib STATIC lib.c)\
    |function(one name)|add_executable(${name} tests/${name}.c)|target_link_libraries(${name} lib)\
    |add_test(NAME ${name} COMMAND ${name})|endfunction()|one(f)|one(g)";

fn calling(call: &str) -> String {
    format!("int f(int), g(int);\nint main(void) {{\n  {call};\n  return 0;\n}}\n")
}

fn measured(compiler: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.put("lib.c", LIBRARY).put("CMakeLists.txt", lines(PROJECT)).put(".gitignore", "coverage-site\n");
    scratch.put("tests/f.c", calling("f(1)")).put("tests/g.c", calling("g(1)"));
    scratch.sh(&format!(
        "{PRELUDE}git init -qb main && git add . && git commit -qm first && CC={compiler} covsite measure"
    ));
    scratch
}

fn affected(scratch: &Scratch, since: &str) -> String {
    scratch.ok(&["tests", "reports", "--affected-since", since]).out.replace('\n', " ")
}

#[test]
fn an_edit_outdates_the_tests_that_selection_names_and_only_those_run_again() {
    for compiler in ["gcc", "clang"] {
        let scratch = measured(compiler);
        scratch.sh("sed -i 's/x > 0/x > 100/' lib.c");
        assert_eq!((affected(&scratch, "HEAD"), scratch.outcomes()), ("f ".into(), "f passed 0, g passed 1".into()));
        scratch.exits(1, &["summary", "reports", "--fail-under-lines", "1"]).says("may affect 1 test");
        scratch.ok(&["measure", "--strict"]).says("1 test, and kept 1");
        let gaps = scratch.ok(&["summary", "reports", "--format", "lines"]).out;
        assert!(gaps.contains("lib.c:3: line 3 in f never ran") && !gaps.contains("lib.c:4"), "{gaps}");
    }
}

#[test]
fn lines_that_only_moved_are_followed() {
    for compiler in ["gcc", "clang"] {
        let scratch = measured(compiler);
        let before = scratch.lines(&["reports"]);
        scratch.sh("sed -i '1i // A comment.\\n' lib.c && echo Words > README.md");
        for _ in ["before the build", "after it"] {
            let gaps = scratch.ok(&["summary", "reports", "--strict", "--format", "lines"]).out;
            assert!(gaps.contains("lib.c:6: line 6 in f never ran"), "{gaps}");
            assert_eq!((affected(&scratch, "HEAD"), &scratch.lines(&["reports"])), (String::new(), &before));
            scratch.ok(&["measure"]).says("0 tests, and kept 2");
        }
    }
}

#[test]
fn a_new_test_runs_alone_and_one_that_is_gone_is_dropped() {
    let scratch = measured("gcc");
    assert_eq!(scratch.lines(&["reports"]), "5/6");
    scratch.put("tests/h.c", calling("f(0)")).put("CMakeLists.txt", lines(&format!("{PROJECT}|one(h)")));
    scratch.sh("cmake covsite-build");
    assert!(affected(&scratch, "HEAD").contains('h'));
    scratch.ok(&["measure", "--strict"]).says("1 test, and kept 2");
    assert_eq!(scratch.lines(&["reports"]), "6/6");

    scratch.put("CMakeLists.txt", lines(PROJECT)).sh("rm -r covsite-build tests/h.c");
    scratch.ok(&["measure", "--strict", "--build-dir", "elsewhere"]);
    assert_eq!((scratch.outcomes(), scratch.lines(&["reports"])), ("f passed 1, g passed 1".into(), "5/6".into()));
}

#[test]
fn a_new_flag_or_a_tests_data_outdates_all_reports() {
    let scratch = measured("gcc");
    scratch.put("CMakeLists.txt", lines(&format!("{PROJECT}|target_compile_options(lib PRIVATE -ftrapv)")));
    assert!(!scratch.ok(&["measure"]).says("measured: 2 tests").err.contains("kept"));
    scratch.sh(&format!("{PRELUDE}echo 1 > tests/input.txt && git add . && git commit -qm data"));
    assert_eq!(scratch.outcomes(), "f passed 0, g passed 0");
}

#[test]
fn reports_from_another_commit_are_followed_from_their_own() {
    let scratch = measured("gcc");
    scratch.sh(&format!(
        "{PRELUDE}sed -i '1i // One.\\n// Two.\\n// Three.\\n// Four.\\n// Five.' lib.c && git commit -qam moved"
    ));
    scratch.sh("sed -i 's/x > 0/x > 1/' lib.c");
    assert_eq!(affected(&scratch, "HEAD"), "f ");
}
