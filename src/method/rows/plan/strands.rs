//! Predicts a run whose state is strands.

use super::bands;
use super::model::{HOLES, Model, Plan, State};
use crate::method::SECONDS_BETWEEN_SAVES;
use crate::method::rows::costs::strands::{PER_DEALT_ROW, PER_HEAD_ROW, PER_POSITION_AND_HEAD_ROW, PER_SPILLED_BYTE};
use crate::method::rows::costs::{PER_NEW_BYTE, PER_WRITTEN_BYTE};
use crate::method::rows::index::Rows;
use crate::method::rows::tables::{Level, TUNING};
use crate::method::rows::work::Front;

/// For a front's heads: a bit for each row and body.
fn strand_bytes(index: &Rows, front: &Front) -> f64 {
    index.head_rows as f64 * front.bodies / 8.0
}

/// With every strand spilled.
fn least_bytes(model: &Model<'_>) -> f64 {
    /// Beside one for each row of the head: the bitmap of the body's first row, and a segment before and after widening.
    const OTHER_SEGMENTS: usize = 3;
    /// A strand's entry, with those that it is handed on by. Each segment takes a quarter as much again.
    const BYTES_PER_STRAND: f64 = 200.0;
    let Rows { head_rows, body_rows, body_width, ref sizes, .. } = *model.index;
    let tile_width = Level::tile_width(model.index, TUNING, body_rows);
    let segment = sizes.of(body_rows - 1, body_width).max(sizes.of(body_rows, tile_width)) / 8;
    let segments_in_use = (segment * (head_rows + OTHER_SEGMENTS)) as f64 * model.threads;
    let entries_of_a_head = head_rows as f64 * BYTES_PER_STRAND * (1.0 + (body_width - tile_width) as f64 / 4.0);
    // Each head has a batch, with an end for each area, in two fronts.
    let batch_ends = if model.stores { 2.0 * model.most(|front| front.areas) * size_of::<u32>() as f64 } else { 0.0 };
    model.fixed_bytes() + (segments_in_use + model.most(|front| front.heads) * entries_of_a_head + batch_ends) * HOLES
}

pub fn plan(model: &Model<'_>) -> Plan {
    let Model { index, resources, .. } = *model;
    let least = least_bytes(model);
    let needed = model.most(|front| strand_bytes(index, front));
    let spare = (resources.memory() as f64 - least).max(0.0);
    // Strands change in place, so a band needs no more of them than a front.
    let planned = bands::choose(model, spare, |_| 0.0);
    let spare = spare - planned.result_bytes;
    let spill_room = model.spill_room(spare, needed * HOLES);
    let room = spare / HOLES - spill_room;
    let is_roomy = resources.has_room_to_spare(least + (needed + spill_room) * HOLES + planned.result_bytes);

    let work = |at: usize| {
        let front = &model.fronts[at];
        // Without memory to spare, freed segments go back to the kernel, and new ones are cleared by it.
        let mapping = if is_roomy { 0.0 } else { strand_bytes(index, front) * PER_NEW_BYTE };
        let of_a_row = front.bodies * PER_POSITION_AND_HEAD_ROW + front.heads * PER_HEAD_ROW;
        of_a_row * index.head_rows as f64 + mapping
    };
    let tile_width = Level::tile_width(index, TUNING, index.body_rows);
    // A head follows the one before it by a segment, and has one more segment if it is wider.
    let lag = |front: &Front| {
        let segment = index.sizes.of(index.body_rows - 1, front.widest) as f64;
        if front.widest > tile_width { segment * (1.0 + 1.0 / index.head_rows as f64) } else { front.largest }
    };
    let solving = model.seconds(&planned.bands, work, lag, index.head_rows as f64 * PER_DEALT_ROW);
    let saves = if resources.saves_state { solving / SECONDS_BETWEEN_SAVES } else { 0.0 };
    let all_bytes = model.fronts.iter().map(|front| strand_bytes(index, front));
    let typical_bytes = all_bytes.clone().map(|bytes| bytes * bytes).sum::<f64>() / all_bytes.clone().sum::<f64>();
    let spilling: f64 = all_bytes.map(|bytes| (bytes - room).max(0.0) * PER_SPILLED_BYTE).sum();
    let seconds = solving + saves * typical_bytes * PER_WRITTEN_BYTE + spilling;
    let mut cost =
        model.cost(crate::method::StateForm::Strands, &planned, least, needed.min(room) * HOLES, spill_room, seconds);
    // A scratch file is freed only with the last of its segments, and a checkpoint only once the next is whole.
    cost.scratch_disk += ((needed - room).max(0.0) * 2.0) as u64;
    cost.checkpoint_disk = if resources.saves_state { (needed * 2.0) as u64 } else { 0 };
    Plan { cost, bands: planned.bands, state: State::Strands { room: room as u64 }, is_roomy }
}
