//! The index of yucky choccy: one block a layer, with a place for each number of rows. Rows that do not divide the
//! layer's area are gaps.

use crate::bound::Bound;
use crate::method::index::{Extent, Index, Slot};

pub struct Yucky {
    pub sides: [u32; 2],
    by_layer: Vec<u16>,
}

impl Yucky {
    pub fn new(bound: &Bound) -> Self {
        let sides = bound.reachable_sides();
        let mut index = Self { sides: [sides[0], sides[1]], by_layer: vec![0; bound.last_layer() as usize + 1] };
        for [rows, cols] in index.bars() {
            index.by_layer[(rows * cols) as usize] += 1;
        }
        index
    }

    /// Every bar in the bound, by rows, then columns.
    pub fn bars(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        let ([height, width], last) = (self.sides, self.by_layer.len() as u32 - 1);
        (1..=height).flat_map(move |rows| (1..=width.min(last / rows)).map(move |cols| [rows, cols]))
    }

    pub fn extent(&self, layer: u32) -> Extent {
        Extent { layer, block: 0, size: self.sides[0].min(layer).into(), mirrored: false }
    }
}

impl Index for Yucky {
    fn chunk_shift(&self) -> u32 {
        22
    }

    fn last_layer(&self) -> u32 {
        self.by_layer.len() as u32 - 1
    }

    fn positions(&self, layer: u32) -> u64 {
        self.by_layer[layer as usize].into()
    }

    fn extents(&self, layer: u32) -> Vec<Extent> {
        if self.positions(layer) == 0 { Vec::new() } else { vec![self.extent(layer)] }
    }

    fn locate(&self, bar: &[u32]) -> Option<Slot> {
        let layer = bar[0].checked_mul(bar[1]).filter(|&layer| (layer as usize) < self.by_layer.len())?;
        let fits = |&[rows, cols]: &[u32; 2]| rows <= self.sides[0] && cols <= self.sides[1];
        let [rows, _] = [[bar[0], bar[1]], [bar[1], bar[0]]].into_iter().find(fits)?;
        Some(Slot { layer, block: 0, index: u64::from(rows) - 1 })
    }

    fn count(&self, extent: Extent) -> u64 {
        self.positions(extent.layer)
    }

    fn nth(&self, extent: Extent, number: u64) -> u64 {
        let mut indexes = Vec::new();
        self.each_shape(extent, &mut (0..extent.size), &mut |index, _| indexes.push(index));
        indexes[number as usize]
    }

    fn each_shape(&self, extent: Extent, indexes: &mut dyn Iterator<Item = u64>, visit: &mut dyn FnMut(u64, &[u32])) {
        for index in indexes {
            let rows = index as u32 + 1;
            if extent.layer.is_multiple_of(rows) && extent.layer / rows <= self.sides[1] {
                visit(index, &[rows, extent.layer / rows]);
            }
        }
    }
}
