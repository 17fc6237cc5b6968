//! Yucky choccy by backward induction.

mod index;

pub use index::Yucky;

use super::cost::{Cost, Population, Resources, Resume, Size};
use super::job::Job;
use super::{Index, Method};
use crate::error::Result;

/// The losing bars, by area, then rows.
pub fn losing_bars(index: &Yucky) -> Vec<[u32; 2]> {
    let mut bars: Vec<[u32; 2]> = index.bars().collect();
    bars.sort_unstable_by_key(|&[rows, cols]| (rows * cols, rows));
    // A snap keeps one side and shortens the other. So a bar's moves are exactly the bars of earlier layers that have
    // its number of rows or of columns, and it is enough to know whether one of those loses.
    let [mut loss_with_rows, mut loss_with_cols] = index.sides.map(|side| vec![false; side as usize + 1]);
    bars.retain(|&[rows, cols]| {
        let loses = !loss_with_rows[rows as usize] && !loss_with_cols[cols as usize];
        loss_with_rows[rows as usize] |= loses;
        loss_with_cols[cols as usize] |= loses;
        loses
    });
    bars
}

impl Method for Yucky {
    fn name(&self) -> &'static str {
        "induction"
    }

    fn size(&self) -> Size {
        let blocks = (1..=self.last_layer()).filter(|&layer| self.positions(layer) > 0).count() as u64;
        Size::of_losses(1.0, Population::of(self).positions, blocks)
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        let bars = Population::of(self).positions;
        Ok(Cost { resume: Resume::SolvesAgain, ..Cost::in_memory(resources, bars * 19.0, 0.0, bars * 5e-7) })
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        let bars = losing_bars(self);
        for layer in (job.done + 1..=job.stop).filter(|&layer| self.positions(layer) > 0) {
            let from = bars.partition_point(|[rows, cols]| rows * cols < layer);
            let in_layer = bars[from..].iter().take_while(|[rows, cols]| rows * cols == layer);
            let losing: Vec<u64> = in_layer.map(|&[rows, _]| u64::from(rows) - 1).collect();
            let extent = self.extent(layer);
            job.add(extent, self.tally(extent, &losing), &losing, |&index| index)?;
            job.sink.close(layer)?;
            job.progress.advance(self.positions(layer));
        }
        Ok(())
    }
}
