//! Each cost model's time against the clock. A ratio far from 1 says which `costs.rs` to refit, and by how much.

use crate::runs::{Scratch, best_of_three, measure};
use chomp_tablebase::{Bound, MethodChoice, Options, plan};

struct Case {
    /// The folder of its costs.
    model: &'static str,
    bound: Bound,
    method: MethodChoice,
    values: bool,
    mib: u64,
}

fn cases() -> Vec<Case> {
    let case = |model, bound| Case { model, bound, method: MethodChoice::Auto, values: false, mib: 8192 };
    let by_blocks = |bound| Case { method: MethodChoice::Blocks, ..case("blocks", bound) };
    let by_rows = |bound| Case { method: MethodChoice::Rows, ..case("rows", bound) };
    let values = |bound| Case { values: true, ..case("values", bound) };
    vec![
        by_blocks(Bound::in_box(19, 19)),
        by_blocks(Bound::squares(100)),
        Case { mib: 512, ..by_blocks(Bound::in_box(19, 19)) },
        by_rows(Bound::in_box(8, 60)),
        by_rows(Bound::in_box(6, 150)),
        Case { mib: 256, ..by_rows(Bound::in_box(16, 22)) },
        case("sieve", Bound::in_box(4, 1000)),
        case("sieve", Bound::in_box(3, 10_000)),
        case("solids", Bound::in_solid(&[5, 5, 5])),
        case("solids", Bound::in_solid(&[6, 6, 6]).with_squares(36)),
        case("listed", Bound::yucky(1000, 1000)),
        values(Bound::in_box(14, 14)),
        values(Bound::in_box(5, 80)),
    ]
}

impl Case {
    fn flags(&self) -> String {
        let method = format!("{:?}", self.method).to_lowercase();
        let values = if self.values { " --values" } else { "" };
        format!("{} --method {method} --memory {}MiB{values}", self.bound, self.mib)
    }

    fn predicted_seconds(&self) -> f64 {
        let mut options = Options::default();
        options.threads = Some(2);
        options.memory = Some(self.mib << 20);
        options.method = self.method;
        options.values = self.values;
        plan(Scratch::new().0.path(), &self.bound, &options).expect("it is within the limits").time.as_secs_f64()
    }
}

fn report(model: &str, job: &str, measured: f64, predicted: f64) {
    println!("{model}: {job}: measured {measured:.2} s, predicted {predicted:.2} s; {:.2} times", measured / predicted);
}

pub fn run() {
    for case in cases() {
        report(case.model, &case.flags(), Scratch::generated(&case.flags()).1.seconds, case.predicted_seconds());
    }
    report_check("every position of 14x14", "--box 14x14", "verify --exhaustive --threads 2");
    report_check("the digests of 19x20 by rows", "--box 19x20 --method rows", "verify --threads 2");
}

fn report_check(name: &str, bound: &str, words: &str) {
    let (table, _) = Scratch::generated(bound);
    let plan = table.output(&format!("{words} --dry-run"));
    let seconds = |step: &str| step.split_once(" second")?.0.parse::<f64>().ok();
    let predicted = plan.split("roughly ").filter_map(seconds).last().expect("the check takes seconds");
    report("verify", name, measure(&mut table.chomp(words)).seconds, predicted);
}

/// Why `query --solve` has a solver for wins alone, beside the one for values.
pub fn solve() {
    let with =
        |flags: &'static str| move || measure(&mut Scratch::new().chomp(&format!("query 13^12,12 --solve{flags}")));
    let [wins, values] = best_of_three([&with(" --outcome-only"), &with("")]);
    println!("within 13x13: wins alone {wins}; values {values}; {:.0} times as long", values.seconds / wins.seconds);
}
