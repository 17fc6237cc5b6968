//! Ordinal numbers, as the sides of a bar: `5`, `w`, `w+1`, `w*2`, `w^2`, `w^(w+1)`.

use std::fmt;

const MAX_NESTING: usize = 8;

/// Cantor normal form: the sum of ω^exponent · coefficient, exponents falling. The derived order is the ordinals'.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ordinal(Vec<(Ordinal, u64)>);

impl Ordinal {
    pub fn finite(number: u64) -> Self {
        Self::term(Self::default(), number)
    }

    pub fn omega() -> Self {
        Self::term(Self::finite(1), 1)
    }

    fn term(exponent: Self, coefficient: u64) -> Self {
        Self(if coefficient == 0 { Vec::new() } else { vec![(exponent, coefficient)] })
    }

    pub fn as_finite(&self) -> Option<u64> {
        match &self.0[..] {
            [] => Some(0),
            [(exponent, number)] if exponent.0.is_empty() => Some(*number),
            _ => None,
        }
    }

    /// Ordinal addition, in which a greater term absorbs the lesser ones before it: 1 + ω is ω.
    fn add(&mut self, other: Self) -> Option<()> {
        for (exponent, coefficient) in other.0 {
            self.0.retain(|(kept, _)| *kept >= exponent);
            match self.0.last_mut() {
                Some((last, sum)) if *last == exponent => *sum = sum.checked_add(coefficient)?,
                _ => self.0.push((exponent, coefficient)),
            }
        }
        Some(())
    }

    /// Reads text in which ω is already spelled `w`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut reader = Reader { rest: text, nesting: 0 };
        reader.sum().filter(|_| reader.rest.trim().is_empty())
    }
}

struct Reader<'a> {
    rest: &'a str,
    nesting: usize,
}

impl Reader<'_> {
    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self) -> Option<u64> {
        let text = self.rest.trim_start();
        let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let number = digits.parse().ok()?;
        self.rest = rest;
        Some(number)
    }

    fn sum(&mut self) -> Option<Ordinal> {
        let mut sum = Ordinal::default();
        loop {
            let mut term = self.power()?;
            if term.as_finite().is_none() && (self.eat('*') || self.eat('·')) {
                let factor = self.number().filter(|&factor| factor > 0)?;
                term.0[0].1 = term.0[0].1.checked_mul(factor)?;
            }
            sum.add(term)?;
            if !self.eat('+') {
                return Some(sum);
            }
        }
    }

    fn power(&mut self) -> Option<Ordinal> {
        if self.nesting == MAX_NESTING {
            return None;
        }
        self.nesting += 1;
        let value = if self.eat('(') {
            self.sum().filter(|_| self.eat(')'))?
        } else if !self.eat('w') {
            Ordinal::finite(self.number()?)
        } else if self.eat('^') {
            Ordinal::term(self.power()?, 1)
        } else {
            Ordinal::omega()
        };
        self.nesting -= 1;
        Some(value)
    }
}

/// Bracketed where needed, so that the text can stand as a bar's side or as an exponent.
impl fmt::Display for Ordinal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(number) = self.as_finite() {
            return write!(f, "{number}");
        }
        let terms = self.0.iter().map(|(exponent, coefficient)| match (exponent.as_finite(), coefficient) {
            (Some(0), _) => coefficient.to_string(),
            (Some(1), 1) => "w".to_string(),
            (Some(1), _) => format!("w*{coefficient}"),
            (_, 1) => format!("w^{exponent}"),
            _ => format!("w^{exponent}*{coefficient}"),
        });
        let text = crate::text::joined(terms, "+");
        if matches!(self.0[..], [(_, 1)]) { f.write_str(&text) } else { write!(f, "({text})") }
    }
}
