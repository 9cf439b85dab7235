//! Patches, baselines, history and gates.

use serde_json::{Value, json};

use crate::support::*;

fn commit(name: &str) -> String {
    fixture(&format!("two-commits/{name}"))
}

/// See `tests/fixtures/two-commits/record.sh` for the two commits.
#[test]
fn two_commits_from_first_build_to_failed_gate() {
    let (scratch, first, second, diff, root) =
        (Scratch::new(), commit("first.info"), commit("second.info"), commit("change.diff"), commit(""));
    scratch.build(&[&first, "--history", "history.json", "--label", "first", "--date", "2026-01-05", "--all-code"]);
    let change =
        ["build", "--all-code", "-o", "site", &second, "--diff", &diff, "--baseline", &first, "--source-root", &root];
    let with = |more: &[&'static str]| [&change[..], more].concat();

    scratch.ok(&with(&[
        "--history",
        "history.json",
        "--label",
        "second",
        "--date",
        "2026-01-06",
        "--fail-under-patch",
        "57",
    ]));
    let summary: Value = serde_json::from_str(&scratch.read("site/summary.json")).unwrap();
    // discount() has five lines, of which one never ran, and postage() has two. clear() lost its three.
    assert_eq!(
        (&summary["patch"], &summary["lost_lines"], &summary["gained_lines"]),
        (&json!({"hit": 4, "total": 7}), &json!(3), &json!(1))
    );
    let changes = scratch.read("site/changes.html");
    assert!(
        ["<b>3 never ran</b>", ">postage<", ">clear<", "#L17>17–19<", "test/main.cpp"]
            .iter()
            .all(|part| changes.contains(part)),
        "{changes}"
    );
    assert!(!changes.contains("no longer measured"));
    assert!(scratch.page("file/cart-cpp").contains("<li id=L5 class=m data-new>"));
    let overview = scratch.read("site/index.html");
    assert!(
        overview.contains("first · 2026-01-05</b><br>Lines 88.9% (8/9)")
            && overview.contains("second · 2026-01-06</b><br>Lines 62.5% (10/16)")
    );

    std::fs::remove_dir_all(scratch.path("site")).unwrap();
    scratch
        .exits(3, &with(&["--fail-under-patch", "80"]))
        .says("patch coverage is 57.1% (4/7), under 80%: it needs 2 lines more");
    assert!(scratch.read("site/index.html").contains("Gate failed"));
    scratch.exits(2, &with(&["--fail-under-patch", "180"]));
    scratch.exits(1, &with(&["--no-branches", "--fail-under-branches", "1"])).says("no report measured it");
}

#[test]
fn diffs_as_git_writes_them() {
    let scratch =
        Scratch::tracing("SF:/ci/src/é a.c|DA:1,1|DA:2,0|end_of_record|SF:/ci/lib/util.c|DA:1,1|DA:2,0|end_of_record");
    let hunk = "@@ -1 +1,2 @@\n--- looks like a header\n+a\n+b\n\\ No newline at end of file\n";
    let cases = [
        (
            format!(
                "diff --git \"a/src/\\303\\251 a.c\" \"b/src/\\303\\251 a.c\"\n--- \"a/src/\\303\\251 a.c\"\t\n+++ \"b/src/\\303\\251 a.c\"\t\n{hunk}"
            ),
            2,
        ),
        (format!("diff --git lib/util.c lib/util.c\n--- lib/util.c\n+++ lib/util.c\n{hunk}").replace('\n', "\r\n"), 2),
        (format!("--- old/lib/util.c\t2026-01-01\n+++ new/lib/util.c\t2026-01-02\n{hunk}"), 2),
        (format!("diff --git a/util.c b/util.c\n--- a/util.c\n+++ b/util.c\n{hunk}"), 0),
        ("diff --git a/lib/util.c b/lib/util.c\n--- a/lib/util.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n".into(), 0),
        (String::new(), 0),
        ("diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755\n".into(), 0),
    ];
    for (diff, total) in cases {
        assert_eq!(
            scratch.put("diff", &diff).summary(&["a.info", "--diff", "diff"])["patch"]["total"],
            total,
            "{diff}"
        );
    }
    scratch.ok(&["summary", "a.info", "--diff", "diff", "--fail-under-patch", "100"]).says("no instrumented line");
    for (diff, message) in [
        ("hello", "diff:1: this is no unified diff"),
        ("--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n a\n", "diff:3: the diff ends inside"),
    ] {
        scratch.put("diff", diff).exits(1, &["summary", "a.info", "--diff", "diff"]).says(message);
    }
}

#[test]
fn function_pages_compare_by_function() {
    let scratch = Scratch::new();
    scratch
        .put("old/a.cc.txt", "Function Name\tHit count\n_Z4lostv\t1\n_Z3wonv\t0\n")
        .put("new/a.cc.txt", "Function Name\tHit count\nlost()\t0\nwon()\t1\n");
    let markdown = scratch.ok(&["summary", "new", "--baseline", "old", "--format", "markdown"]).out;
    assert!(markdown.contains("| `a.cc` | `lost` |") && !markdown.contains("`won`"), "{markdown}");
}

#[test]
fn gates_judge_the_exact_ratio() {
    let scratch = Scratch::tracing("SF:a/a.c|DA:1,1|DA:2,1|end_of_record|SF:b/b.c|DA:1,0|end_of_record");
    for (least, status) in [("66.6", 0), ("66.66666666", 0), ("66.67", 3), ("66.7", 3)] {
        assert!(scratch.exits(status, &["summary", "a.info", "--fail-under-lines", least]).out.contains("66.7%"));
    }
    scratch.exits(1, &["summary", "a.info", "--fail-under-patch", "1"]).says("needs --diff");
    scratch.put(
        "covsite.toml",
        "[fail_under]\npatch = 90\n[[component]]\nname = 'B'\npaths = ['b']\nfail_under = { lines = 10 }",
    );
    scratch.exits(3, &["summary", "."]).says("line coverage of B is 0.0% (0/1), under 10%");
}

#[test]
fn history_replaces_a_label_and_refuses_a_damaged_file() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record");
    for (label, epoch) in [("a", "0"), ("b", "86400"), ("a", "172800")] {
        let mut command = scratch.command(&["summary", "a.info", "--history", "h.json", "--label", label]);
        assert_eq!(finish(command.env("SOURCE_DATE_EPOCH", epoch), b"").status, 0);
    }
    let history: Value = serde_json::from_str(&scratch.read("h.json")).unwrap();
    let runs: Vec<_> = list(&history["runs"]).iter().map(|run| (text(&run["label"]), text(&run["date"]))).collect();
    assert_eq!(runs, [("b", "1970-01-02T00:00:00Z"), ("a", "1970-01-03T00:00:00Z")]);
    for damaged in ["{\"schema\":1,\"runs\":[{", "{\"schema\":2,\"runs\":[]}", "notes"] {
        scratch.put("h.json", damaged).exits(1, &["summary", "a.info", "--history", "h.json"]).says("h.json");
        assert_eq!(scratch.read("h.json"), damaged);
    }
}

