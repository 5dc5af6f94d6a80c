//! Plans the sums for a system: split a population on one count, simplify, and go on with each part
//! that shares no open count with the others.

use std::collections::{BTreeMap, BTreeSet};

use dashu::integer::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::forms::Forms;
use super::{Bound, BoundId, Node, NodeId, Program, Raised, Sum, Traits};
use crate::Reason;
use crate::sentence::logic::Logic;
use crate::system::outcomes::Outcomes;
use crate::system::poly::{COUNT, N, Poly, Symbol, WEIGHT, is_count};
use crate::system::states::Machine;
use crate::system::{Check, Powers, System, Test};
use crate::table::connected;

/// The most sums around one another.
const MAX_DEPTH: usize = 100;

/// A product under construction. Each sum keeps the factors that depend on its variable, and hands
/// the others up.
#[derive(Default)]
struct Factors {
    tests: Vec<Test>,
    nodes: Vec<NodeId>,
    powers: Powers,
    raised: BTreeMap<NodeId, Poly>,
}

impl Factors {
    fn raise(&mut self, node: NodeId, exponent: &Poly) {
        let sum = &self.raised.remove(&node).unwrap_or_default() + exponent;
        self.raised.extend((!sum.is_zero()).then_some((node, sum)));
    }
}

pub struct Planner<'a> {
    pub program: &'a mut Program,
    pub logic: &'a mut Logic,
    /// 0 follows the heuristic, and others perturb it.
    pub seed: u64,
    pub weights: FxHashMap<Vec<System>, NodeId>,
}

