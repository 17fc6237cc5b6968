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

/// This finds a fault of either method too. Returns the other's name.
pub fn by_other_method(view: &View, resources: Resources, progress: &dyn Progress) -> Result<&'static str> {
    let method = &*view.edition.layout.other_method(view.bound(), resources)?.method(view.bound())?;
    let run = Unstored { method, bound: view.bound(), last_layer: view.layers, history: None, resources, progress };
    let source = format!("a run by {}", method.name());
    run.run(&|layer, tally| compare(view, layer, tally, &source), |job| method.solve(job)).map(|()| method.name())
}

/// Compares the layers that a table and a list from `source` cover alike, and returns how many those are.
#[cfg(feature = "app")]
pub fn against(view: &View, layers: &[crate::Layer], source: &str) -> Result<usize> {
    // Once two bounds differ in a layer, they differ in all later ones, whatever their counts.
    let is_alike = |(ours, theirs): &(u32, &crate::Layer)| {
        (*ours, view.method.positions(*ours)) == (theirs.squares, theirs.positions)
    };
    let alike = view.stored_layers().zip(layers).take_while(is_alike).map(|(_, layer)| layer);
    let checked = |layer: &crate::Layer| {
        compare(view, layer.squares, Tally { losing: layer.losing, digest: layer.digest }, source)
    };
    alike.map(checked).try_fold(0, |count, checked| checked.map(|()| count + 1))
}
