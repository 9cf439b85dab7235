//! Function tables and genhtml sites.

use serde_json::json;

use crate::support::*;

#[test]
fn the_five_public_pages() {
    let scratch = Scratch::new();
    let summary = scratch.summary(&[&sample("llvm"), &sample("gcc"), &sample("libreoffice")]);
    assert_eq!(totals(&summary), "lines 1976/4418 functions 444/714 symbols 462/782");
    assert_eq!(warning_codes(&summary), ["header-mismatch"]);
    assert!(text(&summary["warnings"][0]["message"]).contains("75/75 functions, but the table lists 56/56"));

    let file = &scratch.export(&[&sample("gcc")])["files"][0];
    assert_eq!(file["path"], "cp/semantics.cc");
    assert_eq!(
        list(&file["functions"]).iter().filter_map(|function| function["calls"].as_u64()).max(),
        Some(19_331_078_621)
    );
}

#[test]
fn tables_as_people_save_them() {
    let forms = [
        "Function Name\tHit count\nf(int, int)\t1234567\nn::g()\t0\n",
        "Hit count,Function Name\n1234567,\"f(int, int)\"\n0,n::g()\n",
        "My table\n\nFunction Name,Hit count\nf(int, int),\"1,234,567\"\n,\nn::g(),0\nTotal,1234567\n",
        "Function Name;Hit count\r\nf(int, int);1.234.567\r\nn::g();0\r\n",
        "| Function | Hits |\n|:--|--:|\n| `f(int, int)` | 1 234 567 |\n| n::g() | 0 |\n",
        "Function Name    Hit count\nf(int, int)      1'234'567\nn::g()           0\n",
        "|\nFunction Name |\nHit count |\n| f(int, int) |\n1234567 |\n| n::g() |\n0 |",
        "                    Hit count\n  Function Name Sort by function name   Sort by\n                    hit count\n  f(int, int)   1234567\n  n::g()   0\n",
        "line,function,hits\n4,\"f(int, int)\",1234567.0\n9,n::g(),0\n",
    ];
    for form in forms {
        let file = &Scratch::new().put("in/src/a.cc.func.txt", form).export(&["in", "--strict"])["files"][0];
        let found: Vec<_> = list(&file["functions"])
            .iter()
            .map(|f| (text(&f["symbols"][0]["name"]), f["calls"].as_u64().unwrap()))
            .collect();
        assert_eq!(
            (text(&file["path"]), found),
            ("src/a.cc", vec![("f(int, int)", 1_234_567), ("n::g()", 0)]),
            "{form}"
        );
    }
}

#[test]
fn doubtful_rows_are_reported() {
    for (row, code) in [
        ("_Z1gv\tmany", "unread-row"),
        ("_Z1gv\t1.5", "unread-row"),
        ("_Z1gv\t1.93E+10", "rounded-count"),
        ("_Z1fv\t7", "duplicate-function"),
    ] {
        let summary =
            Scratch::new().put("a.txt", format!("Function Name\tHit count\n_Z1fv\t1\n{row}\n")).summary(&["a.txt"]);
        assert_eq!((warning_codes(&summary), &summary["warnings"][0]["line"]), (vec![code], &json!(3)), "{row}");
    }
}

#[test]
fn pasted_pages_of_both_generations() {
    let cases = [
        ("browser-v1.txt", "lines 6/7 functions 4/4 symbols 4/6 branches 2/4"),
        ("browser-v2-aliases.txt", "lines 6/7 functions 4/4 symbols 4/6 branches 2/8"),
        ("browser-v1-demangled.txt", "lines 6/10 functions 4/6 symbols 4/6 branches 2/6"),
        ("text-browser-v1.txt", "lines 6/10 functions 4/6 symbols 4/6 branches 2/6"),
    ];
    for (page, expected) in cases {
        assert_eq!(
            totals(&Scratch::new().summary(&[&fixture(&format!("pasted-pages/{page}")), "--strict"])),
            expected,
            "{page}"
        );
    }
}

#[test]
fn a_genhtml_site_gives_what_its_tracefile_does_and_its_source() {
    let scratch = Scratch::new();
    let lines_of = |export: &serde_json::Value| {
        list(&export["files"]).iter().map(|file| file["lines"].clone()).collect::<Vec<_>>()
    };
    let measured = scratch.export(&[&fixture("genhtml-sites/ledger.info")]);
    for site in ["v1.13", "v1.16-demangled"] {
        let viewed = scratch.export(&[&fixture(&format!("genhtml-sites/{site}")), "--strict", "--no-unused"]);
        assert_eq!((totals(&viewed), lines_of(&viewed)), (totals(&measured), lines_of(&measured)), "{site}");
    }
    // The page's source shows one unused function.
    scratch.build(&[&fixture("genhtml-sites/v2.5")]).out.find("19/26").unwrap();
    assert!(scratch.page("file/ledger-h").contains("cents_ &lt; other.cents_"));
}

#[test]
fn pages_never_add_up() {
    let page = |date: &str, calls: u32| {
        format!(
            "Current view: top level - src - a.c (source / functions)\nDate: {date} Lines: {calls} 9 50 %\nFunction Name\tHit count\nf\t{calls}\n"
        )
    };
    let scratch = Scratch::new();
    scratch.put("in/1", page("2020-01-02", 2)).put("in/2", page("2020-01-02", 2)).put("in/3", page("2019-05-05", 7));
    let run = scratch.ok(&["export", "in", "--format", "json"]);
    assert_eq!(run.says("the newest is used").json()["files"][0]["functions"][0]["calls"], 2);

    scratch.put("in/4", lines("SF:/p/src/a.c|DA:1,1|end_of_record"));
    assert_eq!(
        totals(&scratch.ok(&["summary", "in", "--format", "json"]).says("the pages are not counted").json()),
        "lines 1/1"
    );
}

#[test]
fn a_site_with_missing_pages_says_so() {
    let scratch = Scratch::new();
    for page in ["index.html", "src/main.cpp.gcov.html"] {
        scratch.put(&format!("in/{page}"), std::fs::read(fixture(&format!("genhtml-sites/v1.13/{page}"))).unwrap());
    }
    assert_eq!(warning_codes(&scratch.summary(&["in"])), ["missing-pages"]);
}
