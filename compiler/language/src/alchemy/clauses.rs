//! The parts among which Alchemy divides a rule's weight: the clauses of its conjunctive normal
//! form, with all the clauses of one literal together as one part.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::Formula;
use crate::syntax::signed;
use crate::tuning::MAX_CLAUSE_STEPS;

type Clause = BTreeSet<Formula>;

/// A formula that counts as one literal, as Forclift's `[f]` does. It is a conjunction of one part,
/// which nothing else that is read can be.
pub fn indivisible(formula: Formula) -> Formula {
    Formula::And(vec![formula])
}

/// The parts of a rule, or words for the kind of rule that cannot be divided.
pub fn parts(rule: &Formula) -> Result<Vec<Formula>, &'static str> {
    let clauses = Conversion { steps: 0 }.clauses(rule, true)?;
    let (units, others): (Vec<_>, Vec<_>) = clauses.into_iter().partition(|it| it.len() == 1);
    let units = (!units.is_empty()).then(|| Formula::all(units.into_iter().flatten()));
    Ok(others.into_iter().map(Formula::any).chain(units).collect())
}

/// Converts by distribution, which can take exponential time, so the work is counted.
struct Conversion {
    steps: usize,
}

type Clauses = Result<Vec<Clause>, &'static str>;

fn literal(formula: &Formula, value: bool) -> Vec<Clause> {
    vec![Clause::from([signed(formula.clone(), value)])]
}

impl Conversion {
    /// The different clauses that say that `formula` has `value`, without those that always hold.
    fn clauses(&mut self, formula: &Formula, value: bool) -> Clauses {
        self.spend(1)?;
        match (formula, value) {
            (Formula::Not(inner), _) => self.clauses(inner, !value),
            (Formula::And(parts), _) if parts.len() == 1 => Ok(literal(formula, value)),
            (Formula::And(parts), true) | (Formula::Or(parts), false) => {
                let all: Vec<_> = parts.iter().map(|it| self.clauses(it, value)).try_collect()?;
                Ok(all.into_iter().flatten().unique().collect())
            }
            (Formula::And(parts), false) | (Formula::Or(parts), true) => {
                self.disjunction(parts.iter().map(|part| (part, value)))
            }
            (Formula::Iff(left, right), _) => {
                let one = self.disjunction([(&**left, false), (&**right, value)])?;
                let other = self.disjunction([(&**left, true), (&**right, !value)])?;
                Ok(one.into_iter().chain(other).unique().collect())
            }
            (Formula::Forall(..), true) | (Formula::Exists(..), false) => {
                Err("a rule with a universal quantifier")
            }
            // Some instance of one clause holds: that is a longer clause, and counts as a literal.
            (Formula::Exists(_, body) | Formula::Forall(_, body), _)
                if self.clauses(body, value)?.len() > 1 =>
            {
                Err("a rule with several clauses under `EXIST`")
            }
            _ => Ok(literal(formula, value)),
        }
    }

    fn disjunction<'a>(&mut self, parts: impl IntoIterator<Item = (&'a Formula, bool)>) -> Clauses {
        parts.into_iter().try_fold(vec![Clause::new()], |so_far, (part, value)| {
            let own = self.clauses(part, value)?;
            self.spend(so_far.len() * own.len())?;
            let clash = |a: &Clause, b: &Clause| b.iter().any(|it| a.contains(&!it.clone()));
            let pairs = so_far.iter().cartesian_product(&own).filter(|(a, b)| !clash(a, b));
            Ok(pairs.map(|(a, b)| a | b).unique().collect())
        })
    }

    fn spend(&mut self, steps: usize) -> Result<(), &'static str> {
        self.steps += steps;
        if self.steps > MAX_CLAUSE_STEPS { Err("a rule with so many clauses") } else { Ok(()) }
    }
}
