//! The reader of linear pseudo-Boolean constraints, with PBCount's weights and projection.

use dashu::base::{BitTest, Sign};
use dashu::integer::IBig;
use worlds_base::{Budget, Diagnostic, Error, Source};

use super::annotations::Annotations;
use super::scanner::Scanner;
use super::{Instance, Reading};
use crate::gates::{Adder, ClauseAdder, ClauseSink};
use crate::tuning::{BYTES_PER_ADDER, MAX_DIGITS, MAX_VARIABLES};
use crate::{Lit, Problem, Var};

type Terms = Vec<(IBig, Lit)>;

struct Reader<'a> {
    line: Scanner<'a>,
    annotations: Annotations<'a>,
    problem: Problem,
    /// Whether the number of variables is known. If not, the problem grows as they are met.
    declared: bool,
    /// The number of constraints that the header announces, and the number read so far.
    announced: Option<usize>,
    found: usize,
    /// Whether each of the last two constraints ended with `;`.
    closed: [bool; 2],
    /// Inequalities past a machine word. They need variables of their own, so they are added last.
    large: Vec<(Terms, IBig)>,
}

pub(super) fn read(source: &Source, reading: &Reading, budget: &Budget) -> Result<Instance, Error> {
    let mut reader = Reader {
        line: Scanner::new(source),
        annotations: Annotations::default(),
        problem: Problem::new(reading.variables.unwrap_or(0)),
        declared: reading.variables.is_some(),
        announced: None,
        found: 0,
        closed: [false; 2],
        large: Vec::new(),
    };
    reader.annotations.opb = true;
    while reader.line.next_line() {
        reader.line.check(budget)?;
        if reader.line.eat("*") {
            reader.comment()?;
        } else if reader.line.eat("min:") || reader.line.eat("max:") {
            reader.objective()?;
        } else {
            reader.constraint()?;
        }
    }
    if !reader.declared {
        if reader.found == 0 {
            let message = format!("{} has no header and no constraint", source.name());
            return Err(Diagnostic::new(message)
                .help("begin with `* #variable= N #constraint= M`")
                .into());
        }
        reader.grow(reader.annotations.variables());
        let variables = reader.problem.variables();
        let note =
            format!("there is no `#variable=` header, so the variables are x1 to x{variables}");
        reader.annotations.notes.push(note);
    }
    let found = reader.found;
    if let Some(announced) = reader.announced.filter(|&announced| announced != found) {
        let note =
            format!("the number of constraints is {found}, not {announced} as the header says");
        reader.annotations.notes.push(note);
    } else if reader.closed == [true, false] {
        reader
            .annotations
            .notes
            .push("the last constraint has no `;`: is the file complete?".into());
    }
    let mut instance = reader.annotations.apply(reader.problem, source, reading, budget)?;
    for (terms, bound) in reader.large {
        let adders: usize = terms.iter().map(|term| term.0.bit_len()).sum();
        budget.reserve(adders as u64 * BYTES_PER_ADDER)?;
        budget.check()?;
        let holds = ClauseAdder(&mut instance.problem).inequality(terms, bound);
        instance.problem.require([holds]);
    }
    Ok(instance)
}

