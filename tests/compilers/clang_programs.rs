//! Several of clang's programs that have records of one function.

use crate::clang::{CC, compilers};
use crate::support::*;

/// Each has another shape, since llvm-cov's treatment depends on a bit of that.
fn header() -> String {
    let function = |n: usize| {
        format!(
            "inline int f{n}(int a) {{\n  // Why.\n{}\n  return a > 5 && a < 9;\n}}\n",
            "  if (a == 7) a++;\n".repeat(n + 9)
        )
    };
    (0..8).map(function).collect::<String>() + "inline void plain(int &a) {\n  // Why.\n  a++;\n}\n"
}

#[test]
fn a_placeholder_in_an_earlier_program_hides_nothing() {
    let scratch = Scratch::new();
    let calls: String = (0..8).map(|n| format!("f{n}(n); ")).collect();
    scratch.put("f.h", header()).put("a.cpp", "#include \"f.h\"\nint main() {}\n");
    scratch.put("b.cpp", format!("#include \"f.h\"\nint main(int n, char **) {{ {calls} plain(n); }}\n"));
    for compiler in compilers(&scratch) {
        let cc = CC.replace("clang", &compiler);
        scratch.sh(&format!(
            "rm -rf build alone reports && mkdir build alone
             mcdc=-fcoverage-mcdc && {cc} $mcdc -fsyntax-only a.cpp 2> /dev/null || mcdc=
             for p in a b; do {cc} $mcdc $p.cpp -o build/$p; done && cp build/b alone"
        ));
        let of_header = |input| totals(&scratch.summary(&[input, "--include", "f.h", "--strict"]));
        let without_lines = |totals: String| totals.split_once(" functions").unwrap().1.to_owned();
        assert_eq!(without_lines(of_header("build")), without_lines(of_header("alone")), "{compiler}, before any run");

        let profdata = compiler.replace("clang", "llvm-profdata");
        let merge = format!("{profdata} merge build/*.profraw -o build/all.profdata && rm build/*.profraw");
        scratch.sh(&format!("LLVM_PROFILE_FILE=build/a.profraw build/a && {merge}"));
        assert_eq!(without_lines(of_header("build")), without_lines(of_header("alone")), "{compiler}, with a alone");

        scratch.sh("LLVM_PROFILE_FILE=alone/b.profraw alone/b
             for p in a b; do LLVM_PROFILE_FILE=build/$p.profraw build/$p && covsite run build -- build/$p; done");
        let expected = of_header("alone");
        assert!(expected.starts_with("lines 127/127 functions 9/9"), "{compiler}: {expected}");
        assert_eq!([of_header("build"), of_header("reports")], [&*expected; 2], "{compiler}");

        scratch.sh(&merge);
        assert_eq!(of_header("build"), expected, "{compiler}, merged");
    }
}

#[test]
fn each_variant_of_a_function_counts() {
    let scratch = Scratch::new();
    let in_one_body = "int f(int n) {\n#ifdef B\n  n++;\n#endif\n  return n;\n}\n";
    let in_two = "#ifdef B\nint g(int n) {\n  return n ? 1 : 2;\n}\n#else\nint g(int n) { return n; }\n#endif\n";
    scratch.put("a.c", format!("{in_one_body}{in_two}int main(void) {{ f(0); g(0); }}\n"));
    scratch.sh(&format!("mkdir build && {CC} a.c -o build/a && {CC} -DB a.c -o build/b"));
    let counts = || {
        let export = scratch.export(&["build", "--strict"]);
        let count = |number: u64| {
            list(&export["files"][0]["lines"]).iter().find(|line| line[0] == number).map(|line| line[1].to_string())
        };
        [3, 9, 12].map(|number| count(number).unwrap_or("none".into())).join(" ")
    };
    assert_eq!(counts(), "0 0 0");
    scratch.sh("LLVM_PROFILE_FILE=build/a.profraw build/a");
    assert_eq!(counts(), "0 0 1");
    scratch.sh("LLVM_PROFILE_FILE=build/b.profraw build/b");
    assert_eq!(counts(), "1 1 1");
    // A merged profile has one record for the two forms of `f`, which must not lend each other their counts.
    scratch.sh("llvm-profdata merge build/*.profraw -o build/all.profdata && rm build/*.profraw");
    assert_eq!(counts(), "0 1 1");
}

#[test]
fn a_static_function_that_the_linker_takes_for_its_namesake_still_counts() {
    let scratch = Scratch::new();
    scratch.put("x/util.c", "static int init(void) { return 0; }\nint main(void) { return init(); }\n");
    scratch.put("y/util.c", "static int init(int n) {\n  return n ? 1 : 2;\n}\nint y(void) { return init(0); }\n");
    scratch.sh(&format!(
        "mkdir build && for d in x y; do {CC} -c $d/util.c -o build/$d.o; done
         {CC} build/[xy].o -o build/a && LLVM_PROFILE_FILE=build/a.profraw build/a"
    ));
    assert_eq!(scratch.lines(&["build", "--strict"]), "2/6");
}

#[test]
fn static_namesakes_with_the_same_statements_keep_their_own_counts() {
    let scratch = Scratch::new();
    scratch.put("x/util.c", "static int init(void) { return 0; }\nint x(void) { return init(); }\n");
    scratch.put("y/util.c", "\nstatic int init(void) { return 0; }\nint main(void) { return init(); }\n");
    scratch.sh(&format!(
        "mkdir build && for d in x y; do {CC} -c $d/util.c -o build/$d.o; done
         {CC} build/[xy].o -o build/a && LLVM_PROFILE_FILE=build/a.profraw build/a"
    ));
    let of = |folder: &str| scratch.lines(&["build", "--strict", "--include", &format!("{folder}/**")]);
    assert_eq!([of("x"), of("y")], ["0/2", "2/2"]);
    scratch.sh("rm build/*.o");
    assert_eq!(of("x"), "0/2");
}

#[test]
fn code_in_static_libraries_and_in_objects_for_other_systems_counts_at_zero() {
    let scratch = Scratch::new();
    for name in ["elf", "coff", "macho", "big"] {
        scratch.put(&format!("{name}.c"), format!("int {name}(int x) {{ return x; }}\n"));
    }
    scratch.sh(&format!(
        "mkdir build && {CC} -c elf.c && {CC} --target=x86_64-pc-windows-msvc -c coff.c -o coff.obj
         {CC} --target=arm64-apple-macos12 -c macho.c && {CC} --target=powerpc-linux-gnu -c big.c -o build/big.o
         llvm-ar rc build/libelf.a elf.o && llvm-ar rc build/coff.lib coff.obj && llvm-ar rc build/libmacho.a macho.o"
    ));
    assert_eq!(scratch.lines(&["build", "--strict"]), "0/4");
    scratch.sh("truncate -s -100 build/libelf.a");
    scratch.exits(1, &["summary", "build"]).says("libelf.a: this is empty, cut short or damaged");
}

#[test]
fn bitcode_is_only_compiled_if_no_program_has_its_code() {
    let scratch = Scratch::new();
    scratch.put("a.c", "int main(void) { return 0; }\n").put("b.c", "int b(void) { return 0; }\n");
    scratch.put("c.c", "int main(void) { return 1; }\n");
    scratch.sh(&format!("mkdir build none && {CC} a.c -o build/a && {CC} -flto -c a.c -o build/a.o"));
    assert_eq!(scratch.lines(&["build", "--strict", "--llvm-path", "none"]), "0/1");
    scratch.sh(&format!("{CC} -flto=thin -c b.c -o build/b.o && {CC} -flto -c c.c -o build/c.o"));
    assert!(scratch.ok(&["summary", "build", "--strict"]).says("llc compiles").out.contains("0/3"));
    let without_llc = scratch.summary(&["build", "--llvm-path", "none"]);
    assert_eq!(warning_codes(&without_llc), ["unread-format"; 2]);
}
