//! LCOV, as tools write it and as it arrives.

use serde_json::json;

use crate::support::*;

#[test]
fn each_kind_of_record_counts_as_documented() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("FN:1,a|FN:4,b|FNDA:2,a|DA:1,2|DA:4,0|LF:9|LH:9", "lines 1/2 functions 1/2 symbols 1/2", &[]),
        ("FN:1,3,a|FNDA:1,a|DA:1,1", "lines 1/1 functions 1/1 symbols 1/1", &[]),
        ("FN:1,put(int, int)|FN:2,put(int, char)|FNDA:1,put(int, char)", "functions 1/2 symbols 1/2", &[]),
        ("FNL:0,2,4|FNA:0,3,_Z1fIiEvv|FNA:0,0,_Z1fIcEvv", "functions 1/1 symbols 1/2", &[]),
        ("FN:0,made|FNDA:1,undeclared", "functions 1/2 symbols 1/2", &[]),
        ("FN:1,T.put|FN:8,T.put|FNDA:1,T.put", "functions 1/1 symbols 1/1", &[]),
        ("FN:5,5,_ZN1TC2Ev|FN:5,9,_ZN1T3runEv|FNDA:0,_ZN1TC2Ev|DA:5,1", "lines 1/1 functions 0/2 symbols 0/2", &[]),
        ("#note|VER:1|DA:1,1,SFchecksum|DA:1,0||DA:2,0", "lines 1/2", &[]),
        ("DA:1,4294967296|DA:2,1e+06|DA:4000000000,0", "lines 2/3", &[]),
        ("DA:1,18446744073709551615|DA:2,3.6e+19", "lines 0/2", &["suspicious-count"]),
        ("DA:1,-3|DA:2,-1|DA:3,1", "lines 1/3", &["negative-count"]),
        ("DA:1,NaN|DA:2,1", "lines 1/2", &["invalid-count"]),
        ("DA:0,1|DA:99999999999,1|DA:2,1", "lines 1/1", &["invalid-line"]),
        ("DA:1|DA:x,1|DA:2,1", "lines 1/1", &["malformed-record"]),
        ("XY:1|DA:2,1", "lines 1/1", &["unknown-record"]),
        ("BRDA:1,0,0,-|BRDA:1,0,1,0|BRDA:1,e0,2,1|BRDA:2,f0,0,1|BRDA:2,None,1,1", "branches 3/5", &[]),
        ("BRDA:1,0,max(a,b) - 1,1|BRDA:1,0,!max(a,b),0|BRDA:1,U0,2,0", "branches 1/2", &[]),
        (
            "BRDA:1,0,x == NS_SF::A,1|MCDC:1,1,t,1,0,m == OSF::Ok|FN:7,-[A setSF:]",
            "functions 0/1 symbols 0/1 branches 1/1 mcdc 1/1",
            &[],
        ),
        ("BA:1,2|BA:1,1|BA:2,0", "branches 1/3", &[]),
        ("MCDC:1,2,t,1,0,f(a, b)|MCDC:1,2,f,0,0,f(a, b)|MCDC:1,U2,t,0,1,c", "mcdc 1/2", &[]),
    ];
    for (records, expected, codes) in cases {
        let summary = Scratch::tracing(&format!("SF:a.c|{records}|end_of_record")).summary(&["a.info"]);
        assert_eq!((totals(&summary).as_str(), &warning_codes(&summary)[..]), (*expected, *codes), "{records}");
    }
}

#[test]
fn a_warning_names_its_report_and_line_and_sums_up_repeats() {
    let scratch = Scratch::tracing(&format!("SF:a.c|DA:1,1|{}end_of_record", "DA:2,-1|".repeat(3000)));
    let warnings = &scratch.summary(&["a.info"])["warnings"];
    assert_eq!(
        (list(warnings).len(), &warnings[0]["report"], &warnings[0]["line"], &warnings[0]["count"]),
        (1, &json!("a.info"), &json!(3), &json!(3000))
    );
    assert_eq!(scratch.exits(1, &["summary", "a.info", "--strict"]).says("a.info:3:").err.lines().count(), 2);
}

#[test]
fn sections_are_kept_when_their_ends_are_missing() {
    let cases = [
        ("SF:a.c\nDA:1,1\nSF:b.c\nDA:1,0\n", 2, "lines 1/2", "unterminated-section"),
        ("SF:a.c\nDA:1,1\nFN:1,_Z3fo", 1, "lines 1/1", "unterminated-section"),
        ("SF:a.c\nDA:1,1\nDA:2,TN:\nSF:b.c\nDA:1,0\nend_of_record\n", 2, "lines 1/2", "unterminated-section"),
        ("SF:a.c\nDA:1,1\nDA:2SF:b.c\nDA:1,0\nend_of_record\n", 2, "lines 1/2", "unterminated-section"),
        ("SF:a.c\nDA:1,1\nend_of_record\nDA:2,1\n", 1, "lines 1/1", "outside-section"),
        ("SF:\nDA:1,1\nend_of_record\nSF:a.c\nDA:1,0\nend_of_record\n", 1, "lines 0/1", "invalid-path"),
        (
            "SF:a.c\nVER:1\nDA:1,1\nend_of_record\nSF:a.c\nVER:2\nDA:1,1\nend_of_record\n",
            1,
            "lines 1/1",
            "version-mismatch",
        ),
    ];
    for (report, files, expected, code) in cases {
        let summary = Scratch::new().put("a.info", report).summary(&["a.info"]);
        assert_eq!(
            (&summary["files"], totals(&summary).as_str(), warning_codes(&summary)),
            (&json!(files), expected, vec![code]),
            "{report}"
        );
    }
}

