//! `--cases`, with the real googletest, Catch2 and doctest.

use crate::support::*;

const SIGN: &str = "int sign(int x) {\n  if (x < 0)\n    return -1;\n  return 1;\n}\n";
/// Each has a character that some framework's filters give a meaning.
const NAMES: [&str; 7] = ["a", "a, b", "a*", "a [b]", "-x", "~a <&>", "#1 \\\\ \\\"é\\\""];

/// Only `sign.cpp` is instrumented, which keeps the compile short.
fn built(tests: &str, libraries: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.put("sign.cpp", SIGN).put("tests/t.cpp", tests).sh(&format!(
        "mkdir build && g++ --coverage -c sign.cpp -o build/sign.o && g++ -c tests/t.cpp -o build/t.o
         g++ --coverage build/*.o {libraries} -o build/t"
    ));
    scratch
}

#[test]
fn googletest_cases_are_tests_under_each_runner() {
    let scratch = built(
        "#include <gtest/gtest.h>\nint sign(int);\nTEST(Sign, Negative) { EXPECT_EQ(sign(-3), -1); }\n\
         TEST(Sign, Skips) { GTEST_SKIP(); }\nTEST(Sign, DISABLED_Off) {}\nstruct Each : testing::TestWithParam<int> {};\n\
         TEST_P(Each, Is) { EXPECT_EQ(sign(GetParam()), GetParam()); }\nINSTANTIATE_TEST_SUITE_P(Of, Each, testing::Values(1, 2));\n",
        "-lgtest -lgtest_main -pthread",
    );
    scratch.put("build/CTestTestfile.cmake", "add_test(all t)\n");
    scratch.put("meson.build", "project('demo')\ntest('all', find_program('build/t'))\n");
    for runner in [&["--", "build/t"][..], &["--ctest"], &["--meson"]] {
        if runner == ["--meson"] {
            scratch.sh("meson setup build");
        }
        scratch.sh("rm -rf reports");
        scratch.exits(1, &[&["run", "build", "--cases"], runner].concat()).says("Of/Each.Is/1 failed");
        assert_eq!(
            scratch.outcomes(),
            "Of/Each.Is/0 passed 1, Of/Each.Is/1 failed 1, Sign.DISABLED_Off skipped 0, Sign.Negative passed 1, Sign.Skips skipped 1",
            "{runner:?}"
        );
        assert_eq!(scratch.lines(&["reports"]), "4/4");
        assert!(!scratch.path("build/sign.gcda").exists());
    }
    scratch.put("meson.build", "project('demo')\ntest('all', find_program('build/t'), should_fail: true)\n");
    scratch.sh("meson setup --reconfigure build && covsite run build --meson --cases");
    assert_eq!(scratch.outcomes(), "all passed 1");
}

/// Each case must run once, so that the function is called once for each name.
fn each_name_is_one_test(head: &str, libraries: &str) {
    let cases: String =
        NAMES.iter().map(|name| format!("TEST_CASE(\"{name}\") {{ CHECK(sign(1) == 1); }}\n")).collect();
    let scratch = built(&format!("{head}\nint sign(int);\n{cases}"), libraries);
    scratch.ok(&["run", "build", "--cases", "--", "build/t"]);
    let export = scratch.export(&["reports"]);
    let mut names = NAMES.map(|name| name.replace("\\\\", "\\").replace("\\\"", "\""));
    names.sort();
    assert_eq!(list(&export["tests"]), names);
    assert_eq!(export["files"][0]["lines"][0][1], NAMES.len());
}

#[test]
fn doctest_cases_are_tests_whatever_their_names_hold() {
    each_name_is_one_test("#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>", "");
}

#[test]
fn catch2_cases_are_tests_whatever_their_names_hold() {
    each_name_is_one_test(
        "#if __has_include(<catch2/catch.hpp>)\n#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n#else\n\
         #include <catch2/catch_all.hpp>\nint main(int n, char **words) { return Catch::Session().run(n, words); }\n#endif",
        "$(test -f /usr/include/catch2/catch.hpp || echo -lCatch2)",
    );
}
