//! Says, in terms of commands and flags, what to do about an error.

use crate::bound::Bound;
use crate::error::{Cause, Error, ErrorKind, Mend, Miss, Remedy, is_out_of_space};
use crate::method::Layout;
use crate::position::Source;
use crate::research::{published, theorems};
use crate::text::joined;
use std::path::Path;

pub fn exit_code(error: &Error) -> u8 {
    match error.kind() {
        ErrorKind::NoTable | ErrorKind::InUse | ErrorKind::Resources | ErrorKind::Io | ErrorKind::Cancelled => 1,
        ErrorKind::BadInput => 2,
        ErrorKind::NotInTable => 3,
        ErrorKind::Damaged => 4,
    }
}

/// What is known all the same, then the error's own message, then the advice.
pub fn explain(error: &Error) -> String {
    if let Cause::Within { place, inner } = error.cause() {
        return format!("{place}: {}", explain(inner));
    }
    joined(miss_in(error).and_then(known_sentence).into_iter().chain([error.to_string()]).chain(advice(error)), ". ")
}

/// For someone who knows nothing of this machine: no paths, flags or commands.
pub fn summary(error: &Error) -> String {
    let lacking = |miss: &Miss, how: &str| {
        joined(known_sentence(miss).into_iter().chain([format!("{} {how}", miss.label)]), ". ")
    };
    match error.cause() {
        Cause::Plain { remedy: Some(Remedy::TableOfGame), .. } => {
            "this table is for another game, or another number of dimensions".into()
        }
        Cause::Plain { kind: ErrorKind::BadInput | ErrorKind::NotInTable, message, .. } => message.clone(),
        Cause::Outside(miss) | Cause::NoTableFor(miss) => lacking(miss, "is larger than the table's positions"),
        Cause::NotYet { miss, .. } => lacking(miss, "has yet to be added to the table"),
        Cause::Damaged { .. } | Cause::Unopenable { .. } => "whoever keeps the table can repair it".into(),
        Cause::Within { inner, .. } => summary(inner),
        _ => "the table could not be read".into(),
    }
}

fn miss_in(error: &Error) -> Option<&Miss> {
    match error.cause() {
        Cause::Outside(miss) | Cause::NotYet { miss, .. } | Cause::NoTableFor(miss) => Some(miss),
        _ => None,
    }
}

/// A path as one word of a shell command.
fn shell_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    shlex::try_quote(&path).map_or_else(|_| path.to_string(), String::from)
}

pub fn generate_command(bound: &Bound, path: &Path) -> String {
    format!("chomp generate {bound} --table {}", shell_word(path))
}

fn advice(error: &Error) -> Option<String> {
    Some(match error.cause() {
        Cause::Plain { remedy, .. } => match (*remedy)? {
            Remedy::YuckyTable(side) => {
                return Some(format!(
                    "Make one: {}",
                    generate_command(&Bound::yucky(side, side), Path::new("tables/yucky"))
                ));
            }
            Remedy::UseCommandLine => "Use chomp query",
            Remedy::OtherDirectory => "Give --table a new or empty directory",
            Remedy::OtherDirectoryOrWait => "Wait for it, or give --table another directory",
            Remedy::OtherDirectoryOrBound => "Give --table another directory, or a bound that covers both",
            Remedy::OtherDisk => "Free some space, or give --table another disk",
            Remedy::TableOfGame => "Give --table a table of that game",
            Remedy::AddValues => "Add them with chomp generate --values, under the table's bound or a smaller one",
            Remedy::FewerThreads => "Lower --threads",
        }
        .into(),
        Cause::Outside(miss) => joined(way_without_table(miss).into_iter().chain([how_to_cover(miss, true)]), ". "),
        Cause::NoTableFor(miss) => {
            let ways = way_without_table(miss).into_iter().chain([how_to_cover(miss, false)]);
            joined(["Check --table".to_string()].into_iter().chain(ways), ". ")
        }
        Cause::NotYet { miss, .. } => {
            format!("Wait for its generator, or carry on with: {}", generate_command(&miss.held, &miss.path))
        }
        Cause::Damaged { path, bound, mend, in_values, .. } => {
            let flag = match mend {
                Mend::Repair => "--repair".into(),
                Mend::RebuildFrom(layer) => format!("--rebuild-from {layer}"),
            };
            format!(
                "To repair it, run: {} {flag}{}",
                generate_command(bound, path),
                if *in_values { " --values" } else { "" }
            )
        }
        Cause::Unopenable { path, .. } => {
            format!("To recover what is whole, run: chomp generate --repair --table {}", shell_word(path))
        }
        Cause::NoTable(path) => {
            format!("Check --table, or make one: {}", generate_command(&Bound::in_box(14, 14), path))
        }
        Cause::Growing { path, growth, .. } => {
            format!("Add --discard-growth, or finish it with: {}", generate_command(growth, path))
        }
        Cause::Memory { .. } => {
            "Raise --memory, or choose a smaller bound. Scratch files on a tmpfs count as memory".into()
        }
        Cause::Io { source, .. } if is_out_of_space(source) => {
            "The disk is full: free some space, then run the same command again".into()
        }
        Cause::Io { .. } => return None,
        Cause::Within { inner, .. } => return advice(inner),
    })
}

