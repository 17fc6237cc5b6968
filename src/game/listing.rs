//! How a small game numbers and solves a bound by itself.

/// Where a position is. The order is that of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub layer: u32,
    pub index: u32,
}

pub trait Listing: Send + Sync {
    fn positions(&self, layer: u32) -> u64;

    /// How many indexes a layer has. Those at which there is no position are gaps.
    fn indexes(&self, layer: u32) -> u32;

    /// Where a position or its mirror image is, or `None` if both are outside the bound.
    fn locate(&self, shape: &[u32]) -> Option<Place>;

    /// Visits the shape at a place, unless that is a gap.
    fn visit(&self, place: Place, visit: &mut dyn FnMut(&[u32]));

    /// Solves the bound, and returns its losses in order.
    fn losses(&self) -> Vec<Place>;
}
