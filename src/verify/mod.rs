//! Checks a table: its bytes against its records, and its bits against the rules of the game.

pub mod bitmap;
pub mod deep;
pub mod rules;
#[cfg(test)]
mod tests;

use crate::error::{Error, ErrorKind, Result};
use crate::index::digest::Tally;
use crate::progress::Progress;
use crate::table::view::View;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Runs `check` on every committed layer, in parallel, and returns the failure in the lowest.
fn each_layer(
    view: &View,
    progress: &dyn Progress,
    check: impl Fn(u32) -> Result<()> + Sync,
) -> Result<(), (u32, Error)> {
    let layers: Vec<u32> = view.stored_layers().collect();
    progress.start(layers.iter().map(|&layer| view.index.positions(layer)).sum(), 0, view.layers);
    let first_bad = AtomicU32::new(u32::MAX);
    // Layers are handed out in order, so every layer below a bad one is checked.
    let failures =
        layers.into_iter().take_while(|&layer| layer < first_bad.load(Relaxed)).par_bridge().filter_map(|layer| {
            let failure = check(layer).err().map(|error| (layer, error));
            if failure.is_some() {
                first_bad.fetch_min(layer, Relaxed);
            }
            progress.advance(view.index.positions(layer));
            progress.committed(layer);
            failure
        });
    failures.min_by_key(|(layer, _)| *layer).map_or(Ok(()), Err)
}

fn check_layer(view: &View, layer: u32) -> Result<()> {
    let mut tally = Tally::default();
    let record = view.read_layer(layer, |extent, losing| {
        let block = view.index.tally(extent, &losing);
        if block.losing != (losing.len() as u64) << u32::from(extent.mirrored) {
            return Err(view.damage(layer, "a bit is set where there is no position", "--repair"));
        }
        tally = [tally, block].into_iter().sum();
        Ok(())
    })?;
    let figures = [
        ("count of positions", record.positions, view.index.positions(layer)),
        ("count of losing positions", record.tally.losing, tally.losing),
        ("digest", record.tally.digest, tally.digest),
    ];
    match figures.into_iter().find(|(_, recorded, found)| recorded != found) {
        Some((name, recorded, found)) => {
            Err(view.damage(layer, &format!("its {name} is {found}, but {recorded} is recorded"), "--repair"))
        }
        None => Ok(()),
    }
}

/// Reads every chunk, and checks each layer's counts and digest.
pub fn check_records(view: &View, progress: &dyn Progress) -> Result<()> {
    each_layer(view, progress, |layer| check_layer(view, layer)).map_err(|(_, error)| error)
}

pub fn first_bad_layer(view: &View) -> Result<Option<u32>> {
    match each_layer(view, &(), |layer| check_layer(view, layer)) {
        Ok(()) => Ok(None),
        Err((layer, error)) if error.kind() == ErrorKind::Damaged => Ok(Some(layer)),
        Err((_, error)) => Err(error),
    }
}
