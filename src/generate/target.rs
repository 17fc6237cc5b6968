//! Decides what a request means for the table that is already there.

use super::Options;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::Bound;
use crate::method::cost::{READING_BACK, Resources};
use crate::method::{Layout, MethodChoice};
use crate::table::format::{Edition, Header};
use crate::table::store::Store;
use crate::table::trouble::Trouble;

/// What a request comes to, once the table has filled in what it left unsaid.
pub struct Request {
    pub asked: Bound,
    pub values_after: Option<Bound>,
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
        let is_mending = options.repair || options.rebuild_from.is_some();
        let own = header.map(|header| {
            header.next.as_ref().filter(|_| !is_mending && !options.discard_growth).unwrap_or(&header.current)
        });
        let asked = bound.or(own.map(|edition| &edition.bound))?.clone();
        let stored = header.and_then(|header| header.values.as_ref()).map(|values| values.bound.clone());
        let wish = if options.values { Some(asked.clone()) } else { earlier_wish };
        let wanted_values = wish.filter(|wish| stored.as_ref().is_none_or(|stored| !stored.covers(wish)));
        let values_after = match bound {
            _ if options.values => Some(asked.clone()),
            None => wanted_values.clone().filter(|wanted| asked.covers(wanted)).or(stored),
            Some(_) => stored.filter(|_| options.repair),
        };
        Some(Self { asked, values_after, wanted_values })
    }
}

/// The header under which to work, and which of its editions to fill.
pub struct Target {
    pub header: Header,
    pub fills: Part,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Current,
    /// It replaces the current one when it is whole.
    Next,
    Values,
}

impl Target {
    pub fn new_table(bound: &Bound, options: &Options, resources: Resources) -> Result<Self> {
        let current =
            Edition { number: 1, bound: bound.clone(), layout: Layout::choose(bound, options.method, resources)? };
        Ok(Self { header: Header::of(current), fills: Part::Current })
    }

    pub fn within(
        store: &Store,
        header: Header,
        bound: &Bound,
        options: &Options,
        resources: Resources,
    ) -> Result<Self> {
        let Header { current, next, values } = header;
        let in_place = |current, next: Option<Edition>| {
            Ok(Self {
                header: Header { current, next: next.filter(|_| !options.discard_growth), values: values.clone() },
                fills: Part::Current,
            })
        };
        let beside = |current, next| {
            Ok(Self { header: Header { current, next: Some(next), values: values.clone() }, fills: Part::Next })
        };
        if current.bound.covers(bound) {
            return in_place(current, next);
        }
        check_grows(store, &current.bound, bound)?;
        if let Some(next) = next.clone().filter(|next| next.bound.covers(bound) && bound.covers(&next.bound)) {
            return beside(current, next);
        }
        let layout = Layout::choose(bound, options.method, resources)?;
        if is_quicker_to_extend(&current, bound, &layout, options.method, resources)? {
            return in_place(Edition { bound: bound.clone(), ..current }, next);
        }
        let has_files = |edition: &Edition| store.files().iter().any(|file| file.first.edition == edition.number);
        if let Some(growth) = next.filter(|next| has_files(next) && !options.discard_growth) {
            let growing = Trouble::Growing { path: store.path.clone(), growth: growth.bound, asked: bound.clone() };
            return Err(growing.into_error());
        }
        beside(current, Edition { number: store.last_revision() + 1, bound: bound.clone(), layout })
    }

    /// The values for `bound`, in a table whose bits cover it, or will. `unused` is a number that no edition has had.
    pub fn of_values(mut header: Header, bound: &Bound, unused: u32) -> Self {
        let fresh = |bound: &Bound| Edition { number: unused, bound: bound.clone(), layout: Layout::Values };
        header.values = Some(match header.values.take() {
            Some(old) if old.bound.covers(bound) => old,
            Some(old) if old.bound.sides == bound.sides => Edition { bound: bound.clone(), ..old },
            Some(old) if !bound.covers(&old.bound) => fresh(&header.current.bound),
            _ => fresh(bound),
        });
        Self { header, fills: Part::Values }
    }

    pub fn edition(&self) -> &Edition {
        let other = match self.fills {
            Part::Current => &None,
            Part::Next => &self.header.next,
            Part::Values => &self.header.values,
        };
        other.as_ref().unwrap_or(&self.header.current)
    }
}

fn check_grows(store: &Store, held: &Bound, bound: &Bound) -> Result<()> {
    let path = store.path.display();
    if held.kind() != bound.kind() {
        let message = format!("the table at {path} is for {}, not {}", held.kind(), bound.kind());
        Err(Error::with_remedy(ErrorKind::NoTable, message, Remedy::OtherDirectory))
    } else if !bound.covers(held) {
        let message =
            format!("the table at {path} covers {}, and {} leaves some of that out", held.in_words(), bound.in_words());
        Err(Error::with_remedy(ErrorKind::NoTable, message, Remedy::OtherDirectoryOrBound))
    } else {
        Ok(())
    }
}

/// Whether to add layers in the old layout, which was chosen for a smaller bound, rather than start anew in `fresh`.
fn is_quicker_to_extend(
    old: &Edition,
    bound: &Bound,
    fresh: &Layout,
    choice: MethodChoice,
    resources: Resources,
) -> Result<bool> {
    /// The old layers stay where they are, which is worth this much.
    const GRACE_SECONDS: f64 = 0.25;
    let is_same_method = std::mem::discriminant(fresh) == std::mem::discriminant(&old.layout);
    if old.bound.sides != bound.sides
        || !old.layout.profile().extends_in_place
        || choice != MethodChoice::Auto && !is_same_method
    {
        return Ok(false);
    } else if *fresh == old.layout {
        return Ok(true);
    }
    let seconds = |layout: &Layout, bound| layout.method(bound)?.cost(resources).map(|cost| cost.seconds);
    let Ok(extended) = seconds(&old.layout, bound) else { return Ok(false) };
    Ok(extended - seconds(&old.layout, &old.bound)? * (1.0 - READING_BACK) <= seconds(fresh, bound)? + GRACE_SECONDS)
}
