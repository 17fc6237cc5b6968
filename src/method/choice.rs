//! Chooses a method for a bound.

use super::cost::Suitability;
use super::resources::Purpose;
use super::resources::Resources;
use super::{Layout, MethodChoice, blocks, rows, sieve};
use crate::error::Result;
use crate::game::Game;
use crate::game::{Bound, DIAGRAMS};

impl MethodChoice {
    /// Whether a table in this layout is made as the choice asks.
    pub(crate) fn allows(self, layout: &Layout) -> bool {
        match self {
            Self::Auto => true,
            Self::Blocks => matches!(layout, Layout::Blocks { .. }),
            Self::Rows => matches!(layout, Layout::Rows { .. } | Layout::Square { .. } | Layout::FewRows),
        }
    }
}

impl Layout {
    /// The best layout for a new table.
    pub fn choose(bound: &Bound, choice: MethodChoice, resources: Resources) -> Result<Self> {
        bound.check()?;
        match bound.game() {
            Game::Diagrams => for_diagrams(bound, choice, resources),
            Game::Solids | Game::Yucky if choice == MethodChoice::Rows => {
                Err(bound.refused("the row method is for Chomp in two dimensions"))
            }
            Game::Solids => Ok(Self::Solids),
            Game::Yucky => Ok(Self::Yucky),
        }
    }

    /// A layout whose solver shares nothing with this one's, for the same bound.
    pub fn other_method(&self, bound: &Bound, resources: Resources) -> Result<Self> {
        let mut refusal = bound.refused("no second method reaches it");
        for &choice in self.profile().checked_by {
            match Self::choose(bound, choice, resources) {
                Ok(other) if other.profile().name == self.profile().name => {}
                Ok(other) => return Ok(other),
                Err(error) => refusal = error,
            }
        }
        Err(refusal)
    }

    /// The same for a plan to show, unless that is sure to take over `most_seconds`, and would be slow to plan.
    pub fn rival(&self, bound: &Bound, resources: Resources, most_seconds: f64) -> Option<Self> {
        let has_rival = match self {
            Self::Rows { .. } | Self::Square { .. } => blocks::least_seconds(bound, resources).ok()? <= most_seconds,
            _ => matches!(self, Self::Blocks { .. }),
        };
        has_rival.then(|| self.other_method(bound, resources).ok())?
    }

    /// A layout whose method finds the bars as it solves.
    pub fn for_search(bound: &Bound, resources: Resources) -> Result<Self> {
        Self::choose(bound, if suits_sieve(bound) { MethodChoice::Auto } else { MethodChoice::Rows }, resources)
    }

    /// The best layout for the row method on a box's mirror image, if that differs from the box and is within reach.
    pub fn mirrored_rows(bound: &Bound, resources: Resources) -> Option<Self> {
        let sides = bound.reachable_sides();
        let heads = (1..sides[1] - 1).filter(|_| sides[0] < sides[1]);
        let (head_rows, _) = rows::best_head(heads.map(|head| rows::Rows::mirrored(bound, head)), resources).ok()??;
        Some(Self::MirroredRows { head_rows })
    }

    /// The best layout for the row method whose heads have a length that is allowed.
    pub fn rows_with_heads(bound: &Bound, resources: Resources, is_allowed: impl Fn(u32) -> bool) -> Option<Self> {
        let heads = (1..bound.reachable_sides()[0] - 1).filter(|&head| is_allowed(head));
        let (head_rows, _) = rows::best_head(heads.map(|head| rows::Rows::new(bound, head)), resources).ok()??;
        Some(Self::Rows { head_rows })
    }

    /// A layout whose method can count moves in the bound of a table that has this one.
    pub fn for_counting(&self, bound: &Bound, resources: Resources) -> Option<Self> {
        if self.profile().counts_moves {
            return Some(self.clone());
        }
        Self::choose(bound, MethodChoice::Blocks, resources).ok().filter(|layout| layout.profile().counts_moves)
    }

    /// Every layout that an edition of this bound might have been given.
    pub fn candidates(bound: &Bound, resources: Resources) -> Vec<Self> {
        let choices = [MethodChoice::Auto, MethodChoice::Blocks];
        let mut layouts = Vec::from_iter(choices.into_iter().flat_map(|choice| Self::choose(bound, choice, resources)));
        if bound.kind() == DIAGRAMS {
            let heads = 1..bound.reachable_sides()[0].min(rows::MAX_ROWS);
            let by_rows = heads.flat_map(|head_rows| [Self::Rows { head_rows }, Self::Square { head_rows }]);
            layouts.extend(by_rows.filter(|rows| rows.method(bound).is_ok()));
            layouts.push(Self::Values);
        }
        layouts
    }
}

