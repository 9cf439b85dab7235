//! The path of a source file, as a report records it.

use std::fmt;

/// A recorded path with `/` between its components, and `.` and `..` folded.
///
/// It is only ever a name. It does not convert to a `Path`, so it cannot reach the file system by accident.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourcePath(String);

impl SourcePath {
    /// Normalises `recorded`; `None` if no name is left.
    pub fn new(recorded: &str) -> Option<Self> {
        let slashed = recorded.trim().replace('\\', "/");
        let (root, rest) = split_root(&slashed);
        let mut components: Vec<&str> = Vec::new();
        for component in rest.split('/') {
            match component {
                "" | "." => {}
                ".." if components.last().is_some_and(|last| *last != "..") => drop(components.pop()),
                ".." if !root.is_empty() => {}
                _ => components.push(component),
            }
        }
        (!components.is_empty()).then(|| Self(root + &components.join("/")))
    }

    /// `recorded`, taken from `folder` if it is relative.
    pub fn below(folder: &str, recorded: &str) -> Option<Self> {
        let path = Self::new(recorded)?;
        if path.is_absolute() || folder.trim().is_empty() {
            return Some(path);
        }
        Self::new(&format!("{}/{path}", folder.trim().trim_end_matches(['/', '\\'])))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_absolute(&self) -> bool {
        self.0.starts_with('/') || has_drive(&self.0) || self.0.contains("://")
    }

    /// Whether the path is from a case-insensitive file system, as a drive letter shows.
    pub fn ignores_case(&self) -> bool {
        has_drive(&self.0)
    }

    pub fn is_header(&self) -> bool {
        let extension = self.file_name().rsplit_once('.').map_or("", |(_, extension)| extension);
        ["", "h", "hh", "hpp", "hxx", "h++", "inl", "inc", "ipp", "tcc", "tpp", "def", "cuh"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// The folder with its final slash; empty for a bare name.
    pub fn folder(&self) -> &str {
        &self.0[..self.0.len() - self.file_name().len()]
    }

    /// The path less any leading `../`, which says nothing about where the file is in its project.
    pub fn without_parents(&self) -> &str {
        self.0.trim_start_matches("../")
    }

    /// Whether this belongs to a compiler, an SDK or the system rather than to the project.
    pub fn is_system_header(&self) -> bool {
        // Tools that write paths relative to the project reach the system's through `../`.
        if self.0.starts_with("../") {
            return is_system_place(&format!("/{}", self.without_parents()));
        }
        self.is_absolute() && is_system_place(&self.0)
    }
}

fn is_system_place(path: &str) -> bool {
    const AT_ROOT: [&str; 3] = ["/usr/include/", "/usr/lib/llvm-", "/rustc/"];
    const ANYWHERE: [&str; 13] = [
        "/sysroot/usr/include/",
        "/include/c++/",
        "/lib/gcc/",
        "/lib64/gcc/",
        "/lib/gcc-cross/",
        "/lib64/gcc-cross/",
        "/lib/rustlib/",
        ".sdk/usr/include/",
        ".sdk/System/Library/",
        ".xctoolchain/",
        "/Developer/CommandLineTools/",
        "/Windows Kits/",
        "/VC/Tools/MSVC/",
    ];
    let is_of_clang = |rest: &str| {
        let (version, rest) = rest.split_once('/').unwrap_or_default();
        !version.is_empty()
            && version.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
            && rest.starts_with("include/")
    };
    let starts_place = |at: usize| {
        let rest = &path[at..];
        ANYWHERE.iter().any(|place| {
            rest.as_bytes().first_chunk::<4>() == place.as_bytes().first_chunk() && rest.starts_with(place)
        }) || rest.strip_prefix("/lib/clang/").is_some_and(is_of_clang)
    };
    AT_ROOT.iter().any(|place| path.starts_with(place))
        || memchr::memchr2_iter(b'/', b'.', path.as_bytes()).any(starts_place)
}

impl fmt::Display for SourcePath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

/// Splits off `/`, `C:/` or `https://`, in its one spelling.
fn split_root(path: &str) -> (String, &str) {
    let path = path.strip_prefix("//?/").or_else(|| path.strip_prefix("file://")).unwrap_or(path);
    let path = path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(path);
    if has_drive(path) {
        return (path[..3].to_ascii_uppercase(), &path[3..]);
    }
    match path.split_once("://") {
        Some((scheme, rest)) if scheme.len() > 1 && !scheme.contains('/') => (format!("{scheme}://"), rest),
        _ => path.strip_prefix('/').map_or((String::new(), path), |rest| ("/".into(), rest)),
    }
}

/// Whether the last components of `path` are `tail`.
pub fn ends_with_components(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

/// `a/b/c`, then `b/c`, then `c`.
pub fn trailing_runs(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |run| Some(run.split_once('/')?.1))
}

/// The folders that hold `path`, from the top down, each with its final slash.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..=slash])
}

/// The deepest folder that holds all of `paths`, with its final slash; empty if there is none.
pub fn common_folder<'a>(paths: impl IntoIterator<Item = &'a str>) -> &'a str {
    let folder_of = |path: &'a str| path.rfind('/').map_or("", |slash| &path[..=slash]);
    let shared = |mut folder: &'a str, path: &'a str| {
        while !path.starts_with(folder) {
            folder = folder_of(&folder[..folder.len() - 1]);
        }
        folder
    };
    paths.into_iter().map(folder_of).reduce(shared).unwrap_or_default()
}
