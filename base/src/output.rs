//! Output files, which are replaced only by complete ones.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::compression::pack;
use crate::{Error, os};

/// Runs `write` on a temporary file, which takes the place of `path` if all went well. A device or
/// a pipe is written directly. A name that ends in `.gz` or `.xz` gets compressed data.
pub fn write_file<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T, Error>,
) -> Result<T, Error> {
    let fill = |file: &File| pack(path, file, write);
    let replace = || -> Result<T, Error> {
        let Some((file, target)) = replacement(path)? else { return fill(&File::create(path)?) };
        let value = fill(file.as_file())?;
        file.persist(target).map_err(io::Error::from)?;
        Ok(value)
    };
    replace().map_err(|error| match error {
        Error::Io(error) => cannot_write(path, &error),
        other => other,
    })
}

/// Fails if [`write_file`] could not even begin, so that this is known before the work is done.
/// It leaves `path` as it is, and does not open a device or a pipe.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    replacement(path).map(drop).map_err(|error| cannot_write(path, &error))
}

/// A user's text as a cell of a CSV file, which a spreadsheet will not take for a formula. A number
/// is left as it is.
pub fn text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    let guard = if is_formula && !text.parse().is_ok_and(f64::is_finite) { "'" } else { "" };
    format!("{guard}{text}")
}

/// A temporary file, and the path that it is to take. There is none for a device or a pipe.
fn replacement(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let old = match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => return Ok(None),
        Ok(old) => Some(old),
        Err(error) if error.kind() == io::ErrorKind::NotFound && ends_in_a_name(path) => None,
        Err(error) => return Err(error),
    };
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let file = os::replacement_in(target.parent().unwrap_or(Path::new(".")), old.as_ref());
    // The error's own message would name the temporary file.
    Ok(Some((file.map_err(|error| error.kind())?, target)))
}

/// Whether the path can name a file, as `missing/` and `missing/..` cannot.
fn ends_in_a_name(path: &Path) -> bool {
    let text = path.as_os_str().as_encoded_bytes();
    path.file_name().is_some_and(|name| text.ends_with(name.as_encoded_bytes()))
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())).into()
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

    #[test]
    fn an_unwritable_path_is_found_beforehand_and_nothing_is_touched() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::write(path("old"), "old").unwrap();
        for name in ["missing/out", "missing/", "old/out", ".", &"long".repeat(100)] {
            let error = check_writable(&path(name)).unwrap_err();
            assert!(matches!(error, Error::Io(_)) && error.to_string().contains(name), "{error}");
        }
        assert!(check_writable(&path("old")).and(check_writable(&path("new"))).is_ok());
        assert_eq!(fs::read(path("old")).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
