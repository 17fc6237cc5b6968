//! Finds the length to which an endless first row must be cut, above finitely many finite rows.
//!
//! For each diagram within those rows, at most one first row loses: the shortest from which no bite reaches a loss.

use crate::position::area;
use crate::position::within::rank_terms;

/// The most work: the finite rows' squares, times the diagrams within them.
pub const MAX_WORK: u64 = 200_000_000;

/// `None` if that is more than [`MAX_WORK`].
pub fn winning_length(rest: &[u32]) -> Option<u32> {
    let before = rank_terms(rest, MAX_WORK.checked_div(area(rest)).unwrap_or(1) as usize)?;
    let count = before.first().map_or(1, |terms| terms[terms.len() - 1]);
    // By rank, the first row that loses, or 0 if every one wins by a cut that also shortens the other rows.
    let mut losing = vec![0_u32; count];
    let mut ruled_out = Vec::new();
    let mut rows = vec![0; rest.len()];
    for rank in 0..count {
        let second = rows.first().copied().unwrap_or(0);
        let shortest = second.max(1);
        ruled_out.clear();
        ruled_out.resize(area(&rows) as usize + 1, false);
        let (mut winning_cut, mut longer) = (None, rows.len());
        for cut in 0..second {
            longer = rows[..longer].partition_point(|&row| row > cut);
            let mut child = rank;
            for row in (0..longer).rev() {
                child -= before[row][rows[row] as usize] - before[row][cut as usize];
                if let Some(flag) = losing[child].checked_sub(shortest).and_then(|at| ruled_out.get_mut(at as usize)) {
                    *flag = true;
                }
            }
            winning_cut = winning_cut.or(Some(cut).filter(|&cut| cut > 0 && losing[child] == cut));
        }
        let length = shortest + ruled_out.iter().take_while(|&&flag| flag).count() as u32;
        losing[rank] = if winning_cut.is_some() { 0 } else { length };
        let can_grow = |&row: &usize| rows[row] < rest[row] && (row == 0 || rows[row] < rows[row - 1]);
        let filled = rows.partition_point(|&row| row > 0);
        let Some(grown) = (0..rows.len().min(filled + 1)).rev().find(can_grow) else {
            return Some(winning_cut.unwrap_or(length));
        };
        rows[grown] += 1;
        rows[grown + 1..].fill(0);
    }
    unreachable!("the last diagram is the whole")
}
