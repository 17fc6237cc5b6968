//! Reads the CSV files of results that chomp writes, also after a spreadsheet has saved them again.

use super::cells::{self, Splitter};
use super::columns::name;
use super::lines::Lines;
use super::{is_blank, is_comment};
use crate::error::{Error, Result};
use crate::table::info::Layer;
use crate::text::quoted;
use std::io::Read;
use std::path::Path;

pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    Ok(Box::new(std::fs::File::open(path).map_err(|cause| Error::io(format_args!("read {}", path.display()), cause))?))
}

/// Parses the named cells of each line below the header that has all of `names`.
pub fn read_rows<const N: usize, T>(
    source: Box<dyn Read>,
    label: &str,
    names: [&str; N],
    parse: impl Fn([&str; N]) -> Result<T, String>,
) -> Result<Vec<T>> {
    let failed = |cause| super::read_failure(label, cause);
    let (mut lines, mut splitter, mut header, mut rows) =
        (Lines::new(source).map_err(failed)?, Splitter::new(), None, Vec::new());
    while let Some(line) = lines.next().map_err(failed)? {
        let delimiter = header.map_or_else(
            || cells::delimiter_of(&line.text).or(Some(cells::Delimiter::Spaces)),
            |(_, delimiter)| delimiter,
        );
        let cells = splitter.split(cells::uncommented(&line.text), delimiter);
        let places = names.map(|wanted| cells.iter().position(|cell| name(cell) == name(wanted)));
        if !places.contains(&None) {
            header = Some((places.map(Option::unwrap_or_default), delimiter));
        } else if let Some((places, _)) = header.filter(|_| !is_blank(line.text.trim()) && !is_comment(&line.text)) {
            let row = parse(places.map(|at| cells.get(at).map_or("", String::as_str)));
            rows.push(row.map_err(|cause| Error::bad_input(format!("{label}, line {}: {cause}", line.number)))?);
        }
    }
    if rows.is_empty() {
        return Err(Error::bad_input(format!(
            "{label} has no rows under a header with the columns {}",
            names.join(", ")
        )));
    }
    Ok(rows)
}

pub fn whole_number<T: std::str::FromStr>(cell: &str) -> Result<T, String> {
    cell.parse().map_err(|_| format!("{} is not a whole number in plain digits", quoted(cell)))
}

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
