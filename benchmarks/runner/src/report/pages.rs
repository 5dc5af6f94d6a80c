//! Laying tables and plots out, in HTML and in Markdown.

use std::io::{self, Write};

use itertools::Itertools;

use super::plots::Plot;
use super::tables::Table;

pub(super) enum Block {
    Alarm(Table),
    Table(Table),
    /// A heading, a note and the plots.
    Plots(&'static str, &'static str, Vec<Plot>),
}

impl Block {
    pub fn is_empty(&self) -> bool {
        match self {
            Block::Alarm(table) | Block::Table(table) => table.rows.is_empty(),
            Block::Plots(.., plots) => plots.is_empty(),
        }
    }

    pub fn table(&self) -> Option<&Table> {
        match self {
            Block::Alarm(table) | Block::Table(table) => Some(table),
            Block::Plots(..) => None,
        }
    }

    fn heading(&self) -> (&str, &str) {
        match self {
            Block::Alarm(table) | Block::Table(table) => (&table.title, &table.note),
            Block::Plots(title, note, _) => (title, note),
        }
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A page that needs no other file, and runs no script.
pub(super) fn write_html(
    out: &mut dyn Write,
    title: &str,
    state: &str,
    blocks: &[Block],
) -> io::Result<()> {
    let (title, style) = (escape(title), include_str!("style.css"));
    writeln!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n<p>{}</p>\n<nav>",
        escape(state)
    )?;
    for (index, block) in blocks.iter().enumerate() {
        writeln!(out, "<a href=\"#part-{index}\">{}</a>", escape(block.heading().0))?;
    }
    writeln!(out, "</nav>")?;
    for (index, block) in blocks.iter().enumerate() {
        let class = if matches!(block, Block::Alarm(_)) { " class=\"alarm\"" } else { "" };
        let (title, note) = block.heading();
        writeln!(
            out,
            "<section id=\"part-{index}\"{class}>\n<h2>{}</h2>\n<p>{}</p>",
            escape(title),
            escape(note)
        )?;
        match block {
            Block::Alarm(table) | Block::Table(table) => write_table(out, table)?,
            Block::Plots(.., plots) => {
                writeln!(
                    out,
                    "<div class=\"plots\">{}</div>",
                    plots.iter().map(|plot| &plot.svg).format("")
                )?;
            }
        }
        writeln!(out, "</section>")?;
    }
    writeln!(out, "</html>")
}

fn write_table(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    writeln!(out, "<div class=\"scroll\"><table>")?;
    let rows = table.rows.iter().map(|row| ("td", row));
    for (tag, row) in [("th", &table.columns)].into_iter().chain(rows) {
        write!(out, "<tr>")?;
        for (column, cell) in row.iter().enumerate() {
            let class = match cell.as_str() {
                _ if column < table.words => " class=\"words\"",
                _ if tag == "th" => "",
                "timeout" | "memout" | "error" => " class=\"unsolved\"",
                "skipped" | "not run yet" | "–" | "0" => " class=\"faint\"",
                _ => "",
            };
            let content = match cell.split_once('\n') {
                Some((first, rest)) => format!("{}<small>{}</small>", escape(first), escape(rest)),
                None => escape(cell),
            };
            write!(out, "<{tag}{class}>{content}</{tag}>")?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</table></div>")
}

/// The tables, to paste into a document.
pub(super) fn write_markdown(out: &mut dyn Write, lead: &str, blocks: &[Block]) -> io::Result<()> {
    let plain = |text: &str| {
        let escaped = |c| r"\`*_[]<>|&$~".contains(c).then_some('\\').into_iter().chain([c]);
        text.lines().join(", ").chars().flat_map(escaped).collect::<String>()
    };
    let line =
        |cells: &[String]| format!("| {} |", cells.iter().map(|cell| plain(cell)).join(" | "));
    lead.lines().try_for_each(|line| writeln!(out, "{line}\n"))?;
    for table in blocks.iter().filter_map(Block::table) {
        let rule =
            (0..table.columns.len()).map(|column| if column < table.words { "---" } else { "--:" });
        writeln!(out, "## {}\n\n{}\n", plain(&table.title), table.note)?;
        writeln!(out, "{}\n| {} |", line(&table.columns), rule.format(" | "))?;
        writeln!(out, "{}\n", table.rows.iter().map(|row| line(row)).format("\n"))?;
    }
    Ok(())
}
