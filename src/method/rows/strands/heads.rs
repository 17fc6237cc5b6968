//! Deals out a band's heads in order, each joined by pipes to the heads before and after it.

use super::pipe::{Receiver, Sender, pipe};
use super::strand::{Segment, Strands};
use crate::error::Result;
use crate::method::Job;
use crate::method::rows::index::Rows;
use crate::method::rows::output::Task;
use rustc_hash::FxHashMap;

/// The strands that later heads will read, each with the width of its bodies: by the serial of its head, and its row.
pub type Handed<'a> = FxHashMap<(usize, usize), (usize, Receiver<Segment<'a>>)>;

pub struct Head<'a> {
    /// Of this head alone.
    pub task: Task,
    /// One of each for each row.
    pub inputs: Vec<Input<'a>>,
    pub outputs: Vec<Option<Sender<Segment<'a>>>>,
}

/// Where a head gets its bitmap for one row.
pub enum Input<'a> {
    /// The row has no bite.
    Nothing,
    /// No later head reads the strand.
    Taken(Receiver<Segment<'a>>),
    /// The same, but it is one column short. Its last segment also gives the one that it lacks.
    Narrower(Receiver<Segment<'a>>, Option<Segment<'a>>),
    /// It is passed on, unchanged, to a later head.
    Borrowed(Receiver<Segment<'a>>, Sender<Segment<'a>>),
}

impl<'a> Input<'a> {
    /// Segments must be asked for in order.
    pub fn words(&mut self, strands: &Strands<'a>, width: usize, segment: usize) -> Result<Vec<u64>> {
        match self {
            Self::Nothing => Ok(strands.zeros(width, segment)),
            Self::Taken(strand) => strands.take(strand.receive()?),
            Self::Narrower(strand, lacking) => {
                if let Some(last) = lacking.take() {
                    return strands.take(last);
                }
                let words = strands.take(strand.receive()?)?;
                if strands.segments(width) == 1 {
                    return Ok(strands.widened(&words, width));
                } else if segment + 2 == strands.segments(width) {
                    *lacking = Some(strands.keep(strands.widened(&words, width))?);
                }
                Ok(words)
            }
            Self::Borrowed(strand, onward) => {
                let segment = strand.receive()?;
                let words = segment.words()?.into_owned();
                onward.send(segment);
                Ok(words)
            }
        }
    }
}

pub struct Dealer<'d, 'a> {
    pub index: &'d Rows,
    pub job: &'d Job<'d>,
    pub strands: &'d Strands<'a>,
    pub handed: &'d mut Handed<'a>,
    /// The front that is being dealt, and its heads that are left. The largest is last.
    pub front: u32,
    pub left: Vec<(Task, Vec<u32>)>,
    pub last_front: u32,
}

impl<'a> Dealer<'_, 'a> {
    /// Only a whole front can be saved, so a run that is to stop finishes the front under way.
    pub fn next_head(&mut self) -> Option<Head<'a>> {
        if self.left.is_empty() && self.front < self.last_front && self.job.check_cancelled().is_ok() {
            self.begin_front();
        }
        let (task, rows) = self.left.pop()?;
        let inputs = (0..rows.len()).map(|row| self.input(&rows, row)).collect();
        let serial = self.index.sizes.serial(&rows);
        let output = |row: usize| {
            let has_reader = rows[row] < row.checked_sub(1).map_or(self.index.width as u32, |before| rows[before]);
            has_reader.then(|| self.hand_on((serial, row), task.width))
        };
        let outputs = (0..rows.len()).map(output).collect();
        Some(Head { task, inputs, outputs })
    }

    fn begin_front(&mut self) {
        self.front += 1;
        let front = self.front as usize;
        for width in self.index.body_widths(front) {
            let heads = self.index.head_list(front, width, 0..self.index.heads(front, width));
            let with_task = |(first_head, rows)| (Task { front, width, first_head, head_count: 1 }, rows);
            self.left.extend((0..).zip(heads).map(with_task));
        }
    }

    fn hand_on(&mut self, key: (usize, usize), width: usize) -> Sender<Segment<'a>> {
        let (sender, receiver) = pipe(self.strands.segments(width));
        self.handed.insert(key, (width, receiver));
        sender
    }

    fn input(&mut self, head: &[u32], row: usize) -> Input<'a> {
        let Some(cut) = head[row].checked_sub(1).filter(|&cut| cut > 0 || row > 0) else { return Input::Nothing };
        let mut bitten = head.to_vec();
        bitten[row..].iter_mut().for_each(|length| *length = cut.min(*length));
        let key = (self.index.sizes.serial(&bitten), row);
        let (width, strand) = self.handed.remove(&key).expect("a strand's head is dealt before its reader");
        if head[row..].contains(&cut) {
            Input::Borrowed(strand, self.hand_on(key, width))
        } else if width < head[head.len() - 1] as usize {
            Input::Narrower(strand, None)
        } else {
            Input::Taken(strand)
        }
    }
}
