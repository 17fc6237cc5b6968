//! Carries out one entry of an agenda, and keeps what it finds.

use super::agenda::{Agenda, Pending};
use super::directory::{Holdings, Lock, name_aside};
use super::finds::FindReporter;
use super::planned_box::PlannedBox;
use crate::atlas::runs::disagreement;
use crate::atlas::{Atlas, Bar, Results, SetAside, Solving};
use crate::error::{Error, ErrorKind, Result};
use crate::method::Network;
use crate::progress::Progress;
use crate::run::{Reading, Surroundings, with_readings};
use crate::text::time;
use std::path::Path;
use std::time::Instant;

pub struct Worker<'a> {
    pub lock: &'a Lock<'a>,
    pub is_fresh: bool,
    pub deadline: Option<Instant>,
    pub network: Option<&'a dyn Network>,
    pub progress: &'a dyn Progress,
}

pub fn pending(planned: &PlannedBox) -> Pending {
    Pending { entry: planned.entry, seconds: planned.seconds(), share_done: 1.0 - planned.forecast().share_left }
}

impl Worker<'_> {
    /// `planned` is the agenda's first entry. Returns its solving once that is safe in a folder, or `None` if the time ran out.
    pub fn carry_out(&self, planned: &PlannedBox, agenda: &Agenda, holdings: &Holdings) -> Result<Option<Solving>> {
        let directory = self.lock.directory;
        agenda.write(&directory.agenda());
        self.announce(agenda);
        let write = |Reading { share_done, seconds_left }| {
            let mut agenda = agenda.clone();
            agenda.entries[0] = Pending { entry: planned.entry, seconds: seconds_left, share_done };
            agenda.write(&directory.agenda());
        };
        let checkpoint = directory.checkpoint(planned.entry).lock()?;
        let reporter = FindReporter::new(&holdings.atlas, self.progress);
        let solved = with_readings(self.progress, &write, self.deadline, |progress| {
            let with = Surroundings { lock: Some(&checkpoint), ..Surroundings::new(progress, self.network) };
            planned.run(with, &|solved, found| reporter.report(solved, found))
        });
        let mut results = match solved {
            Err(error) if error.kind() == ErrorKind::Cancelled && !self.progress.is_cancelled() => {
                self.progress.note(&reporter.time_is_up(planned.entry.sides));
                return Ok(None);
            }
            solved => solved?,
        };
        results.record.is_fresh = self.is_fresh;
        let solving = results.record.solvings[0].clone();
        let verdict = match holdings.folders.iter().find(|folder| Some(&folder.path) == planned.folder.as_ref()) {
            Some(folder) => self.compare(&folder.path, folder.is_contested, results)?,
            None => Ok(self.lock.add_results(&directory.path.join(planned.entry.folder_name()), &results)?),
        };
        drop(checkpoint);
        self.lock.remove_checkpoints_within(planned.entry)?;
        verdict.map(|()| Some(solving))
    }

    fn announce(&self, Agenda { entries, .. }: &Agenda) {
        let Pending { entry, seconds, .. } = entries[0];
        let later = match entries.len() - 1 {
            0 => String::new(),
            more => {
                format!(" With the {more} after it, {}.", time(entries.iter().map(|pending| pending.seconds).sum()))
            }
        };
        if seconds >= 1.0 {
            self.progress.note(&format!("Searching {entry}: roughly {}.{later}", time(seconds)));
        }
    }

    /// Records a new run in the folder of its box. The inner error is a disagreement, once that is recorded.
    fn compare(&self, folder: &Path, is_contested: bool, mut new: Results) -> Result<Result<()>> {
        let mut old = Results::load_even_if_disputed(folder)?;
        let Some(subject) = first_difference(&old, &new) else {
            old.record.solvings.append(&mut new.record.solvings);
            old.record.value_solvings.append(&mut new.record.value_solvings);
            old.record.dissents.clear();
            old.sizes = old.sizes.or(new.sizes);
            return old.update(folder).map(Ok);
        };
        let solving = new.record.solvings[0].clone();
        let earlier_dissents = old.record.dissents.clone();
        old.record.dissents.push(solving.clone());
        old.update(folder)?;
        if is_contested && folder != self.lock.directory.path {
            let (agreeing, dissents): (Vec<_>, _) =
                earlier_dissents.into_iter().partition(|dissent| dissent.digest == solving.digest);
            new.record.solvings.extend(agreeing);
            new.record.dissents = dissents;
            let aside = self.lock.set_aside(folder, SetAside::Refuted)?;
            self.progress.note(&format!(
                "{} is outvoted on {subject}, and is now {}.",
                folder.display(),
                aside.display()
            ));
            return self.lock.add_results(folder, &new).map(Ok);
        }
        let name = self.lock.directory.path.join(folder.file_name().unwrap_or("results".as_ref()));
        self.lock.add_results(&name_aside(&name, SetAside::Dissenting), &new)?;
        let sources = [folder.display().to_string(), format!("a second run ({})", solving.route)];
        Ok(Err::<(), Error>(disagreement(sources, subject)))
    }
}

fn first_difference(old: &Results, new: &Results) -> Option<String> {
    if let Some((layer, _)) = old.layers.iter().zip(&new.layers).find(|(old, new)| old != new) {
        return Some(format!("the losses of {} squares", layer.squares));
    }
    let both_sizes = old.sizes.as_ref().zip(new.sizes.as_ref());
    if let Some([rows, cols]) = both_sizes.and_then(|(old, new)| old.difference_from(new)) {
        return Some(format!("the losses of {rows} rows and {cols} columns"));
    }
    let mut listed = Atlas::default();
    let is_at_odds_with_itself = listed.add("", old.list.bars.clone()).is_err();
    let differs = |bar: &&Bar| {
        let known = listed.get(bar.flat_sides());
        known.is_none_or(|known| known.moves != bar.moves || bar.values.is_some() && known.values != bar.values)
    };
    let bar = new.list.bars.iter().find(differs).map(|bar| format!("the bar {}x{}", bar.sides[0], bar.sides[1]));
    bar.or(is_at_odds_with_itself.then(|| "a bar that a theorem settles".into()))
}
