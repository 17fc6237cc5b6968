//! Sums of positions, each with its own poison. A move is made in one part.

use crate::position::Bite;
use crate::table::probe::Answer;

pub struct Sum {
    pub grundy: u32,
    /// Each with its part, counted from 0.
    pub winning_moves: Vec<(usize, Bite)>,
}

/// `None` unless every part has values. By Sprague and Grundy's theorem, a move wins if it makes their XOR 0.
pub fn of(parts: &[Answer<Bite>]) -> Option<Sum> {
    let values: Vec<u32> = parts.iter().map(|part| part.values.map(|values| values.grundy)).collect::<Option<_>>()?;
    let (grundy, mut winning_moves) = (values.iter().fold(0, |sum, value| sum ^ value), Vec::new());
    for (number, (part, value)) in parts.iter().zip(values).enumerate() {
        let winners = part.moves.iter().filter(|reply| reply.values.is_some_and(|left| left.grundy == grundy ^ value));
        winning_moves.extend(winners.map(|reply| (number, reply.play)));
    }
    Some(Sum { grundy, winning_moves })
}
