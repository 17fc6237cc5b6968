//! The sieve, for up to four long rows.

mod index;
mod solver;

pub use index::{FewRows, MAX_ROWS};

use super::cost::{BYTES_PER_BLOCK, Cost, Population, Resources, Size};
use super::job::Job;
use super::{Index, Method};
use crate::bound::digest::{Tally, fingerprint};
use crate::error::Result;
use rayon::prelude::*;
use solver::Sieve;

impl Method for FewRows {
    fn name(&self) -> &'static str {
        "sieve"
    }

    fn size(&self) -> Size {
        let population = Population::of(self);
        let rows = (1..=MAX_ROWS).filter(|&row| self.longest(row) > 0).count();
        let losing = population.positions * population.density([0.0, 2.0, 1.5, 1.6][rows - 1]);
        let blocks = (1..=self.last_layer()).map(|layer| self.fourths(layer).len() as u64).sum();
        Size { losing, slots: population.positions * 2.2, blocks }
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        let (size, layers) = (self.size(), f64::from(self.last_layer()));
        let (uncoded, waiting_share) = match self.longest(4) {
            0 => (size.losing * 0.8, 0.0),
            longest => (size.losing * 4.0 / f64::from(longest), 0.45),
        };
        let waiting_blocks = (size.blocks * BYTES_PER_BLOCK) as f64 * waiting_share;
        let own = Sieve::bytes_for(self) as f64 + uncoded * 10.0 + layers * 32.0 + waiting_blocks;
        Ok(Cost::in_memory(resources, own, size.disk_bytes(self) * waiting_share, size.losing * 1.3e-7 + layers * 2e-6))
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        let (index, stop) = (self, job.stop);
        let mut sieve = Sieve::new(index);
        let first_new = job.done + 1;
        // For each layer, the second and third rows of its losses under the current fourth row.
        let mut found: Vec<Vec<[u32; 2]>> = vec![Vec::new(); stop as usize + 1];
        let add = |layer: u32, fourth: u32, pairs: &mut Vec<[u32; 2]>| {
            let (extent, rectangle) = (index.extent(layer, fourth), index.rectangle(layer, fourth));
            let mut tally = Tally::default();
            for &[second, third] in &*pairs {
                tally.record(fingerprint(&[layer - second - third - fourth, second, third, fourth]));
            }
            let losing = pairs.drain(..).map(|[second, third]| rectangle.index(second, third));
            job.add(extent, tally, losing)
        };
        let close = |layer: u32| job.sink.close(layer).inspect(|()| job.progress.advance(index.positions(layer)));
        let mut open = first_new;
        let last_fourth = index.longest(4).min(stop / 4);
        for fourth in 0..=last_fourth {
            for third in fourth..=index.longest(3).min((stop - fourth) / 3) {
                sieve.run(third, fourth, |rows| {
                    let layer: u32 = rows.iter().sum();
                    if (first_new..=stop).contains(&layer) {
                        found[layer as usize].push([rows[1], rows[2]]);
                    }
                });
                while last_fourth == 0 && open < (3 * third + 3).min(stop + 1) {
                    add(open, 0, &mut std::mem::take(&mut found[open as usize]))?;
                    close(open)?;
                    open += 1;
                }
            }
            let reached =
                found.par_iter_mut().enumerate().skip(open as usize).map(|(layer, pairs)| (layer as u32, pairs));
            reached
                .filter(|(layer, _)| index.fourths(*layer).contains(&fourth))
                .try_for_each(|(layer, pairs)| add(layer, fourth, pairs))?;
            while open <= stop && (open < 4 * fourth + 4 || fourth == last_fourth) {
                found[open as usize] = Vec::new();
                close(open)?;
                open += 1;
            }
        }
        Ok(())
    }
}
