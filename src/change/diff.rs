//! Unified diffs, as `git diff` and `diff -u` write them.

use std::io::Read;
use std::path::Path;

use crate::model::SourcePath;
use crate::support::error::{Error, Result};
use crate::support::{limits, text};

#[derive(Debug, Default)]
pub struct Diff {
    pub files: Vec<FileDiff>,
}

#[derive(Debug, Default)]
pub struct FileDiff {
    /// `None` for a new file.
    pub old: Option<SourcePath>,
    /// `None` for a deleted file.
    pub new: Option<SourcePath>,
    /// Sorted lines of the new file, and of the old one.
    pub added: Vec<u32>,
    removed: Vec<u32>,
    /// The lines that the hunks show of the new file, each with its [`fingerprint`].
    pub(super) new_side: Vec<(u32, u64)>,
}

/// Of the visible ASCII in a line, which neither its encoding nor a mail program changes.
pub(super) fn fingerprint(line: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&line.iter().copied().filter(u8::is_ascii_graphic).collect::<Vec<u8>>())
}

impl FileDiff {
    /// Where a line of the old file is now; `None` if it was changed or deleted.
    pub fn follow(&self, old_line: u32) -> Option<u32> {
        let rank = old_line.checked_sub(self.removed.binary_search(&old_line).err()? as u32)?;
        // The line is the `rank`th of those that were not added. Before the nth added line are `line - n - 1` such.
        let (mut low, mut high) = (0, self.added.len());
        while low < high {
            let middle = (low + high) / 2;
            if self.added[middle].saturating_sub(middle as u32) <= rank { low = middle + 1 } else { high = middle }
        }
        rank.checked_add(low as u32)
    }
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
            return Err(Error::new(format!("{} is past the size limit of {}", path.display(), limits::in_mib(limit))));
        }
        // A diff mixes the encodings of its files, and only its paths matter here.
        let text = if text::is_utf16(&bytes) { text::decode(&bytes) } else { String::from_utf8_lossy(&bytes) };
        Self::parse(text.trim_start_matches('\u{feff}'))
            .map_err(|(line, fault)| Error::new(format!("{}:{line}: {fault}", path.display())))
    }

    pub fn parse(text: &str) -> std::result::Result<Self, Fault> {
        let mut files: Vec<FileDiff> = Vec::new();
        let mut seen = foldhash::HashSet::default();
        // Whether a `diff --git` line opened the current file, and if so whether its paths have prefixes.
        let mut git_header: Option<bool> = None;
        let mut lines = (1..).zip(text.lines()).peekable();
        while let Some((number, line)) = lines.next() {
            if let Some(paths) = line.strip_prefix("diff --git ") {
                files.push(FileDiff::default());
                git_header = Some(has_prefixes(paths));
            } else if line.starts_with("diff --cc ") || line.starts_with("diff --combined ") {
                return Err((number, "this is the combined diff of a merge; use `git diff BASE...HEAD`"));
            } else if let (Some((key, path)), Some(file), Some(_)) = (moved_path(line), files.last_mut(), git_header) {
                match key {
                    "rename from " => file.old = SourcePath::new(&unquoted(path)),
                    "copy from " => {}
                    _ => file.new = SourcePath::new(&unquoted(path)),
                }
            } else if let Some(old) = line.strip_prefix("--- ")
                && let Some((_, new)) = lines.next_if(|(_, next)| next.starts_with("+++ "))
            {
                let (old, new) = paths(old, &new["+++ ".len()..], git_header);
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
                    _ => files.push(FileDiff { old, new, ..FileDiff::default() }),
                }
            } else if line.starts_with("@@ -") || line.starts_with("@@ ") && !files.is_empty() {
                let file = files.last_mut().ok_or((number, "this hunk has no `---` and `+++` lines before it"))?;
                read_hunk((number, line), &mut lines, file)?;
            }
        }
        if files.is_empty() && !text.trim().is_empty() {
            return Err((1, "this is no unified diff; make one with `git diff --no-color BASE...HEAD`"));
        }
        Ok(Self { files })
    }
}

fn moved_path(line: &str) -> Option<(&'static str, &str)> {
    ["rename from ", "rename to ", "copy from ", "copy to "]
        .into_iter()
        .find_map(|key| Some((key, line.strip_prefix(key)?)))
}

/// Without prefixes, git names an unmoved file twice in the same way.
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
    lines: &mut impl Iterator<Item = (usize, &'t str)>,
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
    while !old.is_empty() || !new.is_empty() {
        let (number, line) = lines.next().ok_or((number, "the diff ends inside this hunk; make it again"))?;
        if !line.starts_with(['-', '\\']) {
            file.new_side.push((new.start, fingerprint(line.as_bytes().get(1..).unwrap_or_default())));
        }
        let fits = match line.bytes().next() {
            Some(b'+') => new.next().map(|line| file.added.push(line)),
            Some(b'-') => old.next().map(|line| file.removed.push(line)),
            Some(b'\\') => Some(()),
            // Editors strip the space from an empty context line.
            Some(b' ') | None => old.next().and(new.next()).map(drop),
            Some(_) => None,
        };
        fits.ok_or((number, "this line does not fit the counts in its hunk's header; make the diff again"))?;
    }
    Ok(())
}
