//! The folders that sources may be read from.

use std::path::{Path, PathBuf};

use crate::support::error::{Error, Result};
use crate::support::files::work_tree_of;

/// All paths here have their links resolved.
#[derive(Debug)]
pub struct Roots {
    /// Nothing outside these is read.
    allowed: Vec<PathBuf>,
    /// Where recorded paths are tried, best first. Each is inside an allowed folder.
    pub bases: Vec<PathBuf>,
    /// How many of the bases the user named.
    named: usize,
    /// How many of the bases apply to all reports, rather than coming from one report's location.
    pub general: usize,
    /// The work tree, or else the current folder.
    project: Option<PathBuf>,
    pub work_tree: Option<PathBuf>,
}

impl Roots {
    /// The `named` folders, then the project: the git work tree or else the current folder, and the input folders.
    pub fn new(named: &[PathBuf], inputs: &[PathBuf]) -> Result<Self> {
        let mut allowed = named.iter().map(|root| real_folder(root)).collect::<Result<Vec<_>>>()?;
        let current = dunce::canonicalize(".").ok();
        let work_tree = current.as_deref().and_then(work_tree_of).map(Path::to_owned);
        let inputs: Vec<PathBuf> = inputs.iter().filter_map(|input| dunce::canonicalize(input).ok()).collect();
        // The root of the file system is no project: it is where a container starts.
        let project = work_tree.clone().or(current.clone()).filter(|project| project.parent().is_some());
        allowed.extend(project.clone());
        let mut roots = Self { bases: allowed.clone(), allowed, named: named.len(), general: 0, project, work_tree };
        let folders = || inputs.iter().filter(|input| input.is_dir());
        roots.allowed.extend(folders().cloned());

        // Relative paths start where the tool ran, which is mostly at or above its report.
        roots.add_bases(current.iter().flat_map(|current| current.ancestors()));
        roots.general = roots.bases.len();
        roots.add_bases(folders().map(PathBuf::as_path).chain(inputs.iter().flat_map(|input| input.ancestors())));
        if inputs.len() == 1 {
            roots.general = roots.bases.len();
        }
        Ok(roots)
    }

    fn add_bases<'p>(&mut self, folders: impl Iterator<Item = &'p Path>) {
        let mut known: foldhash::HashSet<PathBuf> = self.bases.iter().cloned().collect();
        for folder in folders {
            if known.insert(folder.into()) && self.allows(folder) && folder.is_dir() {
                self.bases.push(folder.into());
            }
        }
    }

    pub fn named(&self) -> &[PathBuf] {
        &self.bases[..self.named]
    }

    pub fn project(&self) -> Option<&Path> {
        self.project.as_deref()
    }

    pub fn is_project(&self, folder: &Path) -> bool {
        self.project() == Some(folder)
    }

    /// Adds a folder that a settings file names. Such a file may come with the reports, so it cannot widen the roots.
    pub fn add_inside(&mut self, folder: &Path) -> Result<()> {
        let real = real_folder(folder)?;
        if !self.allows(&real) {
            let folder = folder.display();
            return Err(Error::options(format!(
                "the source root {folder} is outside the project; only --source-root can add it"
            )));
        }
        self.bases.insert(self.named, real);
        (self.named, self.general) = (self.named + 1, self.general + 1);
        Ok(())
    }

    pub fn allows(&self, real: &Path) -> bool {
        self.allowed.iter().any(|root| holds(root, real))
    }
}

fn real_folder(folder: &Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(folder).map_err(|error| Error::io("use the source root", folder, error))?;
    if real.is_dir() {
        Ok(real)
    } else {
        Err(Error::options(format!("the source root {} is not a folder", folder.display())))
    }
}

/// Whether `real` is in `root`, and not in `.git` or another place that holds credentials.
pub fn holds(root: &Path, real: &Path) -> bool {
    let is_private = |name: &std::ffi::OsStr| {
        [".git", ".hg", ".svn", ".env", ".ssh"].iter().any(|private| name.eq_ignore_ascii_case(private))
    };
    real.starts_with(root) && !real.iter().any(is_private)
}

/// A path of this machine, spelled as recorded paths are.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}
