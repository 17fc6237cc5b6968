//! Solves the heads of each front in parallel, and hands their strands on to later fronts.

use super::body::{Solver, Source};
use super::boxes::Unranker;
use super::index::Rows;
use super::output::{HeadLosses, Solved};
use super::strand::{Strand, Strands};
use super::tables::{Level, Tuning};
use crate::bound::digest::fingerprint;
use crate::error::Result;
use crate::method::index::{Index, positions_in_stages};
use crate::method::job::{Checkpoints, Job};
use crate::system::lock;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

/// A head's rank, and one of its rows.
type StrandKey = (usize, usize);

struct Head<'a> {
    rows: Vec<u32>,
    /// One for each row.
    inputs: Vec<Input<'a>>,
    outputs: Vec<Option<Strand<'a>>>,
    losses: HeadLosses,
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
    job: &'a Job<'a>,
    strands: Strands<'a>,
    solvers: Vec<Mutex<Solver<'a>>>,
    wants_bars: bool,
}

/// The strands that later fronts will read, each with the width of its bodies.
type Handed<'a> = FxHashMap<StrandKey, (usize, Strand<'a>)>;

pub fn solve(index: &Rows, job: &Job<'_>, tuning: Tuning, strand_bytes: u64) -> Result<()> {
    let wants_bars = job.sink.wants_bars();
    let keeps_positions = job.sink.chunk_shift().is_some();
    let levels = Level::all(index, tuning, keeps_positions || wants_bars);
    let Rows { body_rows, ref sizes, .. } = *index;
    let (tile_width, kernel) = (levels[body_rows].tile_width, job.resources.kernel);
    let run = Run {
        index,
        job,
        strands: Strands {
            sizes,
            body_rows,
            tile_width,
            kernel,
            shelf: job.shelf,
            room: strand_bytes,
            held: AtomicU64::new(0),
        },
        solvers: (0..rayon::current_num_threads()).map(|_| Mutex::new(Solver::new(index, &levels))).collect(),
        wants_bars,
    };
    let mut handed = run.restore()?;
    let [total, mut done] = [job.stop, job.done].map(|last| positions_in_stages(index, 1..=last));
    let mut waiting: Option<Solved> = None;
    for front in job.done + 1..=job.stop {
        let mut heads = run.heads_of(front as usize, &mut handed);
        // Coding the last front fills the time in which threads would wait for this one's last head.
        let (solved, stored) = rayon::join(
            || run.solve_all(front as usize, &mut heads),
            || waiting.take().map(|solved| solved.store(index, &levels, job)),
        );
        solved.and(stored.unwrap_or(Ok(())))?;
        waiting = Some(run.finish(front as usize, heads, &mut handed));
        let positions = index.stage_positions(front);
        job.progress.advance(positions);
        done += positions;
        if let Some(checkpoints) = job.checkpoints.filter(|checkpoints| checkpoints.is_due(done as f64 / total as f64))
        {
            waiting.take().map_or(Ok(()), |solved| solved.store(index, &levels, job))?;
            save(checkpoints, front, &handed)?;
        }
    }
    waiting.map_or(Ok(()), |solved| solved.store(index, &levels, job))
}

fn save(checkpoints: &dyn Checkpoints, front: u32, handed: &Handed<'_>) -> Result<()> {
    checkpoints.save(front, &mut |put| {
        put(&[handed.len() as u64])?;
        handed.iter().try_for_each(|(&(head, row), (width, strand))| {
            put(&[head, row, *width].map(|number| number as u64))?;
            strand.iter().try_for_each(|segment| put(&segment.words()?))
        })
    })
}

