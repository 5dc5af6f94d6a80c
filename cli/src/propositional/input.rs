//! The flags that say how to read a propositional file, and what they make of it.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use worlds_base::{Budget, Diagnostic, Error, Source, Stop};
use worlds_counter::circuit::Weights;
use worlds_counter::formats::{self, Instance, MAX_VARIABLES, Reading, Task};
use worlds_counter::{Circuit, Lit, Problem, Var};

use crate::session::Session;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "For CNF, KNF, OPB and circuit files")]
pub struct Input {
    /// Take only the models in which these literals are true, such as 1,-2
    #[arg(long, value_name = "LITERALS", value_delimiter = ',', allow_hyphen_values = true, value_parser = parse_literal)]
    assume: Vec<Lit>,
    /// mc, wmc (weighted), pmc (projected) or pwmc [default: what the file names or implies]
    #[arg(long)]
    task: Option<Task>,
    /// What `c ind` lines name [default: support, unless the task is projected]
    #[arg(long, value_name = "READING")]
    ind: Option<Ind>,
    /// Take the weights from the `c p weight` or `w` lines of this file
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// The number of variables, which a circuit in d4's format does not state
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_VARIABLES as u64))]
    variables: Option<u64>,
    /// Use a circuit without verifying that it is decomposable and deterministic
    #[arg(long)]
    trust: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Ind {
    /// An independent support, which leaves the count as it is
    Support,
    /// The variables to project on
    Projection,
}

fn parse_literal(text: &str) -> Result<Lit, &'static str> {
    let number = text.trim().replace('−', "-").parse::<i32>().ok();
    let number =
        number.filter(|number| (1..=MAX_VARIABLES).contains(&(number.unsigned_abs() as usize)));
    number
        .map(Lit::from_dimacs)
        .ok_or("expected literals other than 0, with commas between, such as 1,-2")
}

/// A file under the assumptions, which are also clauses of its problem.
pub struct Question {
    pub instance: Instance,
    pub assumptions: Vec<Lit>,
}

impl Input {
    /// Fails if any of the flags was given, for a file that they do not apply to.
    pub fn forbid(&self, source: &Source) -> Result<(), Diagnostic> {
        if *self == Input::default() {
            return Ok(());
        }
        let flags = "--assume, --task, --ind, --weights, --variables and --trust";
        Err(Diagnostic::new(format!("{flags} do not apply to {}", source.name()))
            .help("they are for CNF, KNF, OPB and circuit files"))
    }

    pub(super) fn parse(
        &self,
        session: &Session,
        source: &Source,
        output: Option<&Path>,
    ) -> Result<Instance, Error> {
        let reading = Reading {
            task: self.task,
            ind: self.ind.map(|ind| match ind {
                Ind::Support => formats::Ind::Support,
                Ind::Projection => formats::Ind::Projection,
            }),
            variables: self.variables.map(|variables| variables as usize),
            weights: self.weights.as_ref().map(|path| session.read(path, output)).transpose()?,
        };
        session.budget.report(format!("reading {}", source.name()));
        formats::read(source, &reading, &session.budget)
    }

    /// Reads and verifies the file, for a command that may write `output`.
    pub(super) fn read(
        &self,
        session: &Session,
        source: &Source,
        output: Option<&Path>,
    ) -> Result<Question, Error> {
        let mut instance = self.parse(session, source, output)?;
        if !self.trust {
            session.budget.report("verifying the circuit (--trust skips this)");
            instance.verify(&session.budget).map_err(|error| match error {
                Error::Input(flaw) => {
                    flaw.help("if the circuit is a d-DNNF all the same, pass --trust").into()
                }
                other => other,
            })?;
        }
        for &lit in &self.assume {
            let (var, variables) = (lit.var(), instance.variables);
            let cause = if var.index() >= variables {
                format!("{} has {variables} variables", source.name())
            } else if !instance.problem.is_shown(var) && instance.circuit.is_some() {
                "the circuit was projected, and that variable is not shown".to_owned()
            } else {
                instance.problem.add_clause([lit]);
                continue;
            };
            return Err(Diagnostic::new(format!("cannot assume {lit}: {cause}")).into());
        }
        session.budget.report("counting");
        Ok(Question { instance, assumptions: self.assume.clone() })
    }
}

impl Question {
    pub fn show_notes(&self, session: &Session) {
        self.instance.notes.iter().for_each(|note| session.note(format!("note: {note}")));
    }

    /// The file's own variables that tell models apart.
    pub fn shown(&self) -> impl Iterator<Item = Var> {
        let (problem, own) = (&self.instance.problem, self.instance.variables);
        problem.vars().take(own).filter(|&var| problem.is_shown(var))
    }

    /// Takes the file's circuit, or compiles its problem by `compile`.
    pub fn circuit(
        &mut self,
        compile: fn(&Problem, &Budget) -> Result<Circuit, Stop>,
        budget: &Budget,
    ) -> Result<Circuit, Stop> {
        self.instance.circuit.take().map_or_else(|| compile(&self.instance.problem, budget), Ok)
    }

    /// The weights to evaluate the circuit under. Only a circuit that was read still needs the
    /// assumptions, so this comes before [`Question::circuit`].
    pub fn weights(&self) -> Weights {
        let mut weights = Weights::of(&self.instance.problem);
        if self.instance.circuit.is_some() {
            self.assumptions.iter().for_each(|&lit| weights.assume(lit));
        }
        weights
    }

    /// As [`Question::weights`], for a job that needs the models to have probabilities.
    pub fn probabilities(&self) -> Result<Weights, Diagnostic> {
        let weights = self.weights();
        let Some(var) = weights.negative() else { return Ok(weights) };
        let message = format!(
            "variable {} has a negative weight, so models have no probabilities",
            var.positive()
        );
        Err(Diagnostic::new(message).help("--task mc ignores the weights"))
    }
}
