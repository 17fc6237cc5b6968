//! Solves a table's bound again, and compares every layer's count and digest.

use crate::bound::digest::Tally;
use crate::error::{Mend, Result};
use crate::generate::unstored::Unstored;
use crate::method::Method;
use crate::method::cost::Resources;
use crate::progress::Progress;
use crate::table::view::View;
use std::sync::Arc;

/// Fails unless a layer's record has the tally that `source` found. Layers below it must have passed.
pub fn compare(view: &View, layer: u32, found: Tally, source: &str) -> Result<()> {
    if view.record(layer)?.tally == found {
        return Ok(());
    }
    Err(view.damage(layer, format!("its digest differs from that of {source}"), Mend::RebuildFrom(layer)))
}

/// A method that shares no solver with the table's.
pub fn other_method(view: &View, mut resources: Resources) -> Result<Arc<dyn Method>> {
    resources.disk = crate::system::free_disk(&std::env::temp_dir());
    view.edition.layout.other_method(view.bound(), resources)?.method(view.bound())
}

fn is_own(view: &View, method: &dyn Method) -> bool {
    std::ptr::addr_eq(method, &*view.method)
}

/// A run over the table's committed layers that stores nothing.
pub fn run<'a>(
    view: &'a View,
    method: &'a dyn Method,
    mut resources: Resources,
    progress: &'a dyn Progress,
) -> Unstored<'a> {
    // Other steps may follow, and each is planned as if alone.
    resources.may_keep_freed = method.cost(resources).is_ok_and(|cost| cost.memory * 4 <= resources.memory());
    let history = is_own(view, method).then_some(view);
    Unstored { method, bound: view.bound(), last_layer: view.layers, history, resources, progress }
}

/// The table's own method finds a fault of the machine that made it. Another finds a fault of either method too.
pub fn compare_with_run(view: &View, method: &dyn Method, resources: Resources, progress: &dyn Progress) -> Result<()> {
    let source = if is_own(view, method) { "a second run".into() } else { format!("a run by {}", method.name()) };
    run(view, method, resources, progress)
        .run(&|layer, tally| compare(view, layer, tally, &source), |job| method.solve(job))
}
