//! Suites behave under `covsite run` as they do under CTest and Meson.

use crate::PROGRAM;
use crate::support::*;

const CMAKE: &str = "cmake_minimum_required(VERSION 3.20)|project(demo C)|enable_testing()|add_executable(a a.c)";
const CLANG: &str = "-fprofile-instr-generate -fcoverage-mapping";

/// `tests` are more lines for CMake, and `setup` more arguments.
fn cmake(tests: &str, setup: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.put("a.c", PROGRAM).put("CMakeLists.txt", lines(&format!("{CMAKE}|{tests}")));
    scratch.sh(&format!("cmake -G Ninja -B build -DCMAKE_C_FLAGS=--coverage {setup} && cmake --build build"));
    scratch
}

#[test]
fn fixtures_run_once_and_a_selection_keeps_the_other_reports() {
    let scratch = cmake(
        "add_test(NAME setup COMMAND mkdir db)|add_test(NAME one COMMAND a)|add_test(NAME two COMMAND a x)\
         |add_test(NAME cleanup COMMAND rmdir db)|set_tests_properties(setup PROPERTIES FIXTURES_SETUP db)\
         |set_tests_properties(cleanup PROPERTIES FIXTURES_CLEANUP db)\
         |set_tests_properties(one two PROPERTIES FIXTURES_REQUIRED db)",
        "",
    );
    scratch.ok(&["run", "build", "--ctest", "--", "-R", "one"]);
    assert_eq!(scratch.outcomes(), "cleanup passed 0, one passed 1, setup passed 0, two not-run 0");
    scratch.ok(&["run", "build", "--ctest", "--changed"]).says("1 test, and kept 1");
    scratch.ok(&["run", "build", "--ctest", "--", "-R", "one"]);
    assert_eq!(scratch.lines(&["reports", "--strict"]), "5/6");
    assert!(!scratch.path("build/db").exists());
    scratch.exits(1, &["run", "build", "--ctest", "--", "-R", "none"]).says("check the arguments");
}

#[test]
fn a_lost_report_is_a_doubt_until_its_test_runs_again() {
    let scratch = cmake("add_test(NAME one COMMAND a)|add_test(NAME two COMMAND a x)", "");
    scratch.ok(&["run", "build", "--ctest"]);
    scratch.sh("rm reports/*-two.json.gz");
    scratch.exits(1, &["summary", "reports", "--fail-under-lines", "1"]).says("the reports are lost: two");
    assert_eq!(scratch.outcomes(), "one passed 1, two not-run 0");
    scratch.ok(&["run", "build", "--ctest", "--changed"]).says("1 test, and kept 1");
    assert_eq!(scratch.lines(&["reports", "--strict"]), "5/6");
}

#[test]
fn a_suite_that_relies_on_one_test_at_a_time_passes() {
    let scratch = cmake(
        "add_test(NAME writes COMMAND sh -c \"sleep 0.5 && touch data\")|add_test(NAME reads COMMAND sh -c \"rm data && ./a\")",
        "",
    );
    scratch.ok(&["run", "build", "--ctest"]);
    assert_eq!(scratch.outcomes(), "reads passed 1, writes passed 0");

    let scratch = cmake("add_test(NAME one COMMAND a)|add_test(NAME flaky COMMAND sh ../flaky.sh)", "");
    scratch.put("flaky.sh", "test -e seen && exit\ntouch seen\nexit 1\n");
    scratch.ok(&["run", "build", "--ctest"]).says("passed in a second run alone: flaky");
}

#[test]
fn ctest_decides_each_outcome() {
    let scratch = cmake(
        "add_test(NAME \"odd; [name]\" COMMAND a)|add_test(NAME expected COMMAND a x y)|add_test(NAME skips COMMAND a x y)\
         |add_test(NAME slow COMMAND sleep 60)|add_test(NAME loud COMMAND sh -c \"echo its words && exit 1\")\
         |add_test(NAME missing COMMAND ./nothing)|set_tests_properties(expected PROPERTIES WILL_FAIL ON)\
         |set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 5)|set_tests_properties(slow PROPERTIES TIMEOUT 0.2)",
        "",
    );
    scratch.exits(1, &["run", "build", "--ctest"]).says("its words").says("the test missing did not run");
    assert_eq!(
        scratch.outcomes(),
        "expected passed 1, loud failed 0, missing not-run 0, odd; [name] passed 1, skips skipped 1, slow failed 0"
    );
}

#[test]
fn tests_that_share_a_resource_take_turns_and_ctest_starts_them_all_at_one_time() {
    let test = |name| {
        format!(
            "add_test(NAME {name} COMMAND sh -c \"mkdir held && echo $PPID >> parents && sleep 0.2 && rmdir held && ./a\")"
        )
    };
    let lock = "set_tests_properties(x y z PROPERTIES RESOURCE_LOCK held)";
    let scratch = cmake(&format!("{}|{lock}", ["x", "y", "z"].map(test).join("|")), "");
    scratch.ok(&["run", "build", "--ctest", "-j", "3"]);
    assert_eq!(scratch.sh("sort -u build/parents | wc -l").out.trim(), "1");
}

