//! What kind of line a line seems to be.

use super::columns;
use crate::files::is_comment;
use crate::game::notation;

pub fn has_open_quote(line: &str) -> bool {
    line.bytes().filter(|&byte| byte == b'"').count() % 2 == 1
}

/// Digits parted by single commas or spaces, which need no other look.
pub fn is_plain_rows(line: &str) -> bool {
    line.starts_with(|symbol: char| symbol.is_ascii_digit())
        && line.ends_with(|symbol: char| symbol.is_ascii_digit())
        && [b',', b' '].iter().any(|separator| line.bytes().all(|byte| byte.is_ascii_digit() || byte == *separator))
}

/// Whether a line is prose rather than a mistyped position.
fn has_word(line: &str) -> bool {
    line.split(|symbol: char| !symbol.is_alphabetic())
        .any(|word| word.chars().filter(|letter| !"xXwWω".contains(*letter)).count() >= 2)
}

/// A header may begin with a column named #, but a comment that happens to name a column is no header.
pub fn may_be_header(line: &str) -> bool {
    !is_comment(line) || line.trim().trim_start_matches(['#', '"']).starts_with([',', ';', '\t'])
}

/// Whether the line's commas belong to one position, in brackets or of a solid.
pub fn is_one_cell(line: &str) -> bool {
    line.starts_with(['[', '(', '{']) && line.ends_with([']', ')', '}'])
        || line.contains('/') && !line.contains(['"', ';', '\t'])
}

pub fn is_title(line: &str, cells: &[String]) -> bool {
    let is_words = |cell: &String| notation::parse(cell).is_err() && cell.contains(char::is_alphabetic);
    cells.first().is_some_and(|first| is_words(first) && !first.starts_with('#'))
        && (has_word(line) || cells.len() > 1 && cells.iter().all(is_words) || columns::names_other_data(line))
}
