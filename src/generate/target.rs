//! Decides what a request means for the table that is already there.

use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::Bound;
use crate::method::{Layout, MethodChoice, READING_BACK, Resources};
use crate::run::Options;
use crate::table::store::Store;
use crate::table::{Edition, Header, TableError};

/// The header under which to work, and which of its editions to fill.
pub struct Target {
    pub header: Header,
    pub fills: EditionRole,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EditionRole {
    Current,
    /// It replaces the current one when it is whole.
    Next,
    Values,
}

impl Target {
    pub fn new_table(bound: &Bound, options: &Options, resources: Resources) -> Result<Self> {
        let current =
            Edition { number: 1, bound: bound.clone(), layout: Layout::choose(bound, options.method, resources)? };
        Ok(Self { header: Header::of(current), fills: EditionRole::Current })
    }

    pub fn within(
        store: &Store,
        mut header: Header,
        bound: &Bound,
        options: &Options,
        resources: Resources,
    ) -> Result<Self> {
        let growth = Growth::choose(store, &header, bound, options, resources)?;
        let fills =
            if matches!(growth, Growth::None | Growth::InPlace) { EditionRole::Current } else { EditionRole::Next };
        match growth {
            Growth::None | Growth::CarryOn => {}
            Growth::InPlace => header.current.bound = bound.clone(),
            Growth::Beside(layout) => {
                header.next = Some(Edition { number: store.last_revision() + 1, bound: bound.clone(), layout })
            }
        }
        if fills == EditionRole::Current && options.discard_growth {
            header.next = None;
        }
        Ok(Self { header, fills })
    }

    /// The values for `bound`, in a table whose bits cover it, or will. `unused` is a number that no edition has had.
    pub fn of_values(mut header: Header, bound: &Bound, unused: u32) -> Self {
        let fresh = |bound: &Bound| Edition { number: unused, bound: bound.clone(), layout: Layout::Values };
        header.values = Some(match header.values.take() {
            Some(old) if old.bound.covers(bound) => old,
            // More squares in the same box only add layers.
            Some(old) if old.bound.sides == bound.sides => Edition { bound: bound.clone(), ..old },
            // Neither covers the other, and the table's own bound covers both.
            Some(old) if !bound.covers(&old.bound) => fresh(&header.current.bound),
            _ => fresh(bound),
        });
        Self { header, fills: EditionRole::Values }
    }

    pub fn edition(&self) -> &Edition {
        let other = match self.fills {
            EditionRole::Current => &None,
            EditionRole::Next => &self.header.next,
            EditionRole::Values => &self.header.values,
        };
        other.as_ref().unwrap_or(&self.header.current)
    }
}

/// How the table's bits come to cover a bound.
enum Growth {
    /// They do already.
    None,
    /// A growth to that very bound has been begun.
    CarryOn,
    /// The edition that readers use gains layers.
    InPlace,
    /// A new edition is made beside it.
    Beside(Layout),
}

impl Growth {
    fn choose(store: &Store, header: &Header, bound: &Bound, options: &Options, resources: Resources) -> Result<Self> {
        let Header { current, next, .. } = header;
        if current.bound.covers(bound) {
            return Ok(Self::None);
        }
        check_grows(store, &current.bound, bound)?;
        if next.as_ref().is_some_and(|next| next.bound.covers(bound) && bound.covers(&next.bound)) {
            return Ok(Self::CarryOn);
        }
        let layout = Layout::choose(bound, options.method, resources)?;
        if is_quicker_to_extend(current, bound, &layout, options.method, resources)? {
            return Ok(Self::InPlace);
        }
        let has_files = |edition: &Edition| store.files().iter().any(|file| file.first.edition == edition.number);
        match next {
            Some(other) if has_files(other) && !options.discard_growth => {
                Err(TableError::Growing { path: store.path.clone(), growth: other.bound.clone(), asked: bound.clone() }
                    .into_error())
            }
            _ => Ok(Self::Beside(layout)),
        }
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
