//! `verify --record`.

use crate::atlas::{Results, Solving};
use crate::error::{Error, Result};
use crate::method::Content;
use crate::research::results;
use crate::table::View;
use crate::verify::steps::{Planned, Step, Verifier};
use std::path::Path;

/// A table's results, on their way into a folder.
pub struct Keeping<'a> {
    folder: &'a Path,
    results: Results,
    earlier: Option<Results>,
}

impl<'a> Keeping<'a> {
    pub fn new(view: &View, folder: &'a Path) -> Result<Self> {
        let results = results::of_table(view)?;
        Ok(Self { folder, earlier: results.earlier_in(folder)?, results })
    }

    pub fn finish(self, verifier: &Verifier<'_>, recomputed: &[Planned]) -> Result<()> {
        let Self { folder, mut results, earlier } = self;
        let record = &mut results.record;
        for Planned { step, content } in recomputed {
            let solvings = if *content == Content::Bits { &mut record.solvings } else { &mut record.value_solvings };
            if let (Step::Recompute(chosen, solver), Some(first)) = (step, solvings.first())
                && chosen.bound.covers(&record.bound)
            {
                let route = verifier.job(verifier.view.part(*content)?, chosen, *solver)?.route();
                solvings.push(Solving {
                    version: Some(env!("CARGO_PKG_VERSION").into()),
                    ..Solving::by(route, first.digest)
                });
            }
        }
        if let Some(mut earlier) = earlier {
            earlier.record.solvings.append(&mut record.solvings);
            earlier.record.value_solvings.append(&mut record.value_solvings);
            return earlier.update(folder);
        }
        let command = format!("chomp generate {}{}", record.bound, if record.has_values() { " --values" } else { "" });
        let written = std::fs::create_dir_all(folder).and_then(|()| results.write(folder, &command));
        written.map_err(|cause| Error::io(format_args!("write to {}", folder.display()), cause))
    }
}
