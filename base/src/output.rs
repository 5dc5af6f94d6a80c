//! Output files that are replaced only by complete ones.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::compression::pack;
use crate::{Diagnostic, Error};

/// Runs `write` on a temporary file, which takes the place of `path` if all went well. A device or
/// a pipe is written directly. A name that ends in `.gz` or `.xz` gets compressed data.
pub fn write_file<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T, Error>,
) -> Result<T, Error> {
    let fill = |file: &File| pack(path, file, write);
    let replace = || -> Result<T, Error> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return fill(&File::create(path)?);
        }
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = target.parent().unwrap_or(Path::new("."));
        let file = tempfile::Builder::new()
            .permissions(old.map_or(Permissions::from_mode(0o666), |old| old.permissions()))
            .tempfile_in(folder)
            // Its own message would name the temporary file.
            .map_err(|error| io::Error::from(error.kind()))?;
        let value = fill(file.as_file())?;
        file.persist(target).map_err(io::Error::from)?;
        Ok(value)
    };
    replace().map_err(|error| match error {
        Error::Io(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Diagnostic::new(format!("cannot write {}: {error}", path.display())).into()
        }
        other => other,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stop;

    #[test]
    fn a_failed_write_keeps_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        write_file(&path, |out| Ok(out.write_all(b"old")?)).unwrap();
        let failed = write_file::<()>(&path, |out| {
            out.write_all(b"half")?;
            Err(Stop::Time.into())
        });
        assert!(failed.is_err());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
