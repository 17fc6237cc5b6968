use chomp_tablebase::{Bite, Position};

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

#[test]
fn positions_survive_printing_and_mirroring() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let mut lengths: Vec<u32> = (0..random.usize(1..15)).map(|_| random.u32(1..20)).collect();
        lengths.sort_unstable();
        let position = Position::new(lengths).unwrap();
        assert_eq!(rows(&position.to_string()), position.rows());
        assert_eq!(position.mirrored().mirrored(), position);
        for bite in position.bites() {
            let turned = position.mirrored().after(Bite { row: bite.col, col: bite.row });
            assert_eq!(position.after(bite).map(|left| left.mirrored()), turned);
        }
    }
}

#[test]
fn any_text_is_refused_or_a_true_diagram() {
    let pieces = [
        "0",
        "1",
        "7",
        "12",
        "99999999999",
        ",",
        ",",
        " ",
        "x",
        "×",
        "*",
        "^",
        "w",
        "ω",
        "(",
        ")",
        "[",
        "]",
        "/",
        "+",
        "-",
        ";",
        "é",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    let mut accepted = 0;
    for _ in 0..100_000 {
        let text: String = (0..random.usize(0..9)).map(|_| random.choice(pieces).unwrap()).collect();
        if let Ok(position) = text.parse::<Position>() {
            assert!(position.rows().is_sorted_by(|a, b| a >= b) && !position.rows().contains(&0), "{text}");
            accepted += 1;
        }
    }
    assert!(accepted > 1000);
}
