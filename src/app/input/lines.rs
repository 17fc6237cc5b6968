//! Splits a file into lines of text, whatever its encoding and line endings, in constant memory.

use crate::position::notation::MAX_TEXT;
use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::io::{self, BufRead, BufReader, Read};

pub struct Line {
    pub number: u64,
    /// Cut short if it is too long.
    pub text: String,
    pub too_long: bool,
}

pub struct Lines {
    source: Box<dyn BufRead>,
    count: u64,
    after_return: bool,
}

impl Lines {
    pub fn new(source: Box<dyn Read>) -> io::Result<Self> {
        let mut source = BufReader::new(source);
        let encoding = match source.fill_buf()? {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return Err(unreadable("UTF-32 text")),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => return Err(unreadable("a workbook")),
            [0x1f, 0x8b, ..] => return Err(unreadable("compressed")),
            [0xff, 0xfe, ..] | [1..0x80, 0, ..] => Some(UTF_16LE),
            [0xfe, 0xff, ..] | [0, 1..0x80, ..] => Some(UTF_16BE),
            _ => None,
        };
        let source: Box<dyn BufRead> = match encoding {
            None => Box::new(source),
            Some(_) => Box::new(BufReader::new(
                encoding_rs_io::DecodeReaderBytesBuilder::new().encoding(encoding).build(source),
            )),
        };
        Ok(Self { source, count: 0, after_return: false })
    }

    pub fn next(&mut self) -> io::Result<Option<Line>> {
        let (mut bytes, mut too_long) = (Vec::new(), false);
        loop {
            let buffer = self.source.fill_buf()?;
            if std::mem::take(&mut self.after_return) && buffer.first() == Some(&b'\n') {
                self.source.consume(1);
                continue;
            }
            if buffer.is_empty() && bytes.is_empty() {
                return Ok(None);
            }
            let end = buffer.iter().position(|&byte| byte == b'\n' || byte == b'\r');
            let part = &buffer[..end.unwrap_or(buffer.len())];
            too_long |= bytes.len() + part.len() > MAX_TEXT;
            bytes.extend_from_slice(&part[..part.len().min(MAX_TEXT - bytes.len())]);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let (used, is_done) = (part.len() + usize::from(end.is_some()), end.is_some() || buffer.is_empty());
            self.source.consume(used);
            if is_done {
                break;
            }
        }
        self.count += 1;
        // What is not UTF-8 is most likely from a spreadsheet on Windows.
        let mut text = String::from_utf8(bytes)
            .unwrap_or_else(|error| WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into());
        text.retain(|symbol| !matches!(symbol, '\u{feff}' | '\u{200b}' | '\u{1a}'));
        Ok(Some(Line { number: self.count, text, too_long }))
    }
}

fn unreadable(what: &str) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        format!("it is {what}. Save it as CSV or plain text, in UTF-8 or UTF-16"),
    )
}
