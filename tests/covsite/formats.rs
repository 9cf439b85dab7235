//! JSON and XML reports.

use serde_json::json;

use crate::support::*;

#[test]
fn each_format_gives_its_lines_functions_and_branches() {
    let common = "lines 1/2 functions 1/1 symbols 1/1 branches 1/2";
    let cases = [
        (small::GCOV, "/p/a.c", " mcdc 3/4"),
        (small::GCOVR, "a.c", ""),
        (small::LLVM, "/p/a.c", ""),
        (small::COBERTURA, "/p/r&d/a.c", ""),
    ];
    for (report, path, more) in cases {
        for bytes in [report.as_bytes().to_vec(), utf16(report), gzip(report.as_bytes())] {
            let export = Scratch::new().put("in/report", bytes).export(&["in", "--strict"]);
            let (file, function) = (&export["files"][0], &export["files"][0]["functions"][0]);
            assert_eq!(
                (totals(&export), text(&file["path"]), &file["lines"]),
                (format!("{common}{more}"), path, &json!([[2, 2], [3, 0]]))
            );
            assert_eq!(
                [&function["name"], &function["calls"], &function["end_line"]],
                [&json!("f"), &json!(2), &json!(3)]
            );
        }
    }
}

#[test]
fn llvm_json_agrees_with_the_lcov_export_of_the_same_run() {
    let scratch = Scratch::new();
    let [from_json, from_lcov] = ["json", "lcov"]
        .map(|format| scratch.export(&[&fixture(&format!("googletest/llvm/export.{format}.gz")), "--as-recorded"]));
    assert!(totals(&from_json).ends_with("mcdc 12/303"));
    for (json, lcov) in list(&from_json["files"]).iter().zip(list(&from_lcov["files"])) {
        assert_eq!(
            (&json["path"], &json["lines"], &json["totals"]["symbols"]),
            (&lcov["path"], &lcov["lines"], &lcov["totals"]["symbols"])
        );
        // The tracefile lists each instantiation's branches by themselves.
        let taken = |file: &serde_json::Value| {
            let mut by_line = std::collections::BTreeMap::<_, u64>::new();
            for branch in file["branches"].as_array().into_iter().flatten() {
                *by_line.entry(branch["line"].as_u64()).or_default() += branch["taken"].as_u64().unwrap_or(0);
            }
            by_line
        };
        assert_eq!(taken(json), taken(lcov));
    }
}

#[test]
fn documents_on_several_lines_add_up() {
    let export = Scratch::new().put("a.json", format!("{0}\n{0}", small::GCOV)).export(&["a.json"]);
    assert_eq!(export["files"][0]["lines"], json!([[2, 4], [3, 0]]));
}

#[test]
fn a_cut_document_is_an_error_and_the_other_reports_are_used() {
    for report in [small::GCOV, small::GCOVR, small::LLVM, small::COBERTURA] {
        let scratch = Scratch::new();
        scratch.put("in/cut", &report[..report.len() / 3]).put("in/good", lines("SF:z.c|DA:1,1|end_of_record"));
        let summary = scratch.exits(1, &["summary", "in", "--format", "json"]).says("error: cut:").json();
        assert_eq!((totals(&summary).as_str(), &summary["errors"][0]["code"]), ("lines 1/1", &json!("unreadable")));
    }
}

#[test]
fn xml_entities_are_never_expanded() {
    let scratch = Scratch::new();
    scratch.put("secret", "hunter2");
    for definition in ["SYSTEM \"secret\"", "\"hunter2\""] {
        let report = small::COBERTURA
            .replace("<coverage>", &format!("<!DOCTYPE coverage [<!ENTITY e {definition}>]><coverage>"))
            .replace("r&amp;d", "&e;");
        let run = scratch.put("a.xml", report).exits(1, &["export", "a.xml", "--format", "json"]);
        assert!(!run.says("entity").out.contains("hunter2"));
    }
}

#[test]
fn a_function_may_be_named_like_a_key() {
    let function =
        |name| format!(r#"{{"name":"{name}","count":0,"regions":[[9,1,9,2,0,0,0,0]],"filenames":["/p/a.c"]}},"#);
    let functions = ["schema", "path", "totals"].map(function).concat();
    let report = small::LLVM.replace("\"functions\":[", &format!("\"functions\":[{functions}"));
    assert_eq!(Scratch::new().put("a.json", report).summary(&["a.json"])["totals"]["functions"]["total"], 4);
}

#[test]
fn cobertura_invents_neither_misses_nor_hits() {
    let scratch = Scratch::tracing("SF:/p/r&d/a.c|BRDA:2,0,0,0|BRDA:2,0,1,2|DA:2,2|end_of_record");
    scratch.put("a.xml", small::COBERTURA.replace("<methods>", "<methods><method name=\"lineless\"><lines/></method>"));
    let run = scratch.ok(&["summary", "a.xml", "a.info", "--format", "json"]);
    assert_eq!(totals(&run.says("1 record of methods").json()), "lines 1/2 functions 1/1 symbols 1/1 branches 1/2");
}
