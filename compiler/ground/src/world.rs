//! Single worlds: finding one, and writing one down.

use itertools::Itertools;
use worlds_base::{Budget, Error, Stop};
use worlds_counter::{Solver, Var};
use worlds_language::{Symbol, Theory, Tolerances, Vocabulary, World};

use crate::atoms::Atoms;
use crate::count::admitted;
use crate::instance::Instance;
use crate::size::Size;
use crate::task::Task;

/// Some world of size `n` that satisfies the knowledge base, if there is one. Weights and queries
/// play no part.
pub fn find_world(
    theory: &Theory,
    n: usize,
    tolerances: &Tolerances,
    budget: &Budget,
) -> Result<Option<World>, Error> {
    let parts = admitted(&Task::new(theory, n), budget)?;
    let mut world = blank_world(&theory.vocabulary, n, budget)?;
    'parts: for (_, cases) in parts {
        for case in cases {
            if satisfy(&case.task, tolerances, &mut world, budget)? {
                continue 'parts;
            }
        }
        return Ok(None);
    }
    Ok(Some(world))
}

/// Interprets the symbols of `task` in `world` so that it holds, or leaves the world alone.
fn satisfy(
    task: &Task,
    tau: &Tolerances,
    world: &mut World,
    budget: &Budget,
) -> Result<bool, Stop> {
    let instance = Instance::new(task, task.atoms(), &[tau], budget)?;
    let (problem, atoms) = instance.into_problem(budget)?;
    let mut solver = Solver::within(&problem, budget)?;
    let found = solver.solve(&[], u64::MAX, budget)? == Some(true);
    if found {
        task.pins.iter().for_each(|(name, &element)| world.constants[name.0] = element);
        for atom in (0..atoms.count()).filter(|&atom| solver.phase(Var::new(atom))) {
            let (relation, tuple) = atoms.decode(atom);
            make_true(world, relation.symbol, &tuple);
        }
    }
    Ok(found)
}

/// [`World::first`], unless it is too large.
pub(crate) fn blank_world(
    vocabulary: &Vocabulary,
    n: usize,
    budget: &Budget,
) -> Result<World, Error> {
    let atoms = vocabulary.symbols().map(|s| (n as f64).powi(vocabulary[s].arity as i32)).sum();
    Size { atoms, literals: 0.0 }.admit(n, budget)?;
    Ok(World::first(vocabulary, n))
}

/// Makes an atom true. The last element of a function's or a constant's is its value.
pub(crate) fn make_true(world: &mut World, symbol: Symbol, tuple: &[usize]) {
    let number = tuple.iter().fold(0, |number, element| number * world.size + element);
    match symbol {
        Symbol::Pred(pred) => world.predicates[pred.0][number] = true,
        Symbol::Func(func) => world.functions[func.0][number / world.size] = number % world.size,
        Symbol::Const(name) => world.constants[name.0] = number,
    }
}

/// The true atoms of a world, as [`Atoms::name`] writes them.
pub fn true_atoms(vocabulary: &Vocabulary, world: &World) -> Vec<String> {
    let atoms = Atoms::new(vocabulary, vocabulary.symbols(), world.size);
    let of_symbol = |symbol: Symbol| {
        let numbers: Vec<usize> = match symbol {
            Symbol::Pred(pred) => world.predicates[pred.0].iter().positions(|&t| t).collect(),
            Symbol::Func(func) => {
                let values = world.functions[func.0].iter().enumerate();
                values.map(|(tuple, value)| tuple * world.size + value).collect()
            }
            Symbol::Const(name) => vec![world.constants[name.0]],
        };
        let first = atoms.first(symbol);
        numbers.into_iter().map(move |number| first + number)
    };
    vocabulary.symbols().flat_map(of_symbol).map(|atom| atoms.name(vocabulary, atom)).collect()
}
