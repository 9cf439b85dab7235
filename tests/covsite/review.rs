//! A change's branches, unmeasured sources, gates and annotations; and the choice of tests.

use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

fn adding(path: &str, text: &str) -> String {
    let added: String = text.lines().map(|line| format!("+{line}\n")).collect();
    format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{} @@\n{added}", text.lines().count())
}

#[test]
fn branches_count_in_the_patch_and_as_losses() {
    let scratch =
        Scratch::tracing("SF:a.c|DA:1,1|DA:2,1|BRDA:1,0,0,1|BRDA:1,0,1,0|BRDA:2,7,0,0|BRDA:2,7,1,1|end_of_record");
    scratch.put("old", lines("SF:a.c|DA:1,1|BRDA:1,0,0,1|BRDA:1,0,1,0|end_of_record"));
    scratch.put("diff", "--- a/a.c\n+++ b/a.c\n@@ -0,0 +1 @@\n+x\n");
    let change = ["summary", "a.info", "--diff", "diff", "--baseline", "old"];
    let summary = scratch.summary(&change[1..]);
    assert_eq!((&summary["patch_branches"], &summary["lost_branches"]), (&json!({"hit": 1, "total": 2}), &json!(1)));
    let run = scratch.exits(3, &[&change[..], &["--fail-on-lost", "--format", "lines"]].concat());
    assert_eq!(
        run.says("1 branch lost coverage since the baseline; see a.c:2").out,
        "a.c:1: 1 of 2 branches never taken\na.c:2: 1 branch taken in the baseline, but not now\n"
    );
    scratch.exits(1, &["summary", "a.info", "--fail-on-lost"]).says("needs a --baseline");
}

#[test]
fn a_source_that_left_the_reports_is_a_loss_and_moved_code_a_warning() {
    let scratch = Scratch::tracing("SF:a.c|DA:2,1|DA:4,1|end_of_record");
    scratch.put("old", lines("SF:a.c|DA:2,1|DA:4,1|end_of_record|SF:b.c|DA:1,1|end_of_record"));
    let gate = ["summary", "a.info", "--baseline", "old", "--fail-on-lost"];
    scratch.ok(&gate);
    scratch.put("b.c", "int b;\n").exits(3, &gate).says("1 whole file lost coverage since the baseline; see b.c");
    scratch.put("old", lines("SF:a.c|DA:1,1|DA:3,1|end_of_record"));
    assert_eq!(warning_codes(&scratch.summary(&gate[1..4])), ["misaligned-baseline"]);
}

#[test]
fn a_loss_cannot_hide_in_code_that_moved() {
    let scratch = Scratch::tracing("SF:a.c|DA:2,1|DA:4,0|end_of_record");
    scratch.put("old", lines("SF:a.c|DA:1,1|DA:3,1|end_of_record"));
    let gate = ["summary", "a.info", "--baseline", "old", "--fail-on-lost"];
    scratch.exits(1, &gate).says("cannot be judged: the baseline: its lines do not line up");
    scratch.put("d.diff", "--- a/a.c\n+++ b/a.c\n@@ -0,0 +1 @@\n+// A comment.\n");
    scratch.exits(3, &[&gate[..], &["--diff", "d.diff"]].concat()).says("see a.c:4");
}

#[test]
fn gates_name_their_first_misses() {
    let scratch =
        Scratch::tracing("SF:a.c|FN:4,f|FNDA:0,f|DA:1,1|DA:4,0|DA:5,0|BRDA:1,0,0,0|BRDA:1,0,1,0|end_of_record");
    for (metric, ending) in [("lines", "see a.c:4\n"), ("functions", "see a.c:4\n"), ("branches", "see a.c:1\n")] {
        scratch.exits(3, &["summary", "a.info", &format!("--fail-under-{metric}=100")]).says(ending);
    }
    scratch.exits(1, &["summary", "a.info", "--fail-under-regions", "1"]).says("no report measured it");
    scratch.put("a.json", small::LLVM.replace("[2,9,3,9,2,0,0,0]", "[2,9,3,9,2,0,0,0],[3,3,3,9,0,0,0,0]"));
    scratch.ok(&["summary", "a.json", "--fail-under-regions", "50"]);
    scratch.exits(3, &["summary", "a.json", "--fail-under-regions", "51"]).says("1 region more; see a.c:3");
}

