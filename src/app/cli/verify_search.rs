//! `verify --search`.

use super::output::{Output, say};
use super::progress::ProgressDisplay;
use crate::app::advice::explain;
use crate::app::render::search as render;
use crate::error::{Error, ErrorKind, Result};
use crate::method::Network;
use crate::search::check::Checker;
use crate::system::signals;
use crate::text::time;

pub fn run(checker: &Checker, is_dry_run: bool, network: Option<&dyn Network>, out: &mut Output) -> Result<()> {
    let display = &ProgressDisplay::new();
    let mut plan = checker.plan(&[], display)?;
    if plan.holdings.folders.is_empty() && plan.holdings.damaged.is_empty() {
        let message = format!("there is no finished result of a search in {}", checker.directory.path.display());
        return Err(Error::new(ErrorKind::NoTable, message + ". Give --search the directory that was given to --out"));
    }
    for folder in &plan.covered {
        out.line(format_args!(
            "skipped: {} is solved twice already, or lies within a box that will be",
            folder.display()
        ))?;
    }
    if is_dry_run {
        out.write(render::check_plan_text(&plan))?;
        // The real run would settle it.
        plan.holdings.disagreement = None;
    } else if !plan.boxes.is_empty() {
        signals::catch(true)?;
        plan = checker.run(network, display, &mut |folder, solving| {
            let how = format!("{}; {} of CPU time", solving.route, time(solving.cpu_seconds.unwrap_or(0.0)));
            out.line(format_args!("ok: {} has the counts, digests and bars of a new run ({how})", folder.display()))?;
            out.flush()
        })?;
    }
    for (folder, cause) in &plan.out_of_reach {
        say(format_args!("{} cannot be checked: {}", folder.display(), explain(cause)));
    }
    plan.verdict()
}
