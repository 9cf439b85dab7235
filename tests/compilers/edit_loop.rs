//! A build folder that is edited and rebuilt in place gives a clean build's figures, or a doubt.

use proptest::prelude::*;
use proptest::test_runner::Config;
use serde_json::Value;

use crate::support::*;

const BUILD: &str = "gcc --coverage a.c -o build/a && build/a";
/// Git dates a commit to the second.
const LATER: &str = "sleep 1.1";

fn committed_program() -> Scratch {
    let scratch = Scratch::new();
    scratch.put("a.c", "int main(void) {\n  int n = 0;\n  return n;\n}\n");
    scratch.git("git init -qb main && printf 'build\\nreports\\n' > .gitignore && git add . && git commit -qm first && mkdir build");
    scratch
}

fn doubts(scratch: &Scratch, input: &str) -> usize {
    list(&scratch.summary(&[input])["doubts"]).len()
}

#[test]
fn an_edit_that_was_never_compiled_is_a_doubt() {
    let same_shape = "sed -i 's/n = 0/n = 1/' a.c";
    let edits = [
        "sed -i '2s/$/\\n  n *= 2;/' a.c && build/a".into(),
        same_shape.into(),
        format!("{same_shape} && git commit -qam second"),
        format!("git update-index --assume-unchanged a.c && {same_shape}"),
        "git switch -q older".into(),
    ];
    let branch = format!("git switch -qc older && {same_shape} && git commit -qam other && git switch -q main");
    std::thread::scope(|threads| {
        for edit in &edits {
            let script = format!("{branch} && {BUILD} && covsite run build -- build/a && {LATER} && {edit}");
            threads.spawn(move || {
                let scratch = committed_program();
                scratch.git(&script);
                for input in ["build", "reports", "reports/a.json.gz"] {
                    scratch
                        .exits(1, &["summary", input, "--fail-under-lines", "0"])
                        .says("cannot be judged")
                        .says("a.c: this source");
                }
            });
        }
    });
}

#[test]
fn so_are_a_rename_and_an_edit_to_a_header_that_has_no_records() {
    let edits = ["sed -i s/0/1/ n.h", "git mv b.c c.c", "mv b.c c.c"];
    for (compiler, edit) in
        ["gcc --coverage", crate::clang::CC].into_iter().flat_map(|one| edits.map(|edit| (one, edit)))
    {
        let scratch = committed_program();
        scratch.put("a.c", "#include \"n.h\"\nint main(void) {\n  return N;\n}\n").put("n.h", "#define N 0\n");
        scratch.put("b.c", "int b(void) {\n  return 1;\n}\n").put("other/o.c", "int main(void) {\n  return 0;\n}\n");
        let build = format!("{compiler} *.c -o build/a && LLVM_PROFILE_FILE=build/a.profraw build/a");
        scratch.git(&format!("git add . && git commit -qm more && {build} && sleep 0.1 && touch n.h"));
        scratch.sh("covsite export build --format json -o build.json --strict && sleep 0.1");
        scratch.git(edit);
        if edit.starts_with("sed") {
            scratch.sh(&format!("sleep 0.1 && {compiler} other/o.c -o build/other"));
            assert_eq!(doubts(&scratch, "build.json"), 1, "{compiler}");
        }
        scratch.exits(1, &["summary", "build", "--fail-under-lines", "0"]).says("[stale-source]");
        scratch.git(&format!("sleep 0.1 && rm -f build/*.gcda && ({build} || true)"));
        assert_eq!(doubts(&scratch, "build"), 0, "{compiler}: {edit}");
    }
}

