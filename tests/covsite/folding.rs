//! Symbols into functions, and functions into classes.

use serde_json::json;

use crate::support::*;

/// `name calls state` for each function that the `(line, symbol, calls)` give. Line 0 is none.
fn fold(symbols: &[(u32, &str, u64)]) -> Vec<String> {
    let records: String =
        symbols.iter().map(|(line, name, calls)| format!("FN:{line},{name}\nFNDA:{calls},{name}\n")).collect();
    let export = Scratch::new().put("a.info", format!("SF:a.cpp\n{records}end_of_record\n")).export(&["a.info"]);
    list(&export["files"][0]["functions"])
        .iter()
        .map(|f| format!("{} {} {}", qualified(f), f["calls"], text(&f["state"])))
        .collect()
}

#[test]
fn wrappers_add_no_calls_and_raise_no_alarm() {
    for line in [0, 5] {
        assert_eq!(fold(&[(line, "_ZN1AD2Ev", 5), (line, "_ZN1AD0Ev", 3)]), ["A::~A 5 ran"]);
        assert_eq!(fold(&[(line, "_ZN1AD2Ev", 5), (line, "_ZN1AD0Ev", 0)]), ["A::~A 5 ran"]);
        assert_eq!(fold(&[(line, "A::~A()", 3), (line, "A::~A().2", 5)]), ["A::~A 5 ran"]);
        assert_eq!(
            fold(&[(line, "_ZN1A1fEv", 9), (line * 2, "_ZThn8_N1A1fEv", 4), (line, "_ZN1A1fEv.cold", 1)]),
            ["A::f 9 ran"]
        );
        assert_eq!(
            fold(&[(line, "??1A@@UEAA@XZ", 5), (line, "??_GA@@UEAAPEAXI@Z", 3), (line, "??_DA@@QEAAXXZ", 2)]),
            ["A::~A 5 ran"]
        );
        assert_eq!(fold(&[(line, "f", 2), (line, "f.part.0", 7)]), ["f 2 ran"]);
        assert_eq!(
            fold(&[(line, "_ZZ1fvENKUliE_clEi", 4), (line, "_ZZ1fvENUliE_4_FUNEi", 4)]),
            ["f::{lambda#1} 4 ran"]
        );
        assert_eq!(
            fold(&[(line, "_ZN1n2coEi", 1), (line, "_ZN1n2coEPZNS_2coEiE16_ZN1n2coEi.Frame.actor", 6)]),
            ["n::co 1 ran"]
        );
    }
}

#[test]
fn instantiations_add_up_and_show_their_gaps() {
    for line in [0, 5] {
        assert_eq!(fold(&[(line, "_Z1fIiEvT_i", 2), (line, "_Z1fIlEvT_i", 3)]), ["f 5 ran"]);
        assert_eq!(
            fold(&[(line, "void f<int>(int, int)", 2), (line, "void f<long>(long, int)", 0)]),
            ["f 2 partly-ran"]
        );
        assert_eq!(fold(&[(line, "_ZNK1BIiEcviEv", 0), (line, "_ZNK1BIlEcvlEv", 0)]), ["B::operator T 0 never-ran"]);
    }
}

#[test]
fn overloads_and_neighbours_stay_apart() {
    assert_eq!(fold(&[(1, "_Z1fIiEvT_", 1), (9, "_Z1fIlEvPT_", 0)]), ["f 1 ran", "f 0 never-ran"]);
    assert_eq!(fold(&[(0, "_Z1fIiEvT_", 1), (0, "_Z1fIiEvT_c", 1)]).len(), 2);
    assert_eq!(fold(&[(0, "_ZN1A1fEv", 1), (0, "_ZNK1A1fEv", 1), (0, "_ZN1A1fEi", 1)]).len(), 3);
    assert_eq!(fold(&[(4, "_ZN1A1fEi", 1), (4, "_ZN1A1fEc", 1), (4, "_ZN1A1gEv", 1)]).len(), 3);
}

#[test]
fn static_initialisers_are_symbols_only() {
    let scratch = Scratch::tracing(
        "SF:a.cpp|FN:1,_GLOBAL__sub_I_a.cpp|FN:1,_Z41__static_initialization_and_destruction_0ii|FN:2,main|end_of_record",
    );
    assert_eq!(totals(&scratch.summary(&["a.info"])), "functions 0/1 symbols 0/3");
}

#[test]
fn a_class_has_each_line_of_its_functions_once() {
    let functions = "FN:1,5,_ZNK1A1fEv|FN:2,3,_ZZNK1A1fEvENKUlvE_clEv|FN:5,5,_ZN1A1B1gEv|FN:8,_Z1hv|FNDA:1,_ZNK1A1fEv";
    let records =
        format!("SF:a.cpp|{functions}|DA:1,1|DA:2,1|DA:3,0|DA:5,1|DA:6,0|DA:8,0|DA:9,0|BRDA:2,0,0,1|end_of_record");
    let export = Scratch::tracing(&records).export(&["a.info"]);
    assert_eq!(totals(scope(&export, "A")), "lines 3/4 functions 1/3 symbols 1/3 branches 1/1");
    assert_eq!(scope(&export, "A")["estimated"], false);
    let unended = &export["files"][0]["functions"][3];
    assert_eq!((&unended["lines"], &unended["estimated"]), (&json!({"hit": 0, "total": 2}), &json!(true)));
}

#[test]
fn private_classes_of_two_files_are_two_classes() {
    let section = |file: &str| format!("SF:{file}|FN:1,_ZN12_GLOBAL__N_14PassC2Ev|end_of_record");
    let export = Scratch::tracing(&format!("{}|{}", section("a.cpp"), section("b.cpp"))).export(&["a.info"]);
    assert_eq!(
        list(&export["scopes"]).iter().filter_map(|scope| scope["file"].as_str()).collect::<Vec<_>>(),
        ["a.cpp", "b.cpp"]
    );
}

#[test]
fn a_class_page_joins_its_files_and_opens_on_what_never_ran() {
    let (scratch, reports) = (Scratch::new(), fixture("googletest/lcov2"));
    let export = scratch.export(&[&reports]);
    assert!(totals(scope(&export, "testing::TestSuite")).starts_with("lines 93/128 functions 30/39 symbols 31/40"));
    scratch.build(&[&reports]);
    let page = scratch.page("scope/testsuite");
    let never_ran = page.split("<tr class=g>").nth(1).unwrap();
    assert_eq!(never_ran.matches("<tr class=n").count(), 9);
    assert!(["ShuffleTests", "gtest.h:", "gtest.cc:"].iter().all(|part| never_ran.contains(part)));
}

#[test]
fn the_public_pages_read_as_lambdas_and_unrun_classes() {
    let scratch = Scratch::new();
    scratch.build(&[&sample("llvm"), &sample("libreoffice")]);
    let page = scratch.page("file/amdkernelcodetinfo-h");
    assert!(page.contains("19 lambdas of getParserTable") && page.contains("19 lambdas of getPrinterTable"));
    assert!(page.contains(">2,133") && !page.contains("4,266"));
    assert!(scratch.page("scope/opencl").contains("31 classes that never ran"));
}
