//! The rules of a game, written plainly on shapes, for the verifier and the census. They share no code with a solver.

/// It lowers one number of a shape, and with it whatever the rules say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Move {
    pub place: usize,
    pub lowered_to: u32,
}

pub trait Rules: Sync {
    /// The move may be one that suited another shape.
    fn allows(&self, shape: &[u32], play: Move) -> bool;

    /// Writes what a move leaves into `result`.
    fn play(&self, shape: &[u32], play: Move, result: &mut Vec<u32>);

    /// How many times as long as in plain Chomp it takes to find a shape in a table.
    fn lookup_cost(&self) -> u64 {
        1
    }
}

impl dyn Rules + '_ {
    pub fn moves(&self, shape: &[u32]) -> impl Iterator<Item = Move> {
        let lowerings = |(place, &now): (usize, &u32)| (0..now).map(move |lowered_to| Move { place, lowered_to });
        shape.iter().enumerate().flat_map(lowerings).filter(|&play| self.allows(shape, play))
    }
}

impl Move {
    /// Whether it lowers a number that the shape has.
    pub fn lowers(self, shape: &[u32]) -> bool {
        shape.get(self.place).is_some_and(|&now| self.lowered_to < now)
    }

    /// In Chomp, whether it takes the poison.
    pub fn empties_first_place(self) -> bool {
        self.place == 0 && self.lowered_to == 0
    }
}
