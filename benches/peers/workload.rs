//! Scales googletest's real coverage to any size: each copy has its own folder and namespace, and its own shapes of symbols.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs;
use std::io::{self, Read, Write as _};
use std::path::{Path, PathBuf};

const RECORDED_ROOT: &str = "/build/googletest/";
const SAMPLE_PAGES: [&str; 5] = [
    "llvm/AMDGPUAsmParser.cpp.func.txt",
    "llvm/AMDGPUTargetMachine.cpp.func.txt",
    "llvm/AMDKernelCodeTInfo.h.func.txt",
    "gcc/cp/semantics.cc.func.txt",
    "libreoffice/formulagroupcl.cxx.func.txt",
];

/// For each copy. At the default size, the table passes the 20,000 rows from which a site stores its orders.
pub const TABLE_ROWS: usize = 1500;

/// Hit and total.
pub type Figure = (u64, u64);

pub struct Workload {
    pub files: usize,
    pub source_lines: usize,
    pub has_real_sources: bool,
    /// Lines, symbols and branches, worked out here and not by covsite.
    pub expected: [Figure; 3],
}

/// One file's records, summed over all the test programs.
#[derive(Default)]
struct Records {
    starts: BTreeMap<String, u32>,
    calls: BTreeMap<String, u64>,
    lines: BTreeMap<u32, u64>,
    branches: BTreeMap<[u32; 3], u64>,
}

/// Writes `src/`, `merged/` (one tracefile), `shards/` (one for each test program of each copy), `pages/` and `table/`.
pub fn write(folder: &Path, copies: usize, same_shapes: bool) -> io::Result<Workload> {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let shards = read_shards(&project.join("tests/fixtures/googletest/lcov1"))?;
    let files = merge(shards.values());
    let merged: String = files.iter().map(|(path, records)| tracefile_section(path, records)).collect();

    let real_sources = googletest_sources();
    let has_real_sources = real_sources.is_dir();
    let source = |(path, records): (&String, &Records)| {
        let text =
            if has_real_sources { fs::read_to_string(real_sources.join(path))? } else { made_up_source(records) };
        Ok((path.clone(), text))
    };
    let sources: Vec<(String, String)> = files.iter().map(source).collect::<io::Result<_>>()?;

    fs::create_dir_all(folder.join("merged"))?;
    let mut all = fs::File::create(folder.join("merged/all.info"))?;
    for copy in 0..copies {
        // As long as `testing`, so that mangled names stay valid.
        let name = format!("lib{copy:04}");
        let root = folder.join("src").join(&name);
        let renamed = |text: &str| {
            let text =
                text.replace("7testing", &format!("7{name}")).replace(RECORDED_ROOT, &format!("{}/", root.display()));
            if same_shapes { text } else { with_parameter(&text, &format!("arg{copy:04}")) }
        };
        all.write_all(renamed(&merged).as_bytes())?;
        shards
            .iter()
            .try_for_each(|(shard, text)| put(&folder.join("shards").join(&name).join(shard), &renamed(text)))?;
        sources.iter().try_for_each(|(path, text)| put(&root.join(path), &text.replace("testing", &name)))?;
    }
    write_pages(&project.join("sample-reports"), &folder.join("pages"), 10 * copies)?;
    put(&folder.join("table/all.info"), &one_long_table(TABLE_ROWS * copies))?;

    let figure = |counts: &dyn Fn(&Records) -> Vec<u64>| {
        let counts: Vec<u64> = files.values().flat_map(counts).collect();
        ((counts.iter().filter(|count| **count > 0).count() * copies) as u64, (counts.len() * copies) as u64)
    };
    Ok(Workload {
        files: files.len() * copies,
        source_lines: sources.iter().map(|(_, text)| text.lines().count()).sum::<usize>() * copies,
        has_real_sources,
        expected: [
            figure(&|records| records.lines.values().copied().collect()),
            figure(&|records| records.calls.values().copied().collect()),
            figure(&|records| records.branches.values().copied().collect()),
        ],
    })
}

/// C functions that never ran. They all share the global scope, and so one table.
fn one_long_table(functions: usize) -> String {
    let section = |n| {
        let (file, line) = (n / 20, 1 + n % 20);
        format!("SF:src/d{}/f{file}.c\nFN:{line},f{n}\nFNDA:0,f{n}\nDA:{line},0\nend_of_record\n", file % 50)
    };
    (0..functions).map(section).collect()
}

