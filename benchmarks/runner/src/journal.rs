//! The file of results, which is only ever appended to, by one process at a time.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use worlds_base::Diagnostic;

use crate::record::{FORMAT, Record};
use crate::tuning::SECONDS_WORTH_SYNCING;

/// The latest record for each key.
pub(crate) type Records = HashMap<String, Record>;

pub(crate) struct Journal {
    path: PathBuf,
    /// Locked until this process ends, however it ends, if the file system has locks.
    file: File,
    /// The file ends with a whole line at this length.
    length: u64,
    pub records: Records,
}

impl Journal {
    /// Opens and locks the file, and repairs a last line that a crash left unfinished.
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        Journal::open_with(path, File::try_lock)
    }

    fn open_with(
        path: &Path,
        lock: fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Self, Diagnostic> {
        let file = create(path).map_err(|error| cannot_write(path, &error))?;
        // Any other failure means that there are no locks, as on Lustre without `flock`.
        if let Err(TryLockError::WouldBlock) = lock(&file) {
            return Err(Diagnostic::new(format!("another run is using {}", path.display()))
                .help("wait for it to end, or choose another folder for the results"));
        }
        Journal::load(path, file).map_err(|error| cannot_write(path, &error))
    }

    fn load(path: &Path, mut file: File) -> io::Result<Self> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        if serde_json::from_slice::<serde_json::Value>(&bytes[whole..]).is_ok() {
            file.write_all(b"\n")?;
        } else if whole < bytes.len() {
            file.set_len(whole as u64)?;
        }
        let length = file.metadata()?.len();
        Ok(Journal { path: path.to_owned(), file, length, records: parse(&bytes) })
    }

    /// Adds the whole record, or nothing.
    pub fn append(&mut self, record: Record) -> Result<(), Diagnostic> {
        let mut line = serde_json::to_vec(&record).expect("a record is plain data");
        line.push(b'\n');
        if let Err(error) = self.file.write_all(&line) {
            // If this fails too, the next `open` drops the torn line.
            drop(self.file.set_len(self.length));
            return Err(cannot_write(&self.path, &error));
        }
        self.length += line.len() as u64;
        let slow = record.seconds >= SECONDS_WORTH_SYNCING;
        self.records.insert(record.key.clone(), record);
        if slow { self.sync() } else { Ok(()) }
    }

    /// Forces every record to the disk.
    pub fn sync(&self) -> Result<(), Diagnostic> {
        self.file.sync_data().map_err(|error| cannot_write(&self.path, &error))
    }
}

fn create(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::options().read(true).append(true).create(true).open(path)
}

/// The records of a journal that may be missing, or in the hands of another process.
pub(crate) fn peek(path: &Path) -> io::Result<Records> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Records::new()),
        bytes => Ok(parse(&bytes?)),
    }
}

/// A line that is not a record is passed over, so its job runs again.
fn parse(bytes: &[u8]) -> Records {
    let records = bytes.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Record>);
    records
        .filter(|record| record.format == FORMAT)
        .map(|record| (record.key.clone(), record))
        .collect()
}

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write {}: {error}", path.display()))
        .help("finished jobs are kept: once that is put right, the same command resumes")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Written by version 0.1.0: beliefs at a size, limits, shares, an external count and an error.
    const FORMAT_1: &str = include_str!("fixtures/format-1.jsonl");

    #[test]
    fn format_1_opens_whole() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, FORMAT_1).unwrap();
        let journal = Journal::open(file.path()).unwrap();
        assert_eq!(journal.records.len(), 6);
        for record in journal.records.values() {
            let written = serde_json::to_string(record).unwrap();
            assert!(FORMAT_1.lines().any(|line| line == written), "{written}");
        }
        assert_eq!(fs::read_to_string(&file).unwrap(), FORMAT_1);
    }

    #[test]
    fn a_file_system_without_locks_is_used_without_one() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let no_locks = |_: &File| Err(TryLockError::Error(io::ErrorKind::Unsupported.into()));
        let mut journal = Journal::open_with(file.path(), no_locks).unwrap();
        journal.append(parse(FORMAT_1.as_bytes()).into_values().next().unwrap()).unwrap();
        assert_eq!(peek(file.path()).unwrap().len(), 1);
    }
}
