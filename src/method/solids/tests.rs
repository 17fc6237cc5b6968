//! The two solvers against each other. The suite checks tables against a solver that looks at each move.

use super::split::Split;
use super::{Solids, marking};
use crate::error::Result;
use crate::game::{Bound, LossSummary};
use crate::kernel::Kernel;
use crate::method::{BlockRange, Coded, Index, Job, Purpose, Resources, Sink, SpillStore};
use crate::system::lock;
use std::collections::BTreeMap;
use std::sync::Mutex;

#[derive(Default)]
struct Collector {
    blocks: Mutex<BTreeMap<(u32, u64), Vec<u8>>>,
    summaries: Mutex<BTreeMap<u32, LossSummary>>,
}

impl Sink for Collector {
    fn chunk_shift(&self) -> Option<u32> {
        Some(12)
    }

    fn add(&self, blocks: Vec<Coded>) -> Result<()> {
        blocks.into_iter().try_for_each(|coded| {
            lock(&self.blocks).insert((coded.layer, coded.block), coded.bytes);
            self.confirm(coded.layer, coded.summary)
        })
    }

    fn close(&self, _: u32) -> Result<()> {
        Ok(())
    }

    fn earlier(&self, _: BlockRange, _: crate::method::job::Decode<'_>) -> Result<()> {
        unreachable!("marking is not resumed here")
    }

    fn confirm(&self, layer: u32, summary: LossSummary) -> Result<()> {
        *lock(&self.summaries).entry(layer).or_default() += summary;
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
            let spill_store = &SpillStore::new(0, std::env::temp_dir());
            solve(&Job { done, ..Job::new(index.last_layer(), resources, &sink, spill_store, &()) }).unwrap();
            (sink.blocks.into_inner().unwrap(), sink.summaries.into_inner().unwrap())
        };
        let (blocks, summaries) = collect(0, &|job| marking::solve(&index, job));
        let splits = Split::all(&index);
        assert!(!splits.is_empty(), "{sides:?}");
        for (split, done) in splits.into_iter().flat_map(|split| [(split, 0), (split, index.last_layer() / 2)]) {
            let expected = (blocks.clone().split_off(&(done + 1, 0)), summaries.clone());
            assert!(collect(done, &|job| split.solve(&index, job)) == expected, "{sides:?}, {split:?}, {done}");
        }
    }
}
