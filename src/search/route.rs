//! The way in which a box is solved, and the choice of the most different one for a check.

use super::job::{PlanWith, Saving, SearchJob};
use crate::error::{Error, Result};
use crate::game::Bound;
use crate::kernel::Kernel;
use crate::method::{Layout, Resources, StateForm};
use crate::text::joined;

const HEADS: &str = "heads of ";
/// A route that takes no longer than this is always worth it, and needs no checkpoint.
const SHORT_SECONDS: f64 = 60.0;
/// How many times as long as the usual route a check may take, for the sake of being more different.
const MOST_SLOWING_BY_MIRROR: f64 = 4.0;
const MOST_SLOWING_BY_STATE: f64 = 2.0;

/// As a folder of results records it: "rows, heads of 5, with lists, avx512 kernel".
pub fn describe(job: &SearchJob) -> String {
    let Resources { kernel, ranks, .. } = job.forecast.resources;
    let mut parts = vec![job.chosen.layout.profile().name.to_string()];
    match job.chosen.layout {
        Layout::Rows { head_rows } => parts.push(format!("{HEADS}{head_rows}")),
        Layout::MirroredRows { head_rows } => parts.push(format!("mirror image, {HEADS}{head_rows}")),
        _ => {}
    }
    parts.extend(job.forecast.cost.manner.map(String::from));
    parts.push(format!("{} kernel", kernel.name));
    parts.extend((ranks > 1).then(|| format!("{ranks} ranks, of which the first was timed")));
    joined(parts, ", ")
}

/// The job for a box whose route differs most from that of a `first` run.
pub fn job_for_check(
    bound: &Bound,
    first: Option<&str>,
    saving: Saving<'_>,
    resources: Resources,
) -> Result<SearchJob> {
    let mut job = SearchJob::with_route(bound, saving, resources, &|usual, resources, plan| {
        most_different(usual, first, resources, plan)
    })?;
    let was_by_rows = matches!(Layout::for_search(bound, resources)?, Layout::Rows { .. });
    if was_by_rows && matches!(job.chosen.layout, Layout::Rows { .. }) {
        job.forecast.resources.kernel = other_kernel(first, resources.kernel, job.forecast.cost.seconds);
    }
    Ok(job)
}

/// The other method; else the mirror image; else other heads and, if it costs little, the other form of state.
///
/// `first` is the route of the run to be checked. If that is unknown, it is taken to be the `usual` one.
fn most_different(
    usual: SearchJob,
    first: Option<&str>,
    resources: Resources,
    plan_with: PlanWith<'_>,
) -> Result<SearchJob> {
    let bound = &usual.chosen.bound;
    let first = first.map_or_else(|| describe(&usual), String::from);
    let fitting =
        |layout: Option<Layout>, form| plan_with(layout?, form).ok().filter(|job| job.forecast.check_fits().is_ok());
    let is_within = |job: &SearchJob, slowing: f64| {
        job.forecast.cost.seconds <= SHORT_SECONDS.max(slowing * usual.forecast.cost.seconds)
    };
    // The block method saves no checkpoint in a search.
    let can_finish = |job: &SearchJob| {
        job.chosen.layout.profile().cuts_across_layers
            || is_within(job, 0.0) && !job.forecast.cost.reads_back && resources.ranks == 1
    };
    let Layout::Rows { head_rows } = usual.chosen.layout else {
        let other = usual.chosen.layout.other_method(bound, resources).map_err(|_| no_route(bound))?;
        return plan_with(other, None).and_then(|job| if can_finish(&job) { Ok(job) } else { Err(no_route(bound)) });
    };
    let by_blocks = || fitting(usual.chosen.layout.rival(bound, resources, SHORT_SECONDS), None).filter(can_finish);
    let by_mirror =
        || fitting(Layout::mirrored_rows(bound, resources), None).filter(|job| is_within(job, MOST_SLOWING_BY_MIRROR));

    let first_heads = first.split(", ").find_map(|part| part.strip_prefix(HEADS)?.parse().ok()).unwrap_or(head_rows);
    let other_heads = |state_form| {
        let mut resources = resources;
        resources.state_form = state_form;
        Layout::rows_without_head(bound, resources, first_heads)
    };
    let other_form = Some(if first.contains("lists") { StateForm::Strands } else { StateForm::Lists });
    let by_other_form =
        || fitting(other_heads(other_form), other_form).filter(|job| is_within(job, MOST_SLOWING_BY_STATE));
    match by_blocks().or_else(by_mirror).or_else(by_other_form) {
        Some(job) => Ok(job),
        None => plan_with(other_heads(None).ok_or_else(|| no_route(bound))?, None),
    }
}

fn no_route(bound: &Bound) -> Error {
    Error::bad_input(format!("no second route reaches {}", bound.in_words()))
}

/// The fastest kernel that the first run did not use. Unless the job is short, it must have vectors.
pub fn other_kernel(first: Option<&str>, usual: Kernel, seconds: f64) -> Kernel {
    /// The portable kernel takes about this many times as long.
    const SLOWING: f64 = 5.0;
    let was_used = |kernel: &Kernel| first.map_or(kernel.name == usual.name, |route| route.contains(kernel.name));
    let is_fast_enough = |kernel: &Kernel| kernel.has_vectors() || seconds * SLOWING <= SHORT_SECONDS;
    Kernel::available().into_iter().rfind(|kernel| !was_used(kernel) && is_fast_enough(kernel)).unwrap_or(usual)
}
