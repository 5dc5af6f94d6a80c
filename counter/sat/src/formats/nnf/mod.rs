//! Circuits, as c2d and d4 write them.

mod c2d;
mod carrier;
mod d4;
mod write;

pub use write::{Layout, write_circuit};

use std::cell::OnceCell;

use worlds_base::{Budget, Diagnostic, Error, Source};

use super::annotations::Annotations;
use super::instance::{Instance, Origin, Reading};
use super::scanner::Scanner;
use crate::{Node, Problem, Var};

struct Reader<'a> {
    source: &'a Source,
    line: Scanner<'a>,
    annotations: Annotations<'a>,
    budget: &'a Budget,
    /// Holds the text of the carrier, which `annotations` points into.
    carried: &'a OnceCell<Source>,
    /// The origin of each node of the builder.
    origins: Vec<Origin>,
}

pub(super) fn read(source: &Source, reading: &Reading, budget: &Budget) -> Result<Instance, Error> {
    let (line, origins) = (Scanner::new(source), vec![Origin::default(); 2]);
    let (annotations, carried) = (Annotations::default(), &OnceCell::new());
    let mut reader = Reader { source, line, annotations, budget, carried, origins };
    if !reader.next_line()? {
        return Err(Diagnostic::new(format!("{} holds no circuit", source.name())).into());
    }
    let (builder, root) =
        if reader.line.eat("nnf") { reader.c2d()? } else { reader.d4(reading.variables)? };
    let Reader { annotations, mut origins, .. } = reader;
    let circuit = builder.finish_with(root, |old, new| origins[new.index()] = origins[old.index()]);
    let instance = annotations.apply(Problem::new(circuit.variables()), source, reading, budget)?;
    if let Some(lit) = circuit.literals().iter().find(|lit| !instance.problem.is_shown(lit.var())) {
        let var = lit.var().positive();
        return Err(Diagnostic::new(format!(
            "the circuit mentions variable {var}, which is not shown"
        ))
        .help("a circuit cannot be projected afterwards: compile the formula with its projection")
        .into());
    }
    Ok(Instance { circuit: Some(circuit), origins, ..instance })
}

impl Reader<'_> {
    /// Moves to the next line that is not a comment.
    fn next_line(&mut self) -> Result<bool, Error> {
        while self.line.next_line() {
            self.line.check(self.budget)?;
            if self.line.peek() != Some(b'c') {
                return Ok(true);
            }
            self.line.word();
            self.annotations.comment(&mut self.line)?;
        }
        Ok(false)
    }

    /// Reads the annotations that these children spell, and says whether they spell any.
    fn carrier(&mut self, children: impl Iterator<Item = usize>) -> Result<bool, Error> {
        let Some(text) = carrier::read(children, self.source) else { return Ok(false) };
        self.annotations.read_all(self.carried.get_or_init(|| text), self.budget)?;
        Ok(true)
    }

    fn record(&mut self, node: Node, offset: usize, decided: Option<Var>) -> Node {
        if node.index() == self.origins.len() {
            self.origins.push(Origin::new(offset, decided));
        }
        node
    }
}
