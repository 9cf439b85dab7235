//! Input that is too large, too deep or made to hurt.

use crate::support::*;

#[test]
fn an_endless_record_is_refused_and_the_rest_kept() {
    let report = format!("SF:a.c\nDA:1,1\nend_of_record\nSF:b.c\nFN:1,{}", "x".repeat(5 << 20));
    let run = Scratch::new().put("a.info", report).exits(1, &["summary", "a.info", "--format", "json"]);
    assert_eq!(totals(&run.says("a.info:5: a record is longer than the limit of 4 MiB").json()), "lines 1/1");
}

#[test]
fn a_gzip_bomb_is_refused() {
    let padding = gzip(&vec![b' '; 4 << 20]).repeat(64);
    Scratch::new()
        .put("a.gz", [gzip(b"{\"files\":["), padding].concat())
        .exits(1, &["summary", "a.gz"])
        .says("decompressed size limit");
}

#[test]
fn a_cut_gzip_is_an_error_and_its_start_is_kept() {
    let packed =
        gzip((0..9000).map(|file| format!("SF:{file}.c\nDA:1,1\nend_of_record\n")).collect::<String>().as_bytes());
    let run =
        Scratch::new().put("a.gz", &packed[..packed.len() / 2]).exits(1, &["summary", "a.gz", "--format", "json"]);
    assert!(run.says("damaged or cut short").json()["files"].as_u64().unwrap() > 1000);
}

#[test]
fn deep_nesting_is_refused() {
    let scratch = Scratch::new();
    scratch
        .put("a.xml", "<coverage>".to_owned() + &"<a>".repeat(9999))
        .exits(1, &["summary", "a.xml"])
        .says("limit of 128");
    let deep = small::LLVM.replace("\"expansions\":[]", &format!("\"mcdc_records\":{}", "[".repeat(9999)));
    scratch.put("a.json", deep).exits(1, &["summary", "a.json"]).says("recursion limit");
}

#[test]
fn a_few_bytes_cannot_stand_for_billions_of_records() {
    let scratch = Scratch::new();
    scratch
        .put("a.json", small::LLVM.replace("[3,9,0,false", "[4000000000,9,0,false"))
        .exits(1, &["summary", "a.json"])
        .says("implied records");
    let summary = scratch.put("a.xml", small::COBERTURA.replace("(1/2)", "(1/4000000000)")).summary(&["a.xml"]);
    assert_eq!(warning_codes(&summary), ["malformed-record"]);
}

#[test]
fn a_huge_line_number_costs_nothing() {
    let scratch = Scratch::tracing("SF:a.c|FN:4294967295,f|DA:4000000000,1|DA:4294967295,0|end_of_record");
    scratch.put("a.c", "int a;\n").build(&["a.info"]);
    assert!(scratch.page("file/a-c").contains("id=L4000000000") && scratch.page("file/a-c").len() < 5000);
}

#[test]
fn an_oversized_source_is_named_and_left_out() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record");
    std::fs::File::create(scratch.path("a.c")).unwrap().set_len(33 << 20).unwrap();
    scratch.build(&["a.info"]).says("a.c: this source cannot be shown: it is past the size limit of 32 MiB");
}

#[test]
fn hostile_symbols_are_counted_and_shown_within_bounds() {
    let doubling: String = "0123456789ABCDEFGHIJKLMNOPQRS".chars().map(|id| format!("S_IS{id}_S{id}_E")).collect();
    let symbols = [
        format!("_Z1f{}i", "P".repeat(9000)),
        format!("_Z1f1AIiE{doubling}"),
        format!("_Z{}", "Z".repeat(9000)),
        format!("f({})", "A<".repeat(9000)),
        "a::".repeat(9000),
        format!("?f@@YAX{}", "PEA".repeat(1300)),
        "_ZN99999999999999999999999a".into(),
    ];
    let records: String = symbols.iter().map(|symbol| format!("FN:1,{symbol}|")).collect();
    let scratch = Scratch::tracing(&format!("SF:a.cpp|{records}end_of_record"));
    assert!(scratch.build(&["a.info"]).out.contains("0/7"));
    assert!(scratch.page("file/a-cpp").len() < 500_000);
}
