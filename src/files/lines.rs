//! Splits a file into lines of text, whatever its line endings, in constant memory.

use crate::game::MAX_TEXT;
use encoding_rs_io::DecodeReaderBytes;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

pub struct Line {
    pub number: u64,
    pub text: String,
    /// The line is too long for one piece, and goes on in the next.
    pub goes_on: bool,
}

pub struct Lines<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    /// The source, if it is a pipe or a terminal.
    live: Option<File>,
    count: u64,
    after_return: bool,
    bytes: Vec<u8>,
}

impl<'a> Lines<'a> {
    pub fn of_file(file: File) -> io::Result<Self> {
        let live = (!file.metadata()?.is_file()).then(|| file.try_clone()).transpose()?;
        Ok(Self { live, ..Self::new(Box::new(file))? })
    }

    pub fn new(source: Box<dyn Read + 'a>) -> io::Result<Self> {
        let mut source = BufReader::with_capacity(MAX_TEXT, source);
        // The decoder waits for three bytes, and a live pipe's first line may have two. No byte order mark starts in ASCII.
        if source.fill_buf()?.first().is_some_and(|first| !first.is_ascii()) {
            source = BufReader::new(Box::new(DecodeReaderBytes::new(source)));
        }
        Ok(Self { source, live: None, count: 1, after_return: false, bytes: Vec::new() })
    }

    /// Whether the next line has yet to be written.
    pub fn would_wait(&self) -> bool {
        const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000 };
        let Some(live) = &self.live else { return false };
        let buffer = self.source.buffer();
        let has_line =
            first_break(buffer.strip_prefix(b"\n").filter(|_| self.after_return).unwrap_or(buffer)).is_some();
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
            let end = first_break(buffer);
            let part = &buffer[..end.unwrap_or(buffer.len())];
            self.bytes.extend_from_slice(part);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = part.len() + usize::from(end.is_some());
            let is_ended = end.is_some() || buffer.is_empty();
            self.source.consume(used);
            if is_ended || self.bytes.len() > MAX_TEXT {
                break !is_ended;
            }
        };
        if self.bytes.contains(&0) {
            let cause = "it has zero bytes, as a workbook, a compressed file or UTF-16 with no byte order mark has. Save it as CSV or plain text, in UTF-8";
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        spell_times_signs(&mut self.bytes);
        let number = self.count;
        self.count += u64::from(!goes_on);
        Ok(Some(Line { number, text: text_of(&self.bytes), goes_on }))
    }
}

fn first_break(bytes: &[u8]) -> Option<usize> {
    memchr::memchr2(b'\n', b'\r', bytes)
}

/// Leaves out what cannot be seen.
fn text_of(bytes: &[u8]) -> String {
    const UNSEEN: [char; 3] = ['\u{1a}', '\u{feff}', '\u{200b}'];
    let text = String::from_utf8_lossy(bytes);
    if UNSEEN.iter().any(|&symbol| text.contains(symbol)) { text.replace(UNSEEN, "") } else { text.into_owned() }
}

/// Windows saves the sign in `6×13` as one byte. UTF-8 never has that byte before a digit or a space.
fn spell_times_signs(bytes: &mut [u8]) {
    const TIMES: u8 = 0xd7;
    for at in memchr::memchr(TIMES, bytes).map_or(0..0, |first| first + 1..bytes.len()) {
        if bytes[at - 1] == TIMES && bytes[at].is_ascii() {
            bytes[at - 1] = b'x';
        }
    }
}
