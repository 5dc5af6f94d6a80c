//! A formula that has been compiled, so that further questions take linear time.

use std::io::Write;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use worlds_base::{Diagnostic, Error};
use worlds_counter::formats::{Layout, write_circuit};

use super::Formula;

/// A formula as a decision-DNNF circuit. It dereferences to a [`Formula`] whose counts, marginals
/// and samples take time linear in the circuit, under any assumptions.
#[derive(Clone, Debug)]
pub struct Circuit {
    formula: Formula,
    seconds: f64,
}

impl Formula {
    /// Compiles the formula, or its projection if it has one.
    pub fn compile(&self) -> Result<Circuit, Error> {
        if self.circuit.is_some() && !self.assumptions.is_empty() {
            let error = Diagnostic::new("a circuit cannot be compiled again under assumptions");
            return Err(error.help("it can be counted and sampled under them as it is").into());
        } else if self.circuit.is_some() {
            return Ok(Circuit { formula: self.clone(), seconds: 0.0 });
        }
        self.run(|formula, budget| {
            budget.report("compiling");
            let start = Instant::now();
            let circuit = Some(Arc::new(worlds_counter::compile(&formula.constraints(), budget)?));
            let formula = Formula { circuit, assumptions: Vec::new(), ..formula.clone() };
            Ok(Circuit { formula, seconds: start.elapsed().as_secs_f64() })
        })
    }
}

/// The size of a circuit, and the time that it took to compile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compilation {
    /// The number of variables, with any that a reader or the grounder added.
    pub variables: usize,
    /// The number of AND and OR gates.
    pub gates: usize,
    /// The number of edges, to gates and to literals.
    pub edges: usize,
    /// The time that compiling took, without reading or writing.
    pub seconds: f64,
}

impl Circuit {
    /// Its size, and the time that it took to compile.
    pub fn compilation(&self) -> Compilation {
        let (circuit, seconds) = (self.gates(), self.seconds);
        let (variables, gates, edges) = (circuit.variables(), circuit.gates(), circuit.edges());
        Compilation { variables, gates, edges, seconds }
    }

    /// Writes it as an `.nnf` file, with its weights and projection.
    pub fn write(&self, layout: Layout, out: &mut dyn Write) -> Result<(), Error> {
        self.warn_of_factor();
        write_circuit(self.gates(), &self.problem, layout, out, &self.session.budget())
    }

    fn gates(&self) -> &worlds_counter::Circuit {
        self.circuit.as_ref().expect("only a formula that is a circuit is wrapped in this type")
    }
}

impl Deref for Circuit {
    type Target = Formula;

    fn deref(&self) -> &Formula {
        &self.formula
    }
}
