//! Finds the sections with coverage data in one ELF, Mach-O, PE or COFF file, and reads no more of it than those.

use object::read::elf::{FileHeader, SectionHeader};
use object::{Endianness, FileKind, Object, ObjectKind, ObjectSection, ReadRef, elf, macho};

/// What a section holds.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    FileLists,
    Functions,
    Names,
    Counters,
    Bitmaps,
    /// The records that a raw profile repeats.
    Records,
    /// With `-profile-correlate=binary`, the records that a raw profile leaves out.
    CorrelatedRecords,
    DeviceCode,
}

impl Content {
    /// A section has one name in ELF and Mach-O, and another in COFF, where objects add `$M` as a sort key.
    fn of(name: &[u8]) -> Option<Self> {
        Some(match name.strip_suffix(b"$M").unwrap_or(name) {
            b"__llvm_covmap" | b".lcovmap" => Self::FileLists,
            b"__llvm_covfun" | b".lcovfun" => Self::Functions,
            b"__llvm_prf_names" | b".lprfn" | b"__llvm_covnames" | b".lcovn" => Self::Names,
            b"__llvm_prf_cnts" | b".lprfc" => Self::Counters,
            b"__llvm_prf_bits" | b".lprfb" => Self::Bitmaps,
            // This section has no COFF name, since on Windows it is merged with other data.
            b"__llvm_prf_data" => Self::Records,
            b"__llvm_covdata" | b".lcovd" => Self::CorrelatedRecords,
            b".hip_fatbin" | b".hip_fat" => Self::DeviceCode,
            _ => return None,
        })
    }
}

/// The length of the longest section name above, with its terminating zero.
const NAME_BYTES: usize = 17;

struct Section {
    content: Content,
    address: u64,
    /// Its offset and its size, unless the file has only its header.
    range: Option<(u64, u64)>,
}

/// What a file's headers say.
struct Headers {
    endian: Endianness,
    is_linked: bool,
    is_for_gpu: bool,
    is_debug_information: bool,
    build_id: Vec<u8>,
    sections: Vec<Section>,
}

/// The coverage data of a program, a library or an object. An object has a section for each of its functions.
pub struct Sections<'b> {
    pub(super) endian: Endianness,
    pub(super) is_linked: bool,
    pub(super) is_for_gpu: bool,
    pub(super) build_id: Vec<u8>,
    pub(super) file_lists: Vec<&'b [u8]>,
    pub(super) functions: Vec<&'b [u8]>,
    pub(super) names: Vec<&'b [u8]>,
    pub(super) record_bytes: Option<u64>,
    pub(super) correlation: Option<Correlation>,
    /// HIP's bundles of code for GPUs.
    pub(super) device_code: Vec<&'b [u8]>,
}

/// The function records that a program built with `-profile-correlate=binary` holds, and its raw profiles omit.
#[derive(Clone)]
pub struct Correlation {
    pub(super) records: Vec<u8>,
    /// The addresses of the counters section and of the bitmaps section.
    pub(super) addresses: [u64; 2],
}

impl<'b> Sections<'b> {
    /// `None` if the file is damaged. One that is not instrumented has empty lists.
    pub(super) fn read(file: impl ReadRef<'b>, kind: FileKind) -> Option<Self> {
        let mut headers = match kind {
            FileKind::Elf32 => elf_headers::<elf::FileHeader32<Endianness>>(file)?,
            FileKind::Elf64 => elf_headers::<elf::FileHeader64<Endianness>>(file)?,
            _ => other_headers(file)?,
        };
        // Separate debug information has the sections of its program, but not their contents.
        let lacks_names = |section: &Section| section.content == Content::Names && section.range.is_none();
        if headers.is_debug_information || headers.sections.iter().any(lacks_names) {
            headers.sections.clear();
        }
        let Headers { endian, is_linked, is_for_gpu, build_id, sections, .. } = headers;
        let with = |content: Content| sections.iter().filter(move |section| section.content == content);
        let contents = |content| read_together(file, &with(content).filter_map(|one| one.range).collect::<Vec<_>>());
        let address = |content| with(content).next().map_or(0, |section| section.address);
        let correlation = contents(Content::CorrelatedRecords)?.first().map(|records| {
            // On Windows, the linker starts each of these sections with a marker of one byte.
            let marker = if matches!(kind, FileKind::Pe32 | FileKind::Pe64) { 1 } else { 0 };
            let addresses = [Content::Counters, Content::Bitmaps].map(|content| address(content).wrapping_add(marker));
            Correlation { records: records.to_vec(), addresses }
        });
        Some(Self {
            endian,
            is_linked,
            is_for_gpu,
            build_id,
            file_lists: contents(Content::FileLists)?,
            functions: contents(Content::Functions)?,
            names: contents(Content::Names)?,
            record_bytes: with(Content::Records).next().and_then(|section| section.range).map(|(_, size)| size),
            correlation,
            device_code: contents(Content::DeviceCode)?,
        })
    }
}

