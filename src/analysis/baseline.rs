//! Reads an earlier run, and finds the diff that leads from it to this one.

use std::path::PathBuf;

use crate::change::{self, Basis, Comparison, Diff};
use crate::index::Project;
use crate::load::{self, Age, Log};
use crate::model::{Code, Diagnostic, FaultScope};
use crate::settings::config::Settings;
use crate::support::error::{Error, Result};
use crate::support::stages::Stages;
use crate::support::text::some_of;
use crate::vcs::{self, Repository, Target};

/// Reads the earlier run with the same filters. Its faults are this run's too: a baseline that lost data makes a drop
/// read as a gain.
pub fn compare(
    project: &Project,
    given: Option<&Diff>,
    ignore: &[PathBuf],
    settings: &Settings,
    log: &mut Log,
) -> Result<Comparison> {
    let loaded = load::load(&settings.options.baseline, ignore, Age::Earlier, &[], settings, &Stages::default());
    let loaded = loaded.map_err(|error| error.within("in the baseline"))?;
    let in_baseline = |fault: &Diagnostic| {
        Diagnostic { message: format!("in the baseline: {}", fault.message), ..fault.clone() }
            .within(FaultScope::Baseline)
    };
    log.errors.extend(loaded.log.errors.iter().map(in_baseline));
    log.warnings.extend(loaded.log.warnings.iter().map(in_baseline));
    if settings.options.denoise && loaded.log.kept_noise && !log.kept_noise {
        log.notes.push(
            "the baseline keeps the noise of files that have changed since, and so may read too low; \
             export it with --denoise at its own commit"
                .into(),
        );
    }

    let earlier = Project::new(loaded.files, loaded.tests, &[])?;
    let (fallback, instead) = match given {
        Some(_) => (Basis::GivenDiff, "through the patch's diff"),
        None => (Basis::Number, "by number"),
    };
    let from_git = match loaded.log.commits()[..] {
        [] => None,
        [commit] => Some(diff_from(commit, &earlier, log, settings).map(|diff| (diff, vcs::short(commit)))),
        _ => Some(Err(Error::input("its exports are of different commits; use those of one"))),
    };
    let (diff, basis) = match &from_git {
        Some(Ok((diff, commit))) => (Some(diff), Basis::Commit(commit.clone())),
        _ => (given, fallback),
    };
    let comparison = Comparison::new(&earlier, project, diff, basis, settings.roots.work_tree.as_deref());

    let moved = comparison.changes().filter(|(_, change)| change.is_misaligned);
    let moved: Vec<&str> = moved.map(|(at, _)| project.files[at].name.as_str()).collect();
    let mut warn = |code, message| {
        log.warnings.push(Diagnostic::new(code, "the baseline", None, message).within(FaultScope::Baseline))
    };
    if comparison.changes().next().is_none() {
        let message = "it has no file in common with this run, so no line can count as lost; check that it is of this project, or use --rewrite-path";
        warn(Code::UnrelatedBaseline, message.into());
    } else if let Some(Err(error)) = &from_git {
        warn(Code::MisalignedBaseline, format!("its lines are compared {instead}, and may be the wrong ones: {error}"));
    } else if !moved.is_empty() {
        let remedy = match from_git {
            Some(_) => "measure the code that is checked out",
            None => {
                "give the diff from its commit with --since or --diff, or make it with `covsite export --format json`, which records the commit"
            }
        };
        let message = format!(
            "its lines do not line up with this run's in {}, so what counts as lost there may be wrong; {remedy}",
            some_of(&moved)
        );
        warn(Code::MisalignedBaseline, message);
    } else if let Some((old, new)) = comparison.maybe_moved.first() {
        let message = format!(
            "its {old} is gone and {} is new and like it, so a loss there would not show; give the diff from its commit with --since or --diff",
            project.files[*new].name
        );
        warn(Code::MisalignedBaseline, message);
    } else if diff.is_none() && comparison.lost_lines() > 0 {
        log.notes
            .push("lines are compared with the baseline by number; if the code changed, add --since or --diff".into());
    }
    Ok(comparison)
}

/// The diff from `commit` to the commit that this run's reports name, or else to the work tree.
fn diff_from(commit: &str, earlier: &Project, log: &Log, settings: &Settings) -> Result<Diff> {
    let now = log.sole_commit();
    if now == Some(commit) {
        return Ok(Diff::default());
    }
    let repository = Repository::at(settings.roots.work_tree.as_deref())?;
    let to = now.map(|now| repository.resolve(now)).transpose()?;
    let to = to.as_ref().map_or(Target::WithNewFiles(change::is_source), Target::Commit);
    let mut diff = Diff::between(repository, &repository.resolve(commit)?, to)?;
    // A file that was measured before it was added to git is not new.
    let measured: foldhash::HashSet<&str> =
        earlier.files.iter().filter_map(|file| file.in_project.as_deref()).collect();
    diff.files
        .retain(|file| file.old.is_some() || file.new.as_ref().is_none_or(|new| !measured.contains(new.as_str())));
    Ok(diff)
}