#[test]
fn encodings_line_ends_and_packing_change_nothing() {
    let report = lines("TN:t|SF:src/café.c|FN:1,naïve|FNDA:1,naïve|BRDA:1,0,0,1|DA:1,1|DA:2,0|end_of_record");
    let (first, second) = report.split_at(30);
    let forms = [
        format!("\u{feff}{report}").into_bytes(),
        report.replace('\n', "\r\n").into_bytes(),
        report.replace('\n', "\r").into_bytes(),
        report.replace('/', "\\").into_bytes(),
        report.chars().map(|c| c as u8).collect(),
        utf16(&report),
        gzip(report.as_bytes()),
        [gzip(first.as_bytes()), gzip(second.as_bytes())].concat(),
        format!("Capturing coverage data\n{report}").into_bytes(),
    ];
    let scratch = Scratch::new();
    let expected = scratch.put("a", &report).export(&["a"]);
    for (at, form) in forms.iter().enumerate() {
        assert_eq!(scratch.put("a", form).export(&["a"]), expected, "form {at}");
    }
}

#[test]
fn files_joined_by_cat_add_up() {
    let report = "\u{feff}TN:\nSF:a.c\nDA:1,2\nend_of_record";
    let export = Scratch::new().put("a", report.repeat(3)).export(&["a", "--strict"]);
    assert_eq!(export["files"][0]["lines"], json!([[1, 6]]));
}

#[test]
fn a_report_that_is_read_in_pieces_keeps_its_test_names_and_line_numbers() {
    let section = |file: usize| {
        format!("SF:f{file}.c\n{}end_of_record\n", (1..=1000).map(|line| format!("DA:{line},1\n")).collect::<String>())
    };
    let report = format!(
        "TN:one\n{}TN:two\n{}oops\n",
        (0..100).map(section).collect::<String>(),
        (50..150).map(section).collect::<String>()
    );
    let scratch = Scratch::new();
    let summary = scratch.put("a.info", &report).summary(&["a.info"]);
    assert_eq!(
        (totals(&summary).as_str(), &summary["warnings"][0]["line"]),
        ("lines 150000/150000", &json!(report.lines().count()))
    );
    let export = scratch.export(&["a.info"]);
    let tests_of = |path: &str| {
        &list(&export["files"]).iter().find(|file| file["path"] == path).unwrap()["line_tests"][0]["tests"]
    };
    assert_eq!([tests_of("f49.c"), tests_of("f99.c"), tests_of("f149.c")], [&json!([0]), &json!([0, 1]), &json!([1])]);
}

#[test]
fn spellings_of_one_path_are_one_file() {
    let cases = [
        ("/p/inc/a.h", "/p/src/../inc/./a.h", 1),
        ("C:\\p\\a.c", "c:/p/a.c", 1),
        ("file:///p/a.c", "/p//a.c", 1),
        ("./src/a.c", "/p/src/a.c", 1),
        ("lib/Mark.c", "lib/mark.c", 2),
        ("/p/a/util.c", "/p/b/util.c", 2),
    ];
    for (first, second, files) in cases {
        let scratch = Scratch::tracing(&format!(
            "SF:{first}|DA:1,1|DA:2,0|end_of_record|SF:{second}|DA:1,0|DA:2,1|end_of_record"
        ));
        assert_eq!(scratch.summary(&["a.info"])["files"], files, "{first} and {second}");
    }
    let scratch = Scratch::tracing("SF:/linux/src/a.c|DA:1,1|end_of_record|SF:/mac/src/a.c|DA:1,1|end_of_record");
    assert_eq!(
        scratch.export(&["a.info", "--strip-prefix", "/linux", "--strip-prefix", "/mac"])["files"][0]["lines"],
        json!([[1, 2]])
    );
}

#[test]
fn a_file_with_nothing_to_measure_is_not_counted() {
    let summary = Scratch::tracing("SF:empty.c|end_of_record|SF:a.c|DA:1,1|end_of_record").summary(&["a.info"]);
    assert_eq!((&summary["files"], &summary["totals"]["branches"]), (&json!(1), &json!(null)));
}

#[test]
fn googletest_matches_lcov() {
    let (scratch, reports) = (Scratch::new(), fixture("googletest/lcov1"));
    assert_eq!(
        totals(&scratch.summary(&[&reports, "--as-recorded"])),
        "lines 3093/6797 functions 985/1600 symbols 1570/2635 branches 2146/12231"
    );
    scratch.ok(&["summary", &reports, "--as-recorded"]).says("55 system headers");
    let all = totals(&scratch.summary(&[&fixture("googletest/lcov2"), "--keep-system-headers", "--as-recorded"]));
    assert!(all.starts_with("lines 4867/9271") && all.ends_with("symbols 4421/7031 branches 2468/13047"), "{all}");
}

#[test]
fn system_headers_are_known_by_their_places() {
    let system = [
        "/usr/include/a.h",
        "../../usr/include/b.h",
        "/opt/gcc/include/c++/13/vector",
        "/opt/lib64/gcc-cross/x/stddef.h",
        "/opt/llvm/lib/clang/19.1/include/stddef.h",
        "/SDKs/MacOSX.sdk/usr/include/a.h",
        "C:\\Program Files\\Windows Kits\\10\\a.h",
    ];
    let own = ["/p/usr/include/a.h", "/p/lib/clang/Sema/include/a.h", "/p/mylib/gcc/a.h", "lib/gcc/b.h"];
    let records: String = system.iter().chain(&own).map(|path| format!("SF:{path}|DA:1,1|end_of_record|")).collect();
    let run = Scratch::tracing(&records).ok(&["summary", "a.info", "--format", "json"]);
    assert_eq!(run.says("7 system headers").json()["files"], own.len());
}
