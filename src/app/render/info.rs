//! What a table says of itself, as text, CSV or JSON.

use super::to_json;
use crate::app::advice::generate_command;
use crate::game::Bound;
use crate::run::Reading;
use crate::table::info::Info;
use crate::table::{Layer, whole_digest};
use crate::text::digest_text;
use crate::text::{bytes, grouped, time};
use serde::Serialize;
use serde_json::{Value, json};
use std::path::Path;

#[derive(Serialize)]
struct InfoJson {
    format_version: u32,
    game: &'static str,
    complete: bool,
    positions: u64,
    losing: u64,
    bytes: u64,
    dimensions: usize,
    #[serde(rename = "box")]
    sides: Option<Vec<u32>>,
    max_squares: Option<u32>,
    engine: &'static str,
    digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    growth: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    generating: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layers: Option<Vec<LayerJson>>,
}

#[derive(Serialize)]
struct LayerJson {
    squares: u32,
    positions: u64,
    losing: u64,
    digest: String,
}

fn sides(bound: &Bound) -> Option<Vec<u32>> {
    Some(bound.sides.clone()).filter(|sides| !sides.is_empty())
}

fn totals(info: &Info) -> [u64; 2] {
    info.layers.iter().fold([0; 2], |[positions, losing], layer| [positions + layer.positions, losing + layer.losing])
}

/// `running` is the reading of a generator that is at work.
pub fn json(info: &Info, running: Option<Reading>, with_layers: bool) -> String {
    let bound = &info.bound;
    let [positions, losing] = totals(info);
    let layer = |&Layer { squares, positions, losing, digest }: &Layer| LayerJson {
        squares,
        positions,
        losing,
        digest: format!("{digest:016x}"),
    };
    to_json(&InfoJson {
        format_version: info.format_version,
        game: bound.family.name(),
        complete: info.committed_layers == bound.last_layer(),
        positions,
        losing,
        bytes: info.bytes,
        dimensions: bound.dimensions(),
        sides: sides(bound),
        max_squares: bound.squares,
        engine: info.method,
        digest: digest_text(whole_digest(&info.layers)),
        values: info.values.as_ref().map(|values| {
let bound = &values.bound;
let digest = digest_text(whole_digest(&values.layers));
            let complete = values.committed_layers == bound.last_layer();
            json!({ "box": sides(bound), "max_squares": bound.squares, "complete": complete, "bytes": values.bytes, "digest": digest })
        }),
        growth: info.growth.as_ref().map(|growth| {
            json!({ "box": sides(&growth.bound), "max_squares": growth.bound.squares, "share_done": growth.share_done, "bytes": growth.bytes })
        }),
        generating: running.map(|reading| json!({ "share_done": reading.share_done, "seconds_left": reading.seconds_left })),
        layers: with_layers.then(|| info.layers.iter().map(layer).collect()),
    })
}

pub fn text(info: &Info, running: Option<Reading>, path: &Path) -> String {
    let bound = &info.bound;
    let [positions, losing] = totals(info);
    let each = |amount: u64| amount as f64 / positions.max(1) as f64;
    let carry_on = |bound| {
        running.map_or_else(|| format!("; carry on with: {}", generate_command(bound, path)), |_| String::new())
    };
    let state = if info.committed_layers == bound.last_layer() {
        "complete".into()
    } else {
        format!("unfinished{}", carry_on(bound))
    };
    let mut lines = vec![
        format!("table      {} (format {})", path.display(), info.format_version),
        format!("game       {}", bound.kind()),
        format!("bound      {bound}"),
        format!("layers     {} of {}, {state}", info.committed_layers, bound.last_layer()),
        format!("positions  {}", grouped(positions)),
        format!("losing     {} ({:.3}%)", grouped(losing), 100.0 * each(losing)),
        format!("on disk    {} ({:.4} bit a position)", bytes(info.bytes), 8.0 * each(info.bytes)),
        format!("digest     {}", digest_text(whole_digest(&info.layers))),
    ];
    lines.extend(info.values.iter().map(|values| {
        let layers = values.committed_layers;
        let last = values.bound.last_layer();
        let digest = digest_text(whole_digest(&values.layers));
        format!("values     {}: {layers} of {last} layers, in {}; digest {digest}", values.bound, bytes(values.bytes))
    }));
    lines.extend(info.growth.iter().map(|growth| {
        let percent = 100.0 * growth.share_done;
        format!(
            "growing    to {}: {percent:.1}% done, in {}{}",
            growth.bound,
            bytes(growth.bytes),
            carry_on(&growth.bound)
        )
    }));
    lines.extend(running.map(|reading| {
        let percent = (100.0 * reading.share_done).floor();
        format!("running    it is being generated: {percent}% done, about {} left", time(reading.seconds_left))
    }));
    if info.unused_bytes > 0 {
        lines.push(format!(
            "replaced   {} of old files; to delete them, run: {}",
            bytes(info.unused_bytes),
            generate_command(bound, path)
        ));
    }
    lines.join("\n") + "\n"
}
