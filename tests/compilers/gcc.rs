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

/// The fixture's reports, beside the build that they are of.
fn with_version_1() -> Scratch {
    let scratch = Scratch::new();
    scratch.put("a.c", format!("{PROGRAM}int idle(void) {{\n  return 1;\n}}\n"));
    scratch.put("build/CTestTestfile.cmake", "add_test(none a)\nadd_test(one a x)\nadd_test(fails a x y)\n");
    scratch.sh("gcc --coverage a.c -o build/a");
    // That version knew a build by a hash of its path.
    let id = xxhash_rust::xxh3::xxh3_64(scratch.path("build").as_os_str().as_encoded_bytes()) as u32;
    scratch.sh(&format!(
        "mkdir reports && for file in '{}'/*; do
           name=$(basename \"$file\" | sed s/9ff78715/{id:08x}/)
           gunzip < \"$file\" | sed \"s/9ff78715/{id:08x}/g; s|/tmp/demo|$(pwd -P)|g\" | gzip > reports/$name
         done",
        fixture("v1/run")
    ));
    scratch
}

#[test]
fn a_report_of_version_1_does_not_outlive_an_edit() {
    let scratch = with_version_1();
    scratch.sh(
        "sed -i 's/argc == 3/argc == 4/' a.c && touch -d '1 minute ago' reports/* && gcc --coverage a.c -o build/a",
    );
    scratch.ok(&["run", "build", "--ctest", "--", "-R", "^one"]);
    assert_eq!(scratch.outcomes(), "fails unknown 0, none unknown 0, one passed 1");
}

#[test]
fn a_run_takes_over_a_folder_of_version_1() {
    let scratch = with_version_1();
    let before = totals(&scratch.summary(&["reports", "--strict"]));
    scratch.ok(&["run", "build", "--ctest", "--", "-R", "^one"]);
    assert_eq!(scratch.outcomes(), "fails unknown 1, none unknown 1, one passed 1");
    assert_eq!(totals(&scratch.summary(&["reports", "--strict"])), before);
    assert_eq!(scratch.tree("reports").len(), 5);
}

#[test]
fn reports_lose_their_noise_and_name_their_branches_also_after_lines_moved() {
    let scratch = Scratch::new();
    let source = "struct Name { ~Name() {} };\nvoid use(int) {}\nvoid (*call)(int) = use;\n\
                  int main(int count, char **) {\n  Name name;\n  call(count);\n  if (count > 0)\n    call(2);\n}\n";
    let build = "g++ --coverage a.cpp -o build/a && covsite run build --changed -- build/a";
    scratch.put("a.cpp", source).sh(&format!("mkdir build && {build}"));
    let check = |line: u32| {
        let gaps = scratch.ok(&["summary", "reports", "--strict", "--format", "lines"]).out;
        assert_eq!(gaps, format!("a.cpp:{line}: `count > 0` was never false\n"));
        let branches = |flags: &[&str]| scratch.summary(flags)["totals"]["branches"]["total"].as_u64().unwrap();
        assert_eq!((branches(&["reports"]), branches(&["reports", "--no-denoise"])), (2, 6));
    };
    check(7);
    scratch.sh("sed -i '1i // A comment.' a.cpp");
    check(8);
    scratch.sh(build).says("0 tests, and kept 1");
    check(8);
}
