//! Damage is found, never answered from, and repaired by the command that the message gives.

use crate::support::{Site, json_lines, listing};
use std::fs;
use std::path::Path;

/// A table whose layers 31 to 36 have a file of their own, and that file.
fn three_part_table() -> (Site, std::path::PathBuf) {
    let site = Site::with("--squares 30");
    site.ok("generate --squares 36");
    let middle = site.sst_files().pop().unwrap();
    site.ok("generate --squares 40");
    (site, middle)
}

fn found_and_repaired(harm: impl Fn(&Path)) {
    let (site, file) = three_part_table();
    let layers = site.layers();
    let losing = site.ok("export");
    harm(&file);
    let failure = site.run("verify").fails(4, "damaged in layer 3");
    site.run("export").fails(4, "damaged");
    let answers = site.feed("query --json --file -", &losing);
    assert_eq!(answers.code, 4);
    assert!(json_lines(&answers.out).iter().all(|line| line["outcome"] == "loss" || line["error"] == "damaged_table"));
    site.ok("query 5x5");
    assert!(
        site.run(failure.err.split("run: chomp ").nth(1).unwrap()).fails(0, "Rebuilding from layer 3").out.is_empty()
    );
    assert_eq!((site.layers(), site.ok("export")), (layers, losing));
    site.ok("verify --deep");
}

fn flip(file: &Path, at: usize) {
    let mut bytes = fs::read(file).unwrap();
    bytes[at] ^= 0x10;
    fs::write(file, bytes).unwrap();
}

#[test]
fn a_flipped_byte() {
    found_and_repaired(|file| flip(file, 300));
}

#[test]
fn a_truncated_file() {
    found_and_repaired(|file| fs::File::options().write(true).open(file).unwrap().set_len(500).unwrap());
}

#[test]
fn a_deleted_file() {
    found_and_repaired(|file| fs::remove_file(file).unwrap());
}

#[test]
fn a_deleted_last_file_is_damage_and_plain_generate_replaces_it() {
    let (site, _) = three_part_table();
    let layers = site.layers();
    fs::remove_file(site.sst_files().pop().unwrap()).unwrap();
    for command in ["info", "verify", "query 5x8"] {
        site.run(command).fails(4, "--repair");
    }
    site.ok("generate --squares 40");
    assert_eq!(site.layers(), layers);
    site.ok("generate --squares 5 --rebuild-from 33");
    assert_eq!(site.layers(), layers, "a smaller bound does not cut a repair short");
    fs::write(site.table.join("CHOMP"), "").unwrap();
    site.run("generate --squares 41").fails(0, "Carrying on after layer 40");
}

#[test]
fn a_table_that_does_not_open_keeps_its_whole_layers_and_the_users_files() {
    let manifest = |site: &Site| {
        site.table.join(listing(&site.table).into_iter().find(|name| name.starts_with("MANIFEST")).unwrap())
    };
    let remove = |site: &Site, name: &str| fs::remove_file(site.table.join(name)).unwrap();
    let harms: [&dyn Fn(&Site); 8] = [
        &|site| remove(site, "CURRENT"),
        &|site| remove(site, "CHOMP"),
        &|site| fs::remove_file(manifest(site)).unwrap(),
        &|site| flip(&manifest(site), 20),
        &|site| fs::write(manifest(site), "").unwrap(),
        &|site| flip(&site.sst_files()[0], 30),
        &|site| fs::remove_file(&site.sst_files()[0]).unwrap(),
        &|site| fs::write(site.table.join("CURRENT"), b"\xff\xfe").unwrap(),
    ];
    for (number, harm) in harms.iter().enumerate() {
        let site = Site::with("--box 7x7");
        let layers = site.layers();
        let layer_files = site.sst_contents().split_off(1);
        let mine = ["notes.txt", "2024.log", "7.sst"];
        mine.iter().for_each(|name| fs::write(site.table.join(name), "mine").unwrap());
        harm(&site);
        let harmed = listing(&site.table);
        site.run("query 3x3").fails(4, "--repair");
        site.run("generate --box 7x7").fails(4, "--repair");
        let plan = site.ok("generate --box 7x7 --repair --dry-run");
        assert_eq!(plan.matches("delete").count(), usize::from(number == 5), "{plan}");
        assert!(plan.contains("to do      0 positions") && listing(&site.table) == harmed, "{plan}");
        assert!(!site.run("generate --box 7x7 --repair").fails(0, "Recovering").err.contains("Solved"));
        assert_eq!(site.layers(), layers);
        assert!(layer_files.iter().all(|file| site.sst_contents().contains(file)), "harm {number}");
        site.ok("generate --box 8x8");
        assert!(mine.iter().all(|name| fs::read(site.table.join(name)).unwrap() == b"mine"), "harm {number}");
    }
}

#[test]
fn a_repair_under_another_bound_deletes_nothing() {
    let site = Site::with("--box 12x12");
    let layers = site.layers();
    ["CURRENT", "CHOMP"].iter().for_each(|name| fs::remove_file(site.table.join(name)).unwrap());
    site.ok("generate --box 7x7 --repair");
    assert_eq!(site.layers(), layers);
    fs::remove_file(&site.sst_files()[0]).unwrap();
    forget_identity(&site);
    let files = site.sst_contents();
    site.run("generate --repair").fails(1, "They are left alone");
    for bound in ["7x7", "13x13"] {
        site.run(&format!("generate --box {bound} --repair")).fails(1, "They are left alone");
    }
    assert_eq!(site.sst_contents(), files);
    site.ok("generate --box 12x12 --repair");
    assert_eq!(site.layers(), layers);
}

