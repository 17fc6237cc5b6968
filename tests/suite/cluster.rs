//! Real ranks under `mpirun`, all on this machine.

use crate::support::{Ran, Running, Site, chomp, wait_until};
use std::process::{Command, Stdio};

fn mpirun(site: &Site, ranks: usize, bound: &str) -> Command {
    launch(site, &[(ranks, &format!("generate --threads 1 {bound}"))])
}

/// Starts so many ranks with each command.
fn launch(site: &Site, groups: &[(usize, &str)]) -> Command {
    let mut command = site.program("mpirun");
    // Open MPI's settings: run as any user, share the cores, and talk through shared memory only.
    let settings = [
        ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
        ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
        ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
        ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
        ("OMPI_MCA_mpi_yield_when_idle", "1"),
        ("OMPI_MCA_pml", "ob1"),
        ("OMPI_MCA_btl", "self,vader"),
        ("OMPI_MCA_oob_tcp_if_include", "lo"),
    ];
    command.envs(settings);
    for (number, (ranks, words)) in groups.iter().enumerate() {
        command.args((number > 0).then_some(":")).args(["-n", &ranks.to_string(), &chomp()]).args(words.split(' '));
    }
    command
}

/// Kills a rank once the job has added some layers. Those of an earlier job would not show that its ranks have started.
fn kill_a_rank(site: &Site, job: &mut Command, which: &str, added_layers: usize) {
    let layers = site.committed_layers() + added_layers;
    let job = Running::of(job);
    wait_until(|| site.committed_layers() >= layers);
    assert!(Command::new("pkill").args(["-KILL", which, "-P", &job.0.id().to_string()]).status().unwrap().success());
    assert_ne!(job.finish().code, 0);
}

#[test]
fn digests_do_not_depend_on_ranks() {
    for (bound, all_ranks) in [
        ("--box 14x14 --method blocks", &[1, 2, 3, 4][..]),
        ("--box 11x17 --method rows", &[2, 3, 4]),
        ("--box 12x14 --squares 70 --method rows", &[3]),
        ("--box 7x19 --method blocks", &[3]),
        ("--box 6x50", &[2]),
        ("--box 13x13", &[2, 3]),
        ("--squares 50", &[4]),
        ("--box 3x40", &[2]),
        ("--box 15x15 --method blocks --memory 70MiB", &[3]),
    ] {
        let expected = Site::with(bound).layers();
        for &ranks in all_ranks {
            let site = Site::empty();
            // Short pieces stand in for messages of more than 2^31 bytes.
            Ran::of(mpirun(&site, ranks, bound).env("CHOMP_MPI_PIECE_BYTES", "5000"), b"").ok();
            assert_eq!(site.layers(), expected, "{bound} on {ranks}");
            site.ok("verify");
        }
    }
}

#[test]
fn a_killed_rank_ends_the_job_and_any_number_resume_it() {
    let bound = "--box 17x17 --method blocks";
    let site = Site::empty();
    for (ranks, which, added_layers) in [(3, "--newest", 90), (2, "--oldest", 30)] {
        kill_a_rank(&site, &mut mpirun(&site, ranks, bound), which, added_layers);
        assert_eq!(site.json("info --json")["complete"], false);
    }
    Ran::of(&mut mpirun(&site, 4, bound), b"").fails(0, "Carrying on");
    assert_eq!(site.layers(), Site::with(bound).layers());
    Ran::of(&mut mpirun(&site, 2, bound), b"").fails(0, "Nothing to do");
}

#[test]
fn a_refusal_ends_every_rank() {
    Ran::of(&mut mpirun(&Site::empty(), 3, "--box 40x40"), b"").fails(2, "cannot solve");
}

/// The largest of four ranks takes about 100 MiB at the least, far more than a quarter of the whole.
#[test]
fn the_plan_allows_for_the_largest_rank() {
    let site = Site::empty();
    site.run("generate --box 18x18 --method blocks --threads 1 --dry-run --ranks 4 --memory 90MiB")
        .fails(1, "not enough memory");
    site.ok("generate --box 18x18 --method blocks --threads 1 --dry-run --ranks 4 --memory 160MiB");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn the_launcher_of_another_mpi_is_refused() {
    let site = Site::empty();
    let ran = Ran::of(site.with_fault(&mut mpirun(&site, 2, "--box 9x9"), "other-mpi"), b"");
    ran.fails(2, "the launcher started 2 ranks, but MPI counts 1");
    assert!(!site.table.exists());
}

#[test]
fn a_panic_in_one_rank_ends_the_job() {
    let site = Site::empty();
    let mut job = mpirun(&site, 3, "--box 14x14");
    let mut job =
        Running(job.env("CHOMP_MPI_PANIC_RANK", "1").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    wait_until(|| job.0.try_wait().unwrap().is_some());
    let ran = job.finish();
    assert!(ran.code != 0 && ran.err.contains("panicked"), "{}", ran.err);
}

#[test]
fn the_plan_says_which_methods_use_the_ranks() {
    let plan = |flags: &str| Site::empty().ok(&format!("generate --dry-run --ranks 4 {flags}"));
    assert!(plan("--box 4x500").contains("rank 0 works alone"));
    assert!(plan("--box 10x42").contains("rows, with lists") && !plan("--box 10x42").contains("alone"));
}

fn received_a_position(ran: &Ran) -> f64 {
    ran.err.split("The busiest received ").nth(1).unwrap()[..6].parse().unwrap()
}

#[test]
fn unequal_ranks_share_a_search_and_spill_to_their_own_scratch() {
    let site = Site::empty();
    let search = "search --box 12x26 --fresh --out night";
    let least = crate::memory::least_bytes(&site.run(&format!("{search} --threads 1 --ranks 3 --dry-run --memory 1")));
    let tight = format!("{search} --threads 1 --memory {least}");
    let roomy = format!("{search} --threads 2");
    let ran = Ran::of(&mut launch(&site, &[(2, &tight), (1, &roomy)]), b"").fails(0, "3 ranks sent");
    assert!(received_a_position(&ran) < 0.01, "{}", ran.err);
    assert_eq!(ran.out, site.ok("search --fresh --box 12x26 --out alone"));
    assert!(
        std::fs::read(site.path("alone/12x26/layers.csv")).unwrap()
            == std::fs::read(site.path("night/12x26/layers.csv")).unwrap()
    );
}

#[test]
fn the_row_method_carries_on_with_any_number_of_ranks() {
    let bound = "--box 13x23 --method rows";
    let site = Site::empty();
    for (ranks, which, added_layers) in [(3, "--newest", 25), (1, "--oldest", 4), (2, "--oldest", 4)] {
        let mut job = mpirun(&site, ranks, bound);
        kill_a_rank(&site, job.env("CHOMP_SAVE_SECONDS", "0").env("CHOMP_ROW_STATE", "lists"), which, added_layers);
    }
    Ran::of(&mut mpirun(&site, 3, bound), b"").fails(0, "Carrying on");
    assert_eq!(site.layers(), Site::with(bound).layers());
}

#[test]
fn every_rank_helps_to_solve_a_table_again() {
    for method in ["blocks", "rows"] {
        let site = Site::with(&format!("--box 10x16 --method {method}"));
        let ran = Ran::of(&mut launch(&site, &[(2, "verify --deep --samples 1 --recompute --threads 1")]), b"");
        assert_eq!(
            (ran.code, ran.err.matches("2 ranks sent").count(), ran.out.lines().count()),
            (0, 2, 4),
            "{}",
            ran.err
        );
    }
}
