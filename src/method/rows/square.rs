//! A square box, by the row method on the box that has one row less.
//!
//! A position within N x N lies in that *half*, or its mirror image does, unless it is *full*: it has both N rows and
//! N columns. Then (2,2) leaves the L with equal arms, which loses, as it can answer each bite by its mirror image.
//! So the blocks are those of the half. The full positions of a layer are one more block, which is not stored.

use super::boxes::{Areas, Seeker};
use super::digests::Fingerprints;
use super::index::Rows;
use super::{PROFILE, costs};
use crate::error::{Error, Result};
use crate::game::digest::column_fingerprint;
use crate::game::{Bound, LossSummary};
use crate::method::index::{Indexes, VisitShape};
use crate::method::stages::Address;
use crate::method::{
    BlockName, BlockRange, Coded, Cost, Decode, Diagrams, Index, Job, Location, Malformed, Method, Profile, Purpose,
    Resources, Sink, Size, Stages, chunk, layers_through,
};
use crate::progress::Progress;
use std::sync::OnceLock;

/// The number of the block of full positions, which is past every front's.
const FULL: u64 = 1 << 32;

pub struct Square {
    half: Rows,
    whole: Diagrams,
    side: u32,
    /// Of what a full position has beyond its L.
    insides: Areas,
    of_images: OnceLock<Fingerprints>,
}

/// The box whose table is that of a square, if the bound is a whole square.
pub fn half_of(bound: &Bound) -> Option<Bound> {
    let [rows, cols] = bound.flat_sides();
    (rows == cols && rows > 3 && !bound.is_cut()).then(|| Bound::in_box(rows - 1, cols))
}

impl Square {
    pub fn new(bound: &Bound, head_rows: u32) -> Result<Self> {
        let half = Rows::new(&half_of(bound).ok_or_else(|| bound.refused("it is not a whole square"))?, head_rows)?;
        let insides = Areas::new(half.width - 1, half.width - 1);
        Ok(Self { side: half.width as u32, half, whole: Diagrams::new(bound)?, insides, of_images: OnceLock::new() })
    }

    /// The squares of the L.
    fn first_full_layer(&self) -> u32 {
        2 * self.side - 1
    }

    fn full_range(&self, layer: u32) -> Option<BlockRange> {
        let inner = self.side as usize - 1;
        let size = self.insides.count(inner, inner, layer.checked_sub(self.first_full_layer())? as usize);
        Some(BlockRange { layer, block: FULL, size, mirrored: false })
    }

    /// The blocks of full positions in the layers that a stage makes whole.
    fn full_ranges(&self, stage: u32) -> impl Iterator<Item = BlockRange> {
        (layers_through(self, stage - 1) + 1..=layers_through(self, stage)).filter_map(|layer| self.full_range(layer))
    }

    fn full_losses(&self, layer: u32) -> &'static [u64] {
        if layer == self.first_full_layer() { &[0] } else { &[] }
    }

    /// Of the mirror images that a stored block stands for: those of its positions with N columns.
    fn summarise_images(&self, range: BlockRange, block: &[u8]) -> Result<LossSummary, Malformed> {
        let of_images = self.of_images.get_or_init(|| self.half.fingerprints_by(column_fingerprint));
        self.half.summarise_with(of_images, range, block, self.half.width)
    }

    /// The half's losses must be met one by one, even where no table is made.
    fn for_half(&self, mut resources: Resources) -> Resources {
        resources.purpose = Purpose::Table;
        resources.hold(self.half.bytes_of_fingerprints())
    }
}

impl Index for Square {
    fn chunk_shift(&self) -> u32 {
        self.half.chunk_shift()
    }

    fn last_layer(&self) -> u32 {
        self.whole.last_layer()
    }

    fn positions(&self, layer: u32) -> u64 {
        self.whole.positions(layer)
    }

    fn block_ranges(&self, layer: u32) -> Vec<BlockRange> {
        let mut ranges = self.half.block_ranges(layer);
        ranges.extend(self.full_range(layer));
        ranges
    }

    fn locate(&self, rows: &[u32]) -> Option<Location> {
        if rows.len() != self.side as usize || rows[0] != self.side {
            return self.half.locate(rows);
        }
        let (area, index) = self.insides.serial(rows.len() - 1, rows[1..].iter().map(|&length| length as usize - 1));
        Some(Location { layer: self.first_full_layer() + area as u32, block: FULL, index })
    }

    fn each_shape(&self, range: BlockRange, indexes: Indexes<'_>, visit: VisitShape<'_>) {
        if range.block != FULL {
            return self.half.each_shape(range, indexes, visit);
        }
        let mut rows = vec![self.side; self.side as usize];
        let mut inside = Seeker::new(&self.insides, rows.len() - 1, (range.layer - self.first_full_layer()) as usize);
        for index in indexes {
            inside.seek(index);
            rows[1..].iter_mut().zip(&inside.rows).for_each(|(row, inner)| *row = inner + 1);
            visit(index, &rows);
        }
    }

