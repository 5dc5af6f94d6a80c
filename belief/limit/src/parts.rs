//! Independent parts of a knowledge base.
//!
//! A part has as many worlds with one element for a constant as with any other, so parts that share
//! one constant multiply exactly, at every size. So do parts joined by constants in a tree. The
//! names of a `distinct` statement count as one: no tuple of different elements is special either.

use std::collections::BTreeSet;

use itertools::{Either, Itertools};
use rustc_hash::FxHashMap;
use worlds_language::{Const, Formula, Statement, Symbol, Theory, independent_groups};

use super::Options;
use worlds_language::syntax::claims;
use worlds_method::Part;

/// A knowledge base as *components*: sets of claims that are tied by predicates and functions, or
/// by a cycle of *joints*. A joint is a constant, or the first name of the `distinct` claim that
/// lists it.
pub struct Parts {
    /// The theory with each statement split into claims, and no queries.
    claims: Theory,
    /// The statement that each claim came from.
    origin: Vec<usize>,
    components: Vec<Vec<usize>>,
    component_of: FxHashMap<Symbol, usize>,
    /// The `distinct` claim that each constant is counted under, if any.
    listed_in: Vec<Option<usize>>,
    /// The components and then the joints, as a forest.
    forest: Vec<Vertex>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Vertex {
    root: usize,
    depth: usize,
    number: usize,
    parent: usize,
}

/// What two formulas must not share to be independent, and what they may share in a tree.
struct Links {
    ties: BTreeSet<Tie>,
    joints: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Tie {
    Component(usize),
    Symbol(Symbol),
}

/// Some formulas that are not independent of each other, and the components that they depend on.
pub struct Group {
    pub formulas: Vec<usize>,
    pub components: Vec<usize>,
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
            forest: Vec::new(),
            listed_in,
        };
        let links = others.iter().map(|&i| parts.links(&parts.claims.statements[i].formula));
        let links = links.collect_vec();
        let groups = dependent_groups(&links);
        let mut neighbours = vec![Vec::new(); groups.len() + parts.listed_in.len()];
        for (component, group) in groups.iter().enumerate() {
            for tie in group.iter().flat_map(|&i| &links[i].ties) {
                if let Tie::Symbol(symbol) = tie {
                    parts.component_of.insert(*symbol, component);
                }
            }
            for &joint in group.iter().flat_map(|&i| &links[i].joints).unique() {
                neighbours[component].push(groups.len() + joint);
                neighbours[groups.len() + joint].push(component);
            }
            parts.components.push(group.iter().map(|&i| others[i]).collect());
        }
        parts.forest = rooted(&neighbours);
        parts
    }

    fn links(&self, formula: &Formula) -> Links {
        let (ties, joints) = formula.symbols().into_iter().partition_map(|symbol| {
            let Symbol::Const(name) = symbol else {
                let component = self.component_of.get(&symbol);
                return Either::Left(component.map_or(Tie::Symbol(symbol), |&c| Tie::Component(c)));
            };
            let list = self.listed_in[name.0].map(|i| &self.claims.statements[i].formula);
            Either::Right(if let Some(Formula::Distinct(names)) = list {
                names[0].0
            } else {
                name.0
            })
        });
        Links { ties, joints }
    }

    /// Splits some closed formulas into independent groups. Only the paths of the forest between
    /// what they touch can lie on a cycle, so the rest is not looked at.
    pub fn groups(&self, formulas: &[&Formula]) -> Vec<Group> {
        let count = self.components.len();
        let mut links = formulas.iter().map(|formula| self.links(formula)).collect_vec();
        let component = |tie: &Tie| if let Tie::Component(c) = tie { Some(*c) } else { None };
        let ties = links.iter().flat_map(|links| &links.ties).filter_map(component);
        let joints = links.iter().flat_map(|links| &links.joints).map(|joint| count + joint);
        let mut ends: BTreeSet<Vertex> = ties.chain(joints).map(|v| self.forest[v]).collect();
        while let Some(Vertex { root, number, parent, .. }) = ends.pop_last() {
            if ends.last().is_some_and(|other| other.root == root) {
                ends.insert(self.forest[parent]);
                let (component, joint) = (number.min(parent), number.max(parent) - count);
                links.push(Links { ties: [Tie::Component(component)].into(), joints: vec![joint] });
            }
        }
        let group = |mut members: Vec<usize>| {
            let ties = members.iter().flat_map(|&member| &links[member].ties);
            let components = ties.filter_map(component).sorted().dedup().collect();
            members.retain(|&member| member < formulas.len());
            (!members.is_empty()).then_some(Group { formulas: members, components })
        };
        dependent_groups(&links).into_iter().filter_map(group).collect()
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

/// The items, in groups that share no tie and lie on no cycle of joints.
fn dependent_groups(links: &[Links]) -> Vec<Vec<usize>> {
    let tied = independent_groups(links.iter().map(|links| links.ties.clone()));
    let (mut numbers, mut edges) = (FxHashMap::default(), Vec::new());
    for (group, items) in tied.iter().enumerate() {
        for joint in items.iter().flat_map(|&item| &links[item].joints).unique() {
            let fresh = tied.len() + numbers.len();
            edges.push([group, *numbers.entry(joint).or_insert(fresh)]);
        }
    }
    let mut cyclic = vec![BTreeSet::new(); tied.len()];
    for [group, joint] in without_trees(&edges, tied.len() + numbers.len()) {
        cyclic[group].insert(joint);
    }
    let items =
        |groups: Vec<usize>| groups.iter().flat_map(|&g| &tied[g]).copied().sorted().collect();
    independent_groups(&cyclic).into_iter().map(items).collect()
}

/// The vertices of a forest, with the first of each tree as its root.
fn rooted(neighbours: &[Vec<usize>]) -> Vec<Vertex> {
    let mut forest = vec![None; neighbours.len()];
    for root in 0..neighbours.len() {
        let mut pending = vec![Vertex { root, depth: 0, number: root, parent: root }];
        while let Some(vertex @ Vertex { depth, number: parent, .. }) = pending.pop() {
            if forest[parent].is_none() {
                forest[parent] = Some(vertex);
                let child = |&number| Vertex { root, depth: depth + 1, number, parent };
                pending.extend(neighbours[parent].iter().map(child));
            }
        }
    }
    forest.into_iter().flatten().collect()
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
