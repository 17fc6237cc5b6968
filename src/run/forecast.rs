//! What a job will take, and whether it fits. Every plan, dry run, status and progress bar reads this.

use super::pace::seconds_here;
use super::threads::in_pool;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::method::{ChosenMethod, Cost, Method, READING_BACK, Resources, Resume, positions_in_stages};
use crate::progress::Progress;
use crate::system;
use crate::text::bytes;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Clone)]
pub struct Forecast {
    /// As a refusal names it.
    pub job: String,
    /// With as many threads as fit, or else one.
    pub resources: Resources,
    /// Of the whole job, from its start, for the whole process.
    pub cost: Cost,
    /// The part of that which is left to do.
    pub share_left: f64,
    pub positions_left: u64,
    /// Where its table or checkpoints go, and its scratch unless the resources name another place.
    pub home: PathBuf,
    /// The free disk there, with what the job will delete or use again.
    pub disk_room: u64,
    /// What it adds to a table.
    pub bytes_to_store: u64,
    /// For each of them, if it has rank 0's memory and threads. `None` if rank 0 works alone.
    pub scratch_of_other_ranks: Option<u64>,
}

impl Forecast {
    /// `cost` leaves out what the resources hold.
    pub fn new(
        job: String,
        resources: Resources,
        home: &Path,
        cost: impl Fn(Resources) -> Result<Cost>,
    ) -> Result<Self> {
        let on = |threads| {
            let resources = resources.with_threads(threads);
            Ok::<_, Error>((resources, for_whole_process(cost(resources)?, resources, home)))
        };
        let fits = |(_, cost): &(Resources, Cost)| cost.least_memory <= resources.budget;
        let mut fitted = on(resources.threads)?;
        if !fits(&fitted) {
            let fewer = Vec::from_iter(2..resources.threads);
            fitted = on(1 + fewer.partition_point(|&threads| on(threads).is_ok_and(|tried| fits(&tried))))?;
        }
        let (resources, own_cost) = fitted;
        let of_other_ranks = (resources.ranks > 1).then(|| cost(resources.for_other_rank())).transpose()?;
        Ok(Self {
            job,
            resources,
            cost: own_cost,
            share_left: 1.0,
            positions_left: 0,
            home: home.into(),
            disk_room: resources.free_disk(home),
            bytes_to_store: 0,
            scratch_of_other_ranks: of_other_ranks.map(|cost| cost.scratch_disk),
        })
    }

    /// Of solving the stages after `done`, up to `stop`.
    pub fn of_solving(
        chosen: &ChosenMethod,
        mut resources: Resources,
        home: &Path,
        done: u32,
        stop: u32,
    ) -> Result<Self> {
        let method = &*chosen.method;
        if !method.is_shared(resources) {
            resources.ranks = 1;
        }
        let paying = threads_that_pay(method, resources)?;
        let mut whole = Self::new(chosen.bound.in_words(), resources.with_threads(paying), home, |resources| {
            method.cost(resources)
        })?;
        if whole.resources.threads == paying && resources.threads == resources.wanted_threads {
            // Memory was not what kept the others from starting.
            whole.resources.wanted_threads = paying;
        }
        let [before, after, all] =
            [1..=done, done + 1..=stop, 1..=method.last_stage()].map(|stages| positions_in_stages(method, stages));
        let (positions_left, read_back) = match whole.cost.resume {
            Resume::FromCheckpoint => (after, 0),
            Resume::ReadsBack => (after, before),
            Resume::SolvesAgain if after == 0 => (0, 0),
            Resume::SolvesAgain => (before + after, 0),
        };
        let share_left = (positions_left as f64 + read_back as f64 * READING_BACK) / all as f64;
        Ok(Self { share_left, positions_left, ..whole })
    }

    /// Of a job that only reads, and needs `bytes` beside the program.
    pub fn of_reading(job: &str, resources: Resources, bytes: u64, one_threads_seconds: f64) -> Result<Self> {
        let cost = |resources| Ok(Cost::of_reading(resources, bytes, one_threads_seconds));
        Self::new(job.into(), resources, &resources.scratch_or_temporary(), cost)
    }