#[test]
fn a_baseline_has_the_unused_code_of_its_own_commit() {
    let scratch = committed_program();
    let unused = |name: &str| format!("template <class T> T {name}(T x) {{\n  return x;\n}}\n");
    let program = "#include \"h.hpp\"\nint main() {\n  auto f = [](auto n) {\n    return n;\n  };\n}\n";
    scratch.put("a.cpp", program).put("h.hpp", unused("f"));
    let build = |folder: &str| {
        let run = format!("mkdir {folder} && LLVM_PROFILE_FILE={folder}/a.profraw");
        let compile =
            format!("clang++ -std=c++17 -fprofile-instr-generate -fcoverage-mapping a.cpp -o a.out && {run} ./a.out");
        scratch.git(&format!("git add *pp && git commit -qm next && {compile} && mv a.out {folder} && {LATER}"));
    };
    build("old");
    scratch.sh("git tag base");
    let gates = ["--baseline", "old", "--since", "base", "--fail-on-drop", "0", "--fail-on-lost"];
    for (folder, edit, status) in
        [("a", "sed -i '1i // A.' a.cpp", 0), ("b", "sed -i '1i // B.' h.hpp", 0), ("c", "", 3)]
    {
        match edit {
            "" => drop(scratch.put("h.hpp", unused("f") + &unused("g"))),
            edit => drop(scratch.sh(edit)),
        }
        build(folder);
        scratch.exits(status, &[&["summary", folder], &gates[..]].concat());
    }
}

#[test]
fn ordinary_work_raises_no_doubt() {
    let (edit, run) =
        ("sed -i '2s/$/\\n  n *= 2;/' a.c", format!("{BUILD} && covsite run build -- build/a && {LATER}"));
    let workflows = [
        format!("{run} && touch a.c"),
        format!("{edit} && {run} && git commit -qam second"),
        format!(
            "{edit} && {run} && git commit -qam second && {LATER} && git checkout -q HEAD~ && git checkout -q main"
        ),
        format!(
            "{run} && git clone -q . fresh && cp -a build reports fresh && rm -r a.c .git build reports && mv fresh/.git fresh/* ."
        ),
        format!("{run} && mv build moved && cp -r moved build"),
        format!("{run} && rm -rf .git && touch a.c"),
    ];
    std::thread::scope(|threads| {
        for workflow in &workflows {
            threads.spawn(move || {
                let scratch = committed_program();
                scratch.git(workflow);
                assert_eq!(["build", "reports"].map(|input| doubts(&scratch, input)), [0, 0], "{workflow}");
            });
        }
    });
}

#[test]
fn a_missing_source_that_was_not_deleted_still_counts() {
    let scratch = committed_program();
    let compile = "gcc --coverage -c $PWD/a.c -o build/a.o && gcc --coverage -c $PWD/made/b.c -o build/b.o";
    scratch.put("made/b.c", "int idle(void) { return 1; }\n").git(&format!("{compile} && rm made/b.c"));
    assert_eq!(scratch.lines(&["build"]), "0/3");
    assert_eq!(scratch.git("echo made >> .gitignore").lines(&["build", "--all-code"]), "0/4");
}

/// A project whose `main` calls the function of each part, and whose parts all use a header.
#[derive(Default)]
struct Project {
    /// The name of each part's file, and how many lines were added above its function.
    parts: Vec<(String, usize)>,
    header_edits: usize,
    target: usize,
    is_clang: bool,
}

#[derive(Clone, Debug)]
enum Step {
    Edit(usize),
    EditHeader,
    Rename(usize),
    Delete,
    /// The source stays on disk.
    Unlist,
    RenameTarget,
    Commit,
    BuildAll,
    BuildTestsOnly,
}

impl Project {
    fn write(&self, scratch: &Scratch) {
        let put = |name: &str, text: String| {
            if std::fs::read_to_string(scratch.path(name)).ok().as_ref() != Some(&text) {
                scratch.put(name, text);
            }
        };
        let idle = |prefix: &str, count| {
            (0..count).map(|n| format!("int {prefix}_{n}(int x) {{\n  return x;\n}}\n")).collect::<String>()
        };
        put(
            "num.h",
            format!(
                "{}static int half(int x) {{\n  return x / 2;\n}}\n",
                "// Rounds down.\n".repeat(self.header_edits)
            ),
        );
        put("tool.c", "#include \"num.h\"\nint main(void) { return half(0); }\n".into());
        for (at, (name, edits)) in self.parts.iter().enumerate() {
            put(
                name,
                format!(
                    "#include \"num.h\"\n{}int part{at}(void) {{\n  return half(1);\n}}\n",
                    idle(&format!("idle{at}"), *edits)
                ),
            );
        }
        let calls: String = (0..self.parts.len()).map(|at| format!("  int part{at}(void);\n  part{at}();\n")).collect();
        put("main.c", format!("int main(void) {{\n{calls}  return 0;\n}}\n"));
        let (sources, target) =
            (self.parts.iter().map(|(name, _)| format!(" {name}")).collect::<String>(), self.target);
        let targets = format!("add_executable(tool tool.c)\nadd_executable(t{target} main.c{sources})");
        put("CMakeLists.txt", format!("cmake_minimum_required(VERSION 3.16)\nproject(demo C)\n{targets}\n"));
    }

