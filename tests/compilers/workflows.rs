//! Plays the shell steps of the CI recipes, against a local repository and a loopback server.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::git::PRELUDE;
use crate::recipes::block;
use crate::support::*;

/// The indented text after the first `key` that follows `heading`.
fn script(yaml: &str, heading: &str, key: &str) -> String {
    let rest = yaml.split_once(heading).unwrap().1.split_once(key).unwrap().1;
    let indent = |line: &str| line.len() - line.trim_start().len();
    rest.lines().take_while(|line| indent(line) >= indent(rest)).map(|line| format!("{}\n", line.trim())).collect()
}

/// Serves `folder`, or only errors while it has a file `down`. Returns the address.
fn serve(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let (status, body) = match std::fs::read(folder.join(request[0].split(['/', '?']).nth(1).unwrap())) {
                _ if folder.join("down").exists() => (403, Vec::new()),
                Ok(body) => (200, body),
                Err(_) => (404, b"none".to_vec()),
            };
            write!(stream, "HTTP/1.0 {status} -\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    address
}

fn origin() -> Scratch {
    let scratch = Scratch::new();
    scratch.put("origin/shop.c", "int price(int n) {\n  return 2 * n;\n}\nint tax(int n) {\n  return n / 5;\n}\n");
    scratch.put("origin/tests/main.c", "int price(int), tax(int);\nint main(void) {\n  price(1);\n  tax(1);\n}\n").put(
        "origin/CMakeLists.txt",
        lines("cmake_minimum_required(VERSION 3.16)|project(shop C)|enable_testing()|add_executable(all_tests shop.c tests/main.c)|add_test(NAME all COMMAND all_tests)"),
    );
    scratch.sh(&format!("{PRELUDE}cd origin && git init -qb main && git add . && git commit -qm first"));
    scratch
}

const UNTESTED: &str = "printf 'int refund(int n) {\\n  return -n;\\n}\\n' >> shop.c";

#[test]
fn the_github_workflow_serves_a_first_run_a_push_and_a_pull_request() {
    let (scratch, yaml) = (origin(), include_str!("../../docs/coverage.yml"));
    scratch.put("steps.sh", script(yaml, "name: Measure", "run: |\n"));
    let site = serve(scratch.path("pages"));
    // `checkout` prepares the clone, and sets what the event would.
    let play = |checkout: &str| {
        scratch.sh(&format!(
            "{PRELUDE}rm -rf job summary.md && git clone -q origin job && cd job
             export SITE={site} no_proxy=127.0.0.1 GITHUB_RUN_ID=1 GITHUB_STEP_SUMMARY=../summary.md GITHUB_BASE_REF= BEFORE=
             export GITHUB_SERVER_URL={site} GITHUB_REPOSITORY=team/shop GITHUB_SHA=main RUNNER_TEMP=..
             {checkout}
             bash -eo pipefail ../steps.sh && rm -rf ../pages && cp -r site ../pages || echo \"status $?\""
        ))
    };
    let json = |name: &str| serde_json::from_str::<Value>(&scratch.read(name)).unwrap();
    let runs = || list(&json("pages/covsite-history.json")["runs"]).len();

    play(&format!("BEFORE={}", "0".repeat(40)));
    let first = json("pages/summary.json");
    assert_eq!((totals(&first).split(" f").next(), &first["patch"], runs()), (Some("lines 4/4"), &Value::Null, 1));

    scratch.sh(&format!(
        "{PRELUDE}cd origin && sed -i '1i int half(int n) {{\\n  return n / 2;\\n}}' shop.c && git commit -qam second
         sed -i '/tax(1)/d' tests/main.c && git commit -qam third"
    ));
    let push = play("BEFORE=$(git rev-parse HEAD~2)");
    let second = json("pages/summary.json");
    assert_eq!((&second["patch"], &second["lost_lines"], runs()), (&json!({"hit": 0, "total": 2}), &json!(2), 2));
    assert!(warning_codes(&second).is_empty() && !push.out.contains("::"), "{second}");

    scratch.sh(&format!(
        "{PRELUDE}cd origin && git checkout -qb topic && {UNTESTED} && git commit -qam topic
         git checkout -q main && sed -i '1i // The shop.' shop.c && git commit -qam unpublished"
    ));
    let request = play("git checkout -q --detach && git merge -q --no-edit origin/topic && GITHUB_BASE_REF=main");
    assert!(request.out.contains("\n::warning file=shop.c,line=11,endLine=12,"), "{}", request.out);
    assert!(request.out.ends_with("status 3\n") && scratch.read("summary.md").contains("shop.c:11"));
    let third = json("job/site/summary.json");
    assert_eq!((&third["lost_lines"], &third["unmeasured"], &third["warnings"]), (&json!(0), &json!([]), &json!([])));

    scratch.put("pages/down", "");
    assert!(play("").out.ends_with("answered 403\nstatus 1\n") && runs() == 2);
    let without_pages = play("git checkout -q topic && SITE= GITHUB_BASE_REF=main");
    assert!(without_pages.out.ends_with("status 3\n") && scratch.read("coverage.md").contains("Gate failed"));
}

#[test]
fn the_github_workflow_keeps_one_comment_up_to_date() {
    let scratch = Scratch::new();
    scratch.put("comment.sh", script(include_str!("../../docs/coverage.yml"), "name: Comment", "run: |\n"));
    // It stands in for GitHub's client, and knows the comment 7 once one was posted.
    let client = r#"gh() {
        if [ "$2" = --paginate ]; then if [ -f calls ]; then echo 7; fi; else echo "$4 $5 $7" >> calls; fi
    }"#;
    scratch.sh(&format!(
        "{client}\nexport -f gh && export RUNNER_TEMP=. GITHUB_REPOSITORY=team/shop NUMBER=3
         for text in first second; do echo $text > coverage.md && bash -eo pipefail comment.sh; done"
    ));
    assert_eq!(
        scratch.read("calls"),
        "POST repos/team/shop/issues/3/comments body=<!-- covsite -->\nfirst\n\
         PATCH repos/team/shop/issues/comments/7 body=<!-- covsite -->\nsecond\n"
    );
}

