//! A function that never ran gets no hits from another one on its lines.

use crate::support::*;

/// One text, compiled as `Used::get` and as `Idle::get`.
const TWICE: &str = "SF:a.cc|FN:1,3,_ZNK4Used3getEv|FN:1,3,_ZNK4Idle3getEv|FN:5,5,_ZNK4Idle4sizeEv|\
    FNDA:2,_ZNK4Used3getEv|FNDA:1,_ZNK4Idle4sizeEv|DA:1,2|DA:2,2|DA:3,2|DA:5,1|BRDA:2,0,0,1|BRDA:2,0,1,1|end_of_record";

/// `Used::get 3/3`, for each function.
fn lines_of_functions(scratch: &Scratch, input: &str) -> Vec<String> {
    let export = scratch.export(&[input]);
    let functions = list(&export["files"][0]["functions"]).iter();
    functions.map(|f| format!("{} {}/{}", qualified(f), f["lines"]["hit"], f["lines"]["total"])).collect()
}

#[test]
fn neither_the_function_nor_its_class_has_those_hits() {
    let scratch = Scratch::tracing(TWICE);
    assert_eq!(lines_of_functions(&scratch, "a.info"), ["Idle::get 0/3", "Used::get 3/3", "Idle::size 1/1"]);
    let export = scratch.export(&["a.info"]);
    assert_eq!(totals(scope(&export, "Idle")), "lines 1/4 functions 1/2 symbols 1/2 branches 0/2");
    assert_eq!(totals(scope(&export, "Used")), "lines 3/3 functions 1/1 symbols 1/1 branches 2/2");
    assert_eq!(totals(&export), "lines 4/4 functions 2/3 symbols 2/3 branches 2/2");
}

#[test]
fn a_scope_around_both_keeps_them() {
    let export = Scratch::tracing(&TWICE.replace("_ZNK", "_ZNK2ns")).export(&["a.info"]);
    assert_eq!(totals(scope(&export, "ns")), "lines 4/4 functions 2/3 symbols 2/3 branches 2/2");
}

#[test]
fn a_lambda_has_none_from_the_function_around_it() {
    let records =
        "SF:a.cc|FN:1,4,_Z1gv|FN:2,3,_ZZ1gvENKUlvE_clEv|FNDA:1,_Z1gv|DA:1,1|DA:2,1|DA:3,0|DA:4,1|end_of_record";
    assert_eq!(lines_of_functions(&Scratch::tracing(records), "a.info"), ["g 3/4", "g::{lambda#1} 0/2"]);
}

#[test]
fn an_inlined_function_keeps_the_lines_that_only_it_has() {
    let records = "SF:a.cc|FN:1,2,_Z1fv|FN:3,4,_Z1gv|FNDA:1,_Z1fv|DA:1,1|DA:3,1|end_of_record";
    assert_eq!(lines_of_functions(&Scratch::tracing(records), "a.info"), ["f 1/1", "g 1/1"]);
}

#[test]
fn the_terminal_and_the_site_show_the_gap() {
    let scratch = Scratch::tracing(TWICE);
    assert!(scratch.ok(&["summary", "a.info", "--by", "class"]).out.contains("a.cc:1-3\n"));
    let shown = scratch.ok(&["show", "a.info", "--at", "Idle"]).out;
    assert!(shown.contains("but not in the functions below") && shown.contains("! 0  Idle::get"), "{shown}");
    scratch.build(&["a.info"]);
    assert!(scratch.page("scope/idle").contains("on shared lines"));
    assert!(scratch.read("site/next.html").contains("on shared lines"));
}

#[test]
fn cobertura_does_not_turn_it_into_one_that_ran() {
    let scratch = Scratch::tracing(TWICE);
    scratch.ok(&["export", "a.info", "--format", "cobertura", "-o", "a.xml"]);
    assert_eq!(totals(&scratch.summary(&["a.xml"])), "lines 4/4 functions 2/3 symbols 2/3 branches 2/2");
}
