//! clang's programs and profiles, in each version of their formats. `tests/fixtures/clang/builds/` has them.

use std::io::Read;

use proptest::prelude::*;
use serde_json::Value;

use crate::support::*;

fn recorded(build: &str, name: &str) -> Vec<u8> {
    let packed = std::fs::read(fixture(&format!("clang/builds/{build}/{name}.gz"))).unwrap();
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
    bytes
}

fn folder_with(build: &str, names: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    names.iter().for_each(|name| _ = scratch.put(&format!("build/{name}"), recorded(build, name)));
    scratch
}

/// The records of the one source file, read with no tool at hand.
fn records(scratch: &Scratch, input: &str) -> Value {
    let mut command =
        scratch.command(&["export", input, "--format", "json", "--strict", "--no-tests", "--llvm-path", "."]);
    let run = finish(command.env("PATH", ""), b"");
    assert_eq!(run.status, 0, "{input}: {}", run.err);
    run.json()["files"][0].take()
}

fn assert_reads_as(export: &str, build: &str, names: &[&str]) {
    let scratch = folder_with(build, names);
    let (own, expected) = (records(&scratch, "build"), records(&scratch, &fixture(&format!("clang/{export}"))));
    for key in ["path", "totals", "lines", "functions", "branches", "regions", "mcdc", "instantiations", "macro_lines"]
    {
        assert_eq!(own[key], expected[key], "{key} of {build}, {names:?}");
    }
}

fn lines_hit(scratch: &Scratch) -> String {
    let run = scratch.run(&["summary", "build", "--format", "json"]);
    let lines = &run.json()["totals"]["lines"];
    format!("{}/{}", lines["hit"], lines["total"])
}

#[test]
fn every_version_reads_as_its_own_llvm_cov_does() {
    let exports = [
        ("14.json.gz", &["14", "15", "16", "17"][..]),
        ("18.json.gz", &["18"]),
        ("19.json", &["19"]),
        ("22.json", &["22", "23"]),
    ];
    for (export, versions) in exports {
        for version in versions {
            assert_reads_as(export, version, &["detail", "detail.profraw"]);
            assert_reads_as(export, version, &["detail", "detail.profdata"]);
        }
    }
}

#[test]
fn other_machines_read_as_linux_does() {
    for build in ["i686", "s390x", "correlated"] {
        assert_reads_as("19.json", build, &["detail", "detail.profraw"]);
    }
    assert_reads_as("19.json", "macos", &["detail", "detail.dwarf", "detail.profraw"]);

    // Windows has other names for the same functions.
    let scratch = folder_with("windows", &["detail.exe", "detail.obj", "detail.profraw"]);
    let (own, expected) = (records(&scratch, "build"), records(&scratch, &fixture("clang/22.json")));
    assert_eq!([&own["totals"], &own["lines"]], [&expected["totals"], &expected["lines"]]);
    assert_eq!(lines_hit(&folder_with("windows", &["detail.obj"])), "0/26");
}

#[test]
fn code_for_a_gpu_only_counts_with_a_profile_from_one() {
    let scratch = folder_with("hip", &["kernel.o"]);
    scratch.ok(&["summary", "build"]).says("the code for GPUs is not measured");
    assert_eq!(lines_hit(&scratch), "0/1");
    assert_eq!(lines_hit(&folder_with("hip", &["kernel.o", "gfx90a.profraw"])), "3/5");
}

#[test]
fn every_version_with_mcdc_has_the_test_vectors_that_llvm_cov_22_lists() {
    let expected = records(&Scratch::new(), &fixture("clang/22.json"))["test_vectors"].take();
    assert_eq!(list(&expected).len(), 4);
    for version in ["18", "19", "22", "23"] {
        for profile in ["detail.profraw", "detail.profdata"] {
            assert_eq!(
                records(&folder_with(version, &["detail", profile]), "build")["test_vectors"],
                expected,
                "{version}"
            );
        }
    }
}

#[test]
fn profiles_add_up_but_copies_of_a_program_do_not() {
    let scratch = folder_with("17", &["detail", "detail.profraw"]);
    let calls_of_main = || list(&records(&scratch, "build")["lines"]).last().unwrap()[1].clone();
    scratch.put("build/installed/detail", recorded("17", "detail"));
    assert_eq!(calls_of_main(), 1);
    scratch.put("build/twice.profraw", recorded("17", "detail.profraw").repeat(2));
    assert_eq!(calls_of_main(), 3);
}

