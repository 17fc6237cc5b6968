//! Checks a table: its bytes against its records, and its bits against the rules of the game.

pub mod again;
pub mod against;
pub mod bitmap;
mod bits;
mod costs;
pub mod deep;
pub mod steps;
#[cfg(test)]
mod tests;
mod values;

use crate::error::Result;
use crate::method::Purpose;
use crate::progress::Progress;
use crate::run::Options;
use crate::table::Table;
use steps::{Request, Step, Verifier};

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
    /// Solves the bound again by another method or solver, and compares every layer's count and digest.
    Recompute,
}

/// How far a check went that found nothing wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verified {
    /// Every position was checked by the rules, and so were its values if the table has them.
    pub is_exhaustive: bool,
    /// Some positions were checked by the rules on a sample only.
    pub is_sampled: bool,
    /// The bound was solved again, with the same digests.
    pub is_solved_again: bool,
}

impl Table {
    /// Checks the committed layers, and says how far the check went.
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
    /// [`Resources`](crate::ErrorKind::Resources), before any check; [`Io`](crate::ErrorKind::Io);
    /// [`Cancelled`](crate::ErrorKind::Cancelled).
    pub fn verify(&self, check: Check, options: &Options, progress: &dyn Progress) -> Result<Verified> {
        let request = Request {
            deep: check == Check::Deep,
            exhaustive: check == Check::Exhaustive,
            recompute: check == Check::Recompute,
            samples: None,
            seed: 1,
        };
        let (view, resources) = self.pinned_within(options.resources(Purpose::Summaries)?)?;
        let verifier = Verifier { view: &view, resources, network: None, progress };
        let planned = verifier.plan(request)?;
        verifier.check_all_fit(&planned)?;
        for planned in &planned {
            if let Step::NotSolvedAgain(cause) = &planned.step {
                progress.note(&format!("The table was not solved again: {cause}."));
            }
            verifier.run(planned)?;
        }
        let has = |is_wanted: fn(&Step) -> bool| planned.iter().any(|planned| is_wanted(&planned.step));
        let is_sampled = has(|step| matches!(step, Step::Sample(_)));
        Ok(Verified {
            is_exhaustive: has(|step| matches!(step, Step::Exhaustive)) && !is_sampled,
            is_sampled,
            is_solved_again: has(|step| matches!(step, Step::SolveAgain(_) | Step::Recompute(..)))
                && !has(|step| matches!(step, Step::NotSolvedAgain(_))),
        })
    }
}
