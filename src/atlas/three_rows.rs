//! Reads the winning moves of long bars of three rows, which `tools/pack-three-rows` writes in two bytes each.
//!
//! The file lists the one move of 3x3, 3x4 and so on. A letter gives the bite's row: `b` for 2, and `c` for 3. The number
//! after it is how far the column lies beyond that of the last bite in the same row.

use super::bar::Bar;
use super::theorems;
use crate::error::{Error, Result};

const FIRST_LENGTH: u32 = 3;

/// The bites, by rising length of the bar.
pub struct ThreeRowBites(Vec<[u32; 2]>);

impl ThreeRowBites {
    pub fn read(text: &[u8], label: &str) -> Result<Self> {
        let text = String::from_utf8_lossy(text);
        let mut last_columns = [0_u32; 2];
        let mut bite = |letter: &str, step: &str| {
            let place = usize::from(letter == "c");
            last_columns[place] = last_columns[place].checked_add_signed(step.trim().parse().ok()?)?;
            Some([2 + place as u32, last_columns[place]])
        };
        let steps = text.matches(['b', 'c']).zip(text.split(['b', 'c']).skip(1));
        let bites = steps.map(|(letter, step)| bite(letter, step)).collect::<Option<_>>();
        bites.map(Self).ok_or_else(|| Error::bad_input(format!("{label} is not a list of bites")))
    }

    pub fn bar(&self, cols: u32) -> Option<Bar> {
        let bite = self.0.get(cols.checked_sub(FIRST_LENGTH)? as usize)?;
        Some(Bar::new(&[3, cols], vec![bite.to_vec()]))
    }

    /// Every bar within the box that was solved.
    pub fn bars(&self) -> impl Iterator<Item = Bar> {
        let end = FIRST_LENGTH + self.0.len() as u32;
        let lower = (1..3).flat_map(move |rows| (rows..end).filter_map(move |cols| theorems::bar([rows, cols])));
        lower.chain((FIRST_LENGTH..end).filter_map(|cols| self.bar(cols)))
    }
}
