//! Which file a recorded path means, and which records are one thing.

use std::process::Command;

use crate::support::*;

/// A tracefile's section with these counts, from line 1.
pub fn section(path: &str, counts: &[u64]) -> String {
    let records: String = counts.iter().zip(1..).map(|(count, line)| format!("DA:{line},{count}\n")).collect();
    format!("SF:{path}\n{records}end_of_record\n")
}

fn work_tree() -> Scratch {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path(".git")).unwrap();
    scratch
}

fn files_and_lines(scratch: &Scratch, arguments: &[&str]) -> String {
    let summary = scratch.summary(&[arguments, &["--all-code"]].concat());
    format!("{} {} {}", summary["files"], totals(&summary), warning_codes(&summary).join(" ")).trim().into()
}

#[test]
fn a_relative_path_starts_at_its_own_report() {
    let scratch = work_tree();
    for (package, count) in [("cart", 3), ("login", 0)] {
        scratch.put(&format!("packages/{package}/src/index.js"), format!("{package}(\n);\n"));
        scratch.put(&format!("packages/{package}/coverage/lcov.info"), section("src/index.js", &[count; 2]));
    }
    assert_eq!(files_and_lines(&scratch, &["packages"]), "2 lines 2/4");
    assert_eq!(files_and_lines(&scratch, &["packages", "--exclude", "packages/cart"]), "1 lines 0/2");

    for package in ["cart", "login"] {
        scratch.ok(&[
            "export",
            &format!("packages/{package}"),
            "--format",
            "json",
            "-o",
            &format!("shards/{package}.json"),
        ]);
    }
    assert_eq!(scratch.export(&["shards"]), scratch.export(&["packages"]));

    scratch.put("moved/a.info", section("src/index.js", &[3, 3]));
    assert_eq!(files_and_lines(&scratch, &["moved"]), "1 lines 2/2 ambiguous-path");
}

#[test]
fn job_folders_and_checkouts_of_one_project_merge() {
    let scratch = work_tree();
    scratch.put("main.c", "a;\nb;\n").put("src/a.c", "c;\nd;\n");
    scratch.put("jobs/linux/a.info", section("src/a.c", &[1, 0])).put("jobs/mac/a.info", section("src/a.c", &[0, 1]));
    assert_eq!(files_and_lines(&scratch, &["jobs"]), "1 lines 2/2");

    for (runner, counts) in [("home", [1, 0]), ("Users", [0, 1])] {
        let sections = ["main.c", "src/a.c"].map(|file| section(&format!("/{runner}/demo/{file}"), &counts));
        scratch.put(&format!("runners/{runner}.info"), sections.concat());
    }
    assert_eq!(files_and_lines(&scratch, &["runners"]), "2 lines 4/4");
}

#[test]
fn thin_evidence_joins_nothing_quietly() {
    let scratch = work_tree();
    scratch.put("packages/cart/src/index.js", "a;").put("packages/cart/lcov.info", section("src/index.js", &[3]));
    scratch.put("packages/login/lcov.info", section("src/index.js", &[0]));
    assert_eq!(files_and_lines(&scratch, &["packages"]), "2 lines 1/2");

    scratch.put("src/util.c", "a;\nb;\n");
    let (own, other) = (scratch.path("src/util.c"), "/opt/vendor/src/util.c");
    scratch.put("one.info", section(&own.to_string_lossy(), &[0, 0]) + &section(other, &[1, 1]));
    assert_eq!(files_and_lines(&scratch, &["one.info"]), "2 lines 2/4 ambiguous-path");
    scratch.put("two/a.info", section(&own.to_string_lossy(), &[0, 0])).put("two/b.info", section(other, &[1, 1, 1]));
    assert_eq!(files_and_lines(&scratch, &["two"]), "1 lines 3/3 ambiguous-path");
}

#[test]
fn packages_outside_the_project_and_rival_roots_are_in_doubt() {
    let (here, there) = (work_tree(), Scratch::new());
    for (package, count) in [("a", 1), ("b", 0)] {
        there
            .put(&format!("{package}/src/x.js"), package)
            .put(&format!("{package}/lcov.info"), section("src/x.js", &[count]));
    }
    let [a, b, a_report, b_report] =
        ["a", "b", "a/lcov.info", "b/lcov.info"].map(|path| there.path(path).to_string_lossy().into_owned());
    assert_eq!(warning_codes(&here.summary(&[&a_report, &b_report])), ["ambiguous-path"]);
    here.put("lcov.info", section("src/x.js", &[1]));
    assert_eq!(
        warning_codes(&here.summary(&["lcov.info", "--source-root", &a, "--source-root", &b])),
        ["ambiguous-path"]
    );
}

#[test]
fn only_a_path_from_windows_ignores_case() {
    let scratch = Scratch::new();
    scratch.put("windows", section(r"E:\Work\Queue.h", &[1, 0]) + &section("e:/work/queue.h", &[0, 1]));
    scratch.put("unix", section("/src/xt_mark.c", &[1]) + &section("/src/xt_MARK.c", &[0]));
    assert_eq!(["windows", "unix"].map(|report| files_and_lines(&scratch, &[report])), ["1 lines 2/2", "2 lines 1/2"]);
}

