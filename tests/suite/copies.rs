//! Tables that are copied, or read from another node.

use crate::support::{Site, wait_until};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn no_write_goes_through_a_link_into_another_table() {
    for how in ["-al", "-as"] {
        let site = Site::with("--box 6x6");
        site.shell(&format!("cp {how} $PWD/table copy")).ok();
        let sums = |table: &str| site.shell(&format!("cd {table} && sha256sum *")).ok();
        let before = sums("table");
        site.ok("generate --box 7x7 --values --table copy");
        assert_eq!(sums("table"), before);
    }
    let site = Site::with("--box 6x6");
    site.shell("cp -al table copy && chomp generate --box 8x9 && rm copy/CURRENT").ok();
    site.ok("generate --repair --table copy");
    assert_eq!(site.ok("info --format csv --table copy"), Site::with("--box 6x6").layers());
}

#[test]
fn a_marker_that_an_earlier_release_shared_does_not_mislead_a_repair() {
    let site = Site::with("--box 6x6");
    site.shell("cp -r table copy && chomp generate --box 8x9 && cp table/CHOMP copy && rm copy/CURRENT").ok();
    site.ok("generate --repair --table copy");
    assert_eq!(site.ok("info --format csv --table copy"), Site::with("--box 6x6").layers());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_reader_that_sees_no_locks_does_not_call_a_growing_table_damaged() {
    let site = Site::empty();
    let generator = site.spawn("generate --box 19x19 --method rows --threads 1");
    wait_until(|| site.committed_layers() > 10);
    for _ in 0..2 {
        assert_eq!(site.run_with_fault("query 3x3 --format brief", "other-node").ok(), "3x3: win, by (2,2)\n");
    }
    generator.signal("STOP");
    std::fs::remove_file(&site.sst_files()[1]).unwrap();
    let ran = site.run_with_fault("verify", "other-node").fails(4, "a generator is writing it");
    assert!(!ran.err.contains("--repair"), "{}", ran.err);
}
