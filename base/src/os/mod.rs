//! All the code that depends on the operating system.
//!
//! Every function here exists on every system, so no other module needs a `cfg`. Where a system
//! lacks a facility, such as control groups or signals, the function says what it does instead.

#[cfg(target_os = "linux")]
mod cgroup;
mod memory;
mod process;

use std::fs::Metadata;
use std::path::Path;

pub(crate) use memory::{Footprint, release_freed};
pub use memory::{threads_that_fit, usable_memory};
pub use process::{Event, Exit, ProcessTree, Resources, ignore_terminal_signals, respect_nohup};

/// Whether `path` is a file that can be run. Windows lets a program's name omit `.exe`.
pub fn is_executable(path: &Path) -> bool {
    cfg_select! {
        unix => {
            use std::os::unix::fs::PermissionsExt;
            path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
        }
        _ => path.with_extension(std::env::consts::EXE_EXTENSION).is_file(),
    }
}

/// Makes a temporary file that is fit to replace the file `old`, or to be a new file. Unix would
/// otherwise keep it private to its owner.
pub(crate) fn replacement_in(
    folder: &Path,
    old: Option<&Metadata>,
) -> std::io::Result<tempfile::NamedTempFile> {
    let permissions: Option<std::fs::Permissions> = cfg_select! {
        unix => Some(old.map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), Metadata::permissions)),
        _ => old.map(Metadata::permissions),
    };
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = permissions {
        builder.permissions(permissions);
    }
    builder.tempfile_in(folder)
}