impl Planner<'_> {
    /// The sum of `systems`, each fed by `machine`.
    pub fn total(
        &mut self,
        mut systems: Vec<System>,
        machine: Option<Machine>,
    ) -> Result<NodeId, Reason> {
        let Some(machine) = machine else { return self.cases(systems, 0) };
        if machine.counts.len() > MAX_DEPTH {
            return Err(Reason::TooLarge);
        }
        for system in &mut systems {
            system.settle();
            system.gains.extend(machine.counts.iter().copied().zip((1..).map(Poly::symbol)));
            system.simplify();
        }
        let bounds =
            if let [system] = &systems[..] { relaxations(system, true) } else { Vec::new() };
        let bounds = bounds.into_iter().map(|bound| self.program.bounds.intern(bound)).collect();
        let body = self.cases(systems, 0)?;
        Ok(self.node(Node::Recursion { machine, bounds, body }))
    }

    fn cases(&mut self, systems: Vec<System>, depth: usize) -> Result<NodeId, Reason> {
        let mut cases = Vec::new();
        for mut system in systems {
            let mut factors = Factors::default();
            system.simplify();
            self.plan(system, &mut factors, depth)?;
            cases.push(self.product(factors, None));
        }
        Ok(self.node(Node::Cases(cases)))
    }

    /// Multiplies `factors` by a simplified system.
    fn plan(&mut self, system: System, factors: &mut Factors, depth: usize) -> Result<(), Reason> {
        if system.is_impossible() {
            factors.nodes.push(self.node(Node::Cases(Vec::new())));
            return Ok(());
        }
        for part in parts(system) {
            self.logic.spend(
                20 + 10 * part.populations.keys().map(|outcomes| outcomes.0.len()).sum::<usize>(),
            )?;
            if part.read().into_iter().any(is_count) {
                self.split(part, factors, depth)?;
                continue;
            }
            for (outcomes, size) in &part.populations {
                let base = self.weight_of(outcomes, &part, depth)?;
                factors.raise(base, size);
            }
            for test in part.tests {
                if let Check::Factor(power) = test.check {
                    let base = self.node(Node::Falling(test.arguments[0].clone(), 1));
                    factors.raise(base, &Poly::from(power as i128));
                } else {
                    factors.tests.push(test);
                }
            }
            part.powers
                .0
                .into_iter()
                .for_each(|(base, exponent)| factors.powers.add(base, &exponent));
        }
        Ok(())
    }

    /// The total of outcomes that add to no count.
    fn weight_of(
        &mut self,
        outcomes: &Outcomes,
        system: &System,
        depth: usize,
    ) -> Result<NodeId, Reason> {
        let mut terms = Vec::new();
        for (effect, coefficient) in &outcomes.0 {
            let mut term = Factors::default();
            term.powers.raise(coefficient, &Poly::from(1));
            for &(symbol, power) in &effect.0 {
                let systems = &system.weights[&symbol];
                if !self.weights.contains_key(systems) {
                    let node = self.cases(systems.clone(), depth + 1)?;
                    self.weights.insert(systems.clone(), node);
                }
                term.raise(self.weights[systems], &Poly::from(i128::from(power)));
            }
            terms.push(self.product(term, None));
        }
        Ok(self.node(Node::Cases(terms)))
    }

    fn split(
        &mut self,
        mut system: System,
        outer: &mut Factors,
        depth: usize,
    ) -> Result<(), Reason> {
        let variable =
            system.read().into_iter().filter(|&symbol| symbol < COUNT).max().unwrap_or(N) + 1;
        let choice = choose(&system, self.seed).filter(|_| depth < MAX_DEPTH);
        let (outcomes, count) = choice.ok_or(Reason::TooLarge)?;
        let size = system.populations.remove(&outcomes).unwrap_or_default();
        let (yes, no) = outcomes.0.into_iter().partition(|(effect, _)| effect.on(count) > 0);
        system.add(Outcomes(yes), &Poly::symbol(variable));
        system.add(Outcomes(no), &(&size - &Poly::symbol(variable)));
        system.simplify();
        let mut bounds = relaxations(&system, false);
        let mut inner = Factors::default();
        self.plan(system, &mut inner, depth + 1)?;

        let (mut yes, mut no, mut body) =
            (Raised::default(), Raised::default(), Factors::default());
        // An exponent that is linear in the variable is a weight for each member on one side.
        let linear = |exponent: &Poly| {
            let (slope, start) = exponent.divide(variable);
            let slope = i64::try_from(slope.as_constant()?).ok()?;
            Some((slope, &start + &size.scaled(slope.min(0).into(), 1)))
        };
        for (base, exponent) in inner.powers.0 {
            let rest = if let Some((slope, rest)) = linear(&exponent) {
                let side = if slope > 0 { &mut yes } else { &mut no };
                side.constants.extend((slope != 0).then(|| (base.clone(), slope.abs())));
                rest
            } else {
                let (varying, rest) = exponent.partition(|monomial| monomial.contains(&variable));
                body.powers.add(base.clone(), &varying);
                rest
            };
            outer.powers.add(base, &rest);
        }
        for (node, exponent) in inner.raised {
            match linear(&exponent).filter(|_| !self.program.traits[node].keys.mentions(variable)) {
                Some((slope, rest)) => {
                    let side = if slope > 0 { &mut yes } else { &mut no };
                    side.nodes.extend((slope != 0).then_some((node, slope.abs())));
                    outer.raise(node, &rest);
                }
                None => body.raise(node, &exponent),
            }
        }
        for node in inner.nodes {
            let varies = self.program.traits[node].keys.mentions(variable);
            if varies { &mut body } else { &mut *outer }.nodes.push(node);
        }
        bounds.retain(|bound| bound.polys().any(|poly| poly.mentions(variable)));
        for test in inner.tests {
            let varies = test.symbols().contains(&variable);
            match varies {
                true => bounds.push(Bound { test, variable: None, slack: Vec::new() }),
                false => outer.tests.push(test),
            }
        }
        let bounds = self.bounds(bounds, Some(variable));
        let is_empty = body.nodes.is_empty() && body.raised.is_empty() && body.powers.0.is_empty();
        let body = (!is_empty).then(|| self.product(body, None));
        outer.nodes.push(self.node(Node::Sum(Sum { variable, size, bounds, yes, no, body })));
        Ok(())
    }

    fn bounds(&mut self, bounds: Vec<Bound>, variable: Option<Symbol>) -> Vec<BoundId> {
        let ids =
            bounds.into_iter().map(|bound| self.program.bounds.intern(Bound { variable, ..bound }));
        ids.sorted().dedup().collect()
    }

    /// `factors`, and `last`, which is only evaluated if they are not zero.
    fn product(&mut self, factors: Factors, last: Option<NodeId>) -> NodeId {
        let bounds =
            factors.tests.into_iter().map(|test| Bound { test, variable: None, slack: Vec::new() });
        let bounds = self.bounds(bounds.collect(), None);
        let (single, nodes): (Vec<_>, _) =
            factors.raised.into_iter().partition(|(_, exponent)| exponent.as_constant() == Some(1));
        let powers = Raised { constants: factors.powers.0.into_iter().collect(), nodes };
        let factors = factors.nodes.into_iter().chain(single.into_iter().map(|entry| entry.0));
        let is_slow = |&node: &NodeId| {
            matches!(self.program.nodes[node], Node::Sum(Sum { body: Some(_), .. }))
        };
        let factors = factors.sorted_by_key(|node| (is_slow(node), *node)).chain(last).collect();
        self.node(Node::Product { bounds, factors, powers })
    }

    /// `node`, times the ways to place `names` different names, `choices`, and N to each power.
    pub fn placed(
        &mut self,
        node: NodeId,
        names: usize,
        choices: &[usize],
        powers: &[Poly],
    ) -> NodeId {
        let mut factors = Factors::default();
        factors.nodes.push(self.node(Node::Falling(Poly::symbol(N), names)));
        choices.iter().for_each(|&ways| factors.powers.raise(&IBig::from(ways), &Poly::from(1)));
        let size = self.node(Node::Falling(Poly::symbol(N), 1));
        powers.iter().for_each(|exponent| factors.raise(size, exponent));
        factors.tests.push(Test::non_positive(&Poly::from(names as i128) - &Poly::symbol(N)));
        self.product(factors, Some(node))
    }

    pub fn node(&mut self, node: Node) -> NodeId {
        match &node {
            Node::Cases(parts) if parts.len() == 1 => return parts[0],
            Node::Product { bounds, factors, powers }
                if bounds.is_empty() && powers.is_empty() && factors.len() == 1 =>
            {
                return factors[0];
            }
            _ => {}
        }
        let program = &mut *self.program;
        let id = program.nodes.intern(node);
        if id < program.traits.len() {
            let traits = &mut program.traits[id];
            traits.recurs |= traits.keys.len() <= 2 && matches!(program.nodes[id], Node::Sum(_));
        } else {
            program.describe(id);
        }
        id
    }
}

