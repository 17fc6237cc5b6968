//! The runs behind an atlas, and the one rule for when a bar is solved twice.

use super::bar::{Sides, is_within};
use super::record::{Record, Solving};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::game::{Bound, LossSummary, LossesBySize};
use crate::method::Route;
use std::sync::Arc;

/// Two sources of which at least one is wrong.
#[derive(Debug, thiserror::Error)]
#[error("{} and {} disagree on {subject}", sources[0], sources[1])]
pub struct Disagreement {
    pub sources: [String; 2],
    subject: String,
}

pub fn disagreement(sources: [String; 2], subject: String) -> Error {
    Error::of(Cause::Particular { kind: ErrorKind::Damaged, facts: Box::new(Disagreement { sources, subject }) })
}

/// The bars that lie within a box, and have up to some squares.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub sides: Sides,
    squares: u32,
}

impl Extent {
    /// The bars that are positions of a bound.
    pub fn of(bound: &Bound) -> Self {
        Self { sides: bound.flat_sides(), squares: bound.last_layer() }
    }

    /// The length of its longest bar of some height. It has none if that is less than the height.
    pub fn longest(self, rows: u32) -> u32 {
        if rows > self.sides[0] { 0 } else { self.sides[1].min(self.squares / rows) }
    }

    fn holds(self, [rows, cols]: Sides) -> bool {
        cols <= self.longest(rows)
    }

    fn is_within(self, outer: Self) -> bool {
        is_within(self.sides, outer.sides) && self.squares <= outer.squares
    }
}

/// The results of one bound, by one solving or by several that agree.
#[derive(Clone, Debug)]
pub struct Run {
    pub name: Arc<str>,
    pub extent: Extent,
    pub routes: Vec<Route>,
    /// Of its losses, if it is a whole box.
    total: Option<LossSummary>,
    sizes: Option<Arc<LossesBySize>>,
}

impl Run {
    pub fn of_losses(name: &str, record: &Record, sizes: Option<Arc<LossesBySize>>) -> Self {
        let total = LossSummary { losing: record.losing, digest: record.solvings[0].digest };
        Self { total: (!record.bound.is_cut()).then_some(total), ..Self::new(name, record, &record.solvings, sizes) }
    }

    pub fn of_values(name: &str, record: &Record, by_size: Option<Arc<LossesBySize>>) -> Self {
        Self::new(name, record, &record.value_solvings, by_size)
    }

    fn new(name: &str, record: &Record, solvings: &[Solving], sizes: Option<Arc<LossesBySize>>) -> Self {
        let mut extent = Extent::of(&record.bound);
        // The moves of a bar have fewer squares than it has.
        extent.squares += u32::from(record.bound.is_cut());
        Self {
            name: name.into(),
            extent,
            routes: solvings.iter().map(|solving| solving.route).collect(),
            total: None,
            sizes,
        }
    }

    fn total_within(&self, corner: Sides) -> Option<LossSummary> {
        self.total.filter(|_| corner == self.extent.sides).or_else(|| self.sizes.as_ref()?.total_within(corner))
    }

    /// The largest box within which both have a count and a digest. It fails if those differ.
    fn common_box(&self, other: &Self) -> Result<Option<Sides>> {
        let differ_on = |subject| Err(disagreement([self.name.to_string(), other.name.to_string()], subject));
        let overlap @ [rows, cols] = [0, 1].map(|axis| self.extent.sides[axis].min(other.extent.sides[axis]));
        if let Some((ours, theirs)) = self.sizes.as_ref().zip(other.sizes.as_ref()) {
            // The published runs share one list.
            if Arc::ptr_eq(ours, theirs) {
                return Ok(Some(overlap));
            } else if let Some([rows, cols]) = ours.difference_within(overlap, theirs) {
                return differ_on(format!("the losses of {rows} rows and {cols} columns"));
            }
        }
        for corner @ [rows, cols] in [overlap, [rows, LossesBySize::whole_groups(cols)]] {
            match self.total_within(corner).and_then(|ours| Some(ours == other.total_within(corner)?)) {
                Some(true) => return Ok(Some(corner)),
                Some(false) => return differ_on(format!("the losses within {rows}x{cols}")),
                None => {}
            }
        }
        Ok(None)
    }
}

/// Two solvings, by routes that differ, that found the same within an extent.
#[derive(Clone, Debug)]
pub struct Agreement {
    /// The same twice, if one folder records both.
    pub runs: [Arc<str>; 2],
    pub extent: Extent,
    pub is_by_other_solver: bool,
}

impl Agreement {
    fn is_as_good_as(&self, other: &Self) -> bool {
        other.extent.is_within(self.extent) && self.is_by_other_solver >= other.is_by_other_solver
    }
}

/// Runs that agree wherever they can be compared.
#[derive(Clone, Debug, Default)]
pub struct Runs {
    runs: Vec<Run>,
    /// None is as good as another.
    agreements: Vec<Agreement>,
}

impl Runs {
    pub fn add(&mut self, run: Run) -> Result<()> {
        let mut found = Vec::from_iter(agreement(&run, &run, run.extent));
        for earlier in &self.runs {
            let squares = |[rows, cols]: Sides| (rows * cols).min(earlier.extent.squares).min(run.extent.squares);
            let common = earlier.common_box(&run)?.map(|sides| Extent { sides, squares: squares(sides) });
            found.extend(common.and_then(|extent| agreement(earlier, &run, extent)));
        }
        for new in found {
            if !self.agreements.iter().any(|known| known.is_as_good_as(&new)) {
                self.agreements.retain(|known| !new.is_as_good_as(known));
                self.agreements.push(new);
            }
        }
        self.runs.push(run);
        Ok(())
    }

