//! Looks up many positions at once. Their probes are gathered by chunk, so that each chunk is read and decoded once.

use super::Table;
use super::view::View;
use crate::error::Result;
use crate::game::{Bite, GamePosition, Outcome, Position, Values};
use crate::method::{Bits, BlockName, Content, Encoding, Location, Pairs, Probe};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The probes in memory at once, at eight bytes each. With fewer, reading the chunks again would take most of the time.
pub const MAX_PROBES: u64 = 12 << 20;

/// Sorts as the chunks of a layer are stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ChunkKey {
    layer: u32,
    block: u64,
    chunk: u32,
}

/// Some positions' probes.
#[derive(Default)]
struct Located {
    by_chunk: FxHashMap<ChunkKey, Vec<Probe>>,
    /// The numbers of those that the table lacks.
    missing: Vec<u32>,
}

/// What a batch's probes found, each list in order of their numbers.
struct Found {
    losing: Vec<u32>,
    unanswered: Vec<u32>,
}

/// What a bulk look-up finds out about a position.
pub struct Verdict {
    pub outcome: Outcome,
    /// Empty if they were not asked for.
    pub winning: Vec<Bite>,
}

/// The number of each position's first probe, and then their total, for as many positions as fit in one batch.
fn number_probes(positions: &[&Position], with_moves: bool) -> Vec<u32> {
    let mut starts = vec![0];
    let mut total = 0;
    for position in positions {
        let wanted = if with_moves { position.squares() } else { 1 };
        // One that is too large for any batch is left to a look-up of its own.
        total += if wanted > MAX_PROBES { 0 } else { wanted };
        if total > MAX_PROBES {
            break;
        }
        starts.push(total as u32);
    }
    starts
}

impl View {
    /// `None` for a position that needs a look-up of its own, if only to say what is wrong.
    pub fn look_up_all(&self, mut positions: &[&Position], with_moves: bool) -> Vec<Option<Verdict>> {
        let mut verdicts = Vec::with_capacity(positions.len());
        while !positions.is_empty() {
            let starts = number_probes(positions, with_moves);
            let batch = positions.split_off(..starts.len() - 1).unwrap_or_default();
            let located = self.locate_all(batch, &starts, with_moves);
            let found = self.find_losses(&located);
            let verdict =
                |(position, ends): (&&Position, &[u32])| found.verdict(position, ends[0]..ends[1], with_moves);
            verdicts.par_extend(batch.par_iter().zip(starts.par_windows(2)).map(verdict));
        }
        verdicts
    }

    /// The same for values. This must be the view of those.
    fn look_up_values(&self, positions: &[&Position]) -> Vec<Option<Values>> {
        let mut values = vec![None; positions.len()];
        for (batch, values) in positions.chunks(MAX_PROBES as usize).zip(values.chunks_mut(MAX_PROBES as usize)) {
            let located = self.locate_all(batch, &number_probes(batch, false), false);
            let (found, _) = self.read_chunks::<Pairs, _>(&located, |number, values| Some((number, values)));
            found.into_iter().for_each(|(number, found)| values[number as usize] = Some(found));
        }
        values
    }

    fn locate_all(&self, positions: &[&Position], starts: &[u32], with_moves: bool) -> Vec<Located> {
        let share = positions.len().div_ceil(rayon::current_num_threads());
        let locate_share = |(first, positions): (usize, &[&Position])| {
            let mut located = Located::default();
            for (position, ends) in positions.iter().zip(starts[first * share..].windows(2)) {
                if ends[0] < ends[1] {
                    self.locate_probes(position, ends[0], with_moves, &mut located);
                }
            }
            located
        };
        positions.par_chunks(share).enumerate().map(locate_share).collect()
    }

