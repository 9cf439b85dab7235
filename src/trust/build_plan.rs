//! Asks CMake's and Meson's files whether an object is still part of the build. Neither tool deletes the objects of a
//! source or a target that is gone.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::source::slashed;
use crate::support::cache::Cache;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Built,
    Dropped,
    /// Another build system made it, or its files are not here.
    Unknown,
}

#[derive(Default)]
pub struct BuildPlans {
    /// By folder: the objects that its build makes, as paths below it without their extension.
    objects: Cache<PathBuf, Option<HashSet<String>>>,
}

impl BuildPlans {
    /// `file` is an object, or the notes beside one.
    pub fn standing_of(&self, file: &Path) -> Standing {
        // Both tools keep a target's objects in a folder of its own. Anything else was made by a command of the user's.
        let is_of_target = |folder: &Path| folder.extension().is_some_and(|ending| ending == "dir" || ending == "p");
        let mut above = file.ancestors().skip(1).skip_while(|folder| !is_of_target(folder));
        let plan = above.find_map(|folder| {
            let objects = self.objects.get(folder.into(), || of_ninja(folder).or_else(|| of_makefiles(folder)));
            objects.is_some().then_some((folder, objects))
        });
        let Some((folder, objects)) = plan else { return Standing::Unknown };
        let path = slashed(file.with_extension("").strip_prefix(folder).unwrap_or(file));
        match &*objects {
            Some(objects) if objects.contains(&path) => Standing::Built,
            // An unlisted object is only dropped if this build owns its folder, which may be a copy from another build.
            Some(objects) if !objects.is_empty() && is_laid_out_by(folder, file) => Standing::Dropped,
            _ => Standing::Unknown,
        }
    }
}

/// Whether the build around `program` has a rule that links a file of that name.
pub fn makes(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let is_it = |output: &str| output.trim_matches('"').rsplit(['/', '\\']).next() == Some(&*name);
    let in_ninja =
        |text: String| text.lines().filter_map(|line| line.strip_prefix("build ")?.split([':', ' ']).next()).any(is_it);
    let in_makefiles = |folder: &Path, targets: String| {
        let targets = targets.split('"').filter_map(|path| path.strip_suffix("DependInfo.cmake"));
        let mut commands = targets.filter_map(|target| read(&folder.join(target).join("link.txt")));
        commands.any(|command| command.split_whitespace().any(is_it))
    };
    let plan = |folder: &Path| {
        let of_ninja = read(&folder.join("build.ninja")).map(in_ninja);
        of_ninja.or_else(|| Some(in_makefiles(folder, read(&folder.join("CMakeFiles/Makefile.cmake"))?)))
    };
    program.ancestors().skip(1).find_map(plan).unwrap_or(true)
}

/// Whether the build at `top` owns the file's folder. CMake leaves an install script in each folder that it manages,
/// and Meson's builds hold no others.
fn is_laid_out_by(top: &Path, file: &Path) -> bool {
    let owner = file.ancestors().find(|folder| folder.ends_with("CMakeFiles")).and_then(Path::parent);
    owner.map_or_else(
        || top.join("meson-info").is_dir(),
        |owner| owner == top || owner.join("cmake_install.cmake").is_file(),
    )
}

fn read(file: &Path) -> Option<String> {
    std::fs::read(file).ok().map(|bytes| String::from_utf8_lossy(&bytes).into())
}

fn without_object_extension(path: &str) -> Option<String> {
    Some(path.strip_suffix(".o").or_else(|| path.strip_suffix(".obj"))?.replace('\\', "/"))
}

/// Each object has a statement `build OUTPUT: RULE INPUTS`, in which `$` escapes a space, a colon or itself.
/// A build with several configurations has them in other files, and so lists none here.
fn of_ninja(folder: &Path) -> Option<HashSet<String>> {
    let first_output = |statement: &str| {
        let (mut output, mut characters) = (String::new(), statement.chars());
        while let Some(character) = characters.next().filter(|character| ![' ', ':'].contains(character)) {
            output.push(if character == '$' { characters.next()? } else { character });
        }
        without_object_extension(&output)
    };
    let text = read(&folder.join("build.ninja"))?;
    Some(text.lines().filter_map(|line| first_output(line.strip_prefix("build ")?)).collect())
}

/// `Makefile.cmake` names a `DependInfo.cmake` for each target, and that names the target's objects. All are in quotes.
fn of_makefiles(folder: &Path) -> Option<HashSet<String>> {
    fn quoted(text: &str) -> impl Iterator<Item = &str> {
        text.split('"').skip(1).step_by(2)
    }
    let targets = read(&folder.join("CMakeFiles/Makefile.cmake"))?;
    let (mut objects, top) = (HashSet::default(), slashed(folder) + "/");
    for target in quoted(&targets).filter(|path| path.ends_with("/DependInfo.cmake")) {
        let listed = read(&folder.join(target))?;
        // CMake before 3.20 gives whole paths.
        let paths = quoted(&listed).map(|path| path.strip_prefix(&top).unwrap_or(path));
        objects.extend(paths.filter_map(without_object_extension));
    }
    // Paths that are still absolute mean that the build was moved, so the list says nothing about this folder.
    Some(if objects.iter().any(|path| Path::new(path).is_absolute()) { HashSet::default() } else { objects })
}
