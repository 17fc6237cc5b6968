//! Finds which diagrams within one win. The first that is unmarked loses, and marks all that can be bitten down to it.
//!
//! The values would say who wins too. But this takes a bit a diagram, and works only at the losses: `cargo bench -- solve`.

use crate::error::Result;
use crate::progress::{Progress, check_cancelled};

/// A bit for each diagram, by serial.
pub fn solve(whole: &[u32], terms: &[Vec<usize>], progress: &dyn Progress) -> Result<Vec<u64>> {
    const WORDS_A_REPORT: usize = 1 << 12;
    let count = terms[0][terms[0].len() - 1];
    let mut wins = vec![0_u64; count / 64 + 1];
    let mut rows = vec![0; whole.len()];
    // The empty board is no position.
    wins[0] = 1;
    wins[count / 64] |= u64::MAX << (count % 64);
    for word in 0..wins.len() {
        let mut seen = 0;
        while wins[word] | seen != u64::MAX {
            let bit = (wins[word] | seen).trailing_ones();
            seen |= 1 << bit;
            let serial = word * 64 + bit as usize;
            let mut rest = serial;
            for (length, terms) in rows.iter_mut().zip(terms) {
                *length = terms.partition_point(|&term| term <= rest) - 1;
                rest -= terms[*length];
            }
            mark_parents(whole, terms, &mut rows, serial, &mut wins);
        }
        if (word + 1).is_multiple_of(WORDS_A_REPORT) {
            check_cancelled(progress)?;
            progress.advance(64 * WORDS_A_REPORT as u64);
        }
    }
    Ok(wins)
}

/// A parent has one run of the loss's equal rows made longer, up to the row before the run.
fn mark_parents(whole: &[u32], terms: &[Vec<usize>], rows: &mut [usize], mut serial: usize, wins: &mut [u64]) {
    let mut first = 0;
    while first < rows.len() {
        let length = rows[first];
        let mut row = first;
        let end = first + rows[first..].partition_point(|&other| other == length);
        // An odometer over the run's rows, which leaves them as it found them.
        loop {
            if rows[row] < (whole[row] as usize).min(if row == 0 { usize::MAX } else { rows[row - 1] }) {
                serial += terms[row][rows[row] + 1] - terms[row][rows[row]];
                rows[row] += 1;
                wins[serial / 64] |= 1 << (serial % 64);
                row = (row + 1).min(end - 1);
                continue;
            }
            serial -= terms[row][rows[row]] - terms[row][length];
            rows[row] = length;
            if row == first {
                break;
            }
            row -= 1;
        }
        first = end;
    }
}
