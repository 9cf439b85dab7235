//! The docs' recipes, as they are written.

use crate::git::PRELUDE;
use crate::support::*;

/// The first fenced block after `heading` in a file of the project.
pub fn block(file: &str, heading: &str) -> String {
    let text = std::fs::read_to_string(format!("{}/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let fenced = text.split_once(heading).unwrap().1.split("```").nth(1).unwrap();
    fenced.split_once('\n').unwrap().1.into()
}

/// One function is tested, and no program needs the other.
pub fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.put("used.cpp", "int used() { return 0; }\n").put("idle.cpp", "int idle() { return 1; }\n");
    scratch.put("main.cpp", "int used();\nint main() { return used(); }\n").put(
        "CMakeLists.txt",
        lines("cmake_minimum_required(VERSION 3.16)|project(demo)|enable_testing()|add_library(demo STATIC used.cpp idle.cpp)\
               |add_executable(tests main.cpp)|target_link_libraries(tests demo)|add_test(NAME all COMMAND tests)"),
    );
    scratch
}

#[track_caller]
fn assert_site(scratch: &Scratch, site: &str) {
    let summary = serde_json::from_str(&scratch.read(&format!("{site}/summary.json"))).unwrap();
    assert!(totals(&summary).starts_with("lines 2/3 functions 2/3") && warning_codes(&summary).is_empty(), "{summary}");
    assert!(scratch.tree(site).iter().any(|(name, page)| name.starts_with("file/idle") && page.contains("return")));
}

#[test]
fn the_recipes_for_build_folders_work_and_can_be_repeated() {
    for heading in ["## gcc", "## clang"] {
        let scratch = project();
        scratch.sh(&block("docs/build-folders.md", heading).repeat(2));
        assert_site(&scratch, "coverage-site");
    }
}

#[test]
fn the_cmake_target_works() {
    let scratch = project();
    scratch.put("CMakeLists.txt", scratch.read("CMakeLists.txt") + &block("docs/ci.md", "## CMake"));
    scratch.sh(
        "cmake -B build -DCMAKE_CXX_FLAGS=--coverage && cmake --build build && cmake --build build --target coverage",
    );
    assert_site(&scratch, "build/coverage-site");
}

/// Each block of commands is followed by one with lines of what they print.
#[test]
fn the_guide_can_be_followed() {
    let project = env!("CARGO_MANIFEST_DIR");
    let (scratch, guide) = (Scratch::new(), std::fs::read_to_string(format!("{project}/docs/guide.md")).unwrap());
    scratch.sh(&format!("mkdir clone && cp -R '{project}/sample-reports' clone"));
    let blocks: Vec<&str> =
        guide.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1).collect();
    assert_eq!(blocks.len(), 10);
    for (step, pair) in blocks.chunks(2).enumerate() {
        let folder = if step == 0 { "clone" } else { "pantry" };
        let run = scratch.sh(&format!("{PRELUDE}cd {folder}\n{}", pair[0]));
        let printed = run.out + &run.err;
        for line in pair[1].lines() {
            // Versions of gcc differ in which braces they count as lines.
            let is_count = line.starts_with("Lines") || line.contains('~');
            let kept = |text: &str| text.replace(|c: char| is_count && c.is_ascii_digit(), "");
            assert!(kept(&printed).contains(&kept(line)), "`{line}` is not in:\n{printed}");
        }
    }
}