impl Reader<'_> {
    fn grow(&mut self, variables: usize) {
        while self.problem.variables() < variables {
            self.problem.new_var();
        }
    }

    fn comment(&mut self) -> Result<(), Diagnostic> {
        let mut ahead = self.line.clone();
        if ahead.eat("#variable=") {
            if self.found > 0 {
                return Err(ahead.error("the header must come before the constraints"));
            }
            (self.problem, self.declared) = (Problem::new(ahead.variable_count()?), true);
            self.announced = ahead.eat("#constraint=").then(|| ahead.natural("").ok()).flatten();
        } else {
            self.annotations.opb_comment(&mut self.line)?;
        }
        self.line.skip_line();
        Ok(())
    }

    fn objective(&mut self) -> Result<(), Diagnostic> {
        self.terms(true)?;
        self.annotations.notes.push("the objective plays no part in a count".into());
        self.semicolon().map(drop)
    }

    /// Ends a statement, and says whether it had its `;`.
    fn semicolon(&mut self) -> Result<bool, Diagnostic> {
        if self.line.eat(";") { Ok(true) } else { self.line.end_of_line().map(|()| false) }
    }

    fn constraint(&mut self) -> Result<(), Diagnostic> {
        let terms = self.terms(false)?;
        // The bounds from below and from above, as steps away from the number written.
        let (lower, upper) = match self.line.take(|c| "<>=≤≥!≠".contains(c)) {
            ">=" | "≥" => (Some(0), None),
            ">" => (Some(1), None),
            "<=" | "≤" => (None, Some(0)),
            "<" => (None, Some(1)),
            "=" | "==" => (Some(0), Some(0)),
            "" => return Err(self.line.expected_next("a term, `>=`, `<=` or `=`")),
            _ => return Err(self.line.expected("`>=`, `<=` or `=`")),
        };
        self.line.next_line();
        let sign = self.sign();
        let bound = self.digits()?.ok_or_else(|| self.line.expected_next("an integer"))? * sign;
        self.closed = [self.closed[1], self.semicolon()?];
        self.found += 1;
        if let Some(step) = upper {
            self.add(
                terms.iter().map(|(coefficient, lit)| (-coefficient, *lit)).collect(),
                step - &bound,
            );
        }
        if let Some(step) = lower {
            self.add(terms, bound + step);
        }
        Ok(())
    }

    fn add(&mut self, terms: Terms, bound: IBig) {
        let narrow = |(coefficient, lit): &(IBig, Lit)| Some((coefficient.try_into().ok()?, *lit));
        let small: Option<Vec<(i64, Lit)>> = terms.iter().map(narrow).collect();
        let small = small.zip(i64::try_from(&bound).ok());
        if small.is_none_or(|(terms, bound)| self.problem.add_linear(terms, bound).is_err()) {
            self.large.push((terms, bound));
        }
    }

    /// Reads terms, which may run over several lines, for as long as they come. Products are
    /// refused unless the terms are to be ignored.
    fn terms(&mut self, are_ignored: bool) -> Result<Terms, Diagnostic> {
        let mut terms = Terms::new();
        while self.line.next_line() {
            let start = self.line.offset();
            let (sign, digits) = (self.sign(), self.digits()?);
            let bare = self.line.offset() == start;
            let negated = self.line.eat("~") || self.line.eat("¬");
            if !self.line.eat("x") {
                if bare && !negated {
                    break;
                }
                return Err(self.line.expected_next("a variable such as `x1`"));
            }
            let var = self.variable()?;
            if bare && !terms.is_empty() && !are_ignored {
                return Err(self
                    .line
                    .error("products of variables are not supported")
                    .help("for a sum, give each variable a coefficient, as in `+1 x1 +1 x2`"));
            }
            terms.push((digits.unwrap_or(IBig::ONE) * sign, var.lit(!negated)));
        }
        Ok(terms)
    }

    fn variable(&mut self) -> Result<Var, Diagnostic> {
        let number =
            self.line.take(|c| c.is_alphanumeric()).parse().ok().filter(|&number| number > 0);
        let number =
            number.ok_or_else(|| self.line.expected("the number of a variable, from 1"))?;
        if !self.declared && number <= MAX_VARIABLES {
            self.grow(number);
        }
        if number > self.problem.variables() {
            return Err(self.line.unknown_variable(number, self.problem.variables()));
        }
        Ok(Var::new(number - 1))
    }

    fn sign(&mut self) -> Sign {
        if !self.line.eat("+") && (self.line.eat("-") || self.line.eat("−")) {
            Sign::Negative
        } else {
            Sign::Positive
        }
    }

    fn digits(&mut self) -> Result<Option<IBig>, Diagnostic> {
        match self.line.take(|c| c.is_ascii_digit() || c == '.' || c == ',') {
            "" => Ok(None),
            digits if digits.len() > MAX_DIGITS => Err(self
                .line
                .error(format!("this number is past the limit of {MAX_DIGITS} digits"))),
            digits => digits.parse().map(Some).map_err(|_| self.line.expected("an integer")),
        }
    }
}
