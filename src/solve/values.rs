//! Finds the values of the diagrams within one, in order of rank, from each of their moves.

use crate::error::Result;
use crate::position::Values;
use crate::progress::{Progress, check_cancelled};

pub fn solve(whole: &[u32], terms: &[Vec<usize>], progress: &dyn Progress) -> Result<Vec<Values>> {
    const A_REPORT: usize = 1 << 12;
    let count = terms[0][terms[0].len() - 1];
    let (mut values, mut rows) = (vec![Values { grundy: 0, distance: 0 }; count], vec![0; whole.len()]);
    // By Grundy value: the last rank with a move to it.
    let mut reached_from = vec![0; whole.iter().sum::<u32>() as usize + 1];
    for rank in 1..count {
        let filled = rows.partition_point(|&length| length > 0);
        let can_grow = |&row: &usize| rows[row] < whole[row] as usize && (row == 0 || rows[row] < rows[row - 1]);
        let grown = (0..rows.len().min(filled + 1)).rfind(can_grow).expect("only the whole cannot grow");
        rows[grown] += 1;
        rows[grown + 1..filled.max(grown + 1)].fill(0);
        let (mut best, mut longer) = (None::<Values>, grown + 1);
        for kept in 0..rows[0] {
            longer = rows[..longer].partition_point(|&length| length > kept);
            let mut child = rank;
            for row in (usize::from(kept == 0)..longer).rev() {
                child -= terms[row][rows[row]] - terms[row][kept];
                reached_from[values[child].grundy as usize] = rank;
                best = best.filter(|best| best.appeal() >= values[child].appeal()).or(Some(values[child]));
            }
        }
        let grundy = reached_from.iter().take_while(|&&from| from == rank).count() as u32;
        values[rank] = Values { grundy, distance: best.map_or(0, |best| best.distance + 1) };
        if rank.is_multiple_of(A_REPORT) {
            check_cancelled(progress)?;
            progress.advance(A_REPORT as u64);
        }
    }
    Ok(values)
}
