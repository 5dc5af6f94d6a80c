//! From formulas to gates, by Herbrand expansion: a quantifier becomes a gate over the instances of
//! its body, one for each tuple of elements.

mod join;
mod terms;

use std::collections::BTreeMap;
use std::rc::Rc;

use dashu::integer::IBig;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Stop};
use worlds_counter::Lit;
use worlds_counter::gates::{FALSE, Gates, Lits, TRUE};
use worlds_language::{
    Comparison, Const, Count, Formula, Inequalities, Polynomial, Quantity, Symbol, Term,
    Tolerances, Var, Vocabulary,
};

pub(crate) use self::terms::application;
use crate::arithmetic::{at_most_zero, modulo};
use crate::atoms::{Atoms, Tuple};
use crate::evidence::Evidence;
use crate::tuning::{SUBFORMULA_STEPS, VISITS_BETWEEN_CHECKS};

/// The constants that are known to name given elements. They have no atoms.
pub type Pins = BTreeMap<Const, usize>;

/// The element of a variable that a join has yet to bind.
const UNBOUND: usize = usize::MAX;

pub(crate) struct Grounder<'a> {
    pub gates: Gates,
    /// What is known before grounding. If there is any, it gives every term its element.
    pub evidence: Option<Evidence<'a>>,
    vocabulary: &'a Vocabulary,
    /// The size of each sort.
    sizes: Vec<usize>,
    atoms: &'a Atoms,
    pins: &'a Pins,
    /// The element of each variable in scope.
    scope: Vec<usize>,
    tolerances: &'a Tolerances,
    budget: &'a Budget,
    visits: u64,
    /// Keyed by address. Formulas outlive the grounder, or are kept alive in `comparisons`.
    binders: FxHashMap<*const Formula, Rc<Binder>>,
    /// Keyed by value. A proportion's condition is copied into two counts, so with keys by address
    /// the work would double at each level of nesting.
    comparisons: FxHashMap<Comparison, Rc<PreparedComparison>>,
    /// The signal of each binder, for each wanted value and each tuple for its free variables.
    done: FxHashMap<(*const Formula, bool, Tuple), Lit>,
}

/// What is worked out once for a formula that binds variables: a quantifier or a comparison.
struct Binder {
    free: Vec<Var>,
    /// The bound variables that the body mentions.
    used: Vec<Var>,
    comparison: Option<Rc<PreparedComparison>>,
}

struct PreparedComparison {
    inequalities: Inequalities,
    /// The comparison holds if each of these is at most 0.
    sides: Vec<Polynomial<IBig>>,
}

impl<'a> Grounder<'a> {
    pub fn new(
        vocabulary: &'a Vocabulary,
        atoms: &'a Atoms,
        pins: &'a Pins,
        tolerances: &'a Tolerances,
        budget: &'a Budget,
    ) -> Self {
        Grounder {
            gates: Gates::new(atoms.count()),
            evidence: None,
            vocabulary,
            sizes: vocabulary.sizes(atoms.n),
            atoms,
            pins,
            scope: Vec::new(),
            tolerances,
            budget,
            visits: 0,
            binders: FxHashMap::default(),
            comparisons: FxHashMap::default(),
            done: FxHashMap::default(),
        }
    }

    pub fn into_gates(self) -> Gates {
        self.gates
    }

    /// The signals which say that every function and constant has exactly one value.
    pub fn functionality(&mut self) -> Result<Vec<Lit>, Stop> {
        let (mut signals, atoms) = (Vec::new(), self.atoms);
        for of in atoms.symbols.iter().filter(|of| of.is_one_hot()) {
            let size = of.sizes[of.arity];
            for first in of.atoms.clone().step_by(size) {
                self.visit(size)?;
                let values: Vec<_> = (first..first + size).map(atom).collect();
                signals.push(self.gates.exactly(&values, 1));
            }
        }
        Ok(signals)
    }

    /// The signal of a closed formula.
    pub fn closed(&mut self, formula: &'a Formula) -> Result<Lit, Stop> {
        self.formula(formula, true)
    }

