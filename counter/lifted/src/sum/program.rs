//! A compiled count: a graph of sums and products, and what each of its nodes depends on.

use dashu::integer::IBig;
use rustc_hash::FxHashMap;
use worlds_language::{Inequalities, Vocabulary};

use super::forecast::Trials;
use super::forms::{Forms, gradients};
use crate::cells::build::Tabulation;
use crate::cells::poly::Poly;
use crate::cells::symbol::Symbol;
use crate::cells::system::{Constraint, Demand, RowPolynomial};
use crate::collections::Interner;

pub type NodeId = usize;
pub type BoundId = usize;

/// A product of constants and of other nodes, each to a power.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Raised<E> {
    pub constants: Vec<(IBig, E)>,
    pub nodes: Vec<(NodeId, E)>,
}

impl<E> Raised<E> {
    pub fn exponents(&self) -> impl Iterator<Item = &E> {
        self.constants.iter().map(|power| &power.1).chain(self.nodes.iter().map(|power| &power.1))
    }

    pub fn is_empty(&self) -> bool {
        self.constants.is_empty() && self.nodes.is_empty()
    }
}

/// An expression in N and the variables of the sums around it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// `value (value - 1) ...`, with so many factors.
    Falling(Poly, Poly),
    /// The maps onto `value` elements from so many names.
    Onto(Poly, usize),
    Cases(Vec<NodeId>),
    /// Zero unless every bound holds.
    Product {
        bounds: Vec<BoundId>,
        factors: Vec<NodeId>,
        powers: Raised<Poly>,
    },
    Sum(Sum),
    /// The sum of `body` over the entries of a tabulation, whose counts are the variables from 1
    /// on.
    Tabulated {
        tabulation: Tabulation,
        bounds: Vec<BoundId>,
        body: NodeId,
    },
    /// The value of one of [`Program::functions`].
    Call {
        function: usize,
        arguments: Vec<Poly>,
        has_signs: bool,
    },
    /// As [`Factor::Coefficient`](crate::cells::system::Factor::Coefficient).
    Coefficient {
        rows: Vec<RowPolynomial<NodeId>>,
        arguments: Vec<Poly>,
    },
}

/// A node whose variables from 1 on are the arguments of a call.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub body: NodeId,
    /// Whether a call of it comes before its body. Every cycle of calls has such a function.
    pub is_recursive: bool,
}

/// The sum of `C(size, k) yes^k no^(size - k) body` over each `k` within the bounds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sum {
    pub variable: Symbol,
    pub size: Poly,
    pub bounds: Vec<BoundId>,
    pub yes: Raised<i64>,
    pub no: Raised<i64>,
    pub body: Option<NodeId>,
    /// Whether it lacks the `C(size, k)`, because `k` is the degree of a [`Node::Coefficient`].
    pub is_over_degree: bool,
}

impl Sum {
    /// Whether it is a window of a row of binomial coefficients, with constant weights.
    pub fn is_window(&self) -> bool {
        self.body.is_none() && self.yes.nodes.is_empty() && self.no.nodes.is_empty()
    }
}

/// A constraint that must hold. If some classes can still add to its arguments, it must hold when
/// all their members have the most favourable outcome.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub constraint: Constraint,
    /// The variable to solve it for.
    pub variable: Option<Symbol>,
    /// Each such class's size, if it is known, and what each outcome adds to the arguments.
    pub slack: Vec<(Option<Poly>, Vec<Vec<i128>>)>,
}

impl Bound {
    /// A constraint whose counts are all known.
    pub fn exact(constraint: Constraint) -> Self {
        Bound { constraint, variable: None, slack: Vec::new() }
    }

    pub fn polys(&self) -> impl Iterator<Item = &Poly> {
        self.constraint.arguments.iter().chain(self.slack.iter().filter_map(|s| s.0.as_ref()))
    }
}

/// Nodes, each after its children. Equal ones are shared, among queries too.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub nodes: Interner<Node>,
    pub dependencies: Vec<Dependencies>,
    pub(super) bounds: Interner<Bound>,
    pub functions: FxHashMap<usize, Function>,
    pub comparisons: Vec<Inequalities>,
    /// The sorts that the comparisons range over.
    pub domain: Vocabulary,
    /// The count of the knowledge base, and then that with each query.
    pub roots: Vec<NodeId>,
    pub(super) trials: Trials,
}

/// What a node's value depends on, and whether it is worth caching.
#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    /// The value is a function of these linear forms of the variables.
    pub(super) keys: Forms,
    pub(super) uses_tolerance: bool,
    /// Whether it may be asked for twice with the same keys.
    pub(super) recurs: bool,
    /// Whether it has negative terms.
    pub has_signs: bool,
}

/// What a node is made of.
#[derive(Default)]
struct Operands<'a> {
    polys: Vec<&'a Poly>,
    constants: Vec<&'a IBig>,
    bounds: &'a [BoundId],
    children: Vec<NodeId>,
    /// The nodes that it evaluates with other values of the variables.
    callees: Vec<NodeId>,
    /// The indices of the variables that it sums over.
    variables: std::ops::Range<usize>,
}

