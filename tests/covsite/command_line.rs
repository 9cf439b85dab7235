//! Inputs, messages, exit codes and the helper commands.

use crate::support::*;

const REPORT: &str = "SF:/p/src/a.c|FN:1,f|BRDA:1,0,0,1|DA:1,1|end_of_record";

#[test]
fn a_folder_is_walked_by_content_and_unrelated_files_are_skipped() {
    let scratch = Scratch::new();
    scratch
        .put("in/deep/er/report.png", lines(REPORT))
        .put("in/package.json", "{\"files\":[]}")
        .put("in/a.o", b"\x7fELF\0\0");
    scratch
        .put("in/stock.csv", "name,count\napples,3\n")
        .put("in/doc.md", format!("Try:\n```\n{}```\n", lines(REPORT)));
    scratch.put("in/profile.md", "| Function | Calls |\n|--|--|\n| A::f() | 10 |\n");
    scratch.ok(&["build", "in", "-o", "in/site"]).says("skipped profile.md: this may be a function table");
    let run = scratch.ok(&["export", "in", "in/deep", "--format", "json"]);
    assert_eq!(
        (run.says("read once").json()["files"][0]["lines"].to_string(), list(&run.json()["files"]).len()),
        ("[[1,1]]".into(), 1)
    );
    scratch.exits(1, &["summary", "in/package.json"]).says("this is no coverage report");
}

#[test]
fn with_no_report_it_says_what_it_looked_for() {
    let scratch = Scratch::new();
    scratch
        .put("in/notes.txt", "hello")
        .exits(1, &["build", "in"])
        .says("looks for a build folder from gcc or clang, or any of these, plain or gzipped: LCOV tracefile, ");
    scratch.exits(1, &["build", "missing"]).says("missing");
    assert!(!scratch.path("coverage-site").exists());
}

#[test]
fn an_unreadable_report_is_named_and_the_rest_are_built() {
    let scratch = Scratch::tracing(REPORT);
    scratch.put("bad.gz", b"\x1f\x8b\x08 junk").put("empty.info", "");
    scratch.exits(1, &["build", "."]).says("error: bad.gz:").says("warning: empty.info:");
    assert!(scratch.read("coverage-site/index.html").contains("These figures cannot be judged"));
}

#[cfg(unix)]
#[test]
fn link_loops_do_not_stop_the_walk() {
    let scratch = Scratch::tracing(REPORT);
    for (target, link) in [(".", "again"), ("self", "self"), ("gone", "dangling"), ("a.info", "b.info")] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    assert_eq!(scratch.export(&["."])["files"][0]["lines"].to_string(), "[[1,1]]");
}

#[test]
fn standard_input_is_an_input() {
    let scratch = Scratch::tracing(REPORT);
    let run =
        finish(&mut scratch.command(&["export", "-", "a.info", "--format", "json"]), &gzip(lines(REPORT).as_bytes()));
    assert_eq!(run.json()["files"][0]["lines"].to_string(), "[[1,2]]");
    scratch.exits(2, &["summary", "-", "--diff", "-"]);
}

#[test]
fn build_prints_totals_and_the_page_unless_quiet() {
    let scratch = Scratch::tracing(REPORT);
    let run = scratch.ok(&["build", "a.info", "--timings"]);
    assert!(
        run.says("time: read").out.contains("100.0%") && run.out.contains("index.html") && !run.err.contains('\u{1b}')
    );
    let run = scratch.ok(&["build", "a.info", "--quiet"]);
    assert_eq!(run.out + &run.err, "");
}

#[test]
fn a_genhtml_command_line_works() {
    let scratch = Scratch::tracing(REPORT);
    scratch.put("lcovrc", "# mine\ngenhtml_hi_limit = 95\ngenhtml_desc_html = 1\n");
    let line = "genhtml --legend -demangle-cpp a.info --ou site --tit Mine --branch --show-d --prefix /p --rc lcov_branch_coverage=1 \
                --ignore-errors source,unmapped --ignore-errors empty --num-spaces=4 --config-file lcovrc --no-function-coverage --frames --parallel";
    scratch
        .ok(&line.split_whitespace().collect::<Vec<_>>())
        .says("--frames is not supported")
        .says("genhtml_desc_html");
    let page = scratch.page("file/a-c");
    assert!(page.contains("Mine") && page.contains("tab4") && page.contains("Branches") && !page.contains("Functions"));
    scratch.exits(2, &["genhtml", "a.info", "--no-such-flag"]).says("--no-such-flag");
}

#[test]
fn help_completions_and_the_man_page() {
    let scratch = Scratch::new();
    assert!(scratch.ok(&["build", "--help"]).out.contains("Examples:"));
    assert!(scratch.ok(&["completions", "bash"]).out.contains("--fail-under-patch"));
    assert!(scratch.ok(&["man"]).out.contains(".TH covsite"));
    scratch.ok(&["man", "-o", "man"]);
    assert!(scratch.read("man/covsite-build.1").contains("source\\-root"));
}
