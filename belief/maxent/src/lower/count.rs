//! How many elements or tuples satisfy a formula, in terms of the sizes of classes.

use std::collections::BTreeMap;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_language::{Formula, Var};

use super::{Lowering, check_cases, number};
use crate::halt::Attempt;
use crate::inequality::{Polynomial, add_product};
use crate::prop::{Atom, Name, Prop};
use crate::tuning::STEPS_PER_NODE;

/// A count as a polynomial in each of some conditions, of which exactly one holds in a world of the
/// knowledge base.
type Cases = Vec<(Prop, Polynomial)>;

impl Lowering<'_> {
    /// A part of `body` that does not speak of its variable, directly below one that does.
    fn foreign_part(&self, depth: usize, body: Prop) -> Option<Prop> {
        let own = |part: &Prop| self.props.depth(*part) == depth;
        if !own(&body) {
            return Some(body.unsigned()).filter(|&part| part != Prop::TRUE);
        }
        self.props.within([body]).into_iter().rev().filter(own).find_map(|part| {
            self.props.parts(part).iter().find(|part| !own(part)).map(|part| part.unsigned())
        })
    }

    /// The formula that some value of the variable at `depth` satisfies `body`.
    pub(super) fn exists(&self, depth: usize, body: Prop) -> Attempt<Prop> {
        let props = &self.props;
        let (own, foreign): (Vec<Prop>, Vec<Prop>) =
            props.conjuncts(body).into_iter().partition(|&part| props.depth(part) == depth);
        let body = props.all(own);
        let disjuncts = props.conjuncts(!body);
        let some = if disjuncts.len() > 1 && self.foreign_part(depth, body).is_some() {
            let each = disjuncts.into_iter().map(|part| self.exists(depth, !part));
            props.any(each.collect::<Attempt<Vec<Prop>>>()?)
        } else {
            self.at_least(&self.count(depth, body)?, 1)
        };
        Ok(props.all(foreign.into_iter().chain([some])))
    }

    /// The formula that a count, as [`Self::count`] gives it, is at least `least`.
    pub(super) fn at_least(&self, cases: &[(Prop, Prop, i128)], least: i128) -> Prop {
        self.props.any(cases.iter().map(|&(when, class, offset)| {
            self.props.all([when, self.props.atom(Atom::AtLeast(class, least - offset))])
        }))
    }

    /// How many values of one variable satisfy `body`: under each condition, the size of a class
    /// plus an offset for the elements that `body` singles out by equality.
    pub(super) fn count(&self, depth: usize, body: Prop) -> Attempt<Vec<(Prop, Prop, i128)>> {
        let (props, var) = (&self.props, Name::Var(depth));
        let mut named = Vec::new();
        let generic = props.substitute(body, |atom| match atom {
            Atom::Same(other, name) if name == var => {
                named.push(other);
                Some(Prop::FALSE)
            }
            _ => None,
        });
        let cost = STEPS_PER_NODE * props.within([body]).len() as u64;
        let mut offsets = BTreeMap::from([(0, Prop::TRUE)]);
        for (place, &name) in named.iter().enumerate() {
            self.budget.spend(4 * cost + 10 * STEPS_PER_NODE * offsets.len() as u64)?;
            let seen = props.any(named[..place].iter().map(|&n| props.atom(Atom::Same(n, name))));
            let [holds, counted] = [body, generic].map(|prop| props.rename(prop, var, name));
            let [seen, holds, counted] = [seen, holds, counted].map(|prop| self.separate(prop));
            let (up, down) =
                (props.all([!seen, holds, !counted]), props.all([!seen, !holds, counted]));
            let moves = [(1, up), (-1, down), (0, props.all([!up, !down]))];
            let moved = offsets.into_iter().cartesian_product(moves);
            offsets =
                self.merge(moved.map(|((at, was), (by, is))| (at + by, props.all([was, is]))));
        }

        let (mut pending, mut classes) = (vec![(Prop::TRUE, generic, self.flags)], Vec::new());
        while let Some((when, body, flags)) = pending.pop() {
            if flags == Prop::FALSE && when != Prop::TRUE {
                continue;
            }
            self.budget.spend(4 * cost)?;
            check_cases(classes.len() * offsets.len())?;
            match self.foreign_part(depth, body) {
                Some(part) => pending.extend([true, false].map(|value| {
                    let [rest, flags] = [body, flags]
                        .map(|prop| props.replace(prop, |p| (p == part).then_some(value.into())));
                    (props.all([when, part.signed(value)]), rest, flags)
                })),
                None => {
                    classes.push((props.canonical(props.rename(body, var, Name::Member)), when))
                }
            }
        }
        let both = self.merge(classes).into_iter().cartesian_product(&offsets);
        Ok(both.map(|((class, a), (&offset, &b))| (props.all([a, b]), class, offset)).collect())
    }

    /// Makes false the equalities that a `distinct` statement denies.
    fn separate(&self, prop: Prop) -> Prop {
        self.props.substitute(prop, |atom| {
            let Atom::Same(Name::Const(a), Name::Const(b)) = atom else { return None };
            (self.listed_in[a]? == self.listed_in[b]?).then_some(Prop::FALSE)
        })
    }

    /// The disjunction of the conditions of each key, without the impossible ones.
    fn merge<K: Ord>(&self, cases: impl IntoIterator<Item = (K, Prop)>) -> BTreeMap<K, Prop> {
        let mut lists: BTreeMap<K, Vec<Prop>> = BTreeMap::new();
        for (key, when) in cases.into_iter().filter(|case| case.1 != Prop::FALSE) {
            lists.entry(key).or_default().push(when);
        }
        lists.into_iter().map(|(key, list)| (key, self.props.any(list))).collect()
    }

    /// The cases of `combine(left, right)`.
    fn combine(
        &self,
        left: &Cases,
        right: &Cases,
        combine: impl Fn(&Polynomial, &Polynomial) -> Polynomial,
    ) -> Attempt<Cases> {
        check_cases(left.len() * right.len())?;
        let mut cases = Vec::new();
        for ((first, a), (second, b)) in left.iter().cartesian_product(right) {
            self.budget.spend(10 * STEPS_PER_NODE * (1 + a.len() * b.len()) as u64)?;
            cases.push((combine(a, b), self.props.all([*first, *second])));
        }
        Ok(self.merge(cases).into_iter().map(|(value, when)| (when, value)).collect())
    }

    /// The number of tuples that satisfy `body`.
    pub(super) fn tuples(&mut self, vars: &[Var], body: &Formula) -> Attempt<Cases> {
        let mut body = self.under(vars, body)?;
        for depth in self.depths(vars.len()) {
            body = self.pin_constants(depth, body);
        }
        let mut cases = vec![(body, number(RBig::ONE))];
        for depth in self.depths(vars.len()) {
            let mut total = vec![(Prop::TRUE, Polynomial::new())];
            for (when, each) in cases {
                let size = |(when, class, offset): (Prop, Prop, i128)| {
                    let mut size = number(offset.into());
                    size.extend((class != Prop::FALSE).then(|| (vec![class], RBig::ONE)));
                    (when, size)
                };
                let sizes = self.count(depth, when)?.into_iter().map(size).collect();
                total = self.combine(&total, &sizes, |total, size| {
                    let mut total = total.clone();
                    add_product(&mut total, size, &each);
                    total
                })?;
            }
            cases = total;
        }
        Ok(cases)
    }

    /// Turns `x = c` into a predicate of `x`, so that a count has no constant term.
    fn pin_constants(&mut self, depth: usize, body: Prop) -> Prop {
        let props = &self.props;
        props.substitute(body, |atom| match atom {
            Atom::Same(Name::Const(constant), var) if var == Name::Var(depth) => {
                let is = |name| props.atom(Atom::Is(self.predicates + constant, name));
                let another = props.atom(Atom::AtLeast(is(Name::Member), 2));
                self.pinned.extend([is(Name::Const(constant)), !another]);
                Some(is(var))
            }
            _ => None,
        })
    }
}
