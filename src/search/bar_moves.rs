//! The winning moves of a box's bars, from the losses that a search has met.

use crate::atlas::{Bar, Sides};
use crate::game::DIAGRAMS;
use crate::run::SearchResults;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BarMove {
    sides: [u32; 2],
    bite: [u32; 2],
}

/// The winning moves of the bars within a box, in a small part of the memory that the bars themselves take.
pub(crate) struct BarMoves {
    /// Shorter side first.
    outer: [u32; 2],
    /// In order.
    moves: Vec<BarMove>,
}

impl BarMoves {
    /// `solved` is a box whose losses are all among the results.
    pub fn new(solved: Sides, results: &SearchResults) -> Self {
        let outer = [solved[0].min(solved[1]), solved[1]];
        let mut moves = Vec::new();
        for loss in &results.near_bars {
            DIAGRAMS.game().each_bar_moving_to(loss, &mut |sides @ [rows, cols], bite| {
                let is_within = rows <= cols && rows <= outer[0] && cols <= outer[1];
                moves.extend(is_within.then_some(BarMove { sides, bite }));
                is_within
            });
        }
        moves.sort_unstable();
        Self { outer, moves }
    }

    pub fn with_several(&self) -> impl Iterator<Item = Bar> {
        let of_bars = self.moves.chunk_by(|a, b| a.sides == b.sides).filter(|moves| moves.len() > 1);
        of_bars.map(|moves| bar_with(moves[0].sides, moves))
    }

    /// Every bar, in order of their sides.
    pub fn bars(&self) -> impl Iterator<Item = Bar> {
        let [most_rows, most_cols] = self.outer;
        let mut rest = &self.moves[..];
        let all = (1..=most_rows).flat_map(move |rows| (rows..=most_cols).map(move |cols| [rows, cols]));
        all.map(move |sides| {
            let count = rest.iter().take_while(|play| play.sides == sides).count();
            bar_with(sides, rest.split_off(..count).unwrap_or_default())
        })
    }
}

fn bar_with(sides: [u32; 2], moves: &[BarMove]) -> Bar {
    Bar::new(&sides, moves.iter().map(|play| play.bite.to_vec()).collect())
}
