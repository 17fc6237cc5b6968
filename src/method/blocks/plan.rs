//! Predicts a run's memory and time, and divides the memory budget.

use super::arm_state::Tuning;
use super::budget::{Budget, MARGIN, quick_wave_ends, wave_shape};
use super::costs;
use super::index::{Blocks, RIGHT};
use super::peaks::Peaks;
use crate::error::Result;
use crate::game::Bound;
use crate::method::on_threads;
use crate::method::{BASE_BYTES, Cost, Diagrams, Index, MPI_BYTES, Purpose, Resources, Resume, spill_room};
use crate::text::grouped;

/// What mimalloc takes for each byte of a rank's history, which comes and goes.
const HOLES: f64 = 1.15;
/// Smaller runs would gain nothing from huge pages.
const LEAST_ROOMY_BYTES: f64 = (2 << 20) as f64;
/// One core's part of a layer has too few blocks for more.
const MOST_THREADS_IN_QUICK_WAVES: usize = 4;
const MAX_BLOCKS: u64 = 100_000_000;
/// Strips number their rows in 32 bits, and their column groups their entries.
const MAX_ARM_PARTITIONS: usize = 1 << 30;
/// The share of memory left after allocators have rounded up and held on to a little.
const USABLE: f64 = 0.9;
/// The same when arm states come and go, and leave holes.
const USABLE_IN_WAVES: f64 = 0.75;
/// Kept free in waves, where a small budget was measured to be overrun. The smallest give up only a tenth for it.
const RESERVE_IN_WAVES: f64 = (3 << 20) as f64;
/// The buffers and holes of a run that reads its history back, which were measured at the least budgets.
const READING_BACK_BYTES: f64 = (5 << 20) as f64;
/// Pieces read back from scratch files add up to one more matrix.
const SCRATCH_WITH_PIECES: f64 = 1.8;

pub fn plan(blocks: &Blocks, resources: Resources) -> Result<(Cost, Budget)> {
    check_limits(blocks)?;
    let tuning = tuning(blocks, resources);
    let wave_ends = if has_quick_waves(resources) { quick_wave_ends(blocks) } else { Vec::new() };
    let peaks = Peaks::new(blocks, &tuning, &wave_ends, resources.ranks);
    let division = Division::new(blocks, &peaks, resources);
    let roomy_memory = division.roomy_memory();
    let memory = match roomy_memory {
        _ if division.outgrows => resources.memory() as f64 * USABLE,
        Some(memory) => memory,
        None => division.memory_with(peaks.both),
    };
    let mut least_memory = division.least_memory() as u64;
    if least_memory > resources.memory() {
        // With that budget the lists of children would be longer.
        let budget = resources.with_held(least_memory + least_memory / 16);
        let mut raised = resources;
        raised.budget = budget;
        let peaks = Peaks::new(blocks, &self::tuning(blocks, raised), &wave_ends, resources.ranks);
        least_memory = least_memory.max(Division::new(blocks, &peaks, raised).least_memory() as u64);
    }
    let cost = Cost {
        memory: (memory as u64).max(least_memory),
        least_memory,
        scratch_disk: division.scratch_disk() as u64,
        seconds: division.seconds(),
        spill_room: division.spill_room() as u64,
        reads_back: division.is_in_waves(),
        checkpoint_disk: 0,
        busy_share: None,
        resume: Resume::ReadsBack,
        state_form: None,
        manner: division.is_in_waves().then_some("in waves"),
    };
    let budget = Budget {
        tuning,
        // A run that is planned to fit must not start on waves: its sink may have kept nothing to read back.
        arm_bytes: if cost.reads_back || resources.purpose == Purpose::Table {
            division.arms() as u64
        } else {
            u64::MAX
        },
        blocks_at_once: division.blocks_at_once,
        is_roomy: roomy_memory.is_some(),
        quick_wave_ends: if roomy_memory.is_some() { wave_ends } else { Vec::new() },
    };
    Ok((cost, budget))
}

fn has_quick_waves(resources: Resources) -> bool {
    resources.ranks == 1 && resources.threads <= MOST_THREADS_IN_QUICK_WAVES
}

/// A quick bound from below.
pub fn least_seconds(bound: &Bound, resources: Resources) -> Result<f64> {
    let diagrams = Diagrams::new(bound)?;
    let positions: u64 = (1..=diagrams.last_layer()).map(|layer| diagrams.positions(layer)).sum();
    // The longer a whole box, the thinner its blocks.
    let [rows, cols] = diagrams.sides.map(f64::from);
    let thinness = if bound.is_cut() { 1.0 } else { (cols / rows / 3.0).max(1.0) };
    // A square box has each mirror image once, and so has a box that a limit on squares makes square.
    let mirrored = if bound.is_cut() || rows == cols { 0.3 } else { 1.0 };
    Ok(positions as f64 * costs::LEAST_PER_POSITION * thinness * mirrored
        / (resources.threads * resources.ranks) as f64)
}

fn check_limits(blocks: &Blocks) -> Result<()> {
    let mut arms = blocks.cores.iter().flat_map(|core| &core.arms);
    if blocks.block_count() > MAX_BLOCKS {
        let count = grouped(blocks.block_count());
        let limit = grouped(MAX_BLOCKS);
        Err(blocks.bound.refused(format!("it has {count} blocks, and the limit is {limit}. Choose a shorter box")))
    } else if arms.any(|arm| arm.start(arm.max_area + 1) > MAX_ARM_PARTITIONS) {
        Err(blocks.bound.refused("an arm has more than 2^30 shapes, which is the limit. Choose a smaller bound"))
    } else {
        Ok(())
    }
}

