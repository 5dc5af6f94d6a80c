//! A set of cells as a decision-DNNF circuit, which also tells the classes that each cell lies in.
//!
//! There may be 2^k cells for k predicates, so they are never listed: sums and minima over them are
//! passes over the circuit (Darwiche and Marquis 2002). Each class is a variable that the atoms
//! define. It is therefore never free, every path through the circuit states it, and no smoothing
//! is needed.

use dashu::integer::IBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use worlds_base::linalg::{Field, Residue};
use worlds_base::{Budget, Semiring, Wide};
use worlds_counter::circuit::{Circuit, Node};

use crate::fingerprint::Fingerprinted;
use crate::halt::Attempt;
use crate::number::Real;
use crate::prop::{Atom, Prop, Props};

/// A model weighs 2^-k if it states k atoms of predicates. A predicate that is not mentioned is
/// then a factor of 1, so circuits over different predicates can be compared.
pub struct Cells {
    /// An AND gate holds the indices of the classes that it states.
    pub circuit: Circuit<usize>,
    /// Each AND gate weighs 2 to this power, before its classes and its children.
    scales: Vec<i64>,
    /// The number of classes.
    pub classes: usize,
    /// The number of atoms of predicates.
    pub inputs: usize,
}

impl Cells {
    /// The models of `formula`, each marked with those of `classes` that it satisfies.
    pub fn compile(
        props: &Props,
        formula: Prop,
        classes: &[Prop],
        budget: &Budget,
    ) -> Attempt<Self> {
        let is_predicate =
            |part: &Prop| props.as_atom(*part).is_some_and(|atom| !matches!(atom, Atom::Same(..)));
        let parts = props.within(classes.iter().copied().chain([formula]));
        let watched = classes.iter().copied().chain(parts.into_iter().filter(is_predicate));
        let (mut problem, mut marks) = props.encode(formula, watched, budget)?;
        let inputs: FxHashSet<_> = marks.drain(classes.len()..).map(|lit| lit.var()).collect();
        for (mark, _) in marks.iter_mut().zip(classes).filter(|p| props.as_atom(*p.1).is_some()) {
            // An atom could be free, so a variable that it defines stands in for it.
            let atom = std::mem::replace(mark, problem.new_var().positive());
            problem.add_clause([!*mark, atom]);
            problem.add_clause([*mark, !atom]);
        }
        budget.spend(20_000 + 100 * problem.size() as u64)?;
        let circuit = worlds_counter::compile(&problem, budget)?;
        let scale = |node| {
            let stated = circuit.gate(node).literals().iter();
            -(stated.filter(|lit| inputs.contains(&lit.var())).count() as i64)
        };
        let scales = circuit.nodes().map(scale).collect();
        let marked = marks.into_iter().zip(0..).into_group_map();
        let circuit = circuit.relabelled(|lit| marked.get(lit).into_iter().flatten().copied());
        Ok(Cells { circuit, scales, classes: classes.len(), inputs: inputs.len() })
    }

    pub fn is_empty(&self) -> bool {
        self.circuit.root() == Node::FALSE
    }

    /// The number of operations in one pass.
    pub fn size(&self) -> u64 {
        (self.scales.len() + self.circuit.literals().len() + self.circuit.edges()) as u64
    }

    /// Whether each class has a cell.
    pub fn present(&self) -> Vec<bool> {
        let mut present = vec![false; self.classes];
        self.circuit.literals().iter().for_each(|&class| present[class] = true);
        present
    }

    /// The value of all the cells in a semiring. `leaf` gives the value of an AND gate's own
    /// classes, and of its weight as a power of 2.
    pub fn evaluate<S: Clone>(
        &self,
        zero: S,
        mut leaf: impl FnMut(&[usize], i64) -> S,
        times: impl FnMut(S, &S) -> S,
        plus: impl FnMut(S, &S) -> S,
    ) -> S {
        let leaf = |node: Node, classes: &_| leaf(classes, self.scales[node.index()]);
        self.circuit.values(zero, leaf, times, plus).swap_remove(self.root())
    }

    /// The weight of all the cells, when each has a factor of `weights[c]` for each class c it is in.
    pub fn total<S: Semiring + From<Fingerprinted>>(&self, weights: &[S]) -> S {
        let leaf = |classes: &[usize], scale| {
            let scale = S::from(Fingerprinted::power_of_two(scale));
            classes.iter().fold(scale, |all, &class| all.times(&weights[class]))
        };
        let plus = |mut sum: S, other: &S| {
            sum.add_to(other);
            sum
        };
        self.evaluate(S::zero(), leaf, |a, b| a.times(b), plus)
    }

