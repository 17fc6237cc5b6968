//! The plan and the status of a search, as text or JSON.

use super::{bars, to_json};
use crate::search::status::Status;
use crate::search::{PlannedBox, box_name};
use crate::text::{at_least_bytes, bytes, grouped, joined, time};
use serde_json::json;

fn seconds_of(boxes: &[PlannedBox]) -> f64 {
    boxes.iter().fold(0.0, |sum, planned| sum + planned.seconds())
}

pub fn plan_json(boxes: &[PlannedBox], squares: Option<u32>) -> String {
    let of_box = |planned: &PlannedBox| {
        json!({
            "box": planned.sides,
            "positions": planned.forecast.positions_left,
            "seconds": planned.seconds(),
            "memory": planned.forecast.cost.memory,
            "least_memory": planned.forecast.cost.least_memory,
            "disk": planned.forecast.cost.passing_disk(),
            "scratch_of_other_ranks": planned.forecast.scratch_of_other_ranks,
            "busy_share": planned.forecast.cost.busy_share,
            "fits": planned.check_fits().is_ok(),
        })
    };
    to_json(
        &json!({ "squares": squares, "seconds": seconds_of(boxes), "boxes": Vec::from_iter(boxes.iter().map(of_box)) }),
    )
}

pub fn plan_text(boxes: &[PlannedBox], squares: Option<u32>) -> String {
    let goal =
        squares.map_or("the goal".into(), |squares| format!("every bar of up to {} squares", grouped(squares.into())));
    if boxes.is_empty() {
        return format!("There is nothing to search: {goal} is settled already.\n");
    }
    let line = |[name, positions, time, memory, least, disk]: [&str; 6]| {
        format!("{name:<10} {positions:>23} {time:>12} {memory:>11} {least:>11} {disk:>11}\n")
    };
    let of_box = |planned: &PlannedBox| {
        let [memory, disk] = [planned.forecast.cost.memory, planned.forecast.cost.passing_disk()].map(bytes);
        let least = at_least_bytes(planned.forecast.cost.least_memory);
        let positions = grouped(planned.forecast.positions_left);
        line([&box_name(planned.sides), &positions, &time(planned.seconds()), &memory, &least, &disk])
    };
    let header = line(["box", "positions", "time", "memory", "least", "disk"]);
    let scratch = boxes.iter().filter_map(|planned| planned.forecast.scratch_of_other_ranks).max();
    let scratch = scratch.map(|scratch| format!("Each other rank needs up to {} of scratch.\n", bytes(scratch)));
    let scratch = scratch.unwrap_or_default();
    format!(
        "{header}{}{scratch}That settles {goal}, in roughly {}.\n",
        String::from_iter(boxes.iter().map(of_box)),
        time(seconds_of(boxes))
    )
}

pub fn status_json(status: &Status) -> String {
    let of_box = |(sides, seconds): &([u32; 2], f64)| json!({ "box": sides, "seconds": seconds });
    to_json(&json!({
        "running": status.is_running,
        "goal": status.goal,
        "done": status.done,
        "to_do": Vec::from_iter(status.boxes.iter().map(of_box)),
        "share_done": status.share_done,
        "seconds_left": status.seconds_left(),
        "squares": status.squares,
        "finds": Vec::from_iter(status.finds.iter().map(bars::bar_json)),
    }))
}

pub fn status_text(status: &Status) -> String {
    let list = |names: String| if names.is_empty() { "nothing".into() } else { names };
    let mut lines = Vec::from_iter(status.goal.iter().map(|goal| format!("goal     {goal}")));
    lines.push(format!("done     {}", list(joined(&status.done, ", "))));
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
    lines.push(format!("proved   every bar of up to {} squares, {others}", grouped(status.squares)));
    let finds = if status.finds.is_empty() {
        "No bar with several winning moves so far.\n".into()
    } else {
        bars::text(&status.finds)
    };
    format!("{}\n\n{finds}", lines.join("\n"))
}
