//! The plan and the status of a search, as text or JSON.

use super::{bars, to_json};
use crate::files::Sheet;
use crate::run::Forecast;
use crate::search::agenda::Pending;
use crate::search::check::CheckPlan;
use crate::search::limit::Limit;
use crate::search::plan::SearchPlan;
use crate::search::status::Status;
use crate::search::{PlannedBox, box_name};
use crate::text::{at_least_bytes, bytes, grouped, joined, time};
use serde_json::{Value, json};

fn seconds_of(boxes: &[PlannedBox]) -> f64 {
    boxes.iter().fold(0.0, |sum, planned| sum + planned.seconds())
}

fn route(planned: &PlannedBox) -> String {
    format!("{}, {} kernel", planned.route, planned.kernel)
}

fn limit_name(limit: Limit) -> &'static str {
    match limit {
        Limit::Time => "time",
        Limit::Memory => "memory",
        Limit::Disk => "disk",
        Limit::Size => "size",
    }
}

fn limit_sentence(limit: Limit) -> &'static str {
    match limit {
        Limit::Time => "The time is what limits it.\n",
        Limit::Memory => "Memory is what limits it: --memory plans for more.\n",
        Limit::Disk => "The disk is what limits it: --disk plans for more.\n",
        Limit::Size => "The next box is too large for chomp, on any machine.\n",
    }
}

pub fn plan_json(SearchPlan { boxes, squares, limit, .. }: &SearchPlan) -> String {
    let of_box = |planned: &PlannedBox| {
        json!({
            "box": planned.entry.sides, "is_check": planned.entry.is_check,
            "positions": planned.forecast().positions_left,
            "seconds": planned.seconds(),
            "memory": planned.forecast().cost.memory,
            "least_memory": planned.forecast().cost.least_memory,
            "disk": planned.forecast().cost.passing_disk(),
            "scratch_of_other_ranks": planned.forecast().scratch_of_other_ranks,
            "busy_share": planned.forecast().cost.busy_share,
            "route": route(planned),
            "new_bars": planned.new_bars,
            "fits": planned.check_fits().is_ok(),
        })
    };
    to_json(&json!({
        "squares": squares,
        "seconds": seconds_of(boxes),
        "boxes": Vec::from_iter(boxes.iter().map(of_box)),
        "new_bars": boxes.iter().map(|planned| planned.new_bars).sum::<usize>(),
        "limit": limit.map(limit_name),
    }))
}

/// A line for each box, with one more cell at its end.
fn box_lines(boxes: &[PlannedBox], last_heading: &str, last_cell: fn(&PlannedBox) -> Value) -> String {
    let row = |planned: &PlannedBox| {
        let Forecast { cost, positions_left, .. } = *planned.forecast();
        let cells = [
            planned.entry.to_string(),
            grouped(positions_left),
            time(planned.seconds()),
            bytes(cost.memory),
            at_least_bytes(cost.least_memory),
            bytes(cost.passing_disk()),
        ];
        cells.into_iter().map(Value::from).chain([last_cell(planned)]).collect()
    };
    Sheet::new(["box", "positions", "time", "memory", "least", "disk", last_heading], boxes.iter().map(row)).text()
}

pub fn plan_text(SearchPlan { boxes, aim, limit, .. }: &SearchPlan) -> String {
    let goal = &aim.in_words;
    let limit = limit.map_or("", limit_sentence);
    if boxes.is_empty() && limit.is_empty() {
        return format!("There is nothing to search: {goal} is settled already. --fresh solves it anew.\n");
    } else if boxes.is_empty() {
        return format!("There is nothing to search: no new box is within reach.\n{limit}");
    }
    let lines = box_lines(boxes, "new bars", |planned| planned.new_bars.into());
    let scratch =
        boxes.iter().filter_map(|planned| planned.forecast().scratch_of_other_ranks).max().filter(|&most| most > 0);
    let scratch = scratch.map(|scratch| format!("Each other rank needs up to {} of scratch.\n", bytes(scratch)));
    let scratch = scratch.unwrap_or_default();
    let new_bars = grouped(boxes.iter().map(|planned| planned.new_bars as u64).sum());
    format!(
        "{lines}{scratch}That settles {goal}, in roughly {}. New bars: {new_bars}.\n{limit}",
        time(seconds_of(boxes))
    )
}

pub fn check_plan_text(CheckPlan { boxes, .. }: &CheckPlan) -> String {
    if boxes.is_empty() {
        return "There is nothing to check.\n".into();
    }
    format!(
        "{}That takes roughly {}.\n",
        box_lines(boxes, "route", |planned| route(planned).into()),
        time(seconds_of(boxes))
    )
}

pub fn status_json(status: &Status) -> String {
    let of_box = |&Pending { entry, seconds, share_done }: &Pending| json!({ "box": entry.sides, "is_check": entry.is_check, "seconds": seconds, "share_done": share_done });
    to_json(&json!({
        "running": status.is_running,
        "goal": status.goal,
        "done": status.done,
        "checked": status.checked,
        "to_do": Vec::from_iter(status.entries.iter().map(of_box)),
        "share_done": status.entries.first().filter(|_| status.is_running).map(|pending| pending.share_done),
        "seconds_left": status.seconds_left(),
        "squares": status.squares,
        "proved_squares": status.proved_squares,
        "finds": Vec::from_iter(status.finds.iter().map(bars::bar_json)),
        "new_finds": status.new_finds(),
    }))
}

pub fn status_text(status: &Status) -> String {
    let list = |names: String| if names.is_empty() { "nothing".into() } else { names };
    let mut lines = Vec::from_iter(status.goal.iter().map(|goal| format!("goal     {goal}")));
    lines.push(format!("done     {}", list(joined(&status.done, ", "))));
    lines.push(format!("checked  {}", list(joined(&status.checked, ", "))));
    let percent = |pending: &Pending| (100.0 * pending.share_done).floor();
    let with_share = |pending: &Pending| match pending.share_done > 0.0 {
        true => format!("{} ({}% done)", pending.entry, percent(pending)),
        false => pending.entry.to_string(),
    };
    let mut waiting = &status.entries[..];
    match status.entries.first().filter(|_| status.is_running) {
        Some(pending) => {
            lines.push(format!(
                "running  {}: {}% done, about {} left",
                pending.entry,
                percent(pending),
                time(pending.seconds)
            ));
            waiting = &waiting[1..];
        }
        None if status.is_running => lines.push("running  the plan".into()),
        None if waiting.is_empty() => {}
        None => lines
            .push("running  nothing: the search has stopped, and chomp search with only its --out carries on".into()),
    }
    if !status.entries.is_empty() {
        lines.push(format!("to do    {}", list(joined(waiting.iter().map(with_share), ", "))));
        lines.push(format!("left     about {}", time(status.seconds_left())));
    }
    let others = if status.is_fresh { "by this search alone" } else { "with the published results" };
    lines.push(format!("solved   every bar of up to {} squares, {others}", grouped(status.squares)));
    lines.push(format!(
        "proved   every bar of up to {} squares, by theorems or two runs",
        grouped(status.proved_squares)
    ));
    let new_finds = joined(status.new_finds().into_iter().map(box_name), ", ");
    if !new_finds.is_empty() {
        lines.push(format!("new      {new_finds}: found here, and not in the published results"));
    }
    let finds = if status.finds.is_empty() {
        "No bar with several winning moves so far.\n".into()
    } else {
        bars::sheet(&status.finds).text()
    };
    format!("{}\n\n{finds}", lines.join("\n"))
}
