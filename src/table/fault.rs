//! Tells damage from every other failure. Only what is known to be damage counts as such.

use super::format::Key;
use crate::error::{Error, ErrorKind, Remedy};
use crate::method::Malformed;
use std::path::Path;

#[derive(Debug)]
pub enum Fault {
    /// RocksDB reports corruption or a lost file, or a check of our own has failed.
    Damage(String),
    /// It says nothing about the table's contents.
    Outside(String),
}

impl From<rocksdb::Error> for Fault {
    fn from(error: rocksdb::Error) -> Self {
        let is_corruption = error.kind() == rocksdb::ErrorKind::Corruption;
        let text = error.into_string();
        // RocksDB also wraps failed reads in reports of corruption.
        let is_damage =
            is_corruption && !text.contains("IO error") || text.contains("IO error: No such file or directory");
        if is_damage { Self::Damage(text) } else { Self::Outside(text) }
    }
}

impl From<Malformed> for Fault {
    fn from(_: Malformed) -> Self {
        Self::Damage("a part of it is malformed".into())
    }
}

impl Fault {
    pub fn missing(key: Key) -> Self {
        Self::Damage(match key.block {
            u64::MAX => "its record is missing".into(),
            block => format!("part {block:#x}.{} of it is missing", key.chunk),
        })
    }

    /// `damaged` makes the error if this is damage.
    pub fn into_error(self, path: &Path, damaged: impl FnOnce(String) -> Error) -> Error {
        match self {
            Self::Damage(finding) => damaged(finding),
            Self::Outside(text) => outside(path, &text),
        }
    }

    pub fn while_opening(self, path: &Path) -> Error {
        self.into_error(path, |finding| Error::unopenable(path, finding))
    }

    pub fn while_writing(self, path: &Path) -> Error {
        self.into_error(path, |text| outside(path, &text))
    }
}

fn outside(path: &Path, text: &str) -> Error {
    let path = path.display();
    let says = |causes: &[&str]| causes.iter().any(|cause| text.contains(cause));
    if says(&["No space left", "Disk quota", "File too large"]) {
        let message = format!("the disk that holds {path} is full ({text})");
        Error::with_remedy(ErrorKind::Resources, message, Remedy::FreeDisk)
    } else if says(&["While lock file"]) && says(&["temporarily unavailable", "Permission denied"]) {
        let message = format!("the table at {path} is in use: another program has locked it ({text})");
        Error::with_remedy(ErrorKind::InUse, message, Remedy::OtherDirectoryOrWait)
    } else {
        let message = format!(
            "cannot use the table at {path}: {text}. That is no sign of damage: remove the cause, then try again"
        );
        Error::new(ErrorKind::Io, message)
    }
}
