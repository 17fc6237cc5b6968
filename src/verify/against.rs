//! Compares a table's records with a list of layers, or of losses by size, from elsewhere.

use super::again;
use crate::error::{Error, Result};
use crate::game::{DIAGRAMS, LossSummary, LossesBySize};
use crate::table::{Layer, Repair, View};

pub struct Agreement {
    /// Those that both cover alike.
    pub layers: usize,
    /// False if only the counts could be compared.
    pub has_digests: bool,
}

/// `layers` starts with that of one square.
pub fn compare(view: &View, layers: &[Layer], source: &str) -> Result<Agreement> {
    // Once two bounds differ in a layer, they differ in all later ones, whatever their counts.
    let is_alike =
        |(ours, theirs): &(u32, &Layer)| *ours == theirs.squares && view.method.positions(*ours) == theirs.positions;
    let alike: Vec<&Layer> = view.stored_layers().zip(layers).take_while(is_alike).map(|(_, layer)| layer).collect();
    let is_whole = alike.len() == layers.len() && alike.len() == view.stored_layers().count();
    // The first layer is the poison alone, so its digest says only which game it is.
    let is_same_game =
        alike.first().map(|first| view.record(1).map(|ours| ours.summary.digest == first.digest)).transpose()?;
    if is_same_game != Some(true) || alike.len() < 2 && !is_whole {
        let path = view.store.path.display();
        let game = view.bound().kind();
        return Err(Error::bad_input(format!(
            "{source} has no layers to compare with the table at {path}, which is for {game}. Name one of that game whose box overlaps this one"
        )));
    }
    // A solid's digest depends on its base. Two boxes have one base if their layers are alike past its longest side.
    let has_digests = view.bound().dimensions() == 2 || view.bound().base().iter().all(|&side| alike.len() > side);
    for layer in &alike {
        if has_digests {
            again::compare(view, layer.squares, layer.summary(), source)?;
        } else if view.record(layer.squares)?.summary.losing != layer.losing {
            let finding = format!("its count of losing positions differs from that of {source}");
            return Err(view.damage(layer.squares, finding, Repair::RebuildFrom(layer.squares)));
        }
    }
    Ok(Agreement { layers: alike.len(), has_digests })
}

/// Compares all of a table's losses at once. False if it is not a whole box that the sizes cover.
pub fn compare_total(view: &View, sizes: &LossesBySize, source: &str) -> Result<bool> {
    let bound = view.bound();
    let sides = bound.sorted_sides();
    let is_whole_box = bound.kind() == DIAGRAMS && view.is_complete() && !bound.is_cut();
    let Some(theirs) = sizes.total_within([sides[0], sides[1]]).filter(|_| is_whole_box) else { return Ok(false) };
    let ours: LossSummary = view.stored_layers().map(|layer| Ok(view.record(layer)?.summary)).sum::<Result<_>>()?;
    if ours == theirs {
        return Ok(true);
    }
    let finding = format!("the losses of this layer or a later one differ from those of {source}");
    Err(view.damage(1, finding, Repair::RebuildFrom(1)))
}
