//! One command on one workload, and what its runs measured.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::Fallible;

const GNU_TIME: &str = "/usr/bin/time";

pub struct Contender {
    pub name: String,
    /// Where it runs.
    folder: PathBuf,
    /// The output folder is appended.
    command: Vec<String>,
    /// The folder that it reads, if that is not its rivals'.
    own_input: Option<&'static str>,
    pub runs: usize,
    seconds: Vec<f64>,
    pub peak_kib: Option<u64>,
    pub site_bytes: u64,
}

impl Contender {
    pub fn new(name: impl Into<String>, folder: &Path, command: &[&str], runs: usize) -> Self {
        let command = command.iter().map(ToString::to_string).collect();
        Self {
            name: name.into(),
            folder: folder.into(),
            command,
            own_input: None,
            runs,
            seconds: Vec::new(),
            peak_kib: None,
            site_bytes: 0,
        }
    }

    pub fn reading(self, input: &'static str) -> Self {
        Self { own_input: Some(input), ..self }
    }

    pub fn is_installed(&self) -> bool {
        Command::new(&self.command[0]).arg("--version").output().is_ok()
    }

    /// Builds into an empty folder, from the folders in `inputs`.
    pub fn run(&mut self, inputs: &[&str]) -> Fallible<()> {
        // Some machines drop idle files from their cache, and the larger a workload, the longer it is idle.
        for file in inputs.iter().chain(&self.own_input).flat_map(|input| files_in(&self.folder.join(input))) {
            fs::read(file.path())?;
        }
        let (site, memory) = (self.folder.join("site"), self.folder.join("memory"));
        let _ = fs::remove_dir_all(&site);
        // So that no run waits for the disk to catch up with the one before.
        let _ = Command::new("sync").status();
        let has_gnu_time = cfg!(target_os = "linux") && Path::new(GNU_TIME).exists();
        let mut command = Command::new(if has_gnu_time { GNU_TIME } else { &self.command[0] });
        if has_gnu_time {
            command.args(["-f", "%M", "-o"]).arg(&memory).arg(&self.command[0]);
        }
        command.args(&self.command[1..]).arg(&site).current_dir(&self.folder).stdout(Stdio::null());
        let started = Instant::now();
        let output = command.output()?;
        self.seconds.push(started.elapsed().as_secs_f64());
        if !output.status.success() {
            return Err(format!("{} failed: {}", self.name, String::from_utf8_lossy(&output.stderr)).into());
        }
        self.peak_kib = self.peak_kib.max(fs::read_to_string(memory).ok().and_then(|text| text.trim().parse().ok()));
        self.site_bytes = files_in(&site).filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum();
        Ok(())
    }

    /// The least, the median and the most.
    pub fn times(&self) -> [f64; 3] {
        let mut seconds = self.seconds.clone();
        seconds.sort_by(f64::total_cmp);
        [0, seconds.len() / 2, seconds.len() - 1].map(|at| seconds[at])
    }
}

fn files_in(folder: &Path) -> impl Iterator<Item = walkdir::DirEntry> + use<> {
    walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file())
}
