//! Skolemisation of formulas with any number of variables (Van den Broeck, Meert and Darwiche 2014).
//!
//! A predicate is *entangled* if it has several arguments and a rule relates three or more elements
//! through its atoms. Pair tables cannot count such atoms. They go to the [clausal](crate::clausal)
//! compiler, so all that is said about them must be universal.

use std::collections::BTreeSet;

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_language::syntax::{is_connective, signed, span};
use worlds_language::{Formula, Fresh, Pred, Symbol, Term, Var};

use super::relational::{Conjunct, Predicate, Relational};
use crate::collections::connected;
use crate::tuning::MAX_WITNESSES;

/// A theory and conjuncts with the same count, in which the wide predicates of the statements among
/// `culprits` are entangled, along with any that share a conjunct with them.
pub fn skolemise(
    theory: &Relational,
    conjuncts: &[Conjunct],
    culprits: &BTreeSet<usize>,
) -> (Relational, Vec<Conjunct>) {
    let wide = |conjunct: &&Conjunct| {
        conjunct.0.symbols().into_iter().filter_map(|symbol| match symbol {
            Symbol::Pred(pred) if theory.predicates[pred.0].sorts.len() > 1 => Some(pred),
            _ => None,
        })
    };
    let mut groups = connected(conjuncts.iter().collect(), wide);
    groups.retain(|group| group.iter().any(|conjunct| culprits.contains(&conjunct.1)));
    let entangled = groups.iter().flatten().flat_map(wide).collect();
    let mut skolemiser = Skolemiser {
        theory: Relational { entangled, ..theory.clone() },
        fresh: Fresh::beyond(conjuncts.iter().map(|conjunct| &conjunct.0)),
        asserted: Vec::new(),
    };
    let mut universal = Vec::new();
    for (formula, origin) in conjuncts {
        skolemiser.assert(formula);
        universal.extend(skolemiser.asserted.drain(..).map(|formula| (formula, *origin)));
    }
    (skolemiser.theory, universal)
}

struct Skolemiser {
    theory: Relational,
    fresh: Fresh,
    asserted: Vec<Formula>,
}

impl Skolemiser {
    /// Asserts `formula` for all values of its free variables.
    fn assert(&mut self, formula: &Formula) {
        for part in self.open(formula, true).conjuncts() {
            let part = match part {
                Formula::Or(parts) if self.theory.is_entangled(part) => self.separate(parts),
                other => other.clone(),
            };
            let free = part.free_vars().into_iter().collect_vec();
            self.asserted.push(if free.is_empty() {
                part
            } else {
                Formula::Forall(free, Box::new(part))
            });
        }
    }

    /// `formula` or its negation, with the variables of its universal quantifiers left free.
    fn open(&mut self, formula: &Formula, positive: bool) -> Formula {
        match (formula, positive) {
            _ if !self.theory.is_entangled(formula) => signed(formula.clone(), positive),
            (Formula::Not(inner), _) => self.open(inner, !positive),
            (Formula::And(parts), true) | (Formula::Or(parts), false) => {
                Formula::all(parts.iter().map(|part| self.open(part, positive)))
            }
            (Formula::Or(parts), true) | (Formula::And(parts), false) => {
                Formula::any(parts.iter().map(|part| self.open(part, positive)))
            }
            (Formula::Forall(vars, body), true) | (Formula::Exists(vars, body), false) => {
                let (_, body) = self.renamed(vars, body);
                self.open(&body, positive)
            }
            _ => match self.with_equality(formula) {
                Some(plain) => self.open(&plain, positive),
                None => signed(self.name(formula), positive),
            },
        }
    }

