//! llvm-cov's regions, and its branches by place.

use serde_json::{Value, json};

use crate::support::*;

fn detail(name: &str) -> String {
    fixture(&format!("clang/{name}"))
}

fn figure(of: &Value, metric: &str) -> String {
    format!("{}/{}", of["totals"][metric]["hit"], of["totals"][metric]["total"])
}

/// An export of `/p/a.c`, whose summary states `branches`. Each function is its name, regions and branches.
pub fn export_of(functions: &[(&str, Value, Value)], branches: Option<usize>) -> String {
    let function = |(name, regions, branches): &(&str, Value, Value)| {
        let filenames = ["/p/a.c"; 3];
        json!({"name": name, "count": regions[0][4], "regions": regions, "branches": branches, "filenames": filenames})
    };
    let summary = json!({"branches": branches.map(|count| json!({"count": count}))});
    let file = json!({"filename": "/p/a.c", "segments": [[1, 1, 1, true, true, false]], "summary": summary});
    let data = json!([{"files": [file], "functions": functions.iter().map(function).collect::<Vec<_>>()}]);
    json!({"data": data, "type": "llvm.coverage.json.export", "version": "3.1.0"}).to_string()
}

#[test]
fn totals_are_those_of_llvm_cov_with_instantiations_added_up() {
    // llvm-cov has one hit less of each, since it takes the better instantiation of `larger`.
    for (report, branches) in [("19.json", "15/22"), ("22.json", "19/26")] {
        let summary = Scratch::new().summary(&[&detail(report), "--strict"]);
        assert_eq!(["branches", "regions", "mcdc"].map(|metric| figure(&summary, metric)), [branches, "39/43", "2/5"]);
    }
}

#[test]
fn regions_are_null_unless_measured() {
    for report in ["19.info", "19-skip-functions.json.gz"] {
        assert_eq!(Scratch::new().summary(&[&detail(report)])["totals"].get("regions"), Some(&Value::Null));
    }
}

#[test]
fn a_constructor_has_its_body_after_its_initialisers() {
    let export = Scratch::new().export(&[&detail("19.json")]);
    assert_eq!(["lines", "regions"].map(|metric| figure(scope(&export, "Gate"), metric)), ["4/6", "3/4"]);
}

#[test]
fn without_functions_a_macro_still_has_its_branches_at_each_use() {
    let [whole, bare] =
        ["19.json", "19-skip-functions.json.gz"].map(|report| Scratch::new().export(&[&detail(report)]));
    let in_macros = |export: &Value| -> Vec<Value> {
        list(&export["files"][0]["branches"])
            .iter()
            .filter(|branch| list(&branch["place"]).len() > 4)
            .cloned()
            .collect()
    };
    assert_eq!((in_macros(&bare).len(), in_macros(&bare)), (8, in_macros(&whole)));
}

#[test]
fn branches_of_two_programs_pair_by_place() {
    let body = || json!([[1, 1, 3, 2, 1, 0, 0, 0]]);
    let (left, right) =
        (json!([2, 7, 2, 12, 1, 0, 0, 0, 4]), |taken: u8| json!([2, 16, 2, 21, taken, 1 - taken, 0, 0, 4]));
    let both = || json!([left, right(1)]);
    let scratch = Scratch::new();
    scratch.put("a.json", export_of(&[("_Z1fIiEvv", body(), both()), ("_Z1fIlEvv", body(), both())], None));
    scratch.put("b.json", export_of(&[("_Z1fIcEvv", body(), json!([right(0)]))], None));
    let export = scratch.export(&["a.json", "b.json"]);
    let taken: Vec<_> = list(&export["files"][0]["branches"]).iter().map(|branch| &branch["taken"]).collect();
    assert_eq!(taken, [2, 0, 2, 1]);
}

#[test]
fn an_lcov_export_of_the_same_run_changes_no_figure() {
    let scratch = Scratch::new();
    scratch.ok(&["export", &detail("22.json"), "--format", "lcov", "-o", "own.info"]).says("no regions");
    for (json, lcov) in [
        (detail("19.json"), detail("19.info")),
        (detail("22.json"), detail("22.info")),
        (detail("22.json"), "own.info".into()),
        (fixture("googletest/llvm/export.json.gz"), fixture("googletest/llvm/export.lcov.gz")),
    ] {
        assert_eq!(scratch.summary(&[&json, &lcov])["totals"], scratch.summary(&[&json])["totals"], "{lcov}");
    }
}

