//! Lists a table's losing positions.

use crate::bound::Game;
use crate::error::Result;
use crate::position::{AnyBoard, Position};
use crate::table::Table;
use crate::table::losing::{self, Filter};
use std::sync::Arc;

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
        let refusal = self.view().expect_game(Game::Chomp, 2, "this list");
        let diagram = |board| match board {
            AnyBoard::Diagram(position) => position,
            _ => unreachable!("the table is of diagrams"),
        };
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

    fn losing(&self, refusal: Result<()>, filter: Filter) -> impl Iterator<Item = Result<AnyBoard>> + use<> {
        let view = refusal
            .and_then(|()| self.pinned())
            .and_then(|view| filter.source(&view).map(drop).map(|()| Arc::new(view)));
        let failure = view.as_ref().err().cloned();
        let boards = view.into_iter().flat_map(move |view| {
            let source = filter.source(&view).expect("it was checked above");
            let (method, layers) = (source.method.clone(), filter.layers(source));
            layers.flat_map(move |layer| method.extents(layer)).flat_map(move |extent| {
                let view = filter.source(&view).expect("it was checked above");
                let mut found = Vec::new();
                let mut keep = |shape: &[u32]| found.push(Ok(AnyBoard::from_shape(view.bound(), shape)));
                let failure = losing::each(view, extent, filter, &mut keep).err();
                found.into_iter().chain(failure.map(Err))
            })
        });
        failure.map(Err).into_iter().chain(boards)
    }
}
