//! Predicts a run whose state is lists.

use super::bands;
use super::model::{DENSITY_MARGIN, HOLES, Model, Plan, State, density};
use crate::kernel::page;
use crate::method::MPI_BYTES;
use crate::method::rows::costs::PER_WRITTEN_BYTE;
use crate::method::rows::costs::lists::*;
use crate::method::rows::index::Rows;
use crate::method::rows::lists::{
    BYTES_PER_HEAD, Budget, EXCHANGE_BYTES, FRONT_MARGIN, LIST_HEADER_BYTES, MOST_READ_BYTES, death_step, piece_bodies,
};
use crate::method::rows::work::{Front, typical_lives};

fn list_bytes_per_position(index: &Rows) -> f64 {
    bytes_per_position(density(index))
}

/// A byte and a bit for each loss, and a bit for every 256 positions.
fn bytes_per_position(density: f64) -> f64 {
    (density * 9.0 + 1.0 / 256.0) / 8.0
}

/// What is in use while one front is solved.
struct Bytes {
    /// The front's own lists.
    own: f64,
    /// All lists that are still to be read, its own included.
    alive: f64,
    /// All but lists.
    beside: f64,
}

impl Bytes {
    /// With every earlier list spilled.
    fn least(&self) -> f64 {
        self.beside + self.own * FRONT_MARGIN * DENSITY_MARGIN
    }

    /// The room that the lists need if none is to spill.
    fn of_lists(&self) -> f64 {
        self.alive + self.own * (FRONT_MARGIN - 1.0)
    }

    fn spilled(&self, room: f64) -> f64 {
        (self.of_lists() - room).clamp(0.0, self.alive)
    }
}

fn list_bytes(model: &Model<'_>, front: &Front) -> f64 {
    let headers = front.heads * (LIST_HEADER_BYTES + page::HEADER_BYTES) as f64;
    front.positions * bytes_per_position(model.density) + headers
}

fn bytes_by_front(model: &Model<'_>) -> Vec<Bytes> {
    /// The unfilled ends of a front's parcels.
    const ROUNDING: f64 = 100_000.0;
    let index = model.index;
    let own = |front: &Front| list_bytes(model, front) + ROUNDING;
    let mut written_before = vec![0.0];
    model.fronts.iter().enumerate().for_each(|(at, front)| written_before.push(written_before[at] + own(front)));
    let lives = typical_lives(index);
    let rounding_of_death = death_step(index) as usize / 2;
    let alive = |at: usize| {
        let written_within =
            |life: &usize| written_before[at + 1] - written_before[at.saturating_sub(life + rounding_of_death)];
        lives.iter().map(written_within).sum::<f64>() / lives.len() as f64
    };

    // Only the longer lists fill their buffers.
    let buffers = model.most(|front| front.listed_positions / front.positions) * MOST_READ_BYTES as f64 * model.threads;
    let messages = if model.resources.ranks > 1 { EXCHANGE_BYTES + MPI_BYTES } else { 0 };
    let fixed = model.fixed_bytes() + (index.head_count() * BYTES_PER_HEAD + messages) as f64 + buffers;
    let of_threads = thread_bytes(model);
    let bytes = |(at, front): (usize, &Front)| Bytes {
        own: own(front),
        alive: alive(at),
        beside: fixed + of_threads[front.widest],
    };
    model.fronts.iter().enumerate().map(bytes).collect()
}

/// By the width of the widest head so far: all threads' bitmaps, and the lists that they are writing.
fn thread_bytes(model: &Model<'_>) -> Vec<f64> {
    let Rows { head_rows, body_rows, width: box_width, ref sizes, .. } = *model.index;
    let list_bytes = list_bytes_per_position(model.index) * DENSITY_MARGIN;
    let of_one =
        |width| sizes.of(body_rows - 1, width + 1) as f64 / 8.0 + sizes.of(body_rows, width) as f64 * list_bytes;
    let add_width = |of_all: &mut f64, width: usize| {
        // Few heads are nearly as wide as the box, so few threads ever meet one.
        let threads = model.threads.min(sizes.of(head_rows, box_width - width) as f64);
        *of_all += threads * (of_one(width) - width.checked_sub(1).map_or(0.0, of_one));
        Some(*of_all)
    };
    (0..=model.index.body_width).scan(0.0, add_width).collect()
}