    pub fn all(&self) -> &[Run] {
        &self.runs
    }

    /// The best of the agreements by which a bar is solved twice.
    pub fn agreement_on(&self, bar: Sides) -> Option<&Agreement> {
        let holding = self.agreements.iter().filter(|agreement| agreement.extent.holds(bar));
        holding
            .min_by_key(|agreement| (!agreement.is_by_other_solver, agreement.extent.squares, agreement.extent.sides))
    }

    /// The smallest that holds a bar.
    pub fn holding(&self, bar: Sides) -> Option<&Run> {
        self.runs.iter().filter(|run| run.extent.holds(bar)).min_by_key(|run| (run.extent.squares, run.extent.sides))
    }

    /// The greatest length up to which the bars of some height are solved twice.
    pub fn checked_length(&self, rows: u32) -> u32 {
        self.agreements.iter().map(|agreement| agreement.extent.longest(rows)).max().unwrap_or(0)
    }
}

/// The rule: runs that agree on the count and digest within an extent have solved it twice if their routes differ.
fn agreement(first: &Run, second: &Run, extent: Extent) -> Option<Agreement> {
    let pairs = first.routes.iter().flat_map(|&one| second.routes.iter().map(move |&other| (one, other)));
    let differing = pairs.filter(|&(one, other)| one.differs_from(other));
    let is_by_other_solver = differing.map(|(one, other)| one.is_by_other_solver_than(other)).max()?;
    Some(Agreement { runs: [first.name.clone(), second.name.clone()], extent, is_by_other_solver })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Bound;
    use crate::method::{Solver, StateForm};

    struct Described {
        sides: Sides,
        has_sizes: bool,
        routes: Vec<Route>,
    }

    fn random_run(random: &mut fastrand::Rng) -> Described {
        let rows = random.u32(1..=5);
        let sides = [rows, random.u32(rows..=7)];
        let count = random.usize(1..=2);
        let route = |_| Route {
            method: [None, Some(Solver::Rows), Some(Solver::Rows), Some(Solver::Rows), Some(Solver::Blocks)]
                [random.usize(..5)],
            is_mirrored: random.u8(..8) == 0,
            head_rows: [None, Some(1), Some(1), Some(2)][random.usize(..4)],
            state: [None, Some(StateForm::Lists), Some(StateForm::Lists), Some(StateForm::Strands)][random.usize(..4)],
        };
        Described { sides, routes: (0..count).map(route).collect(), has_sizes: random.bool() }
    }

    fn run_of(Described { sides, has_sizes, routes }: &Described) -> Run {
        let mut sizes = LossesBySize::default();
        for size in (1..=sides[0]).flat_map(|rows| (1..=sides[1]).map(move |cols| [rows, cols])) {
            sizes.add(size, LossSummary { losing: 1, digest: u64::from(size[0] * 100 + size[1]) });
        }
        let total: LossSummary = sizes.0.values().copied().sum();
        let solvings = routes.iter().map(|&route| Solving::by(route, total.digest)).collect();
        let record = Record::new(Bound::in_box(sides[0], sides[1]), total.losing, solvings);
        Run::of_losses("", &record, has_sizes.then(|| sizes.into()))
    }

    /// `None` for solved once, and otherwise whether by two solvers.
    fn naively(runs: &[Described], bar: Sides) -> Option<bool> {
        let fits = |inner: Sides, outer: Sides| inner[0] <= outer[0] && inner[1] <= outer[1];
        let has_digest = |run: &Described, sides| run.sides == sides || run.has_sizes && fits(sides, run.sides);
        let mut best = None;
        for (one, other) in runs.iter().flat_map(|one| runs.iter().map(move |other| (one, other))) {
            let mut boxes = (bar[0]..=7).flat_map(|rows| (bar[1]..=7).map(move |cols| [rows, cols]));
            if !boxes.any(|sides| has_digest(one, sides) && has_digest(other, sides)) {
                continue;
            }
            for (a, b) in one.routes.iter().flat_map(|a| other.routes.iter().map(move |b| (a, b))) {
                let methods = matches!((a.method, b.method), (Some(a), Some(b)) if a != b);
                let heads = matches!((a.head_rows, b.head_rows), (Some(a), Some(b)) if a != b);
                let states = matches!((a.state, b.state), (Some(a), Some(b)) if a != b);
                if methods || heads || states || a.is_mirrored != b.is_mirrored {
                    best = best.max(Some(methods));
                }
            }
        }
        best
    }

    #[test]
    fn the_rule_is_the_naive_one_on_random_sets_of_runs() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut seen = std::collections::BTreeSet::new();
        for _ in 0..2000 {
            let described = Vec::from_iter((0..random.usize(1..6)).map(|_| random_run(&mut random)));
            let mut runs = Runs::default();
            described.iter().for_each(|run| runs.add(run_of(run)).unwrap());
            for bar in (1..=6).flat_map(|rows| (rows..=8).map(move |cols| [rows, cols])) {
                let found = runs.agreement_on(bar).map(|agreement| agreement.is_by_other_solver);
                assert_eq!(found, naively(&described, bar), "{bar:?}");
                seen.insert(found);
            }
        }
        assert_eq!(seen.len(), 3);
    }
}
