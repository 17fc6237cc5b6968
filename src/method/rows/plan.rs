//! Predicts a run of the row method, and chooses the form of its state and the length of its heads.

use super::body::BATCH_LOSSES;
use super::costs::{
    self, PER_FRONT, PER_LOSS, PER_NEW_BYTE, PER_POSITION, PER_STORED_HEAD_AND_AREA, PER_STORED_LOSS, PER_WRITTEN_BYTE,
    TO_START, strands,
};
use super::index::Rows;
use super::lists::{self, BYTES_PER_HEAD, FRONT_MARGIN, LIST_HEADER_BYTES, MOST_READ_BYTES};
use super::tables::{Level, TUNING};
use super::work::{Front, typical_lives};
use crate::error::Result;
use crate::game::Bound;
use crate::method::Method;
use crate::method::cost::{
    BASE_BYTES, BYTES_PER_BLOCK, Cost, MPI_BYTES, Merit, Population, Purpose, Resources, Resume,
};
use crate::method::job::{SECONDS_BETWEEN_SAVES, StateForm};

const MAX_HEADS: usize = 1 << 34;
const MAX_HEADS_WITH_STRANDS: usize = 50_000_000;
/// What an allocator takes for each byte of what comes and goes.
const HOLES: f64 = 1.2;
const BYTES_PER_STRAND: f64 = 200.0;
/// Losses may be this much more common than expected.
const DENSITY_MARGIN: f64 = 1.2;
/// The most that a table's losses take while they wait to be stored, unless memory is plentiful.
const TIGHT_SHELF_BYTES: f64 = (128 << 20) as f64;

/// A plan that fills the budget must be this much faster than one that takes next to none of it.
const FULL_MEMORY_SHARE: f64 = 0.1;
/// And one that spills this much, since a disk may be slower than ours.
const SPILLING_SHARE: f64 = 0.25;

pub struct Plan {
    pub cost: Cost,
    pub state: State,
    /// There is so much more memory than is needed that some may be traded for speed.
    pub is_roomy: bool,
}

/// What the state may hold in memory.
pub enum State {
    Strands {
        room: u64,
    },
    /// For each front in turn. The threads' bitmaps take more as the heads widen.
    Lists {
        rooms: Vec<u64>,
    },
}

pub fn density(index: &Rows) -> f64 {
    Population::of(index).diagram_density([index.head_rows + index.body_rows, index.width].map(|side| side as u32))
}

/// A byte and a bit for each loss, and a bit for every 256 positions.
pub fn list_bytes_per_position(index: &Rows) -> f64 {
    density(index) * 9.0 / 8.0 + 1.0 / 2048.0
}

/// What both forms of state share.
struct Model<'a> {
    index: &'a Rows,
    resources: Resources,
    fronts: Vec<Front>,
    density: f64,
    threads: f64,
    stores: bool,
}

