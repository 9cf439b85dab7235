//! clang's programs and profiles.

use crate::PROGRAM;
use crate::support::*;

pub const CC: &str = "clang -fprofile-instr-generate -fcoverage-mapping";

/// Each clang that is installed.
pub fn compilers(scratch: &Scratch) -> Vec<String> {
    scratch.sh("compgen -c clang | grep -E '^clang(-[0-9]+)?$' | sort -u").out.lines().map(Into::into).collect()
}

/// `a` ran with one argument, and reached 3 of its 7 lines.
fn tested() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .put("a.c", PROGRAM)
        .sh(&format!("mkdir build && {CC} a.c -o build/a && LLVM_PROFILE_FILE=build/a.profraw build/a x"));
    scratch
}

fn ran_lines(export: &serde_json::Value, file: usize) -> Vec<u64> {
    let ran = list(&export["files"][file]["lines"]).iter().filter(|line| line[1] != 0);
    ran.map(|line| line[0].as_u64().unwrap()).collect()
}

#[test]
fn what_never_ran_counts_at_zero_even_with_a_main_of_the_same_shape() {
    let scratch = tested();
    scratch
        .put("twin.c", PROGRAM)
        .put("other.c", "int main(void) { return 0; }\n")
        .put("lib.c", "int f(void) { return 1; }\n");
    scratch.put("loose.c", "int g(void) { return 1; }\n").sh(&format!(
        "for p in twin other; do {CC} -c $p.c -o build/$p.o && {CC} build/$p.o -o build/$p; done
         {CC} -shared -fPIC lib.c -o build/lib.so && {CC} -c loose.c -o build/loose.o"
    ));
    assert_eq!(scratch.lines(&["build", "--strict"]), "3/17");
    scratch.sh("LLVM_PROFILE_FILE=build/twin.profraw build/twin");
    let export = scratch.export(&["build"]);
    assert_eq!((ran_lines(&export, 0), ran_lines(&export, 4)), (vec![1, 2, 3], vec![1, 2, 4, 6, 7]));
}

#[test]
fn a_program_and_its_library_may_share_a_profile_and_need_no_build_id() {
    let scratch = Scratch::new();
    scratch.put("lib.c", "int f(void) { return 0; }\n").put("a.c", "int f(void);\nint main(void) { return f(); }\n");
    scratch.put("idle.c", "static int g(void) { return 0; }\nint main(void) { return g(); }\n").sh(&format!(
        "mkdir build && cd build && cc='{CC} -Wl,--build-id=none' && $cc -shared -fPIC ../lib.c -o libf.so
         $cc ../a.c -L. -lf -Wl,-rpath,$PWD -o a && $cc ../idle.c -o idle && LLVM_PROFILE_FILE=%m.profraw ./a
         cat *.profraw > ../both && rm *.profraw && mv ../both both.profraw"
    ));
    assert_eq!(scratch.lines(&["build", "--strict"]), "2/4");
}

#[test]
fn a_merged_profile_serves_where_there_is_no_raw_one() {
    let scratch = tested();
    scratch.sh("llvm-profdata merge build/a.profraw -o build/all.profdata");
    assert_eq!(scratch.export(&["build"])["files"][0]["lines"][0][1], 1);
    scratch
        .put("other.c", "int main(void) { return 0; }\n")
        .sh(&format!("rm build/a.profraw && {CC} other.c -o build/other"));
    assert_eq!(scratch.lines(&["build", "--strict"]), "3/8");
    scratch.sh("mv build/a a");
    assert_eq!(warning_codes(&scratch.summary(&["build"])), ["unmatched-counters"]);
    assert_eq!(scratch.lines(&["build", "--object", "a", "--strict"]), "3/8");
}

