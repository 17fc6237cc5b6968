//! The part of a plan that is the same for both forms of state.

use super::bands::PlannedBands;
use crate::kernel::leaf::Leaf;
use crate::kernel::{MAX_LEAF, Scatter};
use crate::method::rows::bands::Bands;
use crate::method::rows::body::BATCH_LOSSES;
use crate::method::rows::costs::{
    PER_BAND, PER_LOSS, PER_NEW_BYTE, PER_POSITION, PER_STORED_HEAD_AND_AREA, PER_STORED_LOSS, PER_WRITTEN_BYTE,
    SERIAL_SHARE, TO_START,
};
use crate::method::rows::index::Rows;
use crate::method::rows::leaves::Ending;
use crate::method::rows::lists::Budget;
use crate::method::rows::tables::TUNING;
use crate::method::rows::work::Front;
use crate::method::{
    BASE_BYTES, BYTES_PER_BLOCK, Cost, Population, Purpose, Resources, Resume, StateForm, on_threads, spill_room,
};
use std::ops::RangeInclusive;

/// What an allocator takes for each byte of what comes and goes.
pub const HOLES: f64 = 1.2;
/// Losses may be this much more common than expected.
pub const DENSITY_MARGIN: f64 = 1.2;
/// A loss waits to be stored first as its serial, and then coded in about a byte.
const BYTES_PER_WAITING_LOSS: f64 = (size_of::<u32>() + 1) as f64;

pub struct Plan {
    pub cost: Cost,
    pub bands: Bands,
    pub state: State,
    /// There is so much more memory than is needed that some may be traded for speed.
    pub is_roomy: bool,
}

/// What the state may hold in memory.
pub enum State {
    Strands { room: u64 },
    Lists(Budget),
}

pub fn density(index: &Rows) -> f64 {
    let mut sides = [index.head_rows + index.body_rows, index.width].map(|side| side as u32);
    sides.sort_unstable();
    Population::of(index).diagram_density(sides)
}

pub struct Model<'a> {
    pub index: &'a Rows,
    pub resources: Resources,
    pub fronts: Vec<Front>,
    pub density: f64,
    pub threads: f64,
    /// A table is made.
    pub stores: bool,
}

impl<'a> Model<'a> {
    pub fn new(index: &'a Rows, resources: Resources) -> Self {
        let stores = resources.purpose == Purpose::Table;
        let threads = resources.threads as f64;
        Self { index, resources, fronts: Front::all(index), density: density(index), threads, stores }
    }

    pub fn most(&self, measure: impl Fn(&Front) -> f64) -> f64 {
        self.fronts.iter().map(measure).fold(0.0, f64::max)
    }

    /// All but the state: the program, the solver's tables, and each thread's working space.
    pub fn fixed_bytes(&self) -> f64 {
        /// Beside one for each row: the losses, and the wins that come from the state.
        const OTHER_TILE_BITMAPS: usize = 4;
        let Rows { body_rows, body_width, ref sizes, .. } = *self.index;
        let leaf_tables = body_rows * MAX_LEAF * (size_of::<u32>() + size_of::<Ending>());
        let tile_bitmap = sizes.of(2, body_width).max(TUNING.tile) / 8;
        let thread = tile_bitmap * (body_rows + OTHER_TILE_BITMAPS) + size_of::<Leaf>() + Scatter::BYTES;
        BASE_BYTES
            + leaf_tables as f64
            + thread as f64 * self.threads
            + if self.stores { self.storing_bytes() } else { 0.0 }
    }

    /// What a table adds to that.
    fn storing_bytes(&self) -> f64 {
        const WAITING_FRONTS: f64 = 16.0;
        /// A serial is in a list that grows by doubling, then in a batch, and again when that is read back.
        const BYTES_PER_BATCHED_LOSS: f64 = 4.0 * size_of::<u32>() as f64;
        const BYTES_PER_CODED_LOSS: f64 = 2.0;
        let rows = self.index.body_rows as f64;
        let width = self.index.body_width as f64;
        // Each level has a count for every width and area, which average half of the most.
        let counts = (rows / 2.0) * width * (rows * width / 2.0) * size_of::<u32>() as f64;
        let waiting_blocks = WAITING_FRONTS * rows * width * BYTES_PER_BLOCK as f64;
        let front_losses = self.most(|front| front.positions) * self.density;
        let batch = (front_losses / self.threads).min(BATCH_LOSSES as f64) * BYTES_PER_BATCHED_LOSS;
        // The areas of bodies are spread almost normally, so the largest block has about this share of its front.
        let largest_share = (2.0 / (rows * width * (rows + width)).sqrt()).min(1.0);
        let block = front_losses * largest_share * BYTES_PER_CODED_LOSS;
        counts + waiting_blocks + (self.threads * (batch + block) + block) * HOLES
    }

    /// The losses of the front under way and of the one before.
    fn waiting_bytes(&self) -> f64 {
        if self.stores { 2.0 * self.most(|front| front.positions) * self.density * BYTES_PER_WAITING_LOSS } else { 0.0 }
    }

