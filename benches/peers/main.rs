//! Runs covsite and the installed peers side by side, checks the totals, and prints the ratios.
//!
//! `cargo bench -- [COPIES] [--runs N] [--no-peers] [--no-genhtml]`

mod workload;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use workload::Workload;

type Fallible<T> = Result<T, Box<dyn Error>>;

const COVSITE: &str = env!("CARGO_BIN_EXE_covsite");
const GNU_TIME: &str = "/usr/bin/time";

struct Contender {
    name: &'static str,
    /// The output folder is appended.
    command: Vec<String>,
    runs: usize,
    seconds: Vec<f64>,
    peak_kib: Option<u64>,
    site_bytes: u64,
}

impl Contender {
    fn new(name: &'static str, command: &[&str], runs: usize) -> Self {
        Self {
            name,
            command: command.iter().map(ToString::to_string).collect(),
            runs,
            seconds: Vec::new(),
            peak_kib: None,
            site_bytes: 0,
        }
    }

    fn is_installed(&self) -> bool {
        Command::new(&self.command[0]).arg("--version").output().is_ok()
    }

    /// Builds into an empty folder.
    fn run(&mut self, folder: &Path) -> Fallible<()> {
        let (site, memory) = (folder.join("site"), folder.join("memory"));
        let _ = fs::remove_dir_all(&site);
        // So that no run waits for the disk to catch up with the one before.
        let _ = Command::new("sync").status();
        let has_gnu_time = cfg!(target_os = "linux") && Path::new(GNU_TIME).exists();
        let mut command = Command::new(if has_gnu_time { GNU_TIME } else { &self.command[0] });
        if has_gnu_time {
            command.args(["-f", "%M", "-o"]).arg(&memory).arg(&self.command[0]);
        }
        command.args(&self.command[1..]).arg(&site).current_dir(folder).stdout(Stdio::null());
        let started = Instant::now();
        let output = command.output()?;
        self.seconds.push(started.elapsed().as_secs_f64());
        if !output.status.success() {
            return Err(format!("{} failed: {}", self.name, String::from_utf8_lossy(&output.stderr)).into());
        }
        self.peak_kib = self.peak_kib.max(fs::read_to_string(memory).ok().and_then(|text| text.trim().parse().ok()));
        let files = walkdir::WalkDir::new(site).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        self.site_bytes = files.filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum();
        Ok(())
    }

    fn median(&self) -> f64 {
        let mut seconds = self.seconds.clone();
        seconds.sort_by(f64::total_cmp);
        seconds[seconds.len() / 2]
    }
}

fn main() -> Fallible<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    // `cargo test --all-targets` runs this too, without the flag.
    if !has("--bench") {
        return Ok(());
    }
    let copies = arguments.first().and_then(|copies| copies.parse().ok()).unwrap_or(20);
    let runs =
        arguments.windows(2).find(|pair| pair[0] == "--runs").map_or(Ok(7), |pair| pair[1].parse::<usize>())?.max(1);
    let scratch = tempfile::tempdir()?;
    let folder = &dunce::canonicalize(scratch.path())?;
    let workload = workload::write(folder, copies)?;
    let sources = if workload.has_real_sources { "googletest's" } else { "made-up (install googletest for real ones)" };
    println!("{copies} copies: {} files, {} source lines, {sources} sources", workload.files, workload.source_lines);

    for input in ["merged", "shards", "pages"] {
        let mut contenders = vec![
            Contender::new("covsite", &[COVSITE, "build", input, "-o"], runs),
            Contender::new("covsite -j 1", &[COVSITE, "build", input, "-j", "1", "-o"], runs),
        ];
        if input != "pages" && !has("--no-peers") {
            contenders.push(Contender::new(
                "grcov",
                &["grcov", input, "-s", "src", "-t", "html", "--branch", "-o"],
                runs,
            ));
        }
        if input == "merged" && !has("--no-peers") && !has("--no-genhtml") {
            contenders.push(Contender::new(
                "genhtml",
                &["genhtml", "merged/all.info", "--branch-coverage", "--demangle-cpp", "-q", "-o"],
                1,
            ));
        }
        contenders.retain(Contender::is_installed);
        // In turns, so that a machine that drifts slows them all alike.
        for round in 0..runs {
            contenders
                .iter_mut()
                .filter(|contender| round < contender.runs)
                .try_for_each(|contender| contender.run(folder))?;
        }
        check_totals(folder, input, &workload, copies as u64)?;
        println!("\n{input:<14}{:>9}{:>9}{:>12}{:>10}", "median", "ratio", "memory", "site");
        for contender in &contenders {
            let memory = contender.peak_kib.map_or("?".into(), |kib| format!("{} MiB", kib / 1024));
            let (time, ratio, size) =
                (contender.median(), contender.median() / contenders[0].median(), contender.site_bytes as f64 / 1e6);
            println!("{:<14}{time:>7.2} s{ratio:>8.2}×{memory:>12}{size:>7.1} MB", contender.name);
        }
    }
    Ok(())
}

fn check_totals(folder: &Path, input: &str, workload: &Workload, copies: u64) -> Fallible<()> {
    let output = Command::new(COVSITE).args(["summary", input, "--format", "json"]).current_dir(folder).output()?;
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let number = |metric: &str, part: &str| summary["totals"][metric][part].as_u64().unwrap_or(0);
    let found = ["lines", "symbols", "branches"].map(|metric| (number(metric, "hit"), number(metric, "total")));
    // The five sample pages, ten times to a copy.
    let of_pages = [(1976, 4418), (462, 782), (0, 0)].map(|(hit, total)| (hit * 10 * copies, total * 10 * copies));
    let expected = if input == "pages" { of_pages } else { workload.expected };
    if found == expected { Ok(()) } else { Err(format!("{input}: covsite counts {found:?}, not {expected:?}").into()) }
}
