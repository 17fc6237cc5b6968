//! The staged methods, the search without a table, and the checks of one method by another.

use crate::support::{Site, project_file};
use std::fs;

#[test]
fn every_reader_gives_what_it_gives_for_blocks() {
    for bound in
        ["--box 6x24", "--box 15x7", "--box 4x4", "--box 5x5", "--box 9x9", "--box 12x12", "--box 5x70 --squares 90"]
    {
        let [rows, blocks] = ["rows", "blocks"].map(|method| Site::with(&format!("{bound} --method {method}")));
        for command in
            ["info --format csv", "bars", "census", "export --format bfile --max-rows 4", "plot bites --out -"]
        {
            assert_eq!(rows.ok(command), blocks.ok(command), "{bound}: {command}");
        }
        for command in ["export", "export --max-rows 3 --max-cols 9", "export --max-rows 9 --max-cols 4"] {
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
fn auto_takes_rows_for_whole_boxes_and_blocks_for_squares() {
    for (bound, method) in [
        ("--box 10x42", "rows"),
        ("--box 5x1500", "rows"),
        ("--box 12x12", "rows"),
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

        assert!(site.ok("verify --recompute").contains("again by rows"), "{bound}");
    }
    let published = project_file("tables/published/3x3000-values");
    assert!(
        Site::with("--box 3x1900")
            .ok(&format!("verify --against {}", published.display()))
            .contains("the 1,900 layers")
    );
}

#[test]
fn a_lost_stage_is_made_again_and_the_others_stay() {
    let site = Site::with("--box 7x60 --threads 1");
    let layers = site.layers();
    let mut files = site.sst_files();
    fs::remove_file(files.remove(files.len() / 2)).unwrap();
    site.run("info").fails(4, "--repair");
    site.ok("generate --box 7x60");
    assert!(files.iter().all(|file| file.exists()) && site.layers() == layers);
    site.ok("verify");
}

#[test]
fn a_search_finds_the_tables_bars_and_layers() {
    for (rows, cols) in [(7, 30), (13, 6), (9, 9), (4, 70), (3, 1900), (2, 9), (1, 4)] {
        let table = Site::with(&format!("--box {rows}x{cols}"));
        let found = chomp_tablebase::search(rows, cols, None, &Default::default(), &()).unwrap();
        let table = chomp_tablebase::Table::open(&table.table).unwrap();
        assert_eq!((found.bars, found.layers), (table.bars(&()).unwrap(), table.layers().unwrap()), "{rows}x{cols}");
    }
    assert!(Site::empty().ok("generate --box 7x100 --dry-run").contains("keeps all threads busy"));
}

#[test]
fn the_bar_10x42_has_three_winning_moves() {
    let site = Site::empty();
    let found = site.ok("search --fresh --box 10x42 --min-moves 3 --format csv --out .");
    assert_eq!(found, "rows,cols,winning_moves,moves\n10,42,3,\"[(5,36) (7,30) (8,26)]\"\n");
    let published = project_file("tables/published/10x42/layers.csv");
    assert!(fs::read(site.path("10x42/layers.csv")).unwrap() == fs::read(published).unwrap());
}

#[test]
fn sound_tables_are_never_called_damaged_by_a_comparison() {
    let published = |name: &str| project_file("tables/published").join(name).display().to_string();
    let cube = Site::with("--box 3x3x3");
    let larger = Site::with("--box 4x4x4");
    let taller = Site::with("--box 3x3x5");
    for other in [larger.table.display().to_string(), published("5x5x5")] {
        assert!(cube.ok(&format!("verify --against {other}")).contains("the 3 layers that"));
    }
    assert!(taller.ok(&format!("verify --against {}", published("3x3x40"))).contains("counts and digests"));
    let counts = larger.layers().replace("\n3,6,3,", "\n3,6,4,");
    fs::write(cube.path("layers.csv"), counts).unwrap();
    cube.run("verify --against layers.csv").fails(4, "layer 3");
    for site in [Site::with("--game yucky --box 9x9"), cube] {
        site.run(&format!("verify --against {}", published("22x22"))).fails(2, "no layers to compare");
    }
    assert!(Site::with("--box 13x6").ok(&format!("verify --against {}", published("6x70"))).contains("the 13 layers"));
}

#[test]
fn a_comparison_covers_the_layers_that_are_alike() {
    let site = Site::with("--box 6x13");
    let other = Site::with("--squares 20");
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
        let old = Site::copy_of(&project_file(&format!("tests/data/format-2/{name}")));
        let new = Site::with(bound);
        assert_eq!(old.json("info --json")["format_version"], 2);
        assert!(old.ok("verify --deep").contains("exhaustive)"));
        let files = old.sst_files();
        old.ok(&format!("generate {bound}"));
        assert!(old.ok("verify --recompute").contains("solving again") && files.iter().all(|file| file.exists()));
        assert_eq!((old.layers(), old.ok("bars")), (new.layers(), new.ok("bars")));
    }
}
