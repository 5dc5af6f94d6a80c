//! From true atoms to worlds, and back.

use itertools::Itertools;
use worlds_base::{Budget, Error};
use worlds_language::{Symbol, Vocabulary, World};

use crate::atoms::Atoms;
use crate::size::Size;

/// [`World::first`], unless it is too large.
pub fn blank_world(vocabulary: &Vocabulary, n: usize, budget: &Budget) -> Result<World, Error> {
    let atoms = vocabulary.symbols().map(|s| (n as f64).powi(vocabulary[s].arity as i32)).sum();
    Size { atoms, literals: 0.0 }.admit(n, budget)?;
    Ok(World::first(vocabulary, n))
}

/// Makes an atom true. For a function or a constant, the last element of `tuple` is the value.
pub fn make_true(world: &mut World, symbol: Symbol, tuple: &[usize]) {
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
