//! A task as gates, with its top-level statistics kept apart as conditions on counts.

use std::ops::Range;

use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Stop};
use worlds_counter::{Lit, Problem, Var};
use worlds_language::{Formula, Polynomial, Symbol, Tolerances};

use crate::atoms::Atoms;
use crate::encode::Encoder;
use crate::gates::{FALSE, Gates, TRUE};
use crate::grounder::{Grounder, sides};
use crate::statistic::{Condition, is_statistic};
use crate::task::Task;

/// About the nanoseconds that the smallest instance takes.
const SET_UP: u64 = 20_000;

/// The knowledge base, or what a query adds to it.
pub(crate) struct Goal {
    pub required: Vec<Lit>,
    /// One for each setting of the tolerances.
    pub statistics: Vec<Condition>,
}

pub(crate) struct Instance {
    pub atoms: Atoms,
    pub gates: Gates,
    /// The knowledge base, then each query of the task.
    pub goals: Vec<Goal>,
    pub sums: Vec<Vec<Lit>>,
    pub settings: usize,
    /// The weights of some atoms when true and when false.
    pub weights: Vec<(Range<usize>, RBig, RBig)>,
}

struct Builder<'a> {
    grounder: Grounder<'a>,
    settings: &'a [&'a Tolerances],
    sums: FxHashMap<Vec<Lit>, usize>,
}

impl<'a> Builder<'a> {
    fn goal(&mut self, conjuncts: &[&'a Formula], mut required: Vec<Lit>) -> Result<Goal, Stop> {
        let (statistics, others): (Vec<_>, Vec<_>) =
            conjuncts.iter().partition(|f| is_statistic(f));
        for formula in others {
            required.push(self.grounder.closed(formula)?);
        }
        let required = self.grounder.gates.conjuncts(&required);
        Ok(Goal { required, statistics: self.all(statistics, true)? })
    }

    /// For each setting, that each of `parts` has `value`.
    fn all(
        &mut self,
        parts: impl IntoIterator<Item = &'a Formula>,
        value: bool,
    ) -> Result<Vec<Condition>, Stop> {
        let mut settings = self.settings.iter().map(|_| Vec::new()).collect_vec();
        for part in parts {
            let conditions = self.conditions(part, value)?;
            settings.iter_mut().zip(conditions).for_each(|(all, one)| all.push(one));
        }
        Ok(settings.into_iter().map(Condition::All).collect())
    }

    fn conditions(&mut self, formula: &'a Formula, value: bool) -> Result<Vec<Condition>, Stop> {
        let (conditions, meaning) = match formula {
            Formula::Not(inner) => return self.conditions(inner, !value),
            Formula::And(parts) => (self.all(parts, true)?, true),
            Formula::Or(parts) => (self.all(parts, false)?, false),
            Formula::Compare(comparison) => {
                let sums = self.grounder.sums(comparison)?.into_iter().map(|sum| self.intern(sum));
                let (sums, inequalities) = (sums.collect_vec(), comparison.inequalities());
                let renumber = |side: Polynomial<IBig>| {
                    let mut renumbered = Polynomial::<IBig>::new();
                    for (monomial, coefficient) in side {
                        let monomial = monomial.iter().map(|&i| sums[i]).sorted().collect();
                        *renumbered.entry(monomial).or_default() += coefficient;
                    }
                    Condition::AtMostZero(renumbered)
                };
                let at = |tolerances: &&Tolerances| {
                    let sides = sides(&inequalities, self.grounder.atoms.n, tolerances);
                    Condition::All(sides.into_iter().map(renumber).collect())
                };
                (self.settings.iter().map(at).collect(), true)
            }
            _ => unreachable!("only statistics come here"),
        };
        let signed = |c| if value == meaning { c } else { Condition::Not(Box::new(c)) };
        Ok(conditions.into_iter().map(signed).collect())
    }

    fn intern(&mut self, mut sum: Vec<Lit>) -> usize {
        sum.retain(|&signal| signal != FALSE);
        sum.sort_unstable();
        let next = self.sums.len();
        *self.sums.entry(sum).or_insert(next)
    }
}

impl Instance {
    /// There is at least one setting, and they agree on the tolerances inside gates.
    pub fn new(
        task: &Task,
        atoms: Atoms,
        settings: &[&Tolerances],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        budget.spend(SET_UP)?;
        let mut grounder = Grounder::new(&atoms, &task.pins, settings[0], budget);
        let functionality = grounder.functionality()?;
        let mut builder = Builder { grounder, settings, sums: FxHashMap::default() };
        let mut goals = vec![builder.goal(&task.known, functionality)?];
        for query in task.asked.values() {
            goals.push(builder.goal(query, Vec::new())?);
        }
        let Builder { grounder: Grounder { gates, .. }, sums, .. } = builder;
        let sums = sums.into_iter().sorted_by_key(|sum| sum.1).map(|sum| sum.0).collect();
        let weights = task.theory.weights.iter().filter_map(|(pred, on, off)| {
            let relation = atoms.relations.iter().find(|r| r.symbol == Symbol::Pred(*pred))?;
            Some((relation.atoms.clone(), on.clone(), off.clone()))
        });
        let weights = weights.filter(|(_, on, off)| !(on.is_one() && off.is_one())).collect();
        Ok(Instance { atoms, gates, goals, sums, settings: settings.len(), weights })
    }

