use crate::support::property_config;
use chomp_tablebase::{Bite, Position};
use proptest::prelude::*;

fn rows(text: &str) -> Vec<u32> {
    text.parse::<Position>().unwrap_or_else(|error| panic!("{error}")).rows().to_vec()
}

#[test]
fn every_spelling() {
    for text in ["6x13", "6X13", "6×13", "6*13", " 6 x 13 ", "13^6", "13 ^ 6", "(6x13)"] {
        assert_eq!(rows(text), [13; 6], "{text}");
    }
    for text in [
        "5,5,3",
        "5 5 3",
        "[5, 5, 3]",
        "(5,5,3)",
        "{5,5,3}",
        "5;5;3",
        "5+5+3",
        "5^2,3",
        "5,5,3,0,0",
        "3,5,5",
        "0,3,5,5",
        "5,5,3,",
    ] {
        assert_eq!(rows(text), [5, 5, 3], "{text}");
    }
}

#[test]
fn each_refusal_names_its_cause() {
    let cases = [
        ("0x5", "empty board"),
        ("", "empty board"),
        ("3,5,4", "row 3"),
        ("5^4,0,3", "row 6"),
        ("-1", "negative"),
        ("5,,3", "missing"),
        ("2.5", "whole number"),
        ("99999999999x99999999999", "at most 1,000,000"),
        ("2^1000000,1", "at most 1,000,000"),
        ("2xw", "finite"),
        ("1,2/1", "rises"),
    ];
    for (text, cause) in cases {
        let message = text.parse::<Position>().unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

proptest! {
    #![proptest_config(property_config(500))]

    #[test]
    fn positions_survive_printing_and_mirroring(mut lengths in prop::collection::vec(1..20_u32, 1..15)) {
        lengths.sort_unstable();
        let position = Position::new(lengths).unwrap();
        prop_assert_eq!(rows(&position.to_string()), position.rows());
        prop_assert_eq!(&position.mirrored().mirrored(), &position);
        for bite in position.bites() {
            let turned = position.mirrored().after(Bite { row: bite.col, col: bite.row });
            prop_assert_eq!(position.after(bite).map(|left| left.mirrored()), turned);
        }
    }
}

#[test]
fn any_text_is_refused_or_a_true_diagram() {
    let pieces: Vec<_> = "0|1|7|12|99999999999|,|,| |x|×|*|^|w|ω|(|)|[|]|/|+|-|;|é".split('|').collect();
    let texts = prop::collection::vec(prop::sample::select(pieces), 0..9).prop_map(|pieces| pieces.concat());
    let accepted = std::cell::Cell::new(0);
    proptest!(property_config(100_000), |(text in texts)| {
        if let Ok(position) = text.parse::<Position>() {
            prop_assert!(position.rows().is_sorted_by(|a, b| a >= b) && !position.rows().contains(&0));
            accepted.set(accepted.get() + 1);
        }
    });
    assert!(accepted.get() > 1000);
}
