//! The file that a command reads, and the flags that say what to ask of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use random_worlds::{AlchemyOptions, Diagnostic, Engine, Error, External, Format, Formula, Ind};
use random_worlds::{Grounding, KnowledgeBase, MAX_VARIABLES, Parameters, Reading};
use random_worlds::{Request, Sizes, Source, Task, Tau};

use crate::console::Console;
use crate::flags::{one_of, reading};

// The flags that say what to ask of a knowledge base.
#[derive(clap::Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "For knowledge bases")]
pub struct Asking {
    /// The size of the domain (8) or of one sort (Film=20); `belief` also takes 2..8, 10..90..5 or 10,20,50
    #[arg(short = 'n', long = "size", value_name = "N", value_parser = reading(str::parse::<Sizes>))]
    sizes: Vec<Sizes>,
    /// Every tolerance (1/20), or one by name (NAME=0.01); lists make a grid [default with -n: 1/20, or less for numbers near 0 or 1]
    #[arg(long, allow_hyphen_values = true, value_parser = reading(str::parse::<Tau>))]
    tau: Vec<Tau>,
    /// Replace the value of a `let` (rate=0.1); lists make a grid
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = reading(str::parse::<Parameters>))]
    parameters: Vec<Parameters>,
    /// Ask this instead of the file's queries
    #[arg(short, long = "query", value_name = "FORMULA", allow_hyphen_values = true)]
    queries: Vec<String>,
    /// Add this statement to the knowledge base
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    given: Vec<String>,
    /// Evidence for a Markov logic network in Alchemy's dialect
    #[arg(long, value_name = "FILE.db")]
    evidence: Vec<PathBuf>,
    /// In such a network, leave unknown what the evidence does not say of these predicates
    #[arg(long, value_name = "P", value_delimiter = ',')]
    open: Vec<String>,
    /// In such a network, make false what the evidence does not say of these predicates
    #[arg(long, value_name = "P", value_delimiter = ',')]
    closed: Vec<String>,
    /// In such a network, divide each rule's weight among its clauses, as Alchemy does
    #[arg(long)]
    divide_weights: bool,
}

// The flags that choose who counts.
#[derive(clap::Args)]
#[command(next_help_heading = "For knowledge bases")]
pub struct Counting {
    /// How to count worlds
    #[arg(long, default_value = "auto", value_parser = one_of(Engine::ALL.map(|it| (it.name(), it.clone(), it.summary()))))]
    engine: Engine,
    /// Count the groundings with another #SAT tool: a preset, or a command with {} for the file
    #[arg(long, value_name = "COMMAND")]
    counter: Option<String>,
}

// The flags that say how to read a propositional file.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "For CNF, KNF, OPB and circuit files")]
pub struct Propositional {
    /// Take only the models in which these literals are true, such as 1,-2
    #[arg(long, value_name = "LITERALS", value_delimiter = ',', allow_hyphen_values = true, value_parser = parse_literal)]
    assume: Vec<i32>,
    /// mc, wmc (weighted), pmc (projected) or pwmc [default: what the file names or implies]
    #[arg(long)]
    task: Option<Task>,
    /// What `c ind` lines name [default: support, unless the task is projected]
    #[arg(long, value_name = "READING", value_parser = one_of([
        ("support", Ind::Support, "An independent support, which leaves the count as it is"),
        ("projection", Ind::Projection, "The variables to project on"),
    ]))]
    ind: Option<Ind>,
    /// Take the weights from the `c p weight` or `w` lines of this file
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// The number of variables, which a circuit in d4's format does not state
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_VARIABLES as u64))]
    variables: Option<u64>,
    /// Use a circuit without verifying that it is decomposable and deterministic
    #[arg(long)]
    pub trust: bool,
}

// The file of a command that takes both knowledge bases and formulas, with the flags for each.
#[derive(clap::Args)]
pub struct File {
    /// A knowledge base, a .cnf, .knf, .opb or .nnf file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    pub propositional: Propositional,
}

/// What a [`File`] holds, under its flags.
pub enum Loaded {
    Worlds(KnowledgeBase, Request),
    Models(Formula),
}

