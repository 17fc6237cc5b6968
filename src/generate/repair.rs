//! Finds what is wrong with a table, without changing it. Only a file that is proven bad is marked for deletion.

use super::coverage::Coverage;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::Bound;
use crate::method::{Content, Layout, Resources};
use crate::progress::Progress;
use crate::run::Options;
use crate::table::identity::Identity;
use crate::table::store::Store;
use crate::table::{Edition, Header, MARKER, Salvage, StoredFile, View, corrupt_files, directory, inconsistent_stages};
use std::path::Path;
use std::sync::Arc;

/// A file to drop, and why.
pub type FileToDrop = (StoredFile, &'static str);

/// Sorts an edition's files into those to keep and those to drop.
pub fn sort_files(view: &View, options: &Options, progress: &dyn Progress) -> Result<(Coverage, Vec<FileToDrop>)> {
    let files = view.files();
    let corrupt = if options.repair { corrupt_files(view, &files, progress)? } else { vec![false; files.len()] };
    let asked_from = options.rebuild_from.filter(|&layer| layer <= view.bound().last_layer()).map(|layer| {
        view.method.block_ranges(layer).first().map_or(layer, |range| view.method.address(range.name()).stage)
    });
    let mut kept = Vec::new();
    let mut to_drop = Vec::new();
    for (file, is_corrupt) in files.into_iter().zip(corrupt) {
        if file.is_lost()? {
            to_drop.push((file, "it is missing or has the wrong length"));
        } else if is_corrupt {
            to_drop.push((file, "it fails its checksums"));
        } else if asked_from.is_some_and(|first| file.last.stage >= first) {
            to_drop.push((file, "its layers are to be rebuilt"));
        } else {
            kept.push(file);
        }
    }
    if options.repair {
        let coverage = Coverage::of(&kept);
        let bad = inconsistent_stages(view, &|stage| coverage.has(stage), progress)?;
        let is_bad = |file: &mut StoredFile| bad.range(file.first.stage..=file.last.stage).next().is_some();
        to_drop.extend(kept.extract_if(.., is_bad).map(|file| (file, "a layer in it does not match its digest")));
    }
    Ok((Coverage::of(&kept), to_drop))
}

/// Gathers the whole files of a table that does not open, under a header that fits them.
pub fn salvage(
    path: &Path,
    bound: Option<&Bound>,
    resources: Resources,
    progress: &dyn Progress,
) -> Result<(Salvage, Header)> {
    let is_marked = path.join(MARKER).is_file();
    let salvage = Salvage::scan(path).map_err(|error| if is_marked { error } else { directory::occupied(path) })?;
    let store = &salvage.store;
    let noted = Identity::read(path)?.filter(|identity| identity.revision >= store.last_revision());
    let is_latest = noted.as_ref().is_none_or(|identity| identity.revision == store.last_revision());
    match store.header() {
        Ok(Some(header)) if is_latest => return Ok((salvage, header)),
        Err(error) if error.kind() != ErrorKind::Damaged => return Err(error),
        _ if !is_marked => return Err(directory::occupied(path)),
        _ => {}
    }
    let header = match noted {
        Some(Identity { header, .. }) if all_fit(store, &header, progress)? => header,
        _ => infer_header(store, bound, resources, progress)?,
    };
    store.put_header(&header)?;
    Ok((salvage, header))
}

fn all_fit(store: &Arc<Store>, header: &Header, progress: &dyn Progress) -> Result<bool> {
    // Earlier releases let a copy made of hard links share its marker, so the header may be another table's.
    let editions = Vec::from_iter(store.files().iter().map(|file| file.first.edition).filter(|&number| number > 0));
    let is_ours = editions.is_empty() || editions.contains(&header.current.number);
    header.editions().try_fold(is_ours, |so_far, edition| Ok(so_far && fits(store, edition, progress)?))
}

/// Whether the files with an edition's number check out as that edition's.
fn fits(store: &Arc<Store>, edition: &Edition, progress: &dyn Progress) -> Result<bool> {
    let Ok(view) = View::new(store.clone(), edition.clone()) else { return Ok(false) };
    let files = view.files();
    if files.iter().any(|file| file.last.edition != edition.number || file.last.stage > view.method.last_stage()) {
        return Ok(false);
    }
    let corrupt = corrupt_files(&view, &files, progress)?;
    let coverage = Coverage::of(files.iter().zip(corrupt).filter(|(_, corrupt)| !corrupt).map(|(file, _)| file));
    Ok(inconsistent_stages(&view, &|stage| coverage.has(stage), progress)?.is_empty())
}

/// For a table whose marker does not say what it is. Each edition's layers must check out as those of `bound`, or of
/// a bound in one of the older headers.
fn infer_header(
    store: &Arc<Store>,
    bound: Option<&Bound>,
    resources: Resources,
    progress: &dyn Progress,
) -> Result<Header> {
    let older: Vec<Header> =
        (1..=store.last_revision()).rev().filter_map(|revision| store.header_of(revision).ok()).collect();
    let known = || older.iter().flat_map(Header::editions);
    let mut numbers: Vec<u32> =
        store.files().iter().map(|file| file.first.edition).filter(|&number| number > 0).collect();
    numbers.dedup();
    if numbers.is_empty() {
        numbers.push(store.last_revision() + 1);
    }
    let mut bits = Vec::new();
    let mut values = None;
    for number in numbers {
        let guesses = bound.into_iter().chain(known().map(|edition| &edition.bound)).flat_map(|bound| {
            let layouts = Layout::candidates(bound, resources).into_iter();
            layouts.map(move |layout| Edition { number, bound: bound.clone(), layout })
        });
        let mut candidates = known().filter(|edition| edition.number == number).cloned().chain(guesses);
        let fitting = candidates
            .find_map(|edition| fits(store, &edition, progress).map(|fits| fits.then_some(edition)).transpose());
        let edition = fitting.ok_or_else(|| unknown_layers(store, bound))??;
        match edition.layout.profile().content {
            Content::Bits => bits.push(edition),
            Content::Values => values = Some(edition),
        }
    }
    let next = if bits.len() > 1 { bits.pop() } else { None };
    Ok(Header { current: bits.pop().ok_or_else(|| unknown_layers(store, bound))?, next, values })
}

fn unknown_layers(store: &Store, bound: Option<&Bound>) -> Error {
    let cause = bound.map_or_else(
        || "its layers do not say what they are".into(),
        |bound| format!("its layers are not those of {}", bound.in_words()),
    );
    let message =
        format!("the table at {} has lost its header, and {cause}. They are left alone", store.path.display());
    Error::with_remedy(ErrorKind::NoTable, message, Remedy::RepairWithBound)
}
