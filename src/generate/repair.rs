//! Finds what is wrong with a table, without changing it. Only a file that is proven bad is marked for deletion.

use super::Options;
use super::coverage::Coverage;
use crate::bound::Bound;
use crate::error::{Error, ErrorKind, Result};
use crate::method::Layout;
use crate::method::cost::Resources;
use crate::progress::Progress;
use crate::table::check::{corrupt_files, inconsistent_stages};
use crate::table::directory::{self, MARKER};
use crate::table::format::{Edition, Header};
use crate::table::salvage::Salvage;
use crate::table::store::StoredFile;
use crate::table::view::View;
use std::path::Path;

/// A file to drop, and why.
pub type Doomed = (StoredFile, &'static str);

/// Sorts an edition's files into those to keep and those to drop.
pub fn sort_files(view: &View, options: &Options, progress: &dyn Progress) -> Result<(Coverage, Vec<Doomed>)> {
    let files = view.files();
    let corrupt = if options.repair { corrupt_files(view, &files, progress)? } else { vec![false; files.len()] };
    let asked_from = options.rebuild_from.filter(|&layer| layer <= view.bound().last_layer()).map(|layer| {
        view.method.extents(layer).first().map_or(layer, |extent| view.method.stage_of(layer, extent.block))
    });
    let (mut kept, mut doomed) = (Vec::new(), Vec::new());
    for (file, is_corrupt) in files.into_iter().zip(corrupt) {
        if file.is_lost()? {
            doomed.push((file, "it is missing or has the wrong length"));
        } else if is_corrupt {
            doomed.push((file, "it fails its checksums"));
        } else if asked_from.is_some_and(|first| file.last.stage >= first) {
            doomed.push((file, "its layers are to be rebuilt"));
        } else {
            kept.push(file);
        }
    }
    if options.repair {
        let coverage = Coverage::of(&kept);
        let bad = inconsistent_stages(view, &|stage| coverage.has(stage), progress)?;
        let is_bad = |file: &mut StoredFile| bad.range(file.first.stage..=file.last.stage).next().is_some();
        doomed.extend(kept.extract_if(.., is_bad).map(|file| (file, "a layer in it does not match its digest")));
    }
    Ok((Coverage::of(&kept), doomed))
}

/// Gathers the whole files of a table that does not open, under a header that fits them.
pub fn salvage(path: &Path, bound: &Bound, resources: Resources, progress: &dyn Progress) -> Result<(Salvage, Header)> {
    let is_marked = path.join(MARKER).is_file();
    let salvage = Salvage::scan(path).map_err(|error| if is_marked { error } else { directory::occupied(path) })?;
    let header = match salvage.store.header() {
        Ok(Some(header)) => header,
        Err(error) if error.kind() != ErrorKind::Damaged => return Err(error),
        _ if !is_marked => return Err(directory::occupied(path)),
        _ => {
            let header = infer_header(&salvage, bound, resources, progress)?;
            salvage.store.put_header(&header)?;
            header
        }
    };
    Ok((salvage, header))
}

/// With the header lost, the stored layers are kept if they check out as those of `bound`.
fn infer_header(salvage: &Salvage, bound: &Bound, resources: Resources, progress: &dyn Progress) -> Result<Header> {
    let mut files = salvage.store.files();
    files.retain(|file| file.first.edition > 0);
    let number = files.first().map_or(salvage.store.last_revision() + 1, |file| file.first.edition);
    for layout in Layout::candidates(bound, resources) {
        let view = View::new(salvage.store.clone(), Edition { number, bound: bound.clone(), layout })?;
        if files.iter().any(|file| file.last.edition != number || file.last.stage > view.method.last_stage()) {
            continue;
        }
        let corrupt = corrupt_files(&view, &files, progress)?;
        let coverage = Coverage::of(files.iter().zip(corrupt).filter(|(_, corrupt)| !corrupt).map(|(file, _)| file));
        if inconsistent_stages(&view, &|stage| coverage.has(stage), progress)?.is_empty() {
            return Ok(Header::of(view.edition));
        }
    }
    let message = format!(
        "the table at {} has lost its header, and its layers are not those of {bound}. They are left alone: repair it with the bound that it was made for, or delete its directory",
        salvage.store.path.display()
    );
    Err(Error::new(ErrorKind::NoTable, message))
}
