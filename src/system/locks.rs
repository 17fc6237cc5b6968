//! Locks that hold between the nodes of a cluster. On some of their file systems `flock` does not, and `fcntl` does.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Who holds a lock, and so with whom it conflicts.
#[derive(Clone, Copy)]
pub enum Holder {
    /// As with RocksDB's own lock. Closing any descriptor of the file releases it.
    Process,
    /// It also keeps out the process's other threads.
    Descriptor,
}

fn request(file: &File, command: libc::c_int) -> io::Result<libc::flock> {
    // SAFETY: all zeros is a valid `flock`, which covers the whole file; and the descriptor is open.
    unsafe {
        let mut range: libc::flock = std::mem::zeroed();
        range.l_type = libc::F_WRLCK as libc::c_short;
        if libc::fcntl(file.as_raw_fd(), command, &mut range) == 0 {
            Ok(range)
        } else {
            Err(io::Error::last_os_error())
        }
    }
}

/// Returns false if another has the lock. The file must be open for writing.
pub fn try_lock(file: &File, holder: Holder) -> io::Result<bool> {
    let command = match holder {
        Holder::Process => libc::F_SETLK,
        Holder::Descriptor => libc::F_OFD_SETLK,
    };
    match request(file, command) {
        Ok(_) => Ok(true),
        // POSIX allows either.
        Err(cause) if matches!(cause.raw_os_error(), Some(libc::EAGAIN | libc::EACCES)) => Ok(false),
        Err(cause) => Err(cause),
    }
}

/// Whether another descriptor holds a lock on the file. It takes none itself.
pub fn is_locked(file: &File) -> bool {
    request(file, libc::F_OFD_GETLK).is_ok_and(|range| range.l_type != libc::F_UNLCK as libc::c_short)
}

/// Creates, opens and locks the file at `path`. `None` if another has the lock.
///
/// A file that a copy of its directory shares is first replaced by one of this directory's own.
pub fn open_locked(path: &Path, try_lock: impl Fn(&File) -> io::Result<bool>) -> io::Result<Option<File>> {
    /// One to replace the file, one to lock the new one, and one for a rival that does the same.
    const ATTEMPTS: usize = 3;
    for _ in 0..ATTEMPTS {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        if !try_lock(&file)? {
            break;
        }
        // The last holder may have deleted or replaced it between this opening and locking it.
        let locked = file.metadata()?.ino();
        if path.metadata().is_ok_and(|named| named.ino() == locked) && !super::files::unshare(&file, path)? {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

/// Takes a lock file that its holder deletes when done.
pub fn take_lock_file(path: &Path) -> io::Result<Option<File>> {
    open_locked(path, |file| try_lock(file, Holder::Descriptor))
}
