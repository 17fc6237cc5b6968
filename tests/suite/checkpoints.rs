//! A search's checkpoint outlasts signals, other settings, small damage and releases.

use crate::memory::least_bytes;
use crate::support::{Ran, Running, Site, listing, project_file, wait_until};
use chomp_tablebase::{Campaign, ErrorKind, Goal, Options, Progress};
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

const SEARCH: &str = "search --fresh --box 12x25 --out night";
const CHECKPOINT: &str = "night/.state/12x25.checkpoint";

fn has_begun(site: &Site) -> bool {
    site.search_status()["share_done"].as_f64() > Some(0.0)
}

fn stopped_by(signal: &str, form: &str) -> (Site, Ran) {
    let site = Site::empty();
    let mut command = site.command(&format!("{SEARCH} --threads 1 --memory 1GiB"));
    let running = Running::of(site.with_fault(command.env("CHOMP_ROW_STATE", form), "log-syncs"));
    wait_until(|| has_begun(&site));
    running.signal(signal);
    let ran = running.finish();
    (site, ran)
}

fn expected() -> String {
    Site::empty().ok("search --box 12x25")
}

#[test]
fn a_hang_up_and_a_schedulers_warnings_save_the_work() {
    for (name, number) in
        [("HUP", libc::SIGHUP), ("XCPU", libc::SIGXCPU), ("USR1", libc::SIGUSR1), ("USR2", libc::SIGUSR2)]
    {
        let (site, ran) = stopped_by(name, "lists");
        // The directory of the lists is synced, and then that of the checkpoint's name.
        ran.fails(128 + number, if cfg!(target_os = "linux") { "lists\nname\nStopped" } else { "Stopped" });
        assert!(site.path(CHECKPOINT).exists(), "{name}");
    }
    let script =
        format!("nohup chomp {SEARCH} & until [ -d night/.state ]; do sleep 0.01; done; kill -HUP $!; wait $!");
    assert_eq!(Site::empty().shell(&script).ok(), expected());
}

#[test]
fn a_search_whose_time_is_up_gives_the_command_that_finishes_its_box() {
    let site = Site::empty();
    let running = site.spawn("search --for 6s --rows 12 --fresh --out night");
    wait_until(|| has_begun(&site));
    running.signal("STOP");
    std::thread::sleep(Duration::from_secs(6));
    running.signal("CONT");
    let said = running.finish().fails(0, "The time is up").err;
    let advice = said.lines().find_map(|line| line.strip_prefix("To finish ")).unwrap();
    let (name, command) = advice.split_once(", run: ").unwrap();
    let results = site.path(&format!("night/{name}/bars.csv"));
    assert!(!results.exists());
    site.shell(command).ok();
    assert!(results.exists());
}

fn seconds_left(site: &Site) -> f64 {
    site.json("search --status --json --out night")["seconds_left"].as_f64().unwrap()
}

/// Holds a search back until it expects to need three more seconds, and then cancels it.
struct Delayed<'a> {
    site: &'a Site,
    is_over: AtomicBool,
}

impl Progress for Delayed<'_> {
    fn start(&self, _total: u64, _done: u64, _last_layer: u32) {
        wait_until(|| seconds_left(self.site) > 3.0);
        self.is_over.store(true, Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.is_over.load(Relaxed)
    }
}

#[test]
fn the_status_of_a_stopped_search_has_its_last_estimate_and_not_the_plans() {
    let site = Site::empty();
    assert!(site.json("search --fresh --box 8x14 --dry-run --json")["seconds"].as_f64() < Some(1.0));
    let mut campaign = Campaign::new(Goal::Boxes(vec![[8, 14]]), site.path("night"));
    campaign.fresh = true;
    let stop = campaign.run(&Options::default(), &Delayed { site: &site, is_over: false.into() }).unwrap_err();
    assert_eq!(stop.kind(), ErrorKind::Cancelled);
    assert!(seconds_left(&site) > 2.0);
}

#[test]
fn a_search_resumes_with_any_threads_in_the_memory_of_a_fresh_one() {
    let least = least_bytes(&Site::empty().run(&format!("{SEARCH} --threads 16 --memory 1")));
    for form in ["lists", "strands"] {
        let (site, _) = stopped_by("TERM", form);
        assert!(!site.ok(&format!("{SEARCH} --threads 1000 --dry-run --json")).contains("-0"));
        let resumed = site.run(&format!("{SEARCH} --threads 64 --memory 100MiB")).fails(0, "Carrying on");
        assert!(resumed.err.contains("of 64 threads") && resumed.out == expected(), "{}", resumed.err);
        let (site, _) = stopped_by("TERM", form);
        assert_eq!(site.ok(&format!("{SEARCH} --threads 16 --memory {least}")), expected());
    }
}

#[test]
fn a_checkpoint_of_a_later_version_is_refused_and_kept() {
    let (site, _) = stopped_by("TERM", "lists");
    let mut bytes = fs::read(site.path(CHECKPOINT)).unwrap();
    bytes["chomp checkpoint\n".len()..][..16].fill(99);
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    fs::write(site.path(CHECKPOINT), &bytes).unwrap();
    let lists = listing(&site.path(&format!("{CHECKPOINT}.state")));
    site.run(SEARCH).fails(1, "from a later version");
    // A larger box leaves it alone too.
    site.ok("search --fresh --box 12x26 --out night");
    assert_eq!(fs::read(site.path(CHECKPOINT)).unwrap(), bytes);
    assert_eq!(listing(&site.path(&format!("{CHECKPOINT}.state"))), lists);
}

#[test]
fn lost_locks_and_a_damaged_mark_lose_no_work() {
    let (site, _) = stopped_by("TERM", "lists");
    site.shell("find night -name CHOMP.lock -delete").ok();
    let mut bytes = fs::read(site.path(CHECKPOINT)).unwrap();
    bytes[0] ^= 1;
    fs::write(site.path(CHECKPOINT), &bytes).unwrap();
    site.shell("cp -r night worse; echo scrambled > worse/.state/12x25.checkpoint").ok();
    assert_eq!(site.run(SEARCH).fails(0, "Carrying on").out, expected());
    assert_eq!(site.run(&SEARCH.replace("night", "worse")).fails(0, "starts again").out, expected());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_copy_made_of_hard_links_never_writes_to_the_originals_lists() {
    let (site, _) = stopped_by("TERM", "lists");
    let sums = || site.shell("find night -type f | sort | xargs sha256sum").ok();
    let before = sums();
    site.shell("cp -al night copy").ok();
    let copied = site.run_with(&[("CHOMP_SAVE_SECONDS", "0")], &SEARCH.replace("night", "copy"));
    assert_eq!(copied.fails(0, "Carrying on").out, expected());
    assert_eq!(sums(), before);
}

#[test]
fn what_version_0_2_left_of_a_search_opens_whole() {
    let site = Site::copy_of(&project_file("tests/data/search-0.2"));
    let status = site.json("search --status --json --out table");
    assert_eq!((&status["done"], status["to_do"].as_array().unwrap().len()), (&["4x30-values", "6x13"].into(), 4));
    for goal in ["--box 5x12 --values", "--box 8x14", "--box 5x31", "--box 3x1900"] {
        let resumed = site.run(&format!("search --fresh {goal} --out table")).fails(0, "Carrying on");
        assert_eq!(resumed.out, Site::empty().ok(&format!("search --fresh {goal}")), "{goal}");
    }
    assert!(!site.path("table/.state").exists());
}
