//! The two solvers against each other. The suite checks tables against a solver that looks at each move.

use super::split::Split;
use super::{Solids, marking};
use crate::error::Result;
use crate::game::Bound;
use crate::game::digest::Tally;
use crate::kernel::Kernel;
use crate::method::cost::{Purpose, Resources};
use crate::method::job::{Coded, Job, Sink};
use crate::method::shelf::Shelf;
use crate::method::{Extent, Index};
use crate::system::lock;
use std::collections::BTreeMap;
use std::sync::Mutex;

#[derive(Default)]
struct Collector {
    blocks: Mutex<BTreeMap<(u32, u64), Vec<u8>>>,
    tallies: Mutex<BTreeMap<u32, Tally>>,
}

impl Sink for Collector {
    fn chunk_shift(&self) -> Option<u32> {
        Some(12)
    }

    fn add(&self, coded: Coded) -> Result<()> {
        lock(&self.blocks).insert((coded.layer, coded.block), coded.bytes);
        self.confirm(coded.layer, coded.tally)
    }

    fn close(&self, _: u32) -> Result<()> {
        Ok(())
    }

    fn earlier(&self, _: Extent, _: crate::method::job::Decode<'_>) -> Result<()> {
        unreachable!("marking is not resumed here")
    }

    fn confirm(&self, layer: u32, tally: Tally) -> Result<()> {
        *lock(&self.tallies).entry(layer).or_default() += tally;
        Ok(())
    }
}

#[test]
fn every_split_writes_what_marking_writes_from_any_layer() {
    let boxes: [&[u32]; 7] = [&[4, 4, 5], &[3, 3, 8], &[2, 2, 30], &[2, 7, 7], &[1, 8, 9], &[2, 2, 3, 4], &[2; 5]];
    for sides in boxes {
        let index = Solids::new(&Bound { sides: sides.into(), squares: None, ..Bound::squares(1) }).unwrap();
        let collect = |done, solve: &dyn Fn(&Job<'_>) -> Result<()>| {
            let sink = Collector::default();
            let kernel = Kernel::choose().unwrap();
            let resources = Resources::new(u64::MAX, 2, kernel, Purpose::Table);
            let shelf = &Shelf::new(0, std::env::temp_dir());
            let stop = index.last_layer();
            solve(&Job {
                done,
                stop,
                resources,
                sink: &sink,
                shelf,
                progress: &(),
                network: None,
                checkpoints: None,
                is_stoppable: true,
            })
            .unwrap();
            (sink.blocks.into_inner().unwrap(), sink.tallies.into_inner().unwrap())
        };
        let (blocks, tallies) = collect(0, &|job| marking::solve(&index, job));
        let splits = Split::all(&index);
        assert!(!splits.is_empty(), "{sides:?}");
        for (split, done) in splits.into_iter().flat_map(|split| [(split, 0), (split, index.last_layer() / 2)]) {
            let expected = (blocks.clone().split_off(&(done + 1, 0)), tallies.clone());
            assert!(collect(done, &|job| split.solve(&index, job)) == expected, "{sides:?}, {split:?}, {done}");
        }
    }
}
