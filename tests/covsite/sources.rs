//! Finding sources, and not reading what must stay private.

use crate::support::*;

fn shows(scratch: &Scratch, text: &str) -> bool {
    scratch.tree("site").values().any(|page| page.contains(text))
}

#[test]
fn sources_are_found_in_the_work_tree_from_any_folder_in_it() {
    let scratch = Scratch::new();
    scratch.put(".git/HEAD", "").put("src/a.c", "found_a\n").put("lib/b.c", "found_b\n");
    scratch.put("build/a.info", lines("SF:/ci/job/src/a.c|DA:1,1|end_of_record|SF:../lib/b.c|DA:1,1|end_of_record"));
    let run = finish(scratch.command(&["build", "a.info", "-o", "../site"]).current_dir(scratch.path("build")), b"");
    assert!(run.err.is_empty() && shows(&scratch, "found_a") && shows(&scratch, "found_b"), "{}", run.err);
}

#[test]
fn a_missing_source_is_one_note_and_a_root_finds_it() {
    let (scratch, elsewhere) =
        (Scratch::tracing("SF:/ci/src/a.c|DA:1,1|end_of_record|SF:/ci/src/b.c|DA:1,0|end_of_record"), Scratch::new());
    let run = scratch.build(&["a.info", "--strict"]);
    assert!(run.says("--source-root").err.lines().count() == 1 && run.out.contains("1/2"));
    elsewhere.put("src/a.c", "found_a\n").put("src/b.c", "found_b\n");
    let root = elsewhere.path("").display().to_string();
    scratch.build(&["a.info", "--source-root", &root]);
    assert!(shows(&scratch, "found_a"));
    scratch.build(&["a.info", "--source-root", &root, "--no-source"]);
    assert!(!shows(&scratch, "found_a"));
}

#[test]
fn a_namesake_in_another_folder_is_not_shown() {
    let scratch = Scratch::tracing("SF:/ci/src/a.c|DA:1,1|end_of_record|SF:/ci/vendor/src/a.c|DA:1,1|end_of_record");
    scratch.put("src/a.c", "ours\n").build(&["a.info", "--all-code"]).says("vendor/src/a.c");
    assert_eq!(scratch.tree("site").values().filter(|page| page.contains(">ours")).count(), 1);
}

#[test]
fn nothing_is_read_outside_the_roots_or_from_git() {
    let scratch = Scratch::new();
    scratch.put("secret.c", "hunter2\n").put("project/.git/config", "hunter2\n").put("project/ok.c", "visible\n");
    let mut paths =
        vec![scratch.path("secret.c").display().to_string(), "../secret.c".into(), ".git/config".into(), "ok.c".into()];
    let links = [("../secret.c", "link.c"), ("..", "up"), (".git/config", "config.c"), ("../secret.c", "README.md")];
    paths.extend(links.iter().flat_map(|(_, link)| [link.to_string(), format!("{link}/secret.c")]));
    #[cfg(unix)]
    for (target, link) in links {
        std::os::unix::fs::symlink(target, scratch.path("project").join(link)).unwrap();
    }
    scratch.put(
        "project/a.info",
        paths.iter().map(|path| format!("SF:{path}\nDA:1,1\nend_of_record\n")).collect::<String>(),
    );
    let build = || finish(scratch.command(&["build", ".", "-o", "../site"]).current_dir(scratch.path("project")), b"");
    assert!(build().status == 0 && shows(&scratch, "visible") && !shows(&scratch, "hunter2"));

    for setting in ["source_roots = ['..']", "[[component]]\nname = 'a'\npaths = ['*']\nnotes = '../secret.c'"] {
        scratch.put("project/covsite.toml", setting);
        assert!(build().status == 1 && !shows(&scratch, "hunter2"), "{setting}");
    }
}

#[test]
fn a_source_that_no_longer_fits_is_a_warning() {
    let scratch = Scratch::tracing("SF:a.c|FN:2,f|DA:2,1|DA:3,1|end_of_record");
    assert_eq!(scratch.put("a.c", "\nint f() {\n}\n").build(&["a.info"]).err, "");
    scratch.put("a.c", "int f();\n").build(&["a.info"]).says("the file ends at line 1");
    scratch
        .put("a.c", "\n// new\n\nint f() {\n}\n")
        .exits(1, &["build", "a.info", "-o", "site", "--strict"])
        .says("[stale-source]");
    assert!(scratch.page("file/a-c").contains("no longer fits its report"));
}

#[test]
fn sources_in_any_encoding_keep_their_lines() {
    let scratch = Scratch::tracing("SF:a.lua|DA:2,1|end_of_record");
    for source in [b"a\r\ncaf\xe9\r\n".to_vec(), "a\rcafé\r".into(), utf16("a\ncafé\n")] {
        scratch.put("a.lua", source).build(&["a.info", "--strict"]);
        assert!(scratch.page("file/a-lua").contains("<li id=L2 class=h data-n=1>café</ol>"));
    }
}

#[test]
fn code_is_coloured_by_its_language() {
    let scratch = Scratch::tracing("SF:a.cpp|DA:1,1|end_of_record|SF:a.rs|DA:1,1|end_of_record");
    scratch
        .put("a.cpp", "const char* s = R\"(\" if)\"; /* a\nb */ iffy = 1'0;\n")
        .put("a.rs", "fn f<'a>(c: &'a u8, _: &'static X) { '\"'; /* /* */ if */ }\n");
    scratch.build(&["a.info"]);
    assert!(
        scratch.page("file/a-cpp").contains(
            "<b>const char</b>* s = <q>R\"(\" if)\"</q>; <i>/* a</i><li id=L2><i>b */</i> iffy = <u>1'0</u>;"
        )
    );
    assert!(scratch.page("file/a-rs").contains(
        "<b>fn</b> f&lt;'a>(c: &amp;'a <b>u8</b>, _: &amp;<b>'static</b> X) { <q>'\"'</q>; <i>/* /* */ if */</i> }"
    ));
}

#[test]
fn no_source_also_hides_code_that_reports_quote() {
    let scratch =
        Scratch::tracing("SF:a.c|BRDA:1,0,key == hunter2,1|MCDC:1,1,t,1,0,key == hunter2|DA:1,1|end_of_record");
    scratch.put("a.c", "x\n").build(&["a.info"]);
    assert!(shows(&scratch, "hunter2"));
    scratch.build(&["a.info", "--no-source"]);
    assert!(!shows(&scratch, "hunter2"));
}
