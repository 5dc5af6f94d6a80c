//! The entropy of a block model, as a nonlinear program.
//!
//! Every quantity is per element, in nats. A group of arity k adds N^(k-1) times the entropy of a
//! tuple. An edge of rate w adds `w (log N + 1 - log w)`, as in a sparse random graph, and an element
//! pays the Poisson probability of having exactly its degrees. Tuples with a repeated element are a
//! share 1/N of all, so they are taken out again: that matters to the terms of lower order.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Meter;
use worlds_language::{Formula, Pred};

use super::regime::Regime;
use super::statistics::{Constraint, Contribution, Part, Tally};
use super::tape::{Node, Tape};
use crate::halt::Attempt;
use crate::logic::{Slots, partitions, slots_of, truth};
use crate::model::{Feature, Kind, Model, Role, Source, Views};
use crate::question::Question;
use crate::tuning::{PENALTY, STEPS_PER_FORMULA};

/// A function to maximise over positive unknowns, under constraints.
pub struct Program {
    pub tape: Tape,
    pub entropy: Node,
    pub constraints: Vec<Constraint>,
    /// The runs of unknowns that each add up to 1.
    pub simplices: Vec<Range<usize>>,
    /// The weight of the highest order that has any entropy. The multipliers are in that unit.
    pub weight: f64,
    /// The size N.
    pub size: f64,
    /// By group: the entropy of one of its tuples.
    pub tuple_entropies: Vec<Node>,
    /// For each linked rule: the share of the tuples that break it.
    pub breaches: Vec<Node>,
}

/// The number that stands for log N. Only its order matters, which lies between those of 1 and N.
fn logarithm(size: f64) -> f64 {
    size.sqrt()
}

/// A program that is being written.
pub(super) struct Writer<'a> {
    pub model: &'a Model,
    pub question: &'a Question<'a>,
    pub regime: Regime<'a>,
    pub tape: Tape,
    pub size: f64,
    /// The terms of the entropy.
    terms: Vec<(f64, Node)>,
    /// By statistic and class of rows.
    pub tallies: BTreeMap<(usize, Option<usize>), Tally>,
    pub constraints: Vec<Constraint>,
}

impl Program {
    pub fn new(
        model: &Model,
        question: &Question,
        regime: Regime,
        meter: &mut Meter,
    ) -> Attempt<Self> {
        let weight = regime.weight();
        let mut writer = Writer {
            model,
            question,
            regime,
            tape: Tape::new(model.unknowns),
            size: weight.powf(1.0 / (question.arity - 1) as f64),
            terms: Vec::new(),
            tallies: BTreeMap::new(),
            constraints: Vec::new(),
        };
        writer.cells();
        let tuple_entropies = (0..model.groups.len()).map(|group| writer.group(group)).collect();
        let breaches = writer.linked(meter)?;
        writer.statistics()?;
        let Writer { mut tape, size, terms, constraints, .. } = writer;
        meter.tick(STEPS_PER_FORMULA * tape.size() as u64)?;
        let kinds = model.tables.iter().flat_map(|table| &table.kinds);
        let dense = kinds.map(|kind| kind.first..kind.first + kind.dense());
        let simplices = std::iter::once(0..model.cells.len()).chain(dense);
        let simplices = simplices.filter(|run| !run.is_empty()).collect();
        let entropy = tape.sum(terms);
        let tables = model.groups.iter().zip(&model.tables).filter(|(group, _)| group.arity > 1);
        let is_rigid = |kind: &Kind| {
            kind.outcomes[..kind.dense()].iter().map(|outcome| outcome.ways).sum::<u32>() <= 1
        };
        let mut tables = tables.filter(|(group, _)| !question.is_unconstrained(&model.form, group));
        let weight = if tables.all(|(_, table)| table.kinds.iter().all(is_rigid)) {
            logarithm(size)
        } else {
            weight
        };
        Ok(Program {
            tape,
            entropy,
            constraints,
            simplices,
            weight,
            size,
            tuple_entropies,
            breaches,
        })
    }

