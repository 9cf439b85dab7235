//! Unified diffs, as `git diff` and `diff -u` write them.

use std::io::Read;
use std::path::Path;

use super::edit::{self, FileDiff};
use super::hunk::RowKind;
use crate::model::SourcePath;
use crate::support::error::{Error, Result};
use crate::support::{limits, text};

#[derive(Debug, Default)]
pub struct Diff {
    pub files: Vec<FileDiff>,
    /// Whether covsite asked git for it, so that its paths and its new side are beyond doubt.
    pub is_from_git: bool,
    /// Whether it stops inside the lines that introduce a file or a hunk.
    pub is_cut: bool,
}

type Fault = (usize, &'static str);

impl Diff {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let limit = limits::STREAMED_DOCUMENT_BYTES as u64;
        let mut bytes = Vec::new();
        let read = if path == Path::new("-") {
            std::io::stdin().take(limit).read_to_end(&mut bytes)
        } else {
            std::fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes))
        };
        if read.map_err(|error| Error::io("read", path, error))? as u64 == limit {
            return Err(Error::input(format!(
                "{} is past the size limit of {}",
                path.display(),
                limits::in_mib(limit)
            )));
        }
        // A diff mixes the encodings of its files, so each is decoded by itself.
        let bytes = if text::is_utf16(&bytes) { text::decode(&bytes).into_owned().into_bytes() } else { bytes };
        Self::parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
            .map_err(|(line, fault)| Error::input(format!("{}:{line}: {fault}", path.display())))
    }

    pub fn parse(bytes: &[u8]) -> std::result::Result<Self, Fault> {
        let mut files: Vec<FileDiff> = Vec::new();
        let mut seen = foldhash::HashSet::default();
        // Whether a `diff --git` line opened the current file, and if so whether its paths have prefixes.
        let mut git_header: Option<bool> = None;
        let mut lines = (1..).zip(edit::lines(bytes)).peekable();
        let mut is_cut = false;
        while let Some((number, line)) = lines.next() {
            let line = &*String::from_utf8_lossy(line);
            is_cut = if line.trim().is_empty() { is_cut } else { needs_more(line) };
            if let Some(paths) = line.strip_prefix("diff --git ") {
                files.push(FileDiff::default());
                git_header = Some(has_prefixes(paths));
            } else if line.starts_with("diff --cc ") || line.starts_with("diff --combined ") {
                return Err((number, "this is the combined diff of a merge; use `git diff BASE...HEAD`"));
            } else if is_hidden_source(line) {
                return Err((
                    number,
                    "the diff hides this source's lines; make it with `git diff --text`, or use --since",
                ));
            } else if let (Some((key, path)), Some(file), Some(_)) = (moved_path(line), files.last_mut(), git_header) {
                match key {
                    "rename from " => file.old = SourcePath::new(&unquoted(path)),
                    "copy from " => {}
                    _ => file.new = SourcePath::new(&unquoted(path)),
                }
            } else if let Some(old) = line.strip_prefix("--- ")
                && let Some((_, new)) = lines.next_if(|(_, next)| next.starts_with(b"+++ "))
            {
                let (old, new) = paths(old, &String::from_utf8_lossy(&new["+++ ".len()..]), git_header);
                if !lines.peek().is_some_and(|(_, next)| next.starts_with(b"@@")) {
                    return Err((number + 1, "no hunk follows this header, so the diff is cut; make it again"));
                }
                if new.clone().is_some_and(|new| !seen.insert(new)) {
                    return Err((
                        number,
                        "this file comes twice, as in a series of commits; use `git diff BASE...HEAD`",
                    ));
                }
                match (git_header.take(), files.last_mut()) {
                    // A copy leaves its original where it is.
                    (Some(_), Some(file)) if file.new.is_some() => {}
                    (Some(_), Some(file)) => (file.old, file.new) = (old, new),
                    _ => files.push(FileDiff::new(old, new)),
                }
            } else if line.starts_with("@@ -") || line.starts_with("@@ ") && !files.is_empty() {
                let file = files.last_mut().ok_or((number, "this hunk has no `---` and `+++` lines before it"))?;
                read_hunk((number, line), &mut lines, file)?;
                is_cut = false;
            }
        }
        if files.is_empty() && !bytes.trim_ascii().is_empty() {
            return Err((1, "this is no unified diff; make one with `git diff --no-color BASE...HEAD`"));
        }
        Ok(Self { files, is_from_git: false, is_cut })
    }
}