/// Gives every mangled function a last parameter of this class. covsite demangles each shape of symbol once, and copies
/// that differ only in their namespace would flatter it.
fn with_parameter(tracefile: &str, class: &str) -> String {
    let record = |line: &str| match line.starts_with("FN") && line.contains(",_Z") {
        true => format!(
            "{}{}{class}\n",
            line.strip_suffix("Ev").map_or(line.into(), |start| format!("{start}E")),
            class.len()
        ),
        false => format!("{line}\n"),
    };
    tracefile.lines().map(record).collect()
}

pub fn googletest_sources() -> PathBuf {
    std::env::var_os("GOOGLETEST_SRC").unwrap_or("/usr/src/googletest".into()).into()
}

fn put(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, text)
}

/// Each tracefile by name, without its system headers.
fn read_shards(folder: &Path) -> io::Result<BTreeMap<String, String>> {
    let read = |entry: io::Result<fs::DirEntry>| {
        let (entry, mut text) = (entry?, String::new());
        flate2::read::GzDecoder::new(fs::File::open(entry.path())?).read_to_string(&mut text)?;
        let own =
            text.split_inclusive("end_of_record\n").filter(|section| section.contains(&format!("SF:{RECORDED_ROOT}")));
        Ok((entry.file_name().to_string_lossy().replace(".gz", ""), own.collect()))
    };
    fs::read_dir(folder)?.map(read).collect()
}

fn merge<'t>(tracefiles: impl Iterator<Item = &'t String>) -> BTreeMap<String, Records> {
    let mut files: BTreeMap<String, Records> = BTreeMap::new();
    let mut path = "";
    for (tag, rest) in tracefiles.flat_map(|text| text.lines()).filter_map(|line| line.split_once(':')) {
        if tag == "SF" {
            path = rest.trim_start_matches(RECORDED_ROOT);
        }
        let fields: Vec<&str> = rest.split(',').collect();
        let number = |at: usize| fields[at].parse::<u64>().unwrap_or(0);
        if matches!(tag, "FN" | "FNDA" | "DA" | "BRDA") {
            let records = files.entry(path.into()).or_default();
            match tag {
                "FN" => drop(records.starts.entry(fields[1].into()).or_insert(number(0) as u32)),
                "FNDA" => *records.calls.entry(fields[1].into()).or_default() += number(0),
                "DA" => *records.lines.entry(number(0) as u32).or_default() += number(1),
                _ => *records.branches.entry([0, 1, 2].map(|at| number(at) as u32)).or_default() += number(3),
            }
        }
    }
    files
}

fn tracefile_section(path: &str, records: &Records) -> String {
    let mut out = format!("TN:\nSF:{RECORDED_ROOT}{path}\n");
    let _ = records.starts.iter().try_for_each(|(name, start)| writeln!(out, "FN:{start},{name}"));
    let _ = records.calls.iter().try_for_each(|(name, calls)| writeln!(out, "FNDA:{calls},{name}"));
    let _ = records.lines.iter().try_for_each(|(line, count)| writeln!(out, "DA:{line},{count}"));
    let _ = records.branches.iter().try_for_each(|([line, block, index], taken)| match records.lines.get(line) {
        Some(1..) => writeln!(out, "BRDA:{line},{block},{index},{taken}"),
        _ => writeln!(out, "BRDA:{line},{block},{index},-"),
    });
    out + "end_of_record\n"
}

/// Stands in where googletest's sources are not installed.
fn made_up_source(records: &Records) -> String {
    let last = records.lines.keys().next_back().copied().unwrap_or(0);
    let line = |number| match records.lines.contains_key(&number) {
        true => format!("  if (count < {number}) return testing::Describe(\"line\");\n"),
        false => "// This line only takes room, as a comment would.\n".into(),
    };
    (1..=last).map(line).collect()
}

fn write_pages(samples: &Path, folder: &Path, sets: usize) -> io::Result<()> {
    for page in SAMPLE_PAGES {
        let text = fs::read_to_string(samples.join(page))?;
        for set in 0..sets {
            let renames = [
                ("top level - ", format!("top level - p{set:05}/")),
                ("AMDGPU", format!("G{set:05}")),
                ("6opencl", format!("6o{set:05}")),
                ("9tree_node", format!("9tree{set:05}")),
            ];
            let renamed = renames.iter().fold(text.clone(), |text, (old, new)| text.replace(old, new));
            put(&folder.join(format!("p{set:05}")).join(page.rsplit('/').next().unwrap_or(page)), &renamed)?;
        }
    }
    Ok(())
}
