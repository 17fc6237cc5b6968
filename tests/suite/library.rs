//! What the library offers beyond the examples in its docs.

use crate::support::Site;
use chomp_tablebase::{Bound, Check, ErrorKind, Options, Position, Progress, Solid, Table, generate, plan};
use std::error::Error;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Cancels once this many more positions are done.
pub struct CancelAfter(pub AtomicU64);

impl Progress for CancelAfter {
    fn advance(&self, positions: u64) {
        self.0.fetch_sub(positions, Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed) as i64 <= 0
    }
}

#[test]
fn every_long_call_can_be_cancelled_and_a_table_then_resumes() {
    let options = Options::default();
    for bound in [
        Bound::in_box(12, 12),
        Bound::in_box(4, 90),
        Bound::in_box(6, 40),
        Bound::in_solid(&[3, 4, 4]),
        Bound::yucky(50, 50),
    ] {
        let site = Site::empty();
        let after = |positions| CancelAfter(AtomicU64::new(positions));
        let all = plan(&site.table, &bound, &options).unwrap().positions;
        assert_eq!(generate(&site.table, &bound, &options, &after(all / 3)).unwrap_err().kind(), ErrorKind::Cancelled);
        assert!((1..all).contains(&plan(&site.table, &bound, &options).unwrap().positions_left), "{bound}");
        generate(&site.table, &bound, &options, &()).unwrap();
        assert_eq!(site.layers(), Site::with(&bound.to_string()).layers());
        let table = Table::open(&site.table).unwrap();
        let stopped = [
            table.verify(Check::Deep, &options, &after(1)).map(drop),
            table.census(&options, &after(1)).map(drop),
            table.bars(&after(0)).map(drop),
        ];
        assert!(stopped.iter().all(|result| result.as_ref().unwrap_err().kind() == ErrorKind::Cancelled), "{bound}");
    }
}

#[test]
fn errors_carry_their_facts_and_name_no_command() {
    let site = Site::with("--squares 12");
    let miss = Table::open(&site.table).unwrap().probe(&Position::bar(4, 5).unwrap()).unwrap_err();
    assert_eq!(miss.covering_bound(), Some(Bound::squares(20)));
    assert!(!miss.to_string().contains("chomp generate"));

    site.ok("generate --squares 20");
    std::fs::remove_file(site.sst_files().pop().unwrap()).unwrap();
    assert_eq!(Table::open(&site.table).unwrap().layers().unwrap_err().damaged_layer(), Some(13));

    std::os::unix::fs::symlink("loop", site.directory.path().join("loop")).unwrap();
    assert!(Table::open(site.directory.path().join("loop")).unwrap_err().source().unwrap().is::<std::io::Error>());
}

#[test]
fn solids_are_looked_up_by_their_own_type() {
    let site = Site::with("--box 2x2x2");
    let answer = Table::open(&site.table).unwrap().answer(&"2x2x2".parse::<Solid>().unwrap()).unwrap();
    assert!(answer.moves.len() == 7 && answer.winning_moves().eq([&[2, 2, 2]]));
}

#[test]
fn an_open_table_gains_values_and_answers_for_many_at_once() {
    use chomp_tablebase::{Bound, Position, Table};
    let site = crate::support::Site::with("--box 6x6");
    let table = Table::open(&site.table).unwrap();
    let positions = ["3x5", "5,5,3"].map(|text| text.parse::<Position>().unwrap());
    assert!(table.values(&positions[0]).is_err());
    site.ok("generate --box 6x6 --values");
    assert_eq!(table.values(&positions[0]).unwrap().grundy, 11);
    assert_eq!(table.sum(&positions).unwrap().grundy, 11);
    assert_eq!([positions[1].height(), positions[1].width()], [3, 5]);
    assert_eq!(Bound::in_box(6, 7).sides(), [6, 7]);
}

#[test]
fn the_librarys_errors_name_no_flags() {
    let directory = tempfile::tempdir().unwrap();
    let make = |bound: Bound, options: &Options| generate(directory.path(), &bound, options, &());
    make(Bound::in_box(4, 6), &Options::default()).unwrap();
    let mut tight = Options::default();
    tight.memory = Some(1 << 20);
    let errors = [
        (Table::open(directory.path()).unwrap().probe(&"9x9".parse().unwrap()).unwrap_err(), "covers the box 4x6"),
        (make(Bound::in_box(5, 5), &Options::default()).unwrap_err(), "the box 5x5 leaves some"),
        (make(Bound::in_box(9, 9).with_squares(40), &tight).unwrap_err(), "the box 9x9 cut to 40 squares needs"),
        (make(Bound::squares(0), &Options::default()).unwrap_err(), "the bound of 0 squares"),
        ("5+3,2".parse::<Position>().unwrap_err(), "mixes +"),
    ];
    for (error, saying) in errors {
        assert!(error.to_string().contains(saying) && !error.to_string().contains("--"), "{error}");
    }
}
