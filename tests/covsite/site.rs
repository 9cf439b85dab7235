//! What a built site holds.

use std::collections::{BTreeMap, BTreeSet};

use html5gum::{Token, Tokenizer};

use crate::support::*;

const HOSTILE: &str = "</script><img src=x onerror=alert(1)>\"'&lt;\u{1b}[31m";

/// Checks every link and anchor, and that nothing is inline or from elsewhere. Returns how many links there are.
fn check_links(site: &BTreeMap<String, String>) -> usize {
    let (mut anchors, mut links) = (BTreeSet::new(), BTreeSet::new());
    for (path, html) in site.iter().filter(|(path, _)| path.ends_with(".html")) {
        for token in Tokenizer::new(html.as_str()).flatten() {
            let Token::StartTag(tag) = token else { continue };
            let attributes: BTreeMap<_, _> = tag
                .attributes
                .iter()
                .map(|(name, value)| (String::from_utf8_lossy(name), String::from_utf8_lossy(value)))
                .collect();
            assert!(!["style", "img"].map(str::as_bytes).contains(&&tag.name[..]), "{path}");
            assert!(attributes.keys().all(|name| name != "style" && !name.starts_with("on")), "{path}");
            assert!(&tag.name[..] != b"script" || attributes.contains_key("src"), "{path}");
            assert!(
                attributes.get("id").is_none_or(|id| anchors.insert(format!("{path}#{id}"))),
                "{path} repeats an id"
            );
            let Some(url) = attributes
                .get("href")
                .or(attributes.get("src"))
                .filter(|url| &tag.name[..] != b"a" || !url.starts_with("https://"))
            else {
                continue;
            };
            let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
            links.insert(match url.strip_prefix("../") {
                Some(above) if !folder.is_empty() => above.to_owned(),
                _ if url.starts_with('#') => format!("{path}{url}"),
                _ => format!("{folder}{url}"),
            });
        }
    }
    let dead: Vec<_> = links.iter().filter(|link| !site.contains_key(*link) && !anchors.contains(*link)).collect();
    assert!(dead.is_empty(), "dead links: {dead:?}");
    let is_portable =
        |path: &String| path.to_lowercase() == *path && path.split('/').all(|name| !name.starts_with(['_', '.', '#']));
    assert!(site.keys().all(|path| path == ".nojekyll" || is_portable(path)));
    links.len()
}

#[test]
fn every_link_of_every_kind_of_site_works() {
    let commits = |name: &str| fixture(&format!("two-commits/{name}"));
    let (second, diff, first, root) =
        (commits("second.info"), commits("change.diff"), commits("first.info"), commits(""));
    let inputs: [&[&str]; 4] = [
        &[&sample("")],
        &[&fixture("googletest/lcov1"), "--keep-system-headers"],
        &[&fixture("genhtml-sites/v2.5")],
        &[
            &second,
            "--diff",
            &diff,
            "--baseline",
            &first,
            "--source-root",
            &root,
            "--history",
            "h.json",
            "--label",
            "x",
        ],
    ];
    for arguments in inputs {
        let scratch = Scratch::new();
        scratch.build(arguments);
        assert!(check_links(&scratch.tree("site")) > 20, "{arguments:?}");
    }
}

#[test]
fn awkward_paths_get_pages_of_their_own_inside_the_site() {
    let paths = [
        "lib/x/y_z.c",
        "lib/x_y/z.c",
        "lib/Mark.c",
        "lib/mark.c",
        "lib/index",
        "lib/index/a.c",
        "../../up.c",
        "_a/#b?.c",
        "/abs/é.c",
        "C:\\w.c",
        &"n".repeat(255),
    ];
    let scratch = Scratch::tracing(&paths.map(|path| format!("SF:{path}|DA:1,1|end_of_record")).join("|"));
    scratch.build(&["a.info"]);
    check_links(&scratch.tree("site"));
    assert_eq!(
        (scratch.tree("site/file").len(), scratch.tree("").len()),
        (paths.len(), scratch.tree("site").len() + 1)
    );
}