#[test]
fn each_source_folder_of_cobertura_is_tried() {
    let scratch = work_tree();
    let sources = ["core", "net"].map(|folder| format!("<source>{}</source>", scratch.path(folder).display())).concat();
    let class = |file| format!(r#"<class filename="{file}"><lines><line number="1" hits="1"/></lines></class>"#);
    scratch.put(
        "a.xml",
        format!("<coverage><sources>{sources}</sources>{}{}</coverage>", class("util.c"), class("sock.c")),
    );
    scratch.put("core/util.c", "a;").put("net/sock.c", "b;");
    let export = scratch.ok(&["export", "a.xml", "--format", "cobertura", "--strict"]).out;
    assert!(export.contains(r#"filename="core/util.c""#) && export.contains(r#"filename="net/sock.c""#), "{export}");
    assert_eq!(warning_codes(&scratch.put("net/util.c", "c;").summary(&["a.xml"])), ["ambiguous-path"]);
}

#[test]
fn a_class_that_comes_twice_from_unknown_folders_is_in_doubt() {
    let (scratch, sources) = (Scratch::new(), "<sources><source>/ci/a</source><source>/ci/b</source></sources>");
    let class = r#"<class name="u" filename="u.c"><lines><line number="1" hits="1"/></lines></class>"#;
    scratch.put("a.xml", format!("<coverage>{sources}{class}{class}</coverage>"));
    assert_eq!(warning_codes(&scratch.summary(&["a.xml"])), ["ambiguous-path"]);
}

#[test]
fn paths_are_rewritten_before_they_merge() {
    let scratch = Scratch::new();
    scratch.put("a.info", section("lib/ring.h", &[1, 0]) + &section("out/lib/_virtual/ring/ring.h", &[0, 1]));
    assert_eq!(files_and_lines(&scratch, &["a.info", "--rewrite-path", "^out/(.*)/_virtual/[^/]+=$1"]), "1 lines 2/2");
    scratch.exits(1, &["summary", "a.info", "--rewrite-path", "(=x"]).says("needs a regular expression");
}

#[cfg(unix)]
#[test]
fn a_link_and_a_relative_diff_lead_to_the_real_file() {
    let scratch = work_tree();
    scratch.put("lib/src/a.c", "a;\nb;\n").put("src/a.c", "other;\n");
    std::os::unix::fs::symlink("lib/src", scratch.path("include")).unwrap();
    let spelled = |path: &str, counts| section(&scratch.path(path).to_string_lossy(), counts);
    scratch
        .put("a.info", spelled("lib/src/a.c", &[1, 0]) + &spelled("include/a.c", &[1, 0]) + &spelled("src/a.c", &[1]));
    scratch.put("change.diff", "--- a/src/a.c\n+++ b/src/a.c\n@@ -1 +1,2 @@\n a;\n+b;\n");
    let mut command: Command =
        scratch.command(&["summary", "../a.info", "--diff", "../change.diff", "--format", "json"]);
    let summary = finish(command.current_dir(scratch.path("lib")), b"").json();
    assert_eq!((totals(&summary), summary["patch"].to_string()), ("lines 2/3".into(), r#"{"hit":0,"total":1}"#.into()));
}

#[test]
fn records_are_one_thing_only_where_they_are() {
    let of = |sections: &str| totals(&Scratch::tracing(sections).summary(&["a.info"]));
    let two_definitions = "SF:a.c|FN:2,4,f|FNDA:0,f|end_of_record|SF:a.c|FN:6,8,f|FNDA:1,f|end_of_record";
    assert_eq!(of(two_definitions), "functions 1/2 symbols 1/1");
    assert_eq!(of(&two_definitions.replace("6,8", "3,4")), "functions 1/1 symbols 1/1");
    assert_eq!(
        of("SF:a.cc|FN:2,_Z1fi|FNDA:0,_Z1fi|end_of_record|SF:a.cc|FN:2,f(int)|FNDA:1,f(int)|end_of_record"),
        "functions 1/1 symbols 1/1"
    );
    assert_eq!(
        of("SF:a.c|BRDA:2,0,0,0|BRDA:2,0,1,1|end_of_record|SF:a.c|BRDA:2,0,9 -> 10,1|BRDA:2,0,9 -> 1,0|end_of_record"),
        "branches 2/2"
    );
}

#[test]
fn tests_whose_reports_share_a_name_stay_apart_in_shards() {
    let scratch = Scratch::new();
    for (job, counts) in [("a", [1, 0]), ("b", [0, 1])] {
        scratch.put(&format!("jobs/{job}/unit.info"), section("/p/x.c", &counts));
        scratch.ok(&["export", &format!("jobs/{job}"), "--format", "json", "-o", &format!("shards/{job}.json")]);
    }
    assert_eq!(scratch.export(&["shards"])["tests"], serde_json::json!(["a/unit", "b/unit"]));
    assert_eq!(scratch.export(&["shards"]), scratch.export(&["jobs"]));
}
