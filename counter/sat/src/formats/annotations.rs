//! The lines that say what to count: the task, the projection and the weights.

use std::collections::BTreeMap;

use dashu::rational::RBig;
use worlds_base::number::parse_rational;
use worlds_base::{Budget, Diagnostic, Error, Source};

use super::scanner::Scanner;
use super::{Ind, Instance, MAX_VARIABLES, Reading, Task};
use crate::{Lit, Problem, Var};

/// What a literal weighs when only its negation has a line.
#[derive(Clone, Copy, PartialEq)]
enum Otherwise {
    /// One minus the negation's weight.
    Complement,
    One,
    Unknown,
}

struct Weight<'a> {
    value: RBig,
    otherwise: Otherwise,
    place: Scanner<'a>,
}

/// The annotations met so far. They may come before the number of variables is known.
#[derive(Default)]
pub(super) struct Annotations<'a> {
    task: Option<Task>,
    shown: Option<Vec<Var>>,
    ind: Option<Vec<Var>>,
    weights: BTreeMap<Lit, Weight<'a>>,
    /// Whether some weight is in Cachet's style. Plain benchmark sets keep those lines, and other
    /// counters skip them.
    cachet: bool,
    highest: Option<(Var, Scanner<'a>)>,
    /// Whether the header is `p wcnf`, as in the competition of 2020.
    pub wcnf: bool,
    /// Whether the file is OPB, where `ind` is PBCount's word for the projection.
    pub opb: bool,
    pub notes: Vec<String>,
}

impl<'a> Annotations<'a> {
    /// The annotations of a text, with all its other lines skipped.
    fn of(source: &'a Source, budget: &Budget) -> Result<Self, Error> {
        let (mut line, mut annotations) = (Scanner::new(source), Self::default());
        while line.next_line() {
            line.check(budget)?;
            match line.word() {
                Some("c" | "*") => annotations.comment(&mut line)?,
                Some("w") => annotations.bare_weight(&mut line)?,
                Some("p") => annotations.wcnf = line.word() == Some("wcnf"),
                _ => {}
            }
            line.skip_line();
        }
        if annotations.weights.is_empty() {
            return Err(Diagnostic::new(format!("{} holds no weights", source.name()))
                .help("write a line such as `c p weight -3 0.25 0` for each literal")
                .into());
        }
        Ok(annotations)
    }

    pub fn has_weights(&self) -> bool {
        !self.weights.is_empty()
    }

    /// The number of variables needed to hold those that were named.
    pub fn variables(&self) -> usize {
        self.highest.as_ref().map_or(0, |(var, _)| var.index() + 1)
    }

    /// Reads the rest of a comment.
    pub fn comment(&mut self, line: &mut Scanner<'a>) -> Result<(), Diagnostic> {
        match line.word() {
            Some("t") => self.task(line)?,
            Some("ind") if line.peek().is_some_and(|byte| byte.is_ascii_digit()) => {
                let vars = self.variable_list(line)?;
                self.ind.get_or_insert_default().extend(vars);
            }
            Some("p") => match line.word() {
                Some("show") => self.show(line)?,
                Some("weight") => self.weight(line)?,
                _ => {}
            },
            Some("MUST") if line.word() == Some("MULTIPLY") => {
                self.notes
                    .push("the factor of the `c MUST MULTIPLY` comment is not applied".into());
            }
            _ => {}
        }
        line.skip_line();
        Ok(())
    }

    fn task(&mut self, line: &mut Scanner<'a>) -> Result<(), Diagnostic> {
        let name = line.word().unwrap_or_default();
        match name.parse() {
            Ok(task) if self.task.replace(task).is_some_and(|old| old != task) => {
                Err(line.error("an earlier line names another task"))
            }
            Err(known) if name.contains("mc") => Err(line.error("unknown task").help(known)),
            _ => Ok(()),
        }
    }

    /// Reads variables to project on.
    pub fn show(&mut self, line: &mut Scanner<'a>) -> Result<(), Diagnostic> {
        let vars = self.variable_list(line)?;
        self.shown.get_or_insert_default().extend(vars);
        Ok(())
    }

    fn variable_list(&mut self, line: &mut Scanner<'a>) -> Result<Vec<Var>, Diagnostic> {
        let mut vars = Vec::new();
        while line.peek().is_some() {
            match self.literal(line)? {
                Some(lit) if lit.is_positive() => vars.push(lit.var()),
                Some(_) => return Err(line.expected("a variable")),
                None => line.end_of_line()?,
            }
        }
        Ok(vars)
    }

    fn literal(&mut self, line: &mut Scanner<'a>) -> Result<Option<Lit>, Diagnostic> {
        let lit = line.literal(MAX_VARIABLES)?;
        if let Some(var) = lit.map(Lit::var).filter(|var| var.index() >= self.variables()) {
            self.highest = Some((var, line.clone()));
        }
        Ok(lit)
    }

    /// Reads `LIT W`, and says whether a closing 0 follows.
    fn weighted_literal(
        &mut self,
        line: &mut Scanner<'a>,
    ) -> Result<(Lit, Weight<'a>, bool), Diagnostic> {
        let lit = self.literal(line)?.ok_or_else(|| line.expected("a literal"))?;
        let word = line.word().ok_or_else(|| line.expected("a weight"))?;
        let value = parse_rational(word).map_err(|cause| line.error(cause))?;
        let weight = Weight { value, otherwise: Otherwise::Complement, place: line.clone() };
        let closed = line.peek().is_some();
        if closed && line.word() != Some("0") {
            return Err(line.expected("0 after the weight"));
        }
        line.end_of_line()?;
        Ok((lit, weight, closed))
    }

