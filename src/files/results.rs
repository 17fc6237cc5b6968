//! Reads the CSV files of results that chomp writes, also after a spreadsheet has saved them again.

use super::cells::{self, Splitter, is_blank, is_comment, name};
use super::lines::Lines;
use crate::error::{Error, Result};
use crate::game::{MAX_SIDE, Values};
use crate::research::atlas::Atlas;
use crate::research::bars::Bar;
#[cfg(feature = "app")]
use crate::table::info::Layer;
use crate::text::quoted;
use std::io::Read;
use std::path::{Path, PathBuf};

const REQUIRED: usize = 4;

fn open(path: &Path) -> Result<Box<dyn Read>> {
    Ok(Box::new(std::fs::File::open(path).map_err(|cause| Error::io(format_args!("read {}", path.display()), cause))?))
}

/// The folders of results that have one of these files: `directory` itself, or else those within it, by name.
pub fn folders_with(directory: &Path, names: &[&str]) -> Result<Vec<PathBuf>> {
    let has_one = |folder: &Path| names.iter().any(|name| folder.join(name).is_file());
    if has_one(directory) {
        return Ok(vec![directory.into()]);
    }
    let mut folders = crate::table::directory::entries(directory)?;
    folders.retain(|folder| has_one(folder));
    folders.sort_unstable();
    Ok(folders)
}

/// Parses the named cells of each line below the header that has the first four of `names`. The others may be empty.
fn read_rows<const N: usize, T>(
    source: Box<dyn Read>,
    label: &str,
    names: [&str; N],
    parse: impl Fn([&str; N]) -> Result<T, String>,
) -> Result<Vec<T>> {
    let failed = |cause| super::read_failure(label, cause);
    let mut lines = Lines::new(source).map_err(failed)?;
    let mut splitter = Splitter::new();
    let mut header = None;
    let mut rows = Vec::new();
    while let Some(line) = lines.next().map_err(failed)? {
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

#[cfg(feature = "app")]
pub fn read_layers(path: &Path) -> Result<Vec<Layer>> {
    let parse = |[squares, positions, losing, digest]: [&str; 4]| {
        let digits = digest.strip_prefix("0x").or(digest.strip_prefix("0X")).unwrap_or(digest);
        let digest = u64::from_str_radix(digits, 16)
            .ok()
            .filter(|_| digits.len() == 16)
            .ok_or_else(|| format!("{} is not a digest of 16 hexadecimal digits", quoted(digest)))?;
        Ok(Layer {
            squares: whole_number(squares)?,
            positions: whole_number(positions)?,
            losing: whole_number(losing)?,
            digest,
        })
    };
    let mut layers =
        read_rows(open(path)?, &path.display().to_string(), ["squares", "positions", "losing", "digest"], parse)?;
    layers.sort_by_key(|layer| layer.squares);
    layers.dedup();
    if layers[0].squares != 1 {
        return Err(Error::bad_input(format!("{} must start at the layer of 1 square", path.display())));
    }
    Ok(layers)
}

/// A list as `bars --format csv` writes it. A bar with more rows than columns is turned.
pub fn read_bars(source: Box<dyn Read>, label: &str) -> Result<Vec<Bar>> {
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
        let values = (!grundy.is_empty())
            .then(|| Ok::<_, String>(Values { grundy: whole_number(grundy)?, distance: whole_number(distance)? }));
        Ok(Bar::new(&[rows.min(cols), rows.max(cols)], moves).with_values(values.transpose()?))
    };
    read_rows(source, label, ["rows", "cols", "winning_moves", "moves", "grundy", "distance"], parse)
}

/// The list of all bars in a folder of results.
pub const BARS: &str = "bars.csv";
/// In its place, a list from which the bars with one winning move are left out, but for the largest.
pub const ABRIDGED_BARS: &str = "several.csv";
pub const LAYERS: &str = "layers.csv";

/// Adds a list of bars, a run's folder, or each in a folder of those. Returns false if `source` is none of these.
pub fn add_to_atlas(atlas: &mut Atlas, source: &Path) -> Result<bool> {
    let list_in =
        |folder: PathBuf| Some(folder.join(BARS)).filter(|list| list.is_file()).unwrap_or(folder.join(ABRIDGED_BARS));
    let lists = if source.exists() && !source.is_dir() {
        vec![source.into()]
    } else {
        folders_with(source, &[BARS, ABRIDGED_BARS])?.into_iter().map(list_in).collect()
    };
    for list in &lists {
        let label = list.display().to_string();
        if lists.len() == 1 || !is_of_solids(list)? {
            atlas.add(&label, read_bars(open(list)?, &label)?, list.ends_with(ABRIDGED_BARS))?;
        }
    }
    Ok(!lists.is_empty())
}

/// A folder of runs may have some in more dimensions.
fn is_of_solids(list: &Path) -> Result<bool> {
    let source = open(list)?;
    let first = Lines::new(source).and_then(|mut lines| lines.next());
    let first = first.map_err(|cause| super::read_failure(&list.display().to_string(), cause))?;
    Ok(first.is_some_and(|line| line.text.starts_with("box,")))
}
