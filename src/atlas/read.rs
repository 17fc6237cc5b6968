//! Reads the CSV files of results that chomp writes, also after a spreadsheet has saved them again.

use super::bar::{Bar, BarList, Sides};

use crate::error::{Error, Result};
use crate::files::cells::{self, name};
use crate::files::{Lines, Splitter, is_blank, is_comment, read_failure};
use crate::game::{LossSummary, LossesBySize, MAX_SIDE, Values, parse_box};
use crate::table::Layer;
use crate::text::{digest_in, quoted};
use std::io::Read;

const REQUIRED: usize = 4;

/// Starts the last line of a list that leaves bars out, and is followed by boxes. A list that is cut claims nothing.
pub const ABRIDGED: &str = "# Each bar that is not listed has one winning move within:";

/// Parses the named cells of each line below the header that has the first four of `names`. The others may be empty.
fn read_rows<const N: usize, T>(
    source: impl Read,
    label: &str,
    names: [&str; N],
    parse: impl Fn([&str; N]) -> Result<T, String>,
    mut on_comment: impl FnMut(&str),
) -> Result<Vec<T>> {
    let failed = |cause| read_failure(label, cause);
    let mut lines = Lines::new(Box::new(source)).map_err(failed)?;
    let mut splitter = Splitter::new();
    let mut header = None;
    let mut rows = Vec::new();
    while let Some(line) = lines.next().map_err(failed)? {
        if is_comment(&line.text) {
            on_comment(&line.text);
        }
        let delimiter = header.map_or_else(
            || cells::delimiter_of(&line.text).or(Some(cells::Delimiter::Spaces)),
            |(_, delimiter)| delimiter,
        );
        let cells = splitter.split(cells::uncommented(&line.text), delimiter);
        let places = names.map(|wanted| cells.iter().position(|cell| name(cell) == name(wanted)));
        if !places[..REQUIRED].contains(&None) {
            header = Some((places.map(|place| place.unwrap_or(usize::MAX)), delimiter));
        } else if let Some((places, _)) = header.filter(|_| !is_blank(line.text.trim()) && !is_comment(&line.text)) {
            let row = parse(places.map(|at| cells.get(at).map_or("", String::as_str)));
            rows.push(row.map_err(|cause| Error::bad_input(format!("{label}, line {}: {cause}", line.number)))?);
        }
    }
    if rows.is_empty() {
        return Err(Error::bad_input(format!(
            "{label} has no rows under a header with the columns {}",
            names[..REQUIRED].join(", ")
        )));
    }
    Ok(rows)
}

fn whole_number<T: std::str::FromStr>(cell: &str) -> Result<T, String> {
    cell.parse().map_err(|_| format!("{} is not a whole number in plain digits", quoted(cell)))
}

pub fn read_sizes(source: impl Read, label: &str) -> Result<LossesBySize> {
    let parse = |[rows, cols, losing, digest]: [&str; 4]| {
        let summary = LossSummary { losing: whole_number(losing)?, digest: digest_in(digest)? };
        Ok(([whole_number(rows)?, whole_number(cols)?], summary))
    };
    let sizes = read_rows(source, label, ["rows", "cols", "losing", "digest"], parse, |_| {})?;
    Ok(LossesBySize(sizes.into_iter().collect()))
}

pub fn read_layers(source: impl Read, label: &str) -> Result<Vec<Layer>> {
    let parse = |[squares, positions, losing, digest]: [&str; 4]| {
        Ok(Layer {
            squares: whole_number(squares)?,
            positions: whole_number(positions)?,
            losing: whole_number(losing)?,
            digest: digest_in(digest)?,
        })
    };
    let mut layers = read_rows(source, label, ["squares", "positions", "losing", "digest"], parse, |_| {})?;
    layers.sort_by_key(|layer| layer.squares);
    layers.dedup();
    if layers[0].squares != 1 {
        return Err(Error::bad_input(format!("{label} must start at the layer of 1 square")));
    }
    Ok(layers)
}

/// A list as `bars --format csv` writes it. A bar with more rows than columns is turned.
pub fn read_bars(source: impl Read, label: &str) -> Result<BarList> {
    let parse = |[rows, cols, count, moves, grundy, distance]: [&str; 6]| {
        let rows: u32 = whole_number(rows)?;
        let cols: u32 = whole_number(cols)?;
        let count: usize = whole_number(count)?;
        let numbers = moves
            .split(|symbol: char| symbol.is_whitespace() || "[](),;".contains(symbol))
            .filter(|part| !part.is_empty());
        let mut moves: Vec<Vec<u32>> =
            numbers.map(whole_number).collect::<Result<Vec<u32>, _>>()?.chunks(2).map(<[u32]>::to_vec).collect();
        let is_bite = |bite: &Vec<u32>| matches!(bite[..], [row, col] if (1..=rows).contains(&row) && (1..=cols).contains(&col) && row + col > 2);
        if [rows, cols].iter().any(|side| !(1..=MAX_SIDE).contains(side))
            || moves.len() != count
            || !moves.iter().all(is_bite)
        {
            return Err(format!("its moves are not {count} bites of a bar {rows}x{cols}"));
        } else if rows > cols {
            moves.iter_mut().for_each(|bite| bite.reverse());
        }
        moves.sort_unstable();
        // From what the later of two such bites leaves, the earlier would be a move from one loss to another.
        if let Some(pair) = moves.windows(2).find(|pair| pair[0][1] <= pair[1][1]) {
            let [first, second] = [0, 1].map(|at| crate::text::joined(&pair[at], ","));
            return Err(format!(
                "({first}) and ({second}) cannot both win: what one leaves can be bitten to what the other leaves"
            ));
        } else if moves.is_empty() && rows.max(cols) > 1 {
            return Err("it has no winning move, and every bar but 1x1 has one".into());
        }
        let values = (!grundy.is_empty())
            .then(|| Ok::<_, String>(Values { grundy: whole_number(grundy)?, distance: whole_number(distance)? }));
        Ok(Bar::new(&[rows.min(cols), rows.max(cols)], moves).with_values(values.transpose()?))
    };
    let mut abridged_within = Vec::new();
    let on_comment = |comment: &str| {
        let words = comment.split_once(ABRIDGED).map_or("", |(_, boxes)| boxes).split([' ', ',', ';', '\t', '"']);
        let boxes = words.filter_map(|word| <Sides>::try_from(parse_box(word).ok()?).ok());
        abridged_within.extend(boxes.map(|[rows, cols]| [rows.min(cols), rows.max(cols)]));
    };
    let bars =
        read_rows(source, label, ["rows", "cols", "winning_moves", "moves", "grundy", "distance"], parse, on_comment)?;
    Ok(BarList { bars, abridged_within })
}
