//! The size of a bar or a box.

/// Rows, then columns.
pub type Sides = [u32; 2];

pub fn is_within(bar: Sides, outer: Sides) -> bool {
    bar[0] <= outer[0] && bar[1] <= outer[1]
}
