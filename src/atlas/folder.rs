//! The folder of results that one run leaves. Nothing in it is believed until it is known to be whole.

use super::bar::{Bar, BarList};
use super::read::{read_bars, read_layers, read_sizes};
use super::runs::Run;
use super::three_rows::ThreeRowBites;
use super::write::{bars_csv, digest_text, layers_csv, sizes_csv};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::{Bound, DIAGRAMS, LossesBySize, parse_box};
use crate::system::is_absent;
use crate::table::{Layer, whole_digest};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub const BARS: &str = "bars.csv";
/// In its place, a list that leaves out the bars with one winning move.
pub const ABRIDGED_BARS: &str = "several.csv";
pub const LAYERS: &str = "layers.csv";
pub const SIZES: &str = "sizes.csv";
/// Beside an abridged list of three rows: all its moves.
const THREE_ROWS: &str = "three-rows.txt";
pub const COMMAND: &str = "command.txt";
/// The record of a second run that agreed.
pub const CHECK: &str = "check.txt";
/// As `sha256sum` writes them. Folders from before version 0.3 have none.
pub const CHECKSUMS: &str = "SHA256SUMS";

const DIGEST_LABEL: &str = "digest 0x";
pub const ROUTE_LABEL: &str = "route: ";
pub const FRESH_LINE: &str = "its search took nothing from the published results";

pub struct Folder {
    pub path: PathBuf,
    /// The text of `command.txt`.
    command: String,
    pub(super) checksums: Option<String>,
}

pub fn checksum(bytes: impl AsRef<[u8]>) -> String {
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

    pub fn has_values(&self) -> bool {
        self.first_line().to_lowercase().contains("values")
    }

    /// How it was solved. Folders from before version 0.3 do not say.
    pub fn route(&self) -> Option<&str> {
        self.command.lines().find_map(|line| line.strip_prefix(ROUTE_LABEL))
    }

    /// Whether the folder records a second, different run that agreed with it.
    pub fn has_check(&self) -> Result<bool> {
        /// What `verify` says of such a run, as `tools/overnight` keeps it.
        const VERDICTS: [&str; 2] = ["ok: solving again by", "follow the rules (exhaustive)"];
        let is_of_this_run = |text: &[u8]| {
            let mut digests = self.command.lines().filter(|line| line.starts_with(DIGEST_LABEL));
            digests.any(|line| String::from_utf8_lossy(text).contains(line))
        };
        let check = read(&self.path.join(CHECK))?.filter(|text| self.lists(CHECK, &checksum(text)));
        Ok(check.is_some_and(|text| is_of_this_run(&text))
            || VERDICTS.iter().any(|verdict| self.command.contains(verdict)))
    }

    /// Whether the checksums name a file, with a sum that starts so.
    fn lists(&self, name: &str, sum: &str) -> bool {
        let mut lines = self.checksums.iter().flat_map(|checksums| checksums.lines());
        lines.any(|line| line.starts_with(sum) && line.ends_with(name))
    }

    /// What the command asked for.
    pub fn bound(&self) -> Result<Bound> {
        let flag = |name: &str| self.first_line().split_whitespace().skip_while(|word| *word != name).nth(1);
        let family = flag("--game").and_then(crate::game::Family::named).unwrap_or_default();
        let sides = flag("--box").and_then(|sides| parse_box(sides).ok()).unwrap_or_default();
        let bound = Bound { family, sides, squares: flag("--squares").and_then(|squares| squares.parse().ok()) };
        bound.check().map(|()| bound).map_err(|_| self.damage(format_args!("{COMMAND} does not name their box")))
    }

    /// Parses a file. One that a spreadsheet has saved again passes if `written` gives its first text back.
    fn checked<T>(&self, name: &str, parse: fn(&[u8], &str) -> Result<T>, written: fn(&T) -> String) -> Result<T> {
        if self.checksums.as_ref().is_some_and(|checksums| !checksums.ends_with('\n')) {
            return Err(self.damage(format_args!("{CHECKSUMS} ends within a line")));
        }
        let bytes = read(&self.path.join(name))?.ok_or_else(|| self.damage(format_args!("{name} is missing")))?;
        let parsed = parse(&bytes, name).map_err(|cause| self.damage(cause))?;
        if self.checksums.is_none() {
            let is_cut = !matches!(bytes[..], [.., b'\n' | b'\r'] | [.., b'\n', 0]);
            return if is_cut { Err(self.damage(format_args!("{name} ends within a line"))) } else { Ok(parsed) };
        }
        if self.lists(name, &checksum(&bytes)) || self.lists(name, &checksum(written(&parsed))) {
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

    /// `None` unless it has them: tables and earlier releases count none.
    pub fn sizes(&self) -> Result<Option<LossesBySize>> {
        let has_sizes = self.lists(SIZES, "") && self.path.join(SIZES).exists();
        has_sizes.then(|| self.checked(SIZES, |bytes, name| read_sizes(bytes, name), sizes_csv)).transpose()
    }

    /// `None` if the run is not of Chomp in two dimensions. It checks the whole folder.
    pub fn bars(&self) -> Result<Option<BarList>> {
        let bound = self.bound()?;
        if bound.kind() != DIAGRAMS {
            return Ok(None);
        }
        let run = Run::new(&self.path.display().to_string(), &bound, &self.layers()?);
        let name = if self.is_abridged() { ABRIDGED_BARS } else { BARS };
        let mut list = self.checked(name, |bytes, name| read_bars(bytes, name), |list| bars_csv(&list.bars, 2))?;
        if !self.is_abridged() {
            self.check_has_every_bar(&bound, &list.bars)?;
        } else if self.lists(THREE_ROWS, "") {
            list.bars.extend(self.checked(THREE_ROWS, ThreeRowBites::read, |_| String::new())?.bars());
        }
        list.run = Some(Run { is_checked: self.has_check()?, sizes: self.sizes()?.map(Into::into), ..run });
        Ok(Some(list))
    }

    fn check_has_every_bar(&self, bound: &Bound, bars: &[Bar]) -> Result<()> {
        let needs_values = self.has_values();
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
