//! What covsite asks git: the diff, the baseline's commit, the affected tests, and who wrote each line.

use serde_json::{Value, json};

use crate::support::*;

/// Keeps the user's own settings from the scripts.
pub const PRELUDE: &str = "export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=first GIT_COMMITTER_NAME=first \
                           GIT_AUTHOR_EMAIL=first@example.org GIT_COMMITTER_EMAIL=first@example.org\n";

impl Scratch {
    #[track_caller]
    pub fn git(&self, script: &str) -> &Self {
        self.sh(&format!("{PRELUDE}{script}"));
        self
    }

    pub fn first_commit(&self) -> &Self {
        self.git("git init -qb main && echo '*.info' > .gitignore && git add . && git commit -qm first")
    }

    /// `counts` are those of the first lines.
    fn report(&self, name: &str, files: &[(&str, &[u8])]) -> &Self {
        let section = |(path, counts): &(&str, &[u8])| {
            let lines: String = counts.iter().zip(1..).map(|(count, line)| format!("DA:{line},{count}\n")).collect();
            format!("SF:{path}\n{lines}end_of_record\n")
        };
        self.put(name, files.iter().map(section).collect::<String>())
    }
}

fn numbered(count: u32) -> String {
    (1..=count).map(|line| format!("int v{line};\n")).collect()
}

