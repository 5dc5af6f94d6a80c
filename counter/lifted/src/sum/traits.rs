//! What a node's value depends on, and whether it is worth remembering.

use dashu::integer::IBig;

use super::forms::Forms;
use super::{Bound, BoundId, Node, NodeId, Program, Sum};
use crate::system::poly::{Poly, Symbol};
use crate::system::{Check, Feeder};

/// What is known of a node's value.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    /// It is a function of these linear forms of the variables.
    pub(super) keys: Forms,
    pub(super) uses_tolerance: bool,
    /// Whether it may be asked for twice with the same keys.
    pub(super) recurs: bool,
    /// Whether it has negative terms.
    pub has_signs: bool,
}

impl Bound {
    pub(super) fn polys(&self) -> impl Iterator<Item = &Poly> {
        self.test.arguments.iter().chain(self.slack.iter().filter_map(|entry| entry.0.as_ref()))
    }
}

impl Program {
    /// Finds the traits of the newest node.
    pub(super) fn describe(&mut self, id: NodeId) {
        let (mut polys, mut constants) = (Vec::new(), Vec::new());
        let (bounds, parts, variables): (&[BoundId], Vec<NodeId>, _) = match &self.nodes[id] {
            Node::Falling(value, factors) => {
                polys.extend([value, factors]);
                (&[], Vec::new(), 0..0)
            }
            Node::Onto(value, _) => {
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
            Node::Fed { feeder, bounds, body } => {
                match feeder {
                    Feeder::Machine(machine) => {
                        polys.extend(machine.blocks.iter().map(|block| &block.0));
                        let starts = machine.blocks.iter().flat_map(|block| &block.1);
                        constants.extend(starts.map(|start| &start.weight));
                        constants.extend(machine.all_links().map(|link| &link.weight));
                    }
                    Feeder::Roll(roll) => {
                        constants.extend(roll.tallies.iter().map(|tally| &tally.1))
                    }
                }
                (bounds, vec![*body], 1..feeder.counts().len() as Symbol + 1)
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
        traits.recurs = traits.keys.len() == 0 || matches!(self.nodes[id], Node::Onto(..));
        for part in parts {
            let is_simple = matches!(&self.nodes[part], Node::Product { factors, .. } if factors.is_empty())
                || matches!(&self.nodes[part], Node::Falling(_, factors) if factors.degree() == 0);
            let part = &mut self.traits[part];
            let varies = variables.clone().any(|variable| part.keys.mentions(variable));
            part.recurs |= !is_simple
                && part.keys.len() < traits.keys.len() + if varies { variables.len() } else { 0 };
        }
        self.traits.push(traits);
    }
}