#[test]
fn text_from_reports_stays_text() {
    let scratch = Scratch::tracing(&format!(
        "TN:{HOSTILE}|SF:{HOSTILE}/{HOSTILE}.c|FN:1,{HOSTILE}|FN:2,A::f({HOSTILE})|BRDA:1,0,{HOSTILE},1|MCDC:1,1,t,1,0,{HOSTILE}|DA:1,1|{HOSTILE}|end_of_record|TN:b|SF:b/a.c|DA:1,1|end_of_record"
    ));
    let run =
        scratch.put("b/a.c", HOSTILE).build(&["a.info", "--title", HOSTILE, "--history", "h.json", "--label", HOSTILE]);
    check_links(&scratch.tree("site"));
    assert!(!run.says("unknown-record").err.contains('\u{1b}'));
    let markdown = scratch.ok(&["summary", "a.info", "--format", "markdown", "--title", HOSTILE]).out;
    assert!(markdown.contains("&lt;img") && !markdown.contains(['<', '\u{1b}']));
}

#[test]
fn the_same_input_gives_the_same_bytes_at_any_thread_count() {
    let [one, many] = ["1", "5"].map(|threads| {
        let scratch = Scratch::new();
        scratch.build(&[&fixture("googletest/lcov1"), &sample("llvm"), "-j", threads]);
        scratch.tree("site")
    });
    assert!(one == many);
}

#[test]
fn the_site_has_the_summary_and_badges() {
    let scratch = Scratch::tracing(&format!(
        "SF:a.c|DA:1,0|{}end_of_record",
        (2..9999).map(|line| format!("DA:{line},1|")).collect::<String>()
    ));
    scratch.build(&["a.info"]);
    assert_eq!(scratch.read("site/summary.json"), scratch.ok(&["summary", "a.info", "--format", "json"]).out);
    assert!(scratch.read("site/badges/lines.svg").contains("lines: 99.9%"));
    assert!(!scratch.read("site/index.html").contains("Branches"));
}

#[test]
fn rankings_put_the_largest_gap_the_riskiest_and_the_hottest_first() {
    let functions = "FN:1,1,hot|FN:2,5,large|FN:6,6,tangled|FNDA:900,hot";
    let branches: String = (0..8).map(|index| format!("BRDA:6,0,{index},-|")).collect();
    let scratch =
        Scratch::tracing(&format!("SF:a.c|{functions}|{branches}DA:1,900|DA:2,0|DA:3,0|DA:4,0|DA:6,0|end_of_record"));
    scratch.build(&["a.info"]);
    let page = scratch.read("site/next.html");
    for (ranking, first) in [("functions", ">large<"), ("risk", ">tangled<"), ("hottest", ">hot<")] {
        let row = page.split(&format!("<section id={ranking}>")).nth(1).unwrap().split("<tr ").nth(1).unwrap();
        assert!(row.contains(first), "{ranking}: {row}");
    }
}

#[test]
fn a_thousand_tests_stay_small_and_a_flag_turns_them_off() {
    let lines_of = |test: usize| {
        (1..=200).map(|line| format!("DA:{line},{}|", usize::from(test.is_multiple_of(line)))).collect::<String>()
    };
    let sections: String = (1..=1000)
        .map(|test| format!("TN:t{test}|SF:a.c|{}DA:300,{}|end_of_record|", lines_of(test), usize::from(test == 7)))
        .collect();
    let scratch = Scratch::tracing(&sections);
    scratch.build(&["a.info"]);
    assert!(scratch.page("file/a-c").len() < 100_000 && scratch.page("file/a-c").contains("data-set=1-1000"));
    assert!(scratch.page("test/t7").contains("1 line that only this test reaches"));
    scratch.build(&["a.info", "--no-tests"]);
    assert!(scratch.tree("site").keys().all(|path| !path.starts_with("test")));
}

#[test]
fn a_table_of_long_rows_gets_more_pages_and_loses_none() {
    let section = |at| format!("SF:{}{at}.c|DA:1,1|end_of_record|", "long-".repeat(300));
    let scratch = Scratch::tracing(&(0..450).map(section).collect::<String>());
    scratch.build(&["a.info"]);
    let site = scratch.tree("site");
    let pages = site.iter().filter(|(path, _)| path.starts_with("files") && path.ends_with(".html"));
    assert!(pages.clone().all(|(_, html)| html.len() < 250_000));
    assert_eq!(pages.map(|(_, html)| html.matches("<a href=file/").count()).sum::<usize>(), 450);
    check_links(&site);
}
