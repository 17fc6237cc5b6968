//! Digests losing bodies from their serials. Neighbours differ mostly in their last rows, so those are looked up whole.

use super::boxes::{Areas, Sizes, advance};
use crate::game::LossSummary;

/// What a row of some length adds to a fingerprint.
pub type RowFingerprint = fn(usize, usize) -> u64;

pub struct Fingerprints {
    /// By row, then length.
    of_rows: Vec<Vec<u64>>,
    /// By their number of rows.
    tails: Vec<Tails>,
}

/// The fingerprints of a position's last few rows, if those are no wider than `width`.
struct Tails {
    width: usize,
    /// By area, then serial.
    by_area: Vec<Vec<u64>>,
}

/// The positions that agree in all but their last `rows`, which have some area.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub rows: usize,
    pub area: usize,
    /// Their indexes.
    pub start: u64,
    pub end: u64,
    /// Of the rows in which they agree.
    pub fingerprint: u64,
}

impl Fingerprints {
    /// For a box of these `sides`. It keeps up to `most_tails` for each number of rows in a body.
    pub fn new(
        sizes: &Sizes,
        [all_rows, width]: [usize; 2],
        body_rows: usize,
        most_tails: usize,
        of_row: RowFingerprint,
    ) -> Self {
        let of_rows =
            Vec::from_iter((0..all_rows).map(|row| Vec::from_iter((0..=width).map(|length| of_row(row, length)))));
        let tails = |rows: usize| {
            let width = if rows > 2 { sizes.widest(rows, width, most_tails) } else { 0 };
            let mut by_area = vec![Vec::new(); rows * width + 1];
            let mut tail = vec![0; rows];
            for _ in (0..sizes.of(rows, width)).filter(|_| rows > 2) {
                by_area[tail.iter().sum::<u32>() as usize].push(sum(&of_rows[all_rows - rows..], tail.iter().copied()));
                advance(&mut tail);
            }
            by_area.iter_mut().for_each(Vec::shrink_to_fit);
            Tails { width, by_area }
        };
        Self { tails: (0..=body_rows).map(tails).collect(), of_rows }
    }

    pub fn of_head(&self, lengths: impl Iterator<Item = u32>) -> u64 {
        sum(&self.of_rows, lengths)
    }

    /// Takes from `losses` those in the stretch, which come first.
    pub fn record(&self, areas: &Areas, stretch: Stretch, losses: &mut &[u64], summary: &mut LossSummary) {
        let Stretch { rows, area, start, end, fingerprint } = stretch;
        let of_rows = &self.of_rows[self.of_rows.len() - rows..];
        if rows == 2 {
            return record_while(losses, summary, |loss| {
                let first = (loss < end).then(|| area.div_ceil(2) + (loss - start) as usize)?;
                Some(fingerprint.wrapping_add(of_rows[0][first]).wrapping_add(of_rows[1][area - first]))
            });
        }
        // The narrow ones come first, whatever the width of the rest.
        let Tails { width, by_area } = &self.tails[rows];
        let narrow = by_area.get(area).map_or(&[][..], |tails| &tails[..tails.len().min((end - start) as usize)]);
        record_while(losses, summary, |loss| Some(fingerprint.wrapping_add(*narrow.get((loss - start) as usize)?)));

        let mut first = area.div_ceil(rows).max(width + 1);
        let mut inner_start = start + narrow.len() as u64;
        while let Some(&next) = losses.first()
            && next < end
        {
            let inner_end = start + areas.count(rows, first, area);
            if next < inner_end {
                let fingerprint = fingerprint.wrapping_add(of_rows[0][first]);
                let inner =
                    Stretch { rows: rows - 1, area: area - first, start: inner_start, end: inner_end, fingerprint };
                self.record(areas, inner, losses, summary);
            }
            inner_start = inner_end;
            first += 1;
        }
    }
}

fn sum(of_rows: &[Vec<u64>], lengths: impl Iterator<Item = u32>) -> u64 {
    of_rows.iter().zip(lengths).map(|(by_length, length)| by_length[length as usize]).fold(0, u64::wrapping_add)
}

#[inline(always)]
fn record_while(losses: &mut &[u64], summary: &mut LossSummary, fingerprint: impl Fn(u64) -> Option<u64>) {
    let mut found = LossSummary::default();
    losses.iter().map_while(|&loss| fingerprint(loss)).for_each(|fingerprint| found.record(fingerprint));
    *losses = &losses[found.losing as usize..];
    *summary += found;
}
