//! `worlds belief`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValue, TypedValueParser};
use itertools::Itertools;
use random_worlds::plain_extension;
use random_worlds::{AtSize, Beliefs, Error, InTheLimit, Method, Request, Unfinished};

use crate::console::Console;
use crate::flags::choice;
use crate::input::{Asking, Counting, knowledge_base};
use crate::table::write_table;

/// Past this many characters in all, the queries are numbered instead of heading their columns.
const HEADINGS: usize = 60;
/// More queries than this get a row each, as those of an open query do.
const MOST_COLUMNS: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  worlds belief examples/elephant.kb --explain
  worlds belief examples/hepatitis.kb -n 20,200,2000 --tau 0.1,0.05
  worlds belief examples/hepatitis.kb -n 100000 --estimate
  worlds belief examples/sorts/patients.kb --set flu=0.1,0.2,0.4 --plot flu.svg
  worlds belief examples/paper/penguin.kb --given 'Bird(Opus)' -q 'Fly(Opus)' --plot opus.svg")]
pub struct Args {
    /// A .kb, .mln or .wfomcs file, or - for standard input
    file: PathBuf,
    /// How to take the limit
    #[arg(long, default_value = "auto", value_parser = choice(Method::ALL.map(method)))]
    method: Method,
    /// At given sizes, give 99% intervals where exact beliefs would take long [--time: 10s by default]
    #[arg(long)]
    estimate: bool,
    /// The seed of an estimate
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Show the reasoning
    #[arg(long)]
    explain: bool,
    /// Draw the beliefs against N, or against a parameter that has several values
    #[arg(long, value_name = "OUT.svg", value_parser = PathBufValueParser::new().try_map(svg_path))]
    plot: Option<PathBuf>,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    counting: Counting,
}

fn method(method: Method) -> (PossibleValue, Method) {
    let (name, aliases) = (method.names()[0], method.names()[1..].iter().copied());
    (PossibleValue::new(name).aliases(aliases).help(method.summary()), method)
}

fn svg_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    match plain_extension(&path).as_deref() {
        _ if path.as_os_str() == "-" => Err("the results go to standard output, so name a file"),
        Some("png" | "pdf" | "jpg" | "jpeg" | "eps") => Err("plots are SVG: end the name in .svg"),
        _ => Ok(path),
    }
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let kb = knowledge_base(console, console.read(&self.file, self.plot.as_deref())?)?;
        let (method, explain, plot) = (self.method, self.explain, self.plot.is_some());
        let engine = self.counting.engine()?;
        let request = self.asking.request(console, self.plot.as_deref())?;
        let request = Request { estimate: self.estimate, seed: self.seed, ..request };
        let mut result = kb.beliefs(&Request { method, explain, plot, engine, ..request });
        if let Err(Unfinished { error: Error::DoesNotApply(why), .. }) = &mut result
            && method != Method::Auto
        {
            why.help.push("leave out `--method`, to try the other methods too".to_owned());
        }
        let found = result.as_ref().map_or_else(|unfinished| unfinished.found.as_deref(), Some);
        if let Some((path, svg)) = self.plot.zip(found.and_then(|found| found.plot.as_ref())) {
            console.write(&path, |out| Ok(out.write_all(svg.as_bytes())?))?;
        }
        console.show(result, |beliefs, out| match &beliefs.limits {
            Some(limits) => write_settings(beliefs, limits, out),
            None => write_points(beliefs, out),
        })
    }
}

fn write_points(beliefs: &Beliefs, out: &mut dyn Write) -> io::Result<()> {
    let Some(first) = beliefs.points.first() else { return Ok(()) };
    let labels = || first.columns().into_iter().map(|(label, _)| label.to_owned());
    let values = |point| AtSize::columns(point).into_iter().map(|(_, value)| value);
    if first.queries.len() > MOST_COLUMNS || first.queries.iter().any(|entry| entry.is_open) {
        let rows = beliefs.points.iter().flat_map(|point| {
            point
                .queries
                .iter()
                .map(move |it| values(point).chain([it.query.clone(), it.to_string()]))
        });
        write_table(out, labels().chain(["query", "degree of belief"].map(Into::into)), rows)?;
    } else {
        let mut queries = first.queries.iter().map(|entry| entry.query.clone()).collect_vec();
        if queries.iter().map(String::len).sum::<usize>() > HEADINGS {
            for (query, number) in queries.iter_mut().zip(1..) {
                writeln!(out, "Q{number}: {query}")?;
                *query = format!("Q{number}");
            }
            writeln!(out)?;
        }
        let rows = beliefs.points.iter().map(|point| {
            let beliefs = point.queries.iter().map(ToString::to_string);
            values(point).chain(beliefs).chain([point.short_count(), point.engine.clone()])
        });
        write_table(
            out,
            labels().chain(queries).chain(["worlds", "engine"].map(Into::into)),
            rows,
        )?;
    }
    beliefs.notes.iter().flatten().try_for_each(|note| writeln!(out, "\n{note}"))?;
    let flag = beliefs.advice.as_ref().and_then(|advice| {
        advice
            .size()
            .map(|n| format!("-n {n}"))
            .or(advice.tolerance().map(|tau| format!("--tau {tau}")))
    });
    flag.iter().try_for_each(|flag| writeln!(out, "To try that, give `{flag}`."))
}

/// Writes a table for each setting of the parameters, sorts and tolerances.
fn write_settings(beliefs: &Beliefs, limits: &[InTheLimit], out: &mut dyn Write) -> io::Result<()> {
    for (index, entries) in limits.chunk_by(InTheLimit::has_setting_of).enumerate() {
        let setting = entries[0].setting(beliefs.tolerances.len());
        if !setting.is_empty() {
            writeln!(out, "{}At {setting}:", if index > 0 { "\n" } else { "" })?;
        }
        write_limits(entries, out)?;
    }
    Ok(())
}

fn write_limits(limits: &[InTheLimit], out: &mut dyn Write) -> io::Result<()> {
    let rows = limits.iter().map(|limit| [limit.query.clone(), limit.to_string(), limit.grounds()]);
    write_table(out, ["query", "degree of belief", "basis"], rows)?;
    // Queries with the same remarks, as under an inconsistent knowledge base, share them.
    for alike in limits.chunk_by(|a, b| (&a.explanation, &a.notes) == (&b.explanation, &b.notes)) {
        let lines = alike[0].explanation.iter().flatten().chain(&alike[0].notes).collect_vec();
        if !lines.is_empty() {
            writeln!(out, "\n{}", alike.iter().map(|limit| &limit.query).format("\n"))?;
            lines
                .iter()
                .flat_map(|it| it.lines())
                .try_for_each(|line| writeln!(out, "  {line}"))?;
        }
    }
    Ok(())
}