impl Node {
    fn operands(&self) -> Operands<'_> {
        let mut all = Operands::default();
        match self {
            Node::Falling(value, factors) => all.polys = vec![value, factors],
            Node::Onto(value, _) => all.polys = vec![value],
            Node::Call { arguments, .. } => all.polys.extend(arguments),
            Node::Coefficient { rows, arguments } => {
                all.polys.extend(arguments);
                all.callees.extend(rows.iter().map(|row| row.coefficient));
            }
            Node::Cases(cases) => all.children = cases.clone(),
            Node::Product { bounds, factors, powers: Raised { constants, nodes } } => {
                (all.constants, all.polys) = constants.iter().map(|(base, e)| (base, e)).unzip();
                all.polys.extend(nodes.iter().map(|power| &power.1));
                all.children = factors.iter().copied().chain(nodes.iter().map(|p| p.0)).collect();
                all.bounds = bounds;
            }
            Node::Sum(Sum { variable, size, bounds, yes, no, body, .. }) => {
                all.constants = yes.constants.iter().chain(&no.constants).map(|p| &p.0).collect();
                all.children =
                    yes.nodes.iter().chain(&no.nodes).map(|p| p.0).chain(*body).collect();
                (all.polys, all.bounds) = (vec![size], bounds);
                all.variables = variable.index()..variable.index() + 1;
            }
            Node::Tabulated { tabulation, bounds, body } => {
                match tabulation {
                    Tabulation::Recursion(recursion) => {
                        all.polys.extend(recursion.blocks.iter().map(|block| &block.0));
                        all.constants.extend(recursion.all_starts().map(|start| &start.weight));
                        all.constants.extend(recursion.all_two_tables().map(|table| &table.weight));
                    }
                    Tabulation::NameTable(table) => {
                        let outcomes = table.elevation.iter().flat_map(|it| &it.outcomes);
                        all.constants.extend(table.tallies.iter().chain(outcomes).map(|it| &it.1));
                        all.polys.extend(table.elevation.iter().map(|it| &it.size));
                    }
                }
                (all.bounds, all.children) = (bounds, vec![*body]);
                all.variables = 1..tabulation.counts().len() + 1;
            }
        }
        all
    }
}

impl Program {
    /// Whether both were planned alike.
    pub fn is_like(&self, other: &Program) -> bool {
        self.nodes.iter().eq(&other.nodes) && self.bounds.iter().eq(&other.bounds)
    }

    pub fn has_signs(&self) -> bool {
        self.roots.iter().any(|&root| self.dependencies[root].has_signs)
    }

    /// Adds a node, unless it is there already or is the same as its only child.
    pub fn node(&mut self, node: Node) -> NodeId {
        match &node {
            Node::Cases(cases) if cases.len() == 1 => return cases[0],
            Node::Product { bounds, factors, powers }
                if bounds.is_empty() && powers.is_empty() && factors.len() == 1 =>
            {
                return factors[0];
            }
            _ => {}
        }
        let (id, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.describe(id);
        } else {
            let known = &mut self.dependencies[id];
            known.recurs |= known.keys.len() <= 2 && matches!(self.nodes[id], Node::Sum(_));
        }
        id
    }

    /// Gives a function its body. Its values are kept, since it may have several callers.
    pub fn define(&mut self, function: usize, body: NodeId) {
        let calls =
            |node: &Node| matches!(*node, Node::Call { function: own, .. } if own == function);
        let is_recursive = self.nodes.iter().any(calls);
        self.dependencies[body].recurs |= !is_recursive;
        self.functions.insert(function, Function { body, is_recursive });
    }

    /// Finds the dependencies of the newest node.
    fn describe(&mut self, id: NodeId) {
        let Operands { polys, constants, bounds, children, callees, variables } =
            self.nodes[id].operands();
        let bounds = bounds.iter().map(|&bound| &self.bounds[bound]);
        let inherited = children.iter().map(|&child| &self.dependencies[child]);
        let polys = polys.into_iter().chain(bounds.clone().flat_map(Bound::polys));
        let forms =
            polys.flat_map(gradients).chain(inherited.flat_map(|child| child.keys.without(0..0)));
        let keys = Forms::spanning(Forms::spanning(forms).without(variables.clone()));
        let parts = || children.iter().chain(&callees).map(|&part| &self.dependencies[part]);
        let is_approximate = |bound: &Bound| {
            matches!(bound.constraint.check,
            Demand::Compare { comparison, .. } if self.comparisons[comparison].tolerance.is_some())
        };
        let new = Dependencies {
            uses_tolerance: bounds.clone().any(is_approximate)
                || parts().any(|part| part.uses_tolerance),
            has_signs: constants.iter().any(|&c| *c < IBig::ZERO)
                || matches!(self.nodes[id], Node::Call { has_signs: true, .. })
                || parts().any(|part| part.has_signs),
            recurs: keys.len() == 0 || matches!(self.nodes[id], Node::Onto(..)),
            keys,
        };
        // A child with fewer degrees of freedom than its callers is asked the same thing again.
        for &child in &children {
            let is_simple = matches!(&self.nodes[child], Node::Product { factors, .. } if factors.is_empty())
                || matches!(&self.nodes[child], Node::Falling(_, factors) if factors.degree() == 0);
            let child = &mut self.dependencies[child];
            let varies = variables.clone().any(|variable| child.keys.mentions(variable));
            let freedom = new.keys.len() + if varies { variables.len() } else { 0 };
            child.recurs |= !is_simple && child.keys.len() < freedom;
        }
        // The tables of other queries and cases have mostly the same entries.
        if let Node::Tabulated { tabulation: Tabulation::NameTable(table), body, .. } =
            &self.nodes[id]
            && table.elevation.is_some()
        {
            let factors = self.nodes[*body].operands().children.into_iter().chain([*body]);
            for factor in factors {
                let is_nested = matches!(self.nodes[factor], Node::Sum(Sum { body: Some(_), .. }));
                self.dependencies[factor].recurs |= is_nested;
            }
        }
        self.dependencies.push(new);
    }
}
