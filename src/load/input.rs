//! Opens one input, unpacks it, and hands it to the reader for its format.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::damage::{self, Name};
use super::discover::Input;
use super::outcome::ReadResult;
use super::raw::emptied_program;
use super::stored::files::is_stored;
use crate::formats::{self, HEAD_BYTES, Kind, Origin, Raw, Reading, Sink, Unreadable, Vouched};
use crate::model::Code;
use crate::support::files::FileDate;
use crate::support::{limits, text};

const BESIDE_LCOV: &str = "covsite does not read this format, and takes the lcov.info beside it for the same run";

const NEEDS_FOLDER: &str = "this is one file of `covsite run`; give its folder, or an export of that";

type Stream = Box<dyn Read + Send>;

/// Whether the file is a report, or what is left of one.
pub fn may_be_report(path: &Path) -> bool {
    let input = Input::named(path);
    Opened::new(&input).is_ok_and(|opened| {
        is_stored(&opened.head)
            || formats::sniff(&opened.head, Vouched::Content) != Kind::Other
            || opened.damage(&input.label).is_some()
    })
}

/// The text of a file, unpacked.
pub fn whole_text(path: &Path) -> Result<String, Unreadable> {
    let input = Input { path: Some(path.into()), ..Input::default() };
    let opened = Opened::new(&input).map_err(|error| Unreadable::new(None, error.to_string()))?;
    Ok(text::decode(&opened.into_bytes()?).into())
}

/// What a file is, if it is part of a build folder.
pub fn raw_kind(input: &Input) -> Option<Raw> {
    by_name(input).or_else(|| {
        let head = Opened::new(input).ok()?.head;
        match formats::sniff(&head, Vouched::Content) {
            Kind::Raw(raw) => Some(raw),
            _ => emptied_program(input, &head),
        }
    })
}

pub fn by_name(input: &Input) -> Option<Raw> {
    Raw::by_extension(input.label.rsplit_once('.')?.1)
}

/// Reads one input. If `passing_over` gives a reason, reports are skipped unless the user named them directly.
pub fn read(input: &Input, passing_over: Option<&'static str>, sink: &dyn Sink) -> Vec<ReadResult> {
    let (label, is_named) = (&input.label, input.is_named());
    let skipped = |reason| vec![ReadResult::Skipped(reason, label.clone())];
    if let Some(raw) = by_name(input) {
        return vec![ReadResult::Raw(raw)];
    }
    let opened = match Opened::new(input) {
        Ok(opened) => opened,
        Err(error) => return vec![ReadResult::error(Code::Unreadable, label, error.to_string())],
    };
    if let Some(raw) = emptied_program(input, &opened.head) {
        return vec![ReadResult::Raw(raw)];
    }
    if is_stored(&opened.head) {
        return match passing_over.filter(|_| !is_named) {
            Some(reason) => skipped(reason),
            None if input.file().is_file() => vec![ReadResult::Stored],
            None => vec![ReadResult::error(Code::NeedsConversion, label, NEEDS_FOLDER)],
        };
    }
    let mut reading = Reading::new(sink, Origin { date: FileDate::of(input.file()), ..input.origin() });
    let trust = match Name::of(label) {
        _ if is_named => Vouched::User,
        Name::Other => Vouched::Content,
        Name::Possible | Name::Usual => Vouched::Name,
    };
    let kind = formats::sniff(&opened.head, trust);
    let is_blank = opened.is_whole() && opened.head.trim_ascii().is_empty();
    let mut damage = (kind == Kind::Other).then(|| opened.damage(label)).flatten();
    let mut read = |opened: Opened| {
        let bytes = opened.read_as(kind, &mut reading)?;
        damage = bytes
            .filter(|_| reading.format.is_none())
            .and_then(|bytes| damage::judge(label, &text::decode(&bytes), true));
        Ok(())
    };
    let result = match (kind, &opened.cut_short) {
        (Kind::Raw(Raw::GcovText), _) if is_named => read(opened),
        (Kind::Raw(raw), _) if opened.size.is_some() || raw == Raw::GcovText => return vec![ReadResult::Raw(raw)],
        (Kind::Raw(_), _) if is_named => {
            return vec![ReadResult::error(
                Code::NeedsConversion,
                label,
                "this is a compiler's raw data; give its build folder, unpacked",
            )];
        }
        (Kind::Raw(_), _) => return Vec::new(),
        (Kind::Unread(advice) | Kind::Foreign { advice, .. }, _) if is_named => {
            return vec![ReadResult::error(Code::NeedsConversion, label, advice)];
        }
        (Kind::Unread(advice), _) => return skipped(advice),
        (Kind::Foreign { comes_with_lcov: true, .. }, _) if input.beside("lcov.info").is_some() => {
            return skipped(BESIDE_LCOV);
        }
        (Kind::Foreign { advice, .. }, _) => return vec![ReadResult::warning(Code::UnreadFormat, label, advice)],
        (Kind::Other, Some(error)) => Err(Unreadable::new(None, error.to_string())),
        (Kind::Other, None) => Ok(()),
        _ => match passing_over.filter(|_| !is_named) {
            Some(reason) => return skipped(reason),
            None => read(opened),
        },
    };
    if result.is_err() || reading.format.is_some() {
        return ReadResult::of(label, reading, result);
    }
    match damage {
        _ if !is_named => damage.into_iter().collect(),
        _ if is_blank => vec![ReadResult::error(Code::EmptyReport, label, damage::EMPTY)],
        Some(ReadResult::Suspicion(fault)) => vec![ReadResult::error(Code::Unreadable, label, fault.message)],
        _ => vec![ReadResult::error(
            Code::Unreadable,
            label,
            format!("this is no coverage report; covsite reads {}", formats::Format::all_in_words()),
        )],
    }
}

