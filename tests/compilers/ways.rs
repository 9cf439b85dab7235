//! The ways in, on real builds.

use serde_json::json;

use crate::support::*;

const STORE: &str = "\
static int merge(int n) {
  return n * 2;
}
static int legacy(int n) {
  return n * 3;
}
int put(int open, int full, int n) {
  if (n > 9) {
    n = 9;
  } else if (open &&
             full) {
    n = merge(n);
  }
  return n;
}
int main(void) { return put(1, 0, 0) + put(0, 0, 10) - 9; }
";

#[test]
fn both_compilers_lead_to_the_same_condition() {
    for compile in ["gcc --coverage", "clang -fprofile-instr-generate -fcoverage-mapping"] {
        let scratch = Scratch::new();
        scratch.put("store.c", STORE);
        scratch.sh(&format!("mkdir build && {compile} store.c -o build/t && covsite run build --name puts -- build/t"));
        let next = scratch.next(&["reports"]);
        let (gap, dead) = (&next["gaps"][0], &next["unreferenced"][0]);
        let found = json!([
            gap["name"],
            gap["needs"],
            gap["behind"][0]["name"],
            gap["tests"],
            dead["name"],
            list(&next["gaps"]).len()
        ]);
        assert_eq!(found, json!(["put", true, "merge", ["puts"], "legacy", 1]), "{compile}: {next}");
        assert!(text(&gap["text"]).ends_with("full"), "{gap}");
        if compile.starts_with("clang") {
            assert_eq!(json!([gap["text"], gap["line"]]), json!(["full", 11]));
        }
    }
}

#[test]
fn a_build_folder_is_not_called_reports() {
    let scratch = Scratch::new();
    scratch.put("store.c", STORE).sh("mkdir build && gcc --coverage store.c -o build/t && build/t");
    assert!(scratch.ok(&["summary", "build"]).out.contains("1 source file from the build's counters"));
}
