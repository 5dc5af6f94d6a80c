//! The writers of CNF, KNF and OPB. Each keeps the count of the problem.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use worlds_base::{Budget, Error};

use super::Task;
use crate::encoding::{Encoding, encode};
use crate::{Linear, Lit, Problem, Var};

/// The languages that a problem can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// DIMACS clauses.
    Cnf,
    /// Clauses and cardinality constraints.
    Knf,
    /// Linear inequalities.
    Opb,
}

/// Text gathered in blocks, since formatting one number at a time is slow.
pub(super) struct Lines<'a> {
    text: Vec<u8>,
    out: &'a mut dyn Write,
    budget: &'a Budget,
}

impl<'a> Lines<'a> {
    pub fn new(out: &'a mut dyn Write, budget: &'a Budget) -> Self {
        Lines { text: Vec::new(), out, budget }
    }

    #[inline]
    pub fn put(&mut self, text: &str) -> &mut Self {
        self.text.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    /// Writes each literal, with a space after it.
    pub fn literals(&mut self, lits: impl IntoIterator<Item = Lit>) -> &mut Self {
        for lit in lits {
            self.number(lit.to_dimacs()).put(" ");
        }
        self
    }

    /// Ends the line with `last`.
    #[inline]
    pub fn end(&mut self, last: &str) -> Result<(), Error> {
        self.put(last).put("\n");
        if self.text.len() >= 1 << 16 {
            self.budget.check()?;
            self.flush()?;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(&self.text)?;
        self.text.clear();
        Ok(())
    }

    /// Writes the task, the projection, the factor and the weights of a problem that has any.
    pub fn annotations(
        &mut self,
        problem: &Problem,
        mark: &str,
        weight_mark: &str,
    ) -> Result<(), Error> {
        if Task::of(problem) != Task::default() {
            self.put(mark).end(&format!("t {}", Task::of(problem)))?;
        }
        if let Some(shown) = problem.projection() {
            self.put(mark)
                .put("p show ")
                .literals(shown.iter().map(|var| var.positive()))
                .end("0")?;
        }
        if !problem.factor().is_one() {
            self.put(mark).end(&format!("MUST MULTIPLY BY {} 0", problem.factor()))?;
        }
        for (var, on, off) in problem.weights() {
            for (lit, weight) in [(var.positive(), on), (var.negative(), off)] {
                self.put(mark).put(weight_mark).literals([lit]).end(&format!("{weight} 0"))?;
            }
        }
        Ok(())
    }

    /// Writes `Σ terms ≥ bound` over positive literals, which every reader of OPB takes.
    fn inequality(
        &mut self,
        terms: impl Iterator<Item = (i64, Lit)>,
        mut bound: i64,
    ) -> Result<(), Error> {
        for (coefficient, lit) in terms {
            bound -= if lit.is_positive() { 0 } else { coefficient };
            self.put(if lit.is_positive() { "+" } else { "-" }).number(coefficient);
            self.put(" x").number(lit.var().index() + 1).put(" ");
        }
        self.put(">= ").number(bound).end(" ;")
    }
}

/// Writes `problem`, with a comment line for each of `comments`. The linear constraints that the
/// syntax lacks are written in `encoding`, over further variables that they define.
pub fn write(
    problem: &Problem,
    syntax: Syntax,
    encoding: Encoding,
    comments: impl IntoIterator<Item = impl Display>,
    out: &mut dyn Write,
    budget: &Budget,
) -> Result<(), Error> {
    let is_native = |linear: &Linear| match syntax {
        Syntax::Cnf => false,
        Syntax::Knf => linear.is_cardinality() && linear.gate().is_none(),
        Syntax::Opb => true,
    };
    let problem = match problem.linears().iter().all(is_native) {
        true => Cow::Borrowed(problem),
        false => Cow::Owned(encode(problem, encoding, is_native, budget)?),
    };
    // Some tools refuse the empty clause, so it is written as two that clash.
    let clash = [Var::new(0).positive(), Var::new(0).negative()];
    let is_refuted = problem.clauses().any(<[Lit]>::is_empty);
    let clauses = problem.clauses().filter(|clause| !clause.is_empty());
    let clauses = clauses.chain(clash.chunks(1).filter(|_| is_refuted));
    let variables = problem.variables().max(usize::from(is_refuted));
    let gates = problem.linears().iter().filter_map(Linear::gate).count();
    let constraints = clauses.clone().count() + problem.linears().len() + gates;

    let mut lines = Lines::new(out, budget);
    lines.end(&match syntax {
        Syntax::Cnf => format!("p cnf {variables} {constraints}"),
        Syntax::Knf => format!("p knf {variables} {constraints}"),
        Syntax::Opb => format!("* #variable= {variables} #constraint= {constraints}"),
    })?;
    let (mark, weight_mark) =
        if syntax == Syntax::Opb { ("* ", "w ") } else { ("c ", "p weight ") };
    for comment in comments {
        lines.put(mark).end(&comment.to_string().replace(['\n', '\r'], " "))?;
    }
    lines.annotations(&problem, mark, weight_mark)?;
    for clause in clauses {
        match syntax {
            Syntax::Opb => lines.inequality(clause.iter().map(|&lit| (1, lit)), 1)?,
            _ => lines.literals(clause.iter().copied()).end("0")?,
        }
    }
    for linear in problem.linears() {
        let (terms, bound) = (linear.terms().iter().copied(), linear.bound());
        if syntax == Syntax::Knf {
            lines.put("k ").number(bound).put(" ").literals(terms.map(|term| term.1)).end("0")?;
            continue;
        }
        lines.inequality(terms.clone().chain(linear.gate().map(|gate| (bound, !gate))), bound)?;
        if let Some(gate) = linear.gate() {
            let opposite = linear.total() - bound + 1;
            let negated = terms.map(|(coefficient, lit)| (coefficient, !lit));
            lines.inequality(negated.chain([(opposite, gate)]), opposite)?;
        }
    }
    Ok(lines.flush()?)
}
