//! Product code comes first, and each gap is ranked once.

use crate::identity::section;
use crate::support::*;

fn project() -> Scratch {
    let scratch = Scratch::new();
    let files = [("db/table.cc", &[1, 0][..]), ("db/table_test.cc", &[0; 4]), ("third_party/zlib/inflate.c", &[0, 0])];
    scratch.put("in/a.info", files.map(|(path, counts)| section(path, counts)).concat());
    scratch
}

#[test]
fn only_product_code_counts_and_the_settings_overrule_the_names() {
    let scratch = project();
    let run = scratch.ok(&["summary", "in", "--format", "json"]);
    run.says("set aside 1 test file (db/table_test.cc), 1 third-party file (third_party/); --all-code");
    assert_eq!((totals(&run.json()).as_str(), &run.json()["all"]["lines"]["total"]), ("lines 1/2", &8.into()));
    assert_eq!(totals(&scratch.summary(&["in", "--all-code"])), "lines 1/8");
    assert_eq!(totals(&scratch.summary(&["in", "--as-recorded", "--product-only"])), "lines 1/2");
    assert_eq!(totals(&scratch.summary(&["in", "--exclude", "table.cc"])), "lines 0/6");
    scratch.put("in/covsite.toml", "[code]\nproduct = ['zlib']\ntest = ['db']\n");
    assert_eq!(totals(&scratch.summary(&["in"])), "lines 0/2");
    scratch.put("in/covsite.toml", "as_recorded = true");
    assert_eq!(totals(&scratch.summary(&["in"])), "lines 1/8");
    assert_eq!(totals(&scratch.summary(&["in", "--product-only"])), "lines 1/2");
}

#[test]
fn other_code_has_its_pages_and_stays_in_the_json_export_alone() {
    let scratch = project();
    scratch.put("db/table_test.cc", "a;\nb;\nc;\nexpect_this;\n").build(&["in"]);
    assert!(scratch.read("site/index.html").contains("#other>2 files of tests and other code<"));
    assert!(scratch.read("site/not-counted.html").contains("table_test.cc"));
    assert!(!scratch.read("site/files.html").contains("table_test.cc"));
    let page = scratch.page("file/table-test-cc");
    assert!(page.contains("expect_this") && page.contains("Not counted: test code"));
    assert!(!scratch.ok(&["export", "in", "--format", "lcov"]).out.contains("table_test"));
    scratch.ok(&["export", "in", "--format", "json", "-o", "kept.json"]);
    assert_eq!(totals(&scratch.summary(&["kept.json", "--all-code"])), "lines 1/8");
}

#[test]
fn a_macro_s_constructor_does_not_claim_the_body() {
    let scratch =
        Scratch::tracing("SF:a.cc|FN:1,_ZN1TC2Ev|FN:1,_ZN1TD2Ev|FN:1,_ZN1T4BodyEv|DA:1,0|DA:2,0|DA:3,0|end_of_record");
    let export = scratch.export(&["a.info"]);
    let ends: Vec<_> = list(&export["files"][0]["functions"])
        .iter()
        .map(|f| format!("{} {}", text(&f["name"]), f["end_line"]))
        .collect();
    assert_eq!(ends, ["Body 3", "T 1", "~T 1"]);
}

#[test]
fn a_lambda_from_each_compiler_is_one_function() {
    let of_gcc = "SF:a.cc|FN:7,_ZZ1gvENKUliE_clEi|FNDA:1,_ZZ1gvENKUliE_clEi|end_of_record";
    let of_clang = "SF:a.cc|FN:7,_ZZ1gvENK3$_4clEi|FN:9,_ZZ1gvENK3$_5clEi|end_of_record";
    assert_eq!(
        totals(&Scratch::tracing(&format!("{of_gcc}|{of_clang}")).summary(&["a.info"])),
        "functions 1/2 symbols 1/3"
    );
}

#[test]
fn functions_that_a_macro_writes_only_into_tests_are_no_product() {
    let header = "#define MAKE_(name) \\\n  int name() { return 1; }\n#define CASE(name) MAKE_(name)\n\
                  #define GETTER(name) int name() { return 2; }\nint own() { return 3; }\n";
    let written = "FN:2,_Z1av|FN:2,_Z1bv|FN:4,_Z1cv|FN:4,_Z1dv|FNDA:1,_Z1av|FNDA:1,_Z1bv|FNDA:1,_Z1cv";
    let of_header = format!("SF:lib.h|{written}|FN:5,_Z3ownv|DA:2,2|DA:4,1|DA:5,0|end_of_record");
    let scratch = Scratch::tracing(&format!("{of_header}|SF:a_test.cc|DA:2,1|end_of_record"));
    scratch.put("lib.h", header).put("a_test.cc", "CASE(a) CASE(b) GETTER(c)\nint main() {}\n");
    // This source has no record, since clang places its function in the header.
    scratch.put("getters.cc", "GETTER(d)\n");
    assert_eq!(totals(&scratch.summary(&["a.info"])), "lines 2/3 functions 1/3 symbols 1/3");
    assert_eq!(totals(&scratch.summary(&["a.info", "--all-code"])), "lines 3/4 functions 3/5 symbols 3/5");
}

#[test]
fn a_program_whose_name_ends_in_test_is_a_test() {
    let program = |name: &str| format!("SF:{name}|FN:1,main|DA:1,1|end_of_record");
    let scratch = Scratch::tracing(&format!(
        "{}|{}|SF:selftest.c|DA:1,0|end_of_record",
        program("xmltest.cpp"),
        program("get_latest.c")
    ));
    scratch.ok(&["summary", "a.info"]).says("set aside 1 test file (xmltest.cpp)");
}