impl Model<'_> {
    fn most(&self, measure: impl Fn(&Front) -> f64) -> f64 {
        self.fronts.iter().map(measure).fold(0.0, f64::max)
    }

    /// The program, the solver's tables, and each thread's tile and batch.
    fn fixed_bytes(&self) -> f64 {
        const LEAF_TABLE_BYTES: f64 = 170_000.0;
        const THREAD_BYTES: f64 = 600_000.0;
        let rows = self.index.body_rows as f64;
        let width = self.index.body_width as f64;
        let tile = self.index.sizes.of(2, self.index.body_width).max(TUNING.tile) as f64 / 8.0;
        let solving = rows * LEAF_TABLE_BYTES + self.threads * (tile * (rows + 4.0) + THREAD_BYTES);
        if !self.stores {
            return BASE_BYTES + solving;
        }
        let counts = rows * rows * width * width;
        let waiting_blocks = rows * width * BYTES_PER_BLOCK as f64 * 16.0;
        let front_losses = self.most(|front| front.positions) * self.density;
        let batch = (front_losses / self.threads).min(BATCH_LOSSES as f64) * 16.0;
        // The areas of bodies are spread almost normally, so the largest block has about this share of its front.
        let block = front_losses * 2.0 * (2.0 / (rows * width * (rows + width)).sqrt()).min(1.0);
        BASE_BYTES + solving + counts + waiting_blocks + (self.threads * (batch + block) + block) * HOLES
    }

    /// Two fronts' losses wait as serials, and then as blocks.
    fn waiting_bytes(&self) -> f64 {
        if self.stores { self.most(|front| front.positions) * self.density * 10.0 } else { 0.0 }
    }

    /// What the shelf gets of the `spare` memory, if the state would like `wanted` of it.
    fn shelf(&self, spare: f64, wanted: f64) -> f64 {
        let waiting = self.waiting_bytes() * DENSITY_MARGIN;
        if wanted + waiting * HOLES <= spare { waiting } else { waiting.min(spare / 8.0).min(TIGHT_SHELF_BYTES) }
    }

    /// A front's seconds, given what its state adds to one thread's work.
    fn seconds(&self, front: &Front, state_work: f64) -> f64 {
        let storing = front.positions * self.density * PER_STORED_LOSS + front.areas * PER_STORED_HEAD_AND_AREA;
        let solving = front.positions * (PER_POSITION + self.density * PER_LOSS) + state_work;
        // Only rank 0 stores.
        let work = solving + if self.stores { storing * self.resources.ranks as f64 } else { 0.0 };
        // Threads wait for the last head. A rank cannot take over another's, so there that is as good as the largest.
        let last_head = if self.resources.ranks > 1 { front.largest / front.positions } else { 1.0 / front.heads };
        let idle = solving * last_head * (1.0 - 1.0 / self.workers()) / 2.0;
        (work / self.workers() + idle).max(solving * front.largest / front.positions) + PER_FRONT
    }

    fn workers(&self) -> f64 {
        self.threads * self.resources.ranks as f64
    }

    /// A front can keep every thread busy if its largest head is no more than one thread's share.
    fn busy_share(&self) -> f64 {
        let busy = self.fronts.iter().filter(|front| front.largest * self.workers() <= front.positions);
        // An empty sum of floats would be -0.
        busy.fold(0.0, |sum, front| sum + front.positions)
            / self.fronts.iter().map(|front| front.positions).sum::<f64>()
    }

    fn cost(&self, manner: &'static str, least: f64, state: f64, shelf: f64, seconds: f64) -> Cost {
        let spilled = (self.waiting_bytes() - shelf).max(0.0);
        let all_serials: f64 = self.fronts.iter().map(|front| front.positions * self.density * 5.0).sum();
        let spilling = all_serials * spilled / self.waiting_bytes().max(1.0) * PER_WRITTEN_BYTE / self.threads;
        let memory = least + state + shelf * HOLES;
        Cost {
            memory: memory as u64,
            least_memory: least as u64,
            scratch_disk: (spilled * 2.0) as u64,
            checkpoint_disk: 0,
            seconds: seconds + spilling + memory * PER_NEW_BYTE / self.threads + TO_START,
            shelf_bytes: shelf as u64,
            reads_back: false,
            busy_share: Some(self.busy_share()),
            resume: Resume::FromCheckpoint,
            manner: Some(manner),
        }
    }

    fn with_strands(&self) -> Plan {
        let Rows { head_rows, body_rows, body_width, ref sizes, .. } = *self.index;
        let rows = head_rows as f64;
        let tile_width = Level::tile_width(self.index, TUNING, body_rows);
        let segment = sizes.of(body_rows - 1, body_width).max(sizes.of(body_rows, tile_width)) as f64 / 8.0;
        let per_head = rows * BYTES_PER_STRAND * (1.0 + (body_width - tile_width) as f64 / 4.0);
        let batches = if self.stores { self.most(|front| front.areas) * 8.0 } else { 0.0 };
        let least = self.fixed_bytes()
            + (segment * (rows + 3.0) * self.threads + self.most(|front| front.heads) * per_head + batches) * HOLES;

        let strand_bytes = |front: &Front| rows * front.bodies / 8.0;
        let needed = self.most(strand_bytes);
        let spare = (self.resources.memory() as f64 - least).max(0.0);
        let shelf = self.shelf(spare, needed * HOLES);
        let room = spare / HOLES - shelf;
        let is_roomy = (least + (needed + shelf) * HOLES) * 2.0 + self.threads * 2e7 <= self.resources.memory() as f64;

        let seconds = |front: &Front| {
            // Without memory to spare, freed segments go back to the kernel, and new ones are cleared by it.
            let mapping = if is_roomy { 0.0 } else { strand_bytes(front) * PER_NEW_BYTE };
            let work =
                front.bodies * rows * strands::PER_POSITION_AND_HEAD_ROW + front.heads * rows * strands::PER_HEAD_ROW;
            let solving = self.seconds(front, work + mapping);
            let saves = if self.resources.saves_state { solving / SECONDS_BETWEEN_SAVES } else { 0.0 };
            let spilling = (strand_bytes(front) - room).max(0.0) * strands::PER_SPILLED_BYTE;
            solving + saves * strand_bytes(front) * PER_WRITTEN_BYTE + spilling
        };
        let mut cost =
            self.cost("with strands", least, needed.min(room) * HOLES, shelf, self.fronts.iter().map(seconds).sum());
        // A scratch file is freed only with the last of its segments.
        cost.scratch_disk += ((needed - room).max(0.0) * 2.0) as u64;
        cost.checkpoint_disk = if self.resources.saves_state { (needed * 2.0) as u64 } else { 0 };
        Plan { cost, state: State::Strands { room: room as u64 }, is_roomy }
    }

    /// By the width of the widest head so far: all threads' bitmaps, and the lists that they are writing.
    fn thread_bytes(&self) -> Vec<f64> {
        let Rows { head_rows, body_rows, ref sizes, .. } = *self.index;
        let list_bytes = list_bytes_per_position(self.index) * DENSITY_MARGIN;
        let mut one = 0.0;
        let mut all = 0.0;
        let widen = |width| {
            let bitmaps = sizes.of(body_rows - 1, width + 1) as f64 / 8.0;
            let wider = bitmaps + sizes.of(body_rows, width) as f64 * list_bytes;
            // Few heads are nearly as wide as the box, so few threads ever meet one.
            all += (wider - one) * self.threads.min(sizes.of(head_rows, self.index.width - width) as f64);
            one = wider;
            all
        };
        (0..=self.index.body_width).map(widen).collect()
    }

    /// For each front: the bytes of its own lists, and of all that are alive.
    fn list_bytes(&self) -> (Vec<f64>, Vec<f64>) {
        /// The unfilled ends of a front's parcels.
        const ROUNDING: f64 = 100_000.0;
        let per_position = list_bytes_per_position(self.index);
        let of_front = |front: &Front| front.positions * per_position + front.heads * (LIST_HEADER_BYTES + 4) as f64;
        let own: Vec<f64> = self.fronts.iter().map(|front| of_front(front) + ROUNDING).collect();
        let mut before = vec![0.0];
        own.iter().for_each(|bytes| before.push(before[before.len() - 1] + bytes));
        let lives = typical_lives(self.index);
        let rounding = lists::death_step(self.index) as usize / 2;
        let alive = |front: usize| {
            let since = |life: &usize| before[front + 1] - before[front.saturating_sub(life + rounding)];
            lives.iter().map(since).sum::<f64>() / lives.len() as f64
        };
        let alive = (0..own.len()).map(alive).collect();
        (own, alive)
    }

    fn with_lists(&self) -> Plan {
        use costs::lists::*;
        /// A checkpoint's dead lists stay until the next is saved.
        const MOST_DEAD_BYTES: f64 = (3_u64 << 30) as f64;
        let (own, alive) = self.list_bytes();
        let thread_bytes = self.thread_bytes();
        let heads = self.index.sizes.of(self.index.head_rows, self.index.width);
        // Only the longer lists fill their buffers.
        let buffers = self.most(|front| front.listed_positions / front.positions) * MOST_READ_BYTES as f64;
        let messages = if self.resources.ranks > 1 { (lists::EXCHANGE_BYTES + MPI_BYTES) as f64 } else { 0.0 };
        let fixed = self.fixed_bytes() + (heads * BYTES_PER_HEAD) as f64 + buffers * self.threads + messages;
        let beside: Vec<f64> = self.fronts.iter().map(|front| fixed + thread_bytes[front.widest]).collect();
        let peak = |bytes: &dyn Fn(usize) -> f64| (0..own.len()).map(|at| beside[at] + bytes(at)).fold(0.0, f64::max);
        let least = peak(&|at| own[at] * DENSITY_MARGIN * FRONT_MARGIN);
        let wanted = peak(&|at| (alive[at] + own[at] * (FRONT_MARGIN - 1.0)) * DENSITY_MARGIN).max(least);

        let memory = (self.resources.memory() as f64).max(least);
        let shelf = self.shelf(memory - least, wanted - least);
        let rooms: Vec<f64> = beside.iter().map(|beside| memory - beside - shelf * HOLES).collect();
        let spilled = |at: usize| (alive[at] + own[at] * (FRONT_MARGIN - 1.0) - rooms[at]).max(0.0).min(alive[at]);

        let seconds = |(at, front): (usize, &Front)| {
            let spilled_share = (spilled(at) / (alive[at] - own[at]).max(1.0)).min(1.0);
            let read_bytes = own[at] * front.listed_positions / front.positions;
            let written_share = if self.resources.saves_state { 1.0 } else { spilled_share };
            let work = self.density * (front.positions * PER_WRITTEN_LOSS + front.listed_positions * PER_READ_LOSS)
                + front.listed_positions * PER_LISTED_POSITION
                + front.heads * PER_HEAD
                + front.bites * (PER_BITE + spilled_share.powi(8) * PER_SPILLED_BITE)
                + read_bytes * spilled_share * PER_BYTE_READ_BACK;
            let exchanging = if self.resources.ranks > 1 { own[at] * PER_EXCHANGED_BYTE } else { 0.0 };
            self.seconds(front, work) + own[at] * written_share * PER_WRITTEN_BYTE / self.threads + exchanging
        };
        let state = wanted.min(memory - shelf * HOLES) - least;
        let mut cost = self.cost("with lists", least, state, shelf, self.fronts.iter().enumerate().map(seconds).sum());
        let all = alive.iter().copied().fold(0.0, f64::max) * DENSITY_MARGIN;
        let scratch = (0..own.len()).map(spilled).fold(0.0, f64::max) * DENSITY_MARGIN;
        cost.scratch_disk += scratch as u64;
        if self.resources.saves_state {
            let spilled_into_it = if self.resources.scratch.is_none() { scratch } else { 0.0 };
            cost.checkpoint_disk = (all - spilled_into_it + all.min(MOST_DEAD_BYTES)) as u64;
        }
        Plan { cost, state: State::Lists { rooms: rooms.iter().map(|&room| room as u64).collect() }, is_roomy: false }
    }
}

