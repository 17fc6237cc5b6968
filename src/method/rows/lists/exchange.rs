//! Shares the lists among a cluster's ranks. Each solves some of a front's heads, and then sends its new lists to all.
//!
//! Rank 0 also gets the others' summaries and losses, and so is the only one that stores or saves anything.

use super::parcel::Parcel;
use super::rounds::Dealer;
use super::store::Store;
use crate::error::Result;
use crate::method::network::{garbled, swap};
use crate::method::rows::output::{Batch, Solved, Task};
use crate::method::{Job, Label, Network, swap_bytes};

/// The most memory in messages at any moment.
pub const EXCHANGE_BYTES: usize = 24 << 20;

pub struct ListExchange<'a> {
    network: &'a dyn Network,
    /// Of all ranks.
    pub threads: usize,
    pub dealer: Dealer<'a>,
}

/// What each rank tells all the others at the end of a front.
#[derive(Clone, bincode::Encode, bincode::Decode)]
struct FrontReport {
    parcels: Vec<(Label, usize)>,
    batches: usize,
}

#[derive(bincode::Encode, bincode::Decode)]
struct SentBatch {
    task: Task,
    ends: Vec<u32>,
    /// From each serial to the next, in bincode's short numbers.
    steps: Vec<u8>,
}

impl<'a> ListExchange<'a> {
    pub fn join(network: &'a dyn Network, threads: usize) -> Result<Self> {
        let threads = swap(network, vec![threads; network.ranks()])?;
        Ok(Self { network, threads: threads.iter().sum(), dealer: Dealer::new(network, &threads) })
    }

    pub fn is_leader(&self) -> bool {
        self.network.rank() == 0
    }

    /// Gives every rank the lists from which rank 0 resumes.
    pub fn spread(&self, store: &mut Store<'_>, room: u64) -> Result<()> {
        let numbers = store.numbers();
        let count = swap(self.network, vec![numbers.len(); self.network.ranks()])?[0];
        for turn in 0..count {
            let own = numbers.get(turn).map(|&number| store.copy_of(number)).transpose()?;
            let listed = swap(self.network, vec![listing(own.as_slice()); self.network.ranks()])?;
            store.add(self.exchange_parcels(own.as_slice(), &listed)?);
            store.shrink_to(room)?;
        }
        Ok(())
    }

