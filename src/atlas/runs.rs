//! The runs behind an atlas: how they check each other, and how sure each bar is.

use super::sides::{Sides, is_within};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::{Bound, LossSummary, LossesBySize};
use crate::table::{Layer, whole_digest};
use std::sync::Arc;

/// What vouches for a bar's winning moves, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// A list that is not part of any run's results.
    Listed,
    Once,
    Twice,
    Theorem,
}

impl Evidence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Listed => "only listed",
            Self::Once => "solved once",
            Self::Twice => "solved twice",
            Self::Theorem => "theorem",
        }
    }
}

/// One solving of a bound.
#[derive(Clone, Debug)]
pub struct Run {
    pub name: Arc<str>,
    pub sides: Sides,
    /// Of its largest bar.
    pub squares: u32,
    /// A second, different run has found the same losses.
    pub is_checked: bool,
    /// Of its losses, if it is a whole box.
    pub total: Option<LossSummary>,
    pub sizes: Option<Arc<LossesBySize>>,
}

impl Run {
    /// `layers` are those that are solved, or none if they all are but were not kept.
    pub fn new(name: &str, bound: &Bound, layers: &[Layer]) -> Self {
        let sides = bound.reachable_sides();
        let last_layer = layers.last().map_or(bound.last_layer(), |layer| layer.squares);
        let is_finished = last_layer == bound.last_layer();
        let total = LossSummary { losing: layers.iter().map(|layer| layer.losing).sum(), digest: whole_digest(layers) };
        Self {
            name: name.into(),
            sides: [sides[0], sides[1]],
            // The moves of a bar have fewer squares than it has.
            squares: last_layer + u32::from(is_finished && bound.is_cut()),
            is_checked: false,
            total: (is_finished && !bound.is_cut() && !layers.is_empty()).then_some(total),
            sizes: None,
        }
    }

    /// Its longest bar of some height. It has none if that is less than the height.
    fn longest(&self, rows: u32) -> u32 {
        if rows > self.sides[0] { 0 } else { self.sides[1].min(self.squares / rows) }
    }

    fn holds(&self, [rows, cols]: Sides) -> bool {
        cols <= self.longest(rows)
    }

    /// Whether `outer` is a run of a larger box whose sizes add up to this one's losses. It fails if they disagree.
    fn is_confirmed_by(&self, outer: &Self) -> Result<bool> {
        let disagreement = |what: String| {
            let message = format!("the sources disagree on {what}: one of {} and {} is wrong", self.name, outer.name);
            Err(Error::with_remedy(ErrorKind::BadInput, message, Remedy::VerifySources))
        };
        let Some(sizes) = &outer.sizes else { return Ok(false) };
        if let Some([rows, cols]) = self.sizes.as_ref().and_then(|own| own.difference_from(sizes)) {
            return disagreement(format!("the losses of {rows} rows and {cols} columns"));
        }
        match self.total.zip(sizes.total_within(self.sides)) {
            Some((own, theirs)) if own != theirs => {
                disagreement(format!("the losses within {}x{}", self.sides[0], self.sides[1]))
            }
            // A run of the same box may be a copy of this one.
            totals => Ok(totals.is_some() && self.sides != outer.sides && is_within(self.sides, outer.sides)),
        }
    }
}

/// Runs that agree wherever they can be compared.
#[derive(Clone, Debug, Default)]
pub struct Runs(Vec<Run>);

impl Runs {
    pub fn add(&mut self, mut run: Run) -> Result<()> {
        for other in &mut self.0 {
            other.is_checked |= other.is_confirmed_by(&run)?;
            run.is_checked |= run.is_confirmed_by(other)?;
        }
        self.0.push(run);
        Ok(())
    }

    pub fn all(&self) -> &[Run] {
        &self.0
    }

    /// Of those that hold a bar, the smallest that is checked, or else the smallest.
    pub fn best_for(&self, bar: Sides) -> Option<&Run> {
        self.0
            .iter()
            .filter(|run| run.holds(bar))
            .min_by_key(|run| (!run.is_checked, run.squares, run.sides, &run.name))
    }

    /// The greatest length up to which the bars of some height lie within a checked run.
    pub fn checked_length(&self, rows: u32) -> u32 {
        self.0.iter().filter(|run| run.is_checked).map(|run| run.longest(rows)).max().unwrap_or(0)
    }
}
