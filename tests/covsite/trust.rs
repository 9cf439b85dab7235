//! Whatever may hide a gap is a doubt, which stops just what it touches, and which no export forgets.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::identity::section;
use crate::support::*;

const GATE: [&str; 2] = ["--fail-under-lines", "0"];

fn verdict(summary: &Value) -> (String, Vec<String>) {
    let mut codes: Vec<String> = list(&summary["doubts"]).iter().map(|doubt| text(&doubt["code"]).into()).collect();
    codes.dedup();
    (text(&summary["gates"][0]["verdict"]).into(), codes)
}

fn judged(scratch: &Scratch, arguments: &[&str]) -> (String, Vec<String>) {
    verdict(&scratch.run(&[&["summary", "--format", "json"], arguments].concat()).json())
}

fn gcc(name: &str) -> Vec<u8> {
    fs::read(fixture(&format!("gcc/{name}"))).unwrap()
}

#[test]
fn a_verdict_is_the_same_through_summary_build_and_any_export() {
    let bytes = |records: &str| lines(records).into_bytes();
    type Files = Vec<(&'static str, Vec<u8>)>;
    let cases: Vec<(&str, Files)> = vec![
        ("", vec![("in/b.info", bytes("lcov: a warning|SF:b.c|DA:1,-1|end_of_record"))]),
        ("empty-report", vec![("in/b.info", Vec::new())]),
        ("damaged-report", vec![("in/b.info", vec![0; 600])]),
        ("unreadable", vec![("in/b.json", small::LLVM.as_bytes()[..300].into())]),
        ("unread-format", vec![("in/b.xml", bytes("<BullseyeCoverage/>"))]),
        ("unterminated-section", vec![("in/b.info", bytes("SF:b.c|DA:1,1"))]),
        ("unknown-record", vec![("in/b.info", bytes("SF:b.c|DA:1,1|D--A:2,0|end_of_record"))]),
        ("malformed-record", vec![("in/b.info", bytes("SF:b.c|DA:1,1|DA:2;0|end_of_record"))]),
        ("outside-section", vec![("in/b.info", bytes("TN:|DA:1,0|end_of_record"))]),
        ("invalid-path", vec![("in/b.info", bytes("SF:|DA:1,0|end_of_record"))]),
        ("invalid-line", vec![("in/b.info", bytes("SF:b.c|DA:1,1|DA:0,0|end_of_record"))]),
        (
            "version-mismatch",
            vec![("in/b.info", bytes("SF:b.c|VER:1|DA:1,1|end_of_record|SF:b.c|VER:2|DA:2,1|end_of_record"))],
        ),
        ("stale-source", vec![("in/b.info", bytes("SF:b.c|DA:9,1|end_of_record")), ("b.c", bytes("int b;"))]),
        ("unmatched-counters", vec![("build/flow.gcda", gcc("12-O0/flow.gcda"))]),
        (
            "stale-counters",
            vec![("build/flow.gcno", gcc("12-O0/flow.gcno")), ("build/flow.gcda", gcc("12-O2/flow.gcda"))],
        ),
    ];
    for (code, files) in cases {
        let scratch = Scratch::new();
        scratch.put("in/good.info", section("a.c", &[1])).put("build/CMakeCache.txt", "");
        files.iter().for_each(|(name, content)| _ = scratch.put(name, content));
        let expected = if code.is_empty() { ("passed".into(), vec![]) } else { ("unjudged".into(), vec![code.into()]) };
        assert_eq!(judged(&scratch, &[&["in", "build"], &GATE[..]].concat()), expected);

        scratch.run(&[&["build", "in", "build", "-o", "site", "--history", "runs.json"], &GATE[..]].concat());
        assert_eq!(verdict(&serde_json::from_str(&scratch.read("site/summary.json")).unwrap()), expected);
        for output in ["site/badges/lines.svg", "site/index.html", "site/files.html"] {
            assert_eq!(scratch.read(output).contains("cannot be judged"), !code.is_empty(), "{code}: {output}");
        }
        assert_eq!(scratch.path("runs.json").exists(), code.is_empty(), "{code}");

        for format in ["json", "lcov", "lcov1", "cobertura"] {
            scratch.run(&["export", "in", "build", "--format", format, "-o", &format!("one.{format}")]);
        }
        // The job that merges the shards need not have the sources.
        let _ = fs::remove_file(scratch.path("b.c"));
        for format in ["json", "lcov", "lcov1", "cobertura"] {
            scratch.ok(&["export", &format!("one.{format}"), "in/good.info", "--format", "json", "-o", "two.json"]);
            assert_eq!(judged(&scratch, &[&["two.json"], &GATE[..]].concat()), expected, "{format}");
        }
    }
}

#[test]
fn equal_doubts_of_two_shards_are_one() {
    let scratch = Scratch::new();
    scratch.put("in/a.info", section("a.c", &[1])).put("in/lost.info", "");
    ["one.json", "two.json"]
        .iter()
        .for_each(|shard| _ = scratch.ok(&["export", "in", "--format", "json", "-o", shard]));
    assert_eq!(scratch.summary(&["one.json", "two.json"])["doubts"], scratch.summary(&["in"])["doubts"]);
}

#[test]
fn a_doubt_about_one_file_stops_only_what_that_file_is_in() {
    let scratch = Scratch::new();
    scratch.put("a.info", section("lib/a.c", &[1]) + &section("tool/b.c", &[1, 1, 1, 1]));
    scratch.put("lib/a.c", "a;\n").put("tool/b.c", "b;\n");
    let diff = |path, line| scratch.put("d.diff", format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n"));
    let patch_gate = ["summary", "a.info", "--diff", "d.diff", "--fail-under-patch", "100"];
    diff("lib/a.c", "a;").ok(&patch_gate);
    diff("tool/b.c", "b;").exits(1, &patch_gate).says("patch coverage cannot be judged: tool/b.c");
    assert_eq!(scratch.summary(&["a.info"])["doubts"][0]["path"], "tool/b.c");
    scratch.exits(1, &[&["summary", "a.info"], &GATE[..]].concat());
    scratch.ok(&[&["summary", "a.info", "--exclude", "tool"], &GATE[..]].concat());

    scratch.put("c.toml", "[[component]]\nname = 'lib'\npaths = ['lib']\nfail_under = { lines = 100 }\n");
    scratch.build(&["a.info", "--config", "c.toml"]).says("gate passed");
    assert_eq!(["file/a-c", "file/b-c"].map(|page| scratch.page(page).contains("cannot be judged")), [false, true]);
}

#[test]
fn an_export_knows_the_text_that_it_measured() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record");
    let export = |source, name| scratch.put("a.c", source).ok(&["export", "a.info", "--format", "json", "-o", name]);
    export("x > 0;\n", "old.json");
    scratch.put("a.c", "x > 0;\r\n").summary(&["old.json", "--strict"]);
    export("x > 9;\n", "new.json");
    assert_eq!(warning_codes(&scratch.summary(&["old.json"])), ["stale-source"]);
    assert_eq!(warning_codes(&scratch.summary(&["old.json", "new.json"])), ["version-mismatch"]);
    scratch.ok(&["summary", "new.json", "--baseline", "old.json", "--fail-on-lost", "--strict"]);
}

#[test]
fn a_diff_that_is_cut_or_empty_passes_no_patch_gate() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record");
    let whole = "diff --git a/a.c b/a.c\n--- a/a.c\n+++ b/a.c\n@@ -0,0 +1 @@\n+a;\n";
    let gate = ["summary", "a.info", "--diff", "d.diff", "--fail-under-patch", "100"];
    for rest in ["", "-- \n2.47.3\n\n", "diff --git a/e b/e\nnew file mode 100644\nindex 0000000..e69de29\n"] {
        scratch.put("d.diff", format!("{whole}{rest}")).ok(&gate);
    }
    let next = "diff --git a/b.c b/b.c\nindex 1234567..89abcde 100644\n--- a/b.c\n";
    for diff in
        [3, 23, 40, next.len()].map(|length| format!("{whole}{}", &next[..length])).into_iter().chain([String::new()])
    {
        scratch.put("d.diff", diff).exits(1, &gate).says("incomplete-diff");
        scratch.ok(&[&["summary", "a.info", "--diff", "d.diff"], &GATE[..]].concat());
    }
}