/// One thread's seconds on a front's lists.
fn work(model: &Model<'_>, front: &Front, bytes: &Bytes, room: f64) -> f64 {
    /// Short lists spill last, so their reads cost time only when nearly all has spilled.
    const LATENESS_OF_SHORT_LISTS: i32 = 8;
    let spilled_share = (bytes.spilled(room) / (bytes.alive - bytes.own).max(1.0)).min(1.0);
    let writing = front.heads * PER_HEAD + front.positions * model.density * PER_WRITTEN_LOSS;
    let reading =
        front.bites * PER_BITE + front.listed_positions * (PER_LISTED_POSITION + model.density * PER_READ_LOSS);
    let reading_back = bytes.own * front.listed_positions / front.positions * spilled_share * PER_BYTE_READ_BACK
        + front.bites * spilled_share.powi(LATENESS_OF_SHORT_LISTS) * PER_SPILLED_BITE;
    let written_share = if model.resources.saves_state { 1.0 } else { spilled_share };
    writing + reading + reading_back + bytes.own * written_share * PER_WRITTEN_BYTE
}

pub fn plan(model: &Model<'_>) -> Plan {
    /// A checkpoint's dead lists stay until the next is saved.
    const MOST_DEAD_BYTES: f64 = (3_u64 << 30) as f64;
    let by_front = bytes_by_front(model);
    let most = |measure: &dyn Fn(&Bytes) -> f64| by_front.iter().map(measure).fold(0.0, f64::max);
    let least = most(&Bytes::least);
    let wanted = most(&|bytes| bytes.beside + bytes.of_lists() * DENSITY_MARGIN).max(least);
    let budget = (model.resources.memory() as f64).max(least);
    /// A piece, its link, and what the allocator adds to each.
    const BYTES_PER_GROWING_LIST: f64 = 160.0;
    let in_band = |front: &Front| 2.0 * list_bytes(model, front) * FRONT_MARGIN + front.heads * BYTES_PER_GROWING_LIST;
    let planned = bands::choose(model, budget - least, in_band);
    let budget = budget - planned.result_bytes;
    let spill_room = model.spill_room(budget - planned.state_bytes - least, wanted - least);
    let usable = budget - spill_room * HOLES;
    let room = |bytes: &Bytes| usable - bytes.beside;
    let room_beside_band = |bytes: &Bytes| room(bytes) - planned.state_bytes;

    let work = |at: usize| work(model, &model.fronts[at], &by_front[at], room_beside_band(&by_front[at]));
    // A head follows the one before it by a piece, and has one more segment if it is wider.
    let lag = |front: &Front| {
        let Rows { head_rows, body_rows, ref sizes, .. } = *model.index;
        (piece_bodies(front.largest as usize) + sizes.of(body_rows - 1, front.widest) / head_rows) as f64
    };
    let exchanged: f64 = by_front.iter().filter(|_| model.resources.ranks > 1).map(|bytes| bytes.own).sum();
    let seconds = model.seconds(&planned.bands, work, lag, 0.0) + exchanged * PER_EXCHANGED_BYTE;
    let state = wanted.min(usable - planned.state_bytes) - least;
    let mut cost = model.cost(crate::method::StateForm::Lists, &planned, least, state, spill_room, seconds);
    let alive = most(&|bytes| bytes.alive) * DENSITY_MARGIN;
    let spilled = most(&|bytes| bytes.spilled(room_beside_band(bytes))) * DENSITY_MARGIN;
    cost.scratch_disk += spilled as u64;
    if model.resources.saves_state {
        let spilled_into_it = if model.resources.scratch.is_none() { spilled } else { 0.0 };
        cost.checkpoint_disk = (alive - spilled_into_it + alive.min(MOST_DEAD_BYTES)) as u64;
    }
    Plan {
        cost,
        bands: planned.bands,
        state: State::Lists(Budget {
            rooms: by_front.iter().map(|bytes| room(bytes) as u64).collect(),
            bytes_per_position: list_bytes_per_position(model.index),
        }),
        is_roomy: false,
    }
}
