use crate::naive::{self, Solver};
use crate::support::{Running, Site};
use chomp_tablebase::Position;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

#[test]
fn the_computer_never_lets_a_win_go() {
    let site = Site::with("--box 6x9");
    let mut solver = Solver::default();
    let mut random = fastrand::Rng::with_seed(8);
    for round in 0..60 {
        let mut rows = vec![random.u32(2..=9); random.usize(1..=6)];
        let mut my_turn = round % 2 == 0;
        let words = format!("play {}x{} --first {}", rows.len(), rows[0], if my_turn { "you" } else { "computer" });
        let mut game = Running(site.command(&words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(game.0.stdout.take().unwrap()).lines().map(Result::unwrap);
        while rows != [1] {
            if my_turn {
                let all: Vec<_> =
                    Position::new(rows.clone()).unwrap().bites().map(|bite| (bite.row, bite.col)).collect();
                let winning = solver.winning_moves(&rows);
                let bite = random.choice(if winning.is_empty() || round % 3 > 0 { all } else { winning }).unwrap();
                writeln!(game.0.stdin.as_ref().unwrap(), "{} {}", bite.0, bite.1).unwrap();
                rows = naive::bite(&rows, bite);
            } else {
                let line = lines.find(|line| line.contains("leaving")).unwrap();
                let left =
                    line.rsplit(' ').next().unwrap().trim_end_matches('.').parse::<Position>().unwrap().rows().to_vec();
                assert!(solver.loses(&rows) || solver.loses(&left), "{rows:?}: {line}");
                rows = left;
            }
            my_turn = !my_turn;
        }
        assert!(lines.last().unwrap().ends_with(if my_turn { "The computer wins." } else { "You win!" }));
    }
}

#[test]
fn hints_undo_mistakes_and_quitting() {
    let site = Site::with("--box 6x13");
    let text = site.feed("play 6x13", "undo\nbanana\n9 9\n1 1\n(2,2)\nundo\nhint\nquit\n").ok();
    assert_eq!(text.matches("is not a move here").count(), 3);
    assert!(
        ["nothing to undo", "The computer plays (1,7)", "6x13: win, by (4,12) or (5,9)", "Goodbye"]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
    assert!(site.feed("play 2x3 --game yucky", "2x2\n1x1\n1x1\n").ok().ends_with("You win!\n"));
}
