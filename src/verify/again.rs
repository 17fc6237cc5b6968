//! Solves a table's bound again, and compares every layer's count and digest.

use crate::error::Result;
use crate::game::LossSummary;
use crate::method::{ChosenMethod, Resources, within_reach_of_rows};
use crate::run::{History, Unstored, choose_to_fit};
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
    let choose = |choosing_for| ChosenMethod::new(bound, view.edition.layout.other_method(bound, choosing_for)?);
    choose_to_fit(resources, choose, |other| {
        run(view, other, resources).forecast().is_ok_and(|forecast| forecast.fits_memory())
    })
}

/// A run over the table's committed layers that stores nothing.
pub fn run<'a>(view: &'a View, chosen: &'a ChosenMethod, mut resources: Resources) -> Unstored<'a> {
    // Other steps may follow, and each is planned as if alone.
    resources.may_keep_freed =
        chosen.method.cost(resources).is_ok_and(|cost| resources.has_room_to_spare(2.0 * cost.memory as f64));
    let history = Arc::ptr_eq(&chosen.method, &view.method).then_some(view as &dyn History);
    Unstored {
        chosen,
        last_layer: view.layers.min(chosen.method.last_layer()),
        history,
        resources,
        counter: None,
        network: None,
    }
}
