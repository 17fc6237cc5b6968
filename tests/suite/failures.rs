//! A failure of the machine is never taken for damage, and never costs a file or yields a wrong bit.

use crate::support::{Site, listing, wait_until};
use rustix::fs::{FlockOperation, fcntl_lock};

#[test]
fn a_lock_held_by_another_program_is_not_damage() {
    let site = Site::with("--squares 30");
    let before = site.sst_contents();
    let lock = std::fs::File::options().write(true).open(site.table.join("LOCK")).unwrap();
    fcntl_lock(&lock, FlockOperation::LockExclusive).unwrap();
    for flags in ["", "--repair"] {
        assert!(!site.run(&format!("generate --squares 35 {flags}")).fails(1, "in use").err.contains("--repair"));
    }
    assert_eq!(site.sst_contents(), before);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_failed_read_is_not_damage() {
    let site = Site::with("--squares 30");
    let before = site.sst_contents();
    for command in ["query 3x3", "verify", "generate --squares 35", "generate --squares 30 --repair"] {
        site.run_with_fault(command, "eio").fails(1, "Input/output error");
        assert!([0, 1].contains(&site.run_with_fault(&command.replace("35", "30"), "eio-once").code), "{command}");
    }
    std::fs::remove_file(site.table.join("CURRENT")).unwrap();
    site.run_with_fault("generate --squares 30 --repair", "eio").fails(1, "Input/output error");
    assert_eq!(site.sst_contents(), before);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_changed_scratch_file_stops_the_run_before_a_wrong_layer() {
    let site = Site::empty();
    let command = "generate --box 17x17 --squares 150 --method blocks --memory 40MiB";
    let expected = Site::with("--box 17x17 --squares 150").layers();
    site.run_with_fault(command, "scratch").fails(1, "has changed since it was written");
    assert!(expected.starts_with(&site.layers()));
    site.ok(command);
    assert_eq!(site.layers(), expected);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_file_system_needs_no_hard_links() {
    let site = Site::empty();
    site.run_with_fault("generate --box 9x9", "no-links").ok();
    assert_eq!(site.layers(), Site::with("--box 9x9").layers());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn without_locks_a_table_is_read_but_not_written() {
    let site = Site::with("--box 5x5");
    let before = listing(&site.table);
    site.run_with_fault("generate --box 6x6", "no-locks").fails(1, "generate on another disk and copy");
    assert_eq!(site.run_with_fault("export", "no-locks").ok(), site.ok("export"));
    assert_eq!(listing(&site.table), before);
}

/// As on GPFS, where only `fcntl` locks reach other nodes.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_second_generator_on_another_node_harms_nothing() {
    let site = Site::empty();
    let first = site.spawn("generate --box 17x17 --threads 1");
    wait_until(|| site.committed_layers() > 0);
    first.signal("STOP");
    let staged = listing(&site.table.join("staging"));
    site.run_with_fault("generate --box 17x17", "local-flock").fails(1, "in use");
    assert_eq!(listing(&site.table.join("staging")), staged);
    first.signal("CONT");
    first.finish().fails(0, "Solved");
    site.ok("verify");
}

/// As on SMB.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_locked_file_is_used_through_its_own_descriptor() {
    let site = Site::empty();
    site.run_with_fault("generate --box 5x5 --values", "mandatory-locks").ok();
    site.run_with_fault("generate --box 6x6", "mandatory-locks").ok();
    site.ok("verify --deep");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_file_system_that_reports_no_size_is_not_full() {
    let site = Site::empty();
    site.run_with_fault("generate --box 9x9", "no-size").ok();
    site.run_with_fault("search --fresh --box 7x30", "no-size").ok();
    site.run_with_fault("generate --box 12x12", "tiny-disk").fails(1, "not enough disk");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_check_that_cannot_fit_is_refused_before_its_first_step() {
    let site = Site::with("--box 10x28");
    let plan = site.ok("verify --deep --recompute --dry-run");
    assert!(plan.contains("solve again by blocks: roughly") && !plan.contains("ok:"), "{plan}");
    assert_eq!(site.run("verify --exhaustive --memory 40MiB").fails(1, "not enough memory").out, "");
    let in_waves = "verify --recompute --threads 2 --memory 50MiB";
    assert_eq!(site.run_with_fault(in_waves, "tiny-disk").fails(1, "--scratch").out, "");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn the_method_is_chosen_within_the_disk() {
    let plan =
        |fault| Site::empty().run_with_fault("generate --box 20x20 --threads 2 --memory 16GiB --dry-run", fault).ok();
    assert!(plan("half-a-gigabyte").contains("method     blocks"));
    assert!(plan("none").contains("method     rows"));
}
