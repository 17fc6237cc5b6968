//! The losses that have exactly each number of rows and columns. Any two runs can be compared on these.

use super::LossSummary;
use std::collections::BTreeMap;

/// Wider positions are counted in groups of [`GROUP`] widths.
const SINGLE_WIDTHS: u32 = 1000;
const GROUP: u32 = 100;

/// The greatest width that is counted together with this one.
#[inline]
pub fn group_end(cols: u32) -> u32 {
    if cols <= SINGLE_WIDTHS { cols } else { cols.next_multiple_of(GROUP) }
}

/// By rows, then by the greatest width of the group.
#[derive(Clone, Debug, Default, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub struct LossesBySize(pub BTreeMap<[u32; 2], LossSummary>);

impl LossesBySize {
    /// The greatest width up to `cols` at which a group ends.
    pub fn whole_groups(cols: u32) -> u32 {
        if cols <= SINGLE_WIDTHS { cols } else { cols - cols % GROUP }
    }

    pub fn add(&mut self, [rows, cols]: [u32; 2], summary: LossSummary) {
        if summary.losing > 0 {
            *self.0.entry([rows, group_end(cols)]).or_default() += summary;
        }
    }

    pub fn merge(&mut self, more: Self) {
        super::digest::add_in_order(&mut self.0, more.0.into_iter());
    }

    /// Every size within a box that is wholly solved, even those with no loss. The box must end where a group does,
    /// unless nothing wider has been added.
    pub fn within(&self, [most_rows, most_cols]: [u32; 2]) -> Self {
        let ends = (1..=most_cols).filter(|&cols| cols == group_end(cols) || cols == most_cols);
        let sizes = (1..=most_rows).flat_map(|rows| ends.clone().map(move |cols| [rows, cols]));
        let found = |[rows, cols]: [u32; 2]| self.0.get(&[rows, group_end(cols)]).copied().unwrap_or_default();
        Self(sizes.map(|size| (size, found(size))).collect())
    }

    /// The sizes within a box. A group that some other box has cut is left out.
    fn each_within(&self, [most_rows, most_cols]: [u32; 2]) -> impl Iterator<Item = (&[u32; 2], &LossSummary)> {
        let all = (1..=most_rows).flat_map(move |rows| self.0.range([rows, 0]..=[rows, most_cols]));
        all.filter(move |&(&[_, cols], _)| cols == group_end(cols) || cols == most_cols)
    }

    /// Of all the losses within a box. `None` unless the list has exactly that box's sizes among its own.
    pub fn total_within(&self, corner: [u32; 2]) -> Option<LossSummary> {
        self.0.contains_key(&corner).then(|| self.each_within(corner).map(|(_, &summary)| summary).sum())
    }

    /// A size within a box that both lists have, and on which they differ.
    pub fn difference_within(&self, corner: [u32; 2], other: &Self) -> Option<[u32; 2]> {
        let mut sizes = self.each_within(corner);
        sizes.find(|(size, ours)| other.0.get(*size).is_some_and(|theirs| theirs != *ours)).map(|(&size, _)| size)
    }

    /// The same for all of this list.
    pub fn difference_from(&self, other: &Self) -> Option<[u32; 2]> {
        self.difference_within(*self.0.keys().next_back()?, other)
    }

    /// A size that has not as many losses as its mirror image.
    pub fn asymmetry(&self) -> Option<[u32; 2]> {
        let is_uneven = |&[rows, cols]: &[u32; 2]| {
            self.0.get(&[cols, rows]).is_some_and(|image| image.losing != self.0[&[rows, cols]].losing)
        };
        self.0.keys().copied().find(is_uneven)
    }
}

#[test]
fn a_group_that_a_box_cuts_is_compared_with_no_whole_group() {
    let one = LossSummary { losing: 1, digest: 7 };
    let listed = |widths: &[u32], width| {
        let mut found = LossesBySize::default();
        widths.iter().for_each(|&cols| found.add([1, cols], one));
        found.within([1, width])
    };
    let [short, long] = [listed(&[5, 1001, 1120], 1150), listed(&[5, 1001, 1120, 1190], 1300)];
    assert_eq!(short.difference_from(&long), None);
    assert_eq!(short.difference_from(&listed(&[5, 1120], 1300)), Some([1, 1100]));
    let totals = [1000, 1100, 1150, 1200].map(|cols| long.total_within([1, cols]).map(|total| total.losing));
    assert_eq!(totals, [Some(1), Some(2), None, Some(4)]);
}
