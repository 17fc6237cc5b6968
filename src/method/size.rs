//! What a table is expected to hold.

use super::index::{Index, positions_in_layers};

#[derive(Clone, Copy)]
pub struct Size {
    pub losing: f64,
    /// The bits of all blocks, gaps included.
    pub bits: f64,
    pub blocks: u64,
    /// Of its chunks.
    pub bytes: f64,
}

impl Size {
    pub fn of_losses(losing: f64, bits: f64, blocks: u64) -> Self {
        Self { losing, bits, blocks, bytes: losing * ((bits / losing).log2() + 1.9) / 8.0 }
    }

    pub fn disk_bytes(self, index: &dyn Index) -> f64 {
        const PER_ENTRY: f64 = 25.0;
        const EMPTY_TABLE: f64 = 12_000.0;
        let records = (1..=index.last_layer()).filter(|&layer| index.positions(layer) > 0).count() as f64;
        let entries = self.blocks as f64 + records + self.bits / f64::from(1 << index.chunk_shift());
        self.bytes + entries * PER_ENTRY + EMPTY_TABLE
    }
}

/// The figures from which each method estimates its losses.
pub struct Population {
    pub positions: f64,
    pub mean_squares: f64,
}

impl Population {
    pub fn of(index: &dyn Index) -> Self {
        Self::up_to(index, index.last_layer())
    }

    pub fn up_to(index: &dyn Index, last_layer: u32) -> Self {
        let layers = 1..=last_layer;
        let positions = positions_in_layers(index, layers.clone()) as f64;
        let squares: f64 = layers.map(|layer| f64::from(layer) * index.positions(layer) as f64).sum();
        Self { positions, mean_squares: squares / positions }
    }

    /// The share of positions that lose, if a position has `winning_moves` on average. Callers fit that to real tables.
    pub fn density(&self, winning_moves: f64) -> f64 {
        (winning_moves / self.mean_squares).min(0.5).max(1.0 / self.positions)
    }

    /// The share of losses among the diagrams of a box. They are scarcest among compact shapes, which fill a square.
    pub fn diagram_density(&self, sides: [u32; 2]) -> f64 {
        let [rows, cols] = sides.map(f64::from);
        let filled = (2.0 * self.mean_squares / (rows * cols)).min(1.0);
        self.density(1.45 - 0.75 * filled * (rows / cols).powi(2))
    }
}
