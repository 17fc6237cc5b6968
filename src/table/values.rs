//! Reads Grundy values and distances.

use super::Table;
use super::view::View;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::method::values::packed::{self, Packed, Pair};
use crate::method::{Extent, Slot};
use crate::position::{Position, Values};

impl View {
    /// The values of a diagram, or `None` if the table has none for it.
    pub fn values_of(&self, rows: &[u32]) -> Result<Option<Values>> {
        let Some(values) = self.values()? else { return Ok(None) };
        values
            .method
            .locate(rows)
            .filter(|slot| slot.layer <= values.layers)
            .map(|slot| values.values_at(slot))
            .transpose()
    }

    /// For the jobs that need values.
    pub fn expect_values(&self) -> Result<&View> {
        self.values()?.ok_or_else(|| self.no_values())
    }

    pub fn no_values(&self) -> Error {
        let message = format!("the table at {} has no values", self.store.path.display());
        Error::with_remedy(ErrorKind::NotInTable, message, Remedy::AddValues)
    }

    /// This must be the view of the values, as must the next.
    pub fn values_at(&self, slot: Slot) -> Result<Values> {
        let shift = self.method.chunk_shift();
        let (key, offset) = (self.key(slot.layer, slot.block, slot.index >> shift), slot.index as usize % (1 << shift));
        self.value(slot.layer, key, |bytes| Ok(packed::values(Packed::new(bytes, offset + 1)?.get(offset))))
    }

    pub fn pairs(&self, extent: Extent) -> Result<Vec<Pair>> {
        let pairs = packed::decode_block(&self.coded(extent)?, extent.size, self.method.chunk_shift());
        pairs.map_err(|fault| self.fault(extent.layer, fault.into()))
    }
}

impl Table {
    /// A position's Grundy value and distance.
    ///
    /// # Errors
    /// As for [`probe`](Self::probe), and [`NotInTable`](ErrorKind::NotInTable) if the table has no values for it.
    pub fn values(&self, position: &Position) -> Result<Values> {
        self.read(|view| {
            view.expect_values()?;
            view.values_of(position.rows())?.ok_or_else(|| {
                let message =
                    format!("the table at {} has no values for {}", view.store.path.display(), position.label());
                Error::with_remedy(ErrorKind::NotInTable, message, Remedy::AddValues)
            })
        })
    }
}
