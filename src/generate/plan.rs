//! Predicts a run's memory and time, and divides the memory budget.

use super::arm_cache::MARGIN;
use super::estimate;
use super::ledger::BYTES_PER_BLOCK;
use super::peaks::Peaks;
use super::waves::{quick_wave_ends, wave_shape};
use crate::error::{Error, ErrorKind, Result};
use crate::index::Numbering;
use crate::index::blocks::{Blocks, RIGHT};
use crate::index::bound::Bound;
use crate::solve::arm_state::Tuning;
use crate::solve::kernel::Kernel;
use crate::solve::{sieve::Sieve, solids};
use crate::text::{bytes, grouped};

/// The program and RocksDB, before any solving.
pub const BASE_BYTES: f64 = (18 << 20) as f64;
/// What a thread holds in part-filled huge pages, in a run that has room for them.
const HUGE_PAGE_SLACK: f64 = (10 << 20) as f64;
const MPI_BYTES: f64 = (8 << 20) as f64;
/// What mimalloc takes for each byte of a rank's history, which comes and goes.
const HOLES: f64 = 1.15;
/// Smaller runs would gain nothing from huge pages.
const LEAST_ROOMY_BYTES: f64 = (2 << 20) as f64;
const MAX_BLOCKS: u64 = 100_000_000;
/// Strips number their rows in 32 bits, and their panels their entries.
const MAX_ARM_PARTITIONS: usize = 1 << 30;

/// What a run may use.
#[derive(Clone, Copy)]
pub struct Means {
    pub memory: u64,
    pub threads: usize,
    pub ranks: usize,
    pub kernel: Kernel,
    pub planes: usize,
}

pub struct Budget {
    pub tuning: Tuning,
    pub arm_bytes: u64,
    /// What may be resident between steps: the whole budget, less what running blocks need.
    pub resting_bytes: u64,
    pub shelf_bytes: u64,
    pub blocks_at_once: usize,
    /// There is so much more memory than is needed that some may be traded for speed.
    pub is_roomy: bool,
    /// Empty unless the run is roomy, and has one rank.
    pub quick_wave_ends: Vec<u32>,
}

pub struct Plan {
    pub method: &'static str,
    /// The expected peak, for each rank.
    pub memory: u64,
    pub least_memory: u64,
    pub scratch_disk: u64,
    /// For the whole table.
    pub seconds: f64,
    pub in_waves: bool,
    pub budget: Budget,
}

impl Plan {
    pub fn new(bound: &Bound, index: &Numbering, means: Means) -> Result<Self> {
        let block_count = estimate::blocks(bound, index);
        if block_count > MAX_BLOCKS {
            let (count, limit) = (grouped(block_count), grouped(MAX_BLOCKS));
            return Err(bound.refused(format!("it has {count} blocks, and the limit is {limit}. Choose a shorter box")));
        }
        let density = estimate::density(bound, index);
        let positions = estimate::positions(&**index, 1..=bound.last_layer());
        let (losing, disk) = (positions as f64 * density, estimate::disk_bytes(bound, index));
        let tuning = Tuning { kernel: means.kernel, planes: means.planes, dense_cols: 0, max_list_bytes: 0, density };
        let simple = |method, own_bytes: f64, waiting: f64, seconds| {
            let least = BASE_BYTES + own_bytes;
            let shelf = (means.memory as f64 - least * 1.1).max(0.0);
            let budget = Budget {
                tuning,
                arm_bytes: 0,
                resting_bytes: means.memory,
                shelf_bytes: shelf as u64,
                blocks_at_once: means.threads,
                is_roomy: false,
                quick_wave_ends: Vec::new(),
            };
            let (memory, scratch_disk) = ((least + waiting.min(shelf)) as u64, (waiting - shelf).max(0.0) as u64);
            Self { method, memory, least_memory: (least * 1.1) as u64, scratch_disk, seconds, in_waves: false, budget }
        };
        Ok(match index {
            Numbering::Blocks(blocks) => return plan_blocks(bound, blocks, tuning, means),
            Numbering::FewRows(index) => {
                let layers = f64::from(bound.last_layer());
                // With four rows, the losses of one fourth row wait uncoded; with fewer, about half of all losses do.
                let (uncoded, waiting_share) = match index.longest(4) {
                    0 => (losing * 0.8, 0.0),
                    longest => (losing * 4.0 / f64::from(longest), 0.45),
                };
                let waiting_blocks = (block_count * BYTES_PER_BLOCK) as f64 * waiting_share;
                let own = Sieve::bytes_for(index) as f64 + uncoded * 10.0 + layers * 32.0 + waiting_blocks;
                simple("sieve", own, disk * waiting_share, losing * 1.3e-7 + layers * 2e-6)
            }
            Numbering::Solids(index) => {
                let own = solids::Solver::bytes_for(index, positions) + index.bytes();
                simple("marking", own as f64, 0.0, positions as f64 * 8e-8 / means.threads as f64)
            }
            Numbering::Yucky(_) => simple("backward induction", positions as f64 * 19.0, 0.0, positions as f64 * 5e-7),
        })
    }

