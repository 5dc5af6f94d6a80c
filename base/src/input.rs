//! From a file to its text.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::string::FromUtf8Error;

use bytesize::ByteSize;

use crate::compression::{is_compressed, unpacked};
use crate::{Budget, Diagnostic, Error, Source, usable_memory};

/// The most bytes taken from a pipe or a compressed file, whose length is not known beforehand.
const MAX_STREAM: u64 = if cfg!(test) { 1 << 20 } else { 1 << 30 };
/// The bytes read between two looks at the budget.
const CHUNK: u64 = 1 << 22;

impl Source {
    /// Reads a UTF-8 file, which may end in `.gz` or `.xz`. The path `-` is standard input.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        Source::read_within(path, &Budget::unlimited()).map_err(|error| match error {
            Error::Input(diagnostic) => diagnostic,
            other => Diagnostic::new(format!("cannot read {}: {other}", path.display())),
        })
    }

    /// As [`Source::read`], under a budget.
    pub fn read_within(path: &Path, budget: &Budget) -> Result<Self, Error> {
        let name = if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
        let bytes = bytes(path, &name, budget).map_err(|error| match error {
            Error::Io(error) => Diagnostic::new(format!("cannot read {name}: {error}")).into(),
            other => other,
        })?;
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Source::new(name, text)),
            Err(error) => Err(not_text(name, &error).into()),
        }
    }
}

fn bytes(path: &Path, name: &str, budget: &Budget) -> Result<Vec<u8>, Error> {
    let is_plain = |file: &fs::Metadata| file.is_file() && path != "-" && !is_compressed(path);
    let length = fs::metadata(path).ok().filter(is_plain).map(|file| file.len());
    let limit = (usable_memory() / 4).min(if length.is_some() { u64::MAX } else { MAX_STREAM });
    let too_long = || {
        let message = format!("{name} holds more than the limit of {} of text", ByteSize(limit));
        Diagnostic::new(message).help(match limit {
            MAX_STREAM => "only a file that is not compressed may be longer",
            _ => "that is a quarter of the usable memory",
        })
    };
    if length > Some(limit) {
        return Err(too_long().into());
    }
    let mut reader =
        if path == "-" { Box::new(io::stdin()) } else { unpacked(path, File::open(path)?) };
    let mut bytes = Vec::with_capacity(length.unwrap_or(0) as usize);
    while reader.by_ref().take(CHUNK.min(limit - bytes.len() as u64)).read_to_end(&mut bytes)?
        as u64
        == CHUNK
    {
        budget.check()?;
        budget.reserve(CHUNK)?;
    }
    // The byte past the limit is read apart, since it would double the buffer.
    if reader.read(&mut [0])? > 0 { Err(too_long().into()) } else { Ok(bytes) }
}

fn not_text(name: String, error: &FromUtf8Error) -> Diagnostic {
    let bytes = error.as_bytes();
    if bytes.starts_with(b"\x1f\x8b") || bytes.starts_with(b"\xfd7zXZ") {
        return Diagnostic::new(format!("{name} holds compressed data"))
            .help("give it as a file whose name ends in .gz or .xz, or unpack it first");
    }
    let valid = &bytes[..error.utf8_error().valid_up_to()];
    let source = Source::new(name, String::from_utf8_lossy(valid) + "\u{fffd}");
    let end = source.text().len();
    source
        .error(end - '\u{fffd}'.len_utf8()..end, "this file is not UTF-8")
        .help("save it again with the encoding UTF-8")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::write_file;

    #[test]
    fn a_compressed_file_reads_back_up_to_the_limit_and_is_named_under_a_plain_name() {
        let folder = tempfile::tempdir().unwrap();
        let (plain, most) = (folder.path().join("plain"), MAX_STREAM as usize);
        for path in ["a.kb.gz", "a.KB.XZ"].map(|name| folder.path().join(name)) {
            let fill = |n| write_file(&path, |out| Ok(out.write_all(&vec![b'#'; n])?)).unwrap();
            fill(most);
            let source = Source::read(&path).unwrap();
            assert_eq!((source.text().len(), source.extension().unwrap().as_str()), (most, "kb"));
            fill(most + 1);
            assert!(Source::read(&path).unwrap_err().message.contains("limit"));
            fs::rename(&path, &plain).unwrap();
            assert!(Source::read(&plain).unwrap_err().message.contains("compressed"));
        }
    }

    #[test]
    fn reading_heeds_the_memory_cap() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(3 * CHUNK).unwrap();
        let read = Source::read_within(file.path(), &Budget::unlimited().with_memory(CHUNK));
        assert!(matches!(read, Err(Error::Stopped(crate::Stop::Memory))));
    }
}
