//! Whole boxes with ordinal sides, by the theorems of Huddleston and Shurman ("Transfinite Chomp", in *More Games of
//! No Chance*, 2002): some boxes lose, and over any one base exactly one height does.

use super::{EndlessAnswer, EndlessBite};
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Ordinal, Outcome, Position, Source};
use crate::text::joined;

const CITATION: &str = "Huddleston and Shurman, Transfinite Chomp, 2002";
/// The first is the poison alone.
const LOSSES: [&str; 5] = ["1", "2xw", "3xw^w", "2x2xw^3", "2x2xwxw"];
const CONJECTURED_LOSS: &str = "4xw^2";
const OPEN: [&str; 2] = ["3x3xw", "wxwxw"];

/// The sides that are longer than 1, in order: turning a box, or adding a side of 1, leaves it the same game.
fn essence(sides: impl IntoIterator<Item = Ordinal>) -> Vec<Ordinal> {
    let mut sides: Vec<Ordinal> = sides.into_iter().filter(|side| side.as_finite() != Some(1)).collect();
    sides.sort_unstable();
    sides
}

fn named(name: &str) -> Vec<Ordinal> {
    essence(name.split('x').map(|side| Ordinal::parse(side).expect("the names above are well formed")))
}

/// The length of one side at which a box, otherwise unchanged, is `other`.
fn height_for(sides: &[Ordinal], axis: usize, other: &[Ordinal]) -> Option<Ordinal> {
    let with_height =
        |height: &Ordinal| essence([&sides[..axis], std::slice::from_ref(height), &sides[axis + 1..]].concat());
    other.iter().cloned().chain([Ordinal::finite(1)]).find(|height| with_height(height) == other)
}

/// The bite that cuts one side down to a height.
fn cut(sides: &[Ordinal], axis: usize, height: &Ordinal) -> EndlessBite {
    let mut left = sides.to_vec();
    left[axis] = height.clone();
    let mut at = vec!["1".to_string(); sides.len()];
    // Each of the infinite heights is a limit, and the place just past it goes by its name.
    at[axis] = height.as_finite().map_or_else(|| height.to_string(), |height| (height + 1).to_string());
    let is_poison = sides.len() == 2 && essence(left.clone()).is_empty();
    EndlessBite::at(at, joined(&left, "x"), is_poison.then(|| Position::from_valid(vec![1])))
}

pub fn decide(sides: &[Ordinal]) -> Result<EndlessAnswer> {
    let own = essence(sides.to_vec());
    let answer = |outcome, winning_moves, is_complete, reason| {
        Ok(EndlessAnswer { outcome, winning_moves, is_complete, reason, source: Source::Theorem })
    };
    if LOSSES.iter().any(|loss| named(loss) == own) {
        return answer(Outcome::Loss, Vec::new(), true, format!("This box is proved to lose ({CITATION})."));
    }
    let mut moves = Vec::new();
    let mut taller_loss = None;
    for axis in 0..sides.len() {
        for (loss, height) in LOSSES.iter().filter_map(|loss| Some((loss, height_for(sides, axis, &named(loss))?))) {
            if height < sides[axis] {
                moves.push(cut(sides, axis, &height));
            } else {
                taller_loss = Some(loss);
            }
        }
    }
    if let [side, other] = &own[..]
        && side == other
    {
        let at = sides.iter().map(|side| if side.as_finite() == Some(1) { "1" } else { "2" }.to_string()).collect();
        moves.insert(0, EndlessBite::at(at, format!("an L with two arms of length {side}"), None));
        let reason = "That bite leaves an L with equal arms, and each bite from one arm is then copied on the other.";
        return answer(Outcome::Win, moves, false, reason.into());
    }
    match (moves.first(), taller_loss) {
        (Some(_), _) if own.len() == 1 => answer(Outcome::Win, moves, true, "One bite leaves only the poison.".into()),
        (Some(first), _) => {
            let reason = format!("The box {} is proved to lose ({CITATION}).", first.result);
            answer(Outcome::Win, moves, false, reason)
        }
        (None, Some(loss)) => {
            let reason = format!(
                "Over one base exactly one height loses, and over this one that is {loss} ({CITATION}). The theorem names no move."
            );
            answer(Outcome::Win, moves, false, reason)
        }
        (None, None) => Err(undecided(sides, &own)),
    }
}

fn undecided(sides: &[Ordinal], own: &[Ordinal]) -> Error {
    let conjectured = named(CONJECTURED_LOSS);
    let cause = if own == conjectured {
        "that it loses is only a conjecture of Huddleston's".into()
    } else if (0..sides.len()).any(|axis| height_for(sides, axis, &conjectured).is_some()) {
        format!("it wins if {CONJECTURED_LOSS} loses, which is only a conjecture of Huddleston's")
    } else if OPEN.iter().any(|open| named(open) == own) {
        "it is an open problem".to_string()
    } else {
        "it is open, as far as we know: no published theorem covers it".into()
    };
    Error::new(ErrorKind::NotInTable, format!("{} is not decided: {cause}", joined(sides, "x")))
}
