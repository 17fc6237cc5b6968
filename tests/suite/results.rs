//! Folders and files of results: what is believed, what is refused, and what is skipped.

use crate::support::{Site, edit, listing, project_file};
use std::fs;

#[test]
fn a_damaged_result_is_never_shown_and_its_box_is_solved_again() {
    let search = "search --fresh --values --box 4x30 --out night";
    type Harm = (&'static str, fn(&str) -> String);
    let cuts: [Harm; 5] = [
        ("bars.csv", |text| text[..text.len() - 2].into()),
        ("bars.csv", |text| text.split_inclusive('\n').take(60).collect()),
        ("layers.csv", |text| text.split_inclusive('\n').take(60).collect()),
        ("layers.csv", |text| text.replacen("0x", "0x0", 1)),
        ("run.json", |text| text.replace("0x", "0x1")),
    ];
    let changes: [Harm; 3] = [
        ("bars.csv", |text| text.replace("(3,4)", "(3,3)")),
        ("layers.csv", |text| text.replace("\n3,3,1,", "\n3,3,2,")),
        ("SHA256SUMS", |text| text[..text.len() - 2].into()),
    ];
    for (file, harm) in cuts.into_iter().chain(changes) {
        let site = Site::with("--box 4x9");
        let expected = site.ok(search);
        edit(&site.path("night/4x30-values").join(file), harm);
        for words in ["atlas night", "atlas night/4x30-values/bars.csv", "plot bites --out - --from night"] {
            assert_eq!(site.run(words).fails(4, "are damaged").out, "");
        }
        if file != "bars.csv" {
            site.run("verify --against night").fails(4, "are damaged");
        }
        assert!(site.run("search --status --out night").fails(0, "are damaged").out.contains("done     nothing"));
        assert_eq!(site.run(search).fails(0, "solved again").out, expected);
        assert_eq!(listing(&site.path("night")), ["4x30-values", "4x30-values.damaged-1"]);
        site.run("atlas night").fails(0, "4x30-values.damaged-1");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_result_that_a_spreadsheet_has_saved_again_is_whole() {
    let site = Site::empty();
    site.ok("search --fresh --box 6x13 --out night");
    let expected = site.ok("atlas night");
    site.shell("cd night/6x13 && sha256sum -c SHA256SUMS").ok();
    edit(&site.path("night/6x13/layers.csv"), |text| text.replace(',', ";").replace('\n', "\r\n"));
    edit(&site.path("night/6x13/bars.csv"), |text| format!("\u{feff}My bars\n\n{text}"));
    assert_eq!(site.ok("atlas night"), expected);
}

#[test]
fn every_published_folder_is_whole() {
    let published = project_file("tables/published");
    let ran = Site::empty().run(&format!("atlas --min-moves 3 {}", published.display())).fails(0, "5x5x5");
    assert!(ran.out.contains("10x42"), "{}", ran.out);
}

#[test]
fn the_users_files_hide_no_box_and_a_copied_night_counts() {
    let site = Site::empty();
    site.ok("search --fresh --box 7x12 --out second");
    site.shell("mkdir night && chomp search --fresh --box 6x13 --out night --format csv > night/bars.csv").ok();
    site.shell("cp -r second night; echo hello > night/notes.txt; : > night/layers.csv; ln -s . night/loop").ok();
    let atlas = site.run("atlas night --summary").fails(0, "night/notes.txt");
    assert!(atlas.out.contains("covered: 6x13, 7x12"), "{}", atlas.out);
    assert_eq!(site.json("search --status --json --out night")["done"], serde_json::json!(["6x13", "second/7x12"]));
    site.run("search --fresh --box 7x11 --box 5x14 --out night").fails(0, "night/bars.csv");
    assert!(site.path("night/5x14").exists() && !site.path("night/7x11").exists());
    let table = Site::with("--box 5x5");
    assert_eq!(table.ok(&format!("verify --against {}", site.path("night").display())).lines().count(), 1 + 3 * 2);
}

#[test]
fn a_file_covers_only_what_it_states() {
    let site = Site::with("--box 6x14");
    fs::write(site.path("several.csv"), site.ok("bars --min-moves 2 --format csv")).unwrap();
    assert!(site.ok("atlas several.csv --summary").contains("No box is covered whole"));
    fs::write(site.path("any.csv"), site.ok("atlas table --abridge 3 --format csv")).unwrap();
    assert!(site.ok("atlas any.csv --summary").contains("covered: 6x14"));
    edit(&site.path("any.csv"), |text| text.split_inclusive('\n').take(9).collect());
    assert!(!site.ok("atlas any.csv --summary").contains("covered: 6x14"));
    for moves in ["2,\"[(4,9) (5,9)]\"", "2,\"[(5,9) (4,8)]\"", "2,\"[(4,9) (4,9)]\"", "0,[]"] {
        fs::write(site.path("mine.csv"), format!("rows,cols,winning_moves,moves\n30,40,{moves}\n")).unwrap();
        site.run("atlas mine.csv").fails(2, if moves.starts_with('2') { "cannot both win" } else { "no winning move" });
    }
}

#[test]
fn the_status_of_a_fresh_search_claims_only_its_own_bars() {
    let site = Site::empty();
    site.ok("search --fresh --squares 71 --out fresh");
    assert_eq!(site.json("search --status --json --out fresh")["squares"], 71);
    site.ok("search --values --box 5x22 --out built-on");
    assert!(site.json("search --status --json --out built-on")["squares"].as_u64() >= Some(503));
}
