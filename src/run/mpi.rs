//! The cluster's network, over MPI.

use crate::error::{Error, ErrorKind, Result};
use crate::method::Network;
use mpi::Threading;
use mpi::environment::Universe;
use mpi::request::WaitGuard;
use mpi::traits::*;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub struct Mpi {
    universe: Universe,
    /// Relaxed, like `received`: only one thread at a time uses the network.
    sent: AtomicU64,
    received: AtomicU64,
}

/// MPI counts a message's bytes in 32 bits, so longer ones go in pieces. Tests shorten the pieces.
fn piece_bytes() -> usize {
    let asked = std::env::var("CHOMP_MPI_PIECE_BYTES").ok().and_then(|bytes| bytes.parse().ok());
    asked.unwrap_or(1 << 30).clamp(1, i32::MAX as usize)
}

impl Mpi {
    /// Any thread may use it, but only one at a time.
    pub fn start() -> Result<Self> {
        match mpi::initialize_with_threading(Threading::Serialized) {
            Some((universe, Threading::Serialized | Threading::Multiple)) => {
                Ok(Self { universe, sent: AtomicU64::new(0), received: AtomicU64::new(0) })
            }
            Some(_) => Err(Error::new(ErrorKind::Io, "this MPI was built without support for threads. Use another")),
            None => Err(Error::new(ErrorKind::Io, "MPI is already running")),
        }
    }

    /// Ends every rank, since the others would wait for this one for ever.
    pub fn abort(&self, code: u8) -> ! {
        self.universe.world().abort(code.into())
    }
}

impl Network for Mpi {
    fn rank(&self) -> usize {
        self.universe.world().rank() as usize
    }

    fn ranks(&self) -> usize {
        self.universe.world().size() as usize
    }

    fn traffic(&self) -> [u64; 2] {
        [&self.sent, &self.received].map(|bytes| bytes.load(Relaxed))
    }

    fn exchange(&self, outgoing: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        debug_assert!(std::env::var("CHOMP_MPI_PANIC_RANK") != Ok(self.rank().to_string()), "a test asked for this");
        let world = self.universe.world();
        let piece_bytes = piece_bytes();
        let lengths: Vec<u64> = outgoing.iter().map(|message| message.len() as u64).collect();
        self.sent.fetch_add(lengths.iter().sum::<u64>() - lengths[self.rank()], Relaxed);
        let mut expected = vec![0_u64; lengths.len()];
        world.all_to_all_into(&lengths, &mut expected[..]);
        self.received.fetch_add(expected.iter().sum::<u64>() - expected[self.rank()], Relaxed);
        let mut incoming: Vec<Vec<u8>> = expected.iter().map(|&length| vec![0; length as usize]).collect();
        mpi::request::scope(|scope| {
            // Pieces between two ranks arrive in the order sent. Each guard waits for its piece when it is dropped.
            let mut guards = Vec::new();
            for (rank, message) in (0..).zip(&outgoing) {
                let peer = world.process_at_rank(rank);
                let send = |piece| WaitGuard::from(peer.immediate_send(scope, piece));
                guards.extend(message.chunks(piece_bytes).map(send));
            }
            for (rank, message) in (0..).zip(&mut incoming) {
                let peer = world.process_at_rank(rank);
                let receive = |piece| WaitGuard::from(peer.immediate_receive_into(scope, piece));
                guards.extend(message.chunks_mut(piece_bytes).map(receive));
            }
        });
        incoming
    }
}
