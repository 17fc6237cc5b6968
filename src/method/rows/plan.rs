//! Predicts a run of the row method, and chooses the length of the head.

use super::index::Rows;
use super::tables::{Level, TUNING};
use crate::bound::Bound;
use crate::error::Result;
use crate::method::Index;
use crate::method::cost::{BASE_BYTES, BYTES_PER_BLOCK, Cost, Population, Purpose, Resources};

const MAX_HEADS: usize = 50_000_000;
/// What an allocator takes for each byte of the strands, which come and go.
const HOLES: f64 = 1.2;
const BYTES_PER_STRAND: f64 = 200.0;

// One thread's seconds, fitted to measured runs.
const PER_POSITION: f64 = 1.3e-10;
const PER_POSITION_AND_HEAD_ROW: f64 = 4e-12;
const PER_LOSS: f64 = 4e-8;
const PER_STORED_LOSS: f64 = 1.2e-8;
const PER_HEAD_ROW: f64 = 1.5e-6;
const PER_HEAD_AND_AREA: f64 = 8e-9;
const PER_FRONT: f64 = 1e-4;
const PER_SPILLED_BYTE: f64 = 2e-9;
const PER_NEW_BYTE: f64 = 1e-9;
const TO_START: f64 = 4e-3;

pub struct Plan {
    pub cost: Cost,
    /// What the strands may hold in memory.
    pub strand_bytes: u64,
    pub is_roomy: bool,
}

struct Front {
    heads: f64,
    positions: f64,
    /// The entries in the heads' lists by area.
    areas: f64,
    /// The positions of its largest head.
    largest: f64,
}

fn fronts(index: &Rows) -> Vec<Front> {
    let front = |front| {
        let mut sums = Front { heads: 0.0, positions: 0.0, areas: 0.0, largest: 0.0 };
        for width in index.body_widths(front) {
            let (heads, bodies) = (index.heads(front, width) as f64, index.sizes.of(index.body_rows, width) as f64);
            let areas = sums.areas + heads * (index.body_rows * width) as f64;
            sums =
                Front { heads: sums.heads + heads, positions: sums.positions + heads * bodies, areas, largest: bodies };
        }
        sums
    };
    (1..=index.last_stage() as usize).map(front).collect()
}

pub fn density(index: &Rows) -> f64 {
    Population::of(index).diagram_density([index.head_rows + index.body_rows, index.width].map(|side| side as u32))
}

