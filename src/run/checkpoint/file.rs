//! The bytes of a checkpoint: a mark, a version, the run's counts, the method's state, and a checksum of all that.

use crate::coding;
use crate::game::Bound;
use crate::method::{Label, Layout, Payload, SavedParcel};
use crate::run::LayerCounts;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

pub const MAGIC: &[u8] = b"chomp checkpoint\n";
/// Numbers are in the machine's own byte order, so the other order reads as an unknown version.
const VERSION: u64 = 3;
/// Earlier releases wrote these, and did not name the payload.
const UNNAMED_STATE: u64 = 1;
const UNNAMED_LISTS: u64 = 2;
const BUFFER_BYTES: usize = 1 << 18;

#[derive(bincode::Encode, bincode::Decode)]
pub struct Saved {
    pub bound: Bound,
    pub layout: Layout,
    pub stage: u32,
    pub counts: LayerCounts,
    pub payload: Payload,
}

fn decode<T: bincode::Decode<()>>(head: &[u8]) -> Option<T> {
    bincode::decode_from_slice(head, bincode::config::standard()).ok().map(|(value, _)| value)
}

pub struct Writer {
    file: BufWriter<File>,
    checksum: crc32fast::Hasher,
}

impl Writer {
    pub fn create(path: &Path, saved: &Saved) -> io::Result<Self> {
        let head = coding::encode(saved);
        let file = BufWriter::with_capacity(BUFFER_BYTES, crate::system::files::create_anew(path)?);
        let mut writer = Self { file, checksum: crc32fast::Hasher::new() };
        writer.put(MAGIC)?;
        writer.put(bytemuck::cast_slice(&[VERSION, head.len() as u64]))?;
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
        let [version, head_length] = reader.words()?;
        let mut head = Vec::new();
        reader.file.by_ref().take(head_length).read_to_end(&mut head)?;
        reader.checksum.update(&head);
        let saved = match version {
            VERSION => decode(&head),
            UNNAMED_STATE | UNNAMED_LISTS => reader.of_earlier_release(version, &head)?,
            _ => None,
        };
        Ok((reader, saved))
    }

    fn of_earlier_release(&mut self, version: u64, head: &[u8]) -> io::Result<Option<Saved>> {
        let Some((bound, layout, stage, counts)) = decode(head) else { return Ok(None) };
        let payload = match layout {
            _ if version == UNNAMED_LISTS => {
                let [tile_width, count] = self.words()?;
                let parcel = |[born, dies, is_short, offset, length, checksum]: [u64; 6]| {
                    let label = Label { born: born as u32, dies: dies as u32, is_short: is_short == 1 };
                    SavedParcel { label, offset, length, checksum: checksum as u32 }
                };
                Payload::Lists {
                    tile_width,
                    parcels: (0..count).map(|_| self.words().map(parcel)).collect::<io::Result<_>>()?,
                }
            }
            Layout::Rows { .. } => Payload::Strands,
            Layout::Values => Payload::BarValues,
            _ => Payload::Sieve,
        };
        Ok(Some(Saved { bound, layout, stage, counts: LayerCounts::of_earlier_release(counts), payload }))
    }

    fn words<const COUNT: usize>(&mut self) -> io::Result<[u64; COUNT]> {
        let mut words = [0; COUNT];
        self.fill(bytemuck::cast_slice_mut(&mut words)).map(|()| words)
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
