//! What a diff does to one file.

use encoding_rs::Encoding;

use super::hunk::{Hunk, Row, RowKind};
use crate::model::SourcePath;
use crate::support::text;

#[derive(Clone, Debug, Default)]
pub struct FileDiff {
    /// `None` for a new file.
    pub old: Option<SourcePath>,
    /// `None` for a deleted file.
    pub new: Option<SourcePath>,
    /// The added lines of the new file and the removed lines of the old one, each sorted.
    pub added: Vec<u32>,
    pub removed: Vec<u32>,
    /// Whether it only counts as new because its submodule lacks the commit to compare with.
    pub lacks_base: bool,
    hunks: Vec<Vec<RowKind>>,
    /// A line for each row, in the file's own encoding.
    text: Vec<u8>,
}

impl FileDiff {
    pub fn new(old: Option<SourcePath>, new: Option<SourcePath>) -> Self {
        Self { old, new, ..Self::default() }
    }

    pub(super) fn start_hunk(&mut self) {
        self.hunks.push(Vec::new());
    }

    pub(super) fn push(&mut self, kind: RowKind, line: &[u8]) {
        match kind {
            RowKind::Added { new } => self.added.push(new),
            RowKind::Removed { old } => self.removed.push(old),
            RowKind::Context { .. } => {}
        }
        self.hunks.last_mut().into_iter().for_each(|rows| rows.push(kind));
        self.text.extend(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line));
        self.text.push(b'\n');
    }

    /// The lines that the hunks show of the new file.
    pub fn new_side(&self) -> impl Iterator<Item = (u32, &[u8])> {
        self.hunks.iter().flatten().zip(lines(&self.text)).filter_map(|(kind, line)| Some((kind.new_line()?, line)))
    }

    /// Renumbers the new side as a compiler would, which unlike git ends a line at a lone CR. `None` if they agree.
    pub fn by_compiler_lines(&self, source: &[u8]) -> Option<Self> {
        let mut starts = vec![0, 1];
        for line in lines(source) {
            starts.push(starts[starts.len() - 1] + 1 + memchr::memchr_iter(b'\r', line).count() as u32);
        }
        if text::is_utf16(source) || starts[starts.len() - 1] as usize == starts.len() - 1 {
            return None;
        }
        let start = |line: u32| starts.get(line as usize).copied().unwrap_or(u32::MAX);
        let whole = |&line: &u32| starts.get(line as usize..line as usize + 2).map_or(0..0, |ends| ends[0]..ends[1]);
        let mut moved = Self { added: self.added.iter().flat_map(whole).collect(), ..self.clone() };
        for row in moved.hunks.iter_mut().flatten() {
            if let RowKind::Added { new } | RowKind::Context { new, .. } = row {
                *new = start(*new);
            }
        }
        Some(moved)
    }

    /// The hunks with their text decoded. Without an `encoding`, it is guessed.
    pub fn hunks(&self, encoding: Option<&'static Encoding>) -> Vec<Hunk> {
        let text = encoding.map_or_else(|| text::decode(&self.text), |encoding| encoding.decode(&self.text).0);
        let mut lines = text.lines();
        let mut row = |&kind: &RowKind| Row { kind, text: lines.next().unwrap_or_default().into() };
        self.hunks.iter().map(|kinds| Hunk { rows: kinds.iter().map(&mut row).collect() }).collect()
    }

    /// Where a line of the old file is now; `None` if it was changed or deleted.
    pub fn follow(&self, old_line: u32) -> Option<u32> {
        let rank = old_line.checked_sub(self.removed.binary_search(&old_line).err()? as u32)?;
        // It is the `rank`th line that was not added. Search for how many added lines come before it.
        let (mut low, mut high) = (0, self.added.len());
        while low < high {
            let middle = (low + high) / 2;
            if self.added[middle].saturating_sub(middle as u32) <= rank { low = middle + 1 } else { high = middle }
        }
        rank.checked_add(low as u32)
    }
}

/// Splits text into lines as git does, and drops the line ends.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\n").unwrap_or(line));
    lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line))
}

#[cfg(test)]
mod tests {
    use crate::change::Diff;
    use crate::change::hunk::RowKind::{Added, Context, Removed};

    #[test]
    fn rows_keep_their_numbers_and_their_files_encoding() {
        let diff = Diff::parse(b"--- a/a.c\n+++ b/a.c\n@@ -4,2 +7,2 @@\n\r\n-// caf\xe9\r\n+// th\xe9\r\n").unwrap();
        let rows = diff.files[0].hunks(None).remove(0).rows;
        assert_eq!(
            rows.iter().map(|row| (row.kind, row.text.as_str())).collect::<Vec<_>>(),
            [(Context { old: 4, new: 7 }, ""), (Removed { old: 5 }, "// café"), (Added { new: 8 }, "// thé")]
        );
    }
}
