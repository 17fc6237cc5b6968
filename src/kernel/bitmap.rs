//! Long runs of bits, moved and joined a vector at a time. Whole vectors are read and written, so every bitmap has
//! spare words at its end, and what lies past its last bit means nothing.

use super::Isa;

/// Two of the widest vectors.
pub const SPARE_WORDS: usize = 16;

/// The words to allocate for a bitmap.
pub fn words_for(bits: usize) -> usize {
    bits / 64 + SPARE_WORDS
}

#[inline(always)]
pub fn set(words: &mut [u64], bit: usize) {
    bytemuck::cast_slice_mut::<u64, u8>(words)[byte_of(bit)] |= 1 << (bit % 8);
}

#[inline(always)]
fn byte_of(bit: usize) -> usize {
    if cfg!(target_endian = "little") { bit / 8 } else { (bit / 8) ^ 7 }
}

/// The 64 bits from `bit` on.
#[inline(always)]
pub fn window(words: &[u64], bit: usize) -> u64 {
    let pair = &words[bit / 64..][..2];
    ((u128::from(pair[1]) << 64 | u128::from(pair[0])) >> (bit % 64)) as u64
}

/// Sets `count` bits of `target` to those of `source` from bit `from` on, ORed with `with` or else with their own.
#[inline(always)]
pub fn merge<I: Isa>(isa: I, target: &mut [u64], source: &[u64], from: usize, with: Option<&[u64]>, count: usize) {
    let words = count.div_ceil(64 * I::WORDS) * I::WORDS;
    let target = target[..words].as_mut_ptr();
    let source = source[from / 64..][..=words].as_ptr();
    let with = with.map_or(target.cast_const(), |with| with[..words].as_ptr());
    let mut word = 0;
    while word < words {
        // SAFETY: all three were cut to length just above.
        unsafe {
            let shifted = isa.funnel(isa.load(source.add(word)), isa.load(source.add(word + 1)), from % 64);
            isa.store(target.add(word), isa.or(shifted, isa.load(with.add(word))));
        }
        word += I::WORDS;
    }
}

/// Bits that start at some place in a bitmap.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    pub words: &'a [u64],
    pub at: usize,
}

