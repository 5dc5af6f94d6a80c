//! `worlds belief`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValue, TypedValueParser};
use itertools::Itertools;
use random_worlds::{AtSize, Beliefs, Error, InTheLimit, Limit, Method, Question, Unfinished};
use random_worlds::{Verdict, plain_extension};

use crate::console::Console;
use crate::flags::{Asking, Counting, choice, knowledge_base};
use crate::table::write_table;

const EXAMPLES: &str = "\
Examples:
  worlds belief examples/elephant.kb --explain
  worlds belief examples/hepatitis.kb -n 20,200,2000 --tau 0.1,0.05
  worlds belief examples/paper/penguin.kb --given 'Bird(Opus)' -q 'Fly(Opus)' --plot opus.svg";

/// Past this many characters in all, the queries are numbered instead of heading their columns.
const HEADINGS: usize = 60;
/// Counts with more digits are shown in scientific notation; `--json` has every digit.
const LONGEST_COUNT: f64 = 20.0;

/// Degrees of belief: in the limit, or exactly at given sizes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .kb file, or - for standard input
    file: PathBuf,
    /// How to take the limit
    #[arg(long, default_value = "auto", conflicts_with = "sizes", value_parser = choice(Method::ALL.map(method)))]
    method: Method,
    /// Show the reasoning
    #[arg(long)]
    explain: bool,
    /// Draw the beliefs against N
    #[arg(long, value_name = "OUT.svg", value_parser = PathBufValueParser::new().try_map(svg_path))]
    plot: Option<PathBuf>,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    counting: Counting,
}

fn method(method: Method) -> (PossibleValue, Method) {
    let names = method.names();
    (
        PossibleValue::new(names[0]).aliases(names[1..].iter().copied()).help(method.summary()),
        method,
    )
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
        let Args { method, explain, .. } = self;
        let question =
            Question { method, explain, engine: self.counting.engine()?, ..self.asking.question() };
        let draw = |beliefs: &Beliefs| {
            let Some(path) = &self.plot else { return Ok(()) };
            let svg = kb.plot(&question, beliefs)?;
            console.write(path, |out| Ok(out.write_all(svg.as_bytes())?))
        };
        let result = match kb.beliefs(&question) {
            Ok(found) => match draw(&found) {
                Ok(()) => Ok(found),
                Err(error) => Err(Unfinished { error, found: Some(found.into()) }),
            },
            Err(Unfinished { error: Error::DoesNotApply(why), found })
                if method != Method::Auto =>
            {
                let why = why.help("leave out `--method`, to try the other methods too");
                Err(Unfinished { error: Error::DoesNotApply(why), found })
            }
            Err(unfinished) => {
                // The reason for stopping matters more than a failure to draw what had finished.
                drop(unfinished.found.as_deref().map(draw));
                Err(unfinished)
            }
        };
        console.show(result, |beliefs, out| match &beliefs.limits {
            Some(limits) => write_settings(beliefs, limits, out),
            None => write_points(beliefs, out),
        })
    }
}

fn write_points(beliefs: &Beliefs, out: &mut dyn Write) -> io::Result<()> {
    let Some(first) = beliefs.points.first() else { return Ok(()) };
    let mut queries = first.queries.iter().map(|entry| entry.query.clone()).collect_vec();
    if queries.iter().map(String::len).sum::<usize>() > HEADINGS {
        for (query, number) in queries.iter_mut().zip(1..) {
            writeln!(out, "Q{number}: {query}")?;
            *query = format!("Q{number}");
        }
        writeln!(out)?;
    }
    let has_tau = !beliefs.tolerances.is_empty();
    let row = |n: String, tau: String, beliefs: Vec<String>, rest: [String; 2]| {
        [n].into_iter().chain(has_tau.then_some(tau)).chain(beliefs).chain(rest).collect_vec()
    };
    let rows = beliefs.points.iter().map(|point| {
        let shown =
            point.queries.iter().map(|it| it.probability.map_or("no world".into(), decimal));
        row(
            point.n.to_string(),
            point.tolerances(),
            shown.collect(),
            [worlds(point), point.engine.clone()],
        )
    });
    let heading = row("N".into(), "τ".into(), queries, ["worlds", "engine"].map(Into::into));
    write_table(out, heading, rows)?;
    beliefs.notes.iter().flatten().try_for_each(|note| writeln!(out, "\n{note}"))
}

