use proptest::prelude::*;

use super::*;
use crate::model::{Count, Line, Symbol};
use crate::source::structure::tests::{scrambled_source, seeded};

/// The records that comments stand for: `// ran` and `// missed` are lines, and `// symbol NAME` starts a symbol.
fn records(text: &str) -> FileCoverage {
    let mut data = FileCoverage::default();
    for (line, number) in text.lines().zip(1..) {
        let comment = line.split_once("// ").map_or("", |(_, comment)| comment);
        match comment.strip_prefix("symbol ") {
            Some(name) => data.symbols.push(Symbol::new(name, Some(number), None, Count(1))),
            None if comment.is_empty() => {}
            None => data.lines.push(Line::new(number, Count((comment == "ran").into()))),
        }
    }
    data
}

fn omitted_with(text: &str, skipped: &[RangeInclusive<u32>], elsewhere: &BuildFacts) -> Omitted {
    Omitted::of(&Structure::of("a.cu", text).unwrap(), &records(text), skipped, elsewhere)
}

fn omitted(text: &str) -> Omitted {
    omitted_with(text, &[], &BuildFacts::default())
}

/// The names of the unused functions, the lines that are not built, and the undecided ones.
fn summary(omitted: &Omitted) -> String {
    let names: Vec<&str> = omitted.unused.iter().map(|function| &*function.name).collect();
    format!("{} {:?} {:?}", names.join(" "), omitted.not_built, omitted.undecided).trim().into()
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(summary(&omitted(text)), expected, "{text}");
}

#[test]
fn a_body_without_any_record_is_unused() {
    let text = "template <class T> struct Box {\n  T get() { return v; } // ran\n  T clamp(T low) const {\n    if (v < low)\n      return low;\n    return v;\n  }\n};";
    let clamp = UnusedFunction { name: "Box<T>::clamp(T) const".into(), start: 3, end: 7, lines: vec![3, 4, 5, 6] };
    assert_eq!(omitted(text).unused, [clamp]);
    check("inline int inlined() {\n  return 1; // missed\n}\nstatic int f() {}", "f() [] []");
    check("inline int // symbol _Z1fv\nf() {}\ninline int g() {}", "g() [] []");
    check("#ifndef A_H\n#define A_H\ninline int f() {}\n#endif", "f() [] []");
}

#[test]
fn what_cannot_run_or_is_unsure_is_not_unused() {
    check("consteval int f() { return 1; }\nstruct A { A() = default; };", "[] []");
    check("int main() {} // ran\nMATCHER(a, b) { return 1; }\nint filtered() {}", "[] [2, 3]");
    check("#line 9 \"a.y\"\ninline int f() {}", "[] []");
    let unplaced = FileCoverage { symbols: vec![Symbol::new("f", None, None, Count(1))], ..FileCoverage::default() };
    let structure = Structure::of("a.h", "inline int f() {}").unwrap();
    assert_eq!(Omitted::of(&structure, &unplaced, &[], &BuildFacts::default()), Omitted::default());
}

#[test]
fn records_decide_their_arm_and_its_siblings() {
    check("#if A\ninline int a() {}\n#else\nint b() {} // ran\ninline int c() {}\n#endif", "c() [2] []");
    check(
        "#ifdef W\nint a() {\n  return 1;\n}\ninline int b() {}\n#else\ninline int c() {}\n#endif",
        "c() [2, 3, 5] []",
    );
    check("#if 0\ninline int a() {}\n#elif B\n#error no\n#else\ninline int b() {}\n#endif", "b() [2] []");
    check("#if A\ninline int a() {}\n#else\ninline int b() {}\n#endif", "[] [2, 4]");
}

#[test]
fn a_condition_holds_wherever_it_is_repeated() {
    let taken = "#if A && !defined(B)\nint a() {} // ran\n#endif\n";
    check(
        &format!("{taken}#ifdef A\ninline int b() {{}}\n#endif\n#if B || !A\ninline int c() {{}}\n#endif"),
        "b() [8] []",
    );
    check(&format!("{taken}#undef A\n#if A\ninline int b() {{}}\n#endif"), "[6] []");
    check("#ifndef A\n#define A 1\n#endif\n#if A\ninline int a() {}\n#endif", "a() [] []");
    check(
        "#ifndef A\n#define A 1\n#endif\n#if A\ninline int a() {}\n#endif\n#if !A\nint b() {} // ran\n#endif",
        "[5] []",
    );

    let header = "#if A\ninline int b() {}\n#endif";
    assert!(omitted(header).needs_facts);
    let mut facts = omitted(taken).facts;
    assert_eq!(summary(&omitted_with(header, &[], &facts)), "b() [] []");
    facts.merge(omitted("#if !A\nint a() {} // ran\n#endif").facts);
    assert_eq!(summary(&omitted_with(header, &[], &facts)), "[] [2]");
}

