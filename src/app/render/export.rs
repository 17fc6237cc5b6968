//! Writes lists of positions as text.

use crate::error::Result;
use crate::game::Bound;
use crate::method::{BlockRange, Content, Index};
use crate::progress::Progress;
use crate::research::census::Counting;
use crate::research::multiplicity::{self, Chosen};
use crate::research::pattern::{Matches, Pattern};
use crate::system::lock;
use crate::table::{Filter, View, losing};
use crate::text::joined;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Mutex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A position and its squares on each line, under a header
    Csv,
    /// The same as JSON lines
    Jsonl,
    /// An OEIS b-file: how many positions there are, for each number of squares
    Bfile,
}

/// Blocks are read in parallel, in batches of about this many bits.
const BATCH_BITS: u64 = 1 << 24;
/// A thread formats positions in runs of about this many numbers.
const RUN_NUMBERS: usize = 1 << 15;
const RUNS_A_THREAD: usize = 4;

const BYTES_PER_NUMBER: usize = 12;
/// For the text of a thread's runs, with their mirror images.
pub const BYTES_A_THREAD: u64 = (RUNS_A_THREAD * RUN_NUMBERS * BYTES_PER_NUMBER) as u64;

/// The memory for a batch's indexes.
pub fn batch_bytes(view: &View) -> u64 {
    let size = view.method.size();
    let share = match view.content() {
        Content::Bits => 2.0 * size.losing / size.bits,
        Content::Values => 0.1,
    };
    (size.bits.min(BATCH_BITS as f64) * share * 8.0) as u64
}

type Writer<'a> = &'a mut (dyn FnMut(&[u8]) -> Result<()> + Send);

pub struct Export<'a> {
    /// The part of the table that the filter reads.
    pub view: &'a View,
    pub filter: Filter,
    pub like: Option<&'a Pattern>,
    pub format: Format,
    /// In CSV, a column for each of this many rows, in place of one for the position.
    pub row_columns: Option<usize>,
    pub out: Mutex<Writer<'a>>,
}

