//! The names of branches on real builds, where clang is the judge of gcc's.

use crate::support::*;

const GCC: &str = "g++ -std=c++20 --coverage";
const CLANG: &str = "clang++ -std=c++20 -fprofile-instr-generate -fcoverage-mapping";

fn measured(compile: &str, source: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.put("a.cpp", source);
    scratch.sh(&format!("mkdir build && {compile} a.cpp -o build/a && covsite run build -- build/a"));
    scratch.sh("LLVM_PROFILE_FILE=build/a.profraw build/a");
    scratch
}

/// Without the lines that never ran, on which the compilers differ.
fn misses(scratch: &Scratch, input: &str) -> Vec<String> {
    let said = scratch.ok(&["summary", input, "--format", "lines"]).out;
    said.lines().filter(|line| !line.ends_with("never ran")).map(|line| line.replace("a.cpp:", "")).collect()
}

const SHAPES: &str = "\
struct Name { Name(const char *) {} ~Name() {} };
static bool known(const Name &) { return true; }
static int check(bool busy, bool closed, int left) {
  if (busy) {
    // Nothing to do.
  } else if (!closed &&
             (left > 0 || known(\"a\"))) {
    left++;
  }
  while (left > 5)
    left--;
  int all[] = {1, 2};
  for (int one : all)
    if (one == 1) break;
  switch (left) {
  case 1: return closed ? 7 : 8;
  case 2:
    return 2;
  case 7:
    return 3;
  }
  return 0;
}
int main() { return check(false, false, 1) + check(false, false, 0) - 10; }
";

#[test]
fn both_compilers_name_the_same_misses_in_a_folder_and_in_reports() {
    let expected = [
        "4: `busy` was never true",
        "6: `!closed` was never false",
        "7: `known(\"a\")` was never false",
        "10: `left > 5` was never true",
        "13: the loop never ran to its end",
        "14: `one == 1` was never false",
        "15: the default was never taken: `left` always had a case",
        "16: `closed` was never true",
        "19: `case 7` was never taken",
    ];
    for compile in [GCC, CLANG] {
        let scratch = measured(compile, SHAPES);
        for input in ["build", "reports"] {
            let mut found = misses(&scratch, input);
            // Around a temporary, clang also has branches for the whole decision.
            found.retain(|miss| !miss.contains("&&"));
            // From version 20 on, clang has no count for a case that was passed over.
            found.extend((found.len() < expected.len() && compile == CLANG).then(|| expected[8].to_owned()));
            assert_eq!(found, expected, "{compile}, {input}");
        }
    }
}

#[test]
fn without_denoise_the_reports_of_a_run_have_gcovs_branches() {
    let scratch = measured(GCC, SHAPES);
    let [stored, raw] = ["reports", "build"].map(|input| totals(&scratch.summary(&[input, "--no-denoise"])));
    assert_eq!(stored, raw);
    assert_ne!(stored, totals(&scratch.summary(&["reports"])));
}

#[test]
fn what_does_not_match_for_certain_keeps_its_numbers() {
    let source =
        "#define BOTH(a, b) ((a) && (b))\nint main(int n, char **) {\n  if (BOTH(n > 0, n > 5))\n    return 1;\n}\n";
    assert_eq!(misses(&measured(GCC, source), "build"), ["3: 2 of 4 branches never taken"]);
}

#[test]
fn a_tracefile_keeps_its_noise_beside_a_build_folder() {
    let scratch = measured(GCC, "int main() {}\n");
    scratch.put("b.cpp", "void f() {\n  a.g();\n}\n");
    scratch.put("b.info", lines("SF:b.cpp|DA:2,1|BRDA:2,0,0,1|BRDA:2,e0,1,0|end_of_record"));
    for own in ["build", "reports"] {
        assert!(totals(&scratch.summary(&[own, "b.info"])).ends_with("branches 1/2"), "{own}");
        assert!(!totals(&scratch.summary(&[own, "b.info", "--denoise"])).contains("branches"), "{own}");
    }
}

#[test]
fn a_missed_mcdc_condition_has_its_test() {
    let source =
        "int both(int low, int high) { return low && high; }\nint main() { return both(1, 1) + both(0, 1) - 1; }\n";
    let test = "test `low` true, `high` false; it differs from `low` true, `high` true, which ran";
    let probe = Scratch::new();
    let has_mcdc = |clang: &String| {
        probe
            .sh(&format!("{clang} -w -fcoverage-mcdc -fsyntax-only -xc /dev/null 2> /dev/null && echo yes || true"))
            .out
            == "yes\n"
    };
    for clang in crate::clang::compilers(&probe).into_iter().filter(has_mcdc) {
        assert_eq!(
            misses(&measured(&format!("{} -fcoverage-mcdc", CLANG.replace("clang++", &clang)), source), "build"),
            ["1: `high` was never false".to_owned(), format!("1: MC/DC: `high` was never shown; {test}")]
        );
    }
}

#[test]
fn an_assertion_is_quoted_with_its_condition() {
    let source = "#define REQUIRE(c) if (c) {} else return 1\nint main(int n, char **) {\n  REQUIRE(n > 0);\n}\n";
    assert_eq!(misses(&measured(CLANG, source), "build"), ["3: a condition in `REQUIRE(n > 0)` was never false"]);
}

#[test]
fn what_cannot_run_is_left_out() {
    let source = "consteval int twice(int n) {\n  return 2 * n;\n}\n\
        int main(int n, char **) {\n  if (n > twice(2))\n    __builtin_unreachable();\n  return 0;\n}\n";
    for compile in [GCC, CLANG] {
        let scratch = measured(compile, source);
        assert_eq!(scratch.ok(&["summary", "build", "--format", "lines"]).out, "", "{compile}");
    }
}

#[test]
fn a_coroutines_body_counts_although_gcov_drops_it() {
    let source = "#include <coroutine>
struct Job {
  struct promise_type {
    Job get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
int total;
Job add(int n) {
  co_await std::suspend_never{};
  if (n > 5)
    total = 1;
  co_return;
}
int main() { add(1); return total; }
";
    let said = measured(GCC, source).ok(&["summary", "build", "--format", "lines"]).out;
    assert!(
        said.contains("a.cpp:15: line 15 in add never ran") && said.contains("a.cpp:14: `n > 5` was never true"),
        "{said}"
    );
}

#[test]
fn a_baseline_gains_nothing_from_the_noise_of_a_source_that_has_changed() {
    let source = "#include <cassert>\nstruct Name { ~Name() {} };\nvoid touch() {}\nvoid (*hook)() = touch;\n\
        int main(int n, char **) {\n  assert(n);\n  Name name;\n  if (n == 1)\n    hook();\n  return 0;\n}\n";
    let scratch = measured(GCC, source);
    scratch.sh("git init -q && git add a.cpp && git -c user.name=a -c user.email=a@example.org commit -qm first");
    scratch.sh(&format!(
        "mv reports old && sed -i '1i // New.' a.cpp && {GCC} a.cpp -o build/a && covsite run build -- build/a"
    ));
    let run = scratch.ok(&["summary", "reports", "--baseline", "old", "--since", "HEAD"]);
    assert_eq!(run.out.matches("±0.0").count(), 4, "{}{}", run.out, run.err);
    assert!(!run.err.contains("--denoise"), "{}", run.err);
}
