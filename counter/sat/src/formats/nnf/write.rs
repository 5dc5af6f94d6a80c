//! The writers of circuits, for readers of c2d's and d4's files.

use std::io::Write;

use worlds_base::{Budget, Error};

use super::carrier::{ALPHABET, spell};
use crate::circuit::Gate;
use crate::formats::write::Lines;
use crate::gates::Lits;
use crate::{Circuit, Lit, Node, Problem};

/// Whose `.nnf` format to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A header, then a line for each node.
    C2d,
    /// Lines for nodes, and lines for arcs that carry literals.
    D4,
}

/// Writes a circuit compiled from `problem`, in nothing but the layout's own syntax. Reading it back
/// gives the problem's weights and projection too. In c2d's layout the circuit is made smooth.
pub fn write_circuit(
    circuit: &Circuit,
    problem: &Problem,
    layout: Layout,
    out: &mut dyn Write,
    budget: &Budget,
) -> Result<(), Error> {
    budget.reserve(9 * (circuit.nodes().len() + circuit.variables()) as u64)?;
    let mut lines = Lines::new(out, budget);
    let carried = spell(problem, budget)?;
    match layout {
        Layout::C2d => {
            let shown = problem.vars().filter(|&var| problem.is_shown(var));
            c2d(&circuit.smoothed(shown, budget)?, &carried, &mut lines)?;
        }
        Layout::D4 => d4(circuit, problem, &carried, &mut lines)?,
    }
    Ok(lines.flush()?)
}

fn c2d(circuit: &Circuit, carried: &[u8], lines: &mut Lines) -> Result<(), Error> {
    let first_leaf = if carried.is_empty() { 0 } else { ALPHABET.len() + 1 };
    let mut used = vec![false; 2 * circuit.variables()];
    circuit.literals().iter().for_each(|lit| used[lit.index()] = true);
    let leaves: Vec<Lit> =
        (0..used.len()).filter(|&index| used[index]).map(Lit::from_index).collect();
    let mut leaf_ids = vec![0u32; used.len()];
    leaves.iter().zip(first_leaf as u32..).for_each(|(lit, id)| leaf_ids[lit.index()] = id);

    // A lone literal needs no gate, and a constant is written only as the root.
    let leaf = |node| match circuit.gate(node) {
        Gate::And([lit], []) => Some(leaf_ids[lit.index()]),
        _ => None,
    };
    let is_written = |&node: &Node| {
        leaf(node).is_none()
            && (node > Node::TRUE
                || node == circuit.root()
                || (node == Node::TRUE && reads_true(circuit)))
    };
    let gates = circuit.nodes().filter(is_written);
    let fan_in = |node| circuit.gate(node).literals().len() + circuit.gate(node).children().len();
    let first_gate = first_leaf + leaves.len();
    let nodes = first_gate + gates.clone().count();
    let edges = carried.len() + gates.clone().map(fan_in).sum::<usize>();
    lines.end(&format!("nnf {nodes} {edges} {}", circuit.variables()))?;
    if !carried.is_empty() {
        ALPHABET.iter().try_for_each(|_| lines.end("A 0"))?;
        lines.put("A ").number(carried.len());
        carried.iter().for_each(|&place| _ = lines.put(" ").number(place));
        lines.end("")?;
    }
    for lit in &leaves {
        lines.put("L ").number(lit.to_dimacs()).end("")?;
    }
    let mut ids = vec![0; circuit.nodes().len()];
    for (node, id) in gates.zip(first_gate as u32..) {
        ids[node.index()] = id;
        let mut gate = circuit.gate(node);
        let branches;
        match gate {
            Gate::And(..) => lines.put("A "),
            Gate::Or(&[first, second]) if let Some(lit) = circuit.decision(first, second) => {
                branches = if lit.is_positive() { [first, second] } else { [second, first] };
                gate = Gate::Or(&branches);
                lines.put("O ").literals([lit.var().positive()])
            }
            Gate::Or(_) => lines.put("O 0 "),
        };
        lines.number(fan_in(node));
        for lit in gate.literals() {
            lines.put(" ").number(leaf_ids[lit.index()]);
        }
        for &child in gate.children() {
            lines.put(" ").number(leaf(child).unwrap_or(ids[child.index()]));
        }
        lines.end("")?;
    }
    Ok(())
}

fn reads_true(circuit: &Circuit) -> bool {
    circuit.nodes().any(|node| circuit.gate(node).children().contains(&Node::TRUE))
}

