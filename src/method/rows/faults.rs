//! Lets a test spoil a run's state as bad memory would, once, on the thread that asks for it.

use std::cell::Cell;

thread_local! {
    /// How many chances to let pass first.
    static COUNTDOWN: Cell<Option<usize>> = const { Cell::new(None) };
}

pub fn strike_after(chances: usize) {
    COUNTDOWN.set(Some(chances));
}

fn strikes() -> bool {
    COUNTDOWN.replace(COUNTDOWN.get().and_then(|left| left.checked_sub(1))) == Some(0)
}

pub(super) fn drop_a_loss(places: &[u32]) -> &[u32] {
    if !places.is_empty() && strikes() { &places[1..] } else { places }
}

pub(super) fn flip_a_bit(mut words: Vec<u64>) -> Vec<u64> {
    if let Some(word) = words.iter_mut().find(|word| **word != 0).filter(|_| strikes()) {
        *word ^= 1 << word.ilog2();
    }
    words
}
