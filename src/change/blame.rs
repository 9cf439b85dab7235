//! Who last changed each line, and when.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use crate::index::{File, Project};
use crate::model::Ratio;
use crate::support::error::Result;
use crate::support::stages::Stages;
use crate::vcs::{self, Blamed, Commit, Repository};

/// Each with the most days that it holds.
const AGES: [(&str, i64); 5] =
    [("Up to a week", 7), ("Up to a month", 31), ("Up to 6 months", 183), ("Up to a year", 366), ("Older", i64::MAX)];
const EVERY_LINE: RangeInclusive<u32> = 1..=u32::MAX;

pub struct Blame {
    pub origins: Vec<Origin>,
    /// For each of the project's files: sorted runs of lines, each with its place in `origins`.
    pub files: Vec<Vec<(RangeInclusive<u32>, usize)>>,
    /// By author, the most missed lines first.
    pub owners: Vec<Share>,
    /// By age, the newest first.
    pub ages: Vec<Share>,
    /// What ages are counted from: the time of `HEAD`.
    pub as_of: Timestamp,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    Commit(Commit),
    Uncommitted,
    /// The file is ignored, outside the work tree or missing, or it has no such line.
    OutsideGit,
}

/// The instrumented lines of one author or age.
#[derive(Default)]
pub struct Share {
    pub name: String,
    pub lines: Ratio,
    /// Those that never ran, by the file's place in the project.
    pub missed: Vec<(usize, Vec<u32>)>,
}

impl Origin {
    /// The author, or what stands for one.
    pub fn owner(&self) -> &str {
        match self {
            Self::Commit(commit) => &commit.author,
            Self::Uncommitted => "(not committed)",
            Self::OutsideGit => "(outside git)",
        }
    }

    /// Its rank among the ages, and their name for it.
    fn age(&self, as_of: Timestamp) -> (usize, &str) {
        match self {
            Self::Uncommitted => (0, self.owner()),
            Self::Commit(commit) => {
                let seconds = as_of.as_second() - commit.time.as_second();
                let at = AGES.partition_point(|(_, days)| days.saturating_mul(86_400) < seconds);
                (1 + at, AGES[at].0)
            }
            Self::OutsideGit => (usize::MAX, self.owner()),
        }
    }
}

impl Blame {
    pub fn new(repository: Repository<'_>, project: &Project, stages: &Stages) -> Result<Self> {
        let tracked: HashSet<String> = repository.tracked()?.into_iter().collect();
        let untracked: HashSet<String> = repository.untracked()?.into_iter().collect();
        let head = repository.head_time().and_then(|seconds| Timestamp::from_second(seconds).ok());
        let ask = |file: &File| match file.in_project.as_ref().filter(|_| !file.data.lines.is_empty()) {
            Some(path) if tracked.contains(path) && !repository.top.join(path).is_file() => Ok(Blamed::new()),
            Some(path) if tracked.contains(path) && head.is_some() => {
                vcs::blame(repository.top, path).map_err(|error| error.within(path))
            }
            Some(path) if tracked.contains(path) || untracked.contains(path) => Ok(vec![(None, vec![EVERY_LINE])]),
            _ => Ok(Blamed::new()),
        };
        let answers: Vec<Result<Blamed>> = stages.map("blame", &project.files, ask);

        let (mut origins, mut places, mut files) = (vec![Origin::OutsideGit], HashMap::default(), Vec::new());
        for answer in answers {
            let mut all = Vec::new();
            for (commit, runs) in answer? {
                let at = *places.entry(commit).or_insert_with_key(|commit: &Option<Commit>| {
                    origins.push(commit.clone().map_or(Origin::Uncommitted, Origin::Commit));
                    origins.len() - 1
                });
                all.extend(runs.into_iter().map(|run| (run, at)));
            }
            all.sort_by_key(|(run, _)| *run.start());
            files.push(all);
        }
        let as_of = head.unwrap_or_default();
        let mut blame = Self { origins, files, owners: Vec::new(), ages: Vec::new(), as_of };
        blame.ages = blame.shares(project, |origin| origin.age(blame.as_of));
        blame.owners = blame.shares(project, |origin| (0, origin.owner()));
        blame.owners.sort_by_key(|share| Reverse(share.lines.missed()));
        Ok(blame)
    }

    /// Of a line in the project's `file`.
    pub fn origin(&self, file: usize, line: u32) -> &Origin {
        let runs = &self.files[file];
        let run = runs.get(runs.partition_point(|(run, _)| *run.end() < line)).filter(|(run, _)| run.contains(&line));
        &self.origins[run.map_or(0, |(_, at)| *at)]
    }

    fn shares<'b>(&'b self, project: &Project, key: impl Fn(&'b Origin) -> (usize, &'b str)) -> Vec<Share> {
        let mut shares: BTreeMap<(usize, &str), Share> = BTreeMap::new();
        for (at, file) in project.files.iter().enumerate() {
            for line in &file.data.lines {
                let share = shares.entry(key(self.origin(at, line.number))).or_default();
                share.lines += Ratio::count([line.count.ran()]);
                match share.missed.last_mut() {
                    _ if line.count.ran() => {}
                    Some((last, lines)) if *last == at => lines.push(line.number),
                    _ => share.missed.push((at, vec![line.number])),
                }
            }
        }
        shares.into_iter().map(|((_, name), share)| Share { name: name.into(), ..share }).collect()
    }
}