fn worlds(point: &AtSize) -> String {
    match &point.kb_worlds {
        Some(count) if count.rounded().log10() > LONGEST_COUNT => {
            format!("{:.5e}", count.rounded())
        }
        count => count.iter().join(""),
    }
}

/// Six decimals, but never 0 or 1 for what is only near them.
fn decimal(p: f64) -> String {
    match p {
        0.0 | 1.0 => p.to_string(),
        ..1e-4 => format!("{p:.2e}"),
        0.999_999.. => "> 0.999999".to_owned(),
        _ => format!("{p:.6}").trim_end_matches('0').to_owned(),
    }
}

/// Writes a table for each setting of the tolerances.
fn write_settings(beliefs: &Beliefs, limits: &[InTheLimit], out: &mut dyn Write) -> io::Result<()> {
    for (index, entries) in limits.chunk_by(|a, b| a.tau == b.tau).enumerate() {
        let (tau, gap) = (&entries[0].tau, if index > 0 { "\n" } else { "" });
        let held = tau.iter().map(|(name, value)| format!("{name} = {value}"));
        match tau.values().all_equal_value() {
            _ if tau.is_empty() => {}
            Ok(all) if tau.len() == beliefs.tolerances.len() => {
                writeln!(out, "{gap}At τ = {all}:")?
            }
            _ => writeln!(out, "{gap}At {}:", held.format(", "))?,
        }
        write_limits(entries, out)?;
    }
    Ok(())
}

fn write_limits(limits: &[InTheLimit], out: &mut dyn Write) -> io::Result<()> {
    let rows = limits.iter().map(|limit| [limit.query.clone(), belief(limit), basis(limit)]);
    write_table(out, ["query", "degree of belief", "basis"], rows)?;
    // Queries with the same remarks, as under an inconsistent knowledge base, share them.
    for alike in limits.chunk_by(|a, b| (&a.explanation, &a.notes) == (&b.explanation, &b.notes)) {
        let lines = alike[0].explanation.iter().flatten().chain(&alike[0].notes).collect_vec();
        if !lines.is_empty() {
            writeln!(out, "\n{}", alike.iter().map(|limit| &limit.query).format("\n"))?;
            lines.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
    }
    Ok(())
}

fn belief(limit: &Limit) -> String {
    let is_estimate = limit.verdict != Verdict::Unknown && !limit.proved;
    let scale = if is_estimate { 1e4 } else { 1e6 };
    // Adding 0 turns a negative zero into a plain one.
    let show =
        |p: Option<f64>, round: fn(f64) -> f64| round(p.unwrap_or(0.0) * scale) / scale + 0.0;
    let (lower, upper) = (show(limit.lower, f64::round), show(limit.upper, f64::round));
    match limit.verdict {
        Verdict::Value if is_estimate => {
            let (lower, upper) = (show(limit.lower, f64::floor), show(limit.upper, f64::ceil));
            format!("about {} ({lower} to {upper})", show(limit.estimate, f64::round))
        }
        Verdict::Value if upper - lower > 1e-4 => format!("from {lower} to {upper}"),
        Verdict::Value => decimal(limit.estimate.unwrap_or_default()),
        Verdict::Oscillates => format!("none: oscillates between {lower} and {upper}"),
        Verdict::ToleranceDependent => {
            format!("none: depends on the tolerances ({lower} to {upper})")
        }
        Verdict::Inconsistent => "none: the knowledge base is inconsistent".to_owned(),
        Verdict::Unknown if (lower, upper) == (0.0, 1.0) => "unknown".to_owned(),
        Verdict::Unknown => format!("unknown, within {lower} to {upper}"),
    }
}

fn basis(limit: &Limit) -> String {
    match (limit.basis, limit.verdict) {
        (None, _) => String::new(),
        (Some(basis), Verdict::Unknown) => basis.to_string(),
        (Some(basis), _) if limit.proved => format!("proved by {basis}"),
        (Some(basis), _) => format!("estimated by {basis}"),
    }
}
