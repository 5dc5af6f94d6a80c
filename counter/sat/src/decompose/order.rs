//! From a tree decomposition to a numbering of the variables.

use super::tree::TreeDecomposition;
use crate::Var;
use crate::tuning::{FENCED_RUN, OPEN_RUN};

/// Variables in depth-first order of their shallowest bags, so that a component's first variable is
/// in its top bag and the rest lie close behind.
#[derive(Clone)]
pub(crate) struct VariableOrder {
    /// The variables, in order.
    pub(crate) vars: Vec<Var>,
    /// A component whose first variable is at place `i` may branch on those before place `reach[i]`,
    /// which are the rest of that variable's bag.
    pub(crate) reach: Vec<u32>,
    /// The [cost](TreeDecomposition::cost) of its decomposition, if it has one.
    pub(crate) cost: f64,
    /// The width of its decomposition, if it has one in which every constraint is a clique. Any
    /// other width is no bound on the search.
    pub(crate) width: Option<u32>,
    /// Whether the variables of the shortest clauses are the candidates, where there are any.
    pub(crate) fails_first: bool,
}

struct Rooting<'a> {
    tree: &'a TreeDecomposition,
    done: Vec<bool>,
    parents: Vec<usize>,
    sizes: Vec<usize>,
    /// Whether a subtree lies between two cuts: it is next to a bag that is done, besides the
    /// parent of its own top bag.
    fenced: Vec<bool>,
}

impl Rooting<'_> {
    fn children(&self, bag: usize) -> impl Iterator<Item = usize> {
        let near = self.tree.adjacent[bag].iter().copied();
        near.filter(move |&other| !self.done[other] && other != self.parents[bag])
    }

    /// Roots at `root` the part of the tree that is not done, and measures its subtrees.
    fn root(&mut self, root: usize) {
        self.parents[root] = root;
        let (mut bags, mut next) = (vec![root], 0);
        while let Some(&bag) = bags.get(next) {
            let start = bags.len();
            bags.extend(self.children(bag));
            bags[start..].iter().for_each(|&child| self.parents[child] = bag);
            self.fenced[bag] = self.tree.adjacent[bag].iter().any(|&other| self.done[other]);
            (self.sizes[bag], next) = (1, next + 1);
        }
        for &bag in bags[1..].iter().rev() {
            self.sizes[self.parents[bag]] += self.sizes[bag];
            self.fenced[self.parents[bag]] |= self.fenced[bag];
        }
    }

    /// Roots the part around `start` at its centroid, and returns that.
    fn centre(&mut self, start: usize) -> usize {
        self.root(start);
        let mut bag = start;
        while let Some(heavy) = self.children(bag).find(|&c| 2 * self.sizes[c] > self.sizes[start])
        {
            bag = heavy;
        }
        self.root(bag);
        bag
    }
}

impl VariableOrder {
    /// Whether so many `bags` as wide as its widest would hold all the variables.
    pub(crate) fn fits_in(&self, bags: f64) -> bool {
        self.width.is_some_and(|width| (self.vars.len() as f64) < bags * f64::from(width))
    }

    /// The problem's own order, with every variable always a candidate.
    pub(super) fn flat(variables: usize) -> Self {
        VariableOrder {
            vars: (0..variables).map(Var::new).collect(),
            reach: vec![u32::MAX; variables],
            cost: f64::INFINITY,
            width: None,
            fails_first: false,
        }
    }

    /// An order that leaves no choice.
    pub(super) fn fixed(order: impl ExactSizeIterator<Item = Var>) -> Self {
        VariableOrder {
            reach: (1..=order.len() as u32).collect(),
            vars: order.collect(),
            cost: f64::INFINITY,
            width: None,
            fails_first: false,
        }
    }

    /// Vertices of `tree` from `variables` on stand for constraints.
    pub(super) fn new(tree: &TreeDecomposition, variables: usize) -> Self {
        let bags = &tree.bags;
        let mut rooting = Rooting {
            tree,
            done: vec![false; bags.len()],
            parents: vec![0; bags.len()],
            sizes: vec![0; bags.len()],
            fenced: vec![false; bags.len()],
        };
        let (cost, width) = (tree.cost(), Some(tree.width()));
        let mut order =
            VariableOrder { vars: Vec::new(), reach: Vec::new(), cost, width, fails_first: false };
        let mut placed = vec![false; variables];
        let mut stack = Vec::new();
        for start in 0..bags.len() {
            if !rooting.done[start] {
                stack.push(rooting.centre(start));
            }
            while let Some(mut bag) = stack.pop() {
                let cases = (bags[bag].len() as f64).exp2();
                let longest = if rooting.fenced[bag] { FENCED_RUN } else { OPEN_RUN };
                if rooting.sizes[bag] as f64 > longest * cases {
                    bag = rooting.centre(bag);
                }
                rooting.done[bag] = true;
                for var in bags[bag].iter().map(|&vertex| vertex as usize) {
                    if var < variables && !std::mem::replace(&mut placed[var], true) {
                        order.vars.push(Var::new(var));
                    }
                }
                order.reach.resize(order.vars.len(), order.vars.len() as u32);
                stack.extend(rooting.children(bag));
            }
        }
        order
    }
}
