//! The staged methods, the search without a table, and the checks of one method by another.

use crate::library::CancelAfter;
use crate::support::{Site, listing, project_file, wait_until};
use chomp_tablebase::{Bound, ErrorKind, Options, search};
use std::fs;

#[test]
fn every_reader_gives_what_it_gives_for_blocks() {
    for bound in ["--box 6x24", "--box 15x7", "--box 5x70 --squares 90"] {
        let [rows, blocks] = ["rows", "blocks"].map(|method| Site::with(&format!("{bound} --method {method}")));
        assert_eq!([&rows, &blocks].map(|site| site.json("info --json")["format_version"].clone()), [2, 1]);
        for command in
            ["info --format csv", "bars", "census", "export --format bfile --max-rows 4", "plot bites --out -"]
        {
            assert_eq!(rows.ok(command), blocks.ok(command), "{bound}: {command}");
        }
        for command in ["export", "export --max-rows 3 --max-cols 9"] {
            let [rows, blocks] = [&rows, &blocks].map(|site| site.shell(&format!("chomp {command} | sort")).ok());
            assert_eq!(rows, blocks, "{bound}: {command}");
        }
        assert!(
            rows.ok("verify --recompute").contains("again by blocks")
                && blocks.ok("verify --recompute").contains("again by rows")
        );
    }
}

#[test]
fn auto_takes_rows_for_long_boxes_and_blocks_for_the_rest() {
    for (bound, method) in [
        ("--box 10x42", "rows"),
        ("--box 5x1500", "rows"),
        ("--box 19x19", "blocks"),
        ("--squares 100", "blocks"),
        ("--box 4x3000", "sieve"),
    ] {
        let plan = Site::empty().run(&format!("generate {bound} --threads 2 --dry-run")).out;
        assert!(plan.contains(&format!("method     {method}")), "{plan}");
    }
    Site::empty().run("generate --box 2x2x2 --method rows").fails(2, "two dimensions");
}

#[test]
fn the_staged_sieve_agrees_with_the_row_method() {
    for bound in ["--box 4x400", "--box 3x1900", "--box 4x700 --squares 1000", "--box 3x5000 --squares 5000"] {
        let site = Site::with(bound);
        assert_eq!(site.json("info --json")["format_version"], 2, "{bound}");
        let check = if bound.contains("squares") { "--samples 1" } else { "--recompute" };
        assert!(site.ok(&format!("verify {check}")).lines().count() == 2, "{bound}");
    }
    let published = project_file("tables/published/3x20000");
    assert!(
        Site::with("--box 3x1900")
            .ok(&format!("verify --against {}", published.display()))
            .contains("the 1,900 layers")
    );
}

#[test]
fn strands_that_spill_give_the_same_table_and_a_changed_one_stops_the_run() {
    let (command, site) = ("generate --box 9x38 --method rows --threads 2 --memory 38MiB", Site::empty());
    site.run_with_fault(command, "scratch").fails(1, "has changed since it was written");
    site.ok(command);
    assert_eq!(site.layers(), Site::with("--box 9x38").layers());
}

#[test]
fn a_killed_run_resumes_from_its_checkpoint_or_from_the_start_if_that_is_bad() {
    for bound in ["--box 7x76", "--box 4x900", "--box 3x12000"] {
        let site = Site::empty();
        let generator = site.spawn(&format!("generate {bound} --threads 1"));
        wait_until(|| site.table.join("CHOMP.checkpoint").exists());
        drop(generator);
        assert_eq!(site.ok("query 3x5 --format brief"), "3x5: win, by (3,4)\n");
        let _ = fs::remove_dir_all(site.table.join("staging"));
        let harmed = Site::copy_of(&site.table);
        let mut bytes = fs::read(harmed.table.join("CHOMP.checkpoint")).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(harmed.table.join("CHOMP.checkpoint"), bytes).unwrap();
        site.run(&format!("generate {bound}")).fails(0, "Carrying on");
        assert!(!harmed.run(&format!("generate {bound}")).fails(0, "Solved").err.contains("Carrying on"));
        assert_eq!(site.layers(), harmed.layers());
        assert!(!site.table.join("CHOMP.checkpoint").exists());
        site.ok("verify");
    }
}

