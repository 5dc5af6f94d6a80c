//! The constraints that the statistics put on a block model.
//!
//! Only the tuples of the leading order of N can meet or break a comparison, since N grows before τ
//! shrinks. The others still shift its counts a little, and the multiplier prices that shift. So they
//! enter the entropy, and not the constraint. Tuples with a pinned name are of the second sort until
//! the class that is compared has no unnamed member. Then they are all that it has.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_language::{Formula, Pred, Tolerance};

use super::entropy::Writer;
use super::tape::{Node, Tape};
use crate::halt::{Attempt, Obstacle, ensure};
use crate::logic::{Meaning, Statistic, simplified};

/// That `above` is at most `below`, or equals it. Neither is negative.
pub struct Constraint {
    pub above: Node,
    pub below: Node,
    pub is_equality: bool,
    /// Whether it is the lower side of the comparison whose upper side comes just before it.
    pub opposes_previous: bool,
    /// What the tuples of lower order add to `above - below`.
    pub shift: Node,
    /// The comparison that it stands for, if any.
    pub side: Option<Side>,
}

/// One side of a comparison, for the whole world or for the rows of one class.
pub struct Side {
    /// Whether the side is false, so that the comparison needs a class with members.
    pub is_denied: bool,
    pub tolerance: Option<Tolerance>,
    /// The share of the elements whose rows it constrains, or `None` if it is not about rows.
    pub owners: Option<Node>,
    /// The size of the class that is compared, in tuples that count and in tuples that do not.
    pub class: [Node; 2],
    /// What each formula about pinned names alone adds to `above - below`, if it is true. The flag
    /// says that the formula puts those names in the class.
    pub named: Vec<(Formula, f64, bool)>,
}

impl Constraint {
    pub fn at_most(above: Node, below: Node) -> Self {
        Constraint {
            above,
            below,
            is_equality: false,
            opposes_previous: false,
            shift: Tape::ZERO,
            side: None,
        }
    }

    pub fn equality(above: Node, below: Node) -> Self {
        Constraint { is_equality: true, ..Constraint::at_most(above, below) }
    }
}

/// What a node measures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// A share of all the tuples of its summand.
    Tuples,
    /// A number of edges per element, which is one order of N smaller.
    Edges,
    /// A small change to such a share, for the tuples that have a repeat or are edges.
    Correction,
}

/// A multiple of one node, which adds to some counts of a statistic.
#[derive(Clone)]
pub(super) struct Contribution {
    pub node: Node,
    pub counts: Vec<(usize, f64)>,
    pub order: usize,
    pub is_pinned: bool,
    pub part: Part,
}

impl Contribution {
    fn order(&self) -> i32 {
        self.order as i32 + i32::from(self.part == Part::Edges)
    }

    fn times(&self, count: usize) -> f64 {
        self.counts.iter().find(|entry| entry.0 == count).map_or(0.0, |entry| entry.1)
    }
}

pub(super) type Tally = Vec<Contribution>;

/// One term of a comparison: a node, with its coefficients in the difference and in the denominator.
struct Term {
    node: Node,
    difference: f64,
    denominator: f64,
    rank: Rank,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
    Leading,
    Pinned,
    Lower,
}

fn float(number: &RBig) -> f64 {
    number.to_f64().value()
}

/// The coefficient of each count, if the comparison is linear in counts of one width.
pub(super) fn linear(statistic: &Statistic) -> Option<Vec<(usize, f64)>> {
    let coefficient =
        |(monomial, c): (&Vec<usize>, _)| Some((*monomial.iter().exactly_one().ok()?, float(c)));
    (statistic.denominator.len() == 1)
        .then(|| statistic.difference.iter().map(coefficient).collect())?
}

