//! What a table says of itself.

use crate::error::Result;
use crate::index::Layout;
use crate::table::format::VERSION;
use crate::table::view::View;
use serde::Serialize;

#[derive(Serialize)]
pub struct Info {
    pub format_version: u32,
    pub game: &'static str,
    pub complete: bool,
    pub positions: u64,
    pub losing: u64,
    pub bytes: u64,
    pub dimensions: usize,
    #[serde(rename = "box")]
    pub sides: Option<Vec<u32>>,
    pub max_squares: Option<u32>,
    pub engine: &'static str,
    pub layers: Vec<Layer>,
}

#[derive(Serialize)]
pub struct Layer {
    pub squares: u32,
    pub positions: u64,
    pub losing: u64,
    pub digest: String,
}

impl Info {
    pub fn read(view: &View) -> Result<Self> {
        if let Some(layer) = view.first_lost_layer() {
            return Err(view.damage(layer, "its file is missing or has the wrong length", "--repair"));
        }
        let layer = |squares| {
            let record = view.record(squares)?;
            Ok(Layer {
                squares,
                positions: record.positions,
                losing: record.tally.losing,
                digest: format!("{:016x}", record.tally.digest),
            })
        };
        let layers: Vec<Layer> = view.stored_layers().map(layer).collect::<Result<_>>()?;
        let bound = view.bound();
        Ok(Self {
            format_version: VERSION,
            game: bound.game.name(),
            complete: view.is_complete(),
            positions: layers.iter().map(|layer| layer.positions).sum(),
            losing: layers.iter().map(|layer| layer.losing).sum(),
            bytes: view.bytes(),
            dimensions: bound.dimensions(),
            sides: Some(bound.sides.clone()).filter(|sides| !sides.is_empty()),
            max_squares: bound.squares,
            engine: match view.edition.layout {
                Layout::Blocks { .. } => "blocks",
                Layout::FewRows => "sieve",
                Layout::Solids => "marking",
                Layout::Yucky => "induction",
            },
            layers,
        })
    }
}
