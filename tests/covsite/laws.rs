//! Seeded property tests: the merge laws, and what must hold of every reader.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const NAMES: [&str; 7] = ["f", "A::~A()", "_ZN1AD0Ev", "_ZN1AD2Ev", "_Z1gIiEvT_", "_Z1gIcEvT_", "put(int, int)"];

/// A test, a file and its records.
type Section = (u8, u8, Vec<String>);

fn count() -> impl Strategy<Value = u64> {
    prop_oneof![3 => Just(0), 4 => 1..9u64, 1 => Just(u64::MAX / 3)]
}

fn record() -> impl Strategy<Value = String> {
    let name = || prop::sample::select(&NAMES[..]);
    prop_oneof![
        (1..12u32, count()).prop_map(|(line, count)| format!("DA:{line},{count}")),
        (1..6u32, prop::option::of(6..12u32), name()).prop_map(|(start, end, name)| format!(
            "FN:{start},{}{name}",
            end.map(|end| format!("{end},")).unwrap_or_default()
        )),
        (count(), name()).prop_map(|(count, name)| format!("FNDA:{count},{name}")),
        (1..4u32, "e?[01]", "[01]|to [ab]", prop::option::of(count())).prop_map(
            |(line, block, branch, taken)| format!(
                "BRDA:{line},{block},{branch},{}",
                taken.map_or("-".into(), |taken| taken.to_string())
            )
        ),
        (1..3u32, "[tf]", count(), 0..2u32)
            .prop_map(|(line, sense, count, index)| format!("MCDC:{line},2,{sense},{count},{index},a, b")),
    ]
}

fn sections() -> impl Strategy<Value = Vec<Section>> {
    vec((0..3u8, 0..3u8, vec(record(), 1..10)), 2..8)
}

fn tracefile(sections: &[Section]) -> String {
    sections
        .iter()
        .map(|(test, file, records)| format!("TN:t{test}\nSF:/p/f{file}.cpp\n{}\nend_of_record\n", records.join("\n")))
        .collect()
}

/// llvm-cov's export of a program with some instantiations of one function. Each has some of its regions and
/// branches, in its own text and in a macro that it uses twice.
fn llvm_export() -> impl Strategy<Value = String> {
    let parts = || vec((0..3u32, 2..5u32, 1..3u32, count(), count()), 0..6);
    let instance = (prop::sample::select(&NAMES[4..6]), count(), any::<bool>(), parts(), parts());
    vec(instance, 1..4).prop_map(|instances| {
        let function = |(name, calls, is_swapped, regions, branches): (_, u64, bool, Vec<_>, Vec<_>)| {
            // The numbers of a function's files mean nothing.
            let file = |used: u32| if is_swapped { (3 - used) % 3 } else { used };
            let uses = (1..3).map(|used| json!([used + 1, 20, used + 1, 25, calls, 0, file(used), 1]));
            let region = |(used, line, column, count, _)| json!([line, column, line, 9, count, file(used), 0, 0]);
            let branch = |(used, line, column, yes, no)| json!([line, column, line, 9, yes, no, file(used), 0, 4]);
            let own = [json!([1, 1, 6, 2, calls, 0, 0, 0])].into_iter().chain(uses);
            (name, own.chain(regions.into_iter().map(region)).collect(), branches.into_iter().map(branch).collect())
        };
        crate::clang::export_of(&instances.into_iter().map(function).collect::<Vec<_>>(), None)
    })
}

/// The export of `reports`, each in a file of its own.
fn merged(reports: &[String], format: &str) -> String {
    let scratch = Scratch::new();
    reports.iter().enumerate().for_each(|(at, report)| _ = scratch.put(&format!("in/{at}"), report));
    scratch.ok(&["export", "in", "--format", format]).out
}

/// One report of each kind.
fn samples() -> Vec<String> {
    let files = [
        "genhtml-sites/ledger.info",
        "pasted-pages/browser-v2-aliases.txt",
        "genhtml-sites/v2.5/include/ledger.h.gcov.html",
        "genhtml-sites/v1.13/src/ledger.cpp.func.html",
        "v1/export.json",
    ];
    let read = files.iter().map(|file| std::fs::read_to_string(fixture(file)).unwrap());
    read.chain([small::GCOV, small::GCOVR, small::LLVM, small::COBERTURA].map(String::from)).collect()
}

