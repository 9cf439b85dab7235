//! What counts with no flags: unused functions, code that is not built, and exclusions.

use serde_json::json;

use crate::identity::section;
use crate::support::*;

const BOX: &str = "template <class T> struct Box {\n  T get() const { return value; }\n  T clamp(T low) const {\n    \
                   if (value < low)\n      return low;\n    return value;\n  }\n  T value;\n};\n";
const GET: &str = "SF:src/box.h|FN:2,2,_ZNK3BoxIiE3getEv|FNDA:1,_ZNK3BoxIiE3getEv|DA:2,1|end_of_record";
const CLAMP: &str =
    "SF:src/box.h|FN:3,7,_ZNK3BoxIiE5clampEi|FNDA:1,_ZNK3BoxIiE5clampEi|DA:3,1|DA:4,1|DA:5,0|DA:6,1|end_of_record";
const MAIN: &str = "SF:src/main.cpp|FN:2,2,main|FNDA:1,main|DA:2,1|end_of_record";

/// A diff that adds these lines of a file.
fn adding(scratch: &Scratch, path: &str, first: usize, count: usize) -> String {
    let text = scratch.read(path);
    let added: String = text.lines().skip(first - 1).take(count).map(|line| format!("+{line}\n")).collect();
    format!("--- a/{path}\n+++ b/{path}\n@@ -{},0 +{first},{count} @@\n{added}", first - 1)
}

#[test]
fn an_unused_method_is_a_miss_of_its_class_and_of_the_patch() {
    let scratch = Scratch::tracing(&GET.replace("DA:2,1", "DA:2,1|BRDA:2,0,0,1"));
    scratch.put("src/box.h", BOX).put("a.diff", adding(&scratch, "src/box.h", 3, 5));
    let export = scratch.export(&["a.info"]);
    assert_eq!(totals(scope(&export, "Box")), "lines 1/5 functions 1/2 symbols 1/2 branches 1/1");
    let clamp = &export["files"][0]["functions"][1];
    assert_eq!(
        [&clamp["name"], &clamp["unused"], &clamp["state"]],
        [&json!("clamp"), &json!(true), &json!("never-ran")]
    );
    scratch.exits(3, &["summary", "a.info", "--diff", "a.diff", "--fail-under-patch", "1"]).says("src/box.h:3");
    scratch.exits(3, &["summary", "a.info", "--diff", "a.diff", "--fail-under-patch-branches", "1"]).says("(0/2)");
    scratch.ok(&["summary", "a.info", "--diff", "a.diff", "--fail-under-patch", "100", "--no-unused"]);
    scratch.build(&["a.info"]);
    assert!(scratch.page("file/box-h").contains("<li id=L4 class=m data-unused>"));
    assert!(scratch.page("scope/box").contains("<em>unused</em>"));
}

#[test]
fn an_export_keeps_unused_functions_until_another_shard_has_compiled_them() {
    let (scratch, elsewhere) = (Scratch::tracing(GET), Scratch::tracing(CLAMP));
    scratch.put("src/box.h", BOX);
    elsewhere.put("first.json", scratch.ok(&["export", "a.info", "--format", "json"]).out);
    assert_eq!(totals(&elsewhere.summary(&["first.json"])), "lines 1/5 functions 1/2 symbols 1/2");
    assert_eq!(totals(&elsewhere.summary(&["first.json", "--as-recorded"])), "lines 1/1 functions 1/1 symbols 1/1");
    assert_eq!(totals(&elsewhere.summary(&["first.json", "a.info"])), "lines 4/5 functions 2/2 symbols 2/2");
}

#[test]
fn a_header_without_records_counts_only_if_a_compiler_read_it() {
    let scratch = Scratch::tracing(&format!("{MAIN}|SF:tests/t.cpp|DA:5,1|end_of_record"));
    scratch.put("src/main.cpp", "#include <string.h>\nint main() { return 0; }\n");
    scratch.put("tests/t.cpp", "#include <lib/all.h>\n#if 0\n#include <lib/off.h>\n#endif\nint f() { return 1; }\n");
    scratch
        .put("include/lib/all.h", "#include \"box.h\"\n")
        .put("include/lib/box.h", BOX)
        .put("include/lib/off.h", BOX);
    scratch.put("compat/string.h", "inline int f() { return 1; }\n");
    let summary = scratch.summary(&["a.info"]);
    assert_eq!(totals(&summary), "lines 1/6 functions 1/3 symbols 1/3");
    assert_eq!(
        summary["not_built"],
        json!([{"path": "compat/string.h", "lines": 1}, {"path": "include/lib/off.h", "lines": 5}])
    );
    assert_eq!(totals(&scratch.summary(&["a.info", "--exclude", "box.h"])), "lines 1/1 functions 1/1 symbols 1/1");
}

