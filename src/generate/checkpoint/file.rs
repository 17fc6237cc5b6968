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
        if ![WITH_BITMAPS, WITH_LISTS].contains(&version) {
            return None;
        }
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
        let file = BufWriter::with_capacity(BUFFER_BYTES, crate::system::files::create_anew(path)?);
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

/// What a file turns out to be.
pub enum Contents {
    Whole(Box<Saved>),
    /// Its checksum holds, but this version cannot read it.
    Later,
    Damaged,
}

/// Reads a whole file. Damage to the mark alone does no harm, since the checksum is taken with the right one.
pub fn examine(path: &Path) -> io::Result<Contents> {
    let is_cut = |cause: &io::Error| cause.kind() == io::ErrorKind::UnexpectedEof;
    match Reader::after_mark(path).and_then(Reader::passes_checksum) {
        Ok(true) => {}
        Err(cause) if !is_cut(&cause) => return Err(cause),
        _ => return Ok(Contents::Damaged),
    }
    match Reader::open(path) {
        Ok((_, Some(saved))) => Ok(Contents::Whole(saved.into())),
        Err(cause) if !is_cut(&cause) => Err(cause),
        _ => Ok(Contents::Later),
    }
}

pub struct Reader {
    file: BufReader<File>,
    checksum: crc32fast::Hasher,
}

impl Reader {
    fn after_mark(path: &Path) -> io::Result<Self> {
        let mut reader = Self { file: BufReader::new(File::open(path)?), checksum: crc32fast::Hasher::new() };
        reader.file.read_exact(&mut [0; MAGIC.len()])?;
        reader.checksum.update(MAGIC);
        Ok(reader)
    }

    /// Reads up to the method's state, and gives what came before it unless that is in an unknown form.
    pub fn open(path: &Path) -> io::Result<(Self, Option<Saved>)> {
        let mut reader = Self::after_mark(path)?;
        let mut numbers = [0_u64; 2];
        reader.fill(bytemuck::cast_slice_mut(&mut numbers))?;
        let [version, head_length] = numbers;
        let mut head = Vec::new();
        reader.file.by_ref().take(head_length).read_to_end(&mut head)?;
        reader.checksum.update(&head);
        Ok((reader, Saved::decode(version, &head)))
    }

    pub fn fill(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.file.read_exact(bytes).map(|()| self.checksum.update(bytes))
    }

    /// Reads to the end, and tests the checksum.
    pub fn passes_checksum(mut self) -> io::Result<bool> {
        /// A checksum that follows its data makes the sum of both this constant.
        const RESIDUE: u32 = 0x2144_df1c;
        add_to_checksum(&mut self.checksum, &mut self.file)?;
        Ok(self.checksum.finalize() == RESIDUE)
    }
}

pub fn add_to_checksum(checksum: &mut crc32fast::Hasher, mut source: impl Read) -> io::Result<()> {
    let mut buffer = vec![0; BUFFER_BYTES];
    while let count @ 1.. = source.read(&mut buffer)? {
        checksum.update(&buffer[..count]);
    }
    Ok(())
}
