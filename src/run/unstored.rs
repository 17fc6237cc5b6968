//! Plans and runs a method without making a table, for the jobs that need only its layers' summaries.

use super::assembly::Assembly;
use super::collector::{ClosedStage, History};
use super::forecast::Forecast;
use crate::error::Result;
use crate::game::LossSummary;
use crate::method::{BYTES_PER_BLOCK, ChosenMethod, MoveCounter, Network, Resources};
use crate::progress::Progress;
use std::sync::Mutex;

const BYTES_PER_CHECKSUM: u64 = (crate::method::scratch::PIECE / size_of::<u32>()) as u64;

pub struct Unstored<'a> {
    pub chosen: &'a ChosenMethod,
    pub last_layer: u32,
    /// A table in the method's own layout. Without one, a run that reads back keeps its blocks in scratch files.
    pub history: Option<&'a dyn History>,
    pub resources: Resources,
    pub counter: Option<&'a dyn MoveCounter>,
    pub network: Option<&'a dyn Network>,
}

impl Unstored<'_> {
    fn stop(&self) -> u32 {
        self.chosen.method.closing_stage(self.last_layer).max(1)
    }

    pub fn forecast(&self) -> Result<Forecast> {
        let with = |resources: Resources| {
            Forecast::of_solving(self.chosen, resources, &resources.scratch_or_temporary(), 0, self.stop())
        };
        let forecast = with(self.resources)?;
        if !forecast.cost.reads_back || self.history.is_some() {
            return Ok(forecast);
        }
        let size = self.chosen.method.size();
        let mut forecast =
            with(self.resources.hold(size.blocks * BYTES_PER_BLOCK + size.bytes as u64 / BYTES_PER_CHECKSUM))?;
        forecast.cost.scratch_disk += size.bytes as u64;
        Ok(forecast)
    }

    /// Gives `on_layer` each layer's summary, in order.
    pub fn run(
        &self,
        on_layer: &(dyn Fn(u32, LossSummary) -> Result<()> + Sync),
        progress: &dyn Progress,
    ) -> Result<()> {
        let Self { chosen, history, counter, network, .. } = *self;
        let forecast = &self.forecast()?;
        // Planning, and the jobs before this one, have left freed memory with the allocator.
        crate::system::release_freed_memory();
        let on_close = &|closed: ClosedStage| {
            let mut wanted = closed.layers.into_iter().filter(|&(layer, _)| layer <= self.last_layer);
            wanted.try_for_each(|(layer, summary)| on_layer(layer, summary).inspect(|()| progress.committed(layer)))
        };
        let counts = &Mutex::default();
        Assembly { stop: self.stop(), history, counter, network, ..Assembly::new(chosen, forecast, counts, progress) }
            .run(on_close)
    }
}