/// The better form of state. `None` if a body's serial within its area could pass 32 bits.
pub fn plan(index: &Rows, resources: Resources) -> Option<(Plan, Merit)> {
    let stores = resources.purpose == Purpose::Table;
    let most_of_one_area = index.areas.count(index.body_rows, index.body_width, index.body_rows * index.body_width / 2);
    if stores && most_of_one_area > u32::MAX.into() {
        return None;
    }
    let threads = resources.threads as f64;
    let model = Model { index, resources, fronts: Front::all(index), density: density(index), threads, stores };
    let table_bytes = index.size().bytes;
    let judged = |plan: Plan| {
        let filled = plan.cost.memory as f64 / resources.memory().max(plan.cost.memory) as f64;
        let handicap = filled * FULL_MEMORY_SHARE + if plan.cost.scratch_disk > 0 { SPILLING_SHARE } else { 0.0 };
        let merit = Merit::of(&plan.cost, table_bytes, resources).later_by(plan.cost.seconds * handicap);
        (plan, merit)
    };
    let needs_lists = resources.ranks > 1 || index.sizes.of(index.head_rows, index.width) > MAX_HEADS_WITH_STRANDS;
    Some(match resources.state_form.or(needs_lists.then_some(StateForm::Lists)) {
        Some(StateForm::Bitmaps) => judged(model.with_strands()),
        Some(StateForm::Lists) => judged(model.with_lists()),
        None => {
            let [strands, lists] = [model.with_strands(), model.with_lists()].map(judged);
            if strands.1 < lists.1 { strands } else { lists }
        }
    })
}

/// The length of head that is expected to be fastest, among those that fit. If none does, the one that comes nearest.
pub fn choose_head(bound: &Bound, resources: Resources) -> Result<(u32, Merit)> {
    let mut best: Option<(u32, Merit)> = None;
    for head_rows in 1..bound.reachable_sides()[0] - 1 {
        let index = Rows::new(bound, head_rows)?;
        if index.sizes.of(index.head_rows, index.width) > MAX_HEADS {
            break;
        }
        let Some((_, merit)) = plan(&index, resources) else { continue };
        match best {
            // Time falls, then rises for good.
            Some((_, best)) if best.fits() && merit.fits() && merit.seconds > best.seconds * 1.5 => break,
            Some((_, best)) if best <= merit => {}
            _ => best = Some((head_rows, merit)),
        }
    }
    best.ok_or_else(|| bound.refused("it is too large for the row method"))
}
