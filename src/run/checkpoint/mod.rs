//! Saves a staged method's state, with the counts of its run: about once a minute, and when the run is stopped.
//!
//! A checkpoint is only a short cut. If it is lost or damaged, the run says so and solves from the start.

mod file;
mod place;

pub use file::Saved;
pub use place::{CheckpointLock, CheckpointPlace, CheckpointState};

use super::collector::LayerCounts;
use crate::error::{Error, Result};
use crate::method::checkpoints::{Get, Put};
use crate::method::{Checkpoints, ChosenMethod, Payload, SECONDS_BETWEEN_SAVES, SavedParcel};
use crate::system::{lock, sync_name};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

/// Returns once every stage that has been closed is stored.
pub type Settle<'a> = &'a (dyn Fn() -> Result<()> + Sync);

pub struct Saver<'a> {
    lock: &'a CheckpointLock,
    chosen: &'a ChosenMethod,
    counts: &'a Mutex<LayerCounts>,
    settle: Settle<'a>,
    clock: Mutex<Clock>,
}

struct Clock {
    interval_seconds: f64,
    saved_at: Instant,
    asked_at: Instant,
}

impl<'a> Saver<'a> {
    pub fn new(
        lock: &'a CheckpointLock,
        chosen: &'a ChosenMethod,
        counts: &'a Mutex<LayerCounts>,
        settle: Settle<'a>,
    ) -> Result<Self> {
        let interval_seconds = match std::env::var("CHOMP_SAVE_SECONDS") {
            Ok(text) => text.parse().map_err(|_| Error::bad_input("CHOMP_SAVE_SECONDS must be a number of seconds"))?,
            Err(_) => SECONDS_BETWEEN_SAVES,
        };
        let clock = Mutex::new(Clock { interval_seconds, saved_at: Instant::now(), asked_at: Instant::now() });
        Ok(Self { lock, chosen, counts, settle, clock })
    }

    /// Otherwise a power cut could leave the new checkpoint's name on files that never reached the disk.
    fn sync(&self, draft: &File, parcels: &[SavedParcel]) -> std::io::Result<()> {
        let files = BTreeSet::from_iter(parcels.iter().map(|parcel| parcel.label.dies));
        files.into_iter().try_for_each(|number| File::open(self.lists_file(number))?.sync_data())?;
        draft.sync_data().and_then(|()| sync_name(&self.lock.place.draft()))
    }
}

impl Checkpoints for Saver<'_> {
    fn is_due(&self) -> bool {
        let mut clock = lock(&self.clock);
        // The next stage will take about as long as the last.
        let next_stage = std::mem::replace(&mut clock.asked_at, Instant::now()).elapsed();
        (clock.saved_at.elapsed() + next_stage).as_secs_f64() >= clock.interval_seconds
    }

    fn seconds_between_saves(&self) -> f64 {
        lock(&self.clock).interval_seconds
    }

    fn lists_file(&self, number: u32) -> PathBuf {
        self.lock.place.lists_file(number)
    }

    fn save(&self, stage: u32, payload: Payload, write: &mut dyn FnMut(Put<'_>) -> Result<()>) -> Result<()> {
        let place = &self.lock.place;
        let failed = |cause| place.failure(cause);
        let counts = lock(self.counts).clone();
        let saved =
            Saved { bound: self.chosen.bound.clone(), layout: self.chosen.layout.clone(), stage, counts, payload };
        let mut writer = file::Writer::create(&place.draft(), &saved).map_err(failed)?;
        write(&mut |words| writer.put(bytemuck::cast_slice(words)).map_err(failed))?;
        writer.finish().and_then(|draft| self.sync(&draft, saved.payload.parcels())).map_err(failed)?;
        (self.settle)()?;
        // The old checkpoint's lists go next, so it must not come back after a power cut.
        fs::rename(place.draft(), &place.file).and_then(|()| sync_name(&place.file)).map_err(failed)?;
        lock(&self.clock).saved_at = Instant::now();
        self.lock.remove_lists_except(saved.payload.parcels())
    }

    fn restore(&self, read: &mut dyn FnMut(Get<'_>) -> Result<()>) -> Result<Payload> {
        let place = &self.lock.place;
        let failed = |cause| place.failure(cause);
        let (mut reader, saved) = file::Reader::open(&place.file).map_err(failed)?;
        read(&mut |words| reader.fill(bytemuck::cast_slice_mut(words)).map_err(failed))?;
        let is_intact = reader.passes_checksum().map_err(failed)?;
        let changed = || Error::passing(format!("the checkpoint {} changed while it was read", place.file.display()));
        saved.filter(|_| is_intact).map(|saved| saved.payload).ok_or_else(changed)
    }
}
