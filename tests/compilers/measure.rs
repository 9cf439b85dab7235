//! `covsite measure`.

use crate::PROGRAM;
use crate::git::PRELUDE;
use crate::recipes::block;
use crate::support::*;

const CMAKE: &str = "cmake_minimum_required(VERSION 3.20)|project(demo C)|set(CMAKE_C_FLAGS -O2)|enable_testing()\
    |add_executable(a a.c)|target_compile_options(a PRIVATE -O2)|add_test(NAME one COMMAND a ${WORDS})";
const MESON: &str = "project('demo', 'c', default_options: ['optimization=2'])|test('one', executable('a', 'a.c'))";

fn checkout(name: &str, project: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.put("a.c", PROGRAM).put(name, lines(project));
    scratch.sh(&format!("{PRELUDE}git init -qb main && git add . && git commit -qm first"));
    scratch
}

#[test]
fn a_checkout_becomes_a_site_with_either_build_system_and_compiler() {
    for (name, project) in [("CMakeLists.txt", CMAKE), ("meson.build", MESON)] {
        let scratch = checkout(name, project);
        for (compiler, lines) in [("gcc", "4/6"), ("clang", "5/7")] {
            scratch.sh(&format!("CC={compiler} covsite measure --strict"));
            assert_eq!((scratch.lines(&["reports"]), scratch.outcomes()), (lines.into(), "one passed 1".into()));
        }
        assert!(scratch.path("coverage-site/index.html").is_file());
        assert_eq!(scratch.sh("git status --porcelain").out, "?? coverage-site/\n");
        scratch.exits(3, &["measure", "--fail-under-lines", "99"]).says("0 tests, and kept 1");
        scratch.ok(&["measure", "--all-tests"]).says("measured: 1 test\n");
    }
}

#[test]
fn presets_and_arguments_configure_the_build_and_last() {
    let scratch = checkout("CMakeLists.txt", CMAKE);
    let presets = r#"{"version": 3, "configurePresets": [{"name": "dev", "binaryDir": "own", "cacheVariables": {"WORDS": "x"}}]}"#;
    scratch.put("CMakePresets.json", presets).ok(&["measure", "--preset", "dev"]);
    scratch.ok(&["measure"]).says("kept 1");
    scratch.sh("CC=gcc covsite measure");
    assert!(scratch.lines(&["reports"]) == "3/6" && !scratch.path("own").exists());
    scratch.put("CMakePresets.json", presets.replace("\"x\"", "\"\"")).ok(&["measure"]);
    assert_eq!(scratch.lines(&["reports"]), "4/6");
    scratch.exits(1, &["measure", "-o", "site", "--", "-DWORDS=x;y"]).says("the test one failed");
    assert!(scratch.read("site/index.html").contains("1 test failed: one"));
}

#[test]
fn a_project_in_another_folder_is_measured_from_here() {
    let scratch = Scratch::new();
    scratch.put("src/a.c", PROGRAM).put("src/CMakeLists.txt", lines(CMAKE)).put("src/covsite.toml", "title = 'Far'");
    scratch.sh("mkdir out && cd out && covsite measure ../src --strict -o ../site && covsite measure ../src 2>&1 | grep 'kept 1'");
    assert!(scratch.page("file/a-c").contains("argc") && scratch.read("site/index.html").contains("Far"));
}

#[test]
fn a_failed_build_shows_the_compilers_words_and_no_folder_of_the_users_is_cleared() {
    let scratch = checkout("CMakeLists.txt", CMAKE);
    scratch.put("a.c", "int main(void) { return unheard_of; }\n").put("mine/notes.txt", "kept");
    scratch.exits(1, &["measure"]).says("a.c:1:").says("unheard_of");
    scratch.exits(1, &["measure", "--build-dir", "mine"]).says("not a build folder that covsite made");
    assert_eq!(scratch.read("mine/notes.txt"), "kept");
}

#[test]
fn a_fault_in_an_edited_build_file_is_shown() {
    for (name, project) in [("CMakeLists.txt", CMAKE), ("meson.build", MESON)] {
        let scratch = checkout(name, project);
        scratch.ok(&["measure"]);
        scratch.put(name, lines(&format!("{project}|unheard_of()"))).exits(1, &["measure"]).says("unheard_of");
    }
}

#[test]
fn automake_gets_a_recipe_that_works() {
    let scratch = Scratch::new();
    scratch.put("a.c", PROGRAM).put("Makefile.am", "check_PROGRAMS = a\nTESTS = a\n");
    scratch.put(
        "configure.ac",
        lines("AC_INIT([demo], [1])|AM_INIT_AUTOMAKE([foreign])|AC_PROG_CC|AC_CONFIG_FILES([Makefile])|AC_OUTPUT"),
    );
    scratch.sh("autoreconf --install");
    let recipe = block("docs/measuring.md", "## Other build systems");
    let advice = scratch.exits(1, &["measure"]).err;
    assert!(recipe.lines().all(|line| advice.contains(line.split(" #").next().unwrap().trim())), "{advice}");
    scratch.sh(&recipe.repeat(2));
    assert_eq!((scratch.lines(&["reports", "--strict"]), scratch.outcomes()), ("4/6".into(), "make passed 1".into()));
    assert!(scratch.path("coverage-site/index.html").is_file());
}