#[test]
fn stale_and_cut_profiles_are_not_counted() {
    let scratch = tested();
    scratch.sh(&format!(
        "cp -r build cut && truncate -s -20 cut/a.profraw && sed -i 's/== 2/== 2 || !argv/' a.c && {CC} a.c -o build/a"
    ));
    assert_eq!(
        (scratch.lines(&["build"]), warning_codes(&scratch.summary(&["build"]))),
        ("0/7".into(), vec!["unmatched-counters"])
    );
    assert!(scratch.exits(1, &["summary", "cut"]).says("error: a.profraw:").out.contains("0/7"));
}

#[test]
fn a_profile_from_before_a_change_counts_for_nothing_with_or_without_a_build_id() {
    for (build_id, code) in [("sha1", "unmatched-counters"), ("none", "stale-counters")] {
        for merge in ["true", "llvm-profdata merge build/a.profraw -o build/a.profdata && rm build/a.profraw"] {
            let scratch = Scratch::new();
            let compile = format!("{CC} -Wl,--build-id={build_id} a.c -o build/a");
            scratch.put("a.c", PROGRAM).sh(&format!(
                "mkdir build && {compile} && LLVM_PROFILE_FILE=build/a.profraw build/a x && {merge}
                 sleep 0.05 && touch build/a"
            ));
            assert_eq!(scratch.lines(&["build", "--strict"]), "3/7", "a later date alone proves nothing");
            scratch.sh(&format!("sed -i 's/== 2/== 9/' a.c && {compile}"));
            let summary = scratch.summary(&["build"]);
            let codes = warning_codes(&summary);
            assert_eq!(scratch.lines(&["build"]), "0/7");
            // Before version 16, a merged profile has no build IDs.
            assert!(codes == [code] || merge != "true" && codes == ["stale-counters"], "{build_id}: {codes:?}");
        }
    }
}

#[test]
fn a_profile_that_fits_two_programs_only_counts_for_what_they_share() {
    let scratch = Scratch::new();
    let main = "int f(void);\nint main(void) { return f(); }\n";
    scratch.put("f.c", "int f(void) { return 0; }\n").put("a.c", main).put("b.c", main).sh(&format!(
        "mkdir build && for p in a b; do {CC} -Wl,--build-id=none $p.c f.c -o build/$p; done
         LLVM_PROFILE_FILE=build/default.profraw build/a"
    ));
    assert!(scratch.ok(&["summary", "build"]).says("fit several programs").out.contains("1/3"));
    scratch.sh("mv build/default.profraw build/a-17.profraw");
    assert_eq!(ran_lines(&scratch.export(&["build", "--strict"]), 0), [2]);
    assert_eq!(scratch.lines(&["build"]), "2/3");
    scratch.sh("llvm-profdata merge build/*.profraw -o build/all.profdata && rm build/*.profraw");
    assert!(scratch.ok(&["summary", "build"]).says("cannot tell apart").out.contains("1/3"));
}

#[test]
fn a_line_ran_if_any_instantiation_ran_it_and_not_if_one_discarded_it() {
    let scratch = Scratch::new();
    scratch.put(
        "a.cpp",
        "int calls;
         template <bool Dry> void send() {
           if constexpr (Dry) {
             return;
           }
           auto never = [] {
             calls += 2;
           };
           calls += calls > 99 ? never(), 0 : 1;
         }
         template <bool First> void choose() {
           if constexpr (First) {
             calls += 3;
           } else {
             calls += 4;
           }
         }
         template <bool Second> void other() {
           if constexpr (!Second)
             calls += 5;
           else
             calls += 6;
           if constexpr (Second)
             calls += 7;
           else
             calls += 8;
         }
         int main(int count, char **) {
           send<true>(), send<false>(), choose<true>(), other<true>();
           if (count > 9) choose<false>(), other<false>();
         }\n",
    );
    for compiler in &compilers(&scratch) {
        let cc = CC.replace("clang", compiler);
        scratch.sh(&format!(
            "mkdir {compiler} && {cc} -std=c++17 a.cpp -o {compiler}/a && LLVM_PROFILE_FILE={compiler}/a.profraw {compiler}/a
             covsite run {compiler} -o {compiler}-reports -- {compiler}/a"
        ));
        for input in [compiler.clone(), format!("{compiler}-reports")] {
            let export = scratch.export(&[&input]);
            let ran =
                |number: u64| list(&export["files"][0]["lines"]).iter().find(|line| line[0] == number).unwrap()[1] != 0;
            assert_eq!(([4, 9, 13, 22, 24].map(ran), [7, 15, 20, 26].map(ran)), ([true; 5], [false; 4]), "{input}");
        }
    }
}

