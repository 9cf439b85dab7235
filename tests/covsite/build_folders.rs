//! gcc's notes and counters, and gcov's text. `tests/compilers/` has what needs a compiler.

use std::fs;

use proptest::prelude::*;
use serde_json::Value;

use crate::support::*;

/// Without the source, only the two outcomes of one check for an exception are known to be noise.
const WHOLE: &str = "lines 18/21 functions 6/7 symbols 7/8 branches 21/27";

fn recorded(name: &str) -> Vec<u8> {
    fs::read(fixture(&format!("gcc/{name}"))).unwrap()
}

fn each_build() -> impl Iterator<Item = String> {
    (9..=16).flat_map(|major| [0, 2].map(|level| fixture(&format!("gcc/{major}-O{level}"))))
}

fn build_with(counters: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    scratch.put("build/flow.gcno", recorded("12-O0/flow.gcno")).put("build/flow.gcda", counters);
    scratch
}

fn lines_hit(summary: &Value) -> (u64, u64) {
    ["hit", "total"].map(|part| summary["totals"]["lines"][part].as_u64().unwrap()).into()
}

#[test]
fn every_version_reads_as_its_own_gcov_does_with_no_program_at_hand() {
    let scratch = Scratch::new();
    for build in each_build() {
        let own = finish(
            scratch.command(&["export", &build, "--format", "json", "--strict", "--no-denoise"]).env("PATH", ""),
            b"",
        );
        assert_eq!((own.status, own.json()), (0, scratch.export(&[&format!("{build}.json.gz")])), "{build}");
        assert_eq!(
            own.json()["totals"]["mcdc"].is_object(),
            ["14-", "15-", "16-"].iter().any(|major| build.contains(major))
        );
    }
    assert_eq!(totals(&scratch.summary(&[&fixture("gcc/12-O0")])), WHOLE);
}

#[test]
fn gcovs_text_gives_the_totals_and_counts_of_its_json() {
    let scratch = Scratch::new();
    for build in each_build().filter(|build| build.ends_with("O0")) {
        let [text, json] = ["gcov", "json"].map(|form| scratch.export(&[&format!("{build}.{form}.gz"), "--strict"]));
        assert_eq!((totals(&text), &text["files"][1]["lines"]), (totals(&json), &json["files"][1]["lines"]), "{build}");
    }
}

#[test]
fn gcovs_other_texts() {
    let intermediate = "version:8.5.0|file:a.c|function:1,3,2,f|function:5,0,g(int, int)|lcount:1,2,0|branch:1,taken|branch:1,nottaken|lcount:5,0";
    let shares = "  -: 0:Source:a.c|function f called 2 returned 100%|  2*: 1:int f() {|branch  0 taken 100%|call 1 returned 100%|branch  2 taken 0% (throw)\
                  |function g(int, int) called 0 returned 0%|=====: 5:g() {";
    for report in [intermediate, shares] {
        for end in ["\n", "\r\n"] {
            let summary =
                Scratch::new().put("in/a.gcov", lines(report).replace('\n', end)).summary(&["in", "--strict"]);
            assert_eq!(totals(&summary), "lines 1/2 functions 1/2 symbols 1/2 branches 1/2");
        }
    }
    let sourceless = lines("-: 0:Source:a.c|-: 0:Source:b.c|1.5k: 1:x");
    assert_eq!(
        warning_codes(&Scratch::new().put("a.gcov", sourceless).summary(&["a.gcov"])),
        ["empty-report", "rounded-count"]
    );
}

#[test]
fn notes_without_counters_count_at_zero_unless_they_are_a_probe() {
    let scratch = build_with(recorded("12-O0/flow.gcda"));
    fs::remove_file(scratch.path("build/flow.gcda")).unwrap();
    scratch.put("build/CMakeFiles/3.25.1/CompilerIdCXX/a.gcno", recorded("9-O2/flow.gcno"));
    let run = scratch.ok(&["summary", "build", "--strict", "--format", "json"]);
    assert_eq!(lines_hit(&run.says("has no counters").says("probe").json()), (0, 21));
    assert_eq!(run.json()["totals"]["branches"]["total"], 27);
}

#[test]
fn counters_find_their_notes_from_another_folder_and_add_up() {
    let scratch = build_with(recorded("12-O0/flow.gcda"));
    scratch
        .put("build/other/flow.gcno", recorded("12-O2/flow.gcno"))
        .put("sent/#build#flow#flow.gcda", recorded("12-O0/flow.gcda"));
    let export = scratch.export(&["build", "sent", "--strict"]);
    assert_eq!(list(&export["files"][0]["functions"]).last().unwrap()["calls"], 2);
    scratch.exits(1, &["summary", "sent"]).says("have no notes");
    for named in ["build/flow.gcno", "build/flow.gcda"] {
        assert_eq!(totals(&scratch.summary(&[named])), WHOLE);
    }
}