    /// The relative size of a force that would hardly show beside the entropy of the elements.
    pub fn resolution(&self) -> f64 {
        0.1 / (PENALTY * self.weight)
    }

    /// Scales the unknowns of each simplex to a sum of 1.
    pub fn normalise(&self, unknowns: &mut [f64]) {
        for run in &self.simplices {
            let total: f64 = unknowns[run.clone()].iter().sum();
            unknowns[run.clone()].iter_mut().for_each(|unknown| *unknown /= total);
        }
    }
}

impl Writer<'_> {
    /// The share of the cells that pass a test.
    pub fn share(&mut self, test: impl Fn(usize) -> bool) -> Node {
        let cells = (0..self.model.cells.len()).filter(|&cell| test(cell));
        let terms = cells.map(|cell| (1.0, self.tape.unknown(cell))).collect_vec();
        self.tape.sum(terms)
    }

    /// By slot and view: the share of the elements that have it.
    fn view_shares(&mut self, views: &Views) -> Vec<Vec<Node>> {
        let slots = views.of.iter().zip(&views.examples);
        slots
            .map(|(of, all)| (0..all.len()).map(|view| self.share(|c| of[c] == view)).collect())
            .collect()
    }

    /// The unknown of an outcome, or 1 if it is the only one that is not an edge.
    fn chance(&self, kind: &Kind, outcome: usize) -> Node {
        if outcome == 0 && kind.dense() == 1 {
            Tape::ONE
        } else {
            self.tape.unknown(kind.first + outcome)
        }
    }

    fn cells(&mut self) {
        let log_poisson = |d: u64| (1..=d).map(|i| (d as f64 / i as f64).ln() - 1.0).sum::<f64>();
        for (number, cell) in self.model.cells.iter().enumerate() {
            let share = self.tape.unknown(number);
            let exactness = cell.degrees.values().map(|&degree| log_poisson(degree)).sum();
            self.terms.extend([(1.0, self.tape.entropy(share)), (exactness, share)]);
        }
    }

    /// Adds the entropy of a group and what it contributes to the counts. Returns the entropy of a tuple.
    fn group(&mut self, number: usize) -> Node {
        let (group, table) = (&self.model.groups[number], &self.model.tables[number]);
        if self.question.is_unconstrained(&self.model.form, group) {
            return Tape::ZERO;
        }
        let shares = self.view_shares(&table.views);
        let orders = group.symmetries.len() as f64;
        let mut tuples = vec![Vec::new(); table.kinds.len()];
        for (views, (kind, _)) in table.views.tuples().zip(&table.tuples) {
            let share = self.tape.product(views.iter().zip(&shares).map(|(&view, all)| all[view]));
            tuples[*kind].push((1.0 / orders, share));
        }
        let (weight, repeats) = (self.size.powi(group.arity as i32 - 1), self.repeats(number));
        let (mut entropies, mut ports) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for ((kind, tuples), mut excess) in table.kinds.iter().zip(tuples).zip(repeats) {
            let mass = self.tape.sum(tuples);
            let mut dense = Vec::new();
            for (i, outcome) in kind.outcomes.iter().enumerate() {
                let (chance, choices) = (self.chance(kind, i), f64::from(outcome.ways).ln());
                let entropy = self.tape.entropy(chance);
                if !outcome.is_edge {
                    dense.extend([(1.0, entropy), (choices, chance)]);
                    continue;
                }
                let own =
                    self.tape.sum([(1.0, entropy), (logarithm(self.size) + 1.0 + choices, chance)]);
                self.terms.push((1.0, self.tape.product([mass, own])));
                let edges = self.tape.product([mass, chance]);
                excess.push((-1.0 / self.size, edges));
                self.contribute(&outcome.features, edges, Part::Edges);
                for (feature, &times) in &outcome.features {
                    if let Feature::Port { end, view, port } = *feature {
                        ports.entry((end, view, port)).or_default().push((f64::from(times), edges));
                    }
                }
            }
            let (entropy, excess) = (self.tape.sum(dense), self.tape.sum(excess));
            let held = self.tape.held(entropy);
            entropies.push((1.0, self.tape.product([mass, entropy])));
            self.terms.push((weight, self.tape.product([excess, held])));
            for (i, outcome) in kind.outcomes[..kind.dense()].iter().enumerate() {
                let chance = self.chance(kind, i);
                let held = self.tape.held(chance);
                let (tuples, taken_out) =
                    (self.tape.product([mass, chance]), self.tape.product([excess, held]));
                self.contribute(&outcome.features, tuples, Part::Tuples);
                self.contribute(&outcome.features, taken_out, Part::Correction);
            }
        }
        for end in (0..group.arity).filter(|&slot| group.end(slot) == slot) {
            for (view, &cell) in table.views.examples[end].iter().enumerate() {
                for (port, degree) in self.model.cells[cell].ports(number, end) {
                    let edges = self.tape.sum(ports.remove(&(end, view, port)).unwrap_or_default());
                    let stubs = self.tape.sum([(degree as f64, shares[end][view])]);
                    self.constraints.push(Constraint::equality(stubs, edges));
                }
            }
        }
        let entropy = self.tape.sum(entropies);
        self.terms.push((weight, entropy));
        entropy
    }

    /// By kind: what must be added to its share of all tuples to leave those without a repeat, by
    /// Möbius inversion over the partitions of the slots.
    fn repeats(&mut self, number: usize) -> Vec<Vec<(f64, Node)>> {
        let (group, table) = (&self.model.groups[number], &self.model.tables[number]);
        let mut repeats = vec![Vec::new(); table.kinds.len()];
        for blocks in partitions(group.arity) {
            let sizes = blocks.iter().counts();
            if sizes.len() == group.arity {
                continue;
            }
            let merges = sizes.values().flat_map(|&size| 1..size);
            let factor: f64 = merges.map(|i| -(i as f64) / self.size).product();
            let cells = std::iter::repeat_n(0..self.model.cells.len(), sizes.len());
            for cells in cells.multi_cartesian_product() {
                let views = blocks.iter().zip(&table.views.of).map(|(&block, of)| of[cells[block]]);
                let shares = cells.iter().map(|&cell| self.tape.unknown(cell)).collect_vec();
                let term = (factor / group.symmetries.len() as f64, self.tape.product(shares));
                repeats[table.tuples[table.views.number(views)].0].push(term);
            }
        }
        repeats
    }

    fn contribute(&mut self, features: &BTreeMap<Feature, u32>, node: Node, part: Part) {
        let counts = features.iter().filter_map(|(feature, &times)| match *feature {
            Feature::Count { statistic, class, order, is_pinned, count } => {
                Some(((statistic, class, order, is_pinned), (count, f64::from(times))))
            }
            _ => None,
        });
        for ((statistic, class, order, is_pinned), counts) in &counts.chunk_by(|entry| entry.0) {
            let counts = counts.map(|entry| entry.1).collect();
            let contribution = Contribution { node, counts, order, is_pinned, part };
            self.tallies.entry((statistic, class)).or_default().push(contribution);
        }
    }

    /// Adds the counts of the linked conditions: the densities of small subgraphs in the block model.
    /// Returns those that the rules forbid.
    fn linked(&mut self, meter: &mut Meter) -> Attempt<Vec<Node>> {
        let model = self.model;
        let Some(group) = model.groups.iter().position(|group| group.is_linked) else {
            return Ok(Vec::new());
        };
        let views = &model.tables[group].views;
        let shares = self.view_shares(views).swap_remove(0);
        let (mut chances, mut breaches) = (FxHashMap::default(), Vec::new());
        for condition in &model.linked {
            let mut densities = vec![Vec::new(); condition.formulas.len()];
            for tuple in
                std::iter::repeat_n(0..shares.len(), condition.slots).multi_cartesian_product()
            {
                let cells = tuple.iter().map(|&view| views.examples[0][view]).collect_vec();
                let share = self.tape.product(tuple.iter().map(|&view| shares[view]));
                for (formula, density) in condition.formulas.iter().zip(&mut densities) {
                    let wanted = condition.role != Role::Rule;
                    let mut expansion =
                        Shannon { formula, wanted, cells: &cells, chances: &mut chances };
                    let chance = expansion.chance(self, &mut Vec::new(), meter)?;
                    density.push((1.0, self.tape.product([share, chance])));
                }
            }
            for (i, density) in densities.into_iter().enumerate() {
                let node = self.tape.sum(density);
                if let Role::Count { statistic, summand } = condition.role {
                    let counts = vec![(
                        model.form.statistics[statistic].summands[summand].counted[i].0,
                        1.0,
                    )];
                    let contribution = Contribution {
                        node,
                        counts,
                        order: 0,
                        is_pinned: false,
                        part: Part::Tuples,
                    };
                    self.tallies.entry((statistic, None)).or_default().push(contribution);
                } else {
                    let leak = self.tape.sum([(self.regime.leak(), Tape::ONE)]);
                    self.constraints.push(Constraint::at_most(node, leak));
                    breaches.push(node);
                }
            }
        }
        Ok(breaches)
    }
}

