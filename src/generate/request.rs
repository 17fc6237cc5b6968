//! What a request comes to, once the table has filled in what it left unsaid.

use crate::game::Bound;
use crate::run::Options;
use crate::table::Header;

pub struct Request {
    pub asked: Bound,
    /// The bound of the values that the run goes on to make or repair.
    pub values_after: Option<Bound>,
    /// Values that this run or an earlier one asked for, and that the header lacks.
    pub wanted_values: Option<Bound>,
}

impl Request {
    /// `None` if there is neither a bound nor a table.
    pub fn new(
        bound: Option<&Bound>,
        header: Option<&Header>,
        earlier_wish: Option<Bound>,
        options: &Options,
    ) -> Option<Self> {
        let asked = match bound {
            Some(bound) => bound.clone(),
            None => own_bound(header?, options).clone(),
        };
        let stored_values = header.and_then(|header| Some(header.values.as_ref()?.bound.clone()));
        let wish = if options.values { Some(asked.clone()) } else { earlier_wish };
        let wanted_values = match (wish, &stored_values) {
            (Some(wish), Some(stored)) if stored.covers(&wish) => None,
            (wish, _) => wish,
        };
        let values_after = match (bound, &wanted_values) {
            _ if options.values => Some(asked.clone()),
            // With no bound, all that the table was ever asked for is finished.
            (None, Some(wanted)) if asked.covers(wanted) => Some(wanted.clone()),
            (None, _) => stored_values,
            (Some(_), _) if options.repair => stored_values,
            (Some(_), _) => None,
        };
        Some(Self { asked, values_after, wanted_values })
    }
}

/// A growth is carried on, unless the request is to mend what readers use or to drop the growth.
fn own_bound<'a>(header: &'a Header, options: &Options) -> &'a Bound {
    let leaves_growth = options.repair || options.rebuild_from.is_some() || options.discard_growth;
    match &header.next {
        Some(growth) if !leaves_growth => &growth.bound,
        _ => &header.current.bound,
    }
}
