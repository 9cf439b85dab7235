//! Runs the stages that come before any output, and holds what they found.

mod baseline;
pub mod selection;

pub use selection::Selection;

use crate::change::{Blame, Comparison, Diff, History, Patch};
use crate::gates::{self, Gate};
use crate::index::{File, Project};
use crate::load::{self, Age, Loaded, Log};
use crate::model::{Code, Diagnostic, FaultScope, SourcePath};
use crate::settings::config::Settings;
use crate::settings::options::Options;
use crate::source::{Source, lexer};
use crate::support::error::{Error, Result};
use crate::support::stages::Stages;
use crate::trust::{Doubts, Reliance};
use crate::vcs::{self, Repository};
use crate::ways::Ways;

const NEEDS_SOURCES: &str =
    "some changed code has no record, and only its source shows whether that is a miss; run this in the checkout";

pub struct Analysis {
    pub settings: Settings,
    /// The project's name, from git.
    pub name: Option<String>,
    /// The commit that is checked out, in full.
    pub commit: Option<String>,
    pub project: Project,
    pub log: Log,
    pub patch: Option<Patch>,
    pub comparison: Option<Comparison>,
    pub blame: Option<Blame>,
    pub history: Option<History>,
    pub doubts: Doubts,
    pub gates: Vec<Gate>,
    pub stages: Stages,
}

impl Analysis {
    pub fn new(options: &Options) -> Result<Self> {
        let stages = Stages::new(options.on_progress.clone());
        let settings = Settings::resolve(options)?;
        // Read the small files first, so that an error in one shows before the slow work.
        let diff = read_diff(&settings)?;
        let repository = options.blame.then(|| Repository::at(settings.roots.work_tree.as_deref())).transpose()?;
        let mut history = options.history.as_deref().map(History::read).transpose()?;

        let no_reports: Vec<_> = options.ignore.iter().chain(&options.diff).chain(&options.history).cloned().collect();
        let not_inputs = [&no_reports[..], &options.baseline].concat();
        let work_tree = settings.roots.work_tree.as_deref();
        let age = if options.affected_since.is_some() { Age::Earlier } else { Age::Current };
        let changed: Vec<&str> =
            diff.iter().flat_map(|diff| &diff.files).filter_map(|file| Some(file.new.as_ref()?.as_str())).collect();
        let (loaded, (name, commit)) = rayon::join(
            || load::load(&options.inputs, &not_inputs, age, &changed, &settings, &stages),
            || (vcs::project_name(work_tree), vcs::commit(work_tree)),
        );
        let Loaded { files, uncounted, tests, mut log } = loaded?;
        let project =
            Project { uncounted, ..stages.time("index", || Project::new(files, tests, &settings.components))? };
        log.notes.extend(settings.remarks.iter().cloned());
        let empty = project.components.iter().filter(|component| component.files.is_empty());
        log.notes
            .extend(empty.map(|component| format!("the paths of the component `{}` match no file", component.name)));
        if project.files.is_empty() {
            log.notes.push("the reports hold nothing to measure".into());
        }

        let patch = diff.as_ref().map(|diff| patch(diff, &project, &settings, &mut log)).transpose()?;
        let compare = || baseline::compare(&project, diff.as_ref(), &no_reports, &settings, &mut log);
        let comparison = (!options.baseline.is_empty()).then(|| stages.time("baseline", compare)).transpose()?;
        let blame = repository.map(|repository| Blame::new(repository, &project, &stages)).transpose()?;
        if repository.map(Repository::is_shallow).transpose()? == Some(true) {
            let note = "this clone is shallow, so older lines count as its first commit's; run `git fetch --unshallow`";
            log.notes.push(note.into());
        }
        let doubts = doubts(&project, &log);
        match (&mut history, doubts.objection("it", &Reliance::default())) {
            (Some(_), Some(objection)) => {
                log.notes.push(format!("this run is not added to the history, because {objection}"))
            }
            (Some(history), None) => {
                log.notes.extend(history.add(&project, options, || commit.as_deref().map(vcs::short))?)
            }
            (None, _) => {}
        }
        let gates = gates::judge(&project, patch.as_ref(), comparison.as_ref(), &doubts, &settings);
        Ok(Self { settings, name, commit, project, log, patch, comparison, blame, history, doubts, gates, stages })
    }

    /// Finds the ways in to missed code. This reads the sources, so only the outputs that show them call it.
    pub fn ways(&self) -> Ways {
        self.stages.time("ways", || Ways::new(&self.project))
    }

    pub fn title(&self) -> &str {
        self.settings.options.title.as_deref().or(self.name.as_deref()).unwrap_or("Coverage")
    }

