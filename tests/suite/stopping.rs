//! Signals and checkpoints: what a stop saves, and that only chomp's own files are ever touched.

use crate::library::CancelAfter;
use crate::support::{Running, Site, listing, project_file, wait_until};
use chomp_tablebase::{Bar, Error, ErrorKind, Layer, Options, Progress, search};
use std::fs;
use std::os::unix::process::ExitStatusExt;

const STAGED: [(&str, &str); 4] =
    [("--box 11x28", "lists"), ("--box 7x76", "strands"), ("--box 4x900", ""), ("--box 3x12000", "")];

fn share_done(site: &Site) -> f64 {
    let info = serde_json::from_str::<serde_json::Value>(&site.run("info --json").out).unwrap_or_default();
    info["generating"]["share_done"].as_f64().unwrap_or(0.0)
}

#[derive(Default)]
struct Notes(std::sync::Mutex<String>);

impl Progress for Notes {
    fn note(&self, message: &str) {
        self.0.lock().unwrap().push_str(message);
    }
}

impl Notes {
    fn has(&self, words: &str) -> bool {
        self.0.lock().unwrap().contains(words)
    }
}

fn searched(
    site: &Site,
    [rows, cols]: [u32; 2],
    checkpoint: &str,
    progress: &dyn Progress,
) -> Result<(Vec<Bar>, Vec<Layer>), Error> {
    search(rows, cols, Some(&site.path(checkpoint)), &Options::default(), progress)
        .map(|found| (found.bars, found.layers))
}

fn refusal(site: &Site, sides: [u32; 2], checkpoint: &str) -> String {
    searched(site, sides, checkpoint, &()).unwrap_err().to_string()
}

fn number_after(text: &str, label: &str) -> u64 {
    let rest = text.split(label).nth(1).unwrap_or_else(|| panic!("{text}"));
    rest.split_whitespace().next().unwrap().replace(',', "").parse().unwrap()
}

#[test]
fn a_signal_saves_the_work_and_the_plan_says_what_is_left() {
    for (bound, form) in STAGED {
        let site = Site::empty();
        let generator =
            Running::of(site.command(&format!("generate {bound} --threads 1")).env("CHOMP_ROW_STATE", form));
        wait_until(|| share_done(&site) > 0.0 || site.committed_layers() > 40);
        generator.signal("TERM");
        generator.finish().fails(143, "Stopped");
        let plan = site.ok("generate --dry-run");
        let to_do = number_after(&plan, "to do");
        assert!(to_do < number_after(&plan, "positions") && plan.contains(form), "{plan}");
        assert!(
            plan.contains(&format!(
                "of which {}",
                plan.split("to do").nth(1).unwrap().trim().split(' ').next().unwrap()
            ))
        );
        assert_eq!(number_after(&site.run("generate").fails(0, "Carrying on").err, "Solved"), to_do);
        assert_eq!(site.layers(), Site::with(bound).layers());
        assert!(!listing(&site.table).iter().any(|name| name.contains("checkpoint")));
    }
}

#[test]
fn a_killed_run_resumes_from_its_checkpoint_or_says_that_it_is_damaged() {
    for (bound, form) in STAGED {
        let site = Site::empty();
        let mut command = site.command(&format!("generate {bound} --threads 1"));
        let generator = Running::of(command.env("CHOMP_ROW_STATE", form).env("CHOMP_SAVE_SECONDS", "0.2"));
        wait_until(|| site.table.join("CHOMP.checkpoint").exists());
        drop(generator);
        assert_eq!(site.ok("query 3x5 --format brief"), "3x5: win, by (3,4)\n");
        let harmed = Site::copy_of(&site.table);
        let state = harmed.table.join("CHOMP.checkpoint.state");
        let lists = listing(&state).into_iter().filter(|name| name.ends_with(".lists")).map(|name| state.join(name));
        for file in if form == "lists" { lists.collect() } else { vec![harmed.table.join("CHOMP.checkpoint")] } {
            let mut bytes = fs::read(&file).unwrap();
            bytes.iter_mut().skip(20).take(1).for_each(|byte| *byte ^= 1);
            fs::write(file, bytes).unwrap();
        }
        site.run(&format!("generate {bound}")).fails(0, "Carrying on");
        assert!(
            !harmed.run("generate").fails(0, "is damaged, so the solving starts again").err.contains("Carrying on")
        );
        assert_eq!(site.layers(), harmed.layers());
        site.ok("verify");
    }
}

