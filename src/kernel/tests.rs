//! Each kernel that this CPU has, against loops that take one bit at a time.

use super::gather::Gather;
use super::mex::{LANES, Lanes, Mex};
use super::scan::losses_of;
use super::transpose::Transpose;
use super::{Kernel, vectorised};
use crate::kernel::matrix::{Band, Loss, RowLayout, or_bits};
use crate::kernel::strip::Strip;
use fastrand::Rng;
use proptest::prelude::{Strategy, any, proptest};
use proptest::sample::select;

fn value(words: &[u64], shape: RowLayout, row: usize, col: usize) -> u64 {
    (0..shape.planes)
        .map(|plane| (words[row * shape.row_words() + plane * shape.stride + col / 64] >> (col % 64) & 1) << plane)
        .sum()
}

/// Sizes come from proptest, which shrinks them. The bits, which are too many for that, come from a seed.
fn each_case<S: Strategy>(cases: u32, sizes: S, test: impl Fn(Kernel, &mut Rng, usize, S::Value)) {
    let cases_of = (select(Kernel::available()), any::<u64>(), select(vec![1, 4, 5]), sizes);
    proptest!(crate::property_config(cases * 3), |((kernel, seed, planes, sizes) in cases_of)| {
        test(kernel, &mut Rng::with_seed(seed), planes, sizes);
    });
}

fn size(most_bits: u32) -> impl Strategy<Value = usize> {
    (0..=most_bits).prop_flat_map(|bits| 1..=1_usize << bits)
}

#[test]
fn gathering_counts_the_losing_children() {
    each_case(
        120,
        (size(15), 1..20_usize, 1..16_usize, size(8)),
        |kernel, random, planes, (cols, rows, per_row, odds)| {
            let bits: Vec<Vec<bool>> =
                (0..30).map(|_| (0..cols).map(|_| random.usize(..odds) == 0).collect()).collect();
            let mut strip = Strip::new(cols, random.bool());
            for (half, side) in bits.chunks(15).zip([0, 1]) {
                let places =
                    (0..15).flat_map(|row| (0..cols).map(move |col| (row, col))).filter(|&(row, col)| half[row][col]);
                let losses: Vec<Loss> = places
                    .map(|(row, col)| if side == 0 { [row, col] } else { [col, row] }.map(|at| at as u32))
                    .collect();
                strip.append(15, &losses, side);
            }
            let children: Vec<u32> = (0..rows * per_row).map(|_| random.u32(..30)).collect();
            let shape = RowLayout::padded(cols, planes);
            let mut out = vec![0; rows * shape.row_words()];
            Gather { children: &children, per_row, strip: &strip.rows, out: &mut out, shape }.run(kernel);
            for (row, children) in children.chunks(per_row).enumerate() {
                let counts =
                    (0..cols).map(|col| children.iter().filter(|&&child| bits[child as usize][col]).count() as u64);
                for (col, count) in counts.enumerate() {
                    assert_eq!(
                        value(&out, shape, row, col),
                        if planes == 1 { count.min(1) } else { count },
                        "{kernel:?}"
                    );
                }
            }
        },
    );
}

#[test]
fn transposing_swaps_rows_and_columns() {
    each_case(60, (size(8), size(11)), |kernel, random, planes, (rows, cols)| {
        let source_shape = RowLayout::padded(cols, planes);
        let target_shape = RowLayout::padded(rows + 64, planes);
        let source: Vec<u64> = (0..rows * source_shape.row_words()).map(|_| random.u64(..)).collect();
        let source_word = random.usize(..cols.div_ceil(64));
        let mut target = vec![0; (cols - source_word * 64) * target_shape.row_words()];
        let (source, target_word) = (&source, 1);
        Transpose { source, source_shape, source_word, target: &mut target, target_shape, target_word }.run(kernel);
        for (row, col) in (0..rows).flat_map(|row| (source_word * 64..cols).map(move |col| (row, col))) {
            assert_eq!(
                value(&target, target_shape, col - source_word * 64, row + 64),
                value(source, source_shape, row, col),
                "{kernel:?}"
            );
        }
    });
}

#[test]
fn scanning_lists_the_zeros() {
    each_case(60, (size(8), size(11), 0..7), |kernel, random, planes, (rows, cols, fill)| {
        let shape = RowLayout::padded(cols, planes);
        let wins: Vec<u64> =
            (0..rows * shape.row_words()).map(|_| (0..fill).fold(0, |word, _| word | random.u64(..))).collect();
        let losses = vectorised!(kernel, |_| losses_of(&Band { wins: &wins, shape, first_row: 7 }, cols));
        let zeros = (0..rows)
            .flat_map(|row| (0..cols).map(move |col| (row, col)))
            .filter(|&(row, col)| value(&wins, shape, row, col) == 0);
        assert!(zeros.map(|(row, col)| [row as u32 + 7, col as u32]).eq(losses), "{kernel:?}");
    });
}

#[test]
fn a_bit_range_is_copied_and_nothing_else() {
    let shape = RowLayout { stride: 0, planes: 1 };
    each_case(600, (0..130_usize, 0..130_usize, size(9)), |_, random, _, (to, from, count)| {
        let source: Vec<u64> = (0..(from + count).div_ceil(64) + 1).map(|_| random.u64(..)).collect();
        let mut target = vec![0; (to + count).div_ceil(64)];
        or_bits(&mut target, to, &source, from, count);
        for bit in 0..target.len() * 64 {
            let expected = if (to..to + count).contains(&bit) { value(&source, shape, 0, bit - to + from) } else { 0 };
            assert_eq!(value(&target, shape, 0, bit), expected);
        }
    });
}

#[test]
fn each_lane_gets_its_least_missing_value_and_greatest_cell() {
    fn check<C: super::mex::Cell>(kernel: Kernel, random: &mut Rng, values: usize, moves: [usize; 2]) {
        let values = C::LIMIT.min(values as u32);
        let cells: Vec<C> = (0..999).map(|_| C::from_bits(random.u32(..) << C::HALF | random.u32(..values))).collect();
        let [starts, runs] = moves.map(|count| (0..count).map(|_| random.usize(..400)).collect::<Vec<_>>());
        let offsets: Vec<Lanes> = starts.iter().map(|_| [(); LANES].map(|()| random.u32(..500))).collect();
        let scratch = &mut Vec::new();
        let mex = Mex { cells: &cells, starts: &starts, offsets: &offsets, runs: &runs, shift: 3, scratch };
        let out = vectorised!(kernel, |isa| mex.run(isa));
        for lane in 0..LANES {
            let scattered = starts.iter().zip(&offsets).map(|(start, offsets)| start + offsets[lane] as usize);
            let reached: Vec<u32> =
                scattered.chain(runs.iter().map(|run| run + 3 + lane)).map(|at| cells[at].into()).collect();
            let least = (0..).find(|&value| reached.iter().all(|cell| cell % C::LIMIT != value));
            assert_eq!([Some(out[0][lane]), Some(out[1][lane])], [least, reached.into_iter().max()], "{kernel:?}");
        }
    }
    each_case(40, (size(9), size(11), 0..40_usize), |kernel, random, _, (values, scattered, adjacent)| {
        check::<u16>(kernel, random, values, [scattered, adjacent]);
        check::<u32>(kernel, random, values, [scattered, adjacent]);
    });
}
