//! `--denoise`, patterns and markers.

use crate::support::*;

/// A source whose lines start with their records: `count branches | text`. A branch is its count, after `f` if it
/// falls through or `e` if an exception takes it.
fn measured(functions: &str, listing: &str) -> Scratch {
    let (mut records, mut source) = (format!("SF:a.cpp|{functions}"), String::new());
    for (row, line) in listing.lines().zip(1..) {
        let (figures, text) = row.split_once('|').unwrap();
        let mut figures = figures.split_whitespace();
        records.extend(figures.next().map(|count| format!("|DA:{line},{count}")));
        for (branch, index) in figures.zip(0..) {
            let taken = branch.trim_start_matches(['e', 'f']);
            records += &format!("|BRDA:{line},{}0,{index},{taken}", &branch[..branch.len() - taken.len()]);
        }
        source += &format!("{text}\n");
    }
    let scratch = Scratch::tracing(&(records + "|end_of_record"));
    scratch.put("a.cpp", source);
    scratch
}

/// The lines that never ran, and the line of each branch.
fn left(scratch: &Scratch, flags: &[&str]) -> (Vec<u32>, Vec<u32>) {
    let export = scratch.ok(&[&["export", "a.info", "--format", "lcov"], flags].concat()).out;
    let lines = |tag: &str, end: &str| {
        let records = export.lines().filter(|record| record.ends_with(end));
        records.filter_map(|record| record.strip_prefix(tag)?.split(',').next()?.parse().ok()).collect()
    };
    (lines("DA:", ",0"), lines("BRDA:", ""))
}

fn greeting() -> Scratch {
    measured(
        "FN:1,7,greet|FNDA:2,greet",
        "2             | std::string greet(const char *who, bool loud) {
         2 f2 0        |   assert(who);
         2 f2 e0       |   std::string s = \"if ? \"; // while
         2 f2 e0 f1 1  |   if (s.size() > loud)
         1 f1 e0       |     s += who;
         2             |   return s;
         0             | }",
    )
}

#[test]
fn a_fully_tested_function_reaches_every_line_and_branch() {
    let scratch = greeting();
    assert_eq!(totals(&scratch.summary(&["a.info", "--denoise"])), "lines 6/6 functions 1/1 symbols 1/1 branches 2/2");
    assert!(!scratch.build(&["a.info", "--denoise"]).says("1 line, 8 branches (--denoise)").err.contains("points"));
    assert!(scratch.read("site/reports.html").contains("1 line, 8 branches"));
    scratch.put("covsite.toml", "denoise = true");
    assert_eq!(left(&scratch, &["--config", "covsite.toml"]), (vec![], vec![4, 4]));
}

#[test]
fn build_suggests_the_flag_only_where_it_matters() {
    assert_eq!(greeting().build(&["a.info"]).err.matches("branch coverage by about 40 points").count(), 1);
    assert!(!greeting().ok(&["summary", "a.info"]).err.contains("--denoise"));
    assert!(!measured("TN:", "1 f1 0 | if (a) b;").build(&["a.info"]).err.contains("--denoise"));
}

#[test]
fn genhtml_filters_are_the_two_halves() {
    let scratch = greeting();
    let run = |filter| scratch.ok(&["genhtml", "a.info", "--filter", filter]);
    run("brace").says("left out 1 line (--filter)");
    run("branch,trivial").says("left out 8 branches (--filter)").says("--filter trivial is not supported");
    run("brace,branch").says("left out 1 line, 8 branches");
}

#[test]
fn what_may_be_a_real_gap_stays() {
    for listing in [
        "1 f1 0 | return size(\n | a)\n | ? 1 : 0;",
        " | V v = {a ? 1 : 2,\n1 1 0 | 3};",
        "1 1 0 | RETURN_IF_ERROR(a);",
        "1 1 0 | list_for_each(a, b) { c; }",
        " | #define twice(a) (a ? 2 : 0)\n1 1 0 | int b = twice(a);",
        "1 f1 0 | a.inlined();",
        "1 f1 e0 | try { a.b(); } catch (...) {}",
        "1 f1 e0 f1 e0 | if (a.b()) c.d();",
        "1 f1 0 | if (a) assert(b);",
        " | struct S {\n | S(int a) { if (a) b = 1; }\n1 1 0 | int b = 0;\n | };",
        " | void f() {\n1 | if (a)\n1 | return;\n0 | }",
        " | int f() {\n0 | return a;\n0 | }",
        " | void f() {\n1 | exit(0);\n0 | }",
    ] {
        let scratch = measured("TN:", listing);
        assert_eq!(left(&scratch, &["--denoise"]), left(&scratch, &[]), "{listing}");
    }
}

