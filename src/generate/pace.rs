//! How fast this machine is, so that a plan's time holds on others than the one that its costs were fitted on.

use super::assembly::Subject;
use super::unstored::Unstored;
use crate::error::Result;
use crate::game::Bound;
use crate::kernel::Kernel;
use crate::method::Layout;
use crate::method::cost::{Purpose, Resources};
use crate::method::job::StateForm;
use std::sync::OnceLock;
use std::time::Instant;

/// What the trial takes on the machine that the costs were fitted on.
const FITTED_SECONDS: f64 = 0.03;
/// A shorter run is not worth a trial.
const LEAST_SECONDS: f64 = 10.0;

/// A cost model's seconds, as this machine would take them.
pub fn seconds_here(seconds: f64, kernel: Kernel) -> f64 {
    static PACE: OnceLock<f64> = OnceLock::new();
    if seconds < LEAST_SECONDS {
        return seconds;
    }
    seconds * PACE.get_or_init(|| trial_seconds(kernel).map_or(1.0, |trial| trial / FITTED_SECONDS))
}

/// The best of a few runs of a small box, on one thread.
fn trial_seconds(kernel: Kernel) -> Result<f64> {
    let subject = &Subject::new(&Bound::in_box(12, 17), Layout::Rows { head_rows: 2 })?;
    let mut resources = Resources::new(u64::MAX, 1, kernel, Purpose::Tallies);
    resources.state_form = Some(StateForm::Lists);
    let run = Unstored::new(subject, resources);
    let timed = |best: f64, _| {
        let started = Instant::now();
        run.run(&|_, _| Ok(()), &())?;
        Ok(best.min(started.elapsed().as_secs_f64()))
    };
    (0..3).try_fold(f64::INFINITY, timed)
}
