//! Saves a staged method's state, with the accounts of its run: about once a minute, and when the run is stopped.
//!
//! A checkpoint is only a short cut. If it is lost or damaged, the run says so and solves from the start.

mod file;
mod place;

pub use file::Saved;
pub use place::{Claim, Finding, Place};

use super::commit::Settle;
use super::ledger::Accounts;
use crate::error::{Error, ErrorKind, Result};
use crate::game::Bound;
use crate::method::Layout;
use crate::method::job::{Attachment, Checkpoints, Get, Put, SECONDS_BETWEEN_SAVES, StateForm};
use crate::system::files::sync_name;
use crate::system::lock;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

pub struct Saver<'a> {
    claim: &'a Claim,
    bound: &'a Bound,
    layout: &'a Layout,
    accounts: &'a Mutex<Accounts>,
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
        claim: &'a Claim,
        bound: &'a Bound,
        layout: &'a Layout,
        accounts: &'a Mutex<Accounts>,
        settle: Settle<'a>,
    ) -> Result<Self> {
        let interval_seconds = match std::env::var("CHOMP_SAVE_SECONDS") {
            Ok(text) => text.parse().map_err(|_| Error::bad_input("CHOMP_SAVE_SECONDS must be a number of seconds"))?,
            Err(_) => SECONDS_BETWEEN_SAVES,
        };
        let clock = Mutex::new(Clock { interval_seconds, saved_at: Instant::now(), asked_at: Instant::now() });
        Ok(Self { claim, bound, layout, accounts, settle, clock })
    }

    /// Otherwise a power cut could leave the new checkpoint's name on files that never reached the disk.
    fn sync(&self, draft: &File, attachments: &[Attachment]) -> std::io::Result<()> {
        let files = BTreeSet::from_iter(attachments.iter().map(|attachment| attachment.file));
        files.into_iter().try_for_each(|number| File::open(self.attached_file(number))?.sync_data())?;
        draft.sync_data().and_then(|()| sync_name(&self.claim.place.draft()))
    }
}

impl Checkpoints for Saver<'_> {
    fn is_due(&self) -> bool {
        let mut clock = lock(&self.clock);
        // The next stage will take about as long as the last.
        let next_stage = std::mem::replace(&mut clock.asked_at, Instant::now()).elapsed();
        (clock.saved_at.elapsed() + next_stage).as_secs_f64() >= clock.interval_seconds
    }

    fn attached_file(&self, number: u32) -> PathBuf {
        self.claim.place.attached_file(number)
    }

    fn save(
        &self,
        stage: u32,
        form: StateForm,
        attachments: Vec<Attachment>,
        write: &mut dyn FnMut(Put<'_>) -> Result<()>,
    ) -> Result<()> {
        let place = &self.claim.place;
        let failed = |cause| place.failure(cause);
        let accounts = lock(self.accounts).clone();
        let saved =
            Saved { bound: self.bound.clone(), layout: self.layout.clone(), stage, accounts, form, attachments };
        let mut writer = file::Writer::create(&place.draft(), &saved).map_err(failed)?;
        write(&mut |words| writer.put(bytemuck::cast_slice(words)).map_err(failed))?;
        writer.finish().and_then(|draft| self.sync(&draft, &saved.attachments)).map_err(failed)?;
        (self.settle)()?;
        // The old checkpoint's lists go next, so it must not come back after a power cut.
        fs::rename(place.draft(), &place.file).and_then(|()| sync_name(&place.file)).map_err(failed)?;
        lock(&self.clock).saved_at = Instant::now();
        self.claim.remove_lists_except(&saved.attachments)
    }

    fn restore(&self, read: &mut dyn FnMut(Get<'_>) -> Result<()>) -> Result<()> {
        let place = &self.claim.place;
        let failed = |cause| place.failure(cause);
        let (mut reader, _) = file::Reader::open(&place.file).map_err(failed)?;
        read(&mut |words| reader.fill(bytemuck::cast_slice_mut(words)).map_err(failed))?;
        reader.passes_checksum().map_err(failed)?.then_some(()).ok_or_else(|| {
            let file = place.file.display();
            Error::new(ErrorKind::Io, format!("the checkpoint {file} changed while it was read. Try again"))
        })
    }
}