impl File {
    /// Reads the file, for a command that may write to `out`. Returns its name too.
    pub fn open(&self, console: &Console, out: Option<&Path>) -> Result<(Loaded, String), Error> {
        let source = console.read(&self.file, out)?;
        let name = source.name().to_owned();
        let misplaced = |flags, files| {
            let error = Diagnostic::new(format!("{flags} do not apply to {name}"));
            Err(error.help(format!("they are for {files} files")).into())
        };
        if Format::of(&source) != Format::Formula {
            if self.propositional != Propositional::default() {
                let flags = "--assume, --task, --ind, --weights, --variables and --trust";
                return misplaced(flags, "CNF, KNF, OPB and circuit");
            }
            let kb = knowledge_base(console, source)?;
            return Ok((Loaded::Worlds(kb, self.asking.request(console, out)?), name));
        } else if self.asking != Asking::default() {
            return misplaced("-n, --tau, --set, -q, --given and evidence", ".kb and .mln");
        }
        let Propositional { ref assume, task, ind, ref weights, variables, trust } =
            self.propositional;
        let weights = weights.as_ref().map(|path| console.read(path, out)).transpose()?;
        let variables = variables.map(|variables| variables as usize);
        let read = if trust { Formula::read_trusted } else { Formula::read };
        let formula = read(source, &Reading { task, ind, variables, weights }, &console.session)?;
        Ok((Loaded::Models(formula.assume(assume)?), name))
    }

    /// Reads the file as a formula. That of a knowledge base is its grounding, which is returned too.
    pub fn formula(
        &self,
        console: &Console,
        output: Option<&Path>,
    ) -> Result<(Formula, Option<Grounding>), Error> {
        match self.open(console, output)?.0 {
            Loaded::Worlds(kb, request) => {
                kb.ground(&request).map(|it| (it.formula.clone(), Some(it)))
            }
            Loaded::Models(formula) => Ok((console.noted(formula), None)),
        }
    }
}

/// The text as a knowledge base, unless it is meant for another command.
pub fn knowledge_base(console: &Console, source: Source) -> Result<KnowledgeBase, Error> {
    let elsewhere = match Format::of(&source) {
        Format::Conditionals => "`worlds entail` does",
        Format::Toml => "`worlds run` and `worlds plausibility` do",
        _ => return Ok(KnowledgeBase::unchecked(source, &console.session)),
    };
    let message = format!("this command does not read files such as {}", source.name());
    Err(Diagnostic::new(message).help(elsewhere).into())
}

impl Asking {
    /// Reads any evidence, for a command that may write to `out`.
    pub fn request(&self, console: &Console, out: Option<&Path>) -> Result<Request, Error> {
        let Asking { sizes, tau, parameters, queries, given, open, closed, .. } = self.clone();
        let evidence = self.evidence.iter().map(|path| console.read(path, out)).try_collect()?;
        let divide_weights = self.divide_weights;
        let alchemy = AlchemyOptions { evidence, open, closed, divide_weights };
        Ok(Request { sizes, tau, parameters, queries, given, alchemy, ..Request::default() })
    }
}

impl Counting {
    pub fn engine(&self) -> Result<Engine, Error> {
        match (&self.engine, &self.counter) {
            (engine, None) => Ok(engine.clone()),
            (Engine::Auto | Engine::Ground, Some(command)) => {
                Ok(Engine::External(Arc::new(External::new(command, &std::env::current_exe()?)?)))
            }
            _ => {
                let message = "--counter counts groundings, so it needs the ground engine";
                Err(Diagnostic::new(message).help("remove --engine").into())
            }
        }
    }

    /// Whether the flags leave the counting to our own ground engine, or allow it.
    pub fn allows_ground(&self) -> bool {
        matches!(self.engine, Engine::Auto | Engine::Ground) && self.counter.is_none()
    }
}

fn parse_literal(text: &str) -> Result<i32, &'static str> {
    let number = text.trim().replace('−', "-").parse().ok().filter(|&number| number != 0);
    number.ok_or("expected literals other than 0, with commas between, such as 1,-2")
}