    fn build(&self, folder: &str, generator: &str, only_tests: bool) -> String {
        let (target, only) =
            (self.target, if only_tests { format!("--target t{}", self.target) } else { String::new() });
        let (compiler, flags) = if self.is_clang {
            ("clang", "-fprofile-instr-generate -fcoverage-mapping")
        } else {
            ("gcc", "--coverage")
        };
        let configure = format!("CC={compiler} cmake -G '{generator}' -B {folder} '-DCMAKE_C_FLAGS={flags}'");
        format!(
            "{configure} && cmake --build {folder} {only} && LLVM_PROFILE_FILE={folder}/t{target}.profraw {folder}/t{target}"
        )
    }
}

fn step() -> impl Strategy<Value = Step> {
    let others = [
        Step::EditHeader,
        Step::Delete,
        Step::Unlist,
        Step::RenameTarget,
        Step::Commit,
        Step::BuildAll,
        Step::BuildTestsOnly,
    ];
    prop_oneof![1 => (0..2usize).prop_map(Step::Edit), 1 => (0..2usize).prop_map(Step::Rename), 5 => prop::sample::select(others.to_vec())]
}

fn ran_lines(scratch: &Scratch, folder: &str) -> Vec<String> {
    let export = scratch.export(&[folder, "--as-recorded"]);
    let of_file = |file: &Value| {
        let lines = list(&file["lines"]).iter().map(|line| format!(" {}:{}", line[0], line[1] != 0));
        text(&file["path"]).to_owned() + &lines.collect::<String>()
    };
    list(&export["files"]).iter().map(of_file).collect()
}

proptest! {
    #![proptest_config(Config { cases: 16, max_shrink_iters: 0, ..seeded() })]

    #[test]
    fn any_series_of_edits_and_builds_gives_a_clean_builds_figures_or_a_doubt(
        steps in prop::collection::vec(step(), 2..7),
        generator in prop::sample::select(vec!["Ninja", "Unix Makefiles"]),
        is_clang: bool,
    ) {
        let scratch = Scratch::new();
        let mut project = Project { parts: (0..4).map(|n| (format!("p{n}.c"), 0)).collect(), is_clang, ..Project::default() };
        project.write(&scratch);
        scratch.git("git init -qb main && printf 'build\\nclean\\n' > .gitignore && git add . && git commit -qm first");
        scratch.sh(&project.build("build", generator, false));
        for step in &steps {
            match step {
                Step::Edit(at) => project.parts[*at].1 += 1,
                Step::EditHeader => project.header_edits += 1,
                Step::Rename(at) => {
                    scratch.sh(&format!("mv {0} new_{0}", project.parts[*at].0));
                    project.parts[*at].0.insert_str(0, "new_");
                }
                Step::Delete | Step::Unlist if project.parts.len() == 2 => {}
                Step::Delete => std::fs::remove_file(scratch.path(&project.parts.pop().unwrap().0)).unwrap(),
                Step::Unlist => drop(project.parts.pop()),
                Step::RenameTarget => project.target += 1,
                Step::Commit => _ = scratch.git("git add -A && git commit -q --allow-empty -m next"),
                Step::BuildAll | Step::BuildTestsOnly => {
                    scratch.sh(&project.build("build", generator, matches!(step, Step::BuildTestsOnly)));
                }
            }
            project.write(&scratch);
        }
        scratch.sh(&project.build("clean", generator, false));
        let clean = ran_lines(&scratch, "clean");
        prop_assert!(doubts(&scratch, "build") > 0 || ran_lines(&scratch, "build") == clean, "{:?}", ran_lines(&scratch, "build"));

        scratch.sh(&project.build("build", generator, false));
        prop_assert_eq!((doubts(&scratch, "build"), ran_lines(&scratch, "build")), (0, clean));
    }
}
