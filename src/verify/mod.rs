//! Checks a table: its bytes against its records, and its bits against the rules of the game.

pub mod again;
pub mod bitmap;
pub mod deep;
pub mod rules;
#[cfg(test)]
mod tests;
pub mod values;

use crate::error::{Cause, Result};
use crate::generate::options::{Options, with_threads};
use crate::method::cost::{Purpose, Resources};
use crate::progress::Progress;
use crate::table::Table;
use crate::table::check::check_records;
use crate::table::view::View;
use deep::Sample;

/// How far [`Table::verify`] goes. Each kind starts with [`Records`](Self::Records).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Check {
    /// Reads every chunk, and checks each layer's counts and digest.
    Records,
    /// [`Exhaustive`](Self::Exhaustive) up to about 14x14. A larger table is sampled by the rules, and solved again to
    /// compare every digest, unless memory is too short for that.
    Deep,
    /// Checks every position by rules that share no code with the solvers.
    Exhaustive,
    /// Solves the bound again by another method, and compares every layer's count and digest.
    Recompute,
}

/// What a deep check did.
pub(crate) enum Depth {
    Exhaustive { positions: u64 },
    SolvedAgain { sampled: Option<(u64, Option<Sample>)>, not_solved_again: Option<crate::Error> },
}

/// Without a seed, the caller has drawn a sample of its own.
pub(crate) fn check_deep(
    view: &View,
    seed: Option<u64>,
    resources: Resources,
    progress: &dyn Progress,
) -> Result<Depth> {
    if seed.is_some() && deep::is_small(view) {
        return Ok(Depth::Exhaustive { positions: deep::exhaustive(view, resources.memory, progress)? });
    }
    let sample = seed.map(|seed| Sample::affordable(view, seed));
    let sampled =
        sample.map(|sample| deep::sampled(view, sample, progress)).transpose()?.map(|positions| (positions, sample));
    Ok(Depth::SolvedAgain { sampled, not_solved_again: solve_again(view, resources, progress)? })
}

/// One wrong bit breaks the rules at one position, and all that is solved from it agrees with it. No sample finds that.
/// Returns the reason if memory is too short.
fn solve_again(view: &View, resources: Resources, progress: &dyn Progress) -> Result<Option<crate::Error>> {
    match again::by_own_method(view, resources, progress) {
        Err(error) if matches!(error.cause(), Cause::Memory { .. }) => Ok(Some(error)),
        solved => solved.map(|()| None),
    }
}

/// The same for the values of a table that has them.
pub(crate) fn check_values(
    view: &View,
    is_exhaustive: bool,
    seed: u64,
    resources: Resources,
    progress: &dyn Progress,
) -> Result<Depth> {
    let stored = view.expect_values()?;
    if is_exhaustive || values::is_small(stored) {
        return Ok(Depth::Exhaustive { positions: values::exhaustive(view, resources.memory, progress)? });
    }
    let positions = values::sampled(view, seed, progress)?;
    Ok(Depth::SolvedAgain {
        sampled: Some((positions, None)),
        not_solved_again: solve_again(stored, resources, progress)?,
    })
}

impl Table {
    /// Checks the committed layers.
    ///
    /// ```
    /// # use chomp_tablebase::{Bound, Check, Options, Table, generate};
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path();
    /// generate(path, &Bound::in_box(6, 6), &Options::default(), &())?;
    /// Table::open(path)?.verify(Check::Deep, &Options::default(), &())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Damaged`](crate::ErrorKind::Damaged), with the [lowest layer](crate::Error::damaged_layer) that fails;
    /// [`Resources`](crate::ErrorKind::Resources); [`Io`](crate::ErrorKind::Io);
    /// [`Cancelled`](crate::ErrorKind::Cancelled).
    pub fn verify(&self, check: Check, options: &Options, progress: &dyn Progress) -> Result<()> {
        let (view, resources) = (&*self.pinned()?, options.resources(Purpose::Tallies)?);
        with_threads(resources.threads, || {
            check_records(view, progress)?;
            if let Some(values) = view.values()? {
                check_records(values, progress)?;
                if matches!(check, Check::Deep | Check::Exhaustive) {
                    check_values(view, check == Check::Exhaustive, 1, resources, progress)?;
                }
            }
            match check {
                Check::Records => {}
                Check::Exhaustive => drop(deep::exhaustive(view, resources.memory, progress)?),
                Check::Recompute => drop(again::by_other_method(view, resources, progress)?),
                Check::Deep => {
                    if let Depth::SolvedAgain { not_solved_again: Some(cause), .. } =
                        check_deep(view, Some(1), resources, progress)?
                    {
                        progress.note(&format!("The table was only sampled: {cause}."));
                    }
                }
            }
            Ok(())
        })
    }
}
