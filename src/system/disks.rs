//! The disks that hold paths.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// The free bytes on the disk that holds, or would hold, `path`.
pub fn free_disk(path: &Path) -> u64 {
    // Through the C library, where a test can stand in for another file system.
    let stats_of = |path: &Path| {
        let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes()).ok()?;
        // SAFETY: all zeros is a valid `statvfs`, and both pointers are to live values.
        unsafe {
            let mut stats: libc::statvfs = std::mem::zeroed();
            (libc::statvfs(path.as_ptr(), &mut stats) == 0).then_some(stats)
        }
    };
    let stats = path.ancestors().chain([Path::new(".")]).find_map(stats_of);
    // A file system that reports no size, as ramfs and many FUSE mounts do, is not known to be full.
    let Some(stats) = stats.filter(|stats| stats.f_blocks > 0) else { return u64::MAX };
    #[allow(clippy::useless_conversion, reason = "macOS counts blocks in 32 bits")]
    u64::from(stats.f_bavail).saturating_mul(stats.f_frsize)
}

/// Whether two paths are, or would be, on one disk.
pub fn is_same_disk(one: &Path, other: &Path) -> bool {
    let device =
        |path: &Path| path.ancestors().chain([Path::new(".")]).find_map(|path| Some(path.metadata().ok()?.dev()));
    device(one) == device(other)
}

/// Whether files in `directory` are held in memory. Only Linux commonly puts temporary files there.
pub fn is_in_memory(directory: &Path) -> bool {
    const TMPFS: u32 = 0x0102_1994;
    const RAMFS: u32 = 0x8584_58f6;
    let stats = directory.ancestors().chain([Path::new(".")]).find_map(|path| rustix::fs::statfs(path).ok());
    cfg!(target_os = "linux") && stats.is_some_and(|stats| [TMPFS, RAMFS].contains(&(stats.f_type as _)))
}
