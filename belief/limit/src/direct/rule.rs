//! The statistics that a knowledge base mentions, and their application to named individuals.

use std::collections::BTreeMap;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};
use worlds_language::syntax::{applications, is_ground, map_vars, signed, span, substitute};
use worlds_language::{Formula, Proportion, Term, Theory, Var};
use worlds_method::Options;

use crate::prover::Instances;
use crate::statistic::{Interval, Statistic};

/// A ground term for some of a rule's variables.
pub type Assignment = BTreeMap<Var, Term>;

/// A bound on a proportion that occurs anywhere in a statement.
pub struct Rule {
    pub statement: usize,
    /// The comparison, or its negation. `None` if that is the whole statement, and so is known.
    premise: Option<Formula>,
    pub proportion: Proportion,
    /// The variables that are bound outside the comparison.
    outer: Vec<Var>,
    /// Where the proportion lies once the tolerances that are not fixed have gone to 0.
    pub bounds: Interval,
    /// `Some(true)` for "nearly all", and `Some(false)` for "nearly none".
    pub default: Option<bool>,
    /// Whether it is a counting quantifier, whose bounds hold only as N grows.
    pub is_count: bool,
}

/// A rule with a ground term for each variable.
pub struct Application<'a> {
    pub rule: &'a Rule,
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

/// Every rule of a knowledge base. A bounded number of tuples is, in the limit, a share of 0.
pub fn rules(theory: &Theory, options: &Options) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (statement, whole) in theory.statements.iter().map(|s| &s.formula).enumerate() {
        whole.visit(&mut |formula| {
            if let Formula::Counting(quantity, vars, body) = formula
                && span(*quantity).is_some_and(|(_, most)| most.is_some())
            {
                let (vars, body, condition) = (vars.clone(), (**body).clone(), Formula::Bool(true));
                rules.push(Rule {
                    statement,
                    premise: (whole != formula).then(|| formula.clone()),
                    proportion: Proportion { vars, body, condition },
                    outer: Vec::from_iter(formula.free_vars()),
                    bounds: Interval::certain(false),
                    default: Some(false),
                    is_count: true,
                });
            }
            let Formula::Compare(comparison) = formula else { return };
            let Some(statistic) = Statistic::of(comparison) else { return };
            let tau = options.least(statistic.tolerance);
            let stated =
                [true, false].into_iter().find(|&is| *whole == signed(formula.clone(), is));
            for holds in stated.map_or(vec![true, false], |holds| vec![holds]) {
                let nominal = statistic.bounds(holds, &RBig::ZERO);
                let rule = Rule {
                    statement,
                    premise: stated.is_none().then(|| signed(formula.clone(), holds)),
                    proportion: statistic.proportion.clone(),
                    outer: Vec::from_iter(formula.free_vars()),
                    bounds: statistic.bounds(holds, &tau),
                    default: [true, false].into_iter().find(|&is| nominal == Interval::certain(is)),
                    is_count: false,
                };
                if rule.bounds != Interval::UNIT {
                    rules.push(rule);
                }
            }
        });
    }
    rules
}

impl Rule {
    fn variables(&self) -> Vec<Var> {
        [&self.outer[..], &self.proportion.vars[..]].concat()
    }

    /// The ways to make an atom of the target one of the query's.
    pub fn matches(&self, query: &Formula) -> Vec<Assignment> {
        let (vars, asked) = (self.variables(), applications(query));
        let pairs = applications(&self.proportion.body).into_iter().cartesian_product(&asked);
        let pairs = pairs.filter(|(own, asked)| own.0 == asked.0);
        let unified = pairs.filter_map(|((_, patterns), (_, terms))| {
            let mut assignment = Assignment::new();
            unify(patterns, terms, &vars, &mut assignment).then_some(assignment)
        });
        unified.unique().collect()
    }

    /// The applications that complete an assignment from `terms`. Given the `possible` atoms,
    /// only those in which the individuals might be known to be in the class.
    pub fn applications(
        &self,
        start: Assignment,
        terms: &[Term],
        possible: Option<&Instances>,
        budget: &Budget,
    ) -> Result<Vec<Application<'_>>, Stop> {
        let mut assignments = vec![start];
        for var in self.variables() {
            let mut longer = Vec::new();
            for assignment in &assignments {
                let values = assignment.get(&var).map_or(terms, std::slice::from_ref);
                budget.spend(200 * (values.len() * (2 + assignment.len())) as u64)?;
                for value in values {
                    let mut assignment = assignment.clone();
                    assignment.insert(var, value.clone());
                    let class = &self.proportion.condition;
                    if possible.is_none_or(|possible| might_follow(class, &assignment, possible)) {
                        longer.push(assignment);
                    }
                }
            }
            assignments = longer;
        }
        budget.spend(2000 * assignments.len() as u64)?;
        Ok(assignments.iter().map(|assignment| self.apply(assignment)).collect())
    }

    fn apply(&self, assignment: &Assignment) -> Application<'_> {
        let tuple = self.variables().iter().map(|var| assignment[var].clone()).collect_vec();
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

/// Assigns to `vars` so that the patterns become the terms. Other variables match anything.
fn unify(patterns: &[Term], terms: &[Term], vars: &[Var], assignment: &mut Assignment) -> bool {
    patterns.iter().zip(terms).all(|pair| match pair {
        (Term::Var(var), term) if vars.contains(var) => {
            is_ground(term) && assignment.entry(*var).or_insert_with(|| term.clone()) == term
        }
        (Term::Var(_), _) => true,
        (Term::Apply(f, patterns), Term::Apply(g, terms)) => {
            f == g && unify(patterns, terms, vars, assignment)
        }
        (pattern, term) => pattern == term,
    })
}

/// False only if the formula needs an atom that nothing makes true.
fn might_follow(formula: &Formula, assignment: &Assignment, possible: &Instances) -> bool {
    let follows = |part| might_follow(part, assignment, possible);
    match formula {
        Formula::And(parts) => parts.iter().all(follows),
        Formula::Or(parts) => parts.iter().any(follows),
        Formula::Atom(pred, arguments) => {
            let replace = |var| assignment.get(&var).cloned().unwrap_or(Term::Var(var));
            let arguments =
                arguments.iter().map(|term| Some(map_vars(term, &replace)).filter(is_ground));
            possible.is_possible(*pred, &arguments.collect_vec())
        }
        _ => true,
    }
}