    /// For each count in a closed comparison, the signals that it counts.
    pub fn sums(&mut self, comparison: &'a Comparison) -> Result<Vec<Vec<Lit>>, Stop> {
        let prepared = self.comparison(comparison);
        self.counts(&prepared.inequalities.counts)
    }

    fn visit(&mut self, visits: usize) -> Result<(), Stop> {
        self.visits += visits as u64;
        if self.visits >= VISITS_BETWEEN_CHECKS {
            self.budget.spend(SUBFORMULA_STEPS * std::mem::take(&mut self.visits))?;
        }
        Ok(())
    }

    /// The signal of a formula, for the elements now in scope. `wanted` is the value that it will
    /// probably be required to have. Among equivalent gates, it selects those that then become
    /// clauses with no auxiliary variable.
    fn formula(&mut self, formula: &Formula, wanted: bool) -> Result<Lit, Stop> {
        self.visit(1)?;
        Ok(match formula {
            Formula::Bool(value) => TRUE.signed(*value),
            Formula::Atom(pred, terms) => self.atom(Symbol::Pred(*pred), terms, None, wanted)?,
            Formula::Equal(left, right) => self.equal(left, right, wanted)?,
            Formula::Distinct(names) => self.distinct(names)?,
            Formula::Not(inner) => !self.formula(inner, !wanted)?,
            Formula::And(parts) | Formula::Or(parts) => {
                let all = matches!(formula, Formula::And(_));
                let mut inputs = Lits::new();
                for part in parts {
                    inputs.push(self.formula(part, wanted)?.signed(all));
                    if inputs.last() == Some(&FALSE) {
                        break;
                    }
                }
                self.gates.and(inputs).signed(all)
            }
            Formula::Iff(left, right) => {
                let (left, right) = (self.formula(left, true)?, self.formula(right, true)?);
                !self.gates.xor(left, right)
            }
            _ => self.binder(formula, wanted)?,
        })
    }

    fn binder(&mut self, formula: &Formula, wanted: bool) -> Result<Lit, Stop> {
        if !self.binders.contains_key(&(formula as _)) {
            let comparison = match formula {
                Formula::Compare(comparison) => Some(self.comparison(comparison)),
                _ => None,
            };
            let (free, used) = (formula.free_vars().into_iter().collect(), used_vars(formula));
            self.binders.insert(formula, Rc::new(Binder { free, used, comparison }));
        }
        let binder = Rc::clone(&self.binders[&(formula as _)]);
        let key =
            (formula as _, wanted, binder.free.iter().map(|var| self.scope[var.index]).collect());
        if let Some(&signal) = self.done.get(&key) {
            return Ok(signal);
        }
        let signal = match formula {
            Formula::Forall(_, body) => {
                let instances = self.inputs(&binder.used, body, wanted, 1)?;
                self.gates.and(instances)
            }
            Formula::Exists(_, body) => {
                let instances = self.inputs(&binder.used, body, wanted, 1)?;
                self.gates.or(instances)
            }
            Formula::Counting(quantity, vars, body) => {
                let instances = self.inputs(vars, body, true, u64::MAX)?;
                match *quantity {
                    Quantity::Exactly(k) => self.gates.exactly(&instances, k),
                    Quantity::AtMost(k) => self.gates.at_most(&instances, k),
                    Quantity::AtLeast(k) => self.gates.at_least(&instances, k),
                    Quantity::Modulo { remainder, modulus } => {
                        modulo(&mut self.gates, &instances, remainder, modulus)
                    }
                }
            }
            _ => {
                let prepared = binder.comparison.as_ref().expect("it is the last kind of binder");
                let sums = self.counts(&prepared.inequalities.counts)?;
                let sides = prepared.sides.iter();
                let sides =
                    sides.map(|side| at_most_zero(&mut self.gates, side, &sums, self.budget));
                let sides = sides.collect::<Result<Lits, Stop>>()?;
                self.gates.and(sides)
            }
        };
        self.done.insert(key, signal);
        Ok(signal)
    }

    fn comparison(&mut self, comparison: &Comparison) -> Rc<PreparedComparison> {
        if let Some(known) = self.comparisons.get(comparison) {
            return Rc::clone(known);
        }
        let inequalities = comparison.inequalities();
        let sides = self.sides(&inequalities, self.tolerances);
        let prepared = Rc::new(PreparedComparison { inequalities, sides });
        self.comparisons.insert(comparison.clone(), Rc::clone(&prepared));
        prepared
    }

