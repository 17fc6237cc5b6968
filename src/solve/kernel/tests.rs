//! Each kernel that this CPU has, against loops that take one bit at a time.

use super::Kernel;
use super::gather::Gather;
use super::scan::Scan;
use super::transpose::Transpose;
use crate::solve::matrix::{Loss, Shape, or_bits};
use crate::solve::strip::Strip;
use fastrand::Rng;

fn value(words: &[u64], shape: Shape, row: usize, col: usize) -> u64 {
    (0..shape.planes)
        .map(|plane| (words[row * shape.row_words() + plane * shape.stride + col / 64] >> (col % 64) & 1) << plane)
        .sum()
}

fn each_case(rounds: usize, test: impl Fn(Kernel, &mut Rng, usize)) {
    for kernel in Kernel::available() {
        let mut random = Rng::with_seed(5);
        (0..rounds).for_each(|round| test(kernel, &mut random, [1, 4, 5][round % 3]));
    }
}

fn size(random: &mut Rng, most_bits: u32) -> usize {
    let bits = random.u32(0..=most_bits);
    random.usize(1..=1 << bits)
}

#[test]
fn gathering_counts_the_losing_children() {
    each_case(120, |kernel, random, planes| {
        let (cols, rows, per_row, odds) = (size(random, 15), random.usize(1..20), random.usize(1..16), size(random, 8));
        let bits: Vec<Vec<bool>> = (0..30).map(|_| (0..cols).map(|_| random.usize(..odds) == 0).collect()).collect();
        let mut strip = Strip::new(cols, random.bool());
        for (half, side) in bits.chunks(15).zip([0, 1]) {
            let places =
                (0..15).flat_map(|row| (0..cols).map(move |col| (row, col))).filter(|&(row, col)| half[row][col]);
            let losses: Vec<Loss> =
                places.map(|(row, col)| if side == 0 { [row, col] } else { [col, row] }.map(|at| at as u32)).collect();
            strip.append(15, &losses, side);
        }
        let children: Vec<u32> = (0..rows * per_row).map(|_| random.u32(..30)).collect();
        let shape = Shape::padded(cols, planes);
        let mut out = vec![0; rows * shape.row_words()];
        kernel.run(Gather { children: &children, per_row, strip: &strip.rows, out: &mut out, shape });
        for (row, children) in children.chunks(per_row).enumerate() {
            let counts =
                (0..cols).map(|col| children.iter().filter(|&&child| bits[child as usize][col]).count() as u64);
            for (col, count) in counts.enumerate() {
                assert_eq!(value(&out, shape, row, col), if planes == 1 { count.min(1) } else { count }, "{kernel:?}");
            }
        }
    });
}

#[test]
fn transposing_swaps_rows_and_columns() {
    each_case(60, |kernel, random, planes| {
        let (rows, cols) = (size(random, 8), size(random, 11));
        let (source_shape, target_shape) = (Shape::padded(cols, planes), Shape::padded(rows + 64, planes));
        let source: Vec<u64> = (0..rows * source_shape.row_words()).map(|_| random.u64(..)).collect();
        let source_word = random.usize(..cols.div_ceil(64));
        let mut target = vec![0; (cols - source_word * 64) * target_shape.row_words()];
        kernel.run(Transpose {
            source: &source,
            source_shape,
            source_word,
            target: &mut target,
            target_shape,
            target_word: 1,
        });
        for (row, col) in (0..rows).flat_map(|row| (source_word * 64..cols).map(move |col| (row, col))) {
            assert_eq!(
                value(&target, target_shape, col - source_word * 64, row + 64),
                value(&source, source_shape, row, col),
                "{kernel:?}"
            );
        }
    });
}

#[test]
fn scanning_lists_the_zeros() {
    each_case(60, |kernel, random, planes| {
        let (rows, cols, fill) = (size(random, 8), size(random, 11), random.usize(0..7));
        let shape = Shape::padded(cols, planes);
        let wins: Vec<u64> =
            (0..rows * shape.row_words()).map(|_| (0..fill).fold(0, |word, _| word | random.u64(..))).collect();
        let mut losses = Vec::new();
        kernel.run(Scan { wins: &wins, shape, first_row: 7, cols, losses: &mut losses });
        let zeros = (0..rows)
            .flat_map(|row| (0..cols).map(move |col| (row, col)))
            .filter(|&(row, col)| value(&wins, shape, row, col) == 0);
        assert!(zeros.map(|(row, col)| [row as u32 + 7, col as u32]).eq(losses), "{kernel:?}");
    });
}

#[test]
fn a_bit_range_is_copied_and_nothing_else() {
    let (mut random, shape) = (Rng::with_seed(6), Shape { stride: 0, planes: 1 });
    for _ in 0..2000 {
        let (to, from, count) = (random.usize(..130), random.usize(..130), size(&mut random, 9));
        let source: Vec<u64> = (0..(from + count).div_ceil(64) + 1).map(|_| random.u64(..)).collect();
        let mut target = vec![0; (to + count).div_ceil(64)];
        or_bits(&mut target, to, &source, from, count);
        for bit in 0..target.len() * 64 {
            let expected = if (to..to + count).contains(&bit) { value(&source, shape, 0, bit - to + from) } else { 0 };
            assert_eq!(value(&target, shape, 0, bit), expected);
        }
    }
}
