//! A file that a compiler or its program left, and how many of those to read.

use crate::formats::Raw;
use crate::load::discover::Input;

#[derive(Clone)]
pub struct RawFile {
    pub kind: Raw,
    pub input: Input,
}

impl RawFile {
    /// Whether this is from a compiler check of CMake, Meson or Autoconf, which use the project's flags.
    pub(super) fn is_probe(&self) -> bool {
        let path = self.input.file().to_string_lossy().replace('\\', "/");
        let of_cmake = path.rsplit_once("/CMakeFiles/").is_some_and(|(_, inside)| {
            let has_version = inside.starts_with(|c: char| c.is_ascii_digit()) && !inside.contains(".dir/");
            has_version || ["/CMakeScratch/", "/CMakeTmp/", "/_CMakeLTOTest"].iter().any(|folder| path.contains(folder))
        });
        let stem = self.input.file().file_stem().unwrap_or_default();
        let of_autoconf = stem == "conftest" || stem == "a-conftest";
        self.input.folder.is_some() && (of_cmake || of_autoconf || path.contains("/meson-private/"))
    }

    /// With `-flto`, gcc 11 leaves an empty file of notes for each step of the link.
    pub(super) fn is_left_by_linker(&self) -> bool {
        let step = self.input.label.strip_suffix(".gcno").and_then(|stem| Some(stem.rsplit_once('.')?.1));
        step.is_some_and(|step| step == "wpa" || step.starts_with("ltrans"))
            && self.input.file().metadata().is_ok_and(|notes| notes.len() == 0)
    }
}

/// How much of a build to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// Everything, so that code that never ran counts at zero.
    Whole,
    /// Only the objects and programs that have counters.
    Ran,
}
