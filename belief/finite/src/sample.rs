//! Exact samples of a theory's worlds, drawn part by part with the engine that suits each.
//!
//! Parts share no predicate or function, but they may share constants. Each part's worlds are
//! invariant under relabelling, so a part is drawn on its own and then relabelled to agree with the
//! constants that are already placed.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Diagnostic, Error};
use worlds_ground::position_sorts;
use worlds_language::{
    Const, Factorisation, Restriction, Symbol, Theory, Tolerances, Vocabulary, World, steer,
};
use worlds_lifted::{LiftedSampler, Obstacle, Reason};

use crate::engines::{Engine, effective_size};
use crate::tuning::{SLOW_SAMPLER, SMALL_SIZE};

/// `count` independent worlds of size `n`, each drawn uniformly or in proportion to its weight, or
/// `None` if there is no world. They depend on `seed`, and not on the number of threads.
pub fn sample(
    theory: &Theory,
    engine: &Engine,
    (n, tolerances): (usize, &Tolerances),
    count: usize,
    seed: u64,
    budget: &Budget,
) -> Result<Option<Vec<World>>, Error> {
    match engine {
        Engine::Auto | Engine::Lifted => {}
        Engine::Ground => {
            return worlds_symmetric::sample(theory, n, tolerances, count, seed, budget);
        }
        _ => {
            let error = Diagnostic::new("only the lifted and ground engines draw samples");
            return Err(Error::DoesNotApply(error));
        }
    }
    let vocabulary = &theory.vocabulary;
    // The worlds of one part are held beside the whole ones.
    worlds_symmetric::admit_samples(vocabulary, n, count.max(1).saturating_mul(2), budget)?;
    let knowledge = theory.with(theory.statements.clone(), Vec::new());
    let Factorisation { factors, free, lists, .. } = Factorisation::new(&knowledge);
    if lists.iter().any(|list| list.len() > vocabulary.values(Symbol::Const(list[0]), n)) {
        return Ok(None);
    }
    let mut parts = factors.into_iter().map(|factor| factor.restriction).collect_vec();
    parts.push(knowledge.restrict_to_symbols(free.into_iter().collect()));
    let mut assembly = Assembly {
        vocabulary,
        worlds: vec![World::first(vocabulary, n); count],
        placed: BTreeSet::new(),
        lists,
        random: ChaCha8Rng::seed_from_u64(seed),
    };
    let mut seeds = ChaCha8Rng::from_rng(&mut assembly.random);
    while let Some(part) = assembly.next(&mut parts) {
        let tolerances = Tolerances(part.select(&tolerances.0));
        let job = (&part.theory, n, &tolerances);
        let Some(worlds) = sample_part(job, engine, count, seeds.next_u64(), budget)? else {
            return Ok(None);
        };
        assembly.add(&part, worlds);
    }
    while let Some(list) = assembly.lists.pop() {
        assembly.complete(&list);
    }
    Ok(Some(assembly.worlds))
}

/// The choice of an engine rests on a prediction, and never on a race, so that a seed always gives
/// the same worlds.
fn sample_part(
    (theory, n, tolerances): (&Theory, usize, &Tolerances),
    engine: &Engine,
    count: usize,
    seed: u64,
    budget: &Budget,
) -> Result<Option<Vec<World>>, Error> {
    let ground = || worlds_symmetric::sample(theory, n, tolerances, count, seed, budget);
    let may_ground = matches!(engine, Engine::Auto);
    let sampler = match LiftedSampler::new(theory, n, tolerances, budget) {
        Ok(sampler) => sampler,
        Err(Obstacle { reason: Reason::Stopped(stop), .. }) => return Err(stop.into()),
        Err(_) if may_ground => return ground(),
        Err(obstacle) => return Err(obstacle.into()),
    };
    if may_ground && sampler.cost() > SLOW_SAMPLER && effective_size(theory, n) <= SMALL_SIZE {
        return ground();
    }
    match sampler.sample(count, ChaCha8Rng::seed_from_u64(seed), budget) {
        Err(Error::DoesNotApply(_)) if may_ground => ground(),
        outcome => outcome,
    }
}