#[test]
fn a_loss_cannot_hide_in_a_file_that_moved_since_the_baseline() {
    let scratch = Scratch::new();
    scratch.put("old.info", section("a.c", &[1]) + &section("x/b.c", &[1, 1]));
    let gate = ["summary", "new.info", "--baseline", "old.info", "--fail-on-lost"];
    let with = |path, counts| scratch.put("new.info", section("a.c", &[1]) + &section(path, counts));
    with("y/b.c", &[1, 0]).exits(1, &gate).says("x/b.c is gone and y/b.c is new");
    with("y/b.c", &[1, 1]).ok(&gate);
    with("y/c.c", &[1, 0]).ok(&gate);
}

#[test]
fn counters_win_over_an_older_report() {
    let scratch = Scratch::new();
    scratch.put("build/a.info", section("a.c", &[1]));
    scratch.put("build/flow.gcno", gcc("12-O0/flow.gcno")).put("build/flow.gcda", gcc("12-O0/flow.gcda"));
    let report = fs::File::options().write(true).open(scratch.path("build/a.info")).unwrap();
    report.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    let run = scratch.ok(&["summary", "build"]);
    assert!(run.says("skipped a.info: the tests have run since").out.contains("18/21"));
    fs::remove_file(scratch.path("build/flow.gcno")).unwrap();
    assert_eq!(totals(&scratch.summary(&["build"])), "lines 1/1");
}
