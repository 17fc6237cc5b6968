//! Splits a file into lines of text, whatever its encoding and line endings, in constant memory.

use crate::position::notation::MAX_TEXT;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

pub struct Line {
    pub number: u64,
    pub text: String,
    /// The line is too long for one piece, and goes on in the next.
    pub goes_on: bool,
}

pub struct Lines {
    source: BufReader<Box<dyn Read>>,
    /// The source, if it is a pipe or a terminal.
    live: Option<File>,
    count: u64,
    after_return: bool,
    bytes: Vec<u8>,
}

impl Lines {
    pub fn of_file(file: File) -> io::Result<Self> {
        let live = (!file.metadata()?.is_file()).then(|| file.try_clone()).transpose()?;
        Ok(Self { live, ..Self::new(Box::new(file))? })
    }

    pub fn new(source: Box<dyn Read>) -> io::Result<Self> {
        let mut source = BufReader::with_capacity(MAX_TEXT, source);
        let start = source.fill_buf()?;
        if let [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] | [0x1f, 0x8b, ..] = start {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "it is a workbook, or compressed. Save it as CSV or plain text",
            ));
        }
        let encoding = match start {
            // The libraries know UTF-16 only by its mark, which some programs leave out.
            [1..0x80, 0, ..] => Some(UTF_16LE),
            [0, 1..0x80, ..] => Some(UTF_16BE),
            _ => Encoding::for_bom(start).map(|(encoding, _)| encoding),
        };
        // The decoder would wait for three bytes of its own, and a live pipe's first line may have two.
        if encoding.is_some() {
            source = BufReader::new(Box::new(DecodeReaderBytesBuilder::new().encoding(encoding).build(source)));
        }
        Ok(Self { source, live: None, count: 1, after_return: false, bytes: Vec::new() })
    }

    /// Whether the next line has yet to be written.
    pub fn would_wait(&self) -> bool {
        const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000 };
        let Some(live) = &self.live else { return false };
        let buffer = self.source.buffer();
        let has_line = buffer
            .strip_prefix(b"\n")
            .filter(|_| self.after_return)
            .unwrap_or(buffer)
            .iter()
            .any(|&byte| is_break(byte));
        !has_line && poll(&mut [PollFd::new(live, PollFlags::IN)], Some(&PATIENCE)) != Ok(1)
    }

    pub fn next(&mut self) -> io::Result<Option<Line>> {
        self.bytes.clear();
        let goes_on = loop {
            let buffer = self.source.fill_buf()?;
            if std::mem::take(&mut self.after_return) && buffer.first() == Some(&b'\n') {
                self.source.consume(1);
                continue;
            } else if buffer.is_empty() && self.bytes.is_empty() {
                return Ok(None);
            }
            let buffer = &buffer[..buffer.len().min(MAX_TEXT + 1 - self.bytes.len())];
            let end = buffer.iter().position(|&byte| is_break(byte));
            let part = &buffer[..end.unwrap_or(buffer.len())];
            self.bytes.extend_from_slice(part);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let (used, is_ended) = (part.len() + usize::from(end.is_some()), end.is_some() || buffer.is_empty());
            self.source.consume(used);
            if is_ended || self.bytes.len() > MAX_TEXT {
                break !is_ended;
            }
        };
        let number = self.count;
        self.count += u64::from(!goes_on);
        Ok(Some(Line { number, text: text_of(&mut self.bytes), goes_on }))
    }
}

fn is_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Leaves out what cannot be seen.
fn text_of(bytes: &mut Vec<u8>) -> String {
    if bytes.iter().fold(false, |found, &byte| found | (byte == 0) | (byte == 0x1a)) {
        bytes.retain(|byte| !matches!(byte, 0 | 0x1a));
    }
    if bytes.is_ascii() {
        return String::from_utf8_lossy(bytes).into();
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector
        .guess(None, Utf8Detection::Allow)
        .decode_without_bom_handling(bytes)
        .0
        .replace(['\u{feff}', '\u{200b}'], "")
}
