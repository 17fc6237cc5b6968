//! The published bars, which are built into the library. `tools/atlas` makes the file.

use super::atlas::Atlas;
use crate::files::results::read_bars;
use std::sync::LazyLock;

const SOURCE: &str = "the published results";
const BARS: &str = include_str!("../../tables/several.csv");

pub fn atlas() -> &'static Atlas {
    static ATLAS: LazyLock<Atlas> = LazyLock::new(|| {
        let mut atlas = Atlas::default();
        read_bars(Box::new(BARS.as_bytes()), SOURCE)
            .and_then(|bars| atlas.add(SOURCE, bars, true))
            .expect("a test reads the file");
        atlas
    });
    &ATLAS
}
