//! Yucky choccy by backward induction.

use crate::index::yucky::Yucky;

/// The losing bars, by area, then rows.
pub fn losing_bars(index: &Yucky) -> Vec<[u32; 2]> {
    let mut bars: Vec<[u32; 2]> = index.bars().collect();
    bars.sort_unstable_by_key(|&[rows, cols]| (rows * cols, rows));
    // A snap keeps one side and shortens the other. So a bar's moves are exactly the bars of earlier layers that have
    // its number of rows or of columns, and it is enough to know whether one of those loses.
    let [mut loss_with_rows, mut loss_with_cols] = index.sides.map(|side| vec![false; side as usize + 1]);
    bars.retain(|&[rows, cols]| {
        let loses = !loss_with_rows[rows as usize] && !loss_with_cols[cols as usize];
        loss_with_rows[rows as usize] |= loses;
        loss_with_cols[cols as usize] |= loses;
        loses
    });
    bars
}
