//! Machines with many cores, little memory, a plain terminal or a scheduler's variables.

use crate::memory::{least_bytes, peak_mib};
use crate::support::{Ran, Site, chomp, listing};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn threads_yield_to_a_limit_on_addresses() {
    let site = Site::with("--box 6x6");
    for words in ["query 3x5", "query 9x9 --solve", "generate --box 14x14", "search --fresh --box 9x20", "census"] {
        let mut shell = site.program("bash");
        shell.args(["-c", &format!("ulimit -v 8000000; {} {words}", chomp())]);
        let ran = Ran::of(site.with_fault(&mut shell, "128-cores"), b"").fails(0, "");
        // A quota on processor time, as in a container, hides the pretended cores.
        let has_quota =
            !site.run_with_fault("generate --box 9x9 --table none --dry-run", "128-cores").out.contains("32 threads");
        assert!(has_quota || ran.err.contains("of 128 threads"), "{words}: {}", ran.err);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn threads_yield_to_the_budget() {
    let site = Site::with("--box 12x12 --values");
    for (words, budget) in [
        ("generate --box 18x18 --method blocks --table other", 128),
        ("search --fresh --values --box 11x12", 200),
        ("search --fresh --box 14x20", 64),
        ("census --values", 64),
        ("census", 64),
        ("export", 64),
        ("verify --recompute", 64),
    ] {
        let peak = peak_mib(&site, &format!("{words} --threads 128 --memory {budget}MiB"));
        assert!(peak <= budget, "{words}: {peak} MiB");
    }
    site.run("census --threads 128 --memory 64MiB").fails(0, "of 128 threads: more would not fit");
}

#[test]
fn no_more_threads_start_than_pay() {
    let site = Site::empty();
    let method = |bound: &str, threads: u32| {
        let plan =
            site.ok(&format!("generate --box {bound} --threads {threads} --memory 400GiB --disk 10TB --dry-run"));
        let wanted = plan.lines().filter(|line| line.starts_with("method") || line.starts_with("memory"));
        Vec::from_iter(wanted.map(String::from))
    };
    assert_eq!(method("10x46", 128), method("10x46", 32));
    assert!(method("24x25", 128)[0].contains("128 threads"));
}

#[test]
fn the_least_memory_that_a_refusal_names_is_accepted_as_it_is_written() {
    let site = Site::with("--box 7x20");
    let boxes = (10..22).flat_map(|cols| {
        [format!("search --fresh --box 9x{cols}"), format!("generate --box 9x{cols} --table t{cols}")]
    });
    let others = ["census", "export", "bars", "verify --recompute", "query 12x12 --solve --outcome-only --table none"];
    for words in boxes.chain(others.map(String::from)).map(|words| words.replace("12x12", "12,12,12,12,11,10")) {
        let threads = if words.starts_with("query") { "" } else { "--threads 16" };
        let refusal = site.run(&format!("{words} {threads} --memory 1"));
        let least = refusal.err.split("needs at least ").nth(1).unwrap().split(',').next().unwrap();
        site.ok(&format!("{words} {threads} --memory '{least}'"));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn scratch_goes_where_it_is_told_and_is_checked_first() {
    let site = Site::empty();
    let search = "search --fresh --box 10x36 --threads 1";
    let settings = [("CHOMP_ROW_STATE", "lists"), ("CHOMP_SAVE_SECONDS", "0.2")];
    let least = least_bytes(&site.run_with(&settings, &format!("{search} --memory 1")));
    // The fault spoils what is read back from a checkpoint's lists, or from a directory of this name.
    let run = |flags: &str| {
        let mut command = site.command(&format!("{search} --memory {least} {flags}"));
        Ran::of(site.with_fault(command.envs(settings), "scratch"), b"")
    };
    run("--out first --scratch staging").fails(1, "a scratch file in staging has changed");
    assert_eq!(run("--out second --scratch local").ok(), site.ok("search --box 10x36"));
    assert!(listing(&site.path("local")).is_empty());
    assert_eq!(
        site.run_with(&settings, &format!("{search} --memory {least} --out first --scratch local")).ok(),
        site.ok("search --box 10x36")
    );

    site.ok("generate --box 5x5");
    for words in ["generate --box 6x6", search, "bars", "verify", "census", "export", "sequence A112470"] {
        site.run(&format!("{words} --scratch /dev/null/scratch")).fails(1, "the scratch directory /dev/null/scratch");
    }

    assert!(
        site.ok("search --box 22x23 --fresh --dry-run --ranks 4 --memory 1GiB --threads 2")
            .contains("Each other rank needs")
    );
}

#[test]
fn a_shell_under_a_launcher_is_told_how_to_run_alone() {
    let site = Site::empty();
    site.shell("PMI_SIZE=16 chomp generate --box 5x5").fails(2, "put env -u PMI_SIZE before the command");
    site.shell("export PMI_SIZE=16; env -u PMI_SIZE chomp generate --box 5x5").ok();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_dumb_terminal_gets_plain_lines() {
    let script = "TERM=dumb python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' timeout 3 chomp search --fresh --box 21x22 --threads 1";
    let shown = Site::empty().shell(script).ok();
    assert!(shown.contains(" left") && !shown.contains('\u{1b}'), "{shown}");
}
