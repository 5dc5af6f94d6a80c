//! A formula that has been compiled, so that further questions take linear time.

use std::io::Write;
use std::ops::Deref;
use std::sync::Arc;

use worlds_base::{Diagnostic, Error};
use worlds_counter::formats::{Layout, write_circuit};

use super::Formula;

/// A formula as a decision-DNNF circuit. It dereferences to a [`Formula`] whose counts, marginals
/// and samples take time linear in the circuit, under any assumptions.
#[derive(Clone, Debug)]
pub struct Circuit(Formula);

impl Formula {
    /// Compiles the formula, or its projection if it has one.
    pub fn compile(&self) -> Result<Circuit, Error> {
        if self.circuit.is_some() && !self.assumptions.is_empty() {
            let error = Diagnostic::new("a circuit cannot be compiled again under assumptions");
            return Err(error.help("it can be counted and sampled under them as it is").into());
        } else if self.circuit.is_some() {
            return Ok(Circuit(self.clone()));
        }
        self.run(|formula, budget| {
            budget.report("compiling");
            let circuit = Some(Arc::new(worlds_counter::compile(&formula.constraints(), budget)?));
            Ok(Circuit(Formula { circuit, assumptions: Vec::new(), ..formula.clone() }))
        })
    }
}

impl Circuit {
    /// The number of variables, with any that the reader added.
    pub fn variables(&self) -> usize {
        self.gates().variables()
    }

    /// The number of edges, to gates and to literals.
    pub fn edges(&self) -> usize {
        self.gates().edges()
    }

    /// Writes it as an `.nnf` file, with its weights and projection as comments.
    pub fn write(&self, layout: Layout, out: &mut dyn Write) -> Result<(), Error> {
        write_circuit(self.gates(), &self.problem, layout, out, &self.session.budget())
    }

    fn gates(&self) -> &worlds_counter::Circuit {
        self.circuit.as_ref().expect("only a formula that is a circuit is wrapped in this type")
    }
}

impl Deref for Circuit {
    type Target = Formula;

    fn deref(&self) -> &Formula {
        &self.0
    }
}
