//! `--memory` is a promise, and so is the least that a refusal names.

use crate::support::{Ran, Site, chomp};
use std::process::Command;

const MIB: u64 = 1 << 20;

pub fn peak_mib(site: &Site, words: &str) -> u64 {
    peak_mib_in_shell(&mut site.program("bash"), words)
}

/// The peak resident MiB. A child's count starts from its parent's, so a small process starts it.
fn peak_mib_in_shell(shell: &mut Command, words: &str) -> u64 {
    let ran =
        Ran::of(shell.args(["-c", &format!("command time -f %M {} {words} > /dev/null", chomp())]), b"").fails(0, "");
    ran.err.lines().last().unwrap().parse::<u64>().unwrap().div_ceil(1024)
}

/// What a refusal asks for, rounded up to whole MiB.
#[track_caller]
pub fn least_bytes(refusal: &Ran) -> u64 {
    let size = refusal.err.split("needs at least ").nth(1).unwrap_or_else(|| panic!("{}", refusal.err));
    parse_size::parse_size(size.split(',').next().unwrap()).unwrap().next_multiple_of(MIB)
}

/// Asks for the least, finds that a little less is refused, and runs in it.
fn check_least(site: &Site, words: &str) {
    let threads = if words.starts_with("query") { "" } else { " --threads 2" };
    let least = least_bytes(&site.run(&format!("{words}{threads} --memory 1")));
    site.run(&format!("{words}{threads} --memory {}", least - 2 * MIB)).fails(1, "not enough memory");
    let peak = peak_mib(site, &format!("{words}{threads} --memory {least}"));
    assert!(peak * MIB <= least, "{words}: {peak} MiB in {}", least / MIB);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn every_method_generates_in_the_least_that_it_states() {
    let mut random = fastrand::Rng::with_seed(1);
    for bound in [
        "--box 14x14".into(),
        "--box 15x15 --method rows".into(),
        "--box 14x14 --values".into(),
        "--box 2x300000".into(),
        "--box 2x3x40".into(),
        format!("--box 15x{} --method blocks", random.u32(15..=16)),
        format!("--squares {}", random.u32(68..=72)),
        format!("--box 3x{}", random.u32(1900..=2100)),
        format!("--box 4x{}", random.u32(280..=320)),
        format!("--box 4x{}", random.u32(550..=650)),
        format!("--box 9x{}", random.u32(34..=37)),
        format!("--box 5x{}", random.u32(180..=220)),
        format!("--box 13x19 --squares {} --method rows", random.u32(110..=130)),
        format!("--box 3x{} --values", random.u32(150..=200)),
        format!("--game yucky --box 500x{}", random.u32(500..=600)),
    ] {
        check_least(&Site::empty(), &format!("generate {bound}"));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn every_search_runs_in_the_least_that_it_states() {
    for words in [
        "search --box 2x200000 --format json",
        "search --fresh --box 3x8000",
        "search --box 3x400 --values --fresh",
        "search --fresh --box 10x42",
        "search --squares 260 --fresh",
        "search --box 3x6000 --box 14x20 --fresh --format json",
        "query 15^14,14 --solve",
    ] {
        check_least(&Site::empty(), words);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn every_reader_runs_in_the_least_that_it_states() {
    let readers: [(&str, &[&str]); 7] = [
        ("--box 8x40 --method rows", &["census", "verify --recompute", "verify --samples 5", "export", "bars"]),
        ("--box 15x15 --method blocks", &["census", "verify --recompute", "export --format jsonl"]),
        ("--box 12x12 --values", &["census --values", "export --grundy 5", "export --winning-moves 2"]),
        ("--box 4x200", &["export"]),
        ("--box 4x70", &["verify --exhaustive", "census"]),
        ("--box 2x100000", &["bars --format json", "verify"]),
        ("--box 3x3x9", &["census", "verify --exhaustive", "export"]),
    ];
    for (bound, commands) in readers {
        let site = Site::with(bound);
        commands.iter().for_each(|words| check_least(&site, words));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn the_least_is_not_that_of_the_fastest_way() {
    let least_mib = |words: &str| least_bytes(&Site::empty().run(&format!("{words} --threads 2 --memory 20MiB"))) / MIB;
    assert!(least_mib("generate --box 15x15 --method rows") < 40);
    assert!(least_mib("search --fresh --box 10x42") < 46);
}

/// The planned and the least memory, in MiB.
fn planned_mib(bound: &str) -> [u64; 2] {
    let plan = Site::empty().ok(&format!("generate {bound} --threads 2 --dry-run"));
    let line = plan.lines().rev().find_map(|line| line.strip_prefix("memory")).unwrap();
    let planned = line.split('(').next().unwrap();
    let least = line.split("least").nth(1).unwrap().trim_end_matches(')');
    [planned, least].map(|size| parse_size::parse_size(size.trim()).unwrap().div_ceil(MIB))
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn the_fastest_way_to_solve_a_solid_keeps_to_its_plan() {
    for bound in ["--box 4x4x7", "--box 3x3x16", "--box 2x2x100", "--box 2x2x3x7"] {
        let budget = planned_mib(bound)[1] + 1;
        let peak = peak_mib(&Site::empty(), &format!("generate {bound} --threads 2 --memory {budget}MiB"));
        assert!(peak <= budget, "{bound}: {peak} MiB in {budget}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_run_that_spills_keeps_to_its_budget() {
    for method in ["blocks", "rows"] {
        let peak =
            peak_mib(&Site::empty(), &format!("generate --box 17x17 --method {method} --threads 2 --memory 50MiB"));
        assert!(peak <= 50, "{method}: {peak} MiB");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_solver_that_outruns_the_disk_keeps_to_its_budget() {
    let site = Site::empty();
    let words = "generate --box 4x563 --threads 2";
    let least = least_bytes(&site.run(&format!("{words} --memory 1")));
    let mut shell = site.program("bash");
    let peak = peak_mib_in_shell(site.with_fault(&mut shell, "slow-disk"), &format!("{words} --memory {least}"));
    assert!(peak * MIB <= least, "{peak} MiB in {}", least / MIB);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn two_rows_of_a_million_fit_in_100_mib() {
    let peak = peak_mib(&Site::empty(), "generate --box 2x1000000 --threads 2 --memory 100MiB");
    assert!(peak <= 100, "{peak} MiB");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn scratch_on_a_tmpfs_counts_as_memory() {
    let in_memory = tempfile::tempdir_in("/dev/shm").unwrap();
    let on_disk = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let plan = |place: &tempfile::TempDir| {
        Site::empty().run(&format!(
            "generate --box 18x18 --method blocks --memory 80MiB --threads 2 --dry-run --table {}",
            place.path().display()
        ))
    };
    assert!(plan(&on_disk).ok().contains("of scratch"));
    plan(&in_memory).fails(1, "not enough memory");
}
