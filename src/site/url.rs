//! The one place that makes file names and links. Users keep links, so these names never change.

use std::fmt::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::escape::printed_as_it_is;
use crate::index::{Function, Project};

pub const OVERVIEW: &str = "index.html";
pub const FILES: &str = "files.html";
pub const FOLDERS: &str = "folders.html";
pub const CLASSES: &str = "classes.html";
pub const OTHER_CLASSES: &str = "other-classes.html";
pub const NAMESPACES: &str = "namespaces.html";
pub const NEXT: &str = "next.html";
pub const OTHER_NEXT: &str = "other-next.html";
pub const TESTS: &str = "tests.html";
pub const CHANGES: &str = "changes.html";
pub const OWNERS: &str = "owners.html";
pub const UNCOUNTED: &str = "not-counted.html";
pub const REPORTS: &str = "reports.html";

const UP: &str = "../";
const SLUG_BYTES: usize = 32;

/// A page's path in the site. It holds only lower-case letters, digits, `-`, `.` and at most one `/`.
pub struct Url(String);

impl Url {
    /// A readable slug, and a hash of `identity`, since names may differ only in case or be hundreds of bytes long.
    pub fn new(folder: &str, name: &str, identity: &str) -> Self {
        let mut url = String::with_capacity(folder.len() + SLUG_BYTES + 16);
        url.extend([folder, "/"]);
        let slug_end = url.len() + SLUG_BYTES;
        for byte in name.bytes() {
            if url.len() == slug_end {
                break;
            } else if byte.is_ascii_alphanumeric() {
                url.push(byte.to_ascii_lowercase().into());
            } else if !url.ends_with(['-', '/']) {
                url.push('-');
            }
        }
        url.extend((!url.ends_with(['-', '/'])).then_some('-'));
        url.extend(hash(identity.as_bytes()));
        Self(url + ".html")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn hash(bytes: &[u8]) -> impl Iterator<Item = char> + use<> {
    let hash = xxhash_rust::xxh3::xxh3_64(bytes);
    (0..8).filter_map(move |digit| char::from_digit((hash >> (5 * digit)) as u32 % 32, 32))
}

/// The path of a data script that is named after its content.
pub fn stamped(stem: &str, content: &[u8]) -> String {
    format!("{stem}-{}.js", hash(content).collect::<String>())
}

pub fn encoded(path: &str) -> String {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path, UNSAFE).to_string()
}

/// A link to a table on this page, with a filter.
pub fn filtered(table: &str, filter: &str) -> String {
    format!("#{table}.filter={}", encoded(filter))
}

/// A page for each item of the project's lists.
pub struct Urls {
    /// In the order of [`Project::all_files`].
    pub files: Vec<Url>,
    pub folders: Vec<Url>,
    pub scopes: Vec<Url>,
    pub components: Vec<Url>,
    pub tests: Vec<Url>,
}

impl Urls {
    pub fn new(project: &Project) -> Self {
        let scope = |scope: &crate::index::Scope| match scope.unit {
            Some(file) => Url::new("scope", scope.own_name(), &format!("{}\n{}", scope.name, project.files[file].name)),
            None => Url::new("scope", scope.own_name(), &scope.name),
        };
        let last_name = |path: &'_ str| path.rsplit('/').find(|name| !name.is_empty()).unwrap_or_default().to_owned();
        Self {
            files: project.all_files().map(|file| Url::new("file", file.file_name(), &file.name)).collect(),
            folders: project
                .folders
                .iter()
                .map(|folder| Url::new("folder", &last_name(&folder.path), &folder.path))
                .collect(),
            scopes: project.scopes.iter().map(scope).collect(),
            components: project
                .components
                .iter()
                .map(|component| Url::new("component", &component.name, &component.name))
                .collect(),
            tests: project
                .tests
                .names
                .iter()
                .filter(|_| project.has_tests())
                .map(|test| Url::new("test", &last_name(test), test))
                .collect(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Url> {
        self.files.iter().chain(&self.folders).chain(&self.scopes).chain(&self.components).chain(&self.tests)
    }
}

/// A file that goes with a page: `files.html` has `files-all-2.html`.
pub fn companion(page: &str, suffix: &str) -> String {
    format!("{}-{suffix}", page.trim_end_matches(".html"))
}

/// The way from `page` up to the top of the site.
pub fn root_of(page: &str) -> &'static str {
    if folder_of(page).is_empty() { "" } else { UP }
}

fn folder_of(page: &str) -> &str {
    page.bytes().position(|byte| byte == b'/').map_or("", |slash| &page[..=slash])
}

/// A place on a page.
#[derive(Clone, Copy)]
pub enum Anchor {
    Top,
    Named(&'static str),
    Line(u32),
    /// A row of a file's function table.
    Function(u32),
    /// A set of tests, on a file's page.
    Tests(u32),
}

impl Anchor {
    /// The function's first line if it has a span, since the listing always has that line; or else its table row.
    pub fn of_function(function: &Function, index: u32) -> Self {
        function.span().map_or(Self::Function(index), |span| Self::Line(*span.start()))
    }

    #[inline]
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        let (prefix, number) = match *self {
            Self::Top => return Ok(()),
            Self::Named(name) => return out.write_str(name),
            Self::Line(number) => ('L', number),
            Self::Function(number) => ('f', number),
            Self::Tests(number) => ('t', number),
        };
        out.write_char(prefix)?;
        out.write_str(itoa::Buffer::new().format(number))
    }
}

impl serde::Serialize for Anchor {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

/// A relative link. It needs neither quotes nor escaping.
#[derive(Clone, Copy)]
pub struct Href<'a> {
    goes_up: bool,
    page: &'a str,
    anchor: Anchor,
}

impl<'a> Href<'a> {
    pub fn new(from: &str, page: &'a str, anchor: Anchor) -> Self {
        let (goes_up, page) = match folder_of(from) {
            _ if from == page && !matches!(anchor, Anchor::Top) => (false, ""),
            "" => (false, page),
            folder => page.strip_prefix(folder).map_or((true, page), |name| (false, name)),
        };
        Self { goes_up, page, anchor }
    }

    #[inline]
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        if self.goes_up {
            out.write_str(UP)?;
        }
        if !self.page.is_empty() {
            out.write_str(self.page)?;
        }
        if !matches!(self.anchor, Anchor::Top) {
            out.write_char('#')?;
        }
        self.anchor.write(out)
    }
}

printed_as_it_is!(Anchor, Href<'_>);

#[cfg(test)]
mod tests {
    use super::{Anchor, Href, Url};

    #[test]
    fn links_are_as_short_as_they_can_be() {
        let href = |from, to| Href::new(from, to, Anchor::Line(7)).to_string();
        let links = [
            href("file/a.html", "file/a.html"),
            href("file/a.html", "file/b.html"),
            href("scope/a.html", "file/b.html"),
            href("index.html", "file/b.html"),
        ];
        assert_eq!(links, ["#L7", "b.html#L7", "../file/b.html#L7", "file/b.html#L7"]);
    }

    #[test]
    fn names_that_differ_only_in_case_get_two_pages() {
        let [a, b] = ["DwarfUnit", "DWARFUnit"].map(|name| Url::new("scope", name, name).0);
        assert!(a != b && a.starts_with("scope/dwarfunit-") && b.len() == a.len());
    }
}