#[test]
fn reports_outrank_raw_data_and_notes_outrank_text() {
    let scratch = build_with(recorded("12-O0/flow.gcda"));
    scratch.put("build/z.c.gcov", lines("-: 0:Source:z.c|1: 1:x"));
    assert_eq!(totals(&scratch.summary(&["build"])), WHOLE);
    scratch.put("build/a.info", lines("SF:a.c|DA:1,1|end_of_record"));
    assert_eq!(
        totals(&scratch.ok(&["summary", "build", "--format", "json"]).says("--raw reads it").json()),
        "lines 1/1"
    );
    assert_eq!(totals(&scratch.summary(&["build", "--raw"])), WHOLE);
}

#[test]
fn counters_of_another_compile_are_not_counted() {
    let summary = build_with(recorded("12-O2/flow.gcda")).summary(&["build"]);
    assert_eq!((lines_hit(&summary), warning_codes(&summary)), ((0, 21), vec!["stale-counters"]));
}

#[test]
fn cut_or_foreign_counters_are_an_error_and_their_object_stays_at_zero() {
    let whole = recorded("12-O0/flow.gcda");
    let cuts = (0..whole.len()).step_by(28).map(|length| whole[..length].to_vec());
    for counters in cuts.chain([whole[..whole.len() - 2].to_vec(), vec![0; 99], b"hello, world".to_vec()]) {
        let run = build_with(counters).exits(1, &["summary", "build", "--format", "json"]);
        assert_eq!(lines_hit(&run.says("error: flow.gcda:").says("run the tests again").json()), (0, 21));
    }
}

#[test]
fn cut_notes_are_an_error() {
    let (scratch, whole) = (build_with(recorded("12-O0/flow.gcda")), recorded("12-O0/flow.gcno"));
    let before_last_function = memchr::memmem::rfind(&whole, b"\0\0\0\0\0\0\0\0\0\0\0\x01").unwrap() + 8;
    for length in [0, 9, 500, before_last_function, whole.len() - 1] {
        scratch.put("build/flow.gcno", &whole[..length]).exits(1, &["summary", "build"]).says("flow.gc");
    }
}

#[cfg(unix)]
#[test]
fn an_unknown_version_needs_its_gcov_and_never_one_from_the_inputs() {
    use std::os::unix::fs::PermissionsExt;

    let (scratch, mut notes) = (Scratch::new(), recorded("12-O0/flow.gcno"));
    notes[4..8].copy_from_slice(b"*19C");
    let script = format!("#!/bin/sh\n[ $1 = --version ] && echo 'gcov (X 1.0) 29.1.0' || echo '{}'\n", small::GCOV);
    for tool in ["build/gcov", "tools/gcov-29"] {
        scratch.put("build/flow.gcno", &notes).put(tool, &script);
        fs::set_permissions(scratch.path(tool), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let with_path = |folder| finish(scratch.command(&["summary", "build"]).env("PATH", scratch.path(folder)), b"");
    assert_eq!(with_path("build").says("gcc 29.1, and no gcov of that version").status, 1);
    assert!(with_path("tools").says("gcov-29 reads the notes of gcc 29").out.contains("1/2"));
    scratch.ok(&["summary", "build", "--gcov-tool", "tools/gcov-29"]);
    scratch.put("build/covsite.toml", "gcov_tool = 'gcov'").exits(1, &["summary", "build"]).says("unknown key");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damaged_notes_never_panic(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4)) {
        let (scratch, mut notes) = (build_with(recorded("12-O0/flow.gcda")), recorded("12-O0/flow.gcno"));
        edits.iter().for_each(|(at, byte)| *at.get_mut(&mut notes[8..]) = *byte);
        prop_assert!(scratch.put("build/flow.gcno", notes).run(&["summary", "build"]).status <= 1);
    }
}

#[test]
fn counters_end_wherever_gcov_lets_them() {
    let whole = recorded("12-O0/flow.gcda");
    let unmarked = &whole[..whole.len() - 4];
    // The header has four words, and so has libgcov's summary, which the Linux kernel does not write.
    let from_kernel = [&whole[..16], &unmarked[32..]].concat();
    let with_old_tail = [&whole[..], &whole[whole.len() - 20..]].concat();
    for counters in [unmarked, &from_kernel, &with_old_tail] {
        assert_eq!(totals(&build_with(counters).summary(&["build", "--strict"])), WHOLE);
    }
    let last_function = whole.windows(8).rposition(|words| words == [0, 0, 0, 1, 12, 0, 0, 0]).unwrap();
    let zeroed = [&whole[..last_function], &[0; 512]].concat();
    for counters in [&whole[..last_function], &zeroed] {
        build_with(counters).exits(1, &["summary", "build"]).says("ends before the last function");
    }
}

#[test]
fn the_empty_notes_of_a_link_time_step_are_no_damage() {
    let scratch = build_with(recorded("12-O0/flow.gcda"));
    scratch.put("build/t.wpa.gcno", "").put("build/t.ltrans0.ltrans.gcno", "");
    assert_eq!(totals(&scratch.summary(&["build", "--strict"])), WHOLE);
    scratch.put("build/t.gcno", "").exits(1, &["summary", "build"]).says("t.gcno");
}
