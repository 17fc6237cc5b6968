//! Lists a table's losing positions.

use super::census::Counting;
use super::multiplicity::{self, Chosen};
use crate::error::{Error, Result};
use crate::game::{AnyBoard, DIAGRAMS, Position};
use crate::method::Purpose;
use crate::progress::Progress;
use crate::run::Options;
use crate::system::lock;
use crate::table::{Filter, Table, losing};
use rayon::prelude::*;
use std::sync::{Arc, Mutex};

impl Table {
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
    /// An item is [`Damaged`](crate::ErrorKind::Damaged) in place of a part that cannot be read. On a table of another game
    /// the only item is [`BadInput`](crate::ErrorKind::BadInput).
    pub fn losing_positions(&self) -> impl Iterator<Item = Result<Position>> + use<> {
        let refusal = self.view().expect_game(DIAGRAMS, "this list");
        let diagram = |board: AnyBoard| board.into_diagram().expect("the table is of diagrams");
        self.losing(refusal, Filter::default()).map(move |board| board.map(diagram))
    }

    /// The losing positions of a table of any game that pass a filter, fewest squares first. They are read as they are
    /// needed, so dropping the iterator cancels the job.
    ///
    /// ```
    /// # use chomp_tablebase::{Bound, Filter, Options, Table, generate};
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path();
    /// generate(path, &Bound::yucky(9, 9), &Options::default(), &())?;
    /// let mut filter = Filter::default();
    /// filter.max_rows = Some(2);
    /// let losing: Vec<_> = Table::open(path)?.export(filter).collect::<Result<_, _>>()?;
    /// assert!(losing.iter().map(|bar| bar.to_string()).eq(["1x1", "2x2"]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// An item is [`Damaged`](crate::ErrorKind::Damaged) in place of a part that cannot be read. With a limit on the rows
    /// or columns of solids, the only item is [`BadInput`](crate::ErrorKind::BadInput).
    pub fn export(&self, filter: Filter) -> impl Iterator<Item = Result<AnyBoard>> + use<> {
        self.losing(Ok(()), filter)
    }

    /// The same positions as numbers, many at a time, each padded with zeros to the returned shape: row lengths, a yucky
    /// bar's two sides, or a solid's heights over the table's base. It uses rayon's current pool.
    ///
    /// # Errors
    /// As for [`export`](Self::export), but at once for all that is not damage.
    pub fn export_padded(
        &self,
        filter: Filter,
    ) -> Result<(Vec<usize>, impl Iterator<Item = Result<Vec<u32>>> + use<>)> {
        /// Blocks are read in parallel, in batches of about this many bits.
        const BATCH_BITS: u64 = 1 << 24;
        let view = self.pinned()?;
        let source = filter.source(&view)?;
        let shape = source.bound().array_sides(filter.most_rows());
        let width: usize = shape.iter().product();
        let method = source.method.clone();
        let mut block_ranges = filter.layers(source).flat_map(move |layer| method.block_ranges(layer)).peekable();
        let batches = std::iter::from_fn(move || {
            let source = filter.source(&view).expect("it was checked above");
            let mut batch = vec![block_ranges.next()?];
            let mut bits = batch[0].size;
            while let Some(range) = block_ranges.next_if(|range| bits + range.size <= BATCH_BITS) {
                bits += range.size;
                batch.push(range);
            }
            let numbers = |range| {
                let mut numbers = Vec::new();
                losing::each(source, range, filter, &mut |shape| {
                    numbers.extend_from_slice(shape);
                    numbers.resize(numbers.len() + width - shape.len(), 0);
                })
                .map(|()| numbers)
            };
            Some(batch.into_par_iter().map(numbers).collect::<Vec<Result<_>>>())
        });
        Ok((shape, batches.flatten()))
    }

    /// The positions that pass a filter and have exactly so many winning moves, fewest squares first. Finding them is
    /// a [census](Self::census) of their layers.
    ///
    /// # Errors
    /// As for [`census`](Self::census), and [`BadInput`](crate::ErrorKind::BadInput) for a filter with a Grundy value.
    pub fn with_winning_moves(
        &self,
        moves: u32,
        filter: Filter,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Vec<AnyBoard>> {
        if filter.grundy.is_some() {
            return Err(Error::bad_input(
                "positions are listed by their winning moves or by their Grundy value, not both",
            ));
        }
        let (view, resources) = self.pinned_within(options.resources(Purpose::CountingMoves)?)?;
        let counting = Counting::new(filter.source(&view)?, resources);
        let boards = Mutex::new(Vec::new());
        let visit = |(range, indexes): Chosen| {
            let mut keep = |shape: &[u32]| lock(&boards).push(view.bound().board(shape));
            losing::unfold(counting.index(), view.bound(), range, &indexes, filter, &mut keep);
            Ok(())
        };
        multiplicity::each(&counting, moves as usize, filter.layers(&view), &visit, progress)?;
        Ok(std::mem::take(&mut *lock(&boards)))
    }

    fn losing(&self, refusal: Result<()>, filter: Filter) -> impl Iterator<Item = Result<AnyBoard>> + use<> {
        let view = refusal
            .and_then(|()| self.pinned())
            .and_then(|view| filter.source(&view).map(drop).map(|()| Arc::new(view)));
        let failure = view.as_ref().err().cloned();
        let boards = view.into_iter().flat_map(move |view| {
            let source = filter.source(&view).expect("it was checked above");
            let method = source.method.clone();
            let layers = filter.layers(source);
            layers.flat_map(move |layer| method.block_ranges(layer)).flat_map(move |range| {
                let view = filter.source(&view).expect("it was checked above");
                let mut found = Vec::new();
                let mut keep = |shape: &[u32]| found.push(Ok(view.bound().board(shape)));
                let failure = losing::each(view, range, filter, &mut keep).err();
                found.into_iter().chain(failure.map(Err))
            })
        });
        failure.map(Err).into_iter().chain(boards)
    }
}