    /// Ends a front, given this rank's new lists and results. Returns all ranks' lists.
    pub fn finish_front<'j>(
        &self,
        mut parcels: Vec<Parcel>,
        waiting: &mut Vec<Solved<'j>>,
        job: &Job<'j>,
    ) -> Result<Vec<Parcel>> {
        let solved = waiting.last_mut().expect("the front has been gathered");
        let report = FrontReport {
            parcels: listing(&parcels),
            batches: if self.is_leader() { 0 } else { solved.batches.len() },
        };
        let reports = swap(self.network, vec![report; self.network.ranks()])?;
        let batches = reports.iter().map(|report| report.batches).max().unwrap_or(0);
        let listed: Vec<_> = reports.into_iter().map(|report| report.parcels).collect();
        parcels.extend(self.exchange_parcels(&parcels, &listed)?);
        self.gather(solved, batches, job)?;
        waiting.retain(|_| self.is_leader());
        Ok(parcels)
    }

    /// Sends `own` to every rank, and returns the others' parcels, which `listed` gives by rank.
    fn exchange_parcels(&self, own: &[Parcel], listed: &[Vec<(Label, usize)>]) -> Result<Vec<Parcel>> {
        let ranks = self.network.ranks();
        let piece = EXCHANGE_BYTES / 2 / ranks;
        let mut parcels = Vec::new();
        for (rank, listed) in listed.iter().enumerate() {
            let from_others = listed.iter().filter(|_| rank != self.network.rank());
            let empty = from_others.map(|&(label, length)| Parcel::filled_by(label, length, |_| Ok(())));
            parcels.push(empty.collect::<Result<Vec<_>>>()?);
        }
        let mut unsent: Vec<&[u8]> = own.iter().rev().filter_map(Parcel::bytes).collect();
        let mut unfilled: Vec<Vec<&mut [u8]>> =
            parcels.iter_mut().map(|parcels| parcels.iter_mut().rev().map(Parcel::bytes_mut).collect()).collect();
        let longest = listed.iter().map(|listed| listed.iter().map(|&(_, length)| length).sum::<usize>()).max();
        for _ in 0..longest.unwrap_or(0).div_ceil(piece) {
            let mut message = Vec::with_capacity(piece + size_of::<u32>());
            while let Some(bytes) = unsent.pop_if(|_| message.len() < piece) {
                let (now, later) = bytes.split_at(bytes.len().min(piece - message.len()));
                message.extend_from_slice(now);
                unsent.extend(Some(later).filter(|later| !later.is_empty()));
            }
            let outgoing =
                (0..ranks).map(|rank| if rank == self.network.rank() { Vec::new() } else { message.clone() });
            for (message, unfilled) in swap_bytes(self.network, outgoing.collect())?.iter().zip(&mut unfilled) {
                fill(unfilled, message)?;
            }
        }
        if unfilled.iter().any(|unfilled| !unfilled.is_empty()) {
            return Err(garbled());
        }
        Ok(parcels.into_iter().flatten().collect())
    }

    /// Brings the front's results to rank 0. No other rank has more than `batches`.
    fn gather<'j>(&self, solved: &mut Solved<'j>, batches: usize, job: &Job<'j>) -> Result<()> {
        let findings = (solved.summaries.clone(), solved.losing_near_bars.clone(), solved.by_size.clone());
        for (summaries, near_bars, by_size) in self.send_to_leader(Some(findings))? {
            solved.by_size.extend(by_size);
            solved.summaries.iter_mut().zip(summaries).for_each(|(sum, summary)| *sum += summary);
            solved.losing_near_bars.extend(near_bars);
        }
        let own = if self.is_leader() { Vec::new() } else { std::mem::take(&mut solved.batches) };
        let mut own = own.into_iter();
        for _ in 0..batches {
            let packed = own.next().map(|batch| pack(&batch)).transpose()?;
            for sent in self.send_to_leader(packed)? {
                solved.batches.push(Batch {
                    task: sent.task,
                    serials: job.spill_store.put(unpack(&sent.steps)?)?,
                    ends: sent.ends,
                });
            }
        }
        Ok(())
    }

    /// On rank 0, returns what the others sent.
    fn send_to_leader<T: bincode::Encode + bincode::Decode<()>>(&self, value: Option<T>) -> Result<Vec<T>> {
        let mut outgoing: Vec<Option<T>> = (0..self.network.ranks()).map(|_| None).collect();
        outgoing[0] = value.filter(|_| !self.is_leader());
        Ok(swap(self.network, outgoing)?.into_iter().flatten().collect())
    }
}

fn listing(parcels: &[Parcel]) -> Vec<(Label, usize)> {
    parcels.iter().map(|parcel| (parcel.label, parcel.length())).collect()
}

/// Copies a message into the next of some slices, of which the next is last.
fn fill(unfilled: &mut Vec<&mut [u8]>, mut message: &[u8]) -> Result<()> {
    while !message.is_empty() {
        let space = unfilled.pop().ok_or_else(garbled)?;
        let (now, later) = space.split_at_mut(space.len().min(message.len()));
        now.copy_from_slice(message.split_off(..now.len()).unwrap_or_default());
        unfilled.extend(Some(later).filter(|later| !later.is_empty()));
    }
    Ok(())
}

fn pack(batch: &Batch<'_>) -> Result<SentBatch> {
    let mut last = 0;
    let steps: Vec<u32> = batch
        .serials
        .read(0)?
        .iter()
        .map(|&serial| serial.wrapping_sub(std::mem::replace(&mut last, serial)))
        .collect();
    let steps = bincode::encode_to_vec(steps, bincode::config::standard()).expect("writing to memory cannot fail");
    Ok(SentBatch { task: batch.task, ends: batch.ends.clone(), steps })
}

fn unpack(steps: &[u8]) -> Result<Vec<u32>> {
    let (mut serials, _): (Vec<u32>, _) =
        bincode::decode_from_slice(steps, bincode::config::standard()).map_err(|_| garbled())?;
    let mut last = 0_u32;
    for serial in &mut serials {
        last = last.wrapping_add(*serial);
        *serial = last;
    }
    Ok(serials)
}