    /// The fingerprint of the weight of each gate, from those of the weights of the classes.
    fn gate_residues(&self, weights: &[Residue]) -> Vec<Residue> {
        let leaf = |node: Node, classes: &[usize]| {
            let scale = Fingerprinted::power_of_two(self.scales[node.index()]).residue;
            classes.iter().fold(scale, |all, &class| all * weights[class])
        };
        self.circuit.values(Residue::zero(), leaf, |a, &b| a * b, |a, &b| a + b)
    }

    /// The fingerprint of the weight of all the cells.
    pub fn residue(&self, weights: &[Residue]) -> Residue {
        self.gate_residues(weights)[self.root()]
    }

    /// The fingerprint of the share of each class.
    pub fn residues(&self, weights: &[Residue]) -> Vec<Residue> {
        let values = self.gate_residues(weights);
        self.flows(Residue::one(), |&flow, or, child| {
            flow * values[child.index()].over(&values[or.index()])
        })
    }

    /// The place of the root among the values of the gates.
    pub fn root(&self) -> usize {
        self.circuit.root().index()
    }

    /// The weight of each gate, when a cell has a factor of `weights[c]` for each class c it is in.
    pub fn weigh<T: Real>(&self, weights: &[T], bits: usize) -> Vec<T> {
        let leaf = |node: Node, classes: &[usize]| {
            let scale = T::from_wide(Wide::new(1.0, self.scales[node.index()]), bits);
            classes.iter().fold(scale, |all, &class| all.times(&weights[class]))
        };
        self.circuit.values(T::zero(), leaf, |a, b| a.times(b), |a, b| a.plus(b))
    }

    /// The share of each class, given the weight of each gate.
    pub fn shares<T: Real>(&self, values: &[T], bits: usize) -> Vec<T> {
        self.flows(T::from_wide(Wide::ONE, bits), |flow, or, child| {
            flow.times(&values[child.index()].over(&values[or.index()]))
        })
    }

    /// The flow into each class, when `whole` enters at the root and `split` gives the part of an
    /// OR gate's flow that goes to a child.
    pub fn flows<T: Field>(&self, whole: T, split: impl FnMut(&T, Node, Node) -> T) -> Vec<T> {
        let mut shares = vec![T::zero(); self.classes];
        let arrive = |&class: &usize, flow: &T| shares[class].add_to(flow);
        self.circuit.flows([T::zero(), whole], split, T::plus, arrive);
        shares
    }

    /// The share of each class in some distribution that gives weight to every cell.
    pub fn interior(&self) -> Vec<RBig> {
        self.flows(RBig::ONE, |flow, or, _| {
            flow / RBig::from(self.circuit.gate(or).children().len())
        })
    }

    /// The least total of `costs` over the classes of a cell, and those classes.
    pub fn cheapest(&self, costs: &[IBig]) -> (IBig, Vec<usize>) {
        let leaf = |_, classes: &[usize]| classes.iter().map(|&class| &costs[class]).sum::<IBig>();
        let least = |a: IBig, b: &IBig| if *b < a { b.clone() } else { a };
        let totals = self.circuit.values(IBig::ZERO, leaf, |a, b| a + b, least);
        let classes = self.circuit.path(|_, children| {
            *children.iter().min_by_key(|child| &totals[child.index()]).expect("it has a model")
        });
        (totals[self.root()].clone(), classes.into_iter().copied().collect())
    }

    /// The share of all cells that has each sorted list of the `wanted` classes, or `None` if there
    /// are more than `most` lists.
    pub fn signatures(
        &self,
        wanted: impl Fn(usize) -> bool,
        most: usize,
    ) -> Option<Vec<(Vec<usize>, Wide)>> {
        type Lists = Option<Vec<(Vec<usize>, Wide)>>;
        let leaf = |classes: &[usize], scale| {
            let weight = Wide::new(1.0, scale);
            Some(vec![(classes.iter().copied().filter(|&c| wanted(c)).sorted().collect(), weight)])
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
        self.evaluate(Some(Vec::new()), leaf, times, plus)
    }
}
