//! The lines that say what to count: the task, the projection, the weights and a factor.

use std::collections::BTreeMap;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::number::parse_rational;
use worlds_base::{Budget, Diagnostic, Error, Source};

use super::instance::{Ind, Instance, Reading, Task, is_count};
use super::scanner::Scanner;
use crate::tuning::MAX_VARIABLES;
use crate::{Lit, Problem, Var};

/// What a literal weighs when only its negation has a line.
#[derive(Clone, Copy, PartialEq)]
enum Otherwise {
    /// One minus the negation's weight.
    Complement,
    /// PBCount's rule: the complement of a weight below 1, and otherwise 1.
    ComplementOrOne,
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
    /// The numbers of miniC2D's `c weights` line, and the place of its last word.
    weight_list: Option<(Vec<RBig>, Scanner<'a>)>,
    factor: Option<(RBig, Scanner<'a>)>,
    /// The number of variables, as one of our own circuits states it.
    pub stated_variables: Option<usize>,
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
    /// Reads the annotations of a text, and skips all its other lines.
    pub fn read_all(&mut self, source: &'a Source, budget: &Budget) -> Result<(), Error> {
        let mut line = Scanner::new(source);
        while line.next_line() {
            line.check(budget)?;
            match line.word() {
                Some("c") => self.comment(&mut line)?,
                Some("*") => self.opb_comment(&mut line)?,
                Some("w") => self.bare_weight(&mut line)?,
                Some("p") => self.wcnf = line.word() == Some("wcnf"),
                _ => {}
            }
            line.skip_line();
        }
        Ok(())
    }

    /// The annotations of a file of weights.
    fn of(source: &'a Source, budget: &Budget) -> Result<Self, Error> {
        let mut annotations = Self::default();
        annotations.read_all(source, budget)?;
        if !annotations.has_weights() {
            return Err(Diagnostic::new(format!("{} holds no weights", source.name()))
                .help("write a line such as `c p weight -3 0.25 0` for each literal")
                .into());
        }
        Ok(annotations)
    }

    pub fn has_weights(&self) -> bool {
        !self.weights.is_empty() || self.weight_list.is_some()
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
                Some("weight") => self.weight(line, Otherwise::Complement)?,
                Some("variables") => self.stated_variables = line.variable_count().ok(),
                _ => {}
            },
            Some("weights") => self.weight_list(line)?,
            Some("MUST") if line.word() == Some("MULTIPLY") => self.factor(line)?,
            _ => {}
        }
        line.skip_line();
        Ok(())
    }

    /// Reads the rest of a comment of OPB, where PBCount writes a weight as `* w LIT W`.
    pub fn opb_comment(&mut self, line: &mut Scanner<'a>) -> Result<(), Diagnostic> {
        let mut ahead = line.clone();
        if ahead.word() != Some("w") || ahead.clone().integer("").is_err() {
            return self.comment(line);
        }
        line.skip_line();
        self.weight(&mut ahead, Otherwise::ComplementOrOne)
    }

    /// Reads the rest of `c MUST MULTIPLY BY F`, which the preprocessor Arjun writes. `F` is a number
    /// or a power such as `2**10`.
    fn factor(&mut self, line: &mut Scanner<'a>) -> Result<(), Diagnostic> {
        if line.word() != Some("BY") {
            return Err(line.expected("`BY` and a factor"));
        }
        let (factor, place, _) = number(line, "factor")?;
        if self.factor.is_some() {
            return Err(place.error("an earlier line already gives a factor"));
        }
        self.factor = Some((factor, place));
        Ok(())
    }

    /// Reads the rest of miniC2D's `c weights P1 N1 P2 N2 …`, unless the comment is prose.
    fn weight_list(&mut self, line: &mut Scanner<'a>) -> Result<(), Diagnostic> {
        let (mut numbers, mut place) = (Vec::new(), line.clone());
        while let Some(word) = line.word() {
            let Ok(number) = parse_rational(word) else {
                let note =
                    "the `c weights` line holds more than numbers, so it is read as a comment";
                self.notes.extend((!numbers.is_empty()).then(|| note.into()));
                return Ok(());
            };
            numbers.push(number);
            place = line.clone();
        }
        if !numbers.is_empty() && self.weight_list.replace((numbers, place.clone())).is_some() {
            return Err(place.error("an earlier `c weights` line already lists the weights"));
        }
        Ok(())
    }

    /// Gives the literals 1, -1, 2, -2 and so on the numbers of the `c weights` line.
    fn record_list(&mut self, variables: usize) -> Result<(), Diagnostic> {
        let Some((numbers, place)) = self.weight_list.take() else { return Ok(()) };
        if numbers.len() != 2 * variables {
            let message = format!("{} weights are listed for {variables} variables", numbers.len());
            return Err(place.error(message).help("list two for each: when true, then when false"));
        }
        numbers.into_iter().enumerate().try_for_each(|(index, value)| {
            let weight = Weight { value, otherwise: Otherwise::One, place: place.clone() };
            self.record(Lit::from_index(index), weight)
        })
    }

