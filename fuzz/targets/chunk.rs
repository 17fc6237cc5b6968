//! Any bytes are refused, or decode to just what probing them finds.
#![no_main]

use chomp_tablebase::Chunk;

libfuzzer_sys::fuzz_target!(|input: (u32, &[u8])| {
    let (probe, bytes) = input;
    let Ok(chunk) = Chunk::new(bytes) else { return };
    let (found, mut offsets) = (chunk.contains(probe), Vec::new());
    if chunk.decode(0, 1 << 22, &mut offsets).is_ok() {
        assert_eq!(found, Ok(offsets.contains(&probe.into())));
        assert!(offsets.iter().all(|&offset| chunk.contains(offset as u32) == Ok(true)));
    }
});
