//! The folder of results that one run leaves. Nothing in it is believed until all of it is known to be whole.

use super::bar::BarList;
use super::checksums::{CHECKSUMS, Checksums};
use super::older;
use super::read::{read_bars, read_layers, read_sizes};
use super::record::{self, Record, Solving, values_digest};
use super::runs::{Extent, disagreement};
use super::three_rows::ThreeRowBites;
use super::write::{bars_csv, layers_csv, sizes_csv};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::{DIAGRAMS, LossSummary, LossesBySize};
use crate::system::files::{is_absent, replace_for_good};
use crate::table::Layer;
use crate::text::digest_text;
use std::collections::BTreeSet;
use std::io;
use std::path::Path;

pub const RECORD: &str = "run.json";
pub const BARS: &str = "bars.csv";
/// In its place, a list that leaves out the bars with one winning move.
pub const ABRIDGED_BARS: &str = "several.csv";
pub const LAYERS: &str = "layers.csv";
pub const SIZES: &str = "sizes.csv";
/// Beside an abridged list of three rows: all its moves.
const THREE_ROWS: &str = "three-rows.txt";
/// For people.
const COMMAND: &str = "command.txt";

/// All that a run has found.
pub struct Results {
    pub record: Record,
    /// They are read only for Chomp in two dimensions.
    pub list: BarList,
    /// Empty beside an abridged list.
    pub layers: Vec<Layer>,
    /// A table counts none.
    pub sizes: Option<LossesBySize>,
}

/// `None` if there is no such file.
fn read(folder: &Path, name: &str) -> Result<Option<Vec<u8>>> {
    let file = folder.join(name);
    match std::fs::read(&file) {
        Err(cause) if is_absent(&cause) => Ok(None),
        read => read.map(Some).map_err(|cause| Error::io(format_args!("read {}", file.display()), cause)),
    }
}