impl Writer<'_> {
    /// Adds a constraint for each side of a comparison that the case or a cell decides.
    pub(super) fn statistics(&mut self) -> Attempt<()> {
        let model = self.model;
        for statistic in 0..model.form.statistics.len() {
            let classes = model.row_classes.get(&statistic).into_iter().flatten().unique();
            for class in classes.copied().map(Some).chain([None]) {
                let truths = class.map_or(&model.case, |class| &model.cells[class].truths);
                let mut held = 0;
                for is_upper in [true, false] {
                    let pred =
                        model.form.meanings.get_index_of(&Meaning::Side { statistic, is_upper });
                    let Some((pred, holds)) = pred.and_then(|pred| Some((pred, truths[pred]?)))
                    else {
                        continue;
                    };
                    let constraint = self.side(Pred(pred), (statistic, class), is_upper, holds)?;
                    held += usize::from(holds);
                    self.constraints.push(Constraint { opposes_previous: held == 2, ..constraint });
                }
            }
        }
        Ok(())
    }

    fn side(
        &mut self,
        pred: Pred,
        key: (usize, Option<usize>),
        is_upper: bool,
        holds: bool,
    ) -> Attempt<Constraint> {
        let (model, statistic) = (self.model, &self.model.form.statistics[key.0]);
        let mut tally = self.tallies.get(&key).cloned().unwrap_or_default();
        let mut named = Vec::new();
        for summand in statistic.summands.iter().filter(|summand| summand.slots == 0) {
            let formulas = summand.counted.iter().map(|(i, f)| (*i, simplified(f, &model.case)));
            let formulas = formulas.filter(|(_, f)| *f != Formula::Bool(false)).collect_vec();
            if summand.order == 1 {
                let counts = formulas.iter().map(|(count, _)| (*count, 1.0)).collect();
                tally.push(Contribution {
                    node: Tape::ONE,
                    counts,
                    order: 1,
                    is_pinned: true,
                    part: Part::Tuples,
                });
            }
            named.extend(
                formulas.into_iter().map(|(count, formula)| (count, formula, summand.order)),
            );
        }
        let coefficients = linear(statistic);
        let terms = match &coefficients {
            Some(coefficients) => self.linear_terms(statistic, coefficients, &tally)?,
            None => self.product_terms(statistic, &tally)?,
        };

        // The side says `sign * difference <= slack * denominator`, and its denial the opposite.
        let sign = if is_upper == holds { 1.0 } else { -1.0 };
        let scale = self.question.scale(&model.form.origins[pred.0].formula);
        let fixed = self.question.options.fixed(statistic.tolerance).map(|tau| float(&tau));
        let window = match (statistic.tolerance, fixed, holds) {
            (Some(tolerance), None, _) => scale * self.regime.tolerance(tolerance),
            (_, _, true) => scale * self.regime.leak(),
            (_, _, false) => 4.0 * scale * self.regime.margin(),
        };
        let (tau, slack) = (fixed.unwrap_or(0.0), if holds { 1.0 } else { -1.0 });
        let excess =
            |difference: f64, denominator: f64| sign * difference - slack * tau * denominator;
        // The window is kept apart from the difference, so that no digit of it is lost.
        let mut sums = [Rank::Leading, Rank::Pinned, Rank::Lower].map(|rank| {
            let terms = terms.iter().filter(|term| term.rank == rank);
            let part = |flip: f64| {
                terms.clone().map(move |term| {
                    let own = flip * excess(term.difference, term.denominator);
                    (own.max(0.0) + (-flip * slack).max(0.0) * window * term.denominator, term.node)
                })
            };
            let class = terms.clone().map(|term| (term.denominator, term.node));
            [self.tape.sum(part(1.0)), self.tape.sum(part(-1.0)), self.tape.sum(class)]
        });
        let unnamed = self.tape.held_share(sums[0][2], sums[1][2]);
        let counting = self.tape.sum([(1.0, Tape::ONE), (-1.0, unnamed)]);
        for i in 0..2 {
            let pinned = sums[1][i];
            for (rank, share) in [(0, counting), (2, unnamed)] {
                let moved = self.tape.product([share, pinned]);
                sums[rank][i] = self.tape.sum([(1.0, sums[rank][i]), (1.0, moved)]);
            }
        }
        let [[mut above, below, leading], [.., pinned], [more, less, lower]] = sums;
        let class = [self.tape.sum([(1.0, leading), (1.0, pinned)]), lower];
        let owners = key.1.map(|class| self.share(|cell| model.row_classes[&key.0][cell] == class));
        if !holds && class[0] == Tape::ZERO {
            // A comparison about an empty class is true.
            above = owners.unwrap_or(Tape::ONE);
        }
        let named = named.into_iter().map(|(count, formula, order)| {
            let own = coefficients
                .iter()
                .flatten()
                .find(|entry| entry.0 == count)
                .map_or(0.0, |entry| entry.1);
            let is_class = statistic.denominator.contains(&count);
            (formula, excess(own, f64::from(is_class)) / self.size.powi(order as i32), is_class)
        });
        let side = Side {
            is_denied: !holds,
            tolerance: statistic.tolerance,
            owners,
            class,
            named: named.collect(),
        };
        let shift = self.tape.sum([(1.0, more), (-1.0, less)]);
        Ok(Constraint { shift, side: Some(side), ..Constraint::at_most(above, below) })
    }

    fn linear_terms(
        &self,
        statistic: &Statistic,
        coefficients: &[(usize, f64)],
        tally: &Tally,
    ) -> Attempt<Vec<Term>> {
        let class = statistic.denominator[0];
        let is_plain = |c: &Contribution| !c.is_pinned && c.part != Part::Correction;
        let members = tally.iter().filter(|c| is_plain(c) && c.times(class) > 0.0);
        let leading = members.map(Contribution::order).min().unwrap_or(0);
        // A row of a few elements is not near its mean.
        ensure(
            leading == 0 || statistic.arity == 0 && self.model.form.pinned.is_empty(),
            Obstacle::ShortRows,
        )?;
        let term = |c: &Contribution| {
            let scale = self.size.powi(leading - c.order());
            let difference: f64 = coefficients.iter().map(|&(count, k)| k * c.times(count)).sum();
            let rank = match c.part {
                Part::Correction => Rank::Lower,
                _ if c.is_pinned && statistic.arity == 0 => Rank::Pinned,
                _ if is_plain(c) && c.order() == leading => Rank::Leading,
                _ => Rank::Lower,
            };
            Term {
                node: c.node,
                difference: scale * difference,
                denominator: scale * c.times(class),
                rank,
            }
        };
        Ok(tally.iter().map(term).collect())
    }

    /// The terms of a comparison that multiplies counts, by the product rule.
    fn product_terms(&mut self, statistic: &Statistic, tally: &Tally) -> Attempt<Vec<Term>> {
        ensure(statistic.arity == 0 && self.model.form.pinned.is_empty(), Obstacle::Products)?;
        let monomials = statistic.difference.iter().map(|(monomial, c)| (monomial, float(c), 0.0));
        let (mut terms, mut orders) = (Vec::new(), Vec::new());
        for (monomial, difference, denominator) in
            monomials.chain([(&statistic.denominator, 0.0, 1.0)])
        {
            let (mut product, mut shift, mut total) = (Tape::ONE, Tape::ZERO, 0);
            for &count in monomial {
                let own = tally.iter().filter(|c| c.times(count) > 0.0);
                let plain = own.clone().filter(|c| c.part != Part::Correction);
                let order = plain.map(Contribution::order).min().unwrap_or(0);
                let [leading, lower] = [true, false].map(|wanted| {
                    let some = own
                        .clone()
                        .filter(|c| wanted == (c.part != Part::Correction && c.order() == order));
                    self.tape.sum(
                        some.map(|c| (c.times(count) * self.size.powi(order - c.order()), c.node)),
                    )
                });
                let [held, so_far] = [leading, product].map(|node| self.tape.held(node));
                let shifts =
                    [[shift, held], [so_far, lower]].map(|pair| (1.0, self.tape.product(pair)));
                (product, shift) = (self.tape.product([product, leading]), self.tape.sum(shifts));
                total += order;
            }
            orders.extend((product != Tape::ZERO).then_some(total));
            for (node, rank) in [(product, Rank::Leading), (shift, Rank::Lower)] {
                terms.push(Term { node, difference, denominator, rank });
            }
        }
        ensure(orders.iter().all_equal(), Obstacle::Products)?;
        Ok(terms)
    }
}