#[test]
fn a_tracefile_adds_its_hits_only_where_it_is_numbered_alike() {
    let branches = |records: &str| {
        let scratch = Scratch::tracing(&format!("SF:/p/detail.cpp|{records}|end_of_record"));
        figure(&scratch.summary(&["a.info", &detail("19.json")]), "branches")
    };
    assert_eq!(branches("BRDA:22,0,0,1|BRDA:22,0,1,0"), "16/22");
    assert_eq!(branches("BRDA:22,f0,0,1|BRDA:22,0,1,0"), "15/22");
    assert_eq!(branches("BRDA:21,0,0,1|BRDA:21,0,1,0"), "15/22");
    assert_eq!(branches("BRDA:21,0,0,1|BRDA:21,0,1,1"), "16/22");
}

#[test]
fn a_real_gap_stays_beside_a_constant_side() {
    let missed = |functions: &[(&str, Value, Value)]| -> Vec<u64> {
        let export = Scratch::new().put("a.json", export_of(functions, Some(3))).export(&["a.json"]);
        let missed = list(&export["files"][0]["branches"]).iter().filter(|branch| branch["taken"] == 0);
        missed.map(|branch| branch["line"].as_u64().unwrap()).collect()
    };
    // `if (…) x;` with a condition of this width that was never true.
    let with_if = |name, line: u32, width: u32| {
        let regions = json!([[line, 1, line, 40, 1, 0, 0, 0], [line, 30, line, 31, 0, 0, 0, 0]]);
        (name, regions, json!([[line, 9, line, 9 + width, 0, 1, 0, 0, 4]]))
    };
    let do_while = ("g", json!([[2, 1, 2, 40, 1, 0, 0, 0]]), json!([[2, 30, 2, 31, 0, 1, 0, 0, 4]]));
    let regions = json!([[2, 1, 2, 40, 1, 0, 0, 0], [2, 9, 2, 10, 5, 0, 0, 0]]);
    let endless = ("g", regions, json!([[2, 9, 2, 10, 5, 0, 0, 0, 4]]));
    assert_eq!(missed(&[with_if("f", 1, 1), do_while]), [1]);
    assert_eq!(missed(&[with_if("f", 1, 1), endless]), [1]);
    // Nothing tells which of the two is constant.
    assert_eq!(missed(&[with_if("f", 1, 9), with_if("g", 2, 9)]), [1, 2]);
}

#[test]
fn the_export_reads_back_with_nothing_lost() {
    let scratch = Scratch::new();
    scratch.ok(&["export", &detail("22.json"), "--format", "json", "-o", "a.json"]);
    let file = &scratch.export(&["a.json"])["files"][0];
    assert_eq!(file, &serde_json::from_str::<Value>(&scratch.read("a.json")).unwrap()["files"][0]);
    assert_eq!(["regions", "test_vectors", "instantiations"].map(|key| list(&file[key]).len()), [43, 4, 2]);
}

#[test]
fn excluded_lines_lose_their_regions() {
    let source = std::fs::read_to_string(detail("detail.cpp")).unwrap();
    let scratch = Scratch::new();
    scratch.put("detail.cpp", source.replace("third = 0;", "third = 0; // LCOV_EXCL_LINE"));
    let regions =
        figure(&scratch.summary(&[&detail("19.json"), "--exclusion-markers", "--source-root", "."]), "regions");
    assert_eq!(regions, "37/40");
}

#[test]
fn presumed_lines_count_until_a_report_has_the_functions_code() {
    let report = |lines: Value, presumed: Value| {
        let symbol = |name: &str, line: u32| json!({"name": name, "calls": 0, "line": line, "end_line": line + 2});
        let symbols = [symbol("used", 1), symbol("unused", 4)];
        let file = json!({"path": "a.h", "lines": lines, "presumed_lines": presumed, "other_symbols": symbols});
        json!({"schema": 1, "totals": {}, "files": [file]}).to_string()
    };
    let scratch = Scratch::new();
    scratch.put("seen.json", report((1..=6).map(|line| json!([line, 0])).collect(), (1..=6).collect()));
    scratch.put("code.json", report(json!([[1, 7], [3, 7]]), json!([])));
    scratch.ok(&["export", "seen.json", "--format", "json", "-o", "shard.json"]);
    assert_eq!(figure(&scratch.summary(&["seen.json"]), "lines"), "0/6");
    for seen in ["seen.json", "shard.json"] {
        assert_eq!(figure(&scratch.summary(&[seen, "code.json"]), "lines"), "2/5");
    }
}
