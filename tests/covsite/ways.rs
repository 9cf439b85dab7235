//! `covsite next`: the ways in to what never ran.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const STORE: &str = "\
-static int merge(int n) { @merge
-  return n * 2;
}
-static int pick(int n) { @pick
-  return merge(n);
}
-static int compact(int n) { @compact
-  return pick(n);
}
+int put(int full, int n) { @put
+  if (full)
-    n = compact(n);
+  return n;
}";

/// `condition full true 7`, for each row.
fn rows(next: &Value) -> Vec<String> {
    let row = |gap: &Value| {
        let what = gap["text"].as_str().or(gap["name"].as_str()).unwrap_or("-");
        let needs = gap["needs"].as_bool().map(|value| format!(" {value}")).unwrap_or_default();
        format!("{} {what}{needs} {}", text(&gap["kind"]), gap["lines"])
    };
    list(&next["gaps"]).iter().map(row).collect()
}

fn rows_of(name: &str, source: &str) -> Vec<String> {
    rows(&Scratch::measuring(&[(name, source)]).next(&["a.info"]))
}

#[test]
fn one_branch_hides_three_functions() {
    let scratch = Scratch::measuring(&[("store.c", STORE)]);
    let gap = &scratch.next(&["a.info"])["gaps"][0];
    let fields = ["name", "path", "line", "lines", "functions", "estimated"].map(|field| gap[field].clone());
    assert_eq!(json!(fields), json!(["put", "store.c", 11, 7, 3, false]));
    let tree: Vec<_> = list(&gap["behind"]).iter().map(|f| json!([f["name"], f["depth"], f["lines"]])).collect();
    assert_eq!(json!(tree), json!([["compact", 0, 6], ["pick", 1, 4], ["merge", 2, 2]]));
    let out = scratch.ok(&["next", "a.info"]).out;
    assert!(out.contains("7  `full` was never true in put\n") && out.contains("3 functions, through compact"), "{out}");
}

#[test]
fn each_kind_of_statement_tells_what_it_needs() {
    let cases = [
        ("+if (a)\n+  x();\nelse\n-  y();", "condition a false 1"),
        ("+if (a) {\n+  return;\n}\n-y();", "condition a false 1"),
        ("+if (a) return;\n-y();", "condition a false 1"),
        ("+if (a) {\n  // Nothing.\n} else {\n-  y();\n}", "condition a false 1"),
        ("+if (a) {\n+  return;\n+} else if (b) {\n+  return;\n}\n-y();", "condition b false 1"),
        ("+if (a)\n-  x();\nelse\n+  return;\n-y();", "condition a true 2"),
        ("+if (a &&  // Why.\n+    b)\n-  x();", "condition a && b true 1"),
        ("+if (int n = g(); n > 2)\n-  x();", "condition n > 2 true 1"),
        ("+for (int i = 0; i < n; i++)\n-  x();", "condition i < n true 1"),
        ("+for (auto v : all)\n-  x();", "body for (auto v : all) 1"),
        ("+EACH(v, all) {\n-  x();\n}", "body EACH(v, all) 1"),
        ("+switch (a) {\n+case 1:\n+  break;\n-case 2:\n-  x();\n}", "label case 2 2"),
        ("+switch (a) {\ncase 1:\n+  break;\ndefault:\n-  x();\n}", "label default 1"),
        ("try {\n+  x();\n-} catch (Error& e) {\n-  y();\n}", "body catch (Error& e) 2"),
        ("+check(a);\n-y();", "past check(a) 1"),
        ("+if (a)\n-  goto fail;\n+return;\n-fail:\n-y();", "condition a true 3"),
    ];
    let function = |(at, (body, _)): (usize, &(&str, &str))| format!("+void f{at}() {{ @f{at}\n{body}\n}}\n");
    let next =
        Scratch::measuring(&[("a.cpp", &cases.iter().enumerate().map(function).collect::<String>())]).next(&["a.info"]);
    for (at, (body, expected)) in cases.iter().enumerate() {
        let own: Vec<_> = list(&next["gaps"]).iter().filter(|gap| gap["name"] == format!("f{at}")).collect();
        assert_eq!(rows(&json!({ "gaps": own })), [*expected], "{body}");
    }
}