impl Export<'_> {
    fn write(&self, text: impl AsRef<[u8]>) -> Result<()> {
        lock(&self.out)(text.as_ref())
    }

    fn write_header(&self, chosen: &str) -> Result<()> {
        let limits = [("rows", self.filter.max_rows), ("columns", self.filter.max_cols)];
        let limits: String =
            limits.iter().filter_map(|(name, limit)| limit.map(|limit| format!(", at most {limit} {name}"))).collect();
        let limits = limits + &self.like.map_or_else(String::new, |pattern| format!(", like {pattern}"));
        self.write(match (self.format, self.row_columns) {
            (Format::Bfile, _) => format!("# {chosen} with n squares, within {}{limits}.\n", self.view.bound()),
            (Format::Csv, None) if self.view.bound().is_yucky() => "position,squares,game\n".into(),
            (Format::Csv, None) => "position,squares\n".into(),
            (Format::Csv, Some(rows)) => {
                format!("{},squares\n", joined((1..=rows).map(|row| format!("row{row}")), ","))
            }
            (Format::Jsonl, _) => String::new(),
        })
    }

    fn matches(&self, shape: &[u32]) -> bool {
        self.like.is_none_or(|pattern| pattern.matches(shape))
    }

    /// The positions that match the pattern, if looking them up is quicker than reading every loss.
    fn few_matches(&self) -> Option<Matches> {
        let Self { view, filter, .. } = *self;
        let [rows, cols] = view.bound().upright_sides();
        let sides = [filter.max_rows.unwrap_or(rows).min(rows), filter.max_cols.unwrap_or(cols).min(cols)];
        let matches = self.like.filter(|_| filter.grundy.is_none())?.within(sides);
        (matches.count() <= view.method.size().losing).then_some(matches)
    }

    fn looked_up(&self, matches: &Matches) -> Result<()> {
        self.filter.layers(self.view).try_for_each(|layer| {
            let mut lines = Lines::new(self, layer);
            let mut count = 0;
            matches.each_loss(self.view, layer, &mut |rows| {
                count += 1;
                if self.format == Format::Bfile {
                    return Ok(());
                }
                lines.add(rows);
                self.write(lines.text.drain(..))
            })?;
            if self.format == Format::Bfile { self.write(format!("{layer} {count}\n")) } else { Ok(()) }
        })
    }

    /// The losses, or the positions with the filter's Grundy value.
    pub fn stored(&self) -> Result<()> {
        let Self { view, filter, .. } = *self;
        self.write_header(
            &filter.grundy.map_or("Losing positions".into(), |grundy| format!("Positions of Grundy value {grundy}")),
        )?;
        if let Some(matches) = self.few_matches() {
            return self.looked_up(&matches);
        } else if self.format == Format::Bfile {
            return filter.layers(view).try_for_each(|layer| self.write(format!("{layer} {}\n", self.count(layer)?)));
        }
        let mut block_ranges = filter.layers(view).flat_map(|layer| view.method.block_ranges(layer)).peekable();
        while block_ranges.peek().is_some() {
            let mut batch = Vec::new();
            let mut bits = 0;
            while let Some(range) = block_ranges
                .next_if(|range| bits + range.size <= BATCH_BITS || batch.len() < rayon::current_num_threads())
            {
                bits += range.size.max(BATCH_BITS >> 10);
                batch.push(range);
            }
            let read = |range| Ok((range, losing::chosen(view, range, filter)?));
            let chosen: Vec<Result<Chosen>> = batch.into_par_iter().with_max_len(1).map(read).collect();
            // What precedes a damaged block is still written.
            self.write_positions(&*view.method, chosen.iter().map_while(|chosen| chosen.as_ref().ok()))?;
            chosen.into_iter().try_for_each(|chosen| chosen.map(drop))?;
        }
        Ok(())
    }

    /// Formats runs of positions in parallel, and writes them in order.
    fn write_positions<'c>(&self, index: &dyn Index, chosen: impl Iterator<Item = &'c Chosen>) -> Result<()> {
        let bound = self.view.bound();
        let numbers: usize = bound.array_sides(u32::MAX).iter().product();
        let run_length = (RUN_NUMBERS / (numbers + 8)).max(1);
        let runs = chosen.flat_map(|(range, indexes)| indexes.chunks(run_length).map(|run| (*range, run)));
        let mut runs = runs.peekable();
        while runs.peek().is_some() {
            let mut room = run_length * RUNS_A_THREAD * rayon::current_num_threads();
            let take = || runs.next_if(|(_, run)| room.checked_sub(run.len()).map(|left| room = left).is_some());
            let format = |(range, run): (BlockRange, &[u64])| {
                let mut lines = Lines::new(self, range.layer);
                losing::unfold(index, bound, range, run, self.filter, &mut |shape| {
                    if self.matches(shape) {
                        lines.add(shape);
                    }
                });
                lines.text
            };
            let texts: Vec<Vec<u8>> = Vec::from_iter(std::iter::from_fn(take)).into_par_iter().map(format).collect();
            texts.into_iter().try_for_each(|text| self.write(text))?;
        }
        Ok(())
    }

    fn count(&self, layer: u32) -> Result<u64> {
        let Self { view, filter, .. } = *self;
        if !filter.limits_sides() && filter.grundy.is_none() && self.like.is_none() && view.method.positions(layer) > 0
        {
            return Ok(view.record(layer)?.summary.losing);
        }
        let count_block = |range| {
            let mut count = 0;
            losing::each(view, range, filter, &mut |shape| count += u64::from(self.matches(shape))).map(|()| count)
        };
        view.method.block_ranges(layer).into_par_iter().map(count_block).sum()
    }

    pub fn with_winning_moves(&self, moves: usize, counting: &Counting<'_>, progress: &dyn Progress) -> Result<()> {
        let layers = self.filter.layers(self.view);
        let counts = Mutex::new(BTreeMap::<u32, u64>::new());
        self.write_header(&format!("Positions that have {moves} winning moves,"))?;
        let visit = |chosen: Chosen| {
            if self.format != Format::Bfile {
                return self.write_positions(counting.index(), [&chosen].into_iter());
            }
            let (range, indexes) = chosen;
            let mut count = 0;
            losing::unfold(counting.index(), self.view.bound(), range, &indexes, self.filter, &mut |shape| {
                count += u64::from(self.matches(shape))
            });
            *lock(&counts).entry(range.layer).or_default() += count;
            Ok(())
        };
        multiplicity::each(counting, moves, layers.clone(), &visit, progress)?;
        layers
            .filter(|_| self.format == Format::Bfile)
            .try_for_each(|layer| self.write(format!("{layer} {}\n", lock(&counts).get(&layer).unwrap_or(&0))))
    }
}

/// The text of some positions of one layer.
struct Lines<'a> {
    text: Vec<u8>,
    bound: &'a Bound,

    is_json: bool,
    /// What goes before and after each position.
    start: &'static str,
    end: String,
    padded_rows: usize,
}

impl<'a> Lines<'a> {
    fn new(export: &Export<'a>, layer: u32) -> Self {
        let bound = export.view.bound();
        let is_json = export.format != Format::Csv;
        let (start, end) = if is_json {
            let game = bound.family.name_in_answers().map(|name| format!(",\"game\":\"{name}\""));
            ("{\"position\":", format!(",\"squares\":{layer}{}}}\n", game.unwrap_or_default()))
        } else if export.row_columns.is_some() {
            ("", format!(",{layer}\n"))
        } else {
            // Brackets keep a spreadsheet from reading a position as a number or a date.
            ("\"[", format!("]\",{layer}{}\n", if bound.is_yucky() { ",yucky" } else { "" }))
        };
        let padded_rows = export.row_columns.unwrap_or(0);
        Self { text: Vec::new(), bound, is_json, start, end, padded_rows }
    }

    fn add(&mut self, shape: &[u32]) {
        let text = &mut self.text;
        text.extend_from_slice(self.start.as_bytes());
        self.bound.write(shape, self.is_json, text);
        (shape.len()..self.padded_rows).for_each(|_| text.extend_from_slice(b",0"));
        text.extend_from_slice(self.end.as_bytes());
    }
}
