//! Replacing a site.

use std::fs;

use crate::support::*;

fn two_reports() -> Scratch {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record|SF:old/b.c|FN:1,_ZN1AC2Ev|DA:1,1|end_of_record");
    scratch.put("b.info", lines("SF:a.c|DA:1,1|end_of_record"));
    scratch
}

#[test]
fn a_folder_that_is_no_site_is_left_alone() {
    let scratch = two_reports();
    scratch.put("site/index.html", "mine").exits(1, &["build", "a.info", "-o", "site"]).says("is not a covsite site");
    assert_eq!(scratch.tree("site").into_iter().collect::<Vec<_>>(), [("index.html".into(), "mine".into())]);
}

#[test]
fn stale_pages_go_and_the_users_files_stay() {
    let scratch = two_reports();
    scratch.put("site/CNAME", "x").put("site/.git/HEAD", "x").build(&["a.info"]);
    scratch.put("site/file/mine.html", "x").build(&["b.info"]);
    scratch.ok(&["build", "b.info", "-o", "fresh"]);
    let mut expected = scratch.tree("fresh");
    expected.extend(["CNAME", ".git/HEAD", "file/mine.html"].map(|name| (name.into(), "x".into())));
    assert!(scratch.tree("site") == expected);
}

#[test]
fn a_file_in_the_way_is_not_overwritten() {
    let scratch = two_reports();
    scratch.build(&["b.info"]);
    scratch.put("site/badges/functions.svg", "mine").exits(1, &["build", "a.info", "-o", "site"]).says("in the way");
    scratch.exits(1, &["build", "a.info", "-o", "site"]);
    assert_eq!(scratch.read("site/badges/functions.svg"), "mine");
}

#[test]
fn an_edited_manifest_deletes_nothing_outside() {
    let scratch = two_reports();
    scratch.put("keep/a.html", "x").build(&["a.info"]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("../keep", scratch.path("site/link")).unwrap();
    let listed = format!("../keep/a.html\n{}\nlink/a.html\nCNAME\n", scratch.path("keep/a.html").display());
    scratch
        .put("site/CNAME", "x")
        .put("site/covsite-manifest.txt", scratch.read("site/covsite-manifest.txt") + &listed)
        .build(&["a.info"]);
    assert!(scratch.path("keep/a.html").exists() && scratch.path("site/CNAME").exists());
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let scratch = two_reports();
    scratch.put("keep.html", "mine").build(&["a.info"]);
    fs::remove_file(scratch.path("site/index.html")).unwrap();
    std::os::unix::fs::symlink("../keep.html", scratch.path("site/index.html")).unwrap();
    scratch.build(&["a.info"]);
    assert_eq!(scratch.read("keep.html"), "mine");
}

#[test]
fn a_rebuild_leaves_unchanged_pages_untouched() {
    let scratch = two_reports();
    scratch.build(&["a.info"]);
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
    let paths: Vec<String> = scratch.tree("site").into_keys().collect();
    let open = |path: &String| fs::File::options().write(true).open(scratch.path("site").join(path)).unwrap();
    paths.iter().for_each(|path| open(path).set_modified(long_ago).unwrap());
    let touched = || {
        paths.iter().filter(|path| open(path).metadata().unwrap().modified().unwrap() != long_ago).collect::<Vec<_>>()
    };
    scratch.build(&["a.info"]);
    assert!(touched().is_empty());
    scratch.put("a.info", scratch.read("a.info").replacen("DA:1,1", "DA:1,2", 1)).build(&["a.info"]);
    assert!(matches!(&touched()[..], [page] if page.starts_with("file/a-c-")));
}

#[test]
fn the_next_run_repairs_a_killed_build() {
    let scratch = two_reports();
    let mut build = scratch.command(&["build", &fixture("googletest/lcov2"), "-q", "-o", "site"]).spawn().unwrap();
    while fs::read_dir(scratch.path("site/file")).map_or(0, Iterator::count) == 0 && build.try_wait().unwrap().is_none()
    {
        std::thread::yield_now();
    }
    build.kill().unwrap();
    build.wait().unwrap();
    // A full disk leaves the same: a torn last line and a short page.
    scratch
        .put("site/covsite-manifest.txt", scratch.read("site/covsite-manifest.txt") + "index.html\nfile/to")
        .put("site/index.html", "<!DOC");
    scratch.build(&["a.info"]);
    scratch.ok(&["build", "a.info", "-o", "fresh"]);
    assert!(scratch.tree("site") == scratch.tree("fresh"));
}

#[test]
fn two_builds_into_one_folder_do_not_mix() {
    let (scratch, inputs) = (Scratch::new(), [sample("llvm"), sample("libreoffice")]);
    let builds = inputs.each_ref().map(|input| {
        scratch.command(&["build", input, "-q", "-o", "site"]).stderr(std::process::Stdio::null()).spawn().unwrap()
    });
    assert!(builds.into_iter().all(|mut build| build.wait().unwrap().success()));
    let mut alone = inputs.iter().map(|input| (scratch.ok(&["build", input, "-o", "alone"]), scratch.tree("alone")).1);
    assert!(alone.any(|site| site == scratch.tree("site")));
}

#[test]
fn the_report_may_lie_in_the_sites_folder() {
    let scratch = two_reports();
    scratch.put("site/lcov.info", scratch.read("a.info")).build(&["site/lcov.info"]);
    assert_eq!(scratch.read("site/lcov.info"), scratch.read("a.info"));
}

#[test]
fn a_packed_site_and_a_plain_one_replace_each_other_whole() {
    let scratch = two_reports();
    let site = |flags: &[&str]| {
        scratch.ok(&[&["build", &sample(""), "-o", "site"], flags].concat());
        scratch.tree("site").into_keys().collect::<Vec<_>>()
    };
    let (plain, packed) = (site(&[]), site(&["--packed"]));
    assert!(packed.len() * 4 < plain.len(), "{packed:?}");
    assert_eq!((site(&[]), site(&["--packed"])), (plain, packed));
}

#[test]
fn a_single_file_replaces_only_its_own_kind() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|DA:2,0|end_of_record");
    let build = ["build", "a.info", "--single-file", "-o", "one.html"];
    scratch.put("one.html", "<p>mine").exits(1, &build);
    assert_eq!(scratch.read("one.html"), "<p>mine");
    std::fs::remove_file(scratch.path("one.html")).unwrap();
    scratch.ok(&build);
    scratch.put("a.info", lines("SF:a.c|DA:1,1|DA:2,0|DA:3,0|DA:4,0|end_of_record")).ok(&build);
    assert!(scratch.read("one.html").contains("25.0%"));
}