#[test]
fn of_several_configurations_the_one_that_is_built_is_measured() {
    let scratch = cmake("add_test(NAME one COMMAND a)", "-G 'Ninja Multi-Config'");
    scratch.ok(&["run", "build", "--ctest"]);
    assert_eq!(scratch.lines(&["reports", "--strict"]), "4/6");
    scratch.sh("cmake --build build --config RelWithDebInfo");
    scratch.exits(1, &["run", "build", "--ctest"]).says("-- -C Debug");
    scratch.ok(&["run", "build", "--ctest", "--", "-C", "Debug"]);
}

#[test]
fn a_test_keeps_its_coverage_wherever_it_sends_its_profile() {
    let scratch = cmake(
        "add_test(NAME property COMMAND a)|set_tests_properties(property PROPERTIES ENVIRONMENT LLVM_PROFILE_FILE=p-%p.profraw)\
         |add_test(NAME words COMMAND env LLVM_PROFILE_FILE=w.profraw ./a x)\
         |add_test(NAME script COMMAND sh -c \"LLVM_PROFILE_FILE=s.profraw ./a\")",
        &format!("-DCMAKE_C_COMPILER=clang '-DCMAKE_C_FLAGS={CLANG}'"),
    );
    scratch.ok(&["run", "build", "--ctest"]);
    assert_eq!(scratch.outcomes(), "property passed 1, script passed 1, words passed 1");
}

#[test]
fn continuous_mode_keeps_the_coverage_of_a_test_that_is_killed() {
    let scratch = Scratch::new();
    scratch.put("a.c", "#include <signal.h>\nint main(void) {\n  raise(SIGKILL);\n}\n");
    scratch.sh(&format!("mkdir build && clang {CLANG} -mllvm -runtime-counter-relocation a.c -o build/a"));
    scratch.sh("! LLVM_PROFILE_FILE=%c.profraw covsite run build -- build/a");
    assert_eq!(scratch.outcomes(), "a failed 1");
}

#[test]
fn a_relative_profile_folder_does_not_crash_the_test() {
    let scratch = Scratch::new();
    scratch.put("a.c", PROGRAM).sh("mkdir build && cd build && gcc --coverage -fprofile-dir=. ../a.c -o a");
    scratch.ok(&["run", "build", "--", "build/a"]);
    assert_eq!(scratch.lines(&["reports", "--strict"]), "4/6");
}

#[test]
fn meson_decides_each_outcome_and_takes_a_selection() {
    let scratch = Scratch::new();
    let project = "project('demo', 'c')|a = executable('a', 'a.c')|sh = find_program('sh')\
        |test('same', a, suite: 'quick')|test('same', a, args: ['x'], suite: 'long')|test('expected', a, args: ['x', 'y'], should_fail: true)\
        |test('skips', sh, args: ['-c', 'exit $CODE'], env: ['CODE=77'])|test('loud', sh, args: ['-c', 'echo its words; exit 1'])";
    scratch.put("a.c", PROGRAM).put("meson.build", lines(project)).sh("meson setup build -Db_coverage=true");
    scratch.ok(&["run", "build", "--meson", "--", "--suite", "quick"]);
    assert_eq!(scratch.lines(&["reports"]), "4/6");
    scratch.exits(1, &["run", "build", "--meson"]).says("its words");
    assert_eq!(
        scratch.outcomes(),
        "demo:long / same passed 1, demo:quick / same passed 1, expected passed 1, loud failed 0, skips skipped 0"
    );
    assert_eq!((scratch.lines(&["reports"]), scratch.lines(&["build"])), ("6/6".into(), "0/6".into()));
}

#[test]
fn a_signal_stops_the_tests_and_the_folder_knows_that_it_is_incomplete() {
    let scratch = cmake(
        "add_test(NAME first COMMAND a)|add_test(NAME hangs COMMAND sh -c \"if test -f go; then ./a; else echo $$ > pid && exec sleep 100; fi\")\
         |add_test(NAME last COMMAND a x)",
        "",
    );
    scratch.sh("mkdir tmp
         TMPDIR=$PWD/tmp covsite run build --ctest -j 1 & run=$!
         for try in $(seq 600); do test -s build/pid && ls reports/*first* && break; sleep 0.1; done
         kill $run && { wait $run || test $? = 143; }
         case $(ps -o stat= -p $(cat build/pid) || true) in '' | Z*) rmdir tmp ;; *) exit 1 ;; esac");
    assert_eq!(scratch.outcomes(), "first passed 1, hangs not-run 0, last not-run 0");
    scratch.exits(1, &["summary", "reports", "--fail-under-lines", "1"]).says("a run stopped before 2 tests");
    scratch.put("build/go", "").ok(&["run", "build", "--ctest", "--changed"]).says("2 tests, and kept 1");
    assert_eq!(scratch.lines(&["reports", "--strict"]), "5/6");
}
