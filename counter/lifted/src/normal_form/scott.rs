//! Scott normal form (Scott 1962), under one equality pattern of the constants. Each nested
//! quantifier or comparison is replaced by a defined predicate. What is left are quantifier-free
//! formulas that must hold of every tuple.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_language::{Comparator, Comparison, Expr, Formula, Quantity, Sort, Term, Var};

use super::bdd::Bdd;
use super::cases::Case;
use super::conjoin::conjoin_dense;
use super::logic::{CountCondition, Head, Logic, Object, OpenFormula};
use super::names::{NameGroup, Names};
use super::patterns::Pattern;
use super::relational::{Relational, own_variable};
use super::slots::Slots;
use super::tuples::LooseGroup;
use crate::tuning::MAX_SLOTS;
use crate::{Fault, Reason};

/// A formula, or its negation.
type Signed<'a> = (&'a Formula, bool);

/// The normal form of what `names` says under `pattern`.
pub fn scott_normal_form(
    logic: &mut Logic,
    theory: &Relational,
    names: &Names,
    pattern: &Pattern,
) -> Result<Case, Fault> {
    let (values, known) = Default::default();
    let (mut translator, mut case) =
        (Translator { logic, theory, names, pattern, origin: 0, values, known }, Case::default());
    for (formula, origin) in &names.conjuncts {
        translator.origin = *origin;
        translator
            .assert(Vec::new(), (formula, true), &mut case.hard)
            .map_err(|reason| reason.at(*origin))?;
    }
    translator.logic.join_bounds(&mut case.hard)?;
    conjoin_dense(translator.logic, &mut case.hard);
    for (link, origin) in &names.links {
        case.links.push(translator.translate(link).map_err(|reason| reason.at(*origin))?);
    }
    for (index, block) in names.blocks.iter().enumerate() {
        case.facts.push(translator.about(block, Object::Slot(0))?);
        for element in pattern.elements.iter().positions(|element| element.block == index) {
            case.hard.push(translator.about(block, Object::Named(element as u16))?);
        }
    }
    for (group, evidence) in names.loose.iter().chain(&names.covering).enumerate() {
        let (facts, origin) = &evidence.facts;
        translator.origin = *origin;
        let picked = CountCondition::Picked {
            names: evidence.tuples().len(),
            cover: group >= names.loose.len(),
            group,
        };
        let count = translator.instances(&evidence.variables, &[(facts, true)], &[]);
        let formula =
            count.and_then(|count| translator.logic.define(picked, vec![count], &[], *origin));
        case.hard.push(OpenFormula {
            slots: Slots::default(),
            formula: formula.map_err(|reason| reason.at(*origin))?,
        });
    }
    Ok(case)
}

/// What `evidence` asks of `objects`, in the atoms of the normal form.
pub fn reading(
    logic: &mut Logic,
    theory: &Relational,
    (names, pattern): (&Names, &Pattern),
    LooseGroup { facts: (facts, origin), variables, .. }: &LooseGroup,
    objects: &[Object],
) -> Result<Bdd, Fault> {
    let values = variables.iter().copied().zip(objects.iter().copied()).collect();
    let (origin, known) = (*origin, FxHashMap::default());
    let mut translator = Translator { logic, theory, names, pattern, origin, values, known };
    translator.translate(facts).map_err(|reason| reason.at(origin))
}

struct Translator<'a> {
    logic: &'a mut Logic,
    theory: &'a Relational,
    names: &'a Names,
    pattern: &'a Pattern,
    /// The statement being translated.
    origin: usize,
    values: BTreeMap<Var, Object>,
    /// For a quantified formula: its translations, by the values of its free variables.
    known: FxHashMap<Formula, FxHashMap<Vec<Object>, Result<Bdd, Reason>>>,
}