    fn may_fit(&self, range: BlockRange, sides: [u32; 2]) -> bool {
        if range.block == FULL { sides[0].min(sides[1]) >= self.side } else { self.half.may_fit(range, sides) }
    }

    fn mirrored_width(&self, range: BlockRange) -> Option<u32> {
        (range.block != FULL).then_some(self.side)
    }
}

impl Stages for Square {
    fn address(&self, name: BlockName) -> Address {
        if name.block == FULL {
            Address { stage: self.closing_stage(name.layer), number: FULL + u64::from(name.layer) }
        } else {
            self.half.address(name)
        }
    }

    fn closing_stage(&self, layer: u32) -> u32 {
        self.half.closing_stage(layer)
    }

    fn stage_blocks(&self, front: u32) -> Vec<BlockName> {
        let mut names = self.half.stage_blocks(front);
        names.extend(self.full_ranges(front).map(BlockRange::name));
        names.sort_unstable();
        names
    }

    /// With the empty board, the square has exactly twice as many as the half.
    fn stage_positions(&self, front: u32) -> u64 {
        2 * self.half.stage_positions(front) + u64::from(front == 1)
    }
}

impl Method for Square {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn size(&self) -> Size {
        self.half.size()
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        let bytes = self.half.bytes_of_fingerprints();
        let of_half = self.half.cost(self.for_half(resources))?;
        let of_images = self.size().losing / 2.0 * costs::PER_SUMMARISED_LOSS / resources.threads as f64;
        Ok(Cost {
            seconds: of_half.seconds + of_images,
            memory: of_half.memory + bytes,
            least_memory: of_half.least_memory + bytes,
            ..of_half
        })
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        let whole = &Whole { square: self, job };
        job.progress.advance(u64::from(job.done == 0));
        self.half.solve(&Job { sink: whole, progress: whole, resources: self.for_half(job.resources), ..*job })
    }

    fn summarise_coded(&self, range: BlockRange, block: &[u8]) -> Result<LossSummary, Malformed> {
        if range.block == FULL {
            return Ok(self.summarise(range, self.full_losses(range.layer)));
        }
        Ok([self.half.summarise_coded(range, block)?, self.summarise_images(range, block)?].into_iter().sum())
    }

    fn seconds_to_summarise(&self) -> f64 {
        1.5 * self.half.seconds_to_summarise()
    }

    fn is_shared(&self, resources: Resources) -> bool {
        self.half.is_shared(resources)
    }

    fn unstored_chunk(&self, name: BlockName) -> Option<Vec<u8>> {
        let mut bytes = (name.block == FULL).then(Vec::new)?;
        chunk::encode(self.full_losses(name.layer), |&offset| offset, &mut bytes);
        Some(bytes)
    }
}

/// Turns what the half's solver reports into what holds for the square.
struct Whole<'a> {
    square: &'a Square,
    job: &'a Job<'a>,
}

impl Sink for Whole<'_> {
    fn chunk_shift(&self) -> Option<u32> {
        Some(self.square.chunk_shift())
    }

    fn add(&self, mut blocks: Vec<Coded>) -> Result<()> {
        for Coded { layer, block, summary, bytes } in &mut blocks {
            let range = self.square.half.range(*block as usize, *layer as usize - *block as usize);
            let of_images = self.square.summarise_images(range, bytes);
            *summary += of_images.map_err(|_| Error::passing("a solved block has changed in memory"))?;
        }
        self.job.sink.add(blocks)
    }

    fn close(&self, stage: u32) -> Result<()> {
        let unstored = |range: BlockRange| {
            let summary = self.square.summarise(range, self.square.full_losses(range.layer));
            Coded { layer: range.layer, block: FULL, summary, bytes: Vec::new() }
        };
        self.job.sink.add(self.square.full_ranges(stage).map(unstored).collect())?;
        self.job.sink.close(stage)
    }

    fn earlier(&self, range: BlockRange, decode: Decode<'_>) -> Result<()> {
        self.job.sink.earlier(range, decode)
    }

    fn confirm(&self, layer: u32, summary: LossSummary) -> Result<()> {
        self.job.sink.confirm(layer, summary)
    }
}

impl Progress for Whole<'_> {
    fn advance(&self, positions: u64) {
        self.job.progress.advance(2 * positions);
    }

    fn note(&self, message: &str) {
        self.job.progress.note(message);
    }

    fn is_cancelled(&self) -> bool {
        self.job.progress.is_cancelled()
    }
}
