//! Why a base is inconsistent: a minimal unsatisfiable subset, found by deleting one conditional at a
//! time, with recursive model rotation (Belov and Marques-Silva, 2011).

use itertools::Itertools;
use worlds_base::{Budget, Stop};

use super::oracle::Oracle;
use super::{Base, World};

/// A world that falsifies nothing, or else a minimal set of conditionals of which every world
/// falsifies one.
pub fn obey(base: &Base, budget: &Budget) -> Result<Result<World, Vec<usize>>, Stop> {
    let (mut oracle, all) = (Oracle::new(base, budget), 0..base.conditionals.len());
    if let Some(world) = oracle.solve(&oracle.keeping(all.clone()))? {
        return Ok(Ok(world));
    }
    let (mut clash, occurrences) = (oracle.blamed(all), base.occurrences());
    let mut is_needed = vec![false; base.conditionals.len()];
    while let Some(at) = clash.iter().rposition(|&c| !is_needed[c]) {
        let left_out = clash.remove(at);
        match oracle.solve(&oracle.keeping(clash.iter().copied()))? {
            None => clash = oracle.blamed(clash),
            Some(world) => {
                clash.insert(at, left_out);
                let in_clash = |c: &usize| clash.binary_search(c).is_ok();
                rotate(base, &occurrences, world.atoms, left_out, in_clash, &mut is_needed);
            }
        }
    }
    Ok(Err(clash))
}

/// Model rotation. `atoms` falsify only `first` of the clash, so that is needed. So is any other
/// that alone is falsified once one atom is flipped, which walks a long chain without the solver.
fn rotate(
    base: &Base,
    occurrences: &[Vec<usize>],
    mut atoms: Vec<bool>,
    first: usize,
    in_clash: impl Fn(&usize) -> bool,
    is_needed: &mut [bool],
) {
    is_needed[first] = true;
    // For each step of the walk, the atom that was flipped and those still to try.
    let mut walk = vec![(None, base.conditionals[first].atoms())];
    while let Some((flipped, untried)) = walk.last_mut() {
        let Some(atom) = untried.pop() else {
            flipped.iter().for_each(|&atom: &usize| atoms[atom] ^= true);
            walk.pop();
            continue;
        };
        atoms[atom] ^= true;
        let is_broken = |c: &usize| base.conditionals[*c].verdict(|a| atoms[a]) == Some(false);
        let broken = occurrences[atom].iter().copied().filter(&in_clash).filter(is_broken);
        match broken.exactly_one().ok() {
            Some(next) if !std::mem::replace(&mut is_needed[next], true) => {
                walk.push((Some(atom), base.conditionals[next].atoms()));
            }
            _ => atoms[atom] ^= true,
        }
    }
}