/// The thousands of small sections of an object lie side by side, so one read gets them all.
fn read_together<'b>(file: impl ReadRef<'b>, ranges: &[(u64, u64)]) -> Option<Vec<&'b [u8]>> {
    let start = ranges.iter().map(|(offset, _)| *offset).min().unwrap_or(0);
    let length = ranges.iter().map(|(offset, size)| (offset - start).saturating_add(*size)).max().unwrap_or(0);
    let total = ranges.iter().fold(0u64, |total, (_, size)| total.saturating_add(*size));
    // Reject overlapping sections, with which a small file could expand to a huge amount of data.
    let all = file.read_bytes_at(start, length).ok().filter(|_| total <= length)?;
    ranges.iter().map(|(offset, size)| all.read_bytes_at(offset - start, *size).ok()).collect()
}

/// Parses ELF headers directly, since `object::File` would also read the symbols, and each section name separately.
fn elf_headers<'b, Elf: FileHeader<Endian = Endianness>>(file: impl ReadRef<'b>) -> Option<Headers> {
    let header = Elf::parse(file).ok()?;
    let endian = header.endian().ok()?;
    let table = header.section_headers(endian, file).ok()?;
    let names = match table {
        [] => &[],
        _ => table.get(header.shstrndx(endian, file).ok()? as usize)?.data(endian, file).ok()?,
    };
    let (mut sections, mut build_id) = (Vec::new(), None);
    for section in table {
        let name = names.get(section.sh_name(endian) as usize..)?;
        if name.starts_with(b".note.gnu.build-id\0") && build_id.is_none() {
            build_id = Some(section.notes(endian, file).ok()??.next().ok()?.map_or(&[][..], |note| note.desc()));
        }
        let short_name = name.iter().take(NAME_BYTES).position(|&byte| byte == 0).map(|length| &name[..length]);
        if let Some(content) = short_name.and_then(Content::of) {
            let (address, range) = (section.sh_addr(endian).into(), section.file_range(endian));
            sections.push(Section { content, address, range });
        }
    }
    Some(Headers {
        endian,
        is_linked: header.e_type(endian) != elf::ET_REL,
        is_for_gpu: header.e_machine(endian) == elf::EM_AMDGPU,
        is_debug_information: false,
        build_id: build_id.unwrap_or_default().into(),
        sections,
    })
}

fn other_headers<'b>(file: impl ReadRef<'b>) -> Option<Headers> {
    let parsed = object::File::parse(file).ok()?;
    let length = file.len().ok()?;
    let is_debug_information = match &parsed {
        object::File::MachO32(file) => file.macho_header().filetype.get(file.endian()) == macho::MH_DSYM,
        object::File::MachO64(file) => file.macho_header().filetype.get(file.endian()) == macho::MH_DSYM,
        _ => false,
    };
    let mut sections = Vec::new();
    for section in parsed.sections().filter(|_| !is_debug_information) {
        // These formats have their headers first, so truncation only shows as a section that ends past the file.
        let range = section.file_range();
        if range.is_some_and(|(offset, size)| offset.saturating_add(size) > length) {
            return None;
        }
        let content = section.name_bytes().ok().and_then(Content::of);
        sections.extend(content.map(|content| Section { content, address: section.address(), range }));
    }
    Some(Headers {
        endian: parsed.endianness(),
        is_linked: parsed.kind() != ObjectKind::Relocatable,
        is_for_gpu: false,
        is_debug_information,
        // On Windows, a profile has the ID that also ties its program to the debug information.
        build_id: parsed.pdb_info().ok().flatten().map(|info| info.guid().into()).unwrap_or_default(),
        sections,
    })
}
