//! Looks up many positions at once. Their probes are gathered by chunk, so that each chunk is read and decoded once.

use super::Table;
use super::view::View;
use crate::error::Result;
use crate::method::Slot;
use crate::method::chunk::Chunk;
use crate::position::{Bite, Outcome, Position};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The probes in memory at once, at eight bytes each. With fewer, reading the chunks again would take most of the time.
pub const MAX_PROBES: u64 = 12 << 20;
/// From this many probes on, decoding a chunk is quicker than searching it for each.
const PROBES_TO_DECODE: usize = 24;

/// A layer, block and chunk.
type ChunkKey = (u32, u64, u32);
/// By chunk: each probe's offset in it, and its number.
type Probes = FxHashMap<ChunkKey, Vec<[u32; 2]>>;

/// What a bulk look-up finds out about a position.
pub struct Verdict {
    pub outcome: Outcome,
    /// Empty if they were not asked for.
    pub winning: Vec<Bite>,
}

impl View {
    /// `None` for a position that needs a look-up of its own, if only to say what is wrong.
    pub fn look_up_all(&self, positions: &[&Position], with_moves: bool) -> Vec<Option<Verdict>> {
        let probes = |position: &Position| if with_moves { position.squares() } else { 1 };
        let (mut verdicts, mut rest) = (Vec::with_capacity(positions.len()), positions);
        while !rest.is_empty() {
            // The number of each position's own probe. Those of its moves follow.
            let (mut starts, mut total) = (Vec::new(), 0);
            for count in
                rest.iter().map(|position| probes(position)).map(|count| if count > MAX_PROBES { 0 } else { count })
            {
                if total + count > MAX_PROBES {
                    break;
                }
                starts.push(total as u32);
                total += count;
            }
            let batch = rest.split_off(..starts.len()).unwrap_or_default();
            starts.push(total as u32);
            verdicts.extend(self.look_up_batch(batch, &starts, with_moves));
        }
        verdicts
    }

    fn look_up_batch(&self, positions: &[&Position], starts: &[u32], with_moves: bool) -> Vec<Option<Verdict>> {
        let share = positions.len().div_ceil(rayon::current_num_threads());
        let located: Vec<(Probes, Vec<u32>)> = positions
            .par_chunks(share)
            .zip(starts.par_chunks(share))
            .map(|(positions, starts)| self.gather(positions, starts, with_moves))
            .collect();
        let (probes, mut unanswered): (Vec<_>, Vec<_>) = located.into_iter().unzip();
        let mut keys: Vec<ChunkKey> = probes.iter().flat_map(Probes::keys).copied().collect();
        keys.par_sort_unstable();
        keys.dedup();
        let read = |keys: &[ChunkKey]| {
            let (mut losing, mut failed, mut bits) =
                (Vec::new(), Vec::new(), vec![0; 1 << (self.method.chunk_shift() - 6)]);
            for key in keys {
                let lists = || probes.iter().filter_map(|probes| probes.get(key));
                if self.probe_chunk(*key, lists, &mut bits, &mut losing).is_err() {
                    failed.extend(lists().flatten().map(|&[_, number]| number));
                }
            }
            (losing, failed)
        };
        let (losing, failed): (Vec<_>, Vec<_>) =
            keys.par_chunks(keys.len().div_ceil(4 * probes.len()).max(1)).map(read).unzip();
        unanswered.extend(failed);
        let [losing, unanswered] = [losing, unanswered].map(|numbers| {
            let mut numbers = numbers.concat();
            numbers.par_sort_unstable();
            numbers
        });
        let verdict = |(position, ends): (&&Position, &[u32])| {
            let [losing, unanswered] = [&losing, &unanswered].map(|numbers| {
                &numbers[numbers.partition_point(|&number| number < ends[0])
                    ..numbers.partition_point(|&number| number < ends[1])]
            });
            let loses = losing.first() == Some(&ends[0]);
            let bite = |number: &u32| position.bites().nth((number - ends[0] - 1) as usize);
            let winning: Vec<Bite> = losing[usize::from(loses)..].iter().filter_map(bite).collect();
            let is_sound = ends[0] < ends[1] && unanswered.is_empty() && (!with_moves || loses == winning.is_empty());
            is_sound.then(|| Verdict { outcome: Outcome::from_losing(loses), winning })
        };
        positions.par_iter().zip(starts.par_windows(2)).map(verdict).collect()
    }

