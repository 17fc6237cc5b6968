//! Says, in terms of commands and flags, what to do about an error.

use crate::answer::known;
use crate::atlas::{Disagreement, theorems};
use crate::error::{Cause, Error, ErrorKind, Remedy, is_out_of_space};
use crate::game::{Answer, AnyBoard, Bound, Detail, Game, Play, Position, Source};
use crate::method::{Content, rough_seconds};
use crate::table::{MissingPosition, Repair, TableError, may_be_written};
use crate::text::{bytes, joined};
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
    let lacking = |miss: &MissingPosition, how: &str| {
        joined(known_sentence(miss).into_iter().chain([format!("{} {how}", miss.label)]), ". ")
    };
    match (error.cause(), error.facts()) {
        (Cause::Within { inner, .. }, _) => summary(inner),
        (Cause::Plain { remedy: Some(Remedy::TableOfGame), .. }, _) => {
            "this table is for another game, or another number of dimensions".into()
        }
        (_, Some(TableError::Outside(miss))) => lacking(miss, "is larger than the table's positions"),
        (_, Some(TableError::NoTableFor(miss) | TableError::NotSearched(miss))) => {
            lacking(miss, "needs a table, and there is none")
        }
        (_, Some(TableError::NotYet { miss, .. })) => lacking(miss, "has yet to be added to the table"),
        (_, Some(TableError::NoTable(_))) => "there is no table".into(),
        _ => match error.kind() {
            ErrorKind::Damaged => "the table is damaged. Whoever keeps it can repair it".into(),
            ErrorKind::NotInTable => "the table does not hold that".into(),
            ErrorKind::BadInput => error.to_string(),
            _ if error.is_lack_of_memory() => error.to_string(),
            _ => "the table could not be read".into(),
        },
    }
}

fn miss_in(error: &Error) -> Option<&MissingPosition> {
    match error.facts()? {
        TableError::Outside(miss)
        | TableError::NotYet { miss, .. }
        | TableError::NoTableFor(miss)
        | TableError::NotSearched(miss) => Some(miss),
        _ => None,
    }
}

/// A path as one word of a shell command.
pub fn shell_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    shlex::try_quote(&path).map_or_else(|_| path.to_string(), String::from)
}

pub fn generate_command(bound: &Bound, path: &Path) -> String {
    format!("chomp generate {bound} --table {}", shell_word(path))
}

fn advice(error: &Error) -> Option<String> {
    let advice = match error.cause() {
        Cause::Particular { .. } if error.facts::<Disagreement>().is_some() => {
            "At least one of them is wrong. In a search's directory, chomp verify --search settles it by a third route. A table is checked by chomp verify --deep"
        }
        Cause::Particular { .. } => return error.facts().map(for_table_error),
        Cause::Memory { budget, .. } if crate::system::limit_behind(*budget).is_some() => {
            let limit = bytes(crate::system::limit_behind(*budget)?);
            return Some(format!(
                "That is what is left of the {limit} that ulimit allows, once each thread has its addresses. Raise that limit"
            ));
        }
        Cause::Plain { remedy: Some(remedy), .. } => for_remedy(*remedy),
        Cause::Memory { .. } => "Raise --memory, or choose a smaller bound. Scratch files on a tmpfs count as memory",
        Cause::Io { source, .. } if is_out_of_space(source) => {
            "The disk is full: free some space, then run the same command again"
        }
        Cause::Plain { remedy: None, .. } | Cause::Io { .. } | Cause::Within { .. } => return None,
    };
    Some(advice.into())
}

fn for_remedy(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::UseCommandLine => "Use chomp query",
        Remedy::OtherDirectory => "Give --table a new or empty directory",
        Remedy::OtherDirectoryOrWait => "Wait for it, or give --table another directory",
        Remedy::OtherDirectoryOrBound => "Give --table another directory, or a bound that covers both",
        Remedy::OtherDisk => "Free some space, or use another disk",
        Remedy::OtherScratch => "Free some space, or give --scratch another disk",
        Remedy::OtherCheckpoint => "Give --checkpoint another file",
        Remedy::OtherOut => "Move that, or give --out another directory",
        Remedy::OtherOutOrWait => "Wait for it, or give --out another directory",
        Remedy::FreeDisk => "Committed layers are safe: free some space, then run the same command again",
        Remedy::CheckDisk => "Committed layers are safe: check the disk, then run the same command again",
        Remedy::CheckNetwork => {
            "Check the network, and that every node has the same build of chomp, then run the same command again"
        }
        Remedy::TryAgain => "Run the same command again",
        Remedy::RepairWithBound => "Give --repair the bound and game that it was last made for",
        Remedy::MakeTable => "Make one with chomp generate",
        Remedy::StartSearch => "Check the directory, or start one with --squares, --box or --for",
        Remedy::ShorterBars => "Give a smaller max_side",

        Remedy::SearchAgain => "Restore the folder from a copy, or run its search again, which solves the box anew",
        Remedy::CheckMachine => {
            "Test this machine's memory, then run the same command again, which starts the box anew. If the same sizes differ twice, report it as a bug"
        }
        Remedy::OtherMachine => "Test this machine's memory, and search that box with --fresh on another",
        Remedy::TableOfGame => "Give --table a table of that game",
        Remedy::AddValues => "Add them with chomp generate --values, under the table's bound or a smaller one",
        Remedy::AddValuesOrSolve => {
            "--solve finds them up to about 13x13. Otherwise add them with chomp generate --values"
        }
        Remedy::FewerThreads => "Lower --threads",
        Remedy::AskForSum => "For a sum of games, give each as an argument after --sum",
    }
}

