//! `count`, `compile`, `sample` and `check` for CNF, KNF, OPB and circuit files.

mod answer;
mod input;

pub use answer::{Answer, or_unknown};
pub use input::Input;

use std::io::{self, Write};
use std::path::Path;

use clap::ValueEnum;
use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use worlds_base::{Budget, Diagnostic, Error, Source, Stop, Wide, write_file};
use worlds_counter::circuit::{Distribution, Weights};
use worlds_counter::formats::{self, Task};
use worlds_counter::{Circuit, Lit, Problem, compile_extended};
use worlds_ground::Share;

use crate::session::Session;

/// The formats that a circuit is written in.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Layout {
    /// A header, then a line for each node
    #[default]
    C2d,
    /// Lines for nodes, and for arcs that carry literals
    D4,
}

/// Prints the count of a file, with the marginals if they are asked for.
pub fn count(
    session: &Session,
    source: &Source,
    input: &Input,
    marginals: bool,
    share: Option<Share>,
) -> Result<(), Error> {
    or_unknown(session, || {
        let mut question = input.read(session, source, None)?;
        if let Some(Share { index, of }) = share {
            if question.instance.circuit.is_some() {
                return Err(
                    Diagnostic::new("a circuit is counted at once, and has no shares").into()
                );
            }
            question.instance.problem.keep_share(index, of);
        }
        let (task, notes) = (question.instance.task, question.instance.notes.clone());
        if !marginals && question.instance.circuit.is_none() {
            let count = worlds_counter::count(&question.instance.problem, &session.budget)?;
            return Ok(Answer { notes, ..Answer::new(count.value, count.satisfiable, task) });
        }
        let weights = if marginals { question.probabilities()? } else { question.weights() };
        let circuit = question.circuit(compile_extended, &session.budget)?;
        let value = circuit.count(&weights, &session.budget)?;
        let mut marginals = marginals.then(|| vec![None; question.instance.variables]);
        if let Some(all) = &mut marginals
            && let Some(mut distribution) = distribution(&circuit, &weights, &session.budget)?
        {
            let known = distribution.marginals().collect_vec();
            question.shown().for_each(|var| all[var.index()] = Some(known[var.index()]));
        }
        let satisfiable = circuit.is_satisfiable(&question.assumptions);
        Ok(Answer { notes, marginals, ..Answer::new(value, satisfiable, task) })
    })
}

/// The distribution of a circuit's models, unless they weigh nothing.
fn distribution<'a>(
    circuit: &'a Circuit,
    weights: &Weights,
    budget: &Budget,
) -> Result<Option<Distribution<'a>>, Stop> {
    budget.reserve(Distribution::<Wide>::bytes(circuit))?;
    let mut distribution: Distribution = Distribution::new(circuit);
    Ok((!distribution.weigh(|var| weights.rounded(var)).is_zero()).then_some(distribution))
}

/// Compiles a file, or converts a circuit to another layout.
pub fn compile(
    session: &Session,
    source: &Source,
    input: &Input,
    layout: Layout,
    output: Option<&Path>,
) -> Result<(), Error> {
    let mut question = input.read(session, source, output)?;
    question.show_notes(session);
    if question.instance.circuit.is_some() && !question.assumptions.is_empty() {
        let error = Diagnostic::new("a circuit cannot be compiled again under assumptions");
        return Err(error.help("give --assume to `count` or `sample` instead").into());
    }
    let circuit = question.circuit(worlds_counter::compile, &session.budget)?;
    write_circuit(session, &circuit, &question.instance.problem, layout, output)
}

/// Writes the circuit that `problem` was compiled to, to a file or to standard output.
pub fn write_circuit(
    session: &Session,
    circuit: &Circuit,
    problem: &Problem,
    layout: Layout,
    output: Option<&Path>,
) -> Result<(), Error> {
    let layout = match layout {
        Layout::C2d => formats::Layout::C2d,
        Layout::D4 => formats::Layout::D4,
    };
    let write = |out: &mut dyn Write| {
        formats::write_circuit(circuit, problem, layout, out, &session.budget)
    };
    let Some(path) = output.filter(|&path| path != "-") else { return session.print(write) };
    write_file(path, write)?;
    let (variables, edges) = (circuit.variables(), circuit.edges());
    if session.options.json {
        return session.print_json(
            &json!({"output": path.to_string_lossy(), "variables": variables, "edges": edges}),
        );
    }
    session.note(format!("wrote {}: {variables} variables, {edges} edges", path.display()));
    Ok(())
}

/// Prints models of a file, each drawn in proportion to its weight.
pub fn sample(
    session: &Session,
    source: &Source,
    input: &Input,
    count: usize,
    seed: u64,
) -> Result<(), Error> {
    let mut question = input.read(session, source, None)?;
    question.show_notes(session);
    let weights = question.probabilities()?;
    let circuit = question.circuit(compile_extended, &session.budget)?;
    let distribution = distribution(&circuit, &weights, &session.budget)?;
    if distribution.is_none() {
        session.note("there is no model of positive weight to draw");
    }
    let shown = question.shown().collect_vec();
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let json = session.options.json;
    session.print(|out| {
        let mut outcome = Ok(());
        out.write_all(if json { b"{\"samples\":[" } else { b"" })?;
        for (distribution, index) in distribution.iter().cartesian_product(0..count) {
            outcome = session.budget.check();
            if outcome.is_err() {
                break;
            }
            let model = distribution.sample(&mut random);
            let lits = shown.iter().map(|var| var.lit(model[var.index()]));
            if json {
                out.write_all(if index == 0 { b"" } else { b"," })?;
                let numbers = lits.map(Lit::to_dimacs).collect_vec();
                out.write_all(&serde_json::to_vec(&numbers).map_err(io::Error::from)?)?;
            } else {
                formats::write_model(lits, out)?;
            }
        }
        out.write_all(if json { b"]}\n" } else { b"" })?;
        out.flush()?;
        Ok(outcome?)
    })
}

/// Reads a file, verifies it if it is a circuit, and says what it holds.
pub fn check(session: &Session, source: &Source, input: &Input) -> Result<(), Error> {
    let instance = input.parse(session, source, None)?;
    instance.verify(&session.budget)?;
    let problem = &instance.problem;
    let mut sizes = vec![("variables", instance.variables)];
    match &instance.circuit {
        Some(circuit) => sizes.push(("edges", circuit.edges())),
        None => sizes.extend([
            ("clauses", problem.clauses().len()),
            ("linear_constraints", problem.linears().len()),
        ]),
    }
    sizes.extend(problem.projection().map(|shown| ("shown_variables", shown.len())));
    if Task::of(problem).weighted {
        sizes.push(("weighted_variables", problem.weights().len()));
    }
    let kind = if instance.circuit.is_some() { "decision-DNNF" } else { "formula" };
    if session.options.json {
        let mut document =
            json!({"kind": kind, "task": instance.task.to_string(), "notes": instance.notes});
        sizes.iter().for_each(|&(name, size)| document[name] = size.into());
        return session.print_json(&document);
    }
    session.print(|out| {
        writeln!(out, "{} is a valid {kind}, for the task {}", source.name(), instance.task)?;
        sizes
            .iter()
            .try_for_each(|(name, size)| writeln!(out, "  {}: {size}", name.replace('_', " ")))?;
        Ok(instance.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?)
    })
}
