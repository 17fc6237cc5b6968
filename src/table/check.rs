//! Checks a table's bytes against its own records.

use super::errors::Repair;
use super::fault::Fault;
use super::store::StoredFile;
use super::view::View;
use crate::error::{Error, ErrorKind, Result};
use crate::game::LossSummary;
use crate::progress::{Progress, check_cancelled};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// Runs `check` on every committed layer, in parallel, and returns the failure in the lowest.
pub fn each_layer(view: &View, progress: &dyn Progress, check: impl Fn(u32) -> Result<()> + Sync) -> Result<()> {
    let layers: Vec<u32> = view.stored_layers().collect();
    progress.start(layers.iter().map(|&layer| view.method.positions(layer)).sum(), 0, view.layers);
    // Relaxed: a stale value only lets a layer be checked needlessly.
    let first_bad = AtomicU32::new(u32::MAX);
    // Layers are handed out in order, so every layer below a bad one is checked.
    let failures =
        layers.into_iter().take_while(|&layer| layer < first_bad.load(Relaxed)).par_bridge().filter_map(|layer| {
            let failure = check_cancelled(progress).and_then(|()| check(layer)).err().map(|error| (layer, error));
            if failure.is_some() {
                first_bad.fetch_min(layer, Relaxed);
            }
            progress.advance(view.method.positions(layer));
            progress.committed(layer);
            failure
        });
    failures.min_by_key(|(layer, _)| *layer).map_or(Ok(()), |(_, error)| Err(error))
}

fn check_layer(view: &View, layer: u32) -> Result<()> {
    let mut summary = LossSummary::default();
    let record = view.read_coded_layer(layer, |range, block| {
        summary += view.method.summarise_coded(range, &block).map_err(|fault| view.fault(layer, fault.into()))?;
        Ok(())
    })?;
    let figures = [
        ("count of positions", record.positions, view.method.positions(layer)),
        ("count of losing positions", record.summary.losing, summary.losing),
        ("digest", record.summary.digest, summary.digest),
    ];
    match figures.into_iter().find(|(_, recorded, found)| recorded != found) {
        Some((name, recorded, found)) => {
            Err(view.damage(layer, format!("its {name} is {found}, but {recorded} is recorded"), Repair::CheckFiles))
        }
        None => Ok(()),
    }
}

/// Reads every chunk, and checks each layer's counts and digest.
pub fn check_records(view: &View, progress: &dyn Progress) -> Result<()> {
    each_layer(view, progress, |layer| check_layer(view, layer))
}

/// For each of `files`, whether it is lost or fails its checksums.
pub fn corrupt_files(view: &View, files: &[StoredFile], progress: &dyn Progress) -> Result<Vec<bool>> {
    let is_corrupt = |file: &StoredFile| {
        check_cancelled(progress)?;
        match if file.is_lost()? { return Ok(true) } else { view.store.scan(file) } {
            Ok(()) => Ok(false),
            Err(Fault::Damage(_)) => Ok(true),
            Err(fault) => Err(fault.while_opening(&view.store.path)),
        }
    };
    files.par_iter().map(is_corrupt).collect()
}

/// The stages of every layer that is stored whole, and yet does not match its record.
pub fn inconsistent_stages(
    view: &View,
    is_stored: &(dyn Fn(u32) -> bool + Sync),
    progress: &dyn Progress,
) -> Result<BTreeSet<u32>> {
    let suspects = |layer: u32| -> Result<Vec<u32>, Error> {
        check_cancelled(progress)?;
        let mut stages: Vec<u32> =
            view.method.block_ranges(layer).iter().map(|range| view.method.address(range.name()).stage).collect();
        stages.push(view.method.closing_stage(layer));
        match stages.iter().all(|&stage| is_stored(stage)).then(|| check_layer(view, layer)) {
            Some(Err(error)) if error.kind() == ErrorKind::Damaged => Ok(stages),
            checked => checked.unwrap_or(Ok(())).map(|()| Vec::new()),
        }
    };
    let layers: Vec<u32> = view.stored_layers().collect();
    Ok(layers.into_par_iter().map(suspects).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
