//! What a table says of itself.

use super::Table;
use super::view::View;
use super::writer::unused_files;
use crate::error::Result;
use crate::game::{Bound, LossSummary};
use crate::method::positions_in_stages;
use crate::progress::{Progress, check_cancelled};

/// The positions of one number of squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layer {
    /// How many squares each has.
    pub squares: u32,
    /// How many there are.
    pub positions: u64,
    /// How many lose.
    pub losing: u64,
    /// A hash of those that lose. It does not depend on how they were solved or stored.
    pub digest: u64,
}

/// One digest for a whole table: the sum of its layers', modulo 2^64.
pub fn whole_digest(layers: &[Layer]) -> u64 {
    layers.iter().fold(0, |sum, layer| sum.wrapping_add(layer.digest))
}

impl Layer {
    pub(crate) fn summary(self) -> LossSummary {
        LossSummary { losing: self.losing, digest: self.digest }
    }

    pub(crate) fn new(squares: u32, positions: u64, LossSummary { losing, digest }: LossSummary) -> Self {
        Self { squares, positions, losing, digest }
    }
}

pub struct Info {
    pub format_version: u32,
    pub bound: Bound,
    pub method: &'static str,
    pub committed_layers: u32,
    pub layers: Vec<Layer>,
    pub bytes: u64,
    pub growth: Option<Growth>,
    pub values: Option<Box<Info>>,
    /// Of a replaced edition that was being read when its turn came to be deleted.
    pub unused_bytes: u64,
}

/// A larger table in the making.
pub struct Growth {
    pub bound: Bound,
    pub share_done: f64,
    pub bytes: u64,
}

impl Info {
    pub fn read(view: &View, progress: &dyn Progress) -> Result<Self> {
        view.check_files_are_there()?;
        let header = view.header()?;
        let layer = |squares| {
            check_cancelled(progress)?;
            view.record(squares).map(|record| Layer::new(squares, record.positions, record.summary))
        };
        let bytes = |view: &View| view.files().iter().map(|file| file.bytes).sum();
        let growth = |next: View| {
            let stages = [next.files().last().map_or(0, |file| file.last.stage), next.method.last_stage()];
            let [done, all] = stages.map(|last| positions_in_stages(&*next.method, 1..=last) as f64);
            Growth { bound: next.bound().clone(), share_done: done / all, bytes: bytes(&next) }
        };
        Ok(Self {
            format_version: view.store.format_version()?,
            bound: view.bound().clone(),
            method: view.method.profile().name,
            committed_layers: view.layers,
            layers: view.stored_layers().map(layer).collect::<Result<_>>()?,
            bytes: bytes(view),
            unused_bytes: unused_files(&view.store, &header).iter().map(|file| file.bytes).sum(),
            values: view.values()?.map(|values| Self::read(values, progress).map(Box::new)).transpose()?,
            growth: header.next.map(|next| View::new(view.store.clone(), next).map(growth)).transpose()?,
        })
    }
}

impl Table {
    /// The counts and digest of each committed layer that has positions.
    ///
    /// ```
    /// # use chomp_tablebase::{Bound, Options, Table, generate};
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path();
    /// generate(path, &Bound::squares(5), &Options::default(), &())?;
    /// assert!(Table::open(path)?.layers()?.iter().map(|layer| layer.losing).eq([1, 0, 1, 0, 3]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Damaged`](crate::ErrorKind::Damaged); [`Io`](crate::ErrorKind::Io).
    pub fn layers(&self) -> Result<Vec<Layer>> {
        Ok(Info::read(&*self.pinned()?, &())?.layers)
    }

    /// The sum of the committed layers' digests, by which a table is cited.
    ///
    /// # Errors
    /// As for [`layers`](Self::layers).
    pub fn digest(&self) -> Result<u64> {
        self.layers().map(|layers| whole_digest(&layers))
    }
}