#[test]
fn unmarked_checks_go_where_no_macro_can_be() {
    let listing = "1 | void known() {\n1 1 0 | s += t;\n1 1 0 1 0 | known(a.b());\n1 1 0 | unknown();\n1 1 0 1 0 | if (a.b()) c;\n1 | }";
    assert_eq!(left(&measured("FN:1,known|FNDA:1,known", listing), &["--denoise"]).1, [4, 4, 5, 5, 5, 5]);
}

#[test]
fn without_the_measured_source_only_marked_checks_go() {
    let scratch = greeting();
    let source = scratch.read("a.cpp");
    for edited in
        [format!("// New\n{source}"), format!("int a;\n{source}"), source.replace("  if", "  a;\n if"), String::new()]
    {
        scratch.put("a.cpp", &edited);
        assert_eq!(left(&scratch, &["--denoise"]), (vec![7], vec![2, 2, 4, 4]), "{edited}");
        scratch.ok(&["summary", "a.info", "--denoise"]).says("keeps what is in doubt in a.cpp");
    }
    std::fs::remove_file(scratch.path("a.cpp")).unwrap();
    scratch.ok(&["summary", "a.info", "--denoise"]).says("a.cpp (no source)");
}

#[test]
fn a_function_inside_a_macro_is_no_sign_of_an_edit() {
    let scratch =
        measured("FN:2,get|FNDA:1,get", " | #define GETTER(name) \\\n1 | int name() { return 1; }\n1 1 0 | assert(a);");
    assert!(left(&scratch, &["--denoise"]).1.is_empty());
}

#[test]
fn a_baseline_that_keeps_its_noise_is_named() {
    let scratch = greeting();
    scratch.put("old.info", scratch.read("a.info").replace("FN:1,7", "FN:3,7"));
    scratch.ok(&["summary", "a.info", "--denoise", "--baseline", "old.info"]).says("the baseline keeps the noise");
}

#[test]
fn patterns_match_anywhere_in_a_line() {
    let scratch = greeting();
    assert_eq!(left(&scratch, &["--exclude-lines", r"^\s*\}$", "--exclude-lines", "who|string"]), (vec![], vec![4; 4]));
    assert_eq!(left(&scratch, &["--exclude-branches", "s[ .]"]), (vec![7], vec![2, 2]));
    assert!(totals(&scratch.summary(&["a.info", "--exclude-lines", "greet"])).starts_with("lines 5/6 functions 1/1"));
    scratch.exits(1, &["summary", "a.info", "--exclude-lines", "("]).says("--exclude-lines needs a regular expression");
}

#[test]
fn a_marked_function_goes_but_not_its_lambda() {
    let scratch = measured(
        "FN:1,6,_Z1fv|FN:2,4,_ZZ1fvENKUlvE_clEv|FN:7,9,_Z1gv",
        "0 | void f() { // GCOVR_EXCL_FUNCTION\n0 | auto l = [] {\n0 | a;\n | };\n0 0 0 | if (b) c;\n0 | }
         0 | void g() { // GCOVR_EXCL_BR_FUNCTION\n0 0 0 | if (b) c; // GCOVR_EXCL_FUNCTION\n0 | }",
    );
    assert_eq!(left(&scratch, &["--exclusion-markers"]), (vec![2, 3, 7, 8, 9], vec![]));
    scratch.ok(&["summary", "a.info", "--exclusion-markers"]).says("1 function").says("a.cpp:8 (no function starts");
}

#[test]
fn a_stated_number_of_missed_branches_must_be_right() {
    let scratch = measured(
        "TN:",
        "1 1 0 | a; // GCOVR_EXCL_BR_WITHOUT_HIT: 1/2\n1 0 0 | b; // GCOVR_EXCL_BR_WITHOUT_HIT: 1/2
         1 1 0 | c; // GCOVR_EXCL_BR_WITHOUT_HIT",
    );
    assert_eq!(left(&scratch, &["--exclusion-markers"]).1, [2, 2, 3, 3]);
    scratch.ok(&["summary", "a.info", "--exclusion-markers"]).says("a.cpp:2 (its branches without a hit are 2/2)");
}

#[test]
fn the_branch_to_a_marked_line_goes() {
    let scratch = measured(
        "TN:",
        "1 1 0 0 | switch (a) {\n1 | case 1:\n1 1 0 | if (b) c;\n0 | case 2: break;
         0 | default: // GCOVR_EXCL_BR_SOURCE\n0 | d;\n0 | e; // GCOVR_EXCL_BR_SOURCE\n | }",
    );
    assert_eq!(left(&scratch, &["--exclusion-markers"]).1, [1, 1, 3, 3]);
    scratch.ok(&["summary", "a.info", "--exclusion-markers"]).says("a.cpp:7 (no missed branch");
}