/// Some bits of the setting of a group for some slots: a mask, and their values.
type Choice = (usize, Slots, u32, u32);

/// Shannon's expansion of a linked formula, for a tuple of given cells.
struct Shannon<'a> {
    formula: &'a Formula,
    wanted: bool,
    cells: &'a [usize],
    /// The probability of each choice that has been met, with cells in place of its slots.
    chances: &'a mut FxHashMap<Choice, Node>,
}

impl Shannon<'_> {
    /// The probability that the formula has the wanted truth and the choices are made.
    fn chance(
        &mut self,
        writer: &mut Writer,
        chosen: &mut Vec<Choice>,
        meter: &mut Meter,
    ) -> Attempt<Node> {
        meter.tick(10 * STEPS_PER_FORMULA)?;
        let (model, mut open) = (writer.model, None);
        let value = truth(self.formula, &mut |pred: Pred, terms| {
            let slots = slots_of(terms);
            let Source::Group { number, elements, bit } = model.source(pred, &slots) else {
                return model.cells[self.cells[slots[0]]].truths[pred.0];
            };
            let choice =
                chosen.iter().rev().find(|choice| choice.0 == number && choice.1 == elements);
            let (mask, bits) = choice.map_or((0, 0), |choice| (choice.2, choice.3));
            if mask >> bit & 1 == 0 {
                open.get_or_insert((number, elements, mask | 1 << bit, [bits, bits | 1 << bit]));
                return None;
            }
            Some(bits >> bit & 1 == 1)
        });
        if let (None, Some((number, elements, mask, options))) = (value, open) {
            let mut terms = Vec::new();
            for bits in options {
                chosen.push((number, elements.clone(), mask, bits));
                terms.push((1.0, self.chance(writer, chosen, meter)?));
                chosen.pop();
            }
            return Ok(writer.tape.sum(terms));
        }
        if value != Some(self.wanted) {
            return Ok(Tape::ZERO);
        }
        let latest = chosen.iter().rev().unique_by(|choice| (choice.0, &choice.1));
        let factors = latest.map(|&(number, ref slots, mask, bits)| {
            let cells: Slots = slots.iter().map(|&slot| self.cells[slot]).collect();
            *self.chances.entry((number, cells.clone(), mask, bits)).or_insert_with(|| {
                let (kind, entries) = model.settings(number, &cells);
                let terms = entries.iter().filter(|entry| entry.bits & mask == bits).map(|entry| {
                    (
                        1.0 / f64::from(kind.outcomes[entry.outcome].ways),
                        writer.chance(kind, entry.outcome),
                    )
                });
                let terms = terms.collect_vec();
                writer.tape.sum(terms)
            })
        });
        let factors = factors.collect_vec();
        Ok(writer.tape.product(factors))
    }
}
