//! Part of an answer is never given as the whole, and nobody's files are lost.

use crate::support::{Running, Site, listing, project_file, wait_until};
use std::fs;

#[test]
fn a_question_that_the_values_do_not_cover_is_refused() {
    let site = Site::with("--box 6x8 --values");
    let within = site.ok("export --grundy 1");
    site.ok("generate --box 8x10");
    for words in
        ["export --grundy 51", "census --values", "plot grundy --out -", "sequence A225366", "sequence A284687"]
    {
        assert_eq!(site.run(words).fails(3, "chomp generate --box 8x10").out, "", "{words}");
    }
    assert_eq!(site.ok("export --grundy 1 --max-rows 6 --max-cols 8"), within);
    site.ok("generate --values");
    assert_eq!(site.ok("export --grundy 1").lines().count(), 1 + 2147);
}

#[test]
fn every_answer_of_yucky_choccy_names_its_game() {
    let site = Site::with("--game yucky --box 5x5");
    for format in ["text", "csv", "json"] {
        for words in ["query 4x4", "query 4x4 --outcome-only", "bars", "bars --min-moves 1"] {
            assert!(site.ok(&format!("{words} --format {format}")).contains("yucky"), "{words} {format}");
        }
    }
    assert!(site.ok("export").contains("yucky") && site.ok("query 4x4 --format svg").contains("yucky"));
}

#[test]
fn a_manifest_that_has_lost_its_last_byte_is_damage() {
    let site = Site::with("--box 3x3");
    let layers = site.layers();
    let manifest = site.table.join(site.read("table/CURRENT").trim());
    let bytes = fs::read(&manifest).unwrap();
    fs::write(manifest, &bytes[..bytes.len() - 1]).unwrap();
    site.run("verify").fails(4, "--repair");
    site.ok("generate --repair");
    assert_eq!(site.layers(), layers);
}

#[test]
fn an_empty_current_is_repaired() {
    let site = Site::with("--box 6x6");
    let layers = site.layers();
    fs::write(site.table.join("CURRENT"), "").unwrap();
    site.ok("generate --repair");
    assert_eq!(site.layers(), layers);
}

#[test]
fn a_plot_replaces_only_a_figure() {
    let site = Site::with("--box 6x6");
    for figure in ["map.svg", "map.tex", "map.svg", "map.tex"] {
        site.ok(&format!("plot multiplicity --out {figure}"));
    }
    fs::write(site.path("paper.tex"), site.read("map.tex") + "As the figure shows.\n").unwrap();
    fs::write(site.path("bars.csv"), site.ok("bars --format csv")).unwrap();
    for file in ["paper.tex", "bars.csv", "table/LOCK", "table/CURRENT"] {
        let before = site.read(file);
        site.run(&format!("plot bites --from bars.csv --format svg --out {file}")).fails(2, "left alone");
        assert_eq!(site.read(file), before);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_search_needs_no_sync_of_a_directory_and_finds_out_at_once_if_it_cannot_save() {
    let site = Site::empty();
    site.run_with_fault("search --fresh --box 7x30 --out share", "no-directory-sync").ok();
    assert_eq!(listing(&site.path("share")), ["7x30"]);
    site.run_with_fault("search --fresh --box 20x21 --out broken", "no-sync").fails(1, "cannot write to broken");
}

#[test]
fn a_run_with_more_threads_than_cores_saves_as_it_goes() {
    let site = Site::empty();
    let settings = [("CHOMP_SAVE_SECONDS", "0.2"), ("CHOMP_ROW_STATE", "lists")];
    let running = Running::of(site.command("search --fresh --box 10x44 --threads 32 --out .").envs(settings));
    let mut saves = std::collections::BTreeSet::new();
    wait_until(|| {
        saves.extend(fs::read(site.path(".state/10x44.checkpoint")));
        site.path("10x44").exists()
    });
    running.finish().fails(0, "Solved");
    assert!(saves.len() >= 5, "{}", saves.len());
}

#[test]
fn a_folder_that_the_finder_has_shown_is_empty() {
    let site = Site::empty();
    site.shell("mkdir -p table/.fseventsd night/5x9; touch table/.DS_Store night/5x9/.DS_Store").ok();
    site.ok("generate --box 3x3");
    site.ok("search --fresh --box 5x9 --out night");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_refusal_under_ulimit_names_that_limit() {
    Site::empty().shell("ulimit -v 400000; chomp generate --box 14x14").fails(1, "ulimit allows");
}

#[test]
fn the_crate_has_every_file_that_its_checksums_list() {
    let cargo = format!("cd {} && cargo package --list --allow-dirty --offline", project_file("").display());
    let packed = Site::empty().shell(&cargo).ok();
    for sums in packed.lines().filter(|file| file.starts_with("tables/") && file.ends_with("SHA256SUMS")) {
        for line in fs::read_to_string(project_file(sums)).unwrap().lines() {
            let file = sums.replace("SHA256SUMS", line.split_once("  ").unwrap().1);
            assert!(packed.lines().any(|packed| packed == file), "{file}");
        }
    }
}

#[test]
fn a_square_table_is_its_half_and_is_checked_whole() {
    let [square, half] = ["--box 11x11", "--box 10x11 --method rows"].map(Site::with);
    let [ours, of_half] = [&square, &half].map(|site| site.json("info --json")["bytes"].as_f64().unwrap());
    assert!(ours < 1.3 * of_half, "{ours} and {of_half}");
    assert!(square.ok("verify --exhaustive --recompute").contains("all 705,431 positions follow the rules"));
    assert!(square.ok("verify --deep --samples 3").contains("solving again"));
    let layers = square.layers();
    fs::remove_file(square.sst_files().pop().unwrap()).unwrap();
    square.ok("generate --repair --values");
    square.ok("verify --deep");
    assert_eq!(square.layers(), layers);
    square.ok("generate --box 12x12");
    assert_eq!(square.layers(), Site::with("--box 12x12 --method blocks").layers());
}

#[test]
fn what_version_0_3_left_of_a_search_opens_whole() {
    let site = Site::copy_of(&project_file("tests/data/search-0.3"));
    let status = site.json("search --status --json --out table");
    assert_eq!(status["done"], serde_json::json!(["4x30-values", "6x13", "7x9"]));
    assert_eq!(status["checked"], serde_json::json!(["6x13"]));
    site.run("search --out table").fails(0, "Carrying on");
    assert_eq!(site.ok("bars --table table --max-side 14 --min-moves 2"), site.ok("search --box 9x14 --min-moves 2"));
    site.ok("verify --search table");
    assert!(!site.path("table/.state").exists());
}

#[test]
fn stopped_squares_of_each_format_finish_right() {
    for name in ["format-2/square", "format-3/square"] {
        let site = Site::copy_of(&project_file("tests/data").join(name));
        assert_eq!(site.json("info --json")["complete"], false);
        site.run("generate").fails(0, "Carrying on");
        assert_eq!(site.layers(), Site::with("--box 12x12 --method blocks").layers(), "{name}");
        site.ok("verify --deep");
    }
}
