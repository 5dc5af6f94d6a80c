//! The statistics that a knowledge base mentions, and their application to named individuals.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};
use worlds_compiler::{Formula, Proportion, Term, Theory, Var};

use crate::limit::Options;
use crate::limit::prover::Instances;
use crate::limit::statistic::{Interval, Statistic, signed};
use crate::limit::syntax::{has_subterm, map_vars, substitute};

/// A rule with more variables than this is not applied.
const MAX_VARIABLES: usize = 16;

/// A bound on a proportion that occurs anywhere in a statement.
pub struct Rule<'a> {
    pub statement: usize,
    /// The comparison, or its negation. `None` if that is the whole statement, and so is known.
    premise: Option<Formula>,
    pub proportion: &'a Proportion,
    /// The variables that are bound outside the comparison.
    outer: Vec<Var>,
    /// Where the proportion lies once the tolerances that are not fixed have gone to 0.
    pub bounds: Interval,
    /// `Some(true)` for "nearly all", and `Some(false)` for "nearly none".
    pub default: Option<bool>,
}

/// A rule with a ground term for each variable.
pub struct Application<'a> {
    pub rule: &'a Rule<'a>,
    /// What must be known for the bounds to hold.
    pub premise: Formula,
    /// The proportion, with no free variable.
    pub proportion: Proportion,
    /// The individuals: a term for each variable of the subscript.
    pub terms: Vec<Term>,
    /// The body, said of the individuals.
    pub target: Formula,
    /// The condition, said of the individuals.
    pub class: Formula,
}

/// Every rule of a knowledge base.
pub fn rules<'a>(theory: &'a Theory, options: &Options) -> Vec<Rule<'a>> {
    let mut rules = Vec::new();
    for (statement, whole) in theory.statements.iter().map(|s| &s.formula).enumerate() {
        whole.visit(&mut |formula| {
            let Formula::Compare(comparison) = formula else { return };
            let Some(statistic) = Statistic::of(comparison) else { return };
            let tau = options.fixed(statistic.tolerance).unwrap_or(RBig::ZERO);
            let stated =
                [true, false].into_iter().find(|&is| *whole == signed(formula.clone(), is));
            for holds in stated.map_or(vec![true, false], |holds| vec![holds]) {
                let nominal = statistic.bounds(holds, &RBig::ZERO);
                let rule = Rule {
                    statement,
                    premise: stated.is_none().then(|| signed(formula.clone(), holds)),
                    proportion: statistic.proportion,
                    outer: Vec::from_iter(formula.free_vars()),
                    bounds: statistic.bounds(holds, &tau),
                    default: [true, false].into_iter().find(|&is| nominal == Interval::certain(is)),
                };
                if rule.bounds != Interval::UNIT && rule.variables().len() <= MAX_VARIABLES {
                    rules.push(rule);
                }
            }
        });
    }
    rules
}

impl<'a> Rule<'a> {
    fn variables(&self) -> Vec<Var> {
        [&self.outer[..], &self.proportion.vars[..]].concat()
    }

    /// The applications to `terms`. Given the `possible` atoms, only those in which the individuals
    /// might be known to be in the class.
    pub fn applications(
        &'a self,
        terms: &[Term],
        possible: Option<&Instances>,
        budget: &Budget,
    ) -> Result<Vec<Application<'a>>, Stop> {
        let vars = self.variables();
        let mut tuples = vec![Vec::new()];
        for _ in &vars {
            budget.spend(500 * (tuples.len() * terms.len()) as u64)?;
            let longer = tuples.iter().cartesian_product(terms);
            tuples = longer
                .map(|(tuple, term)| [&tuple[..], std::slice::from_ref(term)].concat())
                .filter(|tuple| {
                    possible
                        .is_none_or(|p| might_follow(&self.proportion.condition, &vars, tuple, p))
                })
                .collect();
        }
        budget.spend(2000 * tuples.len() as u64)?;
        Ok(tuples.iter().map(|tuple| self.apply(tuple)).collect())
    }

    fn apply(&'a self, tuple: &[Term]) -> Application<'a> {
        let (outer, terms) = tuple.split_at(self.outer.len());
        let close = |formula: &Formula| substitute(formula, &self.outer, outer);
        let vars = self.proportion.vars.clone();
        let (body, condition) = (close(&self.proportion.body), close(&self.proportion.condition));
        Application {
            rule: self,
            premise: self.premise.as_ref().map_or(Formula::Bool(true), close),
            target: substitute(&body, &vars, terms),
            class: substitute(&condition, &vars, terms),
            proportion: Proportion { vars, body, condition },
            terms: terms.to_vec(),
        }
    }
}

/// False only if the formula needs an atom that nothing makes true. `terms` may stop short.
fn might_follow(formula: &Formula, vars: &[Var], terms: &[Term], possible: &Instances) -> bool {
    let follows = |part| might_follow(part, vars, terms, possible);
    match formula {
        Formula::And(parts) => parts.iter().all(follows),
        Formula::Or(parts) => parts.iter().any(follows),
        Formula::Atom(pred, arguments) => {
            let value = |var| vars.iter().zip(terms).find(|pair| *pair.0 == var).map(|pair| pair.1);
            let replace = |var| value(var).cloned().unwrap_or(Term::Var(var));
            let arguments = arguments.iter().map(|term| map_vars(term, &replace)).collect_vec();
            arguments.iter().any(|term| has_subterm(term, |inner| matches!(inner, Term::Var(_))))
                || possible.is_possible(*pred, &arguments)
        }
        _ => true,
    }
}