    /// For what is left, on this machine.
    pub fn seconds(&self) -> f64 {
        seconds_here(self.cost.seconds * self.share_left, self.resources)
    }

    pub fn time(&self) -> Duration {
        Duration::try_from_secs_f64(self.seconds()).unwrap_or(Duration::MAX)
    }

    pub fn fits_memory(&self) -> bool {
        self.share_left == 0.0 || self.cost.least_memory <= self.resources.budget
    }

    /// Refuses a job unless it fits the memory, and its files fit on their disks.
    pub fn check_fits(&self) -> Result<()> {
        let Self { ref job, resources, cost, ref home, .. } = *self;
        if self.share_left == 0.0 {
            return Ok(());
        }
        Error::check_memory(job, cost.least_memory, resources.budget)?;
        let check = |directory: &Path, needed: u64, free: u64, remedy| {
            let [needed_text, free_text] = [needed, free].map(bytes);
            let message = format!(
                "not enough disk: {job} needs about {needed_text} in {}, and {free_text} is free",
                directory.display()
            );
            if needed <= free { Ok(()) } else { Err(Error::with_remedy(ErrorKind::Resources, message, remedy)) }
        };
        let mut at_home = self.bytes_to_store + cost.checkpoint_disk;
        match resources.scratch.filter(|scratch| !system::is_same_disk(scratch, home)) {
            Some(scratch) => check(scratch, cost.scratch_disk, resources.free_disk(scratch), Remedy::OtherScratch)?,
            None => at_home += cost.scratch_disk,
        }
        let remedy = if resources.saves_state { Remedy::OtherDisk } else { Remedy::OtherScratch };
        check(home, at_home, self.disk_room, remedy)
    }

    /// Runs `work` on the job's threads, unless it is refused.
    pub fn run<T: Send>(&self, progress: &dyn Progress, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.check_fits()?;
        // What the planning has freed is in no budget.
        crate::system::release_freed_memory();
        in_pool(self.resources, progress, work)
    }
}

/// The costs are hopeful about many threads. Where they promise little from twice as many, `cargo bench -- cores` finds a loss.
fn threads_that_pay(method: &dyn Method, resources: Resources) -> Result<usize> {
    const ALWAYS_PAYING: usize = 32;
    const LEAST_GAIN: f64 = 1.3;
    const LEAST_SECONDS_SAVED: f64 = 0.5;
    let seconds = |threads| method.cost(resources.with_threads(threads)).map(|cost| cost.seconds);
    let pays = |threads: usize| -> Result<bool> {
        let [with_half, with_all] = [seconds(threads / 2)?, seconds(threads)?];
        Ok(with_half >= LEAST_GAIN * with_all && with_half - with_all >= LEAST_SECONDS_SAVED)
    };
    let mut threads = resources.threads;
    while threads > ALWAYS_PAYING && !pays(threads)? {
        threads = (threads / 2).max(ALWAYS_PAYING);
    }
    Ok(threads)
}

/// Scratch files on a tmpfs are memory too.
fn for_whole_process(cost: Cost, resources: Resources, home: &Path) -> Cost {
    let memory = resources.with_held(cost.memory);
    if cost.scratch_disk > 0 && system::is_in_memory(resources.scratch.unwrap_or(home)) {
        Cost { memory: memory + cost.scratch_disk, least_memory: memory + cost.scratch_disk, ..cost }
    } else {
        Cost { memory, least_memory: resources.with_held(cost.least_memory), ..cost }
    }
}

/// Plans with the layout that suits the threads that pay or, if that does not fit, with the one that suits a single thread.
pub fn choose_to_fit<T>(
    resources: Resources,
    plan_for: impl Fn(Resources) -> Result<T>,
    forecast_of: impl Fn(&T) -> Option<&Forecast>,
) -> Result<T> {
    let mut planned = plan_for(resources)?;
    let paying = forecast_of(&planned).map(|forecast| forecast.resources.wanted_threads);
    if let Some(paying) = paying.filter(|&paying| paying < resources.threads) {
        planned = plan_for(resources.with_threads(paying))?;
    }
    let fits = forecast_of(&planned).is_none_or(Forecast::fits_memory);
    if fits || resources.threads == 1 { Ok(planned) } else { plan_for(resources.with_threads(1)) }
}
