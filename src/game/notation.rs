//! Reads every written form of a position.

use super::endless::Endless;
use super::ordinal::Ordinal;
use super::solid::{Cell, Solid};
use super::written::{EMPTY, Length, Run, Written, from_runs, too_long};
use super::{MAX_DIMENSIONS, MAX_SIDE, Position};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::text::{grouped, quoted};

/// The longest position text or input line, in bytes.
pub const MAX_TEXT: usize = 65_536;

const MIXED_PLUS: &str = "it mixes + with other separators";
pub fn parse(text: &str) -> Result<Written> {
    if let Some(rows) = falling_rows(text) {
        return Ok(Written::Finite(Position::from_valid(rows)));
    }
    read(text).map_err(|cause| {
        let message = format!("{} is not a position: {cause}", quoted(text));
        if cause == MIXED_PLUS {
            Error::with_remedy(ErrorKind::BadInput, message, Remedy::AskForSum)
        } else {
            Error::bad_input(message)
        }
    })
}

/// The commonest form, read quickly: `5,5,3`, `[5, 5, 3]` or `5 5 3 0`. All else is left to [`read`].
fn falling_rows(text: &str) -> Option<Vec<u32>> {
    let list = text.strip_prefix('[').and_then(|inside| inside.strip_suffix(']')).unwrap_or(text).as_bytes();
    let mut rows = Vec::with_capacity(list.len().min(MAX_TEXT) / 2 + 1);
    let mut length = None;
    let mut last = b' ';
    for &byte in list.iter().chain(b",") {
        match (byte, length) {
            (b'0'..=b'9', None | Some(..=MAX_SIDE)) => length = Some(length.unwrap_or(0) * 10 + u32::from(byte - b'0')),
            (b',' | b' ', Some(_)) => rows.extend(length.take()),
            (b' ', None) if last == b',' => {}
            _ => return None,
        }
        last = byte;
    }
    let is_sound = text.len() <= MAX_TEXT && rows.is_sorted_by(|a, b| a >= b) && (1..=MAX_SIDE).contains(rows.first()?);
    rows.truncate(rows.partition_point(|&length| length > 0));
    is_sound.then_some(rows)
}

/// A whole number as a spreadsheet or NumPy writes it, such as `5.0` or `5.000e+00`, in plain digits. `None` for all
/// else: `5.000` may be five thousand. An error if digits may have been rounded away.
pub fn plain_number(text: &str) -> Option<Result<String, String>> {
    let (mantissa, exponent) =
        text.split_once(['e', 'E']).map_or((text, None), |(mantissa, exponent)| (mantissa, Some(exponent)));
    let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    if exponent.map_or(!(1..=2).contains(&decimals), |exponent| !exponent.starts_with('+')) {
        return None;
    }
    let number = text.parse::<f64>().ok().filter(|number| number.fract() == 0.0)?;
    Some(if exponent.and_then(|exponent| exponent.parse().ok()).is_some_and(|exponent: usize| exponent > decimals) {
        Err(format!("{} has been rounded, so digits may have been lost. Save the numbers in full", quoted(text)))
    } else {
        Ok(number.to_string())
    })
}

fn with_plain_numbers(text: &str) -> Result<String, String> {
    let is_edge = |symbol: char| symbol.is_whitespace() || ",;()[]{}x/".contains(symbol);
    let plain = |piece: &str| {
        let word = piece.trim_end_matches(is_edge);
        plain_number(word).map_or(Ok(piece.into()), |number| Ok(number? + &piece[word.len()..]))
    };
    text.split_inclusive(is_edge).map(plain).collect()
}