/// An input whose first bytes have been read.
struct Opened {
    head: Vec<u8>,
    /// The error that ended the head early.
    cut_short: Option<io::Error>,
    rest: Stream,
    /// The size, if it is known before reading.
    size: Option<u64>,
}

impl Opened {
    fn new(input: &Input) -> io::Result<Self> {
        let Some(path) = &input.path else { return Ok(Self::unpacked(Box::new(io::stdin()), None)) };
        let file = File::open(path)?;
        let size = Some(file.metadata()?).filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        Ok(Self::unpacked(Box::new(file), size))
    }

    fn start(mut rest: Stream, size: Option<u64>) -> Self {
        let mut head = Vec::with_capacity(HEAD_BYTES);
        let cut_short = rest.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head).err();
        Self { head, cut_short, rest, size }
    }

    fn unpacked(stream: Stream, size: Option<u64>) -> Self {
        let plain = Self::start(stream, size);
        if !plain.head.starts_with(&[0x1f, 0x8b]) {
            return plain;
        }
        let packed = BufReader::new(Counted { inner: plain.into_stream(), bytes: 0 });
        Self::start(Box::new(Unpacker { decoder: MultiGzDecoder::new(packed), unpacked: 0 }), None)
    }

    fn is_whole(&self) -> bool {
        self.cut_short.is_none() && self.head.len() < HEAD_BYTES
    }

    fn damage(&self, label: &str) -> Option<ReadResult> {
        damage::judge(label, &formats::head_text(&self.head), self.is_whole())
    }

    fn into_stream(self) -> Stream {
        let head = io::Cursor::new(self.head);
        match self.cut_short {
            Some(error) => Box::new(head.chain(Failing(Some(error)))),
            None => Box::new(head.chain(self.rest)),
        }
    }

    /// Reads the input as a report of this `kind`. Returns its bytes, unless it was streamed.
    fn read_as(self, kind: Kind, reading: &mut Reading<'_>) -> Result<Option<Vec<u8>>, Unreadable> {
        if kind == Kind::Lcov && !text::is_utf16(&self.head) {
            return formats::lcov::read(self.into_stream(), reading).map(|()| None);
        }
        let bytes = self.into_bytes()?;
        formats::read_document(kind, &text::decode(&bytes), reading)?;
        Ok(Some(bytes))
    }

    fn into_bytes(self) -> Result<Vec<u8>, Unreadable> {
        let limit = if self.size.is_some() { limits::DOCUMENT_BYTES } else { limits::STREAMED_DOCUMENT_BYTES as u64 };
        let too_large = || {
            let limit = limits::in_mib(limit);
            Unreadable::new(
                None,
                format!("it is past the size limit of {limit}; give it as a plain file, or as an LCOV tracefile"),
            )
        };
        let size = self.size.unwrap_or(0);
        let mut bytes = Vec::new();
        if size > limit || bytes.try_reserve_exact(size as usize + 1).is_err() {
            return Err(too_large());
        }
        let mut stream = self.into_stream();
        stream
            .by_ref()
            .take(limit)
            .read_to_end(&mut bytes)
            .map_err(|error| Unreadable::new(None, error.to_string()))?;
        if stream.read(&mut [0]).is_ok_and(|more| more > 0) {
            return Err(too_large());
        }
        Ok(bytes)
    }
}

/// A reader that fails once with the stored error, and then reports the end of input.
struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

struct Counted {
    inner: Stream,
    bytes: u64,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&read| self.bytes += read as u64)
    }
}

/// Unpacks gzip, and fails if the compression ratio is higher than that of any real report.
struct Unpacker {
    decoder: MultiGzDecoder<BufReader<Counted>>,
    unpacked: u64,
}

impl Read for Unpacker {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let packed = self.decoder.get_ref().get_ref().bytes;
        if self.unpacked > limits::UNPACKED_BYTES.max(packed * limits::UNPACKED_RATIO) {
            let (size, ratio) = (limits::in_mib(limits::UNPACKED_BYTES), limits::UNPACKED_RATIO);
            let message = format!(
                "it unpacks past the decompressed size limit of {size} and {ratio} times its size; unpack it yourself if it is real"
            );
            return Err(io::Error::other(message));
        }
        // Bounded steps keep the check above frequent.
        let step = buffer.len().min(1 << 20);
        let read = self.decoder.read(&mut buffer[..step]);
        let read =
            read.map_err(|error| io::Error::other(format!("the gzip data is damaged or cut short ({error})")))?;
        self.unpacked += read as u64;
        Ok(read)
    }
}