fn for_table_error(table_error: &TableError) -> String {
    match table_error {
        TableError::Outside(miss) => {
            joined(way_without_table(miss).into_iter().chain([how_to_cover(miss, true)]), ". ")
        }
        TableError::NoTableFor(miss) => {
            let ways = way_without_table(miss).into_iter().chain([how_to_cover(miss, false)]);
            joined(["Check --table".to_string()].into_iter().chain(ways), ". ")
        }
        TableError::NotSearched(miss) => way_without_table(miss)
            .unwrap_or_else(|| "A search has only whole bars. To find one, run chomp search with its --box".into()),
        TableError::LacksValues { path, needed, .. } => {
            format!("Ask for less, or add them: {} --values", generate_command(needed, path))
        }
        TableError::NotYet { miss, .. } => {
            format!("Wait for its generator, or carry on with: {}", generate_command(&miss.held, &miss.path))
        }
        TableError::Damaged { path, .. } | TableError::Unopenable { path, .. } if may_be_written(path) => {
            "That may be only because a generator is writing it. Try again a minute after that has ended".into()
        }
        TableError::Damaged { path, bound, repair, content, .. } => {
            let flag = match repair {
                Repair::CheckFiles => "--repair".into(),
                Repair::RebuildFrom(layer) => format!("--rebuild-from {layer}"),
            };
            let values = if *content == Content::Values { " --values" } else { "" };
            format!("To repair it, run: {} {flag}{values}", generate_command(bound, path))
        }
        TableError::Unopenable { path, .. } => {
            format!("To recover what is whole, run: chomp generate --repair --table {}", shell_word(path))
        }
        TableError::NoTable(path) => {
            format!("Check --table, or make one: {}", generate_command(&Bound::in_box(14, 14), path))
        }
        TableError::NeedsTable { needed, .. } => {
            format!("Make one: {}", generate_command(needed, &Path::new("tables").join(needed.family.name())))
        }
        TableError::Growing { path, growth, .. } => {
            format!("Add --discard-growth, or finish it with: {}", generate_command(growth, path))
        }
    }
}

fn known(miss: &MissingPosition, detail: Detail) -> Option<Answer<Play>> {
    known::answer(&AnyBoard::Diagram(miss.near_bar.clone()?), detail)
}

fn known_sentence(miss: &MissingPosition) -> Option<String> {
    let label = &miss.label;
    let Some(answer) = known(miss, Detail::Outcome) else {
        let bar = miss.near_bar.as_ref().filter(|position| position.is_bar())?;
        let sides = [bar.height().min(bar.width()), bar.height().max(bar.width())];
        return theorems::has_one_move(sides).then(|| format!("{label} is known to have exactly one winning move"));
    };
    let how = if answer.source == Source::Theorem {
        "by a theorem".into()
    } else {
        format!("as published ({})", answer.check)
    };
    Some(match joined(answer.winning_moves().map(|bite| Game::Diagrams.listed(bite)), " or ") {
        bites if bites.is_empty() => format!("{label} is a {}, {how}", answer.outcome),
        bites => format!("{label} wins by {bites}, {how}"),
    })
}

fn way_without_table(miss: &MissingPosition) -> Option<String> {
    let is_known = known(miss, Detail::WinningMoves).is_some();
    (is_known || miss.is_solvable).then(|| "--solve answers it without a table".into())
}

/// Names only a run that could end within about a night.
fn how_to_cover(miss: &MissingPosition, has_table: bool) -> String {
    const NIGHT_SECONDS: f64 = 10.0 * 3600.0;
    /// Beyond this, growth is proposed only if it is not far more than a table of the position's own.
    const QUICK_SECONDS: f64 = 3.0;
    let seconds = |bound: &Bound| rough_seconds(bound).filter(|&seconds| seconds <= NIGHT_SECONDS);
    let own_box = Bound { squares: None, ..miss.own.clone() };
    let by_squares = miss.own.squares.map(Bound::squares).filter(|bound| bound.kind() == miss.own.kind());
    let candidates = [own_box].into_iter().chain(by_squares).filter_map(|bound| Some((seconds(&bound)?, bound)));
    let own = candidates.min_by(|a, b| a.0.total_cmp(&b.0));
    let grown = miss.grown();
    let command = generate_command(&grown, &miss.path);
    let is_searched = way_without_table(miss).is_none() && miss.near_bar.as_ref().is_some_and(Position::is_bar);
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
