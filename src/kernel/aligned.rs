//! Bytes that start on a cache line, and can grow in place.
//!
//! A vector of an aligned type is copied to fresh pages each time that it grows, since `realloc` keeps no alignment.

use bincode::de::Decoder;
use bincode::enc::Encoder;
use bincode::error::{DecodeError, EncodeError};
use bincode::{Decode, Encode};

const CACHE_LINE: usize = 64;

#[derive(Default)]
pub struct AlignedBytes {
    storage: Vec<u8>,
    /// The bytes of `storage` before its first cache line.
    padding: usize,
}

impl AlignedBytes {
    pub fn bytes(&self) -> &[u8] {
        &self.storage[self.padding..]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.storage[self.padding..]
    }

    pub fn capacity(&self) -> usize {
        self.storage.capacity()
    }

    /// Adds zeros up to `length`, which is no less than it has. If that needs more memory, it takes `spare` more.
    pub fn grow(&mut self, length: usize, spare: usize) {
        let filled = self.padding..self.storage.len();
        if self.padding + length > self.storage.capacity() {
            self.storage.reserve_exact(CACHE_LINE + length + spare - filled.end);
        }
        let padding = self.storage.as_ptr().align_offset(CACHE_LINE);
        if padding != self.padding {
            let end = padding + filled.len();
            self.storage.resize(end.max(filled.end), 0);
            self.storage.copy_within(filled, padding);
            self.storage.truncate(end);
            self.padding = padding;
        }
        self.storage.resize(padding + length, 0);
    }
}

impl Encode for AlignedBytes {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        self.bytes().encode(encoder)
    }
}

impl<Context> Decode<Context> for AlignedBytes {
    fn decode<D: Decoder<Context = Context>>(decoder: &mut D) -> Result<Self, DecodeError> {
        let bytes = Vec::<u8>::decode(decoder)?;
        let mut aligned = Self::default();
        if !bytes.is_empty() {
            aligned.grow(bytes.len(), 0);
            aligned.bytes_mut().copy_from_slice(&bytes);
        }
        Ok(aligned)
    }
}

bincode::impl_borrow_decode!(AlignedBytes);

#[test]
fn aligned_bytes_grow_as_a_plain_vector_does() {
    let mut random = fastrand::Rng::with_seed(1);
    // Side by side, so that each has to move as it grows.
    let mut pairs: [(AlignedBytes, Vec<u8>); 3] = Default::default();
    for _ in 0..2000 {
        let (aligned, plain) = &mut pairs[random.usize(..3)];
        plain.resize(plain.len() + random.usize(1..100), 0);
        aligned.grow(plain.len(), random.usize(..50));
        assert_eq!(aligned.bytes(), plain);
        assert_eq!(aligned.bytes().as_ptr().addr() % CACHE_LINE, 0);
        random.fill(plain);
        aligned.bytes_mut().copy_from_slice(plain);
    }
}
