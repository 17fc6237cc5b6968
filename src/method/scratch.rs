//! Bytes that have gone to a file, and the checksums that guard them there.

use crate::error::{Error, ErrorKind, Remedy, Result};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Each piece of this many bytes has a checksum, so that a part can be read without the rest.
pub const PIECE: usize = 4 << 10;

pub struct ScratchFile {
    pub file: File,
    /// For messages.
    directory: PathBuf,
}

impl ScratchFile {
    /// It has no name, so even `kill -9` leaves nothing behind.
    pub fn unnamed(directory: &Path) -> Result<Arc<Self>> {
        let file = tempfile::tempfile_in(directory).map_err(|cause| failure(directory, cause))?;
        Ok(Arc::new(Self { file, directory: directory.into() }))
    }

    /// Creates it if need be.
    pub fn named(path: &Path) -> Result<Arc<Self>> {
        let directory = path.parent().unwrap_or(path);
        let open = || File::options().read(true).write(true).create(true).truncate(false).open(path);
        let file = open().and_then(|file| if crate::system::files::unshare(&file, path)? { open() } else { Ok(file) });
        Ok(Arc::new(Self { file: file.map_err(|cause| failure(directory, cause))?, directory: directory.into() }))
    }

    pub fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        self.file.read_exact_at(bytes, offset).map_err(|cause| failure(&self.directory, cause))
    }

    pub fn changed(&self) -> Error {
        let message = format!("a scratch file in {} has changed since it was written", self.directory.display());
        Error::with_remedy(ErrorKind::Io, message, Remedy::CheckDisk)
    }
}

fn failure(directory: &Path, cause: std::io::Error) -> Error {
    Error::io(format_args!("use a scratch file in {}", directory.display()), cause)
}

pub struct Spilled {
    file: Arc<ScratchFile>,
    offset: u64,
    pub length: usize,
    checksums: Box<[u32]>,
}

impl Spilled {
    pub fn write(file: Arc<ScratchFile>, offset: u64, bytes: &[u8]) -> Result<Self> {
        file.file.write_all_at(bytes, offset).map_err(|cause| failure(&file.directory, cause))?;
        Ok(Self::existing(file, offset, bytes))
    }

    /// For bytes that the file has already.
    pub fn existing(file: Arc<ScratchFile>, offset: u64, bytes: &[u8]) -> Self {
        Self { file, offset, length: bytes.len(), checksums: bytes.chunks(PIECE).map(crc32fast::hash).collect() }
    }

    /// Fills `bytes` with whole pieces, of which the first is at `start`.
    pub fn read_into(&self, start: usize, bytes: &mut [u8]) -> Result<()> {
        self.file.read_at(self.offset + start as u64, bytes)?;
        let expected = &self.checksums[start / PIECE..][..bytes.len().div_ceil(PIECE)];
        if bytes.chunks(PIECE).map(crc32fast::hash).eq(expected.iter().copied()) {
            Ok(())
        } else {
            Err(self.file.changed())
        }
    }
}
