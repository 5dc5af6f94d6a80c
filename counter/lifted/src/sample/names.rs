//! Draws the element that each constant names, once the structure is complete.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use smallvec::SmallVec;
use worlds_base::Wide;
use worlds_language::{Const, Var};

use super::structure::{Structure, any_tuple};
use crate::Fault;
use crate::normal_form::bdd::Bdd;
use crate::normal_form::logic::{Logic, Object};
use crate::normal_form::names::Names;
use crate::normal_form::patterns::Pattern;
use crate::normal_form::relational::Relational;
use crate::normal_form::scott::reading;
use crate::normal_form::tuples::LooseGroup;

pub struct NameSampler<'a> {
    names: &'a Names,
    pattern: &'a Pattern,
    constants: usize,
    /// For each group of loose constants, what its evidence asks of each tuple that they can name.
    loose: Vec<Vec<(Vec<Object>, Bdd)>>,
}

impl<'a> NameSampler<'a> {
    pub fn new(
        logic: &mut Logic,
        theory: &Relational,
        names: &'a Names,
        pattern: &'a Pattern,
    ) -> Result<Self, Fault> {
        let read = |evidence: &LooseGroup| {
            let read = |objects: Vec<Object>| {
                let formula = reading(logic, theory, (names, pattern), evidence, &objects)?;
                Ok::<_, Fault>((objects, formula))
            };
            shapes(&evidence.variables, pattern).into_iter().map(read).try_collect()
        };
        let loose = names.loose.iter().map(read).try_collect()?;
        Ok(NameSampler { names, pattern, constants: theory.constants.len(), loose })
    }

    pub fn draw(&self, structure: &Structure, logic: &Logic, random: &mut impl Rng) -> Vec<usize> {
        let NameSampler { names, pattern, .. } = *self;
        let (places, mut elements) = (structure.places, vec![0; self.constants]);
        let mut name = |name: &Const, element| elements[name.0] = element;
        pattern.element.iter().for_each(|(pinned, &i)| name(pinned, places.named[usize::from(i)]));
        for (index, block) in names.blocks.iter().enumerate().take(pattern.left.len()) {
            let pinned = pattern.elements.iter().positions(|element| element.block == index);
            let pinned = pinned.map(|i| places.named[i]);
            let mut members = pinned.chain(places.blocks[index].1.clone()).collect_vec();
            members.shuffle(random);
            block
                .names
                .iter()
                .zip_eq(members)
                .for_each(|(constant, member)| name(constant, member));
        }
        for (evidence, readings) in names.loose.iter().zip(&self.loose) {
            // There may be too many tuples to list, so they are counted first.
            let mut fitting = 0;
            each_fitting(structure, logic, evidence, readings, |_, _| fitting += 1);
            let picks = evidence.tuples().map(|names| (random.random_range(0..fitting), names));
            let mut picks = picks.sorted().peekable();
            let mut index: usize = 0;
            each_fitting(structure, logic, evidence, readings, |objects, tuple| {
                let picked = picks.peeking_take_while(|pick| pick.0 == index);
                for (constant, object) in picked.flat_map(|pick| pick.1.iter().zip(objects)) {
                    match *object {
                        Object::Slot(slot) => name(constant, tuple[usize::from(slot)]),
                        Object::Named(i) | Object::Member(i) => {
                            name(constant, places.named[usize::from(i)])
                        }
                    }
                }
                index += 1;
            });
        }
        for (image, constants) in &names.imaged {
            let members = structure.table(image.0).iter().positions(|&is_in| is_in).collect();
            let members = surjection(constants.len(), members, random);
            constants.iter().zip(members).for_each(|(constant, member)| name(constant, member));
        }
        names.merged.iter().for_each(|(other, first)| elements[other.0] = elements[first.0]);
        elements
    }
}

/// Visits each reading of `evidence`, with each tuple of unnamed elements that satisfies it.
fn each_fitting(
    structure: &Structure,
    logic: &Logic,
    evidence: &LooseGroup,
    readings: &[(Vec<Object>, Bdd)],
    mut visit: impl FnMut(&[Object], &[usize]),
) {
    for (objects, formula) in readings {
        let firsts = objects.iter().zip(&evidence.variables).unique_by(|it| it.0);
        let sorts = firsts.filter(|it| matches!(it.0, Object::Slot(_))).map(|it| it.1.sort);
        let lists = sorts.clone().map(|sort| structure.places.unnamed[sort.0].clone());
        any_tuple(sorts.collect(), &lists.collect_vec(), &mut SmallVec::new(), &mut |tuple| {
            if structure.satisfies(logic, *formula, tuple) {
                visit(objects, tuple);
            }
            false
        });
    }
}

/// The ways for `variables` to coincide with pinned elements and with each other.
fn shapes(variables: &[Var], pattern: &Pattern) -> Vec<Vec<Object>> {
    let Some((last, earlier)) = variables.split_last() else { return vec![Vec::new()] };
    let extend = |objects: Vec<Object>| {
        let slots = objects.iter().zip(earlier).filter(|it| matches!(it.0, Object::Slot(_)));
        let slots = slots.unique_by(|it| it.0).collect_vec();
        let named = pattern.elements.iter().positions(|element| element.sort == last.sort);
        let old = slots.iter().filter(|it| it.1.sort == last.sort).map(|it| *it.0);
        let all = named.map(|index| Object::Named(index as u16)).chain(old);
        let all = all.chain([Object::Slot(slots.len() as u8)]);
        all.map(|object| [&objects[..], &[object]].concat()).collect_vec()
    };
    shapes(earlier, pattern).into_iter().flat_map(extend).collect()
}

/// A uniform list of `length` members that has each of them.
fn surjection(length: usize, mut members: Vec<usize>, random: &mut impl Rng) -> Vec<usize> {
    let (size, times) = (members.len(), |count: usize| Wide::from(count as f64));
    // The ways to go on with so many repeats, and so many members that have not come yet.
    let mut ways = vec![vec![Wide::ONE; size + 1]; length - size + 1];
    for (repeats, missing) in (0..=length - size).cartesian_product(0..=size).skip(1) {
        let new = missing.checked_sub(1).map_or(Wide::ZERO, |fewer| ways[repeats][fewer]);
        let old = repeats.checked_sub(1).map_or(Wide::ZERO, |fewer| ways[fewer][missing]);
        ways[repeats][missing] = times(missing) * new + times(size - missing) * old;
    }
    members.shuffle(random);
    let (mut repeats, mut missing) = (length - size, size);
    let next = |_| {
        let new = missing.checked_sub(1).map_or(Wide::ZERO, |m| times(missing) * ways[repeats][m]);
        let chance = (new / ways[repeats][missing]).to_f64();
        if repeats == 0 || missing == size || random.random::<f64>() < chance {
            missing -= 1;
            members[missing]
        } else {
            repeats -= 1;
            members[random.random_range(missing..size)]
        }
    };
    (0..length).map(next).collect()
}