#[test]
fn what_the_second_release_left_unfinished_finishes_right() {
    let site = Site::copy_of(&project_file("tests/data/format-2/stopped"));
    fs::rename(site.table.join("search"), site.path("search")).unwrap();
    site.run("generate").fails(0, "Carrying on");
    site.ok("verify --recompute");
    let notes = Notes::default();
    assert_eq!(searched(&site, [6, 30], "search", &notes).unwrap(), searched(&site, [6, 30], "other", &()).unwrap());
    assert!(notes.has("Carrying on"));
}

#[test]
fn a_table_remembers_that_values_were_asked_for() {
    let site = Site::empty();
    site.shell("ulimit -f 24; chomp generate --box 12x12 --values").fails(1, "is full");
    assert!(site.json("info --json").get("values").is_none());
    site.run("generate").fails(0, "Finding Grundy values");
    assert_eq!(site.json("info --json")["values"]["complete"], true);
    site.run("generate").fails(0, "Nothing to do");
    Site::empty().run("generate").fails(2, "--box or --squares");
}

#[test]
fn a_run_dies_of_its_signal_unless_that_was_ignored() {
    let site = Site::empty();
    let mut generator = site.spawn("generate --box 19x19 --threads 1");
    wait_until(|| site.committed_layers() > 0);
    generator.signal("INT");
    assert_eq!(generator.0.wait().unwrap().signal(), Some(libc::SIGINT));
    let script = "trap '' INT; chomp generate --box 16x17 --table other --threads 1 &
        until [ -d other/staging ]; do sleep 0.01; done; kill -INT $!; wait $!";
    site.shell(script).fails(0, "Solved");
}

#[test]
fn a_search_resumes_from_its_own_checkpoint_only() {
    let site = Site::empty();
    let mut options = Options::default();
    options.threads = Some(1);
    let stopped = search(7, 50, Some(&site.path("run")), &options, &CancelAfter(50_000_000.into()));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(refusal(&site, [7, 49], "run").contains("not a checkpoint of this search"));
    let expected = searched(&site, [7, 50], "other", &()).unwrap();
    let notes = Notes::default();
    assert!(searched(&site, [7, 50], "run", &notes).unwrap() == expected && notes.has("Carrying on"));
    assert!(listing(site.directory.path()).is_empty());
    fs::write(site.path("run"), "chomp checkpoint\nand then it was cut").unwrap();
    assert!(searched(&site, [7, 50], "run", &notes).unwrap() == expected && notes.has("is damaged"));
}

#[test]
fn a_search_leaves_the_users_files_alone() {
    let site = Site::empty();
    fs::write(site.path("run.part"), "mine").unwrap();
    searched(&site, [2, 2], "run", &()).unwrap();
    fs::write(site.path("notes"), "chomp").unwrap();
    assert!(refusal(&site, [7, 20], "notes").contains("not a checkpoint"));
    fs::create_dir(site.path("mine.state")).unwrap();
    fs::write(site.path("mine.state/000001.lists"), "mine").unwrap();
    assert!(refusal(&site, [7, 20], "mine").contains("not chomp's"));
    assert_eq!(listing(site.directory.path()), ["mine.state", "notes", "run.part"]);
    assert_eq!(listing(&site.path("mine.state")), ["000001.lists"]);
    assert!(refusal(&site, [22, 23], "missing/run").contains("missing/run"));
}

#[test]
fn results_stay_in_the_checkpoint_until_they_are_written() {
    let site = Site::empty();
    let search = "search --fresh --box 7x30 --out night";
    let running =
        Running::of(site.command("search --fresh --box 12x25 --out night --threads 1").env("CHOMP_SAVE_SECONDS", "0"));
    wait_until(|| site.path("night/.state/12x25.checkpoint").exists());
    fs::write(site.path("night/12x25"), "in the way").unwrap();
    running.finish().fails(1, "night");
    fs::remove_file(site.path("night/12x25")).unwrap();
    site.run("search --out night").fails(0, "100% of the positions solved");
    site.ok(search);
    assert_eq!(listing(&site.path("night")), ["12x25", "7x30"]);
}

#[test]
fn two_searches_cannot_share_a_checkpoint() {
    let site = Site::empty();
    let first =
        Running::of(site.command("search --fresh --box 16x22 --out . --threads 1").env("CHOMP_SAVE_SECONDS", "0"));
    wait_until(|| site.path(".state/16x22.checkpoint").exists());
    assert!(refusal(&site, [16, 22], ".state/16x22.checkpoint").contains("in use"));
    first.signal("TERM");
    first.finish().fails(143, "Stopped");
}