#[test]
fn changed_code_that_is_not_built_is_missed_unless_it_is_excluded() {
    let scratch = Scratch::tracing(MAIN);
    let windows = "int handle() {\n  return 2;\n}\n";
    scratch.put("src/main.cpp", "\nint main() { return 0; }\n").put("win/io.cpp", windows);
    (0..30).for_each(|number| _ = scratch.put(&format!("tools/{number}.cpp"), windows));
    scratch.put("a.diff", adding(&scratch, "win/io.cpp", 2, 1) + &adding(&scratch, "tools/7.cpp", 2, 1));
    let paths = |summary: serde_json::Value| {
        list(&summary["not_built"]).iter().map(|code| text(&code["path"]).to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(paths(scratch.summary(&["a.info"])), ["tools/", "win/io.cpp"]);

    let gate = ["summary", "a.info", "--diff", "a.diff", "--fail-under-patch", "50"];
    scratch.exits(3, &gate).says("(0/2)").says("tools/7.cpp:2, win/io.cpp:2").says("--exclude");
    scratch.put("covsite.toml", "[[component]]\nname = 'Win'\npaths = ['win']\nfail_under = { patch = 50 }");
    scratch.exits(3, &gate[..4]).says("patch coverage of Win is 0.0% (0/1)");
    scratch.put("win/io.cpp", "int handle() { // LCOV_EXCL_START\n  return 2;\n} // LCOV_EXCL_STOP\n");
    let run = scratch.ok(&[&gate[..], &["--exclude", "tools", "--format", "json"]].concat());
    assert_eq!(run.json()["patch_excluded"], 1);
}

#[test]
fn a_copied_header_is_its_original_and_a_grammar_is_product() {
    let scratch = Scratch::new();
    scratch.put("build/CMakeCache.txt", "").put("src/box.h", BOX).put("build/include/box.h", BOX);
    scratch.put("src/calc.y", "a: b { one(); }\n").put("build/calc.c", "int a;\n");
    let copy = CLAMP.replace("src/", "build/include/");
    scratch.put(
        "a.info",
        lines(&format!("{GET}|{copy}")) + &section("build/calc.y", &[0]) + &section("build/calc.c", &[1]),
    );
    let run = scratch.ok(&["export", "a.info", "--format", "csv"]);
    let paths: Vec<&str> = run.out.lines().skip(1).filter_map(|row| row.split(',').next()).collect();
    assert_eq!(paths, ["src/box.h", "src/calc.y"]);
    run.says("1 generated file (build/calc.c)");
    assert_eq!(totals(&scratch.summary(&["a.info"])), "lines 4/6 functions 2/2 symbols 2/2");
}

#[test]
fn exclusions_are_listed_with_their_reasons_and_an_export_loses_none() {
    let records = "SF:a.cpp|FN:1,4,_ZN1A1fEv|FNDA:1,_ZN1A1fEv|DA:1,1|DA:2,1|DA:3,0|DA:4,1|BRDA:1,0,0,1|BRDA:1,0,1,0|end_of_record";
    let (scratch, elsewhere) = (Scratch::tracing(records), Scratch::new());
    scratch.put("a.cpp", "void A::f() { // LCOV_EXCL_BR_LINE\n  a(); /* LCOV_EXCL_LINE: no <disk> here */\n  b(); // LCOV_EXCL_START\n}\n");
    scratch.put("a.diff", adding(&scratch, "a.cpp", 2, 1));
    let counted = "lines 2/3 functions 1/1 symbols 1/1";
    assert_eq!(totals(&scratch.summary(&["a.info"])), counted);
    scratch.build(&["a.info"]).says("a.cpp:3 (START without STOP)");
    let page = scratch.read("site/not-counted.html");
    assert!(page.contains("no &lt;disk> here<") && page.contains("<em>ran</em>"), "{page}");
    assert!(
        scratch.page("scope/a").contains("1 line excluded") && scratch.page("file/a-cpp").contains("1 line excluded")
    );
    scratch.build(&["a.info", "--no-source"]);
    assert!(!scratch.read("site/not-counted.html").contains("disk"));
    for format in ["text", "markdown", "lines", "github"] {
        let out = scratch.ok(&["summary", "a.info", "--diff", "a.diff", "--format", format]).out;
        assert!(out.contains("a.cpp:2") || out.contains("file=a.cpp,line=2"), "{out}");
    }

    elsewhere
        .put("a.json", scratch.ok(&["export", "a.info", "--format", "json"]).out)
        .put("a.diff", scratch.read("a.diff"));
    let summary = elsewhere.summary(&["a.json", "--diff", "a.diff"]);
    assert_eq!((totals(&summary).as_str(), &summary["patch_excluded"]), (counted, &json!(1)));
    assert_eq!(
        totals(&elsewhere.summary(&["a.json", "--as-recorded"])),
        totals(&scratch.summary(&["a.info", "--as-recorded"]))
    );
}

#[test]
fn a_stale_source_excludes_nothing() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|DA:2,0,AAAAAAAAAAAAAAAAAAAAAA|end_of_record");
    scratch.put("a.c", "a();\nb(); // LCOV_EXCL_LINE\n");
    assert_eq!(totals(&scratch.summary(&["a.info"])), "lines 1/2");
}

#[test]
fn gates_judge_each_file_a_drop_and_mcdc() {
    let scratch = Scratch::tracing("SF:m.c|DA:1,1|MCDC:1,1,t,1,0,a|MCDC:1,1,f,0,0,a|end_of_record");
    scratch.exits(3, &["summary", "a.info", "--fail-under-mcdc", "51"]).says("m.c:1");
    scratch.put("main.info", section("a.c", &[1; 8]) + &section("b.c", &[1, 1]));
    scratch.put("now.info", section("a.c", &[1; 8]) + &section("b.c", &[1, 0]));
    scratch.exits(3, &["summary", "now.info", "--fail-under-file-lines", "80"]).says("b.c (50.0%)");
    scratch.ok(&["summary", "now.info", "--fail-under-file-lines", "50"]);
    scratch.exits(3, &["summary", "now.info", "--baseline", "main.info", "--fail-on-drop", "9.99"]).says("see b.c");
    scratch.ok(&["summary", "now.info", "--baseline", "main.info", "--fail-on-drop", "10"]);
    scratch.exits(1, &["summary", "now.info", "--fail-on-drop", "10"]).says("cannot be judged");
    scratch.put("covsite.toml", "fail_on_drop = 0").ok(&["summary", "now.info"]);
}

#[test]
fn an_edit_beside_an_unused_function_is_no_drop() {
    let scratch = Scratch::tracing(&GET.replace(":2,", ":4,").replace("4,2,", "4,4,"));
    scratch.put("src/box.h", format!("// A box.\n\n{BOX}")).put("main.info", lines(GET));
    scratch.put("a.diff", adding(&scratch, "src/box.h", 1, 2));
    scratch.ok(&["summary", "a.info", "--baseline", "main.info", "--diff", "a.diff", "--fail-on-drop", "0"]);
}

#[test]
fn the_trend_breaks_where_other_code_was_counted() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record|SF:b.c|DA:1,0|end_of_record");
    for (label, flags) in [("1", &[][..]), ("2", &[]), ("3", &["--exclude", "b.c"])] {
        scratch.build(
            &[&["a.info", "--history", "h.json", "--label", label, "--date", &format!("2026-01-0{label}")], flags]
                .concat(),
        );
    }
    let page = scratch.read("site/index.html");
    assert_eq!((page.matches("<line x1").count(), page.matches("<circle").count()), (1, 3));
    assert!(page.contains("The lines break at 3") && page.contains("<code>--exclude b.c</code>"));
}

