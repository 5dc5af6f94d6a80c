//! Files whose names end in `.gz` or `.xz`.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use lzma_rust2::{XzOptions, XzReader, XzWriter};

use crate::Error;

fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}

/// Whether the name ends in `.gz` or `.xz`, in any case.
pub fn is_compressed(path: &Path) -> bool {
    matches!(extension(path).as_deref(), Some("gz" | "xz"))
}

/// The extension in lower case, looking past `.gz` and `.xz`.
pub fn plain_extension(path: &Path) -> Option<String> {
    extension(if is_compressed(path) { Path::new(path.file_stem()?) } else { path })
}

/// The content of `file`, which is named `path`.
pub(crate) fn unpacked(path: &Path, file: impl Read + 'static) -> Box<dyn Read> {
    match extension(path).as_deref() {
        Some("gz") => Box::new(MultiGzDecoder::new(BufReader::new(file))),
        Some("xz") => Box::new(XzReader::new(BufReader::new(file), true)),
        _ => Box::new(file),
    }
}

/// Has `write` make the content of `file`, which is named `path`.
pub(crate) fn pack<T>(
    path: &Path,
    file: impl Write,
    write: impl FnOnce(&mut dyn Write) -> Result<T, Error>,
) -> Result<T, Error> {
    match extension(path).as_deref() {
        Some("gz") => buffered(GzEncoder::new(file, Default::default()), write, GzEncoder::finish),
        Some("xz") => {
            buffered(XzWriter::new(file, XzOptions::with_preset(1))?, write, XzWriter::finish)
        }
        _ => buffered(file, write, Ok),
    }
}

fn buffered<W: Write, F, T>(
    sink: W,
    write: impl FnOnce(&mut dyn Write) -> Result<T, Error>,
    finish: impl FnOnce(W) -> io::Result<F>,
) -> Result<T, Error> {
    let mut buffer = BufWriter::with_capacity(1 << 16, sink);
    let value = write(&mut buffer)?;
    finish(buffer.into_inner().map_err(io::Error::from)?)?;
    Ok(value)
}
