//! The way in which a bound is solved, as a fact that can be kept and compared.

use super::layout::Layout;
use super::resources::{Solver, StateForm};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Of each part, `None` means that it does not apply or is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    pub method: Option<Solver>,
    pub is_mirrored: bool,
    pub head_rows: Option<u32>,
    pub state: Option<StateForm>,
}

fn are_known_to_differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one != other)
}

impl Route {
    pub fn by(method: Solver) -> Self {
        Self { method: Some(method), ..Self::default() }
    }

    /// All that follows from a layout alone.
    pub fn of(layout: &Layout) -> Self {
        let by_rows = |head_rows| Self { head_rows: Some(head_rows), ..Self::by(Solver::Rows) };
        match *layout {
            Layout::Blocks { .. } => Self::by(Solver::Blocks),
            Layout::FewRows | Layout::Sieve => Self::by(Solver::Sieve),
            Layout::Rows { head_rows } | Layout::Square { head_rows } => by_rows(head_rows),
            Layout::MirroredRows { head_rows } => Self { is_mirrored: true, ..by_rows(head_rows) },
            Layout::Solids | Layout::Yucky | Layout::Values => Self::default(),
        }
    }

    pub fn differs_from(self, other: Self) -> bool {
        self.is_by_other_solver_than(other)
            || self.is_mirrored != other.is_mirrored
            || are_known_to_differ(self.head_rows, other.head_rows)
            || are_known_to_differ(self.state, other.state)
    }

    pub fn is_by_other_solver_than(self, other: Self) -> bool {
        are_known_to_differ(self.method, other.method)
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            Some(self.method.map_or("an unknown method", Solver::name).into()),
            self.is_mirrored.then(|| "mirror image".into()),
            self.head_rows.map(|rows| format!("heads of {rows}")),
            self.state.map(|state| state.manner().into()),
        ];
        f.write_str(&crate::text::joined(parts.into_iter().flatten(), ", "))
    }
}