#[test]
fn the_gitlab_recipe_serves_the_default_branch_and_a_merge_request() {
    let scratch = origin();
    let steps = script(&block("docs/ci.md", "## GitLab"), "coverage:\n", "script:\n");
    scratch.put("steps.sh", steps.lines().map(|line| format!("{}\n", &line["- ".len()..])).collect::<String>());
    let play = |change: &str| {
        scratch.sh(&format!("{PRELUDE}cd origin\n{change}\nbash -e ../steps.sh || echo \"status $?\"")).out
    };
    assert!(play("").starts_with("Lines     100.0%") && scratch.path("origin/public/index.html").is_file());
    let request = play(&format!(
        "export CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD) && {UNTESTED} && git commit -qam topic"
    ));
    assert!(request.ends_with("status 3\n"), "{request}");
    assert!(scratch.read("origin/cobertura.xml").contains("name=\"refund\""));
    // The untested function is the target branch's now, and no part of a request that left it earlier.
    let merged = play(
        "export CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD~) CI_MERGE_REQUEST_TARGET_BRANCH_SHA=$(git rev-parse HEAD)
         sed -i 's/2 . n/3 * n/' shop.c && git commit -qam merged",
    );
    assert!(merged.contains("\nPatch     100.0%") && !merged.contains("status"), "{merged}");
}

#[test]
fn ctest_runs_the_affected_tests() {
    let scratch = origin();
    scratch.put("origin/tests/other.c", "int tax(int);\nint main(void) {\n  return tax(0);\n}\n").put(
        "origin/CMakeLists.txt",
        scratch.read("origin/CMakeLists.txt")
            + "add_executable(other shop.c tests/other.c)\nadd_test(NAME taxes COMMAND other)\n",
    );
    let recipe = block("docs/review.md", "## Which tests to run");
    let (measure, rerun) = recipe.split_once("\n\n").unwrap();
    let ran = scratch.sh(&format!(
        "{PRELUDE}cd origin && git add . && git commit -qm second
         cmake -B build -DCMAKE_C_FLAGS=--coverage && cmake --build build\n{measure}\nsed -i 's/2 . n/3 * n/' shop.c\n{rerun}"
    ));
    assert!(ran.out.contains("Start 1: all") && ran.out.contains("0 tests failed out of 1"), "{}", ran.out);
}
