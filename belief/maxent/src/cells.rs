//! A set of cells as a circuit, with the classes that each cell belongs to.
//!
//! Each class, or *mark*, is a variable that the atoms define. It is therefore never free, so every
//! path through the circuit states it, and no smoothing is needed.

use std::ops::Range;

use dashu::integer::IBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Wide};
use worlds_counter::circuit::{self, Circuit};
use worlds_counter::{Lit, Problem};

use super::Attempt;
use super::number::Number;
use super::prop::{Atom, Node, Prop, Props};

pub struct Gate {
    pub is_or: bool,
    /// An AND weighs 2 to this power, before its marks and children.
    pub scale: i64,
    marks: Range<usize>,
    children: Range<usize>,
}

/// Gates come after their children, the last is the root, and each has a model. A model weighs
/// 2^-k for its k atoms of predicates, so a predicate that is not mentioned is a factor of 1.
#[derive(Default)]
pub struct Cells {
    pub gates: Vec<Gate>,
    marks: Vec<usize>,
    children: Vec<usize>,
    /// The number of classes.
    pub classes: usize,
    /// The number of atoms of predicates.
    pub inputs: usize,
}

/// A longer conjunction becomes a tree of gates, which the compiler can take apart.
const MAX_INPUTS: usize = 32;

/// A new variable that is the conjunction of `parts`.
fn define(problem: &mut Problem, parts: Vec<Lit>) -> Lit {
    let (parts, gate) = (narrow(problem, parts), problem.new_var().positive());
    parts.iter().for_each(|&part| problem.add_clause([!gate, part]));
    problem.add_clause(parts.iter().map(|&part| !part).chain([gate]));
    gate
}

/// At most [`MAX_INPUTS`] literals with the same conjunction as `parts`.
fn narrow(problem: &mut Problem, mut parts: Vec<Lit>) -> Vec<Lit> {
    while parts.len() > MAX_INPUTS {
        parts = parts.chunks(MAX_INPUTS / 4).map(|few| define(problem, few.to_vec())).collect();
    }
    parts
}

impl Cells {
    pub fn compile(props: &Props, formula: Prop, marks: &[Prop], budget: &Budget) -> Attempt<Self> {
        let clauses = props.conjuncts(formula).into_iter().map(|part| props.conjuncts(!part));
        let clauses = clauses.collect_vec();
        let mut problem = Problem::new(0);
        let mut lits: FxHashMap<Prop, Lit> = FxHashMap::default();
        let lit = |lits: &FxHashMap<Prop, Lit>, prop: Prop| {
            lits[&prop.unsigned()].signed(!prop.is_negated())
        };
        let mut inputs = 0;
        for part in props.within(clauses.iter().flatten().chain(marks).copied()) {
            let gate = match props.node(part) {
                Node::True => define(&mut problem, Vec::new()),
                Node::And(parts) => {
                    define(&mut problem, parts.iter().map(|&part| lit(&lits, part)).collect())
                }
                Node::Atom(atom) => {
                    inputs += usize::from(!matches!(atom, Atom::Same(..)));
                    problem.new_var().positive()
                }
            };
            lits.insert(part, gate);
        }
        for clause in clauses {
            let parts = narrow(&mut problem, clause.into_iter().map(|p| lit(&lits, p)).collect());
            problem.add_clause(parts.into_iter().map(|part| !part));
        }
        let marked = marks.iter().enumerate().map(|(index, &mark)| match props.node(mark) {
            Node::Atom(_) => (define(&mut problem, vec![lit(&lits, mark)]), index),
            _ => (lit(&lits, mark), index),
        });
        let marked = marked.into_group_map();
        budget.spend(20_000 + 100 * problem.size() as u64)?;
        let circuit = worlds_counter::compile(&problem, budget)?;
        let mut cells = Cells { classes: marks.len(), inputs, ..Cells::default() };
        cells.copy(&circuit, |lit| marked.get(&lit).map_or(&[], Vec::as_slice));
        Ok(cells)
    }

