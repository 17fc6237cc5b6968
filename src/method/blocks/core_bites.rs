//! Bites in the core.
//!
//! Bite a position at its core's far corner. What is left has the previous core of the spine. Every other bite in our
//! core is, for that smaller position, a bite in its core or on the edge of an arm, with the same result. So each
//! block hands on a matrix: "this loses, or a bite in the core or on an edge wins". Only positions whose arms have
//! such an edge throughout are asked for, and they serial last, so the matrix is a *corner* of the block.

use super::index::{Block, Blocks, RIGHT, TOP};
use crate::kernel::{Kernel, RowLayout, Transpose, or_bits};
use std::borrow::Cow;
use std::ops::Range;

/// Where a corner lies in its block. It runs to the block's last row and column.
#[derive(Clone, Copy, Debug, bincode::Encode, bincode::Decode)]
pub struct Frame {
    pub from: [usize; 2],
    pub shape: RowLayout,
}

/// The words end with a spare one, for [`or_bits`].
pub struct Corner<'a> {
    pub frame: Frame,
    pub words: Cow<'a, [u64]>,
}

/// A rectangle of a block whose core bites are a copy of the far corner of an earlier block.
pub struct Piece {
    pub serials: [Range<usize>; 2],
    pub source: Block,
    /// The first row and column of the source that it copies.
    pub from: [usize; 2],
}

impl Piece {
    /// The stored block that holds the source, and the first row and column needed of that one.
    pub fn stored_source(&self, blocks: &Blocks) -> (Block, [usize; 2]) {
        let stored = blocks.stored(self.source);
        (stored, if stored == self.source { self.from } else { [self.from[TOP], self.from[RIGHT]] })
    }
}

/// How far the core after `core` reaches into each of its arms: 1 or 0.
pub fn growth(blocks: &Blocks, core: usize) -> [usize; 2] {
    [1, usize::from(blocks.cores[core].link.gains_row)]
}

/// A run of one arm's partitions that, with the core's far corner bitten, become the last of one area of the
/// previous core's arm.
struct Stretch {
    serials: Range<usize>,
    source_area: usize,
    source_serial: usize,
}

/// Cuts one arm of a block, from serial `from` on, into stretches.
fn stretches(blocks: &Blocks, block: Block, side: usize, from: usize) -> Vec<Stretch> {
    let previous = block.core - 1;
    let arm = blocks.arm(block.core, side);
    let source_arm = blocks.arm(previous, side);
    let area = block.areas[side];
    // The line that the core loses joins the arm.
    let grown_area = area + source_arm.parts * growth(blocks, previous)[side];
    let stretch = |serials: Range<usize>, source_area: usize| {
        let serials = serials.start.max(from)..serials.end;
        (!serials.is_empty()).then(|| Stretch {
            source_serial: source_arm.size(source_area) - serials.len(),
            serials,
            source_area,
        })
    };
    if arm.parts == source_arm.parts {
        return Vec::from_iter(stretch(0..arm.size(area), grown_area));
    }
    // The bite takes the arm's last part with it, so each length of that part leads to another area.
    let with_last_part = |last: usize| arm.serials_from(area, last).start..arm.serials_from(area, last + 1).start;
    arm.last_parts(arm.parts, 0, area).filter_map(|last| stretch(with_last_part(last), grown_area - last)).collect()
}

/// The pieces that make up a block from row and column `from` on: one for each pair of its arms' stretches.
pub fn pieces(blocks: &Blocks, block: Block, from: [usize; 2]) -> Vec<Piece> {
    if block.core == 0 {
        return Vec::new();
    }
    let [rights, tops] = [RIGHT, TOP].map(|side| stretches(blocks, block, side, from[side]));
    let piece = |right: &Stretch, top: &Stretch| Piece {
        serials: [right.serials.clone(), top.serials.clone()],
        source: Block { core: block.core - 1, areas: [right.source_area, top.source_area] },
        from: [right.source_serial, top.source_serial],
    };
    rights.iter().flat_map(|right| tops.iter().map(move |top| piece(right, top))).collect()
}

/// The first row and column of the corner that later blocks need of this one, if they need any.
pub fn corner_start(blocks: &Blocks, block: Block) -> Option<[usize; 2]> {
    let growth = growth(blocks, block.core);
    let serials = [RIGHT, TOP].map(|side| blocks.arm(block.core, side).serials_from(block.areas[side], growth[side]));
    let has_reader = block.core + 1 < blocks.cores.len() && blocks.layer(block) < blocks.diagrams.last_layer();
    (has_reader && serials.iter().all(|serials| !serials.is_empty())).then(|| serials.map(|serials| serials.start))
}

/// The last layer that reads a block's corner.
pub fn corner_expiry(blocks: &Blocks, block: Block) -> u32 {
    let longest_new_part = |side: usize| {
        let arm = blocks.arm(block.core, side);
        let later = blocks.arm(block.core + 1, side);
        let least_part = block.areas[side].checked_div(arm.parts).unwrap_or(usize::MAX);
        if later.parts == arm.parts { 0 } else { later.width.min(least_part - growth(blocks, block.core)[side]) }
    };
    blocks.layer(block) + 1 + (longest_new_part(RIGHT) + longest_new_part(TOP)) as u32
}

impl Corner<'_> {
    /// The mirror image of the part from row and column `from` on, of a block with these sizes.
    pub fn mirrored(&self, kernel: Kernel, sizes: [usize; 2], from: [usize; 2]) -> Corner<'static> {
        let Frame { from: origin, shape } = self.frame;
        let source_word = (from[TOP] - origin[TOP]) / 64;
        let frame = Frame {
            from: [origin[TOP] + source_word * 64, from[RIGHT]],
            shape: RowLayout { stride: (sizes[RIGHT] - from[RIGHT]).div_ceil(64), planes: shape.planes },
        };
        let length = (sizes[TOP] - frame.from[RIGHT]) * frame.shape.row_words();
        let mut words = vec![0; length + 1];
        Transpose {
            source: &self.words[(from[RIGHT] - origin[RIGHT]) * shape.row_words()..self.words.len() - 1],
            source_shape: shape,
            source_word,
            target: &mut words[..length],
            target_shape: frame.shape,
            target_word: 0,
        }
        .run(kernel);
        Corner { frame, words: words.into() }
    }
}

/// ORs pieces into a band of a block's rows, leaving out rows and columns before `wanted`.
#[inline(always)]
pub fn copy_pieces(
    pieces: &[(Piece, Corner<'_>)],
    wanted: [usize; 2],
    band_rows: Range<usize>,
    band: &mut [u64],
    layout: RowLayout,
) {
    for (piece, corner) in pieces {
        let [rows, cols] = &piece.serials;
        let first_row = rows.start.max(band_rows.start).max(wanted[RIGHT]);
        let first_col = cols.start.max(wanted[TOP]);
        let end_row = rows.end.min(band_rows.end);
        if first_row >= end_row || first_col >= cols.end {
            continue;
        }
        let Frame { from: origin, shape } = corner.frame;
        let source_row = piece.from[RIGHT] + (first_row - rows.start) - origin[RIGHT];
        let mut from = source_row * shape.row_words() * 64 + piece.from[TOP] + (first_col - cols.start) - origin[TOP];
        let mut to = (first_row - band_rows.start) * layout.row_words() * 64 + first_col;
        for _ in 0..(end_row - first_row) * shape.planes {
            or_bits(band, to, &corner.words, from, cols.end - first_col);
            from += shape.stride * 64;
            to += layout.stride * 64;
        }
    }
}
