//! `covsite run` on gcc's builds.

use serde_json::json;

use crate::PROGRAM;
use crate::support::*;

fn built() -> Scratch {
    let scratch = Scratch::new();
    scratch.put("a.c", PROGRAM).put("idle.c", "int idle(void) {\n  return 1;\n}\n");
    scratch.sh("mkdir build && gcc --coverage a.c -o build/a && gcc --coverage -c idle.c -o build/idle.o");
    scratch
}

#[test]
fn a_run_starts_from_zero_and_leaves_the_builds_counters_alone() {
    let scratch = built();
    scratch.sh(
        "build/a && cp build/a.gcda before && covsite run build --name one -- build/a x && cmp before build/a.gcda",
    );
    assert_eq!(scratch.lines(&["reports", "--strict"]), "3/8");
    scratch.exits(1, &["run", "build", "--name", "suite/Two", "--", "build/a", "x", "y"]).says("its report is kept");
    assert_eq!(
        (scratch.lines(&["reports"]), &scratch.export(&["reports"])["tests"]),
        ("5/8".into(), &json!(["one", "suite/Two"]))
    );
    scratch.ok(&["run", "build", "--name", "suite/Two", "--", "build/a", "x"]);
    assert_eq!(scratch.lines(&["reports"]), "3/8");
}

#[test]
fn a_tests_report_has_only_what_ran_and_never_counts_without_its_base() {
    let scratch = built();
    scratch.ok(&["run", "build", "--", "build/a", "x"]);
    assert!(!scratch.sh("gunzip < reports/a.json.gz").out.contains("idle"));
    assert_eq!(scratch.lines(&["reports/a.json.gz"]), "3/8");
    scratch.sh("mkdir alone && cp reports/a.json.gz alone");
    scratch.exits(1, &["summary", "alone"]).says("is not beside it");

    scratch.sh("sed -i '1i int n;' a.c && gcc --coverage a.c -o build/a");
    scratch.ok(&["run", "build", "--name", "later", "--", "build/a"]).says("the code has changed since a ran");
    assert_eq!(
        (scratch.lines(&["reports"]), warning_codes(&scratch.summary(&["reports"]))),
        ("4/8".into(), vec!["stale-counters"])
    );
}

#[test]
fn two_programs_of_one_file_name_are_two_tests() {
    let scratch = built();
    scratch
        .sh("mkdir build/x && cp build/a build/x && covsite run build -- build/a && covsite run build -- build/x/a x");
    assert_eq!(
        (scratch.outcomes(), scratch.lines(&["reports"])),
        ("a passed 1, build/x/a passed 1".into(), "5/8".into())
    );
}

#[test]
fn a_run_without_counters_names_the_flags_and_removes_its_earlier_report() {
    let scratch = built();
    scratch.ok(&["run", "build", "--name", "t", "--", "build/a"]);
    scratch.exits(1, &["run", "build", "--name", "t", "--", "true"]).says("left no counters").says("--coverage");
    assert_eq!(scratch.lines(&["reports"]), "0/8");
    scratch.sh("mkdir plain && gcc a.c -o plain/a");
    scratch.exits(1, &["run", "plain", "--", "plain/a"]).says("-fcoverage-mapping");
}

#[test]
fn ctest_tests_keep_their_properties_and_their_order() {
    let scratch = Scratch::new();
    let project = "cmake_minimum_required(VERSION 3.16)|project(demo C)|enable_testing()|add_executable(a a.c)\
        |add_test(NAME late COMMAND sh -c \"test -f made && ./a\")|set_tests_properties(late PROPERTIES DEPENDS early)\
        |add_test(NAME early COMMAND sh -c \"sleep 0.2 && touch made && ./a $WORD\")|set_tests_properties(early PROPERTIES ENVIRONMENT WORD=x)\
        |add_test(NAME off COMMAND a)|set_tests_properties(off PROPERTIES DISABLED TRUE)|add_test(NAME lint COMMAND true)";
    scratch.put("a.c", PROGRAM).put("CMakeLists.txt", lines(&format!("{project}|add_test(NAME bad COMMAND a x y)")));
    scratch.sh("cmake -B build -DCMAKE_C_FLAGS=--coverage && cmake --build build");
    scratch.exits(1, &["run", "build", "--ctest"]).says("the test bad failed").says("1 test left no counters: lint");
    assert_eq!(
        (scratch.lines(&["reports"]), &scratch.export(&["reports"])["tests"]),
        ("6/6".into(), &json!(["bad", "early", "late"]))
    );
    scratch.put("CMakeLists.txt", lines(project)).sh("cmake --build build && covsite run build --ctest");
    assert_eq!((scratch.lines(&["reports"]), scratch.lines(&["build"])), ("5/6".into(), "0/6".into()));
}
