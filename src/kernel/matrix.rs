//! Bit matrices that hold, for each position, whether some bite wins or how many do.

/// A losing position's row and column in its block.
pub type Loss = [u32; 2];

/// A matrix's row is `planes` runs of `stride` words. One plane is a flag; more are the bits of a counter.
#[derive(Clone, Copy, Debug, bincode::Encode, bincode::Decode)]
pub struct RowLayout {
    pub stride: usize,
    pub planes: usize,
}

impl RowLayout {
    /// Rows padded to a width that the kernels take whole.
    pub fn padded(cols: usize, planes: usize) -> Self {
        let words = cols.div_ceil(64);
        Self { stride: if words < 8 { words.next_power_of_two() } else { words.next_multiple_of(8) }, planes }
    }

    pub fn row_words(self) -> usize {
        self.stride * self.planes
    }
}

/// Finished rows of a block: whether, or how often, each position wins.
pub struct Band<'a> {
    pub first_row: usize,
    pub wins: &'a [u64],
    pub shape: RowLayout,
}

/// Adds the counters of `more` to those of `sum`.
#[inline(always)]
pub fn add_counters(sum: &mut [u64], more: &mut [u64], shape: RowLayout) {
    let stride = shape.stride;
    let mut carries = vec![0; stride];
    for (sum, more) in sum.chunks_exact_mut(shape.row_words()).zip(more.chunks_exact(shape.row_words())) {
        carries.fill(0);
        for (sum, more) in sum.chunks_exact_mut(stride).zip(more.chunks_exact(stride)) {
            for ((sum, more), carry) in sum.iter_mut().zip(more).zip(&mut carries) {
                let half = *sum ^ more;
                (*sum, *carry) = (half ^ *carry, *sum & more | half & *carry);
            }
        }
    }
}

/// Adds one to the counter, or sets the flag, at a column of `row`.
#[inline]
pub fn increment(row: &mut [u64], shape: RowLayout, col: usize) {
    let bit = 1 << (col % 64);
    for word in row[col / 64..].iter_mut().step_by(shape.stride).take(shape.planes) {
        *word ^= bit;
        if *word & bit != 0 {
            return;
        }
    }
    row[col / 64] |= bit;
}

/// ORs `count` bits of `source`, from bit `from`, into `target` at bit `to`. `source` needs a spare word at its end.
#[inline(always)]
pub fn or_bits(target: &mut [u64], to: usize, source: &[u64], from: usize, count: usize) {
    let funnel = |low: u64, high: u64, shift: usize| (low >> shift) | ((high << 1) << (63 - shift));
    let low_bits = |count: usize| u64::MAX >> (64 - count);
    let head = count.min(64 - to % 64);
    target[to / 64] |= (funnel(source[from / 64], source[from / 64 + 1], from % 64) & low_bits(head)) << (to % 64);
    if count == head {
        return;
    }
    let from = from + head;
    let count = count - head;
    let whole = (count - 1) / 64;
    let shift = from % 64;
    let target = &mut target[to / 64 + 1..][..=whole];
    let source = &source[from / 64..][..whole + 2];
    for ((word, &low), &high) in target[..whole].iter_mut().zip(source).zip(&source[1..]) {
        *word |= funnel(low, high, shift);
    }
    target[whole] |= funnel(source[whole], source[whole + 1], shift) & low_bits(count - whole * 64);
}