    /// A count of 0 for each setting and goal.
    pub fn zeros(&self) -> Vec<RBig> {
        vec![RBig::ZERO; self.settings * self.goals.len()]
    }

    /// The signals whose values decide the statistics and the queries.
    pub fn observed(&self) -> impl Iterator<Item = Lit> {
        let queries = self.goals[1..].iter().map(|goal| &goal.required);
        self.sums.iter().chain(queries).flatten().copied()
    }

    /// The gates with the statistics added: for each setting and each goal, the signal of its own.
    pub fn with_statistics(&self, budget: &Budget) -> Result<(Gates, Vec<Vec<Lit>>), Stop> {
        let mut gates = self.gates.copy(budget)?;
        let setting = |setting: usize| {
            let signal =
                |goal: &Goal| goal.statistics[setting].signal(&mut gates, &self.sums, budget);
            self.goals.iter().map(signal).collect()
        };
        let signals = (0..self.settings).map(setting).collect::<Result<_, Stop>>()?;
        Ok((gates, signals))
    }

    /// The whole knowledge base at the first setting, as a weighted problem, and its atoms.
    pub fn into_problem(mut self, budget: &Budget) -> Result<(Problem, Atoms), Stop> {
        let Goal { mut required, statistics } = self.goals.swap_remove(0);
        required.push(statistics[0].signal(&mut self.gates, &self.sums, budget)?);
        let (mut problem, _) = Encoder::encode(&self.gates, &required, &[], budget)?;
        for (atoms, on, off) in &self.weights {
            for atom in atoms.clone().map(Var::new) {
                problem.set_weight(atom.positive(), on.clone());
                problem.set_weight(atom.negative(), off.clone());
            }
        }
        Ok((problem, self.atoms))
    }

    /// The problem that says that `required` hold, and its literals for the signals of some sums.
    /// Signals that are always true are left out.
    pub fn tallied(
        &self,
        required: &[Lit],
        sums: &[usize],
        budget: &Budget,
    ) -> Result<(Problem, Vec<Vec<Lit>>), Stop> {
        let open = |&sum: &usize| self.sums[sum].iter().copied().filter(|&signal| signal != TRUE);
        let watched = sums.iter().flat_map(open).collect_vec();
        let (problem, lits) = Encoder::encode(&self.gates, required, &watched, budget)?;
        let mut lits = lits.into_iter();
        Ok((
            problem,
            sums.iter().map(|sum| lits.by_ref().take(open(sum).count()).collect()).collect(),
        ))
    }

    /// The weights made whole, since integers are much faster than fractions.
    pub fn whole_weights(&self) -> impl Iterator<Item = (Var, IBig, IBig)> {
        self.weights.iter().flat_map(|(atoms, on, off)| {
            let (on, off) =
                (on.numerator() * off.denominator(), off.numerator() * on.denominator());
            atoms.clone().map(move |atom| (Var::new(atom), on.clone(), off.clone()))
        })
    }

    /// What [`Instance::whole_weights`] multiplies every count by.
    pub fn scale(&self) -> UBig {
        let each = self.weights.iter();
        each.map(|(atoms, on, off)| (on.denominator() * off.denominator()).pow(atoms.len()))
            .product()
    }

    /// Whether, given these values and with statistics tallied, the open atoms fall into groups
    /// that are independent and small. The counter then needs no help from symmetry.
    pub fn falls_apart(&self, value: impl Fn(Var) -> Option<bool>) -> bool {
        let open = (0..self.atoms.count()).filter(|&atom| value(Var::new(atom)).is_none());
        let required = &self.goals[0].required;
        let roots = required.iter().copied().chain(self.observed()).collect_vec();
        let (gates, roots) = self.gates.restrict(&roots, &value);
        let (required, observed) = roots.split_at(required.len());
        let mut groups = UnionFind::<usize>::new(gates.nodes());
        for (node, gate) in gates.behind(&[&gates.conjuncts(required), observed].concat()) {
            for input in gate.inputs().filter(|input| input.var() != TRUE.var()) {
                groups.union(node, input.var().index());
            }
        }
        let sizes = open.counts_by(|atom| groups.find_mut(atom));
        3 * sizes.values().max().unwrap_or(&0) <= sizes.values().sum()
    }
}