/// SymPy's form: each part with how often it occurs, in any order.
fn counted_parts(text: &str) -> Result<Written, String> {
    let counted = |item: &str| {
        let (part, count) = item
            .split_once(':')
            .ok_or_else(|| format!("{} is not a part and its count, such as 2: 3", quoted(item)))?;
        Ok(Run { length: Length::Finite(number(part.trim())?), count: Length::Finite(number(count.trim())?) })
    };
    let mut runs =
        text.split(',').filter(|item| !item.trim().is_empty()).map(counted).collect::<Result<Vec<_>, String>>()?;
    runs.sort_by_key(|run| std::cmp::Reverse(run.length));
    from_runs(runs)
}

/// `5+5+3` is one position, but a plus sign among other separators joins several.
fn check_plus(text: &str) -> Result<(), String> {
    let has_parts =
        |term: &str| term.trim().contains(|symbol: char| symbol.is_whitespace() || ",;x×*/".contains(symbol));
    let is_ordinal = text.contains('w') && text.contains(['x', '×', '*']);
    if text.contains('+') && !is_ordinal && text.trim_end_matches([',', ';']).split('+').any(has_parts) {
        return Err(MIXED_PLUS.into());
    }
    Ok(())
}

/// The sides of a finite box, such as `6x13` or `2x2x2`.
pub fn parse_box(text: &str) -> Result<Vec<u32>> {
    let normal = normalised(text);
    let sides: Result<Vec<u32>, String> = match split_sides(&normal) {
        sides if sides.len() < 2 => Err("write its sides with an x between, as in 6x13".into()),
        sides => sides.into_iter().map(number).collect(),
    };
    sides.map_err(|cause| Error::bad_input(format!("{} is not a box: {cause}", quoted(text))))
}

fn normalised(text: &str) -> String {
    text.trim().to_lowercase().replace("infinity", "w").replace("inf", "w").replace(['ω', '∞'], "w")
}

fn read(text: &str) -> Result<Written, String> {
    if text.len() > MAX_TEXT {
        return Err(format!("it is longer than {} bytes. Repeat rows with ^, as in 13^4", grouped(MAX_TEXT as u64)));
    }
    let text = with_plain_numbers(&normalised(text))?;
    if text.starts_with('{') && text.contains(':') {
        return counted_parts(unbracketed(&text));
    }
    let text = unbracketed(&text);
    check_plus(text)?;
    let sides = split_sides(text);
    if sides.len() > 2 && text.contains('w') {
        ordinal_box(&sides)
    } else if sides.len() > 2 {
        Solid::whole(&sides.into_iter().map(number).collect::<Result<Vec<_>, _>>()?).map(Written::Solid)
    } else if let [rows, cols] = sides[..] {
        bar(side(rows)?, side(cols)?)
    } else if text.contains('/') {
        let depth = text.split(|symbol| symbol != '/').map(str::len).max().unwrap_or(1);
        if depth + 2 > MAX_DIMENSIONS {
            return Err(format!("it may have at most {MAX_DIMENSIONS} dimensions"));
        }
        Solid::from_columns(columns(text, depth, &[])?).map(Written::Solid)
    } else {
        let tight = crate::text::joined(text.split('^').map(str::trim), "^");
        from_runs(items(&tight)?.into_iter().map(run).collect::<Result<_, _>>()?)
    }
}

fn unbracketed(text: &str) -> &str {
    let inside = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    let is_one_group = |inside: &&str| inside.find(')').unwrap_or(usize::MAX) >= inside.find('(').unwrap_or(usize::MAX);
    [('(', ')'), ('[', ']'), ('{', '}')].into_iter().find_map(inside).filter(is_one_group).unwrap_or(text).trim()
}

/// Splits at each times sign outside brackets. Beside an `x`, a `*` belongs to an ordinal: `2 x w*2`.
fn split_sides(text: &str) -> Vec<&str> {
    let star_splits = !(text.contains('w') && text.contains(['x', '×']));
    let mut depth = 0;
    let is_times = |symbol| {
        depth += i32::from(symbol == '(') - i32::from(symbol == ')');
        depth == 0 && (symbol == 'x' || symbol == '×' || symbol == '*' && star_splits)
    };
    text.split(is_times).map(str::trim).collect()
}

