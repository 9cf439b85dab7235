//! Writing other formats.

use crate::support::*;

#[test]
fn json_and_lcov_read_back_to_the_same_totals() {
    let scratch = Scratch::new();
    for input in [
        sample(""),
        fixture("googletest/lcov2"),
        fixture("googletest/llvm/export.json.gz"),
        fixture("genhtml-sites/v1.13"),
    ] {
        let expected = totals(&scratch.summary(&[&input]));
        for format in ["json", "lcov"] {
            scratch.ok(&["export", &input, "--format", format, "-o", "out"]);
            assert_eq!(totals(&scratch.summary(&["out", "--strict"])), expected, "{input} as {format}");
        }
    }
}

#[test]
fn the_lcov_export_has_only_what_lcov_1_reads() {
    let scratch = Scratch::tracing("SF:a.c|FNL:0,1,4|FNA:0,2,f|BRDA:2,e0,1,-|DA:1,2|end_of_record");
    let export = scratch.ok(&["export", "a.info", "--format", "lcov"]).out;
    let records: Vec<&str> = export.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(
        records.join("|"),
        "TN:|SF:a.c|FN:1,f|FNDA:2,f|FNF:1|FNH:1|BRDA:2,0,1,-|BRF:1|BRH:0|DA:1,2|LF:1|LH:1|end_of_record"
    );
}

#[test]
fn csv_holds_no_formulas_and_xml_no_markup() {
    let scratch = Scratch::tracing("SF:=cmd(\"a,<b>\").c|DA:1,1|DA:2,0|BRDA:1,0,0,1|end_of_record");
    assert_eq!(
        scratch.ok(&["export", "a.info", "--format", "csv"]).out.lines().nth(1),
        Some("\"'=cmd(\"\"a,<b>\"\").c\",1,2,,,,,1,1,,,,")
    );
    scratch.ok(&["export", "a.info", "--format", "cobertura", "-o", "a.xml"]);
    let file = &scratch.export(&["a.xml"])["files"][0];
    assert_eq!((text(&file["path"]), totals(file).as_str()), ("=cmd(\"a,<b>\").c", "lines 1/2 branches 1/1"));
}

#[test]
fn an_export_into_the_input_folder_is_not_counted_again() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record");
    (0..2).for_each(|_| _ = scratch.ok(&["export", ".", "--format", "lcov", "-o", "merged.info"]));
    assert!(scratch.read("merged.info").contains("DA:1,1\n"));
}
