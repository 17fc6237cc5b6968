//! Chooses the route of a second run: the one that differs most from the earlier ones, of those that are worth their time.

use super::job::Saving;
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::method::{ChosenMethod, Layout, Route, Solver, StateForm};
use crate::run::{CheckpointState, PlannedJob};

/// A route that takes no longer than this needs no checkpoint, and is worth it unless time is short.
const SHORT_SECONDS: f64 = 60.0;
/// How many times as long as the usual route a second run may take, for the sake of being more different.
const MOST_SLOWING_BY_MIRROR: f64 = 4.0;
const MOST_SLOWING_BY_STATE: f64 = 2.0;
/// The same if time is short.
pub const USUAL_SLOWING: f64 = 1.4;

/// The routes that a run is to differ from. A first run has none.
#[derive(Clone, Default)]
pub struct Earlier {
    pub routes: Vec<Route>,
    /// If no route differs from all of those, it is enough to differ from this one, or else from the last of them.
    pub last_in_folder: Option<Route>,
    pub value_routes: Vec<Route>,
    pub is_time_short: bool,
}

impl Earlier {
    pub fn choose(&self, usual: PlannedJob, saving: Saving<'_>) -> Result<PlannedJob> {
        let bound = usual.chosen.bound.clone();
        // What is not known of a route, nothing is known to differ from.
        let is_recorded =
            |route: &Route| route.method.is_some_and(|method| method != Solver::Rows) || route.head_rows.is_some();
        let recorded = Vec::from_iter(self.routes.iter().copied().filter(is_recorded));
        let last = self.last_in_folder.or(recorded.last().copied());
        for barred in [&self.routes[..], &recorded, last.as_slice()] {
            if barred.iter().all(|&route| usual.route().is_by_other_solver_than(route)) {
                return Ok(usual);
            } else if let Some(job) =
                (Choice { usual: &usual, barred, saving, is_time_short: self.is_time_short }).best()
            {
                return Ok(job);
            }
        }
        Err(Error::bad_input(format!("no second route reaches {}", bound.in_words())))
    }
}

struct Choice<'a> {
    usual: &'a PlannedJob,
    barred: &'a [Route],
    saving: Saving<'a>,
    is_time_short: bool,
}

impl Choice<'_> {
    fn best(&self) -> Option<PlannedJob> {
        if !matches!(self.usual.chosen.layout, Layout::Rows { .. }) {
            return self.by_other_method();
        }
        let forms = [StateForm::Lists, StateForm::Strands];
        let is_new = |form: &StateForm| self.barred.iter().all(|route| route.state != Some(*form));
        let by_other_form = || {
            let job = self.by_rows(forms.into_iter().find(is_new)?)?;
            self.is_within(&job, MOST_SLOWING_BY_STATE).then_some(job)
        };
        let by_any_rows = || {
            let jobs = forms.into_iter().filter_map(|form| self.by_rows(form));
            jobs.min_by(|a, b| a.forecast.cost.seconds.total_cmp(&b.forecast.cost.seconds))
        };
        self.by_blocks().or_else(|| self.by_mirror().or_else(by_other_form).or_else(by_any_rows).map(with_other_kernel))
    }

    fn is_allowed(&self, route: Route) -> bool {
        self.barred.iter().all(|&barred| route.differs_from(barred))
    }

    fn job(&self, layout: Layout, form: Option<StateForm>) -> Option<PlannedJob> {
        let mut resources = self.usual.forecast.resources;
        resources.state_form = form.or(resources.state_form);
        let chosen = ChosenMethod::new(&self.usual.chosen.bound, layout).ok()?;
        let job = self.saving.plan(chosen, CheckpointState::Nothing, resources).ok()?;
        // The block method saves no checkpoint in a search.
        let can_finish = job.chosen.layout.profile().cuts_across_layers
            || job.forecast.cost.seconds <= SHORT_SECONDS && !job.forecast.cost.reads_back && resources.ranks == 1;
        (can_finish && self.is_allowed(job.route()) && job.forecast.check_fits().is_ok()).then_some(job)
    }

    fn is_within(&self, job: &PlannedJob, slowing: f64) -> bool {
        let usual = self.usual.forecast.cost.seconds;
        let most = if self.is_time_short { USUAL_SLOWING * usual } else { SHORT_SECONDS.max(slowing * usual) };
        job.forecast.cost.seconds <= most
    }

    fn by_other_method(&self) -> Option<PlannedJob> {
        let ChosenMethod { bound, layout, .. } = &self.usual.chosen;
        let other = layout.other_method(bound, self.usual.forecast.resources).ok()?;
        [None, Some(StateForm::Lists), Some(StateForm::Strands)]
            .into_iter()
            .find_map(|form| self.job(other.clone(), form))
    }

    fn by_blocks(&self) -> Option<PlannedJob> {
        let ChosenMethod { bound, layout, .. } = &self.usual.chosen;
        let job = self.job(layout.rival(bound, self.usual.forecast.resources, SHORT_SECONDS)?, None)?;
        self.is_within(&job, 0.0).then_some(job)
    }

    fn by_mirror(&self) -> Option<PlannedJob> {
        let job = self.job(Layout::mirrored_rows(&self.usual.chosen.bound, self.usual.forecast.resources)?, None)?;
        self.is_within(&job, MOST_SLOWING_BY_MIRROR).then_some(job)
    }

    /// With heads of another length too, if there is one.
    fn by_rows(&self, form: StateForm) -> Option<PlannedJob> {
        let mut resources = self.usual.forecast.resources;
        resources.state_form = Some(form);
        let with = |is_allowed: &dyn Fn(u32) -> bool| {
            self.job(Layout::rows_with_heads(&self.usual.chosen.bound, resources, is_allowed)?, Some(form))
        };
        let route = |head_rows| Route { state: Some(form), ..Route::of(&Layout::Rows { head_rows }) };
        with(&|heads| self.barred.iter().all(|barred| barred.head_rows != Some(heads)))
            .or_else(|| with(&|heads| self.is_allowed(route(heads))))
    }
}

/// Two runs of one solver share less code if their vector instructions differ too.
fn with_other_kernel(mut job: PlannedJob) -> PlannedJob {
    let usual = job.forecast.resources.kernel;
    let other = Kernel::available().into_iter().rfind(|kernel| kernel.has_vectors() && kernel.name != usual.name);
    job.forecast.resources.kernel = other.unwrap_or(usual);
    job
}