impl Bound {
    fn polys(&self) -> impl Iterator<Item = &Poly> {
        self.test.arguments.iter().chain(self.slack.iter().filter_map(|entry| entry.0.as_ref()))
    }
}

impl Program {
    /// Finds the traits of the newest node.
    fn describe(&mut self, id: NodeId) {
        let (mut polys, mut constants) = (Vec::new(), Vec::new());
        let (bounds, parts, variables): (&[BoundId], Vec<NodeId>, _) = match &self.nodes[id] {
            Node::Falling(value, _) => {
                polys.push(value);
                (&[], Vec::new(), 0..0)
            }
            Node::Cases(parts) => (&[], parts.clone(), 0..0),
            Node::Product { bounds, factors, powers } => {
                polys.extend(
                    powers.constants.iter().map(|p| &p.1).chain(powers.nodes.iter().map(|p| &p.1)),
                );
                constants.extend(powers.constants.iter().map(|power| &power.0));
                (
                    bounds,
                    factors.iter().copied().chain(powers.nodes.iter().map(|p| p.0)).collect(),
                    0..0,
                )
            }
            Node::Sum(Sum { variable, size, bounds, yes, no, body }) => {
                polys.push(size);
                constants.extend(yes.constants.iter().chain(&no.constants).map(|power| &power.0));
                let weights = yes.nodes.iter().chain(&no.nodes).map(|power| power.0);
                (bounds, weights.chain(*body).collect(), *variable..variable + 1)
            }
            Node::Recursion { machine, bounds, body } => {
                constants.extend(
                    machine.blocks.iter().flat_map(|block| &block.1).map(|start| &start.weight),
                );
                constants.extend(
                    machine.links.iter().flatten().flatten().flatten().map(|link| &link.weight),
                );
                (bounds, vec![*body], 1..machine.counts.len() as Symbol + 1)
            }
        };
        let (mut inside, mut traits) = (Forms::default(), Traits::default());
        traits.has_signs = constants.iter().any(|&constant| *constant < IBig::ZERO);
        for bound in bounds.iter().map(|&bound| &self.bounds[bound]) {
            polys.extend(bound.polys());
            traits.uses_tolerance |= matches!(bound.test.check,
                Check::Compare { comparison, .. } if self.comparisons[comparison].tolerance.is_some());
        }
        polys.into_iter().for_each(|poly| inside.include_poly(poly));
        for part in parts.iter().map(|&part| &self.traits[part]) {
            inside.include(&part.keys, |_| false);
            traits.uses_tolerance |= part.uses_tolerance;
            traits.has_signs |= part.has_signs;
        }
        traits.keys.include(&inside, |variable| variables.contains(&variable));
        traits.recurs = traits.keys.len() == 0;
        for part in parts {
            let is_simple = matches!(&self.nodes[part], Node::Product { factors, .. } if factors.is_empty())
                || matches!(self.nodes[part], Node::Falling(..));
            let part = &mut self.traits[part];
            let varies = variables.clone().any(|variable| part.keys.mentions(variable));
            part.recurs |= !is_simple
                && part.keys.len() < traits.keys.len() + if varies { variables.len() } else { 0 };
        }
        self.traits.push(traits);
    }
}

