//! The library's handle on a table, which follows it as a generator adds to it.

use super::losing::{self, Filter};
use super::view::View;
use crate::error::{ErrorKind, Result};
use crate::index::bound::{Bound, Game};
use crate::position::{Bite, Outcome, Position};
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

const CACHE_BYTES: usize = 32 << 20;

/// An open table. It never writes, may be shared among threads, and may be used beside a running generator.
pub struct Table {
    path: PathBuf,
    latest: RwLock<(Stamp, Arc<View>)>,
}

/// The manifest's name and length. Every commit changes one or the other.
type Stamp = Option<(String, u64)>;

fn stamp(path: &Path) -> Stamp {
    let manifest = std::fs::read_to_string(path.join("CURRENT")).ok()?;
    let length = path.join(manifest.trim()).metadata().ok()?.len();
    Some((manifest, length))
}

impl Table {
    /// Opens the table in a directory.
    ///
    /// # Errors
    /// [`NoTable`](ErrorKind::NoTable) if there is none, or its format is newer than this library;
    /// [`Damaged`](ErrorKind::Damaged); [`Io`](ErrorKind::Io).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self { path: path.into(), latest: RwLock::new((stamp(path), Arc::new(View::open(path, CACHE_BYTES)?))) })
    }

    /// What the table covers once it is complete. It also answers for mirror images.
    pub fn bound(&self) -> Bound {
        self.view().bound().clone()
    }

    /// Whether the player to move wins or loses.
    ///
    /// # Errors
    /// [`NotInTable`](ErrorKind::NotInTable) if the position is outside the bound or not yet generated;
    /// [`BadInput`](ErrorKind::BadInput) if the table is of another game; [`Damaged`](ErrorKind::Damaged).
    pub fn probe(&self, position: &Position) -> Result<Outcome> {
        self.read(|view| view.probe(position))
    }

    /// Every bite that leaves the opponent a loss, by row, then column.
    ///
    /// # Errors
    /// As for [`probe`](Self::probe).
    pub fn winning_moves(&self, position: &Position) -> Result<Vec<Bite>> {
        let moves = self.read(|view| view.bites(position))?;
        Ok(moves.into_iter().filter(|&(_, left)| left == Outcome::Loss).map(|(bite, _)| bite).collect())
    }

    /// The losing positions of the committed layers, fewest squares first. They are read as they are needed.
    ///
    /// ```
    /// # use chomp_tablebase::{Bound, Options, Table, generate};
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path();
    /// generate(path, &Bound::in_box(2, 3), &Options::default(), &())?;
    /// let losing: Vec<_> = Table::open(path)?.losing_positions().collect::<Result<_, _>>()?;
    /// assert_eq!(losing, ["1".parse()?, "2,1".parse()?, "3,2".parse()?]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// An item is [`Damaged`](ErrorKind::Damaged) in place of a part that cannot be read. On a table of another game
    /// the only item is [`BadInput`](ErrorKind::BadInput).
    pub fn losing_positions(&self) -> impl Iterator<Item = Result<Position>> + use<> {
        let view = self.refreshed().unwrap_or_else(|_| self.view());
        let refusal = view.expect_game(Game::Chomp, 2, "this list").err();
        let layers = if refusal.is_some() { 0 } else { view.layers };
        let positions = (1..=layers).flat_map(move |layer| {
            let view = view.clone();
            view.index.extents(layer).into_iter().flat_map(move |extent| {
                let mut found = Vec::new();
                let mut keep = |rows: &[u32]| found.push(Ok(Position::from_valid(rows.to_vec())));
                let failure = losing::each(&view, extent, Filter::default(), &mut keep).err();
                found.into_iter().chain(failure.map(Err))
            })
        });
        refusal.map(Err).into_iter().chain(positions)
    }

    pub(crate) fn view(&self) -> Arc<View> {
        self.latest.read().expect("no holder panics").1.clone()
    }

    /// The view, opened anew if the table has changed.
    pub(crate) fn refreshed(&self) -> Result<Arc<View>> {
        let now = stamp(&self.path);
        if now != self.latest.read().expect("no holder panics").0 {
            let mut latest = self.latest.write().expect("no holder panics");
            if now != latest.0 {
                *latest = (now, Arc::new(View::open(&self.path, CACHE_BYTES)?));
            }
        }
        Ok(self.view())
    }

    /// Asks again of a newer view if the answer was missing: a generator may have added it, or replaced its file.
    pub(crate) fn read<T>(&self, ask: impl Fn(&View) -> Result<T>) -> Result<T> {
        let view = self.view();
        ask(&view).or_else(|error| {
            if !matches!(error.kind(), ErrorKind::NotInTable | ErrorKind::Damaged) {
                return Err(error);
            }
            let newer = self.refreshed()?;
            if Arc::ptr_eq(&view, &newer) { Err(error) } else { ask(&newer) }
        })
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Table").field("path", &self.path).finish_non_exhaustive()
    }
}
