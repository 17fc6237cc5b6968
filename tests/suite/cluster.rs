//! Real ranks under `mpirun`, all on this machine.

use crate::support::{CHOMP, Ran, Running, Site, wait_until};
use std::process::{Command, Stdio};

fn mpirun(site: &Site, ranks: usize, bound: &str) -> Command {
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
    command.envs(settings).args(["-n", &ranks.to_string(), CHOMP, "generate", "--threads", "1"]).args(bound.split(' '));
    command
}

#[test]
fn digests_do_not_depend_on_ranks() {
    for (bound, all_ranks) in [
        ("--box 14x14", &[1, 2, 3, 4][..]),
        ("--box 7x19 --method blocks", &[3]),
        ("--box 6x50", &[2]),
        ("--squares 50", &[4]),
        ("--box 3x40", &[2]),
        ("--box 15x15 --memory 70MiB", &[3]),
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
    let (bound, site) = ("--box 17x17", Site::empty());
    for (ranks, layers) in [(3, 90), (2, 130)] {
        let job = Running(mpirun(&site, ranks, bound).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
        wait_until(|| site.committed_layers() >= layers);
        let which = if ranks == 3 { "--newest" } else { "--oldest" };
        assert!(
            Command::new("pkill").args(["-KILL", which, "-P", &job.0.id().to_string()]).status().unwrap().success()
        );
        assert_ne!(job.finish().code, 0);
        assert_eq!(site.json("info --json")["complete"], false);
    }
    Ran::of(&mut mpirun(&site, 4, bound), b"").fails(0, "Carrying on");
    assert_eq!(site.layers(), Site::with(bound).layers());
    Ran::of(&mut mpirun(&site, 2, bound), b"").fails(0, "Nothing to do");
}

#[test]
fn a_refusal_ends_every_rank() {
    Ran::of(&mut mpirun(&Site::empty(), 3, "--box 40x40"), b"").fails(2, "cannot make a table");
}

/// The largest of four ranks takes about 100 MiB at the least, far more than a quarter of the whole.
#[test]
fn the_plan_allows_for_the_largest_rank() {
    let site = Site::empty();
    site.run("generate --box 18x18 --threads 1 --dry-run --ranks 4 --memory 90MiB").fails(1, "not enough memory");
    site.ok("generate --box 18x18 --threads 1 --dry-run --ranks 4 --memory 160MiB");
}

#[test]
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
fn the_plan_says_how_a_long_box_uses_the_ranks() {
    let plan = |flags: &str| Site::empty().ok(&format!("generate --dry-run --ranks 4 {flags}"));
    assert!(plan("--box 6x120").contains("rank 0 works alone"));
    assert!(plan("--box 17x19").contains("falls back to blocks"));
}
