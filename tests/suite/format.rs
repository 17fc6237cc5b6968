//! Pins the bytes that `docs/format.md` describes.

use crate::support::Site;

/// Every key and value, in hexadecimal.
pub fn entries(site: &Site) -> Vec<(String, String)> {
    let db = rocksdb::DB::open_for_read_only(&rocksdb::Options::default(), &site.table, false).unwrap();
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    db.iterator(rocksdb::IteratorMode::Start).map(Result::unwrap).map(|(key, value)| (hex(&key), hex(&value))).collect()
}

fn key(edition: u32, stage: u32, block: u64, chunk: u32) -> String {
    format!("{edition:08x}{stage:08x}{block:016x}{chunk:08x}")
}

#[test]
fn headers_byte_by_byte() {
    for (bound, header) in [
        ("--box 5x5", "00000003 01 00 020505 00 0801 00"),
        ("--box 5x5 --method blocks", "00000003 01 00 020505 00 0000 00"),
        ("--box 300x2 --squares 7", "00000003 01 00 02fb2c0102 0107 01 00"),
        ("--box 3x9 --method rows", "00000003 01 00 020309 00 0401 00"),
        ("--box 4x400", "00000003 01 00 0204fb9001 00 05 00"),
        ("--box 2x2x2", "00000003 01 00 03020202 00 02 00"),
        ("--game yucky --box 2x3", "00000003 01 01 020203 00 03 00"),
    ] {
        assert_eq!(entries(&Site::with(bound))[0], (key(0, 1, 0, 0), header.replace(' ', "")), "{bound}");
    }
}

/// The chunk is that of 5,5,3, which `docs/format.md` follows.
#[test]
fn a_chunk_and_a_record_byte_by_byte() {
    let site = Site::with("--box 5x5 --method blocks");
    let entries = entries(&site);
    let value = |key: String| entries.iter().find(|entry| entry.0 == key).unwrap().1.clone();
    assert_eq!(value(key(1, 13, 2 << 32 | 4, 0)), "0100000001");
    let digest = u64::from_str_radix(site.json("info --json")["layers"][12]["digest"].as_str().unwrap(), 16).unwrap();
    assert_eq!(value(key(1, 13, u64::MAX, u32::MAX)), format!("1404fd{:016x}", digest.swap_bytes()));
}
