use bumpalo::Bump;
use proptest::prelude::*;

use super::*;
use crate::symbol::NameParser;

/// The names of the functions that are sure, and a `?` for each other.
fn names(file_name: &str, text: &str) -> Vec<String> {
    let structure = Structure::of(file_name, text).unwrap();
    let name = |function: &Function| if function.is_sure { structure.name_of(function) } else { "?".into() };
    structure.functions.iter().map(name).collect()
}

#[track_caller]
fn check(cases: &[(&str, &[&str])]) {
    for (text, expected) in cases {
        assert_eq!(names("a.cpp", text), *expected, "{text}");
    }
}

#[test]
fn only_the_family_of_c_has_a_structure() {
    for name in ["a.ccm", "a.cxxm", "a.mpp", "a.ixx", "a.cu", "a.hip", "a.cl"] {
        assert_eq!(names(name, "export module m; int f() { return 1; }").len(), 1, "{name}");
    }
    assert!(Structure::of("a.rs", "fn f() {}").is_none());
}

#[test]
fn names_have_their_scopes() {
    check(&[
        (
            "namespace a::b { template <class T> struct Box { T clamp(T low = {}) const { } }; }",
            &["a::b::Box<T>::clamp(T) const"],
        ),
        ("namespace { inline namespace v1 { void f(void) {} } }", &["(anonymous namespace)::v1::f()"]),
        (
            "template <class T> template <class U> auto n::Box<T>::In::get(U&& u) && -> T {}",
            &["n::Box<T>::In::get(U&&) &&"],
        ),
        ("template <class T> struct Box<T*> final : Base<T, (1 > 2)> { ~Box() {} };", &["Box<T*>::~Box()"]),
        ("template <> void f<int>(int a[3], void (*g)(int)) {}", &["f<int>(int[3], void (*)(int))"]),
        ("namespace n { struct A { friend bool operator==(A a, const A& b) {} }; }", &["n::operator==(A, const A&)"]),
        (
            "namespace n { extern \"C\" { int f(int) {} } extern \"C\" int g() {} void n::A::h() {} }",
            &["f", "g", "n::A::h()"],
        ),
        ("export namespace n { export { int f() {} } } namespace m = n; using namespace m;", &["n::f()"]),
    ]);
}

#[test]
fn operators_and_constructors_are_read() {
    check(&[
        ("struct A { int operator()(int) {} int operator[](int) {} };", &["A::operator()(int)", "A::operator[](int)"]),
        ("bool operator<(A, B) {} A& A::operator>>=(int) {}", &["operator<(A, B)", "A::operator>>=(int)"]),
        (
            "struct A { explicit operator bool() const {} void* operator new[](N n) {} };",
            &["A::operator bool() const", "A::operator new[](N)"],
        ),
        ("long operator\"\"_km(long) {}", &["operator\"\" _km(long)"]),
        ("A::A(int a) : b{a}, C<int>{}, d([] { return 1; }) { } void f() {}", &["A::A(int)", "f()"]),
        ("A::A() try : b(1) { } catch (...) { } void f() {}", &["A::A()", "f()"]),
        ("struct A { A() = default; A(A&) = delete; virtual void f() = 0; int n : 3; int m{1}; };", &[]),
    ]);
}

#[test]
fn what_surrounds_a_name_does_not_hide_it() {
    check(&[
        ("[[nodiscard]] API static int f() noexcept(g(1)) __attribute__((cold)) LOCKS(mu) {}", &["f()"]),
        ("class API DEPRECATED(\"x\") A : public B { Q_OBJECT public slots: void f() override {} };", &["A::f()"]),
        ("struct A { PRIVATE_UNLESS_TESTED: A() {} int n GUARDED_BY(mu){0}; };", &["A::A()"]),
        ("DECLARE(x)\nPUBLIC(int) f(int a) {}", &["f(int)"]),
        (
            "template <class T> requires C<T> && requires(T t) { t.a; } void f(T) requires requires { T{}; } {}",
            &["f(T)"],
        ),
        ("template <int N, enable_if_t<N < 3, int> = 0> void f() {} void g() {}", &["f()", "g()"]),
        ("template < class T, enable_if_t < is<T>::value, int > = 0 > void f() {}", &["f()"]),
        (
            "void (*handler(int n))(int) {} T (max)() {} struct s *make() {} enum e kind() {}",
            &["handler(int)", "max()", "make()", "kind()"],
        ),
        ("LIB_BEGIN_NAMESPACE namespace detail { void f() {} } LIB_END_NAMESPACE void g() {}", &["detail::f()", "g()"]),
        ("auto f = [](int) { return 1; }; int a[] = {1}; enum class E : int { A };", &[]),
    ]);
}

#[test]
fn c_has_bare_names_and_old_definitions() {
    let text = "int add(a, b) int a; char *b; { }\nstruct class *new(void) { }\nstatic void delete(int namespace) { }";
    assert_eq!(names("a.c", text), ["add", "new", "delete"]);
}

#[test]
fn a_doubt_is_told() {
    check(&[
        ("TEST(A, B) { f(); } int NAME(a)(int b) {} BLOCK { f(); } void g() {}", &["?", "?", "?", "g()"]),
        ("void f() {} }", &["?"]),
        ("namespace n { void f() {}", &["?"]),
        ("void f() {}\n#line 7 \"a.y\"\nvoid g() {}", &["f()", "?"]),
    ]);
}

