//! The inputs of an experiment, and the index of what is known about them.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use glob::{MatchOptions, Pattern};
use itertools::Itertools;
use worlds_base::fields::Item;
use worlds_base::{Diagnostic, Source, is_compressed, plain_extension};

use super::reader::{Known, Reader};
use crate::fingerprint::Fingerprint;
use crate::template;

pub(super) struct Input {
    /// The path from the experiment's folder.
    pub name: String,
    /// In lower case, and looking past `.gz` and `.xz`.
    pub extension: String,
    pub compressed: bool,
    pub file: Fingerprint,
}

impl Input {
    /// Whether it is a weighted first-order model.
    pub fn is_model(&self) -> bool {
        matches!(self.extension.as_str(), "wfomcs" | "mln")
    }
}

impl Reader<'_> {
    /// The files that a path or a pattern names.
    pub(super) fn inputs(&self, pattern: &Item) -> Result<Vec<Input>, Diagnostic> {
        let literal = self.folder.join(self.fill(&pattern.text));
        let paths = if literal.is_file() { vec![literal] } else { self.matches(pattern)? };
        if paths.is_empty() {
            let filled = self.fill(&pattern.text);
            let error = pattern.span.error(format!("no file matches `{filled}`"));
            return Err(match template::unset(&filled) {
                Some(remedy) => error.remedy(remedy),
                None => error.help(format!("paths start from {}", self.folder.display())),
            });
        }
        let input = |path: PathBuf| {
            let fail =
                |cause| pattern.span.error(format!("cannot read {}: {cause}", path.display()));
            let name = path.strip_prefix(&self.folder).unwrap_or(&path).to_str();
            let name = name.ok_or_else(|| fail("its name is not UTF-8".to_owned()))?.to_owned();
            let extension = plain_extension(&path).unwrap_or_default();
            let compressed = is_compressed(&path);
            let file = Fingerprint::of(&path).map_err(|error| fail(error.to_string()))?;
            Ok(Input { name, extension, compressed, file })
        };
        paths.into_iter().map(input).collect()
    }

    fn matches(&self, pattern: &Item) -> Result<Vec<PathBuf>, Diagnostic> {
        let escaped =
            template::fill(&pattern.text, |name| Some(Pattern::escape(self.variables.get(name)?)));
        let mut paths = vec![self.folder.clone()];
        for part in Path::new(&escaped).components() {
            let text = part.as_os_str().to_string_lossy();
            if !matches!(part, Component::Normal(_)) || !text.contains(['*', '?', '[']) {
                paths.iter_mut().for_each(|path| path.push(part));
                continue;
            }
            let wildcard = Pattern::new(&text)
                .map_err(|error| pattern.span.error(format!("bad pattern: {}", error.msg)))?;
            let mut found = Vec::new();
            for folder in paths.iter().filter(|path| path.is_dir()) {
                expand(folder, &wildcard, &mut found).map_err(|error| {
                    pattern.span.error(format!("cannot read {}: {error}", folder.display()))
                })?;
            }
            paths = found;
        }
        Ok(paths.into_iter().filter(|path| path.is_file()).collect())
    }

    /// The rows of an index, by the path of their file.
    pub(super) fn index(&self, path: &Item) -> Result<HashMap<PathBuf, Known>, Diagnostic> {
        let file = self.folder.join(self.fill(&path.text));
        let source = Source::read(&file).map_err(|mut error| {
            error.remedy = template::unset(&self.fill(&path.text));
            error.span.get_or_insert(path.span.clone());
            error
        })?;
        let mut table = csv::ReaderBuilder::new()
            .delimiter(b'\t')
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(source.text().as_bytes());
        let invalid = |error: csv::Error| path.span.error(error.to_string());
        let columns = table.headers().map_err(invalid)?.clone();
        let read = |row: csv::Result<csv::StringRecord>| {
            let row = row.map_err(invalid)?;
            let mut row: HashMap<_, _> =
                columns.iter().zip(row.iter().map(str::to_owned)).collect();
            let name = row
                .remove("file")
                .ok_or_else(|| path.span.error("the index has no column `file`"))?;
            let mut cell = |column| row.remove(column).filter(|text| !text.is_empty());
            let known = Known {
                family: cell("family"),
                kind: cell("kind"),
                count: cell("count"),
                sha256: cell("sha256"),
            };
            Ok((file.with_file_name(name), known))
        };
        table.records().map(read).collect()
    }
}

/// Adds what one part of a pattern matches in `folder`, in order. `**` matches the folder and all
/// those below it. The walk of the `glob` crate would panic on a name that is not UTF-8.
fn expand(folder: &Path, wildcard: &Pattern, found: &mut Vec<PathBuf>) -> io::Result<()> {
    let is_recursive = wildcard.as_str() == "**";
    found.extend(is_recursive.then(|| folder.to_owned()));
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::default() };
    let names: Vec<_> = fs::read_dir(folder)?.map_ok(|entry| entry.file_name()).try_collect()?;
    let names = names.iter().filter(|name| wildcard.matches_with(&name.to_string_lossy(), options));
    for path in names.sorted().map(|name| folder.join(name)) {
        if !is_recursive {
            found.push(path);
        } else if path.is_dir() {
            expand(&path, wildcard, found)?;
        }
    }
    Ok(())
}
