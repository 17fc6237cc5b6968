//! The row method, in every manner and with every kernel, against a solver that looks at each move.

use super::Rows;
use super::bands::Bands;
use super::plan::State;
use super::tables::Tuning;
use crate::error::Result;
use crate::game::{Bound, LossSummary};
use crate::kernel::Kernel;
use crate::method::{BlockRange, Coded, Index, Job, Purpose, Resources, Sink, SpillStore, Stages, decode_block};
use crate::system::lock;
use proptest::prelude::*;
use std::collections::BTreeSet;
use std::sync::Mutex;

fn plain_losses(rows: usize, cols: u32, squares: u32) -> BTreeSet<Vec<u32>> {
    let mut losing = BTreeSet::new();
    let mut pending = Vec::from_iter((1..=cols.min(squares)).rev().map(|first| vec![first]));
    while let Some(position) = pending.pop() {
        let bitten = |row: usize, kept: u32| -> Vec<u32> {
            position
                .iter()
                .enumerate()
                .map(|(at, &length)| if at < row { length } else { length.min(kept) })
                .filter(|&length| length > 0)
                .collect()
        };
        if !(0..position.len()).any(|row| (0..position[row]).any(|kept| losing.contains(&bitten(row, kept)))) {
            losing.insert(position.clone());
        }
        let longest = if position.len() < rows {
            position[position.len() - 1].min(squares - position.iter().sum::<u32>())
        } else {
            0
        };
        pending.extend((1..=longest).rev().map(|next| [&position[..], &[next]].concat()));
    }
    losing
}

struct Collector<'a> {
    index: &'a Rows,
    losing: Mutex<BTreeSet<Vec<u32>>>,
    near_bars: Mutex<Vec<Vec<u32>>>,
}

impl Sink for Collector<'_> {
    fn chunk_shift(&self) -> Option<u32> {
        Some(12)
    }

    fn add(&self, blocks: Vec<Coded>) -> Result<()> {
        for coded in blocks {
            let range = self.index.range(coded.block as usize, (coded.layer - coded.block as u32) as usize);
            let indexes = decode_block(&coded.bytes, range.size, 12).unwrap();
            assert_eq!(self.index.summarise(range, &indexes), coded.summary);
            self.index.each_shape(range, &mut indexes.into_iter(), &mut |index, rows| {
                assert_eq!(self.index.locate(rows), Some(range.location(index)));
                lock(&self.losing).insert(rows.to_vec());
            });
        }
        Ok(())
    }

    fn close(&self, _: u32) -> Result<()> {
        Ok(())
    }

    fn earlier(&self, _: BlockRange, _: crate::method::job::Decode<'_>) -> Result<()> {
        unreachable!("the row method reads nothing back")
    }

    fn confirm(&self, _: u32, _: LossSummary) -> Result<()> {
        unreachable!("the row method reads nothing back")
    }

    fn wants_bars(&self) -> bool {
        true
    }

    fn add_near_bar(&self, rows: Vec<u32>) {
        lock(&self.near_bars).push(rows);
    }
}

#[test]
fn any_head_leaf_tile_and_room_give_the_plain_solvers_losses() {
    const THREADS: usize = 5;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS).build().unwrap();
    let boxes = prop::sample::select(vec![(3, 3), (3, 70), (4, 24), (5, 13), (6, 9), (7, 7), (8, 8)]);
    let manners =
        (prop::sample::select(Kernel::available()), 1..12_u32, 0..6_u32, prop::sample::select(vec![0, 4000, u64::MAX]));
    proptest!(crate::property_config(200), |((rows, cols) in boxes, head in any::<prop::sample::Index>(), cut in prop::option::of(8..50_u32), (kernel, leaf_bits, tile_bits, room) in manners, has_lists in any::<bool>(), band in 1..20_usize)| {
        let bound = Bound { squares: cut, ..Bound::in_box(rows, cols) };
        let index = Rows::new(&bound, head.index(rows as usize - 2) as u32 + 1).unwrap();
        let sink = Collector { index: &index, losing: Mutex::default(), near_bars: Mutex::default() };
        let resources = Resources::new(u64::MAX, THREADS, kernel, Purpose::Table);
        let spill_store = &SpillStore::new(room, std::env::temp_dir());
        let job = Job::new(index.last_stage(), resources, &sink, spill_store, &());
        let state = if has_lists { State::Lists(super::lists::Budget { rooms: vec![room; job.stop as usize], bytes_per_position: 0.01 }) } else { State::Strands { room } };
        let bands = Bands { last_fronts: (1..job.stop).step_by(band).chain([job.stop]).collect() };
        let tuning = Tuning { leaf: 1 << leaf_bits, least_short_leaf: 1 << (tile_bits * 3), tile: 1 << (leaf_bits + tile_bits) };
        pool.install(|| index.solve_with(&job, tuning, &bands, &state)).unwrap();
        let expected = plain_losses(rows as usize, cols, bound.last_layer());
        prop_assert_eq!(&*lock(&sink.losing), &expected);
        lock(&sink.near_bars).sort();
        prop_assert!(lock(&sink.near_bars).iter().eq(expected.iter().filter(|rows| BTreeSet::from_iter(*rows).len() <= 2)));
    });
}