/// Splits a system into parts that share no count. A part without counts has just one member.
fn parts(mut system: System) -> Vec<System> {
    let mut pieces = Vec::new();
    for (outcomes, size) in std::mem::take(&mut system.populations) {
        let weights = outcomes.symbols().split_off(&WEIGHT).into_iter();
        let weights = weights.map(|symbol| (symbol, system.weights[&symbol].clone())).collect();
        pieces.push(System {
            populations: [(outcomes, size)].into(),
            weights,
            ..System::default()
        });
    }
    pieces.extend(
        system.tests.into_iter().map(|test| System { tests: vec![test], ..System::default() }),
    );
    for (base, exponent) in system.powers.0 {
        let (open, closed) =
            exponent.partition(|monomial| monomial.iter().any(|&symbol| is_count(symbol)));
        let terms = open.terms.into_iter().map(|term| Poly::new(vec![term], open.denominator));
        let powers = terms.chain([closed]).map(|term| Powers([(base.clone(), term)].into()));
        pieces.extend(powers.map(|powers| System { powers, ..System::default() }));
    }
    let counts = |piece: &System| {
        let fed = piece.populations.keys().flat_map(Outcomes::symbols);
        fed.chain(piece.read()).filter(|&symbol| is_count(symbol)).collect_vec()
    };
    let join = |mut whole: System, mut piece: System| {
        whole.populations.append(&mut piece.populations);
        whole.tests.append(&mut piece.tests);
        whole.weights.append(&mut piece.weights);
        piece.powers.0.into_iter().for_each(|(base, exponent)| whole.powers.add(base, &exponent));
        whole
    };
    connected(pieces, counts)
        .into_iter()
        .filter_map(|pieces| pieces.into_iter().reduce(join))
        .collect()
}

