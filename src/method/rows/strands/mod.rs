//! The row method with strands as its state: each head takes a bitmap for each of its rows, and hands it on.
//!
//! In a long box they pay: lists take 1.4 times as long on 8x56, and 2.1 times on 6x110.

mod heads;
mod pipe;
mod strand;

use super::bands::Bands;
use super::body::{BodySolver, NoFeed};
use super::index::Rows;
use super::tables::Level;
use super::tile::Source;
use super::workers::WorkerPool;
use crate::error::{Error, Result};
use crate::method::{Checkpoints, Job, Payload};
use crate::system::lock;
use heads::{Dealer, Handed, Head};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use strand::Strands;

/// `room` is what the strands may hold in memory.
pub fn solve(index: &Rows, levels: &[Level], job: &Job<'_>, bands: &Bands, room: u64) -> Result<()> {
    let strands = &Strands {
        sizes: &index.sizes,
        body_rows: index.body_rows,
        tile_width: levels[index.body_rows].tile_width,
        kernel: job.resources.kernel,
        spill_store: job.spill_store,
        room,
        held: AtomicU64::new(0),
    };
    let mut handed = restore(strands, job)?;
    // A front changes its strands as it goes, so only a whole one can be saved.
    let within_front = job.unstoppable_if_saved();
    let mut workers = WorkerPool::new(index, levels, &within_front);
    for fronts in bands.paced(index, job) {
        let [first, last_front] = [*fronts.start(), *fronts.end()];
        let dealer =
            Dealer { index, job, strands, handed: &mut handed, front: first - 1, left: Vec::new(), last_front };
        let dealer = Mutex::new(dealer);
        workers.begin(fronts);
        workers.work(|solver| {
            solver.tiles.distant_sources = index.head_rows;
            std::iter::from_fn(|| lock(&dealer).next_head()).try_for_each(|mut head| {
                solver.solve_task(head.task, |solver, _| solve_head(strands, solver, &mut head))
            })
        })?;
        let last = lock(&dealer).front;
        workers.gather(first..=last);
        workers.report_through(last);
        job.pause_after(last, |checkpoints| workers.store_waiting().and_then(|()| save(checkpoints, last, &handed)))?;
        if last < last_front {
            return Err(Error::cancelled());
        }
    }
    workers.store_waiting()
}

fn solve_head<'a>(strands: &Strands<'a>, solver: &mut BodySolver<'_>, head: &mut Head<'a>) -> Result<()> {
    let width = head.task.width;
    for segment in 0..strands.segments(width) {
        for (input, output) in head.inputs.iter_mut().zip(&head.outputs) {
            let words = input.words(strands, width, segment)?;
            #[cfg(test)]
            let words = super::faults::flip_a_bit(words);
            solver.tiles.sources.push(Source {
                words,
                origin: strands.origin(segment),
                is_read_again: output.is_some(),
            });
        }
        solver.solve_segment(segment, &mut NoFeed)?;
        for (source, output) in solver.tiles.sources.drain(..).zip(&head.outputs) {
            if let Some(strand) = output {
                strand.send(strands.keep(source.words)?);
            }
        }
    }
    Ok(())
}

fn save(checkpoints: &dyn Checkpoints, front: u32, handed: &Handed<'_>) -> Result<()> {
    checkpoints.save(front, Payload::Strands, &mut |put| {
        put(&[handed.len() as u64])?;
        handed.iter().try_for_each(|(&(head, row), (width, strand))| {
            put(&[head, row, *width].map(|number| number as u64))?;
            strand.each(|segment| put(&segment.words()?))
        })
    })
}

fn restore<'a>(strands: &Strands<'a>, job: &Job<'_>) -> Result<Handed<'a>> {
    let mut handed = Handed::default();
    job.restore(&mut |get| {
        let mut count = [0];
        get(&mut count)?;
        for _ in 0..count[0] {
            let mut numbers = [0; 3];
            get(&mut numbers)?;
            let [head, row, width] = numbers.map(|number| number as usize);
            let (sender, strand) = pipe::pipe(strands.segments(width));
            for segment in 0..strands.segments(width) {
                let mut words = strands.zeros(width, segment);
                get(&mut words)?;
                sender.send(strands.keep(words)?);
            }
            handed.insert((head, row), (width, strand));
        }
        Ok(())
    })?;
    Ok(handed)
}
