//! The row method with strands as its state: each head takes a bitmap for each of its rows, and hands it on.
//!
//! In a long box they pay: lists take 1.4 times as long on 8x56, and 2.1 times on 6x110.

mod strand;

use super::body::{NoFeed, Solver};
use super::index::Rows;
use super::output::Task;
use super::tables::Level;
use super::tile::Source;
use super::workers::WorkerPool;
use crate::error::Result;
use crate::method::{Checkpoints, Job, Payload, Stages};
use crate::system::lock;
use rustc_hash::FxHashMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use strand::{Strand, Strands};

/// A head's serial, and one of its rows.
type StrandKey = (usize, usize);

/// The strands that later fronts will read, each with the width of its bodies.
type Handed<'a> = FxHashMap<StrandKey, (usize, Strand<'a>)>;

struct Head<'a> {
    /// Of this head alone.
    task: Task,
    serial: usize,
    /// One for each row.
    inputs: Vec<Input<'a>>,
    outputs: Vec<Option<Strand<'a>>>,
}

/// Where a head gets its bitmap for one row.
enum Input<'a> {
    /// The row has no bite.
    Nothing,
    /// No later head reads the strand.
    Taken {
        strand: Strand<'a>,
        is_narrower: bool,
    },
    Borrowed(StrandKey, Strand<'a>),
}

struct Run<'a> {
    index: &'a Rows,
    strands: Strands<'a>,
}

/// `room` is what the strands may hold in memory.
pub fn solve(index: &Rows, levels: &[Level], job: &Job<'_>, room: u64) -> Result<()> {
    let strands = Strands {
        sizes: &index.sizes,
        body_rows: index.body_rows,
        tile_width: levels[index.body_rows].tile_width,
        kernel: job.resources.kernel,
        spill_store: job.spill_store,
        room,
        held: AtomicU64::new(0),
    };
    let run = Run { index, strands };
    let mut handed = run.restore(job)?;
    // A front changes its strands as it goes, so only a whole one can be saved.
    let within_front = job.unstoppable_if_saved();
    let mut workers = WorkerPool::new(index, levels, &within_front);
    for front in job.done + 1..=job.stop {
        let mut heads = run.heads_of(front as usize, &mut handed);
        // The largest go first, so that threads finish together.
        let queue = Mutex::new(heads.iter_mut().rev());
        workers.work(|solver| {
            solver.tiles.distant_sources = index.head_rows;
            std::iter::from_fn(|| lock(&queue).next())
                .try_for_each(|head| solver.solve_task(head.task, |solver, rows| run.solve_head(solver, head, rows)))
        })?;
        workers.gather(front as usize);
        hand_on(heads, &mut handed);
        job.progress.advance(index.stage_positions(front));
        job.pause_after(front, |checkpoints| workers.store_waiting().and_then(|()| save(checkpoints, front, &handed)))?;
    }
    workers.store_waiting()
}

/// Puts a solved front's strands where later fronts find them.
fn hand_on<'a>(heads: Vec<Head<'a>>, handed: &mut Handed<'a>) {
    for Head { task, serial, inputs, outputs } in heads {
        for (row, (input, output)) in inputs.into_iter().zip(outputs).enumerate() {
            if let Input::Borrowed(key, strand) = input {
                handed.insert(key, (task.width, strand));
            }
            handed.extend(output.map(|strand| ((serial, row), (task.width, strand))));
        }
    }
}

fn save(checkpoints: &dyn Checkpoints, front: u32, handed: &Handed<'_>) -> Result<()> {
    checkpoints.save(front, Payload::Strands, &mut |put| {
        put(&[handed.len() as u64])?;
        handed.iter().try_for_each(|(&(head, row), (width, strand))| {
            put(&[head, row, *width].map(|number| number as u64))?;
            strand.iter().try_for_each(|segment| put(&segment.words()?))
        })
    })
}

impl<'a> Run<'a> {
    fn restore(&self, job: &Job<'_>) -> Result<Handed<'a>> {
        let mut handed = Handed::default();
        job.restore(&mut |get| {
            let mut count = [0];
            get(&mut count)?;
            for _ in 0..count[0] {
                let mut numbers = [0; 3];
                get(&mut numbers)?;
                let [head, row, width] = numbers.map(|number| number as usize);
                let read = |segment| {
                    let mut words = self.strands.zeros(width, segment);
                    get(&mut words).and_then(|()| self.strands.keep(words))
                };
                let strand = (0..self.strands.segments(width)).map(read).collect::<Result<_>>()?;
                handed.insert((head, row), (width, strand));
            }
            Ok(())
        })?;
        Ok(handed)
    }

    /// A front's heads, in the order of the index, each with the strands that it reads. No two read the same one.
    fn heads_of(&self, front: usize, handed: &mut Handed<'a>) -> Vec<Head<'a>> {
        let index = self.index;
        let mut heads = Vec::new();
        for width in index.body_widths(front) {
            for (first_head, rows) in (0..).zip(index.head_list(front, width, 0..index.heads(front, width))) {
                heads.push(Head {
                    task: Task { front, width, first_head, head_count: 1 },
                    serial: index.sizes.serial(&rows),
                    inputs: (0..rows.len()).map(|row| self.input(&rows, row, handed)).collect(),
                    outputs: Vec::new(),
                });
            }
        }
        heads
    }

    fn input(&self, head: &[u32], row: usize, handed: &mut Handed<'a>) -> Input<'a> {
        let Some(cut) = head[row].checked_sub(1).filter(|&cut| cut > 0 || row > 0) else { return Input::Nothing };
        let mut bitten = head.to_vec();
        bitten[row..].iter_mut().for_each(|length| *length = cut.min(*length));
        let key = (self.index.sizes.serial(&bitten), row);
        let (width, strand) = handed.remove(&key).expect("a strand is made before it is read");
        if head[row..].contains(&cut) {
            Input::Borrowed(key, strand)
        } else {
            Input::Taken { strand, is_narrower: width < head[head.len() - 1] as usize }
        }
    }

    fn solve_head(&self, solver: &mut Solver<'_>, head: &mut Head<'a>, rows: &[u32]) -> Result<()> {
        let strands = &self.strands;
        let width = head.task.width;
        for input in &mut head.inputs {
            if let Input::Taken { strand, is_narrower } = input {
                if *is_narrower {
                    strands.widen(strand, width)?;
                }
                strand.reverse();
            }
        }
        let has_reader =
            |row: usize| rows[row] < row.checked_sub(1).map_or(self.index.width as u32, |before| rows[before]);
        head.outputs = (0..rows.len()).map(|row| has_reader(row).then(Vec::new)).collect();
        for segment in 0..strands.segments(width) {
            for (input, output) in head.inputs.iter_mut().zip(&head.outputs) {
                let words = match input {
                    Input::Nothing => strands.zeros(width, segment),
                    Input::Taken { strand, .. } => strands.take(strand.pop().expect("it is as wide as the head"))?,
                    Input::Borrowed(_, strand) => strand[segment].words()?.into_owned(),
                };
                let origin = strands.origin(segment);
                solver.tiles.sources.push(Source { words, origin, is_read_again: output.is_some() });
            }
            solver.solve_segment(segment, &mut NoFeed)?;
            for (source, output) in solver.tiles.sources.drain(..).zip(&mut head.outputs) {
                if let Some(strand) = output {
                    strand.push(strands.keep(source.words)?);
                }
            }
        }
        Ok(())
    }
}