    fn locate_probes(&self, position: &Position, mut number: u32, with_moves: bool, located: &mut Located) {
        let shift = self.method.chunk_shift();
        let own = (self.bound().kind() == position.kind()).then(|| self.method.locate(position.rows())).flatten();
        let own = own.filter(|location| location.layer <= self.layers);
        let mut add = |location: Option<Location>| {
            match location {
                Some(Location { layer, block, index }) => {
                    let key = ChunkKey { layer, block, chunk: (index >> shift) as u32 };
                    located
                        .by_chunk
                        .entry(key)
                        .or_default()
                        .push(Probe { offset: (index % (1 << shift)) as u32, number });
                }
                None => located.missing.push(number),
            }
            number += 1;
        };
        add(own);
        if with_moves && own.is_some() {
            self.method.locate_children(position.rows(), &mut add);
        }
    }

    /// Returns what `keep` makes of each probe's number and item, and the numbers of the probes that failed.
    fn read_chunks<E: Encoding, T: Send>(
        &self,
        located: &[Located],
        keep: impl Fn(u32, E::Item) -> Option<T> + Sync,
    ) -> (Vec<T>, Vec<u32>) {
        const RUNS_A_THREAD: usize = 4;
        let mut keys: Vec<ChunkKey> = located.iter().flat_map(|located| located.by_chunk.keys()).copied().collect();
        keys.par_sort_unstable();
        keys.dedup();
        let read_run = |keys: &[ChunkKey]| {
            let mut bits = vec![0; 1 << (self.method.chunk_shift() - 6)];
            let mut probes = Vec::new();
            let mut found = Vec::new();
            let mut failed = Vec::new();
            for key in keys {
                probes.clear();
                located
                    .iter()
                    .filter_map(|located| located.by_chunk.get(key))
                    .for_each(|more| probes.extend_from_slice(more));
                let stored_key = self.key(BlockName { layer: key.layer, block: key.block }, key.chunk.into());
                let visit = |probe: Probe, item| found.extend(keep(probe.number, item));
                if self.value(key.layer, stored_key, |chunk| Ok(E::items(chunk, &probes, &mut bits, visit)?)).is_err() {
                    failed.extend(probes.iter().map(|probe| probe.number));
                }
            }
            (found, failed)
        };
        let run_length = keys.len().div_ceil(RUNS_A_THREAD * located.len()).max(1);
        let (found, failed): (Vec<_>, Vec<_>) = keys.par_chunks(run_length).map(read_run).unzip();
        (found.into_iter().flatten().collect(), failed.concat())
    }

    fn find_losses(&self, located: &[Located]) -> Found {
        let (mut losing, mut unanswered) =
            self.read_chunks::<Bits, _>(located, |number, loses| loses.then_some(number));
        unanswered.extend(located.iter().flat_map(|located| &located.missing));
        losing.par_sort_unstable();
        unanswered.par_sort_unstable();
        Found { losing, unanswered }
    }
}

impl Found {
    /// From the position's probes.
    fn verdict(&self, position: &Position, numbers: std::ops::Range<u32>, with_moves: bool) -> Option<Verdict> {
        let [losing, unanswered] = [&self.losing, &self.unanswered].map(|all| {
            let later = &all[all.partition_point(|&number| number < numbers.start)..];
            &later[..later.iter().take_while(|&&number| number < numbers.end).count()]
        });
        let loses = losing.first() == Some(&numbers.start);
        let bite = |number: &u32| position.bites().nth((number - numbers.start - 1) as usize);
        let winning: Vec<Bite> = losing[usize::from(loses)..].iter().filter_map(bite).collect();
        let is_sound = !numbers.is_empty() && unanswered.is_empty() && (!with_moves || loses == winning.is_empty());
        is_sound.then(|| Verdict { outcome: Outcome::from_losing(loses), winning })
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

    /// [`values`](Self::values) for each position, as [`probe_all`](Self::probe_all) is for outcomes.
    pub fn values_of_all(&self, positions: &[Position]) -> Vec<Result<Values>> {
        let view = self.current();
        let stored = match view.part(Content::Values) {
            Ok(stored) => stored,
            Err(error) => return vec![Err(error); positions.len()],
        };
        let found = stored.look_up_values(&Vec::from_iter(positions));
        positions.iter().zip(found).map(|(position, found)| found.map_or_else(|| self.values(position), Ok)).collect()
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