#[test]
fn a_call_on_the_line_of_its_condition_lies_behind_it() {
    let source = "-static void slow(void) { @slow\n-  x();\n}\n+void f(int a) { @f\n+  if (a > 1) slow();\n}";
    assert_eq!(rows_of("a.c", source), ["condition a > 1 true 2"]);
}

#[test]
fn a_function_behind_two_branches_counts_once_and_with_the_larger() {
    let source = "-static void g(void) { @g\n-  x();\n}\n+void f(void) { @f\n+  if (a)\n-    g();\n+  if (b) {\n-    g();\n-    x();\n  }\n}";
    assert_eq!(rows_of("a.c", source), ["condition b true 4", "condition a true 1"]);
}

#[test]
fn a_call_is_followed_through_a_macro() {
    let source = "#define LOG(x) report(x)\n-static void report(int n) { @report\n-  x();\n}\n+void f(void) { @f\n+  if (a)\n-    LOG(1);\n}";
    assert_eq!(rows_of("a.c", source), ["condition a true 3"]);
}

#[test]
fn a_method_is_told_by_the_type_of_its_object_and_its_arguments() {
    let source = "\
struct A {
-  void run() { x(); } @A::run()
-  void run(int n) { @A::run(int)
-    x();
  }
-  int size() { return 1; } @A::size()
};
struct B {
+  void run() { x(); } @B::run()
  A* part_;
+  void f(B* other, std::string s) { @B::f()
+    if (a)
-      part_->run(1);
+    if (b)
-      other->run();
+    if (c)
-      unknown().run(), s.size(), unknown().size();
  }
};";
    let rows = rows_of("a.h", source);
    assert_eq!(
        rows,
        ["condition a true 3", "call A::run 1", "call A::size 1", "condition b true 1", "condition c true 1"]
    );
}

#[test]
fn overrides_lie_behind_what_makes_their_class_and_are_an_estimate() {
    let source = "struct Slow : Policy {\n-  int pick() override { @Slow::pick()\n-    return 1;\n  }\n};\n+Policy* make(bool a) { @make(bool)\n+  if (a)\n-    return new Slow;\n+  return 0;\n}";
    let next = Scratch::measuring(&[("a.cpp", source)]).next(&["a.info"]);
    assert_eq!((rows(&next), &next["gaps"][0]["estimated"]), (vec!["condition a true 3".into()], &json!(true)));
}

#[test]
fn a_report_without_functions_has_the_same_ways() {
    let source: String = STORE.lines().map(|line| format!("{}\n", line.split(" @").next().unwrap())).collect();
    let next = Scratch::measuring(&[("store.c", &source)]).next(&["a.info"]);
    assert_eq!((rows(&next), &next["gaps"][0]["name"]), (vec!["condition full true 7".into()], &json!("put")));
}

#[test]
fn without_sources_each_function_is_its_own_row() {
    let scratch = Scratch::measuring(&[("store.c", STORE)]);
    std::fs::remove_file(scratch.path("store.c")).unwrap();
    assert_eq!(rows(&scratch.next(&["a.info"])), ["call merge 2", "call pick 2", "call compact 2", "unknown put 1"]);
    scratch.build(&["a.info"]);
    let page = scratch.read("site/next.html");
    assert!(page.contains("Functions to test next") && !page.contains("The ways in"));
}

#[test]
fn a_site_without_source_quotes_no_condition() {
    let scratch = Scratch::measuring(&[("store.c", &STORE.replace("full", "is_secret"))]);
    scratch.build(&["a.info", "--no-source"]);
    assert!(scratch.tree("site").values().all(|page| !page.contains("is_secret")));
}

#[test]
fn the_nearest_tests_reach_the_condition() {
    let scratch = Scratch::measuring(&[("store.c", STORE)]);
    scratch.put("far.info", lines("SF:store.c|DA:10,1|end_of_record"));
    assert_eq!(scratch.next(&["a.info", "far.info"])["gaps"][0]["tests"], json!(["a"]));
}

