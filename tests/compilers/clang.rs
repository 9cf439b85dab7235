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
fn missing_tools_are_named() {
    let run = finish(tested().command(&["summary", "build"]).env("PATH", ""), b"");
    assert_eq!(run.says("llvm-profdata and llvm-cov of LLVM").says("--llvm-path").status, 1);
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
