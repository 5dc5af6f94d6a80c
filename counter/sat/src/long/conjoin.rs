//! Conjoining a clause to a circuit, by a chain of decisions on its literals.
//!
//! Link `i` of the chain is the circuit with literal `i` true and those before it false. From one
//! link to the next only the gates above two variables change, and the links share all the others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use worlds_base::{Budget, Meter, Stop};

use crate::circuit::{CircuitBuilder, Gate};
use crate::lists::Lists;
use crate::tuning::CONJOINED_FAN_IN;
use crate::{Circuit, Lit, Node};

/// A decision-DNNF for the models of `circuit` that satisfy `clause`.
pub(crate) fn conjoin(circuit: &Circuit, clause: &[Lit], budget: &Budget) -> Result<Circuit, Stop> {
    budget.reserve(40 * circuit.edges() as u64)?;
    let (circuit, mut meter) = (balanced(circuit), Meter::new(budget));
    meter.tick(50 * (circuit.edges() + circuit.variables()) as u64)?;
    let mut conditioned = Conditioned::new(&circuit);
    let mut links = Vec::new();
    for &lit in clause {
        links.push(conditioned.set(lit, &mut meter)?);
        conditioned.set(!lit, &mut meter)?;
    }
    meter.flush()?;
    let mut builder = conditioned.builder;
    let root = clause
        .iter()
        .zip(links)
        .rfold(Node::FALSE, |rest, (&lit, link)| builder.decision(lit, link, rest));
    Ok(builder.finish(root))
}

/// The same circuit with its wide conjunctions as trees. Decisions stay at the front of their gates.
fn balanced(circuit: &Circuit) -> Circuit {
    let mut builder = CircuitBuilder::new(circuit.variables());
    let mut copies = Vec::<Node>::with_capacity(circuit.nodes().len());
    for gate in circuit.nodes().map(|node| circuit.gate(node)) {
        let mut children = gate.children().iter().map(|child| copies[child.index()]).collect_vec();
        let Gate::And(lits, _) = gate else {
            copies.push(builder.or(&children));
            continue;
        };
        let mut groups = lits.chunks(CONJOINED_FAN_IN);
        let front = groups.next().unwrap_or_default();
        children.extend(groups.map(|group| builder.and(group, &[])));
        while children.len() > CONJOINED_FAN_IN {
            children =
                children.chunks(CONJOINED_FAN_IN).map(|group| builder.and(&[], group)).collect();
        }
        copies.push(builder.and(front, &children));
    }
    builder.finish(copies[circuit.root().index()])
}

/// A circuit under a partial assignment, which changes a variable at a time.
struct Conditioned<'a> {
    circuit: &'a Circuit,
    /// The gates that read each variable, and each node.
    readers: Lists<Node>,
    parents: Lists<Node>,
    values: Vec<Option<bool>>,
    builder: CircuitBuilder,
    /// For each node, what is left of it in `builder`.
    images: Vec<Node>,
}

impl<'a> Conditioned<'a> {
    fn new(circuit: &'a Circuit) -> Self {
        let gates = circuit.nodes().map(|node| (node, circuit.gate(node)));
        let reads = gates.clone().flat_map(|(node, gate)| {
            gate.literals().iter().map(move |lit| (lit.var().index(), node))
        });
        let edges =
            gates.flat_map(|(node, gate)| gate.children().iter().map(move |c| (c.index(), node)));
        Conditioned {
            circuit,
            readers: Lists::grouped(circuit.variables(), reads),
            parents: Lists::grouped(circuit.nodes().len(), edges),
            values: vec![None; circuit.variables()],
            builder: circuit.clone().into_builder(),
            images: circuit.nodes().collect(),
        }
    }

    /// Makes `lit` true, whatever it was, and returns what is left of the root.
    fn set(&mut self, lit: Lit, meter: &mut Meter) -> Result<Node, Stop> {
        self.values[lit.var().index()] = Some(lit.is_positive());
        let readers = self.readers[lit.var().index()].iter().copied();
        let mut stale: BinaryHeap<_> = readers.map(Reverse).collect();
        let (mut lits, mut children) = (Vec::new(), Vec::new());
        while let Some(Reverse(node)) = stale.pop() {
            if stale.peek() == Some(&Reverse(node)) {
                continue;
            }
            let (gate, value) = (self.circuit.gate(node), |l: &Lit| self.values[l.var().index()]);
            lits.clear();
            lits.extend(gate.literals().iter().filter(|lit| value(lit).is_none()));
            children.clear();
            children.extend(gate.children().iter().map(|child| self.images[child.index()]));
            self.builder.check_capacity(2 * CONJOINED_FAN_IN)?;
            let image = match gate {
                Gate::Or(_) => self.builder.or(&children),
                Gate::And(all, _) if all.iter().any(|l| value(l) == Some(!l.is_positive())) => {
                    Node::FALSE
                }
                Gate::And(..) => self.builder.and(&lits, &children),
            };
            if std::mem::replace(&mut self.images[node.index()], image) != image {
                stale.extend(self.parents[node.index()].iter().copied().map(Reverse));
            }
            meter.tick(100)?;
        }
        Ok(self.images[self.circuit.root().index()])
    }
}
