//! Exactly uniform worlds.
//!
//! A state is drawn by its ways times its completions, then one of those, and then a uniform
//! permutation of each sort. The permutation undoes the merging of states and the pinning of
//! constants. No estimate of cost steers a draw, so threads cannot change it.

mod derivation;
mod urn;

use std::sync::Arc;

use dashu::rational::RBig;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Diagnostic, Error, Stop};
use worlds_counter::{Lit, Var};
use worlds_language::{Symbol, Theory, Tolerances, World};

use self::derivation::Derivation;
use self::urn::Urn;
use crate::atoms::Tuple;
use crate::count::admitted;
use crate::finish::{Finishers, Method};
use crate::instance::Instance;
use crate::race::{Race, fixed_frontier};
use crate::symmetry::frontier::Frontier;
use crate::symmetry::layers::Layers;
use crate::symmetry::pinning::Case;
use crate::symmetry::sorts::Sorts;
use crate::task::Task;
use crate::walk::{share_out, workers_for};
use crate::world::{blank_world, make_true};

/// About the most work spent on layers before sampling starts.
const LAYER_WORK: u64 = 1 << 28;
/// This many open atoms are not worth a circuit.
const FEW_ATOMS: usize = 5;

/// `samples` independent worlds of the knowledge base, each exactly uniform, or in proportion to
/// its weight. They depend on the seed, and not on threads. `None` if there is no world to draw.
pub fn sample(
    theory: &Theory,
    n: usize,
    tolerances: &Tolerances,
    samples: usize,
    seed: u64,
    budget: &Budget,
) -> Result<Option<Vec<World>>, Error> {
    if theory.weights.iter().any(|(_, on, off)| on.min(off) < &RBig::ZERO) {
        return Err(Diagnostic::new("worlds cannot be sampled when a weight is negative").into());
    }
    let whole = Task::new(theory, n);
    let parts = admitted(&whole, budget)?;
    let blank = blank_world(&theory.vocabulary, n, budget)?;
    let bytes = theory.vocabulary.bits(n) as u64 * 8 + 200;
    budget.reserve(bytes.saturating_mul(samples as u64))?;
    let (mut worlds, mut random) = (vec![blank; samples], ChaCha8Rng::seed_from_u64(seed));
    for (part, cases) in &parts {
        if !sample_part(part, cases, tolerances, &mut worlds, &mut random, budget)? {
            return Ok(None);
        }
    }
    let mentioned = whole.symbols();
    for symbol in theory.vocabulary.symbols().filter(|symbol| !mentioned.contains(symbol)) {
        let weights = theory.weights_of(symbol);
        let odds = weights.map_or([RBig::ONE; 2], |(on, off)| [on.clone(), off.clone()]);
        let Some(odds) = Urn::new(&odds) else { return Ok(None) };
        for world in &mut worlds {
            budget.check()?;
            match symbol {
                Symbol::Pred(p) => world.predicates[p.0].fill_with(|| odds.draw(&mut random) == 0),
                Symbol::Func(f) => world.functions[f.0].fill_with(|| random.random_range(0..n)),
                Symbol::Const(c) => world.constants[c.0] = random.random_range(0..n),
            }
        }
    }
    Ok(Some(worlds))
}

/// One case, with the completions of each state of a frontier.
struct Counted<'a> {
    case: &'a Case<'a>,
    instance: &'a Instance,
    layers: Layers<'a>,
    finishers: Finishers<'a>,
    method: Method,
    frontier: Arc<Frontier>,
    completions: Vec<RBig>,
}

/// Fills in the symbols of one part, unless it has no world.
fn sample_part(
    part: &Task,
    cases: &[Case],
    tolerances: &Tolerances,
    worlds: &mut [World],
    random: &mut ChaCha8Rng,
    budget: &Budget,
) -> Result<bool, Stop> {
    let ground = |case: &Case| Instance::new(&case.task, case.task.atoms(), &[tolerances], budget);
    let instances: Vec<_> = cases.iter().map(ground).try_collect()?;
    let counted = cases.iter().zip(&instances).map(|(c, i)| Counted::new(c, i, budget));
    let mut counted: Vec<_> = counted.try_collect()?;
    let (mut places, mut weights) = (Vec::new(), Vec::new());
    for (index, Counted { case, frontier, completions, .. }) in counted.iter().enumerate() {
        places.extend((0..completions.len()).map(|state| (index, state)));
        weights.extend(
            completions.iter().zip(&frontier.states).map(|(c, s)| c * &s.ways * &case.ways),
        );
    }
    let Some(urn) = Urn::new(&weights) else { return Ok(false) };
    let drawn = worlds.iter_mut().map(|world| (places[urn.draw(random)], world)).into_group_map();
    let sorts = Sorts::infer(part);
    for ((index, state), worlds) in drawn.into_iter().sorted_by_key(|entry| entry.0) {
        let counted = &mut counted[index];
        let completions = counted.complete(state, worlds.len(), random, budget)?;
        for (world, truths) in worlds.into_iter().zip(completions) {
            budget.check()?;
            let mut permutations = vec![(0..part.n).collect_vec(); sorts.count];
            permutations.iter_mut().for_each(|permutation| permutation.shuffle(random));
            let pinned = counted.case.task.pins.iter();
            let pinned =
                pinned.map(|(&name, &element)| (Symbol::Const(name), Tuple::from_elem(element, 1)));
            let atoms = truths.iter().map(|atom| counted.instance.atoms.decode(atom.index()));
            for (symbol, mut tuple) in atoms.map(|(r, tuple)| (r.symbol, tuple)).chain(pinned) {
                for (position, element) in tuple.iter_mut().enumerate() {
                    *element = permutations[sorts.of(symbol, position)][*element];
                }
                make_true(world, symbol, &tuple);
            }
        }
    }
    Ok(true)
}