/// Its rows and columns, if the position is a bar of Chomp.
fn bar_of(miss: &Miss) -> Option<[u32; 2]> {
    miss.own.sides[..].try_into().ok().filter(|_| miss.own.is_of_diagrams() && miss.is_box)
}

fn known_sentence(miss: &Miss) -> Option<String> {
    let [rows, cols] = bar_of(miss)?;
    let label = &miss.label;
    let Some((bites, source)) = published::known_moves(rows, cols) else {
        let sides = [rows.min(cols), rows.max(cols)];
        let has_one = published::atlas().covers(sides) || theorems::has_one_move(sides);
        return has_one.then(|| format!("{label} is known to have exactly one winning move"));
    };
    let how = if source == Source::Theorem { "by a theorem" } else { "as published" };
    Some(if bites.is_empty() {
        format!("{label} is a loss")
    } else {
        format!("{label} wins by {}, {how}", joined(bites, " or "))
    })
}

fn way_without_table(miss: &Miss) -> Option<String> {
    let is_known = bar_of(miss).and_then(|[rows, cols]| published::known_moves(rows, cols)).is_some();
    (is_known || miss.is_solvable).then(|| "--solve answers it without a table".into())
}

/// Names only a run that could end within about a night.
fn how_to_cover(miss: &Miss, has_table: bool) -> String {
    const NIGHT_SECONDS: f64 = 10.0 * 3600.0;
    /// Beyond this, growth is proposed only if it is not far more than a table of the position's own.
    const QUICK_SECONDS: f64 = 3.0;
    let seconds = |bound: &Bound| Layout::rough_seconds(bound).filter(|&seconds| seconds <= NIGHT_SECONDS);
    let own_box = Bound { squares: None, ..miss.own.clone() };
    let by_squares = miss.own.squares.filter(|_| miss.own.is_of_diagrams()).map(Bound::squares);
    let candidates = [own_box].into_iter().chain(by_squares).filter_map(|bound| Some((seconds(&bound)?, bound)));
    let own = candidates.min_by(|a, b| a.0.total_cmp(&b.0));
    let grown = miss.grown();
    let command = generate_command(&grown, &miss.path);
    let is_searched = way_without_table(miss).is_none() && bar_of(miss).is_some();
    match (own, seconds(&grown).filter(|_| has_table)) {
        (None, None) => "No table that one machine could make in a night holds it".into(),
        (Some((seconds, own)), _) if is_searched && seconds > QUICK_SECONDS => {
            format!("To find its moves, run: chomp search {own}")
        }
        (Some((_, own)), None) if !has_table => {
            format!("To make a table that holds it, run: {}", generate_command(&own, &miss.path))
        }
        (Some((_, own)), None) => format!("It cannot grow that far. Make another: chomp generate {own} --table DIR"),
        (Some((seconds, own)), Some(grown_seconds)) if grown_seconds > QUICK_SECONDS.max(seconds * 100.0) => {
            format!("A separate table would be far smaller than this one grown: chomp generate {own} --table DIR")
        }
        (Some((_, own)), Some(_)) if own.sorted_sides() != grown.sorted_sides() || own.squares != grown.squares => {
            format!("A separate table of {own} would hold it; to grow this one, run: {command}")
        }
        _ => format!("To grow it, run: {command}"),
    }
}
