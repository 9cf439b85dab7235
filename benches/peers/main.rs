//! Runs covsite and the installed peers side by side, checks the totals, and prints the ratios.
//!
//! `cargo bench -- --help` lists the options.

mod build_folder;
mod contender;
mod workload;

use std::error::Error;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use clap::Parser;

use contender::Contender;
use workload::Workload;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// The variable lets another build be measured, such as that of an earlier commit.
static BINARY: LazyLock<String> =
    LazyLock::new(|| std::env::var("COVSITE_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_covsite").into()));

const INPUTS: [&str; 6] = ["merged", "shards", "pages", "table", "gcc", "clang"];

#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Arguments {
    /// Sizes of the workload, in copies of googletest. Peers and one thread run on the first
    #[arg(default_value = "20")]
    copies: Vec<usize>,
    /// Runs of each command; genhtml runs once
    #[arg(long, default_value = "7", value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Only these inputs
    #[arg(long, value_parser = INPUTS, default_values = INPUTS)]
    input: Vec<String>,
    /// Let the copies' symbols differ only in their namespace
    #[arg(long)]
    same_shapes: bool,
    /// Leave out grcov and genhtml
    #[arg(long)]
    no_peers: bool,
    /// Leave out genhtml, which takes a minute
    #[arg(long)]
    no_genhtml: bool,
    /// Work in this folder, and keep each workload and its last site there
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

fn main() -> Fallible<()> {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let arguments = Arguments::parse_from(std::env::args().filter(|argument| argument != "--bench"));
    let scratch = tempfile::tempdir()?;
    let home = arguments.keep.as_deref().unwrap_or(scratch.path());
    let (compilers, reports): (Vec<_>, Vec<_>) =
        arguments.input.iter().partition(|input| INPUTS[4..].contains(&input.as_str()));
    for compiler in compilers {
        let contenders =
            build_folder::contenders(compiler, &home.join(compiler), arguments.runs.into(), !arguments.no_peers)?;
        race(compiler, contenders, &["build", "src"])?;
    }
    let mut workloads = Vec::new();
    for &copies in arguments.copies.iter().filter(|_| !reports.is_empty()) {
        let folder = home.join(copies.to_string());
        std::fs::create_dir_all(&folder)?;
        let folder = dunce::canonicalize(folder)?;
        let workload = workload::write(&folder, copies, arguments.same_shapes)?;
        let sources =
            if workload.has_real_sources { "googletest's" } else { "made-up (install googletest for real ones)" };
        println!(
            "{copies} copies: {} files, {} source lines, {sources} sources",
            workload.files, workload.source_lines
        );
        workloads.push((copies, folder, workload));
    }

    for input in reports {
        for (copies, folder, workload) in &workloads {
            check_totals(folder, input, workload, *copies as u64)?;
        }
        let runs = arguments.runs.into();
        let build = |(copies, folder, _): &(usize, PathBuf, Workload)| {
            Contender::new(format!("covsite, {copies}"), folder, &[BINARY.as_str(), "build", input, "-o"], runs)
        };
        let mut contenders: Vec<Contender> = workloads.iter().map(build).collect();
        contenders.splice(1..1, rivals(&arguments, input, &workloads[0].1));
        race(input, contenders, &[input, "src"])?;
    }
    Ok(())
}

/// In turns, so that a machine that drifts slows them all alike; and in a new order each round,
/// because a run that wrote much slows the one after it.
fn race(title: &str, mut contenders: Vec<Contender>, inputs: &[&str]) -> Fallible<()> {
    let order = RandomState::new();
    for round in 0..contenders.iter().map(|contender| contender.runs).max().unwrap_or(0) {
        let mut due: Vec<_> = contenders.iter_mut().filter(|contender| round < contender.runs).collect();
        due.sort_by_key(|contender| order.hash_one((round, &contender.name)));
        due.into_iter().try_for_each(|contender| contender.run(inputs))?;
    }
    if !contenders.is_empty() {
        print_table(title, &contenders);
    }
    Ok(())
}

/// One thread, and the peers that are installed and read `input`.
fn rivals(arguments: &Arguments, input: &str, folder: &Path) -> Vec<Contender> {
    let (runs, has_peers) = (arguments.runs.into(), !arguments.no_peers);
    let one_thread = [BINARY.as_str(), "build", input, "-j", "1", "-o"];
    let grcov = ["grcov", input, "-s", "src", "-t", "html", "--branch", "-o"];
    let genhtml = ["genhtml", "merged/all.info", "--branch-coverage", "--demangle-cpp", "-q", "-o"];
    let in_form = |form| Contender::new(form, folder, &[BINARY.as_str(), "build", input, form, "-o"], runs);
    let all = [
        (true, Contender::new("covsite -j 1", folder, &one_thread, runs)),
        (["merged", "shards"].contains(&input), in_form("--as-recorded")),
        (input == "table", in_form("--packed")),
        (input == "table", in_form("--single-file")),
        (has_peers && ["merged", "shards"].contains(&input), Contender::new("grcov", folder, &grcov, runs)),
        (has_peers && input == "merged" && !arguments.no_genhtml, Contender::new("genhtml", folder, &genhtml, 1)),
    ];
    all.into_iter().filter(|(is_wanted, rival)| *is_wanted && rival.is_installed()).map(|(_, rival)| rival).collect()
}

fn print_table(input: &str, contenders: &[Contender]) {
    println!("\n{input:<14}{:>9}{:>15}{:>9}{:>12}{:>10}", "median", "range", "ratio", "memory", "site");
    for contender in contenders {
        let memory = contender.peak_kib.map_or("?".into(), |kib| format!("{} MiB", kib / 1024));
        let [least, median, most] = contender.times();
        let (range, ratio) = (format!("{least:.2}–{most:.2}"), median / contenders[0].times()[1]);
        let size = contender.site_bytes as f64 / 1e6;
        println!("{:<14}{median:>7.2} s{range:>15}{ratio:>8.2}×{memory:>12}{size:>7.1} MB", contender.name);
    }
}

fn check_totals(folder: &Path, input: &str, workload: &Workload, copies: u64) -> Fallible<()> {
    let output = Command::new(&*BINARY)
        .args(["summary", input, "--as-recorded", "--format", "json"])
        .current_dir(folder)
        .output()?;
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let number = |metric: &str, part: &str| summary["totals"][metric][part].as_u64().unwrap_or(0);
    let found = ["lines", "symbols", "branches"].map(|metric| (number(metric, "hit"), number(metric, "total")));
    // The five sample pages, ten times to a copy.
    let of_pages = [(1976, 4418), (462, 782), (0, 0)].map(|(hit, total)| (hit * 10 * copies, total * 10 * copies));
    let in_table = (0, workload::TABLE_ROWS as u64 * copies);
    let expected = match input {
        "pages" => of_pages,
        "table" => [in_table, in_table, (0, 0)],
        _ => workload.expected,
    };
    if found == expected { Ok(()) } else { Err(format!("{input}: covsite counts {found:?}, not {expected:?}").into()) }
}
