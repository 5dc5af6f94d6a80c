//! Grounding under evidence, as a join.
//!
//! Most atoms of a closed predicate are false, and that settles most instances of a rule. Those are
//! counted, and never visited. Variables are bound one at a time, each only to the elements at which
//! the evidence leaves the formula open. Tuffy has a database do this (Niu, Ré, Doan and Shavlik, 2011).

use std::iter::repeat_n;

use itertools::Itertools;
use smallvec::SmallVec;
use worlds_base::Stop;
use worlds_counter::Lit;
use worlds_counter::gates::{FALSE, TRUE};
use worlds_language::{Formula, Pred, Symbol, Term, Var};

use super::{Grounder, UNBOUND};
use crate::atoms::Tuple;
use crate::evidence::Column;

/// The instances of a formula.
#[derive(Default)]
pub struct Instances {
    /// The signals of those that are open.
    pub signals: Vec<Lit>,
    /// How many are false, and how many true. The numbers saturate.
    pub settled: [u64; 2],
}

impl Instances {
    fn settle(&mut self, value: bool, instances: u64) {
        let settled = &mut self.settled[usize::from(value)];
        *settled = settled.saturating_add(instances);
    }
}

/// A formula has `value` unless a certain variable is one of the `exceptions`, whatever the other
/// unbound variables are.
struct Settled {
    value: bool,
    exceptions: Column,
}

impl Settled {
    fn always(value: bool) -> Self {
        Settled { value, exceptions: Column::default() }
    }

    /// The value that follows where all of `parts` are settled.
    fn jointly(value: bool, parts: &[Settled]) -> Self {
        let exceptions = parts.iter().map(|part| part.exceptions.iter().copied());
        Settled { value, exceptions: exceptions.kmerge().dedup().collect() }
    }
}

impl Grounder<'_> {
    /// The inputs of a quantifier's gate. Of the instances that evidence settles, they include at
    /// most one that is false, and at most `truths` that are true.
    pub(super) fn inputs(
        &mut self,
        vars: &[Var],
        body: &Formula,
        wanted: bool,
        truths: u64,
    ) -> Result<Vec<Lit>, Stop> {
        if self.evidence.is_none() {
            return self.instances(vars, body, wanted);
        }
        let Instances { mut signals, settled } = self.join(vars, body, wanted)?;
        signals.extend(repeat_n(FALSE, settled[0].min(1) as usize));
        signals.extend(repeat_n(TRUE, settled[1].min(truths) as usize));
        Ok(signals)
    }

    /// The instances of `body`, one for each tuple for `vars`.
    pub fn join(&mut self, vars: &[Var], body: &Formula, wanted: bool) -> Result<Instances, Stop> {
        let mut found = Instances::default();
        self.with_unbound(vars, |grounder| grounder.bind(vars, body, wanted, &mut found))?;
        Ok(found)
    }

    fn with_unbound<T>(&mut self, vars: &[Var], work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.enter(vars, UNBOUND);
        let outcome = work(self);
        self.leave(vars, outer);
        outcome
    }

    /// Binds the variable with the fewest exceptions, and then the others.
    fn bind(
        &mut self,
        vars: &[Var],
        body: &Formula,
        wanted: bool,
        found: &mut Instances,
    ) -> Result<(), Stop> {
        self.visit(4 * vars.len())?;
        let options = vars.iter().map(|&var| (var, self.settled(body, var)));
        let best =
            options.min_by_key(|(_, it)| it.as_ref().map_or(usize::MAX, |it| it.exceptions.len()));
        let Some((var, settled)) = best else {
            match self.formula(body, wanted)? {
                signal @ (TRUE | FALSE) => found.settle(signal == TRUE, 1),
                signal => found.signals.push(signal),
            }
            return Ok(());
        };
        let others: SmallVec<[Var; 4]> = vars.iter().copied().filter(|&it| it != var).collect();
        let size = self.sizes[var.sort.0];
        let open = settled.as_ref().map_or(size, |it| it.exceptions.len());
        if let Some(Settled { value, .. }) = settled {
            let sizes = others.iter().map(|var| self.sizes[var.sort.0] as u64);
            found.settle(value, sizes.fold((size - open) as u64, u64::saturating_mul));
        }
        for place in 0..open {
            self.scope[var.index] = settled.as_ref().map_or(place, |it| it.exceptions[place]);
            self.bind(&others, body, wanted, found)?;
        }
        self.scope[var.index] = UNBOUND;
        Ok(())
    }

    /// What the evidence shows of a formula, for most elements that `var` could be bound to.
    fn settled(&mut self, formula: &Formula, var: Var) -> Option<Settled> {
        match formula {
            Formula::Bool(value) => Some(Settled::always(*value)),
            Formula::Atom(pred, terms) => self.settled_atom(*pred, terms, var),
            Formula::Equal(left, right) => match (self.element(left), self.element(right)) {
                (Some(a), Some(b)) => Some(Settled::always(a == b)),
                (Some(only), None) | (None, Some(only))
                    if [left, right].contains(&&Term::Var(var)) =>
                {
                    Some(Settled { value: false, exceptions: [only].into() })
                }
                _ => None,
            },
            Formula::Not(inner) => {
                self.settled(inner, var).map(|it| Settled { value: !it.value, ..it })
            }
            Formula::And(parts) | Formula::Or(parts) => {
                let deciding = matches!(formula, Formula::Or(_));
                let known = parts.iter().filter_map(|part| self.settled(part, var));
                let known: SmallVec<[_; 4]> = known.collect();
                if known.iter().any(|it| it.value == deciding) {
                    let options = known.into_iter().filter(|it| it.value == deciding);
                    return options.min_by_key(|it| it.exceptions.len());
                }
                (known.len() == parts.len()).then(|| Settled::jointly(!deciding, &known))
            }
            Formula::Iff(left, right) => {
                let sides = [self.settled(left, var)?, self.settled(right, var)?];
                Some(Settled::jointly(sides[0].value == sides[1].value, &sides))
            }
            Formula::Forall(vars, body) | Formula::Exists(vars, body) => {
                self.with_unbound(vars, |grounder| grounder.settled(body, var))
            }
            Formula::Counting(..) | Formula::Distinct(_) | Formula::Compare(_) => None,
        }
    }

    fn settled_atom(&mut self, pred: Pred, terms: &[Term], var: Var) -> Option<Settled> {
        let pattern: SmallVec<[_; 4]> = terms.iter().map(|term| self.element(term)).collect();
        let evidence = self.evidence.as_mut()?;
        let own = terms.iter().position(|term| *term == Term::Var(var));
        let Some(position) = own.or(pattern.iter().position(Option::is_none)) else {
            let tuple: Tuple = pattern.into_iter().flatten().collect();
            let signal = evidence.signal(Symbol::Pred(pred), &tuple);
            return matches!(signal, TRUE | FALSE).then(|| Settled::always(signal == TRUE));
        };
        let exceptions = evidence.matches(pred, &pattern, position)?;
        (own.is_some() || exceptions.is_empty()).then_some(Settled { value: false, exceptions })
    }
}
