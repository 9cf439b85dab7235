//! What a build folder says of itself, besides its coverage.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rayon::prelude::*;
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::formats::Raw;
use crate::load::raw::RawFile;
use crate::source::{lexer, read_text, slashed};
use crate::support::error::{Error, Result};

pub fn cmake_setting(build: &Path, name: &str) -> Option<String> {
    let cache = read_text(&build.join("CMakeCache.txt")).ok()?;
    let value = cache.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.split_once('='))?.1;
    (!value.is_empty()).then(|| value.into())
}

/// The folder that CMake or Meson was given.
pub fn source_folder(build: &Path) -> Option<PathBuf> {
    let of_meson = || {
        let info: serde_json::Value =
            serde_json::from_slice(&std::fs::read(build.join("meson-info/meson-info.json")).ok()?).ok()?;
        Some(info["directories"]["source"].as_str()?.into())
    };
    dunce::canonicalize(cmake_setting(build, "CMAKE_HOME_DIRECTORY").or_else(of_meson)?).ok()
}

/// For a generator with several configurations, the one that has objects. CTest lists nothing without it.
pub fn built_configuration(build: &Path) -> Result<Option<String>> {
    let is_multiple = |name: String| ["Multi-Config", "Visual Studio", "Xcode"].iter().any(|part| name.contains(part));
    let names = cmake_setting(build, "CMAKE_CONFIGURATION_TYPES");
    let Some(names) = names.filter(|_| cmake_setting(build, "CMAKE_GENERATOR").is_some_and(is_multiple)) else {
        return Ok(None);
    };
    let is_object = |file: &Path| file.extension().is_some_and(|extension| extension == "o" || extension == "obj");
    let objects = WalkDir::new(build).into_iter().flatten().map(|entry| entry.relative_path().to_owned());
    let objects: Vec<PathBuf> = objects.filter(|file| is_object(file)).collect();
    let built: Vec<&str> =
        names.split(';').filter(|name| objects.iter().any(|file| file.iter().any(|part| part == *name))).collect();
    match built[..] {
        [one] => Ok(Some(one.into())),
        [] => Err(Error::tool(format!(
            "no configuration of {} is built; build one with `cmake --build`",
            build.display()
        ))),
        [first, ..] => {
            Err(Error::options(format!("{} are built; choose one, as with `-- -C {first}`", built.join(" and "))))
        }
    }
}

/// A hash of the commands that compile and link, wherever the folder is, and of the sources that the build generated.
/// It is empty for other build systems.
pub fn plan(build: &Path) -> String {
    let targets = read_text(&build.join("CMakeFiles/TargetDirectories.txt")).unwrap_or_default();
    let of_make =
        targets.lines().flat_map(|folder| ["flags.make", "link.txt"].map(|name| Path::new(folder).join(name)));
    let entries =
        [build.into(), build.join("CMakeFiles")].into_iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "ninja"));
    files.sort();
    let mut hasher = None;
    for text in files.into_iter().chain(of_make).flat_map(std::fs::read) {
        let text = String::from_utf8_lossy(&text).replace(&slashed(build), "");
        hasher.get_or_insert_with(Xxh3::new).update(text.as_bytes());
    }
    hasher.map(|hasher| format!("{:016x}", hasher.digest() ^ generated_sources(build))).unwrap_or_default()
}

/// A hash of the generated sources, which no snapshot of the project covers. It is 0 for an in-source build.
fn generated_sources(build: &Path) -> u64 {
    if source_folder(build).is_none_or(|source| source.starts_with(build)) {
        return 0;
    }
    let entries = WalkDir::new(build).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let sources = entries.filter(|entry| lexer::is_c_family(&entry.file_name().to_string_lossy(), ""));
    let hash = |entry: walkdir::DirEntry| xxh3_64(&std::fs::read(entry.path()).unwrap_or_default());
    sources.par_bridge().map(hash).reduce(|| 0, u64::wrapping_add)
}

/// The text in which CMake and Meson list the files that they read, with much else.
pub fn list_of_inputs(build: &Path) -> String {
    let lists = ["build.ninja", "CMakeFiles/Makefile.cmake", "CMakeFiles/common.ninja"];
    let texts = lists.iter().flat_map(|name| std::fs::read(build.join(name)));
    texts.map(|text| String::from_utf8_lossy(&text).replace("$ ", " ")).collect()
}

/// The size and date of each program and shared library, by its path in the build; and the newest date.
pub fn programs(files: &[RawFile]) -> (BTreeMap<String, String>, SystemTime) {
    let is_linked = |path: &str| {
        ![".o", ".obj", ".a", ".lib", ".rlib", ".bc"].iter().any(|ending| path.ends_with(ending))
            && !path.split('/').any(|part| part == "CMakeFiles" || part == "meson-private")
    };
    let (mut programs, mut newest) = (BTreeMap::new(), UNIX_EPOCH);
    for input in files.iter().filter(|file| file.kind == Raw::Program).map(|file| &file.input) {
        if let Some((size, date)) = input.file().metadata().ok().map(|file| file.len()).zip(input.modified())
            && is_linked(&input.own_path)
        {
            let nanoseconds = date.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
            programs.insert(input.own_path.clone(), format!("{size} {nanoseconds}"));
            newest = newest.max(date);
        }
    }
    (programs, newest)
}
