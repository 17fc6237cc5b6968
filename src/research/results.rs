//! A table as the results of a run.

use super::bars;
use crate::atlas::record::values_digest;
use crate::atlas::{Record, Results, Solving};
use crate::error::Result;
use crate::method::Route;
use crate::table::info::Info;
use crate::table::{View, whole_digest};

/// As far as it is committed.
pub fn of_table(view: &View) -> Result<Results> {
    let layers = Info::read(view, &())?.layers;
    let bars = bars::list(view, u32::MAX, usize::MAX, &())?;
    let bound = if view.is_complete() { view.bound().clone() } else { view.bound().clone().with_squares(view.layers) };
    let solving = Solving::by(Route::of(&view.edition.layout), whole_digest(&layers));
    let mut record = Record::new(bound, layers.iter().map(|layer| layer.losing).sum(), vec![solving]);
    if view.values()?.is_some_and(|values| values.is_complete() && values.bound().covers(view.bound())) {
        record.value_solvings.push(Solving::by(Route::default(), values_digest(&bars)));
    }
    Ok(Results { record, list: bars.into(), layers, sizes: None })
}
