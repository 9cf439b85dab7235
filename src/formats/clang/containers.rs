//! Opens the files that hold other files: static libraries, macOS's universal programs, and HIP's bundles for GPUs.

use memchr::memmem;
use object::read::archive::ArchiveFile;
use object::read::macho::{FatArch, MachOFatFile32, MachOFatFile64};
use object::{FileKind, ReadRef};

use super::bytes::Cursor;
use super::sections::Sections;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
/// On macOS, bitcode has a wrapper.
const WRAPPED_BITCODE_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const PACKED_BUNDLE_MAGIC: &[u8] = b"CCOB";

/// The limit on nesting: a universal file can hold static libraries, whose objects hold bundles.
const DEEPEST: usize = 4;

/// A program, a library or an object, by itself or inside another file.
pub enum Image<'b> {
    Instrumented(Sections<'b>),
    /// An object from `-flto`.
    Bitcode(&'b [u8]),
    /// HIP's code for GPUs after `--offload-compress`, beside instrumented code for the host.
    PackedDeviceCode,
    Damaged,
}

/// Calls `visit` with each image in `file` that may have coverage data, and its name if it is a member of an archive.
pub fn for_each_image<'b>(file: impl ReadRef<'b>, visit: &mut dyn FnMut(Option<&str>, Image<'b>)) {
    let whole = Part { file, offset: 0, size: file.len().unwrap_or(0) };
    open(whole, None, 0, visit);
}

fn open<'b>(
    part: Part<impl ReadRef<'b>>,
    member: Option<&str>,
    depth: usize,
    visit: &mut dyn FnMut(Option<&str>, Image<'b>),
) {
    if depth > DEEPEST || open_whole(part, member, depth, visit).is_none() {
        visit(member, Image::Damaged);
    }
}

/// Visits the images in `part`. Returns `None` if it is damaged.
fn open_whole<'b>(
    part: Part<impl ReadRef<'b>>,
    member: Option<&str>,
    depth: usize,
    visit: &mut dyn FnMut(Option<&str>, Image<'b>),
) -> Option<()> {
    let head = part.read_bytes_at(0, part.size.min(16)).ok()?;
    if head.starts_with(BITCODE_MAGIC) || head.starts_with(WRAPPED_BITCODE_MAGIC) {
        visit(member, Image::Bitcode(part.read_bytes_at(0, part.size).ok()?));
        return Some(());
    }
    let slices: Vec<(u64, u64)> = match FileKind::parse(part) {
        // The members of a thin archive are files of their own.
        _ if head.starts_with(b"!<thin>") || head == b"!<arch>\n" => return Some(()),
        Ok(FileKind::Archive) => {
            for member in ArchiveFile::parse(part).ok()?.members() {
                let member = member.ok()?;
                open(part.inner(member.file_range())?, Some(&String::from_utf8_lossy(member.name())), depth + 1, visit);
            }
            return Some(());
        }
        Ok(FileKind::MachOFat32) => {
            MachOFatFile32::parse(part).ok()?.arches().iter().map(FatArch::file_range).collect()
        }
        Ok(FileKind::MachOFat64) => {
            MachOFatFile64::parse(part).ok()?.arches().iter().map(FatArch::file_range).collect()
        }
        Ok(FileKind::CoffImport | FileKind::DyldCache) => return Some(()),
        Ok(kind) => return open_binary(Sections::read(part, kind)?, member, depth, visit),
        // An archive may hold any file. One that is empty or starts with zeros is what a failed build leaves.
        Err(_) => return (member.is_some() || !is_stump(head)).then_some(()),
    };
    for range in without_overlap(slices)? {
        open(part.inner(range)?, member, depth + 1, visit);
    }
    Some(())
}

/// Whether these first bytes are all zeros, or start like a binary file, as a truncated one does.
fn is_stump(head: &[u8]) -> bool {
    let starts: [&[u8]; 6] =
        [b"\xca\xfe\xba\xbe\0\0\0", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"!<arch>", b"\x64\x86", b"MZ\x78\0"];
    head.iter().all(|&byte| byte == 0) || starts.iter().any(|start| head.starts_with(start) || start.starts_with(head))
}

fn open_binary<'b>(
    sections: Sections<'b>,
    member: Option<&str>,
    depth: usize,
    visit: &mut dyn FnMut(Option<&str>, Image<'b>),
) -> Option<()> {
    let is_instrumented = !sections.file_lists.is_empty();
    for &bundles in &sections.device_code {
        if bundles.starts_with(PACKED_BUNDLE_MAGIC) && is_instrumented {
            visit(member, Image::PackedDeviceCode);
        }
        let whole = Part { file: bundles, offset: 0, size: bundles.len() as u64 };
        for range in without_overlap(bundled_files(bundles)?)? {
            open(whole.inner(range)?, member, depth + 1, visit);
        }
    }
    if is_instrumented {
        visit(member, Image::Instrumented(sections));
    }
    Some(())
}

/// The offset and size of each file in a section of bundles. The entry for the host is empty.
fn bundled_files(section: &[u8]) -> Option<Vec<(u64, u64)>> {
    let (mut files, mut unread) = (Vec::new(), Cursor::little_endian(section));
    while let Some(distance) = memmem::find(unread.rest, BUNDLE_MAGIC) {
        let start = (section.len() - unread.rest.len() + distance) as u64;
        unread.take((distance + BUNDLE_MAGIC.len()) as u64)?;
        for _ in 0..unread.u64()? {
            let (offset, size, name_bytes) = (unread.u64()?, unread.u64()?, unread.u64()?);
            unread.take(name_bytes)?;
            files.extend((size > 0).then_some((start.checked_add(offset)?, size)));
        }
    }
    Some(files)
}

/// Sorts the ranges. `None` if any overlap, since a small file could then expand to a huge amount of work.
fn without_overlap(mut ranges: Vec<(u64, u64)>) -> Option<Vec<(u64, u64)>> {
    ranges.sort_unstable();
    ranges.windows(2).all(|pair| pair[0].0.saturating_add(pair[0].1) <= pair[1].0).then_some(ranges)
}

/// A stretch of a file, which reads as a file of its own.
#[derive(Clone, Copy)]
struct Part<R> {
    file: R,
    offset: u64,
    size: u64,
}

impl<R: Copy> Part<R> {
    fn inner(self, (offset, size): (u64, u64)) -> Option<Self> {
        (offset.checked_add(size)? <= self.size).then(|| Self { file: self.file, offset: self.offset + offset, size })
    }
}

impl<'b, R: ReadRef<'b>> ReadRef<'b> for Part<R> {
    fn len(self) -> Result<u64, ()> {
        Ok(self.size)
    }

    fn read_bytes_at(self, offset: u64, size: u64) -> Result<&'b [u8], ()> {
        self.file.read_bytes_at(self.inner((offset, size)).ok_or(())?.offset, size)
    }

    fn read_bytes_at_until(self, range: std::ops::Range<u64>, delimiter: u8) -> Result<&'b [u8], ()> {
        let inner = self.inner((range.start, range.end.checked_sub(range.start).ok_or(())?)).ok_or(())?;
        self.file.read_bytes_at_until(inner.offset..inner.offset + inner.size, delimiter)
    }
}
