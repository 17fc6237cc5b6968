//! Grundy values and distances by their definitions: it builds each child, ranks it and looks it up. It shares
//! nothing with the product.

pub struct PlainValues {
    terms: Vec<Vec<usize>>,
    /// By rank: the Grundy value and the distance.
    values: Vec<[u16; 2]>,
}

impl PlainValues {
    pub fn new(rows: usize, cols: usize) -> Self {
        let choose = |n: usize, k: usize| (0..k).fold(1, |product, i| product * n.saturating_sub(i) / (i + 1));
        let terms = (0..rows).map(|row| (0..=cols).map(|length| choose(length + rows - 1 - row, rows - row)).collect());
        let mut solved = Self { terms: terms.collect(), values: vec![[0; 2]] };
        let mut position = vec![0; rows];
        let mut child = vec![0; rows];
        let mut reached = vec![false; rows * cols + 1];
        for _ in 1..choose(rows + cols, rows) {
            let grown = (1..rows).rfind(|&row| position[row] < position[row - 1]).unwrap_or(0);
            position[grown] += 1;
            position[grown + 1..].fill(0);
            reached.fill(false);
            let mut quickest_win = None;
            let mut longest = None;
            for (row, kept) in (0..rows).flat_map(|row| (0..position[row]).map(move |kept| (row, kept))).skip(1) {
                child.copy_from_slice(&position);
                child[row..].iter_mut().for_each(|length| *length = kept.min(*length));
                let [grundy, distance] = solved.of(&child);
                reached[usize::from(grundy)] = true;
                longest = longest.max(Some(distance));
                if grundy == 0 {
                    quickest_win = Some(distance.min(quickest_win.unwrap_or(distance)));
                }
            }
            let grundy = reached.iter().take_while(|&&reached| reached).count() as u16;
            solved.values.push([grundy, quickest_win.or(longest).map_or(0, |distance| distance + 1)]);
        }
        solved
    }

    pub fn of(&self, rows: &[u32]) -> [u16; 2] {
        self.values[rows.iter().zip(&self.terms).map(|(&length, terms)| terms[length as usize]).sum::<usize>()]
    }
}