#[test]
fn a_manifest_that_has_lost_its_end_costs_no_layer() {
    let site = Site::with("--squares 20");
    let early = Site::copy_of(&site.table);
    site.ok("generate --squares 30");
    let layers = site.layers();
    let files = site.sst_contents();
    for name in listing(&early.table).iter().filter(|name| name.starts_with("MANIFEST") || *name == "CURRENT") {
        fs::copy(early.table.join(name), site.table.join(name)).unwrap();
    }
    site.run("generate --squares 25").fails(4, "manifest lacks");
    site.ok("generate --squares 25 --repair");
    assert_eq!((site.layers(), site.sst_contents()), (layers, files));
}

#[test]
fn a_repair_deletes_only_the_bad_file_and_says_so_first() {
    let (site, file) = three_part_table();
    site.run("generate --squares 40 --repair").fails(0, "nothing to repair");
    flip(&file, 300);
    let others: Vec<_> = site.sst_files().into_iter().filter(|other| *other != file).collect();
    let plan = site.ok("generate --squares 40 --repair --dry-run");
    let deletions: Vec<_> = plan.lines().filter(|line| line.starts_with("delete")).collect();
    assert_eq!(deletions, [format!("delete     {}: it fails its checksums", file.display())]);
    site.ok("generate --squares 40 --repair");
    assert!(!file.exists() && others.iter().all(|other| other.exists()));
    site.ok("verify --deep");
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let site = Site::with("--box 5x5");
    let mut options = rocksdb::Options::default();
    options.set_disable_auto_compactions(true);
    let db = rocksdb::DB::open(&options, &site.table).unwrap();
    let mut key = [0; 20];
    key[7] = 9;
    db.put(key, [0, 0, 0, 7, 42]).unwrap();
    db.flush().unwrap();
    drop(db);
    for command in ["query 2x2", "info", "verify", "generate --box 6x6 --repair"] {
        site.run(command).fails(1, "format version 7");
    }
}

/// Leaves the marker as earlier releases wrote it.
fn forget_identity(site: &Site) {
    fs::write(site.table.join("CHOMP"), "This directory is a table of the chomp tablebase.\n").unwrap();
}

fn summary(site: &Site) -> [serde_json::Value; 3] {
    let info = site.json("info --json");
    [info["complete"].clone(), info["digest"].clone(), info["values"]["digest"].clone()]
}

#[test]
fn after_the_loss_of_any_one_file_the_advice_leads_to_a_sound_table() {
    let histories: [&[&str]; 11] = [
        &["--box 8x11"],
        &["--box 8x11 --values"],
        &["--box 6x12 --method rows"],
        &["--box 6x12 --method rows --values"],
        &["--box 3x30"],
        &["--box 3x30 --values"],
        &["--box 4x400"],
        &["--box 2x3x4"],
        &["--game yucky --box 20x30"],
        &["--squares 12", "--squares 16", "--squares 9 --values"],
        &["--box 4x4 --values", "--box 5x6"],
    ];
    for history in histories {
        let sound = Site::empty();
        history.iter().for_each(|bound| drop(sound.ok(&format!("generate {bound}"))));
        for name in listing(&sound.table) {
            let harms: [fn(&Path); 2] = [|file| fs::remove_file(file).unwrap(), |file| fs::write(file, "cut").unwrap()];
            for harm in &harms[..if name.ends_with(".sst") { 2 } else { 1 }] {
                let site = Site::copy_of(&sound.table);
                harm(&site.table.join(&name));
                let checked = site.run("verify");
                if checked.code != 0 {
                    let advice = checked.fails(4, "run: chomp ").err;
                    let repaired = site.run(advice.split("run: chomp ").nth(1).unwrap());
                    assert_eq!(repaired.code, 0, "{history:?}, {name}: {advice}{}", repaired.err);
                    assert!(!repaired.err.contains("nothing to repair"), "{history:?}, {name}");
                    assert_eq!(site.run("verify").code, 0, "{history:?}, {name}");
                }
                assert_eq!(summary(&site), summary(&sound), "{history:?}, {name}");
            }
        }
    }
}

#[test]
fn a_table_of_an_earlier_release_survives_the_loss_of_the_header_of_its_values() {
    let site = Site::with("--box 8x11");
    let bits = site.sst_files();
    site.ok("generate --box 8x11 --values");
    let expected = summary(&site);
    fs::remove_file(site.sst_files().iter().find(|file| !bits.contains(file)).unwrap()).unwrap();
    forget_identity(&site);
    assert!(!site.run("generate --repair").fails(0, "Recovering").err.contains("Solved"));
    assert_eq!(summary(&site), expected);
}

#[test]
fn a_repair_takes_in_the_values_unasked() {
    for command in ["generate --repair", "generate --box 8x11 --repair"] {
        let site = Site::with("--box 8x11 --values");
        let expected = summary(&site);
        flip(&site.sst_files().pop().unwrap(), 300);
        assert!(!site.run(command).fails(0, "Rebuilding").err.contains("nothing to repair"));
        site.ok("verify");
        assert_eq!(summary(&site), expected);
    }
}