    fn task(&mut self, line: &mut Scanner<'a>) -> Result<(), Diagnostic> {
        let name = line.word().unwrap_or_default();
        match name.parse() {
            Ok(task) if self.task.replace(task).is_some_and(|old| old != task) => {
                Err(line.error("an earlier line names another task"))
            }
            Err(_) if name.contains("mc") && name.contains("complex") => Err(line.error(COMPLEX)),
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
        let (value, place, closed) = number(line, "weight")?;
        Ok((lit, Weight { value, otherwise: Otherwise::Complement, place }, closed))
    }

    fn weight(&mut self, line: &mut Scanner<'a>, otherwise: Otherwise) -> Result<(), Diagnostic> {
        let (lit, weight, _) = self.weighted_literal(line)?;
        self.record(lit, Weight { otherwise, ..weight })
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
            let factor = other.factor.or(all.factor);
            all = Annotations { task: None, shown, ind, factor, notes, opb: all.opb, ..other };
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
                .help("a number of variables can be given only for a file that does not state its own")
                .into());
        }
        let named = reading.task.or(self.task);
        let projects = self.read_ind(named, reading);
        let weighted = self.has_weights() && (!self.cachet || reading.weights.is_some());
        let fraction = self.factor.as_ref().filter(|factor| !is_count(&factor.0));
        let weighted = weighted || fraction.is_some();
        let mut task = named.unwrap_or(Task { weighted, projected: self.shown.is_some() });
        task.projected |= projects;
        if let Some((_, place)) = fraction.filter(|_| !task.weighted) {
            return Err(place
                .error(format!("this factor is a weight, but the task is {task}"))
                .into());
        }
        if let Some((factor, _)) = self.factor.take() {
            self.notes.push("the count includes the factor of the `MUST MULTIPLY BY` line".into());
            problem.set_factor(factor);
        }
        match self.shown.take() {
            Some(shown) if task.projected => problem.set_projection(shown),
            Some(_) => self.notes.push(format!("the task is {task}, so the projection is ignored")),
            None => {}
        }
        if task.weighted {
            if named.is_none() && reading.weights.is_none() {
                self.notes
                    .push("the file's weights are used; the task mc would ignore them".into());
            }
            self.record_list(variables)?;
            weigh(self.weights, &mut problem, budget)?;
        } else if self.has_weights() {
            self.notes.push(format!(
                "the task is {task}, so the weights are ignored; the task wmc would use them"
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
                "`{mark} ind` is read as an independent support, which leaves the count as it is, \
                 and not as a projection"
            ));
            return false;
        }
        self.notes.push(format!(
            "`{mark} ind` is read as the projection, and not as an independent support"
        ));
        self.shown.get_or_insert_default().extend(ind);
        true
    }
}

const COMPLEX: &str = "complex weights are not supported";

/// Reads a weight or a factor, up to the end of the line. Returns its value, its place, and whether a
/// closing 0 follows.
fn number<'a>(line: &mut Scanner<'a>, what: &str) -> Result<(RBig, Scanner<'a>, bool), Diagnostic> {
    let word = line.word().ok_or_else(|| line.expected(&format!("a {what}")))?;
    let (place, rest) = (line.clone(), std::iter::from_fn(|| line.word()).collect_vec());
    let is_imaginary = |word: &&str| {
        word.strip_suffix(['i', 'j']).is_some_and(|start| !start.ends_with(char::is_alphabetic))
    };
    if rest.iter().chain([&word]).any(is_imaginary) {
        return Err(place.error(COMPLEX).help("weights must be rational numbers"));
    }
    let value = match word.strip_prefix("2**").map(str::parse) {
        Some(Ok(power @ ..=MAX_VARIABLES)) => RBig::from(2u8).pow(power as isize),
        _ => parse_rational(word).map_err(|why| place.error(why.message))?,
    };
    match rest[..] {
        [] | ["0"] => Ok((value, place, !rest.is_empty())),
        _ => Err(place.error(format!("only a closing 0 may follow this {what}"))),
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
        let is_one = match otherwise {
            Otherwise::ComplementOrOne => value >= RBig::ONE,
            _ => otherwise == Otherwise::One,
        };
        if !neighbours.contains(&Some(!lit)) && !is_one {
            let is_improper = value < RBig::ZERO || value > RBig::ONE;
            if otherwise == Otherwise::Unknown || otherwise == Otherwise::Complement && is_improper
            {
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