#[test]
fn an_arm_in_a_measured_function_is_not_built_if_it_lacks_a_record() {
    let function = |statement: &str| format!("int f() {{ // ran\n#ifdef W\n  {statement}\n#endif\n}}");
    check(&function("close(a);"), "[3] []");
    check(&function("close(a); // missed"), "[] []");
    for may_be_empty in ["assert(a);", "LOG(a);", "(void)a;", "static const int n = 1;"] {
        check(&function(may_be_empty), "[] []");
    }
    assert_eq!(omitted_with(&function("LOG(a);"), &[2..=4], &BuildFacts::default()).not_built, [3]);
}

#[test]
fn a_placeholder_shows_nothing_of_the_arms_in_it() {
    let placeholder = "inline int f() { // missed\n#ifdef W // missed\n  g(); // missed\n#endif // missed\n}\n";
    check(&format!("{placeholder}#ifdef W\ninline int h() {{}}\n#endif"), "[] [7]");
}

#[test]
fn gpu_code_without_a_record_is_not_built() {
    check(
        "__global__ void k() {\n  a = 1;\n}\n__device__ int d() {}\n__host__ __device__ inline int b() {}",
        "b() [1, 2, 4] []",
    );
}

#[test]
fn a_measured_function_shows_what_a_namespace_macro_opens() {
    let unused = "L_BEGIN_NAMESPACE\nstruct A { int g() {} };\n";
    let measured = format!("{unused}namespace d {{ int f() {{}} }} // symbol _ZN1l2v11d1fEv\n");
    check(&measured, "l::v1::A::g() [] []");
    assert!(omitted(unused).needs_facts);
    assert_eq!(summary(&omitted_with(unused, &[], &omitted(&measured).facts)), "l::v1::A::g() [] []");
}

#[test]
fn all_the_code_of_an_unread_source_is_its_functions() {
    let text = "#include <a.h>\nint n;\nint f() {\n  return 2;\n}\nTEST(A, B) {\n  g();\n}";
    assert_eq!(code_lines(&Structure::of("a.cpp", text).unwrap()), [3, 4, 6, 7]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_line_is_counted_twice(text in scrambled_source(), measured in proptest::collection::btree_set(1..12u32, 0..3)) {
        let lines = measured.iter().map(|&number| Line::new(number, Count(1))).collect();
        let data = FileCoverage { lines, ..FileCoverage::default() };
        let found = Omitted::of(&Structure::of("a.cpp", &text).unwrap(), &data, &[], &BuildFacts::default());
        let mut all: Vec<u32> = found.unused.iter().flat_map(|function| function.lines.clone()).collect();
        all.dedup();
        all.extend(found.not_built.iter().chain(&found.undecided).chain(&measured));
        all.sort_unstable();
        prop_assert!(all.is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn a_lambda_or_a_constant_arm_without_records_is_omitted() {
    let within = |code: &str| format!("auto f() {{ // ran\n{code}\n}} // ran");
    let lines = |code: &str| omitted(&within(code)).unused.into_iter().flat_map(|one| one.lines).collect::<Vec<_>>();
    assert_eq!(lines("g([](auto z) { // ran\n  if (z)\n    return [] {\n      h();\n    };\n});"), [3, 4, 5]);
    for kept in ["g([] {\n  h(); // missed\n});", "CHECK([] {\n  h();\n});", "auto a = [] {\n  return 1;\n}();"] {
        assert_eq!(lines(kept), [0; 0], "{kept}");
    }
    check(
        &within("if constexpr (a) {\n  g(); // ran\n} else if constexpr (b)\n  g();\nelse {\n  return 1;\n}"),
        "[5, 7] []",
    );
    check(&within("if constexpr (a) {\n  static_assert(b);\n} else return 1; // ran"), "[] []");
}

#[test]
fn a_header_without_records_is_read_as_cxx_if_other_files_are() {
    let (header, facts) = ("#if __cplusplus >= 201103L\ninline int f() {}\n#endif", omitted("// symbol _Z1gv").facts);
    assert_eq!(
        (summary(&omitted(header)), summary(&omitted_with(header, &[], &facts))),
        ("[] [2]".into(), "f() [] []".into())
    );
}