    /// The polynomials that must be at most 0 for a comparison to hold. Those that always are,
    /// such as the one for "the share is at most 1 + τ" in a default, are left out.
    pub fn sides(
        &self,
        inequalities: &Inequalities,
        tolerances: &Tolerances,
    ) -> Vec<Polynomial<IBig>> {
        let counts = &inequalities.counts;
        let within = |part: &Count, whole: &Count| {
            part.vars == whole.vars
                && whole.body.conjuncts().iter().all(|c| part.body.conjuncts().contains(c))
        };
        let always = |side: &Polynomial<IBig>| match side.iter().collect::<Vec<_>>()[..] {
            [(first, a), (second, b)] if first.len() == 1 && second.len() == 1 => {
                let (part, whole) =
                    if a > b { (first[0], second[0]) } else { (second[0], first[0]) };
                a + b <= IBig::ZERO && within(&counts[part], &counts[whole])
            }
            _ => side.values().all(|coefficient| *coefficient < IBig::ZERO),
        };
        let sides = inequalities.sides(self.vocabulary, self.atoms.n, tolerances);
        sides.into_iter().filter(|side| !always(side)).collect()
    }

    /// The signals that each count adds up. A count of all tuples is a known number, and has none.
    fn counts(&mut self, counts: &[Count]) -> Result<Vec<Vec<Lit>>, Stop> {
        let ground = |count: &Count| match count.body {
            Formula::Bool(_) => Ok(Vec::new()),
            _ => self.instances(&count.vars, &count.body, true),
        };
        counts.iter().map(ground).collect()
    }

    /// Brings `vars` into scope, all as `element`, and returns what they hide.
    fn enter(&mut self, vars: &[Var], element: usize) -> Tuple {
        let needed = vars.iter().map(|var| var.index + 1).fold(self.scope.len(), usize::max);
        self.scope.resize(needed, 0);
        vars.iter().map(|var| std::mem::replace(&mut self.scope[var.index], element)).collect()
    }

    fn leave(&mut self, vars: &[Var], outer: Tuple) {
        vars.iter().zip(outer).for_each(|(var, element)| self.scope[var.index] = element);
    }

    /// The signal of `body` at each tuple for `vars`.
    fn instances(&mut self, vars: &[Var], body: &Formula, wanted: bool) -> Result<Vec<Lit>, Stop> {
        let outer = self.enter(vars, 0);
        let mut signals = Vec::new();
        loop {
            signals.push(self.formula(body, wanted)?);
            let can_advance = |var: &Var| self.scope[var.index] + 1 < self.sizes[var.sort.0];
            let Some(next) = vars.iter().rposition(can_advance) else { break };
            self.scope[vars[next].index] += 1;
            vars[next + 1..].iter().for_each(|var| self.scope[var.index] = 0);
        }
        self.leave(vars, outer);
        Ok(signals)
    }

    /// The signal that no element has more than one of these names.
    fn distinct(&mut self, names: &[Const]) -> Result<Lit, Stop> {
        let size = names.first().map_or(0, |&name| self.size_of(&Term::Const(name)));
        let mut namers = vec![Lits::new(); size];
        for &name in names {
            match self.pins.get(&name) {
                Some(&element) => namers[element].push(TRUE),
                None => {
                    let values = self.values(&Term::Const(name))?;
                    namers.iter_mut().zip(values).for_each(|(names, value)| names.push(value));
                }
            }
        }
        let apart: Lits = namers.iter().map(|names| self.gates.at_most(names, 1)).collect();
        Ok(self.gates.and(apart))
    }
}

fn atom(index: usize) -> Lit {
    worlds_counter::Var::new(index).positive()
}

/// The variables of a `forall` or `exists` that its body mentions. The others change nothing.
pub(crate) fn used_vars(formula: &Formula) -> Vec<Var> {
    let (Formula::Forall(vars, body) | Formula::Exists(vars, body)) = formula else {
        return Vec::new();
    };
    let free = body.free_vars();
    vars.iter().copied().filter(|var| free.contains(var)).collect()
}