    /// Also returns the probes of the positions that the table lacks.
    fn gather(&self, positions: &[&Position], starts: &[u32], with_moves: bool) -> (Probes, Vec<u32>) {
        let (mut probes, mut missing, shift) = (Probes::default(), Vec::new(), self.method.chunk_shift());
        for (position, &start) in
            positions.iter().zip(starts).filter(|(position, _)| !with_moves || position.squares() <= MAX_PROBES)
        {
            let own = self
                .bound()
                .is_of_diagrams()
                .then(|| self.method.locate(position.rows()))
                .flatten()
                .filter(|slot| slot.layer <= self.layers);
            let mut number = start;
            let mut add = |slot: Option<Slot>| {
                match slot {
                    Some(Slot { layer, block, index }) => {
                        probes
                            .entry((layer, block, (index >> shift) as u32))
                            .or_default()
                            .push([(index % (1 << shift)) as u32, number]);
                    }
                    None => missing.push(number),
                }
                number += 1;
            };
            add(own);
            if with_moves && own.is_some() {
                self.method.locate_children(position.rows(), &mut add);
            }
        }
        (probes, missing)
    }

    /// Adds the numbers of the probes that find a loss. `bits` is clear before and after.
    fn probe_chunk<'p, L: Iterator<Item = &'p Vec<[u32; 2]>>>(
        &self,
        (layer, block, chunk): ChunkKey,
        lists: impl Fn() -> L,
        bits: &mut [u64],
        losing: &mut Vec<u32>,
    ) -> Result<()> {
        self.value(layer, self.key(layer, block, chunk.into()), |bytes| {
            let chunk = Chunk::new(bytes)?;
            if lists().map(Vec::len).sum::<usize>() < PROBES_TO_DECODE {
                return lists().flatten().try_for_each(|&[offset, number]| {
                    Ok(chunk.contains(offset).map(|loses| losing.extend(loses.then_some(number)))?)
                });
            }
            let mut offsets = Vec::new();
            chunk.decode(0, bits.len() as u64 * 64, &mut offsets)?;
            offsets.iter().for_each(|&offset| bits[offset as usize / 64] |= 1 << (offset % 64));
            losing.extend(
                lists()
                    .flatten()
                    .filter(|&&[offset, _]| bits[offset as usize / 64] >> (offset % 64) & 1 == 1)
                    .map(|&[_, number]| number),
            );
            offsets.iter().for_each(|&offset| bits[offset as usize / 64] = 0);
            Ok(())
        })
    }
}

impl Table {
    /// [`probe`](Self::probe) for each position, in order, but many times faster. It uses rayon's current pool.
    ///
    /// ```
    /// # use chomp_tablebase::{Bound, Options, Outcome, Table, generate};
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path();
    /// generate(path, &Bound::in_box(3, 5), &Options::default(), &())?;
    /// let outcomes = Table::open(path)?.probe_all(&["5,5,3".parse()?, "9x9".parse()?]);
    /// assert!(matches!(outcomes[..], [Ok(Outcome::Loss), Err(_)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn probe_all(&self, positions: &[Position]) -> Vec<Result<Outcome>> {
        let verdicts = self.current().look_up_all(&Vec::from_iter(positions), false);
        positions
            .iter()
            .zip(verdicts)
            .map(|(position, verdict)| verdict.map_or_else(|| self.probe(position), |verdict| Ok(verdict.outcome)))
            .collect()
    }

    /// [`winning_moves`](Self::winning_moves) for each position, as [`probe_all`](Self::probe_all) is for outcomes.
    pub fn winning_moves_of_all(&self, positions: &[Position]) -> Vec<Result<Vec<Bite>>> {
        let verdicts = self.current().look_up_all(&Vec::from_iter(positions), true);
        positions
            .iter()
            .zip(verdicts)
            .map(|(position, verdict)| {
                verdict.map_or_else(|| self.winning_moves(position), |verdict| Ok(verdict.winning))
            })
            .collect()
    }
}
