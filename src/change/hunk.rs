//! The text of a diff, row by row.

/// Some changed lines, with the unchanged ones around them.
#[derive(Debug)]
pub struct Hunk {
    pub rows: Vec<Row>,
}

#[derive(Debug)]
pub struct Row {
    pub kind: RowKind,
    /// Without its sign and line end. Empty where the source must not be published.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowKind {
    Removed { old: u32 },
    Added { new: u32 },
    Context { old: u32, new: u32 },
}

impl RowKind {
    /// Its line in the new file.
    pub fn new_line(self) -> Option<u32> {
        match self {
            Self::Added { new } | Self::Context { new, .. } => Some(new),
            Self::Removed { .. } => None,
        }
    }
}
