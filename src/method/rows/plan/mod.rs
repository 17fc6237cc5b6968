//! Predicts a run of the row method, and chooses the form of its state and the length of its heads.

mod bands;
mod lists;
mod model;
mod strands;

pub use model::{Plan, State, density};

use super::costs::PER_WRITTEN_BYTE;
use super::index::Rows;
use crate::error::Result;
use crate::game::Bound;
use crate::method::SECONDS_BETWEEN_SAVES;
use crate::method::{Method, Purpose, Resources, StateForm, Suitability};
use model::Model;

const MAX_HEADS: usize = 1 << 34;
const MAX_HEADS_WITH_STRANDS: usize = 50_000_000;

/// The better form of state. `None` if a body's serial within its area could pass 32 bits.
pub fn plan(index: &Rows, resources: Resources) -> Option<(Plan, Suitability)> {
    let most_of_one_area = index.areas.count(index.body_rows, index.body_width, index.body_rows * index.body_width / 2);
    if resources.purpose == Purpose::Table && most_of_one_area > u32::MAX.into() {
        return None;
    }
    let model = &Model::new(index, resources);
    let with_strands = || judged(strands::plan(model), index, resources);
    let with_lists = || judged(lists::plan(model), index, resources);
    Some(match resources.state_form {
        Some(StateForm::Strands) => with_strands(),
        Some(StateForm::Lists) => with_lists(),
        None if resources.ranks > 1 || index.head_count() > MAX_HEADS_WITH_STRANDS => with_lists(),
        None => {
            let [strands, lists] = [with_strands(), with_lists()];
            if strands.1 < lists.1 { strands } else { lists }
        }
    })
}

fn judged(plan: Plan, index: &Rows, resources: Resources) -> (Plan, Suitability) {
    /// A plan that spills must be this much faster, since a disk may be slower than ours.
    const SPILLING_SHARE: f64 = 0.25;
    let cost = plan.cost;
    let handicap = if cost.scratch_disk > 0 { SPILLING_SHARE } else { 0.0 };
    // Strands are saved and loaded whole at a stop. A run is taken to meet one if it lasts from one save to the next.
    let stopping = match plan.state {
        State::Strands { .. } => cost.checkpoint_disk as f64 * PER_WRITTEN_BYTE,
        State::Lists(_) => 0.0,
    };
    let stops = (cost.seconds / SECONDS_BETWEEN_SAVES).min(1.0);
    (plan, Suitability::of(&cost, index.size().bytes, resources).later_by(cost.seconds * handicap + stopping * stops))
}

/// The length of head that is expected to be fastest, among those that fit. If none does, the one that comes nearest.
pub fn choose_head(bound: &Bound, resources: Resources) -> Result<(u32, Suitability)> {
    let indexes = (1..bound.reachable_sides()[0] - 1).map(|head_rows| Rows::new(bound, head_rows));
    best_head(indexes, resources)?.ok_or_else(|| bound.refused("it is too large for the row method"))
}

/// The same among some ways to split one box, by rising length of head.
pub fn best_head(
    indexes: impl Iterator<Item = Result<Rows>>,
    resources: Resources,
) -> Result<Option<(u32, Suitability)>> {
    /// As heads lengthen, the time falls and then rises for good. It has turned once it is this far above its least.
    const PAST_THE_BEST: f64 = 1.5;
    let mut best: Option<(u32, Suitability)> = None;
    for index in indexes {
        let index = index?;
        if index.head_count() > MAX_HEADS {
            break;
        }
        let Some((_, next)) = plan(&index, resources) else { continue };
        match best {
            Some((_, best)) if best.fits() && next.fits() && next.seconds > best.seconds * PAST_THE_BEST => break,
            Some((_, best)) if best <= next => {}
            _ => best = Some((index.head_rows as u32, next)),
        }
    }
    Ok(best)
}