#[test]
fn a_function_and_a_patch_show_the_path_from_code_that_ran() {
    let scratch = Scratch::measuring(&[("store.c", STORE)]);
    let path = "`full` was never true in put (store.c:11) → compact → pick → merge";
    let shown = scratch.ok(&["show", "a.info", "--at", "merge"]).out;
    assert!(shown.ends_with(&format!("{path}\ncalled by pick (store.c:5)\n")), "{shown}");

    scratch.put("a.diff", "--- a/store.c\n+++ b/store.c\n@@ -2 +2 @@\n-  return n;\n+  return n * 2;\n");
    assert!(scratch.ok(&["next", "a.info", "--diff", "a.diff"]).out.contains(path));
    let missed = &scratch.next(&["a.info", "--diff", "a.diff"])["patch"][0];
    assert_eq!(
        json!([missed["lines"], missed["start"]["text"], missed["through"][1]["name"]]),
        json!([[2], "full", "pick"])
    );
}

#[test]
fn a_long_circle_of_calls_and_many_namesakes_are_counted_once() {
    const LENGTH: usize = 3000;
    let circle = (0..LENGTH).map(|at| format!("-void f{at}() {{ f{}(); x.run(); }} @f{at}\n", (at + 1) % LENGTH));
    let namesakes = (0..1000).map(|at| format!("-struct C{at} {{ void run() {{ y.run(); }} }}; @C{at}::run()\n"));
    let source: String = circle.chain(namesakes).chain(["+void g() { @g\n+  if (a)\n-    f7();\n}".into()]).collect();
    let scratch = Scratch::measuring(&[("a.cpp", &source)]);
    let rows = rows(&scratch.next(&["a.info"]));
    assert_eq!((rows[0].as_str(), rows.len()), ("condition a true 3001", 1001));
    scratch.build(&["a.info"]);
    assert!(scratch.read("site/next.html").contains("and 2800 more"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_missed_line_is_in_one_row_whatever_the_source(
        picks in prop::collection::vec((0..3usize, prop::sample::select(PIECES.split('|').collect::<Vec<_>>())), 1..120),
    ) {
        let source: String = picks.iter().map(|(mark, piece)| format!("{}{piece}\n", ["", "+", "-"][*mark])).collect();
        let scratch = Scratch::measuring(&[("a.cpp", &format!("+void top() {{\n{source}"))]);
        let (next, lines) = (scratch.next(&["a.info"]), &scratch.summary(&["a.info"])["totals"]["lines"]);
        let ranked: u64 = ["gaps", "unreferenced"].iter().flat_map(|key| list(&next[key])).filter_map(|gap| gap["lines"].as_u64()).sum();
        prop_assert_eq!(ranked, lines["total"].as_u64().unwrap() - lines["hit"].as_u64().unwrap());
    }
}

const PIECES: &str = "void f() { @f|static int g(int a) { @g|}|}|}|{|if (a)|if (a) {|else|} else if (b) {|f();|g(1);|return;|\
    for (;;) {|switch (a) {|case 1:|goto out;|out:|do {|} while (a);|try {|} catch (...) {|struct A {|};|#define M f()|M;|(|)|{}|\
    a ? f() : g(2);|[&] { f(); }|template <class T>|x.f();|= {|A<T>::A() : b(1) {";

#[test]
fn a_components_page_leads_with_its_own_ways_in() {
    let scratch = Scratch::measuring(&[
        ("db/store.c", STORE),
        ("net/send.c", "+int send(int shut) { @send\n+  if (shut)\n-    return 1;\n+  return 0;\n}"),
    ]);
    scratch.build(&["a.info"]);
    let page = scratch.page("component/net");
    let ways = page.split("Test next</h2>").nth(1).and_then(|rest| rest.split("</section>").next()).unwrap();
    assert!(ways.contains("<code>shut</code> was never true") && !ways.contains("full"), "{ways}");
    assert!(page.find("Test next</h2>") < page.find("id=files"));
}

#[test]
fn a_label_that_many_jumps_lead_to_is_a_way_in_of_its_own() {
    let jumps: String = (1..5).map(|n| format!("+  if (n == {n})\n-    goto slow;\n")).collect();
    let source = format!("+int f(int n) {{ @f\n{jumps}+  return 0;\n-slow:\n-  n++;\n-  return n;\n}}");
    assert_eq!(rows_of("a.c", &source)[0], "label slow 3");
}