impl Translator<'_> {
    fn object(&self, term: &Term) -> Object {
        match term {
            Term::Var(var) => self.values[var],
            Term::Const(name) => match self.names.members.get(name) {
                None => Object::Named(self.pattern.element[name]),
                // A pinned constant may name the same element.
                Some(&block) => {
                    let mut elements = self.pattern.elements.iter();
                    let pinned = elements.position(|element| element.block == usize::from(block));
                    pinned.map_or(Object::Member(block), |element| Object::Named(element as u16))
                }
            },
            Term::Apply(..) => unreachable!("functions were replaced by their graphs"),
        }
    }

    /// The evidence as it reads for `object`.
    fn about(&mut self, evidence: &NameGroup, object: Object) -> Result<OpenFormula, Fault> {
        let NameGroup { facts: (ref facts, origin), sort, .. } = *evidence;
        self.origin = origin;
        let formula = self.binding(own_variable(sort), object, |this| this.translate(facts));
        let slots = matches!(object, Object::Slot(_)).then_some(sort).into_iter().collect();
        Ok(OpenFormula { slots, formula: formula.map_err(|reason| reason.at(origin))? })
    }

    fn binding<T>(&mut self, var: Var, object: Object, then: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.values.insert(var, object);
        let result = then(self);
        self.values.extend(outer.map(|outer| (var, outer)));
        result
    }

    fn translate(&mut self, formula: &Formula) -> Result<Bdd, Reason> {
        self.logic.spend(1)?;
        Ok(match formula {
            Formula::Bool(value) => Bdd::of(*value),
            Formula::Atom(pred, terms) => {
                let arguments = terms.iter().map(|term| self.object(term)).collect_vec();
                self.logic.atom(Head::Given(pred.0), &arguments)
            }
            Formula::Equal(left, right) => Bdd::of(self.object(left) == self.object(right)),
            Formula::Distinct(_) => Bdd::of(self.pattern.decides(formula) != Some(false)),
            Formula::Not(inner) => {
                let inner = self.translate(inner)?;
                self.logic.bdd.not(inner)
            }
            Formula::And(parts) | Formula::Or(parts) => {
                let is_and = matches!(formula, Formula::And(_));
                let mut translated = Vec::new();
                for part in parts {
                    translated.push(self.translate(part)?);
                    if translated.last() == Some(&Bdd::of(!is_and)) {
                        break;
                    }
                }
                let bdd = &mut self.logic.bdd;
                if is_and { bdd.all(translated) } else { bdd.any(translated) }
            }
            Formula::Iff(left, right) => {
                let (left, right) = (self.translate(left)?, self.translate(right)?);
                let opposite = self.logic.bdd.not(right);
                self.logic.bdd.ite(left, right, opposite)
            }
            _ => {
                let free = formula.free_vars();
                let outer = free.iter().map(|var| self.values[var]).collect_vec();
                if let Some(&known) = self.known.get(formula).and_then(|known| known.get(&outer)) {
                    return known;
                }
                let slot = |var: &Var| match self.values[var] {
                    Object::Slot(slot) => Some((slot, var.sort)),
                    _ => None,
                };
                let slots = free.iter().filter_map(slot).sorted().dedup().collect_vec();
                let result = self.quantified(formula, &slots);
                self.known.entry(formula.clone()).or_default().insert(outer, result);
                result?
            }
        })
    }

    /// A quantifier or comparison whose free variables stand for the slots in `outer`.
    fn quantified(&mut self, formula: &Formula, outer: &[(u8, Sort)]) -> Result<Bdd, Reason> {
        let (quantity, vars, body, positive) = match formula {
            Formula::Forall(vars, body) => (Quantity::AtLeast(1), vars, body, false),
            Formula::Exists(vars, body) => (Quantity::AtLeast(1), vars, body, true),
            Formula::Counting(quantity, vars, body) => (*quantity, vars, body, true),
            Formula::Compare(comparison) => {
                let inequalities =
                    one_sided(comparison).as_ref().unwrap_or(comparison).inequalities();
                let mut counts = Vec::new();
                for count in &inequalities.counts {
                    let is_known = count.body == Formula::Bool(true);
                    let vars = if is_known { &[] } else { &count.vars[..] };
                    counts.push(self.instances(vars, &[(&count.body, !is_known)], outer)?);
                }
                let condition =
                    CountCondition::Compare(self.logic.comparisons.insert_full(inequalities).0);
                return self.logic.define(condition, counts, outer, self.origin);
            }
            _ => unreachable!("not a quantifier"),
        };
        let (quantity, holds) = match quantity {
            Quantity::AtLeast(0) => return Ok(Bdd::TRUE),
            Quantity::AtMost(0) | Quantity::Exactly(0) => (Quantity::AtLeast(1), false),
            other => (other, positive),
        };
        let counts = self.instances(vars, &[(body, positive)], outer).map(|count| vec![count]);
        let condition = CountCondition::Quantity(quantity);
        match counts.and_then(|counts| self.logic.define(condition, counts, outer, self.origin)) {
            Ok(defined) => Ok(self.logic.bdd.signed(defined, holds)),
            Err(Reason::Overlap) if quantity == Quantity::AtLeast(1) && vars.len() > 1 => {
                // Quantifying one variable at a time, in some order, may stay within the class.
                let body = if positive { (**body).clone() } else { !(**body).clone() };
                for &last in vars.iter().rev() {
                    let others = vars.iter().copied().filter(|&var| var != last).collect();
                    let inner = Formula::Exists(vec![last], Box::new(body.clone()));
                    match self.translate(&Formula::Exists(others, Box::new(inner))) {
                        Err(Reason::Overlap) => {}
                        found => return Ok(self.logic.bdd.signed(found?, holds)),
                    }
                }
                Err(Reason::Overlap)
            }
            Err(reason) => Err(reason),
        }
    }

    /// The disjunction of `parts`, once for every way that `vars` can coincide with named elements,
    /// with the slots in `outer` and with each other. New elements take the lowest slots that are
    /// not in `outer`.
    fn instances(
        &mut self,
        vars: &[Var],
        parts: &[Signed],
        outer: &[(u8, Sort)],
    ) -> Result<Vec<OpenFormula>, Reason> {
        if vars.len() + outer.len() > MAX_SLOTS {
            return Err(Reason::TooDeep);
        }
        self.theory.check_tuples(vars.iter().map(|var| var.sort))?;
        let mut found = Vec::new();
        self.bind_all(vars, parts, &mut outer.to_vec(), Slots::default(), &mut found)?;
        Ok(found)
    }

    fn bind_all(
        &mut self,
        vars: &[Var],
        parts: &[Signed],
        taken: &mut Vec<(u8, Sort)>,
        slots: Slots,
        found: &mut Vec<OpenFormula>,
    ) -> Result<(), Reason> {
        let Some((&var, rest)) = vars.split_first() else {
            let mut formula = Bdd::FALSE;
            for &(part, positive) in parts {
                let part = self.translate(part)?;
                let part = self.logic.bdd.signed(part, positive);
                formula = self.logic.bdd.or(formula, part);
            }
            found.push(OpenFormula { slots, formula });
            return Ok(());
        };
        let new =
            (0..u8::MAX).find(|slot| taken.iter().all(|old| old.0 != *slot)).unwrap_or(u8::MAX);
        let more = slots.sorts().chain([var.sort]).collect();
        taken.push((new, var.sort));
        self.binding(var, Object::Slot(new), |this| {
            this.bind_all(rest, parts, taken, more, found)
        })?;
        taken.pop();
        let named = self.pattern.elements.iter().positions(|element| element.sort == var.sort);
        let earlier = taken.iter().filter(|old| old.1 == var.sort).map(|old| Object::Slot(old.0));
        for object in earlier.chain(named.map(|i| Object::Named(i as u16))).collect_vec() {
            self.binding(var, object, |this| this.bind_all(rest, parts, taken, slots, found))?;
        }
        Ok(())
    }

    /// Adds to `hard` the formulas which say that, for all values of the free variables, `last` or
    /// one of `others` holds.
    fn assert<'f>(
        &mut self,
        mut others: Vec<Signed<'f>>,
        last: Signed<'f>,
        hard: &mut Vec<OpenFormula>,
    ) -> Result<(), Reason> {
        let free = |parts: &[Signed]| -> BTreeSet<Var> {
            parts.iter().flat_map(|part| part.0.free_vars()).collect()
        };
        match last {
            (Formula::Not(inner), positive) => self.assert(others, (inner, !positive), hard),
            (Formula::And(parts), true) | (Formula::Or(parts), false) => {
                parts.iter().try_for_each(|part| self.assert(others.clone(), (part, last.1), hard))
            }
            (Formula::Or(parts), true) | (Formula::And(parts), false) if !parts.is_empty() => {
                let start = others.len();
                others.extend(parts.iter().map(|part| (part, last.1)));
                let best = others[start..].iter().position_max_by_key(|part| splits(*part));
                let last = others.remove(start + best.unwrap_or(0));
                self.assert(others, last, hard)
            }
            (Formula::Forall(vars, body), true) | (Formula::Exists(vars, body), false)
                if free(&others).iter().all(|var| !vars.contains(var)) =>
            {
                self.assert(others, (body, last.1), hard)
            }
            _ => {
                others.push(last);
                let vars = free(&others).into_iter().collect_vec();
                let instances = self.instances(&vars, &others, &[])?;
                if others.iter().any(|part| self.theory.is_entangled(part.0))
                    || instances.iter().all(|&instance| self.logic.is_local(instance))
                {
                    hard.extend(instances);
                } else {
                    let part =
                        |&(f, positive): &Signed| if positive { f.clone() } else { !f.clone() };
                    let whole =
                        Formula::Forall(vars, Box::new(Formula::any(others.iter().map(part))));
                    hard.push(OpenFormula {
                        slots: Slots::default(),
                        formula: self.translate(&whole)?,
                    });
                }
                Ok(())
            }
        }
    }
}

/// A proportion lies between 0 and 1, so being near either end is a single inequality.
fn one_sided(comparison: &Comparison) -> Option<Comparison> {
    let Comparison { left: share @ Expr::Proportion(_), right: end @ Expr::Number(value), .. } =
        comparison
    else {
        return None;
    };
    let is_end = comparison.relation == Comparator::Equal && (value.is_zero() || value.is_one());
    let [left, right] = if value.is_zero() { [share, end] } else { [end, share] }.map(Expr::clone);
    is_end.then_some(Comparison {
        left,
        relation: Comparator::AtMost,
        right,
        tolerance: comparison.tolerance,
    })
}

/// How much is gained by asserting a disjunct piece by piece: 2 for a universal, 1 for a conjunction.
fn splits(part: Signed) -> u8 {
    let best = |parts: &[Formula]| parts.iter().map(|f| splits((f, part.1))).max().unwrap_or(0);
    match part {
        (Formula::Not(inner), positive) => splits((inner, !positive)),
        (Formula::Forall(..), true) | (Formula::Exists(..), false) => 2,
        (Formula::And(parts), true) | (Formula::Or(parts), false) => best(parts).max(1),
        (Formula::And(parts) | Formula::Or(parts), _) => best(parts),
        _ => 0,
    }
}
