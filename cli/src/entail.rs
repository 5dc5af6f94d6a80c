//! `worlds entail`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use serde_json::{Map, Value, json};
use worlds_base::{Diagnostic, Error, Source, is_compressed};
use worlds_plausibility::entail::{Base, Consistency, Layers, Reasoner, System};

use crate::session::{Session, lock};
use crate::table::write_table;

const EXAMPLES: &str = "\
Examples:
  worlds entail examples/entailment/library.cl examples/entailment/library.clq
  worlds entail examples/entailment/library.cl -q '(lent|reference,paperback)' --system w --explain";

/// The work that maximum entropy gets without `--time`: alone, and beside the other systems.
const EFFORT_ALONE: Duration = Duration::from_secs(10);
const EFFORT_BESIDE: Duration = Duration::from_secs(2);

/// Propositional default entailment from a base of conditionals
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Entail {
    /// A .cl file, or - for standard input
    base: PathBuf,
    /// A .clq file [default: the one of the same name beside the base]
    #[arg(value_name = "QUERIES", conflicts_with = "asked")]
    file: Option<PathBuf>,
    /// Ask this, such as '(f|b,p)', instead of a file's queries
    #[arg(short = 'q', long = "query", value_name = "CONDITIONAL")]
    asked: Vec<String>,
    /// Which to use; a list gives several [default: all, side by side]
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = system_parser())]
    system: Vec<System>,
    /// Show the layers and the deciding worlds
    #[arg(long)]
    explain: bool,
}

fn system_parser() -> impl TypedValueParser<Value = System> {
    PossibleValuesParser::new(System::ALL.map(System::name)).try_map(|name| {
        let named = |system: &System| name.eq_ignore_ascii_case(system.name());
        System::ALL.into_iter().find(named).ok_or("there is no such system")
    })
}

/// What has been found so far.
struct Report {
    conditionals: Vec<String>,
    layers: Layers,
    caveat: Option<String>,
    explain: bool,
    systems: Vec<System>,
    /// Each query, with a cell for each system.
    rows: Vec<(String, Vec<Cell>)>,
}

#[derive(Clone, Default)]
struct Cell {
    entailed: Option<bool>,
    /// Filled under `--explain`, and for a query that is left undecided.
    reasons: Vec<String>,
}

impl Entail {
    pub fn run(self, session: &Session) -> Result<(), Error> {
        let mut warnings = Vec::new();
        let mut base = Base::parse(&session.read(&self.base, None)?, &mut warnings)?;
        let mut queries = Vec::new();
        for source in self.query_sources(session)? {
            queries.extend(base.parse_queries(&source, &mut warnings)?);
        }
        warnings.iter().for_each(|warning| session.note(warning));

        let reasoner = Reasoner::new(&base, &session.budget)?;
        let systems = if self.system.is_empty() { &System::ALL[..] } else { &self.system };
        let systems = systems.iter().copied().unique().collect_vec();
        let open = vec![Cell::default(); systems.len()];
        let report = Arc::new(Mutex::new(Report {
            conditionals: base.conditionals.iter().map(|c| c.text.clone()).collect(),
            layers: reasoner.layers().clone(),
            caveat: reasoner.caveat(),
            explain: self.explain,
            systems: systems.clone(),
            rows: queries.iter().map(|query| (query.text.clone(), open.clone())).collect(),
        }));
        let so_far = Arc::clone(&report);
        session
            .if_abandoned(move |session, stop| lock(&so_far).print(session).and(Err(stop.into())));

        let effort = if systems.len() == 1 { EFFORT_ALONE } else { EFFORT_BESIDE };
        let effort = session.options.time.unwrap_or(effort);
        let outcome = systems.iter().enumerate().try_for_each(|(column, &system)| {
            session.budget.report(format!("system {}", system.name()));
            reasoner.ask_all(&queries, system, effort, &session.budget, |row, answer| {
                let is_wanted = self.explain || answer.entailed.is_none();
                let reasons =
                    if is_wanted { reasoner.explain(&answer.evidence) } else { Vec::new() };
                lock(&report).rows[row].1[column] = Cell { entailed: answer.entailed, reasons };
            })
        });
        lock(&report).print(session).and(outcome)
    }

