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

/// Its one test passes as long as `limit.h` or the file that it is given says 1.
fn reading(tests: &str, more: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    let program = "#include <stdio.h>\n#include \"limit.h\"\nint main(int argc, char **argv) {\n  \
                   return argc > 1 ? fgetc(fopen(argv[1], \"r\")) != '1' : LIMIT != 1;\n}\n";
    let project = "cmake_minimum_required(VERSION 3.20)|project(demo C)|enable_testing()|set(LIMIT 1 CACHE STRING \"\")\
        |file(CONFIGURE OUTPUT limit.h CONTENT \"#define LIMIT @LIMIT@\")|include_directories(${CMAKE_BINARY_DIR})\
        |add_executable(a a.c)";
    scratch.put("a.c", program).put("CMakeLists.txt", lines(&format!("{project}|{tests}")));
    more.iter().for_each(|(name, text)| _ = scratch.put(name, text));
    scratch.sh(&format!("{PRELUDE}git init -qb main && git add a.c CMakeLists.txt && git commit -qm first"));
    scratch.ok(&["measure", "--strict"]);
    scratch
}

#[test]
fn a_header_that_the_build_generates_outdates_the_programs_that_read_it() {
    let scratch = reading("add_test(NAME t COMMAND a)", &[]);
    scratch.sh(&format!("{PRELUDE}git add . && git commit -qm site && covsite build reports --title Other"));
    scratch.ok(&["measure"]).says("0 tests, and kept 1");
    scratch.sh("cmake -DLIMIT=2 covsite-build");
    scratch.exits(1, &["measure"]).says("the test t failed");
}

#[test]
fn a_tests_script_and_data_are_watched_whatever_their_names_and_before_they_are_added() {
    let script = "execute_process(COMMAND ./a ../tests/authors.txt COMMAND_ERROR_IS_FATAL ANY) # 1\n";
    let files = [("tests/t.cmake", script), ("tests/authors.txt", "1"), ("tests/t.log", "1")];
    let scratch = reading("add_test(NAME t COMMAND cmake -P ../tests/t.cmake)", &files);
    scratch.put("tests/t.log", "2").ok(&["measure"]).says("0 tests, and kept 1");
    scratch.put("tests/t.cmake", script.replace('1', "2")).ok(&["measure"]).says("measured: 1 test\n");
    scratch.put("tests/authors.txt", "2").exits(1, &["measure"]).says("the test t failed");
}

#[test]
fn what_a_test_writes_outdates_no_report() {
    let scratch =
        reading("add_test(NAME t COMMAND sh -c \"./a && echo $$ > ../tests/result.txt\")", &[("tests/a.txt", "")]);
    for _ in 0..2 {
        scratch.sh("ctest --test-dir covsite-build");
        scratch.ok(&["measure", "--strict"]).says("0 tests, and kept 1");
    }
}

#[test]
fn a_change_to_a_setup_affects_the_tests_that_rely_on_it() {
    let setup = "#include <stdio.h>\nint main(void) {\n  return fputs(\"1\", fopen(\"data\", \"w\")) < 0;\n}\n";
    let tests = "add_executable(setup setup.c)|add_test(NAME setup COMMAND setup)|add_test(NAME t COMMAND a data)\
        |add_test(NAME other COMMAND a)|set_tests_properties(setup PROPERTIES FIXTURES_SETUP f)\
        |set_tests_properties(t PROPERTIES FIXTURES_REQUIRED f)";
    let scratch = reading(tests, &[("setup.c", setup)]);
    scratch.sh(&format!("{PRELUDE}git add setup.c && git commit -qm setup"));
    scratch.put("setup.c", setup.replace('1', "2"));
    assert_eq!(affected(&scratch, "HEAD"), "setup t ");
    assert_eq!(scratch.outcomes(), "other passed 1, setup passed 0, t passed 0");
    scratch.exits(1, &["measure"]).says("2 tests, and kept 1").says("the test t failed");
}

#[test]
fn any_edit_may_affect_a_test_that_expects_a_crash() {
    let scratch = Scratch::new();
    let check = "#include <cstdlib>\nvoid check(int x) {\n  if (x < 0)\n    abort();\n}\n";
    let tests = "#include <gtest/gtest.h>\nvoid check(int);\nTEST(A, Lives) {}\nTEST(A, Dies) {\n  EXPECT_DEATH(check(-1), \"\");\n}\n";
    let project = "cmake_minimum_required(VERSION 3.20)|project(demo CXX)|enable_testing()\
        |add_executable(t a_test.cpp check.cpp)|target_link_libraries(t gtest gtest_main pthread)|add_test(NAME t COMMAND t)";
    scratch.put("check.cpp", check).put("a_test.cpp", tests).put("CMakeLists.txt", lines(project));
    scratch.sh(&format!("{PRELUDE}git init -qb main && git add . && git commit -qm first && covsite measure"));
    scratch.put("check.cpp", check.replace("< 0", "< -5"));
    assert_eq!(
        (affected(&scratch, "HEAD"), scratch.outcomes()),
        ("A.Dies ".into(), "A.Dies passed 0, A.Lives passed 1".into())
    );
    scratch.exits(1, &["measure"]).says("1 test, and kept 1").says("the test A.Dies failed");
}

#[test]
fn covsites_own_files_and_a_copy_of_a_report_are_left_alone() {
    let scratch = measured("gcc");
    scratch.sh(&format!(
        "{PRELUDE}covsite build reports --history history.json && echo > .covsite.toml && git add . && git commit -qm own
         cp reports/ctest-*-f.json.gz reports/saved.json.gz && echo 'title = \"A\"' > .covsite.toml
         covsite build reports --history history.json --strict"
    ));
    scratch.ok(&["measure", "--strict"]).says("0 tests, and kept 2");
    scratch.sh("ls reports/saved.json.gz reports/ctest-*-f.json.gz");
    scratch.exits(1, &["measure", "--history", "covsite-build/history.json"]).says("keep it elsewhere");
    scratch.exits(1, &["export", "reports", "--format", "json", "-o", ".covsite.toml"]).says("it is an input");
}

#[test]
fn no_command_leaves_a_doubt_that_nothing_clears() {
    let scratch = measured("gcc");
    scratch.sh("rm -r reports && covsite run covsite-build -- covsite-build/f && sed -i 's/x > 0/x > 1/' lib.c");
    scratch.ok(&["measure", "--strict"]);
    scratch.exits(1, &["run", "covsite-build", "--cases", "--", "covsite-build/typo"]);
    assert_eq!(scratch.lines(&["reports", "--strict"]), "5/6");
}

#[test]
fn a_name_replaces_the_report_of_another_build() {
    let scratch = measured("gcc");
    scratch.sh("mkdir two && gcc --coverage lib.c tests/g.c -o two/g
         covsite run covsite-build -o named --name u -- covsite-build/f && covsite run two -o named --name u -- two/g");
    assert_eq!(scratch.lines(&["named"]), "2/6");
}
