//! Runs covsite in a scratch folder.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub struct Scratch(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// For property tests that are quick, and the same on every run.
pub fn seeded() -> Config {
    Config { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn fixture(path: &str) -> String {
    format!("{}/tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn sample(path: &str) -> String {
    format!("{}/sample-reports/{path}", env!("CARGO_MANIFEST_DIR"))
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A scratch folder with `a.info`, whose records are separated by `|`.
    pub fn tracing(records: &str) -> Self {
        let scratch = Self::new();
        scratch.put("a.info", lines(records));
        scratch
    }

    /// A scratch folder with these sources, and `a.info` for those that have counts. A line that starts with `+` ran, and
    /// one with `-` never did. If it ends with `@name`, that function starts there.
    pub fn measuring(sources: &[(&str, &str)]) -> Self {
        let (scratch, mut report) = (Self::new(), String::new());
        for (name, marked) in sources {
            let (mut text, mut records) = (String::new(), String::new());
            for (line, number) in marked.lines().zip(1..) {
                let (line, function) = line.split_once(" @").map_or((line, None), |(line, name)| (line, Some(name)));
                let count = line.chars().next().and_then(|mark| "-+".find(mark));
                text += &format!("{}\n", &line[usize::from(count.is_some())..]);
                records.extend(
                    function.zip(count).map(|(name, count)| format!("FN:{number},{name}\nFNDA:{count},{name}\n")),
                );
                records.extend(count.map(|count| format!("DA:{number},{count}\n")));
            }
            scratch.put(name, text);
            report.extend((!records.is_empty()).then(|| format!("SF:{name}\n{records}end_of_record\n")));
        }
        scratch.put("a.info", report);
        scratch
    }

    #[track_caller]
    pub fn next(&self, arguments: &[&str]) -> Value {
        self.ok(&[&["next", "--format", "json"], arguments].concat()).json()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        dunce::canonicalize(self.0.path()).unwrap().join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_covsite"));
        command.args(arguments).current_dir(self.path("")).env_remove("CLICOLOR_FORCE").env_remove("SOURCE_DATE_EPOCH");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        finish(&mut self.command(arguments), b"")
    }

    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Run {
        self.exits(0, arguments)
    }

    #[track_caller]
    pub fn exits(&self, status: i32, arguments: &[&str]) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, status, "{arguments:?}: {}", run.err);
        run
    }

    #[track_caller]
    pub fn summary(&self, arguments: &[&str]) -> Value {
        self.ok(&[&["summary", "--format", "json"], arguments].concat()).json()
    }

    #[track_caller]
    pub fn export(&self, arguments: &[&str]) -> Value {
        self.ok(&[&["export", "--format", "json"], arguments].concat()).json()
    }

    /// Of each test in `reports`: its name, its outcome, and 1 if its coverage counts.
    #[track_caller]
    pub fn outcomes(&self) -> String {
        let told = |test: &Value| {
            let outcome = test["outcome"].as_str().unwrap_or("unknown");
            format!("{} {outcome} {}", text(&test["name"]), u8::from(test["measured"] == true))
        };
        let summary = self.run(&["summary", "reports", "--format", "json"]).json();
        list(&summary["tests"]).iter().map(told).collect::<Vec<_>>().join(", ")
    }

    /// Builds into `site`.
    #[track_caller]
    pub fn build(&self, arguments: &[&str]) -> Run {
        self.ok(&[&["build", "-o", "site"], arguments].concat())
    }

    /// The one page of `site` whose path starts so.
    #[track_caller]
    pub fn page(&self, start: &str) -> String {
        let is_it = |name: &str| name.strip_prefix(start).is_some_and(|rest| rest.len() == "-12345678.html".len());
        let mut found: Vec<_> = self.tree("site").into_iter().filter(|(name, _)| is_it(name)).collect();
        assert_eq!(found.len(), 1, "pages that start with {start}");
        found.remove(0).1
    }

    /// Every file below `folder`, by its path there.
    pub fn tree(&self, folder: &str) -> BTreeMap<String, String> {
        let entries = walkdir::WalkDir::new(self.path(folder)).into_iter().map(Result::unwrap);
        let named = |entry: walkdir::DirEntry| {
            (entry.relative_path().to_string_lossy().replace('\\', "/"), read_lossy(entry.path()))
        };
        entries.filter(|entry| entry.file_type().is_file()).map(named).collect()
    }
}

fn read_lossy(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap()).into()
}