/// Decisions of many shapes, each with a share of its test vectors, as the llvm-cov of each clang judges them.
#[test]
fn mcdc_is_that_of_llvm_cov() {
    let scratch = Scratch::new();
    let decisions = [
        "a && b && c",
        "a || b || c",
        "(a && b) || (c && d)",
        "(a || b) && (c || d) && e",
        "a && (b || (c && (d || e)))",
        "((a && b) || c) && d || e",
        "BOTH(a, b) || c",
        "a && (BOTH(b, c) || d)",
        "a && !b && e",
        "!a || (b && !c) || d",
    ];
    let mut source = String::from("#define BOTH(x, y) ((x) && (y))\n");
    let mut calls = String::new();
    for (index, decision) in decisions.iter().enumerate() {
        source += &format!(
            "int f{index}(int a, int b, int c, int d, int e) {{\n  if (b || a) e = !e;\n  return {decision};\n}}\n"
        );
        calls += &format!("    if ((n * 7 + {index}) % 5 < 2) f{index}(n & 1, n & 2, n & 4, n & 8, n & 16);\n");
    }
    scratch.put("a.c", format!("{source}int main(void) {{\n  for (int n = 0; n < 19; n++) {{\n{calls}  }}\n}}\n"));
    for compiler in compilers(&scratch) {
        let (cc, tool) = (CC.replace("clang", &compiler), |name| compiler.replace("clang", name));
        if scratch
            .sh(&format!("{cc} -w -fcoverage-mcdc -fsyntax-only a.c 2> /dev/null && echo yes || true"))
            .out
            .is_empty()
        {
            continue;
        }
        scratch.sh(&format!(
            "rm -rf build && mkdir build && {cc} -w -fcoverage-mcdc a.c -o build/a && LLVM_PROFILE_FILE=build/a.profraw build/a
             {} merge build/a.profraw -o a.profdata && {} export build/a -instr-profile a.profdata > a.json",
            tool("llvm-profdata"),
            tool("llvm-cov")
        ));
        let [own, theirs] = ["build", "a.json"].map(|input| scratch.export(&[input])["files"][0].take());
        // The missing test depends on the test vectors, which not every llvm-cov exports.
        let outcomes = |file: &serde_json::Value| {
            let mut all = list(&file["mcdc"]).to_vec();
            all.iter_mut().for_each(|outcome| outcome["needs"] = serde_json::Value::Null);
            all
        };
        assert_eq!(outcomes(&own), outcomes(&theirs), "{compiler}");
        assert!(list(&own["mcdc"]).len() > 50 && list(&own["test_vectors"]).len() > 50, "{compiler}");
        assert!(theirs["test_vectors"].is_null() || own["test_vectors"] == theirs["test_vectors"], "{compiler}");
    }
}

#[test]
fn llvms_tools_read_a_version_that_covsite_does_not_know() {
    // These tools stand for those of a later LLVM: they put the version back, and then do as the present ones do.
    let scratch = tested();
    scratch.put("tools/llvm-cov", "#!/bin/sh\nexec llvm-cov \"$@\"\n");
    scratch.put("tools/llvm-profdata", "#!/bin/sh\nexec llvm-profdata merge known.profraw -o \"$3\"\n");
    scratch.put("twin.c", PROGRAM).sh(&format!(
        "chmod +x tools/* && cp build/a.profraw known.profraw && {CC} -Wl,--build-id twin.c -o build/0-twin
         printf c | dd of=build/a.profraw bs=1 seek=8 conv=notrunc"
    ));
    let run = scratch.ok(&["summary", "build", "--llvm-path", "tools"]);
    assert!(run.says("llvm-cov reads the data of an LLVM whose format").out.contains("3/14"), "{}", run.out);
}

