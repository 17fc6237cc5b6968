//! A game that exists only in tests, to show that a new one takes one file and one line in the list of games.
//!
//! In Nibble a move takes one or two rows, or one or two columns, off a bar.

use super::facts::{ArrayForm, GameFacts, MoveForm, Solver};
use super::listing::{Listing, Place};
use super::rules::{Move, Rules};
use super::written::Written;
use super::{AnyBoard, Array, Bound, Family, Game, GamePosition, Kind, Play, notation};
use crate::error::Result;
use crate::{Check, ErrorKind, Filter, Options, Outcome, Table, generate};
use std::borrow::Cow;
use std::sync::Arc;

const NIBBLE: Family = Family { number: 1000, name: "nibble", about: "Take one or two lines" };

pub struct Nibble;

impl Game for Nibble {
    fn facts(&self) -> &'static GameFacts {
        &GameFacts {
            family: NIBBLE,
            dimensions: 2..=2,
            solver: Solver::Listed(|bound| Box::new(Bars(bound.clone()))),
            array: ArrayForm::Sides,
            moves: MoveForm::Remainder { noun: "nibble" },
            move_help: "the rows and columns to leave",
            answers_one_past: false,
        }
    }

    fn title(&self, _: usize) -> String {
        "Nibble".into()
    }

    fn rules(&self, _: &Bound) -> Box<dyn Rules> {
        Box::new(Self)
    }

    fn read(&self, written: Written) -> Result<AnyBoard> {
        Ok(board(&written.into_position()?.sides()))
    }

    fn board(&self, _: &Bound, sides: &[u32]) -> AnyBoard {
        board(sides)
    }
}

impl Rules for Nibble {
    fn allows(&self, sides: &[u32], play: Move) -> bool {
        play.lowers(sides) && play.lowered_to > 0 && sides[play.place] - play.lowered_to <= 2
    }

    fn play(&self, sides: &[u32], play: Move, result: &mut Vec<u32>) {
        *result = sides.to_vec();
        result[play.place] = play.lowered_to;
    }
}

struct Bar([u32; 2]);

fn board(sides: &[u32]) -> AnyBoard {
    AnyBoard::Other(Arc::new(Bar([sides[0], sides[1]])))
}

impl std::fmt::Display for Bar {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{}", self.0[0], self.0[1])
    }
}

impl GamePosition for Bar {
    fn kind(&self) -> Kind {
        NIBBLE.flat()
    }

    fn array(&self) -> Array {
        Array::Numbers(self.sides())
    }

    fn size(&self) -> u64 {
        (self.0[0] * self.0[1]).into()
    }

    fn sides(&self) -> Vec<u32> {
        self.0.to_vec()
    }

    fn is_box(&self) -> bool {
        true
    }

    fn plays(&self) -> Vec<Play> {
        let [rows, cols] = self.0;
        let shorter = |side: u32| side.saturating_sub(2).max(1)..side;
        let left = shorter(rows).map(|rows| [rows, cols]).chain(shorter(cols).map(|cols| [rows, cols]));
        left.map(|sides| Play::from_slice(&sides)).collect()
    }

    fn left_by(&self, play: &[u32]) -> AnyBoard {
        board(play)
    }

    fn shape(&self, _: &Bound) -> Cow<'_, [u32]> {
        self.0[..].into()
    }
}

/// A layer has an index for each number of rows.
struct Bars(Bound);

impl Bars {
    fn at(&self, place: Place) -> Option<Bar> {
        let sides = [place.index + 1, place.layer / (place.index + 1)];
        (self.locate(&sides) == Some(place)).then_some(Bar(sides))
    }

    fn of_layer(&self, layer: u32) -> impl Iterator<Item = (Place, Bar)> {
        (0..layer).map(move |index| Place { layer, index }).filter_map(|place| Some((place, self.at(place)?)))
    }
}

impl Listing for Bars {
    fn positions(&self, layer: u32) -> u64 {
        self.of_layer(layer).count() as u64
    }

    fn indexes(&self, layer: u32) -> u32 {
        layer
    }

    fn locate(&self, sides: &[u32]) -> Option<Place> {
        let fits = sides.iter().zip(self.0.sorted_sides()).all(|(&side, limit)| side <= limit);
        fits.then(|| Place { layer: sides[0] * sides[1], index: sides[0] - 1 })
    }

    fn visit(&self, place: Place, visit: &mut dyn FnMut(&[u32])) {
        self.at(place).iter().for_each(|bar| visit(&bar.0));
    }

    fn losses(&self) -> Vec<Place> {
        let mut losses = Vec::new();
        for (place, bar) in (1..=self.0.last_layer()).flat_map(|layer| self.of_layer(layer)) {
            if bar.plays().iter().all(|left| !losses.contains(&self.locate(left).unwrap())) {
                losses.push(place);
            }
        }
        losses
    }
}

#[test]
fn a_new_game_generates_queries_and_verifies() {
    let directory = tempfile::tempdir().unwrap();
    let bound = Bound { family: NIBBLE, ..Bound::in_box(7, 9) };
    generate(directory.path(), &bound, &Options::default(), &()).unwrap();
    let table = Table::open(directory.path()).unwrap();
    assert_eq!(table.bound().to_string(), "--game nibble --box 7x9");

    // Each side is a heap of the subtraction game {1, 2}, whose Grundy values repeat with period 3.
    let loses = |rows: u32, cols: u32| rows % 3 == cols % 3;
    let bars = || (1..=7).flat_map(|rows| (1..=9).map(move |cols| (rows, cols)));
    for (rows, cols) in bars() {
        let board = NIBBLE.read(notation::parse(&format!("{rows}x{cols}")).unwrap()).unwrap();
        assert_eq!(table.answer_any(&board).unwrap().outcome, Outcome::from_losing(loses(rows, cols)));
    }
    assert_eq!(table.export(Filter::default()).count(), bars().filter(|&(rows, cols)| loses(rows, cols)).count());
    assert!(table.bars(&()).unwrap().iter().all(|bar| bar.moves.is_empty() == loses(bar.sides[0], bar.sides[1])));
    assert!(table.verified(Check::Deep, &Options::default(), &()).unwrap().is_exhaustive);
    assert_eq!(table.probe(&"2x2".parse().unwrap()).unwrap_err().kind(), ErrorKind::BadInput);
}

#[cfg(feature = "app")]
#[test]
fn the_command_line_takes_a_new_game() {
    let directory = tempfile::tempdir().unwrap();
    let run = |words: &str| {
        let table = ["--table", directory.path().to_str().unwrap()];
        crate::app::cli::run(["chomp"].into_iter().chain(words.split(' ')).chain(table).map(Into::into))
    };
    assert_eq!(run("generate --game nibble --box 5x5"), 0);
    assert_eq!([run("query 4x5 --json"), run("query 6x6"), run("query 4x5 --game chomp")], [0, 3, 2]);
    assert_eq!([run("verify --deep"), run("tree 2x2 --game nibble")], [0, 0]);
}
