//! Chooses the bands of a run: long enough that threads seldom wait at the end of one, within a little memory.

use super::model::Model;
use crate::method::rows::bands::Bands;
use crate::method::rows::work::Front;

/// A thread waits for about half of a largest head in each band, so its share should be this many of them.
const HEADS_A_THREAD: f64 = 16.0;
/// A band is not made longer than this, in positions for each thread, unless two heads are: a killed run loses one.
const MOST_POSITIONS_A_THREAD: f64 = 1e11;
/// The threads take about a millisecond to meet, which is little beside this many positions each.
const LEAST_POSITIONS_A_THREAD: f64 = 2e8;
/// On few threads, even a short run has this many bands over their number, so that it shows progress and stores as it goes.
const FEWEST_BANDS: f64 = 16.0;
const BYTES_A_THREAD: f64 = (10 << 20) as f64;
const SHARE_OF_SPARE_MEMORY: f64 = 0.25;

pub struct PlannedBands {
    pub bands: Bands,
    /// The most that a band holds beyond a single front: for the state, and for results that wait to be stored.
    pub state_bytes: f64,
    pub result_bytes: f64,
}

/// `state_bytes` is what the state takes for a front that is not its band's last.
pub fn choose(model: &Model<'_>, spare_bytes: f64, state_bytes: impl Fn(&Front) -> f64) -> PlannedBands {
    let bytes = |front: &Front| [state_bytes(front), model.result_bytes(front)];
    let of_largest_front = model.most(|front| bytes(front).iter().sum());
    let allowance = (model.threads * BYTES_A_THREAD + of_largest_front / 2.0).min(spare_bytes * SHARE_OF_SPARE_MEMORY);
    let least = LEAST_POSITIONS_A_THREAD.min(model.positions() / FEWEST_BANDS / model.threads);
    // Ranks exchange their lists after every front.
    let has_bands = model.threads > 1.0 && model.resources.ranks == 1;

    let mut planned = PlannedBands { bands: Bands { last_fronts: Vec::new() }, state_bytes: 0.0, result_bytes: 0.0 };
    let mut positions = 0.0;
    let mut held = [0.0; 2];
    for (number, front) in (1..).zip(&model.fronts) {
        positions += front.positions;
        let wanted = (HEADS_A_THREAD * front.largest).clamp(least, MOST_POSITIONS_A_THREAD.max(2.0 * front.largest));
        let with_next = [0, 1].map(|part| held[part] + bytes(front)[part]);
        let is_short = positions < wanted.min(model.positions() / FEWEST_BANDS) * model.threads
            && (number as usize) < model.fronts.len();
        if has_bands && is_short && with_next.iter().sum::<f64>() <= allowance {
            held = with_next;
            planned.state_bytes = planned.state_bytes.max(held[0]);
            planned.result_bytes = planned.result_bytes.max(held[1]);
        } else {
            planned.bands.last_fronts.push(number);
            positions = 0.0;
            held = [0.0; 2];
        }
    }
    planned
}