fn line_total(summary: &Value) -> u64 {
    summary["totals"]["lines"]["total"].as_u64().unwrap_or(0)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn order_changes_nothing((sections, shuffled) in sections().prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle()))) {
        let reversed = |(test, file, records): &Section| tracefile(&[(*test, *file, {
            // The order of labelled branches says which numbered ones they are.
            let (branches, others): (Vec<_>, Vec<_>) = records.iter().cloned().partition(|record| record.starts_with("BRDA"));
            others.into_iter().rev().chain(branches).collect()
        })]);
        prop_assert_eq!(merged(&[tracefile(&sections)], "json"), merged(&shuffled.iter().map(reversed).collect::<Vec<_>>(), "json"));
    }

    #[test]
    fn merging_in_stages_equals_merging_at_once(sections in sections(), cut: prop::sample::Index) {
        let (first, second) = sections.split_at(1 + cut.index(sections.len() - 1));
        let stages = [first, second].map(|part| merged(&[tracefile(part)], "json"));
        prop_assert_eq!(merged(&stages, "json"), merged(&[tracefile(&sections)], "json"));
    }

    #[test]
    fn shards_of_mixed_formats_merge_as_the_whole_does(sections in sections(), shard_of in vec(0..3usize, 12)) {
        let scratch = Scratch::new();
        let others = [small::GCOV, small::GCOVR, small::LLVM, &small::COBERTURA.replace("/r&amp;d", "")].map(String::from);
        let tracefiles = sections.iter().map(|(_, file, records)| format!("SF:{}\n{}\nend_of_record\n", ["/p/a.c", "/p/a.c", "/p/b/a.c"][*file as usize], records.join("\n")));
        for (at, (report, shard)) in others.into_iter().chain(tracefiles).zip(&shard_of).enumerate() {

            scratch.put(&format!("in/{shard}/{at}/unit"), report.replace(r#""file":"a.c""#, r#""file":"/p/a.c""#));
        }
        for shard in shard_of[..4 + sections.len()].iter().collect::<BTreeSet<_>>() {
            scratch.ok(&["export", &format!("in/{shard}"), "--format", "json", "-o", &format!("shards/{shard}.json")]);
        }
        let [in_shards, at_once] = ["shards", "in"].map(|input| scratch.export(&[input]));
        prop_assert_eq!((&in_shards["files"], list(&in_shards["tests"]).len()), (&at_once["files"], list(&at_once["tests"]).len()));
    }

    #[test]
    fn regions_and_places_merge_in_any_order_and_in_stages(
        (mut reports, mut shuffled) in vec(llvm_export(), 2..5).prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle())),
        records in vec(record(), 0..10),
        cut: prop::sample::Index,
    ) {
        let tracefile = format!("SF:/p/a.c\nDA:1,0\n{}\nend_of_record\n", records.join("\n"));
        reports.push(tracefile.clone());
        shuffled.insert(cut.index(shuffled.len()), tracefile);
        let files = |reports: &[String]| {
            let scratch = Scratch::new();
            reports.iter().enumerate().for_each(|(at, report)| _ = scratch.put(&format!("in/{at}"), report));
            scratch.export(&["in", "--no-tests"])["files"].take()
        };
        let (first, second) = shuffled.split_at(1 + cut.index(shuffled.len() - 1));
        let at_once = files(&reports);
        prop_assert_eq!(&files(&shuffled), &at_once);
        prop_assert_eq!(&files(&[first, second].map(|part| merged(part, "json"))), &at_once);
    }

    #[test]
    fn a_region_has_the_sum_of_its_counts(report in llvm_export(), copies in 2..6u64) {
        let regions = |copies| serde_json::from_str::<Value>(&merged(&vec![report.clone(); copies as usize], "json")).unwrap()["files"][0]["regions"].take();
        let times = |region: &Value| json!([region[0], region[1].as_u64().unwrap().saturating_mul(copies)]);
        prop_assert_eq!(regions(copies), list(&regions(1)).iter().map(times).collect::<Value>());
    }

    #[test]
    fn counts_add_up_and_saturate(counts in vec(prop_oneof![0..9u64, u64::MAX / 3..i64::MAX as u64], 1..6)) {
        let reports: Vec<_> = counts.iter().map(|count| format!("SF:a.c\nFNDA:{count},f\nBRDA:1,0,0,{count}\nDA:1,{count}\nend_of_record\n")).collect();
        let file = &serde_json::from_str::<Value>(&merged(&reports, "json")).unwrap()["files"][0];
        let sum = json!(counts.iter().fold(0u64, |sum, count| sum.saturating_add(*count)));
        prop_assert_eq!([&file["lines"][0][1], &file["functions"][0]["calls"], &file["branches"][0]["taken"]], [&sum; 3]);
    }

    #[test]
    fn numbers_of_any_length_read_alike_with_either_line_end(numbers in vec((1..=u32::MAX, 0..32u32, 0..u64::MAX / 64, 0..60u32), 1..30)) {
        let numbers = numbers.iter().map(|(line, less, count, fewer)| ((line >> less).max(1), count >> fewer));
        let each = |form: &dyn Fn(u32, u64) -> String| numbers.clone().map(|(line, count)| form(line, count)).collect::<String>();
        let declared = each(&|line, _| format!("FN:{line},_Z1fILj{line}EEvv\n"));
        let counted = each(&|line, n| format!("FNDA:{n},_Z1fILj{line}EEvv\nDA:{line},{n}\nBRDA:{line},{line},{line},{n}\n"));
        let report = format!("SF:a.cpp\n{declared}{counted}end_of_record\n");
        let export = merged(std::slice::from_ref(&report), "lcov");
        prop_assert_eq!(&export, &merged(&[report.replace('\n', "\r\n")], "lcov"));
        for (line, _) in numbers.clone() {
            let sum: u64 = numbers.clone().filter(|(other, _)| *other == line).map(|(_, count)| count).sum();
            let has = |record: String| export.lines().any(|exported| exported == record);
            prop_assert!(has(format!("DA:{line},{sum}")) && has(format!("FNDA:{sum},_Z1fILj{line}EEvv")), "{}", export);
        }
    }

    #[test]
    fn a_line_lists_just_the_tests_that_ran_it(
        reach in vec((0..200usize, vec(prop_oneof![0..70usize, 0..200usize], 1..5)), 1..12),
        order in Just((0..200).collect::<Vec<usize>>()).prop_shuffle(),
    ) {
        let tests = reach.iter().map(|(first, steps)| steps.iter().map(|step| (first + step) % 200).collect());
        let tests: Vec<BTreeSet<usize>> = tests.collect();
        let section = |test: &usize| {
            let lines = tests.iter().zip(1..).map(|(tests, line)| format!("DA:{line},{}\n", u8::from(tests.contains(test))));
            format!("TN:t{test:03}\nSF:a.c\n{}end_of_record\n", lines.collect::<String>())
        };
        let export = merged(&[order.iter().map(section).collect()], "json");
        // Read back, the sets are added whole and not test by test.
        prop_assert_eq!(&merged(std::slice::from_ref(&export), "json"), &export);
        let export: Value = serde_json::from_str(&export).unwrap();
        let groups = list(&export["files"][0]["line_tests"]);
        prop_assert_eq!(groups.len(), tests.iter().collect::<BTreeSet<_>>().len());
        for (tests, line) in tests.iter().zip(1..) {
            let group = groups.iter().find(|group| list(&group["lines"]).contains(&json!(line))).unwrap();
            prop_assert_eq!(&group["tests"], &json!(tests));
        }
    }

    #[test]
    fn cobertura_written_and_read_back_keeps_its_lines(sections in sections()) {
        let report = tracefile(&sections) + "SF:/p/z.c\nDA:1,1\nend_of_record\n";
        let lines = |reports: &[String], most_hits: u64| -> Vec<(String, u64)> {
            let export = merged(reports, "lcov");
            let records = export.lines().filter_map(|line| line.strip_prefix("DA:")?.split_once(','));
            records.map(|(number, hits)| (number.into(), most_hits.min(hits.parse().unwrap()))).collect()
        };
        prop_assert_eq!(lines(&[merged(std::slice::from_ref(&report), "cobertura")], u64::MAX), lines(&[report], (1 << 31) - 1));
    }

    #[test]
    fn a_report_cut_anywhere_gives_no_more_and_never_less_in_silence(cut: prop::sample::Index) {
        for report in samples() {
            let scratch = Scratch::new();
            let whole = scratch.put("whole", &report).summary(&["whole"]);
            let kept = &report.as_bytes()[..cut.index(report.len())];
            let run = scratch.put("cut", kept).run(&["summary", "cut", "--format", "json"]);
            prop_assert!(run.status == 0 || run.status == 1 && run.err.contains("error:"));
            if run.status == 0 {
                let summary = run.json();
                prop_assert!(line_total(&summary) <= line_total(&whole));
                // A tracefile that ends between two sections is a whole tracefile.
                let is_whole = summary["totals"] == whole["totals"] || String::from_utf8_lossy(kept).rsplit("end_of_record").next().is_some_and(|rest| rest.len() < 6);
                prop_assert!(is_whole || !list(&summary["warnings"]).is_empty(), "{}", String::from_utf8_lossy(kept));
            }
        }
    }

    #[test]
    fn every_form_of_the_same_records_in_any_order_reads_alike(counts in vec(0..3u64, 1..9).prop_map(|counts| (1..).zip(counts).collect::<Vec<(u32, u64)>>()).prop_shuffle()) {
        let each = |form: &dyn Fn(u32, u64) -> String, between: &str| counts.iter().map(|(at, count)| form(*at, *count)).collect::<Vec<_>>().join(between);
        let json_lines = each(&|at, n| format!(r#"{{"count":{n},"line_number":{at}}}"#), ",");
        let regions = each(&|at, n| format!(r#"{{"name":"f{at}","count":{n},"regions":[[{at},1,{at},9]],"filenames":["a.c"]}}"#), ",");
        let of_lines = [
            format!(r#"{{"files":[{{"lines":[{json_lines}],"file":"a.c"}}],"gcc_version":"12"}}"#),
            format!(r#"{{"gcovr/format_version":"0.6","files":[{{"file":"a.c","lines":[{json_lines}]}}]}}"#),
            format!(r#"<coverage><class filename="a.c">{}</class></coverage>"#, each(&|at, n| format!(r#"<line hits="{n}" number="{at}"/>"#), "")),
        ];
        let of_functions = [
            format!(r#"{{"type":"llvm.coverage.json.export","data":[{{"functions":[{regions}],"files":[{{"filename":"a.c","segments":[]}}]}}]}}"#),
            format!("Function Name,Hit count\n{}", each(&|at, n| format!("f{at},{n}"), "\n")),
            format!("<table><tr><td>Function Name<td>Hit count{}</table>", each(&|at, n| format!("<tr><td>f{at}<td>{n}"), "")),
        ];
        let expected = format!("{}/{}", counts.iter().filter(|(_, count)| *count > 0).count(), counts.len());
        for (reports, expected) in [(of_lines, format!("lines {expected}")), (of_functions, format!("functions {expected} symbols {expected}"))] {
            for report in reports {
                prop_assert_eq!(&totals(&Scratch::new().put("a", &report).summary(&["a", "--strict"])), &expected, "{}", report);
            }
        }
    }

    #[test]
    fn a_line_is_followed_through_any_diff(edits in vec(0..3u8, 1..30)) {
        // 0 keeps a line, 1 deletes it and 2 adds one. Every old line ran and no new one does, so the kept ones are lost.
        let count = |skipped: u8| edits.iter().filter(|edit| **edit != skipped).count();
        let (old, new) = (count(2), count(1));
        let body: String = edits.iter().map(|edit| [" x\n", "-x\n", "+x\n"][*edit as usize]).collect();
        let ran = edits.iter().filter(|edit| **edit != 1).zip(1..).map(|(edit, line)| format!("DA:{line},{}|", edit / 2));
        let scratch = Scratch::tracing(&format!("SF:a.c|{}DA:99,1|end_of_record", ran.collect::<String>()));
        scratch.put("old", lines(&format!("SF:a.c|{}FN:1,f|end_of_record", (1..=old).map(|line| format!("DA:{line},1|")).collect::<String>())));
        scratch.put("diff", format!("--- a/a.c\n+++ b/a.c\n@@ -1,{old} +1,{new} @@\n{body}"));
        let summary = scratch.summary(&["a.info", "--baseline", "old", "--diff", "diff"]);
        let (kept, added) = (old + new - edits.len(), edits.len() - old);
        prop_assert_eq!((&summary["lost_lines"], &summary["patch"]), (&json!(kept), &json!({"hit": added, "total": added})));
    }
}