/// [`merge`] for two sources in one pass.
#[inline(always)]
pub fn merge_two<I: Isa>(isa: I, target: &mut [u64], sources: [Bits<'_>; 2], with: Option<&[u64]>, count: usize) {
    let words = count.div_ceil(64 * I::WORDS) * I::WORDS;
    let target = target[..words].as_mut_ptr();
    let with = with.map_or(target.cast_const(), |with| with[..words].as_ptr());
    let [first, second] = sources.map(|source| source.words[source.at / 64..][..=words].as_ptr());
    for word in (0..words).step_by(I::WORDS) {
        // SAFETY: all four were cut to length just above.
        unsafe {
            let first = isa.funnel(isa.load(first.add(word)), isa.load(first.add(word + 1)), sources[0].at % 64);
            let second = isa.funnel(isa.load(second.add(word)), isa.load(second.add(word + 1)), sources[1].at % 64);
            isa.store(target.add(word), isa.or(isa.or(first, second), isa.load(with.add(word))));
        }
    }
}

/// Clears the first `count` bits.
#[inline(always)]
pub fn clear(words: &mut [u64], count: usize) {
    /// So few take no loop, and no call.
    const FEW_WORDS: usize = 8;
    words[..FEW_WORDS].fill(0);
    if count > FEW_WORDS * 64 {
        words[FEW_WORDS..count.div_ceil(64)].fill(0);
    }
}

/// Appends to the first `length` bits a copy of their last `count`, for each of `counts` in turn. The counts fall.
#[inline(always)]
pub fn append_tails<I: Isa>(isa: I, words: &mut [u64], length: usize, counts: impl Iterator<Item = usize>) {
    let last = if length >= 64 { window(words, length - 64) } else { words[0] << (64 - length) };
    let mut end = length;
    // The word being filled stays in a register: reading back what was just stored would wait on the store.
    let mut filling = last >> 1 >> (63 - end % 64);
    for count in counts {
        let word = end / 64;
        let used = end % 64;
        end += count;
        if count <= 64 {
            let tail = last >> (64 - count);
            words[word] = filling | tail << used;
            filling = if end / 64 > word { tail >> 1 >> (63 - used) } else { filling | tail << used };
            continue;
        }
        let first = filling | window(words, length - count) << used;
        let from = length - count + 64 - used;
        let whole = (end / 64 - word - 1).next_multiple_of(I::WORDS);
        assert!(from / 64 <= word && word + 1 + whole <= words.len());
        let base = words.as_mut_ptr();
        let mut done = 0;
        while done < whole {
            // SAFETY: checked just above. What is read past the tail's end only lands past the new end.
            unsafe {
                let source = base.add(from / 64 + done);
                isa.store(base.add(word + 1 + done), isa.funnel(isa.load(source), isa.load(source.add(1)), from % 64));
            }
            done += I::WORDS;
        }
        words[word] = first;
        filling = last >> 1 >> (63 - end % 64);
    }
    words[end / 64] = filling;
}

/// The first bit that is clear in all three sets among their first `words` words, or else some bit past those.
#[inline(always)]
pub fn first_clear<I: Isa>(isa: I, sets: [&[u64]; 3], words: usize) -> usize {
    let [a, b, c] = sets.map(|set| &set[..words + I::WORDS]);
    let mut word = 0;
    while word < words {
        // SAFETY: each set was cut to a vector past `words`.
        let any = unsafe {
            isa.or(
                isa.or(isa.load(a.as_ptr().add(word)), isa.load(b.as_ptr().add(word))),
                isa.load(c.as_ptr().add(word)),
            )
        };
        let open = isa.open_bytes(any);
        if open != 0 {
            word += open.trailing_zeros() as usize / 8;
            return word * 64 + (a[word] | b[word] | c[word]).trailing_ones() as usize;
        }
        word += I::WORDS;
    }
    words * 64
}

/// Scans a box of two rows, from the run of `won` that starts at bit `start` and has a first row of `first`. Stops at
/// the first run with a bit that is clear in `used` too, and returns that bit's place in the run: its second row.
#[inline(always)]
pub fn next_open_pair<I: Isa>(
    isa: I,
    won: &[u64],
    used: &[u64],
    start: &mut usize,
    first: &mut usize,
    width: usize,
) -> Option<usize> {
    /// A run of up to this many bits lies within eight bytes.
    const SHORT: usize = if cfg!(target_endian = "little") { 56 } else { 0 };
    let runs_left = (width + 1).checked_sub(*first)?;
    assert!(words_for(*start + runs_left * (*first + width + 2) / 2) <= won.len() && words_for(width) <= used.len());
    while *first < SHORT.min(width + 1) {
        // SAFETY: every run lies within `won`, as checked above, and spare words follow.
        let bits = unsafe { won.as_ptr().cast::<u8>().add(*start / 8).cast::<u64>().read_unaligned() };
        let second = (bits >> (*start % 8) | used[0]).trailing_ones() as usize;
        if second <= *first {
            return Some(second);
        }
        *first += 1;
        *start += *first;
    }
    while *first <= width {
        let mut word = 0;
        loop {
            // SAFETY: as above; and `word` is within the run, which is no longer than `used`.
            let open = unsafe {
                let run = won.as_ptr().add(*start / 64 + word);
                isa.open_bytes(isa.or(
                    isa.funnel(isa.load(run), isa.load(run.add(1)), *start % 64),
                    isa.load(used.as_ptr().add(word)),
                ))
            };
            let byte = word * 8 + open.trailing_zeros() as usize;
            if (byte * 8 <= *first) & (open != 0) {
                let second =
                    byte / 8 * 64 + (window(won, *start + byte / 8 * 64) | used[byte / 8]).trailing_ones() as usize;
                if second <= *first {
                    return Some(second);
                }
            }
            word += I::WORDS;
            if word * 64 > *first {
                break;
            }
        }
        *first += 1;
        *start += *first;
    }
    None
}
