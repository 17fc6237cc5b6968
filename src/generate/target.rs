//! Decides what a request means for the table that is already there.

use crate::error::{Error, ErrorKind, Result};
use crate::index::Layout;
use crate::index::bound::Bound;
use crate::table::format::{Edition, Header};
use std::path::Path;

/// The header under which to work. The edition to fill is its `next` if `grows_beside`, else its `current`.
pub struct Target {
    pub header: Header,
    pub grows_beside: bool,
    /// The last layer that the request needs.
    pub stop: u32,
}

impl Target {
    pub fn new(
        path: &Path,
        existing: Option<&Header>,
        bound: &Bound,
        force_blocks: bool,
        fresh_number: u32,
    ) -> Result<Self> {
        let fresh =
            || Ok(Edition { number: fresh_number, bound: bound.clone(), layout: Layout::choose(bound, force_blocks)? });
        let target = |current, next, grows_beside| {
            Ok(Self { header: Header { current, next }, grows_beside, stop: bound.last_layer() })
        };
        let Some(Header { current, next }) = existing.cloned() else {
            return target(fresh()?, None, false);
        };
        let (held, path) = (&current.bound, path.display());
        if held.covers(bound) {
            target(current, next, false)
        } else if !held.same_game(bound) {
            let (theirs, ours) = (held.game_title(), bound.game_title());
            let message = format!("the table at {path} is for {theirs}, not {ours}. Give --table another directory");
            Err(Error::new(ErrorKind::NoTable, message))
        } else if !bound.covers(held) {
            let message = format!(
                "the table at {path} covers {held}, and {bound} leaves some of that out. Give --table another directory, or a bound that covers both"
            );
            Err(Error::new(ErrorKind::NoTable, message))
        } else if held.sides == bound.sides && current.layout != Layout::Solids {
            // The same box with more squares numbers the old layers as before. Solids do not: their slices change.
            target(Edition { bound: bound.clone(), ..current }, next, false)
        } else {
            let next =
                next.filter(|next| next.bound.covers(bound) && bound.covers(&next.bound)).map_or_else(fresh, Ok)?;
            target(current, Some(next), true)
        }
    }

    pub fn edition(&self) -> &Edition {
        self.header.next.as_ref().filter(|_| self.grows_beside).unwrap_or(&self.header.current)
    }
}
