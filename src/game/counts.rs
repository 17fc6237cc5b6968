//! Counting partitions.

/// The most positions in a table, which leaves 64-bit sums room to spare.
pub const MAX_POSITIONS: u64 = 1 << 60;

/// How many partitions of each area up to `max_area` have at most `parts` parts, each at most `width`: the
/// coefficients of a Gaussian binomial. `None` if they add up to more than [`MAX_POSITIONS`].
pub fn partitions_by_area(parts: u32, width: u32, max_area: u32) -> Option<Vec<u64>> {
    let short = parts.min(width).min(max_area) as usize;
    let long = parts.max(width) as usize;
    let mut series = vec![0_i128; (short * long).min(max_area as usize) + 1];
    series[0] = 1;
    for factor in 1..=short {
        for area in (long + factor..series.len()).rev() {
            series[area] -= series[area - long - factor];
        }
        for area in factor..series.len() {
            series[area] += series[area - factor];
        }
        if series.iter().sum::<i128>() > MAX_POSITIONS.into() {
            return None;
        }
    }
    Some(series.into_iter().map(|count| count as u64).collect())
}

/// The same counts for every smaller number of parts and width, which is what numbering looks up.
pub struct Counts {
    long: usize,
    areas: usize,
    table: Vec<u64>,
}

impl Counts {
    /// Serves every `parts` and `width` of which the lesser is at most `short` and the greater at most `long`.
    pub fn new(short: usize, long: usize, max_area: usize) -> Self {
        let areas = max_area + 1;
        let mut table = vec![0_u64; (short + 1) * (long + 1) * areas];
        for parts in 0..=short {
            for width in 0..=long {
                let (done, rest) = table.split_at_mut((parts * (long + 1) + width) * areas);
                let series = &mut rest[..areas];
                if parts == 0 || width == 0 {
                    series[0] = 1;
                    continue;
                }
                // Either the last part is 0, or every part can give up a square.
                series.copy_from_slice(&done[done.len() - (long + 1) * areas..][..areas]);
                for (count, narrower) in series.iter_mut().skip(parts).zip(&done[done.len() - areas..]) {
                    *count = count.saturating_add(*narrower);
                }
            }
        }
        Self { long, areas, table }
    }

    pub fn bytes(&self) -> u64 {
        self.table.len() as u64 * 8
    }

    /// The counts by area.
    #[inline]
    pub fn series(&self, parts: usize, width: usize) -> &[u64] {
        &self.table[(parts.min(width) * (self.long + 1) + parts.max(width)) * self.areas..][..self.areas]
    }
}
