//! Reads Grundy values and distances.

use super::Table;
use super::view::View;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::{GamePosition, Position, Values};
use crate::method::{Content, Pairs};

impl View {
    /// The values of a shape, or `None` if the table has none for it.
    pub fn values_of(&self, shape: &[u32]) -> Result<Option<Values>> {
        self.values()?.map_or(Ok(None), |values| values.look_up::<Pairs>(shape))
    }

    pub fn no_values(&self) -> Error {
        let message = format!("the table at {} has no values", self.store.path.display());
        Error::with_remedy(ErrorKind::NotInTable, message, Remedy::AddValues)
    }
}

impl Table {
    /// A position's Grundy value and distance.
    ///
    /// # Errors
    /// As for [`probe`](Self::probe), and [`NotInTable`](ErrorKind::NotInTable) if the table has no values for it.
    pub fn values(&self, position: &Position) -> Result<Values> {
        self.read(|view| {
            view.part(Content::Values)?;
            view.values_of(position.rows())?.ok_or_else(|| {
                let message =
                    format!("the table at {} has no values for {}", view.store.path.display(), position.label());
                Error::with_remedy(ErrorKind::NotInTable, message, Remedy::AddValues)
            })
        })
    }
}
