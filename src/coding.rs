//! Small records as bytes, for tables, checkpoints and a search's notes.

pub fn encode(value: impl bincode::Encode) -> Vec<u8> {
    bincode::encode_to_vec(value, bincode::config::standard()).expect("writing to memory cannot fail")
}

/// `None` unless the bytes are exactly one value. The limit stops a bad length from claiming much memory.
pub fn decode<T: bincode::Decode<()>>(bytes: &[u8]) -> Option<T> {
    let (value, used) = bincode::decode_from_slice(bytes, bincode::config::standard().with_limit::<65_536>()).ok()?;
    (used == bytes.len()).then_some(value)
}
