//! The folders of `covsite run`. `tests/compilers/` has what needs a compiler or a test runner.

use std::fs;

use serde_json::json;

use crate::support::*;

/// A copy of a version's folder. `tests/fixtures/record-run.sh` has its tests.
fn stored(version: u32) -> Scratch {
    let scratch = Scratch::new();
    for entry in fs::read_dir(fixture(&format!("v{version}/run"))).unwrap().map(Result::unwrap) {
        scratch.put(&format!("reports/{}", entry.file_name().display()), fs::read(entry.path()).unwrap());
    }
    scratch
}

fn cut(scratch: &Scratch, is_it: impl Fn(&str) -> bool) {
    let name = format!("reports/{}", scratch.tree("reports").into_keys().find(|name| is_it(name)).unwrap());
    let bytes = fs::read(scratch.path(&name)).unwrap();
    scratch.put(&name, &bytes[..bytes.len() - 20]);
}

fn is_base(name: &str) -> bool {
    name.starts_with("base-") && !name.contains(".state")
}

#[test]
fn the_folders_of_both_versions_open_with_the_same_records() {
    let [old, new] = [1, 2].map(|version| stored(version).export(&["reports", "--strict"]));
    assert_eq!(totals(&old), "lines 6/8 functions 1/2 symbols 1/2 branches 4/4");
    assert_eq!((totals(&new), &new["tests"]), (totals(&old), &json!(["fails", "none", "one"])));
    for key in ["lines", "line_tests", "branch_tests", "functions"] {
        assert_eq!(new["files"][0][key], old["files"][0][key], "{key}");
    }
    assert_eq!(stored(1).outcomes(), "fails unknown 1, none unknown 1, one unknown 1");
}

#[test]
fn outcomes_reach_every_summary_the_site_and_an_export() {
    let scratch = stored(2);
    let outcomes = "fails failed 1, lint passed 0, none passed 1, off skipped 0, one passed 1";
    assert_eq!(scratch.outcomes(), outcomes);
    for format in ["text", "markdown", "github", "lines"] {
        let run = scratch.ok(&["summary", "reports", "--quiet", "--format", format]);
        let said = (run.out + &run.err).replace(['*', '`'], "");
        for sentence in ["1 test failed: fails", "1 test left no coverage: lint", "1 test was skipped: off"] {
            assert!(said.contains(sentence), "{format}: {said}");
        }
    }
    scratch.build(&["reports"]);
    assert!(scratch.read("site/tests.html").contains("5 tests · 1 failed · 1 left no coverage · 1 skipped"));
    let export = scratch.export(&["reports"]).to_string();
    assert_eq!(Scratch::new().put("reports/shard.json", export).outcomes(), outcomes);
}

#[test]
fn a_cut_base_leaves_no_figure() {
    let (old, new) = (stored(1), stored(2));
    [&old, &new].into_iter().for_each(|scratch| cut(scratch, is_base));
    assert_eq!(old.exits(1, &["summary", "reports"]).says("hold only what ran").out, "");
    let built = new.exits(1, &["build", "reports", "-o", "site"]);
    assert!(!built.says("of its 5 tests is counted").out.contains('%'));
    assert!(new.read("site/badges/lines.svg").contains("cannot be judged"));
}

#[test]
fn a_cut_report_or_state_passes_no_gate() {
    for part in ["-one.", ".state."] {
        let scratch = stored(2);
        cut(&scratch, |name| name.contains(part));
        scratch.exits(1, &["summary", "reports", "--fail-under-lines", "1"]).says("cannot be judged");
    }
}

#[test]
fn a_later_version_is_refused_by_name() {
    let scratch = Scratch::new();
    scratch.put("reports/a.json.gz", gzip(b"{\"covsite_run\":9}\n{}\n"));
    scratch.exits(1, &["summary", "reports"]).says("upgrade covsite");
}

#[test]
fn the_minimal_set_prefers_quick_tests() {
    let scratch = Scratch::tracing(
        "TN:all|SF:a.c|DA:1,1|DA:2,1|end_of_record|TN:first|SF:a.c|DA:1,1|end_of_record|TN:second|SF:a.c|DA:2,1|end_of_record",
    );
    let mut export = scratch.export(&["a.info"]);
    for (seconds, chosen) in [(0.01, "all\n"), (5.0, "first\nsecond\n")] {
        export["test_results"] = json!([{"name": "all", "outcome": "passed", "measured": true, "seconds": seconds}]);
        assert_eq!(scratch.put("a.json", export.to_string()).ok(&["tests", "a.json", "--minimal"]).out, chosen);
    }
}

/// A recorded build, and a test that leaves the first `bytes` of its counters.
#[cfg(unix)]
fn run_leaving(scratch: &Scratch, bytes: usize, name: &str) -> Run {
    scratch.put("build/flow.gcno", fs::read(fixture("gcc/12-O0/flow.gcno")).unwrap());
    let script = format!("mkdir -p \"$GCOV_PREFIX\" && head -c {bytes} \"$0\" > \"$GCOV_PREFIX/flow.gcda\"");
    scratch.run(&["run", "build", "--name", name, "--", "sh", "-c", &script, &fixture("gcc/12-O0/flow.gcda")])
}

#[cfg(unix)]
#[test]
fn cut_counters_replace_no_good_report_and_no_run_replaces_a_users_file() {
    let scratch = Scratch::new();
    scratch.put("reports/unit.json.gz", gzip(b"{\"my\": \"results\"}"));
    let own = fs::read(scratch.path("reports/unit.json.gz")).unwrap();
    assert_eq!(run_leaving(&scratch, 1 << 20, "unit").status, 0);
    let whole = totals(&scratch.summary(&["reports"]));
    assert!(whole.starts_with("lines 18/21"), "{whole}");
    assert_eq!(run_leaving(&scratch, 101, "unit").says("keeps its earlier coverage").status, 1);
    assert_eq!(
        (totals(&scratch.summary(&["reports"])), fs::read(scratch.path("reports/unit.json.gz")).unwrap()),
        (whole, own)
    );
    assert!(!scratch.path("reports/.gitignore").exists());
}

#[test]
fn measure_tells_other_build_systems_their_flags() {
    let scratch = Scratch::new();
    scratch.put("Makefile", "").exits(1, &["measure"]).says("--coverage -O0").says("covsite run . -- make test");
    assert!(!scratch.path("covsite-build").exists());
}

#[cfg(unix)]
#[test]
fn a_run_under_nohup_outlives_a_hangup() {
    let scratch = Scratch::new();
    scratch.put("build/flow.gcno", fs::read(fixture("gcc/12-O0/flow.gcno")).unwrap());
    let script = "kill -HUP $PPID && mkdir \"$GCOV_PREFIX\" && cp \"$0\" \"$GCOV_PREFIX\"";
    let mut command = std::process::Command::new("nohup");
    command.args([
        env!("CARGO_BIN_EXE_covsite"),
        "run",
        "build",
        "--",
        "sh",
        "-c",
        script,
        &fixture("gcc/12-O0/flow.gcda"),
    ]);
    assert_eq!(finish(command.current_dir(scratch.path("")), b"").status, 0);
    assert_eq!(scratch.outcomes(), "sh passed 1");
}
