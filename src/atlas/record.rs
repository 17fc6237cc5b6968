//! Writes what a search has found into a folder of results.

use super::bar::Bar;
use super::folder::{BARS, CHECK, CHECKSUMS, COMMAND, FRESH_LINE, Folder, LAYERS, ROUTE_LABEL, SIZES, checksum};
use super::write::{bars_csv, digest_text, layers_csv, sizes_csv};
use crate::game::{Bound, LossesBySize};
use crate::system::files::replace_for_good;
use crate::table::{Layer, whole_digest};
use std::io;
use std::path::Path;

/// All that one search of a box finds.
pub struct Record {
    pub bars: Vec<Bar>,
    pub layers: Vec<Layer>,
    /// `None` if an earlier release began the search.
    pub sizes: Option<LossesBySize>,
    pub route: String,
    pub cpu_seconds: f64,
}

fn checksum_line(name: &str, bytes: &[u8]) -> String {
    format!("{}  {name}\n", checksum(bytes))
}

/// Returns the file's line among the checksums.
fn write(folder: &Path, name: &str, text: &str) -> io::Result<String> {
    replace_for_good(&folder.join(name), text.as_bytes()).map(|()| checksum_line(name, text.as_bytes()))
}

impl Record {
    /// Fills an empty directory.
    pub fn write(&self, folder: &Path, bound: &Bound, is_fresh: bool) -> io::Result<()> {
        let flag = if self.bars.iter().any(|bar| bar.values.is_some()) { " --values" } else { "" };
        let fresh = if is_fresh { format!("{FRESH_LINE}\n") } else { String::new() };
        let checksums = write(folder, BARS, &bars_csv(&self.bars, 2))?
            + &write(folder, LAYERS, &layers_csv(&self.layers))?
            + &self.write_sizes(folder)?;
        write(folder, CHECKSUMS, &checksums)?;
        write(folder, COMMAND, &format!("chomp search --fresh {bound}{flag}\n\n{fresh}{}", self.summary())).map(drop)
    }

    /// Adds this run to the folder of one that it agrees with. Nothing counts until the checksums list it.
    pub fn write_as_check(&self, folder: &Folder) -> io::Result<()> {
        let path = &folder.path;
        let as_it_is = |name: &str| std::fs::read(path.join(name)).map(|bytes| checksum_line(name, &bytes));
        let earlier = match &folder.checksums {
            Some(checksums) => checksums.clone(),
            None => as_it_is(BARS)? + &as_it_is(LAYERS)?,
        };
        let is_replaced = |line: &str| line.ends_with(CHECK) || line.ends_with(SIZES);
        let kept: String = earlier.lines().filter(|line| !is_replaced(line)).flat_map(|line| [line, "\n"]).collect();
        let check = format!("A second run found the same counts, digests and bars.\n\n{}", self.summary());
        write(path, CHECKSUMS, &(kept + &self.write_sizes(path)? + &write(path, CHECK, &check)?)).map(drop)
    }

    fn write_sizes(&self, folder: &Path) -> io::Result<String> {
        self.sizes.as_ref().map_or(Ok(String::new()), |sizes| write(folder, SIZES, &sizes_csv(sizes)))
    }

    fn summary(&self) -> String {
        let Self { route, cpu_seconds, .. } = self;
        let digest = digest_text(whole_digest(&self.layers));
        // An earlier release kept no account of the time before its checkpoint.
        let part = if self.sizes.is_none() { ", since it was resumed" } else { "" };
        let version = env!("CARGO_PKG_VERSION");
        format!("{ROUTE_LABEL}{route}\nCPU time: {cpu_seconds:.1} s{part}\n\ndigest {digest}\nchomp {version}\n")
    }
}
