//! A folder's `SHA256SUMS`, as `sha256sum` writes it.

use crate::system::files::replace_for_good;
use sha2::{Digest, Sha256};
use std::io;
use std::path::Path;

pub const CHECKSUMS: &str = "SHA256SUMS";

/// Each file's name and sum. While a file is being replaced, it is listed with both of its sums.
#[derive(Clone, Default)]
pub struct Checksums(Vec<(String, String)>);

fn sum_of(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

impl Checksums {
    /// `None` if the text is cut or garbled.
    pub fn parse(text: &str) -> Option<Self> {
        let entry = |line: &str| line.split_once("  ").map(|(sum, name)| (name.into(), sum.into()));
        text.lines().map(entry).collect::<Option<_>>().filter(|_| text.ends_with('\n')).map(Self)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub fn lists(&self, name: &str) -> bool {
        self.names().any(|listed| listed == name)
    }

    pub fn matches(&self, name: &str, bytes: &[u8]) -> bool {
        self.0.contains(&(name.into(), sum_of(bytes)))
    }

    /// The newest goes first. That is a run's record, which a list that has lost its end must still have.
    pub fn add(&mut self, name: &str, bytes: &[u8]) {
        self.0.insert(0, (name.into(), sum_of(bytes)));
    }

    /// Writes some files into the folder of these checksums, so that a stop at any moment leaves the folder whole.
    pub fn write_files(mut self, folder: &Path, files: &[(&str, String)]) -> io::Result<()> {
        let mut with_both = self.clone();
        for (name, text) in files {
            if self.lists(name) {
                with_both.add(name, text.as_bytes());
            }
            self.0.retain(|(listed, _)| listed != name);
            self.add(name, text.as_bytes());
        }
        with_both.write(folder)?;
        files.iter().try_for_each(|(name, text)| replace_for_good(&folder.join(name), text.as_bytes()))?;
        self.write(folder)
    }

    fn write(&self, folder: &Path) -> io::Result<()> {
        let text = String::from_iter(self.0.iter().map(|(name, sum)| format!("{sum}  {name}\n")));
        replace_for_good(&folder.join(CHECKSUMS), text.as_bytes())
    }
}
