//! Worlds as tables: one for people to read, and a CSV file for each symbol.

use std::collections::HashSet;
use std::path::Path;
use std::{fmt, fs, io, iter};

use itertools::Itertools;
use worlds_base::{Error, text_cell, write_file};

use super::world::{Domain, Interpretation, World};

impl Interpretation {
    /// The names of the elements in one row.
    fn names(&self, row: usize, domains: &[Domain]) -> Vec<String> {
        let name = |(column, &sort): (&Vec<usize>, &usize)| match &domains[sort] {
            Domain::Numbered(_) => (column[row] + 1).to_string(),
            Domain::Listed(members) => members[column[row]].clone(),
        };
        self.columns.iter().zip(&self.sorts).map(name).collect()
    }

    fn arity(&self) -> usize {
        self.sorts.len() - usize::from(self.is_function)
    }

    /// A line for each value of all the arguments but the last. It lists the last, with any value.
    fn lines(&self, domains: &[Domain]) -> Vec<String> {
        match (self.sorts.len(), self.rows) {
            (0, rows) => return vec![(rows > 0).to_string()],
            (_, 0) => return vec!["none".to_owned()],
            _ => {}
        }
        let first = self.arity().saturating_sub(1);
        let rows = (0..self.rows).map(|row| self.names(row, domains));
        let lines = rows.chunk_by(|names| names[..first].join(", "));
        let lines = lines.into_iter().map(|(start, rows)| {
            let list = rows.map(|names| names[first..].join(" → ")).join(", ");
            if first == 0 { list } else { format!("{start}: {list}") }
        });
        lines.collect()
    }
}

/// Each symbol, with the elements that it holds of or names. A relation has a line for each element
/// in its first place, as in `1: 2, 3`, and a function shows each value, as in `1 → 2`.
impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (domains, symbols) = (self.domains(), self.interpretations().collect_vec());
        let width = symbols.iter().map(|it| it.symbol.chars().count()).max().unwrap_or(0);
        for meaning in &symbols {
            let labels = iter::once(&meaning.symbol[..]).chain(iter::repeat(""));
            for (label, line) in labels.zip(meaning.lines(&domains)) {
                writeln!(f, "{label:width$}   {line}")?;
            }
        }
        Ok(())
    }
}

impl World {
    /// Writes a file such as `Likes.csv` for each symbol into `folder`, which is made if need be. It
    /// has a row for each true atom: the number of the world from 1, the arguments, and any value.
    /// The worlds must be of one knowledge base and one size.
    pub fn write_tables(worlds: &[World], folder: &Path) -> Result<(), Error> {
        fs::create_dir_all(folder).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot make {}: {error}", folder.display()))
        })?;
        let Some(first) = worlds.first() else { return Ok(()) };
        let (domains, mut taken) = (first.domains(), HashSet::new());
        let mut later = worlds.iter().map(World::interpretations).collect_vec();
        for meaning in first.interpretations() {
            write_file(&folder.join(file_name(&meaning.symbol, &mut taken)), |out| {
                let mut table = csv::Writer::from_writer(out);
                let arguments = (1..=meaning.arity()).map(|place| format!("argument{place}"));
                let heading = iter::once("world".to_owned()).chain(arguments);
                let heading = heading.chain(meaning.is_function.then(|| "value".to_owned()));
                table.write_record(heading).map_err(io::Error::from)?;
                for (number, own) in (1..).zip(later.iter_mut().flat_map(Iterator::next)) {
                    for row in 0..own.rows {
                        let names = own.names(row, &domains).into_iter().map(|it| text_cell(&it));
                        let cells = iter::once(format!("{number}")).chain(names);
                        table.write_record(cells).map_err(io::Error::from)?;
                    }
                }
                Ok(table.flush()?)
            })?;
        }
        Ok(())
    }
}

/// A name that is safe on any file system, and that differs from those `taken` in more than its case.
fn file_name(symbol: &str, taken: &mut HashSet<String>) -> String {
    let safe: String =
        symbol.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    let numbered = (2..).map(|number| format!("{safe}-{number}.csv"));
    let mut names = iter::once(format!("{safe}.csv")).chain(numbered);
    names.find(|name| taken.insert(name.to_lowercase())).expect("the numbers never end")
}