fn read_text(folder: &Path, name: &str) -> Result<Option<String>> {
    Ok(read(folder, name)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

/// Whether a run left this folder, whole or not.
pub fn is_of_a_run(folder: &Path) -> Result<bool> {
    Ok(folder.join(RECORD).is_file()
        || read_text(folder, CHECKSUMS)?.is_some_and(|sums| sums.contains(LAYERS))
        || read_text(folder, COMMAND)?.is_some_and(|command| older::is_of_a_run(&command)))
}

struct Loader<'a> {
    folder: &'a Path,
    /// The oldest folders have none.
    checksums: Option<Checksums>,
}

impl<'a> Loader<'a> {
    fn new(folder: &'a Path) -> Result<Self> {
        let mut loader = Self { folder, checksums: None };
        if let Some(text) = read_text(folder, CHECKSUMS)? {
            loader.checksums = Some(Checksums::parse(&text).ok_or_else(|| loader.damage(CHECKSUMS, "is garbled"))?);
        } else if folder.join(RECORD).exists() {
            return Err(loader.damage(CHECKSUMS, "is missing"));
        }
        Ok(loader)
    }

    fn damage(&self, name: &str, finding: impl std::fmt::Display) -> Error {
        let message = format!("the results in {} are damaged: {name} {finding}", self.folder.display());
        Error::with_remedy(ErrorKind::Damaged, message, Remedy::SearchAgain)
    }

    fn lists(&self, name: &str) -> bool {
        self.checksums.as_ref().is_some_and(|checksums| checksums.lists(name))
    }

    /// Parses a file. One that a spreadsheet has saved again passes if `written` gives its first text back.
    fn parsed<T>(&self, name: &str, parse: fn(&[u8], &str) -> Result<T>, written: fn(&T) -> String) -> Result<T> {
        let bytes = read(self.folder, name)?.ok_or_else(|| self.damage(name, "is missing"))?;
        let parsed = parse(&bytes, name).map_err(|cause| self.damage(name, format_args!("cannot be read: {cause}")))?;
        let Some(checksums) = &self.checksums else {
            let is_cut = !matches!(bytes[..], [.., b'\n' | b'\r'] | [.., b'\n', 0]);
            return if is_cut { Err(self.damage(name, "ends within a line")) } else { Ok(parsed) };
        };
        let is_saved_again = || {
            let text = written(&parsed);
            [older::as_they_wrote(&text), text].iter().any(|text| checksums.matches(name, text.as_bytes()))
        };
        if checksums.matches(name, &bytes) || is_saved_again() {
            Ok(parsed)
        } else {
            Err(self.damage(name, "does not match its checksum"))
        }
    }

    fn text(&self, name: &str) -> Result<String> {
        self.parsed(name, |bytes, _| Ok(String::from_utf8_lossy(bytes).into_owned()), |text| text.replace('\r', ""))
    }

    fn record(&self) -> Result<Record> {
        if !self.lists(RECORD) {
            let check = self.lists(older::CHECK).then(|| self.text(older::CHECK)).transpose()?;
            let record = older::record(&read_text(self.folder, COMMAND)?.unwrap_or_default(), check.as_deref());
            return record.ok_or_else(|| self.damage(COMMAND, "does not name their box and digest"));
        }
        // Its checksum holds, so what cannot be read is no damage.
        let record = serde_json::from_str::<Record>(&self.text(RECORD)?).ok();
        let is_known = |record: &Record| record.format == record::VERSION && !record.solvings.is_empty();
        let record = record.filter(is_known).ok_or_else(|| {
            let folder = self.folder.display();
            Error::new(ErrorKind::NoTable, format!("the results in {folder} are from a later version of chomp"))
        })?;
        record.bound.check().map(|()| record)
    }

    fn results(&self) -> Result<Results> {
        let record = self.record()?;
        let is_flat = record.bound.kind() == DIAGRAMS;
        let bars = if self.lists(ABRIDGED_BARS) { ABRIDGED_BARS } else { BARS };
        let is_parsed = |name: &&str| [RECORD, LAYERS, SIZES, THREE_ROWS].contains(name) || is_flat && *name == bars;
        for name in self.checksums.iter().flat_map(Checksums::names).filter(|name| !is_parsed(name)) {
            self.text(name)?;
        }
        let mut results = Results { record, list: Vec::new().into(), layers: Vec::new(), sizes: None };
        if is_flat {
            results.list = self.parsed(bars, |bytes, name| read_bars(bytes, name), |list| bars_csv(&list.bars))?;
        }
        if self.lists(THREE_ROWS) {
            results.list.bars.extend(self.parsed(THREE_ROWS, ThreeRowBites::read, |_| String::new())?.bars());
        }
        if self.lists(SIZES) {
            results.sizes = Some(self.parsed(SIZES, |bytes, name| read_sizes(bytes, name), sizes_csv)?);
        }
        if bars == BARS {
            results.layers =
                self.parsed(LAYERS, |bytes, name| read_layers(bytes, name), |layers| layers_csv(layers))?;
            self.check_has_every_bar(&results)?;
        }
        self.with_totals(results)
    }

    /// Holds the record to the files.
    fn with_totals(&self, mut results: Results) -> Result<Results> {
        let total: LossSummary = match &results.sizes {
            Some(sizes) if results.layers.is_empty() => sizes.0.values().copied().sum(),
            _ => results.layers.iter().map(|layer| layer.summary()).sum(),
        };
        let of_values = values_digest(&results.list.bars);
        let record = &mut results.record;
        if !self.lists(RECORD) {
            record.losing = total.losing;
            record.value_solvings.iter_mut().for_each(|solving| solving.digest = of_values);
        }
        let all_have = |solvings: &[Solving], digest| solvings.iter().all(|solving| solving.digest == digest);
        if record.losing == total.losing
            && all_have(&record.solvings, total.digest)
            && all_have(&record.value_solvings, of_values)
        {
            Ok(results)
        } else {
            Err(self.damage("their files", "do not add up to the recorded count and digests"))
        }
    }

    fn check_has_every_bar(&self, Results { record, list, .. }: &Results) -> Result<()> {
        let complete = list.bars.iter().filter(|bar| bar.values.is_some() || !record.has_values());
        let listed = BTreeSet::from_iter(complete.map(|bar| bar.flat_sides()));
        let extent = Extent::of(&record.bound);
        let of_height = |rows| (rows..=extent.longest(rows)).map(move |cols| [rows, cols]);
        match (1..=extent.sides[0]).flat_map(of_height).find(|sides| !listed.contains(sides)) {
            Some([rows, cols]) if record.bound.kind() == DIAGRAMS => {
                Err(self.damage(BARS, format_args!("lacks {rows}x{cols}")))
            }
            _ => Ok(()),
        }
    }
}

impl Results {
    /// Refuses a folder that is damaged, or that a second run disputes.
    pub fn load(folder: &Path) -> Result<Self> {
        let results = Self::load_even_if_disputed(folder)?;
        results.check_is_undisputed(folder).map(|()| results)
    }

    pub fn load_even_if_disputed(folder: &Path) -> Result<Self> {
        Loader::new(folder)?.results()
    }

    pub fn check_is_undisputed(&self, folder: &Path) -> Result<()> {
        let Some(dissent) = self.record.dissents.first() else { return Ok(()) };
        let sources = [folder.display().to_string(), format!("a second run ({})", dissent.route)];
        Err(disagreement(sources, self.record.bound.in_words()))
    }

    /// Fills a directory that holds no results. `command` is one that gives the same again.
    pub fn write(&self, folder: &Path, command: &str) -> io::Result<()> {
        let Solving { digest, route, .. } = self.record.solvings[0];
        let version = env!("CARGO_PKG_VERSION");
        let for_people = format!("{command}\n\nroute: {route}\ndigest {}\nchomp {version}\n", digest_text(digest));
        let files = [(BARS, bars_csv(&self.list.bars)), (LAYERS, layers_csv(&self.layers))];
        Checksums::default().write_files(folder, &Vec::from_iter(files.into_iter().chain(self.sizes_and_record())))?;
        replace_for_good(&folder.join(COMMAND), for_people.as_bytes())
    }

    /// What a folder holds of this bound, if it holds any results. Those of another bound are refused.
    pub fn earlier_in(&self, folder: &Path) -> Result<Option<Self>> {
        let Some(earlier) = is_of_a_run(folder)?.then(|| Self::load(folder)).transpose()? else { return Ok(None) };
        let [old, new] = [&earlier.record, &self.record];
        if !(old.bound.covers(&new.bound) && new.bound.covers(&old.bound)) || old.has_values() != new.has_values() {
            let with_values = if old.has_values() { ", with values" } else { "" };
            let held = old.bound.in_words();
            return Err(Error::bad_input(format!(
                "{} holds the results of {held}{with_values}. Choose another name",
                folder.display()
            )));
        } else if earlier.layers != self.layers || old.bound.kind() == DIAGRAMS && earlier.list.bars != self.list.bars {
            return Err(disagreement([folder.display().to_string(), "the table".into()], new.bound.in_words()));
        }
        Ok(Some(earlier))
    }

    /// Brings the record and the sizes up to date, in the folder that these were loaded from.
    pub fn update(&self, folder: &Path) -> Result<()> {
        let checksums = match Loader::new(folder)?.checksums {
            Some(checksums) => checksums,
            None => {
                let mut checksums = Checksums::default();
                for name in [BARS, LAYERS] {
                    checksums.add(name, &read(folder, name)?.unwrap_or_default());
                }
                checksums
            }
        };
        let written = checksums.write_files(folder, &Vec::from_iter(self.sizes_and_record()));
        written.map_err(|cause| Error::io(format_args!("write to {}", folder.display()), cause))
    }

    fn sizes_and_record(&self) -> impl Iterator<Item = (&'static str, String)> {
        let record = serde_json::to_string_pretty(&self.record).expect("a record is JSON") + "\n";
        self.sizes.iter().map(|sizes| (SIZES, sizes_csv(sizes))).chain([(RECORD, record)])
    }
}