#[test]
fn a_start_without_its_stop_does_not_reach_the_next_region() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,0|DA:2,0|DA:3,0|DA:4,0|end_of_record");
    scratch.put("a.c", "a; // LCOV_EXCL_START\nb; // LCOV_EXCL_END\nc; // LCOV_EXCL_START\nd; // LCOV_EXCL_STOP\n");
    let run = scratch.ok(&["summary", "a.info", "--format", "json"]);
    assert_eq!(totals(&run.says("a.c:1 (START without STOP)").json()), "lines 0/3");
}

#[test]
fn a_change_to_a_line_that_continues_a_statement_counts_as_that_statement() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|DA:2,1|DA:4,0|end_of_record");
    scratch.put("a.c", "void f(int x) {\n  g(x,\n    1);\n  h(x,\n    // Why.\n    2);\n}\n");
    for (line, expected) in [(3, "(1/1)"), (6, "(0/1)"), (5, "no instrumented line")] {
        scratch.put("a.diff", adding(&scratch, "a.c", line, 1));
        scratch.run(&["summary", "a.info", "--diff", "a.diff", "--fail-under-patch", "100"]).says(expected);
    }
    scratch.put("a.diff", adding(&scratch, "a.c", 6, 1));
    scratch.ok(&["summary", "a.info", "--diff", "a.diff", "--fail-under-patch", "100", "--as-recorded"]);
}

#[test]
fn without_the_sources_an_export_passes_no_patch_of_code_that_is_not_built() {
    let (scratch, elsewhere) =
        (Scratch::tracing("SF:a.c|FN:1,6,f|FNDA:1,f|DA:1,1|DA:5,1|end_of_record"), Scratch::new());
    scratch
        .put("a.c", "int f(void) {\n#ifdef _WIN32\n  g();\n#endif\n  return 0;\n}\n")
        .put("win.c", "int w() { return 1; }\n");
    elsewhere.put("a.json", scratch.ok(&["export", "a.info", "--format", "json"]).out);
    for (path, line, statuses) in [("a.c", 3, [3, 1]), ("win.c", 1, [3, 1]), ("a.c", 5, [0, 0])] {
        for ((folder, report), status) in [(&scratch, "a.info"), (&elsewhere, "a.json")].into_iter().zip(statuses) {
            folder.put("a.diff", adding(&scratch, path, line, 1));
            folder.exits(status, &["summary", report, "--diff", "a.diff", "--fail-under-patch", "100"]);
        }
    }
}