    /// A sentence for an output that has all the figures, if any of them is in doubt.
    pub fn objection(&self) -> Option<String> {
        self.doubts.objection("These figures", &Reliance { files: None, on_diff: true, on_baseline: true })
    }

    /// The commit that the reports name, or else the one that is checked out, unless a measured source differs from it.
    pub fn measured_commit(&self) -> Option<&str> {
        let (named, head) = (self.log.commits(), self.commit.as_deref());
        if let Some(commit) = self.log.sole_commit() {
            return Some(commit);
        }
        let files: foldhash::HashSet<&str> =
            self.project.all_files().filter(|f| !f.data.is_empty()).filter_map(|f| f.in_project.as_deref()).collect();
        if files.is_empty() || named.iter().any(|&commit| Some(commit) != head) {
            return None;
        }
        let repository = Repository::at(self.settings.roots.work_tree.as_deref()).ok()?;
        let modified = repository.changed_since(&repository.find("HEAD")?).ok()?;
        head.filter(|_| !modified.iter().any(|path| files.contains(path.as_str())))
    }
}

fn read_diff(settings: &Settings) -> Result<Option<Diff>> {
    match (&settings.options.diff, &settings.options.since) {
        (Some(_), Some(_)) => Err(Error::options("--diff and --since each give the diff; keep one")),
        (Some(path), None) => {
            let mut diff = Diff::read(path)?;
            diff.place(&settings.roots);
            Ok(Some(diff))
        }
        (None, Some(reference)) => {
            Diff::since(Repository::at(settings.roots.work_tree.as_deref())?, reference).map(Some)
        }
        (None, None) => Ok(None),
    }
}

fn patch(diff: &Diff, project: &Project, settings: &Settings, log: &mut Log) -> Result<Patch> {
    let mut patch = Patch::new(diff, project, &log.recorded, settings)?;
    let paths: Vec<SourcePath> = patch.unmeasured.iter().filter_map(|name| SourcePath::new(name)).collect();
    let named: Vec<_> = paths.iter().map(|path| (path.as_str(), path)).collect();
    if !settings.options.all_code {
        let is_product = load::categories::are_product(named, project.files.iter().map(File::place), &settings.code)?;
        patch.unmeasured =
            paths.iter().zip(is_product).filter(|(_, is)| *is).map(|(path, _)| path.to_string()).collect();
    }
    let mut warn = |code, file: Option<&File>, line: Option<u32>, message: &str| {
        let warning =
            Diagnostic::new(code, file.map_or("the diff", |file| &file.name), line.map(Into::into), message.into());
        log.warnings.push(warning.within(FaultScope::Diff(file.map(|file| file.path.clone()))));
    };
    if diff.is_cut {
        warn(Code::IncompleteDiff, None, None, "it is cut short, so changes may be missing; make it again");
    } else if diff.files.is_empty() && !diff.is_from_git {
        warn(
            Code::IncompleteDiff,
            None,
            None,
            "it is empty; if the step that writes it did not fail, use --since instead",
        );
    }
    let has_no_source = project.files.iter().all(|file| matches!(file.source, Source::Missing));
    let lacks_sources =
        has_no_source && project.files.iter().any(File::has_lost_its_source) && !settings.options.no_unused;
    if lacks_sources && patch.unmeasured.iter().any(|name| lexer::is_c_family(name, "")) {
        warn(Code::PatchWithoutSource, None, None, NEEDS_SOURCES);
    }
    for (file, patched) in patch.all().map(|(at, patched)| (project.any_file(at), patched)) {
        if patched.misfit.is_some() {
            let message = "the diff's new side is not this text, so its lines may be the wrong ones; make the diff again, from the base to the measured code";
            warn(Code::StaleDiff, Some(file), patched.misfit, message);
        }
        if patched.needs_source.is_some() {
            warn(Code::PatchWithoutSource, Some(file), patched.needs_source, NEEDS_SOURCES);
        }
        if patched.lacks_base {
            let message =
                "its submodule lacks the commit to compare with, so all of it counts as changed; run `git fetch` there";
            warn(Code::IncompleteDiff, Some(file), None, message);
        }
    }
    Ok(patch)
}

fn doubts(project: &Project, log: &Log) -> Doubts {
    let counted = project.all_files().map(|file| (&file.path, file.place()));
    let names: foldhash::HashMap<_, _> =
        log.recorded.iter().map(|(name, path)| (path, name.as_str())).chain(counted).collect();
    Doubts::new(log.faults(), |path| names.get(path).copied().unwrap_or(path.as_str()).into())
}