#[test]
fn each_run_has_its_own_report() {
    let scratch = tested();
    scratch.sh("covsite run build --name none -- build/a && covsite run build --name one -- build/a x");
    assert_eq!((scratch.lines(&["reports/none.json.gz"]), scratch.lines(&["reports"])), ("5/7".into(), "6/7".into()));
}

#[test]
fn runs_and_shards_keep_regions_and_instantiations() {
    let scratch = Scratch::new();
    scratch.put("a.cpp", "template <class T> int f(T a) { return a > 1 ? 0 : a - 1; }\nint main(int n, char **) { return n > 1 ? f(2.0) : f(n); }\n");
    scratch.sh(&format!(
        "mkdir build && {CC} a.cpp -o build/a && export LLVM_PROFILE_FILE=build/%p.profraw && build/a && build/a x
         covsite run build --name none -- build/a && covsite run build --name one -- build/a x
         for test in none one; do covsite export reports/$test.json.gz --format json -o shards/$test.json; done"
    ));
    let detail = |input| {
        let export = scratch.export(&[input]);
        ["regions", "branches", "instantiations"].map(|key| list(&export["files"][0][key]).to_vec())
    };
    assert_eq!(detail("build").map(|records| records.len()), [8, 4, 2]);
    assert_eq!([detail("reports"), detail("shards")], [detail("build"), detail("build")]);
    assert_eq!(scratch.summary(&["reports/one.json.gz"])["totals"]["regions"]["hit"], 6);
}

/// From version 20 their branches are in the export, and only the program tells them from the one that was missed.
#[test]
fn constant_sides_are_left_out_by_every_clang() {
    let scratch = Scratch::new();
    scratch.put("a.c", "static int f(int n) { return sizeof(int) > 99 ? 1 : 0; }\nint main(int n, char **v) {\n  return n + 1000 > 9999 ? 1 : f(n);\n}\n");
    for compiler in &compilers(&scratch) {
        scratch.sh(&format!(
            "mkdir {compiler} && {} a.c -o {compiler}/a && LLVM_PROFILE_FILE={compiler}/a.profraw {compiler}/a",
            CC.replace("clang", compiler)
        ));
        let export = scratch.export(&[compiler]);
        let missed = list(&export["files"][0]["branches"]).iter().filter(|branch| branch["taken"] == 0);
        assert_eq!(missed.map(|branch| &branch["line"]).collect::<Vec<_>>(), [3], "{compiler}");
    }
}

#[test]
fn gcov_style_data_goes_through_llvm_cov() {
    let scratch = Scratch::new();
    scratch
        .put("src/a.c", PROGRAM)
        .sh("mkdir build && clang --coverage -c src/a.c -o build/a.o && clang --coverage build/a.o -o build/a");
    assert_eq!(scratch.lines(&["build", "--strict"]), "0/7");
    assert!(
        scratch
            .sh("build/a x && covsite summary build --strict")
            .says("gcov` reads the notes of clang")
            .out
            .contains("4/7")
    );
}

#[test]
fn copies_of_a_static_function_are_no_instantiations() {
    let scratch = Scratch::new();
    scratch.put("lib.h", "static int half(int x) {\n  return x / 2;\n}\n");
    scratch.put("a.c", "#include \"lib.h\"\nint main(void) { return half(1); }\n");
    scratch.put("b.c", "#include \"lib.h\"\nint b(void) { return half(1); }\n");
    scratch.sh(&format!("mkdir build && {CC} a.c b.c -o build/a && LLVM_PROFILE_FILE=build/a.profraw build/a"));
    let shown = scratch.ok(&["show", "build", "--at", "lib.h", "--all"]).out;
    assert!(shown.contains("x / 2") && !shown.contains("never ran in"), "{shown}");
}
