//! Shares a plan's boxes among machines that share nothing else.

use super::cover::positions;
use super::directory::Directory;
use super::plan::Planner;
use super::{Campaign, Goal};
use crate::atlas::Sides;
use crate::error::Result;
use crate::method::Resources;

/// One of several, counted from 1.
#[derive(Clone, Copy)]
pub struct Share {
    pub number: u32,
    pub count: u32,
}

impl Campaign {
    /// The boxes of one part. They follow from the goal and the published results alone, so that every machine finds
    /// the same, on every night. A time is planned for `resources`, which must therefore not be this machine's own.
    pub(crate) fn boxes_of_part(&self, part: Share, resources: Resources) -> Result<Vec<Sides>> {
        // The checkpoints of this machine's own directory must not count.
        let nowhere = tempfile::tempdir().map_err(|cause| crate::Error::io("make a temporary directory", cause))?;
        let directory = &Directory { path: nowhere.path().into() };
        let holdings = &directory.read(self.published(), &())?;
        let planner = Planner::new(self, holdings, directory, resources)?;
        let region = match self.goal {
            Goal::Time(time) => planner.plan(time.as_secs_f64())?.aim.region,
            Goal::Squares(_) | Goal::Boxes(_) => self.goal.region().with_heights(&self.heights),
        };
        Ok(part.share_of(if self.checks {
            planner.known.second_runs(&region)
        } else {
            planner.known.first_runs(&region)
        }))
    }
}

impl Share {
    /// Each box in turn, the largest first, goes to the part that has least so far.
    fn share_of(self, mut boxes: Vec<Sides>) -> Vec<Sides> {
        boxes.sort_by(|&a, &b| positions(b).total_cmp(&positions(a)));
        let mut loads = vec![0.0_f64; boxes.len().min(self.count as usize)];
        boxes.retain(|&sides| {
            let lightest = (0..loads.len()).min_by(|&a, &b| loads[a].total_cmp(&loads[b])).unwrap_or(0);
            loads[lightest] += positions(sides);
            lightest as u32 + 1 == self.number
        });
        boxes
    }
}
