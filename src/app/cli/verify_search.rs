//! `verify --search`.

use super::output::{Output, say};
use super::progress::ProgressDisplay;
use crate::app::advice::explain;
use crate::app::render::search as render;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::method::{Network, Resources};
use crate::search::check::CheckPlan;
use crate::search::directory::Directory;
use crate::system::signals;
use crate::text::time;
use std::path::Path;

pub fn run(
    path: &Path,
    is_dry_run: bool,
    resources: Resources,
    network: Option<&dyn Network>,
    out: &mut Output,
) -> Result<()> {
    let display = &ProgressDisplay::new();
    let plan = CheckPlan::new(path, resources, display)?;
    if plan.is_empty() {
        let message = format!("there is no finished result of a search in {}", path.display());
        return Err(Error::new(ErrorKind::NoTable, message + ". Give --search the directory that was given to --out"));
    }
    for folder in &plan.covered {
        out.line(format_args!(
            "skipped: {} is checked already, or lies within a box that is checked",
            folder.display()
        ))?;
    }
    for (folder, cause) in &plan.out_of_reach {
        say(format_args!("{} cannot be checked: {}", folder.display(), explain(cause)));
    }
    if is_dry_run {
        out.write(render::check_plan_text(&plan))?;
    } else if !plan.checks.is_empty() {
        signals::catch(true)?;
        let directory = Directory { path: path.into(), has_values: false };
        plan.run(&directory.lock()?, resources, network, display, &mut |folder, second| {
            let [place, cpu_time] = [folder.path.display().to_string(), time(second.cpu_seconds)];
            let how = format!("{}; {cpu_time} of CPU time", second.route);
            out.line(format_args!("ok: {place} has the same counts, digests and bars in a second run ({how})"))?;
            out.flush()
        })?;
    }
    match (plan.damaged.first(), plan.out_of_reach.len()) {
        (Some(folder), _) => {
            let message = format!("the results in {} are damaged, and so were not checked", folder.display());
            Err(Error::with_remedy(ErrorKind::Damaged, message, Remedy::SearchAgain))
        }
        (None, 0) => Ok(()),
        (None, count) => Err(Error::new(ErrorKind::Resources, format!("{count} of the results could not be checked"))),
    }
}