/// Whole worlds, as the parts are added to them.
struct Assembly<'a> {
    vocabulary: &'a Vocabulary,
    worlds: Vec<World>,
    /// The constants that have their elements, other than listed members.
    placed: BTreeSet<Const>,
    /// The `distinct` lists that parts share, and of which no constant is placed.
    lists: Vec<Vec<Const>>,
    random: ChaCha8Rng,
}

impl Assembly<'_> {
    /// Takes the part to add next. Parts and constants make a forest. Its trees are finished one at
    /// a time, so what a part shares with the earlier ones is one constant, or lies in one list.
    fn next(&self, parts: &mut Vec<Restriction>) -> Option<Restriction> {
        let is_placed =
            |symbol: &Symbol| matches!(symbol, Symbol::Const(c) if self.placed.contains(c));
        let joined = parts.iter().position(|part| part.symbols.iter().any(is_placed));
        (!parts.is_empty()).then(|| parts.swap_remove(joined.unwrap_or(0)))
    }

    fn add(&mut self, part: &Restriction, drawn: Vec<World>) {
        let vocabulary = self.vocabulary;
        let symbols =
            part.symbols.iter().copied().zip(part.theory.vocabulary.symbols()).collect_vec();
        let constants = symbols.iter().filter_map(|&(symbol, own)| match symbol {
            Symbol::Const(name) if vocabulary.member(name).is_none() => Some((name, own.index())),
            _ => None,
        });
        let shared = constants.clone().filter(|entry| self.placed.contains(&entry.0)).collect_vec();
        let sorts = part.symbols.iter().flat_map(|&symbol| position_sorts(vocabulary, symbol));
        let sorts: BTreeSet<_> = sorts.map(|sort| sort.0).collect();
        for (world, drawn) in self.worlds.iter_mut().zip(drawn) {
            let sizes = vocabulary.sizes(world.size).into_iter().enumerate();
            let identity =
                |(sort, size)| if sorts.contains(&sort) { (0..size).collect() } else { Vec::new() };
            let mut labels = sizes.map(identity).collect_vec();
            let wanted = shared.iter().map(|&(name, own)| {
                (
                    vocabulary.constants[name.0].result.0,
                    drawn.constants[own],
                    world.constants[name.0],
                )
            });
            steer(&mut labels, wanted);
            for &(symbol, own) in &symbols {
                let labels =
                    position_sorts(vocabulary, symbol).map(|s| &labels[s.0][..]).collect_vec();
                let own = own.index();
                match symbol {
                    Symbol::Pred(pred) => {
                        world.set_predicate(pred, &drawn.predicates[own], &labels)
                    }
                    Symbol::Func(func) => world.set_function(func, &drawn.functions[own], &labels),
                    Symbol::Const(name) => {
                        world.constants[name.0] = labels[0][drawn.constants[own]]
                    }
                }
            }
        }
        self.placed.extend(constants.map(|entry| entry.0));
        let is_begun = |list: &mut Vec<Const>| list.iter().any(|name| self.placed.contains(name));
        for list in self.lists.extract_if(.., is_begun).collect_vec() {
            self.complete(&list);
        }
    }

    /// Gives the constants of `list` that are not placed elements that differ from all its others.
    fn complete(&mut self, list: &[Const]) {
        let (placed, others): (Vec<Const>, Vec<Const>) =
            list.iter().partition(|name| self.placed.contains(name));
        // Each list has a generator of its own, so that a world does not depend on how many follow.
        let mut random = ChaCha8Rng::from_rng(&mut self.random);
        for world in self.worlds.iter_mut().filter(|_| !others.is_empty()) {
            let taken: BTreeSet<_> = placed.iter().map(|name| world.constants[name.0]).collect();
            let all = 0..self.vocabulary.values(Symbol::Const(list[0]), world.size);
            let mut left = all.filter(|element| !taken.contains(element)).collect_vec();
            let (chosen, _) = left.partial_shuffle(&mut random, others.len());
            others
                .iter()
                .zip(chosen)
                .for_each(|(name, element)| world.constants[name.0] = *element);
        }
        self.placed.extend(others);
    }
}
