//! Work that is begun on one kind of processor is finished on another. `tools/test-arm` runs these.

use crate::support::{Ran, Running, Site, chomp, wait_until};
use std::fs;

/// The programs that begin and finish, both ways round.
fn pairs() -> [[String; 2]; 2] {
    let arm = std::env::var("CHOMP_ON_ARM").expect("tools/test-arm sets CHOMP_ON_ARM");
    [[arm.clone(), chomp()], [chomp(), arm]]
}

fn stop_and_finish([first, second]: &[String; 2], words: &str, form: &str, sign_of_work: &str) -> Site {
    let site = Site::empty();
    let command = |program| {
        let mut command = site.program(program);
        command.args(words.split(' ')).args(["--threads", "1"]).env("CHOMP_ROW_STATE", form);
        command
    };
    let running = Running::of(command(first).env("CHOMP_SAVE_SECONDS", "0.05"));
    wait_until(|| site.path(sign_of_work).exists());
    running.signal("TERM");
    running.finish().fails(143, "Stopped");
    Ran::of(&mut command(second), b"").fails(0, "Carrying on");
    site
}

#[test]
#[ignore = "it needs an emulator"]
fn an_unfinished_search_is_finished_with_the_same_digests() {
    for (sides, form) in [("11x28", "lists"), ("7x70", "strands"), ("4x700", "")] {
        let words = format!("search --fresh --box {sides} --out night");
        let results = |site: &Site| {
            ["layers", "sizes", "bars"].map(|name| fs::read(site.path(&format!("night/{sides}/{name}.csv"))).unwrap())
        };
        let whole = Site::empty();
        whole.ok(&words);
        for pair in pairs() {
            let site = stop_and_finish(&pair, &words, form, &format!("night/.state/{sides}.checkpoint"));
            assert!(results(&site) == results(&whole), "{sides}: {pair:?}");
        }
    }
}

#[test]
#[ignore = "it needs an emulator"]
fn an_unfinished_table_is_finished_with_the_same_digests() {
    let expected = Site::with("--box 11x28").layers();
    for pair in pairs() {
        let site = stop_and_finish(&pair, "generate --box 11x28 --method rows", "lists", "table/CHOMP.checkpoint");
        assert_eq!(site.layers(), expected);
        site.ok("verify");
    }
}

#[test]
#[ignore = "it needs an emulator"]
fn a_table_of_blocks_is_extended_with_the_same_digests() {
    let expected = Site::with("--squares 70 --values").layers();
    for pair in pairs() {
        let site = Site::empty();
        for (program, squares) in pair.iter().zip(["50", "70"]) {
            Ran::of(site.program(program).args(["generate", "--values", "--squares", squares]), b"").ok();
        }
        assert_eq!(site.layers(), expected);
        site.ok("verify");
    }
}
