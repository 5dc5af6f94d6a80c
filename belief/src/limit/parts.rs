//! Independent parts of a knowledge base.
//!
//! A part has as many worlds with one element for a constant as with any other, so parts that share
//! one constant multiply exactly, at every size. So do parts joined by constants in a tree. The
//! names of a `distinct` statement count as one: no tuple of different elements is special either.

use std::collections::BTreeSet;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use worlds_compiler::{Const, Formula, Statement, Symbol, Theory, independent_groups};

use super::Options;
use super::syntax::claims;

/// A knowledge base as *components*: sets of claims that are tied by predicates and functions.
pub struct Parts {
    /// The theory with each statement split into claims, and no queries.
    claims: Theory,
    /// The statement that each claim came from.
    origin: Vec<usize>,
    components: Vec<Vec<usize>>,
    component_of: FxHashMap<Symbol, usize>,
    /// The `distinct` claim that each constant is counted under, if any.
    listed_in: Vec<Option<usize>>,
    /// For each joint, the components that touch it.
    users: Vec<Vec<usize>>,
    /// The joints that several components touch.
    shared: Vec<usize>,
}

/// Some components as a theory of their own.
pub struct Part {
    pub theory: Theory,
    pub options: Options,
    /// The statement of the whole theory that each of its statements came from.
    pub origin: Vec<usize>,
}

impl Part {
    /// Some of the statements, with some of the queries.
    pub fn select(&self, statements: &[usize], queries: Vec<Statement>) -> Part {
        let origin = statements.iter().map(|&i| self.origin[i]).collect();
        Part::of(&self.theory, &self.options, statements, queries, origin)
    }

    fn of(
        theory: &Theory,
        options: &Options,
        statements: &[usize],
        queries: Vec<Statement>,
        origin: Vec<usize>,
    ) -> Part {
        let restriction = theory.restrict(statements, queries);
        let tau = restriction.tolerances.iter().map(|&kept| options.fixed(Some(kept))).collect();
        Part {
            theory: restriction.theory,
            options: Options {
                tau,
                method: options.method,
                engine: options.engine.clone(),
                effort: options.effort,
            },
            origin,
        }
    }
}

impl Parts {
    pub fn new(theory: &Theory) -> Self {
        let (mut statements, mut origin) = (Vec::new(), Vec::new());
        for (i, statement) in theory.statements.iter().enumerate() {
            for formula in claims(statement.formula.clone()) {
                statements.push(Statement::new(formula, statement.span.clone()));
                origin.push(i);
            }
        }
        let mut listed_in = vec![None; theory.vocabulary.constants.len()];
        let mut others = Vec::new();
        for (i, claim) in statements.iter().enumerate() {
            match &claim.formula {
                Formula::Distinct(names)
                    if names.iter().all_unique()
                        && names.iter().all(|c| listed_in[c.0].is_none()) =>
                {
                    names.iter().for_each(|name| listed_in[name.0] = Some(i));
                }
                _ => others.push(i),
            }
        }
        let mut parts = Parts {
            claims: Theory { statements, queries: Vec::new(), ..theory.clone() },
            origin,
            components: Vec::new(),
            component_of: FxHashMap::default(),
            users: vec![Vec::new(); listed_in.len()],
            shared: Vec::new(),
            listed_in,
        };
        let (ties, joints): (Vec<_>, Vec<_>) =
            others.iter().map(|&i| parts.links(&parts.claims.statements[i].formula)).unzip();
        for (component, group) in independent_groups(&ties).into_iter().enumerate() {
            let symbols = group.iter().flat_map(|&i| &ties[i]);
            parts.component_of.extend(symbols.map(|&symbol| (symbol, component)));
            for &joint in group.iter().flat_map(|&i| &joints[i]).unique() {
                parts.users[joint].push(component);
            }
            parts.components.push(group.iter().map(|&i| others[i]).collect());
        }
        parts.shared = parts.users.iter().positions(|users| users.len() > 1).collect();
        parts
    }

