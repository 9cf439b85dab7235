//! Opens one input, unpacks it, and hands it to the reader for its format.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read};

use flate2::bufread::MultiGzDecoder;

use super::discover::Input;
use crate::formats::{self, Findings, Format, HEAD_BYTES, Kind, Reading, Sink, Unreadable};
use crate::model::{Code, Diagnostic, SourcePath};
use crate::support::{limits, text};

/// A report that was read.
pub struct Report {
    pub label: String,
    pub format: Format,
    pub date: Option<String>,
    pub sections: u64,
    pub warnings: Vec<Diagnostic>,
    pub page_lines: Vec<(SourcePath, u64)>,
    pub index_lines: Option<u64>,
    pub uncounted: BTreeMap<&'static str, u64>,
}

pub enum Outcome {
    /// With the error that ended it early, if one did.
    Read(Box<Report>, Option<Diagnostic>),
    Failed(Diagnostic),
    Empty(Diagnostic),
    /// Data that another tool must convert first.
    Raw(&'static str),
    /// No report; `suspect` if its name says that it should be one.
    Skipped {
        suspect: bool,
    },
}

type Stream = Box<dyn Read + Send>;

fn has_report_name(input: &Input) -> bool {
    [".info", ".lcov", ".func.txt"].iter().any(|end| input.label.trim_end_matches(".gz").ends_with(end))
}

pub fn read(input: &Input, sink: &dyn Sink) -> Outcome {
    let mut reading = Reading::new(sink, &input.label, &input.own_path);
    let diagnostic = |code, line, message: String| Diagnostic::new(code, &input.label, line, message);
    let failure = |fault: Unreadable| diagnostic(Code::Unreadable, fault.line, fault.message);
    let suspect = has_report_name(input);
    let opened = match Opened::new(input) {
        Ok(opened) => opened,
        Err(error) => return Outcome::Failed(failure(Unreadable::new(None, error.to_string()))),
    };
    let kind = formats::sniff(&opened.head, input.named);
    let is_blank = opened.cut_short.is_none() && opened.head.len() < HEAD_BYTES && opened.head.trim_ascii().is_empty();
    let result = match (kind, &opened.cut_short) {
        (Kind::Raw(advice), _) if input.named => {
            return Outcome::Failed(diagnostic(Code::NeedsConversion, None, advice.into()));
        }
        (Kind::Raw(advice), _) => return Outcome::Raw(advice),
        (Kind::Other, Some(error)) => Err(Unreadable::new(None, error.to_string())),
        (Kind::Other, None) => Ok(()),
        _ => opened.read_as(kind, &mut reading),
    };
    let (format, error) = match (result, reading.format) {
        (Ok(()), Some(format)) => (format, None),
        (Err(fault), Some(format)) if reading.findings.sections > 0 => (format, Some(failure(fault))),
        (Err(fault), _) => return Outcome::Failed(failure(fault)),
        (Ok(()), None) if is_blank && (input.named || suspect) => {
            let empty =
                diagnostic(Code::EmptyReport, None, "the file is empty; did the step that writes it fail?".into());
            return if input.named { Outcome::Failed(empty) } else { Outcome::Empty(empty) };
        }
        (Ok(()), None) if input.named => {
            return Outcome::Failed(failure(Unreadable::new(
                None,
                format!("this is no coverage report; covsite reads {}", formats::KNOWN),
            )));
        }
        (Ok(()), None) => return Outcome::Skipped { suspect },
    };
    let Findings { warnings, sections, date, page_lines, index_lines, uncounted } = reading.findings;
    let warnings = warnings.into_diagnostics(&input.label);
    Outcome::Read(
        Box::new(Report {
            label: input.label.clone(),
            format,
            date,
            sections,
            warnings,
            page_lines,
            index_lines,
            uncounted,
        }),
        error,
    )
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

    fn into_stream(self) -> Stream {
        let head = io::Cursor::new(self.head);
        match self.cut_short {
            Some(error) => Box::new(head.chain(Failing(Some(error)))),
            None => Box::new(head.chain(self.rest)),
        }
    }

    fn read_as(self, kind: Kind, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
        if kind == Kind::Lcov && !text::is_utf16(&self.head) {
            return formats::lcov::read(self.into_stream(), reading);
        }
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
        formats::read_document(kind, &text::decode_owned(bytes), reading)
    }
}

/// Yields its error once.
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

/// Unpacks gzip, and stops at data that is packed tighter than any report.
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
