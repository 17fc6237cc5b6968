//! The plan and the status of a search, as text or JSON.

use super::{bars, to_json};
use crate::search::check::CheckPlan;
use crate::search::limit::Limit;
use crate::search::plan::SearchPlan;
use crate::search::status::Status;
use crate::search::{PlannedBox, box_name};
use crate::text::{at_least_bytes, bytes, grouped, joined, time};
use serde_json::json;

fn seconds_of(boxes: &[PlannedBox]) -> f64 {
    boxes.iter().fold(0.0, |sum, planned| sum + planned.seconds())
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
            "box": planned.sides,
            "positions": planned.forecast().positions_left,
            "seconds": planned.seconds(),
            "memory": planned.forecast().cost.memory,
            "least_memory": planned.forecast().cost.least_memory,
            "disk": planned.forecast().cost.passing_disk(),
            "scratch_of_other_ranks": planned.forecast().scratch_of_other_ranks,
            "busy_share": planned.forecast().cost.busy_share,
            "route": planned.route,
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
fn box_lines<'a>(last_heading: &str, boxes: impl Iterator<Item = (&'a PlannedBox, String)>) -> String {
    let line = |[name, positions, time, memory, least, disk, last]: [&str; 7]| {
        format!("{name:<10} {positions:>23} {time:>12} {memory:>11} {least:>11} {disk:>11}  {last}\n")
    };
    let of_box = |(planned, last): (&PlannedBox, String)| {
        let cost = planned.forecast().cost;
        let [memory, disk] = [cost.memory, cost.passing_disk()].map(bytes);
        let least = at_least_bytes(cost.least_memory);
        let positions = grouped(planned.forecast().positions_left);
        line([&box_name(planned.sides), &positions, &time(planned.seconds()), &memory, &least, &disk, &last])
    };
    line(["box", "positions", "time", "memory", "least", "disk", last_heading]) + &String::from_iter(boxes.map(of_box))
}

pub fn plan_text(SearchPlan { boxes, goal, limit, .. }: &SearchPlan) -> String {
    let limit = limit.map_or("", limit_sentence);
    if boxes.is_empty() && limit.is_empty() {
        return format!("There is nothing to search: {goal} is settled already.\n");
    } else if boxes.is_empty() {
        return format!("There is nothing to search: no new box is within reach.\n{limit}");
    }
    let lines = box_lines(
        "new bars",
        boxes.iter().map(|planned| (planned, format!("{:>8}", grouped(planned.new_bars as u64)))),
    );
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

pub fn check_plan_text(CheckPlan { checks, .. }: &CheckPlan) -> String {
    if checks.is_empty() {
        return "There is nothing to check.\n".into();
    }
    let lines = box_lines("route", checks.iter().map(|check| (&check.planned, check.planned.route.clone())));
    format!("{lines}That takes roughly {}.\n", time(checks.iter().map(|check| check.planned.seconds()).sum()))
}

pub fn status_json(status: &Status) -> String {
    let of_box = |(sides, seconds): &([u32; 2], f64)| json!({ "box": sides, "seconds": seconds });
    to_json(&json!({
        "running": status.is_running,
        "goal": status.goal,
        "done": status.done,
        "checked": status.checked,
        "to_do": Vec::from_iter(status.boxes.iter().map(of_box)),
        "share_done": status.share_done,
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
    let mut waiting = &status.boxes[..];
    match status.boxes.first().filter(|_| status.is_running) {
        Some((sides, seconds)) => {
            let percent = (100.0 * status.share_done.unwrap_or(0.0)).floor();
            lines.push(format!("running  {}: {percent}% done, about {} left", box_name(*sides), time(*seconds)));
            waiting = &waiting[1..];
        }
        None if status.is_running => lines.push("running  the plan".into()),
        None if waiting.is_empty() => {}
        None => lines.push("running  nothing: the search has stopped, and the same command carries on".into()),
    }
    if !status.boxes.is_empty() {
        lines.push(format!("to do    {}", list(joined(waiting.iter().map(|&(sides, _)| box_name(sides)), ", "))));
        let time = time(status.seconds_left());
        lines.push(format!("left     {}about {time}", if status.is_running { "" } else { "at most " }));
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
        bars::text(&status.finds)
    };
    format!("{}\n\n{finds}", lines.join("\n"))
}
