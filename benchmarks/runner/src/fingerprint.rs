//! Knowing when a file that a result depends on has changed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A file's hash, and enough to see cheaply that the hash still holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    pub path: PathBuf,
    pub sha256: String,
    stamp: (u64, SystemTime),
}

impl Fingerprint {
    pub fn of(path: &Path) -> io::Result<Self> {
        let stamp = stamp(path)?;
        let mut hasher = Sha256::new();
        io::copy(&mut File::open(path)?, &mut hasher)?;
        Ok(Fingerprint { path: path.to_owned(), sha256: format!("{:x}", hasher.finalize()), stamp })
    }

    /// Whether the file is as it was.
    pub fn holds(&self) -> bool {
        stamp(&self.path).is_ok_and(|stamp| stamp == self.stamp)
            || Fingerprint::of(&self.path).is_ok_and(|now| now.sha256 == self.sha256)
    }
}

fn stamp(path: &Path) -> io::Result<(u64, SystemTime)> {
    let metadata = fs::metadata(path)?;
    Ok((metadata.len(), metadata.modified()?))
}

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
