//! Counts over a data set, as sums and products over its tuples. A truth value is a count of 0 or 1.

use dashu::rational::RBig;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Meter, Stop};
use worlds_ground::Tuple;
use worlds_language::{Comparator, Quantity};

use super::tables::Table;
use crate::tuning::STEPS_PER_TUPLE;

/// A count, given the elements of the variables that are bound around it.
pub enum QueryPlan<'a> {
    Number(u128),
    Holds(&'a Table, Vec<Element<'a>>),
    Equal(Element<'a>, Element<'a>),
    Product(Vec<QueryPlan<'a>>),
    Sum(Box<[QueryPlan<'a>; 2]>),
    /// The first count includes the second.
    Difference(Box<[QueryPlan<'a>; 2]>),
    /// Whether two counts are equal.
    Same(Box<[QueryPlan<'a>; 2]>),
    Accepts(Quantity, Box<QueryPlan<'a>>),
    /// The sum of the last count, with some variables bound to each of some tuples.
    Over(Vec<usize>, Tuples<'a>, Box<QueryPlan<'a>>),
    /// Whether the difference of two amounts is within a tolerance.
    Compare(Box<[Amount<'a>; 2]>, Comparator, RBig),
}

/// The tuples that a sum ranges over.
pub enum Tuples<'a> {
    /// Each element of a sort of this size.
    Domain(usize),
    Only(Element<'a>),
    /// The rows that an index holds under a key, end to end.
    Matching(FxHashMap<Tuple, Vec<usize>>, Vec<Element<'a>>),
}

/// A term.
pub enum Element<'a> {
    Variable(usize),
    Fixed(usize),
    Apply(&'a Table, Vec<Element<'a>>),
}

/// A number.
pub enum Amount<'a> {
    Number(RBig),
    Ratio(QueryPlan<'a>, QueryPlan<'a>),
    Sum(Vec<Amount<'a>>),
    Product(Vec<Amount<'a>>),
}

pub struct Evaluator<'a> {
    /// The element of each variable, by its index.
    bindings: Vec<usize>,
    meter: Meter<'a>,
}

impl<'a> Evaluator<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Evaluator { bindings: Vec::new(), meter: Meter::new(budget) }
    }

    pub fn count(&mut self, plan: &QueryPlan) -> Result<u128, Stop> {
        self.meter.tick(STEPS_PER_TUPLE)?;
        Ok(match plan {
            QueryPlan::Number(number) => *number,
            QueryPlan::Holds(table, terms) => {
                (table.values.get(&self.tuple(terms)) == Some(&1)).into()
            }
            QueryPlan::Equal(left, right) => (self.element(left) == self.element(right)).into(),
            QueryPlan::Product(factors) => factors.iter().try_fold(1, |product, factor| {
                if product == 0 { Ok(0) } else { self.count(factor).map(|it| product * it) }
            })?,
            QueryPlan::Sum(both) => self.count(&both[0])? + self.count(&both[1])?,
            QueryPlan::Difference(both) => self.count(&both[0])? - self.count(&both[1])?,
            QueryPlan::Same(both) => (self.count(&both[0])? == self.count(&both[1])?).into(),
            QueryPlan::Accepts(quantity, inner) => {
                quantity.accepts(self.count(inner)?.try_into().unwrap_or(u64::MAX)).into()
            }
            QueryPlan::Over(vars, Tuples::Domain(size), inner) => (0..*size)
                .map(|element| self.count_at(vars, &[element], inner))
                .sum::<Result<_, _>>()?,
            QueryPlan::Over(vars, Tuples::Only(term), inner) => {
                self.count_at(vars, &[self.element(term)], inner)?
            }
            QueryPlan::Over(vars, Tuples::Matching(index, key), inner) => {
                let rows = index.get(&self.tuple(key)).map_or(&[][..], |it| it).chunks(vars.len());
                match **inner {
                    QueryPlan::Number(each) => each * rows.len() as u128,
                    _ => rows.map(|row| self.count_at(vars, row, inner)).sum::<Result<_, _>>()?,
                }
            }
            QueryPlan::Compare(sides, relation, tau) => {
                let sides = self.value(&sides[0])?.zip(self.value(&sides[1])?);
                let is_within =
                    |gap: RBig| gap <= *tau && (*relation == Comparator::AtMost || -gap <= *tau);
                sides.is_none_or(|(left, right)| is_within(left - right)).into()
            }
        })
    }

    /// It is `None` if a condition is empty.
    pub fn value(&mut self, amount: &Amount) -> Result<Option<RBig>, Stop> {
        let (parts, start, join): (_, _, fn(RBig, RBig) -> RBig) = match amount {
            Amount::Number(number) => return Ok(Some(number.clone())),
            Amount::Ratio(members, class) => {
                let (members, class) = (self.count(members)?, self.count(class)?);
                return Ok((class > 0).then(|| RBig::from_parts(members.into(), class.into())));
            }
            Amount::Sum(parts) => (parts, RBig::ZERO, |a, b| a + b),
            Amount::Product(parts) => (parts, RBig::ONE, |a, b| a * b),
        };
        parts.iter().try_fold(Some(start), |total, part| {
            Ok(total.zip(self.value(part)?).map(|(total, part)| join(total, part)))
        })
    }

    fn count_at(
        &mut self,
        vars: &[usize],
        elements: &[usize],
        plan: &QueryPlan,
    ) -> Result<u128, Stop> {
        for (&var, &element) in vars.iter().zip(elements) {
            self.bindings.resize(self.bindings.len().max(var + 1), 0);
            self.bindings[var] = element;
        }
        self.count(plan)
    }

    fn element(&self, term: &Element) -> usize {
        match term {
            Element::Variable(var) => self.bindings[*var],
            Element::Fixed(element) => *element,
            Element::Apply(table, terms) => table.values[&self.tuple(terms)],
        }
    }

    fn tuple(&self, terms: &[Element]) -> Tuple {
        terms.iter().map(|term| self.element(term)).collect()
    }
}