#[test]
fn of_arms_that_open_the_same_brace_one_is_read() {
    check(&[
        ("#if A\nvoid f(int) {\n#else\nvoid f() {\n#endif\n}\nvoid g() {}", &["f(int)", "g()"]),
        (
            "void f() {\n#if A\n#if B\nif (a) {\n#else\nif (b) {\n#endif\n#else\n{\n#endif\n}}\nvoid g() {}",
            &["f()", "g()"],
        ),
        ("#ifdef __cplusplus\nextern \"C\" {\n#endif\nvoid f() {}\n#ifdef __cplusplus\n}\n#endif", &["f"]),
        ("#if 0\nvoid old( {\n#endif\nvoid g() {}", &["g()"]),
    ]);
}

#[test]
fn a_name_folds_as_its_symbol_does() {
    let cases = [
        ("namespace n { template <class T> struct B { T get(T) const {} }; }", "_ZNK1n1BIiE3getEi"),
        ("namespace { struct A { ~A() {} }; }", "_ZN12_GLOBAL__N_11AD2Ev"),
        ("struct A { template <class T> bool operator<(T) {} };", "_ZN1AltIiEEbT_"),
        ("template <bool> struct A; template <> struct A<1 < 2> { operator int() {} };", "_ZN1AILb1EEcviEv"),
    ];
    for (text, symbol) in cases {
        let (arena, names) = (Bump::new(), names("a.cpp", text));
        let [written, real] = [&*names[0], symbol].map(|raw| {
            let name = NameParser::new(&arena).parse(raw);
            name.scope.iter().map(|part| part.name).chain([name.name]).collect::<Vec<_>>()
        });
        assert_eq!(written, real, "{text}");
    }
}

#[test]
fn arms_nest_and_hold_includes() {
    let text = "#ifndef A_H\n#define A_H\n#include <a/b.h>\n#if 0\n#include \"c.h\"\n#elif X \\\n && Y\nint a;\n#else\n#endif\n#endif\n";
    let structure = Structure::of("a.h", text).unwrap();
    let arms =
        structure.arms().iter().map(|arm| (arm.lines.clone(), arm.parent, arm.is_include_guard, arm.is_disabled));
    let expected = [
        (2..11, None, true, false),
        (5..6, Some(0), false, true),
        (8..9, Some(0), false, false),
        (10..10, Some(0), false, false),
    ];
    assert_eq!(arms.collect::<Vec<_>>(), expected);
    let includes = structure.includes().iter().map(|include| (include.spelling, include.is_angled, include.arm));
    assert_eq!(includes.collect::<Vec<_>>(), [("a/b.h", true, Some(0)), ("c.h", false, Some(1))]);
}

#[test]
fn a_function_knows_its_lines_and_specifiers() {
    let text = "template <class T>\nconstexpr T\nf(T a)\n{\n  using U = T;\n  int n;\n  // none\n  if (a &&\n      n) {\n    g();\n  } else {\n    return 1;\n  }\n}\n";
    let structure = Structure::of("a.h", text).unwrap();
    let function = &structure.functions[0];
    assert_eq!((function.first_line, function.line, function.body_lines.clone()), (1, 3, 4..=14));
    assert_eq!(structure.counted_lines(function), [3, 8, 9, 10, 12]);
    let pointers = Structure::of("a.h", "T f() {\n  T *p;\n  void *q;\n  return *p;\n}\n").unwrap();
    assert_eq!(pointers.counted_lines(&pointers.functions[0]), [1, 4]);
    assert!(function.specifiers.is_template && function.specifiers.is_constexpr);

    let text = "int a() {} int A::b() {} A::A() {} inline int c() {} static int d() {} API int e() {} void f(auto) {} __global__ void g() {}";
    let functions = Structure::of("a.cu", text).unwrap().functions;
    let emitted: Vec<bool> = functions.iter().map(|function| function.specifiers.is_always_emitted()).collect();
    assert_eq!(emitted, [true, true, true, false, false, false, false, false]);
}

#[test]
fn deep_nesting_overflows_no_stack() {
    for piece in ["namespace a {", "struct A {", "void f() {", "(", "a<", "#if A\n", "A::", "LIB_BEGIN_NAMESPACE "] {
        let text = piece.repeat(50_000) + "void g() {}";
        assert!(names("a.cpp", &text).iter().all(|name| name.len() < 1000), "{piece}");
    }
}

/// Pieces of C++ in any order.
pub fn scrambled_source() -> impl Strategy<Value = String> {
    let pieces = "{ } { } ( ) ( ) < > [ ] ; : :: , = ~ * -> && ! \n \n \n a A MACRO int operator template struct namespace \
        requires extern \"C\" friend inline try catch return N_BEGIN_NAMESPACE N_END_NAMESPACE é \" /* defined \
        \n#if \n#ifndef \n#else\n \n#elif \n#endif\n \n#define f(){ f(){ a;}";
    let piece = proptest::sample::select(pieces.split(' ').collect::<Vec<_>>());
    proptest::collection::vec(piece, 0..40).prop_map(|pieces| pieces.join(" "))
}

pub fn seeded() -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases: 3000, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn functions_are_in_order_whatever_the_text(text in scrambled_source()) {
        let structure = Structure::of("a.cpp", &text).unwrap();
        prop_assert!(structure.functions.is_sorted_by(|a, b| a.body.end <= b.body.start && *a.body_lines.end() <= b.line));
        for function in &structure.functions {
            prop_assert!(structure.name_of(function).len() < 1000);
            let lines = structure.counted_lines(function);
            prop_assert!(lines.is_sorted_by(|a, b| a < b) && lines.iter().all(|line| function.lines().contains(line)));
        }
    }
}
