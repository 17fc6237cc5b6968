//! Sums of positions, each with its own poison. A move is made in one part.

use crate::error::Result;
use crate::game::Answer;
use crate::game::{Bite, Position};
use crate::table::Table;

/// What is known of a sum of positions. Whoever is left with only poisons loses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sum {
    /// The exclusive or of the parts' values. The sum loses if it is 0.
    pub grundy: u32,
    /// Each with its part, counted from 0.
    pub winning_moves: Vec<(usize, Bite)>,
}

/// `None` unless every part has values. By Sprague and Grundy's theorem, a move wins if it makes their XOR 0.
pub fn of(parts: &[Answer<Bite>]) -> Option<Sum> {
    let values: Vec<u32> = parts.iter().map(|part| part.values.map(|values| values.grundy)).collect::<Option<_>>()?;
    let grundy = values.iter().fold(0, |sum, value| sum ^ value);
    let mut winning_moves = Vec::new();
    for (number, (part, value)) in parts.iter().zip(values).enumerate() {
        let winners = part.moves.iter().filter(|reply| reply.values.is_some_and(|left| left.grundy == grundy ^ value));
        winning_moves.extend(winners.map(|reply| (number, reply.play)));
    }
    Some(Sum { grundy, winning_moves })
}

impl Table {
    /// Answers the sum of some positions, from their stored values.
    ///
    /// # Errors
    /// As for [`values`](Self::values).
    pub fn sum(&self, parts: &[Position]) -> Result<Sum> {
        let answers =
            parts.iter().map(|part| self.values(part).and_then(|_| self.answer(part))).collect::<Result<Vec<_>>>()?;
        of(&answers).ok_or_else(|| self.view().no_values())
    }
}