    /// `formula` with a defined atom in place of each quantifier over entangled predicates.
    fn name(&mut self, formula: &Formula) -> Formula {
        match formula {
            _ if !self.theory.is_entangled(formula) => formula.clone(),
            Formula::Exists(_, body) => self.define(formula, (**body).clone()),
            Formula::Forall(_, body) => !self.define(formula, !(**body).clone()),
            _ if is_connective(formula) => {
                let mut named = formula.clone();
                named.children_mut(|child| *child = self.name(child));
                named
            }
            _ => self.with_equality(formula).map_or(formula.clone(), |plain| self.name(&plain)),
        }
    }

    /// An atom about the free variables of `quantifier`, which says that `witness` holds for some
    /// values of its bound ones. Where that atom is true without a witness, the two values of a
    /// Skolem atom weigh 1 and -1, and cancel.
    fn define(&mut self, quantifier: &Formula, witness: Formula) -> Formula {
        let free = quantifier.free_vars();
        let [defined, skolem] = [IBig::ONE, IBig::NEG_ONE].map(|if_false| {
            let pred = Pred(self.theory.predicates.len());
            let plain = Predicate::plain(free.iter().map(|var| var.sort).collect());
            self.theory.predicates.push(Predicate { weights: [if_false, IBig::ONE], ..plain });
            self.theory.entangled.insert(pred);
            Formula::Atom(pred, free.iter().copied().map(Term::Var).collect())
        });
        self.assert(&Formula::any([defined.clone(), skolem.clone()]));
        self.assert(&witness.implies(Formula::all([defined.clone(), skolem])));
        defined
    }

    /// The disjunction of `parts`. Where two groups of them each have several variables of their
    /// own, one is replaced by a defined atom, so that the two can be counted apart. This is the
    /// rule of inclusion and exclusion.
    fn separate(&mut self, parts: &[Formula]) -> Formula {
        let wide = parts.iter().map(Formula::free_vars).filter(|free| free.len() > 1);
        let shared = wide.reduce(|all, free| &all & &free).unwrap_or_default();
        let own = |part: &Formula| &part.free_vars() - &shared;
        let mut groups = connected(parts.to_vec(), own).into_iter().map(Formula::any).collect_vec();
        for group in groups.iter_mut().filter(|group| own(group).len() > 1).skip(1) {
            let vars = own(group).into_iter().collect();
            *group = self.name(&Formula::Forall(vars, Box::new(group.clone())));
        }
        Formula::any(groups)
    }

    /// A counting quantifier with a small number, as plain quantifiers and equality.
    fn with_equality(&mut self, formula: &Formula) -> Option<Formula> {
        let Formula::Counting(quantity, vars, body) = formula else { return None };
        let (least, most) = span(*quantity)?;
        let too_many = most.map(|most| most.saturating_add(1));
        if too_many.unwrap_or(least) > MAX_WITNESSES {
            return None;
        }
        let mut at_least = |count: u64| {
            let (tuples, bodies): (Vec<_>, Vec<_>) =
                (0..count).map(|_| self.renamed(vars, body)).unzip();
            let differ = |(&a, &b): (&Var, &Var)| !Formula::Equal(Term::Var(a), Term::Var(b));
            let apart = tuples.iter().array_combinations();
            let apart = apart.map(|[a, b]| Formula::any(a.iter().zip(b).map(differ)));
            let all = Formula::all(bodies.into_iter().chain(apart));
            if count == 0 { all } else { Formula::Exists(tuples.concat(), Box::new(all)) }
        };
        let upper = too_many.map(|count| !at_least(count));
        Some(Formula::all(upper.into_iter().chain([at_least(least)])))
    }

    /// New variables, and `body` with those in place of `vars`.
    fn renamed(&mut self, vars: &[Var], body: &Formula) -> (Vec<Var>, Formula) {
        let new = vars.iter().map(|var| self.fresh.var(var.sort)).collect_vec();
        let mut body = body.clone();
        body.rewrite_vars(&mut |var| {
            *var = vars.iter().position(|old| old == var).map_or(*var, |index| new[index]);
        });
        (new, body)
    }
}
