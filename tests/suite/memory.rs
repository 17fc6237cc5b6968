//! `--memory` is a promise.

use crate::support::{CHOMP, Ran, Site};

/// The peak resident MiB. A child's count starts from its parent's, so a small process starts it.
pub fn peak_mib(site: &Site, words: &str) -> u64 {
    let mut command = site.program("time");
    let ran = Ran::of(command.args(["-f", "%M", CHOMP]).args(words.split(' ')), b"").fails(0, "");
    ran.err.lines().last().unwrap().parse::<u64>().unwrap().div_ceil(1024)
}

/// The planned and the least memory, in MiB.
fn planned_mib(bound: &str) -> [f64; 2] {
    let plan = Site::empty().run(&format!("generate {bound} --threads 2 --dry-run")).out;
    let line = plan.lines().rev().find_map(|line| line.strip_prefix("memory")).unwrap();
    let (planned, least) = (line.split('(').next().unwrap(), line.split("least").nth(1).unwrap().trim_end_matches(')'));
    [planned, least].map(|size| parse_size::parse_size(size.trim()).unwrap() as f64 / 1048576.0)
}

#[test]
fn a_run_in_the_least_memory_keeps_to_it() {
    for bound in [
        "--box 14x14",
        "--squares 70",
        "--box 2x300000",
        "--box 3x2000",
        "--box 4x300",
        "--box 4x600",
        "--box 9x36",
        "--box 12x12 --values",
        "--box 2x3x40",
        "--game yucky --box 500x500",
    ] {
        let budget = planned_mib(&format!("{bound} --memory 1MiB"))[1].ceil() as u64 + 1;
        let peak = peak_mib(&Site::empty(), &format!("generate {bound} --threads 2 --memory {budget}MiB"));
        assert!(peak <= budget, "{bound}: {peak} MiB in {budget}");
    }
}

#[test]
fn the_fastest_way_to_solve_a_solid_keeps_to_its_plan() {
    for bound in ["--box 4x4x7", "--box 3x3x16", "--box 2x2x100", "--box 2x2x3x7"] {
        let budget = planned_mib(bound)[1].ceil() as u64 + 1;
        let peak = peak_mib(&Site::empty(), &format!("generate {bound} --threads 2 --memory {budget}MiB"));
        assert!(peak <= budget, "{bound}: {peak} MiB in {budget}");
    }
}

#[test]
fn a_run_in_waves_keeps_to_its_budget() {
    let peak = peak_mib(&Site::empty(), "generate --box 17x17 --threads 2 --memory 50MiB");
    assert!(peak <= 50, "{peak} MiB");
}

#[test]
fn two_rows_of_a_million_fit_in_100_mib() {
    let peak = peak_mib(&Site::empty(), "generate --box 2x1000000 --threads 2 --memory 100MiB");
    assert!(peak <= 100, "{peak} MiB");
}

#[test]
fn no_plan_is_below_its_own_least() {
    for bound in ["--box 3x100000", "--box 3x3x36", "--box 18x18 --memory 40MiB", "--box 5x5"] {
        let [planned, least] = planned_mib(bound);
        assert!(planned >= least, "{bound}: {planned} < {least}");
    }
}

#[test]
fn scratch_on_a_tmpfs_counts_as_memory() {
    let in_memory = tempfile::tempdir_in("/dev/shm").unwrap();
    let on_disk = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let plan = |place: &tempfile::TempDir| {
        Site::empty().run(&format!(
            "generate --box 18x18 --memory 80MiB --threads 2 --dry-run --table {}",
            place.path().display()
        ))
    };
    assert!(plan(&on_disk).ok().contains("of scratch"));
    plan(&in_memory).fails(1, "not enough memory");
}
