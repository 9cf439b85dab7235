//! What users stored with a release opens in every later one. The fixtures never change.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const TOTALS: &str = "lines 8/10 functions 5/5 symbols 5/8 branches 3/7 mcdc 1/2";

/// Whether `new` has all that `old` has; it may have more fields.
fn keeps(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| keeps(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| keeps(new, old))
        }
        _ => new == old,
    }
}

fn stored(name: &str) -> String {
    fs::read_to_string(fixture(&format!("v1/{name}"))).unwrap()
}

#[test]
fn exports_of_version_1() {
    let export = Scratch::new().export(&[&fixture("v1/export.json"), "--strict"]);
    assert!(keeps(&export, &serde_json::from_str(&stored("export.json")).unwrap()));
    assert_eq!(totals(&export), TOTALS);
    assert_eq!(totals(&Scratch::new().summary(&[&fixture("v1/export.info"), "--strict"])), TOTALS);
    Scratch::new()
        .put("a", stored("export.json").replace("\"schema\":1", "\"schema\":9"))
        .exits(1, &["summary", "a"])
        .says("upgrade covsite");
}

#[test]
fn history_of_version_1() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record");
    scratch.put("h.json", stored("history.json")).ok(&[
        "summary",
        "a.info",
        "--history",
        "h.json",
        "--label",
        "now",
        "--date",
        "2099-01-01",
    ]);
    let [new, old] =
        [scratch.read("h.json"), stored("history.json")].map(|text| serde_json::from_str::<Value>(&text).unwrap());
    assert!(keeps(&new["runs"][0], &old["runs"][0]) && new["runs"][1]["label"] == json!("now"));
}

#[test]
fn settings_of_version_1() {
    let scratch = Scratch::new();
    ["covsite.toml", "notes.md", "export.json"].iter().for_each(|name| _ = scratch.put(name, stored(name)));
    scratch.build(&["."]).says("line coverage of Gate is 66.7% (2/3), at least 66.6%");
    assert!(scratch.page("component/gate").contains("<strong>drops</strong>"));
    assert!(scratch.page("file/gate-cpp").contains("https://example.org/blob/src/gate.cpp#L{line}"));
}

#[test]
fn manifest_and_page_urls_of_version_1() {
    let (scratch, manifest) = (Scratch::new(), stored("manifest.txt"));
    manifest.lines().skip(1).for_each(|path| _ = scratch.put(&format!("site/{path}"), "old"));
    scratch.put("site/covsite-manifest.txt", &manifest).build(&[&fixture("v1/export.json"), "--include", "gate.cpp"]);
    let site = scratch.tree("site");
    assert!(site.values().all(|content| content != "old"));
    assert!(manifest.lines().filter(|path| path.ends_with(".html")).all(|path| site.contains_key(path)));
}
