//! The runner for a plain command, or for the cases of some programs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use super::direct::{self, Job};
use super::folder;
use super::options::RunOptions;
use super::runner::{Launch, Listing, Outputs, Runner, Test};
use crate::load::stored::files::TestOrigin;
use crate::source::slashed;
use crate::support::error::{Error, Result};

pub const NAME: &str = "command";

pub struct PlainCommand<'a> {
    pub options: &'a RunOptions,
    /// With links resolved.
    pub build: &'a Path,
}

impl PlainCommand<'_> {
    fn test(&self, listed: usize, words: &[OsString]) -> Test {
        let program = Path::new(&words[0]);
        // Two programs of one file name are two tests, wherever the build folder is.
        let parent = program.parent().and_then(|folder| dunce::canonicalize(folder).ok());
        let whole = parent.zip(program.file_name()).map_or_else(|| program.into(), |(folder, name)| folder.join(name));
        // Identify a script in the checkout by its path from the build folder, so that the two can move together.
        let is_near = self.build.parent().is_some_and(|project| whole.starts_with(project));
        let path = if is_near { folder::relative(&whole, self.build) } else { slashed(&whole) };
        let name = self.options.name.clone();
        Test {
            origin: TestOrigin { runner: NAME.into(), test: name.clone().unwrap_or(path), case: None },
            name: name.unwrap_or_else(|| program.file_name().unwrap_or_default().to_string_lossy().into()),
            listed,
            words: words.into(),
            definition: format!("{:?}", &words[1..]),
            is_divisible: true,
            ..Test::default()
        }
    }

    /// Copies the profiles that were created after `since`, because a script may choose the profile's name itself.
    fn gather_profiles(&self, since: SystemTime, into: &Path) {
        let entries = WalkDir::new(self.build).into_iter().chain(WalkDir::new(".").max_depth(1)).flatten();
        let is_new = |entry: &walkdir::DirEntry| {
            entry.path().extension().is_some_and(|extension| extension == "profraw")
                && entry.metadata().is_ok_and(|file| file.created().is_ok_and(|created| created >= since))
        };
        let found: std::collections::BTreeSet<PathBuf> =
            entries.filter(is_new).flat_map(|entry| dunce::canonicalize(entry.path())).collect();
        for (at, file) in found.iter().enumerate() {
            let copy = into.join(at.to_string()).join(file.file_name().unwrap_or_default());
            // A failed copy is ignored here, since a test without counters is reported later.
            let _ = std::fs::create_dir_all(into.join(at.to_string())).and_then(|()| std::fs::copy(file, copy));
        }
    }
}

fn is_program(word: &OsString) -> bool {
    let Some(file) = Path::new(word).metadata().ok().filter(|file| file.is_file()) else { return false };
    #[cfg(unix)]
    return std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o111 != 0;
    #[cfg(not(unix))]
    return file.len() > 0 && Path::new(word).extension().is_some_and(|extension| extension == "exe");
}

impl Runner for PlainCommand<'_> {
    fn list(&mut self, _: &Path) -> Result<Listing> {
        let RunOptions { arguments, cases, name, .. } = self.options;
        // With `--cases`, each program starts a new command, unless the first word starts the others.
        let has_several = *cases && name.is_none() && arguments.first().is_some_and(is_program);
        let commands = arguments.chunk_by(|_, next| !(has_several && is_program(next)));
        let mut chosen: Vec<Test> = commands.enumerate().map(|(at, words)| self.test(at, words)).collect();
        super::runner::number_namesakes(chosen.iter_mut().map(|test| &mut test.origin.test));
        if chosen.is_empty() {
            return Err(Error::options("give a command to measure"));
        }
        Ok(Listing { chosen, others: None })
    }

    fn run(&self, tests: &[Test], launch: &Launch<'_>) -> Result<Outputs> {
        let jobs = tests.iter().enumerate().map(|(at, test)| Job { at, test, limit: None, skip_status: None });
        if self.options.cases {
            return direct::run_queues(jobs.map(|job| vec![job]).collect(), launch.jobs.unwrap_or(1).max(1), launch);
        }
        for job in jobs {
            // Take the start time from a new file, since file dates come from a coarser clock than the system's.
            let stamp = tempfile::tempfile_in(launch.scratch).and_then(|file| file.metadata()?.modified());
            let Some(ended) = job.run_openly(launch)? else { break };
            if let (Ok(since), false) = (stamp, ended.counters.exists()) {
                self.gather_profiles(since, &ended.counters);
            }
            (launch.ended)(ended);
        }
        Ok(Outputs::new())
    }
}