#[test]
fn every_summary_names_the_sources_that_should_be_measured() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record|SF:a.rs|DA:1,1|end_of_record");
    let body = "int f(void) { return 1; }";
    let files = [("b.cpp", body), ("inline.h", body), ("plain.h", "int f(void); // {\nstruct S { int a; };")];
    let others = [("vendor/c.c", body), ("tool.py", "f()"), ("NOTES.md", "text"), ("m/mod.rs", "mod a;")];
    scratch.put("diff", files.iter().chain(&others).map(|(path, text)| adding(path, text)).collect::<String>());
    let change = ["summary", "a.info", "--diff", "diff", "--exclude", "vendor"];
    assert_eq!(scratch.summary(&change[1..])["unmeasured"], json!(["b.cpp", "inline.h"]));
    assert_eq!(
        scratch.summary(&["a.info", "--diff", "diff", "--product-only"])["unmeasured"],
        json!(["b.cpp", "inline.h"])
    );
    for format in ["text", "markdown", "github", "lines"] {
        assert!(scratch.ok(&[&change[..], &["--format", format]].concat()).out.contains("b.cpp"), "{format}");
    }
    scratch.put(".covsite.toml", "fail_on_unmeasured = true\nfail_on_lost = true").ok(&change[..2]);
    scratch.exits(3, &change).says("no report measures 2 changed sources; see b.cpp, inline.h");
}

#[test]
fn annotations_are_escaped_and_within_githubs_limits() {
    let counts: String = (1..=30).map(|line| format!("DA:{line},{}|", line % 2)).collect();
    let scratch = Scratch::tracing(&format!("SF:a,b::50%.c|{counts}end_of_record"));
    let run = scratch.exits(3, &["summary", "a.info", "--format", "github", "--fail-under-lines", "90"]);
    let out: Vec<&str> = run.out.lines().collect();
    assert!(
        out[0].starts_with("::error title=Coverage gate::line coverage is 50.0%25") && out[0].ends_with(".c:10, …")
    );
    assert_eq!(out[1], "::warning file=a%2Cb%3A%3A50%25.c,line=2,endLine=2,title=Coverage::line 2 never ran");
    assert!(out.len() == 12 && out[11].contains("no room for 5 more gaps"), "{out:?}");
}

/// Each test runs line 1. Its bits say which of six more lines it runs, and which of six branches it takes.
fn put_tests(scratch: &Scratch, folder: &str, tests: impl Iterator<Item = (usize, u16)>) {
    for (at, bits) in tests {
        let records = (0..6).map(|n| format!("DA:{},{}|BRDA:1,0,{n},{}|", n + 2, bits >> n & 1, bits >> (n + 6) & 1));
        let report = format!("TN:t{at}|SF:a.c|DA:1,1|{}end_of_record", records.collect::<String>());
        scratch.put(&format!("{folder}/{at}.info"), lines(&report));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_minimal_set_keeps_all_and_spares_none(pairs in prop::collection::vec((0..4096_u16, 0..4096_u16), 2..8)) {
        let (scratch, tests) = (Scratch::new(), pairs.iter().map(|(a, b)| a & b).collect::<Vec<_>>());
        put_tests(&scratch, "all", tests.iter().copied().enumerate());
        let names = scratch.ok(&["tests", "all", "--minimal"]).out;
        let chosen: Vec<usize> = names.lines().map(|name| name[1..].parse().unwrap()).collect();
        let reached = |without| chosen.iter().filter(|&&at| Some(at) != without).fold(0, |all, &at| all | tests[at]);
        prop_assert_eq!(reached(None), tests.iter().fold(0, |all, bits| all | bits));
        prop_assert!(chosen.len() == 1 || chosen.iter().all(|&at| reached(Some(at)) != reached(None)));

        scratch.ok(&["export", "all", "--format", "json", "-o", "all.json"]);
        prop_assert_eq!(scratch.ok(&["tests", "all.json", "--minimal"]).out, names);
    }
}

#[test]
fn the_patch_names_its_tests_and_no_gate_of_the_project_fails_a_list() {
    let scratch = Scratch::new();
    put_tests(&scratch, "all", [0b01, 0b11, 0].into_iter().enumerate());
    scratch.put("diff", "--- a/a.c\n+++ b/a.c\n@@ -1,0 +2,2 @@\n+x\n+y\n");
    assert_eq!(scratch.summary(&["all", "--diff", "diff"])["patch_tests"], json!(["t1", "t0"]));
    assert!(scratch.ok(&["summary", "all", "--diff", "diff", "--format", "markdown"]).out.contains("| `t1` | 2 |"));
    assert_eq!(scratch.put(".covsite.toml", "fail_under.lines = 100").ok(&["tests", "all"]).out, "t0\nt1\nt2\n");
}
