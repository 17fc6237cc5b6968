//! Numbers and quoted input, as messages show them.

use std::fmt::{Display, Write};

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    joined(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy), ",")
}

pub fn bytes(count: u64) -> String {
    bytes_rounded(count, f64::round)
}

/// Never less than `count`, so that it is enough when it is typed back in.
pub fn at_least_bytes(count: u64) -> String {
    bytes_rounded(count, f64::ceil)
}

fn bytes_rounded(count: u64, round: fn(f64) -> f64) -> String {
    let power = (count.max(1).ilog2() / 10) as usize;
    if power == 0 {
        return format!("{count} B");
    }
    let hundredths = round(100.0 * count as f64 / (1_u64 << (10 * power)) as f64);
    format!("{:.2} {}iB", hundredths / 100.0, &"KMGTPE"[power - 1..power])
}

pub fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let mut text = String::new();
    for (number, item) in items.into_iter().enumerate() {
        text.push_str(if number == 0 { "" } else { separator });
        write!(text, "{item}").expect("writing to memory cannot fail");
    }
    text
}

/// A user's text in quotes, shortened, and with nothing that a terminal would obey.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    let mut shown: String = text.chars().take(SHOWN).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    if text.chars().nth(SHOWN).is_some() {
        shown.push('…');
    }
    format!("\"{shown}\"")
}

/// A time in the unit that suits it.
pub fn time(seconds: f64) -> String {
    const MINUTE: f64 = 60.0;
    const HOUR: f64 = 60.0 * MINUTE;
    const DAY: f64 = 24.0 * HOUR;
    match seconds {
        ..1.5 => "1 second".into(),
        ..120.0 => format!("{seconds:.0} seconds"),
        _ if seconds < 10.0 * MINUTE => format!("{:.1} minutes", seconds / MINUTE),
        _ if seconds < 2.0 * HOUR => format!("{:.0} minutes", seconds / MINUTE),
        _ if seconds < 3.0 * DAY => format!("{:.1} hours", seconds / HOUR),
        _ if seconds < 730.0 * DAY => format!("{:.0} days", seconds / DAY),
        _ => format!("{:.0} years", seconds / DAY / 365.0),
    }
}

/// The prefix keeps a spreadsheet from reading a digest as a number.
pub fn digest_text(digest: u64) -> String {
    format!("{digest:#018x}")
}

pub fn digest_in(cell: &str) -> Result<u64, String> {
    let digits = cell.strip_prefix("0x").or(cell.strip_prefix("0X")).unwrap_or(cell);
    let digest = u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 16);
    digest.ok_or_else(|| format!("{} is not a digest of 16 hexadecimal digits", quoted(cell)))
}
