//! Finds the length to which an endless first row must be cut, above finitely many finite rows.
//!
//! For each diagram within those rows, at most one first row loses: the shortest from which no bite reaches a loss.

use crate::game::chomp::area;
use crate::game::chomp::within::{Walk, serial_terms};

/// The most work: the finite rows' squares, times the diagrams within them.
pub const MAX_WORK: u64 = 200_000_000;

/// `None` if that is more than [`MAX_WORK`].
pub fn winning_length(rest: &[u32]) -> Option<u32> {
    let before = serial_terms(rest, MAX_WORK.checked_div(area(rest)).unwrap_or(1) as usize)?;
    let count = before.first().map_or(1, |terms| terms[terms.len() - 1]);
    // By serial, the first row that loses, or 0 if every one wins by a cut that also shortens the other rows.
    let mut losing = vec![0_u32; count];
    let mut ruled_out = Vec::new();
    let mut walk = Walk::new(rest, &before);
    loop {
        let shortest = walk.rows.first().copied().unwrap_or(0).max(1);
        ruled_out.clear();
        ruled_out.resize(area(&walk.rows) as usize + 1, false);
        let mut winning_cut = None;
        walk.each_child(|child, row, kept| {
            if let Some(flag) = losing[child].checked_sub(shortest).and_then(|at| ruled_out.get_mut(at as usize)) {
                *flag = true;
            }
            // The same bite, one row lower, cuts the first row too.
            if row == 0 && kept > 0 && losing[child] == kept {
                winning_cut.get_or_insert(kept);
            }
        });
        let length = shortest + ruled_out.iter().take_while(|&&flag| flag).count() as u32;
        losing[walk.serial] = if winning_cut.is_some() { 0 } else { length };
        if !walk.advance() {
            return Some(winning_cut.unwrap_or(length));
        }
    }
}
