//! Lists and solves the bars of yucky choccy.

/// Every bar within some sides and squares, by rising rows.
pub fn within([most_rows, most_cols]: [u32; 2], squares: u32) -> impl Iterator<Item = [u32; 2]> {
    (1..=most_rows).flat_map(move |rows| (1..=most_cols.min(squares / rows)).map(move |cols| [rows, cols]))
}

/// Those of them that lose, by rising rows.
///
/// A snap keeps one side and shortens the other. So a bar's moves are exactly the earlier bars that have its number of
/// rows or of columns, and it is enough to know whether one of those loses.
pub fn losses(sides: [u32; 2], squares: u32) -> Vec<[u32; 2]> {
    let [mut has_loss_with_rows, mut has_loss_with_cols] = sides.map(|side| vec![false; side as usize + 1]);
    let loses = |bar: &[u32; 2]| {
        let [rows, cols] = bar.map(|side| side as usize);
        let loses = !has_loss_with_rows[rows] && !has_loss_with_cols[cols];
        has_loss_with_rows[rows] |= loses;
        has_loss_with_cols[cols] |= loses;
        loses
    };
    within(sides, squares).filter(loses).collect()
}
