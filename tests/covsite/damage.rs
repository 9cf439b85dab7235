//! Damage is loud, and nothing is lost or leaked.

use crate::identity::section;
use crate::support::*;

#[test]
fn a_broken_report_in_a_folder_is_a_warning_and_other_files_are_not() {
    let (chatty, between) =
        (format!("warning: mismatched data\n{}", small::LLVM), format!("{0}\na.gcda:cannot open\n{0}", small::GCOV));
    let cases = [
        ("unit.json", "", "empty-report"),
        ("unit.json", &small::LLVM[..30], "damaged-report"),
        ("unit.xml", &small::COBERTURA[..28], "damaged-report"),
        ("unit.info", &"\0".repeat(4096), "damaged-report"),
        ("unit.info", "lcov: ERROR: no data\n", "damaged-report"),
        ("unit.info", &format!("SF:b.c\nDA:7,1\nDA{}\nDA:1,1\nend_of_record\n", "\0".repeat(64)), "damaged-report"),
        ("unit.json", &chatty, "stray-text"),
        ("unit.json", &between, "stray-text"),
        ("unit.xml", &format!("(INFO) Writing <stdout>\n{}", small::COBERTURA), "stray-text"),
        ("unit.json", &format!("[INFO] merging\n{}", small::LLVM), "stray-text"),
        ("unit.xml", &format!("<stdin>:1: warning\n{}", small::COBERTURA), "stray-text"),
        ("unit.xml", "\0\0ss filename=\"a.c\" line-rate=\"1\"></class>", "damaged-report"),
        ("unit.info.1", "", "empty-report"),
        ("jacoco.xml", r#"<report name="a"><sessioninfo id="b"/></report>"#, "unread-format"),
        ("clover.xml", "<coverage><project/></coverage>", "unread-format"),
        ("test.xml", r#"<?xml version="1.0"?><BullseyeCoverage name="test.cov"/>"#, "unread-format"),
        ("profile.txt", "*****\n* CTC++, Test Coverage Analyzer for C/C++ *\n", "unread-format"),
        ("unit.info", &format!("geninfo: WARNING: no data\n{}", section("b.c", &[1; 6000])), "stray-text"),
        ("c.out", "mode: set\na.go:1.1,2.2 1 1\n", "unread-format"),
        ("compile_commands.json", r#"[{"file": "t.c"}]"#, ""),
        ("tsconfig.json", "{\n // a comment\n \"files\": []\n}", ""),
        ("junit.xml", "<testsuite/>", ""),
        ("gcc.info", "This is gcc.info, produced by makeinfo version 6.8\n", ""),
    ];
    for (name, content, code) in cases {
        let scratch = Scratch::new();
        scratch.put("in/other.info", section("other.c", &[1])).put(&format!("in/{name}"), content);
        let summary = scratch.summary(&["in"]);
        assert_eq!(warning_codes(&summary).join(" "), code, "{name}: {content}");
        assert!(code != "stray-text" || summary["files"] == 2);
        assert!(!content.starts_with("SF:b.c\nDA:7") || totals(&summary) == "lines 2/2");
    }
}

#[test]
fn no_gate_passes_on_what_is_left_of_a_run() {
    let scratch = Scratch::new();
    scratch.put("in/good.info", section("a.c", &[1])).ok(&["summary", "in", "--fail-under-lines", "90"]);
    scratch.put("in/lost.info", "").exits(1, &["summary", "in", "--fail-under-lines", "90"]).says("cannot be judged");
    scratch.exits(1, &["summary", "in/good.info", "--baseline", "in", "--fail-on-lost"]);
}

#[test]
fn a_lone_cr_does_not_move_a_patch_onto_lines_that_ran() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|DA:2,1|DA:3,0|end_of_record");
    scratch.put("a.c", "a;\rb;\nc;\n").put("d.diff", "--- a/a.c\n+++ b/a.c\n@@ -1,0 +2 @@\n+c;\n");
    assert_eq!(scratch.summary(&["a.info", "--diff", "d.diff"])["patch"].to_string(), r#"{"hit":0,"total":1}"#);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_report_that_is_gone_is_a_warning() {
    let scratch = Scratch::new();
    scratch.put("in/a.info", section("a.c", &[1]));
    std::os::unix::fs::symlink("gone.info", scratch.path("in/b.info")).unwrap();
    assert_eq!(warning_codes(&scratch.summary(&["in"])), ["empty-report"]);
}

#[test]
fn a_diff_that_hides_lines_is_refused() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,0|end_of_record");
    let cases = [
        ("--- a/a.c\n+++ b/a.c\n", "cut"),
        ("diff --git a/a.c b/a.c\nBinary files a/a.c and b/a.c differ\n", "--text"),
    ];
    for (diff, remedy) in cases {
        scratch.put("d.diff", diff).exits(1, &["summary", "a.info", "--diff", "d.diff"]).says(remedy);
    }
}

#[test]
fn an_input_is_not_replaced_by_as_many_other_branches() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|BRDA:1,0,0,1|BRDA:1,0,1,0|end_of_record");
    scratch.put("b.info", lines("SF:a.c|DA:1,1|BRDA:1,0,0,0|BRDA:1,0,1,1|end_of_record"));
    scratch.exits(1, &["export", "b.info", "--baseline", "a.info", "--format", "lcov", "-o", "a.info"]).says("less");
}

#[test]
fn a_baseline_and_a_diff_are_checked_too() {
    let scratch = Scratch::new();
    scratch.put("old/one.info", section("a.c", &[1, 0])).put("old/two.info", section("a.c", &[0, 1]));
    assert_eq!(scratch.summary(&["old/one.info", "--baseline", "old"])["lost_lines"], 1);
    scratch
        .put("old/two.info", "")
        .exits(1, &["summary", "old/one.info", "--baseline", "old", "--strict"])
        .says("two.info: in the baseline");
    scratch.put("other.info", section("b.c", &[1]));
    assert_eq!(warning_codes(&scratch.summary(&["old/one.info", "--baseline", "other.info"])), ["unrelated-baseline"]);

    scratch.put("mail", "Subject: hunks\n\n@@ starts one\n--- a/a.c\n+++ b/a.c\n@@ -1 +1,2 @@\n a;\n+b;\n");
    let codes =
        |source| warning_codes(&scratch.put("a.c", source).summary(&["old/one.info", "--diff", "mail"])).join(" ");
    assert_eq!(["a;\r\nb;\r\n", "b;\na;\n"].map(codes), ["", "stale-diff"]);
}

#[test]
fn no_patch_gate_passes_on_a_diff_of_other_code() {
    // The new line has moved down since the diff was made, and its old number is that of a line that ran.
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|DA:2,1|DA:3,0|end_of_record");
    scratch.put("a.c", "first;\nold;\nnew;\n");
    let gate = ["summary", "a.info", "--diff", "d.diff", "--fail-under-patch", "100"];
    let diff = |hunk| scratch.put("d.diff", format!("--- a/a.c\n+++ b/a.c\n{hunk}"));
    diff("@@ -1 +1,2 @@\n old;\n+new;\n").exits(1, &gate).says("cannot be judged: a.c:1: the diff's new side");
    diff("@@ -2 +2,2 @@\n old;\n+new;\n").exits(3, &gate);
    diff("@@ -1 +1,2 @@\n first;\n+old;\n").ok(&gate);
}

#[test]
fn checksums_show_a_changed_source() {
    // The MD5 of `abc`, from RFC 1321, in base64.
    let scratch = Scratch::tracing("SF:a.c|DA:2,1,kAFQmDzST7DWlj99KOF/cg|end_of_record");
    let codes = |source| warning_codes(&scratch.put("a.c", source).summary(&["a.info"])).join(" ");
    assert_eq!(["x\nabc\n", "x\rabc\r\n", "abc\nx\n"].map(codes), ["", "", "stale-source"]);
    scratch.put("a.diff", "--- a/a.c\n+++ b/a.c\n@@ -1 +1,2 @@\n abc\n+x\n");
    scratch.exits(1, &["summary", "a.info", "--diff", "a.diff", "--fail-under-patch", "100"]).says("cannot be judged");
}

#[test]
fn conditions_of_cobertura_count_where_a_line_states_no_numbers() {
    let line = |stated| {
        format!(
            r#"<coverage><class filename="a.c"><line number="1" hits="1" branch="true" {stated}><conditions><condition type="jump" coverage="50%"/><condition type="switch" coverage="33%"/></conditions></line></class></coverage>"#
        )
    };
    let of = |stated| totals(&Scratch::new().put("a.xml", line(stated)).summary(&["a.xml", "--strict"]));
    assert_eq!(["", r#"condition-coverage="25% (2/8)""#].map(of), ["lines 1/1 branches 2/5", "lines 1/1 branches 2/8"]);
}

#[test]
fn an_export_replaces_an_input_only_with_all_that_it_held() {
    let scratch = Scratch::new();
    scratch.put("in/a.info", section("a.c", &[1, 0])).put("b.info", section("b.c", &[1]));
    for arguments in [&["in/a.info", "--format", "csv"][..], &["in", "b.info", "--format", "lcov"]] {
        scratch.exits(1, &[&["export", "-o", "in/a.info"], arguments].concat()).says("would hold less");
    }
    scratch.ok(&["export", "in/a.info", "b.info", "--format", "lcov", "-o", "in/a.info"]);
    for _ in 0..2 {
        scratch.ok(&["export", "in", "--format", "csv", "-o", "in/all.csv"]);
    }
    assert_eq!(totals(&scratch.summary(&["in"])), "lines 2/3");
    assert_eq!(scratch.tree("in").len(), 2);
}

#[test]
fn a_history_keeps_every_whole_run() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record");
    let arguments = |label| ["summary", "a.info", "--history", "site/covsite-history.json", "--label", label];
    let (shared, labels) = (&scratch, ["r1", "r2", "r3", "r4", "r5"]);
    std::thread::scope(|scope| {
        labels.into_iter().for_each(|label| drop(scope.spawn(move || shared.ok(&arguments(label)))))
    });
    let runs = || {
        serde_json::from_str::<serde_json::Value>(&scratch.read("site/covsite-history.json")).unwrap()["runs"].clone()
    };
    let before = runs();
    assert_eq!(list(&before).len(), 5);

    scratch.build(&arguments("r3")[1..]).says("replaces the history's `r3`");
    scratch.build(&["a.info"]);
    scratch.put("a.info", "SF:a.c\nDA:1,1\n").ok(&arguments("cut")).says("not added to the history");
    assert_eq!(runs(), before);
}

#[test]
fn only_what_looks_like_code_is_published() {
    let scratch = Scratch::new();
    let secrets = [".env.local", ".aws/credentials", ".netrc", "server.key", "creds.json", "id_rsa"];
    secrets.iter().for_each(|name| _ = scratch.put(name, "TOPSECRET\n"));
    scratch.put("include/vector", "#pragma once\nheader_marker\n");
    scratch
        .put("a.info", secrets.iter().chain(&["include/vector"]).map(|name| section(name, &[1])).collect::<String>());
    scratch.put("a.diff", "--- /dev/null\n+++ b/server.key\n@@ -0,0 +1 @@\n+TOPSECRET\n");
    let run = scratch.build(&["a.info", "--diff", "a.diff"]);
    run.says("does not look like source code");
    let site: String = scratch.tree("site").into_values().collect();
    assert!(!site.contains("TOPSECRET") && site.contains("header_marker"));
    assert!(site.contains("its text is not published") && !site.contains("not found"));
    assert!(!run.err.contains("no source found"), "{}", run.err);
}

#[test]
fn a_failed_gate_shows_a_rate_under_it() {
    let scratch = Scratch::new();
    scratch.put("a.info", section("a.c", &[[1].repeat(2399), [0].repeat(601)].concat()));
    scratch.exits(3, &["summary", "a.info", "--fail-under-lines", "80"]).says("79.96% (2,399/3,000), under 80%");
}

#[test]
fn plain_lcov_has_nothing_that_stops_any_lcov() {
    let scratch = Scratch::tracing(
        "SF:a.c|FN:1,3,f|FNDA:1,f|FNDA:0,g|BRDA:2,e0,z,1|BRDA:2,0,a,0|MCDC:2,1,t,1,0,a|DA:2,1|end_of_record",
    );
    let expected = "TN:|SF:a.c|FN:2,g|FN:1,f|FNDA:0,g|FNDA:1,f|FNF:2|FNH:1|BRDA:2,0,0,1|BRDA:2,0,1,0|BRF:2|BRH:1|DA:2,1|LF:1|LH:1|end_of_record";
    assert_eq!(scratch.ok(&["export", "a.info", "--format", "lcov1"]).says("no MC/DC").out, lines(expected));
}

#[test]
fn a_named_encoding_is_used() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record");
    scratch.put("a.c", b"// \xa4\n").build(&["a.info", "--source-encoding", "iso-8859-15"]);
    assert!(scratch.page("file/a-c").contains('€'));
    scratch.exits(1, &["summary", "a.info", "--source-encoding", "klingon"]).says("WHATWG label");
}

#[test]
fn genhtml_patterns_match_anywhere_and_its_prefix_only_shortens_names() {
    let scratch = Scratch::new();
    let place = |path: &str| scratch.path(path).to_string_lossy().into_owned();
    scratch
        .put("src/deep/d.c", "source_marker;")
        .put("lcovrc", "genhtml_branch_coverage = 1\nlcov_branch_coverage = 0\n");
    scratch.put(
        "a.info",
        section(&place("src/deep/d.c"), &[1])
            + &lines(&format!("SF:{}|FN:1,_Z1fv|BRDA:1,0,0,1|DA:1,0|end_of_record", place("src/a.h"))),
    );
    let out = |flags: &[&str]| scratch.ok(&[&["genhtml", "*.info", "-o", "site"], flags].concat()).out;
    assert!(
        out(&["--prefix", &place("src"), "--config-file", "lcovrc", "--demangle-cpp", "c++filt", "--title", "-x"])
            .contains("Branches")
    );
    assert!(scratch.page("file/d-c").contains("source_marker"));
    assert!(out(&["--exclude", "/deep/"]).contains("1 source file"));
    assert!(!out(&["--erase-functions", "^_Z1f"]).contains("Functions"));
}
