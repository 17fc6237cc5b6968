//! Solves a table's bound again, and compares every layer's count and digest.

use crate::error::Result;
use crate::game::digest::Tally;
use crate::generate::assembly::Subject;
use crate::generate::unstored::Unstored;
use crate::method::cost::Resources;
use crate::table::trouble::Mend;
use crate::table::view::View;
use std::sync::Arc;

/// Fails unless a layer's record has the tally that `source` found. Layers below it must have passed.
pub fn compare(view: &View, layer: u32, found: Tally, source: &str) -> Result<()> {
    if view.record(layer)?.tally == found {
        return Ok(());
    }
    Err(view.damage(layer, format!("its digest differs from that of {source}"), Mend::RebuildFrom(layer)))
}

/// A way to solve a table's bound that shares no solver with the table's own.
pub fn by_other_method(view: &View, mut resources: Resources) -> Result<Subject> {
    resources.disk = crate::system::free_disk(&resources.scratch_or_temporary());
    Subject::new(view.bound(), view.edition.layout.other_method(view.bound(), resources)?)
}

/// A run over the table's committed layers that stores nothing.
pub fn run<'a>(view: &'a View, subject: &'a Subject, resources: Resources) -> Unstored<'a> {
    let mut resources = resources.for_method(&*subject.method);
    // Other steps may follow, and each is planned as if alone.
    resources.may_keep_freed = subject.method.cost(resources).is_ok_and(|cost| cost.memory * 4 <= resources.memory());
    let history = Arc::ptr_eq(&subject.method, &view.method).then_some(view);
    Unstored { last_layer: view.layers, history, ..Unstored::new(subject, resources) }
}
