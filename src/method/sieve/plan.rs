//! Predicts a run of the sieve.

use super::costs::{PER_BLOCK, PER_LOSS, PER_PAIR, PER_PAIR_AND_WORD, SERIAL_SHARE, SHARE_OF_LATER_WORDS, WHOLE_WORDS};
use super::index::FewRows;
use super::pipeline::Pipeline;
use crate::method::{
    BYTES_PER_BLOCK, Cost, Index, MAX_WAITING_STAGES, Method, Purpose, Resources, Resume, Size, on_threads,
};

struct Model<'a> {
    index: &'a FewRows,
    size: Size,
    threads: f64,
    pairs: f64,
}

pub fn cost(index: &FewRows, resources: Resources) -> Cost {
    let pairs = (0..index.passes()).map(|pass| index.work(pass)).sum();
    let model = Model { index, size: index.size(), threads: resources.threads as f64, pairs };
    let state = Pipeline::bytes_for(index, resources.threads);
    let stored = if resources.purpose == Purpose::Table { model.size.disk_bytes(index) } else { 0.0 };
    let waiting = stored * model.waiting_share().min(1.0);
    Cost {
        checkpoint_disk: if index.is_staged && resources.saves_state { state as u64 * 2 } else { 0 },
        resume: if index.is_staged { Resume::FromCheckpoint } else { Resume::SolvesAgain },
        ..Cost::in_memory(resources, model.own_bytes(state), waiting, model.seconds())
    }
}

impl Model<'_> {
    /// The first pass is the largest.
    fn share_of_a_pass(&self) -> f64 {
        self.index.work(0) / self.pairs
    }

    fn passes_at_once(&self) -> f64 {
        if self.index.longest(4) > 0 { self.threads } else { 1.0 }
    }

    /// The share of all blocks that wait to be committed.
    fn waiting_share(&self) -> f64 {
        /// Without stages, a layer waits until the last of its fourth rows.
        const OF_WHOLE_LAYERS: f64 = 0.45;
        let closes_passes = self.index.is_staged || self.index.passes() == 1;
        if closes_passes { self.share_of_a_pass() * self.passes_at_once() * 2.0 } else { OF_WHOLE_LAYERS }
    }

    fn own_bytes(&self, state: f64) -> f64 {
        /// What a thread's allocator keeps of the many small blocks that it codes.
        const KEPT_BYTES: f64 = (2 << 20) as f64;
        const BYTES_PER_LOSS: f64 = 22.0;
        let layers = f64::from(self.index.last_layer());
        let blocks = self.size.blocks as f64;
        let waiting_blocks = if self.index.passes() == 1 {
            MAX_WAITING_STAGES as f64 * 2.0
        } else {
            blocks * self.waiting_share() + layers * 16.0
        };
        let losses_of_a_pass = (self.size.losing * self.share_of_a_pass() * 1.3).min(self.index.work(0));
        let of_a_pass = losses_of_a_pass * BYTES_PER_LOSS + layers * 4.0 + KEPT_BYTES;
        let solving = state + of_a_pass * self.passes_at_once() + waiting_blocks.min(blocks) * BYTES_PER_BLOCK as f64;
        // A layer's count is kept in 8 bytes, and takes 16 more to work out, before the solving starts.
        layers * 8.0 + solving.max(layers * 16.0)
    }

    fn seconds(&self) -> f64 {
        let words = f64::from(self.index.longest(1) / 64);
        let words = words.min(WHOLE_WORDS + (words - WHOLE_WORDS).max(0.0) * SHARE_OF_LATER_WORDS);
        let sweepers = if self.index.longest(3) > 0 { self.threads } else { 1.0 };
        let sweeping = self.pairs * (PER_PAIR + PER_PAIR_AND_WORD * words);
        let coding = self.size.losing * PER_LOSS + self.size.blocks as f64 * PER_BLOCK;
        on_threads(sweeping, sweepers as usize, SERIAL_SHARE)
            + on_threads(coding, self.passes_at_once() as usize, SERIAL_SHARE)
    }
}
