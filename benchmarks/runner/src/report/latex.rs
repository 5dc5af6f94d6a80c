//! The tables of a report in LaTeX. Whatever a user wrote is typeset as text, by any engine.

use std::io::{self, Write};

use itertools::Itertools;

use super::tables::Table;
use crate::tuning::{LONGEST_LATEX_CELL, MOST_ROWS_IN_A_FLOAT};

/// pdfTeX stops at a character that it does not know, so it gets the code point instead.
const PREAMBLE: &str = r"% Copy a table, or \input the file. It needs \usepackage{booktabs,graphicx,longtable}.
\providecommand{\worldschar}[2]{\ifdefined\Umathchar#1\else[U+#2]\fi}
";

/// The accented letters that LaTeX's default font encoding cannot build.
const RARE_LETTERS: &str = "ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";

pub(super) fn write<'a>(
    out: &mut dyn Write,
    tables: impl Iterator<Item = &'a Table>,
) -> io::Result<()> {
    out.write_all(PREAMBLE.as_bytes())?;
    for table in tables {
        let line =
            |cells: &Vec<String>| format!("{} \\\\\n", cells.iter().map(|it| cell(it)).join(" & "));
        let layout = "l".repeat(table.words) + &"r".repeat(table.columns.len() - table.words);
        let caption = format!(r"\caption[]{{{}. {}}}", text(&table.title), text(&table.note));
        let head = format!("\\toprule\n{}\\midrule", line(&table.columns));
        let body = table.rows.iter().map(line).join("") + r"\bottomrule";
        if table.rows.len() > MOST_ROWS_IN_A_FLOAT {
            writeln!(
                out,
                "\n\\begingroup\\footnotesize\n\\begin{{longtable}}{{{layout}}}\n{caption} \\\\"
            )?;
            writeln!(
                out,
                "{head}\n\\endfirsthead\n{head}\n\\endhead\n{body}\n\\end{{longtable}}\n\\endgroup"
            )?;
        } else {
            writeln!(out, "\n\\begin{{table}}[htbp]\n\\centering\n{caption}\n\\smallskip")?;
            writeln!(
                out,
                r"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%"
            )?;
            writeln!(
                out,
                "\\begin{{tabular}}{{{layout}}}\n{head}\n{body}\n\\end{{tabular}}}}\n\\end{{table}}"
            )?;
        }
    }
    Ok(())
}

/// A cell on one line. TeX cannot measure a box that is some metres wide, so a long one is cut.
fn cell(cell: &str) -> String {
    let line =
        cell.split_once('\n').map_or(cell.to_owned(), |(first, rest)| format!("{first} ({rest})"));
    let (kept, lost) = line.split_at(line.floor_char_boundary(LONGEST_LATEX_CELL));
    text(kept) + if lost.is_empty() { "" } else { r"\dots{}" }
}

fn text(text: &str) -> String {
    let pairs = text.chars().chain([' ']).tuple_windows();
    pairs.map(|(this, next)| character(this, next)).collect()
}

fn character(this: char, next: char) -> String {
    let command = |name: &str| format!(r"\{name}{{}}");
    let mathematics = |name: &str| format!(r"$\{name}$");
    match this {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{this}"),
        // After `\\` or a rule, these would be read as an argument. Two of the others make a ligature.
        '[' | ']' | '*' => format!("{{{this}}}"),
        '-' | ',' if next == this => format!("{this}{{}}"),
        '\\' => command("textbackslash"),
        '^' => command("textasciicircum"),
        '~' => mathematics("sim"),
        '<' => command("textless"),
        '>' => command("textgreater"),
        '|' => command("textbar"),
        '`' => command("textasciigrave"),
        '\'' if !next.is_alphabetic() => command("textquotesingle"),
        '"' => r"\texttt{\char34}".to_owned(),
        '–' => command("textendash"),
        '…' => command("dots"),
        '×' => mathematics("times"),
        '≥' => mathematics("geq"),
        '≤' => mathematics("leq"),
        '≈' => mathematics("approx"),
        'τ' => mathematics("tau"),
        '¬' => mathematics("neg"),
        '∧' => mathematics("wedge"),
        '∨' => mathematics("vee"),
        '→' => mathematics("rightarrow"),
        '∀' => mathematics("forall"),
        '∃' => mathematics("exists"),
        _ if this.is_control() || this.is_whitespace() => " ".to_owned(),
        ' '..='~' | 'À'..='ſ' if !RARE_LETTERS.contains(this) => this.to_string(),
        _ => format!(r"\worldschar{{{this}}}{{{:04X}}}", u32::from(this)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(
            cell(r"\input{a_b}% #1 & $x^2$"),
            r"\textbackslash{}input\{a\_b\}\% \#1 \& \$x\textasciicircum{}2\$"
        );
        assert_eq!(
            cell("[1] --a\n≥ 2×\n\n猫"),
            r"{[}1{]} -{}-a ($\geq$ 2$\times$  \worldschar{猫}{732B})"
        );
        assert_eq!(cell(&"é".repeat(1000)), "é".repeat(LONGEST_LATEX_CELL / 2) + r"\dots{}");
    }
}