impl<'a> Counted<'a> {
    fn new(case: &'a Case<'a>, instance: &'a Instance, budget: &'a Budget) -> Result<Self, Stop> {
        let layers = Layers::new(&case.task, instance, false, budget)?;
        let frontier = fixed_frontier(&layers, instance.atoms.count(), 1, LAYER_WORK, budget)?;
        let mut race = Race::new(instance);
        let method = race.method(&layers, &frontier, budget)?;
        let mut finishers = race.finishers;
        let states = frontier.states.iter().enumerate().collect_vec();
        let workers = (0..workers_for(states.len() as u64 * 50_000, states.len()))
            .map(|_| Ok((finishers.fork(method, budget)?, Vec::new())));
        let mut workers: Vec<_> = workers.collect::<Result<_, Stop>>()?;
        share_out(&states, &mut workers, |(finishers, counts), &(index, state)| {
            counts.push((
                index,
                finishers.surely(method, &frontier.assumptions(state), budget)?.swap_remove(0),
            ));
            Ok(())
        })?;
        let counts = workers.into_iter().flat_map(|worker| worker.1).sorted_by_key(|count| count.0);
        let completions = counts.map(|count| count.1).collect();
        Ok(Counted { case, instance, layers, finishers, method, frontier, completions })
    }

    /// The true atoms of `samples` completions of a state.
    fn complete(
        &mut self,
        state: usize,
        samples: usize,
        random: &mut impl Rng,
        budget: &Budget,
    ) -> Result<Vec<Vec<Var>>, Stop> {
        let start = self.frontier.assumptions(&self.frontier.states[state]);
        if self.instance.atoms.count() - start.len() > FEW_ATOMS
            && self.layers.leaves_groups(&start)
            && let Some(derivation) = Derivation::new(self.instance, &start, budget)?
        {
            return (0..samples)
                .map(|_| budget.check().map(|()| derivation.draw(random)))
                .collect();
        }
        self.atom_by_atom(start, self.completions[state].clone(), samples, random, budget)
    }

    /// Draws each atom from exact counts. Samples that agree so far share a count.
    fn atom_by_atom(
        &mut self,
        start: Vec<Lit>,
        total: RBig,
        samples: usize,
        random: &mut impl Rng,
        budget: &Budget,
    ) -> Result<Vec<Vec<Var>>, Stop> {
        let decided = self.frontier.decided.iter().sorted().collect_vec();
        let atoms = (0..self.instance.atoms.count()).map(Var::new);
        let open = atoms.filter(|atom| decided.binary_search(&atom).is_err()).collect_vec();
        let mut completions = vec![Vec::new(); samples];
        let mut groups = vec![(start, total, (0..samples).collect_vec())];
        while let Some((mut assumptions, total, members)) = groups.pop() {
            let Some(atom) = open.get(assumptions.len() - decided.len()) else {
                let truths = assumptions.iter().filter(|lit| lit.is_positive());
                let truths = truths.map(|lit: &Lit| lit.var()).collect_vec();
                members.into_iter().for_each(|member| completions[member].clone_from(&truths));
                continue;
            };
            assumptions.push(atom.positive());
            let with = self.finishers.surely(self.method, &assumptions, budget)?.swap_remove(0);
            let odds = [with.clone(), total - with];
            let urn = Urn::new(&odds).expect("a drawn structure has completions");
            let sides: (Vec<_>, Vec<_>) = members.into_iter().partition(|_| urn.draw(random) == 0);
            for ((members, total), value) in
                [sides.0, sides.1].into_iter().zip(odds).zip([true, false])
            {
                if !members.is_empty() {
                    assumptions.pop();
                    assumptions.push(atom.lit(value));
                    groups.push((assumptions.clone(), total, members));
                }
            }
        }
        Ok(completions)
    }
}
