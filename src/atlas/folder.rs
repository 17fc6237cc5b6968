//! The folder of results that one run leaves. Nothing in it is believed until it is known to be whole.

use super::bar::{Bar, BarList};
use super::read::{read_bars, read_layers};
use super::write::{bars_csv, digest_text, layers_csv};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::{Bound, DIAGRAMS, parse_box};
use crate::system::is_absent;
use crate::table::{Layer, whole_digest};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub const BARS: &str = "bars.csv";
/// In its place, a list that leaves out the bars with one winning move.
pub const ABRIDGED_BARS: &str = "several.csv";
pub const LAYERS: &str = "layers.csv";
const COMMAND: &str = "command.txt";
/// As `sha256sum` writes them. Folders from before version 0.3 have none.
const CHECKSUMS: &str = "SHA256SUMS";

const DIGEST_LABEL: &str = "digest 0x";
const FRESH_LINE: &str = "its search took nothing from the published results";

pub struct Folder {
    pub path: PathBuf,
    /// The text of `command.txt`.
    command: String,
    checksums: Option<String>,
}

fn checksum(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// `None` if there is no such file.
fn read(file: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(file) {
        Err(cause) if is_absent(&cause) => Ok(None),
        read => read.map(Some).map_err(|cause| Error::io(format_args!("read {}", file.display()), cause)),
    }
}

impl Folder {
    /// `None` if no run left this folder.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let text =
            |name| Ok::<_, Error>(read(&path.join(name))?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
        let command = text(COMMAND)?.unwrap_or_default();
        let checksums = text(CHECKSUMS)?;
        let is_run = command.contains(DIGEST_LABEL) || checksums.as_ref().is_some_and(|sums| sums.contains(LAYERS));
        Ok(is_run.then(|| Self { path: path.into(), command, checksums }))
    }

    /// Fills an empty directory with a search's results, and syncs them.
    pub fn write(path: &Path, bound: &Bound, bars: &[Bar], layers: &[Layer], is_fresh: bool) -> io::Result<()> {
        let flag = if bars.iter().any(|bar| bar.values.is_some()) { " --values" } else { "" };
        let fresh = if is_fresh { format!("{FRESH_LINE}\n") } else { String::new() };
        let command = format!(
            "chomp search --fresh {bound}{flag}\n\nsolved once, with no table to verify\n{fresh}\ndigest {}\nchomp {}\n",
            digest_text(whole_digest(layers)),
            env!("CARGO_PKG_VERSION")
        );
        let write = |name: &str, text: &str| {
            let mut file = std::fs::File::create_new(path.join(name))?;
            file.write_all(text.as_bytes())?;
            file.sync_all().map(|()| format!("{}  {name}\n", checksum(text)))
        };
        let checksums = write(BARS, &bars_csv(bars, 2))? + &write(LAYERS, &layers_csv(layers))?;
        write(CHECKSUMS, &checksums)?;
        write(COMMAND, &command)?;
        crate::system::files::sync_name(&path.join(COMMAND))
    }

    fn damage(&self, finding: impl std::fmt::Display) -> Error {
        let message = format!("the results in {} are damaged: {finding}", self.path.display());
        Error::with_remedy(ErrorKind::Damaged, message, Remedy::SearchAgain)
    }

    pub fn is_of_fresh_search(&self) -> bool {
        self.command.contains(FRESH_LINE)
    }

    fn first_line(&self) -> &str {
        self.command.lines().next().unwrap_or_default()
    }

    /// What the command asked for.
    fn bound(&self) -> Result<Bound> {
        let flag = |name: &str| self.first_line().split_whitespace().skip_while(|word| *word != name).nth(1);
        let family = flag("--game").and_then(crate::game::Family::named).unwrap_or_default();
        let sides = flag("--box").and_then(|sides| parse_box(sides).ok()).unwrap_or_default();
        let bound = Bound { family, sides, squares: flag("--squares").and_then(|squares| squares.parse().ok()) };
        bound.check().map(|()| bound).map_err(|_| self.damage(format_args!("{COMMAND} does not name their box")))
    }

    /// Parses a file. One that a spreadsheet has saved again passes if `written` gives its first text back.
    fn checked<T>(&self, name: &str, parse: fn(&[u8], &str) -> Result<T>, written: fn(&T) -> String) -> Result<T> {
        let bytes = read(&self.path.join(name))?.ok_or_else(|| self.damage(format_args!("{name} is missing")))?;
        let parsed = parse(&bytes, name).map_err(|cause| self.damage(cause))?;
        let Some(checksums) = &self.checksums else {
            let is_cut = !matches!(bytes[..], [.., b'\n' | b'\r'] | [.., b'\n', 0]);
            return if is_cut { Err(self.damage(format_args!("{name} ends within a line"))) } else { Ok(parsed) };
        };
        let is_listed = |sum: String| checksums.lines().any(|line| line.starts_with(&sum) && line.ends_with(name));
        if is_listed(checksum(&bytes)) || is_listed(checksum(written(&parsed))) {
            Ok(parsed)
        } else {
            Err(self.damage(format_args!("{name} does not match its checksum")))
        }
    }

    fn is_abridged(&self) -> bool {
        !self.path.join(BARS).exists() && self.path.join(ABRIDGED_BARS).exists()
    }

    /// Empty if only their totals were kept.
    pub fn layers(&self) -> Result<Vec<Layer>> {
        if self.is_abridged() {
            return Ok(Vec::new());
        }
        let layers = self.checked(LAYERS, |bytes, name| read_layers(bytes, name), |layers| layers_csv(layers))?;
        let digest = format!("digest {}", digest_text(whole_digest(&layers)));
        if self.command.lines().any(|line| line == digest) {
            Ok(layers)
        } else {
            Err(self.damage(format_args!("the digests in {LAYERS} do not add up to that in {COMMAND}")))
        }
    }

    /// `None` if the run is not of Chomp in two dimensions. It checks the whole folder.
    pub fn bars(&self) -> Result<Option<BarList>> {
        let bound = self.bound()?;
        if bound.kind() != DIAGRAMS {
            return Ok(None);
        }
        self.layers()?;
        let name = if self.is_abridged() { ABRIDGED_BARS } else { BARS };
        let list = self.checked(name, |bytes, name| read_bars(bytes, name), |list| bars_csv(&list.bars, 2))?;
        if !self.is_abridged() {
            self.check_has_every_bar(&bound, &list.bars)?;
        }
        Ok(Some(list))
    }

    fn check_has_every_bar(&self, bound: &Bound, bars: &[Bar]) -> Result<()> {
        let needs_values = self.first_line().to_lowercase().contains("values");
        let complete = bars.iter().filter(|bar| bar.values.is_some() || !needs_values);
        let listed = BTreeSet::from_iter(complete.map(|bar| [bar.sides[0], bar.sides[1]]));
        let sides = bound.reachable_sides();
        let of_height = |rows| (rows..=sides[1].min(bound.last_layer() / rows)).map(move |cols| [rows, cols]);
        match (1..=sides[0]).flat_map(of_height).find(|sides| !listed.contains(sides)) {
            Some([rows, cols]) => Err(self.damage(format_args!("{BARS} lacks {rows}x{cols}"))),
            None => Ok(()),
        }
    }
}
