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
            Remedy::FewerThreads => "Lower --threads",
        }
        .into(),
        Cause::Outside(miss) => how_to_cover(miss),
        Cause::NotYet { miss, .. } => {
            format!("Wait for its generator, or carry on with: {}", generate_command(&miss.held, &miss.path))
        }
        Cause::Damaged { path, bound, mend, .. } => {
            let flag = match mend {
                Mend::Repair => "--repair".into(),
                Mend::RebuildFrom(layer) => format!("--rebuild-from {layer}"),
            };
            format!("To repair it, run: {} {flag}", generate_command(bound, path))
        }
        Cause::Unopenable { path, .. } => format!(
            "To recover what is whole, run: chomp generate --repair --table {} with its --box or --squares",
            shell_word(path)
        ),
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

fn how_to_cover(miss: &Miss) -> String {
    let (own, grown) = (Bound { squares: None, ..miss.own.clone() }, miss.grown());
    let command = generate_command(&grown, &miss.path);
    match [&own, &grown].map(Layout::is_plainly_too_large) {
        [false, false] => format!("A separate table of {own} would hold it; to grow this one, run: {command}"),
        [true, false] => format!("To grow it, run: {command}"),
        [false, true] => format!("It cannot grow that far. Make another: chomp generate {own} --table DIR"),
        [true, true] => format!("It would take chomp generate {grown}, which is past the limits"),
    }
}
