//! gcc's branches as the source has them, and what each output says of a miss. `tests/compilers/` has more shapes.

use std::fs;

use serde_json::json;

use crate::support::*;

/// The recorded program's sources, and then its notes and counters from one compiler.
fn built(compiler: &str) -> Scratch {
    let scratch = Scratch::new();
    for name in ["flow.cpp", "flow.h"] {
        scratch.put(name, fs::read(fixture(&format!("gcc/{name}"))).unwrap());
    }
    for name in ["flow.gcno", "flow.gcda"] {
        scratch.put(&format!("build/{name}"), fs::read(fixture(&format!("gcc/{compiler}/{name}"))).unwrap());
    }
    scratch
}

fn said(scratch: &Scratch, arguments: &[&str]) -> String {
    scratch.ok(&[&["summary", "--format", "lines"], arguments].concat()).out
}

#[test]
fn every_gcc_names_the_same_misses() {
    for major in 9..=16 {
        let said = said(&built(&format!("{major}-O0")), &["build"]);
        for miss in [
            "flow.cpp:8: `n > 90` was never true",
            "flow.cpp:8: `n < 99` was never reached",
            "flow.cpp:20: `total` was never false",
        ] {
            assert!(said.lines().any(|line| line == miss), "gcc {major} lacks {miss}:\n{said}");
        }
        assert!(!said.contains("`n % 3 == 0` was"), "gcc {major}:\n{said}");
    }
}

#[test]
fn optimised_code_keeps_its_numbers() {
    for major in 9..=16 {
        let said = said(&built(&format!("{major}-O2")), &["build"]);
        assert!(said.contains("branches never taken") && !said.contains("was never"), "gcc {major}:\n{said}");
    }
}

#[test]
fn without_denoise_the_branches_are_gcovs() {
    let scratch = built("12-O0");
    let of_gcov = scratch.summary(&[&fixture("gcc/12-O0.json.gz")]);
    assert_eq!(totals(&scratch.summary(&["build", "--no-denoise"])), totals(&of_gcov));
    assert!(!said(&scratch, &["build", "--no-denoise"]).contains("was never"));
}

#[test]
fn an_export_keeps_the_names() {
    let scratch = built("14-O0");
    scratch.ok(&["export", "build", "--format", "json", "-o", "all.json"]);
    assert_eq!(said(&scratch, &["all.json"]), said(&scratch, &["build"]));
    let export = scratch.export(&["build"]);
    let outcomes = list(&export["files"][0]["mcdc"]);
    let outcome = outcomes.iter().find(|one| one["line"] == 8 && one["index"] == 2 && one["sense"] == true).unwrap();
    assert_eq!(outcome["needs"], json!([false, true, true]));
}

#[test]
fn every_output_has_the_same_words() {
    let scratch = built("14-O0");
    let line = scratch.read("flow.cpp").lines().nth(7).unwrap().to_owned();
    scratch.put("a.diff", format!("--- a/flow.cpp\n+++ b/flow.cpp\n@@ -8 +8 @@\n-old\n+{line}\n"));
    let summary = |format| scratch.ok(&["summary", "build", "--diff", "a.diff", "--format", format]).out;
    scratch.build(&["build"]);
    let page = scratch.page("file/flow-cpp").replace("<code>", "`").replace("</code>", "`");
    let show = scratch.ok(&["show", "build", "--at", "risky"]).out;
    for output in [page, show, summary("lines"), summary("github").replace("%25", "%"), summary("markdown")] {
        for words in [
            "`n > 90` was never true",
            "test `n % 3 == 0` false, `n > 90` true, ",
            "; it differs from `n % 3 == 0` false, `n > 90` false",
        ] {
            assert!(output.contains(words), "{words} is not in:\n{output}");
        }
    }
    let withheld = said(&scratch, &["build", "--no-source"]);
    assert!(withheld.contains("flow.cpp:8: 3 of 6 branches never taken") && !withheld.contains('`'), "{withheld}");
}

#[test]
fn an_instantiation_that_never_ran_is_a_gap_without_lines_of_its_own() {
    let functions = "FN:1,3,_Z1fIiEvv|FN:1,3,_Z1fIlEvv|FNDA:2,_Z1fIiEvv|FNDA:0,_Z1fIlEvv|FN:4,4,main|FNDA:1,main";
    let scratch = Scratch::tracing(&format!("SF:a.cpp|{functions}|DA:1,2|DA:2,2|DA:4,1|end_of_record"));
    scratch.put("a.cpp", "template <class T> void f() {\n  g();\n}\nint main() {}\n");
    assert_eq!(said(&scratch, &["a.info"]), "a.cpp:1: never ran in `f<long>()`\n");
    let shown = scratch.ok(&["show", "a.info", "--at", "a.cpp"]).out;
    assert_eq!(shown.lines().filter(|line| line.starts_with('~')).count(), 2, "{shown}");
}
