//! The one record of a run, which its folder keeps as `run.json`.

use super::bar::Bar;
use crate::game::digest::{fingerprint_of_bar, hash_with_values};
use crate::game::{Bound, LossSummary, LossesBySize};
use crate::method::Route;
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub bound: Bound,
    /// Its search took nothing from the published results.
    pub is_fresh: bool,
    /// How many positions lose.
    pub losing: u64,
    /// Those that found these results. There is at least one.
    pub solvings: Vec<Solving>,
    /// The same for the bars' values, if it has any.
    pub value_solvings: Vec<Solving>,
    /// Those that found other results, and that no third has yet outvoted.
    pub dissents: Vec<Solving>,
}

/// One solving of a run's bound.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Solving {
    pub route: Route,
    pub kernel: Option<String>,
    /// Of chomp.
    pub version: Option<String>,
    pub cpu_seconds: Option<f64>,
    #[serde(with = "digest_as_text")]
    pub digest: u64,
}

impl Record {
    pub fn new(bound: Bound, losing: u64, solvings: Vec<Solving>) -> Self {
        Self {
            format: VERSION,
            bound,
            is_fresh: false,
            losing,
            solvings,
            value_solvings: Vec::new(),
            dissents: Vec::new(),
        }
    }

    pub fn has_values(&self) -> bool {
        !self.value_solvings.is_empty()
    }
}

impl Solving {
    /// Of which nothing more is known.
    pub fn by(route: Route, digest: u64) -> Self {
        Self { route, kernel: None, version: None, cpu_seconds: None, digest }
    }

    /// By this very program.
    pub fn here(route: Route, kernel: &str, cpu_seconds: f64, digest: u64) -> Self {
        let cpu_seconds = Some((cpu_seconds * 10.0).round() / 10.0);
        Self {
            route,
            kernel: Some(kernel.into()),
            version: Some(env!("CARGO_PKG_VERSION").into()),
            cpu_seconds,
            digest,
        }
    }
}

/// The values of some bars, each as a count of one and a digest, so that runs are compared on them as on their losses.
pub fn values_by_size(bars: &[Bar]) -> LossesBySize {
    let mut by_size = LossesBySize::default();
    for (bar, values) in bars.iter().filter_map(|bar| Some((bar.flat_sides(), bar.values?))) {
        by_size.add(bar, LossSummary { losing: 1, digest: hash_with_values(fingerprint_of_bar(bar), values) });
    }
    by_size
}

pub fn values_digest(bars: &[Bar]) -> u64 {
    values_by_size(bars).0.into_values().sum::<LossSummary>().digest
}

/// Many readers of JSON would round a number of 64 bits.
mod digest_as_text {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(digest: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&crate::text::digest_text(*digest))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        crate::text::digest_in(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
