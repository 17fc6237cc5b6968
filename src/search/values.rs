//! Finds the Grundy values and distances of a box's bars: by rows or, for a second run, by looking up each move.

use super::job::{self, Saving};
use crate::atlas::record::values_digest;
use crate::atlas::{Bar, Sides, Solving};
use crate::error::{Error, Result};
use crate::game::{Bound, LossSummary, Values};
use crate::method::values::bars::BarValues;
use crate::method::{
    BlockName, BlockRange, ChosenMethod, Coded, Decode, Encoding, Layout, Pairs, Resources, Route, Sink, Solver,
    chunks_of,
};
use crate::run::{CheckpointState, PlannedJob, Surroundings};
use crate::system::{cpu_seconds, lock};
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

pub struct ValuesJob {
    pub job: PlannedJob,
    /// Where a run by rows leaves them.
    by_rows: Option<Arc<BarValues>>,
}

impl ValuesJob {
    /// By a route that is none of the earlier ones. `None` for a single row, whose values need no solving.
    pub fn plan(
        bound: &Bound,
        earlier: &[Route],
        saving: Saving<'_>,
        mut resources: Resources,
    ) -> Result<Option<Self>> {
        let Some(values) = BarValues::new(bound)?.map(Arc::new) else { return Ok(None) };
        let has = |method| earlier.contains(&Route::by(method));
        if has(Solver::Rows) && !has(Solver::Moves) {
            resources.only_solver = Some(Solver::Moves);
            let chosen = ChosenMethod::new(bound, Layout::Values)?;
            return Ok(Some(Self {
                job: Saving::Nowhere.plan(chosen, CheckpointState::Nothing, resources)?,
                by_rows: None,
            }));
        }
        resources.only_solver = Some(Solver::Rows);
        let chosen = ChosenMethod { bound: bound.clone(), layout: Layout::Values, method: values.clone() };
        Ok(Some(Self { job: saving.plan(chosen, saving.find(bound, true)?, resources)?, by_rows: Some(values) }))
    }

    /// Gives each bar its values.
    pub fn run(self, bars: &mut [Bar], with: Surroundings<'_>) -> Result<Solving> {
        let Self { job, by_rows } = self;
        let started = cpu_seconds();
        let seconds = if let Some(values) = by_rows {
            let seconds = job::run(&job, with, &|_, _| {})?.cpu_seconds;
            bars.iter_mut().for_each(|bar| bar.values = Some(values.of(bar.sides[0], bar.sides[1])));
            seconds
        } else {
            let picker = &BarPicker::new(&job.chosen, bars);
            job.run_into(Surroundings { lock: None, ..with }, |_, solve| solve(picker, &|| Ok(())))?;
            bars.iter_mut().for_each(|bar| bar.values = lock(&picker.found).get(&bar.flat_sides()).copied());
            cpu_seconds() - started
        };
        Ok(Solving::here(job.route(), job.forecast.resources.kernel.name, seconds, values_digest(bars)))
    }
}

/// For the bars of one row.
pub fn by_theorem(bars: &mut [Bar]) -> Solving {
    bars.iter_mut().for_each(|bar| bar.values = Some(BarValues::of_one_row(bar.sides[1])));
    Solving::by(Route::default(), values_digest(bars))
}

/// Takes the blocks of a table of values, and keeps only the bars.
struct BarPicker {
    chunk_shift: u32,
    /// Each with its index in the block.
    wanted: HashMap<BlockName, Vec<(Sides, u64)>>,
    found: Mutex<BTreeMap<Sides, Values>>,
}

impl BarPicker {
    fn new(chosen: &ChosenMethod, bars: &[Bar]) -> Self {
        let mut wanted = HashMap::<_, Vec<_>>::new();
        for sides @ [rows, cols] in bars.iter().map(Bar::flat_sides) {
            let location = chosen.method.locate(&vec![cols; rows as usize]).expect("a bar lies within its box");
            wanted.entry(location.name()).or_default().push((sides, location.index));
        }
        Self { chunk_shift: chosen.method.chunk_shift(), wanted, found: Mutex::default() }
    }
}

impl Sink for BarPicker {
    fn chunk_shift(&self) -> Option<u32> {
        Some(self.chunk_shift)
    }

    fn add(&self, blocks: Vec<Coded>) -> Result<()> {
        for Coded { layer, block, bytes, .. } in blocks {
            for &(sides, index) in self.wanted.get(&BlockName { layer, block }).into_iter().flatten() {
                let chunk = chunks_of(&bytes).nth((index >> self.chunk_shift) as usize).unwrap_or_default();
                let values = Pairs::item(chunk, (index % (1 << self.chunk_shift)) as u32);
                lock(&self.found)
                    .insert(sides, values.map_err(|_| Error::passing("a solved block has changed in memory"))?);
            }
        }
        Ok(())
    }

    fn close(&self, _: u32) -> Result<()> {
        Ok(())
    }

    fn earlier(&self, _: BlockRange, _: Decode<'_>) -> Result<()> {
        unreachable!("a run from the start keeps all its values")
    }

    fn confirm(&self, _: u32, _: LossSummary) -> Result<()> {
        Ok(())
    }
}