    pub fn check_memory(&self, bound: &Bound, memory: u64) -> Result<()> {
        if self.least_memory <= memory {
            return Ok(());
        }
        let message = format!(
            "not enough memory: {bound} needs at least {}, and the budget is {}. Raise --memory, or choose a smaller bound",
            bytes(self.least_memory),
            bytes(memory)
        );
        Err(Error::new(ErrorKind::Resources, message))
    }
}

fn plan_blocks(bound: &Bound, blocks: &Blocks, tuning: Tuning, means: Means) -> Result<Plan> {
    const SECONDS_PER_VISIT: f64 = 1.5e-9;
    if blocks.cores.iter().flat_map(|core| &core.arms).any(|arm| arm.start(arm.max_area + 1) > MAX_ARM_PARTITIONS) {
        return Err(bound.refused("an arm has more than 2^30 shapes, which is the limit. Choose a smaller bound"));
    }
    let (memory, ranks) = (means.memory as f64, means.ranks as f64);
    // Up to one cache line, a row of bits is read as fast as a list and is not much larger.
    let tuning = Tuning { dense_cols: 512, max_list_bytes: (means.memory / 128).min(64 << 20) as usize, ..tuning };
    let is_cluster = means.ranks > 1;
    let wave_ends = if is_cluster { Vec::new() } else { quick_wave_ends(blocks) };
    let peaks = Peaks::new(blocks, &tuning, &wave_ends, means.ranks);
    // Rank 0 receives each layer's results, and a state on its way is held both as a message and as itself.
    let messages = if is_cluster { MPI_BYTES + peaks.layer_output + peaks.block_arms } else { 0.0 };
    let fixed = BASE_BYTES + blocks.arm(0, RIGHT).counts.bytes() as f64 + peaks.bookkeeping + messages;
    // Allocators round up and hold on to a little.
    let usable = (memory - fixed) * 0.9;
    // Pieces read back from scratch files add up to one more matrix.
    let (one_scratch, one_block) = (peaks.block_scratch * 1.8, peaks.block_scratch * 1.8 + peaks.block_arms * MARGIN);
    let blocks_at_once = ((usable / 2.0 / one_block) as usize).clamp(1, means.threads);
    let scratch = peaks.block_scratch * blocks_at_once as f64;
    let room = (usable - one_scratch * blocks_at_once as f64).max(0.0);
    let shelf_need = peaks.corners + peaks.layer_output / ranks;
    let outgrows = (peaks.arms + shelf_need) * MARGIN > room / 0.9;
    // A cluster keeps all of its history; one process needs only that of one block at a time.
    let (in_waves, kept) = if is_cluster { (false, peaks.arms) } else { (outgrows, peaks.block_arms) };
    let shelf = if outgrows {
        (room / 4.0).min(room - kept * MARGIN).max(0.0)
    } else {
        shelf_need + (room - shelf_need - peaks.arms) / 4.0
    };
    let least = (one_scratch + kept * MARGIN) * if is_cluster { 1.0 } else { 1.5 };
    // A wave holds the corners of two neighbouring cores, which make about half of a layer.
    let (wave_length, _) = wave_shape(room - shelf, peaks.block_arms / 2.0, blocks_at_once);
    let shelved = if in_waves { peaks.corners + peaks.layer_output * wave_length as f64 / 2.0 } else { shelf_need };
    let by_layers = fixed + (scratch + peaks.both) * MARGIN;
    let roomy_history = if is_cluster { peaks.both * HOLES } else { peaks.both_in_waves };
    let roomy = fixed + (scratch + roomy_history) * MARGIN + HUGE_PAGE_SLACK * means.threads as f64;
    let is_roomy = !outgrows && peaks.both > LEAST_ROOMY_BYTES && roomy * 2.0 <= memory;
    Ok(Plan {
        method: "blocks",
        memory: if outgrows {
            memory * 0.9
        } else if is_roomy {
            roomy
        } else {
            by_layers
        } as u64,
        least_memory: (fixed + least / 0.9) as u64,
        scratch_disk: ((shelved - shelf).max(0.0) * ranks) as u64,
        seconds: peaks.cost * SECONDS_PER_VISIT * if in_waves { 1.5 } else { 1.0 } / means.threads as f64,
        in_waves,
        budget: Budget {
            tuning,
            arm_bytes: (room - shelf) as u64,
            resting_bytes: (memory * 0.93 - one_scratch * blocks_at_once as f64) as u64,
            shelf_bytes: shelf as u64,
            blocks_at_once,
            is_roomy,
            quick_wave_ends: if is_roomy { wave_ends } else { Vec::new() },
        },
    })
}
