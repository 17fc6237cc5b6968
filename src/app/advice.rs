//! Says, in terms of commands and flags, what to do about an error.

use crate::bound::Bound;
use crate::error::{Cause, Error, ErrorKind, Mend, Miss, Remedy, is_out_of_space};
use crate::method::Layout;
use std::path::Path;

pub fn exit_code(error: &Error) -> u8 {
    match error.kind() {
        ErrorKind::NoTable | ErrorKind::InUse | ErrorKind::Resources | ErrorKind::Io | ErrorKind::Cancelled => 1,
        ErrorKind::BadInput => 2,
        ErrorKind::NotInTable => 3,
        ErrorKind::Damaged => 4,
    }
}

/// The error's own message, then the advice.
pub fn explain(error: &Error) -> String {
    advice(error).map_or_else(|| error.to_string(), |advice| format!("{error}. {advice}"))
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
            Remedy::OtherDirectory => "Give --table a new or empty directory",
            Remedy::OtherDirectoryOrWait => "Wait for it, or give --table another directory",
            Remedy::OtherDirectoryOrBound => "Give --table another directory, or a bound that covers both",
            Remedy::OtherDisk => "Free some space, or give --table another disk",
            Remedy::TableOfGame => "Give --table a table of that game",
            Remedy::AddValues => "Add them with chomp generate --values, under the table's bound or a smaller one",
            Remedy::FewerThreads => "Lower --threads",
        }
        .into(),
        Cause::Outside(miss) => published_sentence(miss) + &how_to_cover(miss),
        Cause::NotYet { miss, .. } => {
            format!(
                "{}Wait for its generator, or carry on with: {}",
                published_sentence(miss),
                generate_command(&miss.held, &miss.path)
            )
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

fn published_sentence(miss: &Miss) -> String {
    match miss.own.sides[..] {
        [rows, cols] if miss.own.is_of_diagrams() && !miss.own.is_cut() => {
            about_bar(rows, cols).map_or_else(String::new, |about| about + ". ")
        }
        _ => String::new(),
    }
}

fn how_to_cover(miss: &Miss) -> String {
    /// Beyond a few seconds' work, growth is proposed only if it is not far more than a table of the position's own.
    const QUICK: u64 = 10_000_000_000;
    let size = |bound: &Bound| Layout::positions_if_feasible(bound);
    let (own_box, grown) = (Bound { squares: None, ..miss.own.clone() }, miss.grown());
    let by_squares = miss.own.squares.filter(|_| miss.own.is_of_diagrams()).map(Bound::squares);
    let own = [own_box]
        .into_iter()
        .chain(by_squares)
        .filter_map(|bound| Some((size(&bound)?, bound)))
        .min_by_key(|(size, _)| *size);
    let command = generate_command(&grown, &miss.path);
    let tables = match (own, size(&grown)) {
        (None, None) => format!("It would take chomp generate {grown}, which is past the limits"),
        (Some((_, own)), None) => format!("It cannot grow that far. Make another: chomp generate {own} --table DIR"),
        (Some((size, own)), Some(grown_size)) if grown_size > QUICK.max(size.saturating_mul(100)) => {
            format!("A separate table would be far smaller than this one grown: chomp generate {own} --table DIR")
        }
        (Some((_, own)), Some(_)) if own != grown => {
            format!("A separate table of {own} would hold it; to grow this one, run: {command}")
        }
        _ => format!("To grow it, run: {command}"),
    };
    if miss.is_solvable { format!("--solve answers it without a table. {tables}") } else { tables }
}

/// A sentence on a bar, if it is published.
fn about_bar(rows: u32, cols: u32) -> Option<String> {
    let atlas = crate::research::published::atlas();
    let sides = [rows.min(cols), rows.max(cols)];
    let Some(bar) = atlas.get(sides) else {
        return atlas.covers(sides).then(|| "The published results give it one winning move".into());
    };
    let mut moves: Vec<[u32; 2]> =
        bar.moves.iter().map(|bite| if rows > cols { [bite[1], bite[0]] } else { [bite[0], bite[1]] }).collect();
    moves.sort_unstable();
    let moves = crate::text::joined(moves.iter().map(|[row, col]| format!("({row},{col})")), " and ");
    (!bar.moves.is_empty()).then(|| {
        format!(
            "The published results give it the winning {} {moves}",
            if bar.moves.len() == 1 { "move" } else { "moves" }
        )
    })
}