#[test]
fn since_is_the_same_whatever_gits_settings() {
    let scratch = Scratch::new();
    scratch
        .put("src/é a.c", numbered(2))
        .put("old.c", numbered(9))
        .put(".gitattributes", "*.c -diff diff=x\nmoved.c -diff\n");
    scratch.first_commit().git(
        "git checkout -qb topic && git mv old.c moved.c && echo 'int x;' >> moved.c && git commit -qam second
         echo 'int y;' >> 'src/é a.c' && printf 'int z;' > src/new.c && echo 'int w;' > src/idle.c && ln -s new.c src/link.c
         mkdir out && touch out/CMakeCache.txt && echo 'int main() {}' > out/probe.c",
    );
    scratch.report("a.info", &[("src/é a.c", &[0, 0, 1]), ("moved.c", &[0; 10]), ("src/new.c", &[0])]);
    let check = || {
        let mut command = scratch.command(&["summary", "../a.info", "--since", "main", "--format", "json"]);
        let summary = finish(command.current_dir(scratch.path("src")).env("GIT_DIFF_OPTS", "-u0"), b"").json();
        assert_eq!(
            (&summary["patch"], &summary["unmeasured"]),
            (&json!({"hit": 1, "total": 3}), &json!(["src/idle.c"]))
        );
        assert_eq!(summary["missed"], json!([{"path": "moved.c", "lines": [10]}, {"path": "src/new.c", "lines": [1]}]));
    };
    check();
    scratch.git(
        "for pair in color.ui=always diff.external=false diff.x.textconv=rev diff.noprefix=true diff.relative=true \
           diff.mnemonicPrefix=true diff.renames=false core.quotePath=false diff.orderFile=none diff.renameLimit=1; do
         git config ${pair%=*} ${pair#*=}; done",
    );
    check();
}

#[test]
fn what_git_cannot_answer_gets_a_remedy() {
    let scratch = Scratch::tracing("SF:a.c|DA:1,1|end_of_record");
    let since = |reference: &str| scratch.exits(1, &["summary", "a.info", &format!("--since={reference}")]);
    since("main").says("not in a git work tree");
    scratch.put("a.c", numbered(1)).first_commit();
    since("mian").says("no commit `mian`; check its spelling");
    since("--output=made").says("no commit `--output=made`");
    assert!(!scratch.path("made").exists());
    finish(scratch.command(&["summary", "a.info", "--since", "main"]).env("PATH", scratch.path("none")), b"")
        .says("git is not on PATH");
    scratch.git(
        "git branch side && git commit -q --allow-empty -m second && git clone -q --depth 1 --no-single-branch \"file://$PWD\" clone",
    );
    let in_clone = |reference| {
        finish(scratch.command(&["summary", "../a.info", "--since", reference]).current_dir(scratch.path("clone")), b"")
    };
    in_clone("side").says("did you mean `origin/side`?");
    in_clone("origin/side").says("git fetch --unshallow");
    in_clone("HEAD^").says("git fetch --unshallow");
}

#[test]
fn a_baseline_is_followed_from_its_own_commit() {
    let scratch = Scratch::new();
    scratch.put("a.c", numbered(4)).first_commit().report("old.info", &[("a.c", &[1, 1, 0, 1])]);
    scratch.ok(&["export", "old.info", "--format", "json", "-o", "old.json"]);
    let commit = serde_json::from_str::<Value>(&scratch.read("old.json")).unwrap()["commit"].clone();
    assert_eq!(text(&commit), scratch.sh("git rev-parse HEAD").out.trim());

    scratch.git("sed -i '1i int a;\\nint b;' a.c");
    assert_eq!(scratch.export(&["old.info"])["commit"], Value::Null, "the source is not that commit's");
    scratch.git("git commit -qam second && echo 'int c;' >> a.c && git commit -qam third");
    assert_eq!(scratch.export(&["old.json"])["commit"], commit, "an export keeps its own commit");

    scratch.report("new.info", &[("a.c", &[0, 0, 1, 1, 0, 0, 1])]);
    for since in [&[][..], &["--since", "HEAD^"]] {
        let summary = scratch.summary(&[&["new.info", "--baseline", "old.json"], since].concat());
        assert_eq!((&summary["lost_lines"], &summary["warnings"]), (&json!(1), &json!([])));
    }
    scratch.exits(3, &["summary", "new.info", "--baseline", "old.json", "--fail-on-lost"]).says("see a.c:6");

    scratch.put("old.json", scratch.read("old.json").replace(text(&commit), &"1".repeat(40)));
    assert_eq!(warning_codes(&scratch.summary(&["new.info", "--baseline", "old.json"])), ["misaligned-baseline"]);
}

#[test]
fn any_doubt_adds_affected_tests() {
    let scratch = Scratch::new();
    let code = "#define N 1\nint f(void) {\n  return N;\n}\n// Two.\nint g(void) {\n  return 2;\n}\n";
    scratch.put("a.c", code).put("b.c", "int limit = 1;\nint h(void) {\n  return 3;\n}\n").put("a.h", "int f(void);\n");
    scratch.put("CMakeLists.txt", "project(a)\n").put("README.md", "A\n").put("data.txt", "1\n").first_commit();
    for name in ["f", "g", "h"] {
        let [f, g, h] = ["f", "g", "h"].map(|other| u8::from(other == name));
        let report = format!(
            "SF:a.c|FN:2,f|FN:6,g|FNDA:{f},f|FNDA:{g},g|DA:2,{f}|DA:3,{f}|DA:6,{g}|DA:7,{g}|end_of_record|\
             SF:b.c|FN:2,4,h|FNDA:{h},h|DA:2,{h}|DA:3,{h}|end_of_record"
        );
        scratch.put(&format!("reports/{name}.info"), lines(&report));
    }
    let cases = [
        ("true", "", ""),
        ("sed -i 's/return 2;/int n = 2;\\n  return n;/' a.c", "g", ""),
        ("sed -i '/return N/d' a.c && git commit -qam second", "f", ""),
        ("sed -i 's/Two/Second/' a.c && echo '// A' >> a.h && echo B >> README.md", "", ""),
        ("sed -i 's/N 1/N 2/' a.c", "f g", "outside its functions"),
        ("sed -i '5a /*' a.c && echo '*/' >> a.c", "g", ""),
        ("git mv a.c c.c", "f g", "new c.c"),
        ("sed -i 's/= 1/= 2/' b.c", "f g h", "other files may use"),
        ("echo '#define M' >> a.h", "f g h", "depend on a.h"),
        ("echo 'add_compile_options(-O2)' >> CMakeLists.txt", "f g h", "the build changed"),
        ("echo >> data.txt", "f g h", "depend on data.txt"),
    ];
    scratch.git("git tag measured");
    for (change, names, reason) in cases {
        let run = scratch.git(&format!("git reset -q --hard measured\n{change}")).ok(&[
            "tests",
            "reports",
            "--affected-since",
            "measured",
        ]);
        assert_eq!(
            (run.out.trim().replace('\n', " "), run.err.is_empty()),
            (names.into(), reason.is_empty()),
            "{change}: {}",
            run.err
        );
        run.says(reason);
    }
    // Git dates its commits in whole seconds, so the reports could pass for those of a commit from the loop.
    scratch.git("git reset -q --hard measured && touch reports/* && covsite export reports --format json -o all.json");
    let later =
        scratch.git("git commit -q --allow-empty -m later").ok(&["tests", "all.json", "--affected-since", "HEAD"]);
    assert_eq!(later.out, "");
    let damaged =
        scratch.put("reports/h.info", "SF:b.c\nDA:2,1\n").ok(&["tests", "reports", "--affected-since", "HEAD"]);
    assert_eq!(damaged.says("cannot be judged").out, "f\ng\nh\n");
}

#[test]
fn blame_follows_the_mailmap_and_gives_no_address() {
    let scratch = Scratch::new();
    scratch.put("a.c", numbered(2)).put(".mailmap", "mapped <first@example.org>\n").first_commit().git(
        "echo 'int b;' >> a.c && git commit -qam second --author 'second@example.org <second@example.org>'
         echo 'int c;' >> a.c && echo 'int d;' | tee new.c > made.c && echo made.c >> .gitignore
         git config blame.ignoreRevsFile none",
    );
    scratch.report("a.info", &[("a.c", &[1, 0, 1, 0]), ("new.c", &[0]), ("made.c", &[1]), ("/elsewhere/b.c", &[1])]);
    let owner = |name, hit, total| json!({"name": name, "lines": {"hit": hit, "total": total}});
    assert_eq!(
        scratch.summary(&["a.info", "--blame", "--all-code"])["owners"],
        json!([
            owner("(not committed)", 0, 2),
            owner("mapped", 1, 2),
            owner("(outside git)", 2, 2),
            owner("second", 1, 1)
        ])
    );
    scratch.build(&["a.info", "--blame"]);
    assert!(scratch.tree("site").values().all(|page| !page.contains("example.org")));
}

#[test]
fn nothing_that_git_is_told_to_overlook_hides_a_change() {
    let scratch = Scratch::new();
    scratch.put("part/s.c", numbered(1)).git("cd part && git init -qb main && git add . && git commit -qm first");
    scratch.put("a.c", numbered(1)).put("old.c", numbered(9)).put("lib/kept.c", numbered(1));
    scratch.git("git init -qb main && git submodule -q add ./part part").first_commit().git(
        "git update-index --assume-unchanged a.c && echo 'int x;' >> a.c
         mv old.c moved.c && echo 'int x;' >> moved.c
         touch lib/config.status && echo 'int x;' > lib/new.c
         cd part && git config diff.external echo && echo 'int x;' >> s.c && git commit -qam second
         git update-index --skip-worktree s.c && echo 'int y;' >> s.c && echo 'int z;' > new.c",
    );
    let index = std::fs::read(scratch.path(".git/index")).unwrap();
    let files: [(&str, &[u8]); 5] =
        [("a.c", &[0; 2]), ("lib/new.c", &[0]), ("moved.c", &[0; 10]), ("part/new.c", &[0]), ("part/s.c", &[0; 3])];
    let summary = scratch.report("a.info", &files).summary(&["a.info", "--since", "HEAD", "--strict"]);
    let missed: Vec<String> =
        list(&summary["missed"]).iter().map(|file| format!("{}{}", text(&file["path"]), file["lines"])).collect();
    assert_eq!(missed, ["a.c[2]", "lib/new.c[1]", "moved.c[10]", "part/new.c[1]", "part/s.c[2,3]"]);
    assert_eq!(std::fs::read(scratch.path(".git/index")).unwrap(), index);
}
