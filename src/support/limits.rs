//! Bounds on untrusted input. Each is far above real use; `docs/formats.md` lists them.

const MIB: usize = 1 << 20;

/// Bytes in one record of a tracefile.
pub const RECORD_BYTES: usize = 4 * MIB;
/// Bytes of a plain report that must be held whole: any format but LCOV.
pub const DOCUMENT_BYTES: u64 = 8 << 30;
/// Bytes of such a report when its size is not known beforehand: gzip and standard input.
pub const STREAMED_DOCUMENT_BYTES: usize = 512 * MIB;
/// A gzip report may unpack to this many bytes, whatever its own size.
pub const UNPACKED_BYTES: u64 = 128 * MIB as u64;
/// Past [`UNPACKED_BYTES`], it may unpack to this multiple of its size. Real reports reach about 30.
pub const UNPACKED_RATIO: u64 = 200;
/// Bytes in one file of notes or counters, or in a raw profile.
pub const RAW_BYTES: u64 = 4 << 30;
/// Steps in the search for loops within lines, for each record that the notes may imply.
pub const LOOP_STEPS_PER_RECORD: usize = 16;
/// The test vectors that ran in one MC/DC decision of a raw or merged profile, times its conditions.
pub const TEST_VECTOR_VALUES: usize = 65_536;
/// Depth of XML elements. JSON has the same bound, from its parser.
pub const NESTING: usize = 128;
/// Lines and tags in a function table or a genhtml page: enough for 300,000 source lines.
pub const PAGE_PARTS: usize = 3_000_000;
/// Bytes in a source file or a Markdown note.
pub const SOURCE_BYTES: u64 = 32 * MIB as u64;
/// Bytes in a source path.
pub const PATH_BYTES: usize = 4096;
/// Of a Cobertura report's `<source>` folders, how many a file is looked for in.
pub const SOURCE_FOLDERS: usize = 1000;
/// Branches or conditions on one line, in formats that give a number instead of a list.
pub const OUTCOMES_PER_LINE: u64 = 65_536;
/// Records that one report may imply through ranges and numbers, beyond one for each of its bytes.
pub const IMPLIED_RECORDS: usize = 4_000_000;

/// A byte count as messages give it.
pub fn in_mib(bytes: u64) -> String {
    format!("{} MiB", bytes / MIB as u64)
}
