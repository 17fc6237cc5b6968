//! Listing files, and writing them so that neither a power cut nor a hard link does harm.

use crate::error::{Error, Result};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// An empty file at `path`. Truncating an old one would also empty its hard links.
pub fn create_anew(path: &Path) -> io::Result<File> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        _ => File::create_new(path),
    }
}

/// Readers see the old bytes or the new. The directory must be chomp's own, since a draft is written beside the file.
pub fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = file.with_added_extension("draft");
    io::Write::write_all(&mut create_anew(&draft)?, bytes)?;
    fs::rename(draft, file)
}

/// The same, and the new bytes outlast a power cut. The draft's name is new, so the directory may be the user's.
pub fn replace_for_good(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let usual_permissions = fs::Permissions::from_mode(0o666);
    let mut draft = tempfile::Builder::new().permissions(usual_permissions).tempfile_in(directory_of(file))?;
    io::Write::write_all(&mut draft, bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    sync_name(file)
}

/// If `file`, just opened at `path`, has another name too, puts a copy of it at `path` and returns true.
pub fn unshare(mut file: &File, path: &Path) -> io::Result<bool> {
    let metadata = file.metadata()?;
    if metadata.nlink() <= 1 && !path.is_symlink() {
        return Ok(false);
    }
    let mut copy = tempfile::NamedTempFile::new_in(directory_of(path))?;
    io::copy(&mut file, &mut copy)?;
    copy.as_file().set_permissions(metadata.permissions())?;
    copy.as_file().sync_all()?;
    copy.persist(path)?;
    Ok(true)
}

/// Returns once the file's name, and all others in its directory, would outlast a power cut.
pub fn sync_name(file: &Path) -> io::Result<()> {
    let lacks_such_a_sync = [libc::EINVAL, libc::ENOTSUP, libc::EOPNOTSUPP, libc::EBADF].map(Some);
    match File::open(directory_of(file))?.sync_all() {
        // Some network shares cannot sync a directory. Their server orders its changes by itself.
        Err(cause) if lacks_such_a_sync.contains(&cause.raw_os_error()) => Ok(()),
        synced => synced,
    }
}

/// Takes every step of a save, with a file of no worth.
pub fn try_saving(directory: &Path) -> io::Result<()> {
    let trial = tempfile::Builder::new().prefix(".trial").tempfile_in(directory)?.into_temp_path();
    replace_for_good(&trial, b"trial")
}

pub fn directory_of(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The number in a name such as `000012.sst`. A user's `2024.log` has too few digits.
pub fn file_number(path: &Path, prefix: &str, suffix: &str) -> Option<u64> {
    let digits = path.file_name()?.to_str()?.strip_prefix(prefix)?.strip_suffix(suffix)?;
    digits.parse().ok().filter(|number: &u64| format!("{number:06}") == digits)
}

/// A directory that does not exist is empty.
pub fn entries(path: &Path) -> Result<Vec<PathBuf>> {
    match fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()) {
        Err(cause) if is_absent(&cause) => Ok(Vec::new()),
        listed => listed.map_err(|cause| Error::io(format_args!("read {}", path.display()), cause)),
    }
}

/// Whether a directory has nothing but what a system puts on a fresh disk, or into a folder that it has shown.
pub fn is_empty(path: &Path) -> Result<bool> {
    Ok(entries(path)?.iter().all(|entry| is_the_systems(entry)))
}

pub fn is_the_systems(entry: &Path) -> bool {
    const NAMES: [&str; 6] =
        ["lost+found", ".DS_Store", ".fseventsd", ".Spotlight-V100", ".Trashes", ".TemporaryItems"];
    NAMES.iter().any(|name| entry.ends_with(name))
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// `None` only if the file is known not to exist.
pub fn length(file: &Path) -> Result<Option<u64>> {
    match file.metadata() {
        Ok(found) => Ok(Some(found.len())),
        Err(cause) if is_absent(&cause) => Ok(None),
        Err(cause) => Err(Error::io(format_args!("read {}", file.display()), cause)),
    }
}
