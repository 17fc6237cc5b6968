//! Turns the losses of the sieve's passes into blocks, and closes stages in order.

use super::index::{FewRows, MAX_ROWS};
use super::sweep::Lane;
use crate::error::Result;
use crate::game::{LossSummary, LossesBySize, RowFactors, is_near_bar};
use crate::method::{Job, Stages};
use crate::system::lock;
use std::collections::BTreeSet;
use std::sync::Mutex;

/// Blocks are tiny, so threads would queue to hand them in one by one.
const BLOCKS_TOGETHER: usize = 256;

/// For each number of rows, from one.
type ByRows = [LossSummary; MAX_ROWS as usize];

pub struct PassLosses<'a> {
    index: &'a FewRows,
    job: &'a Job<'a>,
    factors: RowFactors,
    order: Mutex<Order>,
}

struct Order {
    next_pass: u32,
    next_stage: u32,
    /// Passes that finished before an earlier one.
    early: BTreeSet<u32>,
}

impl<'a> PassLosses<'a> {
    pub fn new(index: &'a FewRows, job: &'a Job<'a>, first_pass: u32) -> Self {
        let order = Order { next_pass: first_pass, next_stage: job.done + 1, early: BTreeSet::new() };
        let factors = RowFactors::new(0..MAX_ROWS as usize, index.longest(1) as usize);
        Self { index, job, factors, order: Mutex::new(order) }
    }

    pub fn finish(&self, pass: u32, lanes: &[Lane]) -> Result<()> {
        let Self { index, job, .. } = *self;
        let fourth = index.pass(pass).fourth;
        let mut by_first_row = Vec::new();
        if job.sink.wants_bars() {
            self.report_near_bars(fourth, lanes);
            by_first_row = vec![ByRows::default(); index.longest(1) as usize + 1];
        }
        let layers = index.layers_of(pass);
        let (ends, sorted) = by_layer(lanes, layers.start - fourth, layers.len());
        let mut start = 0;
        let mut blocks = Vec::new();
        for (layer, end) in layers.zip(ends) {
            let losses = &sorted[std::mem::replace(&mut start, end as usize)..end as usize];
            if !index.is_staged && !(job.done + 1..=job.stop).contains(&layer) {
                continue;
            }
            let summary = self.summarise(layer, fourth, losses, &mut by_first_row);
            let rectangle = index.rectangle(layer, pass);
            let index_of = |&[second, third]: &[u32; 2]| rectangle.index(second, third);
            blocks.push(job.code(index.range(layer, pass), summary, losses, index_of));
            // A lone pass may have millions of layers, which must not all wait.
            let is_lone = index.passes() == 1 && !index.is_staged;
            if is_lone || blocks.len() == BLOCKS_TOGETHER {
                job.check_cancelled()?;
                job.sink.add(std::mem::take(&mut blocks))?;
            }
            if is_lone {
                self.close_through(&mut lock(&self.order), layer)?;
            }
        }
        job.sink.add(blocks)?;
        if job.sink.wants_bars() {
            job.sink.add_by_size(by_size(&by_first_row));
        }
        self.close_after(pass)
    }

    fn report_near_bars(&self, fourth: u32, lanes: &[Lane]) {
        for lane in lanes {
            for &[first, second] in &lane.losses {
                let rows = [first, second, lane.third, fourth];
                let rows = &rows[..rows.partition_point(|&length| length > 0)];
                if is_near_bar(rows) {
                    self.job.sink.add_near_bar(rows.to_vec());
                }
            }
        }
    }

    /// `losses` are second and third rows. They are added to `by_first_row` too, unless it is empty.
    fn summarise(&self, layer: u32, fourth: u32, losses: &[[u32; 2]], by_first_row: &mut [ByRows]) -> LossSummary {
        let mut summary = LossSummary::default();
        for &[second, third] in losses {
            let first = layer - second - third - fourth;
            let fingerprint = self.factors.fingerprint(&[first, second, third, fourth]);
            summary.record(fingerprint);
            if let Some(by_rows) = by_first_row.get_mut(first as usize) {
                by_rows[usize::from(second > 0) + usize::from(third > 0) + usize::from(fourth > 0)].record(fingerprint);
            }
        }
        summary
    }

    /// Closes the stages that are whole now that this pass is.
    fn close_after(&self, pass: u32) -> Result<()> {
        let order = &mut *lock(&self.order);
        order.early.insert(pass);
        while order.early.remove(&order.next_pass) {
            order.next_pass += 1;
        }
        let whole = match order.next_pass {
            passes if self.index.is_staged => passes,
            passes if passes == self.index.passes() => u32::MAX,
            passes => (4 * passes).saturating_sub(1),
        };
        self.close_through(order, whole)
    }

    fn close_through(&self, order: &mut Order, last: u32) -> Result<()> {
        while order.next_stage <= last.min(self.job.stop) {
            self.job.check_cancelled()?;
            self.job.sink.close(order.next_stage)?;
            self.job.progress.advance(self.index.stage_positions(order.next_stage));
            order.next_stage += 1;
        }
        Ok(())
    }
}

fn by_size(by_first_row: &[ByRows]) -> LossesBySize {
    let mut by_size = LossesBySize::default();
    for (cols, by_rows) in (0..).zip(by_first_row) {
        (1..).zip(by_rows).for_each(|(rows, &summary)| by_size.add([rows, cols], summary));
    }
    by_size
}

/// The losses' second and third rows, sorted by the sum of the first three, and where each sum's losses end.
fn by_layer(lanes: &[Lane], least_sum: u32, sums: usize) -> (Vec<u32>, Vec<[u32; 2]>) {
    let mut ends = vec![0; sums];
    let mut total = 0;
    for lane in lanes {
        lane.losses.iter().for_each(|[first, second]| ends[(first + second + lane.third - least_sum) as usize] += 1);
    }
    for count in &mut ends {
        total += std::mem::replace(count, total);
    }
    let mut sorted = vec![[0; 2]; total as usize];
    for lane in lanes {
        for &[first, second] in &lane.losses {
            let end = &mut ends[(first + second + lane.third - least_sum) as usize];
            sorted[*end as usize] = [second, lane.third];
            *end += 1;
        }
    }
    (ends, sorted)
}
