//! Streams the losses of three rows, for questions that need no table.

use super::index::FewRows;
use super::pipeline::Pipeline;
use crate::error::{Error, Result};
use crate::game::Bound;
use crate::method::{BASE_BYTES, Resources};
use crate::system::lock;
use std::sync::Mutex;

/// The third rows that are solved together, and whose losses are held.
const BAND: u32 = 256;

/// Gives `visit` the losses of first rows up to `width` over each third row in turn, by rising second row, for as
/// long as it returns true. It uses rayon's current pool.
pub fn each_third_row(
    width: u32,
    resources: Resources,
    visit: impl FnMut(&[[u32; 3]]) -> Result<bool> + Send,
) -> Result<()> {
    /// A lane's list of losses grows by doubling.
    const BYTES_PER_LOSS: f64 = 2.0 * size_of::<super::sweep::Pair>() as f64;
    let index = &FewRows::in_bands(&Bound::in_box(3, width), BAND)?;
    let losses = f64::from(BAND) * f64::from(width) * BYTES_PER_LOSS;
    let needed = resources.with_held((BASE_BYTES + Pipeline::bytes_for(index, resources.threads) + losses) as u64);
    Error::check_memory(format_args!("solving three rows of {width}"), needed, resources.budget)?;
    let pipeline = Pipeline::new(index, resources.kernel, 0);
    let visitor = Mutex::new(Some(visit));
    for pass in (0..index.passes()).take_while(|_| lock(&visitor).is_some()) {
        pipeline.run(pass..pass + 1, &|_, lanes| {
            let visitor = &mut *lock(&visitor);
            for lane in lanes {
                let Some(visit) = visitor else { break };
                if !visit(&Vec::from_iter(lane.losses.iter().map(|&[first, second]| [first, second, lane.third])))? {
                    *visitor = None;
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}
