//! From a tree decomposition to a numbering of the variables.

use goatd::TreeDecomposition;

use crate::Var;

/// Variables in depth-first order of their shallowest bags, so that a component's first variable is
/// in its top bag and the rest lie close behind.
#[derive(Clone)]
pub(crate) struct Layout {
    /// By place, the variable there.
    pub(crate) order: Vec<Var>,
    /// By place, where the candidates for branching end in a component that starts there.
    pub(crate) reach: Vec<u32>,
    /// By place, what depth takes from the score of a candidate.
    pub(crate) penalties: Vec<f32>,
    pub(crate) width: u32,
}

struct Rooting<'a> {
    tree: &'a TreeDecomposition,
    done: Vec<bool>,
    parents: Vec<usize>,
    sizes: Vec<usize>,
}

impl Rooting<'_> {
    fn children(&self, bag: usize) -> impl Iterator<Item = usize> {
        let near = self.tree.adjacency()[bag].iter().copied();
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
            (self.sizes[bag], next) = (1, next + 1);
        }
        bags[1..].iter().rev().for_each(|&bag| self.sizes[self.parents[bag]] += self.sizes[bag]);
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

impl Layout {
    pub(crate) fn new(tree: &TreeDecomposition) -> Self {
        let (bags, variables) = (tree.bags(), tree.num_vertices() as usize);
        let mut rooting = Rooting {
            tree,
            done: vec![false; bags.len()],
            parents: vec![0; bags.len()],
            sizes: vec![0; bags.len()],
        };
        let mut layout = Layout {
            order: Vec::new(),
            reach: Vec::new(),
            penalties: Vec::new(),
            width: tree.treewidth(),
        };
        let mut placed = vec![false; variables];
        let mut stack = Vec::new();
        for start in 0..bags.len() {
            if !rooting.done[start] {
                stack.push((rooting.centre(start), 0.0));
            }
            while let Some((mut bag, mut depth)) = stack.pop() {
                // A long thin subtree is cut in the middle again, or the stack would be quadratic.
                if rooting.sizes[bag] as f64 > 200.0 * (bags[bag].vertices().len() as f64).exp2() {
                    bag = rooting.centre(bag);
                }
                rooting.done[bag] = true;
                let before = layout.order.len();
                for &vertex in bags[bag].vertices() {
                    if !std::mem::replace(&mut placed[vertex as usize], true) {
                        layout.order.push(Var::new(vertex as usize));
                    }
                }
                let end = layout.order.len();
                layout.reach.resize(end, end as u32);
                layout.penalties.resize(end, depth);
                depth += f32::from(end > before);
                stack.extend(rooting.children(bag).map(|child| (child, depth)));
            }
        }
        let weight = crate::tune!("W", -1.0) as f32;
        if weight >= 0.0 {
            let max = layout.penalties.iter().copied().fold(1.0, f32::max);
            layout.penalties.iter_mut().for_each(|p| *p *= weight / max);
            layout.reach.fill(u32::MAX);
        }
        layout
    }
}