    /// The predicates and functions of a formula, and its joints. A joint is a constant, or the
    /// first name of the `distinct` claim that lists it.
    fn links(&self, formula: &Formula) -> (BTreeSet<Symbol>, Vec<usize>) {
        let (mut ties, mut joints) = (formula.symbols(), Vec::new());
        ties.retain(|symbol| {
            let Symbol::Const(name) = symbol else { return true };
            joints.push(match self.listed_in[name.0].map(|i| &self.claims.statements[i].formula) {
                Some(Formula::Distinct(names)) => names[0].0,
                _ => name.0,
            });
            false
        });
        (ties, joints)
    }

    /// Splits the components and some closed formulas into groups that are independent. The result
    /// labels each component with its group, and then each formula.
    pub fn groups(&self, formulas: &[&Formula]) -> Vec<usize> {
        let count = self.components.len();
        let mut groups = UnionFind::<usize>::new(count + formulas.len());
        let mut edges = Vec::new();
        let mut first_user = FxHashMap::default();
        for (node, formula) in (count..).zip(formulas) {
            let (ties, joints) = self.links(formula);
            for symbol in ties {
                let other = self.component_of.get(&symbol);
                groups.union(node, *other.unwrap_or(first_user.entry(symbol).or_insert(node)));
            }
            edges.extend(joints.into_iter().map(|joint| (node, joint)));
        }
        let asked = edges.iter().map(|&(_, joint)| joint);
        let joints = asked.chain(self.shared.iter().copied()).sorted_unstable().dedup();
        edges.extend(
            joints.flat_map(|joint| self.users[joint].iter().map(move |&node| (node, joint))),
        );
        let nodes = count + formulas.len();
        let edges = edges.into_iter().map(|(node, joint)| [groups.find_mut(node), nodes + joint]);
        let edges = edges.sorted_unstable().dedup().collect_vec();
        let mut first_user = FxHashMap::default();
        for [node, joint] in without_trees(&edges, nodes + self.listed_in.len()) {
            groups.union(node, *first_user.entry(joint).or_insert(node));
        }
        groups.into_labeling()
    }

    /// The number of components.
    pub fn count(&self) -> usize {
        self.components.len()
    }

    /// These components and queries as a theory. They must make up whole groups.
    pub fn part(&self, components: &[usize], queries: Vec<Statement>, options: &Options) -> Part {
        let own =
            components.iter().flat_map(|&c| &self.components[c]).copied().sorted().collect_vec();
        let formulas = own.iter().map(|&i| &self.claims.statements[i]).chain(&queries);
        let listed: BTreeSet<(usize, Const)> = formulas
            .flat_map(|statement| statement.formula.symbols())
            .filter_map(|symbol| match symbol {
                Symbol::Const(name) => Some((self.listed_in[name.0]?, name)),
                _ => None,
            })
            .collect();
        // The lists are renumbered along with the queries, and then become statements.
        let mut origin = own.iter().map(|&i| self.origin[i]).collect_vec();
        let (asked, mut formulas) = (queries.len(), queries);
        for (claim, names) in &listed.into_iter().chunk_by(|(claim, _)| *claim) {
            let names = names.map(|(_, name)| name).collect_vec();
            if names.len() > 1 {
                let span = self.claims.statements[claim].span.clone();
                formulas.push(Statement::new(Formula::Distinct(names), span));
                origin.push(self.origin[claim]);
            }
        }
        let mut part = Part::of(&self.claims, options, &own, formulas, origin);
        let lists = part.theory.queries.split_off(asked);
        part.theory.statements.extend(lists);
        part
    }
}

/// The edges that remain once vertices of degree 1 have been removed, over and over.
fn without_trees(edges: &[[usize; 2]], vertices: usize) -> impl Iterator<Item = [usize; 2]> {
    // Of a vertex with one neighbour left, the exclusive or of its neighbours is that neighbour.
    let (mut degree, mut neighbours) = (vec![0usize; vertices], vec![0; vertices]);
    for &[a, b] in edges {
        for (from, to) in [(a, b), (b, a)] {
            degree[from] += 1;
            neighbours[from] ^= to;
        }
    }
    for mut leaf in 0..vertices {
        while degree[leaf] == 1 {
            let next = neighbours[leaf];
            degree[leaf] = 0;
            degree[next] -= 1;
            neighbours[next] ^= leaf;
            leaf = next;
        }
    }
    edges.iter().copied().filter(move |edge| edge.iter().all(|&vertex| degree[vertex] > 0))
}