#[test]
fn a_difference_of_racing_counters_is_no_hit() {
    // `check` ran four times, and once returned at its first macro. Here most increments of its entry were lost.
    let mut profile = recorded("19", "detail.profraw");
    let entry: Vec<u8> = [4u64, 0, 1].iter().flat_map(|counter| counter.to_le_bytes()).collect();
    let at = profile.windows(entry.len()).position(|counters| counters == entry).unwrap();
    profile[at] = 0;
    let scratch = folder_with("19", &["detail"]);
    let file = records(scratch.put("build/detail.profraw", profile), "build");
    let counts = list(&file["regions"]).iter().chain(list(&file["lines"])).map(|record| record[1].as_u64().unwrap());
    assert!((1..100).contains(&counts.max().unwrap()));
}

#[test]
fn a_profile_without_its_program_says_so() {
    for profile in ["detail.profraw", "detail.profdata"] {
        folder_with("19", &[profile])
            .exits(1, &["summary", "build"])
            .says("fit")
            .says("name the program with --object");
        let scratch = folder_with("19", &[profile]);
        scratch.put("build/detail", recorded("22", "detail"));
        assert_eq!(warning_codes(&scratch.summary(&["build"])), ["unmatched-counters"]);
        assert_eq!(lines_hit(&scratch), "0/26");
    }
}

#[test]
fn a_cut_profile_is_an_error_and_counts_for_nothing() {
    for name in ["detail.profraw", "detail.profdata"] {
        let (scratch, whole) = (folder_with("19", &["detail"]), recorded("19", name));
        for length in [0, 5, 12, 100, whole.len() / 2, whole.len() - 24] {
            scratch.put(&format!("build/{name}"), &whole[..length]);
            scratch
                .exits(1, &["summary", "build"])
                .says(&format!("{name}: this profile is empty, cut short or damaged"));
            assert_eq!(lines_hit(&scratch), "0/26");
        }
    }
}

#[test]
fn an_empty_or_cut_program_or_object_passes_no_gate() {
    let gate = ["summary", "build", "--fail-under-lines", "50"];
    let others = [("22", "detail", "b.so"), ("macos", "detail", "b.dylib"), ("windows", "detail.obj", "b.obj")];
    for (build, recorded_name, name) in others {
        let (scratch, whole) = (folder_with("19", &["detail", "detail.profraw"]), recorded(build, recorded_name));
        scratch.put("build/script.so", "INPUT(libz.so.1)\n").put("build/model.obj", "v 0 0 0\n").ok(&gate);
        for damaged in [&[][..], &whole[..3], &whole[..200], &whole[..whole.len() / 2], &[0; 999]] {
            let run = scratch.put(&format!("build/{name}"), damaged).run(&gate);
            assert_ne!(run.says(name).status, 0, "{name} with {} bytes", damaged.len());
        }
    }
}

#[cfg(unix)]
#[test]
fn an_empty_file_is_only_a_program_if_it_may_run() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = folder_with("19", &["detail", "detail.profraw"]);
    scratch.put("build/tool", "").ok(&["summary", "build", "--strict"]);
    std::fs::set_permissions(scratch.path("build/tool"), PermissionsExt::from_mode(0o755)).unwrap();
    assert_eq!(warning_codes(&scratch.summary(&["build"])), ["damaged-report"]);
}

#[test]
fn an_unknown_version_asks_for_llvms_tools() {
    let (scratch, mut profile) = (folder_with("19", &["detail"]), recorded("19", "detail.profraw"));
    profile[8] = 99;
    scratch.put("build/detail.profraw", profile);
    scratch
        .exits(1, &["summary", "build", "--llvm-path", "."])
        .says("detail.profraw: ")
        .says("llvm-profdata and llvm-cov");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damaged_programs_and_profiles_never_panic(
        name in prop::sample::select(&["detail", "detail.profraw", "detail.profdata"][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let (scratch, mut bytes) = (folder_with("22", &["detail"]), recorded("22", name));
        // Most of the program is the zeros where its code was.
        let used: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
        edits.iter().for_each(|(at, byte)| bytes[*at.get(&used)] = *byte);
        scratch.put(&format!("build/{name}"), bytes);
        prop_assert!(scratch.run(&["summary", "build", "--llvm-path", "."]).status <= 1);
    }
}
