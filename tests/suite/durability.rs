//! Stopping, resuming, growing, and reading meanwhile.

use crate::support::{Running, Site, listing, wait_until};
use std::time::Instant;

/// `tools/kill-loop` sets the rounds and the seed.
#[test]
fn killed_at_random_moments() {
    let setting = |name, default| std::env::var(name).map_or(default, |value: String| value.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(setting("CHOMP_KILL_SEED", 1));
    // The first of each pair is already there, so those runs grow a table.
    let jobs = [
        (None, "--box 15x15"),
        (Some("--squares 40"), "--squares 76"),
        (None, "--box 16x16 --method blocks --memory 38MiB"),
        (Some("--box 6x6"), "--box 8x22"),
        (None, "--box 4x300"),
        (None, "--box 4x4x5"),
        (None, "--box 7x50"),
        (None, "--box 4x500"),
        (None, "--box 10x30 --method rows --memory 42MiB --threads 2"),
    ];
    let unbroken = jobs.map(|(_, bound)| {
        let started = Instant::now();
        let site = Site::with(bound);
        (started.elapsed(), site.layers())
    });
    let mut interrupted = 0;
    for round in 0..setting("CHOMP_KILL_ROUNDS", 9) as usize {
        let (before, bound) = jobs[round % jobs.len()];
        let (time, expected) = &unbroken[round % jobs.len()];
        let site = before.map_or_else(Site::empty, Site::with);
        for _ in 0..3 {
            let generator = Running::of(site.command(&format!("generate {bound}")).env("CHOMP_SAVE_SECONDS", "0.05"));
            std::thread::sleep(time.mul_f64(random.f64() * 0.6));
            generator.signal(random.choice(["KILL", "KILL", "TERM", "INT"]).unwrap());
            let code = generator.finish().code;
            assert!([137, 0, 130, 143].contains(&code), "round {round}: exit {code}");
            interrupted += usize::from(code != 0);
            let answer = site.run("query 3x3 --format brief");
            let may_lack =
                before.is_none() && [1, 3].contains(&answer.code) || bound.contains("4x4x5") && answer.code == 2;
            assert!(answer.out == "3x3: win, by (2,2)\n" || may_lack, "round {round}: {}", answer.err);
        }
        // The newest file may be of a commit that was cut short, and a box that is outgrown is dropped at the end.
        let mut committed =
            if bound.contains("8x22") || site.committed_layers() == 0 { Vec::new() } else { site.sst_files() };
        committed.pop();
        site.ok(&format!("generate {bound}"));
        assert!(committed.iter().all(|file| file.exists()), "round {round}: a committed layer was made again");
        assert_eq!(&site.layers(), expected, "round {round}: {bound}");
        site.ok("verify");
        assert!(!site.table.join("staging").exists());
    }
    println!("{interrupted} runs were interrupted");
    assert!(interrupted > 0);
}

#[test]
fn a_live_table_is_read_and_guarded_and_stops_on_a_signal() {
    let site = Site::empty();
    let generator = site.spawn("generate --box 20x20 --threads 1");
    wait_until(|| site.committed_layers() >= 30);
    assert_eq!(site.ok("query 3x5 --format brief"), "3x5: win, by (3,4)\n");
    assert_eq!(site.json("info --json")["complete"], false);
    let info = site.ok("info");
    assert!(info.contains("it is being generated: ") && info.contains(" left") && !info.contains("carry on"), "{info}");
    site.run("query 20x20").fails(3, "not yet");
    site.run("generate --box 20x20").fails(1, "in use");
    generator.signal("INT");
    generator.finish().fails(130, "run the same command again");
    assert!(site.ok("info").contains("carry on") && site.json("info --json").get("generating").is_none());
    site.ok("verify");
}

#[test]
fn more_squares_add_only_new_layers() {
    for (from, to) in [
        ("--squares 40", "--squares 52"),
        ("--box 7x20 --squares 30", "--box 7x20"),
        ("--box 4x30 --squares 50", "--box 4x30"),
    ] {
        let site = Site::with(from);
        let old_files = site.sst_files();
        assert!(site.run(&format!("generate {to}")).err.contains("Carrying on after layer"));
        assert!(old_files.iter().all(|file| file.exists()));
        assert_eq!(site.layers(), Site::with(to).layers());
        site.ok("verify --deep");
    }
}

#[test]
fn a_box_stays_whole_until_the_larger_one_is() {
    let site = Site::with("--box 9x9");
    let old_layers = site.layers();
    let old_files = site.sst_files();
    let generator = site.spawn("generate --box 20x20 --threads 1");
    wait_until(|| site.sst_files().len() > old_files.len() + 2);
    assert_eq!(site.layers(), old_layers);
    drop(generator);
    assert_eq!(site.json("info --json")["complete"], true);
    site.ok("verify --deep");
    assert!(site.ok("info").contains("growing    to --box 20x20: "));
    assert_eq!(site.json("info --json")["growth"]["box"], serde_json::json!([20, 20]));
    let grown_files = site.sst_files();
    site.run("generate --box 10x12").fails(1, "--discard-growth");
    assert_eq!(site.sst_files(), grown_files);
    site.ok("generate --box 10x12 --discard-growth");
    assert_eq!(site.layers(), Site::with("--box 10x12").layers());
    assert!(!old_files[1].exists(), "the old layers are dropped");
}

#[test]
fn a_resumed_run_solves_only_what_is_left() {
    let site = Site::with("--box 12x12 --squares 80");
    let whole = Site::with("--box 12x12");
    let [done, all] = [&site, &whole].map(|site| site.json("info --json")["positions"].as_u64().unwrap());
    let report = site.run("generate --box 12x12").err.replace(',', "");
    assert!(report.contains(&format!("Solved {} positions", all - done)), "{report}");
}

#[test]
fn growth_leaves_a_layout_that_does_not_suit_the_larger_bound() {
    let site = Site::with("--box 8x36 --squares 20");
    assert!(!site.run("generate --box 8x36").fails(0, "Solved").err.contains("Carrying on"));
    assert_eq!(site.layers(), Site::with("--box 8x36").layers());
}

#[test]
fn a_reader_finishes_the_box_that_is_outgrown_meanwhile() {
    let site = Site::empty();
    (2..=24).for_each(|step| drop(site.ok(&format!("generate --box 12x12 --squares {}", step * 6))));
    let expected = site.ok("export");
    let old_file = site.sst_files().pop().unwrap();
    // The pipe holds the export up while the table grows.
    let script = "set -o pipefail; ulimit -n 48; chomp export | { read -r head; chomp generate --box 13x13 </dev/null; echo $head; cat; }";
    assert_eq!(site.shell(script).fails(0, "still being read").out, expected);
    assert!(old_file.exists() && site.ok("info").contains("of old files"));
    site.ok("generate --box 13x13");
    assert!(!old_file.exists());
}

#[test]
fn other_requests_change_nothing() {
    let site = Site::with("--box 8x10");
    let before = listing(&site.table);
    for bound in ["--box 8x10", "--box 10x8", "--box 5x5", "--squares 8", "--box 8x9 --squares 30"] {
        assert!(site.run(&format!("generate {bound}")).fails(0, "Nothing to do").out.is_empty());
    }
    site.run("generate --box 9x9").fails(1, "leaves some of that out");
    site.run("generate --game yucky --box 20x20").fails(1, "is for Chomp in 2 dimensions, not yucky choccy");
    site.run("generate --box 2x2x2").fails(1, "not Chomp in 3 dimensions");
    assert_eq!(listing(&site.table), before);
}

/// A limit on file size makes writes fail as a full disk does.
#[test]
fn a_failed_write_leaves_a_table_that_resumes() {
    let site = Site::with("--squares 30");
    site.shell("ulimit -f 24; chomp generate --squares 75").fails(1, "is full");
    site.ok("verify");
    site.ok("generate --squares 75");
    assert_eq!(site.layers(), Site::with("--squares 75").layers());
}

#[test]
fn fifty_readers_with_few_files_and_no_right_to_write_leave_nothing() {
    let site = Site::empty();
    (1..=30).for_each(|squares| drop(site.ok(&format!("generate --squares {squares}"))));
    let before = listing(&site.table);
    // Root may write anywhere, so it reads as nobody.
    let script = r#"chmod -R a+rX,a-w . && chmod u+w . && cp "$(command -v chomp)" . && ulimit -n 48 && export TMPDIR=$PWD
        [ "$(id -u)" = 0 ] && as="setpriv --reuid 65534 --regid 65534 --clear-groups"
        for _ in $(seq 50); do $as ./chomp query 5x6 --format brief & done; wait; chmod -R u+w ."#;
    let expected = site.ok("query 5x6 --format brief");
    assert_eq!(site.shell(script).ok(), expected.repeat(50));
    assert_eq!(listing(&site.table), before);
    assert_eq!(listing(site.directory.path()), ["chomp", "table"]);
}
