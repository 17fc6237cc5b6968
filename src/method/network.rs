//! The messages between a cluster's ranks. Each carries a checksum.

use crate::error::{Error, ErrorKind, Remedy, Result};

/// Only one thread at a time may call it.
pub trait Network: Sync {
    fn rank(&self) -> usize;

    fn ranks(&self) -> usize;

    /// Sends a message to each rank, and returns the one from each. Every rank calls it at the same point.
    fn exchange(&self, outgoing: Vec<Vec<u8>>) -> Vec<Vec<u8>>;

    /// The bytes that this rank has sent to others, and that it has had from them.
    fn traffic(&self) -> [u64; 2];
}

pub fn garbled() -> Error {
    Error::with_remedy(ErrorKind::Io, "a message from another rank is garbled", Remedy::CheckNetwork)
}

/// Sends some bytes to each rank, and returns those from each.
pub fn swap_bytes(network: &dyn Network, mut outgoing: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
    for message in &mut outgoing {
        message.reserve_exact(size_of::<u32>());
        message.extend(crc32fast::hash(message).to_le_bytes());
    }
    let checked = |mut message: Vec<u8>| {
        let (body, &checksum) = message.split_last_chunk()?;
        let length = (crc32fast::hash(body) == u32::from_le_bytes(checksum)).then_some(body.len())?;
        message.truncate(length);
        Some(message)
    };
    network.exchange(outgoing).into_iter().map(|message| checked(message).ok_or_else(garbled)).collect()
}

/// The same for one value each.
pub fn swap<T: bincode::Encode + bincode::Decode<()>>(network: &dyn Network, outgoing: Vec<T>) -> Result<Vec<T>> {
    // Fixed-width numbers make bit matrices quick to copy.
    let config = bincode::config::standard().with_fixed_int_encoding();
    let encode = |value| bincode::encode_to_vec(value, config).expect("writing to memory cannot fail");
    let decode = |message: Vec<u8>| {
        let (value, used) = bincode::decode_from_slice(&message, config).ok()?;
        (used == message.len()).then_some(value)
    };
    let incoming = swap_bytes(network, outgoing.into_iter().map(encode).collect())?;
    incoming.into_iter().map(|message| decode(message).ok_or_else(garbled)).collect()
}

#[test]
fn any_changed_byte_of_a_message_is_noticed() {
    struct Noisy(Option<usize>);
    impl Network for Noisy {
        fn rank(&self) -> usize {
            0
        }
        fn ranks(&self) -> usize {
            1
        }
        fn exchange(&self, mut outgoing: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
            self.0.into_iter().for_each(|at| outgoing[0][at] ^= 0xff);
            outgoing
        }
        fn traffic(&self) -> [u64; 2] {
            [0; 2]
        }
    }
    let value = vec![vec![1_u64, 2, 3]];
    assert_eq!(swap(&Noisy(None), value.clone()).unwrap(), value);
    for at in 0..8 + 3 * 8 + 4 {
        assert!(swap(&Noisy(Some(at)), value.clone()).unwrap_err().to_string().contains("garbled"));
    }
}
