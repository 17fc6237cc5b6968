//! Solves a table's bound again, and compares every layer's count and digest.

use crate::bound::digest::Tally;
use crate::error::{Mend, Result};
use crate::generate::unstored::Unstored;
use crate::method::cost::Resources;
use crate::progress::Progress;
use crate::table::view::View;

/// Fails unless a layer's record has the tally that `source` found. Layers below it must have passed.
pub fn compare(view: &View, layer: u32, found: Tally, source: &str) -> Result<()> {
    if view.record(layer)?.tally == found {
        return Ok(());
    }
    Err(view.damage(layer, format!("its digest differs from that of {source}"), Mend::RebuildFrom(layer)))
}

/// This finds a fault of the machine that made the table, though not one of the method.
pub fn by_own_method(view: &View, resources: Resources, progress: &dyn Progress) -> Result<()> {
    let method = &*view.method;
    let run =
        Unstored { method, bound: view.bound(), last_layer: view.layers, history: Some(view), resources, progress };
    run.run(&|layer, tally| compare(view, layer, tally, "a second run"), |job| method.solve(job))
}
