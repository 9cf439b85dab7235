//! What genhtml 2 writes with more options, and what the readers of Cobertura need.

use crate::support::*;

fn differential(page: &str) -> String {
    std::fs::read_to_string(fixture(&format!("genhtml-sites/v2.5-differential/diffsite/{page}"))).unwrap()
}

#[test]
fn a_site_with_navigation_keeps_its_branches_and_conditions() {
    let scratch = Scratch::new();
    let site = fixture("genhtml-sites/v2.5-navigation");
    let found = totals(&scratch.summary(&[&site, "--strict"]));
    assert!(found.starts_with("lines 18/22 ") && found.ends_with(" branches 8/13 mcdc 3/4"), "{found}");
    assert!(scratch.ok(&["export", &site, "--format", "lcov"]).out.contains("BRDA:4,0,1,2\n"));
}

#[test]
fn a_differential_site_gives_the_current_run() {
    let export = Scratch::new().export(&[&fixture("genhtml-sites/v2.5-differential"), "--strict"]);
    assert_eq!(totals(&export), "lines 7/8 functions 2/2 symbols 2/2 branches 2/4");
    // Line 2 follows a deleted one, and line 4 ran only in the baseline.
    assert_eq!(export["files"][0]["lines"].to_string(), "[[1,1],[2,1],[3,1],[4,0],[5,1],[6,1],[7,1],[9,1]]");
}

#[test]
fn what_only_the_baseline_measured_is_not_counted() {
    let scratch = Scratch::new();
    scratch.put("x.html", differential("x.c.gcov.html").replace("GBC", "ECB"));
    assert_eq!(totals(&scratch.summary(&["x.html"])), "lines 6/7 branches 0/2");
    scratch.put("f.html", differential("x.c.func.html").replace(">CBC<", ">ECB<"));
    assert_eq!(totals(&scratch.summary(&["f.html"])), "lines 7/8 functions 1/1 symbols 1/1 branches 2/4");
}

#[test]
fn a_header_is_read_by_its_column_titles() {
    for (titles, figures, expected) in [
        ("Missed\tHit", "75.0 %\t4\t1\t3", "3/4"),
        ("Missed\tHit", "100.0 %\t4\t\t4", "4/4"),
        ("Missed\tHit", "0.0 %\t4\t4\t", "0/4"),
        ("Missed", "25.0 %\t4\t3", "1/4"),
        ("Hit", "0.0 %\t4\t", "0/4"),
        ("Hit\tMissed", "75.0 %\t4\t3\t-1", "3/4"),
        ("Hit\tUNC\tLBC\tCBC", "25.0 %\t4\t1\t\t3\t1", "1/4"),
    ] {
        let scratch = Scratch::new();
        let header =
            format!("Current view:\ttop level - src\tCoverage\tTotal\t{titles}\nCurrent:\ta\tLines:\t{figures}");
        scratch.put("page.txt", header + "\nFunction Name\tTLA\tHit count\nf\tCBC\t2\ng\tLBC\t(3)\nh\tECB\t1\n");
        let file = &scratch.export(&["page.txt", "--strict"])["files"][0];
        assert_eq!(totals(file), format!("lines {expected} functions 1/2 symbols 1/2"), "{titles}: {figures}");
        assert_eq!(file["path"], "src");
    }
}

#[test]
fn cobertura_repeats_no_method_and_overflows_no_count() {
    let scratch = Scratch::tracing(
        "SF:a.cpp|FN:1,1,_ZN3FacILi2EE2ofEv|FN:2,2,_ZN3FacILi0EE2ofEv|FN:3,3,_ZN3FacILi7EE2ofEv|\
         FNDA:1,_ZN3FacILi2EE2ofEv|FNDA:1,_ZN3FacILi0EE2ofEv|DA:1,2147483648|DA:2,1|DA:3,0|end_of_record",
    );
    scratch.ok(&["export", "a.info", "--format", "cobertura", "-o", "a.xml"]);
    let xml = scratch.read("a.xml");
    for signature in ["()", "() #2", "() #3"] {
        assert_eq!(xml.matches(&format!(r#"<method name="Fac::of" signature="{signature}""#)).count(), 1, "{xml}");
    }
    assert!(xml.contains(r#"number="1" hits="2147483647""#));
    assert_eq!(totals(&scratch.summary(&["a.xml", "--strict"])), "lines 2/3 functions 2/3 symbols 2/3");
}