    fn copy<'a>(&mut self, circuit: &Circuit, marks: impl Fn(Lit) -> &'a [usize]) {
        if circuit.root() == circuit::Node::FALSE {
            return;
        }
        // Node 0 is the constant false, which nothing reads.
        let place = |node: &circuit::Node| node.index() - 1;
        for node in circuit.nodes().skip(1) {
            let gate = circuit.gate(node);
            let stated = gate.literals().iter().flat_map(|&lit| marks(lit)).copied();
            let (is_or, scale) =
                (matches!(gate, circuit::Gate::Or(_)), -(gate.literals().len() as i64));
            self.push(is_or, scale, stated, gate.children().iter().map(place));
        }
        let defined = (circuit.variables() - self.inputs) as i64;
        self.push(false, defined, [], [place(&circuit.root())]);
    }

    fn push(
        &mut self,
        is_or: bool,
        scale: i64,
        marks: impl IntoIterator<Item = usize>,
        children: impl IntoIterator<Item = usize>,
    ) {
        let start = (self.marks.len(), self.children.len());
        self.marks.extend(marks);
        self.children.extend(children);
        let (marks, children) = (start.0..self.marks.len(), start.1..self.children.len());
        self.gates.push(Gate { is_or, scale, marks, children });
    }

    pub fn is_empty(&self) -> bool {
        self.gates.is_empty()
    }

    /// The number of operations in one pass.
    pub fn size(&self) -> u64 {
        (self.gates.len() + self.marks.len() + self.children.len()) as u64
    }

    pub fn marks(&self, gate: &Gate) -> &[usize] {
        &self.marks[gate.marks.clone()]
    }

    pub fn children(&self, gate: &Gate) -> &[usize] {
        &self.children[gate.children.clone()]
    }

    /// Whether each class has a cell.
    pub fn present(&self) -> Vec<bool> {
        let mut present = vec![false; self.classes];
        self.marks.iter().for_each(|&mark| present[mark] = true);
        present
    }

    /// The value of each gate in a semiring. `leaf` gives that of an AND's own marks and scale.
    pub fn values<S: Clone>(
        &self,
        mut leaf: impl FnMut(&[usize], i64) -> S,
        mut times: impl FnMut(S, &S) -> S,
        mut plus: impl FnMut(S, &S) -> S,
    ) -> Vec<S> {
        let mut values: Vec<S> = Vec::with_capacity(self.gates.len());
        for gate in &self.gates {
            let mut inputs = self.children(gate).iter().map(|&child| &values[child]);
            values.push(if gate.is_or {
                let first = inputs.next().expect("every gate has a model").clone();
                inputs.fold(first, &mut plus)
            } else {
                inputs.fold(leaf(self.marks(gate), gate.scale), &mut times)
            });
        }
        values
    }

    /// The weight of each gate, when a cell has a factor of `weights[c]` for each class c it is in.
    pub fn weigh<T: Number>(&self, weights: &[T], lift: impl Fn(Wide) -> T) -> Vec<T> {
        let leaf = |marks: &[usize], scale| {
            marks.iter().fold(lift(Wide::new(1.0, scale)), |all, &mark| all.times(&weights[mark]))
        };
        self.values(leaf, |a, b| a.times(b), |a, b| a.plus(b))
    }

    /// The share of each class in the distribution that takes each branch of an OR with `chance`.
    pub fn shares<T: Number>(&self, one: T, chance: impl Fn(usize, usize) -> T) -> Vec<T> {
        let mut shares = vec![T::ZERO; self.classes];
        let mut flows = vec![T::ZERO; self.gates.len() - 1];
        flows.push(one);
        for (index, gate) in self.gates.iter().enumerate().rev() {
            let flow = std::mem::replace(&mut flows[index], T::ZERO);
            self.marks(gate).iter().for_each(|&mark| shares[mark] = shares[mark].plus(&flow));
            for &child in self.children(gate) {
                flows[child] = match gate.is_or {
                    true => flows[child].plus(&flow.times(&chance(index, child))),
                    false => flows[child].plus(&flow),
                };
            }
        }
        shares
    }

    /// The share of each class in some distribution that gives weight to every cell.
    pub fn interior(&self) -> Vec<RBig> {
        self.shares(RBig::ONE, |gate, _| RBig::ONE / RBig::from(self.gates[gate].children.len()))
    }

    /// The least total of `costs` over the classes of a cell, and those classes.
    pub fn cheapest(&self, costs: &[IBig]) -> (IBig, Vec<usize>) {
        let leaf = |marks: &[usize], _| marks.iter().map(|&mark| &costs[mark]).sum::<IBig>();
        let totals = self.values(leaf, |a, b| a + b, |a, b| if *b < a { b.clone() } else { a });
        let (mut pending, mut classes) = (vec![totals.len() - 1], Vec::new());
        while let Some(index) = pending.pop() {
            let gate = &self.gates[index];
            classes.extend(self.marks(gate));
            let children = self.children(gate).iter().copied();
            match gate.is_or {
                true => pending.extend(children.min_by_key(|&child| &totals[child])),
                false => pending.extend(children),
            }
        }
        (totals[totals.len() - 1].clone(), classes)
    }

    /// The share of all cells that has each sorted list of the `wanted` classes, or `None` if there
    /// are more than `most` lists.
    pub fn signatures(
        &self,
        wanted: impl Fn(usize) -> bool,
        most: usize,
    ) -> Option<Vec<(Vec<usize>, Wide)>> {
        type Lists = Option<Vec<(Vec<usize>, Wide)>>;
        let leaf = |marks: &[usize], scale| {
            let marks = marks.iter().copied().filter(|&mark| wanted(mark)).sorted().collect();
            Some(vec![(marks, Wide::new(1.0, scale))])
        };
        let times = |left: Lists, right: &Lists| {
            let (left, right) = (left?, right.as_ref()?);
            (left.len() * right.len() <= most).then(|| {
                let pairs = left.iter().cartesian_product(right);
                pairs.map(|(a, b)| (a.0.iter().merge(&b.0).copied().collect(), a.1 * b.1)).collect()
            })
        };
        let plus = |left: Lists, right: &Lists| {
            let both = left?.into_iter().chain(right.clone()?).sorted_by(|a, b| a.0.cmp(&b.0));
            let both =
                both.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
            Some(both.collect_vec()).filter(|both| both.len() <= most)
        };
        self.values(leaf, times, plus).pop().unwrap_or(Some(Vec::new()))
    }
}