/// As many of a long bound's first layers as the row method reaches. `None` if it reaches them all, or none.
pub fn within_reach_of_rows(bound: &Bound) -> Option<Bound> {
    let sides = bound.reachable_sides();
    let is_too_long = suits_sieve(bound) && sides[0] > 2 && sides[1] > rows::MAX_WIDTH;
    is_too_long.then(|| Bound::in_box(sides[0], rows::MAX_WIDTH).with_squares(rows::MAX_WIDTH))
}

fn suits_sieve(bound: &Bound) -> bool {
    bound.kind() == DIAGRAMS && bound.sorted_sides()[0] <= sieve::MAX_ROWS
}

fn for_diagrams(bound: &Bound, choice: MethodChoice, resources: Resources) -> Result<Layout> {
    // A head takes a row, and a body two.
    let has_rows_to_split = bound.reachable_sides()[0] > 2;
    Ok(match choice {
        MethodChoice::Auto if suits_sieve(bound) && sieve::gains_from_stages(bound)? => Layout::Sieve,
        MethodChoice::Auto if suits_sieve(bound) => Layout::FewRows,
        MethodChoice::Auto if has_rows_to_split => better_of_blocks_and_rows(bound, resources)?,
        MethodChoice::Auto | MethodChoice::Blocks => by_blocks(bound)?,
        MethodChoice::Rows if has_rows_to_split => by_rows(bound, resources)?.0,
        MethodChoice::Rows => Layout::FewRows,
    })
}

fn by_blocks(bound: &Bound) -> Result<Layout> {
    Ok(Layout::Blocks { bends: blocks::choose_bends(bound)? })
}

fn by_rows(bound: &Bound, resources: Resources) -> Result<(Layout, Suitability)> {
    let half = rows::square::half_of(bound).filter(|_| resources.purpose == Purpose::Table);
    let (head_rows, suitability) = rows::choose_head(half.as_ref().unwrap_or(bound), resources)?;
    Ok((if half.is_some() { Layout::Square { head_rows } } else { Layout::Rows { head_rows } }, suitability))
}

fn better_of_blocks_and_rows(bound: &Bound, resources: Resources) -> Result<Layout> {
    /// Blocks can gain layers in place. That is worth this much time, and this share more.
    const GRACE_SECONDS: f64 = 0.05;
    const GRACE_SHARE: f64 = 0.1;
    let Ok((by_rows, of_rows)) = by_rows(bound, resources) else { return by_blocks(bound) };
    let of_rows = of_rows.later_by(GRACE_SECONDS + GRACE_SHARE * of_rows.seconds);
    // Planning blocks in a long box can take longer than solving it by rows.
    let is_clearly_best =
        matches!(by_rows, Layout::Square { .. }) || of_rows.seconds < blocks::least_seconds(bound, resources)?;
    if of_rows.fits() && is_clearly_best {
        return Ok(by_rows);
    }
    let suitability = |layout: &Layout| -> Result<Suitability> {
        let method = layout.method(bound)?;
        Ok(Suitability::of(&method.cost(resources)?, method.size().bytes, resources))
    };
    let is_better = |layout: &Layout| suitability(layout).is_ok_and(|of_blocks| of_blocks <= of_rows);
    Ok(by_blocks(bound).ok().filter(is_better).unwrap_or(by_rows))
}

/// Two threads' seconds for a table, within a factor of ten, or `None` if it is past the limits. It is quick.
pub fn rough_seconds(bound: &Bound) -> Option<f64> {
    use super::{solids, yucky};
    /// A longer bound of five rows has too many positions by then.
    const COUNTED_LAYERS: u32 = 10_000;
    bound.check().ok()?;
    let sides = bound.reachable_sides();
    Some(match bound.game() {
        Game::Diagrams if sides[0] <= sieve::MAX_ROWS => {
            let lines: f64 = (1..sides[0]).map(|row| f64::from(sides[1] + row) / f64::from(row)).product();
            lines * sieve::costs::ROUGHLY_PER_LINE
        }
        Game::Diagrams => {
            let layers = bound.last_layer().min(COUNTED_LAYERS);
            let positions: u64 = crate::game::counts::partitions_by_area(sides[0], sides[1], layers)?.iter().sum();
            positions as f64 * rows::costs::ROUGHLY_PER_POSITION
        }
        Game::Solids => {
            let method = Layout::Solids.method(bound).ok()?;
            super::size::Population::of(&*method).positions * solids::costs::ROUGHLY_PER_POSITION
        }
        Game::Yucky => f64::from(bound.last_layer()) * yucky::costs::ROUGHLY_PER_LAYER,
    })
}
