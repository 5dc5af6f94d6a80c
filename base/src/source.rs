//! Text that a user gave us, and places in it.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;

use crate::{Diagnostic, usable_memory};

/// The text of a file or of an argument, with its name. Clones are cheap.
#[derive(Clone)]
pub struct Source(Arc<Text>);

struct Text {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// Text that is already in memory. A byte-order mark is dropped.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Source(Arc::new(Text { name: name.into(), text, line_starts: OnceLock::new() }))
    }

    /// Reads a UTF-8 file, which may end in `.gz` or `.xz`. The path `-` is standard input.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let name = if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
        let limit = usable_memory() / 4;
        let mut bytes = Vec::new();
        open(path)
            .and_then(|reader| reader.take(limit + 1).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")))?;
        if bytes.len() as u64 > limit {
            let limit = bytesize::ByteSize(limit);
            return Err(Diagnostic::new(format!(
                "{name} holds more than {limit} of text, a quarter of the usable memory"
            )));
        }
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Source::new(name, text)),
            Err(error) => {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                let source = Source::new(name, String::from_utf8_lossy(valid) + "\u{fffd}");
                let end = source.text().len();
                Err(source
                    .error(end - '\u{fffd}'.len_utf8()..end, "this file is not UTF-8")
                    .help("save it again with the encoding UTF-8"))
            }
        }
    }

    /// As [`Source::read`], for a command that will write `output`, which must be another file.
    pub fn read_beside(path: &Path, output: Option<&Path>) -> Result<Self, Diagnostic> {
        let target = output.and_then(|path| path.canonicalize().ok()).filter(|path| path.is_file());
        if target.is_some() && target == path.canonicalize().ok() {
            let message = format!("the output would replace the input, {}", path.display());
            return Err(Diagnostic::new(message).help("give the output another name"));
        }
        Source::read(path)
    }

    /// The path, or a label such as `<stdin>`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The extension in lower case, looking past `.gz` and `.xz`.
    pub fn extension(&self) -> Option<String> {
        let path = Path::new(self.name());
        match extension(path)?.as_str() {
            "gz" | "xz" => extension(Path::new(path.file_stem()?)),
            other => Some(other.to_owned()),
        }
    }

    /// The place of these bytes of the text.
    pub fn span(&self, range: Range<usize>) -> Span {
        Span { source: self.clone(), range }
    }

    /// The place of `part`, which must be a slice of [`Source::text`].
    pub fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.text().as_ptr().addr();
        self.span(start..start + part.len())
    }

    /// An error that points at these bytes of the text.
    pub fn error(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.span(range).error(message)
    }

    /// The number, from 1, and the start of the line that holds this byte.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        let starts = self.0.line_starts.get_or_init(|| {
            [0].into_iter().chain(self.text().match_indices('\n').map(|(i, _)| i + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
    }
}

fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path)?;
    Ok(match extension(path).as_deref() {
        Some("gz") => Box::new(MultiGzDecoder::new(BufReader::new(file))),
        Some("xz") => Box::new(XzReader::new(BufReader::new(file), true)),
        _ => Box::new(file),
    })
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A stretch of a [`Source`]. It displays as `name:line:column`.
#[derive(Clone, Debug)]
pub struct Span {
    /// The text that it lies in.
    pub source: Source,
    /// Byte offsets, on character boundaries.
    pub range: Range<usize>,
}

impl Span {
    /// The text that it covers.
    pub fn text(&self) -> &str {
        &self.source.text()[self.range.clone()]
    }

    /// The line of its start, from 1.
    pub fn line(&self) -> usize {
        self.source.line_at(self.range.start).0
    }

    /// The column of its start, in characters from 1.
    pub fn column(&self) -> usize {
        self.source.text()[self.line_start()..self.range.start].chars().count() + 1
    }

    pub(crate) fn line_start(&self) -> usize {
        self.source.line_at(self.range.start).1
    }

    /// An error that points here.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.clone())
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.source.name(), self.line(), self.column())
    }
}