/// Whether a diff that ends with this line must be truncated, since the line is all or the start of a header.
fn needs_more(line: &str) -> bool {
    // An empty file has no hunk, so its `index` line, which names the empty blob, may be the last.
    let is_of_empty_file = ["e69de29", "473a0f4"].iter().any(|id| line.contains(id));
    let openings =
        ["diff ", "index ", "--- ", "@@ ", "old mode ", "new file mode ", "similarity index ", "rename from "];
    // A patch from `git format-patch` ends with a signature, which starts with two dashes.
    let is_start = |opening: &&str| line.starts_with(opening) || opening.starts_with(line) && line != "--";
    !is_of_empty_file && openings.iter().any(is_start)
}

/// Whether git has hidden a C or C++ source as binary, as an attribute or UTF-16 makes it do.
fn is_hidden_source(line: &str) -> bool {
    let paths = line.strip_prefix("Binary files ").and_then(|rest| rest.strip_suffix(" differ"));
    let name = paths.and_then(|paths| paths.trim_end_matches('"').rsplit('/').next());
    name.is_some_and(|name| crate::source::lexer::is_c_family(name, "") && crate::source::is_named_as_code(name))
}

fn moved_path(line: &str) -> Option<(&'static str, &str)> {
    ["rename from ", "rename to ", "copy from ", "copy to "]
        .into_iter()
        .find_map(|key| Some((key, line.strip_prefix(key)?)))
}

/// Whether the two paths have prefixes such as `a/` and `b/`. Without them, an unmoved file has the same path twice.
fn has_prefixes(paths: &str) -> bool {
    let half = paths.len() / 2;
    paths.get(..half) != paths.get(half + 1..)
}

fn paths(old: &str, new: &str, git_header: Option<bool>) -> (Option<SourcePath>, Option<SourcePath>) {
    // A tab ends the name; `diff` puts a date after it.
    let [old, new] = [old, new]
        .map(|text| Some(unquoted(text.split('\t').next().unwrap_or(text))).filter(|path| path != "/dev/null"));
    let top = |path: &'_ Option<String>| path.as_ref().and_then(|path| Some(path.split_once('/')?.0.to_owned()));
    let has_prefixes = git_header.unwrap_or_else(|| match (top(&old), top(&new)) {
        (Some(old), Some(new)) => old != new,
        (old, new) => old.as_deref() == Some("a") || new.as_deref() == Some("b"),
    });
    let [old, new] = [old, new].map(|path| {
        let path = path?;
        SourcePath::new(path.split_once('/').filter(|_| has_prefixes).map_or(&path, |(_, rest)| rest))
    });
    // Only git knows renames; elsewhere the old name is a backup's, such as `a.c.orig`.
    (old.map(|old| new.clone().filter(|_| git_header.is_none()).unwrap_or(old)), new)
}

/// Undoes git's quoting, which is C's.
fn unquoted(text: &str) -> String {
    let Some(inside) = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else { return text.into() };
    let (mut bytes, mut rest) = (Vec::new(), inside.as_bytes());
    loop {
        let (byte, length) = match *rest {
            [] => return text::decode(&bytes).into(),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', other, ..] => (other, 2),
            [other, ..] => (other, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// The counts in the hunk's header say where it ends, since a removed line can look like a header.
fn read_hunk<'t>(
    (number, header): (usize, &str),
    lines: &mut impl Iterator<Item = (usize, &'t [u8])>,
    file: &mut FileDiff,
) -> std::result::Result<(), Fault> {
    let side = |index: usize, sign: char| {
        let field = header.split(' ').nth(index)?.strip_prefix(sign)?;
        let (start, length) = field.split_once(',').unwrap_or((field, "1"));
        let start: u32 = start.parse().ok()?;
        Some(start..start.checked_add(length.parse().ok()?)?)
    };
    let (mut old, mut new) =
        side(1, '-').zip(side(2, '+')).ok_or((number, "this hunk header is not `@@ -a,b +c,d @@`"))?;
    let goes_back = |done: &[u32], start: u32| done.last().is_some_and(|last| *last >= start);
    if goes_back(&file.added, new.start) && !new.is_empty() || goes_back(&file.removed, old.start) && !old.is_empty() {
        return Err((number, "this hunk is out of order; make the diff again"));
    }
    file.start_hunk();
    while !old.is_empty() || !new.is_empty() {
        let (number, line) = lines.next().ok_or((number, "the diff ends inside this hunk; make it again"))?;
        let kind = match line.first() {
            Some(b'+') => new.next().map(|new| RowKind::Added { new }),
            Some(b'-') => old.next().map(|old| RowKind::Removed { old }),
            Some(b'\\') => continue,
            // Editors strip the space from an empty context line.
            Some(b' ') | None => old.next().zip(new.next()).map(|(old, new)| RowKind::Context { old, new }),
            Some(_) => None,
        };
        let kind =
            kind.ok_or((number, "this line does not fit the counts in its hunk's header; make the diff again"))?;
        file.push(kind, line.get(1..).unwrap_or_default());
    }
    Ok(())
}
