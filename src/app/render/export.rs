//! Writes losing positions out as text.

use super::board::Shown;
use crate::bound::Game;
use crate::error::Result;
use crate::method::Extent;
use crate::position::Solid;
use crate::table::losing::{self, Filter};
use crate::table::view::View;
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A position and its squares on each line, under a header
    Csv,
    /// The same as JSON lines
    Jsonl,
    /// An OEIS b-file: how many positions lose, for each number of squares
    Bfile,
}

/// Blocks are formatted in parallel, in batches of about this many bits, and written in order.
const BATCH_BITS: u64 = 1 << 24;

pub fn write(view: &View, filter: Filter, format: Format, out: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
    filter.check(view.bound())?;
    match format {
        Format::Bfile => return write_counts(view, filter, out),
        Format::Csv => out(b"position,squares\n")?,
        Format::Jsonl => {}
    }
    let mut extents = (1..=filter.last_layer(view)).flat_map(|layer| view.method.extents(layer)).peekable();
    while extents.peek().is_some() {
        let (mut batch, mut bits) = (Vec::new(), 0);
        while let Some(extent) = extents.next_if(|_| bits < BATCH_BITS || batch.len() < rayon::current_num_threads()) {
            bits += extent.size.max(BATCH_BITS >> 10);
            batch.push(extent);
        }
        let texts: Vec<_> =
            batch.into_par_iter().with_max_len(1).map(|extent| lines(view, extent, filter, format)).collect();
        texts.into_iter().try_for_each(|text| out(&text?))?;
    }
    Ok(())
}

fn lines(view: &View, extent: Extent, filter: Filter, format: Format) -> Result<Vec<u8>> {
    let (bound, is_csv) = (view.bound(), format == Format::Csv);
    let sides = bound.reachable_sides();
    // Brackets keep a spreadsheet from reading a position as a number or a date.
    let (start, end) = match format {
        Format::Csv => ("\"[", format!("]\",{}\n", extent.layer)),
        _ if bound.game == Game::Yucky => {
            ("{\"position\":[", format!("],\"squares\":{},\"game\":\"yucky\"}}\n", extent.layer))
        }
        _ if sides.len() > 2 => ("{\"position\":", format!(",\"squares\":{}}}\n", extent.layer)),
        _ => ("{\"position\":[", format!("],\"squares\":{}}}\n", extent.layer)),
    };
    let separator = if is_csv && bound.game == Game::Yucky { b'x' } else { b',' };
    let (mut text, mut digits) = (Vec::new(), itoa::Buffer::new());
    losing::each(view, extent, filter, &mut |shape| {
        text.extend_from_slice(start.as_bytes());
        if sides.len() > 2 {
            let solid = Solid::from_shape(&sides, shape);
            text.extend_from_slice(
                if is_csv { solid.to_string() } else { super::to_json(&solid.json()) }.trim_end().as_bytes(),
            );
        } else {
            for &row in shape {
                match row {
                    0..10 => text.extend_from_slice(&[b'0' + row as u8, separator]),
                    10..100 => text.extend_from_slice(&[b'0' + row as u8 / 10, b'0' + row as u8 % 10, separator]),
                    _ => text.extend(digits.format(row).bytes().chain([separator])),
                }
            }
            text.pop();
        }
        text.extend_from_slice(end.as_bytes());
    })?;
    Ok(text)
}

fn write_counts(view: &View, filter: Filter, out: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let limits = [("rows", filter.max_rows), ("columns", filter.max_cols)];
    let limits: String =
        limits.iter().filter_map(|(name, limit)| limit.map(|limit| format!(", at most {limit} {name}"))).collect();
    out(format!("# Losing positions with n squares, within {}{limits}.\n", view.bound()).as_bytes())?;
    for layer in 1..=filter.last_layer(view) {
        let count_block = |extent| {
            let mut count = 0_u64;
            losing::each(view, extent, filter, &mut |_| count += 1).map(|()| count)
        };
        let count = if filter.limits_sides() || view.method.positions(layer) == 0 {
            view.method.extents(layer).into_par_iter().map(count_block).sum::<Result<u64>>()?
        } else {
            view.record(layer)?.tally.losing
        };
        out(format!("{layer} {count}\n").as_bytes())?;
    }
    Ok(())
}
