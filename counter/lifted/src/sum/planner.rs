//! Plans the sums for a system: split a population on one count, simplify, and go on with each part
//! that shares no open count with the others.

use std::collections::BTreeMap;

use dashu::integer::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::choice::{Ranking, choose};
use super::relax::relaxations;
use super::{Bound, BoundId, Node, NodeId, Program, Raised, Sum};
use crate::Reason;
use crate::sentence::logic::Logic;
use crate::system::machine::Machine;
use crate::system::outcomes::Outcomes;
use crate::system::poly::{COUNT, N, Poly, Symbol, accumulate, is_count};
use crate::system::{Check, Feeder, Powers, System, Test};
use crate::table::Table;

/// The most sums around one another.
const MAX_DEPTH: usize = 200;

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
    fn include(&mut self, other: &Factors) {
        self.tests.extend(other.tests.iter().cloned());
        self.nodes.extend(&other.nodes);
        other.powers.0.iter().for_each(|(base, exponent)| self.powers.add(base.clone(), exponent));
        other.raised.iter().for_each(|(&node, exponent)| self.raise(node, exponent));
    }

    fn raise(&mut self, node: NodeId, exponent: &Poly) {
        accumulate(&mut self.raised, node, exponent);
    }
}

pub struct Planner<'a> {
    pub program: &'a mut Program,
    pub logic: &'a mut Logic,
    ranking: Ranking,
    machines: Table<Machine>,
    weights: FxHashMap<Vec<System>, NodeId>,
    /// The parts that have been split. Cases and queries have many in common.
    parts: FxHashMap<System, Factors>,
}

impl<'a> Planner<'a> {
    pub fn new(program: &'a mut Program, logic: &'a mut Logic, ranking: Ranking) -> Self {
        Planner {
            program,
            logic,
            ranking,
            machines: Table::default(),
            weights: FxHashMap::default(),
            parts: FxHashMap::default(),
        }
    }

    /// The sum of `systems`, each fed by `feeder`.
    pub fn total(
        &mut self,
        mut systems: Vec<System>,
        feeder: Option<Feeder>,
    ) -> Result<NodeId, Reason> {
        let Some(feeder) = feeder else { return self.cases(systems, &[]) };
        if let Feeder::Machine(machine) = &feeder
            && !machine.blocks.iter().all(|block| block.0.is_closed())
        {
            let sizes = machine.blocks.iter().map(|block| block.0.clone()).collect();
            let factor = Test::new(Check::Linked(self.machines.intern(machine.clone())), sizes);
            systems.iter_mut().for_each(|system| system.tests.push(factor.clone()));
            return self.cases(systems, &[]);
        }
        if feeder.counts().len() > MAX_DEPTH {
            return Err(Reason::TooLarge);
        }
        for system in &mut systems {
            system.settle();
            system.gains.extend(feeder.counts().iter().copied().zip((1..).map(Poly::symbol)));
            system.simplify();
        }
        let bounds =
            if let [system] = &systems[..] { relaxations(system, true) } else { Vec::new() };
        let bounds = bounds.into_iter().map(|bound| self.program.bounds.intern(bound)).collect();
        let body = self.cases(systems, &[])?;
        Ok(self.node(Node::Fed { feeder, bounds, body }))
    }

    fn cases(&mut self, systems: Vec<System>, path: &[Symbol]) -> Result<NodeId, Reason> {
        let mut cases = Vec::new();
        for mut system in systems {
            let mut factors = Factors::default();
            system.simplify();
            self.plan(system, &mut factors, path)?;
            cases.push(self.product(factors, None));
        }
        Ok(self.node(Node::Cases(cases)))
    }

    /// Multiplies `factors` by a simplified system. `path` holds the counts of the sums around it.
    fn plan(
        &mut self,
        system: System,
        factors: &mut Factors,
        path: &[Symbol],
    ) -> Result<(), Reason> {
        if system.is_impossible() {
            factors.nodes.push(self.node(Node::Cases(Vec::new())));
            return Ok(());
        }
        for part in system.parts() {
            self.logic.spend(10 + 2 * part.length())?;
            if part.read().into_iter().any(is_count) {
                if !self.parts.contains_key(&part) {
                    let planned = self.split(part.clone(), path)?;
                    self.parts.insert(part.clone(), planned);
                }
                factors.include(&self.parts[&part]);
                continue;
            }
            for (outcomes, size) in &part.populations {
                let base = self.weight_of(outcomes, &part, path)?;
                factors.raise(base, size);
            }
            for test in part.tests {
                match test.check {
                    Check::Maps { names, onto: false } => {
                        let base = self.node(Node::Falling(test.arguments[0].clone(), 1.into()));
                        factors.raise(base, &Poly::from(names as i128));
                    }
                    Check::Maps { names, onto: true } => {
                        factors.nodes.push(self.node(Node::Onto(test.arguments[0].clone(), names)));
                    }
                    Check::LinedUp => {
                        let ways = Node::Falling(Poly::symbol(N), test.arguments[0].clone());
                        factors.nodes.push(self.node(ways));
                    }
                    Check::Linked(machine) => {
                        let mut machine = self.machines[machine].clone();
                        let blocks = machine.blocks.iter_mut();
                        blocks.zip(test.arguments).for_each(|(block, size)| block.0 = size);
                        let (feeder, body) =
                            (Feeder::Machine(machine), self.product(Factors::default(), None));
                        factors.nodes.push(self.node(Node::Fed {
                            feeder,
                            bounds: Vec::new(),
                            body,
                        }));
                    }
                    _ => factors.tests.push(test),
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
        path: &[Symbol],
    ) -> Result<NodeId, Reason> {
        let mut terms = Vec::new();
        for (effect, coefficient) in &outcomes.0 {
            let mut term = Factors::default();
            term.powers.raise(coefficient, &Poly::from(1));
            for &(symbol, power) in &effect.0 {
                let systems = &system.weights[&symbol];
                if !self.weights.contains_key(systems) {
                    let node = self.cases(systems.clone(), path)?;
                    self.weights.insert(systems.clone(), node);
                }
                term.raise(self.weights[systems], &Poly::from(i128::from(power)));
            }
            terms.push(self.product(term, None));
        }
        Ok(self.node(Node::Cases(terms)))
    }

    fn split(&mut self, mut system: System, path: &[Symbol]) -> Result<Factors, Reason> {
        self.logic.spend(8 * system.length())?;
        let variable =
            system.read().into_iter().filter(|&symbol| symbol < COUNT).max().unwrap_or(N) + 1;
        let choice = choose(&system, self.ranking, path.last().copied(), self.logic)?;
        let (outcomes, count) = choice
            .filter(|_| path.len() < MAX_DEPTH && variable < COUNT)
            .ok_or(Reason::TooLarge)?;
        let size = system.split(&outcomes, count, variable);
        system.simplify();
        let mut bounds = relaxations(&system, false);
        self.logic.spend(bounds.iter().map(|bound| 10 + 4 * bound.slack.len()).sum())?;
        let mut inner = Factors::default();
        self.plan(system, &mut inner, &[path, &[count]].concat())?;

        let mut outer = Factors::default();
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
            if varies { &mut body } else { &mut outer }.nodes.push(node);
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
        Ok(outer)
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
        choices: &[IBig],
        powers: &[Poly],
    ) -> NodeId {
        let mut factors = Factors::default();
        factors.nodes.push(self.node(Node::Falling(Poly::symbol(N), (names as i128).into())));
        choices.iter().for_each(|ways| factors.powers.raise(ways, &Poly::from(1)));
        let size = self.node(Node::Falling(Poly::symbol(N), 1.into()));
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