/// The numbers that a node has in a d4 file, where literals stand on the arcs of ORs. Zero means
/// that it has no number.
#[derive(Clone, Copy, Default)]
struct Ids {
    /// What stands for the node.
    whole: u32,
    /// For an AND, what stands for its children without its literals.
    children: u32,
}

fn d4(
    circuit: &Circuit,
    problem: &Problem,
    carried: &[u8],
    lines: &mut Lines,
) -> Result<(), Error> {
    let mut last_id = 0;
    let mut declare = |lines: &mut Lines, kind| -> Result<u32, Error> {
        last_id += 1;
        lines.put(kind).number(last_id).end(" 0")?;
        Ok(last_id)
    };
    let arc = |lines: &mut Lines, from: u32, to: u32, lits: &[Lit]| {
        lines.number(from).put(" ").number(to).put(" ").literals(lits.iter().copied()).end("0")
    };
    // The checker CPOG looks for a root that is an OR with one arc, as d4 writes it.
    let root = declare(lines, "o ")?;
    // No header states the number of variables, so an unused last one is decided at the top.
    let last = circuit.unused_variables().last();
    let last = last.filter(|var| var.index() + 1 == circuit.variables() && problem.is_shown(*var));
    let top = last.map(|_| declare(lines, "o ")).transpose()?;

    let mut is_needed = vec![false; circuit.nodes().len()];
    is_needed[circuit.root().index()] = true;
    let mut ids = vec![Ids::default(); is_needed.len()];
    for node in circuit.nodes().rev() {
        let (needed, ids) = (is_needed[node.index()], &mut ids[node.index()]);
        match circuit.gate(node) {
            Gate::Or([]) | Gate::And([], []) if !needed => {}
            Gate::Or([]) => ids.whole = declare(lines, "f ")?,
            Gate::And([], []) => ids.whole = declare(lines, "t ")?,
            Gate::Or(children) => {
                ids.whole = declare(lines, "o ")?;
                is_needed[Node::TRUE.index()] |= children.contains(&Node::TRUE);
            }
            Gate::And(lits, children) => {
                if needed && !lits.is_empty() {
                    ids.whole = declare(lines, "o ")?;
                }
                if children.len() > 1 {
                    ids.children = declare(lines, "a ")?;
                }
                is_needed[Node::TRUE.index()] |= children.is_empty();
                children.iter().for_each(|child| is_needed[child.index()] = true);
            }
        }
    }
    for node in circuit.nodes() {
        let Ids { whole, children: own } = ids[node.index()];
        match circuit.gate(node) {
            Gate::Or(children) => {
                let decided = match *children {
                    [first, second] => circuit.decision(first, second).map(Lit::var),
                    _ => None,
                };
                for &child in children {
                    // CPOG takes the first literal of an arc for the decision.
                    let mut lits = Lits::from_slice(circuit.gate(child).literals());
                    if let Some(place) = lits.iter().position(|lit| Some(lit.var()) == decided) {
                        lits.swap(0, place);
                    }
                    let below = ids[child.index()];
                    let to = if lits.is_empty() { below.whole } else { below.children };
                    arc(lines, whole, to, &lits)?;
                }
            }
            Gate::And(lits, children) => {
                let rest = match children {
                    [] => ids[Node::TRUE.index()].whole,
                    [only] => ids[only.index()].whole,
                    _ => {
                        children
                            .iter()
                            .try_for_each(|child| arc(lines, own, ids[child.index()].whole, &[]))?;
                        own
                    }
                };
                if !lits.is_empty() && whole != 0 {
                    arc(lines, whole, rest, lits)?;
                }
                ids[node.index()] =
                    Ids { whole: if lits.is_empty() { rest } else { whole }, children: rest };
            }
        }
    }
    let whole = ids[circuit.root().index()].whole;
    if let Some((var, top)) = last.zip(top) {
        arc(lines, top, whole, &[var.positive()])?;
        arc(lines, top, whole, &[var.negative()])?;
    }
    arc(lines, root, top.unwrap_or(whole), &[])?;
    if !carried.is_empty() {
        let letters: Vec<u32> =
            ALPHABET.iter().map(|_| declare(lines, "t ")).collect::<Result<_, _>>()?;
        let carrier = declare(lines, "a ")?;
        carried.iter().try_for_each(|&place| arc(lines, carrier, letters[place as usize], &[]))?;
    }
    Ok(())
}
