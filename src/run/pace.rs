//! How fast this machine is, so that a plan's time holds on others than the one that its costs were fitted on.

use super::collector::BlockCollector;
use super::threads::in_pool;
use crate::error::Result;
use crate::game::Bound;
use crate::kernel::Kernel;
use crate::method::{Job, Layout, Purpose, Resources, SpillStore, StateForm};
use crate::system::cpu_seconds;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

/// What the trial takes on the machine that the costs were fitted on.
const FITTED_SECONDS: f64 = 0.03;
/// A shorter run is not worth a trial.
const LEAST_SECONDS: f64 = 10.0;

/// A cost model's seconds, as the machine would take them.
pub fn seconds_here(seconds: f64, resources: Resources) -> f64 {
    /// The pace is rounded to one of this many steps in each doubling, so that noise seldom changes a plan.
    const STEPS: f64 = 3.0;
    static PACE: OnceLock<f64> = OnceLock::new();
    if seconds < LEAST_SECONDS || resources.is_elsewhere {
        return seconds;
    }
    let rounded = |pace: f64| ((pace.log2() * STEPS).round() / STEPS).exp2();
    seconds * PACE.get_or_init(|| trial_seconds(resources.kernel).map_or(1.0, |trial| rounded(trial / FITTED_SECONDS)))
}

/// The best of a few runs of a small box, on one thread.
fn trial_seconds(kernel: Kernel) -> Result<f64> {
    let method = Layout::Rows { head_rows: 2 }.method(&Bound::in_box(12, 17))?;
    let mut resources = Resources::new(u64::MAX, 1, kernel, Purpose::Summaries);
    resources.state_form = Some(StateForm::Lists);
    resources.may_keep_freed = false;
    let spill_store = &SpillStore::new(u64::MAX, std::env::temp_dir());
    let timed = |best: f64, _| {
        let counts = &Mutex::default();
        let sink =
            BlockCollector { stages: &*method, spill_store, held: None, history: None, on_close: &|_| Ok(()), counts };
        let (started, cpu_before) = (Instant::now(), cpu_seconds());
        method.solve(&Job::new(method.last_stage(), resources, &sink, spill_store, &()))?;
        // Other programs lengthen the one time, and this program's other threads the other.
        Ok(best.min(started.elapsed().as_secs_f64()).min(cpu_seconds() - cpu_before))
    };
    in_pool(resources, &(), || (0..3).try_fold(f64::INFINITY, timed))
}
