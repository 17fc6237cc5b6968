//! A game's name, as a flag and in a URL.

use crate::game::Family;
use clap::builder::PossibleValue;
use std::sync::LazyLock;

static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(Family::all);
static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| FAMILIES.iter().map(|family| family.name).collect());

impl clap::ValueEnum for Family {
    fn value_variants<'a>() -> &'a [Self] {
        &FAMILIES
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name).help(self.about))
    }
}

impl<'de> serde::Deserialize<'de> for Family {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| serde::de::Error::unknown_variant(&name, &NAMES))
    }
}
