//! Tables and listings, and the project's own settings.

use covsite::{Grouping, Options, Screen};

use crate::support::*;

/// `Box::open` has a gap and `Box::shut` never ran.
fn project() -> Scratch {
    let scratch = Scratch::tracing(
        "SF:src/box.cpp|FN:1,14,_ZN3Box4openEv|FN:15,17,_ZN3Box4shutEv|FNDA:1200,_ZN3Box4openEv|FNDA:0,_ZN3Box4shutEv|\
         DA:1,1200|DA:9,1200|DA:10,0|DA:12,0|DA:13,1200|DA:15,0|BRDA:9,0,0,0|BRDA:9,0,1,1200|end_of_record|\
         SF:lib/box.cpp|DA:1,1|end_of_record",
    );
    scratch.put("src/box.cpp", (1..=17).map(|line| format!("\tline {line}\x1b;\r\n")).collect::<String>());
    scratch
}

#[test]
fn tables_put_the_worst_first() {
    let scratch = project();
    let by = |what| scratch.ok(&["summary", "a.info", "--by", what]).out;
    let row = |what, at| by(what).lines().nth(at).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(row("file", 1), "src/box.cpp 50.0% 3/6 50.0% 1/2 50.0% 1/2 10-12, 15");
    assert_eq!(row("class", 1), "Box 50.0% 3/6 50.0% 1/2 50.0% 1/2 box.cpp:10-12, 15");
    assert!(row("function", 1).starts_with("Box::open") && row("function", 2).ends_with("box.cpp:15"));
    scratch.exits(2, &["summary", "a.info", "--by", "file", "--format", "json"]);
}

#[test]
fn a_listing_folds_to_its_gaps() {
    let scratch = project();
    let show = |more: &[&str]| scratch.ok(&[&["show", "a.info", "--tab-width", "2", "--at"], more].concat()).out;
    let open = show(&["open"]);
    let rows = ["   1  1,200     |   line 1\u{fffd};\n   ⋮  4 lines\n   6 ", "~  9  1,200 1/2 |", "! 10      0     |"];
    assert!(rows.iter().all(|row| open.contains(row)) && !open.contains("line 15") && !open.contains('\x1b'), "{open}");
    assert_eq!(show(&["src/box.cpp:10"]), open);
    assert!(show(&["Box"]).contains("line 15") && show(&["./src/box.cpp", "--all"]).contains("line 3"));
    assert!(show(&["lib/box.cpp"]).contains("Every line ran") && !show(&["Box", "--no-source"]).contains("line 10"));
    scratch.exits(1, &["show", "a.info", "--at", "box.cpp"]).says("may be lib/box.cpp, src/box.cpp");
    scratch.exits(1, &["show", "a.info", "--at", "Box::opne"]).says("did you mean `open`?");

    scratch.put("t.cc.func.txt", "Function Name\tHit count\n_ZN1T3ranEv\t12\n_ZN1T4idleEv\t0\n");
    assert!(scratch.ok(&["show", "t.cc.func.txt", "--at", "T"]).out.ends_with("!  0  T::idle()\n  12  T::ran()\n"));
}

#[test]
fn both_fit_any_width() {
    let coverage = covsite::load(&Options::new([sample("")])).unwrap();
    for width in [40, 60, 80] {
        let (mut screen, mut out) = (Screen::default(), Vec::new());
        screen.width = Some(width);
        for by in [Grouping::File, Grouping::Class, Grouping::Function] {
            coverage.write_table(by, screen, &mut out).unwrap();
        }
        let listings = ["cache.h", "AMDGPUAsmParser"].map(|at| coverage.listing(at, true, screen).unwrap());
        let text = String::from_utf8(out).unwrap() + &listings.concat();
        assert_eq!(text.lines().map(|line| line.chars().count()).max(), Some(width), "{text}");
    }
}

#[test]
fn the_projects_settings_are_found_from_below_and_filters_take_one_line() {
    let scratch = project();
    scratch.put(".covsite.toml", "exclude = ['lib']\nno_exception_branches = true\nexclude_functions = ['shut']");
    let from_src = || finish(scratch.command(&["summary", "../a.info"]).current_dir(scratch.path("src")), b"");
    assert!(from_src().out.contains("2 source files"), "without a work tree, only the working folder counts");
    scratch.put(".git/HEAD", "");
    let run = from_src();
    assert!(run.out.contains("1 source file ") && run.err.matches("left out").count() == 1, "{}", run.err);
    scratch.exits(1, &["export", "a.info", "--format", "lcov", "-o", "a.info"]).says("would hold less");
    assert_eq!(scratch.put("other.toml", "").summary(&["a.info", "--config", "other.toml"])["files"], 2);
}

#[test]
fn show_finds_a_name_whose_scopes_are_left_out() {
    let scratch = Scratch::tracing("SF:a.h|FN:1,fmt::v12::formatter::parse()|DA:1,0|end_of_record");
    assert!(scratch.ok(&["show", "a.info", "--at", "fmt::formatter"]).out.starts_with("fmt::v12::formatter\n"));
    assert!(scratch.ok(&["show", "a.info", "--at", "fmt::parse"]).out.starts_with("fmt::v12::formatter::parse()"));
    scratch.exits(1, &["show", "a.info", "--at", "v12::fmt::formatter"]);
}
