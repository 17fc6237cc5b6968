//! The bytes of a checkpoint: a mark, a version, the run's accounts, the method's state, and a checksum of all that.

use crate::game::Bound;
use crate::generate::ledger::Accounts;
use crate::method::Layout;
use crate::method::job::{Attachment, StateForm};
use crate::table::format;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

pub const MAGIC: &[u8] = b"chomp checkpoint\n";
/// Numbers are in the machine's own byte order, so the other order reads as an unknown version.
const WITH_BITMAPS: u64 = 1;
const WITH_LISTS: u64 = 2;
const BUFFER_BYTES: usize = 1 << 18;

pub struct Saved {
    pub bound: Bound,
    pub layout: Layout,
    pub stage: u32,
    pub accounts: Accounts,
    pub form: StateForm,
    pub attachments: Vec<Attachment>,
}

impl Saved {
    fn decode(version: u64, bytes: &[u8]) -> Option<Self> {
        let config = bincode::config::standard();
        let ((bound, layout, stage, accounts), used) = bincode::decode_from_slice(bytes, config).ok()?;
        let (form, attachments) = match version {
            WITH_BITMAPS => (StateForm::Bitmaps, Vec::new()),
            WITH_LISTS => (StateForm::Lists, bincode::decode_from_slice(&bytes[used..], config).ok()?.0),
            _ => return None,
        };
        Some(Self { bound, layout, stage, accounts, form, attachments })
    }
}

pub struct Writer {
    file: BufWriter<File>,
    checksum: crc32fast::Hasher,
}

impl Writer {
    pub fn create(path: &Path, saved: &Saved) -> io::Result<Self> {
        let mut head = format::encode((&saved.bound, &saved.layout, saved.stage, &saved.accounts));
        let version = match saved.form {
            StateForm::Bitmaps => WITH_BITMAPS,
            StateForm::Lists => {
                head.extend(format::encode(&saved.attachments));
                WITH_LISTS
            }
        };
        let file = BufWriter::with_capacity(BUFFER_BYTES, File::create(path)?);
        let mut writer = Self { file, checksum: crc32fast::Hasher::new() };
        writer.put(MAGIC)?;
        writer.put(bytemuck::cast_slice(&[version, head.len() as u64]))?;
        writer.put(&head).map(|()| writer)
    }

    pub fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.checksum.update(bytes);
        self.file.write_all(bytes)
    }

    pub fn finish(mut self) -> io::Result<File> {
        self.file.write_all(&self.checksum.finalize().to_le_bytes())?;
        Ok(self.file.into_inner()?)
    }
}

pub struct Reader {
    file: BufReader<File>,
    checksum: crc32fast::Hasher,
    version: u64,
    head: Vec<u8>,
}

impl Reader {
    /// Reads up to the method's state.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let file_length = file.metadata()?.len();
        let mut reader =
            Self { file: BufReader::new(file), checksum: crc32fast::Hasher::new(), version: 0, head: Vec::new() };
        let mut numbers = [0_u64; 2];
        reader.fill(&mut [0; MAGIC.len()])?;
        reader.fill(bytemuck::cast_slice_mut(&mut numbers))?;
        let [version, head_length] = numbers;
        if head_length > file_length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut head = vec![0; head_length as usize];
        reader.fill(&mut head)?;
        Ok(Self { version, head, ..reader })
    }

    pub fn fill(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.file.read_exact(bytes).map(|()| self.checksum.update(bytes))
    }

    /// Reads to the end. `None` if the checksum fails, or the version is unknown.
    pub fn finish(mut self) -> io::Result<Option<Saved>> {
        /// A checksum that follows its data makes the sum of both this constant.
        const RESIDUE: u32 = 0x2144_df1c;
        add_to_checksum(&mut self.checksum, &mut self.file)?;
        Ok((self.checksum.finalize() == RESIDUE).then(|| Saved::decode(self.version, &self.head)).flatten())
    }
}

pub fn add_to_checksum(checksum: &mut crc32fast::Hasher, mut source: impl Read) -> io::Result<()> {
    let mut buffer = vec![0; BUFFER_BYTES];
    while let count @ 1.. = source.read(&mut buffer)? {
        checksum.update(&buffer[..count]);
    }
    Ok(())
}
