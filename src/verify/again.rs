//! Solves a table's bound again, and compares every layer's count and digest.

use crate::error::Result;
use crate::game::LossSummary;
use crate::method::{BYTES_PER_BLOCK, ChosenMethod, PIECE, Resources, within_reach_of_rows};
use crate::run::{CheckpointState, ClosedStage, History, PlannedJob, Surroundings, choose_to_fit};
use crate::table::{Repair, View};
use std::sync::Arc;

/// Fails unless a layer's record has the summary that `source` found. Layers below it must have passed.
pub fn compare(view: &View, layer: u32, found: LossSummary, source: &str) -> Result<()> {
    if view.record(layer)?.summary == found {
        return Ok(());
    }
    Err(view.damage(layer, format!("its digest differs from that of {source}"), Repair::RebuildFrom(layer)))
}

/// A way to solve a table's bound, or as many of its layers as it reaches, that shares no solver with the table's own.
pub fn by_other_method(view: &View, mut resources: Resources) -> Result<ChosenMethod> {
    resources.disk = crate::system::free_disk(&resources.scratch_or_temporary());
    let narrowed = within_reach_of_rows(view.bound());
    let bound = narrowed.as_ref().unwrap_or(view.bound());
    let choose = |choosing_for| {
        let other = ChosenMethod::new(bound, view.edition.layout.other_method(bound, choosing_for)?)?;
        plan(view, &other, view.layers, resources).map(|job| (other, job.forecast))
    };
    choose_to_fit(resources, choose, |(_, forecast)| Some(forecast)).map(|(other, _)| other)
}

/// The table itself, if a run by this method can read its blocks back from there.
fn history<'a>(view: &'a View, chosen: &ChosenMethod) -> Option<&'a dyn History> {
    Arc::ptr_eq(&chosen.method, &view.method).then_some(view)
}

/// A job over a table's first layers that stores nothing.
pub fn plan(view: &View, chosen: &ChosenMethod, last_layer: u32, mut resources: Resources) -> Result<PlannedJob> {
    const BYTES_PER_CHECKSUM: u64 = (PIECE / size_of::<u32>()) as u64;
    let method = &chosen.method;
    // Other steps may follow, and each is planned as if alone.
    resources.may_keep_freed =
        method.cost(resources).is_ok_and(|cost| resources.has_room_to_spare(2.0 * cost.memory as f64));
    let stop = method.closing_stage(last_layer.min(method.last_layer())).max(1);
    let home = resources.scratch_or_temporary();
    let with = |resources| PlannedJob::new(chosen.clone(), CheckpointState::Nothing, [0, stop], resources, &home);
    let job = with(resources)?;
    if !job.forecast.cost.reads_back || history(view, chosen).is_some() {
        return Ok(job);
    }
    // It keeps its blocks in scratch files.
    let size = method.size();
    let mut job = with(resources.hold(size.blocks * BYTES_PER_BLOCK + size.bytes as u64 / BYTES_PER_CHECKSUM))?;
    job.forecast.cost.scratch_disk += size.bytes as u64;
    Ok(job)
}

/// Runs such a job, and calls `on_layer` for each layer up to the last, in order, once it agrees with the table's.
pub fn run(
    view: &View,
    job: &PlannedJob,
    last_layer: u32,
    source: &str,
    with: Surroundings<'_>,
    on_layer: &(dyn Fn(u32) -> Result<()> + Sync),
) -> Result<()> {
    let on_close = |closed: ClosedStage| {
        for (layer, summary) in closed.layers.into_iter().filter(|&(layer, _)| layer <= last_layer) {
            compare(view, layer, summary, source)?;
            on_layer(layer)?;
            with.progress.committed(layer);
        }
        Ok(())
    };
    job.run(Surroundings { history: history(view, &job.chosen), ..with }, &on_close)
}
