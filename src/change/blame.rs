//! Who last changed each line, and when.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use jiff::tz::Offset;

use crate::index::{File, Project};
use crate::model::Ratio;
use crate::support::error::Result;
use crate::support::stages::Stages;
use crate::vcs::{self, Blamed, Commit, Repository};

/// The age groups, each with its most days. Older lines are grouped by year, since most of a project's are that old.
const AGES: [(&str, i64); 4] =
    [("Up to a week", 7), ("Up to a month", 31), ("Up to 6 months", 183), ("Up to a year", 366)];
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
    /// The lines that never ran, by the file's index in the project.
    pub missed: Vec<(usize, Vec<u32>)>,
    /// An author's lines by age, or an age's by author, keyed by the index in [`Blame::ages`] or [`Blame::owners`].
    pub parts: BTreeMap<usize, Ratio>,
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

    /// The sort rank and the name of its age group.
    fn age(&self, as_of: Timestamp) -> Key {
        match self {
            Self::Uncommitted => (0, self.owner().into()),
            Self::Commit(commit) => {
                let seconds = as_of.as_second() - commit.time.as_second();
                let at = AGES.partition_point(|(_, days)| days * 86_400 < seconds);
                let year = Offset::UTC.to_datetime(commit.time).year();
                match AGES.get(at) {
                    Some((name, _)) => (1 + at as i32, (*name).into()),
                    None => (i32::from(i16::MAX) - i32::from(year), format!("Older, from {year}")),
                }
            }
            Self::OutsideGit => (i32::MAX, self.owner().into()),
        }
    }
}

/// What a share sorts by, and its name.
type Key = (i32, String);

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
        let (mut ages, age_of) = blame.shares(project, |origin| origin.age(as_of));
        let (mut owners, owner_of) = blame.shares(project, |origin| (0, origin.owner().into()));
        for (at, file) in project.files.iter().enumerate() {
            for line in &file.data.lines {
                let (origin, ran) = (blame.origin_place(at, line.number), Ratio::count([line.count.ran()]));
                *ages[age_of[origin]].parts.entry(owner_of[origin]).or_default() += ran;
                *owners[owner_of[origin]].parts.entry(age_of[origin]).or_default() += ran;
            }
        }
        (blame.ages, blame.owners) = (ages, owners);
        Ok(blame)
    }

    /// The place in `origins` of a line in the project's `file`.
    fn origin_place(&self, file: usize, line: u32) -> usize {
        let runs = &self.files[file];
        let run = runs.get(runs.partition_point(|(run, _)| *run.end() < line)).filter(|(run, _)| run.contains(&line));
        run.map_or(0, |(_, at)| *at)
    }

    /// Sorted by rank, and then with the most missed lines first. Also gives the place of each origin's share.
    fn shares(&self, project: &Project, key: impl Fn(&Origin) -> Key) -> (Vec<Share>, Vec<usize>) {
        let keys: Vec<Key> = self.origins.iter().map(key).collect();
        let mut shares: BTreeMap<&Key, Share> = BTreeMap::new();
        for (at, file) in project.files.iter().enumerate() {
            for line in &file.data.lines {
                let share = shares.entry(&keys[self.origin_place(at, line.number)]).or_default();
                share.lines += Ratio::count([line.count.ran()]);
                match share.missed.last_mut() {
                    _ if line.count.ran() => {}
                    Some((last, lines)) if *last == at => lines.push(line.number),
                    _ => share.missed.push((at, vec![line.number])),
                }
            }
        }
        let mut shares: Vec<(&Key, Share)> = shares.into_iter().collect();
        shares.sort_by_key(|((rank, _), share)| (*rank, Reverse(share.lines.missed())));
        let places: HashMap<&Key, usize> = shares.iter().enumerate().map(|(at, (key, _))| (*key, at)).collect();
        let named = shares.into_iter().map(|((_, name), share)| Share { name: name.clone(), ..share });
        (named.collect(), keys.iter().map(|key| places.get(key).copied().unwrap_or_default()).collect())
    }
}
