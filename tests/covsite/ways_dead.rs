//! The functions that nothing refers to.

use serde_json::json;

use crate::support::*;

fn dead(sources: &[(&str, &str)]) -> Vec<String> {
    let next = Scratch::measuring(sources).next(&["a.info"]);
    list(&next["unreferenced"]).iter().map(|function| text(&function["name"]).into()).collect()
}

#[test]
fn a_dead_function_takes_what_only_it_calls_and_still_counts() {
    let source = "\
-static int helper(int n) { return n; } @helper
-int shared(int n) { return n; } @shared
-int legacy(int n) { @legacy
-  return helper(n) + shared(n) + legacy(n - 1); // legacy
}
+int main(void) { return 0; } @main";
    let scratch = Scratch::measuring(&[("a.c", source), ("a.h", "int shared(int n);")]);
    let next = scratch.next(&["a.info"]);
    let rows = |key: &str| {
        json!(list(&next[key]).iter().map(|row| json!([row["name"], row["line"], row["lines"]])).collect::<Vec<_>>())
    };
    assert_eq!((rows("unreferenced"), rows("gaps")), (json!([["legacy", 3, 3]]), json!([["shared", 2, 1]])));
    assert_eq!(scratch.summary(&["a.info"])["totals"]["lines"]["total"], 5);
}

#[test]
fn callbacks_overrides_operators_and_the_work_of_macros_are_not_dead() {
    let source = "\
#define CALL(name) handle_##name()
#define DEFINE(name) void made_##name() {}
-static void in_table() {} @in_table()
-static void passed() {} @passed()
-static void handle_get() {} @handle_get()
-void by_string() {} @by_string()
-DEFINE(one) @made_one()
-LIB_EXPORT void exported() {} @exported()
-extern \"C\" void for_c() {} @for_c
-__attribute__((constructor)) static void early() {} @early()
static Handler table[] = { { 1, in_table } };
struct Derived : Base {
-  void hook() {} @Derived::hook()
};
struct Plain {
-  Plain() {} @Plain::Plain()
-  bool operator==(int) { return 1; } @Plain::operator==(int)
-  virtual void open_to_all() {} @Plain::open_to_all()
-  void forgotten() {} @Plain::forgotten()
};
+void f() { atexit(passed); dlsym(0, \"by_string\"); } @f()";
    assert_eq!(dead(&[("a.cpp", source)]), ["Plain::forgotten"]);
}

#[test]
fn what_a_public_header_declares_is_not_dead() {
    let source = "-void offered() {} @offered()\n-void inner() {} @inner()\n-void Db::get_all() {} @Db::get_all()\n-void Db::old() {} @Db::old()";
    let (public, inner) = ("void offered();\nclass Db {\n void old();\npublic:\n void get_all();\n};", "void inner();");
    assert_eq!(dead(&[("src/a.cpp", source), ("include/a.h", public), ("src/b.h", inner)]), ["inner", "Db::old"]);
    assert_eq!(dead(&[("a.cpp", source), ("a.h", public), ("a_private.h", inner)]), ["inner", "Db::old"]);
    assert_eq!(dead(&[("a.cpp", source), ("a.h", public), ("b.h", inner)]), ["Db::old"]);
}

#[test]
fn a_name_in_a_test_or_in_another_platforms_code_is_a_reference_and_one_in_a_comment_is_not() {
    let source = "-void tested(void) {} @tested\n-void ported(void) {} @ported\n-void in_arm(void) {} @in_arm\n-void remarked(void) {} @remarked\n\
        +void f(void) { @f\n#ifdef _WIN32\n  in_arm();\n#endif\n}";
    let test = "+int main(int n) { @main\n+  if (n)\n-    tested(); // Not remarked().\n}";
    assert_eq!(dead(&[("a.c", source), ("tests/t.c", test), ("win.c", "void g(void) { ported(); }")]), ["remarked"]);
}

#[test]
fn a_static_function_is_not_kept_by_its_namesake_in_another_file() {
    let used = "+static void init(void) {} @init\n+void f(void) { init(); } @f";
    assert_eq!(dead(&[("a.c", "-static void init(void) {} @init"), ("b.c", used)]), ["init"]);
}

#[test]
fn where_a_source_is_missing_only_private_functions_can_be_dead() {
    let scratch = Scratch::measuring(&[
        ("a.c", "-static void own(void) {} @own\n-void open_to_all(void) {} @open_to_all"),
        ("b.c", "+void f(void) {} @f"),
    ]);
    std::fs::remove_file(scratch.path("b.c")).unwrap();
    let next = scratch.next(&["a.info"]);
    assert_eq!((list(&next["unreferenced"]).len(), &next["unreferenced"][0]["name"]), (1, &json!("own")));
}
