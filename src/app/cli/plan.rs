//! Prints what `--dry-run` predicts.

use super::output::Output;
use crate::error::Result;
use crate::method::Resume;
use crate::run::Forecast;
use crate::text::{at_least_bytes, bytes, time};

pub fn disk_text(free: u64) -> String {
    if free == u64::MAX { "the free space is unknown".into() } else { format!("{} free", bytes(free)) }
}

/// `table_bytes` are those of the finished table.
pub fn print(method: &str, forecast: &Forecast, table_bytes: u64, out: &mut Output) -> Result<()> {
    let Forecast { cost, resources, .. } = *forecast;
    let manner = cost.manner.map(|manner| format!(", {manner}")).unwrap_or_default();
    let each = if resources.ranks > 1 { " a rank" } else { "" };
    let plural = if resources.threads == 1 { "" } else { "s" };
    out.line(format_args!("method     {method}; {} thread{plural}{each}", resources.threads))?;
    if std::env::var_os("CHOMP_DETAILS").is_some() {
        out.line(format_args!("details    {method}{manner}, {} kernel", resources.kernel.name))?;
    }
    if let Some(share) = cost.busy_share {
        out.line(format_args!("parallel   {:.0}% of the work keeps all threads busy", 100.0 * share))?;
    }
    let [memory, budget] = [cost.memory, resources.budget].map(bytes);
    let least = at_least_bytes(cost.least_memory);
    out.line(format_args!("memory     {memory}{each} (budget {budget}, least {least})"))?;
    let passing = match (cost.scratch_disk, cost.checkpoint_disk) {
        (0, 0) => String::new(),
        (scratch, 0) => format!(", and up to {} of scratch", bytes(scratch)),
        (0, checkpoints) => format!(", and up to {} of checkpoints", bytes(checkpoints)),
        _ => format!(", and up to {} of scratch and checkpoints", bytes(cost.passing_disk())),
    };
    out.line(format_args!("disk       {}{passing} ({})", bytes(table_bytes), disk_text(forecast.disk_room)))?;
    if let Some(scratch) = forecast.scratch_of_other_ranks {
        out.line(format_args!("scratch    up to {} on each other rank", bytes(scratch)))?;
    }
    out.line(format_args!("time       roughly {}", time(forecast.seconds())))?;
    out.line(match cost.resume {
        _ if !resources.saves_state => "resuming   nothing is saved, so a stopped run starts again",
        Resume::FromCheckpoint => "resuming   from a checkpoint, saved every minute and when the run is stopped",
        Resume::ReadsBack => "resuming   after the last stored layer, by reading the stored ones back",
        Resume::SolvesAgain => "resuming   by solving from the start; only the storing is not repeated",
    })
}