pub fn finish(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!err.contains("panicked"), "{err}");
    Run { status: output.status.code().expect("covsite was killed"), out, err }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.err.contains(text), "expected `{text}` in: {}", self.err);
        self
    }
}

pub fn lines(records: &str) -> String {
    records.replace('|', "\n") + "\n"
}

/// `lines 3/4 symbols 1/2`: the measured totals of anything that has some.
pub fn totals(of: &Value) -> String {
    let figure =
        |metric| Some(format!("{metric} {}/{}", of["totals"][metric].get("hit")?, of["totals"][metric]["total"]));
    ["lines", "functions", "symbols", "branches", "mcdc"].into_iter().filter_map(figure).collect::<Vec<_>>().join(" ")
}

pub fn list(of: &Value) -> &[Value] {
    of.as_array().unwrap()
}

pub fn text(of: &Value) -> &str {
    of.as_str().unwrap()
}

pub fn warning_codes(summary: &Value) -> Vec<&str> {
    list(&summary["warnings"]).iter().map(|warning| text(&warning["code"])).collect()
}

/// `ns::Class::method`
pub fn qualified(function: &Value) -> String {
    list(&function["scope"]).iter().chain([&function["name"]]).map(text).collect::<Vec<_>>().join("::")
}

#[track_caller]
pub fn scope<'e>(export: &'e Value, name: &str) -> &'e Value {
    list(&export["scopes"]).iter().find(|scope| scope["name"] == name).unwrap_or_else(|| panic!("no scope {name}"))
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

pub fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// Small reports of one file, with lines 2 (ran twice) and 3 (never ran), and a function `f`.
pub mod small {
    pub const GCOV: &str = r#"{"gcc_version":"14.2.0","format_version":"2","current_working_directory":"/p/build","files":[{"file":"../a.c",
"functions":[{"name":"f","start_line":2,"end_line":3,"execution_count":2}],
"lines":[{"line_number":2,"count":2,"unexecuted_block":false,"branches":[{"count":2,"throw":false},{"count":0,"throw":true}],
"conditions":[{"count":4,"covered":3,"not_covered_true":[1],"not_covered_false":[]}]},{"line_number":3,"count":0,"branches":[]}]}]}"#;

    pub const GCOVR: &str = r#"{"gcovr/format_version":"0.14","files":[{"file":"a.c",
"lines":[{"line_number":2,"count":1,"branches":[{"count":1},{"count":0}]},{"line_number":2,"count":1,"branches":[{"count":1},{"count":0}]},
{"line_number":3,"count":0,"branches":[]},{"line_number":9,"count":0,"branches":[],"gcovr/excluded":true}],
"functions":[{"name":"f","lineno":2,"execution_count":2,"pos":["2:1","3:9"]},{"name":"g","lineno":9,"execution_count":0,"gcovr/excluded":true}]}]}"#;

    pub const LLVM: &str = r#"{"data":[{"files":[{"filename":"/p/a.c","expansions":[],
"segments":[[2,9,2,true,true,false],[2,30,0,true,false,true],[3,3,0,true,true,false],[3,9,0,false,false,false]]}],
"functions":[{"name":"f","count":2,"regions":[[2,9,3,9,2,0,0,0]],"branches":[[2,12,2,14,2,0,0,0,4]],"filenames":["/p/a.c"]}]}],
"type":"llvm.coverage.json.export","version":"2.0.1"}"#;

    pub const COBERTURA: &str = r#"<?xml version="1.0"?>
<coverage><sources><source>/p/r&amp;d</source></sources><packages><package><classes><class name="a_c" filename="a.c">
<methods><method name="f" signature="()"><lines><line number="2" hits="2"/><line number="3" hits="0"/></lines></method></methods>
<lines><line number="2" hits="2" branch="true" condition-coverage="50% (1/2)"/><line number="3" hits="0"/></lines>
</class></classes></package></packages></coverage>"#;
}
