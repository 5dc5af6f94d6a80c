//! The one look of every table.

use std::fmt::Display;
use std::io::{self, Write};

use comfy_table::{Table, presets};

/// Writes aligned columns under a heading.
pub fn write_table(
    out: &mut dyn Write,
    heading: impl IntoIterator<Item: Display>,
    rows: impl IntoIterator<Item: IntoIterator<Item: Display>>,
) -> io::Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(heading).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 3)));
    writeln!(out, "{}", table.trim_fmt())
}
