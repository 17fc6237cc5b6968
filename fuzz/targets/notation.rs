//! Any text is refused, or is a true diagram.
#![no_main]

use chomp_tablebase::Position;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(position) = text.parse::<Position>() {
        let rows = position.rows();
        assert!(!rows.is_empty() && !rows.contains(&0) && rows.is_sorted_by(|a, b| a >= b));
        if rows.len() < 1000 {
            assert_eq!(position.to_string().parse::<Position>().unwrap(), position);
        }
    }
});