fn items(list: &str) -> Result<Vec<&str>, String> {
    let list = list.trim_end_matches(|c: char| c == ',' || c == ';' || c.is_whitespace());
    if !list.is_empty() && list.split([',', ';', '+']).any(|item| item.trim().is_empty()) {
        return Err("a number is missing beside a separator".into());
    }
    Ok(list.split([',', ';', '+']).flat_map(str::split_whitespace).collect())
}

/// Rows of heights, parted by one `/`; planes of them by two, and so on up to `depth`.
fn columns(text: &str, depth: usize, prefix: &[u32]) -> Result<Vec<(Cell, u32)>, String> {
    let place = |coordinate: u32| [prefix, &[coordinate]].concat();
    if depth == 0 {
        return (1..).zip(items(text)?).map(|(at, height)| Ok((place(at), number(height)?))).collect();
    }
    let separator = "/".repeat(depth);
    let parts = (1..).zip(text.split(&separator)).map(|(at, part)| columns(part, depth - 1, &place(at)));
    Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
}

fn number(text: &str) -> Result<u32, String> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if is_digits(text) {
        text.parse().ok().filter(|&number| number <= MAX_SIDE).ok_or_else(too_long)
    } else if text.contains(char::REPLACEMENT_CHARACTER) {
        Err("it has a byte that is not UTF-8 text. Save the file as UTF-8".into())
    } else if text.strip_prefix(['-', '−']).is_some_and(is_digits) {
        Err("a length cannot be negative".into())
    } else {
        Err(format!("{} is not a whole number. Write row lengths (5,5,3) or a bar (6x13)", quoted(text)))
    }
}

fn run(item: &str) -> Result<Run, String> {
    let read = |text| if text == "w" { Ok(Length::Omega) } else { number(text).map(Length::Finite) };
    let (length, count) = item.split_once('^').unwrap_or((item, "1"));
    Ok(Run { length: read(length)?, count: read(count)? })
}

fn side(text: &str) -> Result<Ordinal, String> {
    if !text.contains('w') {
        return number(text).map(|number| Ordinal::finite(number.into()));
    }
    Ordinal::parse(text).ok_or_else(|| format!("{} is not an ordinal such as w, (w+1), (w*2) or w^2", quoted(text)))
}

fn ordinal_box(sides: &[&str]) -> Result<Written, String> {
    let sides = sides.iter().copied().map(side).collect::<Result<Vec<_>, _>>()?;
    if sides.len() > MAX_DIMENSIONS {
        Err(format!("a box may have at most {MAX_DIMENSIONS} dimensions"))
    } else if sides.iter().any(|side| side.as_finite() == Some(0)) {
        Err(EMPTY.into())
    } else if sides.iter().all(|side| side.as_finite().is_some()) {
        Err("write its finite sides in digits".into())
    } else {
        Ok(Written::OrdinalBox(sides))
    }
}

fn bar(rows: Ordinal, cols: Ordinal) -> Result<Written, String> {
    let length = |side: &Ordinal| match side.as_finite() {
        Some(0) => Err(EMPTY.to_string()),
        Some(number) => u32::try_from(number).map(|number| Some(Length::Finite(number))).map_err(|_| too_long()),
        None => Ok((*side == Ordinal::omega()).then_some(Length::Omega)),
    };
    match (length(&rows)?, length(&cols)?) {
        (Some(count), Some(length)) => from_runs(vec![Run { length, count }]),
        _ => Ok(Written::OrdinalBox(vec![rows, cols])),
    }
}

impl std::str::FromStr for Position {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text)?.into_position()
    }
}

impl std::str::FromStr for Solid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text)?.into_solid()
    }
}

impl std::str::FromStr for Endless {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(&parse(text)?).ok_or_else(|| Error::bad_input("this needs an infinite position, such as 3xw"))
    }
}