fn tuning(blocks: &Blocks, resources: Resources) -> Tuning {
    // No two winning bites share a row or a column, and k such squares need a staircase of k rows.
    let most_moves = blocks.diagrams.sides[0].min((2 * blocks.last_layer()).isqrt());
    Tuning {
        kernel: resources.kernel,
        planes: match resources.purpose {
            Purpose::CountingMoves if most_moves < 16 => 4,
            Purpose::CountingMoves => 5,
            _ => 1,
        },
        // Up to one cache line, a row of bits is read as fast as a list and is not much larger.
        dense_cols: 512,
        // The same for all small budgets, so that the least which one of them names is accepted.
        max_list_bytes: (resources.memory() / 128).clamp(512 << 10, 64 << 20) as usize,
        density: blocks.density(),
    }
}

/// One rank's memory, in bytes: a fixed part, the running blocks, and room for arm states and the spill store.
struct Division<'a> {
    peaks: &'a Peaks,
    resources: Resources,
    fixed: f64,
    blocks_at_once: usize,
    room: f64,
    /// The arm states and the spill store do not all fit in the room.
    outgrows: bool,
}

impl<'a> Division<'a> {
    fn new(blocks: &Blocks, peaks: &'a Peaks, resources: Resources) -> Self {
        // Rank 0 receives each layer's results, and a state on its way is held both as a message and as itself.
        let messages = MPI_BYTES as f64 + peaks.layer_output + peaks.block_arms;
        let passing = if resources.ranks > 1 { messages } else { READING_BACK_BYTES };
        let fixed = BASE_BYTES + blocks.arm(0, RIGHT).counts.bytes() as f64 + peaks.bookkeeping + passing;
        let mut division = Self { peaks, resources, fixed, blocks_at_once: 1, room: 0.0, outgrows: false };
        division.divide(USABLE);
        division.outgrows = (peaks.arms + division.waiting_bytes()) * MARGIN > division.room / USABLE;
        if division.is_in_waves() {
            let reserve = RESERVE_IN_WAVES / (resources.memory() as f64 - fixed).max(1.0);
            division.divide(USABLE_IN_WAVES - reserve.min(0.1));
        }
        division
    }

    fn divide(&mut self, usable_share: f64) {
        let usable = (self.resources.memory() as f64 - self.fixed) * usable_share;
        let one_block = self.one_scratch() + self.peaks.block_arms * MARGIN;
        self.blocks_at_once = ((usable / 2.0 / one_block) as usize).clamp(1, self.resources.threads);
        self.room = (usable - self.one_scratch() * self.blocks_at_once as f64).max(0.0);
    }

    fn is_cluster(&self) -> bool {
        self.resources.ranks > 1
    }

    fn is_in_waves(&self) -> bool {
        self.outgrows && !self.is_cluster()
    }

    fn one_scratch(&self) -> f64 {
        self.peaks.block_scratch * SCRATCH_WITH_PIECES
    }

    /// What the spill store holds if layers are solved one by one.
    fn waiting_bytes(&self) -> f64 {
        self.peaks.corners + self.peaks.layer_output / self.resources.ranks as f64
    }

    /// A cluster keeps all of its history; one process needs only that of one block at a time.
    fn least_arms(&self) -> f64 {
        MARGIN * if self.is_cluster() { self.peaks.arms } else { self.peaks.block_arms }
    }

    fn spill_room(&self) -> f64 {
        spill_room(self.room, self.peaks.arms * MARGIN, self.waiting_bytes())
            .min(self.room - self.least_arms())
            .max(0.0)
    }

    fn arms(&self) -> f64 {
        self.room - self.spill_room()
    }

    fn least_memory(&self) -> f64 {
        let slack = if self.is_cluster() { 1.0 / USABLE } else { 1.5 / USABLE_IN_WAVES };
        self.fixed + (self.one_scratch() + self.least_arms()) * slack
    }

    fn memory_with(&self, history: f64) -> f64 {
        self.fixed + (self.peaks.block_scratch * self.blocks_at_once as f64 + history) * MARGIN
    }

    /// The peak of a run that trades memory for speed, if the budget is at least twice that.
    fn roomy_memory(&self) -> Option<f64> {
        let history = if has_quick_waves(self.resources) { self.peaks.both_in_waves } else { self.peaks.both * HOLES };
        let memory = self.memory_with(history);
        let gains = !self.outgrows && self.peaks.both > LEAST_ROOMY_BYTES;
        (gains && self.resources.has_room_to_spare(memory)).then(|| self.resources.with_huge_pages(memory))
    }

    /// The layers in a wave, and the width of its tiles.
    fn wave(&self) -> (usize, usize) {
        wave_shape(self.arms(), self.peaks.block_arms / 2.0, self.blocks_at_once)
    }

    fn scratch_disk(&self) -> f64 {
        // A wave holds the corners of two neighbouring cores, which make about half of a layer.
        let in_waves = self.peaks.corners + self.peaks.layer_output * self.wave().0 as f64 / 2.0;
        let spillable = if self.is_in_waves() { in_waves } else { self.waiting_bytes() };
        (spillable - self.spill_room()).max(0.0) * self.resources.ranks as f64
    }

    fn seconds(&self) -> f64 {
        let solving = on_threads(self.peaks.cost * costs::PER_VISIT, self.resources.threads, costs::SERIAL_SHARE);
        if !self.is_in_waves() {
            return solving;
        }
        // What does not fit is read back once a wave, and only by the blocks that run at once.
        let (length, width) = self.wave();
        let dropped: f64 = self.peaks.arms_by_layer.iter().map(|arms| (arms - self.arms()).max(0.0)).sum();
        let reloading = dropped / length as f64 * costs::PER_RELOADED_BYTE;
        solving * costs::SLOWING_IN_WAVES + reloading / self.blocks_at_once.min(width) as f64
    }
}