/// `None` if a body's rank within its area could pass 32 bits.
pub fn plan(index: &Rows, resources: Resources) -> Option<Plan> {
    let Rows { head_rows, body_rows, width, .. } = *index;
    u32::try_from(index.areas.count(body_rows, width, body_rows * width / 2)).ok()?;
    let (fronts, density, threads) = (fronts(index), density(index), resources.threads as f64);
    let stores = resources.purpose == Purpose::Table;
    let most = |measure: &dyn Fn(&Front) -> f64| fronts.iter().map(measure).fold(0.0, f64::max);
    let strand_bytes = |front: &Front| head_rows as f64 * front.positions / 8.0;

    let tile_width = Level::tile_width(index, TUNING, body_rows);
    let segment = index.sizes.of(body_rows - 1, width).max(index.sizes.of(body_rows, tile_width)) as f64 / 8.0;
    let tile = index.sizes.of(2, width).max(TUNING.tile) as f64 / 8.0;
    let largest_losses = most(&|front| front.largest) * density;
    let thread = segment * (head_rows + 3) as f64 + tile * body_rows as f64 + largest_losses * 16.0 + 500_000.0;
    let tables = (body_rows * body_rows * width * width) as f64 + body_rows as f64 * 170_000.0;
    let segments =
        |front: &Front| front.heads * head_rows as f64 * BYTES_PER_STRAND * (1.0 + (width - tile_width) as f64 / 4.0);
    // One front's losses are coded while the next one's are found.
    let losses = |front: &Front| if stores { (front.positions * density + front.areas) * 8.0 } else { 0.0 };
    let waiting_blocks = if stores { (body_rows * width) as u64 * BYTES_PER_BLOCK * 16 } else { 0 };
    let least =
        BASE_BYTES + tables + waiting_blocks as f64 + (thread * threads + most(&segments) + most(&losses)) * HOLES;

    let coded = if stores { most(&|front| front.positions) * density * 3.0 } else { 0.0 };
    let spare = (resources.memory as f64 - least).max(0.0) / HOLES;
    let shelf = (coded * 4.0 + 4e6).min(spare / 8.0);
    let (room, needed) = (spare - shelf, most(&strand_bytes));

    let per_position = PER_POSITION
        + PER_POSITION_AND_HEAD_ROW * head_rows as f64
        + density * (PER_LOSS + if stores { PER_STORED_LOSS } else { 0.0 });
    let seconds = |front: &Front| {
        let work = front.positions * per_position
            + front.heads * head_rows as f64 * PER_HEAD_ROW
            + front.areas * PER_HEAD_AND_AREA;
        let spilling = (strand_bytes(front) - room).max(0.0) * PER_SPILLED_BYTE;
        // Threads wait for the last head.
        let (largest, idle) =
            (front.largest * per_position, front.positions / front.heads * per_position * (1.0 - 1.0 / threads));
        (work / threads + idle / 2.0).max(largest) + spilling + PER_FRONT
    };
    let memory = least + (needed.min(room) + coded.min(shelf)) * HOLES;
    let cost = Cost {
        memory: memory as u64,
        least_memory: least as u64,
        // A scratch file is freed only with the last of its segments.
        scratch_disk: ((needed - room).max(0.0) * 2.0 + (coded - shelf).max(0.0)) as u64,
        checkpoint_disk: (needed * 2.0) as u64,
        seconds: fronts.iter().map(seconds).sum::<f64>() + memory * PER_NEW_BYTE + TO_START,
        shelf_bytes: shelf as u64,
        reads_back: false,
        busy_threads: Some(busy_threads(&fronts)),
    };
    Some(Plan { cost, strand_bytes: room as u64, is_roomy: memory * 2.0 + threads * 2e7 <= resources.memory as f64 })
}

/// For each fifth of the work: a front takes as long as its largest head, given threads enough.
fn busy_threads(fronts: &[Front]) -> [u32; 5] {
    let (total, mut done, mut fifths) = (fronts.iter().map(|front| front.positions).sum::<f64>(), 0.0, [[0.0; 2]; 5]);
    for front in fronts {
        let [work, span] = &mut fifths[(((done + front.positions / 2.0) / total * 5.0) as usize).min(4)];
        (*work, *span, done) = (*work + front.positions, *span + front.largest, done + front.positions);
    }
    fifths.map(|[work, span]| (work / span).max(1.0) as u32)
}

/// The length of head that is expected to be fastest, among those that fit in memory if any does, and its seconds.
pub fn choose_head(bound: &Bound, resources: Resources) -> Result<(u32, f64)> {
    let mut best: Option<(bool, f64, u32)> = None;
    for head_rows in 1..bound.reachable_sides()[0] - 1 {
        let index = Rows::new(bound, head_rows)?;
        if index.sizes.of(index.head_rows, index.width) > MAX_HEADS {
            break;
        }
        let Some(Plan { cost, .. }) = plan(&index, resources) else { continue };
        let candidate = (cost.least_memory > resources.memory, cost.seconds, head_rows);
        // Time falls, then rises.
        if best.is_some_and(|best| !best.0 && best < candidate) {
            break;
        }
        best = Some(candidate);
    }
    best.map(|(_, seconds, head_rows)| (head_rows, seconds))
        .ok_or_else(|| bound.refused("it is too large for the row method"))
}