#[test]
fn a_lost_stage_is_made_again_and_the_others_stay() {
    let site = Site::with("--box 7x60 --threads 1");
    let (layers, mut files) = (site.layers(), site.sst_files());
    fs::remove_file(files.remove(files.len() / 2)).unwrap();
    site.run("info").fails(4, "--repair");
    site.ok("generate --box 7x60");
    assert!(files.iter().all(|file| file.exists()) && site.layers() == layers);
    site.ok("verify");
}

#[test]
fn a_search_finds_the_tables_bars_and_layers_and_stores_nothing() {
    for sides in ["7x30", "13x6", "9x9", "4x70", "3x1900", "2x9", "1x4"] {
        let (table, site) = (Site::with(&format!("--box {sides}")), Site::empty());
        assert_eq!(
            site.ok(&format!("bars --box {sides} --format json --layers layers.csv")),
            table.ok("bars --format json"),
            "{sides}"
        );
        assert_eq!(fs::read_to_string(site.directory.path().join("layers.csv")).unwrap(), table.layers());
        assert_eq!(listing(site.directory.path()), ["layers.csv"]);
    }
    assert!(Site::empty().ok("bars --box 7x200 --dry-run").contains("threads busy"));
}

#[test]
fn a_search_resumes_from_its_own_checkpoint_only() {
    let (site, mut options) = (Site::empty(), Options::default());
    options.threads = Some(1);
    let (file, all) = (
        site.directory.path().join("state"),
        chomp_tablebase::plan(&site.table, &Bound::in_box(7, 76), &options).unwrap().positions,
    );
    let stopped = search(7, 76, Some(&file), &options, &CancelAfter((all / 10 * 9).into()));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    site.run("bars --box 7x75 --checkpoint state").fails(2, "not a checkpoint of this search");
    let resumed = site.run("bars --box 7x76 --checkpoint state --layers -").fails(0, "Carrying on");
    assert_eq!(resumed.out, site.ok("bars --box 7x76 --layers -"));
    assert!(!file.exists());
    fs::write(&file, "my notes").unwrap();
    site.run("bars --box 7x76 --checkpoint state").fails(2, "not a checkpoint");
}

#[test]
fn a_comparison_covers_the_layers_that_are_alike() {
    let (site, other) = (Site::with("--box 6x13"), Site::with("--squares 20"));
    assert!(site.ok(&format!("verify --against {}", other.table.display())).contains("the 6 layers"));
    let against = |text: String| {
        fs::write(site.directory.path().join("layers.csv"), text).unwrap();
        site.run("verify --against layers.csv")
    };
    assert!(
        against(format!("My run\r\n\r\n{}", site.layers().replace(',', ";").to_uppercase()))
            .ok()
            .contains("the 78 layers")
    );
    against(site.layers().replace("\n5,7,3,", "\n5,7,2,")).fails(4, "layer 5");
    against(site.layers().replace("\n5,7,3,", "\n5,7E+00x,3,")).fails(2, "line 6");
    against("a,b\n1,2\n".into()).fails(2, "squares, positions, losing, digest");
}

#[test]
fn tables_of_format_2_still_open() {
    // The sieve's table is unfinished, which keeps it small.
    for (name, bound) in [("rows", "--box 5x12"), ("sieve", "--box 4x400")] {
        let (old, new) = (Site::copy_of(&project_file(&format!("tests/data/format-2/{name}"))), Site::with(bound));
        assert_eq!(old.json("info --json")["format_version"], 2);
        assert!(old.ok("verify --deep").contains("exhaustive)"));
        let files = old.sst_files();
        old.ok(&format!("generate {bound}"));
        assert!(old.ok("verify --recompute").contains("solving again") && files.iter().all(|file| file.exists()));
        assert_eq!((old.layers(), old.ok("bars")), (new.layers(), new.ok("bars")));
    }
}
