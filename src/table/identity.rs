//! What a table is, noted in its marker, so that it can be resumed or repaired without being told, even with no header.
//!
//! Lines are only ever added, and each has a checksum. Readers need none of them.

use super::directory::{Lock, MARKER};
use super::format::Header;
use crate::coding;
use crate::error::{Error, Result};
use crate::game::Bound;
use crate::system::files;
use std::path::Path;

const TITLE: &str = "This directory is a table of the chomp tablebase.\n";

#[derive(Clone, PartialEq, Eq)]
pub struct Identity {
    pub revision: u32,
    pub header: Header,
    /// Values that were asked for, and that the header does not name until the bits are made.
    pub wanted_values: Option<Bound>,
}

impl Identity {
    /// `None` for a table of an earlier release, or one that has lost its marker.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        match std::fs::read(path.join(MARKER)) {
            Ok(text) => Ok(Self::last_in(&text)),
            Err(cause) if files::is_absent(&cause) => Ok(None),
            Err(cause) => Err(Error::io(format_args!("read the table at {}", path.display()), cause)),
        }
    }

    fn last_in(text: &[u8]) -> Option<Self> {
        text.rsplit(|&byte| byte == b'\n').find_map(|line| {
            let bytes = hex::decode(line).ok()?;
            let (body, &checksum) = bytes.split_last_chunk()?;
            let body = (crc32fast::hash(body) == u32::from_le_bytes(checksum)).then_some(body)?;
            let (revision, current, next, values, wanted_values) = coding::decode(body)?;
            Some(Self { revision, header: Header { current, next, values }, wanted_values })
        })
    }

    pub fn write(&self, lock: &Lock) -> Result<()> {
        let text = lock.marker_text()?;
        if Self::last_in(&text).as_ref() == Some(self) {
            return Ok(());
        }
        let Header { current, next, values } = &self.header;
        let mut bytes = coding::encode((self.revision, current, next, values, &self.wanted_values));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let before = match text.last() {
            None => TITLE,
            Some(b'\n') => "",
            Some(_) => "\n",
        };
        lock.append_to_marker(&format!("{before}{}\n", hex::encode(bytes)))
    }
}