#[test]
fn the_markdown_summary_fits_a_github_comment() {
    let name = |file: usize| format!("{}{file}/a.c", "<long_name>".repeat(40));
    let report = |count: u8| {
        (0..400)
            .map(|file| format!("SF:{0}|FN:1,{0}|FNDA:{count},{0}|DA:1,{count}|DA:2,0|end_of_record|", name(file)))
            .collect::<String>()
    };
    let scratch = Scratch::tracing(&report(0));
    scratch.put("old", lines(&report(1))).put(
        "diff",
        (0..400).map(|file| format!("--- a/{0}\n+++ b/{0}\n@@ -1,0 +2 @@\n+x\n", name(file))).collect::<String>(),
    );
    let markdown =
        scratch.ok(&["summary", "a.info", "--baseline", "old", "--diff", "diff", "--format", "markdown"]).out;
    assert!(
        markdown.len() < 65_536 && markdown.contains("400 lines lost") && markdown.contains("375 more"),
        "{}",
        markdown.len()
    );
}

#[test]
fn a_new_lambda_is_no_loss_and_a_namesake_no_change() {
    let (first, second) = ("_ZZ4mainENKUlvE_clEv", "_ZZ4mainENKUlvE0_clEv");
    let scratch = Scratch::tracing(&format!(
        "SF:src/a.cpp|FN:1,{first}|FN:2,{second}|FNDA:1,{second}|DA:1,0|DA:2,1|end_of_record"
    ));
    scratch.put("old", lines(&format!("SF:src/a.cpp|FN:1,{first}|FNDA:1,{first}|DA:1,1|end_of_record")));
    scratch.put("diff", "--- a/src/a.cpp\n+++ b/src/a.cpp\n@@ -0,0 +1 @@\n+x\n");
    assert!(
        !scratch
            .ok(&["summary", "a.info", "--baseline", "old", "--diff", "diff", "--format", "markdown"])
            .out
            .contains("no longer runs")
    );

    scratch
        .put(".git/HEAD", "")
        .put("src/a.cpp", "x\ny\n")
        .put("vendor/src/a.cpp", "x\n")
        .put("diff", scratch.read("diff").replace("/src", "/vendor/src"));
    assert_eq!(scratch.summary(&["a.info", "--diff", "diff"])["patch"]["total"], 0);
}