impl<'a> Run<'a> {
    fn restore(&self) -> Result<Handed<'a>> {
        let mut handed = Handed::default();
        self.job.restore(&mut |get| {
            let (mut count, mut numbers) = ([0], [0; 3]);
            get(&mut count)?;
            for _ in 0..count[0] {
                get(&mut numbers)?;
                let [head, row, width] = numbers.map(|number| number as usize);
                let read = |segment| {
                    let mut words = self.strands.zeros(width, segment);
                    get(&mut words).and_then(|()| self.strands.keep(words))
                };
                handed
                    .insert((head, row), (width, (0..self.strands.segments(width)).map(read).collect::<Result<_>>()?));
            }
            Ok(())
        })?;
        Ok(handed)
    }

    /// A front's heads, in the order of the index, each with the strands that it reads. No two read the same one.
    fn heads_of(&self, front: usize, handed: &mut Handed<'a>) -> Vec<Head<'a>> {
        let (index, mut heads) = (self.index, Vec::new());
        for width in index.body_widths(front) {
            let mut overhangs = Unranker::new(&index.areas, index.head_rows - 1, front - index.head_rows * width);
            for rank in 0..index.heads(front, width) {
                overhangs.seek(rank);
                let rows: Vec<u32> =
                    overhangs.rows.iter().chain([&0]).map(|overhang| overhang + width as u32).collect();
                let inputs = (0..rows.len()).map(|row| self.input(&rows, row, handed)).collect();
                heads.push(Head { rows, inputs, outputs: Vec::new(), losses: HeadLosses::default() });
            }
        }
        heads
    }

    fn input(&self, head: &[u32], row: usize, handed: &mut Handed<'a>) -> Input<'a> {
        let Some(cut) = head[row].checked_sub(1).filter(|&cut| cut > 0 || row > 0) else { return Input::Nothing };
        let bitten: Vec<u32> = head
            .iter()
            .enumerate()
            .map(|(other, &length)| if other < row { length } else { length.min(cut) })
            .collect();
        let key = (self.index.sizes.rank(&bitten), row);
        let (width, strand) = handed.remove(&key).expect("a strand is made before it is read");
        if head[row..].contains(&cut) {
            Input::Borrowed(key, strand)
        } else {
            Input::Taken { strand, is_narrower: width < head[head.len() - 1] as usize }
        }
    }

    fn solve_all(&self, front: usize, heads: &mut [Head<'a>]) -> Result<()> {
        // The largest go first, so that threads finish together.
        let queue = Mutex::new(heads.iter_mut().rev());
        let next = || lock(&queue).next();
        self.solvers.par_iter().with_max_len(1).try_for_each(|solver| {
            let solver = &mut lock(solver);
            solver.largest_body = self.index.largest_body(front);
            std::iter::from_fn(next).try_for_each(|head| self.solve_head(solver, head))
        })
    }

    fn solve_head(&self, solver: &mut Solver<'a>, head: &mut Head<'a>) -> Result<()> {
        let (strands, Head { rows, inputs, outputs, losses }) = (&self.strands, head);
        let width = rows[rows.len() - 1] as usize;
        for input in &mut *inputs {
            if let Input::Taken { strand, is_narrower } = input {
                if *is_narrower {
                    strands.widen(strand, width)?;
                }
                strand.reverse();
            }
        }
        let has_reader =
            |row: usize| rows[row] < row.checked_sub(1).map_or(self.index.width as u32, |before| rows[before]);
        *outputs = (0..rows.len()).map(|row| has_reader(row).then(Vec::new)).collect();
        let fingerprint = fingerprint(rows);
        let may_near_bar = self.wants_bars && super::output::may_start_near_bar(rows);
        solver.keeps_bodies = may_near_bar || self.job.sink.chunk_shift().is_some();
        for segment in 0..strands.segments(width) {
            self.job.check_cancelled()?;
            for input in &mut *inputs {
                let words = match input {
                    Input::Nothing => strands.zeros(width, segment),
                    Input::Taken { strand, .. } => strands.take(strand.pop().expect("it is as wide as the head"))?,
                    Input::Borrowed(_, strand) => strand[segment].words()?.into_owned(),
                };
                solver.sources.push(Source { words, at: 0 });
            }
            solver.solve_segment(
                strands.kernel,
                fingerprint,
                width,
                (segment > 0).then_some(strands.tile_width + segment),
            );
            for (Source { words, .. }, output) in solver.sources.drain(..).zip(&mut *outputs) {
                output
                    .iter_mut()
                    .zip([words])
                    .try_for_each(|(strand, words)| strands.keep(words).map(|kept| strand.push(kept)))?;
            }
        }
        if solver.keeps_bodies {
            *losses = HeadLosses::take(&mut solver.buckets[..=self.index.body_rows * width]);
        }
        if may_near_bar {
            losses.report_near_bars(self.index, rows, self.job.sink);
        }
        if self.job.sink.chunk_shift().is_none() {
            *losses = HeadLosses::default();
        }
        Ok(())
    }

    /// Puts a solved front's strands where later fronts find them, and gathers its results.
    fn finish(&self, front: usize, heads: Vec<Head<'a>>, handed: &mut Handed<'a>) -> Solved {
        let mut solved = Solved::new(self.index, front);
        for Head { rows, inputs, outputs, losses } in heads {
            let (rank, width) = (self.index.sizes.rank(&rows), rows[rows.len() - 1] as usize);
            for (row, (input, output)) in inputs.into_iter().zip(outputs).enumerate() {
                if let Input::Borrowed(key, strand) = input {
                    handed.insert(key, (width, strand));
                }
                handed.extend(output.map(|strand| ((rank, row), (width, strand))));
            }
            solved.heads.push((width, losses));
        }
        for solver in &self.solvers {
            let buckets = &mut lock(solver).buckets;
            solved.tallies.iter_mut().zip(&*buckets).for_each(|(sum, bucket)| *sum += bucket.tally);
            buckets.iter_mut().for_each(|bucket| bucket.tally = Default::default());
        }
        solved
    }
}
