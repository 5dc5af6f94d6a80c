//! The reader of DIMACS CNF, with CryptoMiniSat's XOR lines and the cardinality lines of KNF.

use std::mem::take;

use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error, Source};

use super::annotations::Annotations;
use super::scanner::Scanner;
use super::{Instance, Reading};
use crate::{Lit, Problem};

struct Reader<'a> {
    line: Scanner<'a>,
    annotations: Annotations<'a>,
    problem: Problem,
    /// The number of constraints that the header announced, once it is read.
    announced: Option<usize>,
    found: usize,
    /// The open constraint: its literals, and its bound if it began with `k`.
    lits: Vec<Lit>,
    bound: Option<(i64, Scanner<'a>)>,
    /// Whether the open constraint began with `x`.
    is_xor: bool,
    /// The XOR lines. Long ones need variables of their own, so they are added last.
    xors: Vec<Vec<Lit>>,
}

pub(super) fn read(source: &Source, reading: &Reading, budget: &Budget) -> Result<Instance, Error> {
    let mut reader = Reader {
        line: Scanner::new(source),
        annotations: Annotations::default(),
        problem: Problem::new(0),
        announced: None,
        found: 0,
        lits: Vec::new(),
        bound: None,
        is_xor: false,
        xors: Vec::new(),
    };
    while reader.line.next_line() {
        reader.line.check(budget)?;
        match reader.line.peek() {
            Some(b'%') => break,
            Some(b'A'..=b'z') => reader.directive()?,
            _ => reader.literal()?,
        }
    }
    if reader.is_open() {
        reader.close()?;
    }
    let Reader { mut annotations, problem, announced, found, xors, .. } = reader;
    let Some(announced) = announced else {
        return Err(Diagnostic::new(format!("{} has no header", source.name()))
            .help(HEADER)
            .into());
    };
    if annotations.wcnf && !annotations.has_weights() {
        let message =
            format!("{} has the header `p wcnf` and no `w` lines, like MaxSAT", source.name());
        return Err(Diagnostic::new(message)
            .help("if its lines are plain clauses, write `p cnf`")
            .into());
    }
    if announced != found {
        annotations
            .notes
            .push(format!("the number of clauses is {found}, not {announced} as the header says"));
    }
    let mut instance = annotations.apply(problem, source, reading, budget)?;
    for xor in xors {
        budget.check()?;
        instance.problem.add_xor(xor);
    }
    Ok(instance)
}

const HEADER: &str = "put a line `p cnf VARIABLES CLAUSES` before the clauses";

impl Reader<'_> {
    fn is_open(&self) -> bool {
        !self.lits.is_empty() || self.bound.is_some() || self.is_xor
    }

    #[inline]
    fn literal(&mut self) -> Result<(), Diagnostic> {
        if self.announced.is_none() {
            return Err(self.line.expected_next("the header").help(HEADER));
        }
        match self.line.literal(self.problem.variables())? {
            Some(lit) => self.lits.push(lit),
            None => self.close()?,
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), Diagnostic> {
        self.found += 1;
        if take(&mut self.is_xor) {
            self.xors.push(take(&mut self.lits));
            return Ok(());
        }
        let Some((bound, place)) = self.bound.take() else {
            self.problem.add_clause(self.lits.drain(..));
            return Ok(());
        };
        self.lits.sort_unstable();
        if let Some((lit, _)) = self.lits.iter().tuple_windows().find(|(a, b)| a.var() == b.var()) {
            let var = lit.var().positive();
            return Err(place
                .error(format!("this `k` line mentions variable {var} twice"))
                .help("to count a literal twice, use the OPB format"));
        }
        self.problem.add_at_least(self.lits.drain(..), bound.max(0) as usize);
        Ok(())
    }

    fn directive(&mut self) -> Result<(), Diagnostic> {
        let (is_open, line) = (self.is_open(), &mut self.line);
        // The first literal of an XOR may follow the `x` without a blank.
        let word = if line.eat("x") { "x" } else { line.word().unwrap_or_default() };
        match word {
            "c" => self.annotations.comment(line),
            word if word.starts_with(['c', 'C']) => {
                line.skip_line();
                Ok(())
            }
            "p" => self.header(),
            "w" => self.annotations.bare_weight(line),
            "vp" => self.annotations.show(line),
            "k" | "x" if is_open => {
                Err(line.error("the constraint before this one has no closing 0"))
            }
            "k" if self.announced.is_some() => {
                self.bound = Some((line.integer("a bound")?, line.clone()));
                Ok(())
            }
            "e" | "a" | "r" => Err(line
                .error("quantifier lines make this a QBF or stochastic SAT problem, not a count")
                .help("to count the models of its clauses, remove the `e`, `a` and `r` lines")),
            "x" if self.announced.is_some() => {
                self.is_xor = true;
                Ok(())
            }
            _ if self.announced.is_none() => Err(line.expected("the header").help(HEADER)),
            _ => Err(line.expected("a literal")),
        }
    }

    fn header(&mut self) -> Result<(), Diagnostic> {
        let line = &mut self.line;
        let Some(kind @ ("cnf" | "knf" | "wcnf" | "pcnf")) = line.word() else {
            return Err(line.expected("`cnf` or `knf`"));
        };
        let variables = line.variable_count()?;
        if self.announced.is_none() {
            self.problem = Problem::new(variables);
        } else if variables != self.problem.variables() {
            return Err(line.error("an earlier header has another number of variables"));
        }
        self.announced = Some(line.natural("the number of clauses")?);
        self.annotations.wcnf = kind == "wcnf";
        match kind {
            "wcnf" if line.word().is_some() => {
                Err(line.error("this is the header of a MaxSAT problem"))
            }
            // A third number is the size of the projection, which other lines list.
            _ if line.peek().is_some() => {
                line.natural("the number of shown variables")?;
                line.end_of_line()
            }
            _ => Ok(()),
        }
    }
}