    /// Reads a weight as the competition has written it since 2021.
    pub fn weight(&mut self, line: &mut Scanner<'a>) -> Result<(), Diagnostic> {
        let (lit, weight, _) = self.weighted_literal(line)?;
        self.record(lit, weight)
    }

    /// Reads what follows a `w`: a weight of Cachet, or with a closing 0, of the 2020 competition.
    pub fn bare_weight(&mut self, line: &mut Scanner<'a>) -> Result<(), Diagnostic> {
        let (lit, mut weight, closed) = self.weighted_literal(line)?;
        self.cachet |= !self.wcnf && !closed;
        if self.wcnf {
            weight.otherwise = Otherwise::One;
        } else if closed {
            weight.otherwise = Otherwise::Unknown;
        } else if weight.value == RBig::NEG_ONE {
            (weight.value, weight.otherwise) = (RBig::ONE, Otherwise::One);
        }
        self.record(lit, weight)
    }

    fn record(&mut self, lit: Lit, weight: Weight<'a>) -> Result<(), Diagnostic> {
        if self.weights.get(&lit).is_some_and(|old| old.value != weight.value) {
            return Err(weight.place.error(format!("literal {lit} already has another weight")));
        }
        self.weights.insert(lit, weight);
        Ok(())
    }

    /// Puts the projection and the weights on `problem`, all of whose variables are the file's.
    pub fn apply(
        self,
        problem: Problem,
        source: &Source,
        reading: &'a Reading,
        budget: &Budget,
    ) -> Result<Instance, Error> {
        let mut all = self;
        if let Some(other) = &reading.weights {
            all.check_range(&problem)?;
            let other = Annotations::of(other, budget)?;
            let shown = other.shown.or(all.shown);
            let (ind, notes) = (other.ind.or(all.ind), all.notes);
            all = Annotations { task: None, shown, ind, notes, opb: all.opb, ..other };
        }
        all.settle(problem, source, reading, budget)
    }

    fn check_range(&self, problem: &Problem) -> Result<(), Diagnostic> {
        match &self.highest {
            Some((_, place)) if self.variables() > problem.variables() => {
                Err(place.unknown_variable(self.variables(), problem.variables()))
            }
            _ => Ok(()),
        }
    }

    fn settle(
        mut self,
        mut problem: Problem,
        source: &Source,
        reading: &Reading,
        budget: &Budget,
    ) -> Result<Instance, Error> {
        self.check_range(&problem)?;
        let variables = problem.variables();
        if reading.variables.is_some_and(|given| given != variables) {
            return Err(Diagnostic::new(format!("{} states {variables} variables", source.name()))
                .help("leave out --variables, which is for files that do not state the number")
                .into());
        }
        let named = reading.task.or(self.task);
        let projects = self.read_ind(named, reading);
        let weighted = self.has_weights() && (!self.cachet || reading.weights.is_some());
        let mut task = named.unwrap_or(Task { weighted, projected: self.shown.is_some() });
        task.projected |= projects;
        match self.shown.take() {
            Some(shown) if task.projected => problem.set_projection(shown),
            Some(_) => self.notes.push(format!("the task is {task}, so the projection is ignored")),
            None => {}
        }
        if task.weighted {
            if named.is_none() && reading.weights.is_none() {
                self.notes.push("the file's weights are used; --task mc ignores them".into());
            }
            weigh(self.weights, &mut problem, budget)?;
        } else if self.has_weights() {
            self.notes.push(format!(
                "the task is {task}, so the weights are ignored; --task wmc uses them"
            ));
        }
        let (notes, source) = (self.notes, source.clone());
        Ok(Instance { problem, circuit: None, task, variables, notes, source, origins: Vec::new() })
    }

    /// Decides what the `ind` lines name, and says whether that is a projection.
    fn read_ind(&mut self, task: Option<Task>, reading: &Reading) -> bool {
        let Some(ind) = self.ind.take() else { return false };
        let (mark, by_default) = match self.opb {
            true => ("*", task.is_none_or(|task| task.projected)),
            false => ("c", self.shown.is_none() && task.is_some_and(|task| task.projected)),
        };
        if !reading.ind.map_or(by_default, |ind| ind == Ind::Projection) {
            self.notes.push(format!(
                "`{mark} ind` is read as an independent support, which leaves the count as it is; \
                 --ind projection projects on it"
            ));
            return false;
        }
        self.notes.push(format!(
            "`{mark} ind` is read as the projection; --ind support counts without it"
        ));
        self.shown.get_or_insert_default().extend(ind);
        true
    }
}

/// Moves the weights to `problem`, and completes those of which only one literal has a line.
fn weigh(
    weights: BTreeMap<Lit, Weight>,
    problem: &mut Problem,
    budget: &Budget,
) -> Result<(), Error> {
    let (mut weights, mut previous) = (weights.into_iter().peekable(), None);
    while let Some((lit, Weight { value, otherwise, place })) = weights.next() {
        if weights.len().is_multiple_of(1 << 10) {
            budget.check()?;
        }
        let neighbours = [previous.replace(lit), weights.peek().map(|next| next.0)];
        if !neighbours.contains(&Some(!lit)) && otherwise != Otherwise::One {
            if otherwise == Otherwise::Unknown || value < RBig::ZERO || value > RBig::ONE {
                return Err(place
                    .error(format!("literal {lit} has a weight, and that of {} is ambiguous", !lit))
                    .help(format!("give literal {} a line of its own", !lit))
                    .into());
            }
            problem.set_weight(!lit, RBig::ONE - &value);
        }
        problem.set_weight(lit, value);
    }
    Ok(())
}