    /// What those get of the `spare` memory, if the state would like `wanted` of it.
    pub fn spill_room(&self, spare: f64, wanted: f64) -> f64 {
        let waiting = self.waiting_bytes() * DENSITY_MARGIN;
        waiting.min(spill_room(spare, wanted, waiting * HOLES) / HOLES)
    }

    /// What a front's results take while they wait, with those of a front in the band before.
    pub fn result_bytes(&self, front: &Front) -> f64 {
        let blocks = (self.index.body_rows * front.widest) as f64 * BYTES_PER_BLOCK as f64;
        let losses = front.positions * self.density * DENSITY_MARGIN * BYTES_PER_WAITING_LOSS;
        let batch_ends = front.areas * size_of::<u32>() as f64;
        2.0 * (blocks + if self.stores { (losses + batch_ends) * HOLES } else { 0.0 })
    }

    /// The seconds for all bands. `state_work` is what the state adds to one thread's work in a front, by its place
    /// among them. `lag` is how many positions its largest head must stay behind those of the front before.
    /// `dealing` is the time to hand out one head, which only one thread can do at a time.
    pub fn seconds(
        &self,
        bands: &Bands,
        state_work: impl Fn(usize) -> f64,
        lag: impl Fn(&Front) -> f64,
        dealing: f64,
    ) -> f64 {
        let of_band = |numbers: RangeInclusive<u32>| {
            let mut shared = 0.0;
            let mut delay = 0.0;
            let mut end = 0.0_f64;
            for at in numbers.clone().map(|number| number as usize - 1) {
                let front = &self.fronts[at];
                let solving = front.positions * (PER_POSITION + self.density * PER_LOSS) + state_work(at);
                let each = solving / front.positions;
                // A front starts once the threads are free for it, and the one before it is far enough ahead.
                let start = f64::max(shared, delay);
                shared += f64::max((solving + self.storing_seconds(front)) / self.workers(), front.heads * dealing);
                end = end.max(shared).max(start + self.seconds_alone(front, solving));
                delay = start + lag(front).min(front.largest) * each;
            }
            end + PER_BAND * self.threads.sqrt()
        };
        let work = self.positions() * (PER_POSITION + self.density * PER_LOSS);
        let waiting = on_threads(work, self.resources.threads, SERIAL_SHARE) - work / self.threads;
        bands.between(0, u32::MAX).map(of_band).sum::<f64>() + waiting / self.resources.ranks as f64
    }

    fn storing_seconds(&self, front: &Front) -> f64 {
        let storing = front.positions * self.density * PER_STORED_LOSS + front.areas * PER_STORED_HEAD_AND_AREA;
        // Only rank 0 stores.
        if self.stores { storing * self.resources.ranks as f64 } else { 0.0 }
    }

    /// For a front with all the threads to itself, given one thread's seconds to solve it.
    fn seconds_alone(&self, front: &Front, solving: f64) -> f64 {
        // Threads wait for the last head. A rank cannot take over another's, so there that is as good as the largest.
        let last_head = if self.resources.ranks > 1 { front.largest / front.positions } else { 1.0 / front.heads };
        let idle = solving * last_head * (1.0 - 1.0 / self.workers()) / 2.0;
        let shared = (solving + self.storing_seconds(front)) / self.workers();
        (shared + idle).max(solving * front.largest / front.positions)
    }

    fn workers(&self) -> f64 {
        self.threads * self.resources.ranks as f64
    }

    /// A band can keep every thread busy if its largest head is no more than one thread's share.
    fn busy_share(&self, bands: &Bands) -> f64 {
        let of_band = |numbers: RangeInclusive<u32>| {
            let fronts = &self.fronts[*numbers.start() as usize - 1..*numbers.end() as usize];
            let positions: f64 = fronts.iter().map(|front| front.positions).sum();
            if fronts.iter().all(|front| front.largest * self.workers() <= positions) { positions } else { 0.0 }
        };
        bands.between(0, u32::MAX).map(of_band).sum::<f64>() / self.positions()
    }

    pub fn positions(&self) -> f64 {
        self.fronts.iter().map(|front| front.positions).sum()
    }

    /// `state` is what the state holds in memory beyond the `least`.
    pub fn cost(
        &self,
        form: StateForm,
        planned: &PlannedBands,
        least: f64,
        state: f64,
        spill_room: f64,
        seconds: f64,
    ) -> Cost {
        let spilled = (self.waiting_bytes() - spill_room).max(0.0);
        let all_spilled =
            self.positions() * self.density * BYTES_PER_WAITING_LOSS * spilled / self.waiting_bytes().max(1.0);
        let memory = least + state + spill_room * HOLES + planned.state_bytes + planned.result_bytes;
        Cost {
            memory: memory as u64,
            least_memory: least as u64,
            // A scratch file is freed only with the last of its items.
            scratch_disk: (spilled * 2.0) as u64,
            checkpoint_disk: 0,
            seconds: seconds + (all_spilled * PER_WRITTEN_BYTE + memory * PER_NEW_BYTE) / self.threads + TO_START,
            spill_room: (spill_room + planned.result_bytes / HOLES) as u64,
            reads_back: false,
            busy_share: Some(self.busy_share(&planned.bands)),
            resume: Resume::FromCheckpoint,
            manner: Some(form.manner()),
            state_form: Some(form),
        }
    }
}