/// What the tests imply before their counts are complete. Those that are complete are left out,
/// unless `all` are wanted.
fn relaxations(system: &System, all: bool) -> Vec<Bound> {
    let relax = |test: &Test| {
        let is_inequality = matches!(test.check, Check::NonPositive | Check::Compare { .. });
        let counts: BTreeSet<_> = test.symbols().filter(|&symbol| is_count(symbol)).collect();
        if !is_inequality || counts.is_empty() && !all {
            return None;
        }
        let (mut test, mut slopes) = (test.clone(), Vec::new());
        for (index, &count) in (0..test.arguments.len()).cartesian_product(&counts) {
            let (slope, rest) = test.arguments[index].divide(count);
            slopes.push((index, count, slope.as_constant()?));
            test.arguments[index] = rest;
        }
        let mut slack = Vec::new();
        for (outcomes, size) in &system.populations {
            let gains = outcomes.0.keys().map(|effect| {
                let mut gain = vec![0; test.arguments.len()];
                slopes.iter().for_each(|&(index, count, slope)| {
                    gain[index] += slope * i128::from(effect.on(count))
                });
                gain
            });
            let gains = gains.sorted().dedup().collect_vec();
            if gains.iter().flatten().any(|&gain| gain != 0) {
                slack.push((size.is_closed().then(|| size.clone()), gains));
            }
        }
        Some(Bound { test, variable: None, slack })
    };
    system.tests.iter().filter_map(relax).collect()
}

/// The population to split, and the count to split it on. Counts with few values come first, then
/// those that sizes wait for, then the conditions of other counts. Small populations come before
/// large ones, so that the longest sum is innermost, where it is a window of a binomial.
fn choose(system: &System, seed: u64) -> Option<(Outcomes, Symbol)> {
    let mut urgency = BTreeMap::<Symbol, u64>::new();
    let mut raise = |symbols: &mut dyn Iterator<Item = Symbol>, amount| {
        symbols.unique().for_each(|symbol| *urgency.entry(symbol).or_default() += amount);
    };
    for test in &system.tests {
        let terms = || test.arguments.iter().flat_map(|argument| &argument.terms);
        let is_small = test.check == Check::NonPositive
            && terms().all(|(monomial, c)| {
                if monomial.is_empty() { *c >= -20 } else { *c > 0 && monomial.len() == 1 }
            });
        raise(&mut test.symbols(), if is_small { 100_000 } else { 10 });
    }
    raise(&mut system.populations.values().flat_map(Poly::symbols), 10_000);
    raise(&mut system.weights.keys().flat_map(|&weight| system.read_by_weight(weight)), 10_000);
    for (monomial, _) in system.powers.0.values().flat_map(|exponent| &exponent.terms) {
        let open = || monomial.iter().copied().filter(|&symbol| is_count(symbol));
        raise(&mut open().filter(|_| open().count() > 1), 10);
        raise(&mut open().duplicates(), 1000);
    }
    let mut candidates = Vec::new();
    for (outcomes, size) in system.populations.iter().filter(|(_, size)| size.is_closed()) {
        let counts =
            outcomes.symbols().into_iter().filter(|&symbol| is_count(symbol)).collect_vec();
        for &count in &counts {
            let without = outcomes.0.keys().filter(|effect| effect.on(count) == 0);
            let remaining =
                without.flat_map(|effect| &effect.0).map(|entry| entry.0).filter(|&s| is_count(s));
            let governed = counts.len() - remaining.unique().count();
            let is_condition = outcomes.0.keys().filter(|effect| effect.on(count) > 0).count() > 1;
            raise(
                &mut [count].into_iter(),
                if is_condition { 30 * (governed as u64 - 1) } else { 0 },
            );
            candidates.push((outcomes, count, size.degree(), counts.len()));
        }
    }
    let rank = |&(_, count, degree, counts): &(&Outcomes, Symbol, usize, usize)| {
        let urgency = urgency[&count];
        let noise = crate::scramble(seed << 32 | u64::from(count)) % 1000;
        let urgency = if seed == 0 { urgency } else { urgency / 10_000 * 10_000 + noise };
        (urgency, std::cmp::Reverse(degree), counts, std::cmp::Reverse(count))
    };
    candidates.into_iter().max_by_key(rank).map(|(outcomes, count, ..)| (outcomes.clone(), count))
}
