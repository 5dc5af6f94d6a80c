//! Some conditionals of a base as a small base of their own, so that the cost of a query depends only
//! on the conditionals that it touches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Base, Conditional, Formula, World};

/// Atoms, in ascending order, at which a world differs from the normal one.
pub type Changes = Vec<usize>;

/// An atom of a subbase is true where it differs from the normal world. The solver tries false
/// first, so its models stay close to the normal world.
pub struct Subbase<'a> {
    /// It has neither names nor texts.
    pub base: Base,
    /// The index of each conditional in the whole base.
    pub conditionals: Vec<usize>,
    /// The index of each atom in the whole base.
    pub atoms: Vec<usize>,
    index: FxHashMap<usize, usize>,
    normal: &'a [bool],
}

impl<'a> Subbase<'a> {
    pub fn new(whole: &Base, conditionals: Vec<usize>, normal: &'a [bool]) -> Self {
        let (base, atoms, index) = Default::default();
        let mut part = Subbase { base, conditionals: Vec::new(), atoms, index, normal };
        part.base.conditionals =
            conditionals.iter().map(|&c| part.translate(&whole.conditionals[c])).collect();
        Subbase { conditionals, ..part }
    }

    /// Rewrites a conditional of the whole base in the atoms of the subbase, adding any that it lacks.
    pub fn translate(&mut self, conditional: &Conditional) -> Conditional {
        let antecedent = self.formula(&conditional.antecedent);
        let consequent = self.formula(&conditional.consequent);
        Conditional { consequent, antecedent, text: String::new() }
    }

    fn formula(&mut self, formula: &Formula) -> Formula {
        match formula {
            Formula::Constant(value) => Formula::Constant(*value),
            Formula::Atom(atom) => {
                let own = Formula::Atom(*self.index.entry(*atom).or_insert_with(|| {
                    self.atoms.push(*atom);
                    self.base.atoms.push(String::new());
                    self.atoms.len() - 1
                }));
                if self.normal[*atom] { Formula::Not(Box::new(own)) } else { own }
            }
            Formula::Not(inner) => Formula::Not(Box::new(self.formula(inner))),
            Formula::And(parts) => Formula::And(parts.iter().map(|p| self.formula(p)).collect()),
            Formula::Or(parts) => Formula::Or(parts.iter().map(|p| self.formula(p)).collect()),
        }
    }

    /// What a world of the subbase changes in the normal world.
    pub fn changes(&self, world: &World) -> Changes {
        let changed = self.atoms.iter().zip(&world.atoms).filter(|(_, value)| **value);
        let mut changes: Changes = changed.map(|(&atom, _)| atom).collect();
        changes.sort_unstable();
        changes
    }

    /// The indices of these conditionals in the whole base.
    pub fn in_whole(&self, conditionals: impl IntoIterator<Item = usize>) -> Vec<usize> {
        conditionals.into_iter().map(|c| self.conditionals[c]).collect()
    }
}

/// A set of conditionals that grows breadth first, from each member to those linked to its atoms.
pub struct Neighbourhood<'a> {
    base: &'a Base,
    /// The conditionals that each atom leads to.
    links: &'a [Vec<usize>],
    pub members: Vec<usize>,
    is_member: FxHashSet<usize>,
    followed_atoms: FxHashSet<usize>,
    followed_members: usize,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(base: &'a Base, links: &'a [Vec<usize>]) -> Self {
        let (members, is_member, followed_atoms) = Default::default();
        Neighbourhood { base, links, members, is_member, followed_atoms, followed_members: 0 }
    }

    /// All that the atoms of `seeds` lead to, in ascending order.
    pub fn closure(base: &Base, links: &[Vec<usize>], seeds: &[&Conditional]) -> Vec<usize> {
        let mut all = Neighbourhood::new(base, links);
        seeds.iter().for_each(|seed| all.follow(seed, usize::MAX, |_| true));
        all.grow(usize::MAX, |_| true);
        all.members.sort_unstable();
        all.members
    }

    pub fn add(&mut self, conditional: usize) {
        self.members.extend(self.is_member.insert(conditional).then_some(conditional));
    }

    /// Adds conditionals that `admits` until there are `size`, or no link is left.
    pub fn grow(&mut self, size: usize, admits: impl Fn(usize) -> bool) {
        while self.followed_members < self.members.len() && self.members.len() < size {
            let next = &self.base.conditionals[self.members[self.followed_members]];
            self.follow(next, size, &admits);
            self.followed_members += usize::from(self.members.len() < size);
        }
    }

    fn follow(&mut self, from: &Conditional, size: usize, admits: impl Fn(usize) -> bool) {
        for atom in from.atoms() {
            if self.followed_atoms.contains(&atom) {
                continue;
            }
            for &conditional in self.links[atom].iter().filter(|&&c| admits(c)) {
                if self.members.len() >= size {
                    return;
                }
                self.add(conditional);
            }
            self.followed_atoms.insert(atom);
        }
    }
}
