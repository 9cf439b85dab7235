//! The folders that sources may be read from.

use std::path::{Path, PathBuf};

use crate::support::error::{Error, Result};

/// All paths here have their links resolved.
#[derive(Debug)]
pub struct Roots {
    /// Nothing outside these is read.
    allowed: Vec<PathBuf>,
    /// Where recorded paths are tried, best first. Each is inside an allowed folder.
    pub bases: Vec<PathBuf>,
    /// How many of the bases the user named.
    pub named: usize,
    pub work_tree: Option<PathBuf>,
}

impl Roots {
    /// The `named` folders, then the project: the git work tree or else the current folder, and the input folders.
    pub fn new(named: &[PathBuf], inputs: &[PathBuf]) -> Result<Self> {
        let mut allowed = named.iter().map(|root| real_folder(root)).collect::<Result<Vec<_>>>()?;
        let current = dunce::canonicalize(".").ok();
        let work_tree =
            current.iter().flat_map(|current| current.ancestors()).find(|folder| folder.join(".git").exists());
        let work_tree = work_tree.map(Path::to_owned);
        let inputs: Vec<PathBuf> = inputs.iter().filter_map(|input| dunce::canonicalize(input).ok()).collect();
        // The root of the file system is no project: it is where a container starts.
        allowed.extend(work_tree.clone().or(current.clone()).filter(|project| project.parent().is_some()));
        allowed.extend(inputs.iter().filter(|input| input.is_dir()).cloned());

        // Relative paths start where the tool ran, which is mostly at or above its report.
        let nearby = current.iter().chain(&inputs).flat_map(|path| path.ancestors());
        let mut bases: Vec<PathBuf> = Vec::new();
        for base in allowed.iter().map(PathBuf::as_path).chain(nearby) {
            if !bases.iter().any(|known| known == base) && allowed.iter().any(|root| holds(root, base)) && base.is_dir()
            {
                bases.push(base.into());
            }
        }
        Ok(Self { allowed, bases, named: named.len(), work_tree })
    }

    /// Adds a folder that a settings file names. Such a file may come with the reports, so it cannot widen the roots.
    pub fn add_inside(&mut self, folder: &Path) -> Result<()> {
        let real = real_folder(folder)?;
        if !self.allows(&real) {
            let folder = folder.display();
            return Err(Error::new(format!(
                "the source root {folder} is outside the project; only --source-root can add it"
            )));
        }
        self.bases.insert(self.named, real);
        self.named += 1;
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
        Err(Error::new(format!("the source root {} is not a folder", folder.display())))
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