#[test]
fn a_table_whose_orders_start_alike_is_written_in_every_form() {
    let section = |n| format!("SF:src/d{}/f{}.c\nFN:1,f{n}\nFNDA:0,f{n}\nDA:1,0\nend_of_record\n", n % 5, n % 50);
    let scratch = Scratch::new();
    scratch.put("a.info", (0..20_001).map(section).collect::<String>());
    for (form, target) in [(&[][..], "plain"), (&["--packed"], "packed"), (&["--single-file"], "one.html")] {
        scratch.ok(&[&["build", "a.info", "-o", target], form].concat());
    }
    assert!(scratch.tree("plain").values().any(|script| script.contains(r#""tops":{""#)));
}

#[test]
fn no_export_replaces_a_source() {
    let scratch = Scratch::tracing("SF:include/vector|DA:1,1|end_of_record");
    for source in ["include/vector", "unmeasured.c"] {
        scratch.put(source, "#pragma once\n").exits(1, &["export", "a.info", "--format", "lcov", "-o", source]);
        assert_eq!(scratch.read(source), "#pragma once\n");
    }
}

#[cfg(unix)]
#[test]
fn outputs_follow_links_and_keep_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record");
    for name in ["history.json", "all.csv", "site"] {
        symlink(format!("kept/{name}"), scratch.path(name)).unwrap();
    }
    scratch.build(&["a.info", "--history", "history.json"]);
    scratch.ok(&["export", "a.info", "--format", "csv", "-o", "all.csv"]);
    for name in ["history.json", "all.csv", "site"] {
        assert!(scratch.path(name).is_symlink() && scratch.path("kept").join(name).exists(), "{name}");
    }
    let index = scratch.path("site/index.html");
    std::fs::set_permissions(&index, PermissionsExt::from_mode(0o600)).unwrap();
    scratch.build(&["a.info", "--title", "Other"]);
    assert_eq!(index.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    for device in ["/dev/null", "kept"] {
        scratch.exits(1, &["summary", "a.info", "--history", device]).says("no plain file");
    }
}
