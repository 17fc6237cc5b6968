//! Turns the prose of a folder that has no `run.json` into a record. It takes only what is certain.

use super::record::{Record, Solving};
use crate::game::{Bound, DIAGRAMS, Family, parse_box};
use crate::method::{Route, Solver, StateForm};
use crate::text::digest_in;

/// The note of a second run that agreed.
pub const CHECK: &str = "check.txt";

pub fn is_of_a_run(command: &str) -> bool {
    command.contains("digest 0x")
}

/// These folders have an empty list in quotes.
pub fn as_they_wrote(csv: &str) -> String {
    csv.replace(",[]", ",\"[]\"")
}

/// From the texts of `command.txt` and of [`CHECK`]. The count of losses, and the values' digest, are left at 0.
pub fn record(command: &str, check: Option<&str>) -> Option<Record> {
    let words = Vec::from_iter(command.lines().next()?.split_whitespace());
    let flag = |name: &str| words.iter().skip_while(|word| **word != name).nth(1).copied();
    let bound = Bound {
        family: flag("--game").and_then(Family::named).unwrap_or_default(),
        sides: flag("--box").and_then(|sides| parse_box(sides).ok()).unwrap_or_default(),
        squares: flag("--squares").and_then(|squares| squares.parse().ok()),
    };
    bound.check().ok()?;
    let is_of_table = words.contains(&"tools/overnight");
    let verdicts = if is_of_table { command } else { "" };
    let was_solved_again_by = |method: &Solver| verdicts.contains(&format!("ok: solving again by {}", method.name()));
    let second_method = [Solver::Blocks, Solver::Rows].into_iter().find(was_solved_again_by);
    let has_few_rows = bound.sorted_sides()[0] <= 4;
    let first_method = match second_method {
        _ if bound.kind() != DIAGRAMS || flag("--method").is_some() || words.contains(&"--no-sieve") => None,
        _ if has_few_rows => Some(Solver::Sieve),
        _ if !is_of_table => Some(Solver::Rows),
        // `verify --recompute` took the method that had not made the table.
        Some(Solver::Blocks) => Some(Solver::Rows),
        Some(_) => Some(Solver::Blocks),
        None => None,
    };
    let first = solving(command, first_method)?;
    let recomputed = second_method.map(|method| Solving { route: Route::by(method), ..first.clone() });
    let checked = check.and_then(|text| solving(text, None)).filter(|second| second.digest == first.digest);
    let values_route = if is_of_table { Route::default() } else { Route::by(Solver::Rows) };
    let has_values = words.contains(&"--values") || words.contains(&"VALUES=1");
    Some(Record {
        is_fresh: command.contains("its search took nothing from the published results"),
        value_solvings: Vec::from_iter(
            has_values.then(|| Solving { version: first.version.clone(), ..Solving::by(values_route, 0) }),
        ),
        ..Record::new(bound, 0, [first].into_iter().chain(recomputed).chain(checked).collect())
    })
}

/// `method` is for a text that names no route.
fn solving(text: &str, method: Option<Solver>) -> Option<Solving> {
    let after = |label: &str| text.lines().rev().find_map(|line| line.strip_prefix(label));
    let parts = Vec::from_iter(after("route: ").and_then(|line| line.split(';').next()).unwrap_or("").split(", "));
    let named = [Solver::Sieve, Solver::Blocks, Solver::Rows].into_iter().find(|method| method.name() == parts[0]);
    let route = Route {
        method: named.or(method),
        is_mirrored: parts.contains(&"mirror image"),
        head_rows: parts.iter().find_map(|part| part.strip_prefix("heads of ")?.parse().ok()),
        state: [StateForm::Lists, StateForm::Strands].into_iter().find(|state| parts.contains(&state.manner())),
    };
    Some(Solving {
        route,
        kernel: parts.iter().find_map(|part| part.strip_suffix(" kernel")).map(String::from),
        version: after("chomp ").map(String::from).filter(|version| !version.contains(' ')),
        cpu_seconds: after("CPU time: ").and_then(|time| time.strip_suffix(" s")?.parse().ok()),
        digest: digest_in(after("digest ")?).ok()?,
    })
}
