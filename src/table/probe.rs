//! Answers questions about positions from a table's bits. It never solves.

use super::view::View;
use crate::error::{Error, ErrorKind, Result};
use crate::index::bound::{Bound, Game};
use crate::index::{Layout, Numbering};
use crate::position::solid::{Cell, Solid};
use crate::position::{Bite, Outcome, Position};

/// Every move, with the outcome that it leaves the opponent.
pub type Moves<M> = Vec<(M, Outcome)>;

/// What an error message needs to know of a position.
struct Subject {
    label: String,
    sides: Vec<u32>,
    squares: u64,
}

fn subject(position: &Position) -> Subject {
    Subject { label: position.label(), sides: vec![position.height(), position.width()], squares: position.squares() }
}

pub fn outcome_of<M>(moves: &Moves<M>) -> Outcome {
    Outcome::from_losing(moves.iter().all(|(_, left)| *left == Outcome::Win))
}

impl View {
    /// Refuses a question about another game or dimension, naming both.
    pub fn expect_game(&self, game: Game, dimensions: usize, label: &str) -> Result<()> {
        let asked = Bound { game, sides: vec![1; dimensions], squares: None };
        if self.bound().same_game(&asked) {
            return Ok(());
        }
        let (asked, held, path) = (asked.game_title(), self.bound().game_title(), self.store.path.display());
        Err(Error::bad_input(format!(
            "{label} is for {asked}, but the table at {path} is for {held}. Give --table a table of that game"
        )))
    }

    /// The stored bit, or `None` if the shape is outside the bound or not yet committed.
    fn stored(&self, shape: &[u32]) -> Result<Option<Outcome>> {
        let slot = self.index.locate(shape).filter(|slot| slot.layer <= self.layers);
        slot.map(|slot| self.is_losing(slot).map(Outcome::from_losing)).transpose()
    }

    /// Whether every move from the whole box with these sides is stored, though the box itself may be a square too large.
    pub fn answers_box(&self, sides: &[u32]) -> bool {
        let mut sorted = sides.to_vec();
        sorted.sort_unstable();
        let squares = sorted.iter().fold(1, |squares: u64, &side| squares.saturating_mul(side.into()));
        let one_past =
            u64::from(self.bound().game == Game::Chomp && self.bound().dimensions() == 2 && self.is_complete());
        squares <= u64::from(self.layers) + one_past
            && sorted.iter().zip(self.bound().sorted_sides()).all(|(&side, limit)| side <= limit)
    }

    fn not_here(&self, Subject { label, sides, squares }: Subject) -> Error {
        let (bound, path) = (self.bound(), self.store.path.display());
        let needed = bound.extended_to(&sides, squares);
        let command = self.generate_command(&needed);
        let message = if needed == *bound {
            format!(
                "{label} is not yet in the table at {path}, which has {} of its {} layers. Wait for its generator, or carry on with: {command}",
                self.layers,
                bound.last_layer()
            )
        } else {
            let own = Bound { game: bound.game, sides, squares: None };
            let advice = match [&own, &needed].map(Layout::is_plainly_too_large) {
                [false, false] => format!("A separate table of {own} would hold it; to grow this one, run: {command}"),
                [true, false] => format!("To grow it, run: {command}"),
                [false, true] => format!("It cannot grow that far. Make another: chomp generate {own} --table DIR"),
                [true, true] => format!("It would take chomp generate {needed}, which is past the limits"),
            };
            format!("{label} is not in the table at {path}, which covers {bound}. {advice}")
        };
        Error::new(ErrorKind::NotInTable, message)
    }

    /// Looks up each move, and checks the position's own bit against them. `child` writes the shape that a move leaves.
    fn look_up<M>(
        &self,
        own: Option<Outcome>,
        subject: impl Fn() -> Subject,
        moves: impl Iterator<Item = M>,
        child: impl Fn(&M, &mut Vec<u32>),
    ) -> Result<Moves<M>> {
        let mut shape = Vec::new();
        let look_up = |play: M| {
            child(&play, &mut shape);
            Ok((play, self.stored(&shape)?.ok_or_else(|| self.not_here(subject()))?))
        };
        let moves = moves.map(look_up).collect::<Result<Moves<M>>>()?;
        if own.is_some_and(|own| own != outcome_of(&moves)) {
            let Subject { label, squares, .. } = subject();
            return Err(self.damage(squares as u32, &format!("{label} disagrees with its moves"), "--rebuild-from 1"));
        }
        Ok(moves)
    }

    /// A position's own bit; `None` for a bar that only its moves answer for.
    fn own_bit(&self, position: &Position) -> Result<Option<Outcome>> {
        if matches!(*self.index, Numbering::Solids(_) | Numbering::Yucky(_)) {
            self.expect_game(Game::Chomp, 2, &position.label())?;
        }
        match self.stored(position.rows())? {
            None if !(position.is_bar() && self.answers_box(&[position.height(), position.width()])) => {
                Err(self.not_here(subject(position)))
            }
            own => Ok(own),
        }
    }

    pub fn probe(&self, position: &Position) -> Result<Outcome> {
        self.own_bit(position)?.map_or_else(|| self.bites(position).map(|moves| outcome_of(&moves)), Ok)
    }

    pub fn bites(&self, position: &Position) -> Result<Moves<Bite>> {
        let own = self.own_bit(position)?;
        // A child costs time in proportion to its rows, so a tall position is bitten on its side.
        let mirror = (position.height() > position.width()).then(|| position.mirrored());
        self.look_up(
            own,
            || subject(position),
            position.bites(),
            |bite, shape| match &mirror {
                Some(mirror) => bite.mirrored().apply(mirror.rows(), shape),
                None => bite.apply(position.rows(), shape),
            },
        )
    }

    /// Yucky choccy's moves, each named by the bar that it leaves.
    pub fn snaps(&self, [rows, cols]: [u32; 2]) -> Result<Moves<[u32; 2]>> {
        let subject = || Subject {
            label: format!("{rows}x{cols}"),
            sides: vec![rows, cols],
            squares: u64::from(rows) * u64::from(cols),
        };
        self.expect_game(Game::Yucky, 2, &subject().label)?;
        let own = self.stored(&[rows, cols])?.ok_or_else(|| self.not_here(subject()))?;
        self.look_up(Some(own), subject, crate::position::snaps([rows, cols]), |bar, shape| *shape = bar.to_vec())
    }

    pub fn solid_bites(&self, solid: &Solid) -> Result<Moves<Cell>> {
        let subject = || Subject { label: solid.label(), sides: solid.sides(), squares: solid.cells().len() as u64 };
        self.expect_game(Game::Chomp, solid.dimensions(), &solid.label())?;
        // No cells is outside every table.
        let shape = |solid: &Solid| match &*self.index {
            Numbering::Solids(index) => index.shape(solid).unwrap_or_default(),
            _ => Vec::new(),
        };
        let own = self.stored(&shape(solid))?.ok_or_else(|| self.not_here(subject()))?;
        self.look_up(Some(own), subject, solid.bites().iter().cloned(), |bite, child| {
            *child = shape(&solid.after(bite))
        })
    }
}
