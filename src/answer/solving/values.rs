//! Finds the values of the diagrams within one, in order of serial, from each of their moves.

use crate::error::Result;
use crate::game::Values;
use crate::game::chomp::within::Walk;
use crate::progress::{Progress, check_cancelled};

pub fn solve(whole: &[u32], terms: &[Vec<usize>], progress: &dyn Progress) -> Result<Vec<Values>> {
    const A_REPORT: usize = 1 << 12;
    let count = terms[0][terms[0].len() - 1];
    let mut values = vec![Values { grundy: 0, distance: 0 }; count];
    // By Grundy value: the last serial with a move to it.
    let mut reached_from = vec![0; whole.iter().sum::<u32>() as usize + 1];
    let mut walk = Walk::new(whole, terms);
    while walk.advance() {
        let serial = walk.serial;
        let mut best = None::<Values>;
        walk.each_child(|child, _, _| {
            // Eating the poison is not a move.
            if child > 0 {
                reached_from[values[child].grundy as usize] = serial;
                best = best.filter(|best| best.appeal() >= values[child].appeal()).or(Some(values[child]));
            }
        });
        let grundy = reached_from.iter().take_while(|&&from| from == serial).count() as u32;
        values[serial] = Values { grundy, distance: best.map_or(0, |best| best.distance + 1) };
        if serial.is_multiple_of(A_REPORT) {
            check_cancelled(progress)?;
            progress.advance(A_REPORT as u64);
        }
    }
    Ok(values)
}
