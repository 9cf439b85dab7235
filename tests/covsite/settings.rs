//! `covsite.toml`, filters and notes.

use crate::support::*;

const TREE: &str = "SF:/p/src/a.c|DA:1,1|end_of_record|SF:/p/src/a_test.c|DA:1,1|end_of_record|\
                    SF:/p/vendor/z/src/b.c|DA:1,0|end_of_record|SF:/usr/include/stdio.h|DA:1,0|end_of_record";

fn components(summary: &serde_json::Value) -> Vec<String> {
    list(&summary["components"])
        .iter()
        .map(|component| format!("{}: {}", text(&component["name"]), totals(component)))
        .collect()
}

#[test]
fn globs_choose_files() {
    let scratch = Scratch::tracing(TREE);
    let cases: [(&[&str], &str); 7] = [
        (&[], "lines 2/3"),
        (&["--keep-system-headers"], "lines 2/4"),
        (&["--include", "src/**"], "lines 2/2"),
        (&["--include", "*/src/*", "--exclude", "*_test.c"], "lines 1/2"),
        (&["--exclude", "vendor"], "lines 2/2"),
        (&["--exclude", "/p/src/*"], "lines 0/1"),
        (&["--include", "z/src/b.c"], "lines 0/1"),
    ];
    for (flags, expected) in cases {
        assert_eq!(totals(&scratch.summary(&[&["a.info", "--all-code"], flags].concat())), expected, "{flags:?}");
    }
    scratch.exits(1, &["summary", "a.info", "--include", "nothing"]).says("leaves none");
}

#[test]
fn components_are_the_top_folders_unless_the_file_names_them() {
    let scratch = Scratch::tracing(TREE);
    assert_eq!(components(&scratch.summary(&[".", "--all-code"])), ["src: lines 2/2", "vendor/z/src: lines 0/1"]);
    scratch.put(
        "covsite.toml",
        "title = 'Mine'\nproduct_only = false\nexclude = ['*_test.c']\n[[component]]\nname = 'Core'\npaths = ['src']",
    );
    assert_eq!(components(&scratch.summary(&["."])), ["Core: lines 1/1", "Other files: lines 0/1"]);
    assert_eq!(
        components(&scratch.summary(&["a.info", "--config", "covsite.toml", "--exclude", "vendor"])),
        ["Core: lines 2/2"]
    );
    assert!(scratch.ok(&["summary", ".", "--format", "markdown", "--title", "Yours"]).out.starts_with("## Yours"));
}

#[test]
fn a_bad_setting_names_its_line_and_the_remedy() {
    let scratch = Scratch::tracing(TREE);
    let cases = [
        ("\ntitel = 'x'", "covsite.toml:2: unknown key `titel`; did you mean `title`?"),
        ("[thresholds]\nhigh = 120", "from 0 to 100"),
        ("schema = 2\nnew_key = 1", "upgrade covsite"),
        ("source_url = 'javascript:{path}'", "must start with https://"),
    ];
    for (setting, message) in cases {
        scratch.put("covsite.toml", setting).exits(1, &["summary", "."]).says(message);
    }
}

#[test]
fn notes_are_markdown_that_cannot_run_or_load_anything() {
    let notes = "# Hi\n**bold** <script>x</script> [bad](javascript:x) [good](https://example.org) ![pic](https://example.org/p.png)\n\n| a |\n|--:|\n| 1 |";
    let scratch = Scratch::tracing(TREE);
    scratch.put("README.md", notes).build(&["."]);
    let page = scratch.read("site/index.html");
    assert!(
        ["<h3>Hi</h3>", "<strong>bold</strong>", "&lt;script&gt;", "<a href=\"https://example.org\">good</a>"]
            .iter()
            .all(|part| page.contains(part))
    );
    assert!(["javascript:", "<img", "style="].iter().all(|part| !page.contains(part)));
}

#[test]
fn noise_filters_say_what_they_removed() {
    let functions = "FN:1,2,_Z4keepv|FN:3,4,_ZN5debug4dumpEv|FN:5,_Z5otherv|FNDA:1,_Z4keepv";
    let scratch = Scratch::tracing(&format!(
        "SF:a.cpp|{functions}|BRDA:1,0,0,1|BRDA:1,e0,1,0|BRDA:2,0,0,0|DA:1,1|DA:2,1|DA:3,0|DA:4,0|DA:5,0|DA:6,0|end_of_record"
    ));
    scratch.put(
        "a.cpp",
        "keep\nb // LCOV_EXCL_BR_LINE\ndump\nd // LCOV_EXCL_LINE\nother // LCOV_EXCL_START\nf // LCOV_EXCL_STOP\n",
    );
    let cases: [(&[&str], &str, &str); 3] = [
        (&["--no-exception-branches"], "lines 2/6 functions 1/3 symbols 1/3 branches 1/2", "1 branch"),
        (
            &["--exclusion-markers"],
            "lines 2/4 functions 1/2 symbols 1/2 branches 1/2",
            "2 lines, 1 function, 1 symbol, 1 branch",
        ),
        (
            &["--exclude-function", "^debug::"],
            "lines 2/4 functions 1/2 symbols 1/2 branches 1/3",
            "2 lines, 1 function, 1 symbol",
        ),
    ];
    for (flags, expected, removed) in cases {
        let arguments = [&["a.info", "--as-recorded"], flags].concat();
        assert_eq!(totals(&scratch.summary(&arguments)), expected);
        scratch.build(&arguments).says(removed);
        assert!(scratch.read("site/reports.html").contains(removed));
    }
}

#[test]
fn a_file_that_is_near_but_not_read_gets_a_note() {
    let scratch = Scratch::tracing(TREE);
    scratch
        .put("out/b.info", scratch.read("a.info"))
        .put("out/covsite.toml", "product_only = false\n[fail_under]\nlines = 99");
    scratch.ok(&["summary", "out/b.info"]).says("covsite.toml is not in an input folder");
    assert!(!scratch.exits(3, &["summary", "out"]).err.contains("--config"));
    assert!(!scratch.ok(&["summary", "a.info"]).err.contains("--config"));
}

#[test]
fn both_names_of_the_file_are_found_at_the_root_and_a_flag_undoes_a_key() {
    for name in ["covsite.toml", ".covsite.toml"] {
        let scratch = Scratch::tracing(TREE);
        scratch.put(name, "no_branches = true\nproduct_only = false\n[fail_under]\nlines = 99");
        scratch.exits(3, &["summary", "a.info"]).says("--no-branches");
        assert!(!scratch.exits(3, &["summary", "a.info", "--with-branches"]).err.contains("--no-branches"));
        scratch.put("covsite.toml", "").put(".covsite.toml", "");
        scratch.exits(1, &["summary", "a.info"]).says("has both covsite.toml and .covsite.toml; keep one");
    }
}
