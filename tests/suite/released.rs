//! A program that follows the documentation of the last release.

use chomp_tablebase::{Bite, Bound, Error, ErrorKind, Options, Outcome, Position, Progress, Table, generate};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Default)]
struct Counter(AtomicU64);

impl Progress for Counter {
    fn start(&self, _total: u64, _done: u64, _last_layer: u32) {}

    fn advance(&self, positions: u64) {
        self.0.fetch_add(positions, Relaxed);
    }

    fn committed(&self, _layer: u32) {}

    fn note(&self, _message: &str) {}
}

fn is_shareable<T: Send + Sync>() {}

#[test]
fn a_program_for_the_last_release_still_runs() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    is_shareable::<Table>();
    let directory = tempfile::tempdir()?;
    let counter = Counter::default();
    let mut options = Options::default();
    (options.threads, options.memory) = (Some(1), Some(1 << 30));
    let bound = Bound::in_box(6, 13).with_squares(78);
    generate(directory.path(), &bound, &options, &counter)?;
    assert_eq!((counter.0.into_inner(), Bound::squares(5).to_string()), (27_131, "--squares 5".into()));

    let table = Table::open(directory.path())?;
    let bar = Position::bar(6, 13)?;
    assert_eq!(table.bound(), bound);
    assert_eq!(table.winning_moves(&bar)?, [Bite { row: 4, col: 12 }, Bite { row: 5, col: 9 }]);
    let left = bar.after(Bite { row: 5, col: 9 }).ok_or("no such bite")?;
    assert_eq!((left.rows(), left.squares(), left.bites().count()), (&[13, 13, 13, 13, 8, 8][..], 68, 67));
    let loses = match table.probe(&left.mirrored())? {
        Outcome::Win => false,
        Outcome::Loss => true,
    };
    assert!(loses);
    let losing = table.losing_positions();
    let missing = table.probe(&"20x20".parse()?).unwrap_err();
    drop(table);
    assert_eq!(
        losing.take(2).collect::<Result<Vec<Position>, Error>>()?,
        [Position::new([1])?, Position::new(vec![2, 1])?]
    );
    assert!(missing.clone().kind() == ErrorKind::NotInTable && missing.to_string().contains("not in the table"));
    Ok(())
}