    fn query_sources(&self, session: &Session) -> Result<Vec<Source>, Error> {
        if !self.asked.is_empty() {
            return Ok(self.asked.iter().map(|text| Source::new("--query", text)).collect());
        }
        let base =
            if is_compressed(&self.base) { &self.base.with_extension("") } else { &self.base };
        let beside = ["clq", "CLQ", "clq.gz", "clq.xz"].map(|end| base.with_extension(end));
        match self.file.as_ref().or(beside.iter().find(|path| path.is_file())) {
            Some(file) if *file == self.base && file == Path::new("-") => {
                Err(Diagnostic::new("the base and the queries cannot both be standard input")
                    .into())
            }
            file => file.map(|file| session.read(file, None)).into_iter().collect(),
        }
    }
}

impl Report {
    fn print(&self, session: &Session) -> Result<(), Error> {
        match session.options.json {
            true => session.print_json(&self.document()),
            false => session.print(|out| Ok(self.write(out)?)),
        }
    }

    fn document(&self) -> Value {
        let texts =
            |list: &Vec<usize>| json!(list.iter().map(|&c| &self.conditionals[c]).collect_vec());
        let by_system = |values: Vec<Value>| match values.into_iter().exactly_one() {
            Ok(only) => only,
            Err(all) => self
                .systems
                .iter()
                .map(|s| s.name().to_owned())
                .zip(all)
                .collect::<Map<_, _>>()
                .into(),
        };
        let queries = self.rows.iter().map(|(query, cells)| {
            let entailed = by_system(cells.iter().map(|cell| json!(cell.entailed)).collect());
            let mut entry = json!({"query": query, "entailed": entailed});
            if self.explain || cells.iter().any(|cell| !cell.reasons.is_empty()) {
                entry["explanation"] =
                    by_system(cells.iter().map(|cell| json!(cell.reasons)).collect());
            }
            entry
        });
        let mut document = match &self.layers.consistency {
            Consistency::Consistent => json!({"consistency": "consistent"}),
            Consistency::Weak => json!({"consistency": "weak", "hard": texts(&self.layers.hard)}),
            Consistency::Inconsistent(clash) => {
                json!({"consistency": "inconsistent", "clash": texts(clash)})
            }
        };
        if self.explain {
            document["layers"] = self.layers.finite.iter().map(texts).collect();
        }
        document["queries"] = queries.collect();
        document
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(caveat) = &self.caveat {
            writeln!(out, "{caveat}\n")?;
        }
        if self.explain || self.rows.is_empty() {
            for (level, layer) in self.layers.finite.iter().enumerate() {
                writeln!(out, "layer {level}")?;
                layer
                    .iter()
                    .try_for_each(|&c| writeln!(out, "  #{} {}", c + 1, self.conditionals[c]))?;
            }
            writeln!(out)?;
        }
        if self.rows.is_empty() {
            return writeln!(out, "There is no query: name a .clq file, or ask one with `-q`.");
        }
        let word =
            |cell: &Cell| cell.entailed.map_or("unknown", |yes| if yes { "yes" } else { "no" });
        let heading = self.systems.iter().map(|system| system.name()).chain(["query"]);
        let rows = self.rows.iter().map(|(query, cells)| {
            cells.iter().map(word).chain([query.as_str()]).map(str::to_owned).collect()
        });
        write_table(out, heading.map(str::to_owned).collect(), rows)?;
        if !self.explain {
            let reasons =
                self.rows.iter().flat_map(|(_, cells)| cells).flat_map(|cell| &cell.reasons);
            return reasons.unique().try_for_each(|reason| writeln!(out, "\n{reason}"));
        }
        for (query, cells) in &self.rows {
            writeln!(out, "\n{query}")?;
            for (system, cell) in self.systems.iter().zip(cells) {
                writeln!(out, "  {}: {}", system.name(), word(cell))?;
                cell.reasons.iter().try_for_each(|line| writeln!(out, "    {line}"))?;
            }
        }
        Ok(())
    }
}
